//! [`Rules`]: loads, checks and compiles a game's rules.

mod ability;
pub(crate) mod arithmetic;
mod attribute;
mod checks;
mod code;
mod compile;
mod compiled;
mod compiler;
mod curve;
mod dependencies;
mod effect;
mod expr;
mod kit;
mod lookup;
mod names;

pub(crate) use lookup::Lookup;
pub use lookup::{Named, Selector, UnknownName};

pub(crate) use {
    ability::*, attribute::*, checks::StepChecks, code::*, compiled::*, curve::CurveDef, effect::*, expr::*, kit::*,
};

use crate::RulesError;
use gas_schema::{Diagnostic, Loaded, Loader, Native, RuleSet, Sources};
use std::fmt::{self};
use std::path::Path;
use std::sync::{Arc, OnceLock};

/// The rules of a game: checked, compiled and immutable. Clones share them.
#[derive(Clone)]
pub struct Rules(Arc<RulesData>);

struct RulesData {
    compiled: CompiledRules,
    source: RuleSet,
    sources: Sources,
    warnings: Vec<Diagnostic>,
    fingerprint: OnceLock<u64>,
}

impl Rules {
    /// Reads the text of a rule file that has no `include` or `[import]`.
    pub fn parse(text: &str) -> Result<Self, RulesError> {
        Self::parse_with(text, [])
    }

    /// As [`Self::parse`], with the callbacks that `native(Name)` means (NUM-5).
    pub fn parse_with(text: &str, natives: impl IntoIterator<Item = Native>) -> Result<Self, RulesError> {
        let loader = Loader::without_files().natives(natives);
        Self::from_loaded(loader.rules_from(Path::new("rules"), text)?)
    }

    /// Reads a rule file with all that it includes and imports. `read` gives a file's bytes, from wherever the game
    /// keeps them.
    ///
    /// ```no_run
    /// let rules = gas_core::Rules::load("combat.toml", [], |file| std::fs::read(file))?;
    /// # Ok::<(), gas_core::RulesError>(())
    /// ```
    pub fn load(
        path: impl AsRef<Path>,
        natives: impl IntoIterator<Item = Native>,
        read: impl FnMut(&Path) -> std::io::Result<Vec<u8>>,
    ) -> Result<Self, RulesError> {
        Self::from_loaded(Loader::new(read).natives(natives).rules(path.as_ref())?)
    }

    fn from_loaded(loaded: Loaded<RuleSet>) -> Result<Self, RulesError> {
        Self::compile(loaded.value, loaded.sources, loaded.warnings)
    }

    /// Checks rules that were built in Rust.
    pub fn new(rules: &RuleSet) -> Result<Self, RulesError> {
        let diagnostics = gas_schema::validate_rules(rules);
        if diagnostics.iter().any(Diagnostic::is_error) {
            return Err(RulesError::new(Sources::default(), diagnostics));
        }
        Self::compile(rules.clone(), Sources::default(), diagnostics)
    }

    fn compile(source: RuleSet, sources: Sources, warnings: Vec<Diagnostic>) -> Result<Self, RulesError> {
        match compile::compile(&source) {
            Ok(compiled) => {
                Ok(Self(Arc::new(RulesData { compiled, source, sources, warnings, fingerprint: OnceLock::new() })))
            }
            Err(errors) => Err(RulesError::new(sources, errors)),
        }
    }

    /// The warnings about what is legal in these rules, but almost surely a mistake.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.0.warnings
    }

    /// [`Self::warnings`] as text, each with its file and line. Empty if there are none.
    pub fn warnings_text(&self) -> String {
        self.0.sources.render(&self.0.warnings)
    }

    /// The rules as plain data.
    pub fn source(&self) -> &RuleSet {
        &self.0.source
    }

    #[inline]
    pub(crate) fn compiled(&self) -> &CompiledRules {
        &self.0.compiled
    }

    /// A hash that is equal for rules with the same ids and behaviour. It cannot cover a native callback's Rust code.
    pub(crate) fn fingerprint(&self) -> u64 {
        *self.0.fingerprint.get_or_init(|| {
            let mut text = String::new();
            let mut add = |word: &str| text.extend([word, "\0"]);
            self.source().content(&mut add);
            let (names, tags) = (&self.compiled().names, &self.compiled().tags.tags);
            let interned = [&names.callers.names, &names.montages.names, &names.notifications.names];
            let words =
                interned.into_iter().flatten().map(|name| name.as_str()).chain(tags.iter().map(|tag| tag.folded()));
            words.for_each(add);
            crate::numbers::hash(text.as_bytes())
        })
    }
}

impl fmt::Debug for Rules {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let rules = self.compiled();
        f.debug_struct("Rules")
            .field("attributes", &rules.attributes.len())
            .field("effects", &rules.effects.len())
            .field("abilities", &rules.abilities.len())
            .finish_non_exhaustive()
    }
}
