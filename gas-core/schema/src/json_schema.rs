//! The JSON Schema of rule files, for completion and checking in editors.

use crate::limits::{MAX_BUDGET, MAX_OF_A_KIND};
use crate::suggest::spellings;
use crate::{Activation, AtLimit, FindingKind, Group, Instances, Interpolation, Net, OnResume, Operation, Overrides};
use crate::{Reductions, Replication, Settings, Side, StackDuration, StackExpiry, StackPeriod, Stacking, Word};
use serde_json::{Map, Value, json};

/// The JSON Schema (draft 7) of rule files, as text.
pub fn json_schema() -> String {
    let head = json!({
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "gas rule file",
        "description": "The attributes, effects and abilities of a game.",
    });
    format!("{:#}\n", merged(head, rule_file()))
}

fn merged(mut schema: Value, more: Value) -> Value {
    if let (Value::Object(schema), Value::Object(more)) = (&mut schema, more) {
        schema.extend(more);
    }
    schema
}

/// A table with fixed keys, each with its schema and description.
fn table<'a>(fields: impl IntoIterator<Item = (&'a str, Value, &'a str)>) -> Value {
    let describe =
        |(key, schema, text): (&str, _, &str)| (key.to_owned(), merged(json!({ "description": text }), schema));
    json!({ "type": "object", "properties": fields.into_iter().map(describe).collect::<Map<_, _>>(), "additionalProperties": false })
}

fn requiring(key: &str, table: Value) -> Value {
    merged(table, json!({ "required": [key] }))
}

fn map(entry: Value) -> Value {
    json!({ "type": "object", "additionalProperties": entry })
}

fn list(item: Value) -> Value {
    json!({ "type": "array", "items": item })
}

fn filled_list(item: Value) -> Value {
    merged(list(item), json!({ "minItems": 1 }))
}

fn either(a: Value, b: Value) -> Value {
    json!({ "anyOf": [a, b] })
}

fn text() -> Value {
    json!({ "type": "string" })
}

fn texts() -> Value {
    list(text())
}

fn number() -> Value {
    json!({ "type": "number" })
}

fn formula() -> Value {
    json!({ "type": ["number", "string"] })
}

fn pair() -> Value {
    merged(list(number()), json!({ "minItems": 2, "maxItems": 2 }))
}

fn flag(default: bool) -> Value {
    json!({ "type": "boolean", "default": default })
}

fn whole(lowest: u32, highest: u32) -> Value {
    json!({ "type": "integer", "minimum": lowest, "maximum": highest })
}

fn defaulting(schema: Value, default: impl Into<Value>) -> Value {
    merged(schema, json!({ "default": default.into() }))
}

fn words<W: Word>() -> Value {
    json!({ "type": "string", "enum": spellings::<W>().collect::<Vec<_>>() })
}

fn choice<W: Word>(default: W) -> Value {
    defaulting(words::<W>(), default.word())
}

#[rustfmt::skip]
fn rule_file() -> Value {
    table([
        ("format", whole(1, 1), "The version of this format."),
        ("include", texts(), "Rule files, relative to this one, that are read first."),
        ("import", import(), "Unreal's own files, relative to this one."),
        ("redirects", map(text()), "Old names of tags, each with its new name."),
        ("tags", texts(), "The declared tags. Once any are declared, every other tag is an error."),
        ("settings", settings(), "Limits, and what clients predict."),
        ("formulas", map(formula()), "Named formulas, used as Name()."),
        ("levels", map(map(filled_list(number()))), "Level tables by group: \"Set.Name\" = [level 1, level 2, ...]."),
        ("curves", map(curve()), "Curves, used as curve(Name, x)."),
        ("attributes", map(map(either(number(), attribute()))), "Attribute sets. An attribute is its base, or a table."),
        ("executions", map(text()), "Scripts that effects run, which change attributes with output()."),
        ("effects", map(effect()), "Effects, by name."),
        ("abilities", map(ability()), "Abilities, by name."),
        ("ability_sets", map(ability_set()), "What is given and taken back together."),
        ("actors", map(archetype()), "Archetypes that actors are spawned from."),
        ("features", map(feature()), "Features, which give ability sets to archetypes while active."),
        ("experiences", map(experience()), "Game modes: a default archetype and features."),
        ("invariants", map(formula()), "Formulas that must be non-zero on every actor after every step."),
        ("check", check(), "What gas check may do."),
    ])
}

fn interpolation() -> (&'static str, Value, &'static str) {
    ("interpolation", choice(Interpolation::default()), "What a curve gives between its keys.")
}

fn import() -> Value {
    let prefix = ("prefix", text(), "Names each curve Prefix.Row, for tables that have the same rows.");
    let curves = requiring("file", table([("file", text(), "The curve table."), interpolation(), prefix]));
    table([
        ("tags", texts(), "Tag .ini files and tag tables."),
        ("curves", list(either(text(), curves)), "Curve tables."),
        ("defaults", texts(), "Attribute metadata tables, with rows named Set.Attribute."),
        ("levels", texts(), "Curve tables with rows named Group.Set.Attribute."),
    ])
}

fn settings() -> Value {
    let (usual, most) = (Settings::default(), |default| defaulting(whole(1, MAX_OF_A_KIND as u32), default));
    table([
        ("budget", defaulting(whole(1, MAX_BUDGET), usual.budget), "How much rules may do to one actor in one step."),
        ("max_effects", most(usual.max_effects), "The most effects on an actor."),
        ("max_grants", most(usual.max_grants), "The most abilities granted to an actor."),
        ("max_running", most(usual.max_running), "The most abilities running on an actor."),
        ("max_launched", most(usual.max_launched), "The most specs that an actor has in flight."),
        ("predict_targets", flag(usual.predict_targets), "Whether clients also simulate actors with full replication."),
        ("client_events", texts(), "The events that a client may send."),
    ])
}

fn curve() -> Value {
    requiring("keys", table([("keys", filled_list(pair()), "Points [x, y], with x rising."), interpolation()]))
}

fn attribute() -> Value {
    table([
        ("base", defaulting(number(), 0), "The base value that it starts with."),
        ("meta", flag(false), "Whether it is a mailbox, emptied after each post_execute."),
        ("initial_only", flag(false), "Whether level tables skip it after spawning."),
        ("min", formula(), "The lower bound of the base and the current value."),
        ("max", formula(), "The upper bound of the base and the current value."),
        ("overrides", choice(Overrides::default()), "Which of several overrides wins."),
        ("reductions", choice(Reductions::default()), "Whether all reductions count, or only the strongest."),
        ("pre_change", formula(), "A formula of value, which replaces the aggregated value."),
        ("pre_base_change", formula(), "A formula of value, which replaces a base being written."),
        ("pre_execute", formula(), "A formula with the spec and magnitude. Zero vetoes the modifier."),
        ("post_change", text(), "A script with old and new, run when the current value changes."),
        ("post_base_change", text(), "A script with old and new, run after the base is written."),
        ("post_execute", text(), "A script with the spec and magnitude, run after a modifier is executed."),
    ])
}

fn modifier(attribute: &str) -> Value {
    let meaning = |operation| match operation {
        Operation::Add => "Adds, before multiplying.",
        Operation::Multiply => "Multiplies. Lasting ones add up around 1, so 1.5 and 0.5 cancel.",
        Operation::Divide => "Divides. Lasting ones add up around 1.",
        Operation::Compound => "Multiplies, and lasting ones multiply each other.",
        Operation::AddFinal => "Adds, after multiplying.",
        Operation::Override => "Replaces the value.",
    };
    let operations = Operation::ALL.iter().map(|&operation| (operation.word(), formula(), meaning(operation)));
    let fields = [("attribute", text(), attribute)].into_iter().chain(operations).chain([
        ("channel", defaulting(whole(0, 9), 0), "Channels run in order, each on the result of the one before."),
        ("source_tags", text(), "A query that the spec's source tags must match."),
        ("target_tags", text(), "A query that the target's tags must match."),
    ]);
    let one_operation: Vec<Value> = spellings::<Operation>().map(|word| json!({ "required": [word] })).collect();
    merged(requiring("attribute", table(fields)), json!({ "oneOf": one_operation }))
}

/// A list of names, each alone or in a table with `fields`.
fn entries<'a>(what: &'a str, fields: impl IntoIterator<Item = (&'a str, Value, &'a str)>) -> Value {
    list(either(text(), requiring("name", table([("name", text(), what)].into_iter().chain(fields)))))
}

fn level() -> (&'static str, Value, &'static str) {
    ("level", defaulting(number(), 1), "Its level.")
}

fn grants() -> Value {
    entries("The ability.", [level(), ("input", text(), "The tag of the input that presses it.")])
}

fn effect() -> Value {
    let scoped = ("scoped", list(modifier("source.X or target.X")), "Modifiers that only this execution's reads see.");
    let executions =
        entries("The execution.", [scoped, ("tags", texts(), "Tags that join the source tags while it runs.")]);
    table([
        ("duration", formula(), "Seconds, or \"infinite\". With none, the effect is instant."),
        ("period", formula(), "The seconds between executions."),
        ("execute_on_apply", flag(true), "Whether a periodic effect also executes at once."),
        ("on_resume", choice(OnResume::default()), "What being switched on again does to the period."),
        ("modifiers", list(modifier("The target's attribute.")), "What it does to the target's attributes."),
        ("executions", executions, "The scripts that it runs each time that it executes."),
        ("tags", texts(), "What it is."),
        ("grants", texts(), "Tags that the target holds while it is on."),
        ("cues", texts(), "The cues that it fires."),
        ("require", text(), "A query that the target must match at application."),
        ("ongoing", text(), "A query that the target must match for it to be on."),
        ("remove_when", text(), "A query on the target that removes it, and refuses it."),
        ("removes", text(), "A query on the labels of effects that applying it removes."),
        ("immunity", text(), "A query on the labels of effects that it refuses while on."),
        ("blocks", text(), "A query on the tags of abilities that it blocks while on."),
        ("condition", formula(), "Zero refuses it."),
        ("chance", formula(), "The chance, from 0 to 1, that it applies."),
        ("net", choice(Net::default()), "Whether clients predict it."),
        ("on_apply", texts(), "Effects applied after it."),
        ("on_expire", texts(), "Effects applied when its time runs out."),
        ("on_remove", texts(), "Effects applied when it is removed otherwise."),
        ("abilities", grants(), "Abilities granted while it is on."),
        ("stacking", stacking(), "How applications join. With none, each is an effect of its own."),
    ])
}

fn stacking() -> Value {
    let usual = Stacking::default();
    table([
        ("by", choice::<Side>(usual.by), "Whether a target has one stack, or one for each source."),
        ("limit", either(whole(1, u16::MAX.into()), json!({ "enum": ["none"] })), "The most stacks."),
        ("duration", choice::<StackDuration>(usual.duration), "What another stack does to the expiry."),
        ("period", choice::<StackPeriod>(usual.period), "What another stack does to the period."),
        ("expiry", choice::<StackExpiry>(usual.expiry), "What happens when the time runs out."),
        ("at_limit", choice::<AtLimit>(usual.at_limit), "What an application at the limit does."),
        ("overflow", texts(), "Effects applied by an application at the limit."),
        ("scale", flag(usual.scale), "Whether magnitudes grow with the count."),
    ])
}

fn ability() -> Value {
    table([
        ("tags", texts(), "What it is."),
        ("grants", texts(), "Tags that the owner holds while it runs."),
        ("require", text(), "A query that the owner must match to activate it."),
        ("cancel_when", text(), "A query on the owner that cancels it, and refuses it."),
        ("on_tags", text(), "A query on the owner that activates it on becoming true."),
        ("cancels", text(), "A query on the tags of abilities that activating it cancels."),
        ("blocks", text(), "A query on the tags of abilities that it blocks while it runs."),
        ("condition", formula(), "Zero refuses it."),
        ("cost", text(), "The effect that commit pays with."),
        ("cooldown", text(), "The effect that commit applies, and whose granted tags refuse it."),
        ("on_end", texts(), "Effects applied to the owner when it ends normally."),
        ("on_cancel", texts(), "Effects applied to the owner when it is cancelled."),
        ("on_event", text(), "The tag of the event that activates it."),
        ("containers", map(texts()), "For each event's tag, the effects applied to the event's targets."),
        ("activation", choice(Activation::default()), "What starts it: a press, a held input, or being granted."),
        ("instances", choice(Instances::default()), "What activating it while it runs does."),
        ("group", choice(Group::default()), "How it excludes other abilities."),
        ("net", choice(Net::default()), "Whether clients predict it."),
        ("script", text(), "What it does."),
    ])
}

fn ability_set() -> Value {
    table([
        ("attributes", texts(), "The attribute sets that it attaches."),
        ("effects", entries("The effect.", [level()]), "The effects that it applies."),
        ("abilities", grants(), "The abilities that it grants."),
    ])
}

fn archetype() -> Value {
    table([
        ("attributes", texts(), "Its attribute sets."),
        ("tags", texts(), "Its loose tags."),
        ("ability_sets", texts(), "The ability sets that it is given."),
        ("values", map(number()), "The bases written as it spawns."),
        ("replication", choice(Replication::default()), "What clients that do not own it are told."),
    ])
}

fn feature() -> Value {
    table([("ability_sets", map(texts()), "For each archetype, the ability sets that it gives.")])
}

fn experience() -> Value {
    table([("actor", text(), "The default archetype."), ("features", texts(), "The features that it activates.")])
}

fn check() -> Value {
    table([
        ("actors", texts(), "The archetypes that it may spawn."),
        ("effects", texts(), "The effects that it may apply."),
        ("abilities", texts(), "The abilities that it may grant."),
        ("events", texts(), "The events that it may send."),
        ("tags", texts(), "The loose tags that it may add and remove."),
        ("extra_tags", texts(), "The tags that it may put on specs."),
        ("set", texts(), "The attributes whose bases it may write."),
        ("levels", pair(), "The lowest and highest level."),
        ("callers", map(pair()), "The lowest and highest of each caller value."),
        ("allow", list(words::<FindingKind>()), "The findings that it ignores."),
    ])
}
