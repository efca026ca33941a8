//! Fires each one-shot once on a client, though every replay may repeat it and the server may send it too (NET-6).

use crate::id::*;
use crate::numbers::Time;
use crate::sim::{OneShot, OneShotKind};
use std::collections::BTreeMap;

/// How many fired one-shots are remembered that the server has not matched. Those that are alike count as one.
const MOST_UNMATCHED: usize = 1 << 14;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum OneShotName {
    Cue(TagId),
    Notification(NotificationId),
    Launch(EffectId),
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum OneShotCause {
    Key(u32),
    Time(Time),
}

/// NET-6: two one-shots are alike if this key is equal.
type OneShotKey = (Actor, OneShotName, OneShotCause);

#[derive(Clone, Default)]
pub(super) struct FiredOneShots {
    /// For each key, how many more one-shots have been fired than the server has sent.
    unmatched: BTreeMap<OneShotKey, u32>,
    in_view: BTreeMap<OneShotKey, u32>,
}

fn alike(one_shot: &OneShot, client: u32) -> OneShotKey {
    let name = match one_shot.shot {
        OneShotKind::Cue(tag, ..) => OneShotName::Cue(tag),
        OneShotKind::Notification(name, ..) => OneShotName::Notification(name),
        OneShotKind::Launch(effect, _) => OneShotName::Launch(effect),
    };
    let is_ours = one_shot.origin.client == client && one_shot.origin.key != 0;
    (
        one_shot.actor,
        name,
        if is_ours { OneShotCause::Key(one_shot.origin.key) } else { OneShotCause::Time(one_shot.time) },
    )
}

impl FiredOneShots {
    /// Counts a one-shot that the server sent, and says whether to fire it.
    pub fn on_received(&mut self, one_shot: &OneShot, client: u32) -> bool {
        let alike = alike(one_shot, client);
        let Some(unmatched) = self.unmatched.get_mut(&alike) else { return true };
        *unmatched -= 1;
        if *unmatched == 0 {
            self.unmatched.remove(&alike);
        }
        false
    }

    /// Counts a one-shot that the view made, and says whether to fire it.
    pub fn on_predicted(&mut self, one_shot: &OneShot, client: u32) -> bool {
        let alike = alike(one_shot, client);
        let (in_view, unmatched) = (self.in_view.entry(alike).or_default(), self.unmatched.entry(alike).or_default());
        *in_view += 1;
        let fires = *in_view > *unmatched;
        *unmatched += u32::from(fires);
        fires
    }

    /// Resets the counts of the view's one-shots, since a replay makes them again.
    pub fn start_replay(&mut self) {
        if self.unmatched.len() > self.in_view.len() + MOST_UNMATCHED {
            self.unmatched.retain(|alike, _| self.in_view.contains_key(alike));
        }
        self.in_view.clear();
    }
}
