//! NET-6: fires each one-shot once, though the view may make it again at every replay, and the server tell of it too.

use crate::id::*;
use crate::num::Time;
use crate::sim::{OneShot, Shot};
use std::collections::BTreeMap;

/// How many kinds of one-shot are remembered that were fired, and that the server has not matched.
const MOST_UNMATCHED: usize = 1 << 14;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Name {
    Cue(TagId),
    Notification(NotificationId),
    Launch(EffectId),
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Occasion {
    Key(u32),
    Time(Time),
}

type Alike = (Actor, Name, Occasion);

#[derive(Clone, Default)]
pub(super) struct Ledger {
    /// How many more have been fired than the server has told of.
    unmatched: BTreeMap<Alike, u32>,
    in_view: BTreeMap<Alike, u32>,
}

fn alike(one_shot: &OneShot, client: u32) -> Alike {
    let name = match one_shot.shot {
        Shot::Cue(tag, ..) => Name::Cue(tag),
        Shot::Notification(name, ..) => Name::Notification(name),
        Shot::Launch(effect, _) => Name::Launch(effect),
    };
    let is_ours = one_shot.origin.client == client && one_shot.origin.key != 0;
    (one_shot.actor, name, if is_ours { Occasion::Key(one_shot.origin.key) } else { Occasion::Time(one_shot.time) })
}

impl Ledger {
    /// Whether to fire one that the server tells of.
    pub fn told(&mut self, one_shot: &OneShot, client: u32) -> bool {
        let alike = alike(one_shot, client);
        let Some(unmatched) = self.unmatched.get_mut(&alike) else { return true };
        *unmatched -= 1;
        if *unmatched == 0 {
            self.unmatched.remove(&alike);
        }
        false
    }

    /// Whether to fire one that the view makes.
    pub fn predicted(&mut self, one_shot: &OneShot, client: u32) -> bool {
        let alike = alike(one_shot, client);
        let (in_view, unmatched) = (self.in_view.entry(alike).or_default(), self.unmatched.entry(alike).or_default());
        *in_view += 1;
        let fires = *in_view > *unmatched;
        *unmatched += u32::from(fires);
        fires
    }

    /// The view is about to be made afresh.
    pub fn start_replay(&mut self) {
        if self.unmatched.len() > self.in_view.len() + MOST_UNMATCHED {
            self.unmatched.retain(|alike, _| self.in_view.contains_key(alike));
        }
        self.in_view.clear();
    }
}
