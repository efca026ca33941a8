//! The rules, with their parts found by name.

use super::is_attribute;
use gas_schema::visit::actions;
use gas_schema::{
    Ability, Action, Activation, Attribute, AttributeName, Curve, Effect, Formula, Lifetime, Name, Native, RuleSet,
    Tag, Term, Wait, visit,
};
use std::collections::{BTreeMap, BTreeSet};

/// The rules, with each one found by its name. It dereferences to the [`RuleSet`].
pub(crate) struct RuleIndex {
    rules: RuleSet,
    /// Each of these maps a name to a place in the list of its kind.
    pub(super) effect_places: Places,
    pub(super) ability_places: Places,
    formula_places: Places,
    curve_places: Places,
    /// Each attribute's full name, by its name within its set.
    attributes: BTreeMap<Name, Vec<AttributeName>>,
    /// The attributes of lasting modifiers, as they are written.
    buffable: BTreeSet<AttributeName>,
}

type Places = BTreeMap<Name, usize>;

impl std::ops::Deref for RuleIndex {
    type Target = RuleSet;

    fn deref(&self) -> &RuleSet {
        &self.rules
    }
}

impl RuleIndex {
    pub fn new(rules: &RuleSet) -> Self {
        let mut attributes = BTreeMap::<_, Vec<_>>::new();
        for set in &rules.attribute_sets {
            for Attribute { name, .. } in &set.attributes {
                let full = AttributeName { set: Some(set.name.clone()), name: name.clone() };
                attributes.entry(name.clone()).or_default().push(full);
            }
        }
        let lasting = rules.effects.iter().filter(|effect| has_lasting_modifiers(effect));
        Self {
            buffable: lasting.flat_map(|effect| &effect.modifiers).map(|modifier| modifier.attribute.clone()).collect(),
            rules: rules.clone(),
            effect_places: rules.effects.iter().map(|effect| effect.name.clone()).zip(0..).collect(),
            ability_places: rules.abilities.iter().map(|ability| ability.name.clone()).zip(0..).collect(),
            formula_places: rules.formulas.iter().map(|(name, _)| name.clone()).zip(0..).collect(),
            curve_places: rules.curves.iter().map(|curve| curve.name.clone()).zip(0..).collect(),
            attributes,
        }
    }

    pub fn effect(&self, name: &Name) -> Option<&Effect> {
        self.rules.effects.get(*self.effect_places.get(name)?)
    }

    pub fn ability(&self, name: &Name) -> Option<&Ability> {
        self.rules.abilities.get(*self.ability_places.get(name)?)
    }

    /// ABIL-2: the tags that mean that an ability is on cooldown.
    pub fn cooldown_tags<'a>(&'a self, ability: &'a Ability) -> impl Iterator<Item = &'a Tag> + Clone {
        ability
            .cooldown
            .iter()
            .filter_map(|name| self.effect(name))
            .flat_map(|effect| &effect.grants)
            .chain(&ability.cooldown_tags)
    }

    pub fn formula(&self, name: &Name) -> Option<&Formula> {
        Some(&self.rules.formulas.get(*self.formula_places.get(name)?)?.1)
    }

    pub fn curve(&self, name: &Name) -> Option<&Curve> {
        self.rules.curves.get(*self.curve_places.get(name)?)
    }

    pub fn native(&self, name: &Name) -> Option<&Native> {
        self.rules.natives.iter().find(|native| native.name == *name)
    }

    pub fn attributes(&self) -> impl Iterator<Item = &Attribute> {
        self.rules.attribute_sets.iter().flat_map(|set| &set.attributes)
    }

    pub fn attribute(&self, full: &AttributeName) -> Option<&Attribute> {
        let set = self.rules.attribute_sets.iter().find(|set| Some(&set.name) == full.set.as_ref())?;
        set.attributes.iter().find(|attribute| attribute.name == full.name)
    }

    /// How many attributes a name could mean.
    pub fn attributes_named(&self, asked: &AttributeName) -> usize {
        self.attributes.get(&asked.name).into_iter().flatten().filter(|full| is_attribute(full, asked)).count()
    }

    /// An attribute's name, with its set only where another set has one of that name.
    pub fn short_name(&self, full: &AttributeName) -> String {
        match self.attributes.get(&full.name) {
            Some(namesakes) if namesakes.len() > 1 => full.to_string(),
            _ => full.name.to_string(),
        }
    }

    /// Whether any effect has a lasting modifier of the attribute.
    pub fn is_buffable(&self, full: &AttributeName) -> bool {
        self.buffable.contains(full) || self.buffable.contains(&AttributeName { set: None, name: full.name.clone() })
    }

    /// Visits a formula's terms, and once each those of the `[formulas]` and native callbacks that it reaches.
    pub fn each_term(&self, formula: &Formula, see: &mut impl FnMut(&Term)) {
        let (mut waiting, mut named, mut natives) = (vec![formula], BTreeSet::new(), BTreeSet::new());
        while let Some(formula) = waiting.pop() {
            for Formula { term, .. } in visit::terms(formula) {
                see(term);
                match term {
                    Term::Named(name) if named.insert(name) => waiting.extend(self.formula(name)),
                    Term::Native(name) if natives.insert(name) => {
                        waiting.extend(self.native(name).into_iter().flat_map(|it| &it.reads).map(|read| &read.body));
                    }
                    _ => {}
                }
            }
        }
    }
}

/// AGG-1: an effect's modifiers are lasting if it is neither instant nor periodic.
pub(crate) fn has_lasting_modifiers(effect: &Effect) -> bool {
    !matches!(effect.duration, Lifetime::Instant) && effect.periodic().is_none() && !effect.modifiers.is_empty()
}

/// ABIL-1: a passive ability starts by itself, when granted, on an event or on a change of tags.
pub(crate) fn is_passive(ability: &Ability) -> bool {
    ability.activation == Activation::Granted || ability.trigger_events().next().is_some() || ability.on_tags.is_some()
}

/// The events that the host or a script can send. `None` stands for all that any ability waits for.
pub(crate) fn sendable_events(rules: &RuleSet) -> Option<Vec<Tag>> {
    // By default the host sends whatever is listened for and no script sends.
    let by_host = rules.check.events.as_ref()?;
    let by_scripts = actions(rules).into_iter().filter_map(|action| match action {
        Action::Event(tag, ..) => Some(tag),
        _ => None,
    });
    Some(by_host.iter().chain(by_scripts).cloned().collect())
}

/// The list of each `wait_any`.
pub(crate) fn waits(rules: &RuleSet) -> impl Iterator<Item = &Vec<Wait>> {
    let written = actions(rules).into_iter().filter_map(|action| match action {
        Action::Wait(_, waits) => Some(waits),
        _ => None,
    });
    written.chain(rules.natives.iter().flat_map(|native| &native.waits).map(|waits| &waits.body))
}
