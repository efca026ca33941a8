//! Generates effects, with their modifiers, executions and stacking.

use super::builder::{DeclaredEffect, DurationKind, RuleGenerator, numbered};
use super::formula::{binary, call};
use super::script::{ScriptOwner, ScriptSite};
use super::{Focus, allowed_reads::AllowedReads, swarm::Feature};
use gas_schema::{
    Effect, ExecutionUse, Formula, Function, Lifetime, Modifier, Name, Net, OnResume, Operation, Operator, Period,
    Stacking, Term,
};

impl RuleGenerator<'_, '_> {
    pub(super) fn declare_effects(&mut self) {
        let (most, percent, [timed, instant, infinite]) = match self.focus {
            Focus::Aggregator => (6, 80, [4, 1, 6]),
            Focus::Stacking => (3, 50, [8, 1, 2]),
            Focus::BaseAndCurrent => (5, 80, [3, 4, 2]),
            Focus::Abilities | Focus::Prediction => (4, 65, [5, 3, 2]),
            _ => (6, 75, [5, 3, 2]),
        };
        let choices =
            [(timed, DurationKind::Timed), (instant, DurationKind::Instant), (infinite, DurationKind::Infinite)];
        let mut kinds = self.some(most, percent, |this| this.random.weighted(&choices));
        match self.focus {
            Focus::Aggregator | Focus::Stacking if kinds[0] == DurationKind::Instant => kinds[0] = DurationKind::Timed,
            Focus::BaseAndCurrent => {
                kinds.truncate(2);
                kinds.splice(0..0, [DurationKind::Infinite, DurationKind::Instant, DurationKind::Timed]);
            }
            _ => {}
        }
        let declare = |(index, kind)| DeclaredEffect { name: numbered("Fx", index), kind };
        self.effects = kinds.into_iter().enumerate().map(declare).collect();
    }

    pub(super) fn define_effects(&mut self) {
        for index in 0..self.effects.len() {
            let mut effect = self.effect_core(index);
            self.gates(&mut effect);
            if self.effects[index].kind != DurationKind::Instant || self.uses(Feature::DeadFields, 30) {
                self.lasting_fields(&mut effect, index);
            }
            if !self.abilities.is_empty() {
                effect.cancels = self.maybe(Feature::Interrupts, 25, Self::query);
            }
            effect.on_apply = self.chain(index, 20);
            self.rules.effects.push(effect);
        }
    }

    /// An effect with its timing, and what it does to attributes.
    fn effect_core(&mut self, index: usize) -> Effect {
        let (name, kind) = (self.effects[index].name.clone(), self.effects[index].kind);
        let duration = match kind {
            DurationKind::Instant => Lifetime::Instant,
            DurationKind::Infinite => Lifetime::Infinite,
            DurationKind::Timed => Lifetime::Seconds(self.time(AllowedReads::EFFECT)),
        };
        let must_modify = self.focus == Focus::BaseAndCurrent && index < 3;
        let may_tick = !must_modify && (kind != DurationKind::Instant || self.uses(Feature::DeadFields, 10));
        let period = (may_tick && self.uses(Feature::Periods, 40)).then(|| Period {
            seconds: self.period(),
            execute_on_apply: !self.random.chance(40),
            on_resume: self.random.word(),
        });
        let executes = kind == DurationKind::Instant || period.is_some();
        // TICK-3: a period of 0 must make no difference.
        let period = period.or_else(|| {
            self.maybe(Feature::Periods, 6, |_| Period {
                seconds: 0.0.into(),
                execute_on_apply: true,
                on_resume: OnResume::Continue,
            })
        });
        let executions = match executes || self.uses(Feature::DeadFields, 10) {
            true => self.list(Feature::Executions, 55, Self::execution_use),
            false => Vec::new(),
        };
        self.needs = AllowedReads::default();
        let (most, percent) = if self.focus == Focus::Aggregator { (4, 55) } else { (3, 35) };
        let mut modifiers = match self.random.chance(if executions.is_empty() { 8 } else { 55 }) {
            true => Vec::new(),
            false => self.some(most, percent, |this| this.modifier(!executes)),
        };
        if self.focus == Focus::BaseAndCurrent {
            // Every effect modifies the first attribute, so that lasting and executed modifiers interact.
            modifiers.push(self.modifier_of(0, !executes));
        }
        if !self.needs.offers(AllowedReads::RANDOM) {
            self.priceable.push(name.clone());
        }
        Effect {
            name,
            duration,
            period,
            modifiers,
            executions,
            tags: if self.random.chance(45) { self.some(3, 20, Self::tag) } else { Vec::new() },
            cues: self.list(Feature::Cues, 50, Self::cue_tag),
            net: self.net(),
            ..Effect::default()
        }
    }

    /// Generates a period that is not the number 0, which would make the effect a lasting one (TICK-3).
    fn period(&mut self) -> Formula {
        Some(self.time(AllowedReads::EFFECT)).filter(|seconds| seconds.term != Term::Number(0.)).unwrap_or(1.0.into())
    }

    /// Generates a rate, which is mostly low enough that ticks do not use up the case.
    fn rate(&mut self) -> Formula {
        let place = AllowedReads::LASTING.with_every_attribute();
        match self.random.below(4) {
            0 => self.random.pick(&[2., 0.5, 1.5, 0.3, 0., 1.1, -1., 0.123_456]).into(),
            1 => call(Function::Select, [self.condition(place), self.random.pick(&[0., 2., 0.7]).into(), 1.0.into()]),
            _ if self.uses(Feature::OddTimes, 20) => self.formula(place),
            _ => {
                let value = if self.random.chance(60) { self.read(place, false) } else { self.formula(place) };
                call(
                    Function::Min,
                    [binary(Operator::Divide, value, self.random.pick(&[10., 7., 30.]).into()), 3.0.into()],
                )
            }
        }
    }

    fn gates(&mut self, effect: &mut Effect) {
        effect.require = self.maybe(Feature::Gates, 15, Self::lenient_query);
        effect.condition = self.maybe(Feature::Gates, 12, |this| this.condition(AllowedReads::EFFECT));
        effect.chance = self.maybe(Feature::Random, 20, Self::probability);
        effect.remove_when = self.maybe(Feature::Removal, 20, Self::query);
        effect.removes = self.maybe(Feature::Removal, 20, Self::query);
    }

    fn probability(&mut self) -> Formula {
        if self.random.chance(20) {
            self.formula(AllowedReads::EFFECT)
        } else {
            self.random.pick(&[0.5, 0.9, 0.75, 1., 0.25, 0.]).into()
        }
    }

    fn lasting_fields(&mut self, effect: &mut Effect, index: usize) {
        effect.grants = self.list(Feature::Grants, 50, Self::tag);
        effect.ongoing = self.maybe(Feature::Ongoing, 40, Self::lenient_query);
        effect.immunity = self.maybe(Feature::Immunity, 25, Self::query);
        effect.source_immunity = self.maybe(Feature::Immunity, 20, Self::query);
        if self.effects[index].kind == DurationKind::Timed
            || effect.periodic().is_some()
            || self.uses(Feature::DeadFields, 30)
        {
            effect.rate = self.maybe(Feature::Rates, 40, Self::rate);
        }
        effect.on_remove = self.chain(index, 20);
        if self.effects[index].kind == DurationKind::Timed || self.uses(Feature::DeadFields, 30) {
            effect.on_expire = self.chain(index, 25);
        }
        if !self.abilities.is_empty() {
            effect.blocks = self.maybe(Feature::Interrupts, 15, Self::query);
            effect.abilities = self.list(Feature::EffectGrants, 35, Self::ability_grant);
            if !effect.abilities.is_empty() || self.uses(Feature::DeadFields, 10) {
                effect.ability_removal = self.random.word();
                effect.abilities_inherit = self.random.chance(50);
            }
        }
        let stacks = match self.focus {
            Focus::Stacking => !self.random.chance(if index == 0 { 0 } else { 20 }),
            _ => self.uses(Feature::Stacking, 50),
        };
        effect.stacking = stacks.then(|| Stacking {
            by: self.random.word(),
            limit: self.random.pick(&[Some(2), Some(3), Some(1), Some(2), Some(3), Some(5), None, Some(u16::MAX)]),
            duration: self.random.word(),
            period: self.random.word(),
            expiry: self.random.word(),
            at_limit: self.random.word(),
            overflow: self.chain(index, 40),
            scale: !self.random.chance(20),
            keep: self.random.word(),
            cues: self.list(Feature::Cues, 40, Self::cue_tag),
        });
    }

    /// Effects that this one queues. They come later in the rules, unless the case may have loops.
    fn chain(&mut self, index: usize, percent: u32) -> Vec<Name> {
        let first = if self.swarm.has(Feature::Loops) { 0 } else { index + 1 };
        let count = self.effects.len() - first;
        if count == 0 {
            return Vec::new();
        }
        self.list(Feature::Chains, percent, |this| {
            let name = this.effects[first + this.random.below(count)].name.clone();
            this.or_unknown(Some(name))
        })
    }

    pub(super) fn net(&mut self) -> Net {
        if self.uses(Feature::ServerOnly, 15) { Net::Server } else { Net::Predicted }
    }

    pub(super) fn operation(&mut self) -> Operation {
        use Operation::{Add, AddFinal, Compound, Divide, Multiply, Override};
        let add = if self.focus == Focus::Aggregator { 3 } else { 8 };
        self.random.weighted(&[(add, Add), (3, Multiply), (2, Divide), (2, Compound), (2, AddFinal), (2, Override)])
    }

    fn modifier(&mut self, lasting: bool) -> Modifier {
        let index = self.attribute_index();
        self.modifier_of(index, lasting)
    }

    fn modifier_of(&mut self, index: usize, lasting: bool) -> Modifier {
        let operation = self.operation();
        let place = if lasting { self.lasting_place(index) } else { AllowedReads::EXECUTION };
        let query = |this: &mut Self| if this.random.chance(35) { this.lenient_query() } else { this.query() };
        Modifier {
            attribute: self.attribute_name(index),
            operation,
            magnitude: self.magnitude(place, operation),
            channel: if self.uses(Feature::Channels, 40) { self.random.pick(&[1, 1, 2, 9]) } else { 0 },
            source_tags: self.maybe(Feature::Conditional, 20, query),
            target_tags: self.maybe(Feature::Conditional, 15, query),
        }
    }

    fn execution_use(&mut self) -> ExecutionUse {
        if self.rules.executions.is_empty() || self.random.chance(50) {
            let script = self.script(ScriptSite::new(ScriptOwner::Execution, AllowedReads::EXECUTION));
            self.rules.executions.push((numbered("Exec", self.rules.executions.len()), script));
        }
        let name = self.rules.executions.last().map(|(name, _)| name.clone());
        let scoped = |this: &mut Self| (this.random.word(), this.modifier(false));
        ExecutionUse {
            name: self.or_unknown(name),
            scoped: if self.random.chance(45) { self.some(3, 40, scoped) } else { Vec::new() },
            tags: self.list(Feature::Conditional, 30, Self::tag),
        }
    }
}
