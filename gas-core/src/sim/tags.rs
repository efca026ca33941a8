//! Changes an actor's loose and granted tag counts (TAG-2).

use super::Simulation;
use crate::event::EventKind;
use crate::id::*;
use crate::state::{discard, insert};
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

    #[inline(never)]
    fn count_tag(&mut self, actor: Actor, tag: TagId, sign: Sign, part: impl Fn(&mut TagCount) -> &mut u32) {
        let data = &mut self.state.actors[actor.slot()];
        let place = data.tags.iter().take_while(|count| count.tag < tag).count();
        let now_held = match data.tags.get_mut(place).filter(|count| count.tag == tag) {
            Some(count) => {
                let number = part(count);
                *number = if sign == Sign::Plus { number.saturating_add(1) } else { number.saturating_sub(1) };
                (count.total() == 0).then(|| {
                    discard(&mut data.tags, place);
                    false
                })
            }
            None if sign == Sign::Plus => {
                let mut count = TagCount { tag, loose: 0, granted: 0 };
                *part(&mut count) = 1;
                insert(&mut data.tags, place, count);
                Some(true)
            }
            None => return,
        };
        self.work.touch(data);
        if let Some(held) = now_held {
            self.emit(actor, EventKind::TagChanged { tag, held });
            self.flag(actor, self.rules.checks_by_tag[tag.index()]);
        }
        self.mark_dependents(actor, &self.rules.tag_readers);
    }
}
