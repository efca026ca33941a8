//! Finds the rules of the semantics that come into play when an effect, ability, execution or hook runs.
//!
//! A trace does not show each statement and field, so these are read from the definition that it names.

use gas_schema::visit::{self, Part, Table};
use gas_schema::{AbilityRemoval, Action, Argument, Name, RuleSet, Script, Term, Wait};
use std::collections::BTreeMap;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Occasion {
    Applied,
    Activated,
    Output,
    Executed,
}

/// The IDs of the rules, for each occasion and the name of its definition.
pub(super) type RuleUses = BTreeMap<(Occasion, Name), Vec<&'static str>>;

pub(super) fn rule_uses(rules: &RuleSet) -> RuleUses {
    let mut uses = RuleUses::new();
    let mut note = |occasion, name: &Name, mut ids: Vec<_>, fields: &[(&'static str, bool)]| {
        ids.extend(fields.iter().filter(|(_, is_used)| *is_used).map(|(id, _)| *id));
        uses.insert((occasion, name.clone()), ids);
    };
    for effect in &rules.effects {
        let fields = [
            ("TICK-3", effect.period.is_some() && effect.periodic().is_none()),
            ("FX-13", effect.abilities_inherit),
            ("FX-10", effect.cancels.is_some()),
            ("FX-11", effect.ability_removal != AbilityRemoval::Cancel),
        ];
        note(Occasion::Applied, &effect.name, of_fields(effect), &fields);
    }
    for ability in &rules.abilities {
        let fields = [
            ("SPEC-6", rules.settings.ability_tags && !ability.tags.is_empty()),
            ("ABIL-13", !ability.callers.is_empty()),
            ("ABIL-15", !ability.cancellable),
            ("ABIL-16", !ability.on_further_events.is_empty()),
        ];
        note(Occasion::Activated, &ability.name, of_fields(ability), &fields);
    }
    for (name, script) in &rules.executions {
        note(Occasion::Output, name, of_script(script), &[]);
    }
    for attribute in rules.attribute_sets.iter().flat_map(|set| &set.attributes) {
        let fields = [("ATTR-9", attribute.pre_execute_magnitude.is_some())];
        note(Occasion::Executed, &attribute.name, of_script(&attribute.post_execute), &fields);
    }
    uses
}

fn of_fields<T: Table>(definition: &T) -> Vec<&'static str> {
    let mut ids = Vec::new();
    visit::fields(definition, &mut |part| match part {
        Part::Script(_, script) => ids.extend(of_script(script)),
        Part::Formula(_, formula) if visit::terms(formula).into_iter().any(|it| matches!(it.term, Term::Curve(..))) => {
            ids.push("NUM-6")
        }
        _ => {}
    });
    ids
}

fn of_script(script: &Script) -> Vec<&'static str> {
    let id = |action: &Action| match action {
        // Generated variables are in lower case, and attributes in upper case.
        Action::Assign(variable, ..) if variable.name.as_str().starts_with(char::is_lowercase) => Some("NUM-7"),
        Action::AddTag(_) => Some("SPEC-7"),
        Action::Apply(_, _, arguments) if arguments.iter().any(|it| matches!(it, Argument::From(_))) => Some("FX-8"),
        Action::CommitOnly(_) | Action::While(..) | Action::Cancel => Some("ABIL-11"),
        Action::ForTarget(_) => Some("ABIL-14"),
        Action::Wait(_, waits) if waits.iter().any(|wait| matches!(wait, Wait::ExactEvent(_))) => Some("ABIL-16"),
        _ => None,
    };
    visit::statements(script).filter_map(|statement| id(&statement.action)).collect()
}
