//! Where each term may stand, and what a formula mentions.

use super::names::all_finite;
use super::ranks::Quantity;
use super::{Checked, Needs, Rules, defined, require};
use gas_schema::{Formula, Function, Given, Name, Native, NativeBody, Operator, Read, Term, Who};

/// Where a formula or script stands.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Site {
    Bound,
    PreChange,
    PreBaseChange,
    /// `post_change` and `post_base_change`
    ChangeHook,
    /// `pre_execute` and `post_execute`
    ExecuteHook,
    /// An effect's `duration`, `period`, `condition` and `chance`
    Effect,
    LastingModifier,
    /// An executed modifier of an effect that is an ability's cost
    CostModifier,
    /// Any other executed or scoped modifier
    Modifier,
    Execution,
    Ability,
    /// An ability's `condition`
    Condition,
    /// A wait until something
    Until,
    Invariant,
    /// A `[formulas]` entry or a callback by itself. Where its terms and statements may stand is judged at each use.
    Unused,
}

impl Site {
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

    /// Whether ATTR-1 or a wait until something reads it, so that it must not change unseen.
    fn is_watched(self) -> bool {
        matches!(self, Self::Bound | Self::PreChange | Self::LastingModifier | Self::Until)
    }

    fn allows(self, term: &Term) -> bool {
        match term {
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

/// Goes through formulas and scripts, with `[formulas]` entries and callbacks as if written in their place.
pub(super) struct Walk<'r> {
    pub rules: &'r Rules,
    pub needs: Needs,
    /// What is read without `snapshot`.
    pub live_reads: Vec<Quantity>,
    pub commits: bool,
    /// The variables in scope.
    pub variables: Vec<&'r Name>,
    /// Whether it is inside what a callback declares.
    pub in_native: bool,
    /// The `[formulas]` entries that it is inside.
    open: Vec<&'r Name>,
}

/// Only a scenario names actors.
pub(super) fn check_who(who: &Who) -> Checked {
    require(!matches!(who, Who::Actor(_)), "a rule names an actor")
}

fn note<T: PartialEq>(list: &mut Vec<T>, item: T) {
    if !list.contains(&item) {
        list.push(item);
    }
}

impl<'r> Walk<'r> {
    pub(super) fn new(rules: &'r Rules) -> Self {
        let (live_reads, variables, open) = (Vec::new(), Vec::new(), Vec::new());
        Self { rules, needs: Needs::default(), live_reads, commits: false, variables, in_native: false, open }
    }

    pub(super) fn formula(&mut self, formula: &'r Formula, site: Site) -> Checked {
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
                note(&mut self.needs.callers, name.clone());
                Ok(())
            }
            Term::Curve(name, x) => defined(rules.curve(name), name).and_then(|_| self.formula(x, site)),
            Term::Named(name) => {
                require(!self.open.contains(&name), format_args!("`{name}` uses itself"))?;
                self.open.push(name);
                self.with_variables(&[], |walk| walk.formula(defined(rules.formula(name), name)?, site))?;
                self.open.pop();
                Ok(())
            }
            Term::Native(name) => {
                let found = rules.native(name).filter(|native| matches!(native.body, NativeBody::Formula(_)));
                self.native(defined(found, name)?, site)
            }
            Term::Has(who, query) => check_who(who).and(rules.check_query(query)),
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
            (false, _) => note(&mut self.live_reads, Quantity { attribute, base: read.base }),
            (true, Some(Who::Source)) => note(&mut self.needs.source_snapshots, attribute),
            (true, _) => note(&mut self.needs.target_snapshots, attribute),
        }
        Ok(())
    }

    /// NUM-5: what a callback declares is checked as if written in its place. By itself, all that it declares
    /// is checked, even what could never run.
    pub(super) fn native(&mut self, native: &'r Native, site: Site) -> Checked {
        require(!self.in_native, format_args!("a callback's declarations use `native({})`", native.name))?;
        self.in_native = true;
        for read in &native.reads {
            self.with_variables(&read.parameters, |walk| walk.formula(&read.body, site))?;
        }
        if site == Site::Unused || matches!(native.body, NativeBody::Script(_)) {
            for action in &native.actions {
                self.with_variables(&action.parameters, |walk| walk.script(&action.body, site))?;
            }
            // Outside an ability, a wait is the same as being done.
            for wait in native.waits.iter().filter(|_| matches!(site, Site::Ability | Site::Unused)) {
                self.with_variables(&wait.parameters, |walk| walk.waits(&wait.body, site))?;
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
