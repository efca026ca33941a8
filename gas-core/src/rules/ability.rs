//! An ability as the engine reads it, and how it is compiled.

use super::code::{CompiledScript, Expr, WaitDef};
use super::compiler::{CompileResult, Compiler, FormulaSite, each, find, find_each};
use crate::id::*;
use crate::tag::TagQuery;
use gas_schema::{Ability, AbilityGrant, Activation, Group, Instances, Net};

pub(crate) struct AbilityDef {
    pub tags: Vec<TagId>,
    pub grants: Vec<TagId>,
    pub require: Option<TagQuery>,
    pub cancel_when: Option<TagQuery>,
    pub on_tags: Option<TagQuery>,
    pub cancels: Option<TagQuery>,
    pub blocks: Option<TagQuery>,
    pub condition: Option<Expr>,
    pub cost: Option<EffectId>,
    pub cooldown: Option<EffectId>,
    pub on_end: Vec<EffectId>,
    pub on_cancel: Vec<EffectId>,
    pub on_event: Option<TagId>,
    pub containers: Vec<(TagId, Vec<EffectId>)>,
    pub activation: Activation,
    pub instances: Instances,
    pub group: Group,
    pub net: Net,
    pub script: CompiledScript,
    /// Whether the script has an `until` wait, whose condition may read the ability's target.
    pub waits_until: bool,
}

impl AbilityDef {
    /// ABIL-1: an ability is passive if its grant, an event or a change of tags activates it.
    pub fn is_passive(&self) -> bool {
        self.activation == Activation::Granted || self.on_event.is_some() || self.on_tags.is_some()
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct GrantDef {
    pub ability: AbilityId,
    pub level: f32,
    pub input: Option<TagId>,
}

impl Compiler<'_> {
    /// Compiles an ability, and says whether its condition reads `remaining`.
    pub(super) fn ability(&mut self, ability: &Ability) -> CompileResult<(AbilityDef, bool)> {
        #[rustfmt::skip]
        let Ability {
            name: _, tags, grants, require, cancel_when, on_tags, cancels, blocks, condition, cost, cooldown, on_end,
            on_cancel, on_event, containers, activation, instances, group, net, script,
        } = ability;
        let condition = self.optional(condition, FormulaSite::Ability)?;
        let reads_time = self.take_uses().remaining;
        let script = self.script(script, FormulaSite::Ability)?;
        self.take_uses();
        let effect = |name: &Option<_>| name.as_ref().map(|name| find(&self.names.effects, name)).transpose();
        let def = AbilityDef {
            cost: effect(cost)?,
            cooldown: effect(cooldown)?,
            tags: self.tag_list(tags),
            grants: self.tag_list(grants),
            require: self.query(require),
            cancel_when: self.query(cancel_when),
            on_tags: self.query(on_tags),
            cancels: self.query(cancels),
            blocks: self.query(blocks),
            condition,
            on_end: find_each(&self.names.effects, on_end)?,
            on_cancel: find_each(&self.names.effects, on_cancel)?,
            on_event: on_event.as_ref().map(|tag| self.tags.intern(tag)),
            containers: each(containers, |(tag, effects)| {
                Ok((self.tags.intern(tag), find_each(&self.names.effects, effects)?))
            })?,
            activation: *activation,
            instances: *instances,
            group: *group,
            net: *net,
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
