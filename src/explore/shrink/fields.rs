//! Edits that drop whole rules, and put fields back to their defaults.

use super::edit::Editor;
use gas_schema::visit::{self, PartMut};
use gas_schema::{Lifetime, Scenario};

/// Offers to drop each rule. Rules go before those that they name, since a rule that is still named cannot go.
pub(super) fn drop_rules(scenario: &mut Scenario, editor: &mut Editor) {
    let rules = &mut scenario.rules;
    editor.clear(&mut rules.check);
    editor.clear(&mut rules.tags);
    editor.clear(&mut rules.redirects);
    editor.thin(&mut rules.invariants);
    editor.thin(&mut rules.experiences);
    editor.thin(&mut rules.features);
    editor.thin(&mut rules.archetypes);
    editor.thin(&mut rules.ability_sets);
    editor.thin(&mut rules.abilities);
    editor.thin(&mut rules.effects);
    editor.thin(&mut rules.executions);
    editor.thin(&mut rules.levels);
    editor.thin(&mut rules.attribute_sets);
    rules.attribute_sets.iter_mut().for_each(|set| editor.thin(&mut set.attributes));
    editor.thin(&mut rules.natives);
    editor.thin(&mut rules.formulas);
    editor.thin(&mut rules.curves);
}

pub(super) fn clear(scenario: &mut Scenario, editor: &mut Editor) {
    // An instant effect cannot have a period, so the two go in one edit.
    for effect in scenario.rules.effects.iter_mut().filter(|effect| effect.period.is_some()) {
        if editor.takes() {
            (effect.duration, effect.period) = (Lifetime::Instant, None);
        }
    }
    visit::parts_mut(&mut scenario.rules, &mut |part| match part {
        PartMut::Simplification(simplify) if editor.takes() => simplify(),
        PartMut::Number(number) => editor.number(number),
        PartMut::Point((x, y)) => [x, y].into_iter().for_each(|number| editor.number(number)),
        PartMut::Level(level) => editor.any_level(level),
        _ => {}
    });
}
