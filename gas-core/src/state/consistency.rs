//! Assertions, for debug builds, that the indexes, caches and timers agree with the state that they are derived from.

use super::{ActorData, LastingModifier, ModifierKinds, NetRole, Reference, SlotState, State, range_of};
use crate::id::*;
use crate::numbers::NEVER;
use crate::rules::CompiledRules;
use std::collections::{BTreeMap, BTreeSet};

impl ActorData {
    /// Checks what one actor keeps about itself. It does not allocate, since it runs after every step.
    pub fn assert_consistent(&self, rules: &CompiledRules, role: NetRole) {
        if self.life != SlotState::Simulated {
            return;
        }
        assert!(self.effects.is_sorted_by(|a, b| a.serial < b.serial), "the effects are not oldest first");
        assert!(self.tags.is_sorted_by(|a, b| a.tag < b.tag), "the tags are not sorted");
        assert!(self.modifiers.is_sorted_by_key(LastingModifier::order), "the modifiers are not sorted");
        let declared = self.effects.iter().map(|effect| {
            rules.effect(effect.spec.effect).lasting_modifiers().len() + effect.spec.lasting_added(rules).count()
        });
        assert_eq!(self.modifiers.len(), declared.sum::<usize>(), "the modifiers are not those of the effects");
        for (attribute, values) in self.present() {
            assert!(!values.stale && values.reported == values.current, "a change is not settled");
            let (modifiers, mut sum) = (&self.modifiers[range_of(&self.modifiers, attribute)], 0.0);
            assert_eq!(modifiers.is_empty(), values.modifier_kinds == ModifierKinds::None, "modifiers are overlooked");
            for modifier in modifiers.iter().filter(|_| values.modifier_kinds == ModifierKinds::Adds) {
                sum += modifier.summand();
                assert_eq!(ModifierKinds::of(modifier), ModifierKinds::Adds, "a modifier is taken for an `add`");
                assert!(modifier.sum == sum || sum.is_nan(), "a running sum is out of date");
            }
            let is_summed = values.modifier_kinds == ModifierKinds::Adds;
            assert!(!is_summed || values.modifier_sum == sum || sum.is_nan(), "an attribute's sum is out of date");
        }
        assert!(self.next_check <= self.first_due(rules, role), "a timer is due before its actor is looked at");
        assert!(self.is_tick_cache_current(rules, role), "the tick cache is out of date");
    }
}

impl State {
    /// Checks every actor, and the world's timer queue, reference counts, watchers and free slots.
    pub fn assert_consistent(&self, rules: &CompiledRules) {
        let queued: BTreeSet<_> =
            self.timer_queue.iter().map(|next_check| (next_check.time(), next_check.actor())).collect();
        let (mut references, mut watchers) = (BTreeMap::<Actor, u32>::new(), BTreeMap::<(usize, Actor), u32>::new());
        let by_host = self.specs.values().map(|spec| Reference::unwatched(spec.source));
        for Reference { to, watcher } in self.actors.iter().flat_map(|data| data.references_made(rules)).chain(by_host)
        {
            *references.entry(to).or_default() += 1;
            watcher.into_iter().for_each(|watcher| *watchers.entry((to.slot(), watcher)).or_default() += 1);
        }
        for (slot, data) in self.actors.iter().enumerate() {
            data.assert_consistent(rules, self.role);
            assert!(
                data.next_check == NEVER || queued.contains(&(data.next_check, data.id)),
                "a timer is not in the queue"
            );
            // A handle that names nobody has the id of every vacant slot, and is not counted.
            let counted = references.get(&data.id).filter(|_| data.life != SlotState::Vacant);
            assert_eq!(data.references, counted.copied().unwrap_or(0), "references are miscounted");
            let is_counted = |&(watcher, count): &(Actor, u32)| watchers.remove(&(slot, watcher)) == Some(count);
            assert!(data.watchers.iter().all(is_counted), "watchers are miscounted");
        }
        assert!(watchers.keys().all(|&(slot, _)| slot >= self.actors.len()), "a watcher is not listed");
        let vacant = self.actors.iter().filter(|data| data.life == SlotState::Vacant);
        assert_eq!(self.vacant.len(), vacant.count(), "the free slots are miscounted");
    }
}
