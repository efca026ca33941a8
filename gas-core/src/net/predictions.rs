//! Matches what a view predicts with what the server did, so that nothing is told twice and no handle changes its
//! meaning, though every replay repeats it (NET-6, NET-15).

use crate::aliases::FIRST_PROVISIONAL;
use crate::id::*;
use crate::numbers::Time;
use crate::sim::{Occurrence, OccurrenceKind};
use smallvec::SmallVec;
use std::collections::BTreeMap;

/// How many predictions are remembered that the server has not matched. Those that are alike count as one.
const MOST_UNMATCHED: usize = 1 << 14;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum OccurrenceName {
    Cue(TagId),
    Notification(NotificationId),
    Launch(EffectId),
    Added(EffectId),
    Granted(AbilityId),
    Ended(AbilityId),
    /// A change of an attribute, with the effect and the source that caused it.
    Changed(AttributeId, Option<(EffectId, Actor)>),
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Occasion {
    Key(u32),
    Time(Time),
}

/// NET-6: two occurrences are alike if this key is equal.
type Likeness = (Actor, OccurrenceName, Occasion);

fn likeness(occurrence: &Occurrence, client: u32) -> Likeness {
    let name = match occurrence.kind {
        OccurrenceKind::Cue(tag, _) => OccurrenceName::Cue(tag),
        OccurrenceKind::Notification(name, _) => OccurrenceName::Notification(name),
        OccurrenceKind::Launch(effect, ..) => OccurrenceName::Launch(effect),
        OccurrenceKind::Added(effect, _) => OccurrenceName::Added(effect),
        OccurrenceKind::Granted(ability, _) => OccurrenceName::Granted(ability),
        OccurrenceKind::Ended(ability, _) => OccurrenceName::Ended(ability),
        OccurrenceKind::Changed(attribute, cause) => {
            OccurrenceName::Changed(attribute, cause.map(|cause| (cause.effect, cause.source)))
        }
    };
    let Occurrence { actor, origin, time, .. } = *occurrence;
    let is_ours = origin.client == client && origin.key != 0;
    (actor, name, if is_ours { Occasion::Key(origin.key) } else { Occasion::Time(time) })
}

#[derive(Clone, Default)]
struct AlikePredictions {
    /// The provisional serial of each one that the server has not matched, oldest first.
    unmatched: SmallVec<[Serial; 2]>,
    /// How many the view has made since its last replay began.
    in_view: usize,
}

#[derive(Clone, Default)]
pub(super) struct Predictions {
    alike: BTreeMap<Likeness, AlikePredictions>,
    /// The keys whose `in_view` is not 0.
    in_view: Vec<Likeness>,
    made: u64,
}

/// An occurrence of the view.
pub(super) struct Predicted {
    pub provisional: Serial,
    /// Whether no earlier prediction stands for it.
    pub is_new: bool,
}

impl Predictions {
    /// Takes an occurrence that the server sent, and gives the provisional serial of its prediction, if it had one.
    pub fn confirm(&mut self, occurrence: &Occurrence, client: u32) -> Option<Serial> {
        let likeness = likeness(occurrence, client);
        let unmatched = &mut self.alike.get_mut(&likeness)?.unmatched;
        let provisional = unmatched.remove(0);
        if unmatched.is_empty() {
            self.alike.remove(&likeness);
        }
        Some(provisional)
    }

    pub fn predict(&mut self, occurrence: &Occurrence, client: u32) -> Predicted {
        let likeness = likeness(occurrence, client);
        let alike = self.alike.entry(likeness).or_default();
        self.in_view.extend((alike.in_view == 0).then_some(likeness));
        let is_new = alike.in_view == alike.unmatched.len();
        if is_new {
            alike.unmatched.push(Serial(FIRST_PROVISIONAL.0 + self.made));
            self.made += 1;
        }
        alike.in_view += 1;
        Predicted { provisional: alike.unmatched[alike.in_view - 1], is_new }
    }

    /// Resets the counts of the view's occurrences, since a replay makes them again.
    pub fn start_replay(&mut self) {
        if self.alike.len() > self.in_view.len() + MOST_UNMATCHED {
            self.alike.retain(|_, alike| alike.in_view > 0);
        }
        for likeness in self.in_view.drain(..) {
            self.alike.entry(likeness).and_modify(|alike| alike.in_view = 0);
        }
    }
}
