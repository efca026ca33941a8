//! Spawns actors, and gives them ability sets, globals, features and the values of level tables (KIT).

use super::{AppliedBy, OccurrenceKind, Simulation};
use crate::command::{Grant, Spawn};
use crate::event::{EventKind, Signal, Subject};
use crate::id::*;
use crate::rules::GrantDef;
use crate::state::{Gift, Giver, NOTHING_CARRIED, SlotState};
use gas_schema::{Refusal, Sign, Token};

/// When a level table is written (KIT-5).
#[derive(Clone, Copy, PartialEq)]
enum LevelWrite {
    Spawning,
    Later,
}

impl Simulation<'_> {
    /// KIT-1: adds attribute sets, effects and abilities in that order, and returns the record for taking them back.
    fn give_contents(&mut self, actor: Actor, what: Global, giver: Giver, source: Option<Token>) -> Gift {
        let (one_effect, one_ability);
        let (sets, effects, abilities): (&[_], &[_], &[_]) = match what {
            Global::Effect(effect) => {
                one_effect = [(effect, 1.0)];
                (&[], &one_effect, &[])
            }
            Global::Ability(ability) => {
                one_ability = [GrantDef { ability, level: 1.0, input: None }];
                (&[], &[], &one_ability)
            }
            Global::AbilitySet(set) => {
                let def = self.rules.ability_set(set);
                (&def.attributes, &def.effects, &def.abilities)
            }
        };
        self.touch(actor);
        let serial = self.actor_mut(actor).last_serial.advance();
        let mut gift =
            Gift { serial, giver, sets: sets.into(), stacks: Default::default(), grants: Default::default() };
        sets.iter().for_each(|&set| self.attach(actor, set));
        for &(effect, level) in effects {
            let spec = self.make_spec(effect, actor, level, &NOTHING_CARRIED);
            gift.stacks
                .extend(self.apply_by_rule(spec, actor, AppliedBy::Other).stack(actor).map(|handle| handle.serial));
        }
        gift.grants.extend(abilities.iter().filter_map(|&def| self.grant_by_rule(actor, Grant { def, source }, None)));
        gift
    }

    pub fn give(&mut self, actor: Actor, what: Global, giver: Giver, source: Option<Token>) -> GiftHandle {
        let gift = self.give_contents(actor, what, giver, source);
        let handle = GiftHandle { actor, serial: gift.serial };
        self.actor_mut(actor).kit_mut().gifts.push(gift);
        handle
    }

    /// KIT-1: takes back the newest gift that is `chosen`.
    pub fn take_back(&mut self, actor: Actor, chosen: impl Fn(&Gift) -> bool) -> Result<(), Refusal> {
        let place = self.actor(actor).kit().gifts.iter().rposition(chosen).ok_or(Refusal::NotGranted)?;
        self.touch(actor);
        let gift = self.actor_mut(actor).kit_mut().gifts.remove(place);
        for &grant in gift.grants.iter().rev() {
            // The host may have revoked it already.
            self.revoke(actor, grant).ok();
        }
        gift.stacks.iter().rev().for_each(|&serial| self.remove_holds(&[EffectHandle { actor, serial }]));
        gift.sets.iter().rev().for_each(|&set| self.detach(actor, set));
        Ok(())
    }

    /// Gives an actor the feature's ability sets for its archetype, and says whether there were any.
    pub(super) fn give_feature(&mut self, actor: Actor, feature: FeatureId) -> bool {
        let archetype = self.actor(actor).archetype;
        let share = self.rules.features[feature.index()].iter().find(|(to, _)| Some(*to) == archetype);
        let sets = share.map_or(&[][..], |(_, sets)| sets);
        for &set in sets {
            self.give(actor, Global::AbilitySet(set), Giver::Feature(feature), None);
        }
        !sets.is_empty()
    }

    /// KIT-2: calls `share` on each actor in spawn order, and finishes a step whenever it gives true.
    fn for_each_share(&mut self, share: impl Fn(&mut Self, Actor) -> bool) {
        let living = self.state.in_spawn_order().into_iter().filter(|data| data.life == SlotState::Simulated);
        for actor in living.map(|data| data.id).collect::<Vec<_>>() {
            if share(self, actor) {
                self.finish_step();
            }
        }
    }

    fn withdraw(&mut self, giver: Giver) {
        self.for_each_share(|sim, actor| {
            std::iter::from_fn(|| sim.take_back(actor, |gift| gift.giver == giver).ok()).count() > 0
        });
    }

    /// KIT-2: gives a global to every actor, or withdraws it from all. A repeated switch does nothing.
    pub fn switch_global(&mut self, global: Global, sign: Sign) {
        match (switch(&mut self.state.globals, global, sign), sign) {
            (false, _) => {}
            (true, Sign::Plus) => self.for_each_share(|sim, actor| {
                sim.give(actor, global, Giver::Global(global), None);
                true
            }),
            (true, Sign::Minus) => self.withdraw(Giver::Global(global)),
        }
    }

    /// KIT-3: gives a feature's ability sets to the actors of its archetypes, or takes them back.
    pub fn switch_feature(&mut self, feature: FeatureId, sign: Sign) {
        match (switch(&mut self.state.features, feature, sign), sign) {
            (false, _) => {}
            (true, Sign::Plus) => self.for_each_share(|sim, actor| sim.give_feature(actor, feature)),
            (true, Sign::Minus) => self.withdraw(Giver::Feature(feature)),
        }
    }

    /// KIT-3: deactivates the old features that the new experience lacks, in reverse, then activates the new ones.
    pub fn set_experience(&mut self, experience: ExperienceId) {
        let features = |id: ExperienceId| &self.rules.experiences[id.index()].features[..];
        let (old, new) = (self.state.experience.replace(experience).map_or(&[][..], features), features(experience));
        for &feature in old.iter().rev().filter(|feature| !new.contains(feature)) {
            self.switch_feature(feature, Sign::Minus);
        }
        new.iter().for_each(|&feature| self.switch_feature(feature, Sign::Plus));
    }

    /// KIT-4: spawns an actor, or gives `None` once the handles are used up.
    pub fn spawn(&mut self, spawn: Spawn) -> Option<Actor> {
        let rules = self.rules;
        let archetype = spawn.archetype.or_else(|| rules.experiences[self.state.experience?.index()].actor);
        let actor = self.state.occupy(rules, archetype)?;
        self.touch(actor);
        self.emit(actor, EventKind::Spawned);
        let def = archetype.map(|archetype| rules.archetype(archetype));
        match def {
            Some(def) => {
                def.attributes.iter().for_each(|&set| self.attach(actor, set));
                self.change_loose_tags(actor, def.tags.iter().map(|&tag| (Sign::Plus, tag)));
                for &set in &def.ability_sets {
                    self.give_contents(actor, Global::AbilitySet(set), Giver::Host, None);
                }
            }
            None => (0..rules.sets.len()).for_each(|set| self.attach(actor, AttributeSetId::new(set as u16))),
        }
        for place in 0..self.state.features.len() {
            self.give_feature(actor, self.state.features[place]);
        }
        for place in 0..self.state.globals.len() {
            let global = self.state.globals[place];
            self.give(actor, global, Giver::Global(global), None);
        }
        for &(attribute, value) in def.map_or(&[][..], |def| &def.values) {
            self.write_base(actor, attribute, value + 0.0);
        }
        let level = spawn.level.map_or(1.0, |(_, level)| self.finite(actor, level, Subject::Host));
        if let Some((group, _)) = spawn.level {
            self.write_levels(actor, group, level, LevelWrite::Spawning);
        }
        for &effect in def.map_or(&[][..], |def| &def.effects) {
            let spec = self.make_spec(effect, actor, level, &NOTHING_CARRIED);
            self.apply_by_rule(spec, actor, AppliedBy::Other);
        }
        self.fire(actor, OccurrenceKind::Notification(rules.ready, Signal::of_actor(actor)));
        Some(actor)
    }

    pub fn set_level(&mut self, actor: Actor, group: LevelGroupId, level: f32) {
        self.write_levels(actor, group, level, LevelWrite::Later);
    }

    /// KIT-5: writes a level table's bases. After spawning, it skips the `initial_only` attributes.
    fn write_levels(&mut self, actor: Actor, group: LevelGroupId, level: f32, occasion: LevelWrite) {
        let rules = self.rules;
        for (attribute, values) in rules.levels.get(group.index()).into_iter().flatten() {
            let value = values.get((level as usize).saturating_sub(1)).or(values.last());
            if let Some(value) =
                value.filter(|_| occasion == LevelWrite::Spawning || !rules.attribute(*attribute).initial_only)
            {
                self.write_base(actor, *attribute, value + 0.0);
            }
        }
    }
}

/// Adds to or takes from a list of what is active, and says whether that changed it.
fn switch<T: PartialEq>(active: &mut Vec<T>, item: T, sign: Sign) -> bool {
    match (active.iter().position(|known| *known == item), sign) {
        (None, Sign::Plus) => active.push(item),
        (Some(place), Sign::Minus) => drop(active.remove(place)),
        _ => return false,
    }
    true
}
