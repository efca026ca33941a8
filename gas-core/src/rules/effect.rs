//! An effect as the engine reads it, and how it is compiled.

use super::compiler::{CompileResult, Compiler, FormulaSite, each, find, find_each};
use super::dependencies::DependencyGraph;
use super::{Expr, FormulaReads, GrantDef};
use crate::id::*;
use crate::modifier::LastingModifier;
use crate::tag::TagQuery;
use gas_schema::{
    AbilityRemoval, AtLimit, Effect, ExecutionUse, Lifetime, Modifier, Net, OnResume, Operation, Period, Side,
    StackDuration, StackExpiry, StackKeep, StackPeriod, Stacking,
};

pub(crate) struct EffectDef {
    pub lifespan: Lifespan,
    pub period: Option<PeriodDef>,
    pub rate: Option<Expr>,
    pub modifiers: Vec<ModifierDef>,
    pub executions: Vec<ExecutionDef>,
    pub tags: Vec<TagId>,
    pub grants: Vec<TagId>,
    pub cues: Vec<TagId>,
    pub require: Option<TagQuery>,
    pub ongoing: Option<TagQuery>,
    pub remove_when: Option<TagQuery>,
    pub removes: Option<TagQuery>,
    pub immunity: Option<TagQuery>,
    pub source_immunity: Option<TagQuery>,
    pub cancels: Option<TagQuery>,
    pub blocks: Option<TagQuery>,
    pub condition: Option<Expr>,
    pub chance: Option<Expr>,
    pub net: Net,
    pub on_apply: Vec<EffectId>,
    pub on_expire: Vec<EffectId>,
    pub on_remove: Vec<EffectId>,
    pub abilities: Vec<GrantDef>,
    pub ability_removal: AbilityRemoval,
    pub abilities_inherit: bool,
    pub stacking: Option<StackingDef>,
    /// FX-1: the caller values without which an application is refused as `missing-input`.
    pub required_callers: Vec<CallerId>,
    /// SPEC-3: the source's attributes that a spec captures when it is made.
    pub source_snapshots: Vec<AttributeId>,
    pub target_snapshots: Vec<AttributeId>,
    /// Whether its rate or a lasting modifier reads its source live.
    pub watches_source: bool,
    /// Whether anything tests its specs' source tags. If not, they need not be copied.
    pub reads_source_tags: bool,
    /// Whether it can be refused as `missing-input` or `requirements`.
    pub is_gated: bool,
    /// AGG-1: the modifiers of an instant or periodic effect are executed, so such an effect has no lasting ones.
    pub has_lasting_modifiers: bool,
    /// Whether it has `removes`, `cancels` or `on_apply`.
    pub has_consequences: bool,
    /// Whether it has an `immunity` or a `source_immunity`.
    pub gives_immunity: bool,
}

impl EffectDef {
    #[inline]
    pub fn lasting_modifiers(&self) -> &[ModifierDef] {
        if self.has_lasting_modifiers { &self.modifiers } else { &[] }
    }

    /// The count that STACK-2 scales by.
    #[inline]
    pub fn scale(&self, count: u16) -> u16 {
        if self.stacking.as_ref().is_some_and(|stacking| stacking.scale) { count } else { 1 }
    }
}

pub(crate) enum Lifespan {
    Instant,
    Infinite,
    Seconds(Expr),
}

pub(crate) struct PeriodDef {
    pub seconds: Expr,
    pub execute_on_apply: bool,
    pub on_resume: OnResume,
}

pub(crate) struct ExecutionDef {
    pub script: ExecutionId,
    pub scoped: Vec<(Side, ModifierDef)>,
    pub tags: Vec<TagId>,
}

pub(crate) struct StackingDef {
    pub by: Side,
    pub limit: Option<u16>,
    pub duration: StackDuration,
    pub period: StackPeriod,
    pub expiry: StackExpiry,
    pub at_limit: AtLimit,
    pub overflow: Vec<EffectId>,
    pub scale: bool,
    pub keep: StackKeep,
    pub cues: Vec<TagId>,
}

pub(crate) struct ModifierDef {
    pub attribute: AttributeId,
    pub operation: Operation,
    pub channel: u8,
    pub magnitude: Expr,
    pub source_tags: Option<TagQuery>,
    pub target_tags: Option<TagQuery>,
    /// Whether its magnitude reads attributes or tags without `snapshot`.
    pub live: bool,
    /// AGG-6: whether its queries pass on no tags.
    pub counts_for_current: bool,
}

impl ModifierDef {
    /// The modifier as an actor keeps it, with its magnitude still to be set.
    #[inline]
    pub fn lasting(&self, serial: Serial, effect: EffectId, place: u16, on: bool) -> LastingModifier {
        let &Self { attribute, operation, channel, counts_for_current, .. } = self;
        let (magnitude, spent, sum, in_current) = (0.0, 0.0, 0.0, on && counts_for_current);
        LastingModifier { serial, magnitude, spent, sum, attribute, effect, place, operation, channel, on, in_current }
    }

    #[inline]
    pub fn is_conditional(&self) -> bool {
        self.source_tags.is_some() || self.target_tags.is_some()
    }
}

impl Compiler<'_> {
    /// Compiles an effect, and says whether its modifiers read `remaining`.
    pub(super) fn effect(
        &mut self,
        effect: &Effect,
        execution_uses: &[FormulaReads],
        graph: &mut DependencyGraph,
    ) -> CompileResult<(EffectDef, bool)> {
        #[rustfmt::skip]
        let Effect {
            name: _, duration, period: _, rate, tags, grants, cues, require, ongoing, remove_when, removes, immunity,
            source_immunity, cancels, blocks, condition, chance, net, modifiers, executions, on_apply, on_expire,
            on_remove, abilities, ability_removal, abilities_inherit, stacking, data: _,
        } = effect;
        let period = effect.periodic();
        let lasting = *duration != Lifetime::Instant && period.is_none();
        let mut all = FormulaReads::default();
        let modifiers = each(modifiers, |modifier| {
            let (def, uses) = self.modifier(modifier)?;
            if lasting {
                graph.current_reads(def.attribute, &uses, modifier.magnitude.span);
            }
            all.add(&uses);
            Ok(def)
        })?;
        let (rate, rate_uses) = (self.optional(rate, FormulaSite::Plain)?, self.take_uses());
        let watches_source = (lasting && all.reads_side(Side::Source)) || rate_uses.reads_side(Side::Source);
        let reads_time = all.remaining;
        all.add(&rate_uses);
        let executions = each(executions, |ExecutionUse { name, scoped, tags }| {
            let script = find(&self.names.executions, name)?;
            all.add(&execution_uses[script.index()]);
            let scoped = each(scoped, |(side, modifier)| {
                let (def, uses) = self.modifier(modifier)?;
                all.add(&uses);
                Ok((*side, def))
            })?;
            Ok(ExecutionDef { script, scoped, tags: self.tag_list(tags) })
        })?;
        let lifespan = match duration {
            Lifetime::Instant => Lifespan::Instant,
            Lifetime::Infinite => Lifespan::Infinite,
            Lifetime::Seconds(seconds) => Lifespan::Seconds(self.formula(seconds, FormulaSite::Plain)?),
        };
        let period = period.map(|&Period { ref seconds, execute_on_apply, on_resume }| {
            Ok(PeriodDef { seconds: self.formula(seconds, FormulaSite::Plain)?, execute_on_apply, on_resume })
        });
        let (condition, chance) =
            (self.optional(condition, FormulaSite::Plain)?, self.optional(chance, FormulaSite::Plain)?);
        all.add(&self.take_uses());
        let snapshots = |of| distinct(all.snapshots.iter().filter(|(side, _)| *side == of).map(|read| read.1));
        let def = EffectDef {
            is_gated: !all.callers.is_empty() || require.is_some() || remove_when.is_some() || condition.is_some(),
            has_lasting_modifiers: lasting,
            has_consequences: removes.is_some() || cancels.is_some() || !on_apply.is_empty(),
            gives_immunity: immunity.is_some() || source_immunity.is_some(),
            lifespan,
            period: period.transpose()?,
            rate,
            modifiers,
            executions,
            tags: self.tag_list(tags),
            grants: self.tag_list(grants),
            cues: self.tag_list(cues),
            require: self.query(require),
            ongoing: self.query(ongoing),
            remove_when: self.query(remove_when),
            removes: self.query(removes),
            immunity: self.query(immunity),
            source_immunity: self.query(source_immunity),
            cancels: self.query(cancels),
            blocks: self.query(blocks),
            condition,
            chance,
            net: *net,
            on_apply: find_each(&self.names.effects, on_apply)?,
            on_expire: find_each(&self.names.effects, on_expire)?,
            on_remove: find_each(&self.names.effects, on_remove)?,
            abilities: self.grants(abilities)?,
            ability_removal: *ability_removal,
            abilities_inherit: *abilities_inherit,
            stacking: stacking.as_ref().map(|stacking| self.stacking(stacking)).transpose()?,
            source_snapshots: snapshots(Side::Source),
            target_snapshots: snapshots(Side::Target),
            required_callers: distinct(all.callers),
            watches_source,
            reads_source_tags: all.source_tags || (!lasting && self.hooks_read_source_tags),
        };
        Ok((def, reads_time))
    }

    fn stacking(&mut self, stacking: &Stacking) -> CompileResult<StackingDef> {
        let &Stacking { by, limit, duration, period, expiry, at_limit, scale, keep, ref overflow, ref cues } = stacking;
        let overflow = find_each(&self.names.effects, overflow)?;
        Ok(StackingDef {
            by,
            limit,
            duration,
            period,
            expiry,
            at_limit,
            overflow,
            scale,
            keep,
            cues: self.tag_list(cues),
        })
    }

    fn modifier(&mut self, modifier: &Modifier) -> CompileResult<(ModifierDef, FormulaReads)> {
        let Modifier { attribute, operation, channel, magnitude, source_tags, target_tags } = modifier;
        let (magnitude, mut uses) = (self.formula(magnitude, FormulaSite::Plain)?, self.take_uses());
        let (source_tags, target_tags) = (self.query(source_tags), self.query(target_tags));
        uses.source_tags |= source_tags.is_some();
        let def = ModifierDef {
            attribute: self.attribute(attribute)?,
            operation: *operation,
            channel: *channel,
            magnitude,
            counts_for_current: source_tags.iter().chain(&target_tags).all(passes_on_no_tags),
            source_tags,
            target_tags,
            live: uses.is_live(),
        };
        Ok((def, uses))
    }
}

fn distinct<T: Ord>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut items: Vec<T> = items.into_iter().collect();
    items.sort_unstable();
    items.dedup();
    items
}

fn passes_on_no_tags(test: &TagQuery) -> bool {
    match test {
        TagQuery::Tag(_) | TagQuery::Exact(_) => false,
        TagQuery::Not(inner) => !passes_on_no_tags(inner),
        TagQuery::All(parts) => parts.iter().all(passes_on_no_tags),
        TagQuery::Any(parts) => parts.iter().any(passes_on_no_tags),
    }
}
