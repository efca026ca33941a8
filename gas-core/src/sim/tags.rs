//! Changes an actor's loose and granted tag counts (TAG-2).

use super::{Simulation, StepChecks};
use crate::event::EventKind;
use crate::id::*;
use crate::state::reserve_one;
use crate::tag::TagCount;
use gas_schema::Sign;

impl Simulation<'_> {
    /// Adds or removes the tags that an effect or ability grants. The caller settles.
    #[inline]
    pub(super) fn grant_tags(&mut self, actor: Actor, tags: &[TagId], sign: Sign) {
        for &tag in tags {
            self.count_tag(actor, tag, sign, |count| &mut count.granted);
        }
    }

    pub fn change_loose_tags(&mut self, actor: Actor, changes: impl IntoIterator<Item = (Sign, TagId)>) {
        for (sign, tag) in changes {
            self.count_tag(actor, tag, sign, |count| &mut count.loose);
        }
        self.settle();
    }

    fn count_tag(&mut self, actor: Actor, tag: TagId, sign: Sign, part: impl Fn(&mut TagCount) -> &mut u32) {
        let tags = &mut self.actor_mut(actor).tags;
        let place = tags.binary_search_by_key(&tag, |count| count.tag);
        let mut count = place.map_or(TagCount { tag, loose: 0, granted: 0 }, |place| tags[place]);
        let number = part(&mut count);
        *number = if sign == Sign::Plus { number.saturating_add(1) } else { number.saturating_sub(1) };
        let held = count.total() > 0;
        match (place, held) {
            (Ok(place), true) => tags[place] = count,
            (Ok(place), false) => drop(tags.remove(place)),
            (Err(place), true) => {
                reserve_one(tags);
                tags.insert(place, count);
            }
            (Err(_), false) => return,
        }
        if held != place.is_ok() {
            self.emit(actor, EventKind::TagChanged { tag, held });
            self.flag(
                actor,
                StepChecks::REMOVE_WHEN | StepChecks::ONGOING | StepChecks::CANCEL_WHEN | StepChecks::ON_TAGS,
            );
        }
        self.touch(actor);
        self.mark_dependents(actor, &self.rules.tag_readers);
    }
}
