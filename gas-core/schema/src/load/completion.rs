//! Lays the user's definitions over those of a file that `gas import` wrote.

use super::files::Document;
use crate::document::{Value, ValueKind};
use crate::visit::DefinitionKind;
use crate::{Name, Word};
use std::collections::BTreeSet;

type Entries = Vec<(Name, Value)>;

impl Document {
    pub fn is_imported(&self) -> bool {
        matches!(self.root.get("imported"), Some(Value { kind: ValueKind::Boolean(true), .. }))
    }
}

/// Moves each definition that an imported file also has into that file, where it is no longer incomplete.
pub(super) fn complete(documents: &mut [Document]) {
    let (mut imported, mut written): (Vec<_>, Vec<_>) = documents.iter_mut().partition(|it| it.is_imported());
    for Document { root, .. } in &mut imported {
        let mut completed = BTreeSet::new();
        for &kind in DefinitionKind::ALL {
            let Some(definitions) = table_mut(root, kind.section()) else { continue };
            for own in written.iter_mut().filter_map(|document| table_mut(&mut document.root, kind.section())) {
                for (name, value) in std::mem::take(own) {
                    let Some((_, definition)) = definitions.iter_mut().find(|(known, _)| *known == name) else {
                        own.push((name, value));
                        continue;
                    };
                    completed.insert(kind.key_of(&name));
                    lay_over(definition, value, kind);
                }
            }
        }
        table_mut(root, "incomplete")
            .into_iter()
            .for_each(|it| it.retain(|(key, _)| !completed.contains(key.as_str())));
    }
}

fn table_mut<'a>(root: &'a mut Value, key: &str) -> Option<&'a mut Entries> {
    let ValueKind::Table(entries) = &mut root.kind else { return None };
    match &mut entries.iter_mut().find(|(name, _)| name.as_str() == key)?.1.kind {
        ValueKind::Table(entries) => Some(entries),
        _ => None,
    }
}

/// Tables merge key by key, and any other value is replaced. So is a curve, whose slopes belong to its keys.
fn lay_over(under: &mut Value, mut over: Value, kind: DefinitionKind) {
    // An attribute that is a number is short for a table with that `base`.
    if kind == DefinitionKind::AttributeSet && matches!(under.kind, ValueKind::Number(_)) && over.is_table() {
        let base = Value { kind: std::mem::replace(&mut under.kind, ValueKind::Date), span: under.span };
        under.kind = ValueKind::Table(vec![(Name::at("base", under.span), base)]);
    }
    match (&mut under.kind, &mut over.kind) {
        (ValueKind::Table(entries), ValueKind::Table(more)) if kind != DefinitionKind::Curve => {
            for (key, value) in more.drain(..) {
                match entries.iter_mut().find(|(known, _)| *known == key) {
                    Some((known, entry)) => {
                        *known = key;
                        lay_over(entry, value, kind);
                    }
                    None => entries.push((key, value)),
                }
            }
        }
        _ => *under = over,
    }
}
