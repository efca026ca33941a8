//! Resolves references to effects and abilities, and names the placeholders of calculation classes.

use super::{Translator, names};
use crate::notes::NoteKind;
use crate::package::{ObjectPath, Value};
use crate::project::ClassKind;
use gas_schema::visit::DefinitionKind;
use gas_schema::{Formula, Name, Term};

impl Translator<'_> {
    /// The effect or ability that a property names. One that cannot be had is noted.
    pub(super) fn reference(&mut self, kind: ClassKind, class: &Value) -> Option<Name> {
        let class = class.object()?;
        match self.project.find(class.package()) {
            Some(asset) if asset.kind == Some(kind) => return self.names.get(asset.path.as_str()).cloned(),
            Some(asset) => self.not_understood(format!("{} as a {}", asset.path, kind.base())),
            None if class.is_native() => self.not_understood(format!("U{}, which is only a C++ class", class.name())),
            None => self.flaw(format!("it refers to {}, which is gone", class.package())),
        }
        None
    }

    pub(super) fn effects(&mut self, classes: &Value) -> Vec<Name> {
        classes.items().iter().filter_map(|class| self.reference(ClassKind::Effect, class)).collect()
    }

    /// The name of the placeholder for an execution's or a magnitude's class. One that is gone has a placeholder too.
    pub(super) fn placeholder(&mut self, kind: DefinitionKind, class: &ObjectPath) -> Option<Name> {
        let (name, origin) = if class.is_native() {
            let name = self.project.config.class(class.name());
            (name, self.project.source.file_of(name).map_or_else(|| class.to_string(), String::from))
        } else if let Some(asset) = self.project.find(class.package()) {
            (asset.path.rsplit('/').next()?, asset.path.clone())
        } else {
            self.flaw(format!("it refers to {}, which is gone", class.package()));
            (class.class_name(), class.package().to_owned())
        };
        let identity = (kind, if class.is_native() { name.to_owned() } else { origin.clone() });
        if let Some(known) = self.placeholders.get(&identity) {
            return Some(known.clone());
        }
        let numbered = (2..).map(|number| format!("{name}_{number}"));
        let mut keys = std::iter::once(name.to_owned()).chain(numbered).map(|name| (kind, names::plain(&name)));
        let key = keys.by_ref().take(self.placeholders.len() + 1).find(|key| !self.done.origins.contains_key(key))?;
        let what = match kind {
            DefinitionKind::Execution => {
                self.done.rules.executions.push((key.1.clone(), Vec::new()));
                "the execution does nothing"
            }
            _ => {
                self.done.rules.formulas.push((key.1.clone(), Formula::from(1.0)));
                "the formula gives 1"
            }
        };
        self.done.origins.insert(key.clone(), crate::notes::one_line(origin));
        self.done.lacks(NoteKind::Placeholder, &key, format!("{what} until it is written"));
        self.placeholders.insert(identity, key.1.clone());
        Some(key.1)
    }

    /// A call of the placeholder for a class that computes a number.
    pub(super) fn calculation(&mut self, class: &Value) -> Option<Formula> {
        Some(Term::Named(self.placeholder(DefinitionKind::Formula, class.object()?)?).into())
    }
}
