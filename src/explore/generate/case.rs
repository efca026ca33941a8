//! Generates whole cases: the rules first, and then steps that are chosen as they are played.

use super::coverage::{Coverage, CoveragePlayer};
use super::{Focus, Spread, builder::RuleGenerator, byte_choices::RuleChoiceBytes};
use crate::explore::choose::{Chooser, Clients, Emphasis, Mode, Playable, StepScope};
use crate::flaws::{Finding, is_engine_fault};
use crate::run::{Laws, Options, PlayError, Playthrough, PreparedRules};
use arbitrary::Unstructured;
use gas_schema::{FindingKind, RuleSet, Scenario};
use std::fmt;

/// The default for the most steps that a case chooses.
pub(super) const STEPS: usize = 32;

/// A usual case does a few hundred units of work. A fuzzer would otherwise spend its time on the few that do millions.
const MOST_WORK: u64 = 8000;

/// A generated scenario, with the result of playing it.
#[derive(Clone)]
#[non_exhaustive]
pub struct Case {
    /// Its rules, seed and steps.
    pub scenario: Scenario,
    /// The focus of its rules. It is [`Focus::Everything`] only if its rules were not generated.
    pub focus: Focus,
    /// The result of playing it. Only loose rules can be [`PlayError::Invalid`].
    #[doc(hidden)]
    pub played: Result<Playthrough, PlayError>,
    coverage: Coverage,
}

/// How generated cases are played: on both engines, with the laws sampled, and not for long.
///
/// Generated rules are full of flaws, so only the faults of an engine are findings.
pub fn options() -> Options {
    use FindingKind::{HiddenOverflow, Invariant, MissingInput, NonFinite, Oscillation, Runaway, Stuck, Unspendable};
    let ignore = vec![Invariant, HiddenOverflow, Unspendable, Stuck, MissingInput, NonFinite, Runaway, Oscillation];
    Options { laws: Laws::Sampled, max_steps: 400, max_work: MOST_WORK, ignore, ..Options::default() }
}

/// Makes a case from the bytes, and plays it with [`options`].
pub fn case(bytes: &[u8], focus: Focus) -> Case {
    case_with(bytes, focus, &options(), STEPS)
}

/// Makes a case of at most `steps` steps, and those that wind it down, and plays it.
pub fn case_with(bytes: &[u8], focus: Focus, options: &Options, steps: usize) -> Case {
    Case::generate(bytes, focus, Spread::Swarm, options, steps)
}

impl Case {
    pub(super) fn generate(bytes: &[u8], focus: Focus, spread: Spread, options: &Options, steps: usize) -> Self {
        let mut front = Unstructured::new(bytes);
        let focus = focus.narrow(&mut front);
        let rules = RuleGenerator::new(RuleChoiceBytes::new(&mut front), focus, spread).build();
        let mode = Mode { uniform: spread == Spread::Uniform, steps, ..mode_of(focus) };
        Self::choose_steps(rules, bytes, focus, mode, options)
    }

    /// Steps are chosen from the far end of the bytes, so that a change to the rules does not move them.
    pub(super) fn choose_steps(rules: RuleSet, bytes: &[u8], focus: Focus, mode: Mode, options: &Options) -> Self {
        let reversed: Vec<u8> = bytes.iter().rev().copied().collect();
        let mut back = Unstructured::new(&reversed);
        let seed = back.arbitrary::<u8>().unwrap_or(0).into();
        // The chooser needs valid rules, and `PreparedRules` needs the tags that the chooser will use.
        let is_valid = focus != Focus::Loose || !gas_schema::validate_rules(&rules).iter().any(|it| it.is_error());
        let chooser = is_valid.then(|| Chooser::new(&rules, mode));
        let prepared =
            PreparedRules::new(&rules, &chooser.as_ref().map(Chooser::vocabulary).unwrap_or_default(), options);
        let mut lines = Vec::new();
        let (played, coverage) = CoveragePlayer::watch(&rules, prepared, seed, |player| {
            lines.extend(chooser.map(|chooser| chooser.play(&mut back, player)).into_iter().flatten());
        });
        Self { scenario: Scenario { rules, seed, lines }, focus, played, coverage }
    }

    pub(super) fn replay(scenario: Scenario, focus: Focus, options: &Options) -> Self {
        let prepared = PreparedRules::new(&scenario.rules, &scenario.vocabulary(), options);
        let (played, coverage) = CoveragePlayer::watch(&scenario.rules, prepared, scenario.seed, |player| {
            for line in &scenario.lines {
                player.play(&line.step);
            }
        });
        Self { scenario, focus, played, coverage }
    }

    /// What it found, however it ended, in the order raised. On generated rules only an engine's faults count.
    pub fn findings(&self) -> Vec<Finding> {
        let all = crate::run::findings(&self.played);
        all.iter().filter(|finding| self.focus == Focus::Everything || is_engine_fault(finding)).cloned().collect()
    }

    /// The IDs of the rules in the semantics that it was seen to exercise, such as `STACK-4`.
    #[doc(hidden)]
    pub fn rule_ids(&self) -> impl Iterator<Item = &'static str> {
        self.coverage.rule_ids()
    }

    /// Whether the case exercised its focus. For [`Focus::Aggregator`], two modifiers must act on one attribute.
    #[doc(hidden)]
    pub fn reaches_focus(&self) -> bool {
        self.coverage.reach(self.focus)
    }

    /// How many of its lines were refused, or left no trace.
    #[doc(hidden)]
    pub fn idle_lines(&self) -> usize {
        self.coverage.idle_lines
    }
}

/// Prints the case as a `.gas` file with its findings in comments, since proptest shows a failure with `Debug`.
impl fmt::Debug for Case {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f)?;
        // A panic's message is written inside its hook, where a panic of the engine would abort the process.
        let findings = std::thread::scope(|scope| scope.spawn(|| self.findings()).join());
        for finding in findings.unwrap_or_default() {
            finding.to_string().lines().try_for_each(|line| writeln!(f, "# {line}"))?;
        }
        write!(f, "{}", self.scenario)
    }
}

fn mode_of(focus: Focus) -> Mode {
    let (scope, clients, emphasis) = match focus {
        Focus::Aggregator | Focus::Stacking | Focus::BaseAndCurrent => {
            (StepScope::Everything, Clients::Never, Emphasis::Effects)
        }
        Focus::Effects | Focus::Everything => (StepScope::Everything, Clients::Never, Emphasis::Mixed),
        Focus::Abilities => (StepScope::Everything, Clients::Never, Emphasis::Abilities),
        Focus::Prediction => (StepScope::Everything, Clients::Always, Emphasis::Abilities),
        Focus::Loose => (StepScope::Stale, Clients::Sometimes, Emphasis::Mixed),
    };
    Mode { scope, clients, emphasis, scales_time: true, ..Mode::default() }
}
