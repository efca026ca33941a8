//! Compiles formulas and scripts. The rules have passed validation, so only a name can fail, and none should.

mod statement;

use super::code::*;
use super::expr::*;
use super::names::{NameTable, Names};
use crate::id::*;
use crate::tag::{TagQuery, TagTree};
use gas_schema::{
    AttributeName, Diagnostic, Formula, Function, Given, Name, Native, NativeBody, Query, Read, RuleSet, Script,
    Selector, Side, Span, Tag, Template, Term, Who,
};
use std::collections::BTreeMap;

pub(super) type CompileResult<T> = Result<T, Diagnostic>;

/// The kind of rule that a formula is in, which decides what a bare name means and whether reads are contextual.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum FormulaSite {
    Plain,
    Execution,
    Ability,
}

/// The tables that compiling reads and fills.
pub(super) struct Compiler<'a> {
    pub source: &'a RuleSet,
    pub names: Names,
    pub tags: TagTree,
    pub selectors: Vec<Selection>,
    /// Whether an execute hook tests the source tags of the spec that reaches it.
    pub hooks_read_source_tags: bool,
    /// What the formulas compiled since the last [`Self::take_uses`] have mentioned.
    pub uses: FormulaReads,
    formulas: BTreeMap<&'a Name, &'a Formula>,
    curves: BTreeMap<&'a Name, usize>,
}

/// The script being built, and the variables in scope.
struct ScriptBuilder {
    place: FormulaSite,
    variables: Vec<(Name, Slot)>,
    code: CompiledScript,
    /// NUM-7: whether an assignment means an attribute before a variable, as in a hook or a native callback's action.
    assigns_attributes: bool,
    target_loop: Option<TargetLoop>,
}

impl ScriptBuilder {
    fn new(place: FormulaSite, parameters: &[Name]) -> Self {
        let mut scope = Self {
            place,
            variables: Vec::new(),
            code: CompiledScript::default(),
            assigns_attributes: place == FormulaSite::Plain,
            target_loop: None,
        };
        for parameter in parameters {
            scope.declare(parameter);
        }
        scope
    }

    fn reserve(&mut self, slots: usize) -> Slot {
        self.code.slots += slots;
        self.code.slots - slots
    }

    fn declare(&mut self, name: &Name) -> Slot {
        let slot = self.reserve(1);
        let mut hasher = crc32fast::Hasher::new_with_initial(self.code.variables);
        hasher.update(name.as_str().as_bytes());
        hasher.update(&(slot as u32).to_le_bytes());
        self.code.variables = hasher.finalize();
        self.variables.push((name.clone(), slot));
        slot
    }

    fn variable(&self, name: &Name) -> Option<Slot> {
        self.variables.iter().rfind(|(declared, _)| declared == name).map(|(_, slot)| *slot)
    }

    /// Adds a placeholder for a jump whose target is not known yet.
    fn placeholder(&mut self) -> usize {
        self.code.ops.push(Op::EndPass);
        self.code.ops.len() - 1
    }
}

fn unknown(name: &Name) -> Diagnostic {
    Diagnostic::error(name.span(), format!("`{name}` is not defined"))
}

fn misplaced(span: Span) -> Diagnostic {
    Diagnostic::error(span, "this is not allowed here")
}

pub(super) fn each<T, U>(items: &[T], compile: impl FnMut(&T) -> CompileResult<U>) -> CompileResult<Vec<U>> {
    items.iter().map(compile).collect()
}

pub(super) fn find<I: Id>(table: &NameTable<I>, name: &Name) -> CompileResult<I> {
    table.find(name.as_str()).ok_or_else(|| unknown(name))
}

pub(super) fn find_each<I: Id>(table: &NameTable<I>, names: &[Name]) -> CompileResult<Vec<I>> {
    names.iter().map(|name| find(table, name)).collect()
}

fn side(who: &Who) -> CompileResult<Side> {
    match who {
        Who::Source => Ok(Side::Source),
        Who::Target => Ok(Side::Target),
        Who::Actor(name) => Err(misplaced(name.span())),
    }
}

impl<'a> Compiler<'a> {
    pub fn new(source: &'a RuleSet) -> Self {
        Self {
            source,
            names: Names::new(source),
            tags: TagTree::default(),
            selectors: Vec::new(),
            hooks_read_source_tags: false,
            uses: FormulaReads::default(),
            formulas: source.formulas.iter().map(|(name, formula)| (name, formula)).collect(),
            curves: source.curves.iter().enumerate().map(|(place, curve)| (&curve.name, place)).collect(),
        }
    }

    pub fn take_uses(&mut self) -> FormulaReads {
        std::mem::take(&mut self.uses)
    }

    pub fn attribute(&self, name: &AttributeName) -> CompileResult<AttributeId> {
        self.names.attribute(name).ok_or_else(|| unknown(&name.name))
    }

    /// TAG-2: a tag listed twice counts once.
    pub fn tag_list(&mut self, tags: &[Tag]) -> Vec<TagId> {
        let mut seen = std::collections::BTreeSet::new();
        tags.iter().map(|tag| self.tags.intern(tag)).filter(|&id| seen.insert(id)).collect()
    }

    fn test(&mut self, query: &Query) -> TagQuery {
        let Ok(test) = TagQuery::compile::<std::convert::Infallible>(query, &mut |tag| Ok(self.tags.intern(tag)));
        test
    }

    pub fn query(&mut self, query: &Option<Query>) -> Option<TagQuery> {
        query.as_ref().map(|query| self.test(query))
    }

    fn selector(&mut self, selector: &Selector) -> CompileResult<SelectorId> {
        let selection = match selector {
            Selector::Effect(name) => Selection::Effect(find(&self.names.effects, name)?),
            Selector::Labels(query) => Selection::Labels(self.test(query)),
        };
        self.selectors.push(selection);
        Ok(SelectorId(self.selectors.len() - 1))
    }

    pub fn formula(&mut self, formula: &Formula, place: FormulaSite) -> CompileResult<Expr> {
        self.expr(formula, &ScriptBuilder::new(place, &[]))
    }

    pub fn optional(&mut self, formula: &Option<Formula>, place: FormulaSite) -> CompileResult<Option<Expr>> {
        formula.as_ref().map(|formula| self.formula(formula, place)).transpose()
    }

    pub fn script(&mut self, script: &Script, place: FormulaSite) -> CompileResult<CompiledScript> {
        self.script_with(script, ScriptBuilder::new(place, &[]))
    }

    fn script_with(&mut self, script: &Script, mut scope: ScriptBuilder) -> CompileResult<CompiledScript> {
        self.block(script, &mut scope)?;
        Ok(scope.code)
    }

    fn boxed(&mut self, formula: &Formula, scope: &ScriptBuilder) -> CompileResult<Box<Expr>> {
        self.expr(formula, scope).map(Box::new)
    }

    fn expr(&mut self, formula: &Formula, scope: &ScriptBuilder) -> CompileResult<Expr> {
        let expr = match &formula.term {
            Term::Number(number) => Expr::Number(*number),
            Term::Variable(name) => Expr::Local(scope.variable(name).ok_or_else(|| unknown(name))?),
            Term::Given(Given::Level) => Expr::TimesLevel(1.0),
            Term::Given(given) => Expr::Given(*given),
            Term::Read(read) => self.read(read, scope.place)?,
            Term::Negate(inner) => Expr::Negate(self.boxed(inner, scope)?),
            Term::Not(inner) => Expr::Not(self.boxed(inner, scope)?),
            Term::Binary(operator, left, right) => {
                Expr::Binary(*operator, Box::new([self.expr(left, scope)?, self.expr(right, scope)?]))
            }
            Term::Call(Function::Random, arguments) if arguments.is_empty() => Expr::Draw,
            Term::Call(function, arguments) if arguments.len() == function.arity() => Expr::Call(
                *function,
                arguments.iter().map(|each| self.expr(each, scope)).collect::<CompileResult<_>>()?,
            ),
            Term::Caller(name, default) => {
                let id = self.names.callers.intern(name);
                self.uses.callers.extend(default.is_none().then_some(id));
                Expr::Caller(id, default.as_ref().map(|default| self.boxed(default, scope)).transpose()?)
            }
            Term::Curve(name, x) => {
                Expr::Curve(*self.curves.get(name).ok_or_else(|| unknown(name))?, self.boxed(x, scope)?)
            }
            Term::Named(name) => self.formula(self.formulas.get(name).ok_or_else(|| unknown(name))?, scope.place)?,
            Term::Native(name) => {
                let native = self.native(name)?;
                let NativeBody::Formula(body) = &native.body else { return Err(misplaced(formula.span)) };
                Expr::Native(Box::new(NativeTerm { reads: self.reads(native, scope.place)?, body: body.clone() }))
            }
            Term::Has(who, query) => Expr::Has(self.tags_of(who)?, Box::new(self.test(query))),
            Term::SpecHas(query) => {
                self.uses.source_tags = true;
                Expr::SpecHas(Box::new(self.test(query)))
            }
            Term::Count(who, tag) => Expr::Count(self.tags_of(who)?, self.tags.intern(tag)),
            Term::Same(a, b) => Expr::Same(side(a)?, side(b)?),
            Term::Different(a, b) => Expr::Not(Box::new(Expr::Same(side(a)?, side(b)?))),
            Term::Stacks(who, selector) => Expr::Stacks(side(who)?, self.selector(selector)?),
            Term::Remaining(who, selector) => {
                self.uses.remaining = true;
                Expr::Remaining(side(who)?, self.selector(selector)?)
            }
            Term::Call(..) | Term::Before(_) | Term::Probe(_) | Term::Running(..) | Term::HeldFor(..) => {
                return Err(misplaced(formula.span));
            }
        };
        Ok(expr.folded())
    }

    fn tags_of(&mut self, who: &Who) -> CompileResult<Side> {
        let side = side(who)?;
        self.uses.tags_of.push(side);
        Ok(side)
    }

    fn read(&mut self, read: &Read, place: FormulaSite) -> CompileResult<Expr> {
        let bare = if place == FormulaSite::Ability { Side::Source } else { Side::Target };
        let side = read.who.as_ref().map_or(Ok(bare), side)?;
        let attribute = self.attribute(&read.attribute)?;
        if read.snapshot {
            self.uses.snapshots.push((side, attribute));
        } else {
            self.uses.live.push(LiveRead { side, attribute, base: read.base });
        }
        let make = match (read.snapshot, read.base, place) {
            (false, true, _) => Expr::Base,
            (true, true, _) => Expr::SnapshotBase,
            (false, false, FormulaSite::Execution) => Expr::Contextual,
            (true, false, FormulaSite::Execution) => Expr::ContextualSnapshot,
            (false, false, _) => Expr::Current,
            (true, false, _) => Expr::Snapshot,
        };
        Ok(make(side, attribute))
    }

    fn native(&self, name: &Name) -> CompileResult<&'a Native> {
        self.source.natives.iter().find(|native| native.name == *name).ok_or_else(|| unknown(name))
    }

    fn reads(&mut self, native: &Native, place: FormulaSite) -> CompileResult<Vec<Parameterized<Expr>>> {
        let read = |Template { parameters, body }: &Template<Formula>| {
            Ok(Parameterized {
                parameters: parameters.len(),
                body: self.expr(body, &ScriptBuilder::new(place, parameters))?,
            })
        };
        native.reads.iter().map(read).collect()
    }
}
