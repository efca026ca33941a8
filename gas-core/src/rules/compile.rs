//! Compiles a validated rule set into [`CompiledRules`].

use super::compiler::{CompileResult, Compiler, FormulaSite, each};
use super::dependencies::DependencyGraph;
use super::*;
use crate::id::*;
use gas_schema::{Activation, AttributeSet, CheckScope, Diagnostic, LevelGroup, Replicate, RuleSet, Span, Tag};

/// How many things a 16-bit id can number.
const MOST_NAMES: usize = 1 << 16;

pub(super) fn compile(source: &RuleSet) -> Result<CompiledRules, Vec<Diagnostic>> {
    let compiler = Compiler::new(source);
    let mut graph = DependencyGraph::new(compiler.names.qualified.len());
    let mut rules = compiler.definitions(&mut graph).map_err(|error| vec![error])?;
    graph.finish(&mut rules.attributes, &rules.names.qualified)?;
    rules.tag_readers = graph.tag_readers;
    let order = |attribute: AttributeId| (rules.attributes[attribute.index()].rank, attribute);
    rules.levels.iter_mut().for_each(|rows| rows.sort_by_key(|row| order(row.0)));
    rules.archetypes.iter_mut().for_each(|archetype| archetype.values.sort_by_key(|value| order(value.0)));
    for modifier in rules.effects.iter().flat_map(EffectDef::lasting_modifiers) {
        let attribute = &mut rules.attributes[modifier.attribute.index()];
        attribute.has_live_modifiers |= modifier.live;
        attribute.needs_formula |= modifier.live;
        attribute.depends_on_context |= modifier.is_conditional();
        attribute.channels |= 1 << modifier.channel;
    }
    for (_, modifier) in rules.effects.iter().flat_map(|effect| &effect.executions).flat_map(|entry| &entry.scoped) {
        let attribute = &mut rules.attributes[modifier.attribute.index()];
        attribute.depends_on_context = true;
        attribute.channels |= 1 << modifier.channel;
    }
    // SPEC-4: an execution's reads test other effects' conditional modifiers.
    let mut lasting = rules.effects.iter().flat_map(EffectDef::lasting_modifiers);
    if lasting.any(|modifier| modifier.source_tags.is_some()) {
        rules.effects.iter_mut().for_each(|effect| effect.reads_source_tags |= !effect.executions.is_empty());
    }
    // FX-9: a `source_immunity` tests every spec that arrives.
    if rules.effects.iter().any(|effect| effect.source_immunity.is_some()) {
        rules.effects.iter_mut().for_each(|effect| effect.reads_source_tags = true);
    }
    rules.checks = checks::needed_checks(&rules);
    rules.checks_by_tag = checks::checks_by_tag(&rules);
    rules.follows_watched = rules.checks.has(StepChecks::UNTIL) || rules.has_rates;
    for dependents in rules.attributes.iter_mut().map(|def| &mut def.dependents).chain([&mut rules.tag_readers]) {
        dependents.need_marking = !dependents.own.is_empty() || rules.follows_watched;
    }
    for def in &mut rules.attributes {
        def.change_needs_only_report = def.post_change.ops.is_empty() && !def.dependents.need_marking;
    }
    rules.withholds_attributes = rules.attributes.iter().any(|def| def.replicate != Replicate::All);
    Ok(rules)
}

impl Compiler<'_> {
    fn definitions(mut self, graph: &mut DependencyGraph) -> CompileResult<CompiledRules> {
        // `Compiler::new` has read the formulas and natives, and the rest is the harness's to judge.
        #[rustfmt::skip]
        let RuleSet {
            tags, redirects, settings, curves, levels, attribute_sets, executions, effects, abilities, ability_sets,
            archetypes, features, experiences, check, formulas: _, natives: _, invariants: _, incomplete: _,
        } = self.source;
        let has_immunity = effects.iter().any(|effect| effect.immunity.is_some() || effect.source_immunity.is_some());
        let has_blocks = effects.iter().any(|it| it.blocks.is_some()) || abilities.iter().any(|it| it.blocks.is_some());
        let has_rates = effects.iter().any(|effect| effect.rate.is_some());
        let bars_held_ability = abilities.iter().any(|it| it.activation == Activation::Held && !it.client_activates);
        let ready = self.names.notifications.intern(&"Ready".into());
        self.tag_list(tags);
        let (mut sets, mut attributes) = (Vec::new(), Vec::new());
        for AttributeSet { name: _, attributes: in_set } in attribute_sets {
            sets.push(attributes.len()..attributes.len() + in_set.len());
            for attribute in in_set {
                attributes.push(self.attribute_def(attribute, AttributeId::new(attributes.len() as u16), graph)?);
            }
        }
        let execution = |(_, script): &_| Ok((self.script(script, FormulaSite::Execution)?, self.take_uses()));
        let (executions, mentions): (Vec<CompiledScript>, Vec<FormulaReads>) =
            each(executions, execution)?.into_iter().unzip();
        let (effects, price_reads_time): (Vec<EffectDef>, Vec<bool>) =
            each(effects, |effect| self.effect(effect, &mentions, graph))?.into_iter().unzip();
        let mut held_reads_time = false;
        let abilities = each(abilities, |ability| {
            let (def, condition_reads_time) = self.ability(ability)?;
            let reads_time = condition_reads_time || def.cost.is_some_and(|cost| price_reads_time[cost.index()]);
            held_reads_time |= def.activation == Activation::Held && reads_time;
            Ok(def)
        })?;
        let ability_sets = each(ability_sets, |set| self.ability_set(set))?;
        let archetypes = each(archetypes, |archetype| self.archetype(archetype))?;
        let client_events = self.tag_list(&settings.client_events);
        self.finish_names(check, redirects)?;
        Ok(CompiledRules {
            features: each(features, |feature| self.feature(feature))?,
            experiences: each(experiences, |experience| self.experience(experience))?,
            levels: each(levels, |LevelGroup { name: _, rows, ignore_case: _ }| self.by_attribute(rows))?,
            curves: curves.iter().map(CurveDef::new).collect(),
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
            selectors: self.selectors,
            sets,
            attributes,
            executions,
            effects,
            abilities,
            ability_sets,
            archetypes,
            ready,
            tag_readers: Dependents::default(),
            checks: StepChecks::NONE,
            checks_by_tag: Vec::new(),
            withholds_attributes: false,
            has_immunity,
            has_blocks,
            has_rates,
            follows_watched: false,
            bars_held_ability,
            held_reads_time,
        })
    }

    /// Adds the names that only the host uses.
    fn finish_names(&mut self, check: &CheckScope, redirects: &[(Tag, Tag)]) -> CompileResult<()> {
        let listed = [&check.events, &check.tags, &check.extra_tags].into_iter().flatten().flatten();
        for tag in listed {
            self.tags.intern(tag);
        }
        redirects.iter().for_each(|(old, new)| self.tags.redirect(old, new));
        for (caller, _) in &check.callers {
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
}
