//! Finds where an effect or a running ability starts and ends in a play.

use super::{Act, ActCause, Examiner, Play};
use crate::index::is_passive;
use gas_schema::{ActorNumber, Entry, Happening, Name};

/// An effect or a running ability, on an actor.
#[derive(Clone, Copy, Hash)]
pub(super) struct Temporary<'a> {
    pub actor: ActorNumber,
    pub name: &'a Name,
    pub is_ability: bool,
}

impl<'a> Temporary<'a> {
    pub fn ended_by(entry: &'a Entry) -> Option<Self> {
        match &entry.happening {
            Happening::Removed { effect, .. } => Some(Self { actor: entry.actor, name: effect, is_ability: false }),
            Happening::Ended { ability, .. } => Some(Self { actor: entry.actor, name: ability, is_ability: true }),
            _ => None,
        }
    }

    pub fn is_ended_by(self, entry: &Entry) -> bool {
        Temporary::ended_by(entry)
            .is_some_and(|it| (it.actor, it.name, it.is_ability) == (self.actor, self.name, self.is_ability))
    }

    pub fn is_started_by(self, line: &Play) -> bool {
        line.entries().any(|entry| {
            entry.actor == self.actor
                && match &entry.happening {
                    Happening::Added { effect, .. } | Happening::Restacked { effect, .. } => {
                        !self.is_ability && effect == self.name
                    }
                    Happening::Activated { ability } => self.is_ability && ability == self.name,
                    _ => false,
                }
        })
    }

    /// The place among a line's entries where it starts, if it is a reaction to those before and so not their cause.
    pub fn reaction_start(self, examiner: &Examiner<'_>, line: &Play) -> Option<usize> {
        let rules = examiner.rules;
        let is_queued = |act: &Act| act.effect == *self.name && act.cause == ActCause::Queued;
        let brings_it = |act: &Act| rules.effect(&act.effect).is_some_and(|it| it.on_apply.contains(self.name));
        line.entries().position(|entry| match &entry.happening {
            Happening::Activated { ability } if self.is_ability && ability == self.name => {
                rules.ability(ability).is_some_and(is_passive)
            }
            Happening::Apply { effect, .. } if !self.is_ability && effect == self.name => {
                line.acts.iter().any(is_queued) && !line.acts.iter().any(brings_it)
            }
            _ => false,
        })
    }

    pub fn is_on(self, play: &Play) -> bool {
        match self.is_ability {
            true => play.actor(self.actor).is_some_and(|it| it.running.iter().any(|run| run.ability == *self.name)),
            false => play.stacks(self.actor, self.name) > 0,
        }
    }
}
