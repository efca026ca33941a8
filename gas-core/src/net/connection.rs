//! The server's end of one client's connection: its requests as they arrive, and its updates.

use super::messages::{Requests, StampedRequest, Update, UpdateHeader};
use super::parts::SplitUpdate;
use super::told::Told;
use super::{ClientId, MOST_PENDING};
use crate::codec::{Decoded, ensure};
use crate::numbers::Time;
use crate::world::World;
use gas_schema::Refusal;
use std::collections::VecDeque;

/// NET-10: a request that is stamped more than 1 s ahead of its arrival is rejected.
pub(super) const MOST_LEAD: Time = 1_000_000;

#[derive(Clone, Default)]
pub(super) struct Connection {
    pub told: Told,
    confirmed: u64,
    /// The number of the first update that can hold the last thing that happened.
    news_since: u64,
    /// The server's count of news at the last update.
    news_told: u64,
    /// The last key that was run.
    pub answered: u32,
    /// The requests that have not run yet, with their times of arrival.
    pub inbox: VecDeque<(Time, StampedRequest)>,
    /// The rejections that the client has not confirmed, each with the first update that can hold it.
    rejections: VecDeque<(u64, u32, Refusal)>,
    split: Option<SplitUpdate>,
    /// How many messages have been sent since the client last confirmed a new update.
    unconfirmed: u32,
}

impl Connection {
    /// NET-3: gives the time at which the next request runs. A stamp that NET-10 rejects is not waited for.
    pub fn next_due(&self, now: Time) -> Option<Time> {
        let (arrival, next) = self.inbox.front()?;
        Some(if next.stamp > arrival + MOST_LEAD { now } else { next.stamp.max(now) })
    }

    pub fn receive(&mut self, client: ClientId, Requests { header, pending }: Requests, now: Time) -> Decoded<()> {
        ensure(header.client.is_none_or(|number| number == client.0))?;
        ensure(header.confirmed <= self.told.last_update && header.answered <= self.answered)?;
        if header.confirmed > self.confirmed {
            (self.confirmed, self.unconfirmed) = (header.confirmed, 0);
            self.rejections.retain(|&(label, ..)| label > header.confirmed);
            self.told.forget_through(header.confirmed);
            self.split.take_if(|split| split.number <= header.confirmed);
        }
        self.split.iter_mut().zip(header.receipt).for_each(|(split, receipt)| split.take_receipt(receipt));
        let known = (self.answered - header.answered) as usize + self.inbox.len();
        let room = MOST_PENDING - self.inbox.len();
        self.inbox.extend(pending.into_iter().skip(known).take(room).map(|stamped| (now, stamped)));
        Ok(())
    }

    pub fn reject(&mut self, key: u32, reason: Refusal) {
        self.rejections.push_back((self.told.last_update + 1, key, reason));
        // A client has at most this many requests pending, so it has received any older rejections.
        self.rejections.drain(..self.rejections.len().saturating_sub(MOST_PENDING));
    }

    pub fn note_news(&mut self) {
        self.news_since = self.told.last_update + 1;
    }

    pub fn has_news(&self, news: u64) -> bool {
        news != self.news_told || self.confirmed < self.news_since
    }

    pub fn abandon_parts(&mut self) {
        self.split = None;
    }

    pub fn parts_left(&self) -> usize {
        self.split.as_ref().map_or(0, SplitUpdate::parts_left)
    }

    /// The next part of an update that is under way, or else a new update or its first part.
    pub fn message(
        &mut self,
        world: &World,
        client: ClientId,
        news: u64,
        message_size: Option<usize>,
    ) -> Option<Vec<u8>> {
        self.unconfirmed = self.unconfirmed.saturating_add(1);
        if let Some(part) = self.split.as_mut().and_then(|split| split.next(self.unconfirmed)) {
            return Some(part);
        }
        if std::mem::replace(&mut self.news_told, news) != news {
            self.note_news();
        }
        let (rules, number, told) = (&world.rules, self.told.start_update(world), &self.told);
        let (base, now, answered, is_limited) =
            (self.confirmed, world.state.now, self.answered, told.scope.listed.is_some());
        let header = UpdateHeader { client, number, base, now, answered, is_limited, message_size };
        let rejections = self.rejections.iter().map(|&(_, key, reason)| (key, reason));
        let update = Update::write(
            rules,
            header,
            rejections,
            &told.scope.owned,
            &told.slots_since(base),
            &told.occurrences(world),
        );
        let too_small = message_size.filter(|&size| update.len() > size);
        self.split = too_small.map(|size| SplitUpdate::new(rules, client, number, &update, size));
        self.split.as_mut().map_or(Some(update), |split| split.next(0))
    }
}
