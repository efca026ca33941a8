//! Checks effects, and reports fields that could never take effect.

use super::Validator;
use super::needs::{Need, Site};
use crate::visit::FieldKind;
use crate::{AbilityGrant, AbilityRemoval, Diagnostic, Effect, Formula, Lifetime, Modifier, Name, Span, Term};

impl Validator<'_> {
    pub fn effect(&mut self, effect: &Effect, is_cost: bool) {
        self.fields(effect);
        self.warn_of_timing(effect);
        // After a parse error the period may be missing by mistake, so the stricter place is not used.
        let place = if lasts_without_period(effect) && self.is_full() {
            FieldKind::LastingModifier
        } else {
            FieldKind::Modifier
        };
        let priced = |site: Site| match is_cost && site.allows.has(Need::Random) {
            true => site.narrowed("an ability's cost", &[Need::Random]),
            false => site,
        };
        for modifier in &effect.modifiers {
            if self.modifier(modifier, priced(Site::of(place))) {
                self.warn_if_scaled_twice(effect, modifier.operation, modifier.magnitude.span);
            }
        }
        for (_, modifier) in effect.executions.iter().flat_map(|execution| &execution.scoped) {
            self.modifier(modifier, Site::of(FieldKind::Modifier));
        }
        self.grants(&effect.abilities);
        if effect.stacking.as_ref().is_some_and(|stacking| stacking.limit == Some(0)) {
            self.error(effect.name.span(), "a stack's `limit` is from 1 to 65535");
        }
        if self.is_full() {
            self.report_unused_fields(effect);
        }
    }

    fn warn_of_timing(&mut self, effect: &Effect) {
        if let Lifetime::Seconds(Formula { term: Term::Number(..=0.0), span }) = effect.duration {
            let message = "with a `duration` of 0 or less, this effect is always refused as `no-duration`";
            let help = "for an instant effect, leave `duration` out; for one with no end, write \"infinite\"";
            self.warn(span, message, help);
        }
        if let Some(Formula { term: Term::Number(..=0.0), span }) = effect.period.as_ref().map(|it| &it.seconds) {
            let message = match effect.periodic() {
                None => "as in Unreal, a `period` of 0 means that this effect is not periodic",
                Some(_) => "with a negative `period`, this effect executes every millisecond",
            };
            self.warn(*span, message, "take `period` out, or give the seconds between executions");
        }
        if let Some(Formula { term: Term::Number(..=0.0), span }) = effect.rate {
            let message = "with a `rate` of 0 or less, this effect's timers never run";
            self.warn(
                span,
                message,
                "1 is the usual speed; for an effect with no end, write `duration = \"infinite\"`",
            );
        }
    }

    /// Checks a modifier, and returns whether its magnitude reads `stacks`.
    fn modifier(&mut self, modifier: &Modifier, site: Site) -> bool {
        self.attribute(&modifier.attribute);

        if modifier.channel > 9 {
            self.error(modifier.attribute.name.span(), "a `channel` is from 0 to 9");
        }
        self.formula(&modifier.magnitude, site).needs.has(Need::Stacks)
    }

    pub fn grants(&mut self, grants: &[AbilityGrant]) {
        self.at_most(grants.len(), "grant", grants.last().map(|grant| grant.name.span()));
        grants.iter().for_each(|grant| self.number(grant.level, grant.name.span()));
    }

    pub fn key_span(&self, owner: &Name, key: &str) -> Span {
        self.keys.get(owner, key).unwrap_or(owner.span())
    }

    /// Reports a field that could never act on `kind`, such as "an instant effect".
    pub fn report_unused(&mut self, owner: &Name, key: &str, kind: &str, help: &str) {
        let message = format!("`{key}` could never act on {kind}");
        self.report(Diagnostic::error(self.key_span(owner, key), message).with_help(help));
    }

    fn report_unused_fields(&mut self, effect: &Effect) {
        let mut idle = |key: &str, is_set: bool, kind: &str, help: &str| {
            if is_set {
                self.report_unused(&effect.name, key, kind, help);
            }
        };
        if effect.duration == Lifetime::Instant {
            for (key, is_set) in [
                ("grants", !effect.grants.is_empty()),
                ("period", effect.periodic().is_some()),
                ("rate", effect.rate.is_some()),
                ("source_immunity", effect.source_immunity.is_some()),
                ("ongoing", effect.ongoing.is_some()),
                ("immunity", effect.immunity.is_some()),
                ("blocks", effect.blocks.is_some()),
                ("on_expire", !effect.on_expire.is_empty()),
                ("on_remove", !effect.on_remove.is_empty()),
                ("abilities", !effect.abilities.is_empty()),
                ("stacking", effect.stacking.is_some()),
            ] {
                idle(
                    key,
                    is_set,
                    "an instant effect",
                    &format!("give `{}` a `duration`, or take this out", effect.name),
                );
            }
        }
        let never_expires = effect.duration == Lifetime::Infinite && !effect.on_expire.is_empty();
        idle("on_expire", never_expires, "an infinite effect", "`on_remove` acts when it is removed");
        let never_executes = lasts_without_period(effect) && !effect.executions.is_empty();
        idle("executions", never_executes, "a lasting effect with no period", "add a `period`, or make it instant");
        let has_no_timer =
            effect.duration == Lifetime::Infinite && effect.periodic().is_none() && effect.rate.is_some();
        idle("rate", has_no_timer, "an infinite effect with no period", "give it a timer, or take this out");
        let grants_none = effect.abilities.is_empty() && effect.ability_removal != AbilityRemoval::Cancel;
        idle("ability_removal", grants_none, "an effect with no `abilities`", "list some, or take this out");
        let has_no_heirs = effect.abilities.is_empty() && effect.abilities_inherit;
        idle("abilities_inherit", has_no_heirs, "an effect with no `abilities`", "list some, or take this out");
    }
}

pub(super) fn lasts_without_period(effect: &Effect) -> bool {
    effect.duration != Lifetime::Instant && effect.periodic().is_none()
}
