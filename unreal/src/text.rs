//! Writes the text of `imported.toml` and of a new `rules.toml`, and makes sure that the first one loads.

use crate::notes::{ImportError, NoteKind, one_line};
use crate::translate::{Key, Translation, each_read};
use gas_core::Rules;
use gas_schema::visit::{DefinitionKind, Named};
use gas_schema::{Ability, AbilitySet, Effect, Name, RuleSet};
use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

/// The first line of `imported.toml`, by which a later import knows that it may replace the file.
pub const HEADING: &str =
    "# Written by `gas import` from the project's assets. Do not edit it: write in rules.toml instead.";

/// The text of a rule file, with the definition that each part of it holds.
#[derive(Default)]
struct Document {
    text: String,
    /// The offset at which each part starts.
    parts: BTreeMap<usize, Option<Key>>,
}

impl Document {
    fn of(translation: &Translation) -> Self {
        let (rules, mut document) = (&translation.rules, Self::default());
        let top = RuleSet {
            tags: rules.tags.clone(),
            redirects: rules.redirects.clone(),
            settings: rules.settings.clone(),
            ..RuleSet::default()
        };
        document.text = format!("{HEADING}\nimported = true\n\n{top}");
        document
            .definitions(translation, DefinitionKind::AttributeSet, &rules.attribute_sets, |it| &mut it.attribute_sets);
        document.definitions(translation, DefinitionKind::LevelGroup, &rules.levels, |it| &mut it.levels);
        document.definitions(translation, DefinitionKind::Curve, &rules.curves, |it| &mut it.curves);
        document.definitions(translation, DefinitionKind::Formula, &rules.formulas, |it| &mut it.formulas);
        document.definitions(translation, DefinitionKind::Execution, &rules.executions, |it| &mut it.executions);
        document.definitions(translation, DefinitionKind::Effect, &rules.effects, |it| &mut it.effects);
        document.definitions(translation, DefinitionKind::Ability, &rules.abilities, |it| &mut it.abilities);
        document.definitions(translation, DefinitionKind::AbilitySet, &rules.ability_sets, |it| &mut it.ability_sets);
        let entry =
            |((kind, name), reason): (&Key, &String)| (kind.key_of(name).as_str().into(), reason.as_str().into());
        let incomplete =
            RuleSet { incomplete: translation.incomplete.iter().map(entry).collect(), ..RuleSet::default() };
        if !incomplete.incomplete.is_empty() {
            document.parts.insert(document.text.len(), None);
            document.text += &format!("\n# A definition counts as complete once rules.toml has it too.\n{incomplete}");
        }
        document
    }

    /// Writes each definition under a comment with its origin. Those that are one line share a header.
    fn definitions<T: Named + Clone>(
        &mut self,
        all: &Translation,
        kind: DefinitionKind,
        items: &[T],
        list: fn(&mut RuleSet) -> &mut Vec<T>,
    ) {
        let shared_header = format!("[{}]\n", kind.section());
        let mut last_origin = None;
        for (place, item) in items.iter().enumerate() {
            let (key, mut alone) = ((kind, item.name().clone()), RuleSet::default());
            list(&mut alone).push(item.clone());
            let (text, origin) = (alone.to_string(), all.origins.get(&key));
            let comment = origin.map(|origin| format!("# {origin}\n")).unwrap_or_default();
            self.parts.insert(self.text.len(), Some(key));
            self.text += &match text.strip_prefix(&shared_header) {
                Some(line) if place == 0 => format!("\n{shared_header}{comment}{line}"),
                Some(line) if origin == last_origin => line.to_owned(),
                Some(line) => format!("{comment}{line}"),
                None => format!("\n{comment}{text}"),
            };
            last_origin = origin;
        }
    }
}

/// The text of the rules. A definition that the engine refuses is simplified and noted, so that the rest still load.
pub(crate) fn loadable(translation: &mut Translation) -> Result<String, ImportError> {
    loop {
        let Document { text, parts } = Document::of(translation);
        let Err(refusal) = Rules::parse(&text) else { return Ok(text) };
        let key_at = |offset: u32| parts.range(..=offset as usize).next_back().and_then(|(_, key)| key.as_ref());
        let causes: BTreeMap<_, _> =
            refusal.diagnostics().iter().filter_map(|it| Some((key_at(it.span.start)?, &it.message))).collect();
        let mut has_changed = false;
        for (key, cause) in causes {
            if let Some(change) = simplify(&mut translation.rules, key) {
                translation.lacks(NoteKind::NotUnderstood, key, format!("{cause}, so {change}"));
                has_changed = true;
            }
        }
        if !has_changed {
            let causes: Vec<_> = refusal.diagnostics().iter().take(3).map(|it| one_line(&it.message)).collect();
            return Err(ImportError::Refused(causes.join("; ")));
        }
    }
}

/// Makes a definition simpler, and says how. Unreal cuts a cycle of dependencies off at run time, and a snapshot ends one.
fn simplify(rules: &mut RuleSet, (kind, name): &Key) -> Option<&'static str> {
    fn empty<T: Named + Default + PartialEq>(items: &mut [T], name: &Name) -> Option<&'static str> {
        let (item, blank) = (items.iter_mut().find(|item| item.name() == name)?, T::default().with_name(name.clone()));
        (*item != blank).then(|| *item = blank).map(|()| "it is left empty")
    }
    match kind {
        DefinitionKind::Effect => {
            let mut was_live = false;
            let effect = rules.effects.iter_mut().find(|effect| effect.name == *name)?;
            each_read(effect, &mut |read| was_live |= !std::mem::replace(&mut read.snapshot, true));
            if was_live { Some("it reads snapshots") } else { empty::<Effect>(&mut rules.effects, name) }
        }
        DefinitionKind::Ability => empty::<Ability>(&mut rules.abilities, name),
        DefinitionKind::AbilitySet => empty::<AbilitySet>(&mut rules.ability_sets, name),
        _ => None,
    }
}

const STARTER: &str = "\
# Your part of the rules: what no asset holds. `gas import` never writes this file again.
include = [\"imported.toml\"]

# A definition that you write here is laid over the imported one of the same name, key by key, and makes it complete.
# Each one that is incomplete is listed below, ready to be filled in.
";

/// The text of a new `rules.toml`, with each incomplete definition as a comment.
pub(crate) fn starter(translation: &Translation) -> String {
    let (mut text, mut last_kind) = (STARTER.to_owned(), None);
    for key @ (kind, name) in translation.incomplete.keys() {
        let (rule, section, name) = (kind.key_of(name), kind.section(), gas_schema::toml_key(name.as_str()));
        let (header, body) = match kind {
            DefinitionKind::Execution => (None, format!("{name} = \"output(Attribute, add, source.Other)\"")),
            DefinitionKind::Formula => (None, format!("{name} = \"10 * level\"")),
            DefinitionKind::Curve => (None, format!("{name} = {{ keys = [[1, 10], [2, 20]] }}")),
            DefinitionKind::Ability => (Some(&name), "script = \"commit; apply(Effect, target)\"".into()),
            DefinitionKind::AttributeSet => {
                (Some(&name), "Attribute = { min = 0, max = \"Other\", post_execute = \"...\" }".into())
            }
            _ => (Some(&name), String::new()),
        };
        if header.is_none() && last_kind != Some(kind) {
            let _ = writeln!(
                text,
                "\n## The definitions below share this header, so uncomment it with the first one.\n# [{section}]"
            );
        }
        let _ = writeln!(text, "\n## {}", translation.origins.get(key).map_or("", String::as_str));
        let notes = translation.notes.iter().filter(|note| note.rule.as_ref() == Some(&rule));
        notes.for_each(|note| _ = writeln!(text, "## {}", note.message));
        header.into_iter().for_each(|name| _ = writeln!(text, "# [{section}.{name}]"));
        body.lines().for_each(|line| _ = writeln!(text, "# {line}"));
        last_kind = Some(kind);
    }
    let callers: BTreeSet<_> = translation.rules.vocabulary().callers.into_iter().collect();
    if !callers.is_empty() {
        text += "\n## The range of each set-by-caller value. Without one, `gas describe` takes the value as 0.\n# [check.callers]\n";
        callers.iter().for_each(|name| _ = writeln!(text, "# {} = [0, 100]", gas_schema::toml_key(name.as_str())));
    }
    text
}
