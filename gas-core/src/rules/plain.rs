//! Finds the effects that can take the fast paths of `sim/plain_effect.rs` and `sim/plain_tick.rs`.

use super::{AttributeDef, CompiledRules, EffectDef, Lifespan, StepChecks};
use crate::id::*;
use crate::modifier::LastingModifier;
use crate::numbers::{self, Time};
use crate::tag::TagQuery;
use gas_schema::Operation;
use std::time::Duration;

/// Each immunity term is tested on every effect. Above this many no effect is plain, so loading is never quadratic.
const MOST_IMMUNITY_TERMS: usize = 512;

/// A lasting effect whose numbers are all constants, which no rule can refuse, and whose attributes have no dependents.
pub(crate) struct PlainDef {
    /// The duration, or 0 for an infinite effect.
    pub duration: Time,
    /// The duration in the form that events report.
    pub left: Option<Duration>,
    /// The modifiers as an actor keeps them, less the serial. They are in attribute order, at most one for each.
    pub modifiers: Vec<LastingModifier>,
    /// A copy of the modifier if there is just one, so that the usual case needs no pointer and no loop.
    only: Option<LastingModifier>,
    /// Whether it has tags or cues.
    pub has_grants: bool,
    /// Whether adding or removing the effect needs no timer, tag, cue or resolving.
    pub is_silent: bool,
}

/// A periodic effect that only adds a constant to an attribute with no hooks and no dependents.
#[derive(Clone, Copy)]
pub(crate) struct PlainTick {
    pub attribute: AttributeId,
    pub adds: f32,
}

impl PlainDef {
    /// Calls `change` on every modifier, and says whether it ever gave true.
    #[inline(always)]
    pub fn any_modifier(&self, mut change: impl FnMut(&LastingModifier) -> bool) -> bool {
        match &self.only {
            Some(only) => change(only),
            None => self.modifiers.iter().fold(false, |any, modifier| any | change(modifier)),
        }
    }
}

/// Marks the plain effects and ticks. It runs last, since it reads the results of the rest of compiling.
pub(super) fn find_plain_effects(rules: &mut CompiledRules) {
    if rules.has_rates {
        return;
    }
    for index in 0..rules.effects.len() {
        rules.effects[index].plain_tick = as_plain_tick(rules, &rules.effects[index]);
    }
    let immunities: Vec<&TagQuery> = rules.effects.iter().filter_map(|def| def.immunity.as_ref()).collect();
    if immunities.iter().map(|immunity| immunity.size()).sum::<usize>() > MOST_IMMUNITY_TERMS {
        return;
    }
    let can_be_immune = |def: &EffectDef| {
        immunities.iter().any(|immunity| rules.tags.passes(immunity, &def.tags.iter().chain(&def.grants).copied()))
    };
    let found: Vec<Option<PlainDef>> = (rules.effects.iter().enumerate())
        .map(|(index, def)| as_plain(rules, EffectId::new(index as u16), def).filter(|_| !can_be_immune(def)))
        .collect();
    rules.effects.iter_mut().zip(found).for_each(|(def, plain)| def.plain = plain);
}

fn as_plain(rules: &CompiledRules, effect: EffectId, def: &EffectDef) -> Option<PlainDef> {
    // The pattern has no `..`, so that a new field must be considered here.
    let EffectDef {
        lifespan,
        modifiers,
        grants,
        cues,
        period: None,
        stacking: None,
        chance: None,
        ongoing: None,
        removes: None,
        rate: None,
        cancels: None,
        is_gated: false,
        reads_source_tags: false,
        on_apply,
        on_remove,
        abilities,
        source_snapshots,
        target_snapshots,
        // `is_gated` covers these four fields.
        require: _,
        remove_when: _,
        condition: _,
        required_callers: _,
        // These fields do not matter when the host adds or removes the effect.
        executions: _,
        tags: _,
        immunity: _,
        source_immunity: _,
        ability_removal: _,
        blocks: _,
        net: _,
        on_expire: _,
        watches_source: _,
        plain: _,
        plain_tick: _,
    } = def
    else {
        return None;
    };
    let stands_alone = on_apply.is_empty()
        && on_remove.is_empty()
        && abilities.is_empty()
        && source_snapshots.is_empty()
        && target_snapshots.is_empty()
        && (grants.is_empty() || rules.tag_readers.own.is_empty());
    let duration = match lifespan {
        Lifespan::Instant => return None,
        Lifespan::Infinite => 0,
        Lifespan::Seconds(seconds) => numbers::duration(seconds.constant()?)?,
    };
    let mut kept = Vec::new();
    for (place, modifier) in modifiers.iter().enumerate() {
        if !has_no_listeners(rules.attribute(modifier.attribute)) {
            return None;
        }
        let mut lasting = modifier.lasting(Serial::default(), effect, place as u16, true);
        lasting.magnitude = modifier.magnitude.constant()?;
        kept.push(lasting);
    }
    kept.sort_unstable_by_key(LastingModifier::order);
    let only = kept.first().copied().filter(|_| kept.len() == 1);
    let left = (duration != 0).then(|| Duration::from_micros(duration));
    let has_grants = !(grants.is_empty() && cues.is_empty());
    let is_silent = duration == 0 && !has_grants && !rules.checks.has(StepChecks::ANY_CHANGE);
    (stands_alone && kept.is_sorted_by(|a, b| a.attribute < b.attribute)).then_some(PlainDef {
        duration,
        left,
        only,
        modifiers: kept,
        has_grants,
        is_silent,
    })
}

fn as_plain_tick(rules: &CompiledRules, def: &EffectDef) -> Option<PlainTick> {
    let ([modifier], [], []) = (&def.modifiers[..], &def.executions[..], &def.cues[..]) else { return None };
    let attribute = rules.attribute(modifier.attribute);
    let has_hooks = attribute.meta
        || attribute.pre_execute.is_some()
        || attribute.pre_execute_magnitude.is_some()
        || attribute.pre_base_change.is_some()
        || !(attribute.post_base_change.ops.is_empty() && attribute.post_execute.ops.is_empty());
    let only_adds = modifier.operation == Operation::Add && !modifier.is_conditional();
    let tick = PlainTick { attribute: modifier.attribute, adds: modifier.magnitude.constant()? };
    (only_adds && !has_hooks && has_no_listeners(attribute)).then_some(tick)
}

/// Whether its current value can change with no formula or hook run, and no other value moved.
fn has_no_listeners(attribute: &AttributeDef) -> bool {
    !attribute.needs_formula() && attribute.post_change.ops.is_empty() && attribute.dependents.own.is_empty()
}
