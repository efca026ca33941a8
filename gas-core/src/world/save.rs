//! Saves a world as bytes, restores it, and computes its checksum.

use super::World;
use crate::codec::{ActorDetail, ByteFormat, DecodeError, Decoded, Decoder, Encoder, IdMap, ensure};
use crate::id::*;
use crate::numbers::{END_OF_TIME, hash};
use crate::rules::Rules;
use crate::state::{NetRole, Reference, SlotState, State};
use std::cmp::Reverse;

impl World {
    /// The world as bytes, with its waiting abilities, timers, random streams and handles, but not its events.
    /// A [`Client`](crate::Client)'s view cannot be restored.
    pub fn save(&self) -> Vec<u8> {
        self.save_with_names(ByteFormat::Save, |body| self.write(body))
    }

    /// Puts the names that a body uses before it, so that other rules can read it.
    pub(super) fn save_with_names(&self, format: ByteFormat, write: impl FnOnce(&mut Encoder)) -> Vec<u8> {
        let mut body = Encoder::bare(&self.rules);
        body.names = Some(Default::default());
        write(&mut body);
        let mut save = Encoder::new(&self.rules, format);
        save.list(body.names.iter().flatten(), Encoder::put);
        let effects = self.rules.source().effects.iter().zip(&self.rules.compiled().effects);
        save.list(effects.filter(|(_, def)| def.reads_source_tags), |save, (effect, _)| save.put(effect.name.as_str()));
        save.bytes.extend(body.bytes);
        save.finish()
    }

    /// A hash of all that [`Self::save`] keeps. Worlds that had the same rules, seed and commands give the same one on
    /// every platform.
    pub fn checksum(&self) -> u64 {
        let mut body = Encoder::bare(&self.rules);
        body.is_for_checksum = true;
        self.write(&mut body);
        hash(&body.bytes)
    }

    fn write(&self, encoder: &mut Encoder) {
        let state = &self.state;
        if cfg!(debug_assertions) && state.role == NetRole::Authority {
            state.assert_consistent(self.rules.compiled());
        }
        encoder.put((state.seed, state.now, state.spawned, state.last_spec));
        encoder.ids(&state.experience);
        encoder.ids(&state.features);
        encoder.list(&state.globals, |encoder, &global| encoder.global(global));
        encoder.list(&state.specs, |encoder, (serial, spec)| {
            encoder.put(serial);
            encoder.spec(spec);
        });
        encoder.list(&state.actors, |encoder, data| {
            let detail = match data.life {
                SlotState::Vacant => ActorDetail::Vacant,
                SlotState::Simulated => ActorDetail::Saved,
                SlotState::Frozen | SlotState::Outline => ActorDetail::Outline,
                SlotState::Despawned => ActorDetail::SavedDespawned,
            };
            encoder.actor(state, data, detail);
        });
    }

    /// Restores a saved world. Under the same rules it goes on bit for bit as the original would have.
    ///
    /// A save is tied to names, so it also loads under rules that were reordered, retuned or added to. Then one step
    /// brings it in line with them, and its events are there to drain: values are computed afresh, timers that are
    /// running are kept, and a waiting ability is cancelled if its script's variables or kinds of wait have changed.
    ///
    /// It listens as a new world does. No events describe the restored state, so query it, as with [`Self::cues`].
    pub fn restore(rules: &Rules, save: &[u8]) -> Result<Self, DecodeError> {
        let mut world = Self::new(rules, 0);
        world.become_restored(rules, DecodedSave::read(rules, save)?);
        Ok(world)
    }

    pub(super) fn become_restored(&mut self, rules: &Rules, DecodedSave { state, kept_source_tags }: DecodedSave) {
        (self.rules, self.state, self.work.journal) = (rules.clone(), state, None);
        if let Some(kept) = kept_source_tags {
            self.sim().adopt_rules(&kept);
        }
    }
}

pub(super) struct DecodedSave {
    pub state: State,
    /// If it was saved under other rules, the effects whose specs took their source tags then.
    kept_source_tags: Option<Vec<EffectId>>,
}

impl DecodedSave {
    pub fn read(rules: &Rules, save: &[u8]) -> Decoded<Self> {
        let (mut decoder, kept_source_tags) = read_names(rules, ByteFormat::Save, save)?;
        let state = read_state(&mut decoder)?;
        decoder.finish().map(|()| Self { state, kept_source_tags })
    }
}

/// Reads up to the body of a save. Under other rules it also gives the effects whose specs took their source tags.
pub(super) fn read_names<'a>(
    rules: &'a Rules,
    format: ByteFormat,
    save: &'a [u8],
) -> Decoded<(Decoder<'a>, Option<Vec<EffectId>>)> {
    let mut decoder = Decoder::new(rules, format, save)?;
    let (same_rules, names): (_, IdMap) = (decoder.same_rules, decoder.list(Decoder::take)?);
    decoder.names = (!same_rules).then_some(names);
    let missing = decoder.missing();
    if !missing.is_empty() {
        return Err(DecodeError::Missing(missing.into_iter().collect()));
    }
    let kept: Vec<&str> = decoder.list(Decoder::take)?;
    Ok((decoder, (!same_rules).then(|| kept.iter().filter_map(|name| rules.effect(name).ok()).collect())))
}

fn read_state(decoder: &mut Decoder) -> Decoded<State> {
    let mut state = State::default();
    (state.seed, state.now, state.spawned, state.last_spec) = decoder.take()?;
    (state.experience, state.features) = (decoder.optional(Decoder::id)?, decoder.list(Decoder::id)?);
    state.globals = decoder.list(Decoder::global)?;
    state.specs = decoder.list(|decoder| Ok((decoder.take::<Serial>()?, decoder.spec()?)))?;
    ensure(state.now <= END_OF_TIME && state.specs.keys().all(|&serial| serial <= state.last_spec))?;
    decoder.list::<_, ()>(|decoder| {
        let slot = state.actors.len();
        let (detail, data) = decoder.actor(slot, state.now)?;
        match detail {
            ActorDetail::Vacant => state.vacant.push(Reverse(slot as u32)),
            _ => ensure(detail.is_saved() && data.id.number() < state.spawned)?,
        }
        state.actors.push(data);
        Ok(())
    })?;
    ensure(state.in_spawn_order().is_sorted_by(|a, b| a.id.number() < b.id.number()))?;
    let sources: Vec<Actor> = state.specs.values().map(|spec| spec.source).collect();
    let references = state.actors.iter().flat_map(|data| data.references_made(decoder.rules.compiled()));
    ensure(
        references
            .map(|it| it.to)
            .chain(sources.iter().copied())
            .all(|to| to == Actor::NOBODY || state.has_spawned(to)),
    )?;
    (0..state.actors.len()).for_each(|slot| state.link(decoder.rules.compiled(), slot));
    sources.into_iter().for_each(|source| state.retain(Reference::unwatched(source)));
    Ok(state)
}
