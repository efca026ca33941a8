//! proptest strategies. Their cases shrink as [`shrink`](crate::explore::shrink) does, and print as `.gas` files.
//!
//! ```
//! use gas_harness::explore::generate::{Focus, strategy};
//! use proptest::prelude::*;
//!
//! proptest!(ProptestConfig::with_cases(20), |(case in strategy::cases(Focus::Stacking))| {
//!     prop_assert_eq!(case.findings(), []);
//! });
//! ```

use super::{CASE_BYTES, Case, Focus, Spread, case::STEPS};
use crate::explore::choose::{Clients, Mode};
use crate::explore::shrink::{Reach, shrink_while};
use crate::run::{Laws, Options};
use gas_schema::{Diagnostic, RuleSet, Scenario, validate_steps};
use proptest::prelude::{Rng, Strategy, any};
use proptest::strategy::{NewTree, ValueTree};
use proptest::test_runner::TestRunner;
use std::sync::mpsc::{Receiver, Sender, channel};

/// Generated rules with steps, played on both engines.
pub fn cases(focus: Focus) -> impl Strategy<Value = Case> {
    CaseStrategy { rules: None, focus, options: super::options(), steps: STEPS }
}

/// Steps on your own valid rules, as `gas check` would choose them.
pub fn cases_with(rules: &RuleSet, options: &Options, steps: usize) -> impl Strategy<Value = Case> + use<> {
    let options = options.for_random_cases();
    CaseStrategy { rules: Some(rules.clone()), focus: Focus::Everything, options, steps }
}

/// The baseline that [`cases`] is measured against: every feature in every case, steps chosen blindly, and proptest's
/// own shrinking, which drops lines and then lowers the bytes.
pub fn uniform_cases(focus: Focus) -> impl Strategy<Value = Case> {
    let kept = proptest::collection::vec(proptest::bool::weighted(1.), 2 * STEPS);
    (kept, proptest::collection::vec(any::<u8>(), CASE_BYTES)).prop_map(move |(kept, bytes)| {
        let options = super::options();
        let mut case = Case::generate(&bytes, focus, Spread::Uniform, &options, STEPS);
        if kept.contains(&false) {
            let mut kept = kept.into_iter();
            case.scenario.lines.retain(|_| kept.next().unwrap_or(true));
            case = Case::replay(case.scenario, case.focus, &options);
        }
        case
    })
}

#[derive(Debug)]
struct CaseStrategy {
    rules: Option<RuleSet>,
    focus: Focus,
    options: Options,
    /// The most steps on a game's own rules.
    steps: usize,
}

impl Strategy for CaseStrategy {
    type Tree = CaseTree;
    type Value = Case;

    fn new_tree(&self, runner: &mut TestRunner) -> NewTree<Self> {
        let bytes = super::bytes(runner.rng().next_u64(), 0);
        let (case, reach) = match self.rules.clone() {
            Some(rules) => {
                let mode = Mode { clients: Clients::Sometimes, steps: self.steps, ..Mode::default() };
                (Case::choose_steps(rules, &bytes, self.focus, mode, &self.options), Reach::Steps)
            }
            None => (super::case(&bytes, self.focus), Reach::StepsAndRules),
        };
        let options = Options { laws: Laws::Dense, ..self.options.clone() };
        Ok(CaseTree { best: case, candidate: None, shrinker: None, reach, options })
    }
}

struct CaseTree {
    best: Case,
    candidate: Option<Case>,
    shrinker: Option<ShrinkerThread>,
    reach: Reach,
    options: Options,
}

impl CaseTree {
    fn answer(&mut self, fails: bool) -> bool {
        let shrinker =
            self.shrinker.get_or_insert_with(|| ShrinkerThread::start(self.best.scenario.clone(), self.reach));
        let next = shrinker.answer(fails);
        self.candidate = next.map(|scenario| Case::replay(scenario, self.best.focus, &self.options));
        self.candidate.is_some()
    }
}

impl ValueTree for CaseTree {
    type Value = Case;

    fn current(&self) -> Case {
        self.candidate.as_ref().unwrap_or(&self.best).clone()
    }

    fn simplify(&mut self) -> bool {
        if let Some(failed) = self.candidate.take() {
            self.best = failed;
        }
        self.answer(true)
    }

    fn complicate(&mut self) -> bool {
        self.candidate.is_some() && self.answer(false)
    }
}

/// Runs the shrinker on a thread that waits for each verdict, since both it and proptest expect to drive the loop.
struct ShrinkerThread {
    candidates: Receiver<Scenario>,
    answers: Sender<bool>,
}

impl ShrinkerThread {
    fn start(scenario: Scenario, reach: Reach) -> Self {
        let ((ask, candidates), (answers, hear)) = (channel(), channel());
        std::thread::spawn(move || {
            shrink_while(&scenario, reach, |candidate| {
                // A property is never shown steps that would not load.
                if validate_steps(&candidate.rules, &candidate.lines).iter().any(Diagnostic::is_error)
                    && *candidate != scenario
                {
                    return None;
                }
                ask.send(candidate.clone()).ok()?;
                hear.recv().unwrap_or(false).then_some(candidate.lines.len())
            })
        });
        // The first candidate is the scenario itself, which is known to fail.
        let _ = candidates.recv();
        Self { candidates, answers }
    }

    fn answer(&self, fails: bool) -> Option<Scenario> {
        self.answers.send(fails).ok()?;
        self.candidates.recv().ok()
    }
}
