//! The actors, clients and labels that a step makes and uses.

use crate::{
    Change, Command, Expectation, Formula, Name, PlaceAction, Probe, Request, RequestKind, Step, Term, Who, word::words,
};

words! {
    /// A kind of name that a line makes for later lines. Each kind has names of its own.
    NameKind {
        Actor = "actor", Client = "client", Spec = "spec", Effect = "effect label", Gift = "grant or gift label",
        Request = "request label",
    }
}

/// The names in one step.
#[derive(Default)]
pub struct StepNames<'a> {
    /// The name that the step makes.
    pub declared: Option<(NameKind, &'a mut Name)>,
    /// The step means nothing without these.
    pub needed: Vec<(NameKind, &'a mut Name)>,
    /// Actors that it can do without: an activation's targets, and those that a client owns or is told of.
    pub listed: Option<&'a mut Vec<Name>>,
}

impl<'a> StepNames<'a> {
    /// Finds the names in a step.
    pub fn of(step: &'a mut Step) -> Self {
        let mut names = Self::default();
        match step {
            Step::Command(command) | Step::Repeated(command, _) => names.command(command),
            Step::Wait(_) | Step::Sync => {}
            Step::Until(formula, _) | Step::Measure(_, formula) => names.formula(formula),
            Step::Client(client, owned, _) => {
                (names.declared, names.listed) = (Some((NameKind::Client, client)), Some(owned))
            }
            Step::Relevant(client, actors) => {
                names.needed.push((NameKind::Client, client));
                names.listed = actors.as_mut();
            }
            Step::Leave(client) => names.needed.push((NameKind::Client, client)),
            Step::Request(client, request, label) => {
                names.needed.push((NameKind::Client, client));
                names.request(request);
                names.label(NameKind::Request, label);
            }
            Step::Explain(actor, _) => names.actor(actor),
            Step::Expect(client, expectation) => {
                names.needed.extend(client.as_mut().map(|client| (NameKind::Client, client)));
                match expectation {
                    Expectation::Holds(formula) => names.formula(formula),
                    Expectation::Hooks(actor, ..) => names.actor(actor),
                    _ => {}
                }
            }
        }
        names
    }

    fn actor(&mut self, actor: &'a mut Name) {
        self.needed.push((NameKind::Actor, actor));
    }

    fn label(&mut self, kind: NameKind, label: &'a mut Option<Name>) {
        self.declared = label.as_mut().map(|label| (kind, label));
    }

    fn command(&mut self, command: &'a mut Command) {
        match command {
            Command::Spawn { actor, .. } => self.declared = Some((NameKind::Actor, actor)),
            Command::Despawn { actor }
            | Command::Attach { actor, .. }
            | Command::Detach { actor, .. }
            | Command::Set { actor, .. }
            | Command::Level { actor, .. }
            | Command::Tag { actor, .. }
            | Command::TimeScale { actor, .. }
            | Command::RemoveSelected { actor, .. }
            | Command::Drop { actor, .. } => self.actor(actor),
            Command::Spec { label, source, .. } => {
                self.declared = Some((NameKind::Spec, label));
                self.actor(source);
            }
            Command::DropSpec { label } => self.needed.push((NameKind::Spec, label)),
            Command::Apply { target, source, label, .. } => {
                source.iter_mut().chain([target]).for_each(|actor| self.actor(actor));
                self.label(NameKind::Effect, label);
            }
            Command::ApplySpec { spec, target, label } => {
                self.needed.extend([(NameKind::Spec, spec), (NameKind::Actor, target)]);
                self.label(NameKind::Effect, label);
            }
            Command::Remove { label, .. } => self.needed.push((NameKind::Effect, label)),
            Command::Grant { actor, label, .. } | Command::Give { actor, label, .. } => {
                self.actor(actor);
                self.label(NameKind::Gift, label);
            }
            Command::Change { label, change, .. } => {
                self.needed.push((if *change == Change::GrantLevel { NameKind::Gift } else { NameKind::Effect }, label))
            }
            Command::Take { label } => self.needed.push((NameKind::Gift, label)),
            Command::Request(request) => self.request(request),
            Command::Land { actor, target, .. } => {
                self.needed.extend([(NameKind::Actor, actor), (NameKind::Actor, target)])
            }
            Command::At { actor, action, .. } => {
                self.actor(actor);
                if let PlaceAction::Land { target } = action {
                    self.actor(target);
                }
            }
            Command::Global(..) | Command::Experience(_) | Command::Feature(..) => {}
        }
    }

    fn request(&mut self, request: &'a mut Request<Name>) {
        self.actor(&mut request.actor);
        if let RequestKind::Activate { targets, .. } | RequestKind::Event { targets, .. } = &mut request.kind {
            self.listed = Some(targets);
        }
    }

    fn who(&mut self, who: &'a mut Who) {
        if let Who::Actor(actor) = who {
            self.actor(actor);
        }
    }

    fn formula(&mut self, formula: &'a mut Formula) {
        if !formula.children().is_empty() {
            return formula.children_mut().into_iter().for_each(|child| self.formula(child));
        }
        match &mut formula.term {
            Term::Read(read) => read.who.iter_mut().for_each(|who| self.who(who)),
            Term::Has(who, _) | Term::Count(who, _) | Term::Stacks(who, _) | Term::Remaining(who, _) => self.who(who),
            Term::Same(left, right) | Term::Different(left, right) => {
                self.who(left);
                self.who(right);
            }
            Term::Probe(Probe::Rejected(label)) => self.needed.push((NameKind::Request, label)),
            Term::Probe(
                Probe::Running(actor, _)
                | Probe::Granted(actor, _)
                | Probe::Playing(actor, _)
                | Probe::Notified(actor, _)
                | Probe::Cues(actor, ..),
            ) => self.actor(actor),
            _ => {}
        }
    }

    /// Every actor's name in the step, but for the one that it spawns.
    pub fn actors(self) -> impl Iterator<Item = &'a mut Name> {
        let needed = self.needed.into_iter().filter_map(|(kind, name)| (kind == NameKind::Actor).then_some(name));
        needed.chain(self.listed.into_iter().flatten())
    }
}
