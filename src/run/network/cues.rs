//! Cues: what a client's listeners were told agrees with its view and with the server (NET-6).

use crate::flaws::Fault;
use crate::index::ActorNames;
use crate::laws::Law;
use gas_oracle::{OneShot, Shot};
use gas_schema::{ActorNumber, CueKind, Entry, Happening, Micros, State, Tag};
use std::collections::BTreeMap;

/// The request key or the time that identifies a one-shot among those of the same actor, kind and name.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum OneShotCause {
    Key(u32),
    Time(Micros),
}

type OneShotKey = (ActorNumber, Shot, OneShotCause);

#[derive(Clone, Copy, Default)]
struct Limits {
    /// How many the client has from the server.
    least: u64,
    /// The highest sum so far of confirmed and predicted one-shots.
    most: u64,
}

/// The cues that listeners heard, with the allowed counts. Limits are summed, as listeners never learn a cause.
#[derive(Clone, Default)]
pub(super) struct CueHistory {
    on: BTreeMap<(ActorNumber, Tag), i64>,
    occasions: BTreeMap<OneShotKey, Limits>,
    /// The summed limits of each one-shot, and how many times it fired.
    totals: BTreeMap<(ActorNumber, Shot), (Limits, u64)>,
}

impl CueHistory {
    pub fn hear(&mut self, entry: &Entry) {
        let shot = match &entry.happening {
            Happening::Cue { tag, kind: CueKind::Executed, .. } => Shot::Cue(tag.clone()),
            Happening::Cue { tag, kind, .. } => {
                *self.on.entry((entry.actor, tag.clone())).or_default() +=
                    if *kind == CueKind::Removed { -1 } else { 1 };
                return;
            }
            Happening::Notified { name, .. } => Shot::Notification(name.clone()),
            Happening::Launched { effect } => Shot::Launch(effect.clone()),
            _ => return,
        };
        self.totals.entry((entry.actor, shot)).or_default().1 += 1;
    }

    /// Notes one-shots that an update has brought.
    pub fn confirm(&mut self, client: u32, shots: &[OneShot]) {
        for (alike, count) in grouped(client, shots) {
            self.allow(alike, count, 0);
        }
    }

    /// Notes all the one-shots in the view.
    pub fn predict(&mut self, client: u32, shots: &[OneShot]) {
        for (alike, count) in grouped(client, shots) {
            self.allow(alike, 0, count);
        }
    }

    fn allow(&mut self, alike: OneShotKey, confirmed: u64, predicted: u64) {
        let (total, _) = self.totals.entry((alike.0, alike.1.clone())).or_default();
        let limits = self.occasions.entry(alike).or_default();
        limits.least += confirmed;
        total.least += confirmed;
        let rise = (limits.least + predicted).saturating_sub(limits.most);
        limits.most += rise;
        total.most += rise;
    }

    pub fn lasting_cues_agree(&self, view: &State, names: &ActorNames) -> Result<(), Fault> {
        let mut surplus = self.on.clone();
        for actor in &view.actors {
            for (tag, count) in &actor.cues {
                *surplus.entry((actor.number, tag.clone())).or_default() -= i64::from(*count);
            }
        }
        let Some((cue, surplus)) = surplus.into_iter().find(|(_, surplus)| *surplus != 0) else { return Ok(()) };
        let (told, who, tag) = (self.on.get(&cue).copied().unwrap_or(0), names.display_name(cue.0), cue.1);
        let shown = told - surplus;
        Err(Law::Cues.broken(format!("listeners count {told} of {tag} on {who}, and the view has {shown}")))
    }

    pub fn one_shots_agree(&self, names: &ActorNames) -> Result<(), Fault> {
        let wrong = self.totals.iter().find(|(_, (limits, fired))| !(limits.least..=limits.most).contains(fired));
        let Some(((actor, shot), (Limits { least, most }, fired))) = wrong else { return Ok(()) };
        let what = match shot {
            Shot::Cue(tag) => format!("the cue {tag}"),
            Shot::Notification(name) => format!("the notification {name}"),
            Shot::Launch(effect) => format!("the launch of {effect}"),
        };
        let who = names.display_name(*actor);
        Err(Law::Cues.broken(format!("{what} on {who} fired {fired} times, and should have {least} to {most}")))
    }
}

fn grouped(client: u32, shots: &[OneShot]) -> BTreeMap<OneShotKey, u64> {
    let mut groups = BTreeMap::new();
    for shot in shots {
        let own_key = shot.key.filter(|key| key.client == client);
        let occasion = own_key.map_or(OneShotCause::Time(shot.time), |key| OneShotCause::Key(key.key));
        *groups.entry((shot.actor, shot.what.clone(), occasion)).or_default() += 1;
    }
    groups
}
