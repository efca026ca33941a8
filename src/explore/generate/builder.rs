//! Builds a random rule set. All names are declared before any rule is defined, so that any rule can name any other.

use super::swarm::{Feature, Swarm};
use super::{Focus, Spread, allowed_reads::AllowedReads, byte_choices::RuleChoiceBytes, values::TagPools};
use gas_schema::{AttributeName, Name, RuleSet};

/// An attribute that formulas may name.
pub(super) struct DeclaredAttribute {
    /// How rules write it.
    pub name: AttributeName,
    /// Its set, and its place there.
    pub at: (usize, usize),
    /// ATTR-2: it depends only on attributes of a lower tier.
    pub tier: usize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum DurationKind {
    Instant,
    Infinite,
    Timed,
}

/// An effect that other rules may name.
pub(super) struct DeclaredEffect {
    pub name: Name,
    pub kind: DurationKind,
}

pub(super) struct RuleGenerator<'u, 'b> {
    pub random: RuleChoiceBytes<'u, 'b>,
    pub focus: Focus,
    pub swarm: Swarm,
    pub pools: TagPools,
    pub rules: RuleSet,
    pub attributes: Vec<DeclaredAttribute>,
    pub effects: Vec<DeclaredEffect>,
    pub abilities: Vec<Name>,
    /// The effects that may be a cost: their modifiers make no draw.
    pub priceable: Vec<Name>,
    /// What each of `[formulas]` needs of its place.
    pub formula_needs: Vec<AllowedReads>,
    /// What has been read since this was last cleared.
    pub needs: AllowedReads,
    pub variables: Vec<Name>,
}

impl<'u, 'b> RuleGenerator<'u, 'b> {
    pub fn new(mut random: RuleChoiceBytes<'u, 'b>, focus: Focus, spread: Spread) -> Self {
        let swarm = match spread {
            Spread::Swarm => Swarm::draw(&mut random, focus),
            Spread::Uniform => Swarm::everything(focus),
        };
        let pools = TagPools::draw(&mut random, &swarm);
        Self {
            random,
            focus,
            swarm,
            pools,
            rules: RuleSet::default(),
            attributes: Vec::new(),
            effects: Vec::new(),
            abilities: Vec::new(),
            priceable: Vec::new(),
            formula_needs: Vec::new(),
            needs: AllowedReads::default(),
            variables: Vec::new(),
        }
    }

    pub fn build(mut self) -> RuleSet {
        self.settings();
        self.declare_attributes();
        self.declare_effects();
        self.declare_abilities();
        self.define_attributes();
        self.define_effects();
        self.define_abilities();
        self.level_tables();
        self.kits();
        self.declarations();
        self.duplicate();
        self.rules
    }

    /// Whether to use a feature here: `percent` times in 100 at its usual weight.
    pub fn uses(&mut self, feature: Feature, percent: u32) -> bool {
        self.swarm.has(feature) && self.random.chance((percent * self.swarm.weight(feature) / 2).clamp(1, 95))
    }

    pub fn maybe<T>(&mut self, feature: Feature, percent: u32, make: impl FnOnce(&mut Self) -> T) -> Option<T> {
        self.uses(feature, percent).then(|| make(self))
    }

    /// Makes one item, then each further one with a chance of `percent` in 100, up to `most` in all.
    pub fn some<T>(&mut self, most: usize, percent: u32, mut make: impl FnMut(&mut Self) -> T) -> Vec<T> {
        let mut items = vec![make(self)];
        while items.len() < most && self.random.chance(percent) {
            items.push(make(self));
        }
        items
    }

    /// A short list if the feature is used here, and else an empty one.
    pub fn list<T>(&mut self, feature: Feature, percent: u32, make: impl FnMut(&mut Self) -> T) -> Vec<T> {
        self.maybe(feature, percent, |this| this.some(3, 25, make)).unwrap_or_default()
    }

    fn settings(&mut self) {
        // The limits are usually lowered, since one runaway at the defaults costs the oracle hundreds of cases' time.
        if self.swarm.has(Feature::Loops) || !self.random.chance(2) {
            self.rules.settings.budget = self.random.pick(&[16, 12, 24, 8, 20, 40]);
            self.rules.settings.max_effects = 12;
        }
        if self.uses(Feature::Limits, 50) {
            self.rules.settings.budget = self.random.pick(&[4, 1, 2, 3, 6]);
        }
        self.rules.settings.max_effects = self.limit(self.rules.settings.max_effects);
        self.rules.settings.max_grants = self.limit(self.rules.settings.max_grants);
        self.rules.settings.max_running = self.limit(self.rules.settings.max_running);
        self.rules.settings.max_launched = self.limit(self.rules.settings.max_launched);
        self.rules.settings.predict_targets = self.uses(Feature::Replication, 60);
        self.rules.settings.ability_tags = self.random.chance(50);
        if self.focus.has_clients() {
            self.rules.settings.client_events = self.list(Feature::Events, 85, Self::event_tag);
        }
    }

    fn limit(&mut self, usual: u32) -> u32 {
        if self.uses(Feature::Limits, 50) { self.random.pick(&[2, 1, 3]) } else { usual }
    }

    /// Defines some name twice.
    fn duplicate(&mut self) {
        fn repeat_first<T: Clone>(items: &mut Vec<T>) {
            items.extend(items.first().cloned());
        }
        if !self.uses(Feature::Duplicates, 50) {
            return;
        }
        let rules = &mut self.rules;
        match self.random.below(9) {
            0 => repeat_first(&mut rules.effects),
            1 => repeat_first(&mut rules.abilities),
            2 => repeat_first(&mut rules.attribute_sets),
            3 => repeat_first(&mut rules.executions),
            4 => repeat_first(&mut rules.formulas),
            5 => repeat_first(&mut rules.curves),
            6 => repeat_first(&mut rules.ability_sets),
            7 => repeat_first(&mut rules.archetypes),
            _ => rules.attribute_sets.iter_mut().for_each(|set| repeat_first(&mut set.attributes)),
        }
    }
}

/// Builds a name such as `Fx1` from a kind and a zero-based index.
pub(super) fn numbered(kind: &str, before: usize) -> Name {
    format!("{kind}{}", before + 1).as_str().into()
}
