//! Spawns actors, gives and takes back ability sets, globals and features, and writes level tables (KIT-1 to KIT-7).

use crate::effects::Immunity;
use crate::numbers::count;
use crate::steps::Step;
use crate::tags::distinct;
use crate::world::{Actor, Handle};
use gas_schema::{
    AbilityGrant, AbilitySet, ActorNumber, AttributeName, Carried, Context, Global, Happening, Name, Presence, Sign,
    Token,
};
use std::sync::Arc;

/// KIT-1: everything given is recorded in order, so that it can be taken back in reverse.
#[derive(Clone, Debug, Default)]
pub(crate) struct GrantedHandles {
    pub sets: Vec<usize>,
    pub stacks: Vec<Handle>,
    pub grants: Vec<Handle>,
}

/// KIT-1: the label of a `grant` names one grant, and the label of a `give` names a whole ability set.
#[derive(Clone, Debug)]
pub(crate) enum LabelledGrant {
    Grant(Handle),
    /// The handles become `None` once the set has been taken back.
    Set(Option<GrantedHandles>),
}

/// KIT-2: each actor's share comes from a feature or a global, and is withdrawn with it.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum ShareSource {
    Feature(usize),
    Global(Global),
}

/// KIT-5: after spawning, a table skips what is `initial_only`.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum WritePhase {
    Spawning,
    Later,
}

impl<'r> Step<'r> {
    /// KIT-1: an ability set gives its attribute sets, then its effects, then its abilities.
    pub(crate) fn give(&mut self, actor: ActorNumber, set: &AbilitySet, source: Option<Token>) -> GrantedHandles {
        let sets: Vec<usize> = set.attributes.iter().filter_map(|name| self.rules.attribute_set(name)).collect();
        sets.iter().for_each(|&set| self.attach(actor, set));
        let stacks = set.effects.iter().filter_map(|(name, level)| self.give_effect(actor, name, *level)).collect();
        let grants = set.abilities.iter().filter_map(|entry| self.grant_by_rule(actor, entry, source, None)).collect();
        GrantedHandles { sets, stacks, grants }
    }

    /// KIT-1: the actor that gets the effect is also its source. Returns the effect if a stack was added.
    fn give_effect(&mut self, actor: ActorNumber, name: &Name, level: f32) -> Option<Handle> {
        let (effect, level) = (self.rules.effect(name)?, self.world.finite(level));
        let spec = self.world.make_spec(self.rules, effect, actor, level, Carried::default());
        self.apply_by_rule(Arc::new(spec), actor, Immunity::Heeded).stack
    }

    /// KIT-1: taking back undoes the giving in reverse, and removes only the stacks that were added.
    pub(crate) fn take_back(&mut self, actor: ActorNumber, granted: &GrantedHandles) {
        granted.grants.iter().rev().for_each(|&grant| self.revoke(grant));
        granted.stacks.iter().rev().for_each(|&stack| self.remove_stacks(stack, 1));
        granted.sets.iter().rev().for_each(|&set| self.detach(actor, set));
    }

    /// KIT-2: a global that is already active is left alone.
    pub(crate) fn switch_global(&mut self, sign: Sign, global: &Global) {
        match (sign, self.world.globals.contains(global)) {
            (Sign::Plus, false) => self.world.globals.push(global.clone()),
            (Sign::Minus, true) => self.world.globals.retain(|active| active != global),
            _ => return,
        }
        self.share_out(sign, &ShareSource::Global(global.clone()));
    }

    /// KIT-2: a feature that is already active is left alone.
    pub(crate) fn switch_feature(&mut self, sign: Sign, feature: usize) {
        match (sign, self.world.features.contains(&feature)) {
            (Sign::Plus, false) => self.world.features.push(feature),
            (Sign::Minus, true) => self.world.features.retain(|&active| active != feature),
            _ => return,
        }
        self.share_out(sign, &ShareSource::Feature(feature));
    }

    /// KIT-3: a new experience first deactivates, in reverse, the old features that it does not share.
    pub(crate) fn set_experience(&mut self, experience: usize) {
        let rules = self.rules;
        let new = &rules.experiences[experience].features;
        let old = self.world.experience.replace(experience).map_or(&[][..], |old| &rules.experiences[old].features);
        for feature in old.iter().rev().filter(|name| !new.contains(name)).filter_map(|name| rules.feature(name)) {
            self.switch_feature(Sign::Minus, feature);
        }
        for feature in new.iter().filter_map(|name| rules.feature(name)) {
            self.switch_feature(Sign::Plus, feature);
        }
    }

    /// KIT-2: each actor's share, given or withdrawn, is a step of its own. An actor with none has no step.
    fn share_out(&mut self, sign: Sign, source: &ShareSource) {
        for actor in self.world.simulated().map(|actor| actor.number).collect::<Vec<_>>() {
            let had_a_share = match sign {
                Sign::Plus => self.give_share(actor, source),
                Sign::Minus => self.withdraw_share(actor, source),
            };
            if had_a_share {
                _ = self.finish(Ok(()));
            }
        }
    }

    fn give_share(&mut self, actor: ActorNumber, source: &ShareSource) -> bool {
        let rules = self.rules;
        let given = match source {
            ShareSource::Feature(feature) => {
                let archetype = self.world[actor].archetype.map(|archetype| &rules.archetypes[archetype].name);
                let entry = rules.features[*feature].ability_sets.iter().find(|(name, _)| Some(name) == archetype);
                self.give_all(actor, entry.map_or(&[], |(_, sets)| sets))
            }
            ShareSource::Global(Global::AbilitySet(name)) => self.give_all(actor, std::slice::from_ref(name)),
            ShareSource::Global(Global::Effect(name)) => {
                let stacks = Vec::from_iter(self.give_effect(actor, name, 1.0));
                vec![GrantedHandles { stacks, ..GrantedHandles::default() }]
            }
            ShareSource::Global(Global::Ability(name)) => {
                let entry = AbilityGrant { name: name.clone(), level: 1.0, input: None };
                let grants = Vec::from_iter(self.grant_by_rule(actor, &entry, None, None));
                vec![GrantedHandles { grants, ..GrantedHandles::default() }]
            }
        };
        let any = !given.is_empty();
        self.world[actor].shares.extend(given.into_iter().map(|granted| (source.clone(), granted)));
        any
    }

    fn withdraw_share(&mut self, actor: ActorNumber, source: &ShareSource) -> bool {
        let given: Vec<_> = self.world[actor].shares.extract_if(.., |(from, _)| from == source).collect();
        given.iter().rev().for_each(|(_, granted)| self.take_back(actor, granted));
        !given.is_empty()
    }

    fn give_all(&mut self, actor: ActorNumber, sets: &[Name]) -> Vec<GrantedHandles> {
        let rules = self.rules;
        sets.iter().filter_map(|name| rules.ability_set(name)).map(|set| self.give(actor, set, None)).collect()
    }

    /// KIT-4: bases are written after all giving, so that the bounds already include what the actor was given.
    pub(crate) fn spawn(&mut self, archetype: Option<usize>, group: Option<&Name>, level: Option<f32>) -> ActorNumber {
        let (rules, actor) = (self.rules, ActorNumber(self.world.spawned));
        let archetype =
            archetype.or_else(|| rules.archetype(rules.experiences[self.world.experience?].actor.as_ref()?));
        self.world.spawned += 1;
        self.world.actors.push(Actor {
            archetype,
            attachments: vec![0; rules.attribute_sets.len()],
            values: vec![None; rules.attributes.len()],
            ..Actor::new(actor, Presence::Simulated)
        });
        self.trace(actor, Happening::Spawned);

        let archetype = archetype.map(|archetype| &rules.archetypes[archetype]);
        if let Some(archetype) = archetype {
            let sets = archetype.attributes.iter().filter_map(|name| rules.attribute_set(name));
            sets.for_each(|set| self.attach(actor, set));
            self.change_loose_tags(actor, distinct(&archetype.tags).map(|tag| (Sign::Plus, tag)));
            self.give_all(actor, &archetype.ability_sets);
        } else {
            (0..rules.attribute_sets.len()).for_each(|set| self.attach(actor, set));
        }
        let features = self.world.features.iter().copied().map(ShareSource::Feature);
        for source in features.chain(self.world.globals.iter().cloned().map(ShareSource::Global)).collect::<Vec<_>>() {
            self.give_share(actor, &source);
        }

        if let Some(archetype) = archetype {
            self.write_bases(actor, archetype.values.iter().map(|(name, value)| (name, *value)), WritePhase::Spawning);
        }
        if group.is_some() || level.is_some() {
            self.write_level(actor, group, level.unwrap_or(1.0), WritePhase::Spawning);
        }
        // KIT-6: the archetype's effects have the spawn's level, which is not rounded.
        for effect in archetype.iter().flat_map(|archetype| &archetype.effects) {
            self.give_effect(actor, effect, level.unwrap_or(1.0));
        }
        self.trace(actor, Happening::Notified { name: "Ready".into(), value: 0.0, context: Context::default() });
        actor
    }

    /// KIT-5: a group that the table lacks means `Default`, and each row has its own last level.
    pub(crate) fn write_level(&mut self, actor: ActorNumber, group: Option<&Name>, level: f32, phase: WritePhase) {
        let named = |name: &str| self.rules.level_group(name);
        let Some(table) = group.and_then(|group| named(group.as_str())).or_else(|| named("Default")) else { return };
        let level = count(self.world.finite(level)).max(1);
        let row_values = table.rows.iter().filter_map(|(name, row)| Some((name, *row.get(level - 1).or(row.last())?)));
        self.write_bases(actor, row_values, phase);
    }

    /// KIT-5: bases are written lowest rank first, so that a bound is set before the base that it clamps.
    fn write_bases(
        &mut self,
        actor: ActorNumber,
        values: impl Iterator<Item = (&'r AttributeName, f32)> + Clone,
        phase: WritePhase,
    ) {
        for &attribute in &self.rules.by_rank {
            let declared = &self.rules.attributes[attribute];
            let Some((_, value)) = values.clone().find(|(name, _)| declared.is_called(name)) else { continue };
            if phase == WritePhase::Spawning || !declared.rule.initial_only {
                self.write_base(actor, attribute, self.world.finite(value));
            }
        }
    }
}
