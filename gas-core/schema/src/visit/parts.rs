//! Every field of the rules that holds a formula, a script, a query or a tag.

use crate::{Formula, Lifetime, Query, RuleSet, Script, Tag, Wait};

/// Where a formula or script stands, which decides what it may read and do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Place {
    /// A `[formulas]` entry or a native callback's template, which stands wherever it is used.
    Definition,
    /// `min` or `max`
    Bound,
    /// `pre_change`
    PreChange,
    /// `pre_base_change`
    PreBaseChange,
    /// `pre_execute`
    PreExecute,
    /// `post_change` or `post_base_change`
    PostChange,
    /// `post_execute`
    PostExecute,
    /// An effect's `duration`, `period`, `condition` or `chance`
    Application,
    /// A modifier of a lasting effect with no period
    LastingModifier,
    /// Any other modifier, `scoped` ones included
    Modifier,
    /// An execution's script
    Execution,
    /// An ability's `condition`
    Condition,
    /// An ability's script
    Ability,
    /// An invariant
    Invariant,
}

macro_rules! parts {
    ($(#[$meta:meta])* $parts:ident, $Part:ident $(, $mut:tt)?) => {
        /// One field of the rules, or one item of a list.
        #[derive(Debug)]
        pub enum $Part<'a> {
            /// A whole formula.
            Formula(Place, &'a $($mut)? Formula),
            /// A whole script, which may be empty.
            Script(Place, &'a $($mut)? Script),
            /// A wait that a native callback declares.
            Wait(&'a $($mut)? Wait),
            /// A query that is a field by itself.
            Query(&'a $($mut)? Query),
            /// A tag that is a field by itself, or in a list. Those of redirects are left out.
            Tag(&'a $($mut)? Tag),
        }

        $(#[$meta])*
        pub fn $parts<'a>(rules: &'a $($mut)? RuleSet, visit: &mut dyn FnMut($Part<'a>)) {
            macro_rules! each {
                ($list:expr, $item:pat => $part:expr) => {
                    IntoIterator::into_iter(&$($mut)? $list).for_each(|$item| visit($part))
                };
            }
            macro_rules! modifier {
                ($modifier:ident, $place:expr) => {
                    visit($Part::Formula($place, &$($mut)? $modifier.magnitude));
                    each!($modifier.source_tags, query => $Part::Query(query));
                    each!($modifier.target_tags, query => $Part::Query(query));
                };
            }
            each!(rules.tags, tag => $Part::Tag(tag));
            each!(rules.settings.client_events, tag => $Part::Tag(tag));
            each!(rules.formulas, (_, formula) => $Part::Formula(Place::Definition, formula));
            for set in &$($mut)? rules.attribute_sets {
                for attribute in &$($mut)? set.attributes {
                    each!(attribute.min, formula => $Part::Formula(Place::Bound, formula));
                    each!(attribute.max, formula => $Part::Formula(Place::Bound, formula));
                    each!(attribute.pre_change, formula => $Part::Formula(Place::PreChange, formula));
                    each!(attribute.pre_base_change, formula => $Part::Formula(Place::PreBaseChange, formula));
                    each!(attribute.pre_execute, formula => $Part::Formula(Place::PreExecute, formula));
                    visit($Part::Script(Place::PostChange, &$($mut)? attribute.post_change));
                    visit($Part::Script(Place::PostChange, &$($mut)? attribute.post_base_change));
                    visit($Part::Script(Place::PostExecute, &$($mut)? attribute.post_execute));
                }
            }
            each!(rules.executions, (_, script) => $Part::Script(Place::Execution, script));
            for effect in &$($mut)? rules.effects {
                let lasting = !matches!(effect.duration, Lifetime::Instant) && effect.period.is_none();
                if let Lifetime::Seconds(formula) = &$($mut)? effect.duration {
                    visit($Part::Formula(Place::Application, formula));
                }
                each!(effect.period, period => $Part::Formula(Place::Application, &$($mut)? period.seconds));
                for modifier in &$($mut)? effect.modifiers {
                    modifier!(modifier, if lasting { Place::LastingModifier } else { Place::Modifier });
                }
                for execution in &$($mut)? effect.executions {
                    for (_, modifier) in &$($mut)? execution.scoped {
                        modifier!(modifier, Place::Modifier);
                    }
                    each!(execution.tags, tag => $Part::Tag(tag));
                }
                each!(effect.tags, tag => $Part::Tag(tag));
                each!(effect.grants, tag => $Part::Tag(tag));
                each!(effect.cues, tag => $Part::Tag(tag));
                each!(effect.require, query => $Part::Query(query));
                each!(effect.ongoing, query => $Part::Query(query));
                each!(effect.remove_when, query => $Part::Query(query));
                each!(effect.removes, query => $Part::Query(query));
                each!(effect.immunity, query => $Part::Query(query));
                each!(effect.blocks, query => $Part::Query(query));
                each!(effect.condition, formula => $Part::Formula(Place::Application, formula));
                each!(effect.chance, formula => $Part::Formula(Place::Application, formula));
                for grant in &$($mut)? effect.abilities {
                    each!(grant.input, tag => $Part::Tag(tag));
                }
            }
            for ability in &$($mut)? rules.abilities {
                each!(ability.tags, tag => $Part::Tag(tag));
                each!(ability.grants, tag => $Part::Tag(tag));
                each!(ability.require, query => $Part::Query(query));
                each!(ability.cancel_when, query => $Part::Query(query));
                each!(ability.on_tags, query => $Part::Query(query));
                each!(ability.cancels, query => $Part::Query(query));
                each!(ability.blocks, query => $Part::Query(query));
                each!(ability.condition, formula => $Part::Formula(Place::Condition, formula));
                each!(ability.on_event, tag => $Part::Tag(tag));
                each!(ability.containers, (tag, _) => $Part::Tag(tag));
                visit($Part::Script(Place::Ability, &$($mut)? ability.script));
            }
            for set in &$($mut)? rules.ability_sets {
                for grant in &$($mut)? set.abilities {
                    each!(grant.input, tag => $Part::Tag(tag));
                }
            }
            for archetype in &$($mut)? rules.archetypes {
                each!(archetype.tags, tag => $Part::Tag(tag));
            }
            each!(rules.invariants, (_, formula) => $Part::Formula(Place::Invariant, formula));
            let check = &$($mut)? rules.check;
            for list in [&$($mut)? check.events, &$($mut)? check.tags, &$($mut)? check.extra_tags].into_iter().flatten() {
                each!(*list, tag => $Part::Tag(tag));
            }
            for native in &$($mut)? rules.natives {
                each!(native.reads, read => $Part::Formula(Place::Definition, &$($mut)? read.body));
                each!(native.actions, action => $Part::Script(Place::Definition, &$($mut)? action.body));
                for waits in &$($mut)? native.waits {
                    each!(waits.body, wait => $Part::Wait(wait));
                }
            }
        }
    };
}
parts!(
    /// Visits every formula, script, query and tag that is a field of the rules.
    parts,
    Part
);
parts!(
    /// Visits what `parts` does, to change it.
    parts_mut,
    PartMut,
    mut
);
