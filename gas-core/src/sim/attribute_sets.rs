//! Attaches and detaches attribute sets (ATTR-6).

use super::Simulation;
use crate::event::EventKind;
use crate::id::*;
use crate::state::AttributeData;

impl Simulation<'_> {
    /// ATTR-6: counts an attachment. The first stores the set's bases and computes its values without hooks.
    pub fn attach(&mut self, actor: Actor, set: AttributeSetId) {
        self.touch(actor);
        let sets = &mut self.actor_mut(actor).sets;
        match sets.binary_search_by_key(&set, |entry| entry.0) {
            Ok(place) => return sets[place].1 = sets[place].1.saturating_add(1),
            Err(place) => sets.insert(place, (set, 1)),
        }
        self.emit(actor, EventKind::Attached { set });
        let rules = self.rules;
        for attribute in rules.attributes_of(set) {
            let base = rules.attribute(attribute).base;
            let data = self.actor_mut(actor).attribute_mut(attribute);
            *data = AttributeData { base, present: true, ..data.absent() };
            self.mark_stale(actor, attribute);
            self.mark_dependents(actor, &rules.attribute(attribute).dependents);
        }
        self.refresh();
        for attribute in rules.attributes_of(set) {
            let data = self.actor_mut(actor).attribute_mut(attribute);
            data.reported = data.current;
        }
        self.settle();
    }

    /// ATTR-6: undoes one attachment. The last removes the set without hooks.
    pub fn detach(&mut self, actor: Actor, set: AttributeSetId) {
        self.touch(actor);
        let sets = &mut self.actor_mut(actor).sets;
        let Ok(place) = sets.binary_search_by_key(&set, |entry| entry.0) else { return };
        sets[place].1 -= 1;
        if sets[place].1 > 0 {
            return;
        }
        sets.remove(place);
        self.emit(actor, EventKind::Detached { set });
        let rules = self.rules;
        for attribute in rules.attributes_of(set) {
            let data = self.actor_mut(actor).attribute_mut(attribute);
            *data = data.absent();
        }
        rules
            .attributes_of(set)
            .for_each(|attribute| self.mark_dependents(actor, &rules.attribute(attribute).dependents));
        self.settle();
    }
}
