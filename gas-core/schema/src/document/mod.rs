//! One rule file's TOML, read into the rules.

mod attribute;
mod effect;
mod foreign;
mod kit;
pub(crate) mod reader;
mod value;

pub(crate) use reader::Reader;
pub(crate) use value::{BACKSLASH, Kind, Value};

use crate::limits::{MAX_BUDGET, MAX_OF_A_KIND};
use crate::{CheckScope, Curve, Diagnostic, FindingKind, Formula, Name, RuleSet, Settings};
use reader::{Fields, attribute_of, boolean, dotted_map, formula, list, map, name, pair, script, tag, whole, word};

/// Adds what one file defines to `rules`. Its includes, imports and redirects have been read already.
pub(crate) fn read_into(rules: &mut RuleSet, reader: &Reader, root: &Value) {
    let formulas = |reader: &Reader, name: Name, value: &Value| {
        Some((name, formula(reader, value).unwrap_or_else(|| Formula::from(0.0))))
    };
    let scripts = |reader: &Reader, name: Name, value: &Value| Some((name, script(reader, value).unwrap_or_default()));
    reader.table(root, |fields| {
        fields.get("format", format);
        for key in ["include", "import", "redirects"] {
            fields.skip(key);
        }
        rules.tags.extend(fields.list("tags", tag));
        fields.section("settings", |fields| settings(&mut rules.settings, fields));
        rules.formulas.extend(fields.or_default("formulas", map(formulas)));
        rules.levels.extend(fields.or_default("levels", map(attribute::level_group)));
        rules.curves.extend(fields.or_default("curves", dotted_map(holds_curves, curve)));
        rules.attribute_sets.extend(fields.or_default("attributes", map(attribute::set)));
        rules.executions.extend(fields.or_default("executions", map(scripts)));
        rules.effects.extend(fields.definitions("effects", effect::effect));
        rules.abilities.extend(fields.definitions("abilities", kit::ability));
        rules.ability_sets.extend(fields.definitions("ability_sets", kit::ability_set));
        rules.archetypes.extend(fields.definitions("actors", kit::archetype));
        rules.features.extend(fields.definitions("features", kit::feature));
        rules.experiences.extend(fields.definitions("experiences", kit::experience));
        rules.invariants.extend(fields.or_default("invariants", map(formulas)));
        fields.section("check", |fields| check(&mut rules.check, fields));
    });
}

fn format(reader: &Reader, value: &Value) -> Option<()> {
    match &value.kind {
        Kind::Number(number) if number == "1" => Some(()),
        Kind::Number(_) => reader.fail(Diagnostic::error(value.span, "this version reads only `format = 1`")),
        _ => reader.mismatch(value, "a number"),
    }
}

/// A later file's setting replaces an earlier one's, and its lists add to the earlier ones.
fn settings(settings: &mut Settings, fields: &mut Fields) {
    let most = MAX_OF_A_KIND as u32;
    for (key, setting, highest) in [
        ("budget", &mut settings.budget, MAX_BUDGET),
        ("max_effects", &mut settings.max_effects, most),
        ("max_grants", &mut settings.max_grants, most),
        ("max_running", &mut settings.max_running, most),
        ("max_launched", &mut settings.max_launched, most),
    ] {
        *setting = fields.get(key, whole(1..=highest)).unwrap_or(*setting);
    }
    settings.predict_targets = fields.get("predict_targets", boolean).unwrap_or(settings.predict_targets);
    settings.client_events.extend(fields.list("client_events", tag));
}

fn check(check: &mut CheckScope, fields: &mut Fields) {
    fn add<T>(to: &mut Option<Vec<T>>, more: Option<Vec<T>>) {
        more.into_iter().for_each(|more| to.get_or_insert_default().extend(more));
    }
    add(&mut check.actors, fields.get("actors", list(name)));
    add(&mut check.effects, fields.get("effects", list(name)));
    add(&mut check.abilities, fields.get("abilities", list(name)));
    add(&mut check.events, fields.get("events", list(tag)));
    add(&mut check.tags, fields.get("tags", list(tag)));
    add(&mut check.extra_tags, fields.get("extra_tags", list(tag)));
    check.set.extend(fields.list("set", name).iter().map(attribute_of));
    check.levels = fields.get("levels", range).or(check.levels);
    let caller = |reader: &Reader, name: Name, value: &Value| Some((name, range(reader, value)?));
    check.callers.extend(fields.or_default("callers", dotted_map(Value::is_table, caller)));
    check.allow.extend(fields.list("allow", word::<FindingKind>));
}

fn range(reader: &Reader, value: &Value) -> Option<(f32, f32)> {
    let range = pair(reader, value)?;
    if range.0 <= range.1 {
        Some(range)
    } else {
        reader.fail(Diagnostic::error(value.span, "the lower number goes first"))
    }
}

fn holds_curves(value: &Value) -> bool {
    value.entries().iter().all(|(_, value)| value.is_table())
}

fn curve(reader: &Reader, name: Name, value: &Value) -> Option<Curve> {
    let read =
        reader.table(value, |fields| (fields.required("keys", list(pair)), fields.or_default("interpolation", word)));
    let (keys, interpolation) = read.unwrap_or_default();
    Some(Curve { name, keys: keys.unwrap_or_default(), interpolation })
}
