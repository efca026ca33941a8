//! Checks of attributes, effects and abilities, field by field.

use super::names::all_finite;
use super::ranks::{Dependency, Quantity};
use super::terms::{Site, Walk};
use super::{Checked, Needs, Rules, defined, require};
use gas_schema::{Ability, Effect, Lifetime, Modifier};

impl Rules {
    /// Gives what each effect needs, and the dependencies of ATTR-2.
    pub(super) fn check_fields(&self) -> Checked<(Vec<Needs>, Vec<Dependency>)> {
        let mut dependencies = Vec::new();
        let mut walk = Walk::new(self);
        self.formulas.iter().try_for_each(|(_, formula)| walk.formula(formula, Site::Unused))?;
        self.natives.iter().try_for_each(|native| walk.native(native, Site::Unused))?;
        self.executions.iter().try_for_each(|(_, script)| walk.script(script, Site::Execution))?;
        self.invariants.iter().try_for_each(|(_, formula)| walk.formula(formula, Site::Invariant))?;
        (0..self.attributes.len()).try_for_each(|attribute| self.check_attribute(attribute, &mut dependencies))?;
        self.abilities.iter().try_for_each(|ability| self.check_ability(ability))?;
        let needs = self.effects.iter().map(|effect| self.check_effect(effect, &mut dependencies));
        Ok((needs.collect::<Checked<_>>()?, dependencies))
    }

    fn check_attribute(&self, attribute: usize, dependencies: &mut Vec<Dependency>) -> Checked {
        let rule = &self.attributes[attribute].rule;
        let (base, current) = (Quantity { attribute, base: true }, Quantity { attribute, base: false });
        all_finite([rule.base])?;
        let mut walk = Walk::new(self);
        rule.min.iter().chain(&rule.max).try_for_each(|bound| walk.formula(bound, Site::Bound))?;
        dependencies.extend(walk.live_reads.iter().map(|&read| (base, read)));
        rule.pre_change.iter().try_for_each(|hook| walk.formula(hook, Site::PreChange))?;
        dependencies.extend(walk.live_reads.iter().chain([&base]).map(|&read| (current, read)));
        rule.pre_base_change.iter().try_for_each(|hook| walk.formula(hook, Site::PreBaseChange))?;
        rule.pre_execute.iter().try_for_each(|hook| walk.formula(hook, Site::ExecuteHook))?;
        walk.script(&rule.post_change, Site::ChangeHook)?;
        walk.script(&rule.post_base_change, Site::ChangeHook)?;
        walk.script(&rule.post_execute, Site::ExecuteHook)
    }

    fn check_effect(&self, effect: &Effect, dependencies: &mut Vec<Dependency>) -> Checked<Needs> {
        require(!has_an_idle_field(effect), format_args!("a field of `{}` could never act", effect.name))?;
        self.check_tags([&effect.tags, &effect.grants, &effect.cues].into_iter().flatten())?;
        self.check_queries([&effect.require, &effect.ongoing, &effect.remove_when])?;
        self.check_queries([&effect.removes, &effect.immunity, &effect.blocks])?;
        self.check_effect_names([&effect.on_apply, &effect.on_expire, &effect.on_remove].into_iter().flatten())?;
        self.check_grants(&effect.abilities)?;
        if let Some(stacking) = &effect.stacking {
            require(stacking.limit != Some(0), "a stack's limit is 0")?;
            self.check_effect_names(&stacking.overflow)?;
        }

        let mut walk = Walk::new(self);
        let duration = if let Lifetime::Seconds(seconds) = &effect.duration { Some(seconds) } else { None };
        let period = effect.period.as_ref().map(|period| &period.seconds);
        for formula in [duration, period, effect.condition.as_ref(), effect.chance.as_ref()].into_iter().flatten() {
            walk.formula(formula, Site::Effect)?;
        }
        let site = if effect.duration != Lifetime::Instant && effect.period.is_none() {
            Site::LastingModifier
        } else if self.abilities.iter().any(|ability| ability.cost.as_ref() == Some(&effect.name)) {
            Site::CostModifier
        } else {
            Site::Modifier
        };
        for modifier in &effect.modifiers {
            walk.live_reads.clear();
            let current = Quantity { attribute: self.check_modifier(modifier, site, &mut walk)?, base: false };
            if site == Site::LastingModifier {
                dependencies.extend(walk.live_reads.iter().map(|&read| (current, read)));
            }
        }
        for execution in &effect.executions {
            self.check_tags(&execution.tags)?;
            walk.script(defined(self.execution(&execution.name), &execution.name)?, Site::Execution)?;
            for (_, modifier) in &execution.scoped {
                self.check_modifier(modifier, Site::Modifier, &mut walk)?;
            }
        }
        Ok(walk.needs)
    }

    /// Gives its attribute.
    fn check_modifier<'r>(&self, modifier: &'r Modifier, site: Site, walk: &mut Walk<'r>) -> Checked<usize> {
        require(modifier.channel <= 9, "a channel is above 9")?;
        self.check_queries([&modifier.source_tags, &modifier.target_tags])?;
        walk.formula(&modifier.magnitude, site)?;
        defined(self.attribute(&modifier.attribute), &modifier.attribute)
    }

    fn check_ability(&self, ability: &Ability) -> Checked {
        let Ability { name, cost, cooldown, containers, .. } = ability;
        self.check_tags(ability.tags.iter().chain(&ability.grants).chain(&ability.on_event))?;
        self.check_tags(containers.iter().map(|(tag, _)| tag))?;
        self.check_queries([&ability.require, &ability.cancel_when, &ability.on_tags])?;
        self.check_queries([&ability.cancels, &ability.blocks])?;
        self.check_effect_names(cost.iter().chain(cooldown).chain(&ability.on_end).chain(&ability.on_cancel))?;
        self.check_effect_names(containers.iter().flat_map(|(_, effects)| effects))?;
        let mut walk = Walk::new(self);
        ability.condition.iter().try_for_each(|condition| walk.formula(condition, Site::Condition))?;
        walk.script(&ability.script, Site::Ability)?;
        require(cost.is_none() || walk.commits, format_args!("no `commit` pays the cost of `{name}`"))?;
        let cooldown = cooldown.as_ref().and_then(|name| self.effect(name));
        let grants_a_tag = cooldown.is_none_or(|cooldown| !self.effects[cooldown].grants.is_empty());
        require(grants_a_tag, format_args!("the cooldown of `{name}` grants no tag"))
    }
}

/// The fields that `docs/formats.md` says could never act.
fn has_an_idle_field(effect: &Effect) -> bool {
    let never_executes = effect.period.is_none() && !effect.executions.is_empty();
    match effect.duration {
        Lifetime::Instant => {
            !(effect.grants.is_empty()
                && effect.period.is_none()
                && effect.ongoing.is_none()
                && effect.immunity.is_none()
                && effect.blocks.is_none()
                && effect.on_expire.is_empty()
                && effect.on_remove.is_empty()
                && effect.abilities.is_empty()
                && effect.stacking.is_none())
        }
        Lifetime::Infinite => never_executes || !effect.on_expire.is_empty(),
        Lifetime::Seconds(_) => never_executes,
    }
}
