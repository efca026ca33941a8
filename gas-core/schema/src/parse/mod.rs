//! Parsers of the small languages: formulas, scripts, queries and steps.

mod call;
mod formula;
mod known;
mod native;
mod options;
mod query;
mod script;
mod step;
mod tokens;

pub(crate) use call::{is_built_in, is_probe, wrong_arity};
pub(crate) use formula::too_high;
pub(crate) use known::KnownNames;
pub use native::NativeBuilder;
pub(crate) use options::OPTIONS_BESIDE_INPUTS;
pub(crate) use script::{is_reserved, is_statement, too_long};
pub(crate) use step::{SpecLabels, steps};
pub(crate) use tokens::{Parsed, Parser, TextOffsets, finite, is_letter, too_deep};

use crate::{Formula, Line, LoadError, Loader, Micros, Query, RuleSet, Scenario, Script, Selector, Sources, Step};
use std::{path::Path, str::FromStr};

/// Parses text that is in no file, so that its spans never point into the rules that it joins.
fn fragment<T>(
    kind: &str,
    text: &str,
    known: &KnownNames,
    read: impl FnOnce(&mut Parser) -> Parsed<T>,
) -> Result<T, LoadError> {
    Parser::new(text, TextOffsets::at(0, 0), known).whole(read).map_err(|mut error| {
        let mut sources = Sources::default();
        error.span.file = sources.add(Path::new(&format!("<{kind}>")), text.into());
        LoadError::new(sources, vec![error])
    })
}

/// Parses a script by itself. A selector of one word with no dots is taken for an effect's name.
pub fn parse_script(text: &str) -> Result<Script, LoadError> {
    fragment("script", text, &KnownNames::default(), |parser| parser.script())
}

impl Step {
    /// Parses the step that follows `earlier`, with its words meaning what they would in a scenario on `rules`.
    pub fn parse(text: &str, rules: &RuleSet, earlier: &[Line]) -> Result<Self, LoadError> {
        let mut specs = SpecLabels::default();
        earlier.iter().for_each(|line| specs.note(&line.step));
        fragment("step", text, &KnownNames::of(rules), |parser| parser.step(&specs))
    }
}

macro_rules! from_str {
    ($($(#[$doc:meta])* $type:ty: $kind:literal, $read:expr;)+) => {$(
        $(#[$doc])*
        impl FromStr for $type {
            type Err = LoadError;

            fn from_str(text: &str) -> Result<Self, LoadError> {
                fragment($kind, text, &KnownNames::default(), $read)
            }
        }
    )+};
}
from_str! {
    /// A formula as rules write it. A selector of one word with no dots is taken for an effect's name.
    Formula: "formula", |parser| parser.formula();
    Query: "query", |parser| parser.query();
    /// One word with no dots is taken for an effect's name.
    Selector: "selector", |parser| parser.selector();
    /// Exact decimal seconds.
    Micros: "seconds", |parser| parser.seconds();
    /// A word that could be an effect's name is taken for one. [`Step::parse`] looks it up in the rules instead.
    Step: "step", |parser| parser.step(&SpecLabels::default());
}

/// Parses rules that include and import nothing, and does not [validate](crate::validate_rules) them.
impl FromStr for RuleSet {
    type Err = LoadError;

    fn from_str(text: &str) -> Result<Self, LoadError> {
        Ok(Loader::without_files().unchecked().rules_from(Path::new("<rules>"), text)?.value)
    }
}

/// Parses a scenario that includes and imports nothing, and does not [validate](crate::validate_steps) it.
impl FromStr for Scenario {
    type Err = LoadError;

    fn from_str(text: &str) -> Result<Self, LoadError> {
        Ok(Loader::without_files().unchecked().scenario_from(Path::new("<scenario>"), text)?.value)
    }
}
