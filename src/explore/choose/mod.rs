//! Chooses the steps of a case from bytes, one by one as it is played, the way a game would.

mod actors;
mod byte_choices;
mod case;
mod clients;
mod effects;
mod guess;
mod history;
mod limits;
mod numbers;
mod picker;
mod related;
mod requests;
mod style;
mod time;

pub(crate) use actors::NAMES;

use crate::index::{AllowedNames, CallerNeeds, RuleIndex, RuleMentions, applied_by_rules, distinct};
use crate::run::Player;
use arbitrary::Unstructured;
use case::CaseBuilder;
use gas_schema::{Line, Name, RuleSet, Step, Vocabulary};
use std::collections::BTreeSet;

/// The range of steps that a chooser may use.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum StepScope {
    /// What the game's host would do, within the rules' `[check]`.
    #[default]
    Host,
    /// Every kind of step, with any rule and any number.
    Everything,
    /// Everything, and often on labels and actors that are gone.
    Stale,
}

/// Which cases have clients.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Clients {
    #[default]
    Never,
    /// One in eight for a host and one in five otherwise, if the rules have abilities.
    Sometimes,
    Always,
}

/// Which kinds of step are most common.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Emphasis {
    /// Effects and abilities alike.
    #[default]
    Mixed,
    /// Applications, removals and waits, on one or two actors.
    Effects,
    /// Activations, inputs and events.
    Abilities,
}

/// The settings of a [`Chooser`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Mode {
    pub scope: StepScope,
    pub clients: Clients,
    pub emphasis: Emphasis,
    /// Makes every kind of step and every name equally likely, whatever the state: a baseline for measuring.
    pub uniform: bool,
    /// Whether the host sets time scales. They round each wait to a microsecond, so two waits may end later than one.
    pub scales_time: bool,
    /// The most steps in a case. Outside [`StepScope::Host`], winding down comes on top.
    pub steps: usize,
}

impl Default for Mode {
    fn default() -> Self {
        Self {
            scope: StepScope::Host,
            clients: Clients::Never,
            emphasis: Emphasis::Mixed,
            uniform: false,
            scales_time: false,
            steps: 64,
        }
    }
}

/// What a [`Chooser`] needs to know of a step that was played.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Played {
    pub refused: bool,
    pub ends_case: bool,
}

/// What a case is played on.
pub trait Playable {
    fn play(&mut self, step: &Step) -> Played;

    /// The player whose state the next step is chosen on.
    fn player(&self) -> &Player;
}

impl Playable for Player {
    fn play(&mut self, step: &Step) -> Played {
        let refused = self.step(step).refusal.is_some();
        Played { refused, ends_case: self.is_over() }
    }

    fn player(&self) -> &Player {
        self
    }
}

/// Chooses steps for one set of valid rules.
pub struct Chooser {
    rules: RuleIndex,
    mode: Mode,
    allowed: AllowedNames,
    needs: CallerNeeds,
    applied_by_rules: BTreeSet<Name>,
    /// Every caller value that the rules read.
    callers: Vec<Name>,
    /// The numbers written in the rules, which are where their behaviour changes.
    numbers: Vec<f32>,
    /// Groups of related names. A case may favour one group.
    related: Vec<related::RelatedNames>,
    /// Whether a hook or an execution applies effects, so that even an instant one can leave some behind.
    has_side_effects: bool,
}

impl Chooser {
    /// Indexes the rules, which must be valid, and works out the names and numbers that steps may use.
    pub fn new(rules: &RuleSet, mode: Mode) -> Self {
        let index = RuleIndex::new(rules);
        let mentioned = RuleMentions::of(&index);
        let mut numbers: Vec<f32> = mentioned.all().flat_map(|rule| &rule.numbers).map(|number| number + 0.0).collect();
        numbers.sort_by(f32::total_cmp);
        numbers.dedup();
        let executed =
            rules.effects.iter().zip(&mentioned.effects).filter(|it| !it.0.executions.is_empty()).map(|it| it.1);
        Self {
            mode,
            allowed: match mode.scope {
                StepScope::Host => AllowedNames::for_host(&index, &mentioned),
                StepScope::Everything | StepScope::Stale => AllowedNames::of_everything(rules, &mentioned),
            },
            needs: CallerNeeds::of(rules, &mentioned),
            applied_by_rules: applied_by_rules(rules, &mentioned),
            callers: distinct(mentioned.all().flat_map(|rule| &rule.callers).map(|(name, _)| name)),
            numbers,
            related: if mode.scope == StepScope::Host { related::of_each_risk(rules, &mentioned) } else { Vec::new() },
            has_side_effects: executed.chain([&mentioned.attributes]).any(|it| it.applies.len() + it.sends.len() > 0),
            rules: index,
        }
    }

    /// Returns a chooser whose cases sometimes favour the names related to this rule or attribute.
    pub(crate) fn aimed_at(&self, subject: &Name) -> Self {
        let related = vec![related::of_rule(&self.rules, &RuleMentions::of(&self.rules), subject)];
        Self { related, ..Self::new(&self.rules, self.mode) }
    }

    /// How many bytes the longest case is unlikely to use up.
    pub(crate) fn bytes_needed(&self) -> usize {
        self.mode.steps.saturating_add(8).saturating_mul(48).min(1 << 24)
    }

    /// The tags and caller values that its steps may use.
    pub fn vocabulary(&self) -> Vocabulary {
        Vocabulary { tags: self.allowed.tags(), callers: self.callers.clone() }
    }

    /// Plays one case on a new player, and returns its lines. The case ends early if the bytes run out.
    pub fn play(&self, bytes: &mut Unstructured, player: &mut impl Playable) -> Vec<Line> {
        let mut case = CaseBuilder::new(self, bytes, player);
        case.go_on(self.mode.steps);
        case.wind_down();
        case.into_lines()
    }

    /// Replays the start of an earlier case on a new player, whole or thinned, then chooses up to `most` more steps.
    pub(crate) fn play_on(
        &self,
        start: &[Step],
        is_thinned: bool,
        most: usize,
        bytes: &mut Unstructured,
        player: &mut impl Playable,
    ) -> Vec<Line> {
        let mut case = CaseBuilder::new(self, bytes, player);
        case.replay(start, is_thinned);
        case.go_on(most);
        case.wind_down();
        case.into_lines()
    }
}
