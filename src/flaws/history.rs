//! What a formula can ask of the past: counts of notifications and cues, and how long a query has held.

use crate::index::query_holds;
use gas_schema::{ActorNumber, ActorState, CueKind, Entry, Happening, Micros, Name, Query, Tag};
use std::collections::BTreeMap;

/// The counts behind `notified` and `cues`.
#[derive(Clone, Default)]
pub(crate) struct EventCounts {
    notified: BTreeMap<(ActorNumber, Name), u64>,
    cues: BTreeMap<(ActorNumber, CueKind, Tag), u64>,
}

/// Since when each actor has matched each query of a `held_for`.
#[derive(Default)]
pub(crate) struct HeldSince(Vec<(Query, BTreeMap<ActorNumber, Micros>)>);

impl HeldSince {
    pub fn new<'a>(queries: impl Iterator<Item = &'a Query>) -> Self {
        Self(queries.map(|query| (query.clone(), BTreeMap::new())).collect())
    }

    pub fn note(&mut self, actor: &ActorState, now: Micros) {
        for (query, since) in &mut self.0 {
            if query_holds(query, actor) {
                since.entry(actor.number).or_insert(now);
            } else {
                since.remove(&actor.number);
            }
        }
    }

    pub(super) fn get(&self, actor: ActorNumber, query: &Query) -> Option<Micros> {
        self.0.iter().find(|(own, _)| own == query)?.1.get(&actor).copied()
    }
}

impl EventCounts {
    pub fn note(&mut self, entry: &Entry) {
        match &entry.happening {
            Happening::Notified { name, .. } => *self.notified.entry((entry.actor, name.clone())).or_default() += 1,
            Happening::Cue { tag, kind, .. } => *self.cues.entry((entry.actor, *kind, tag.clone())).or_default() += 1,
            _ => {}
        }
    }

    pub fn notified(&self, actor: ActorNumber, name: &Name) -> u64 {
        self.notified.get(&(actor, name.clone())).copied().unwrap_or(0)
    }

    pub fn cues(&self, actor: ActorNumber, tag: &Tag, kind: CueKind) -> u64 {
        self.cues.get(&(actor, kind, tag.clone())).copied().unwrap_or(0)
    }
}
