//! An ability as the engine reads it, and how it is compiled.

use super::compiler::{CompileResult, Compiler, FormulaSite, each, find, find_each};
use super::{CompiledRules, CompiledScript, Expr, WaitDef};
use crate::id::*;
use crate::tag::{TagQuery, TagTree};
use gas_schema::{Ability, AbilityGrant, Activation, Group, Instances, Net};

pub(crate) struct AbilityDef {
    pub tags: Vec<TagId>,
    /// SPEC-6: the tags that join the source tags of its specs.
    pub spec_tags: Vec<TagId>,
    pub grants: Vec<TagId>,
    pub require: Option<TagQuery>,
    pub cancel_when: Option<TagQuery>,
    pub on_tags: Option<TagQuery>,
    pub cancels: Option<TagQuery>,
    pub blocks: Option<TagQuery>,
    pub condition: Option<Expr>,
    pub cost: Option<EffectId>,
    pub cooldown: Option<EffectId>,
    pub cooldown_tags: Vec<TagId>,
    pub callers: Vec<(CallerId, Expr)>,
    pub on_end: Vec<EffectId>,
    pub on_cancel: Vec<EffectId>,
    pub on_event: Vec<TagId>,
    pub containers: Vec<(TagId, Vec<EffectId>)>,
    pub activation: Activation,
    pub instances: Instances,
    pub group: Group,
    pub net: Net,
    pub cancellable: bool,
    pub client_activates: bool,
    pub client_cancels: bool,
    pub script: CompiledScript,
    /// Whether the script has an `until` wait, whose condition may read the ability's target.
    pub waits_until: bool,
}

impl AbilityDef {
    /// ABIL-15: whether the `cancels` of another ability or of an effect cancels this one.
    pub fn is_cancelled_by(&self, tags: &TagTree, cancels: &Option<TagQuery>) -> bool {
        self.cancellable && tags.matches_query(cancels, &[&self.tags[..]])
    }

    /// ABIL-2: the tags that mean that the ability is on cooldown.
    #[inline]
    pub fn tags_of_cooldown<'a>(&'a self, rules: &'a CompiledRules) -> [&'a [TagId]; 2] {
        [self.cooldown.map_or(&[], |effect| &rules.effect(effect).grants), &self.cooldown_tags]
    }

    /// ABIL-1: an ability is passive if its grant, an event or a change of tags activates it.
    pub fn is_passive(&self) -> bool {
        self.activation == Activation::Granted || !self.on_event.is_empty() || self.on_tags.is_some()
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct GrantDef {
    pub ability: AbilityId,
    pub level: f32,
    pub input: Option<TagId>,
}

impl Compiler<'_> {
    /// Compiles an ability, and says whether its condition or its `callers` read `remaining`.
    pub(super) fn ability(&mut self, ability: &Ability) -> CompileResult<(AbilityDef, bool)> {
        #[rustfmt::skip]
        let Ability {
            name: _, tags, grants, require, cancel_when, on_tags, cancels, blocks, condition, cost, cooldown,
            cooldown_tags, callers, on_end, on_cancel, on_event: _, on_further_events: _, containers, activation,
            instances, group, net, cancellable, client_activates, client_cancels, script, data: _,
        } = ability;
        let condition = self.optional(condition, FormulaSite::Ability)?;
        let callers = each(callers, |(name, value)| {
            Ok((self.names.callers.intern(name), self.formula(value, FormulaSite::Ability)?))
        })?;
        let reads_time = self.take_uses().remaining;
        let script = self.script(script, FormulaSite::Ability)?;
        self.take_uses();
        let effect = |name: &Option<_>| name.as_ref().map(|name| find(&self.names.effects, name)).transpose();
        let def = AbilityDef {
            cost: effect(cost)?,
            cooldown: effect(cooldown)?,
            tags: self.tag_list(tags),
            spec_tags: self.tag_list(if self.source.settings.ability_tags { tags } else { &[] }),
            cooldown_tags: self.tag_list(cooldown_tags),
            callers,
            grants: self.tag_list(grants),
            require: self.query(require),
            cancel_when: self.query(cancel_when),
            on_tags: self.query(on_tags),
            cancels: self.query(cancels),
            blocks: self.query(blocks),
            condition,
            on_end: find_each(&self.names.effects, on_end)?,
            on_cancel: find_each(&self.names.effects, on_cancel)?,
            on_event: ability.trigger_events().map(|tag| self.tags.intern(tag)).collect(),
            containers: each(containers, |(tag, effects)| {
                Ok((self.tags.intern(tag), find_each(&self.names.effects, effects)?))
            })?,
            activation: *activation,
            instances: *instances,
            group: *group,
            net: *net,
            cancellable: *cancellable,
            client_activates: *client_activates,
            client_cancels: *client_cancels,
            waits_until: script.sites.iter().flat_map(|site| &site.waits).any(|wait| matches!(wait, WaitDef::Until(_))),
            script,
        };
        Ok((def, reads_time))
    }

    pub(super) fn grants(&mut self, grants: &[AbilityGrant]) -> CompileResult<Vec<GrantDef>> {
        each(grants, |AbilityGrant { name, level, input }| {
            let input = input.as_ref().map(|tag| self.tags.intern(tag));
            Ok(GrantDef { ability: find(&self.names.abilities, name)?, level: level + 0.0, input })
        })
    }
}
