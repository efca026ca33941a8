//! The two messages: a client's requests, and the server's update (NET-2, NET-8).

use super::{ClientId, MOST_PENDING, MOST_TARGETS};
use crate::codec::{DecodeError, Decoded, Decoder, Detail, Encoder, Format, ensure};
use crate::command::Request;
use crate::id::Actor;
use crate::num::{END_OF_TIME, Time};
use crate::rules::Rules;
use crate::sim::{OneShot, Shot};
use crate::state::{ActorData, Origin, State};
use gas_schema::{Refusal, Word};

/// A request, with the client's clock when it was made.
#[derive(Clone)]
pub(super) struct Stamped {
    pub stamp: Time,
    pub actor: Actor,
    pub request: Request,
}

impl Stamped {
    pub fn is_too_large(&self) -> bool {
        let trigger = self.request.trigger();
        trigger.is_some_and(|it| it.targets.len() + it.carried.callers.len() + it.carried.tags.len() > MOST_TARGETS)
    }
}

pub(super) struct Requests {
    pub confirmed: u64,
    /// The key before the first of `pending`.
    pub answered: u32,
    pub pending: Vec<Stamped>,
}

impl Requests {
    pub fn write<'a>(
        rules: &Rules,
        confirmed: u64,
        answered: u32,
        pending: impl Iterator<Item = &'a Stamped> + Clone,
    ) -> Vec<u8> {
        let mut encoder = Encoder::new(rules, Format::Requests);
        encoder.put((confirmed, answered));
        encoder.list(pending, |encoder, stamped| {
            encoder.put(stamped.stamp);
            encoder.handle(stamped.actor);
            encoder.request(&stamped.request);
        });
        encoder.finish()
    }

    pub fn read(rules: &Rules, bytes: &[u8]) -> Decoded<Self> {
        let mut decoder = Decoder::new(rules, Format::Requests, bytes)?;
        let (confirmed, answered) = decoder.take()?;
        let pending: Vec<Stamped> = decoder.list(|decoder| {
            Ok(Stamped { stamp: decoder.take()?, actor: decoder.handle()?, request: decoder.request()? })
        })?;
        if pending.len() > MOST_PENDING || pending.iter().any(Stamped::is_too_large) {
            return Err(DecodeError::TooLarge);
        }
        decoder.finish().map(|()| Self { confirmed, answered, pending })
    }
}

#[derive(Clone, Copy)]
pub(super) struct Header {
    pub client: ClientId,
    pub number: u64,
    /// The update that this one is a difference from; 0 for none.
    pub base: u64,
    pub now: Time,
    /// Every key up to this one is answered.
    pub answered: u32,
}

pub(super) struct Update {
    pub header: Header,
    pub rejections: Vec<(u32, Refusal)>,
    pub owned: Vec<Actor>,
    /// By slot.
    pub actors: Vec<(usize, ActorData)>,
    /// Each with the number of the first update that could hold it.
    pub one_shots: Vec<(u64, OneShot)>,
}

/// Writes an [`Update`]'s parts, in order.
pub(super) struct UpdateWriter<'a> {
    encoder: Encoder<'a>,
    header: Header,
}

impl<'a> UpdateWriter<'a> {
    pub fn new(
        rules: &'a Rules,
        header: Header,
        rejections: impl Iterator<Item = (u32, Refusal)> + Clone,
        owned: &[Actor],
    ) -> Self {
        let mut encoder = Encoder::new(rules, Format::Update);
        encoder.put((header.client.0, header.number, header.base, header.now, header.answered));
        encoder.list(rejections, |encoder, (key, reason)| encoder.put((key, reason.word())));
        encoder.list(owned, |encoder, &actor| encoder.handle(actor));
        Self { encoder, header }
    }

    pub fn actors(&mut self, state: &State, slots: &[usize], detail: impl Fn(&ActorData) -> Detail) {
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
                Shot::Cue(tag, ..) => encoder.variant(0, tag),
                Shot::Notification(name, ..) => encoder.variant(1, name),
                Shot::Launch(effect, _) => encoder.variant(2, effect),
            }
            match shot {
                Shot::Cue(_, value, context) | Shot::Notification(_, value, context) => {
                    encoder.put(value);
                    encoder.context(context);
                }
                Shot::Launch(_, serial) => encoder.put(serial),
            }
        });
        self.encoder.finish()
    }
}

impl Update {
    pub fn read(rules: &Rules, bytes: &[u8]) -> Decoded<Self> {
        let mut decoder = Decoder::new(rules, Format::Update, bytes)?;
        let (client, number, base, now, answered) = decoder.take()?;
        ensure(base < number && now <= END_OF_TIME)?;
        let header = Header { client: ClientId(client), number, base, now, answered };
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

fn read_one_shot(decoder: &mut Decoder, header: Header) -> Decoded<(u64, OneShot)> {
    let ((updates_ago, time_ago, key), actor) = (decoder.take()?, decoder.handle()?);
    let shot = match decoder.take::<u8>()? {
        0 => Shot::Cue(decoder.id()?, decoder.number()?, decoder.context()?),
        1 => Shot::Notification(decoder.id()?, decoder.number()?, decoder.context()?),
        2 => Shot::Launch(decoder.id()?, decoder.take()?),
        _ => return Err(DecodeError::Corrupt),
    };
    let (time, origin) = (header.now.wrapping_sub(time_ago), Origin { client: header.client.0, key });
    Ok((header.number.saturating_sub(updates_ago), OneShot { actor, shot, time, origin }))
}
