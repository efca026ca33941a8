//! Finds the clients that are told of a slot, at a cost that does not grow with the clients that are not.

use super::ClientId;
use super::told::Scope;
use std::collections::BTreeSet;

#[derive(Clone, Default)]
pub(super) struct Audiences {
    /// The clients to whom every actor is relevant.
    unlimited: BTreeSet<ClientId>,
    by_slot: BTreeSet<(usize, ClientId)>,
}

impl Audiences {
    pub fn add(&mut self, client: ClientId, scope: &Scope) {
        match scope.slots() {
            Some(slots) => self.by_slot.extend(slots.map(|slot| (slot, client))),
            None => drop(self.unlimited.insert(client)),
        }
    }

    pub fn remove(&mut self, client: ClientId, scope: &Scope) {
        self.unlimited.remove(&client);
        scope.slots().into_iter().flatten().for_each(|slot| _ = self.by_slot.remove(&(slot, client)));
    }

    pub fn of(&self, slot: usize) -> impl Iterator<Item = ClientId> + '_ {
        let limited = self.by_slot.range((slot, ClientId(0))..).take_while(move |entry| entry.0 == slot);
        self.unlimited.iter().copied().chain(limited.map(|entry| entry.1))
    }
}
