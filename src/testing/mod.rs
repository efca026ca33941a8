//! One-line tests for a game's own crate. `gas init` writes a crate that has them all.
//!
//! | To | Write |
//! |---|---|
//! | Run each scenario in a folder as a test | [`Suite::run_scenarios`] |
//! | Search the rules for flaws | [`Suite::assert_rules`] |
//! | Compare traces with their snapshots | [`assert_traces!`](crate::assert_traces) |
//! | Compare what each rule does with a snapshot | [`assert_description!`](crate::assert_description) |
//! | Test an engine of your own | [`Suite::assert_conforms`] |
//! | Make a fuzz target | [`fuzz_rules!`](crate::fuzz_rules) |
//! | Write a property of your own | [`Suite::strategy`], [`generated_cases`] |
//!
//! A relative path starts from the working directory, which under `cargo test` is the crate's own. Where a file cannot
//! be read or is wrong, these panic with its name, the line and the cause.
#![expect(clippy::panic, reason = "this is how a test fails")]

mod scenarios;
mod snapshots;

#[doc(inline)]
pub use crate::explore::generate::{Case, Focus, strategy::cases as generated_cases};
#[doc(inline)]
pub use crate::flaws::{Actor, Finding};
pub use gas_schema::FindingKind;

use crate::check::{Check, SearchPlan};
use crate::conform::{Conformance, Engine, InProcess};
use crate::explore::generate::strategy;
use crate::flaws::Invariant;
use crate::fuzz::UserRulesTarget;
use crate::run::{Loaded, Options, load_rules_with};
use crate::with_large_stack;
use gas_schema::{Native, RuleSet};
use proptest::strategy::Strategy;
use std::{fmt::Display, path::Path, time::Instant};

/// What a game's tests have in common: its native callbacks, its invariants in Rust, and how hard to search.
///
/// ```
/// use gas_harness::testing::Suite;
///
/// let suite = Suite::new().invariant("mana_is_never_negative", |actor| actor.current("Mana") >= 0.0);
/// suite.cases(20).assert_rules("examples/arpg/rules.toml");
/// ```
#[derive(Clone, Debug, Default)]
#[must_use = "a suite tests nothing by itself"]
pub struct Suite {
    natives: Vec<Native>,
    options: Options,
    plan: SearchPlan,
    deny: bool,
}

impl Suite {
    /// A suite that does what `gas run` and `gas check` do with no flags.
    pub fn new() -> Self {
        Self::default()
    }

    /// Supplies a callback that the rules call as `native(Name)`. Both engines call it.
    pub fn native(mut self, native: Native) -> Self {
        self.natives.push(native);
        self
    }

    /// Adds an invariant to those of `[invariants]`. It must hold after every step, on every actor that has the
    /// attributes that it reads, and must depend on nothing but the [`Actor`].
    pub fn invariant(mut self, name: &str, holds: impl Fn(&Actor<'_>) -> bool + Send + Sync + 'static) -> Self {
        self.options.invariants.push(Invariant::new(name, holds));
        self
    }

    /// Makes suspects fail [`assert_rules`](Self::assert_rules), as `[check] deny = true` does.
    pub fn deny_suspects(self) -> Self {
        Self { deny: true, ..self }
    }

    /// Sets the seed of [`assert_rules`](Self::assert_rules). The default is 0.
    pub fn seed(self, seed: u64) -> Self {
        Self { plan: SearchPlan { seed, ..self.plan }, ..self }
    }

    /// Sets how many cases [`assert_rules`](Self::assert_rules) plays. The default is 2,000.
    pub fn cases(self, cases: u64) -> Self {
        Self { plan: SearchPlan { cases: Some(cases), ..self.plan }, ..self }
    }

    /// Sets the most steps that a random case chooses. The default is 64.
    pub fn steps(self, steps: usize) -> Self {
        Self { plan: SearchPlan { steps, ..self.plan }, ..self }
    }

    /// Sets the most steps in any scenario, timers included, as `--max-steps` does. The default is 1,000,000.
    pub fn max_steps(mut self, max_steps: u64) -> Self {
        self.options.max_steps = max_steps;
        self
    }

    /// Plays random steps against a rule file, as `gas check` does.
    ///
    /// # Panics
    ///
    /// If it finds anything, with the shortest steps for each finding.
    #[track_caller]
    pub fn assert_rules(&self, rules: impl AsRef<Path>) {
        assert!(self.plan.cases != Some(0) && self.plan.steps != 0, "a search of no cases, or no steps, cannot fail");
        let loaded = self.rules(rules.as_ref());
        let mut check = Check::new(&loaded.value);
        let plan = SearchPlan { started: Instant::now(), ..self.plan.clone() };
        (check.plan, check.options) = (plan, Options { laws: check.options.laws, ..self.options.clone() });
        check.deny = self.deny;
        let report = or_fail(with_large_stack(|| check.run()));
        let text = report.to_text(loaded.sources(), &[]);
        assert!(report.failures().next().is_none(), "{} has a flaw\n\n{text}", rules.as_ref().display());
        if let Some(shortfall) = report.shortfall {
            panic!("{}: {shortfall}", rules.as_ref().display());
        }
        println!("{text}");
    }

    /// Tests an engine of your own against the oracle on generated rules, as `gas conform` does. `make` gives each
    /// thread its engine.
    ///
    /// # Panics
    ///
    /// If they differ, with the shortest scenario for each difference.
    #[track_caller]
    pub fn assert_conforms<E: Engine>(&self, make: impl Fn() -> E + Sync) {
        self.assert_conformance(None, &make);
    }

    /// As [`assert_conforms`](Self::assert_conforms), with steps on a rule file of your own.
    #[track_caller]
    pub fn assert_conforms_on<E: Engine>(&self, rules: impl AsRef<Path>, make: impl Fn() -> E + Sync) {
        self.assert_conformance(Some(&self.rules(rules.as_ref()).value), &make);
    }

    #[track_caller]
    fn assert_conformance<E: Engine>(&self, rules: Option<&RuleSet>, make: &(impl Fn() -> E + Sync)) {
        assert!(self.plan.cases != Some(0) && self.plan.steps != 0, "a search of no cases, or no steps, cannot fail");
        let search =
            Conformance { rules, plan: SearchPlan { started: Instant::now(), ..self.plan.clone() }, fail_fast: false };
        let report = or_fail(with_large_stack(|| search.run(|_| InProcess::new(make), &mut |_| {})));
        let text = report.to_text(&[], &|_| String::new());
        assert!(report.report.holds(), "the engine differs from the oracle\n\n{text}");
        println!("{text}");
    }

    /// A proptest strategy: steps on a rule file, within its `[check]`, already played on both engines.
    ///
    /// A failing case shrinks as a finding of `gas check` does, and prints as a `.gas` file.
    ///
    /// ```
    /// use gas_harness::testing::Suite;
    /// use proptest::prelude::*;
    ///
    /// proptest!(ProptestConfig::with_cases(20), |(case in Suite::new().strategy("examples/arpg/rules.toml"))| {
    ///     prop_assert_eq!(case.findings(), []);
    /// });
    /// ```
    #[track_caller]
    pub fn strategy<P: AsRef<Path>>(&self, rules: P) -> impl Strategy<Value = Case> + use<P> {
        strategy::cases_with(&self.rules(rules.as_ref()).value, &self.options, self.plan.steps)
    }

    /// Returns a fuzz function whose bytes choose steps on a rule file. See [`fuzz_rules!`](crate::fuzz_rules).
    ///
    /// The function panics with the shrunk scenario if the steps find anything.
    #[track_caller]
    pub fn fuzzer<P: AsRef<Path>>(&self, rules: P) -> impl Fn(&[u8]) + Send + Sync + use<P> {
        let target = or_fail(UserRulesTarget::new(self.rules(rules.as_ref()).value, &self.options, self.plan.steps));
        move |bytes: &[u8]| target.try_input(bytes).unwrap_or_else(|failure| failure.raise(bytes))
    }

    #[track_caller]
    fn rules(&self, path: &Path) -> Loaded<RuleSet> {
        let loaded = or_fail(load_rules_with(path, &self.natives));
        eprint!("{}", loaded.warnings());
        loaded
    }
}

/// A libFuzzer target on your rules: `gas_harness::fuzz_rules!(Suite::new(), "../rules.toml");`
///
/// The path starts from the fuzz package's directory, and the package must depend on `libfuzzer-sys`.
#[macro_export]
macro_rules! fuzz_rules {
    ($suite:expr, $rules:expr $(,)?) => {
        ::libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
            type Fuzzer = ::std::boxed::Box<dyn Fn(&[u8]) + Send + Sync>;
            static FUZZER: ::std::sync::LazyLock<Fuzzer> = ::std::sync::LazyLock::new(|| {
                let rules = ::std::path::Path::new(::std::env!("CARGO_MANIFEST_DIR")).join($rules);
                ::std::boxed::Box::new($suite.fuzzer(rules))
            });
            FUZZER(bytes)
        });
    };
}

#[track_caller]
fn or_fail<T>(result: Result<T, impl Display>) -> T {
    match result {
        Ok(value) => value,
        Err(error) => panic!("{error}"),
    }
}
