//! Abilities, and what hands them out: ability sets, archetypes, features and experiences.

use super::reader::{Fields, attribute_of, dotted_map, formula, list, map, name, name_or_table, number, query, script};
use super::reader::{Read, tag, word};
use super::{Kind, Reader, Value};
use crate::{Ability, AbilityGrant, AbilitySet, Archetype, Diagnostic, Experience, Feature, Name};

pub(super) fn ability(ability: Name, fields: &mut Fields) -> Ability {
    let container =
        |reader: &Reader, event: Name, value: &Value| Some((reader.tag_of(&event), list(name)(reader, value)?));
    Ability {
        name: ability,
        tags: fields.list("tags", tag),
        grants: fields.list("grants", tag),
        require: fields.get("require", query),
        cancel_when: fields.get("cancel_when", query),
        on_tags: fields.get("on_tags", query),
        cancels: fields.get("cancels", query),
        blocks: fields.get("blocks", query),
        condition: fields.get("condition", formula),
        cost: fields.get("cost", effect_name("a modifier that adds a negative amount")),
        cooldown: fields.get("cooldown", effect_name("a `duration` and a tag in `grants`")),
        on_end: fields.list("on_end", name),
        on_cancel: fields.list("on_cancel", name),
        on_event: fields.get("on_event", tag),
        containers: fields.or_default("containers", dotted_map(Value::is_table, container)),
        activation: fields.or_default("activation", word),
        instances: fields.or_default("instances", word),
        group: fields.or_default("group", word),
        net: fields.or_default("net", word),
        script: fields.or_default("script", script),
    }
}

/// A field that names an effect, where a user may well write the amount itself.
fn effect_name(needs: &'static str) -> impl Read<Name> {
    move |reader: &Reader, value: &Value| match value.kind {
        Kind::Number(_) => reader.fail(
            Diagnostic::error(value.span, "expected an effect's name, found a number")
                .with_help(format!("define an effect with {needs}, and name it here")),
        ),
        _ => name(reader, value),
    }
}

fn level(fields: &mut Fields) -> f32 {
    fields.get("level", number).unwrap_or(1.0)
}

pub(super) fn grant(name: Name, fields: &mut Fields) -> AbilityGrant {
    AbilityGrant { name, level: level(fields), input: fields.get("input", tag) }
}

pub(super) fn ability_set(set: Name, fields: &mut Fields) -> AbilitySet {
    AbilitySet {
        name: set,
        attributes: fields.list("attributes", name),
        effects: fields.list("effects", name_or_table("name", |name, fields| (name, level(fields)))),
        abilities: fields.list("abilities", name_or_table("name", grant)),
    }
}

pub(super) fn archetype(archetype: Name, fields: &mut Fields) -> Archetype {
    let base = |reader: &Reader, key: Name, value: &Value| Some((attribute_of(&key), number(reader, value)?));
    Archetype {
        name: archetype,
        attributes: fields.list("attributes", name),
        tags: fields.list("tags", tag),
        ability_sets: fields.list("ability_sets", name),
        values: fields.or_default("values", dotted_map(Value::is_table, base)),
        replication: fields.or_default("replication", word),
    }
}

pub(super) fn feature(feature: Name, fields: &mut Fields) -> Feature {
    let gift = |reader: &Reader, archetype: Name, value: &Value| Some((archetype, list(name)(reader, value)?));
    Feature { name: feature, ability_sets: fields.or_default("ability_sets", map(gift)) }
}

pub(super) fn experience(experience: Name, fields: &mut Fields) -> Experience {
    Experience { name: experience, actor: fields.get("actor", name), features: fields.list("features", name) }
}
