//! KIT-1 to KIT-5: ability sets, globals, features, spawning and level tables.

use crate::effects::Immunity;
use crate::numbers::count;
use crate::steps::Step;
use crate::tags::distinct;
use crate::world::{Actor, Handle};
use gas_schema::{
    AbilityGrant, AbilitySet, ActorNumber, AttributeName, Carried, Context, Global, Happening, Name, Presence, Sign,
    Token,
};

/// KIT-1: what was given, in order, so that it can be taken back.
#[derive(Clone, Debug, Default)]
pub(crate) struct Gift {
    pub sets: Vec<usize>,
    pub stacks: Vec<Handle>,
    pub grants: Vec<Handle>,
}

/// KIT-1: what the label of a `grant` or a `give` names.
#[derive(Clone, Debug)]
pub(crate) enum Given {
    Grant(Handle),
    Set(Gift),
}

/// What gives every actor a share.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Giver {
    Feature(usize),
    Global(Global),
}

/// KIT-5: after spawning, a table skips what is `initial_only`.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Occasion {
    Spawning,
    Later,
}

impl<'r> Step<'r> {
    /// KIT-1
    pub(crate) fn give(&mut self, actor: ActorNumber, set: &AbilitySet, source: Option<Token>) -> Gift {
        let sets: Vec<usize> = set.attributes.iter().filter_map(|name| self.rules.attribute_set(name)).collect();
        sets.iter().for_each(|&set| self.attach(actor, set));
        let stacks = set.effects.iter().filter_map(|(name, level)| self.give_effect(actor, name, *level)).collect();
        let grants = set.abilities.iter().filter_map(|terms| self.grant_by_rule(actor, terms, source, None)).collect();
        Gift { sets, stacks, grants }
    }

    /// KIT-1: its source is the actor that gets it. Gives the effect, if it added a stack.
    fn give_effect(&mut self, actor: ActorNumber, name: &Name, level: f32) -> Option<Handle> {
        let spec = self.world.make_spec(
            self.rules,
            self.rules.effect(name)?,
            actor,
            self.world.sieve.finite(level),
            Carried::default(),
        );
        self.apply_by_rule(spec, actor, Immunity::Heeded).stack
    }

    /// KIT-1
    pub(crate) fn take_back(&mut self, actor: ActorNumber, gift: &Gift) {
        gift.grants.iter().rev().for_each(|&grant| self.revoke(grant));
        gift.stacks.iter().rev().for_each(|&stack| self.remove_stacks(stack, 1));
        gift.sets.iter().rev().for_each(|&set| self.detach(actor, set));
    }

    /// KIT-2: one that is already active is left alone.
    pub(crate) fn switch_global(&mut self, sign: Sign, global: &Global) {
        match (sign, self.world.globals.contains(global)) {
            (Sign::Plus, false) => self.world.globals.push(global.clone()),
            (Sign::Minus, true) => self.world.globals.retain(|active| active != global),
            _ => return,
        }
        self.share_out(sign, &Giver::Global(global.clone()));
    }

    /// KIT-3
    pub(crate) fn switch_feature(&mut self, sign: Sign, feature: usize) {
        match (sign, self.world.features.contains(&feature)) {
            (Sign::Plus, false) => self.world.features.push(feature),
            (Sign::Minus, true) => self.world.features.retain(|&active| active != feature),
            _ => return,
        }
        self.share_out(sign, &Giver::Feature(feature));
    }

    /// KIT-3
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
    fn share_out(&mut self, sign: Sign, giver: &Giver) {
        for actor in self.world.simulated().map(|actor| actor.number).collect::<Vec<_>>() {
            let had_a_share = match sign {
                Sign::Plus => self.give_share(actor, giver),
                Sign::Minus => self.withdraw_share(actor, giver),
            };
            if had_a_share {
                _ = self.finish(Ok(()));
            }
        }
    }

    fn give_share(&mut self, actor: ActorNumber, giver: &Giver) -> bool {
        let rules = self.rules;
        let gifts = match giver {
            Giver::Feature(feature) => {
                let archetype = self.world[actor].archetype.map(|archetype| &rules.archetypes[archetype].name);
                let entry = rules.features[*feature].ability_sets.iter().find(|(name, _)| Some(name) == archetype);
                self.give_all(actor, entry.map_or(&[], |(_, sets)| sets))
            }
            Giver::Global(Global::AbilitySet(name)) => self.give_all(actor, std::slice::from_ref(name)),
            Giver::Global(Global::Effect(name)) => {
                vec![Gift { stacks: Vec::from_iter(self.give_effect(actor, name, 1.0)), ..Gift::default() }]
            }
            Giver::Global(Global::Ability(name)) => {
                let terms = AbilityGrant { name: name.clone(), level: 1.0, input: None };
                vec![Gift { grants: Vec::from_iter(self.grant_by_rule(actor, &terms, None, None)), ..Gift::default() }]
            }
        };
        let any = !gifts.is_empty();
        self.world[actor].shares.extend(gifts.into_iter().map(|gift| (giver.clone(), gift)));
        any
    }

    fn withdraw_share(&mut self, actor: ActorNumber, giver: &Giver) -> bool {
        let gifts: Vec<_> = self.world[actor].shares.extract_if(.., |(from, _)| from == giver).collect();
        gifts.iter().rev().for_each(|(_, gift)| self.take_back(actor, gift));
        !gifts.is_empty()
    }

    fn give_all(&mut self, actor: ActorNumber, sets: &[Name]) -> Vec<Gift> {
        let rules = self.rules;
        sets.iter().filter_map(|name| rules.ability_set(name)).map(|set| self.give(actor, set, None)).collect()
    }

    /// KIT-4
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
        let features = self.world.features.iter().copied().map(Giver::Feature);
        for giver in features.chain(self.world.globals.iter().cloned().map(Giver::Global)).collect::<Vec<_>>() {
            self.give_share(actor, &giver);
        }

        if let Some(archetype) = archetype {
            self.write_bases(actor, archetype.values.iter().map(|(name, value)| (name, *value)), Occasion::Spawning);
        }
        if group.is_some() || level.is_some() {
            self.write_level(actor, group, level.unwrap_or(1.0), Occasion::Spawning);
        }
        self.trace(actor, Happening::Notified { name: "Ready".into(), value: 0.0, context: Context::default() });
        actor
    }

    /// KIT-5: a group that the table lacks means `Default`, and each row has its own last level.
    pub(crate) fn write_level(&mut self, actor: ActorNumber, group: Option<&Name>, level: f32, occasion: Occasion) {
        let named = |name: &str| self.rules.levels.iter().find(|table| table.name.as_str() == name);
        let Some(table) = group.and_then(|group| named(group.as_str())).or_else(|| named("Default")) else { return };
        let level = count(self.world.sieve.finite(level)).max(1);
        let row_values = table.rows.iter().filter_map(|(name, row)| Some((name, *row.get(level - 1).or(row.last())?)));
        self.write_bases(actor, row_values, occasion);
    }

    /// KIT-5: lowest rank first, then in attribute order.
    fn write_bases(
        &mut self,
        actor: ActorNumber,
        values: impl Iterator<Item = (&'r AttributeName, f32)> + Clone,
        occasion: Occasion,
    ) {
        for &attribute in &self.rules.by_rank {
            let declared = &self.rules.attributes[attribute];
            let Some((_, value)) = values.clone().find(|(name, _)| declared.is_called(name)) else { continue };
            if occasion == Occasion::Spawning || !declared.rule.initial_only {
                self.write_base(actor, attribute, self.world.sieve.finite(value));
            }
        }
    }
}
