//! Finds the effects that can take the shortcuts of `sim/plain.rs` and `sim/plain_tick.rs`.

use super::defs::{AttributeDef, Compiled, EffectDef, Lifespan};
use crate::id::*;
use crate::num::{self, Time};
use crate::sim::Checks;
use crate::state::Lasting;
use crate::tag::Test;
use gas_schema::Operation;
use std::time::Duration;

/// Each is tried on every effect. With more, no effect is plain, so that loading is never quadratic.
const MOST_IMMUNITY_TERMS: usize = 512;

/// A lasting effect whose numbers are all constants, which nothing can refuse, and whose attributes nothing follows.
pub(crate) struct PlainDef {
    /// 0 for an infinite effect.
    pub duration: Time,
    /// The same, as events tell it.
    pub left: Option<Duration>,
    /// As an actor keeps them, but for the serial. In attribute order, one to an attribute.
    pub modifiers: Vec<Lasting>,
    /// The same again if there is just one, as is usual, so that it takes no pointer and no loop.
    only: Option<Lasting>,
    /// Whether it has tags or cues.
    pub shows: bool,
    /// Whether nothing in the rules needs to know that it came or went.
    pub is_silent: bool,
}

/// A periodic effect that only adds a constant to an attribute which has no hooks, and which nothing follows.
#[derive(Clone, Copy)]
pub(crate) struct PlainTick {
    pub attribute: AttributeId,
    pub adds: f32,
}

impl PlainDef {
    /// Calls `change` on every modifier, and says whether it ever gave true.
    #[inline(always)]
    pub fn any_modifier(&self, mut change: impl FnMut(&Lasting) -> bool) -> bool {
        match &self.only {
            Some(only) => change(only),
            None => self.modifiers.iter().fold(false, |any, modifier| any | change(modifier)),
        }
    }
}

/// Comes last, since it reads what the rest of compiling found out.
pub(super) fn find_plain_effects(rules: &mut Compiled) {
    for index in 0..rules.effects.len() {
        rules.effects[index].plain_tick = as_plain_tick(rules, &rules.effects[index]);
    }
    let immunities: Vec<&Test> = rules.effects.iter().filter_map(|def| def.immunity.as_ref()).collect();
    if immunities.iter().map(|immunity| immunity.size()).sum::<usize>() > MOST_IMMUNITY_TERMS {
        return;
    }
    let is_repelled = |def: &EffectDef| {
        immunities.iter().any(|immunity| rules.tags.passes(immunity, &def.tags.iter().chain(&def.grants).copied()))
    };
    let found: Vec<Option<PlainDef>> = (rules.effects.iter().enumerate())
        .map(|(index, def)| as_plain(rules, EffectId::new(index as u16), def).filter(|_| !is_repelled(def)))
        .collect();
    rules.effects.iter_mut().zip(found).for_each(|(def, plain)| def.plain = plain);
}

fn as_plain(rules: &Compiled, effect: EffectId, def: &EffectDef) -> Option<PlainDef> {
    // No `..`, so that a new field must be judged here.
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
        is_gated: false,
        reads_source_tags: false,
        on_apply,
        on_remove,
        abilities,
        source_snapshots,
        target_snapshots,
        // `is_gated` speaks for these.
        require: _,
        remove_when: _,
        condition: _,
        required_callers: _,
        // These play no part in a host's adding or removing it.
        executions: _,
        tags: _,
        immunity: _,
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
        Lifespan::Seconds(seconds) => num::duration(seconds.constant()?)?,
    };
    let mut kept = Vec::new();
    for (place, modifier) in modifiers.iter().enumerate() {
        if !is_quiet(rules.attribute(modifier.attribute)) {
            return None;
        }
        let mut lasting = Lasting::new(Serial::default(), effect, place as u16, modifier, true);
        lasting.magnitude = modifier.magnitude.constant()?;
        kept.push(lasting);
    }
    kept.sort_unstable_by_key(Lasting::order);
    let only = kept.first().copied().filter(|_| kept.len() == 1);
    let left = (duration != 0).then(|| Duration::from_micros(duration));
    let shows = !(grants.is_empty() && cues.is_empty());
    let is_silent = duration == 0 && !shows && !rules.checks.has(Checks::ANY_CHANGE);
    (stands_alone && kept.is_sorted_by(|a, b| a.attribute < b.attribute)).then_some(PlainDef {
        duration,
        left,
        only,
        modifiers: kept,
        shows,
        is_silent,
    })
}

fn as_plain_tick(rules: &Compiled, def: &EffectDef) -> Option<PlainTick> {
    let ([modifier], [], []) = (&def.modifiers[..], &def.executions[..], &def.cues[..]) else { return None };
    let attribute = rules.attribute(modifier.attribute);
    let has_hooks = attribute.meta
        || attribute.pre_execute.is_some()
        || attribute.pre_base_change.is_some()
        || !(attribute.post_base_change.ops.is_empty() && attribute.post_execute.ops.is_empty());
    let only_adds = modifier.operation == Operation::Add && !modifier.is_conditional();
    let tick = PlainTick { attribute: modifier.attribute, adds: modifier.magnitude.constant()? };
    (only_adds && !has_hooks && is_quiet(attribute)).then_some(tick)
}

/// Whether its current value can change with no formula or hook run, and no other value moved.
fn is_quiet(attribute: &AttributeDef) -> bool {
    !attribute.needs_formula() && attribute.post_change.ops.is_empty() && attribute.dependents.own.is_empty()
}
