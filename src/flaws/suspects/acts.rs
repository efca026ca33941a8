//! Reads a line's traces as acts: each application or tick of an effect, with what it changed by itself.

use super::{ExaminedRules, PlayedLine};
use gas_schema::{
    ActorNumber, AttributeName, Command, Entry, Happening, Micros, Name, Operation, Outcome, Refusal, Step, TimerKind,
};

/// One application or tick of an effect.
pub(crate) struct Act {
    pub effect: Name,
    pub source: ActorNumber,
    pub target: ActorNumber,
    pub cause: ActCause,
    /// The place of its step among the line's outcomes.
    pub outcome: usize,
    pub refusal: Option<Refusal>,
    /// What became of it, if the effect lasts, and the time left.
    pub lasting: Option<(Lasting, Option<Micros>)>,
    /// The first change of each attribute that is not meta. A later one is a reaction, such as a reset at 0.
    pub changes: Vec<Change>,
    /// Whether it sets a value, and so has no direction of its own.
    pub overrides: bool,
    /// The attribute and magnitude of the first modifier or output that it executed.
    pub executed: Option<(AttributeName, f32)>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum ActCause {
    Host,
    Tick,
    /// The ability's script or container applied it.
    Ability(Name),
    /// A hook, an execution or another effect queued it.
    Queued,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Lasting {
    Added,
    Restacked,
}

pub(crate) struct Change {
    pub actor: ActorNumber,
    pub attribute: AttributeName,
    pub old: f32,
    pub new: f32,
    /// The amount before any bound cut it.
    pub asked: f32,
    /// Whether the base was written. Otherwise a lasting modifier moved the current value.
    pub is_base: bool,
}

impl Act {
    pub fn changes_on_target(&self) -> impl Iterator<Item = &Change> {
        self.changes.iter().filter(|change| change.actor == self.target)
    }

    pub fn is_by(&self, owner: ActorNumber, ability: &Name) -> bool {
        self.source == owner && matches!(&self.cause, ActCause::Ability(own) if own == ability)
    }

    fn new(effect: &Name, [source, target]: [ActorNumber; 2], cause: ActCause, outcome: usize) -> Self {
        let (refusal, lasting, changes, overrides, executed) = Default::default();
        Self { effect: effect.clone(), source, target, cause, outcome, refusal, lasting, changes, overrides, executed }
    }

    /// Takes in the entries at `depth` and deeper, up to the first that is no longer this effect's own doing.
    fn read(mut self, rules: &ExaminedRules, entries: &[Entry], depth: u16) -> Self {
        use Happening as H;
        for (place, entry) in entries.iter().enumerate().take_while(|(_, entry)| entry.depth >= depth) {
            let is_first = |attribute| {
                !rules.is_meta(attribute)
                    && !self.changes.iter().any(|it| it.actor == entry.actor && it.attribute == *attribute)
            };
            let change = |attribute: &AttributeName, old, new, asked, is_base| Change {
                actor: entry.actor,
                attribute: attribute.clone(),
                old,
                new,
                asked,
                is_base,
            };
            match &entry.happening {
                H::Refused { reason, .. } => self.refusal = Some(*reason),
                H::Added { left, .. } => self.lasting = Some((Lasting::Added, *left)),
                H::Restacked { left, .. } => self.lasting = Some((Lasting::Restacked, *left)),
                H::PreExecute { attribute, operation, magnitude } => {
                    self.overrides |= *operation == Operation::Override;
                    self.executed.get_or_insert_with(|| (attribute.clone(), *magnitude));
                }
                H::PreBaseChange { attribute, value } if is_first(attribute) => {
                    let written = entries[place..].iter().filter(|it| it.depth == entry.depth).find_map(|it| match it
                        .happening
                    {
                        H::PostBaseChange { old, new, .. } => Some(change(attribute, old, new, value - old, true)),
                        _ => None,
                    });
                    self.changes.extend(written);
                }
                H::PostChange { attribute, old, new }
                    if self.lasting.is_some() && self.executed.is_none() && is_first(attribute) =>
                {
                    self.changes.push(change(attribute, *old, *new, new - old, false));
                }
                H::Apply { .. } | H::Event { .. } | H::Activated { .. } | H::Resumed { .. } | H::Ended { .. } => break,
                H::Removed { .. } | H::Stacks { .. } | H::Switched { .. } | H::Granted { .. } | H::Revoked { .. } => {
                    break;
                }
                _ => {}
            }
        }
        let modifiers = rules.effect(&self.effect).into_iter().flat_map(|effect| &effect.modifiers);
        self.overrides |= modifiers.into_iter().any(|modifier| modifier.operation == Operation::Override);
        self
    }
}

/// The acts of a line that was played after `before`.
pub(super) fn of(rules: &ExaminedRules, step: &Step, outcomes: &[Outcome], before: &PlayedLine) -> Vec<Act> {
    let number = |name| before.names.number(name);
    let by_host = match step {
        Step::Command(Command::Apply { effect, target, source, .. })
        | Step::Repeated(Command::Apply { effect, target, source, .. }, _) => {
            number(source.as_ref().unwrap_or(target)).zip(number(target)).map(|actors| (effect, actors))
        }
        Step::Command(Command::Land { actor, effect, target }) => {
            number(actor).zip(number(target)).map(|actors| (effect, actors))
        }
        _ => None,
    };
    let mut acts = Vec::new();
    for (outcome, Outcome { refusal, trace }) in outcomes.iter().enumerate() {
        if let Some((effect, actors)) = by_host {
            let act = Act::new(effect, actors.into(), ActCause::Host, outcome).read(rules, trace, 0);
            acts.push(Act { refusal: *refusal, ..act });
        }
        let mut abilities: Vec<(u16, &Name)> = Vec::new();
        for (place, entry) in trace.iter().enumerate() {
            abilities.retain(|(depth, _)| *depth < entry.depth);
            let act = match &entry.happening {
                Happening::Activated { ability } | Happening::Resumed { ability, .. } => {
                    abilities.push((entry.depth, ability));
                    continue;
                }
                Happening::Apply { effect, source, .. } => {
                    let ability =
                        abilities.last().map(|it| it.1).or_else(|| with_container(rules, before, *source, effect));
                    Act::new(
                        effect,
                        [*source, entry.actor],
                        ability.cloned().map_or(ActCause::Queued, ActCause::Ability),
                        outcome,
                    )
                }
                Happening::Timer { kind: TimerKind::Tick, name, .. } => {
                    let held =
                        before.actor(entry.actor).and_then(|it| it.effects.iter().find(|it| it.spec.effect == *name));
                    Act::new(
                        name,
                        [held.map_or(entry.actor, |it| it.spec.source), entry.actor],
                        ActCause::Tick,
                        outcome,
                    )
                }
                _ => continue,
            };
            acts.push(act.read(rules, &trace[place + 1..], entry.depth + 1));
        }
    }
    acts
}

/// The running ability of `owner` that has the effect in a container.
fn with_container<'a>(
    rules: &'a ExaminedRules,
    before: &PlayedLine,
    owner: ActorNumber,
    effect: &Name,
) -> Option<&'a Name> {
    let mut running = before.actor(owner)?.running.iter().filter_map(|run| rules.ability(&run.ability));
    running.find(|ability| ability.containers.iter().any(|(_, effects)| effects.contains(effect))).map(|it| &it.name)
}
