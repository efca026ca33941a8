//! Encodes and decodes the two messages: a client's requests, and the server's update (NET-2, NET-8).

use super::{ClientId, MOST_PENDING, MOST_TARGETS};
use crate::codec::{ActorDetail, ByteFormat, DecodeError, Decoded, Decoder, Encoder, ensure};
use crate::command::Request;
use crate::id::Actor;
use crate::numbers::{END_OF_TIME, Time};
use crate::rules::Rules;
use crate::sim::{OneShot, OneShotKind};
use crate::state::{ActorData, RequestOrigin, State};
use gas_schema::{Refusal, Word};

/// A request, with the client's clock when it was made.
#[derive(Clone)]
pub(super) struct StampedRequest {
    pub stamp: Time,
    pub actor: Actor,
    pub request: Request,
}

impl StampedRequest {
    pub fn is_too_large(&self) -> bool {
        let trigger = self.request.trigger();
        trigger.is_some_and(|it| it.targets.len() + it.carried.callers.len() + it.carried.tags.len() > MOST_TARGETS)
    }
}

pub(super) struct Requests {
    pub confirmed: u64,
    /// The key before the first of `pending`.
    pub answered: u32,
    pub pending: Vec<StampedRequest>,
}

impl Requests {
    pub fn write<'a>(
        rules: &Rules,
        confirmed: u64,
        answered: u32,
        pending: impl Iterator<Item = &'a StampedRequest> + Clone,
    ) -> Vec<u8> {
        let mut encoder = Encoder::new(rules, ByteFormat::Requests);
        encoder.put((confirmed, answered));
        encoder.list(pending, |encoder, stamped| {
            encoder.put(stamped.stamp);
            encoder.handle(stamped.actor);
            encoder.request(&stamped.request);
        });
        encoder.finish()
    }

    pub fn read(rules: &Rules, bytes: &[u8]) -> Decoded<Self> {
        let mut decoder = Decoder::new(rules, ByteFormat::Requests, bytes)?;
        let (confirmed, answered) = decoder.take()?;
        let pending: Vec<StampedRequest> = decoder.list(|decoder| {
            Ok(StampedRequest { stamp: decoder.take()?, actor: decoder.handle()?, request: decoder.request()? })
        })?;
        if pending.len() > MOST_PENDING || pending.iter().any(StampedRequest::is_too_large) {
            return Err(DecodeError::TooLarge);
        }
        decoder.finish().map(|()| Self { confirmed, answered, pending })
    }
}

#[derive(Clone, Copy)]
pub(super) struct UpdateHeader {
    pub client: ClientId,
    pub number: u64,
    /// The update that this one is a difference from; 0 for none.
    pub base: u64,
    pub now: Time,
    /// Every key up to this one is answered.
    pub answered: u32,
}

pub(super) struct Update {
    pub header: UpdateHeader,
    pub rejections: Vec<(u32, Refusal)>,
    pub owned: Vec<Actor>,
    /// The actors that changed, each with its slot, in slot order.
    pub actors: Vec<(usize, ActorData)>,
    /// The one-shots, each with the number of the first update that could hold it.
    pub one_shots: Vec<(u64, OneShot)>,
}

/// Writes an [`Update`]'s parts, in order.
pub(super) struct UpdateWriter<'a> {
    encoder: Encoder<'a>,
    header: UpdateHeader,
}

impl<'a> UpdateWriter<'a> {
    pub fn new(
        rules: &'a Rules,
        header: UpdateHeader,
        rejections: impl Iterator<Item = (u32, Refusal)> + Clone,
        owned: &[Actor],
    ) -> Self {
        let mut encoder = Encoder::new(rules, ByteFormat::Update);
        encoder.put((header.client.0, header.number, header.base, header.now, header.answered));
        encoder.list(rejections, |encoder, (key, reason)| encoder.put((key, reason.word())));
        encoder.list(owned, |encoder, &actor| encoder.handle(actor));
        Self { encoder, header }
    }

    pub fn actors(&mut self, state: &State, slots: &[usize], detail: impl Fn(&ActorData) -> ActorDetail) {
        let vacant = ActorData::default();
        self.encoder.list(slots, |encoder, &slot| {
            let data = state.actors.get(slot).unwrap_or(&vacant);
            encoder.put(slot as u32);
            encoder.actor(state, data, detail(data));
        });
    }

    pub fn finish<'s>(mut self, one_shots: impl Iterator<Item = &'s (u64, OneShot)> + Clone) -> Vec<u8> {
        let header = self.header;
        self.encoder.list(one_shots, |encoder, &(label, OneShot { actor, shot, time, origin })| {
            let key = if origin.client == header.client.0 { origin.key } else { 0 };
            encoder.put((header.number - label, header.now.wrapping_sub(time), key));
            encoder.handle(actor);
            match shot {
                OneShotKind::Cue(tag, ..) => encoder.variant(0, tag),
                OneShotKind::Notification(name, ..) => encoder.variant(1, name),
                OneShotKind::Launch(effect, _) => encoder.variant(2, effect),
            }
            match shot {
                OneShotKind::Cue(_, value, context) | OneShotKind::Notification(_, value, context) => {
                    encoder.put(value);
                    encoder.context(context);
                }
                OneShotKind::Launch(_, serial) => encoder.put(serial),
            }
        });
        self.encoder.finish()
    }
}

impl Update {
    pub fn read(rules: &Rules, bytes: &[u8]) -> Decoded<Self> {
        let mut decoder = Decoder::new(rules, ByteFormat::Update, bytes)?;
        let (client, number, base, now, answered) = decoder.take()?;
        ensure(base < number && now <= END_OF_TIME)?;
        let header = UpdateHeader { client: ClientId(client), number, base, now, answered };
        let rejections = decoder
            .list(|decoder| Ok((decoder.take()?, Refusal::from_word(decoder.take()?).ok_or(DecodeError::Corrupt)?)))?;
        let owned = decoder.list(Decoder::handle)?;
        let actors: Vec<(usize, ActorData)> = decoder.list(|decoder| {
            let slot = decoder.take::<u32>()? as usize;
            let (detail, data) = decoder.actor(slot, now)?;
            ensure(!detail.is_saved()).map(|()| (slot, data))
        })?;
        ensure(actors.is_sorted_by(|a, b| a.0 < b.0))?;
        let one_shots = decoder.list(|decoder| read_one_shot(decoder, header))?;
        decoder.finish().map(|()| Self { header, rejections, owned, actors, one_shots })
    }
}

fn read_one_shot(decoder: &mut Decoder, header: UpdateHeader) -> Decoded<(u64, OneShot)> {
    let ((updates_ago, time_ago, key), actor) = (decoder.take()?, decoder.handle()?);
    let shot = match decoder.take::<u8>()? {
        0 => OneShotKind::Cue(decoder.id()?, decoder.number()?, decoder.context()?),
        1 => OneShotKind::Notification(decoder.id()?, decoder.number()?, decoder.context()?),
        2 => OneShotKind::Launch(decoder.id()?, decoder.take()?),
        _ => return Err(DecodeError::Corrupt),
    };
    let (time, origin) = (header.now.wrapping_sub(time_ago), RequestOrigin { client: header.client.0, key });
    Ok((header.number.saturating_sub(updates_ago), OneShot { actor, shot, time, origin }))
}
