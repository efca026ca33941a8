//! An attribute as the engine reads it, and how it is compiled.

use super::compiler::{CompileResult, Compiler, FormulaSite};
use super::dependencies::DependencyGraph;
use super::{CompiledScript, Expr, FormulaReads, Op, ValueUse};
use crate::id::AttributeId;
use gas_schema::{Attribute, Formula, Overrides, Reductions, Replicate, Span};

/// The attributes to recompute when something changes. Listing too many is harmless, since values are pure.
#[derive(Default)]
pub(crate) struct Dependents {
    /// The dependents on the actor that changed.
    pub own: Vec<AttributeId>,
    /// The dependents on actors that have an effect whose source is the actor that changed.
    pub others: Vec<AttributeId>,
    /// Whether a change has any work to do: a dependent to mark, or a watcher's `until` or rate to look at.
    pub need_marking: bool,
}

pub(crate) struct AttributeDef {
    pub base: f32,
    pub meta: bool,
    pub initial_only: bool,
    pub replicate: Replicate,
    pub min: Option<Expr>,
    pub max: Option<Expr>,
    pub overrides: Overrides,
    pub reductions: Reductions,
    pub pre_change: Option<Expr>,
    pub pre_base_change: Option<Expr>,
    pub pre_execute_magnitude: Option<Expr>,
    pub pre_execute: Option<Expr>,
    pub post_change: CompiledScript,
    pub post_base_change: CompiledScript,
    pub post_execute: CompiledScript,
    /// The first attribute that its `post_execute` assigns, as a meta attribute does to health.
    pub assigned_by_hook: Option<AttributeId>,
    /// ATTR-2: the length of the longest chain of attributes that this one depends on.
    pub rank: u32,
    pub dependents: Dependents,
    /// One bit for each channel that a lasting or scoped modifier of it uses, and for that of added ones (SPEC-8).
    pub channels: u16,
    pub has_live_modifiers: bool,
    /// Whether its current value takes more than aggregating known magnitudes, and clamping.
    pub needs_formula: bool,
    /// Whether nothing but its event follows from a change of it: it has no `post_change`, and no dependents to mark.
    pub change_needs_only_report: bool,
    /// SPEC-4: whether it has a conditional or `scoped` modifier, so that an execution may read another value.
    pub depends_on_context: bool,
}

impl AttributeDef {
    /// NET-13: whether a client is not told of it, on an actor that the client owns or does not.
    pub fn is_withheld(&self, is_owned: bool) -> bool {
        self.replicate != Replicate::All && !(is_owned && self.replicate == Replicate::Owner)
    }
}

impl Compiler<'_> {
    pub(super) fn attribute_def(
        &mut self,
        attribute: &Attribute,
        id: AttributeId,
        graph: &mut DependencyGraph,
    ) -> CompileResult<AttributeDef> {
        #[rustfmt::skip]
        let Attribute {
            name: _, base, meta, initial_only, min, max, overrides, reductions, pre_change, pre_base_change,
            pre_execute_magnitude, pre_execute, post_change, post_base_change, post_execute, replicate, data: _,
        } = attribute;
        let mut dependency =
            |formula: &Option<Formula>, note: fn(&mut DependencyGraph, AttributeId, &FormulaReads, Span)| {
                let expr = self.optional(formula, FormulaSite::Plain)?;
                note(graph, id, &self.take_uses(), formula.as_ref().map(|formula| formula.span).unwrap_or_default());
                Ok(expr)
            };
        let mut def = AttributeDef {
            min: dependency(min, DependencyGraph::bound_reads)?,
            max: dependency(max, DependencyGraph::bound_reads)?,
            pre_change: dependency(pre_change, DependencyGraph::current_reads)?,
            base: base + 0.0,
            meta: *meta,
            initial_only: *initial_only,
            replicate: *replicate,
            overrides: *overrides,
            reductions: *reductions,
            pre_base_change: self.optional(pre_base_change, FormulaSite::Plain)?,
            pre_execute_magnitude: self.optional(pre_execute_magnitude, FormulaSite::Plain)?,
            pre_execute: self.optional(pre_execute, FormulaSite::Plain)?,
            post_change: self.script(post_change, FormulaSite::Plain)?,
            post_base_change: self.script(post_base_change, FormulaSite::Plain)?,
            post_execute: self.script(post_execute, FormulaSite::Plain)?,
            assigned_by_hook: None,
            rank: 0,
            dependents: Dependents::default(),
            channels: 1,
            has_live_modifiers: false,
            needs_formula: pre_change.is_some(),
            change_needs_only_report: false,
            depends_on_context: false,
        };
        def.assigned_by_hook = def.post_execute.ops.iter().find_map(|op| match op {
            Op::Compute(_, ValueUse::Assign(assigned, _)) => Some(*assigned),
            _ => None,
        });
        self.hooks_read_source_tags |= self.take_uses().source_tags;
        Ok(def)
    }
}
