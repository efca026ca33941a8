//! Which items of STEP-1 a set of rules, or one actor, can need.

use super::{AbilityDef, CompiledRules, EffectDef};
use crate::tag::TagQuery;
use gas_schema::Activation;

/// A bit set of the items of STEP-1 that may apply to an actor, so that resolving looks only where something changed.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct StepChecks(u8);

impl StepChecks {
    pub const NONE: Self = Self(0);
    pub const SPENT: Self = Self(1);
    pub const REMOVE_WHEN: Self = Self(1 << 1);
    pub const ONGOING: Self = Self(1 << 2);
    pub const EFFECT_GRANTS: Self = Self(1 << 3);
    pub const CANCEL_WHEN: Self = Self(1 << 4);
    pub const UNTIL: Self = Self(1 << 5);
    pub const ON_TAGS: Self = Self(1 << 6);
    pub const HELD: Self = Self(1 << 7);
    /// The checks that any change to an actor raises.
    pub const ANY_CHANGE: Self = Self(Self::UNTIL.0 | Self::HELD.0);
    pub const ALL: Self = Self(u8::MAX);

    fn needed(needs: impl IntoIterator<Item = (Self, bool)>) -> Self {
        needs.into_iter().filter(|(_, needed)| *needed).fold(Self::NONE, |all, (check, _)| all | check)
    }

    #[inline]
    pub fn only(self, kept: Self) -> Self {
        Self(self.0 & kept.0)
    }

    #[inline]
    pub fn without(self, done: Self) -> Self {
        Self(self.0 & !done.0)
    }

    /// Whether it has any of `wanted`.
    #[inline]
    pub fn has(self, wanted: Self) -> bool {
        self.0 & wanted.0 != 0
    }
}

impl std::ops::BitOr for StepChecks {
    type Output = Self;

    #[inline]
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

pub(super) fn needed_checks(rules: &CompiledRules) -> StepChecks {
    let effects = |test: fn(&EffectDef) -> bool| rules.effects.iter().any(test);
    let abilities = |test: fn(&AbilityDef) -> bool| rules.abilities.iter().any(test);
    let needs = [
        (StepChecks::SPENT, true),
        (StepChecks::REMOVE_WHEN, effects(|effect| effect.remove_when.is_some())),
        (StepChecks::ONGOING, effects(|effect| effect.ongoing.is_some())),
        (StepChecks::EFFECT_GRANTS, effects(|effect| !effect.abilities.is_empty())),
        (StepChecks::CANCEL_WHEN, abilities(|ability| ability.cancel_when.is_some())),
        (StepChecks::UNTIL, abilities(|ability| ability.waits_until)),
        (StepChecks::ON_TAGS, abilities(|ability| ability.on_tags.is_some())),
        (StepChecks::HELD, abilities(|ability| ability.activation == Activation::Held)),
    ];
    StepChecks::needed(needs)
}

/// Gives for each tag the checks whose queries read it, so that a tag such as a cooldown's raises none.
pub(super) fn checks_by_tag(rules: &CompiledRules) -> Vec<StepChecks> {
    let effects = |query: fn(&EffectDef) -> &Option<TagQuery>| rules.tags.read_by(rules.effects.iter().flat_map(query));
    let abilities =
        |query: fn(&AbilityDef) -> &Option<TagQuery>| rules.tags.read_by(rules.abilities.iter().flat_map(query));
    let reads = [
        (StepChecks::REMOVE_WHEN, effects(|effect| &effect.remove_when)),
        (StepChecks::ONGOING, effects(|effect| &effect.ongoing)),
        (StepChecks::CANCEL_WHEN, abilities(|ability| &ability.cancel_when)),
        (StepChecks::ON_TAGS, abilities(|ability| &ability.on_tags)),
    ];
    let of_tag = |tag: usize| StepChecks::needed(reads.iter().map(|(check, is_read)| (*check, is_read[tag])));
    (0..rules.tags.tags.len()).map(of_tag).collect()
}
