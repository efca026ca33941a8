//! Sends an update that is too large for one message in parts, and puts it together again.

use super::ClientId;
use crate::codec::{ByteFormat, DecodeError, Decoded, Decoder, Encoder, ensure};
use crate::rules::Rules;
use std::collections::{BTreeMap, VecDeque};

/// The most bytes that a part has beside its share of the update.
const OVERHEAD: usize = 48;
/// An update of up to this many parts is likely to arrive whole, so the next one need not wait for it.
const FEW_PARTS: usize = 4;
/// After this many messages with no confirmation the link is taken to be lossy, and even a few parts are repeated.
const MOST_UNCONFIRMED: u32 = 32;
/// How many incomplete updates a client keeps.
const MOST_ASSEMBLIES: usize = 4;

/// Which parts of its newest incomplete update a client has.
#[derive(Clone, Copy, serde::Serialize, serde::Deserialize)]
pub(super) struct Receipt {
    update: u64,
    first_missing: u32,
    /// One bit for each part after that.
    later: u128,
}

impl Receipt {
    fn has(self, part: u32) -> bool {
        part < self.first_missing
            || (part > self.first_missing && self.later.unbounded_shr(part - self.first_missing - 1) & 1 == 1)
    }
}

/// An update that a server is sending in parts.
#[derive(Clone)]
pub(super) struct SplitUpdate {
    pub number: u64,
    /// The message of each part, and whether the client is known to have it.
    parts: Vec<(Vec<u8>, bool)>,
    /// The parts that are still to be sent in this round.
    round: VecDeque<usize>,
}

impl SplitUpdate {
    pub fn new(rules: &Rules, client: ClientId, number: u64, update: &[u8], message_size: usize) -> Self {
        let shares = update.chunks(message_size - OVERHEAD);
        let count = shares.len();
        let part = |(place, share): (usize, &[u8])| {
            let mut encoder = Encoder::new(rules, ByteFormat::Part);
            encoder.put((client.0, number, place as u32, count as u32, share));
            (encoder.finish(), false)
        };
        Self { number, parts: shares.enumerate().map(part).collect(), round: (0..count).collect() }
    }

    pub fn parts_left(&self) -> usize {
        self.round.len()
    }

    pub fn take_receipt(&mut self, receipt: Receipt) {
        if receipt.update == self.number {
            (0..).zip(&mut self.parts).for_each(|(place, (_, has_arrived))| *has_arrived |= receipt.has(place));
            self.round.retain(|&place| !self.parts[place].1);
        }
    }

    /// The next part to send, or `None` if a new update is to take this one's place.
    pub fn next(&mut self, unconfirmed: u32) -> Option<Vec<u8>> {
        if self.round.is_empty() && (self.parts.len() > FEW_PARTS || unconfirmed >= MOST_UNCONFIRMED) {
            self.round.extend((0..self.parts.len()).filter(|&place| !self.parts[place].1));
        }
        Some(self.parts[self.round.pop_front()?].0.clone())
    }
}

pub(super) struct Part<'a> {
    pub client: ClientId,
    pub number: u64,
    place: u32,
    count: u32,
    share: &'a [u8],
}

impl<'a> Part<'a> {
    pub fn read(rules: &'a Rules, bytes: &'a [u8]) -> Decoded<Self> {
        let mut decoder = Decoder::new(rules, ByteFormat::Part, bytes)?;
        let (client, number, place, count, share): (_, _, _, _, &[u8]) = decoder.take()?;
        ensure(place < count && !share.is_empty())?;
        if share.len().saturating_mul(count as usize - 1) > ByteFormat::Update.most_bytes() {
            return Err(DecodeError::TooLarge);
        }
        decoder.finish().map(|()| Self { client: ClientId(client), number, place, count, share })
    }
}

/// The parts that a client has of its newest incomplete updates, by update and then by place.
#[derive(Clone, Default)]
pub(super) struct Assemblies(BTreeMap<u64, BTreeMap<u32, Vec<u8>>>);

impl Assemblies {
    /// Gives the whole update if this part completes it, and otherwise keeps the part.
    pub fn add(&mut self, part: &Part) -> Option<Vec<u8>> {
        let parts = self.0.get(&part.number);
        let share = |place| if place == part.place { Some(part.share) } else { parts?.get(&place).map(Vec::as_slice) };
        if parts.map_or(0, BTreeMap::len) + 1 >= part.count as usize
            && let Some(shares) = (0..part.count).map(share).collect::<Option<Vec<_>>>()
        {
            return Some(shares.concat());
        }
        self.0.entry(part.number).or_default().insert(part.place, part.share.to_vec());
        if self.0.len() > MOST_ASSEMBLIES {
            self.0.pop_first();
        }
        None
    }

    pub fn forget_through(&mut self, update: u64) {
        self.0.retain(|&number, _| number > update);
    }

    pub fn receipt(&self) -> Option<Receipt> {
        let (&update, parts) = self.0.last_key_value()?;
        let first_missing = parts.keys().zip(0..).take_while(|(had, place)| *had == place).count() as u32;
        let later = parts.range(first_missing..).map(|(place, _)| 1u128.unbounded_shl(place - first_missing - 1));
        Some(Receipt { update, first_missing, later: later.sum() })
    }
}
