//! Writes a dialect into the rules that the oracle plays, and lists the dialects that are one setting away.

use super::{Dialect, OverrideWinner};
use gas_schema::{
    Attribute, Effect, Formula, Function, Given, Lifetime, Micros, Operation, Operator, Overrides, RuleSet, Selector,
    StackDuration, Term, Who,
};

/// The length of a frame. It is exact in binary, and a whole number of milliseconds.
pub(super) const FRAME: Micros = Micros(125_000);
/// What the times of generated rules are multiples of, unless time moves in frames. It is not exact in binary.
pub(super) const DECIMAL_UNIT: Micros = Micros(50_000);
/// How much sooner the oracle's effect expires, where the engine's does so before its last tick.
pub(super) const EARLY: Micros = Micros(1000);

fn call(function: Function, arguments: impl Into<Vec<Formula>>) -> Formula {
    Term::Call(function, arguments.into()).into()
}

pub(super) fn binary(a: Formula, operator: Operator, b: Formula) -> Formula {
    Term::Binary(operator, a.into(), b.into()).into()
}

impl Dialect {
    pub(super) fn time_unit(&self) -> Micros {
        if self.frames { FRAME } else { DECIMAL_UNIT }
    }

    /// The rules under which the oracle does what an engine of this dialect does under `rules`.
    pub(super) fn express(&self, rules: &RuleSet) -> RuleSet {
        let mut rules = rules.clone();
        rules.attribute_sets.iter_mut().flat_map(|set| &mut set.attributes).for_each(|it| self.express_attribute(it));
        rules.effects.iter_mut().for_each(|effect| self.express_effect(effect));
        // Few engines limit an actor's effects, and a case may apply one 300 times.
        rules.settings.max_effects = rules.settings.max_effects.max(4096);
        rules
    }

    fn express_attribute(&self, attribute: &mut Attribute) {
        let wrap = |hook: &mut Option<Formula>, around: &dyn Fn(Formula) -> Formula| {
            *hook = Some(around(hook.take().unwrap_or_else(|| Term::Given(Given::Value).into())));
        };
        if self.override_winner == OverrideWinner::Newest {
            attribute.overrides = Overrides::Newest;
        }
        if self.bounds_leave_base {
            for (function, bound) in [(Function::Min, attribute.max.take()), (Function::Max, attribute.min.take())] {
                bound
                    .iter()
                    .for_each(|bound| wrap(&mut attribute.pre_change, &|it| call(function, [it, bound.clone()])));
            }
        }
        if self.whole_numbers {
            let cut = |value: Formula| {
                let is_negative = binary(value.clone(), Operator::Less, 0.0.into());
                call(
                    Function::Select,
                    [is_negative, call(Function::Ceil, [value.clone()]), call(Function::Floor, [value])],
                )
            };
            wrap(&mut attribute.pre_change, &cut);
            wrap(&mut attribute.pre_base_change, &cut);
        }
    }

    fn express_effect(&self, effect: &mut Effect) {
        let scales = effect.stacking.as_ref().is_some_and(|stacking| stacking.scale);
        for modifier in &mut effect.modifiers {
            let magnitude = modifier.magnitude.clone();
            (modifier.operation, modifier.magnitude) = match modifier.operation {
                Operation::Multiply if self.percentages_compound => (Operation::Compound, magnitude),
                Operation::Divide if self.percentages_compound => {
                    (Operation::Compound, binary(1.0.into(), Operator::Divide, magnitude))
                }
                Operation::Override if self.override_scales_with_stacks && scales => {
                    (Operation::Override, binary(magnitude, Operator::Multiply, Term::Given(Given::Stacks).into()))
                }
                operation => (operation, magnitude),
            };
        }
        let expires_early = self.expires_before_last_tick && effect.periodic().is_some();
        if let (Lifetime::Seconds(seconds), true) = (&mut effect.duration, expires_early) {
            let mut early = Formula::from(EARLY.0 as f32 / 1e6);
            // A stack that is extended must lose the time once, and not with each application.
            if effect.stacking.as_ref().is_some_and(|stacking| stacking.duration == StackDuration::Extend) {
                let stacks = Term::Stacks(Who::Target, Selector::Effect(effect.name.clone())).into();
                early = binary(early, Operator::Multiply, Term::Not(Box::new(stacks)).into());
            }
            *seconds = binary(seconds.clone(), Operator::Subtract, early);
        }
    }

    /// Each dialect that differs from this one in one setting, with that setting as an engine would declare it.
    /// Those that only keep cases out come last, since they would also hide a bug.
    pub(super) fn neighbours(&self) -> Vec<(String, Self)> {
        type Switch = fn(&mut Dialect) -> &mut bool;
        let switch = |(name, field): (&str, Switch)| {
            let mut other = self.clone();
            *field(&mut other) ^= true;
            (format!("\"{name}\": {}", field(&mut other)), other)
        };
        let winner = |(name, override_winner)| {
            (format!("\"override_winner\": \"{name}\""), Self { override_winner, ..self.clone() })
        };
        let all = [
            winner(("oldest", OverrideWinner::Oldest)),
            winner(("newest", OverrideWinner::Newest)),
            switch(("whole_numbers", |it| &mut it.whole_numbers)),
            switch(("override_scales_with_stacks", |it| &mut it.override_scales_with_stacks)),
            switch(("percentages_compound", |it| &mut it.percentages_compound)),
            switch(("bounds_leave_base", |it| &mut it.bounds_leave_base)),
            switch(("expires_before_last_tick", |it| &mut it.expires_before_last_tick)),
            switch(("frames", |it| &mut it.frames)),
            ("\"tolerance\": 0.001".into(), Self { tolerance: 0.001, ..self.clone() }),
            winner(("unspecified", OverrideWinner::Unspecified)),
            switch(("own_timer_order", |it| &mut it.own_timer_order)),
        ];
        all.into_iter().filter(|(_, other)| other != self).collect()
    }
}
