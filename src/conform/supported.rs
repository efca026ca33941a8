//! Picks out the part of some rules that an engine has declared enough for.

use super::convert::Converter;
use super::{Declaration, Rules};
use crate::index::{Footprint, Incomplete, RuleIndex, RuleMentions, RuleName, is_passive};
use gas_schema::visit::{self, Part};
use gas_schema::{Effect, Formula, Function, Name, RuleSet, Term};
use std::collections::BTreeMap;

/// Rules that an engine can be tested on.
pub(super) struct Supported {
    /// The rules whole, as the oracle plays them. What is left out is never used by a step.
    pub rule_set: RuleIndex,
    /// What the engine is sent, but for the actors.
    pub rules: Rules,
    /// Each definition that is left out, with the reason.
    pub left_out: BTreeMap<RuleName, String>,
}

impl Supported {
    pub fn of(rule_set: &RuleSet, declaration: &Declaration) -> Self {
        let (index, mut left_out) = (RuleIndex::new(rule_set), BTreeMap::new());
        let mut converter = Converter::new(&index);
        let mut judge = |converter: &mut Converter, rule: RuleName| {
            let needs = std::mem::take(&mut converter.needs);
            let lacking: Vec<_> = needs.difference(&declaration.capabilities).map(|it| format!("`{it}`")).collect();
            left_out.extend((!lacking.is_empty()).then(|| (rule.clone(), format!("needs {}", lacking.join(", ")))));
            rule
        };
        let declared = rule_set.attribute_sets.iter().flat_map(|set| set.attributes.iter().map(|it| (&set.name, it)));
        let attributes: Vec<_> = declared
            .map(|(set, it)| {
                (converter.attribute(set, it), judge(&mut converter, RuleName::Attribute(it.name.clone())))
            })
            .collect();
        let effects: Vec<_> = rule_set
            .effects
            .iter()
            .map(|it| (converter.effect(it), judge(&mut converter, RuleName::Effect(it.name.clone()))))
            .collect();
        let abilities: Vec<_> = rule_set
            .abilities
            .iter()
            .map(|it| (converter.ability(it), judge(&mut converter, RuleName::Ability(it.name.clone()))))
            .collect();
        left_out.extend(beyond_comparing(&index));
        if !left_out.is_empty() || !rule_set.incomplete.is_empty() {
            let names = attributes
                .iter()
                .map(|it| &it.1)
                .chain(effects.iter().map(|it| &it.1))
                .chain(abilities.iter().map(|it| &it.1));
            leave_out_dependents(&index, &names.collect::<Vec<_>>(), &mut left_out);
        }
        fn kept<T>(all: Vec<(T, RuleName)>, left_out: &BTreeMap<RuleName, String>) -> Vec<T> {
            all.into_iter().filter(|(_, rule)| !left_out.contains_key(rule)).map(|(definition, _)| definition).collect()
        }
        let rules = Rules {
            actors: Vec::new(),
            attributes: kept(attributes, &left_out),
            effects: kept(effects, &left_out),
            abilities: kept(abilities, &left_out),
        };
        Self { rule_set: index, rules, left_out }
    }

    pub fn has(&self, rule: RuleName) -> bool {
        !self.left_out.contains_key(&rule)
    }
}

/// What no capability covers: two engines draw different random numbers, and the protocol has no grants or events.
fn beyond_comparing(rules: &RuleIndex) -> Vec<(RuleName, String)> {
    let effect_draws = |effect: &Effect| {
        let scripts = rules.executions.iter().filter(|(name, _)| effect.executions.iter().any(|it| it.name == *name));
        let mut terms = scripts.flat_map(|(_, script)| visit::script_terms(script));
        effect.chance.is_some() || has_draw(rules, effect) || terms.any(|term| draws(rules, term))
    };
    let mut found = Vec::new();
    let mut note = |holds: bool, rule: fn(Name) -> RuleName, name: &Name, reason: &str| {
        found.extend(holds.then(|| (rule(name.clone()), reason.to_owned())));
    };
    for attribute in rules.attributes() {
        note(has_draw(rules, attribute), RuleName::Attribute, &attribute.name, "is random");
    }
    for effect in &rules.effects {
        note(effect_draws(effect), RuleName::Effect, &effect.name, "is random");
        note(!effect.abilities.is_empty(), RuleName::Effect, &effect.name, "grants abilities");
    }
    for ability in &rules.abilities {
        note(has_draw(rules, ability), RuleName::Ability, &ability.name, "is random");
        note(is_passive(ability), RuleName::Ability, &ability.name, "is passive");
    }
    found
}

/// Leaves out each definition that can read, change or set off one that is left out, until no more are.
fn leave_out_dependents(rules: &RuleIndex, names: &[&RuleName], left_out: &mut BTreeMap<RuleName, String>) {
    let mentioned = RuleMentions::of(rules);
    let incomplete = Incomplete::of(rules, &mentioned);
    let footprints: Vec<_> =
        names.iter().map(|&rule| (rule, Footprint::of(rules, &mentioned, vec![rule.clone()]))).collect();
    left_out.extend(
        names.iter().filter(|rule| !incomplete.is_playable(rule)).map(|&rule| (rule.clone(), "is incomplete".into())),
    );
    let mut count = 0;
    while std::mem::replace(&mut count, left_out.len()) < left_out.len() {
        for (rule, footprint) in &footprints {
            let mut reached =
                footprint.rules.iter().cloned().chain(footprint.reads.iter().cloned().map(RuleName::Attribute));
            if let Some(cause) = reached.find(|other| left_out.contains_key(other)) {
                left_out.entry(RuleName::clone(rule)).or_insert_with(|| format!("uses the {cause}"));
            }
        }
    }
}

fn draws(rules: &RuleIndex, formula: &Formula) -> bool {
    let mut draws = false;
    rules.each_term(formula, &mut |term| draws |= matches!(term, Term::Call(Function::Random, _)));
    draws
}

fn has_draw(rules: &RuleIndex, definition: &impl visit::Table) -> bool {
    let mut found = false;
    visit::fields(definition, &mut |part| match part {
        Part::Formula(_, formula) => found |= draws(rules, formula),
        Part::Script(_, script) => found |= visit::script_terms(script).any(|term| draws(rules, term)),
        _ => {}
    });
    found
}
