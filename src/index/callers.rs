//! The caller values that the host must or may hand to each effect, ability and event.

use super::{Application, Mentions, RuleMentions, tag_matches};
use gas_schema::{Lifetime, Name, RuleSet, Tag};
use std::collections::BTreeMap;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Need {
    /// Every mention has a default.
    Optional,
    /// A hook or an ability reads it, as 0 if absent.
    Expected,
    /// Without it an application is refused (FX-1).
    Required,
}

pub(crate) type Callers = BTreeMap<Name, Need>;

#[derive(Default)]
pub(crate) struct CallerNeeds {
    effects: BTreeMap<Name, Callers>,
    abilities: BTreeMap<Name, Callers>,
    /// Each tag that an ability listens for, with that ability.
    listeners: Vec<(Tag, Name)>,
}

static NONE: Callers = Callers::new();

impl CallerNeeds {
    pub fn of(rules: &RuleSet, mentioned: &RuleMentions) -> Self {
        let mut needs = Self::default();
        let effects = || rules.effects.iter().zip(&mentioned.effects);
        for (effect, mentions) in effects() {
            let mut callers = callers_of(mentions, Need::Required);
            if effect.duration == Lifetime::Instant || effect.periodic().is_some() {
                merge(&mut callers, callers_of(&mentioned.attributes, Need::Expected));
            }
            needs.effects.insert(effect.name.clone(), callers);
        }
        // FX-6: a chained effect has only what its parent had, so needs pass up a chain until none is new.
        let mut grew = true;
        while std::mem::take(&mut grew) {
            for (effect, mentions) in effects() {
                let inherited = needs.inherited(rules, mentions);
                grew |= merge(needs.effects.entry(effect.name.clone()).or_default(), inherited);
            }
        }
        for (ability, mentions) in rules.abilities.iter().zip(&mentioned.abilities) {
            let mut callers = callers_of(mentions, Need::Expected);
            // A script that sets caller values is their source, so the host adds only what it cannot do without.
            let passed: Vec<_> = mentions.applies.iter().flat_map(|application| &application.passed).collect();
            let is_listed = |name: &Name| rules.check.callers.iter().any(|(listed, _)| listed == name);
            let is_left = |(name, need): &(Name, Need)| {
                passed.is_empty() || !passed.contains(&name) && (*need == Need::Required || is_listed(name))
            };
            merge(&mut callers, needs.inherited(rules, mentions).into_iter().filter(is_left));
            // ABIL-13: the ability has these values of its own, and the host overrides only one that `[check]` lists.
            for (name, _) in &ability.callers {
                if callers.remove(name).is_some() && is_listed(name) {
                    callers.insert(name.clone(), Need::Optional);
                }
            }
            needs.abilities.insert(ability.name.clone(), callers);
            needs.listeners.extend(mentions.listens.iter().map(|tag| (tag.clone(), ability.name.clone())));
        }
        needs
    }

    pub fn effect(&self, effect: &Name) -> &Callers {
        self.effects.get(effect).unwrap_or(&NONE)
    }

    pub fn ability(&self, ability: &Name) -> &Callers {
        self.abilities.get(ability).unwrap_or(&NONE)
    }

    /// ABIL-7: an event's values replace those of each ability that hears it.
    pub fn event(&self, event: &Tag) -> Callers {
        let mut callers = Callers::new();
        for (_, ability) in self.listeners.iter().filter(|(wanted, _)| tag_matches(event, wanted)) {
            merge(&mut callers, self.ability(ability).clone());
        }
        callers
    }

    fn inherited(&self, rules: &RuleSet, mentions: &Mentions) -> Callers {
        let mut callers = Callers::new();
        for Application { effect, passed } in &mentions.applies {
            let wanted = self.effect(effect);
            // A rule that passes a value which nothing reads has misnamed it, and supplying the rest would hide that.
            let misnamed = passed.iter().any(|name| !wanted.contains_key(name));
            let from_host = |name: &Name| !misnamed || rules.check.callers.iter().any(|(listed, _)| listed == name);
            let left = wanted.iter().filter(|(name, _)| !passed.contains(name) && from_host(name));
            merge(&mut callers, left.map(|(name, need)| (name.clone(), *need)));
        }
        callers
    }
}

fn callers_of(mentions: &Mentions, without_default: Need) -> Callers {
    let need = |has_default| if has_default { Need::Optional } else { without_default };
    let mut callers = Callers::new();
    merge(&mut callers, mentions.callers.iter().map(|(name, has_default)| (name.clone(), need(*has_default))));
    callers
}

/// Adds `more` to `callers`, keeping the stronger need, and returns whether anything changed.
fn merge(callers: &mut Callers, more: impl IntoIterator<Item = (Name, Need)>) -> bool {
    let mut grew = false;
    for (name, need) in more {
        if callers.get(&name).is_none_or(|known| *known < need) {
            callers.insert(name, need);
            grew = true;
        }
    }
    grew
}
