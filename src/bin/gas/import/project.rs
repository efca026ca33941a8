//! `gas import DIR`: writes a project's rules, or checks that those written are still what its assets give.

use crate::output::{Failure, Output, Verdict};
use crate::search::progress_bar;
use gas_harness::check::shell_word;
use gas_harness::run::write_whole;
use gas_unreal::{Counts, Folder, HEADING, Imported, Note, NoteKind};
use serde_json::{Value, json};
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::{fs, io};

/// Each kind of note, with its key in JSON and its heading.
const KINDS: [(NoteKind, &str, &str); 5] = [
    (NoteKind::Placeholder, "placeholders", "Placeholders, for you to write in rules.toml"),
    (NoteKind::NotUnderstood, "not_understood", "Left out"),
    (NoteKind::Parent, "parents", "Values that no asset holds"),
    (NoteKind::Flaw, "flaws", "Flaws in the project"),
    (NoteKind::Unreadable, "unreadable", "Files that were not read"),
];

#[derive(Clone, Copy, PartialEq)]
pub enum Mode {
    Write,
    Check,
}

pub fn main(project: &Path, out: &Path, mode: Mode, output: &Output) -> Result<Verdict, Failure> {
    let bar = progress_bar();
    let imported = gas_unreal::import(&Folder::new(project), &mut |done, all| {
        bar.set_length(all as u64);
        bar.set_position(done as u64);
    });
    bar.finish_and_clear();
    let imported = imported.map_err(|cause| Failure::new(format!("cannot import {}: {cause}", project.display())))?;
    let (generated, own) = (out.join("imported.toml"), out.join("rules.toml"));
    // Git may have converted the line ends, and an editor may have added a byte-order mark.
    let old = match fs::read_to_string(&generated) {
        Ok(text) => Some(text.trim_start_matches('\u{feff}').replace("\r\n", "\n")),
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => None,
        Err(cause) => return Err(Failure::new(format!("cannot read {}: {cause}", generated.display()))),
    };
    let mut document = json_of(&imported);
    if mode == Mode::Check {
        let changed = changed_tables(old.as_deref().unwrap_or_default(), &imported.rules);
        let is_current = old.as_ref() == Some(&imported.rules);
        (document["passed"], document["changed"]) = (is_current.into(), changed.iter().copied().collect());
        output.set_document(document);
        if !output.json {
            output.print(match old {
                _ if is_current => format!("{} is up to date.\n", generated.display()),
                None => format!(
                    "{} is not there. Name its folder with --out, or run `gas import` without --check.\n",
                    generated.display()
                ),
                Some(_) => format!(
                    "{} is out of date. Run `gas import` without --check.\n{}",
                    generated.display(),
                    changed.iter().map(|table| format!("  {table}\n")).collect::<String>()
                ),
            });
        }
        return Ok(if is_current { Verdict::Holds } else { Verdict::Fails });
    }
    if old.is_some_and(|old| !old.contains(HEADING) && !old.trim().is_empty()) {
        return Err(Failure::new(format!("`gas import` did not write {}, so it is not replaced", generated.display())));
    }
    let mut files = vec![(&generated, &imported.rules)];
    files.extend(fs::symlink_metadata(&own).is_err().then_some((&own, &imported.starter)));
    files.iter().try_for_each(|(path, text)| write_whole(path, text.as_bytes(), &[]))?;
    document["files"] = files.iter().map(|(path, _)| path.to_string_lossy()).collect();
    output.set_document(document);
    if !output.json {
        output.print(text_of(&imported));
        files.iter().for_each(|(path, _)| output.print(format_args!("wrote {}\n", path.display())));
        output.print(format_args!("Next: gas check {}\n", shell_word(&own)));
    }
    Ok(Verdict::Holds)
}

/// The headers of the tables whose lines differ, with `tags` for the lines above the first.
fn changed_tables<'a>(old: &'a str, new: &'a str) -> BTreeSet<&'a str> {
    let tables = |text: &'a str| {
        let (mut tables, mut header) = (BTreeMap::<&str, Vec<&str>>::new(), "tags");
        for line in text.lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
            header = if line.starts_with('[') { line } else { header };
            tables.entry(header).or_default().push(line);
        }
        tables
    };
    let (old, new) = (tables(old), tables(new));
    old.keys().chain(new.keys()).copied().filter(|header| old.get(header) != new.get(header)).collect()
}

fn text_of(imported: &Imported) -> String {
    let mut text = String::new();
    for (kind, _, heading) in KINDS {
        let line = |note: &Note| match &note.rule {
            Some(rule) if kind == NoteKind::Placeholder => format!("  {rule} ({}): {}\n", note.place, note.message),
            _ => format!("  {note}\n"),
        };
        let lines: String = imported.notes.iter().filter(|note| note.kind == kind).map(line).collect();
        if !lines.is_empty() {
            text += &format!("{heading}:\n{lines}\n");
        }
    }
    let Counts { assets, effects, whole_effects, abilities, ability_sets, attributes, curves, tags, .. } =
        imported.counts;
    text + &format!(
        "Assets: {assets}. Effects: {effects}, of which {whole_effects} whole. Abilities: {abilities}. \
         Ability sets: {ability_sets}. Attributes: {attributes}. Curves: {curves}. Tags: {tags}.\n"
    )
}

fn json_of(Imported { counts, notes, .. }: &Imported) -> Value {
    let mut document = json!({
        "counts": {
            "assets": counts.assets,
            "effects": counts.effects,
            "whole_effects": counts.whole_effects,
            "abilities": counts.abilities,
            "ability_sets": counts.ability_sets,
            "attributes": counts.attributes,
            "curve_tables": counts.curve_tables,
            "curves": counts.curves,
            "tags": counts.tags,
        },
    });
    for (kind, key, _) in KINDS {
        let notes = notes.iter().filter(|note| note.kind == kind);
        document[key] = notes.map(|it| json!({ "place": it.place, "rule": it.rule, "message": it.message })).collect();
    }
    document
}
