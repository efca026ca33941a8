//! Generates the scripts of hooks, executions and abilities.

use super::{allowed_reads::AllowedReads, builder::RuleGenerator, swarm::Feature};
use gas_schema::{Action, Argument, Assignment, AttributeName, Name, RemoveCount, Script, Term, Wait, Who};

/// Where a script runs, which decides the statements that it may have.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum ScriptOwner {
    Hook,
    Execution,
    Ability,
}

/// The context of a statement: its owner, what it may read, and how deep it may nest.
#[derive(Clone, Copy)]
pub(super) struct ScriptSite {
    pub host: ScriptOwner,
    pub place: AllowedReads,
    /// False in a native callback's action.
    pub may_wait: bool,
    /// False inside a `for target`, and in a native callback's action.
    pub may_loop_over_targets: bool,
    /// How many more blocks may nest.
    pub depth: u32,
}

impl ScriptSite {
    pub fn new(host: ScriptOwner, place: AllowedReads) -> Self {
        let is_ability = host == ScriptOwner::Ability;
        Self { host, place, may_wait: is_ability, may_loop_over_targets: is_ability, depth: 2 }
    }
}

#[derive(Clone, Copy)]
enum StatementKind {
    Notify,
    Let,
    If,
    Stop,
    Assign,
    Absorb,
    Output,
    Apply,
    Remove,
    Shift,
    Event,
    Cue,
    Commit,
    Activate,
    Repeat,
    Hold,
    Launch,
    Play,
    Wait,
    Native,
    Update,
    AddTag,
    Cancel,
    While,
    ForTarget,
}

#[derive(Clone, Copy)]
enum WaitKind {
    Time,
    Montage,
    Event,
    Press,
    Release,
    Until,
}

impl RuleGenerator<'_, '_> {
    pub(super) fn script(&mut self, site: ScriptSite) -> Script {
        let (most, percent) = match (site.host, site.depth) {
            (ScriptOwner::Ability, 2) => (7, 72),
            (_, 2) => (4, 45),
            _ => (3, 45),
        };
        let outer = self.variables.len();
        let script = self.some(most, percent, |this| this.statements(site)).concat();
        self.variables.truncate(outer);
        script
    }

    /// One statement, with the one that usually follows it.
    fn statements(&mut self, site: ScriptSite) -> Script {
        let action = self.action(site);
        let next = match &action {
            Action::Play(..) if site.may_wait && self.random.chance(60) => {
                Some(Action::Wait(None, vec![Wait::Montage]))
            }
            // A `notify` reads the variable, since an unread value would never be compared.
            Action::Assign(AttributeName { set: None, name }, ..) if self.variables.contains(name) => {
                Some(Action::Notify("Note".into(), Term::Variable(name.clone()).into()))
            }
            Action::Wait(Some(variable), _) | Action::Absorb(Some(variable), ..) if self.random.chance(50) => {
                Some(Action::Notify("Note".into(), Term::Variable(variable.clone()).into()))
            }
            _ => None,
        };
        [action].into_iter().chain(next).map(Into::into).collect()
    }

    fn kind(&mut self, site: ScriptSite) -> StatementKind {
        let host = match self.uses(Feature::Misplaced, 5) {
            true => self.random.pick(&[ScriptOwner::Hook, ScriptOwner::Execution, ScriptOwner::Ability]),
            false => site.host,
        };
        let [hook, execution, ability] =
            [ScriptOwner::Hook, ScriptOwner::Execution, ScriptOwner::Ability].map(|it| u32::from(host == it));
        let (nests, nested) = (u32::from(site.depth > 0), u32::from(site.depth < 2));
        let weight = |feature| self.swarm.weight(feature);
        let choices = [
            (4, StatementKind::Notify),
            (weight(Feature::Branches), StatementKind::Let),
            (2 * nests * weight(Feature::Branches), StatementKind::If),
            (nested * weight(Feature::Branches), StatementKind::Stop),
            (if self.variables.is_empty() { 0 } else { 12 }, StatementKind::Update),
            (4 * execution, StatementKind::AddTag),
            (ability * nested, StatementKind::Cancel),
            (ability * nests * weight(Feature::Repeats), StatementKind::While),
            (2 * nests * u32::from(site.may_loop_over_targets) * weight(Feature::Repeats), StatementKind::ForTarget),
            (12 * hook, StatementKind::Assign),
            (4 * hook * weight(Feature::Absorb), StatementKind::Absorb),
            (24 * execution, StatementKind::Output),
            ((1 + 3 * ability) * weight(Feature::Applies), StatementKind::Apply),
            (weight(Feature::Edits), StatementKind::Remove),
            (weight(Feature::Edits), StatementKind::Shift),
            (weight(Feature::Events), StatementKind::Event),
            (weight(Feature::Cues), StatementKind::Cue),
            (ability, StatementKind::Commit),
            (ability * weight(Feature::Chains), StatementKind::Activate),
            (2 * ability * nests * weight(Feature::Repeats), StatementKind::Repeat),
            (2 * ability * weight(Feature::Holds), StatementKind::Hold),
            (2 * ability * weight(Feature::Launches), StatementKind::Launch),
            (3 * ability * weight(Feature::Montages), StatementKind::Play),
            (18 * ability * u32::from(site.may_wait), StatementKind::Wait),
            (2 * u32::from(site.place.offers(AllowedReads::NATIVE)) * weight(Feature::Natives), StatementKind::Native),
        ];
        self.random.weighted(&choices)
    }

    fn action(&mut self, site: ScriptSite) -> Action {
        let (place, inner) = (site.place, ScriptSite { depth: site.depth.saturating_sub(1), ..site });
        match self.kind(site) {
            StatementKind::Notify => {
                Action::Notify(self.random.pick(&["Note", "Note", "Other"]).into(), self.formula(place))
            }
            StatementKind::Let => {
                let value = self.formula(place);
                Action::Let(self.variable(), value)
            }
            StatementKind::If => {
                let (condition, then) = (self.condition(place), self.script(inner));
                Action::If(condition, then, if self.random.chance(35) { self.script(inner) } else { Script::new() })
            }
            StatementKind::Stop => Action::Stop,
            StatementKind::Cancel => Action::Cancel,
            StatementKind::Update => {
                let name = self.random.one_of(&self.variables).unwrap_or_default();
                Action::Assign(AttributeName { set: None, name }, self.random.word(), self.formula(place))
            }
            StatementKind::AddTag => Action::AddTag(self.tag()),
            StatementKind::While => {
                let (condition, mut body) = (self.condition(place), self.script(inner));
                // A loop that never waits only runs away.
                if site.may_wait && self.random.chance(75) {
                    body.push(Action::Wait(None, self.waits(place)).into());
                }
                Action::While(condition, body)
            }
            StatementKind::ForTarget => {
                Action::ForTarget(self.script(ScriptSite { may_loop_over_targets: false, ..inner }))
            }
            StatementKind::Assign => {
                let assignment = self.random.pick(&[Assignment::Add, Assignment::Subtract, Assignment::Set]);
                Action::Assign(self.attribute(), assignment, self.formula(place))
            }
            StatementKind::Absorb => {
                let attribute = self.attribute();
                let amount = if self.random.chance(50) {
                    self.formula(place)
                } else {
                    self.random.pick(&[1., 2., 5., 10.]).into()
                };
                Action::Absorb(self.random.chance(70).then(|| self.variable()), attribute, amount)
            }
            StatementKind::Output => {
                let operation = self.operation();
                // Outputs often read an attribute directly, to exercise SPEC-4's rules on what an execution reads.
                let snapshot = self.uses(Feature::Snapshots, 40);
                let magnitude = if self.random.chance(45) { self.read(place, snapshot) } else { self.formula(place) };
                Action::Output(self.attribute(), operation, magnitude)
            }
            StatementKind::Apply => {
                let mut arguments = self.arguments(place, true);
                // FX-8: only a script that runs for a spec may name the source.
                if place.offers(AllowedReads::SPEC) && self.random.chance(50) {
                    arguments.push(Argument::From(self.random.word()));
                }
                Action::Apply(self.effect(), self.who(), arguments)
            }
            StatementKind::Remove => {
                let mut counts = Vec::new();
                for count in self
                    .random
                    .pick(&[[RemoveCount::Limit, RemoveCount::Stacks], [RemoveCount::Stacks, RemoveCount::Limit]])
                {
                    counts.extend(self.random.chance(40).then(|| (count, self.count(place))));
                }
                Action::Remove(self.selector(), self.who(), counts)
            }
            StatementKind::Shift => {
                let seconds = match self.random.below(5) {
                    0 | 1 => self.seconds().into(),
                    2 | 3 => (-self.seconds()).into(),
                    _ => self.formula(place),
                };
                Action::Shift(self.selector(), self.who(), seconds)
            }
            StatementKind::Event => {
                let magnitude = self.random.chance(50).then(|| self.formula(place));
                Action::Event(self.event_tag(), self.who(), magnitude, self.arguments(place, false))
            }
            StatementKind::Cue => Action::Cue(self.cue_tag()),
            StatementKind::Commit if self.random.chance(40) => Action::CommitOnly(self.random.word()),
            StatementKind::Commit => Action::Commit,
            StatementKind::Activate => Action::Activate(self.ability()),
            StatementKind::Repeat => Action::Repeat(self.count(place), self.script(inner)),
            StatementKind::Hold => {
                let who = self.random.pick(&[Who::Source, Who::Source, Who::Target]);
                Action::Hold(self.lasting_effect(), who, self.arguments(place, true))
            }
            StatementKind::Launch => Action::Launch(self.effect(), self.arguments(place, true)),
            StatementKind::Play => Action::Play(self.random.pick(&["Swing", "Cast"]).into(), self.time(place)),
            StatementKind::Wait => {
                let waits = self.waits(place);
                Action::Wait(self.random.chance(if waits.len() > 1 { 85 } else { 5 }).then(|| self.variable()), waits)
            }
            StatementKind::Native => Action::Native(self.native_script(site)),
        }
    }

    /// Brings a variable into scope. It may hide another, or have a function's name.
    fn variable(&mut self) -> Name {
        let name = Name::from(self.random.pick(&["x", "y", "x", "y", "min"]));
        self.variables.push(name.clone());
        name
    }

    fn arguments(&mut self, place: AllowedReads, with_level: bool) -> Vec<Argument> {
        let mut arguments = Vec::new();
        if with_level && self.random.chance(15) {
            arguments.push(Argument::Level(self.formula(place)));
        }
        for (name, percent) in [("P", 35), ("Q", 15)] {
            arguments.extend(
                self.maybe(Feature::Callers, percent, |this| Argument::Caller(name.into(), this.formula(place))),
            );
        }
        arguments.extend(self.random.chance(15).then(|| Argument::Tag(self.tag())));
        if arguments.len() > 1 && self.random.chance(40) {
            arguments.reverse();
        }
        arguments
    }

    pub(super) fn waits(&mut self, place: AllowedReads) -> Vec<Wait> {
        let weight = |feature| self.swarm.weight(feature);
        let choices = [
            (8, WaitKind::Time),
            (weight(Feature::Montages), WaitKind::Montage),
            (2 * weight(Feature::Events), WaitKind::Event),
            (weight(Feature::InputWaits), WaitKind::Press),
            (weight(Feature::InputWaits), WaitKind::Release),
            (2 * weight(Feature::Untils), WaitKind::Until),
        ];
        self.some(4, 35, |this| match this.random.weighted(&choices) {
            WaitKind::Time => Wait::Time(this.time(place)),
            WaitKind::Montage => Wait::Montage,
            WaitKind::Event if this.random.chance(30) => Wait::ExactEvent(this.event_tag()),
            WaitKind::Event => Wait::Event(this.event_tag()),
            WaitKind::Press => Wait::Press,
            WaitKind::Release => Wait::Release,
            WaitKind::Until => Wait::Until(
                this.condition(place.without(AllowedReads::RANDOM | AllowedReads::EFFECTS | AllowedReads::ELAPSED)),
            ),
        })
    }
}
