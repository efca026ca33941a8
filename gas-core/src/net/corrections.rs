//! Tells whether an update has corrected what a view showed (NET-9).

use crate::difference::changes;
use crate::id::*;
use crate::state::ActorData;

/// NET-9: whether an owned actor was corrected. An actor that is not in the view is compared as an empty one.
pub(super) fn is_corrected(old: &ActorData, new: &ActorData) -> bool {
    fn values(data: &ActorData) -> impl Iterator<Item = (AttributeId, f32, f32)> {
        data.present().map(|(attribute, values)| (attribute, values.base, values.current))
    }
    fn tags(data: &ActorData) -> impl Iterator<Item = (TagId, u32)> {
        data.tags.iter().map(|count| (count.tag, count.total()))
    }
    !values(old).eq(values(new))
        || !tags(old).eq(tags(new))
        || !changes([old, new].map(|data| data.effects.iter().map(|effect| (effect.spec.effect, effect.count.into()))))
            .is_empty()
        || !changes([old, new].map(|data| data.kit().running.iter().map(|run| (run.ability, 1)))).is_empty()
}
