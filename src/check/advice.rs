//! Where to look for a finding's cause, and how it is usually mended.

use super::Found;
use crate::flaws::suspects::is_suspect;
use gas_schema::{FindingKind, Name, Span};

impl Found {
    /// Returns the source location of the rule that the finding names.
    pub(super) fn span(&self) -> Option<Span> {
        let (rules, named) = (&self.scenario.rules, self.finding.rule.as_str());
        let find = |names: &mut dyn Iterator<Item = &Name>| {
            Iterator::find(&mut { names }, |name| name.as_str() == named).map(Name::span)
        };
        let attribute = || {
            let all = rules.attribute_sets.iter().flat_map(|set| set.attributes.iter().map(|it| (&set.name, &it.name)));
            let mut all = all.filter(|(set, name)| name.as_str() == named || format!("{set}.{name}") == named);
            all.next().map(|(_, name)| name.span())
        };
        let effect = || find(&mut rules.effects.iter().map(|it| &it.name));
        let ability = || find(&mut rules.abilities.iter().map(|it| &it.name));
        match self.finding.kind {
            _ if self.has_generated_rules => None,
            FindingKind::Invariant => find(&mut rules.invariants.iter().map(|it| &it.0)),
            FindingKind::HiddenOverflow | FindingKind::Unspendable => attribute(),
            FindingKind::Stuck => ability(),
            FindingKind::MissingInput | FindingKind::Oscillation => effect(),
            // A warning does not say what kind of rule it names, so a name that several kinds share gets no location.
            FindingKind::NonFinite | FindingKind::Runaway => {
                let execution = find(&mut rules.executions.iter().map(|it| &it.0));
                let mut spans = [attribute(), effect(), ability(), execution].into_iter().flatten();
                spans.next().filter(|_| spans.next().is_none())
            }
            kind if is_suspect(kind) => effect().or_else(ability),
            _ => None,
        }
    }

    pub(super) fn advice(&self) -> Option<&'static str> {
        Some(match self.finding.kind {
            FindingKind::HiddenOverflow => {
                "`pre_change` limits only the current value. `min` and `max` hold the base too."
            }
            FindingKind::Unspendable => {
                "Costs and damage lower only the base. Buff the maximum, or spend the buff with `absorb`."
            }
            FindingKind::Stuck => "Check the tag, list it in `[check] events`, or add a timeout with `wait_any`.",
            FindingKind::MissingInput => "Pass the value where the effect is applied, or give `caller` a default.",
            FindingKind::NonFinite => "Look for a division by zero, a root of a negative number, or unbounded growth.",
            FindingKind::Runaway => {
                "Look for rules that set each other off, or for effects that pile up with no `stacking`."
            }
            FindingKind::Oscillation => "Its `ongoing` depends on a tag that comes and goes with the effect itself.",
            FindingKind::Divergence | FindingKind::Desync => {
                "This is a fault of the engine, not of the rules. Please report it with the saved scenario."
            }
            FindingKind::Leftover => {
                "Make the bonus a lasting modifier of the effect itself, or tie it to a tag with `remove_when`."
            }
            FindingKind::FreeGain => {
                "Take back on removal what is given, keep a price from passing 0, or read `snapshot(base(X))`."
            }
            FindingKind::Reversed => {
                "Keep the amount from passing 0 with `max(0, ...)`, bound what reduces it, or use `compound`."
            }
            FindingKind::MoreIsLess => {
                "Refuse a weaker one with `condition`, or set `duration = \"longest\"` or `period = \"keep\"` in `stacking`."
            }
            FindingKind::OrderMatters => {
                "Read `snapshot(base(X))` or a live value, or use `multiply`, in place of a snapshot of the total."
            }
            FindingKind::Unpaid => {
                "Put `commit` before the ability acts, and keep its cooldown above 0 and out of reach of `remove`."
            }
            FindingKind::WastedCost => {
                "Test it in `condition` or `require`, so that the ability is refused before it pays."
            }
            FindingKind::EndlessControl => {
                "Give the control a duration shorter than its cooldown, or follow it with an `immunity`."
            }
            FindingKind::DeathRepeats => {
                "Test that the value was above 0 before the hit, or `require` that the actor is not dead yet."
            }
            FindingKind::DeathUndone => "Refuse heals on the dead with `require`, `remove_when` or `pre_execute`.",
            FindingKind::DeathSkipped => {
                "Test for death in the attribute's own `post_change`, which every loss goes through."
            }
            FindingKind::EndlessChain => "Tag the reaction's effect, and do not react to a spec that has the tag.",
            _ => return None,
        })
    }
}
