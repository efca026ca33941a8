//! What a project's C++ declares. No function's body is translated.

mod scan;
mod tokens;

use std::collections::BTreeMap;

/// A longer chain of parents or redirects is a cycle.
pub(crate) const MOST_PARENTS: usize = 64;

#[derive(Default)]
pub(crate) struct Source {
    /// Each class by its name in assets, which lacks the `U`.
    pub classes: BTreeMap<String, NativeClass>,
    pub tags: Vec<String>,
}

#[derive(Default)]
pub(crate) struct NativeClass {
    pub parent: Option<String>,
    pub header: Option<String>,
    /// The file that defines its methods.
    pub definition: Option<String>,
    pub attributes: Vec<String>,
    /// The attribute hooks that it overrides.
    pub hooks: Vec<String>,
    /// Whether it has a constructor that does anything.
    pub has_constructor: bool,
    /// The members that its constructor is seen to set or add to.
    pub members_set: std::collections::BTreeSet<String>,
    /// The values that its members start with. A later one replaces an earlier one.
    pub assignments: Vec<Assignment>,
}

pub(crate) struct Assignment {
    pub name: String,
    /// `None` if the value is computed.
    pub literal: Option<f32>,
}

impl Source {
    /// A class whose declaration was found.
    pub fn declared(&self, name: &str) -> Option<&NativeClass> {
        self.classes.get(name).filter(|class| class.header.is_some())
    }

    /// A class and then its parents, up to the first that is not declared in the project.
    pub fn lineage<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a str> {
        std::iter::successors(Some(name), |name| self.declared(name)?.parent.as_deref()).take(MOST_PARENTS)
    }

    /// The file to read to see what a class does.
    pub fn file_of(&self, name: &str) -> Option<&str> {
        self.declared(name).and_then(|class| class.definition.as_deref().or(class.header.as_deref()))
    }
}
