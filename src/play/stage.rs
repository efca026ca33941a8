//! Rules that are ready to be played, any number of times.

use super::{
    Engines, Laws, Options, PlayError, Player, Playthrough, book::Book, finding::Fault, guard::guarded,
    invariant::Written, laws::Premises, pair::Pair, watch::Watch,
};
use crate::backend::{Engine, Oracle};
use gas_core::Rules;
use gas_schema::{Diagnostic, FindingKind, Line, RuleSet, Span, Vocabulary};
use std::sync::Arc;

/// Rules, checked and compiled for each engine that plays. Cheap to clone, and to share between threads.
#[derive(Clone)]
pub struct Stage(pub(super) Arc<Setup>);

pub(super) struct Setup {
    pub book: Book,
    pub options: Options,
    pub core: Option<Rules>,
    oracle: Option<Oracle>,
    pub watch: Watch,
    pub invariants: Vec<Written>,
    /// Absent when the laws are off.
    pub premises: Option<Premises>,
    /// Whether anything reads the state from before a step.
    pub looks_back: bool,
}

impl Stage {
    /// Checks and compiles the rules. `vocabulary` has the tags and caller values that steps will use.
    pub fn new(rules: &RuleSet, vocabulary: &Vocabulary, options: &Options) -> Result<Self, PlayError> {
        let disputed = |fault: Fault| PlayError::Disputed(Box::new(fault.at(0)));
        let (core, oracle) =
            guarded(|| load(rules, vocabulary, options.engines)).map_err(|panic| disputed(panic.into()))??;
        let book = Book::new(rules);
        let watch = Watch::new(&book, &options.ignore);
        let mut options = options.clone();
        let mut invariants: Vec<_> =
            rules.invariants.iter().map(|(name, formula)| Written::new(&book, name, formula)).collect();
        if !watch.minds(FindingKind::Invariant) {
            invariants.clear();
            options.invariants.clear();
        }
        let premises = (options.laws != Laws::Off).then(|| Premises::of(&book));
        let looks_back = premises.is_some()
            || !options.invariants.is_empty()
            || invariants.iter().any(|invariant| invariant.reads_before.is_some());
        Ok(Self(Arc::new(Setup { book, options, core, oracle, watch, invariants, premises, looks_back })))
    }

    /// A player with an empty world.
    pub fn player(&self, seed: u64) -> Player {
        let setup = &self.0;
        let core = setup.core.as_ref().map(|rules| Engine::new(rules, seed));
        let mut twin = core.as_ref().filter(|_| setup.premises.is_some()).cloned();
        twin.iter_mut().for_each(|twin| twin.set_tracing(false));
        let oracle = setup.oracle.as_ref().map(|oracle| oracle.with_seed(seed));
        Player::new(Arc::clone(setup), Pair::new(core, oracle, twin), seed)
    }

    /// Plays the lines on an empty world.
    pub fn play(&self, seed: u64, lines: &[Line]) -> Result<Playthrough, PlayError> {
        let mut player = self.player(seed);
        for line in lines {
            player.step(&line.step);
        }
        player.finish()
    }
}

fn load(
    rules: &RuleSet,
    vocabulary: &Vocabulary,
    engines: Engines,
) -> Result<(Option<Rules>, Option<Oracle>), PlayError> {
    let core = (engines != Engines::Oracle).then(|| Rules::with_vocabulary(rules, vocabulary));
    let oracle = (engines != Engines::Core).then(|| Oracle::new(rules, 0));
    let disputed = |detail| Err(PlayError::Disputed(Box::new(Fault::divergence("rules", detail).at(0))));
    match (core, oracle) {
        (Some(Ok(_)), Some(Err(why))) => disputed(format!("only the oracle refuses the rules: {why}")),
        (Some(Err(why)), Some(Ok(_))) if is_the_oracles_business(rules) => {
            let causes: Vec<_> = why.diagnostics().iter().map(|cause| cause.message.as_str()).collect();
            disputed(format!("only the engine refuses the rules: {}", causes.join("; ")))
        }
        (Some(Err(why)), _) => Err(PlayError::Invalid(why.diagnostics().to_vec())),
        (None, Some(Err(why))) => Err(PlayError::Invalid(vec![Diagnostic::error(Span::default(), why.to_string())])),
        (core, oracle) => Ok((core.and_then(Result::ok), oracle.and_then(Result::ok))),
    }
}

/// Whether the rules are still refused without what the oracle never reads: invariants, `[check]` and declared tags.
fn is_the_oracles_business(rules: &RuleSet) -> bool {
    let bare = RuleSet { invariants: Vec::new(), check: Default::default(), tags: Vec::new(), ..rules.clone() };
    Rules::with_vocabulary(&bare, &Vocabulary::default()).is_err()
}
