//! The handles that a client's view gives to what it has predicted (NET-15).
//!
//! A replay may give a predicted effect any serial, so the host is shown a provisional one that never changes.

use crate::event::{Event, EventKind};
use crate::id::{Actor, Serial};
use std::collections::BTreeMap;

/// No serial of a world reaches this one, so the provisional ones start here.
pub(crate) const FIRST_PROVISIONAL: Serial = Serial(1 << 63);

/// Who made an effect, a grant or a launch that has a provisional serial.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Maker {
    View,
    Server,
}

/// The provisional serial of each thing that has one, by its serial in the state. Only a view has any.
#[derive(Clone, Default)]
pub(crate) struct Aliases(BTreeMap<(Actor, Serial), (Serial, Maker)>);

pub(crate) static NO_ALIASES: Aliases = Aliases(BTreeMap::new());

impl Aliases {
    pub fn insert(&mut self, actor: Actor, serial: Serial, provisional: Serial, maker: Maker) {
        self.0.insert((actor, serial), (provisional, maker));
    }

    pub fn retain(&mut self, keep: impl Fn(Actor, Serial, Maker) -> bool) {
        self.0.retain(|&(actor, serial), &mut (_, maker)| keep(actor, serial, maker));
    }

    /// The serial that the host is shown.
    pub fn shown(&self, actor: Actor, serial: Serial) -> Serial {
        self.0.get(&(actor, serial)).map_or(serial, |alias| alias.0)
    }

    /// An event with the handle that the host is shown.
    pub fn shown_in(&self, mut event: Event) -> Event {
        use EventKind::*;
        let serial = match &mut event.kind {
            EffectAdded { handle, .. }
            | EffectRestacked { handle, .. }
            | StacksLowered { handle, .. }
            | EffectSwitched { handle, .. }
            | EffectShifted { handle, .. }
            | EffectRemoved { handle, .. }
            | EffectRateChanged { handle, .. }
            | EffectRescheduled { handle, .. }
            | EffectLevelChanged { handle, .. } => &mut handle.serial,
            Granted { handle, .. } | Revoked { handle, .. } | GrantLevelChanged { handle, .. } => &mut handle.serial,
            Launched { handle, .. } => &mut handle.serial,
            _ => return event,
        };
        *serial = self.shown(event.actor, *serial);
        event
    }

    /// The serial in the state that the host's handle means. With none this is 0, which names nothing.
    #[inline]
    pub fn stored(&self, actor: Actor, shown: Serial) -> Serial {
        if self.0.is_empty() { shown } else { self.find(actor, shown).map_or(Serial(0), |found| found.0) }
    }

    pub fn on_server(&self, actor: Actor, shown: Serial) -> Option<Serial> {
        self.find(actor, shown).filter(|found| found.1 == Maker::Server).map(|found| found.0)
    }

    fn find(&self, actor: Actor, shown: Serial) -> Option<(Serial, Maker)> {
        if shown < FIRST_PROVISIONAL {
            // The server may give this serial to something else than the view has.
            let is_predicted = self.0.get(&(actor, shown)).is_some_and(|alias| alias.1 == Maker::View);
            return (!is_predicted).then_some((shown, Maker::Server));
        }
        let mut of_actor = self.0.range((actor, Serial(0))..=(actor, Serial(u64::MAX)));
        of_actor.find(|(_, alias)| alias.0 == shown).map(|(key, alias)| (key.1, alias.1))
    }
}
