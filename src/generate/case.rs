//! Whole cases: rules, and steps chosen while they are played.

use super::hits::{Hits, Watcher};
use super::{Focus, Spread, builder::Builder, dice::Dice};
use crate::choose::{Chooser, Clients, Emphasis, Mode, Scope, Table};
use crate::play::{Finding, Laws, Options, PlayError, Playthrough, Stage};
use crate::shrink::{Reach, Shrunk, shrink_finding};
use arbitrary::Unstructured;
use gas_schema::{FindingKind, RuleSet, Scenario};
use std::fmt;

/// The most steps that a case chooses, unless told.
pub(super) const STEPS: usize = 32;

/// A scenario, and what came of playing it.
#[derive(Clone)]
#[non_exhaustive]
pub struct Case {
    /// Its rules, seed and steps.
    pub scenario: Scenario,
    /// What it dwells on. It is [`Focus::Everything`] only if its rules were not generated.
    pub focus: Focus,
    /// What came of it. Only loose rules can be [`PlayError::Invalid`].
    #[doc(hidden)]
    pub played: Result<Playthrough, PlayError>,
    hits: Hits,
}

/// How generated cases are played: on both engines, with the laws sampled, and not for long.
///
/// Generated rules are full of flaws, so only the faults of an engine are findings.
pub fn options() -> Options {
    use FindingKind::{HiddenOverflow, Invariant, MissingInput, NonFinite, Oscillation, Runaway, Stuck, Unspendable};
    let ignore = vec![Invariant, HiddenOverflow, Unspendable, Stuck, MissingInput, NonFinite, Runaway, Oscillation];
    Options { laws: Laws::Sampled, max_steps: 400, ignore, ..Options::default() }
}

/// Makes a case from the bytes, and plays it with [`options`].
pub fn case(bytes: &[u8], focus: Focus) -> Case {
    case_with(bytes, focus, &options(), STEPS)
}

/// Makes a case of at most `steps` steps, and those that wind it down, and plays it.
pub fn case_with(bytes: &[u8], focus: Focus, options: &Options, steps: usize) -> Case {
    Case::generate(bytes, focus, Spread::Swarm, options, steps)
}

/// Whether an engine is to blame, and not the rules.
pub(crate) fn is_engine_fault(finding: &Finding) -> bool {
    matches!(finding.kind, FindingKind::Divergence | FindingKind::Panic | FindingKind::Desync)
}

impl Case {
    pub(super) fn generate(bytes: &[u8], focus: Focus, spread: Spread, options: &Options, steps: usize) -> Self {
        let mut front = Unstructured::new(bytes);
        let focus = focus.narrow(&mut front);
        let rules = Builder::new(Dice::new(&mut front), focus, spread).build();
        let mode = Mode { uniform: spread == Spread::Uniform, steps, ..mode_of(focus) };
        Self::choose_steps(rules, bytes, focus, mode, options)
    }

    /// Steps are chosen from the far end of the bytes, so that a change to the rules does not move them.
    pub(super) fn choose_steps(rules: RuleSet, bytes: &[u8], focus: Focus, mode: Mode, options: &Options) -> Self {
        let reversed: Vec<u8> = bytes.iter().rev().copied().collect();
        let mut back = Unstructured::new(&reversed);
        let seed = back.arbitrary::<u8>().unwrap_or(0).into();
        // The chooser needs valid rules, and the stage needs to know the tags that the chooser will use.
        let is_valid = focus != Focus::Loose || !gas_schema::validate_rules(&rules).iter().any(|it| it.is_error());
        let chooser = is_valid.then(|| Chooser::new(&rules, mode));
        let stage = Stage::new(&rules, &chooser.as_ref().map(Chooser::vocabulary).unwrap_or_default(), options);
        let mut lines = Vec::new();
        let (played, hits) = Watcher::watch(&rules, stage, seed, |table| {
            lines.extend(chooser.map(|chooser| chooser.play(&mut back, table)).into_iter().flatten());
        });
        Self { scenario: Scenario { rules, seed, lines }, focus, played, hits }
    }

    pub(super) fn replay(scenario: Scenario, focus: Focus, options: &Options) -> Self {
        let stage = Stage::new(&scenario.rules, &scenario.vocabulary(), options);
        let (played, hits) = Watcher::watch(&scenario.rules, stage, scenario.seed, |table| {
            for line in &scenario.lines {
                table.play(&line.step);
            }
        });
        Self { scenario, focus, played, hits }
    }

    /// What it found, however it ended, in the order raised. On generated rules only an engine's faults count.
    pub fn findings(&self) -> Vec<Finding> {
        let all = match &self.played {
            Ok(Playthrough { findings, .. }) | Err(PlayError::StepLimit { findings, .. }) => findings,
            Err(PlayError::Disputed(finding)) => std::slice::from_ref(&**finding),
            Err(_) => &[],
        };
        all.iter().filter(|finding| self.focus == Focus::Everything || is_engine_fault(finding)).cloned().collect()
    }

    /// The first fault of an engine that it found, shrunk with its rules.
    #[doc(hidden)]
    pub fn shrunk_fault(&self) -> Option<Shrunk> {
        let fault = self.findings().into_iter().find(is_engine_fault)?;
        Some(shrink_finding(&self.scenario, &fault, &options(), Reach::StepsAndRules))
    }

    /// The IDs of the rules in the semantics that it was seen to exercise, such as `STACK-4`.
    #[doc(hidden)]
    pub fn rule_ids(&self) -> impl Iterator<Item = &'static str> {
        self.hits.rule_ids()
    }

    /// Whether it got to the heart of its focus. For [`Focus::Aggregator`], say, two modifiers met on one attribute.
    #[doc(hidden)]
    pub fn reaches_focus(&self) -> bool {
        self.hits.reach(self.focus)
    }

    /// How many of its lines were refused, or left no trace.
    #[doc(hidden)]
    pub fn idle_lines(&self) -> usize {
        self.hits.idle_lines
    }
}

/// As a `.gas` file, with its findings in comments, since that is what proptest shows of a failure.
impl fmt::Debug for Case {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f)?;
        for finding in self.findings() {
            finding.to_string().lines().try_for_each(|line| writeln!(f, "# {line}"))?;
        }
        write!(f, "{}", self.scenario)
    }
}

fn mode_of(focus: Focus) -> Mode {
    let (scope, clients, emphasis) = match focus {
        Focus::Aggregator | Focus::Stacking | Focus::BaseAndCurrent => {
            (Scope::Everything, Clients::Never, Emphasis::Effects)
        }
        Focus::Effects | Focus::Everything => (Scope::Everything, Clients::Never, Emphasis::Mixed),
        Focus::Abilities => (Scope::Everything, Clients::Never, Emphasis::Abilities),
        Focus::Prediction => (Scope::Everything, Clients::Always, Emphasis::Abilities),
        Focus::Loose => (Scope::Stale, Clients::Sometimes, Emphasis::Mixed),
    };
    Mode { scope, clients, emphasis, ..Mode::default() }
}
