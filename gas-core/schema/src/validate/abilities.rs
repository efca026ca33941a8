//! Checks abilities, and reports fields that could never take effect.

use super::Validator;
use super::needs::{Need, Needs, Site};
use crate::visit::{DefinitionKind, FieldKind};
use crate::{Ability, Diagnostic, Group, Instances, Lifetime};

impl Validator<'_> {
    pub fn ability(&mut self, ability: &Ability) {
        self.fields(ability);
        self.distinct("caller value", "given", ability.callers.iter().map(|(name, _)| (name, name.span())));
        let earlier = self.found.len();
        let needs = self.script(&ability.script, Site::of(FieldKind::Ability)).needs;
        if !self.is_full() {
            return;
        }
        if !self.found[earlier..].iter().any(Diagnostic::is_error) {
            self.commits(ability, needs);
        }
        self.cooldown(ability);
        for (key, is_set) in [
            ("cancel_when", ability.cancel_when.is_some()),
            ("instances", ability.instances == Instances::Retrigger),
            ("group", ability.group == Group::Replaceable),
        ] {
            if is_set && !ability.cancellable {
                let help = "take this out, or `cancellable = false`";
                self.report_unused(&ability.name, key, "an ability that cannot be cancelled", help);
            }
        }
    }

    fn commits(&mut self, ability: &Ability, needs: Needs) {
        if let Some(cost) = ability.cost.as_ref().filter(|_| !needs.has(Need::Commit) && !needs.has(Need::CommitCost)) {
            let error = Diagnostic::error(cost.span(), format!("no `commit` pays the `cost` of `{}`", ability.name));
            self.report(error.with_help("add `commit` or `commit_cost` to its script"));
        }
        for (need, key, effect) in
            [(Need::CommitCost, "cost", &ability.cost), (Need::CommitCooldown, "cooldown", &ability.cooldown)]
        {
            if needs.has(need) && effect.is_none() {
                let message = format!("`{}` has no `{key}`, so its {need} does nothing", ability.name);
                self.warn(self.key_span(&ability.name, "script"), message, format!("give it a `{key}`"));
            }
        }
    }

    fn cooldown(&mut self, ability: &Ability) {
        let (rules, has_tags) = (self.rules, !ability.cooldown_tags.is_empty());
        let Some(cooldown) = &ability.cooldown else {
            if has_tags {
                let help = "name an effect with a `duration` as its `cooldown`";
                self.report_unused(&ability.name, "cooldown_tags", "an ability with no `cooldown`", help);
            }
            return;
        };
        let Some(effect) = self.index.place(DefinitionKind::Effect, cooldown).map(|it| &rules.effects[it]) else {
            return;
        };
        if has_tags && effect.duration == Lifetime::Instant {
            let help = format!("give `{cooldown}` a `duration`");
            self.report_unused(&ability.name, "cooldown_tags", "an instant `cooldown`", &help);
        } else if !has_tags && effect.grants.is_empty() {
            let message =
                format!("the `cooldown` effect `{cooldown}` grants no tag, so it could never refuse anything");
            let help = "give it a `duration` and `grants`, or give the ability `cooldown_tags`";
            self.report(Diagnostic::error(cooldown.span(), message).with_help(help));
        }
    }
}
