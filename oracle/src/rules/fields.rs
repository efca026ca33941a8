//! Checks of attributes, effects and abilities, field by field.

use super::names::all_finite;
use super::ranks::{Dependency, Quantity};
use super::terms::{Site, Walk};
use super::{Checked, Needs, Rules, defined, require};
use gas_schema::{Ability, Attribute, Effect, ExecutionUse, Lifetime, Modifier, Period, Stacking};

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
        #[rustfmt::skip]
        let Attribute {
            name: _, base: declared_base, meta: _, initial_only: _, min, max, overrides: _, reductions: _,
            pre_change, pre_base_change, pre_execute, post_change, post_base_change, post_execute,
        } = &self.attributes[attribute].rule;
        let (base, current) = (Quantity { attribute, base: true }, Quantity { attribute, base: false });
        all_finite([*declared_base])?;
        let mut walk = Walk::new(self);
        min.iter().chain(max).try_for_each(|bound| walk.formula(bound, Site::Bound))?;
        dependencies.extend(walk.live_reads.iter().map(|&read| (base, read)));
        pre_change.iter().try_for_each(|hook| walk.formula(hook, Site::PreChange))?;
        dependencies.extend(walk.live_reads.iter().chain([&base]).map(|&read| (current, read)));
        pre_base_change.iter().try_for_each(|hook| walk.formula(hook, Site::PreBaseChange))?;
        pre_execute.iter().try_for_each(|hook| walk.formula(hook, Site::ExecuteHook))?;
        walk.script(post_change, Site::ChangeHook)?;
        walk.script(post_base_change, Site::ChangeHook)?;
        walk.script(post_execute, Site::ExecuteHook)
    }

    fn check_effect(&self, effect: &Effect, dependencies: &mut Vec<Dependency>) -> Checked<Needs> {
        #[rustfmt::skip]
        let Effect {
            name, duration, period, modifiers, executions, tags, grants, cues, require: required, ongoing, remove_when,
            removes, immunity, blocks, condition, chance, net: _, on_apply, on_expire, on_remove, abilities, stacking,
        } = effect;
        // `docs/formats.md` lists the fields that could never act under each kind of duration.
        let every_field_can_act = match duration {
            Lifetime::Instant => {
                [ongoing, immunity, blocks].into_iter().all(Option::is_none)
                    && [on_expire, on_remove].into_iter().all(Vec::is_empty)
                    && grants.is_empty()
                    && abilities.is_empty()
                    && period.is_none()
                    && stacking.is_none()
            }
            Lifetime::Infinite => (period.is_some() || executions.is_empty()) && on_expire.is_empty(),
            Lifetime::Seconds(_) => period.is_some() || executions.is_empty(),
        };
        require(every_field_can_act, format_args!("a field of `{name}` could never act"))?;
        self.check_tags([tags, grants, cues].into_iter().flatten())?;
        self.check_queries([required, ongoing, remove_when, removes, immunity, blocks])?;
        self.check_effect_names([on_apply, on_expire, on_remove].into_iter().flatten())?;
        self.check_grants(abilities)?;
        if let Some(Stacking { by: _, limit, duration: _, period: _, expiry: _, at_limit: _, overflow, scale: _ }) =
            stacking
        {
            require(*limit != Some(0), "a stack's limit is 0")?;
            self.check_effect_names(overflow)?;
        }

        let mut walk = Walk::new(self);
        let seconds = if let Lifetime::Seconds(seconds) = duration { Some(seconds) } else { None };
        let period = period.as_ref().map(|Period { seconds, execute_on_apply: _, on_resume: _ }| seconds);
        for formula in [seconds, period, condition.as_ref(), chance.as_ref()].into_iter().flatten() {
            walk.formula(formula, Site::Effect)?;
        }
        let site = if *duration != Lifetime::Instant && period.is_none() {
            Site::LastingModifier
        } else if self.abilities.iter().any(|ability| ability.cost.as_ref() == Some(name)) {
            Site::CostModifier
        } else {
            Site::Modifier
        };
        for modifier in modifiers {
            walk.live_reads.clear();
            let current = Quantity { attribute: self.check_modifier(modifier, site, &mut walk)?, base: false };
            if site == Site::LastingModifier {
                dependencies.extend(walk.live_reads.iter().map(|&read| (current, read)));
            }
        }
        for ExecutionUse { name, scoped, tags } in executions {
            self.check_tags(tags)?;
            walk.script(defined(self.execution(name), name)?, Site::Execution)?;
            for (_, modifier) in scoped {
                self.check_modifier(modifier, Site::Modifier, &mut walk)?;
            }
        }
        Ok(walk.needs)
    }

    /// Gives its attribute.
    fn check_modifier<'r>(&self, modifier: &'r Modifier, site: Site, walk: &mut Walk<'r>) -> Checked<usize> {
        let Modifier { attribute, operation: _, magnitude, channel, source_tags, target_tags } = modifier;
        require(*channel <= 9, "a channel is above 9")?;
        self.check_queries([source_tags, target_tags])?;
        walk.formula(magnitude, site)?;
        defined(self.attribute(attribute), attribute)
    }

    fn check_ability(&self, ability: &Ability) -> Checked {
        #[rustfmt::skip]
        let Ability {
            name, tags, grants, require: required, cancel_when, on_tags, cancels, blocks, condition, cost, cooldown,
            on_end, on_cancel, on_event, containers, activation: _, instances: _, group: _, net: _, script,
        } = ability;
        self.check_tags(tags.iter().chain(grants).chain(on_event))?;
        self.check_tags(containers.iter().map(|(tag, _)| tag))?;
        self.check_queries([required, cancel_when, on_tags, cancels, blocks])?;
        self.check_effect_names(cost.iter().chain(cooldown).chain(on_end).chain(on_cancel))?;
        self.check_effect_names(containers.iter().flat_map(|(_, effects)| effects))?;
        let mut walk = Walk::new(self);
        condition.iter().try_for_each(|condition| walk.formula(condition, Site::Condition))?;
        walk.script(script, Site::Ability)?;
        require(cost.is_none() || walk.commits, format_args!("no `commit` pays the cost of `{name}`"))?;
        let cooldown = cooldown.as_ref().and_then(|name| self.effect(name));
        let grants_a_tag = cooldown.is_none_or(|cooldown| !self.effects[cooldown].grants.is_empty());
        require(grants_a_tag, format_args!("the cooldown of `{name}` grants no tag"))
    }
}
