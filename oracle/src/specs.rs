//! Makes specs and their snapshots, and keeps what is left of a despawned actor (SPEC-1 to SPEC-3, SPEC-5 to SPEC-8).

use crate::attributes::AttributeValue;
use crate::numbers::NonFiniteFlag;
use crate::rules::Rules;
use crate::steps::Step;
use crate::tags::{distinct, matches};
use crate::world::{Actor, World};
use gas_schema::{
    Ability, ActorNumber, AttributeName, Carried, Context, Formula, Happening, Inputs, Modifier, Name, Operation,
    Presence, Selector, Tag, Token,
};
use std::sync::Arc;

/// SPEC-1: a spec has no target, so it can be applied any number of times, to any actor.
#[derive(Clone, Debug)]
pub(crate) struct Spec {
    pub effect: usize,
    pub source: ActorNumber,
    pub level: f32,
    pub carried: Carried,
    /// SPEC-2: the source tags are fixed when the spec is made.
    pub source_tags: Vec<Tag>,
    pub source_snapshots: Snapshots,
    /// ABIL-12: these are the cooldown tags that the effect does not grant itself, in listed order and without repeats.
    /// They are kept out of `carried`, because no other spec inherits them.
    cooldown_tags: Vec<Tag>,
    /// SPEC-8: the host added these modifiers. They too are kept out of `carried`.
    pub added_modifiers: Arc<[AddedModifier]>,
}

/// SPEC-8: an added modifier is kept as the rules would write it, and with the number that the state shows.
#[derive(Debug)]
pub(crate) struct AddedModifier {
    pub rule: Modifier,
    pub number: f32,
}

/// ABIL-10: a launch carries targets beside its spec, so the spec that lands does not keep them.
#[derive(Clone, Debug)]
pub(crate) struct Launch {
    pub spec: Arc<Spec>,
    pub targets: Vec<ActorNumber>,
}

/// Each application pairs the spec with one target, and with snapshots of that target.
#[derive(Clone, Debug)]
pub(crate) struct AppliedSpec {
    pub spec: Arc<Spec>,
    pub target: ActorNumber,
    pub target_snapshots: Snapshots,
}

/// SPEC-3: snapshots copy the attributes that an effect reads through `snapshot`, if the actor has them.
#[derive(Clone, Debug)]
pub(crate) struct Snapshots {
    pub values: Vec<(usize, AttributeValue)>,
    /// NET-7: snapshots are frozen if a view took them of an actor that it does not simulate.
    pub frozen: bool,
}

impl AddedModifier {
    /// SPEC-8: an added modifier is in channel 0, and has no queries.
    pub(crate) fn new(attribute: AttributeName, operation: Operation, number: f32) -> Self {
        let magnitude = Formula::from(number);
        let rule = Modifier { attribute, operation, magnitude, channel: 0, source_tags: None, target_tags: None };
        Self { rule, number }
    }
}

impl Spec {
    /// SPEC-8: added modifiers are listed after the effect's own.
    pub(crate) fn modifiers<'a>(&'a self, rules: &'a Rules) -> impl Iterator<Item = &'a Modifier> {
        rules.effects[self.effect].modifiers.iter().chain(self.added_modifiers.iter().map(|added| &added.rule))
    }

    /// SPEC-2: a spec's labels are its effect's `tags` and `grants`, and its extra tags.
    pub(crate) fn labels<'a>(&'a self, rules: &'a Rules) -> impl Iterator<Item = &'a Tag> + Clone {
        rules.effects[self.effect].tags.iter().chain(self.grants(rules)).chain(&self.carried.tags)
    }

    /// ABIL-12: cooldown tags count as more of the effect's `grants`, after its own. Each tag is given once.
    pub(crate) fn grants<'a>(&'a self, rules: &'a Rules) -> impl Iterator<Item = &'a Tag> + Clone {
        distinct(&rules.effects[self.effect].grants).chain(&self.cooldown_tags)
    }

    /// ABIL-12: the spec of an ability's cooldown has the ability's `cooldown_tags`.
    pub(crate) fn with_cooldown_tags(self, rules: &Rules, tags: &[Tag]) -> Self {
        let further = distinct(tags).filter(|tag| !rules.effects[self.effect].grants.contains(tag));
        Self { cooldown_tags: further.cloned().collect(), ..self }
    }

    pub(crate) fn sorted_cooldown_tags(&self) -> Vec<Tag> {
        let mut tags = self.cooldown_tags.clone();
        tags.sort();
        tags
    }

    pub(crate) fn is_selected(&self, rules: &Rules, selector: &Selector) -> bool {
        match selector {
            Selector::Effect(name) => rules.effects[self.effect].name == *name,
            Selector::Labels(query) => matches(query, &self.labels(rules)),
        }
    }
}

/// Converts the host's inputs to carried values, and makes their numbers finite (NUM-2).
pub(crate) fn carried_from(non_finite: &NonFiniteFlag, inputs: &Inputs) -> Carried {
    let context = Context { causer: inputs.causer.as_ref().map(Token::of), hit: inputs.hit.as_ref().map(Token::of) };
    let mut carried = Carried { context, ..Carried::default() };
    inputs.callers.iter().for_each(|(name, value)| set_caller(&mut carried, name, non_finite.make_finite(*value)));
    inputs.tags.iter().for_each(|tag| add_tag(&mut carried, tag));
    carried
}

pub(crate) fn caller(carried: &Carried, name: &Name) -> Option<f32> {
    carried.callers.iter().find(|(held, _)| held == name).map(|(_, value)| *value)
}

/// Sets a caller value, and keeps the list sorted.
pub(crate) fn set_caller(carried: &mut Carried, name: &Name, value: f32) {
    match carried.callers.binary_search_by(|(held, _)| held.cmp(name)) {
        Ok(place) => carried.callers[place].1 = value,
        Err(place) => carried.callers.insert(place, (name.clone(), value)),
    }
}

/// Adds an extra tag, and keeps the list sorted and without repeats.
pub(crate) fn add_tag(carried: &mut Carried, tag: &Tag) {
    if let Err(place) = carried.tags.binary_search(tag) {
        carried.tags.insert(place, tag.clone());
    }
}

impl World {
    /// SPEC-2, SPEC-3: making a spec captures the source's tags and snapshots.
    pub(crate) fn make_spec(
        &self,
        rules: &Rules,
        effect: usize,
        source: ActorNumber,
        level: f32,
        carried: Carried,
    ) -> Spec {
        let source_tags = self[source].tags(rules).chain(&rules.effects[effect].tags).chain(&carried.tags);
        let source_tags = source_tags.cloned().collect();
        let source_snapshots = self.snapshots(source, &rules.needs[effect].source_snapshots);
        Spec {
            effect,
            source,
            level,
            carried,
            source_tags,
            source_snapshots,
            cooldown_tags: Vec::new(),
            added_modifiers: Arc::default(),
        }
    }

    /// SPEC-6: under `ability_tags`, an ability's `tags` join the source tags of its specs.
    pub(crate) fn make_ability_spec(
        &self,
        rules: &Rules,
        ability: &Ability,
        effect: usize,
        owner: ActorNumber,
        level: f32,
        carried: Carried,
    ) -> Spec {
        let mut spec = self.make_spec(rules, effect, owner, level, carried);
        if rules.settings.ability_tags {
            spec.source_tags.extend_from_slice(&ability.tags);
        }
        spec
    }

    /// SPEC-3: the target's snapshots are taken each time that a spec is applied.
    pub(crate) fn capture_target(&self, rules: &Rules, spec: Arc<Spec>, target: ActorNumber) -> AppliedSpec {
        let target_snapshots = self.snapshots(target, &rules.needs[spec.effect].target_snapshots);
        AppliedSpec { spec, target, target_snapshots }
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
    pub(crate) fn forget_unreferenced_actors(&mut self) {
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
                    || actor.launched.iter().any(|launch| launch.spec.source == number)
                    || actor.running.iter().any(|run| run.payload.targets.contains(&number))
            })
    }
}

impl Actor {
    /// Copies the actor's archetype, attributes and tags, without the effects and abilities that produced them.
    pub(crate) fn snapshot(&self, rules: &Rules, presence: Presence) -> Self {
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
    /// SPEC-5: despawning runs no hooks of the actor, and removes the stacks that its abilities hold on others.
    pub(crate) fn despawn(&mut self, actor: ActorNumber) {
        self.trace(actor, Happening::Despawned);
        let remains = self.world[actor].snapshot(self.rules, Presence::Despawned);
        let gone = std::mem::replace(&mut self.world[actor], remains);
        // ABIL-10: launched specs outlive the actor.
        self.world[actor].launched = gone.launched;
        for held in gone.running.into_iter().flat_map(|run| run.holds) {
            self.remove_stacks(held, 1);
        }
        self.settle();
    }
}
