//! Chains end by design: a reaction must not feed itself until a death stops it.
//!
//! One that only the budget stops is the finding `runaway`.

use super::{ActCause, Examiner, Play, Suspicion};
use gas_schema::{Happening, Name, Outcome};
use std::collections::BTreeMap;

/// A reaction must come this often in one step to count as a chain.
const FEWEST_LINKS: usize = 4;

pub(super) fn judge(examiner: &Examiner<'_>, play: &Play) -> Option<Suspicion> {
    play.outcomes.iter().enumerate().find_map(|(place, Outcome { trace, .. })| {
        let (victim, attribute) = trace.iter().rev().find_map(|entry| match &entry.happening {
            Happening::PostChange { attribute, old, new }
                if *old > 0.0 && *new <= 0.0 && !examiner.rules.is_meta(attribute) =>
            {
                Some((entry.actor, attribute))
            }
            _ => None,
        })?;
        let is_reaction = |ability: &Name| examiner.rules.ability(ability).is_some_and(crate::index::is_passive);
        let (mut reactions, mut direct) = (BTreeMap::<&Name, usize>::new(), 0);
        for act in play.acts.iter().filter(|act| act.outcome == place && act.executed.is_some()) {
            match &act.cause {
                ActCause::Queued => *reactions.entry(&act.effect).or_default() += 1,
                ActCause::Ability(ability) if is_reaction(ability) => *reactions.entry(&act.effect).or_default() += 1,
                _ => direct += 1,
            }
        }
        // Each of many direct hits or removals may rightly set off a reaction or two.
        direct += trace.iter().filter(|entry| matches!(entry.happening, Happening::Removed { .. })).count();
        let (effect, links) = reactions
            .into_iter()
            .max_by_key(|(_, links)| *links)
            .filter(|(_, links)| *links >= FEWEST_LINKS.max(2 * direct + 1))?;
        let strikes =
            |actor| play.acts.iter().any(|act| act.outcome == place && act.effect == *effect && act.target == actor);
        let detail = format!(
            "one step sets it off {links} times, and it stops only when {}'s {} reaches 0",
            play.who(victim),
            examiner.rules.short_name(attribute)
        );
        strikes(victim).then(|| Suspicion { rule: effect.clone(), detail, involved: Vec::new(), play: play.clone() })
    })
}
