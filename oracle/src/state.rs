//! Converts a world to the `State` that is compared with the engine's (TRACE-3).

use crate::abilities::{ActiveWait, Grant, RunningAbility};
use crate::effects::ActiveEffect;
use crate::rules::Rules;
use crate::specs::{Launch, Spec};
use crate::tags::distinct;
use crate::world::{Actor, World};
use gas_schema::{ActorState, AttributeState, Carried, EffectState, GrantState, RunState, SpecState, State, Tag};

impl World {
    pub(crate) fn state(&self, rules: &Rules) -> State {
        State {
            now: self.now,
            experience: self.experience.map(|experience| rules.experiences[experience].name.clone()),
            features: self.features.iter().map(|&feature| rules.features[feature].name.clone()).collect(),
            globals: self.globals.clone(),
            actors: self.actors.iter().map(|actor| self.actor_state(rules, actor)).collect(),
        }
    }

    fn actor_state(&self, rules: &Rules, actor: &Actor) -> ActorState {
        let attached = rules.attribute_sets.iter().zip(&actor.attachments).filter(|(_, count)| **count > 0);
        let attributes = rules.attributes.iter().zip(&actor.values).filter_map(|(declared, value)| {
            let value = value.as_ref()?;
            Some(AttributeState {
                name: declared.name(),
                base: value.base,
                current: value.current,
                min: value.min,
                max: value.max,
                modifiers: value.modifiers.len() as u32,
            })
        });
        ActorState {
            number: actor.number,
            presence: actor.presence,
            archetype: actor.archetype.map(|archetype| rules.archetypes[archetype].name.clone()),
            draws: actor.draws,
            sets: attached.map(|(set, count)| (set.name.clone(), *count)).collect(),
            attributes: attributes.collect(),
            tags: actor.tag_states(rules),
            effects: actor.effects.iter().map(|effect| effect_state(rules, effect)).collect(),
            cues: actor.cues(rules),
            grants: actor.grants.iter().map(|grant| grant_state(rules, grant)).collect(),
            running: actor.running.iter().map(|run| self.run_state(rules, actor, run)).collect(),
            montage: actor.montage.as_ref().map(|montage| (montage.name.clone(), montage.end.due())),
            inputs: actor.inputs.clone(),
            launched: actor.launched.iter().map(|launch| launch_state(rules, launch)).collect(),
        }
    }

    fn run_state(&self, rules: &Rules, owner: &Actor, run: &RunningAbility) -> RunState {
        let still_there = run.holds.iter().filter_map(|&held| self.effect(held));
        RunState {
            ability: rules.abilities[run.ability].name.clone(),
            grant: owner.grants.iter().take_while(|grant| grant.handle != run.grant).count(),
            started: run.started,
            targets: run.payload.targets.clone(),
            magnitude: run.payload.magnitude,
            carried: run.payload.carried.clone(),
            waits: run.waits.iter().map(ActiveWait::state).collect(),
            holds: still_there.map(|effect| (effect.handle.actor, effect.rule(rules).name.clone())).collect(),
        }
    }
}

impl Actor {
    /// Returns each cue, sorted, with the number of effects that are on and have that cue.
    pub(crate) fn cues(&self, rules: &Rules) -> Vec<(Tag, u32)> {
        let mut cues = self.kept_cues.clone();
        for tag in self.contributing_effects().flat_map(|effect| distinct(&effect.rule(rules).cues)) {
            match cues.binary_search_by(|(cue, _)| cue.cmp(tag)) {
                Ok(place) => cues[place].1 += 1,
                Err(place) => cues.insert(place, (tag.clone(), 1)),
            }
        }
        cues
    }
}

fn spec_state(rules: &Rules, spec: &Spec) -> SpecState {
    let effect = rules.effects[spec.effect].name.clone();
    let added = spec.added_modifiers.iter();
    let modifiers = added.map(|added| (added.rule.attribute.clone(), added.rule.operation, added.number)).collect();
    let carried = Carried { cooldown_tags: spec.sorted_cooldown_tags(), modifiers, ..spec.carried.clone() };
    SpecState { effect, source: spec.source, level: spec.level, carried }
}

fn launch_state(rules: &Rules, launch: &Launch) -> SpecState {
    let mut state = spec_state(rules, &launch.spec);
    state.carried.targets.clone_from(&launch.targets);
    state
}

fn effect_state(rules: &Rules, effect: &ActiveEffect) -> EffectState {
    EffectState {
        spec: spec_state(rules, &effect.applied.spec),
        count: effect.count,
        on: effect.on,
        expiry: effect.expiry.map(|timer| timer.due()),
        next_tick: effect.tick.map(|timer| timer.due()),
        duration: effect.times.duration,
        period: effect.times.period,
        spent: effect.spent.iter().map(|(place, spent)| (*place, *spent)).collect(),
    }
}

fn grant_state(rules: &Rules, grant: &Grant) -> GrantState {
    GrantState {
        ability: rules.abilities[grant.ability].name.clone(),
        level: grant.level,
        input: grant.input.clone(),
        source: grant.source,
        noted: grant.noted,
    }
}
