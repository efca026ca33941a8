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
    editor.drop_items(&mut rules.invariants);
    editor.drop_items(&mut rules.experiences);
    editor.drop_items(&mut rules.features);
    editor.drop_items(&mut rules.archetypes);
    editor.drop_items(&mut rules.ability_sets);
    editor.drop_items(&mut rules.abilities);
    editor.drop_items(&mut rules.effects);
    editor.drop_items(&mut rules.executions);
    editor.drop_items(&mut rules.levels);
    editor.drop_items(&mut rules.attribute_sets);
    rules.attribute_sets.iter_mut().for_each(|set| editor.drop_items(&mut set.attributes));
    editor.drop_items(&mut rules.natives);
    editor.drop_items(&mut rules.formulas);
    editor.drop_items(&mut rules.curves);
}

pub(super) fn clear(scenario: &mut Scenario, editor: &mut Editor) {
    // An instant effect cannot have a period, so the two go in one edit.
    for effect in scenario.rules.effects.iter_mut().filter(|effect| effect.period.is_some()) {
        if editor.takes() {
            (effect.duration, effect.period, effect.rate) = (Lifetime::Instant, None, None);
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
