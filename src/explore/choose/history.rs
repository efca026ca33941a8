//! What the host knows from its own steps: names, labels, and what it added.

use gas_schema::{Command, Link, Micros, Name, Request, RequestKind, Sign, Step, Tag};

/// An application that was given a label.
pub(super) struct LabelledEffect {
    pub label: Name,
    pub actor: Name,
    pub effect: Name,
    pub removed: bool,
}

/// A grant or an ability set that was given a label.
pub(super) struct LabelledGrant {
    pub label: Name,
    pub actor: Name,
    pub what: Name,
    pub taken: bool,
}

pub(super) struct HeldSpec {
    pub label: Name,
    pub effect: Name,
    pub dropped: bool,
}

pub(super) struct JoinedClient {
    pub name: Name,
    pub owns: Vec<Name>,
    pub link: Link,
}

#[derive(Default)]
pub(super) struct HostHistory {
    pub steps: Vec<Step>,
    /// The name of every actor ever spawned, by spawn number.
    pub actors: Vec<Name>,
    pub applied: Vec<LabelledEffect>,
    pub gifts: Vec<LabelledGrant>,
    pub specs: Vec<HeldSpec>,
    /// One entry for each loose tag that the host added and has not removed.
    pub loose: Vec<(Name, Tag)>,
    /// The clients that have not left.
    pub clients: Vec<JoinedClient>,
    pub joined: usize,
    /// The actor of the last step that had one.
    pub focus: Option<Name>,
    /// Effects and abilities that were refused on an actor since the last step that went through.
    pub refused: Vec<(Name, Name)>,
    /// The last request, and when it is due at the server.
    pub in_flight: Option<(Request<Name>, Micros)>,
}

impl HostHistory {
    pub fn fresh_label(&self, prefix: char) -> Name {
        format!("{prefix}{}", self.steps.len() + 1).as_str().into()
    }

    pub fn note(&mut self, step: Step, refused: bool, now: Micros) {
        if !refused {
            self.refused.clear();
        }
        match &step {
            Step::Command(command) | Step::Repeated(command, _) => self.note_command(command, refused),
            Step::Client(name, owns, link) => {
                self.joined += 1;
                self.clients.push(JoinedClient { name: name.clone(), owns: owns.clone(), link: *link });
            }
            Step::Leave(name) => self.clients.retain(|client| client.name != *name),
            Step::Request(name, request, _) => {
                self.note_request(request, refused);
                let link = self.clients.iter().find(|client| client.name == *name).map(|client| client.link);
                let delay = link.map_or(0, |link| link.latency.max(link.lead.unwrap_or_default()).0);
                if !refused {
                    self.in_flight = Some((request.clone(), Micros(now.0.saturating_add(delay))));
                }
            }
            _ => {}
        }
        self.steps.push(step);
    }

    fn note_command(&mut self, command: &Command, refused: bool) {
        match command {
            Command::Spawn { actor, .. } => self.actors.push(actor.clone()),
            Command::Tag { actor, changes } => changes.iter().for_each(|change| self.note_tag(actor, change)),
            Command::Spec { label, effect, .. } => {
                self.specs.retain(|spec| spec.label != *label);
                self.specs.push(HeldSpec { label: label.clone(), effect: effect.clone(), dropped: refused });
            }
            Command::DropSpec { label } => {
                self.specs.iter_mut().filter(|spec| spec.label == *label).for_each(|spec| spec.dropped = true);
            }
            Command::Apply { effect, target, label, .. } => self.note_application(effect, target, label, refused),
            Command::ApplySpec { spec, target, label } => {
                if let Some(effect) = self.specs.iter().find(|held| held.label == *spec).map(|s| s.effect.clone()) {
                    self.note_application(&effect, target, label, refused);
                }
            }
            Command::Remove { label, stacks } => {
                let applied = self.applied.iter_mut().filter(|applied| applied.label == *label);
                applied.for_each(|applied| applied.removed |= refused || stacks.is_none());
            }
            Command::Grant { actor, ability: what, label, .. } | Command::Give { actor, set: what, label, .. } => {
                if let Some(label) = label {
                    self.gifts.retain(|gift| gift.label != *label);
                    let (label, actor, what) = (label.clone(), actor.clone(), what.clone());
                    self.gifts.push(LabelledGrant { label, actor, what, taken: refused });
                }
            }
            Command::Take { label } => {
                self.gifts.iter_mut().filter(|gift| gift.label == *label).for_each(|gift| gift.taken = true);
            }
            Command::Request(request) => self.note_request(request, refused),
            _ => {}
        }
    }

    fn note_tag(&mut self, actor: &Name, (sign, tag): &(Sign, Tag)) {
        self.focus = Some(actor.clone());
        let entry = (actor.clone(), tag.clone());
        match (sign, self.loose.iter().position(|known| *known == entry)) {
            (Sign::Plus, _) => self.loose.push(entry),
            (Sign::Minus, Some(place)) => drop(self.loose.remove(place)),
            (Sign::Minus, None) => {}
        }
    }

    fn note_application(&mut self, effect: &Name, target: &Name, label: &Option<Name>, refused: bool) {
        self.focus = Some(target.clone());
        if refused {
            self.refused.push((target.clone(), effect.clone()));
        }
        if let Some(label) = label {
            self.applied.retain(|applied| applied.label != *label);
            let (label, actor, effect) = (label.clone(), target.clone(), effect.clone());
            self.applied.push(LabelledEffect { label, actor, effect, removed: refused });
        }
    }

    fn note_request(&mut self, request: &Request<Name>, refused: bool) {
        self.focus = Some(request.actor.clone());
        if let (RequestKind::Activate { ability, .. }, true) = (&request.kind, refused) {
            self.refused.push((request.actor.clone(), ability.clone()));
        }
    }
}
