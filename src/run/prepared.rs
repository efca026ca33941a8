//! Rules that are ready to be played, any number of times.

use super::{Engines, Laws, Options, PlayError, Player, Playthrough};
use crate::compare::{Comparison, Disagreement};
use crate::engines::{CoreEngine, Engine, Oracle, UntracedEngine};
use crate::flaws::{Fault, FormulaInvariant, Lints};
use crate::index::RuleIndex;
use crate::laws::LawInputs;
use crate::panics::guarded;
use gas_schema::{Diagnostic, FindingKind, Line, RuleSet, Vocabulary};
use std::sync::Arc;

/// Rules, checked and compiled for each engine that plays. Cheap to clone, and to share between threads.
#[derive(Clone)]
pub struct PreparedRules(pub(crate) Arc<CaseSetup>);

pub(crate) struct CaseSetup {
    pub rules: RuleIndex,
    pub options: Options,
    /// An empty world of each engine that plays, to start others from.
    subject: Box<dyn Engine>,
    references: Vec<Box<dyn Engine>>,
    pub lints: Lints,
    pub invariants: Vec<FormulaInvariant>,
    /// Absent when the laws are off.
    pub law_inputs: Option<LawInputs>,
    /// Whether anything reads the state from before a step.
    pub looks_back: bool,
}

impl PreparedRules {
    /// Checks and compiles the rules. `vocabulary` has the tags and caller values that steps will use.
    pub fn new(rules: &RuleSet, vocabulary: &Vocabulary, options: &Options) -> Result<Self, PlayError> {
        let disputed = |fault: Fault| PlayError::Disputed(Box::new(fault.at(0)));
        let (subject, references) =
            guarded(|| load(rules, vocabulary, options)).map_err(|panic| disputed(panic.into()))??;
        let rules = RuleIndex::new(rules);
        let lints = Lints::new(&rules, &options.ignore);
        let mut options = options.clone();
        let mut invariants: Vec<_> =
            rules.invariants.iter().map(|(name, formula)| FormulaInvariant::new(&rules, name, formula)).collect();
        if !lints.is_enabled(FindingKind::Invariant) {
            invariants.clear();
            options.invariants.clear();
        }
        let law_inputs = (options.laws != Laws::Off).then(|| LawInputs::of(&rules));
        let looks_back = law_inputs.is_some()
            || !options.invariants.is_empty()
            || invariants.iter().any(|invariant| invariant.reads_before.is_some());
        Ok(Self(Arc::new(CaseSetup { rules, options, subject, references, lints, invariants, law_inputs, looks_back })))
    }

    pub fn player(&self, seed: u64) -> Player {
        let references = self.0.references.iter().map(|engine| engine.start(seed));
        Player::new(Arc::clone(&self.0), Comparison::new(self.0.subject.start(seed), references), seed)
    }

    pub fn play(&self, seed: u64, lines: &[Line]) -> Result<Playthrough, PlayError> {
        let mut player = self.player(seed);
        for (place, line) in lines.iter().enumerate() {
            player.judge_suspects(seed, &lines[..place], &line.step);
            player.step(&line.step);
        }
        player.finish()
    }
}

/// The subject and its references.
type LoadedEngines = (Box<dyn Engine>, Vec<Box<dyn Engine>>);

fn load(rules: &RuleSet, vocabulary: &Vocabulary, options: &Options) -> Result<LoadedEngines, PlayError> {
    if options.engines == Engines::Oracle {
        return Ok((Box::new(Oracle::load(rules, vocabulary).map_err(PlayError::Invalid)?), Vec::new()));
    }
    let disputed = |engine: &str, why: &[Diagnostic]| {
        let causes: Vec<_> = why.iter().map(|cause| cause.message.as_str()).collect();
        let fault = Disagreement::Rules.fault(format!("only the {engine} refuses the rules: {}", causes.join("; ")));
        Err(PlayError::Disputed(Box::new(fault.at(0))))
    };
    let oracle = (options.engines == Engines::Both).then(|| Oracle::load(rules, vocabulary));
    let (core, oracle) = match (CoreEngine::load(rules, vocabulary), oracle.transpose()) {
        (Ok(core), Ok(oracle)) => (core, oracle),
        (Ok(_), Err(why)) => return disputed("oracle", &why),
        (Err(why), Ok(Some(_))) if is_refused_for_shared_parts(rules) => return disputed("engine", &why),
        (Err(why), _) => return Err(PlayError::Invalid(why)),
    };
    let mut references: Vec<Box<dyn Engine>> = oracle.into_iter().map(|oracle| Box::new(oracle) as _).collect();
    if options.laws != Laws::Off {
        references.push(Box::new(UntracedEngine::beside(&core, 0)));
    }
    Ok((Box::new(if options.laws == Laws::Off { core } else { core.with_listener() }), references))
}

/// Whether gas-core still refuses the rules without the parts that the oracle ignores: invariants, `[check]`, `tags`.
fn is_refused_for_shared_parts(rules: &RuleSet) -> bool {
    let bare = RuleSet { invariants: Vec::new(), check: Default::default(), tags: Vec::new(), ..rules.clone() };
    CoreEngine::load(&bare, &Vocabulary::default()).is_err()
}
