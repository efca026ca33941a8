//! `[effects]`.

use super::reader::{Fields, attribute_of, boolean, formula, name, name_or_table, query, tag, whole, word};
use super::{Kind, Reader, Value, kit};
use crate::suggest::{one_of, spellings};
use crate::{Diagnostic, Effect, ExecutionUse, Lifetime, Modifier, Name, Operation, Period, Side, Stacking, Word};

pub(super) fn effect(effect: Name, fields: &mut Fields) -> Effect {
    Effect {
        name: effect,
        duration: fields.or_default("duration", lifetime),
        period: period(fields),
        modifiers: fields.list("modifiers", own_modifier),
        executions: fields.list("executions", name_or_table("name", execution)),
        tags: fields.list("tags", tag),
        grants: fields.list("grants", tag),
        cues: fields.list("cues", tag),
        require: fields.get("require", query),
        ongoing: fields.get("ongoing", query),
        remove_when: fields.get("remove_when", query),
        removes: fields.get("removes", query),
        immunity: fields.get("immunity", query),
        blocks: fields.get("blocks", query),
        condition: fields.get("condition", formula),
        chance: fields.get("chance", formula),
        net: fields.or_default("net", word),
        on_apply: fields.list("on_apply", name),
        on_expire: fields.list("on_expire", name),
        on_remove: fields.list("on_remove", name),
        abilities: fields.list("abilities", name_or_table("name", kit::grant)),
        stacking: fields.get("stacking", |reader: &Reader, value: &Value| reader.table(value, stacking)),
    }
}

fn lifetime(reader: &Reader, value: &Value) -> Option<Lifetime> {
    let hinted = |message: &str, help| reader.fail(Diagnostic::error(value.span, message).with_help(help));
    match &value.kind {
        Kind::Text(text, _) if text.trim() == "infinite" => Some(Lifetime::Infinite),
        Kind::Number(text) if text == "inf" => hinted("`inf` is not a finite number", "write \"infinite\""),
        _ => formula(reader, value).map(Lifetime::Seconds),
    }
}

fn period(fields: &mut Fields) -> Option<Period> {
    let seconds = fields.get("period", formula);
    let execute_on_apply = fields.get("execute_on_apply", boolean).unwrap_or(true);
    let on_resume = fields.or_default("on_resume", word);
    for key in ["execute_on_apply", "on_resume"] {
        if let (Some(span), None) = (fields.span_of(key), fields.span_of("period")) {
            let error = Diagnostic::error(span, format!("`{key}` could never act on an effect with no period"));
            fields.fail(error.with_help("add a `period`, or take it out"));
        }
    }
    Some(Period { seconds: seconds?, execute_on_apply, on_resume })
}

fn execution(name: Name, fields: &mut Fields) -> ExecutionUse {
    ExecutionUse { name, scoped: fields.list("scoped", scoped_modifier), tags: fields.list("tags", tag) }
}

fn own_modifier(reader: &Reader, value: &Value) -> Option<Modifier> {
    match modifier(reader, value)? {
        (Some(Side::Source), modifier) => reader.fail(
            Diagnostic::error(modifier.attribute.name.span(), "an effect's modifiers change only its target")
                .with_help("only an execution's `scoped` modifiers name `source`"),
        ),
        (_, modifier) => Some(modifier),
    }
}

fn scoped_modifier(reader: &Reader, value: &Value) -> Option<(Side, Modifier)> {
    modifier(reader, value).map(|(side, modifier)| (side.unwrap_or_default(), modifier))
}

fn modifier(reader: &Reader, value: &Value) -> Option<(Option<Side>, Modifier)> {
    reader.table(value, |fields| {
        let attribute = fields.required("attribute", name);
        let mut operations = Vec::new();
        for &operation in Operation::ALL {
            let magnitude = fields.get(operation.word(), formula);
            operations.extend(fields.span_of(operation.word()).map(|_| (operation, magnitude)));
        }
        let channel = fields.or_default("channel", whole(0..=9));
        let (source_tags, target_tags) = (fields.get("source_tags", query), fields.get("target_tags", query));
        if operations.len() != 1 {
            let all = one_of(&spellings::<Operation>().collect::<Vec<_>>());
            fields.fail(Diagnostic::error(value.span, format!("a modifier needs exactly one of {all}")));
        }
        let (written, (operation, magnitude)) = (attribute?, operations.pop()?);
        let (side, rest) = match written.as_str().split_once('.').map(|(first, rest)| (Side::from_word(first), rest)) {
            Some((Some(side), rest)) => (Some(side), rest),
            _ => (None, written.as_str()),
        };
        let attribute = attribute_of(&Name::at(rest, written.span()));
        Some((side, Modifier { attribute, operation, magnitude: magnitude?, channel, source_tags, target_tags }))
    })?
}

fn stacking(fields: &mut Fields) -> Stacking {
    let usual = Stacking::default();
    let limit = |reader: &Reader, value: &Value| match value.as_text() {
        Some("none") => None,
        _ => whole(1..=u16::MAX)(reader, value),
    };
    Stacking {
        by: fields.get("by", word).unwrap_or(usual.by),
        limit: fields.get("limit", limit),
        duration: fields.get("duration", word).unwrap_or(usual.duration),
        period: fields.get("period", word).unwrap_or(usual.period),
        expiry: fields.get("expiry", word).unwrap_or(usual.expiry),
        at_limit: fields.get("at_limit", word).unwrap_or(usual.at_limit),
        overflow: fields.list("overflow", name),
        scale: fields.get("scale", boolean).unwrap_or(usual.scale),
    }
}
