//! The rules as the judges of suspects need them: compiled, indexed, and with what the host may do.

use crate::engines::{CoreEngine, Engine};
use crate::flaws::HostScope;
use crate::index::{
    AllowedNames, CallerNeeds, Callers, Incomplete, Mentions, Need, RuleIndex, RuleMentions, distinct, tags_match,
};
use gas_schema::{Ability, AttributeName, Diagnostic, Effect, Inputs, Lifetime, Name, RuleSet, Vocabulary};
use std::collections::BTreeSet;

/// It dereferences to the [`RuleIndex`].
pub(crate) struct ExaminedRules {
    index: RuleIndex,
    pub mentions: RuleMentions,
    pub allowed: AllowedNames,
    pub needs: CallerNeeds,
    pub incomplete: Incomplete,
    pub(super) engine: CoreEngine,
    meta: Vec<AttributeName>,
    /// The attributes that some ability pays with.
    spent: BTreeSet<Name>,
}

impl std::ops::Deref for ExaminedRules {
    type Target = RuleIndex;

    fn deref(&self) -> &RuleIndex {
        &self.index
    }
}

impl ExaminedRules {
    /// `vocabulary` has what a scenario's steps use, beside what the host may.
    pub fn new(rules: &RuleSet, vocabulary: &Vocabulary) -> Result<Self, Vec<Diagnostic>> {
        let index = RuleIndex::new(rules);
        let mentions = RuleMentions::of(&index);
        let (allowed, needs) = (AllowedNames::for_host(&index, &mentions), CallerNeeds::of(rules, &mentions));
        let callers =
            distinct(mentions.all().flat_map(|rule| &rule.callers).map(|(name, _)| name).chain(&vocabulary.callers));
        let engine =
            CoreEngine::load(rules, &Vocabulary { tags: [allowed.tags(), vocabulary.tags.clone()].concat(), callers })?;
        let declared = rules.attribute_sets.iter().flat_map(|set| set.attributes.iter().map(|it| (&set.name, it)));
        let meta = declared
            .filter(|(_, it)| it.meta)
            .map(|(set, it)| AttributeName { set: Some(set.clone()), name: it.name.clone() });
        let costs = rules.abilities.iter().filter_map(|ability| index.effect(ability.cost.as_ref()?));
        let spent = costs.flat_map(|cost| &cost.modifiers).map(|modifier| modifier.attribute.name.clone()).collect();
        let incomplete = Incomplete::of(&index, &mentions);
        Ok(Self { incomplete, meta: meta.collect(), spent, mentions, allowed, needs, engine, index })
    }

    pub fn host(&self) -> HostScope<'_> {
        HostScope::of(&self.index)
    }

    pub fn is_meta(&self, attribute: &AttributeName) -> bool {
        self.meta.contains(attribute)
    }

    pub fn is_paid_with(&self, attribute: &AttributeName) -> bool {
        self.spent.contains(&attribute.name)
    }

    pub fn is_infinite(&self, effect: &Name) -> bool {
        self.effect(effect).is_some_and(|effect| effect.duration == Lifetime::Infinite)
    }

    pub fn is_timed(&self, effect: &Name) -> bool {
        matches!(self.effect(effect), Some(Effect { duration: Lifetime::Seconds(_), .. }))
    }

    /// A cooldown that an ability makes for itself: a timed effect that it applies, and that fails its own `require`.
    pub fn lockout<'a>(&'a self, ability: &'a Ability) -> Option<&'a Name> {
        let require = ability.require.as_ref().filter(|query| tags_match(query, &[].iter()))?;
        let applied = self.ability_mentions(&ability.name)?.applies.iter().map(|it| &it.effect);
        let mut timed = ability.on_end.iter().chain(applied).filter(|effect| self.is_timed(effect));
        timed.find(|name| self.effect(name).is_some_and(|effect| !tags_match(require, &effect.grants.iter())))
    }

    pub fn effect_mentions(&self, effect: &Name) -> Option<&Mentions> {
        self.mentions.effect(&self.index, effect)
    }

    pub fn ability_mentions(&self, ability: &Name) -> Option<&Mentions> {
        self.mentions.ability(&self.index, ability)
    }

    /// The level that lies this share of the way through `[check] levels`.
    pub fn level_at(&self, share: f32) -> f32 {
        within(self.check.levels.unwrap_or((1.0, 1.0)), share)
    }

    /// The caller value that lies this share of the way through its range.
    pub fn caller_at(&self, name: &Name, share: f32) -> f32 {
        within(self.check.caller_range(name), share)
    }

    /// Inputs with each caller value that is needed, at this share of the way through its range.
    pub fn inputs_at(&self, callers: &Callers, share: f32) -> Inputs {
        let is_listed = |name: &Name| self.check.callers.iter().any(|(listed, _)| listed == name);
        let wanted = callers.iter().filter(|(name, need)| **need != Need::Optional || is_listed(name));
        Inputs {
            callers: wanted.map(|(name, _)| (name.clone(), self.caller_at(name, share))).collect(),
            ..Inputs::default()
        }
    }
}

/// A range that spans 0 is cut to its positive part, since a host that passes a negative amount means to reverse it.
fn within((low, high): (f32, f32), share: f32) -> f32 {
    let low = if low < 0.0 && high > 0.0 { 0.0 } else { low };
    let exact = low * (1.0 - share) + high * share;
    (if low.fract() == 0.0 && high.fract() == 0.0 && high - low > 1.0 { exact.round() } else { exact }) + 0.0
}
