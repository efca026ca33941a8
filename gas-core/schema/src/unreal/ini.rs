//! Imports tags and redirects from `DefaultGameplayTags.ini` and other tag .ini files.

use super::tags::{checked, distinct};
use crate::file::File;
use crate::suggest::shortened;
use crate::{Diagnostic, Name, RuleSet, Span, Tag, redirects};
use std::collections::{BTreeMap, BTreeSet};

pub(super) fn is_ini(file: &File) -> bool {
    let is_telltale = |line: &str| {
        let line = line.trim_start().to_ascii_lowercase();
        line.starts_with("[/script/") || line.trim_start_matches('+').starts_with("gameplaytaglist=")
    };
    file.has_extension("ini") || file.text.lines().any(is_telltale)
}

struct Ini<'a> {
    file: &'a File,
    found: &'a mut Vec<Diagnostic>,
    tags: Vec<Tag>,
    /// For each tag that a `-` line takes out, how many entries came before that line.
    removed: BTreeMap<Tag, usize>,
    redirects: Vec<(Tag, Tag)>,
    is_about_tags: bool,
}

pub(super) fn tags(file: &File, found: &mut Vec<Diagnostic>) -> RuleSet {
    let (tags, removed, redirects) = Default::default();
    let mut ini = Ini { file, found, tags, removed, redirects, is_about_tags: false };
    file.text.lines().for_each(|line| ini.line(line.trim()));
    if !ini.is_about_tags {
        let error =
            Diagnostic::error(Span::new(file.number, 0..0), "this file has no section or entry of gameplay tags");
        ini.found.push(error.with_help("they are in Config/DefaultGameplayTags.ini, and in Config/Tags"));
    }
    let stays = |(place, tag): &(usize, Tag)| ini.removed.get(tag).is_none_or(|before| place >= before);
    let tags = distinct(ini.tags.into_iter().enumerate().filter(stays).map(|(_, tag)| tag).collect());
    let (mut redirects, mut errors) = (first_of_each(ini.redirects, ini.found), Vec::new());
    redirects::resolved(&redirects, &mut errors);
    if !errors.is_empty() {
        // Renaming a tag and then renaming it back leaves a cycle, which ends at the name that is listed.
        let listed: BTreeSet<&Tag> = tags.iter().collect();
        redirects.retain(|(old, _)| !listed.contains(old));
    }
    RuleSet { tags, redirects: redirects::resolved(&redirects, ini.found), ..RuleSet::default() }
}

/// Keeps the first redirect from each name. Unreal leaves two when a tag's name is reused and renamed again.
fn first_of_each(mut redirects: Vec<(Tag, Tag)>, found: &mut Vec<Diagnostic>) -> Vec<(Tag, Tag)> {
    let mut firsts = BTreeMap::new();
    redirects.retain(|(old, new)| old != new);
    redirects.retain(|(old, new)| {
        let first = firsts.entry(old.clone()).or_insert_with(|| new.clone());
        if first != new {
            let message = format!("`{old}` is already redirected to `{first}`, so this line is left out");
            found.push(Diagnostic::warning(old.span(), message).with_help("keep one redirect for each old name"));
        }
        first == new
    });
    redirects
}

impl Ini<'_> {
    /// A slice of the file's text, with its place.
    fn cell(&self, part: &str) -> Name {
        let start = part.as_ptr().addr() - self.file.text.as_ptr().addr();
        Name::at(part, Span::new(self.file.number, start..start + part.len()))
    }

    fn warn(&mut self, part: &str, message: String, help: &str) {
        self.found.push(Diagnostic::warning(self.cell(part).span(), message).with_help(help));
    }

    fn line(&mut self, line: &str) {
        const ENTRY: &str = "a tag is listed as `+GameplayTagList=(Tag=\"A.B\")`";
        let line = line.trim_start_matches('\u{feff}');
        if line.is_empty() || line.starts_with([';', '#']) || line.starts_with("//") {
            return;
        }
        if line.starts_with('[') {
            self.is_about_tags |= line.to_ascii_lowercase().contains("gameplaytags");
            return;
        }
        let Some((key, value)) = line.split_once('=').map(|(key, value)| (key.trim(), value.trim())) else {
            return self.warn(line, "this line is neither an entry nor a comment, and is left out".to_owned(), ENTRY);
        };
        let name = key.trim_start_matches(['+', '-', '.', '!']).trim();
        match name.split('[').next().unwrap_or(name).to_ascii_lowercase().as_str() {
            "gameplaytaglist" | "restrictedgameplaytaglist" | "gameplaytags" => self.entry(key, value),
            "gameplaytagredirects" => self.redirect(key, value),
            "gameplaytagtablelist" if !key.starts_with(['-', '!']) => {
                let message = format!("the tags of the asset `{}` are not read", shortened(value));
                self.warn(value, message, "export that table as CSV or JSON, and import it too");
            }
            _ if member(value, "Tag").is_some() => {
                self.warn(key, format!("`{}` is no list of tags, and is left out", shortened(name)), ENTRY)
            }
            _ => {}
        }
    }

    fn tag(&mut self, value: &str, name: &str) -> Option<Tag> {
        match member(value, name) {
            Some(text) if value.contains(')') => checked(&self.cell(text.trim()), self.found),
            _ => {
                let message = format!("expected `{name}=\"...\"` between parentheses");
                self.found.push(Diagnostic::error(self.cell(value).span(), message));
                None
            }
        }
    }

    fn entry(&mut self, key: &str, value: &str) {
        self.is_about_tags = true;
        if key.starts_with('!') {
            self.removed.clear();
            return self.tags.clear();
        }
        // Old versions of Unreal list bare tags, without `(Tag=...)`.
        let tag = if value.contains(['(', '=']) {
            self.tag(value, "Tag")
        } else {
            checked(&self.cell(value.trim_matches('"')), self.found)
        };
        if key.starts_with('-') {
            self.removed.extend(tag.map(|tag| (tag, self.tags.len())));
        } else {
            self.tags.extend(tag);
        }
    }

    fn redirect(&mut self, key: &str, value: &str) {
        self.is_about_tags = true;
        if key.starts_with('!') {
            return self.redirects.clear();
        }
        let Some(redirect) = self.tag(value, "OldTagName").zip(self.tag(value, "NewTagName")) else { return };
        if key.starts_with('-') {
            self.redirects.retain(|earlier| *earlier != redirect);
        } else {
            self.redirects.push(redirect);
        }
    }
}

/// The value of `name` in `(A="x",B=y)`, without its quotes.
fn member<'a>(structure: &'a str, name: &str) -> Option<&'a str> {
    let mut rest = structure.strip_prefix('(')?;
    loop {
        let (key, after) = rest.split_once('=')?;
        let (value, after) = match after.trim_start().strip_prefix('"') {
            Some(quoted) => {
                let mut escaped = false;
                let closes = |c: char| {
                    let is_plain = !escaped;
                    escaped = is_plain && c == '\\';
                    is_plain && c == '"'
                };
                quoted.split_at(quoted.find(closes)?)
            }
            None => after.split_at(after.find([',', ')'])?),
        };
        if key.trim().eq_ignore_ascii_case(name) {
            return Some(value);
        }
        rest = after.split_once(',')?.1;
    }
}
