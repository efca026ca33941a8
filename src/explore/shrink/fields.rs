//! Edits that drop whole rules, and put fields back to their defaults.

use super::edit::Editor;
use gas_schema::{Ability, AbilityGrant, Attribute, Effect, Lifetime, Modifier, Operation, RuleSet, Scenario};
use gas_schema::{Settings, Side, Stacking};

/// Users come before what they use, since a rule that is still named cannot go.
pub(super) fn drop_rules(scenario: &mut Scenario, editor: &mut Editor) {
    let rules = &mut scenario.rules;
    editor.clear(&mut rules.check);
    editor.clear(&mut rules.tags);
    editor.clear(&mut rules.redirects);
    editor.thin(&mut rules.invariants);
    editor.thin(&mut rules.experiences);
    editor.thin(&mut rules.features);
    editor.thin(&mut rules.archetypes);
    editor.thin(&mut rules.ability_sets);
    editor.thin(&mut rules.abilities);
    editor.thin(&mut rules.effects);
    editor.thin(&mut rules.executions);
    editor.thin(&mut rules.levels);
    editor.thin(&mut rules.attribute_sets);
    rules.attribute_sets.iter_mut().for_each(|set| editor.thin(&mut set.attributes));
    editor.thin(&mut rules.natives);
    editor.thin(&mut rules.formulas);
    editor.thin(&mut rules.curves);
}

pub(super) fn clear(scenario: &mut Scenario, editor: &mut Editor) {
    let rules = &mut scenario.rules;
    editor.kits(rules);
    rules.abilities.iter_mut().for_each(|ability| editor.ability(ability));
    rules.effects.iter_mut().for_each(|effect| editor.effect(effect));
    rules.attribute_sets.iter_mut().flat_map(|set| &mut set.attributes).for_each(|each| editor.attribute(each));
    editor.tables(rules);
    editor.settings(&mut rules.settings);
}

impl Editor {
    fn settings(&mut self, settings: &mut Settings) {
        let plain = Settings::default();
        self.set(&mut settings.budget, plain.budget);
        self.set(&mut settings.max_effects, plain.max_effects);
        self.set(&mut settings.max_grants, plain.max_grants);
        self.set(&mut settings.max_running, plain.max_running);
        self.set(&mut settings.max_launched, plain.max_launched);
        self.clear(&mut settings.predict_targets);
        self.thin(&mut settings.client_events);
    }

    fn tables(&mut self, rules: &mut RuleSet) {
        for curve in &mut rules.curves {
            self.thin_to(&mut curve.keys, 1);
            self.clear(&mut curve.interpolation);
            curve.keys.iter_mut().flat_map(|(x, y)| [x, y]).for_each(|number| self.number(number));
        }
        for group in &mut rules.levels {
            self.thin(&mut group.rows);
            for (_, values) in &mut group.rows {
                self.thin_to(values, 1);
                values.iter_mut().for_each(|value| self.number(value));
            }
        }
    }

    fn attribute(&mut self, attribute: &mut Attribute) {
        self.set(attribute, Attribute { name: attribute.name.clone(), base: attribute.base, ..Attribute::default() });
        self.clear(&mut attribute.meta);
        self.clear(&mut attribute.initial_only);
        self.clear(&mut attribute.min);
        self.clear(&mut attribute.max);
        self.clear(&mut attribute.overrides);
        self.clear(&mut attribute.reductions);
        self.clear(&mut attribute.pre_change);
        self.clear(&mut attribute.pre_base_change);
        self.clear(&mut attribute.pre_execute);
        self.number(&mut attribute.base);
    }

    fn effect(&mut self, effect: &mut Effect) {
        self.set(effect, Effect { name: effect.name.clone(), ..Effect::default() });
        self.thin(&mut effect.modifiers);
        self.thin(&mut effect.executions);
        for tags in [&mut effect.tags, &mut effect.grants, &mut effect.cues] {
            self.thin(tags);
        }
        let Effect { require, ongoing, remove_when, removes, immunity, blocks, .. } = effect;
        for query in [require, ongoing, remove_when, removes, immunity, blocks] {
            self.clear(query);
        }
        self.clear(&mut effect.condition);
        self.clear(&mut effect.chance);
        self.clear(&mut effect.net);
        for chain in [&mut effect.on_apply, &mut effect.on_expire, &mut effect.on_remove] {
            self.thin(chain);
        }
        self.grants(&mut effect.abilities);
        self.clear(&mut effect.stacking);
        effect.stacking.iter_mut().for_each(|stacking| self.stacking(stacking));
        self.timing(effect);
        effect.modifiers.iter_mut().for_each(|modifier| self.modifier(modifier));
        for execution in &mut effect.executions {
            self.thin(&mut execution.tags);
            self.thin(&mut execution.scoped);
            for (side, modifier) in &mut execution.scoped {
                self.set(side, Side::Target);
                self.modifier(modifier);
            }
        }
    }

    fn timing(&mut self, effect: &mut Effect) {
        if effect.duration != Lifetime::Instant && self.takes() {
            (effect.duration, effect.period) = (Lifetime::Instant, None);
        }
        if matches!(effect.duration, Lifetime::Seconds(_)) {
            self.set(&mut effect.duration, Lifetime::Infinite);
        }
        self.clear(&mut effect.period);
        if let Some(period) = &mut effect.period {
            self.set(&mut period.execute_on_apply, true);
            self.clear(&mut period.on_resume);
        }
    }

    fn stacking(&mut self, stacking: &mut Stacking) {
        let plain = Stacking::default();
        self.thin(&mut stacking.overflow);
        self.set(&mut stacking.by, plain.by);
        self.set(&mut stacking.duration, plain.duration);
        self.set(&mut stacking.period, plain.period);
        self.set(&mut stacking.expiry, plain.expiry);
        self.set(&mut stacking.at_limit, plain.at_limit);
        self.set(&mut stacking.scale, plain.scale);
        self.clear(&mut stacking.limit);
        if let Some(limit) = &mut stacking.limit {
            let lower = 1..(*limit).min(3);
            self.choose(limit, lower);
        }
    }

    fn modifier(&mut self, modifier: &mut Modifier) {
        self.set(&mut modifier.operation, Operation::Add);
        self.clear(&mut modifier.channel);
        self.clear(&mut modifier.source_tags);
        self.clear(&mut modifier.target_tags);
    }

    fn ability(&mut self, ability: &mut Ability) {
        self.set(ability, Ability { name: ability.name.clone(), ..Ability::default() });
        self.thin(&mut ability.tags);
        self.thin(&mut ability.grants);
        let Ability { require, cancel_when, on_tags, cancels, blocks, .. } = ability;
        for query in [require, cancel_when, on_tags, cancels, blocks] {
            self.clear(query);
        }
        self.clear(&mut ability.condition);
        self.clear(&mut ability.cost);
        self.clear(&mut ability.cooldown);
        self.thin(&mut ability.on_end);
        self.thin(&mut ability.on_cancel);
        self.clear(&mut ability.on_event);
        self.thin(&mut ability.containers);
        ability.containers.iter_mut().for_each(|(_, effects)| self.thin_to(effects, 1));
        self.clear(&mut ability.activation);
        self.clear(&mut ability.instances);
        self.clear(&mut ability.group);
        self.clear(&mut ability.net);
    }

    fn grants(&mut self, grants: &mut Vec<AbilityGrant>) {
        self.thin(grants);
        for grant in grants {
            self.any_level(&mut grant.level);
            self.clear(&mut grant.input);
        }
    }

    fn kits(&mut self, rules: &mut RuleSet) {
        for experience in &mut rules.experiences {
            self.clear(&mut experience.actor);
            self.thin(&mut experience.features);
        }
        for feature in &mut rules.features {
            self.thin(&mut feature.ability_sets);
            feature.ability_sets.iter_mut().for_each(|(_, sets)| self.thin_to(sets, 1));
        }
        for archetype in &mut rules.archetypes {
            self.thin(&mut archetype.ability_sets);
            self.thin(&mut archetype.values);
            self.thin(&mut archetype.attributes);
            self.thin(&mut archetype.tags);
            self.clear(&mut archetype.replication);
            archetype.values.iter_mut().for_each(|(_, value)| self.number(value));
        }
        for set in &mut rules.ability_sets {
            self.thin(&mut set.attributes);
            self.thin(&mut set.effects);
            set.effects.iter_mut().for_each(|(_, level)| self.any_level(level));
            self.grants(&mut set.abilities);
        }
    }
}
