//! Saves one actor as bytes, and brings it into a world.

use super::save::read_names;
use super::{RecordingError, World};
use crate::codec::{ActorDetail, ByteFormat, DecodeError, Decoded, Decoder, ensure};
use crate::id::*;
use crate::numbers::{END_OF_TIME, Time};
use crate::state::{ActorData, NetRole, SlotState};
use gas_schema::Refusal;
use std::collections::BTreeSet;

impl World {
    /// One actor as bytes, with its effects and their time left, snapshots, grants, waiting abilities, ability sets and
    /// random stream. The actor stays here until it is despawned. A view gives [`Refusal::NotKnown`].
    pub fn save_actor(&self, actor: Actor) -> Result<Vec<u8>, Refusal> {
        let state = &self.state;
        let data = state.simulated(actor).filter(|_| state.role == NetRole::Authority);
        let data = data.ok_or(if state.role == NetRole::View { Refusal::NotKnown } else { Refusal::NoActor })?;
        let referred: BTreeSet<Actor> = data.references_made(self.rules.compiled()).iter().map(|it| it.to).collect();
        let others = referred.iter().filter(|&&other| other != actor).filter_map(|&other| state.get(other));
        let mut saved: Vec<ActorData> =
            others.map(|other| ActorData { abilities: None, archetype: None, ..other.clone() }).collect();
        saved.push(ActorData { own_stream: Some(Box::new(state.stream(actor))), ..data.clone() });
        let runs = state.actors.iter().filter(|other| other.id != actor).flat_map(|other| &other.kit().running);
        let held = runs.flat_map(|run| &run.holds).filter(|held| held.actor == actor);
        Ok(self.save_with_names(ByteFormat::Actor, |encoder| {
            encoder.put(state.now);
            encoder.list(held, |encoder, held| encoder.put(held.serial));
            encoder.list(&saved, |encoder, data| {
                encoder.put(data.id.slot() as u32);
                encoder.actor(
                    state,
                    data,
                    if data.id == actor { ActorDetail::Saved } else { ActorDetail::SavedDespawned },
                );
            });
        }))
    }

    /// Brings in an actor from [`Self::save_actor`], under a new handle. No hook runs, and no time has passed for it.
    /// Listeners hear of all that it has, and its old handles hold through `moved_to`.
    ///
    /// - To it, the actors that it referred to are despawned: a source keeps the values that it had at the save (SPEC-5).
    /// - The stacks that others' abilities held on it are then removed, and it trades its old world's features and
    ///   globals for this world's. Those are ordinary steps.
    /// - Under other rules it is adapted as by [`Self::restore`].
    pub fn restore_actor(&mut self, save: &[u8]) -> Result<Actor, DecodeError> {
        let rules = self.rules.clone();
        let (mut decoder, kept_source_tags) = read_names(&rules, ByteFormat::Actor, save)?;
        let (then, held): (Time, Vec<Serial>) = (decoder.take()?, decoder.list(Decoder::take)?);
        let mut saved = read_actors(&mut decoder, then)?;
        decoder.finish()?;
        if !self.state.has_room_for(saved.len()) {
            return Err(DecodeError::TooLarge);
        }
        saved.iter_mut().for_each(|data| data.move_clock(then, self.state.now));
        if let Some(recorder) = &mut self.recorder {
            recorder.error = Some(RecordingError::RestoredActor);
        }
        let mut sim = self.sim();
        let actor = sim.settle_in(saved);
        sim.finish_arrival(actor, kept_source_tags.as_deref());
        sim.join_world(actor, &held);
        Ok(actor)
    }
}

/// Reads the actors that the saved one refers to, in spawn order, and then that one.
fn read_actors(decoder: &mut Decoder, then: Time) -> Decoded<Vec<ActorData>> {
    ensure(then <= END_OF_TIME)?;
    let saved: Vec<ActorData> = decoder.list(|decoder| {
        let slot = decoder.take::<u32>()? as usize;
        let (detail, data) = decoder.actor(slot, then)?;
        ensure(detail.is_saved()).map(|()| data)
    })?;
    let (own, others) = saved.split_last().ok_or(DecodeError::Corrupt)?;
    let is_other =
        |other: &ActorData| other.life == SlotState::Despawned && other.abilities.is_none() && other.id != own.id;
    ensure(own.life == SlotState::Simulated && others.iter().all(is_other) && others.is_sorted_by(|a, b| a.id < b.id))?;
    Ok(saved)
}
