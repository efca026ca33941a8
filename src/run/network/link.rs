//! One direction of a link, which delays, loses, repeats and reorders (NET-11).

use crate::random::SplitMix;
use gas_schema::{Link, Micros};
use std::collections::BTreeMap;

/// How long a side that has something unconfirmed waits before it sends afresh.
const RESEND: u64 = 100_000;

#[derive(Clone, Copy)]
pub(super) enum Direction {
    ToServer,
    ToClient,
}

#[derive(Clone)]
pub(super) struct OneWayLink<T> {
    link: Link,
    /// The seed, the client and the direction.
    keys: [u64; 3],
    /// By arrival, then in the order sent.
    in_flight: BTreeMap<(Micros, u64), T>,
    copies_sent: u64,
    last_sent: Micros,
}

impl<T: Clone> OneWayLink<T> {
    pub fn new(link: Link, seed: u64, client: u32, direction: Direction, now: Micros) -> Self {
        let keys = [seed, client.into(), direction as u64];
        Self { link, keys, in_flight: BTreeMap::new(), copies_sent: 0, last_sent: now }
    }

    pub fn send(&mut self, now: Micros, message: T) {
        let [seed, client, direction] = self.keys;
        let mut random = SplitMix::new(&[seed, client, direction, now.0]);
        self.last_sent = now;
        if random.chance(self.link.loss) {
            return;
        }
        let copies = 1 + usize::from(random.chance(self.link.repeat));
        for message in std::iter::repeat_n(message, copies) {
            let delay = self.link.latency.0.saturating_add(random.up_to(self.link.jitter.0));
            self.copies_sent += 1;
            self.in_flight.insert((Micros(now.0.saturating_add(delay)), self.copies_sent), message);
        }
    }

    pub fn next_arrival(&self) -> Option<Micros> {
        self.in_flight.keys().next().map(|(arrival, _)| *arrival)
    }

    /// The next message that has arrived by now.
    pub fn take(&mut self, now: Micros) -> Option<T> {
        self.in_flight.first_entry().filter(|first| first.key().0 <= now).map(|first| first.remove())
    }

    pub fn resend_due(&self) -> Micros {
        Micros(self.last_sent.0 + RESEND)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Sends a numbered message every millisecond, and gives them with their delays in the order that they arrive.
    fn arrivals(link: Link, seed: u64) -> Vec<(u64, u64)> {
        let mut link = OneWayLink::new(link, seed, 0, Direction::ToServer, Micros(0));
        (0..10_000).for_each(|number| link.send(Micros(number * 1000), number));
        let take = || link.next_arrival().and_then(|at| link.take(at).map(|number| (number, at.0 - number * 1000)));
        std::iter::from_fn(take).collect()
    }

    #[test]
    fn a_good_link_keeps_every_message_and_their_order() {
        let arrived = arrivals(Link { latency: Micros(50_000), ..Link::default() }, 0);
        assert!(arrived.into_iter().eq((0..10_000).map(|number| (number, 50_000))));
    }

    #[test]
    fn a_bad_link_is_as_bad_as_it_is_told_to_be() {
        let link = Link { latency: Micros(50_000), jitter: Micros(20_000), loss: 0.4, repeat: 0.25, lead: None };
        let arrived = arrivals(link, 1);
        let distinct: std::collections::BTreeSet<_> = arrived.iter().map(|(number, _)| number).collect();
        assert!((5800..6200).contains(&distinct.len()), "{}", distinct.len());
        assert!((1350..1650).contains(&(arrived.len() - distinct.len())));
        assert!(arrived.iter().all(|(_, delay)| (50_000..=70_000).contains(delay)));
        assert!(!arrived.is_sorted_by_key(|(number, _)| number));
        assert_eq!(arrived, arrivals(link, 1));
        assert_ne!(arrived, arrivals(link, 2));
    }
}
