//! Logs what has changed on a server since any given update. The cost does not grow with the unchanged actors.

use crate::sim::{Journal, OneShot};
use crate::world::World;
use std::collections::{BTreeSet, VecDeque};

/// How many one-shots are kept for a client that has stopped confirming. Older ones never reach it.
const MOST_ONE_SHOTS: usize = 1 << 16;

/// Each change is labelled with the number of the first update that can hold it.
#[derive(Clone, Default)]
pub(super) struct ChangeLog {
    /// The number of the last update. Updates are numbered across all clients.
    pub last_update: u64,
    pub last_step: u64,
    by_slot: Vec<u64>,
    by_label: BTreeSet<(u64, u32)>,
    one_shots: VecDeque<(u64, OneShot)>,
}

impl ChangeLog {
    /// Moves the contents of the world's journal into the log.
    pub fn collect(&mut self, world: &mut World) {
        // A world with no journal is new to this server, so all of it has changed.
        let everything =
            || Journal { stepped: true, slots: (0..world.state.actors.len() as u32).collect(), ..Journal::default() };
        let journal = world.work.journal.get_or_insert_with(|| Box::new(everything()));
        let label = self.last_update + 1;
        if std::mem::take(&mut journal.stepped) {
            self.last_step = label;
        }
        journal.slots.drain(..).for_each(|slot| self.mark(slot as usize));
        self.one_shots.extend(journal.one_shots.drain(..).map(|shot| (label, shot)));
        self.one_shots.drain(..self.one_shots.len().saturating_sub(MOST_ONE_SHOTS));
    }

    pub fn mark(&mut self, slot: usize) {
        let label = self.last_update + 1;
        if self.by_slot.len() <= slot {
            self.by_slot.resize(slot + 1, 0);
        }
        let old = std::mem::replace(&mut self.by_slot[slot], label);
        if old != label {
            self.by_label.remove(&(old, slot as u32));
            self.by_label.insert((label, slot as u32));
        }
    }

    /// Lists the slots that changed after `update`, in ascending order.
    pub fn slots_since(&self, update: u64) -> Vec<usize> {
        let mut slots: Vec<usize> = self.by_label.range((update + 1, 0)..).map(|&(_, slot)| slot as usize).collect();
        slots.sort_unstable();
        slots
    }

    pub fn one_shots_since(&self, update: u64) -> impl Iterator<Item = &(u64, OneShot)> + Clone {
        self.one_shots.range(self.one_shots.partition_point(|&(label, _)| label <= update)..)
    }

    /// Drops the one-shots of updates that every client has.
    pub fn forget_through(&mut self, update: u64) {
        self.one_shots.drain(..self.one_shots.partition_point(|&(label, _)| label <= update));
    }
}
