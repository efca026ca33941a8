//! Tells what a client's view knows of an actor, so that "not known here" is never taken for an answer (NET-14).

use super::World;
use crate::id::*;
use crate::state::SlotState;
use gas_schema::Refusal;

/// How much a world knows of an actor. Any world but a client's view gives only the first and the last.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Knowledge {
    /// The world has the whole actor, and runs its rules.
    Simulated,
    /// The view has the actor's effects and abilities as the last update gave them (NET-7).
    Frozen,
    /// The view has the actor's values, tags, cues and montage, and the effects that the client's actors put on it.
    Outline,
    /// The host limits the relevant actors, and the view is not told whether this one exists (NET-13).
    Withheld,
    /// The actor is despawned, or has not been spawned.
    Gone,
}

impl World {
    /// How much is known here of an actor. What is not known reads as zero or as an empty list.
    pub fn knowledge(&self, actor: Actor) -> Knowledge {
        match self.state.get(actor).map(|data| data.life) {
            Some(SlotState::Simulated) => Knowledge::Simulated,
            Some(SlotState::Frozen) => Knowledge::Frozen,
            Some(SlotState::Outline) => Knowledge::Outline,
            None if self.state.is_limited => Knowledge::Withheld,
            None | Some(SlotState::Despawned | SlotState::Vacant) => Knowledge::Gone,
        }
    }

    /// Whether [`Self::current`] and [`Self::base`] give an answer, and not a zero in place of what is withheld.
    pub fn knows_attribute(&self, actor: Actor, attribute: AttributeId) -> bool {
        match self.state.get(actor) {
            Some(data) => data.attributes.get(attribute.index()).is_none_or(|values| !values.withheld),
            None => !self.state.is_limited,
        }
    }

    /// Refuses a question that only a world that simulates the actor can answer.
    pub(super) fn simulated_here(&self, actor: Actor) -> Result<(), Refusal> {
        match self.knowledge(actor) {
            Knowledge::Simulated => Ok(()),
            Knowledge::Gone => Err(Refusal::NoActor),
            Knowledge::Frozen | Knowledge::Outline | Knowledge::Withheld => Err(Refusal::NotKnown),
        }
    }
}
