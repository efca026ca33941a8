//! Turns valid rules into definitions.

use super::code::{Awaited, Code, Uses};
use super::defs::*;
use super::graph::Graph;
use super::lower::{Compiler, Lowered, Place, find, find_each};
use super::plain::find_plain_effects;
use crate::id::*;
use crate::sim::Checks;
use crate::tag::Test;
use gas_schema::{
    Ability, AbilityGrant, AbilitySet, Activation, Archetype, Attribute, AttributeName, Diagnostic, Effect, Formula,
    Lifetime, Modifier, Operation, Reductions, RuleSet, Side, Span, Stacking, Vocabulary,
};

/// How many things a 16-bit id can number.
const MOST_NAMES: usize = 1 << 16;

pub(super) fn compile(source: &RuleSet, vocabulary: &Vocabulary) -> Result<Compiled, Vec<Diagnostic>> {
    let compiler = Compiler::new(source);
    let mut graph = Graph::new(compiler.names.qualified.len());
    let mut rules = compiler.definitions(&mut graph, vocabulary).map_err(|error| vec![error])?;
    graph.finish(&mut rules.attributes, &rules.names.qualified)?;
    rules.tag_readers = graph.tag_readers;
    let order = |attribute: AttributeId| (rules.attributes[attribute.index()].rank, attribute);
    rules.levels.iter_mut().for_each(|rows| rows.sort_by_key(|row| order(row.0)));
    rules.archetypes.iter_mut().for_each(|archetype| archetype.values.sort_by_key(|value| order(value.0)));
    for modifier in rules.effects.iter().flat_map(EffectDef::lasting_modifiers) {
        let attribute = &mut rules.attributes[modifier.attribute.index()];
        attribute.has_live_modifiers |= modifier.live;
        attribute.has_conditional_modifiers |= modifier.is_conditional();
        attribute.channels |= 1 << modifier.channel;
        attribute.only_adds &= modifier.operation == Operation::Add && modifier.channel == 0;
    }
    for (_, modifier) in rules.effects.iter().flat_map(|effect| &effect.executions).flat_map(|entry| &entry.scoped) {
        rules.attributes[modifier.attribute.index()].channels |= 1 << modifier.channel;
    }
    // SPEC-4: an execution's reads test other effects' conditional modifiers.
    let mut lasting = rules.effects.iter().flat_map(EffectDef::lasting_modifiers);
    if lasting.any(|modifier| modifier.source_tags.is_some()) {
        rules.effects.iter_mut().for_each(|effect| effect.reads_source_tags |= !effect.executions.is_empty());
    }
    rules.checks = checks(&rules);
    find_plain_effects(&mut rules);
    Ok(rules)
}

fn checks(rules: &Compiled) -> Checks {
    let effects = |test: fn(&EffectDef) -> bool| rules.effects.iter().any(test);
    let abilities = |test: fn(&AbilityDef) -> bool| rules.abilities.iter().any(test);
    let needs = [
        (Checks::SPENT, true),
        (Checks::REMOVE_WHEN, effects(|effect| effect.remove_when.is_some())),
        (Checks::ONGOING, effects(|effect| effect.ongoing.is_some())),
        (Checks::EFFECT_GRANTS, effects(|effect| !effect.abilities.is_empty())),
        (Checks::CANCEL_WHEN, abilities(|ability| ability.cancel_when.is_some())),
        (Checks::UNTIL, abilities(|ability| ability.waits_until)),
        (Checks::ON_TAGS, abilities(|ability| ability.on_tags.is_some())),
        (Checks::HELD, abilities(|ability| ability.activation == Activation::Held)),
    ];
    needs.into_iter().filter(|(_, needed)| *needed).fold(Checks::NONE, |all, (check, _)| all | check)
}

fn each<T, U>(items: &[T], lower: impl FnMut(&T) -> Lowered<U>) -> Lowered<Vec<U>> {
    items.iter().map(lower).collect()
}

fn distinct<T: Ord>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut items: Vec<T> = items.into_iter().collect();
    items.sort_unstable();
    items.dedup();
    items
}

fn passes_on_no_tags(test: &Test) -> bool {
    match test {
        Test::Tag(_) | Test::Exact(_) => false,
        Test::Not(inner) => !passes_on_no_tags(inner),
        Test::All(parts) => parts.iter().all(passes_on_no_tags),
        Test::Any(parts) => parts.iter().any(passes_on_no_tags),
    }
}

impl Compiler<'_> {
    fn definitions(mut self, graph: &mut Graph, vocabulary: &Vocabulary) -> Lowered<Compiled> {
        let source = self.source;
        let ready = self.names.notifications.intern(&"Ready".into());
        self.tag_list(&source.tags);

        let (mut sets, mut attributes) = (Vec::new(), Vec::new());
        for set in &source.attribute_sets {
            sets.push(attributes.len()..attributes.len() + set.attributes.len());
            for attribute in &set.attributes {
                attributes.push(self.attribute_def(attribute, AttributeId::new(attributes.len() as u16), graph)?);
            }
        }
        let execution = |(_, script): &_| Ok((self.script(script, Place::Execution)?, self.take_uses()));
        let (executions, mentions): (Vec<Code>, Vec<Uses>) = each(&source.executions, execution)?.into_iter().unzip();
        let (effects, price_reads_time): (Vec<EffectDef>, Vec<bool>) =
            each(&source.effects, |effect| self.effect(effect, &mentions, graph))?.into_iter().unzip();
        let mut held_reads_time = false;
        let abilities = each(&source.abilities, |ability| {
            let (def, condition_reads_time) = self.ability(ability)?;
            let reads_time = condition_reads_time || def.cost.is_some_and(|cost| price_reads_time[cost.index()]);
            held_reads_time |= def.activation == Activation::Held && reads_time;
            Ok(def)
        })?;

        let ability_sets = each(&source.ability_sets, |set| self.ability_set(set))?;
        let archetypes = each(&source.archetypes, |archetype| self.archetype(archetype))?;
        let names = &self.names;
        let features = each(&source.features, |feature| {
            let share =
                |(to, sets): &(_, Vec<_>)| Ok((find(&names.archetypes, to)?, find_each(&names.ability_sets, sets)?));
            each(&feature.ability_sets, share)
        })?;
        let experiences = each(&source.experiences, |experience| {
            let actor = experience.actor.as_ref().map(|name| find(&names.archetypes, name)).transpose()?;
            Ok(ExperienceDef { actor, features: find_each(&names.features, &experience.features)? })
        })?;
        let levels = each(&source.levels, |group| self.by_attribute(&group.rows))?;
        let client_events = self.tag_list(&source.settings.client_events);
        self.finish_names(vocabulary)?;

        let settings = &source.settings;
        Ok(Compiled {
            names: self.names,
            tags: self.tags,
            limits: Limits {
                budget: settings.budget,
                effects: settings.max_effects as usize,
                grants: settings.max_grants as usize,
                running: settings.max_running as usize,
                launched: settings.max_launched as usize,
            },
            predict_targets: settings.predict_targets,
            client_events,
            curves: source.curves.clone(),
            selectors: self.selectors,
            sets,
            attributes,
            executions,
            effects,
            abilities,
            ability_sets,
            archetypes,
            features,
            experiences,
            levels,
            ready,
            tag_readers: Dependents::default(),
            checks: Checks::NONE,
            has_immunity: source.effects.iter().any(|effect| effect.immunity.is_some()),
            held_reads_time,
        })
    }

    /// Adds the names that only the host uses.
    fn finish_names(&mut self, vocabulary: &Vocabulary) -> Lowered<()> {
        let check = &self.source.check;
        let listed = [&check.events, &check.tags, &check.extra_tags].into_iter().flatten().flatten();
        for tag in listed.chain(&vocabulary.tags) {
            self.tags.intern(tag);
        }
        self.source.redirects.iter().for_each(|(old, new)| self.tags.redirect(old, new));
        for caller in check.callers.iter().map(|(name, _)| name).chain(&vocabulary.callers) {
            self.names.callers.intern(caller);
        }
        let names = &self.names;
        let counts = [
            ("tags, with their parents", self.tags.tags.len()),
            ("caller values", names.callers.names.len()),
            ("montages", names.montages.names.len()),
            ("notifications", names.notifications.names.len()),
            ("modifiers in one effect", self.source.effects.iter().map(|each| each.modifiers.len()).max().unwrap_or(0)),
        ];
        if let Some((what, count)) = counts.into_iter().find(|(_, count)| *count > MOST_NAMES) {
            return Err(Diagnostic::error(
                Span::default(),
                format!("there are {count} {what}; the most is {MOST_NAMES}"),
            ));
        }
        self.tags.finish();
        Ok(())
    }

    fn by_attribute<T: Clone>(&self, rows: &[(AttributeName, T)]) -> Lowered<Vec<(AttributeId, T)>> {
        each(rows, |(name, value)| Ok((self.attribute(name)?, value.clone())))
    }

    fn attribute_def(&mut self, attribute: &Attribute, id: AttributeId, graph: &mut Graph) -> Lowered<AttributeDef> {
        let mut dependency = |formula: &Option<Formula>, note: fn(&mut Graph, AttributeId, &Uses, Span)| {
            let expr = self.optional(formula, Place::Plain)?;
            note(graph, id, &self.take_uses(), formula.as_ref().map(|formula| formula.span).unwrap_or_default());
            Ok(expr)
        };
        let def = AttributeDef {
            min: dependency(&attribute.min, Graph::bound_reads)?,
            max: dependency(&attribute.max, Graph::bound_reads)?,
            pre_change: dependency(&attribute.pre_change, Graph::current_reads)?,
            base: attribute.base + 0.0,
            meta: attribute.meta,
            initial_only: attribute.initial_only,
            overrides: attribute.overrides,
            reductions: attribute.reductions,
            pre_base_change: self.optional(&attribute.pre_base_change, Place::Plain)?,
            pre_execute: self.optional(&attribute.pre_execute, Place::Plain)?,
            post_change: self.script(&attribute.post_change, Place::Plain)?,
            post_base_change: self.script(&attribute.post_base_change, Place::Plain)?,
            post_execute: self.script(&attribute.post_execute, Place::Plain)?,
            rank: 0,
            dependents: Dependents::default(),
            channels: 0,
            has_live_modifiers: false,
            has_conditional_modifiers: false,
            only_adds: attribute.reductions == Reductions::All,
        };
        self.hooks_read_source_tags |= self.take_uses().source_tags;
        Ok(def)
    }

    fn modifier(&mut self, modifier: &Modifier) -> Lowered<(ModifierDef, Uses)> {
        let (magnitude, mut uses) = (self.formula(&modifier.magnitude, Place::Plain)?, self.take_uses());
        let (source_tags, target_tags) = (self.query(&modifier.source_tags), self.query(&modifier.target_tags));
        uses.source_tags |= source_tags.is_some();
        let def = ModifierDef {
            attribute: self.attribute(&modifier.attribute)?,
            operation: modifier.operation,
            channel: modifier.channel,
            magnitude,
            counts_for_current: source_tags.iter().chain(&target_tags).all(passes_on_no_tags),
            source_tags,
            target_tags,
            live: uses.is_live(),
        };
        Ok((def, uses))
    }

    /// Also says whether its modifiers read `remaining`.
    fn effect(&mut self, effect: &Effect, executions: &[Uses], graph: &mut Graph) -> Lowered<(EffectDef, bool)> {
        let lasting = effect.duration != Lifetime::Instant && effect.period.is_none();
        let mut all = Uses::default();
        let modifiers = each(&effect.modifiers, |modifier| {
            let (def, uses) = self.modifier(modifier)?;
            if lasting {
                graph.current_reads(def.attribute, &uses, modifier.magnitude.span);
            }
            all.add(&uses);
            Ok(def)
        })?;
        let (watches_source, reads_time) = (lasting && all.reads_side(Side::Source), all.remaining);
        let executions = each(&effect.executions, |entry| {
            let script = find(&self.names.executions, &entry.name)?;
            all.add(&executions[script.index()]);
            let scoped = each(&entry.scoped, |(side, modifier)| {
                let (def, uses) = self.modifier(modifier)?;
                all.add(&uses);
                Ok((*side, def))
            })?;
            Ok(ExecutionDef { script, scoped, tags: self.tag_list(&entry.tags) })
        })?;
        let lifespan = match &effect.duration {
            Lifetime::Instant => Lifespan::Instant,
            Lifetime::Infinite => Lifespan::Infinite,
            Lifetime::Seconds(seconds) => Lifespan::Seconds(self.formula(seconds, Place::Plain)?),
        };
        let period = effect.period.as_ref().map(|period| {
            let seconds = self.formula(&period.seconds, Place::Plain)?;
            Ok(PeriodDef { seconds, execute_on_apply: period.execute_on_apply, on_resume: period.on_resume })
        });
        let condition = self.optional(&effect.condition, Place::Plain)?;
        let chance = self.optional(&effect.chance, Place::Plain)?;
        all.add(&self.take_uses());
        let snapshots = |of| distinct(all.snapshots.iter().filter(|(side, _)| *side == of).map(|read| read.1));
        let def = EffectDef {
            is_gated: !all.callers.is_empty()
                || [&effect.require, &effect.remove_when].iter().any(|query| query.is_some())
                || condition.is_some(),
            lifespan,
            period: period.transpose()?,
            modifiers,
            executions,
            tags: self.tag_list(&effect.tags),
            grants: self.tag_list(&effect.grants),
            cues: self.tag_list(&effect.cues),
            require: self.query(&effect.require),
            ongoing: self.query(&effect.ongoing),
            remove_when: self.query(&effect.remove_when),
            removes: self.query(&effect.removes),
            immunity: self.query(&effect.immunity),
            blocks: self.query(&effect.blocks),
            condition,
            chance,
            net: effect.net,
            on_apply: find_each(&self.names.effects, &effect.on_apply)?,
            on_expire: find_each(&self.names.effects, &effect.on_expire)?,
            on_remove: find_each(&self.names.effects, &effect.on_remove)?,
            abilities: self.grants(&effect.abilities)?,
            stacking: effect.stacking.as_ref().map(|stacking| self.stacking(stacking)).transpose()?,
            source_snapshots: snapshots(Side::Source),
            target_snapshots: snapshots(Side::Target),
            required_callers: distinct(all.callers),
            watches_source,
            plain: None,
            plain_tick: None,
            reads_source_tags: all.source_tags || (!lasting && self.hooks_read_source_tags),
        };
        Ok((def, reads_time))
    }

    fn stacking(&self, stacking: &Stacking) -> Lowered<StackingDef> {
        let &Stacking { by, limit, duration, period, expiry, at_limit, scale, ref overflow } = stacking;
        let overflow = find_each(&self.names.effects, overflow)?;
        Ok(StackingDef { by, limit, duration, period, expiry, at_limit, overflow, scale })
    }

    fn grants(&mut self, grants: &[AbilityGrant]) -> Lowered<Vec<GrantDef>> {
        each(grants, |grant| {
            let input = grant.input.as_ref().map(|tag| self.tags.intern(tag));
            Ok(GrantDef { ability: find(&self.names.abilities, &grant.name)?, level: grant.level + 0.0, input })
        })
    }

    /// Also says whether its condition reads `remaining`.
    fn ability(&mut self, ability: &Ability) -> Lowered<(AbilityDef, bool)> {
        let condition = self.optional(&ability.condition, Place::Ability)?;
        let reads_time = self.take_uses().remaining;
        let script = self.script(&ability.script, Place::Ability)?;
        self.take_uses();
        let effect = |name: &Option<_>| name.as_ref().map(|name| find(&self.names.effects, name)).transpose();
        let def = AbilityDef {
            cost: effect(&ability.cost)?,
            cooldown: effect(&ability.cooldown)?,
            tags: self.tag_list(&ability.tags),
            grants: self.tag_list(&ability.grants),
            require: self.query(&ability.require),
            cancel_when: self.query(&ability.cancel_when),
            on_tags: self.query(&ability.on_tags),
            cancels: self.query(&ability.cancels),
            blocks: self.query(&ability.blocks),
            condition,
            on_end: find_each(&self.names.effects, &ability.on_end)?,
            on_cancel: find_each(&self.names.effects, &ability.on_cancel)?,
            on_event: ability.on_event.as_ref().map(|tag| self.tags.intern(tag)),
            containers: each(&ability.containers, |(tag, effects)| {
                Ok((self.tags.intern(tag), find_each(&self.names.effects, effects)?))
            })?,
            activation: ability.activation,
            instances: ability.instances,
            group: ability.group,
            net: ability.net,
            waits_until: script.sites.iter().flat_map(|site| &site.waits).any(|wait| matches!(wait, Awaited::Until(_))),
            script,
        };
        Ok((def, reads_time))
    }

    fn ability_set(&mut self, set: &AbilitySet) -> Lowered<AbilitySetDef> {
        Ok(AbilitySetDef {
            attributes: find_each(&self.names.sets, &set.attributes)?,
            effects: each(&set.effects, |(name, level)| Ok((find(&self.names.effects, name)?, level + 0.0)))?,
            abilities: self.grants(&set.abilities)?,
        })
    }

    fn archetype(&mut self, archetype: &Archetype) -> Lowered<ArchetypeDef> {
        Ok(ArchetypeDef {
            attributes: find_each(&self.names.sets, &archetype.attributes)?,
            tags: self.tag_list(&archetype.tags),
            ability_sets: find_each(&self.names.ability_sets, &archetype.ability_sets)?,
            values: self.by_attribute(&archetype.values)?,
            replication: archetype.replication,
        })
    }
}
