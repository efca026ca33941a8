//! Keeps the names in a scenario consistent while its lines are dropped.

use gas_schema::visit::{NameKind, StepNames};
use gas_schema::{Command, Line, Name, Step};
use std::collections::BTreeSet;

/// Drops the lines that need a name which no line before them declares.
pub(super) fn drop_orphans(lines: &mut Vec<Line>) {
    let mut known = BTreeSet::new();
    lines.retain_mut(|line| {
        let names = StepNames::of(&mut line.step);
        if !names.needed.iter().all(|(kind, name)| known.contains(&(*kind, Name::clone(name)))) {
            return false;
        }
        if let Some(listed) = names.listed {
            listed.retain(|actor| known.contains(&(NameKind::Actor, actor.clone())));
            if listed.is_empty() && matches!(names.declared, Some((NameKind::Client, _))) {
                return false;
            }
        }
        known.extend(names.declared.map(|(kind, name)| (kind, name.clone())));
        true
    });
}

/// The actor that a line spawns.
pub(super) fn spawned(line: &Line) -> Option<&Name> {
    match &line.step {
        Step::Command(Command::Spawn { actor, .. }) => Some(actor),
        _ => None,
    }
}
