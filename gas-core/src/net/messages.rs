//! Encodes and decodes the two messages: a client's requests, and the server's update (NET-2, NET-8).

use super::parts::Receipt;
use super::{ClientId, LEAST_MESSAGE_SIZE, MOST_PENDING, MOST_TARGETS, occurrences};
use crate::codec::{ActorDetail, ByteFormat, DecodeError, Decoded, Decoder, Encoder, ensure};
use crate::command::Request;
use crate::id::Actor;
use crate::numbers::{END_OF_TIME, Time};
use crate::rules::Rules;
use crate::sim::Occurrence;
use crate::state::ActorData;
use gas_schema::{Refusal, Word};

/// The most bytes that a client's message has beside its requests.
const REQUESTS_OVERHEAD: usize = 72;

/// A request, with the client's clock when it was made.
#[derive(Clone)]
pub(super) struct StampedRequest {
    pub stamp: Time,
    pub actor: Actor,
    pub request: Request,
}

impl StampedRequest {
    fn write(&self, encoder: &mut Encoder) {
        encoder.put(self.stamp);
        encoder.handle(self.actor);
        encoder.request(&self.request);
    }

    /// How many of the first requests fit in a message.
    pub fn fitting<'a>(rules: &Rules, message_size: usize, requests: impl IntoIterator<Item = &'a Self>) -> usize {
        let mut encoder = Encoder::bare(rules);
        let fits = |stamped: &&Self| {
            stamped.write(&mut encoder);
            encoder.bytes.len() + REQUESTS_OVERHEAD <= message_size
        };
        requests.into_iter().take_while(fits).count()
    }

    pub fn is_too_large(&self) -> bool {
        let trigger = self.request.trigger();
        trigger.is_some_and(|it| it.targets.len() + it.carried.callers.len() + it.carried.tags.len() > MOST_TARGETS)
    }
}

#[derive(Clone, Copy, serde::Serialize, serde::Deserialize)]
pub(super) struct RequestsHeader {
    /// The client's number, once it knows it.
    pub client: Option<u32>,
    pub confirmed: u64,
    /// The key before the first of the requests.
    pub answered: u32,
    pub receipt: Option<Receipt>,
}

pub(super) struct Requests {
    pub header: RequestsHeader,
    pub pending: Vec<StampedRequest>,
}

impl Requests {
    pub fn write<'a>(
        rules: &Rules,
        header: RequestsHeader,
        pending: impl Iterator<Item = &'a StampedRequest> + Clone,
    ) -> Vec<u8> {
        let mut encoder = Encoder::new(rules, ByteFormat::Requests);
        encoder.put(header);
        encoder.list(pending, |encoder, stamped| stamped.write(encoder));
        encoder.finish()
    }

    pub fn read(rules: &Rules, bytes: &[u8]) -> Decoded<Self> {
        let mut decoder = Decoder::new(rules, ByteFormat::Requests, bytes)?;
        let header = decoder.take()?;
        let pending: Vec<StampedRequest> = decoder.list(|decoder| {
            Ok(StampedRequest { stamp: decoder.take()?, actor: decoder.handle()?, request: decoder.request()? })
        })?;
        if pending.len() > MOST_PENDING || pending.iter().any(StampedRequest::is_too_large) {
            return Err(DecodeError::TooLarge);
        }
        decoder.finish().map(|()| Self { header, pending })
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
    /// NET-13: whether the host limits the relevant actors.
    pub is_limited: bool,
    pub message_size: Option<usize>,
}

pub(super) struct Update {
    pub header: UpdateHeader,
    pub rejections: Vec<(u32, Refusal)>,
    pub owned: Vec<Actor>,
    /// The slots that changed, in order.
    pub actors: Vec<(usize, ActorDetail, ActorData)>,
    /// Each occurrence has the number of the first update that could hold it.
    pub occurrences: Vec<(u64, Occurrence)>,
}

impl Update {
    /// `actors` has each slot's actor already encoded.
    pub fn write(
        rules: &Rules,
        header: UpdateHeader,
        rejections: impl Iterator<Item = (u32, Refusal)> + Clone,
        owned: &[Actor],
        actors: &[(usize, &[u8])],
        occurrences: &[&(u64, Occurrence)],
    ) -> Vec<u8> {
        let UpdateHeader { client, number, base, now, answered, is_limited, message_size } = header;
        let mut encoder = Encoder::new(rules, ByteFormat::Update);
        encoder.put((client.0, number, base, now, answered, is_limited, message_size));
        encoder.list(rejections, |encoder, (key, reason)| encoder.put((key, reason.word())));
        encoder.list(owned, |encoder, &actor| encoder.handle(actor));
        encoder.list(actors, |encoder, &(slot, bytes)| {
            encoder.put(slot as u32);
            encoder.bytes.extend(bytes);
        });
        encoder.list(occurrences, |encoder, occurrence| occurrences::write(encoder, header, occurrence));
        encoder.finish()
    }

    pub fn read(rules: &Rules, bytes: &[u8]) -> Decoded<Self> {
        let mut decoder = Decoder::new(rules, ByteFormat::Update, bytes)?;
        let (client, number, base, now, answered, is_limited, message_size) = decoder.take()?;
        let header = UpdateHeader { client: ClientId(client), number, base, now, answered, is_limited, message_size };
        ensure(base < number && now <= END_OF_TIME && message_size.is_none_or(|size| size >= LEAST_MESSAGE_SIZE))?;
        let rejections = decoder
            .list(|decoder| Ok((decoder.take()?, Refusal::from_word(decoder.take()?).ok_or(DecodeError::Corrupt)?)))?;
        let owned = decoder.list(Decoder::handle)?;
        let actors: Vec<(usize, ActorDetail, ActorData)> = decoder.list(|decoder| {
            let slot = decoder.take::<u32>()? as usize;
            let (detail, data) = decoder.actor(slot, now)?;
            ensure(!detail.is_saved()).map(|()| (slot, detail, data))
        })?;
        ensure(actors.is_sorted_by(|a, b| a.0 < b.0))?;
        let occurrences = decoder.list(|decoder| occurrences::read(decoder, header))?;
        decoder.finish().map(|()| Self { header, rejections, owned, actors, occurrences })
    }
}
