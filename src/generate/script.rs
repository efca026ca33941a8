//! Scripts of hooks, executions and abilities.

use super::{builder::Builder, place::Place, swarm::Feature};
use gas_schema::{Action, Argument, Assignment, Name, RemoveCount, Script, Term, Wait, Who};

/// Where a script runs, which decides the statements that it may have.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Host {
    Hook,
    Execution,
    Ability,
}

/// Where a statement stands.
#[derive(Clone, Copy)]
pub(super) struct Site {
    pub host: Host,
    pub place: Place,
    /// False in a native callback's action.
    pub may_wait: bool,
    /// How many more blocks may nest.
    pub depth: u32,
}

impl Site {
    pub fn new(host: Host, place: Place) -> Self {
        Self { host, place, may_wait: host == Host::Ability, depth: 2 }
    }
}

#[derive(Clone, Copy)]
enum Kind {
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

impl Builder<'_, '_> {
    pub(super) fn script(&mut self, site: Site) -> Script {
        let (most, percent) = match (site.host, site.depth) {
            (Host::Ability, 2) => (7, 72),
            (_, 2) => (4, 45),
            _ => (3, 45),
        };
        let outer = self.variables.len();
        let script = self.some(most, percent, |this| this.statements(site)).concat();
        self.variables.truncate(outer);
        script
    }

    /// One statement, with the one that usually follows it.
    fn statements(&mut self, site: Site) -> Script {
        let action = self.action(site);
        let next = match &action {
            Action::Play(..) if site.may_wait && self.dice.chance(60) => Some(Action::Wait(None, vec![Wait::Montage])),
            // A variable that nothing reads tests nothing.
            Action::Wait(Some(variable), _) | Action::Absorb(Some(variable), ..) if self.dice.chance(50) => {
                Some(Action::Notify("Note".into(), Term::Variable(variable.clone()).into()))
            }
            _ => None,
        };
        [action].into_iter().chain(next).map(Into::into).collect()
    }

    fn kind(&mut self, site: Site) -> Kind {
        let host = match self.uses(Feature::Misplaced, 5) {
            true => self.dice.pick(&[Host::Hook, Host::Execution, Host::Ability]),
            false => site.host,
        };
        let [hook, execution, ability] = [Host::Hook, Host::Execution, Host::Ability].map(|it| u32::from(host == it));
        let (nests, nested) = (u32::from(site.depth > 0), u32::from(site.depth < 2));
        let weight = |feature| self.swarm.weight(feature);
        let choices = [
            (4, Kind::Notify),
            (weight(Feature::Branches), Kind::Let),
            (2 * nests * weight(Feature::Branches), Kind::If),
            (nested * weight(Feature::Branches), Kind::Stop),
            (12 * hook, Kind::Assign),
            (4 * hook * weight(Feature::Absorb), Kind::Absorb),
            (24 * execution, Kind::Output),
            ((1 + 3 * ability) * weight(Feature::Applies), Kind::Apply),
            (weight(Feature::Edits), Kind::Remove),
            (weight(Feature::Edits), Kind::Shift),
            (weight(Feature::Events), Kind::Event),
            (weight(Feature::Cues), Kind::Cue),
            (ability, Kind::Commit),
            (ability * weight(Feature::Chains), Kind::Activate),
            (2 * ability * nests * weight(Feature::Repeats), Kind::Repeat),
            (2 * ability * weight(Feature::Holds), Kind::Hold),
            (2 * ability * weight(Feature::Launches), Kind::Launch),
            (3 * ability * weight(Feature::Montages), Kind::Play),
            (18 * ability * u32::from(site.may_wait), Kind::Wait),
            (2 * u32::from(site.place.offers(Place::NATIVE)) * weight(Feature::Natives), Kind::Native),
        ];
        self.dice.weighted(&choices)
    }

    fn action(&mut self, site: Site) -> Action {
        let (place, inner) = (site.place, Site { depth: site.depth.saturating_sub(1), ..site });
        match self.kind(site) {
            Kind::Notify => Action::Notify(self.dice.pick(&["Note", "Note", "Other"]).into(), self.formula(place)),
            Kind::Let => {
                let value = self.formula(place);
                Action::Let(self.variable(), value)
            }
            Kind::If => {
                let (condition, then) = (self.condition(place), self.script(inner));
                Action::If(condition, then, if self.dice.chance(35) { self.script(inner) } else { Script::new() })
            }
            Kind::Stop => Action::Stop,
            Kind::Assign => {
                let assignment = self.dice.pick(&[Assignment::Add, Assignment::Subtract, Assignment::Set]);
                Action::Assign(self.attribute(), assignment, self.formula(place))
            }
            Kind::Absorb => {
                let attribute = self.attribute();
                let amount =
                    if self.dice.chance(50) { self.formula(place) } else { self.dice.pick(&[1., 2., 5., 10.]).into() };
                Action::Absorb(self.dice.chance(70).then(|| self.variable()), attribute, amount)
            }
            Kind::Output => {
                let operation = self.operation();
                // SPEC-4 is about what an execution reads.
                let snapshot = self.uses(Feature::Snapshots, 40);
                let magnitude = if self.dice.chance(45) { self.read(place, snapshot) } else { self.formula(place) };
                Action::Output(self.attribute(), operation, magnitude)
            }
            Kind::Apply => Action::Apply(self.effect(), self.who(), self.arguments(place, true)),
            Kind::Remove => {
                let mut counts = Vec::new();
                for count in self
                    .dice
                    .pick(&[[RemoveCount::Limit, RemoveCount::Stacks], [RemoveCount::Stacks, RemoveCount::Limit]])
                {
                    counts.extend(self.dice.chance(40).then(|| (count, self.count(place))));
                }
                Action::Remove(self.selector(), self.who(), counts)
            }
            Kind::Shift => {
                let seconds = match self.dice.below(5) {
                    0 | 1 => self.seconds().into(),
                    2 | 3 => (-self.seconds()).into(),
                    _ => self.formula(place),
                };
                Action::Shift(self.selector(), self.who(), seconds)
            }
            Kind::Event => {
                let magnitude = self.dice.chance(50).then(|| self.formula(place));
                Action::Event(self.event_tag(), self.who(), magnitude, self.arguments(place, false))
            }
            Kind::Cue => Action::Cue(self.cue_tag()),
            Kind::Commit => Action::Commit,
            Kind::Activate => Action::Activate(self.ability()),
            Kind::Repeat => Action::Repeat(self.count(place), self.script(inner)),
            Kind::Hold => {
                let who = self.dice.pick(&[Who::Source, Who::Source, Who::Target]);
                Action::Hold(self.lasting_effect(), who, self.arguments(place, true))
            }
            Kind::Launch => Action::Launch(self.effect(), self.arguments(place, true)),
            Kind::Play => Action::Play(self.dice.pick(&["Swing", "Cast"]).into(), self.time(place)),
            Kind::Wait => {
                let waits = self.waits(place);
                Action::Wait(self.dice.chance(if waits.len() > 1 { 85 } else { 5 }).then(|| self.variable()), waits)
            }
            Kind::Native => Action::Native(self.native_script(site)),
        }
    }

    /// Brings a variable into scope. It may hide another, or have a function's name.
    fn variable(&mut self) -> Name {
        let name = Name::from(self.dice.pick(&["x", "y", "x", "y", "min"]));
        self.variables.push(name.clone());
        name
    }

    fn arguments(&mut self, place: Place, with_level: bool) -> Vec<Argument> {
        let mut arguments = Vec::new();
        if with_level && self.dice.chance(15) {
            arguments.push(Argument::Level(self.formula(place)));
        }
        for (name, percent) in [("P", 35), ("Q", 15)] {
            arguments.extend(
                self.maybe(Feature::Callers, percent, |this| Argument::Caller(name.into(), this.formula(place))),
            );
        }
        arguments.extend(self.dice.chance(15).then(|| Argument::Tag(self.tag())));
        if arguments.len() > 1 && self.dice.chance(40) {
            arguments.reverse();
        }
        arguments
    }

    pub(super) fn waits(&mut self, place: Place) -> Vec<Wait> {
        let weight = |feature| self.swarm.weight(feature);
        let choices = [
            (8, WaitKind::Time),
            (weight(Feature::Montages), WaitKind::Montage),
            (2 * weight(Feature::Events), WaitKind::Event),
            (weight(Feature::InputWaits), WaitKind::Press),
            (weight(Feature::InputWaits), WaitKind::Release),
            (2 * weight(Feature::Untils), WaitKind::Until),
        ];
        self.some(4, 35, |this| match this.dice.weighted(&choices) {
            WaitKind::Time => Wait::Time(this.time(place)),
            WaitKind::Montage => Wait::Montage,
            WaitKind::Event => Wait::Event(this.event_tag()),
            WaitKind::Press => Wait::Press,
            WaitKind::Release => Wait::Release,
            WaitKind::Until => {
                Wait::Until(this.condition(place.without(Place::RANDOM | Place::EFFECTS | Place::ELAPSED)))
            }
        })
    }
}
