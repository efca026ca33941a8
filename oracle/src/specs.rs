//! SPEC-1 to SPEC-3 and SPEC-5: specs, snapshots, and what is left of a despawned actor.

use crate::attributes::Value;
use crate::numbers::Sieve;
use crate::rules::Rules;
use crate::steps::Step;
use crate::tags::matches;
use crate::world::{Actor, World};
use gas_schema::{ActorNumber, Carried, Context, Happening, Inputs, Name, Presence, Selector, Tag, Token};
use std::sync::Arc;

/// SPEC-1
#[derive(Debug)]
pub(crate) struct Spec {
    pub effect: usize,
    pub source: ActorNumber,
    pub level: f32,
    pub carried: Carried,
    /// SPEC-2: fixed when it is made.
    pub source_tags: Vec<Tag>,
    pub source_snapshots: Snapshots,
}

/// A spec as it is applied to one target.
#[derive(Debug)]
pub(crate) struct Applied {
    pub spec: Arc<Spec>,
    pub target: ActorNumber,
    pub target_snapshots: Snapshots,
}

/// SPEC-3: those attributes of one actor that an effect reads through `snapshot`, and that the actor had.
#[derive(Debug)]
pub(crate) struct Snapshots {
    pub values: Vec<(usize, Value)>,
    /// Whether a view took them of an actor that it does not simulate (NET-7).
    pub frozen: bool,
}

impl Spec {
    /// SPEC-2
    pub(crate) fn labels<'a>(&'a self, rules: &'a Rules) -> impl Iterator<Item = &'a Tag> + Clone {
        let effect = &rules.effects[self.effect];
        effect.tags.iter().chain(&effect.grants).chain(&self.carried.tags)
    }

    pub(crate) fn is_selected(&self, rules: &Rules, selector: &Selector) -> bool {
        match selector {
            Selector::Effect(name) => rules.effects[self.effect].name == *name,
            Selector::Labels(query) => matches(query, &self.labels(rules)),
        }
    }
}

/// What the host's inputs come to. NUM-2: its numbers are made finite.
pub(crate) fn carried_from(sieve: &Sieve, inputs: &Inputs) -> Carried {
    let context = Context { causer: inputs.causer.as_ref().map(Token::of), hit: inputs.hit.as_ref().map(Token::of) };
    let mut carried = Carried { context, ..Carried::default() };
    inputs.callers.iter().for_each(|(name, value)| set_caller(&mut carried, name, sieve.finite(*value)));
    inputs.tags.iter().for_each(|tag| add_tag(&mut carried, tag));
    carried
}

pub(crate) fn caller(carried: &Carried, name: &Name) -> Option<f32> {
    carried.callers.iter().find(|(held, _)| held == name).map(|(_, value)| *value)
}

/// Lays a caller value over those carried, which stay sorted.
pub(crate) fn set_caller(carried: &mut Carried, name: &Name, value: f32) {
    match carried.callers.binary_search_by(|(held, _)| held.cmp(name)) {
        Ok(place) => carried.callers[place].1 = value,
        Err(place) => carried.callers.insert(place, (name.clone(), value)),
    }
}

/// Adds an extra tag to those carried, which stay sorted and without repeats.
pub(crate) fn add_tag(carried: &mut Carried, tag: &Tag) {
    if let Err(place) = carried.tags.binary_search(tag) {
        carried.tags.insert(place, tag.clone());
    }
}

impl World {
    /// SPEC-1 to SPEC-3
    pub(crate) fn make_spec(
        &self,
        rules: &Rules,
        effect: usize,
        source: ActorNumber,
        level: f32,
        carried: Carried,
    ) -> Arc<Spec> {
        let source_tags = self[source].tags(rules).chain(&rules.effects[effect].tags).chain(&carried.tags);
        let source_tags = source_tags.cloned().collect();
        let source_snapshots = self.snapshots(source, &rules.needs[effect].source_snapshots);
        Arc::new(Spec { effect, source, level, carried, source_tags, source_snapshots })
    }

    /// SPEC-3: the target's snapshots are taken each time that a spec is applied.
    pub(crate) fn aim(&self, rules: &Rules, spec: Arc<Spec>, target: ActorNumber) -> Applied {
        let target_snapshots = self.snapshots(target, &rules.needs[spec.effect].target_snapshots);
        Applied { spec, target, target_snapshots }
    }

    fn snapshots(&self, actor: ActorNumber, attributes: &[usize]) -> Snapshots {
        let copy = |&attribute: &usize| Some((attribute, self[actor].value(attribute)?.clone()));
        Snapshots { values: attributes.iter().filter_map(copy).collect(), frozen: self.reads_as_frozen(actor) }
    }

    /// NET-7: in a view, despawned actors read as frozen ones do.
    pub(crate) fn reads_as_frozen(&self, actor: ActorNumber) -> bool {
        self.is_view && !self[actor].is_simulated()
    }

    /// SPEC-5: a despawned actor that nothing refers to at the end of a step is forgotten. A view forgets none.
    pub(crate) fn forget_the_unreferred(&mut self) {
        if self.is_view {
            return;
        }
        let is_due = |actor: &&Actor| actor.presence == Presence::Despawned && !self.refers_to(actor.number);
        let forgotten: Vec<_> = self.actors.iter().filter(is_due).map(|actor| actor.number).collect();
        self.actors.retain(|actor| !forgotten.contains(&actor.number));
    }

    fn refers_to(&self, number: ActorNumber) -> bool {
        self.labels.specs.values().any(|spec| spec.source == number)
            || self.actors.iter().any(|actor| {
                actor.effects.iter().any(|effect| effect.applied.spec.source == number)
                    || actor.launched.iter().any(|spec| spec.source == number)
                    || actor.running.iter().any(|run| run.cause.targets.contains(&number))
            })
    }
}

impl Actor {
    /// Its archetype, attributes and tags as they are now, without what gives rise to them.
    pub(crate) fn outline(&self, rules: &Rules, presence: Presence) -> Self {
        Self {
            archetype: self.archetype,
            attachments: self.attachments.clone(),
            values: self.values.clone(),
            kept_tags: self.tag_states(rules),
            ..Self::new(self.number, presence)
        }
    }
}

impl Step<'_> {
    /// SPEC-5
    pub(crate) fn despawn(&mut self, actor: ActorNumber) {
        self.trace(actor, Happening::Despawned);
        let remains = self.world[actor].outline(self.rules, Presence::Despawned);
        let gone = std::mem::replace(&mut self.world[actor], remains);
        // ABIL-10: what it launched outlives it.
        self.world[actor].launched = gone.launched;
        for held in gone.running.into_iter().flat_map(|run| run.holds) {
            self.remove_stacks(held, 1);
        }
        self.settle();
    }
}
