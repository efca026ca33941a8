//! Rule files.

use super::Decimal;
use super::toml::{self, Table, key, number, numbers, string, strings};
use crate::{
    Ability, AbilityGrant, AbilitySet, Archetype, Attribute, AttributeSet, CheckScope, Curve, Effect, ExecutionUse,
    Experience, Feature, Formula, LevelGroup, Lifetime, Modifier, Name, RuleSet, Settings, Side, Stacking, Word,
};
use std::fmt::{self, Display};

fn default<T: Default>() -> T {
    T::default()
}

/// The text of a rule file. Native callbacks are left out, since no file can hold them.
impl Display for RuleSet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fn each<'a, T>(
            kind: &'a str,
            items: &'a [T],
            table: fn(&T) -> (&Name, Table),
        ) -> impl Iterator<Item = String> + 'a {
            items.iter().map(table).map(move |(name, table)| table.under(&format!("{kind}.{}", key(name))))
        }
        let filled = |header, table: Table| (!table.is_empty()).then(|| table.under(header));
        let formulas = |list: &[(Name, Formula)]| list.iter().map(|(name, it)| (name, toml::formula(it))).collect();

        let mut sections = Vec::new();
        sections.extend((!self.tags.is_empty()).then(|| Table::default().strings("tags", &self.tags).lines()));
        sections.extend(filled("redirects", self.redirects.iter().map(|(old, new)| (old, string(new))).collect()));
        sections.extend(filled("settings", settings(&self.settings)));
        sections.extend(filled("formulas", formulas(&self.formulas)));
        sections.extend(filled("curves", self.curves.iter().map(curve).collect()));
        sections.extend(self.attribute_sets.iter().flat_map(attribute_set));
        sections.extend(each("levels", &self.levels, level_group));
        sections
            .extend(filled("executions", self.executions.iter().map(|(name, it)| (name, toml::script(it))).collect()));
        sections.extend(each("effects", &self.effects, effect));
        sections.extend(each("abilities", &self.abilities, ability));
        sections.extend(each("ability_sets", &self.ability_sets, ability_set));
        sections.extend(each("actors", &self.archetypes, archetype));
        sections.extend(each("features", &self.features, feature));
        sections.extend(each("experiences", &self.experiences, experience));
        sections.extend(filled("invariants", formulas(&self.invariants)));
        sections.extend(filled("check", check(&self.check)));
        f.write_str(&sections.join("\n"))
    }
}

fn settings(settings: &Settings) -> Table {
    let usual = Settings::default();
    Table::default()
        .plain("budget", settings.budget, usual.budget)
        .plain("max_effects", settings.max_effects, usual.max_effects)
        .plain("max_grants", settings.max_grants, usual.max_grants)
        .plain("max_running", settings.max_running, usual.max_running)
        .plain("max_launched", settings.max_launched, usual.max_launched)
        .plain("predict_targets", settings.predict_targets, usual.predict_targets)
        .strings("client_events", &settings.client_events)
}

fn curve(curve: &Curve) -> (&Name, String) {
    let keys = toml::array(curve.keys.iter().map(|&(x, y)| numbers([x, y])));
    (&curve.name, Table::default().with("keys", keys).word("interpolation", curve.interpolation, default()).inline())
}

fn level_group(group: &LevelGroup) -> (&Name, Table) {
    (&group.name, group.rows.iter().map(|(attribute, values)| (attribute, numbers(values.iter().copied()))).collect())
}

/// From the first long attribute on, each has a section of its own, since their order matters.
fn attribute_set(set: &AttributeSet) -> Vec<String> {
    let header = format!("attributes.{}", key(&set.name));
    let tables: Vec<(&Name, Table)> = set.attributes.iter().map(attribute).collect();
    let (short, long) = tables.split_at(tables.iter().take_while(|(_, table)| table.fits_inline()).count());
    let inline = |table: &Table| if table.is_empty() { number(0.0) } else { table.or_just("base") };
    let first = short.iter().map(|(name, table)| (name, inline(table))).collect::<Table>().under(&header);
    let others = long.iter().map(|(name, table)| table.under(&format!("{header}.{}", key(name))));
    (!short.is_empty() || long.is_empty()).then_some(first).into_iter().chain(others).collect()
}

fn attribute(attribute: &Attribute) -> (&Name, Table) {
    let table = Table::default()
        .plain("base", Decimal(attribute.base), Decimal(0.0))
        .plain("meta", attribute.meta, false)
        .plain("initial_only", attribute.initial_only, false)
        .formula("min", &attribute.min)
        .formula("max", &attribute.max)
        .word("overrides", attribute.overrides, default())
        .word("reductions", attribute.reductions, default())
        .formula("pre_change", &attribute.pre_change)
        .formula("pre_base_change", &attribute.pre_base_change)
        .formula("pre_execute", &attribute.pre_execute)
        .script("post_change", &attribute.post_change)
        .script("post_base_change", &attribute.post_base_change)
        .script("post_execute", &attribute.post_execute);
    (&attribute.name, table)
}

fn modifier(side: Option<Side>, modifier: &Modifier) -> String {
    let side = side.map(|side| format!("{side}.")).unwrap_or_default();
    Table::default()
        .with("attribute", string(format!("{side}{}", modifier.attribute)))
        .with(modifier.operation.word(), toml::formula(&modifier.magnitude))
        .plain("channel", modifier.channel, 0)
        .text("source_tags", &modifier.source_tags)
        .text("target_tags", &modifier.target_tags)
        .inline()
}

fn named(name: &Name) -> Table {
    Table::default().with("name", string(name))
}

fn execution(execution: &ExecutionUse) -> String {
    named(&execution.name)
        .short_list("scoped", execution.scoped.iter().map(|(side, scoped)| modifier(Some(*side), scoped)))
        .short_list("tags", execution.tags.iter().map(string))
        .or_just("name")
}

fn grant(grant: &AbilityGrant) -> String {
    named(&grant.name).plain("level", Decimal(grant.level), Decimal(1.0)).text("input", &grant.input).or_just("name")
}

fn stacking(stacking: &Stacking) -> String {
    let usual = Stacking::default();
    Table::default()
        .word("by", stacking.by, usual.by)
        .optional("limit", stacking.limit.map(|limit| limit.to_string()))
        .word("duration", stacking.duration, usual.duration)
        .word("period", stacking.period, usual.period)
        .word("expiry", stacking.expiry, usual.expiry)
        .word("at_limit", stacking.at_limit, usual.at_limit)
        .short_list("overflow", stacking.overflow.iter().map(string))
        .plain("scale", stacking.scale, usual.scale)
        .inline()
}

fn effect(effect: &Effect) -> (&Name, Table) {
    let mut table = match &effect.duration {
        Lifetime::Instant => Table::default(),
        Lifetime::Infinite => Table::default().with("duration", string("infinite")),
        // An attribute of that name.
        Lifetime::Seconds(it) if it.to_string() == "infinite" => {
            Table::default().with("duration", string("(infinite)"))
        }
        Lifetime::Seconds(seconds) => Table::default().with("duration", toml::formula(seconds)),
    };
    if let Some(period) = &effect.period {
        table = table
            .with("period", toml::formula(&period.seconds))
            .plain("execute_on_apply", period.execute_on_apply, true)
            .word("on_resume", period.on_resume, default());
    }
    let table = table
        .strings("tags", &effect.tags)
        .strings("grants", &effect.grants)
        .strings("cues", &effect.cues)
        .text("require", &effect.require)
        .text("ongoing", &effect.ongoing)
        .text("remove_when", &effect.remove_when)
        .text("removes", &effect.removes)
        .text("immunity", &effect.immunity)
        .text("blocks", &effect.blocks)
        .formula("condition", &effect.condition)
        .formula("chance", &effect.chance)
        .word("net", effect.net, default())
        .list("modifiers", effect.modifiers.iter().map(|it| modifier(None, it)))
        .list("executions", effect.executions.iter().map(execution))
        .strings("on_apply", &effect.on_apply)
        .strings("on_expire", &effect.on_expire)
        .strings("on_remove", &effect.on_remove)
        .list("abilities", effect.abilities.iter().map(grant))
        .optional("stacking", effect.stacking.as_ref().map(stacking));
    (&effect.name, table)
}

fn ability(ability: &Ability) -> (&Name, Table) {
    let table = Table::default()
        .strings("tags", &ability.tags)
        .strings("grants", &ability.grants)
        .text("require", &ability.require)
        .text("cancel_when", &ability.cancel_when)
        .text("on_tags", &ability.on_tags)
        .text("cancels", &ability.cancels)
        .text("blocks", &ability.blocks)
        .formula("condition", &ability.condition)
        .text("cost", &ability.cost)
        .text("cooldown", &ability.cooldown)
        .strings("on_end", &ability.on_end)
        .strings("on_cancel", &ability.on_cancel)
        .text("on_event", &ability.on_event)
        .table("containers", ability.containers.iter().map(|(event, effects)| (event, strings(effects))).collect())
        .word("activation", ability.activation, default())
        .word("instances", ability.instances, default())
        .word("group", ability.group, default())
        .word("net", ability.net, default())
        .script("script", &ability.script);
    (&ability.name, table)
}

fn ability_set(set: &AbilitySet) -> (&Name, Table) {
    let effect =
        |(name, level): &(Name, f32)| named(name).plain("level", Decimal(*level), Decimal(1.0)).or_just("name");
    let table = Table::default()
        .strings("attributes", &set.attributes)
        .list("effects", set.effects.iter().map(effect))
        .list("abilities", set.abilities.iter().map(grant));
    (&set.name, table)
}

fn archetype(archetype: &Archetype) -> (&Name, Table) {
    let table = Table::default()
        .strings("attributes", &archetype.attributes)
        .strings("tags", &archetype.tags)
        .strings("ability_sets", &archetype.ability_sets)
        .table("values", archetype.values.iter().map(|(attribute, base)| (attribute, number(*base))).collect())
        .word("replication", archetype.replication, default());
    (&archetype.name, table)
}

fn feature(feature: &Feature) -> (&Name, Table) {
    let gifts = feature.ability_sets.iter().map(|(archetype, sets)| (archetype, strings(sets))).collect();
    (&feature.name, Table::default().table("ability_sets", gifts))
}

fn experience(experience: &Experience) -> (&Name, Table) {
    (&experience.name, Table::default().text("actor", &experience.actor).strings("features", &experience.features))
}

fn check(check: &CheckScope) -> Table {
    Table::default()
        .optional("actors", check.actors.as_deref().map(strings))
        .optional("effects", check.effects.as_deref().map(strings))
        .optional("abilities", check.abilities.as_deref().map(strings))
        .optional("events", check.events.as_deref().map(strings))
        .optional("tags", check.tags.as_deref().map(strings))
        .optional("extra_tags", check.extra_tags.as_deref().map(strings))
        .strings("set", &check.set)
        .optional("levels", check.levels.map(|(low, high)| numbers([low, high])))
        .table("callers", check.callers.iter().map(|(name, (low, high))| (name, numbers([*low, *high]))).collect())
        .strings("allow", &check.allow)
}
