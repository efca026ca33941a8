//! Checks that each term of a formula may stand where it is written, and collects what the formula mentions.

use super::names::all_finite;
use super::ranks::DependencyNode;
use super::{Checked, EffectNeeds, Rules, defined, require};
use gas_schema::{Formula, Function, Given, Name, Native, NativeBody, Operator, Probe, Read, Term, Who};

/// The site of a formula or script decides which terms and statements it may use.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum FormulaSite {
    Bound,
    PreChange,
    PreBaseChange,
    /// The site is `post_change` or `post_base_change`.
    ChangeHook,
    /// The site is `pre_execute_magnitude`, `pre_execute` or `post_execute`.
    ExecuteHook,
    /// The site is an effect's `duration`, `period`, `condition` or `chance`.
    Effect,
    /// The site is a lasting modifier, or a `rate`, which may read the same (TIME-4).
    LastingModifier,
    /// The site is an executed modifier of an effect that is an ability's cost.
    CostModifier,
    /// The site is any other executed or scoped modifier.
    Modifier,
    Execution,
    Ability,
    /// The site is an ability's `condition`, or one of its `callers`, which may read the same (ABIL-13).
    Condition,
    /// The site is the condition that an ability waits for.
    Until,
    Invariant,
    /// A `[formulas]` entry or a callback is checked alone here. Its terms and statements are judged again at each use.
    Unused,
}

impl FormulaSite {
    fn has_stacks(self) -> bool {
        matches!(self, Self::LastingModifier | Self::CostModifier | Self::Modifier | Self::Execution)
    }

    fn is_in_effect(self) -> bool {
        self.has_stacks() || self == Self::Effect
    }

    fn has_spec(self) -> bool {
        self.is_in_effect() || self == Self::ExecuteHook
    }

    fn is_in_ability(self) -> bool {
        matches!(self, Self::Ability | Self::Condition | Self::Until)
    }

    /// A current value or an `until` wait depends on a watched formula, so its result must not change unnoticed.
    fn is_watched(self) -> bool {
        matches!(self, Self::Bound | Self::PreChange | Self::LastingModifier | Self::Until)
    }

    fn allows(self, term: &Term) -> bool {
        match term {
            Term::Probe(Probe::Now) | Term::Running(..) | Term::HeldFor(..) => {
                matches!(self, Self::Invariant | Self::Unused)
            }
            Term::Probe(_) | Term::Binary(Operator::Near, ..) => false,
            _ if self == Self::Unused => true,
            Term::Given(Given::Level) | Term::Caller(..) => self.has_spec() || self.is_in_ability(),
            Term::Given(Given::Stacks) => self.has_stacks(),
            Term::Given(Given::Magnitude) => self == Self::ExecuteHook || self.is_in_ability(),
            Term::Given(Given::Elapsed) => matches!(self, Self::Ability | Self::Condition),
            Term::Given(Given::Value) => matches!(self, Self::PreChange | Self::PreBaseChange),
            Term::Given(Given::Old | Given::New) => self == Self::ChangeHook,
            Term::Read(read) => !read.snapshot || self.is_in_effect(),
            Term::SpecHas(_) => self.has_spec(),
            Term::Stacks(..) | Term::Remaining(..) => !self.is_watched(),
            Term::Call(Function::Random, _) => {
                !self.is_watched() && !matches!(self, Self::CostModifier | Self::Condition | Self::Invariant)
            }
            Term::Before(_) => self == Self::Invariant,
            _ => true,
        }
    }
}

/// A walker checks formulas and scripts, with `[formulas]` entries and callbacks as if written in their place.
pub(super) struct RuleWalker<'r> {
    pub rules: &'r Rules,
    pub needs: EffectNeeds,
    /// These values are read without `snapshot`, so they count for ATTR-2.
    pub live_reads: Vec<DependencyNode>,
    /// The walker has met a `commit` or a `commit_cost`.
    pub commits_cost: bool,
    /// These variables are in scope.
    pub variables: Vec<&'r Name>,
    /// The walker is inside a callback's declarations, which may not use `native`.
    pub in_native: bool,
    /// The walker is inside `for target`, which cannot be nested (ABIL-14).
    pub in_for_target: bool,
    /// The walker is inside these `[formulas]` entries, so meeting one again is a cycle.
    expanding: Vec<&'r Name>,
}

/// Only a scenario names actors.
pub(super) fn check_who(who: &Who) -> Checked {
    require(!matches!(who, Who::Actor(_)), "a rule names an actor")
}

fn push_once<T: PartialEq>(list: &mut Vec<T>, item: T) {
    if !list.contains(&item) {
        list.push(item);
    }
}

impl<'r> RuleWalker<'r> {
    pub(super) fn new(rules: &'r Rules) -> Self {
        let (needs, live_reads, variables, expanding) = Default::default();
        Self {
            rules,
            needs,
            live_reads,
            commits_cost: false,
            variables,
            in_native: false,
            in_for_target: false,
            expanding,
        }
    }

    pub(super) fn formula(&mut self, formula: &'r Formula, site: FormulaSite) -> Checked {
        let (rules, term) = (self.rules, &formula.term);
        require(site.allows(term), format_args!("{term:?} cannot stand in {site:?}"))?;
        match term {
            Term::Number(number) => all_finite([*number]),
            Term::Variable(name) => require(self.variables.contains(&name), format_args!("`{name}` is not in scope")),
            Term::Given(_) | Term::Probe(_) => Ok(()),
            Term::Read(read) => self.read(read),
            Term::Negate(inner) | Term::Not(inner) | Term::Before(inner) => self.formula(inner, site),
            Term::Binary(_, left, right) => [left, right].into_iter().try_for_each(|side| self.formula(side, site)),
            Term::Call(function, arguments) => {
                require(arguments.len() == arity(*function), format_args!("wrong arguments for `{function}`"))?;
                arguments.iter().try_for_each(|argument| self.formula(argument, site))
            }
            Term::Caller(_, Some(default)) => self.formula(default, site),
            Term::Caller(name, None) => {
                push_once(&mut self.needs.callers, name.clone());
                Ok(())
            }
            Term::Curve(name, x) => defined(rules.curve(name), name).and_then(|_| self.formula(x, site)),
            Term::Named(name) => {
                require(!self.expanding.contains(&name), format_args!("`{name}` uses itself"))?;
                self.expanding.push(name);
                self.with_variables(&[], |walker| walker.formula(defined(rules.formula(name), name)?, site))?;
                self.expanding.pop();
                Ok(())
            }
            Term::Native(name) => {
                let found = rules.native(name).filter(|native| matches!(native.body, NativeBody::Formula(_)));
                self.native(defined(found, name)?, site)
            }
            Term::Running(who, ability) => check_who(who).and(defined(rules.ability(ability), ability).map(drop)),
            Term::Has(who, query) | Term::HeldFor(who, query) => check_who(who).and(rules.check_query(query)),
            Term::SpecHas(query) => rules.check_query(query),
            Term::Count(who, tag) => check_who(who).and(rules.check_tags([tag])),
            Term::Same(a, b) | Term::Different(a, b) => check_who(a).and(check_who(b)),
            Term::Stacks(who, selector) | Term::Remaining(who, selector) => {
                check_who(who).and(rules.check_selector(selector))
            }
        }
    }

    fn read(&mut self, read: &Read) -> Checked {
        read.who.iter().try_for_each(check_who)?;
        let attribute = defined(self.rules.attribute(&read.attribute), &read.attribute)?;
        match (read.snapshot, &read.who) {
            (false, _) => push_once(&mut self.live_reads, DependencyNode { attribute, base: read.base }),
            (true, Some(Who::Source)) => push_once(&mut self.needs.source_snapshots, attribute),
            (true, _) => push_once(&mut self.needs.target_snapshots, attribute),
        }
        Ok(())
    }

    /// NUM-5: a callback's declarations are checked as if written in its place.
    /// At the `Unused` site every declaration is checked, even those that could never run.
    pub(super) fn native(&mut self, native: &'r Native, site: FormulaSite) -> Checked {
        require(!self.in_native, format_args!("a callback's declarations use `native({})`", native.name))?;
        self.in_native = true;
        for read in &native.reads {
            self.with_variables(&read.parameters, |walker| walker.formula(&read.body, site))?;
        }
        if site == FormulaSite::Unused || matches!(native.body, NativeBody::Script(_)) {
            for action in &native.actions {
                self.with_variables(&action.parameters, |walker| walker.script(&action.body, site))?;
            }
            // Outside an ability, a wait is the same as being done.
            for wait in native.waits.iter().filter(|_| matches!(site, FormulaSite::Ability | FormulaSite::Unused)) {
                self.with_variables(&wait.parameters, |walker| walker.waits(&wait.body, site))?;
            }
        }
        self.in_native = false;
        Ok(())
    }

    fn with_variables(&mut self, only: &'r [Name], body: impl FnOnce(&mut Self) -> Checked) -> Checked {
        let outer = std::mem::replace(&mut self.variables, only.iter().collect());
        let checked = body(self);
        self.variables = outer;
        checked
    }
}

fn arity(function: Function) -> usize {
    match function {
        Function::Random => 0,
        Function::Abs | Function::Floor | Function::Ceil | Function::Round | Function::Sqrt => 1,
        Function::Min | Function::Max | Function::Pow => 2,
        Function::Clamp | Function::Select => 3,
    }
}
