//! Converts a world's state to plain data, with names in place of ids (TRACE-3).

use super::World;
use crate::id::*;
use crate::numbers::Time;
use crate::rules::{CompiledRules, WaitDef};
use crate::state::{self, ActorData, EffectData, RunData, SlotState, Spec, State};
use gas_schema::{
    ActorNumber, ActorState, AttributeState, Carried, EffectState, GrantState, Micros, Name, Presence, RunState,
    SpecState, TagState, WaitState,
};

impl World {
    /// The whole observable state of the world (TRACE-3), for tools and tests. This is slow.
    pub fn inspect(&self) -> gas_schema::State {
        self.state.inspect(self.rules.compiled())
    }

    /// One actor of [`Self::inspect`], unless it is forgotten. An earlier result given as `reuse` lends its memory.
    pub fn inspect_actor(&self, actor: Actor, reuse: Option<ActorState>) -> Option<ActorState> {
        let data = self.state.get(actor).filter(|data| data.life != SlotState::Vacant)?;
        Some(StateInspector { rules: self.rules.compiled(), state: &self.state }.actor(data, reuse))
    }
}

impl State {
    pub(crate) fn inspect(&self, rules: &CompiledRules) -> gas_schema::State {
        let (names, inspector) = (&rules.names, StateInspector { rules, state: self });
        gas_schema::State {
            now: Micros(self.now),
            experience: self.experience.map(|experience| names.experiences.name(experience)),
            features: self.features.iter().map(|&feature| names.features.name(feature)).collect(),
            globals: self.globals.iter().map(|&global| rules.global_name(global)).collect(),
            actors: self.in_spawn_order().into_iter().map(|data| inspector.actor(data, None)).collect(),
        }
    }
}

impl CompiledRules {
    pub(super) fn global_name(&self, global: Global) -> gas_schema::Global {
        match global {
            Global::Effect(effect) => gas_schema::Global::Effect(self.names.effects.name(effect)),
            Global::Ability(ability) => gas_schema::Global::Ability(self.names.abilities.name(ability)),
            Global::AbilitySet(set) => gas_schema::Global::AbilitySet(self.names.ability_sets.name(set)),
        }
    }
}

struct StateInspector<'a> {
    rules: &'a CompiledRules,
    state: &'a State,
}

fn number(actor: Actor) -> ActorNumber {
    ActorNumber(actor.number())
}

fn sorted<T, K: Ord>(items: impl Iterator<Item = T>, key: impl Fn(&T) -> &K) -> Vec<T> {
    let mut items: Vec<T> = items.collect();
    items.sort_unstable_by(|a, b| key(a).cmp(key(b)));
    items
}

fn refilled<T>(mut list: Vec<T>, items: impl Iterator<Item = T>) -> Vec<T> {
    list.clear();
    list.extend(items);
    list
}

impl StateInspector<'_> {
    fn actor(&self, data: &ActorData, reuse: Option<ActorState>) -> ActorState {
        let (attributes, effects, grants, sets) =
            reuse.map(|old| (old.attributes, old.effects, old.grants, old.sets)).unwrap_or_default();
        let (rules, names, kit) = (self.rules, &self.rules.names, data.kit());
        let tag = |count: &crate::tag::TagCount| TagState {
            tag: rules.tag_name(count.tag),
            loose: count.loose,
            count: count.total(),
        };
        let grant = |grant: &state::GrantData| GrantState {
            ability: names.abilities.name(grant.ability),
            level: grant.level,
            input: grant.input.map(|input| rules.tag_name(input)),
            source: grant.source,
            noted: grant.noted,
        };
        ActorState {
            number: number(data.id),
            presence: match data.life {
                SlotState::Simulated => Presence::Simulated,
                SlotState::Frozen | SlotState::Outline => Presence::Frozen,
                SlotState::Despawned | SlotState::Vacant => Presence::Despawned,
            },
            archetype: data.archetype.map(|archetype| names.archetypes.name(archetype)),
            draws: data.draws,
            sets: refilled(sets, data.sets.iter().map(|&(set, count)| (names.sets.name(set), count))),
            attributes: self.attributes(data, attributes),
            tags: sorted(data.tags.iter().map(tag), |state| &state.tag),
            effects: refilled(effects, data.effects.iter().map(|effect| self.effect(data, effect))),
            cues: sorted(data.cues(rules).into_iter().map(|(cue, count)| (rules.tag_name(cue), count)), |cue| &cue.0),
            grants: refilled(grants, kit.grants.iter().map(grant)),
            running: kit.running.iter().map(|run| self.run(data, run)).collect(),
            montage: kit.montage.map(|montage| (names.montages.name(montage.name), Micros(montage.end.due))),
            inputs: sorted(kit.inputs_down.iter().map(|&input| rules.tag_name(input)), |input| input),
            launched: kit.launched.iter().map(|launch| self.launch(launch)).collect(),
        }
    }

    /// Overwrites `list` in place, because cloning two names for each attribute would be most of an actor's cost.
    fn attributes(&self, data: &ActorData, mut list: Vec<AttributeState>) -> Vec<AttributeState> {
        let mut count = 0;
        for (attribute, values) in data.present() {
            let (def, name) = (self.rules.attribute(attribute), &self.rules.names.qualified[attribute.index()]);
            let (base, current) = (values.base, values.current);
            let (min, max) = (def.min.as_ref().map(|_| values.min), def.max.as_ref().map(|_| values.max));
            let modifiers = data.modifiers[data.modifier_range(attribute)].iter().filter(|it| it.on).count() as u32;
            match list.get_mut(count).filter(|old| old.name == *name) {
                Some(old) => {
                    (old.base, old.current, old.min, old.max, old.modifiers) = (base, current, min, max, modifiers)
                }
                None => {
                    list.truncate(count);
                    list.push(AttributeState { name: name.clone(), base, current, min, max, modifiers });
                }
            }
            count += 1;
        }
        list.truncate(count);
        list
    }

    fn carried(&self, carried: &state::Carried) -> Carried {
        let callers = carried.callers.iter().map(|&(caller, value)| (self.rules.names.callers.name(caller), value));
        Carried {
            callers: sorted(callers, |caller| &caller.0),
            tags: sorted(carried.tags.iter().map(|&tag| self.rules.tag_name(tag)), |tag| tag),
            context: carried.context,
            ..Carried::default()
        }
    }

    fn spec(&self, spec: &Spec) -> SpecState {
        let (effect, source) = (self.rules.names.effects.name(spec.effect), number(spec.source));
        let cooldown_tags = sorted(spec.cooldown_tags().iter().map(|&tag| self.rules.tag_name(tag)), |tag| tag);
        let added = spec.added_modifiers().iter();
        let modifiers =
            added.map(|it| (self.rules.names.attribute_name(it.attribute), it.operation, it.magnitude)).collect();
        SpecState {
            effect,
            source,
            level: spec.level,
            carried: Carried { cooldown_tags, modifiers, ..self.carried(spec.carried()) },
        }
    }

    fn launch(&self, launch: &state::Launch) -> SpecState {
        let mut state = self.spec(&launch.spec);
        state.carried.targets = launch.targets.iter().copied().map(number).collect();
        state
    }

    fn effect(&self, data: &ActorData, effect: &EffectData) -> EffectState {
        let if_set = |length: Time, time: Time| (length != 0).then_some(Micros(time));
        EffectState {
            spec: self.spec(&effect.spec),
            count: effect.count,
            on: effect.on,
            expiry: if_set(effect.duration, effect.expiry.due),
            next_tick: if_set(effect.period, effect.tick.due),
            duration: if_set(effect.duration, effect.duration),
            period: if_set(effect.period, effect.period),
            spent: Self::spent(data, effect),
        }
    }

    fn spent(data: &ActorData, effect: &EffectData) -> Vec<(usize, f32)> {
        let spent = data.modifiers.iter().filter(|modifier| modifier.spent > 0.0 && modifier.serial == effect.serial);
        sorted(spent.map(|modifier| (usize::from(modifier.place), modifier.spent)), |entry| &entry.0)
    }

    fn run(&self, data: &ActorData, run: &RunData) -> RunState {
        RunState {
            ability: self.rules.names.abilities.name(run.ability),
            grant: data.kit().grants.partition_point(|grant| grant.serial < run.grant),
            started: Micros(run.started),
            targets: run.trigger.targets.iter().copied().map(number).collect(),
            magnitude: run.trigger.magnitude,
            carried: self.carried(&run.trigger.carried),
            waits: self.waits(run).collect(),
            holds: self.holds(run).collect(),
        }
    }

    fn waits(&self, run: &RunData) -> impl Iterator<Item = WaitState> {
        run.waits(self.rules).iter().zip(&run.times).map(|(wait, &due)| match wait {
            WaitDef::Montage => WaitState::Montage,
            WaitDef::Time(_) => WaitState::Time(Micros(due)),
            WaitDef::Event(tag) => WaitState::Event(self.rules.tag_name(*tag)),
            WaitDef::ExactEvent(tag) => WaitState::ExactEvent(self.rules.tag_name(*tag)),
            WaitDef::Press => WaitState::Press,
            WaitDef::Release => WaitState::Release,
            WaitDef::Until(_) => WaitState::Until,
        })
    }

    fn holds(&self, run: &RunData) -> impl Iterator<Item = (ActorNumber, Name)> {
        let name = |held| Some(self.rules.names.effects.name(self.state.effect(held)?.spec.effect));
        run.holds.iter().filter_map(move |&held| Some((number(held.actor), name(held)?)))
    }
}
