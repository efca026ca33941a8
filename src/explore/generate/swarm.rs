//! Swarm testing: each case switches some features off and weights the rest, so that rare ones occur together.

use super::{Focus, byte_choices::RuleChoiceBytes};
use Feature::*;

macro_rules! features {
    ($($feature:ident),+ $(,)?) => {
        /// Something that rules may use, or a way in which loose rules may be wrong.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(super) enum Feature { $($feature),+ }

        const ALL: &[Feature] = &[$(Feature::$feature),+];
    };
}

features! {
    // Formulas
    Arithmetic, LiveReads, Snapshots, Callers, TagReads, EffectReads, Random, Curves, NamedFormulas, Natives, Edges,
    OddTimes, OddTags,
    // Attributes
    Sets, Bounds, Policies, PreHooks, PostHooks, Meta, Absorb, Levels,
    // Effects
    Channels, Conditional, Executions, Periods, Stacking, Grants, Ongoing, Gates, Removal, Immunity, Chains, Cues, Rates,
    // Scripts
    Branches, Applies, Edits, Events, Loops,
    // Abilities
    Costs, Cooldowns, AbilityGates, Interrupts, Groups, Instances, Passives, Held, Containers, Holds, Launches,
    Montages, InputWaits, Untils, Repeats, EffectGrants,
    // The rest
    Archetypes, Kits, ServerOnly, Replication, Withholding, Limits, Declarations,
    // Flaws
    Cycles, UnknownNames, Misplaced, DeadFields, Duplicates,
}

const FLAWS: &[Feature] = &[Cycles, UnknownNames, Misplaced, DeadFields, Duplicates];
const NUMBERS: &[Feature] =
    &[Arithmetic, LiveReads, Snapshots, Callers, Curves, NamedFormulas, Edges, Bounds, Policies];

/// The weight of each feature in one case: 0 is off, and 2 is usual.
pub(super) struct Swarm([u8; ALL.len()]);

impl Swarm {
    pub fn draw(random: &mut RuleChoiceBytes, focus: Focus) -> Self {
        let share_on = random.pick(&[30, 45, 60, 60, 75, 95]);
        let mut weights = [0; ALL.len()];
        for &feature in ALL.iter().filter(|&&feature| allows(focus, feature)) {
            let share_on = if is_disruptive(feature) { share_on / 2 } else { share_on };
            let (on, weight) = (random.chance(share_on), random.pick(&[2, 1, 2, 3, 4]));
            weights[feature as usize] = if on || needs(focus, feature) { weight } else { 0 };
        }
        Self(weights)
    }

    pub fn everything(focus: Focus) -> Self {
        Self(std::array::from_fn(|place| 2 * u8::from(allows(focus, ALL[place]))))
    }

    pub fn weight(&self, feature: Feature) -> u32 {
        self.0[feature as usize].into()
    }

    pub fn has(&self, feature: Feature) -> bool {
        self.weight(feature) > 0
    }
}

fn allows(focus: Focus, feature: Feature) -> bool {
    let among = |features: &[Feature]| NUMBERS.contains(&feature) || features.contains(&feature);
    match focus {
        Focus::Aggregator => among(&[Channels, Conditional, Executions, Stacking, Grants, Ongoing, TagReads, Sets]),
        Focus::Stacking => among(&[
            Stacking,
            Periods,
            Executions,
            Grants,
            Ongoing,
            Removal,
            Chains,
            Cues,
            OddTimes,
            EffectReads,
            PostHooks,
            Edits,
            Applies,
            Absorb,
            Limits,
            Rates,
        ]),
        Focus::BaseAndCurrent => {
            among(&[Sets, PreHooks, PostHooks, Meta, Absorb, Levels, Periods, Channels, Archetypes, Branches, Stacking])
        }
        Focus::Effects => !FLAWS.contains(&feature) && !matches!(feature, Events | Kits | EffectGrants),
        Focus::Abilities | Focus::Prediction | Focus::Everything => !FLAWS.contains(&feature),
        Focus::Loose => true,
    }
}

fn needs(focus: Focus, feature: Feature) -> bool {
    match focus {
        Focus::Stacking => feature == Stacking,
        Focus::Abilities => feature == Applies,
        Focus::Prediction => matches!(feature, Applies | Costs | Cooldowns | AbilityGates | Grants | Cues),
        Focus::Loose => matches!(feature, Cycles | LiveReads),
        _ => false,
    }
}

/// Whether a feature tends to hide the others, by making every value the largest `f32` or every step a runaway.
fn is_disruptive(feature: Feature) -> bool {
    matches!(feature, Edges | OddTimes | Loops | Limits | Withholding | Natives | Declarations)
        || FLAWS.contains(&feature)
}
