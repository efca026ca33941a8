//! Checks attributes, effects and abilities. Patterns name every field, so a new field must be considered here.

use super::names::{all_finite, each_once};
use super::ranks::{Dependency, DependencyNode};
use super::terms::{FormulaSite, RuleWalker};
use super::{Checked, EffectNeeds, Rules, defined, require};
use gas_schema::{
    Ability, AbilityRemoval, Attribute, Effect, ExecutionUse, Group, Instances, Lifetime, Modifier, Period, Stacking,
};

impl Rules {
    /// Returns what each effect needs, and the dependencies of ATTR-2.
    pub(super) fn check_fields(&self) -> Checked<(Vec<EffectNeeds>, Vec<Dependency>)> {
        let mut dependencies = Vec::new();
        let mut walker = RuleWalker::new(self);
        self.formulas.iter().try_for_each(|(_, formula)| walker.formula(formula, FormulaSite::Unused))?;
        self.natives.iter().try_for_each(|native| walker.native(native, FormulaSite::Unused))?;
        self.executions.iter().try_for_each(|(_, script)| walker.script(script, FormulaSite::Execution))?;
        self.invariants.iter().try_for_each(|(_, formula)| walker.formula(formula, FormulaSite::Invariant))?;
        (0..self.attributes.len()).try_for_each(|attribute| self.check_attribute(attribute, &mut dependencies))?;
        self.abilities.iter().try_for_each(|ability| self.check_ability(ability))?;
        let needs = self.effects.iter().map(|effect| self.check_effect(effect, &mut dependencies));
        Ok((needs.collect::<Checked<_>>()?, dependencies))
    }

    fn check_attribute(&self, attribute: usize, dependencies: &mut Vec<Dependency>) -> Checked {
        #[rustfmt::skip]
        let Attribute {
            name: _, base: declared_base, meta: _, initial_only: _, min, max, overrides: _, reductions: _,
            pre_change, pre_base_change, pre_execute_magnitude, pre_execute, post_change, post_base_change,
            post_execute, replicate: _, data: _,
        } = &self.attributes[attribute].rule;
        let (base, current) = (DependencyNode { attribute, base: true }, DependencyNode { attribute, base: false });
        all_finite([*declared_base])?;
        let mut walker = RuleWalker::new(self);
        min.iter().chain(max).try_for_each(|bound| walker.formula(bound, FormulaSite::Bound))?;
        dependencies.extend(walker.live_reads.iter().map(|&read| (base, read)));
        pre_change.iter().try_for_each(|hook| walker.formula(hook, FormulaSite::PreChange))?;
        dependencies.extend(walker.live_reads.iter().chain([&base]).map(|&read| (current, read)));
        pre_base_change.iter().try_for_each(|hook| walker.formula(hook, FormulaSite::PreBaseChange))?;
        pre_execute_magnitude
            .iter()
            .chain(pre_execute)
            .try_for_each(|hook| walker.formula(hook, FormulaSite::ExecuteHook))?;
        walker.script(post_change, FormulaSite::ChangeHook)?;
        walker.script(post_base_change, FormulaSite::ChangeHook)?;
        walker.script(post_execute, FormulaSite::ExecuteHook)
    }

    fn check_effect(&self, effect: &Effect, dependencies: &mut Vec<Dependency>) -> Checked<EffectNeeds> {
        #[rustfmt::skip]
        let Effect {
            name, duration, period, modifiers, executions, tags, grants, cues, require: required, ongoing, remove_when,
            removes, immunity, blocks, condition, chance, net: _, on_apply, on_expire, on_remove, abilities, stacking,
            rate, source_immunity, cancels, ability_removal, abilities_inherit, data: _,
        } = effect;
        // `docs/formats.md` lists the fields that could never act under each kind of duration.
        let every_field_can_act = match duration {
            Lifetime::Instant => {
                [ongoing, immunity, source_immunity, blocks].into_iter().all(Option::is_none)
                    && [on_expire, on_remove].into_iter().all(Vec::is_empty)
                    && grants.is_empty()
                    && abilities.is_empty()
                    && period.is_none()
                    && rate.is_none()
                    && stacking.is_none()
            }
            Lifetime::Infinite => {
                (period.is_some() || (executions.is_empty() && rate.is_none())) && on_expire.is_empty()
            }
            Lifetime::Seconds(_) => period.is_some() || executions.is_empty(),
        };
        require(every_field_can_act, format_args!("a field of `{name}` could never act"))?;
        let removal_can_act = !abilities.is_empty() || *ability_removal == AbilityRemoval::Cancel;
        require(removal_can_act, format_args!("`{name}` has no abilities to remove"))?;
        require(!abilities.is_empty() || !abilities_inherit, format_args!("`{name}` has no abilities to inherit"))?;
        self.check_tags([tags, grants, cues].into_iter().flatten())?;
        self.check_queries([required, ongoing, remove_when, removes, immunity, source_immunity, blocks, cancels])?;
        self.check_effect_names([on_apply, on_expire, on_remove].into_iter().flatten())?;
        self.check_grants(abilities)?;
        if let Some(stacking) = stacking {
            let Stacking {
                by: _,
                limit,
                duration: _,
                period: _,
                expiry: _,
                at_limit: _,
                overflow,
                scale: _,
                keep: _,
                cues,
            } = stacking;
            self.check_tags(cues)?;
            require(*limit != Some(0), "a stack's limit is 0")?;
            self.check_effect_names(overflow)?;
        }

        let mut walker = RuleWalker::new(self);
        let seconds = if let Lifetime::Seconds(seconds) = duration { Some(seconds) } else { None };
        let period = period.as_ref().map(|Period { seconds, execute_on_apply: _, on_resume: _ }| seconds);
        for formula in [seconds, period, condition.as_ref(), chance.as_ref()].into_iter().flatten() {
            walker.formula(formula, FormulaSite::Effect)?;
        }
        // TIME-4: `rate` may read what a lasting modifier may, but no attribute depends on it.
        rate.iter().try_for_each(|rate| walker.formula(rate, FormulaSite::LastingModifier))?;
        let site = if *duration != Lifetime::Instant && period.is_none() {
            FormulaSite::LastingModifier
        } else if self.abilities.iter().any(|ability| ability.cost.as_ref() == Some(name)) {
            FormulaSite::CostModifier
        } else {
            FormulaSite::Modifier
        };
        for modifier in modifiers {
            walker.live_reads.clear();
            let current = DependencyNode { attribute: check_modifier(modifier, site, &mut walker)?, base: false };
            if site == FormulaSite::LastingModifier {
                dependencies.extend(walker.live_reads.iter().map(|&read| (current, read)));
            }
        }
        for ExecutionUse { name, scoped, tags } in executions {
            self.check_tags(tags)?;
            walker.script(defined(self.execution(name), name)?, FormulaSite::Execution)?;
            for (_, modifier) in scoped {
                check_modifier(modifier, FormulaSite::Modifier, &mut walker)?;
            }
        }
        Ok(walker.needs)
    }

    fn check_ability(&self, ability: &Ability) -> Checked {
        #[rustfmt::skip]
        let Ability {
            name, tags, grants, require: required, cancel_when, on_tags, cancels, blocks, condition, cost, cooldown,
            on_end, on_cancel, on_event, on_further_events, containers, activation: _, instances, group, net: _, script,
            cooldown_tags, callers, cancellable, client_activates: _, client_cancels: _, data: _,
        } = ability;
        self.check_tags(tags.iter().chain(grants).chain(cooldown_tags).chain(on_event).chain(on_further_events))?;
        self.check_tags(containers.iter().map(|(tag, _)| tag))?;
        self.check_queries([required, cancel_when, on_tags, cancels, blocks])?;
        self.check_effect_names(cost.iter().chain(cooldown).chain(on_end).chain(on_cancel))?;
        self.check_effect_names(containers.iter().flat_map(|(_, effects)| effects))?;
        let mut walker = RuleWalker::new(self);
        condition.iter().try_for_each(|condition| walker.formula(condition, FormulaSite::Condition))?;
        each_once(callers.iter().map(|(name, _)| name))?;
        callers.iter().try_for_each(|(_, formula)| walker.formula(formula, FormulaSite::Condition))?;
        walker.script(script, FormulaSite::Ability)?;
        require(cost.is_none() || walker.commits_cost, format_args!("no `commit` pays the cost of `{name}`"))?;
        // ABIL-15: an ability that is not cancellable cannot have a field that asks for its cancellation.
        let asks_for_it = cancel_when.is_some() || *instances == Instances::Retrigger || *group == Group::Replaceable;
        require(*cancellable || !asks_for_it, format_args!("a field of `{name}` needs it to be cancellable"))?;
        // ABIL-12: a cooldown must last and grant a tag, which may be one of the ability's `cooldown_tags`.
        let cooldown_can_act =
            match cooldown.as_ref().and_then(|name| self.effect(name)).map(|place| &self.effects[place]) {
                Some(effect) => {
                    effect.duration != Lifetime::Instant && !(effect.grants.is_empty() && cooldown_tags.is_empty())
                }
                None => cooldown_tags.is_empty(),
            };
        require(cooldown_can_act, format_args!("the cooldown of `{name}` could never act"))
    }
}

/// Checks a modifier, and returns the index of its attribute.
fn check_modifier<'r>(modifier: &'r Modifier, site: FormulaSite, walker: &mut RuleWalker<'r>) -> Checked<usize> {
    let Modifier { attribute, operation: _, magnitude, channel, source_tags, target_tags } = modifier;
    require(*channel <= 9, "a channel is above 9")?;
    walker.rules.check_queries([source_tags, target_tags])?;
    walker.formula(magnitude, site)?;
    defined(walker.rules.attribute(attribute), attribute)
}
