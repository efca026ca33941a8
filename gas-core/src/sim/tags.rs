//! TAG-2: changing an actor's counts.

use super::{Checks, Sim};
use crate::event::EventKind;
use crate::id::*;
use crate::state::grow;
use crate::tag::TagCount;
use gas_schema::Sign;

impl Sim<'_> {
    /// Counts the `grants` of an effect or ability in or out. The caller settles.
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
                grow(tags);
                tags.insert(place, count);
            }
            (Err(_), false) => return,
        }
        if held != place.is_ok() {
            self.emit(actor, EventKind::TagChanged { tag, held });
            self.flag(actor, Checks::REMOVE_WHEN | Checks::ONGOING | Checks::CANCEL_WHEN | Checks::ON_TAGS);
        }
        self.touch(actor);
        self.changed(actor, &self.rules.tag_readers);
    }
}
