//! Reads a project's `.ini` files: its tags, and the old names of its classes, attributes and packages.

use crate::files::{ProjectFiles, portable, read_text};
use crate::notes::{Note, NoteKind};
use crate::source::MOST_PARENTS;
use gas_schema::{ImportKind, Interpolation, Loader, MAX_FILE_BYTES, Tag};
use std::{collections::BTreeMap, io, path::Path};

#[derive(Default)]
pub(crate) struct Config {
    pub tags: Vec<Tag>,
    pub tag_redirects: BTreeMap<Tag, Tag>,
    /// These go by short names, since a class may have moved to another module too.
    classes: BTreeMap<String, String>,
    attributes: BTreeMap<(String, String), String>,
    pub packages: BTreeMap<String, String>,
}

impl Config {
    pub fn read(&mut self, files: &dyn ProjectFiles, path: &Path, notes: &mut Vec<Note>) -> io::Result<()> {
        let text = read_text(files, path)?;
        text.lines().for_each(|line| _ = self.redirect(line));
        if !text.contains("GameplayTagList") && !text.contains("GameplayTagRedirects") {
            return Ok(());
        }
        let loader = Loader::new(|path| files.read(path, MAX_FILE_BYTES));
        match loader.import(path, Some(ImportKind::Tags), Interpolation::Linear) {
            Ok(loaded) => {
                self.tags.extend(loaded.value.rules.tags);
                self.tag_redirects.extend(loaded.value.rules.redirects);
            }
            Err(error) => notes.extend(error.diagnostics().iter().map(|it| {
                let line = error.sources().locate(it.span).map_or(1, |place| place.line);
                let message = format!("{it}, so this file's tags are left out");
                Note::new(NoteKind::Unreadable, format!("{}:{line}", portable(path)), message)
            })),
        }
        Ok(())
    }

    /// Reads a line such as `+ClassRedirects=(OldName="/Script/Game.Old",NewName="/Script/Game.New")`.
    fn redirect(&mut self, line: &str) -> Option<()> {
        let (key, value) = line.trim().trim_start_matches('+').split_once('=')?;
        let member = |name| value.split_once(name)?.1.split('"').nth(1);
        let (old, new) = (member("OldName")?, member("NewName")?);
        let (mut old_parts, new_name) = (old.rsplit(['.', ':']).map(String::from), new.rsplit(['.', ':']).next()?);
        let old_name = old_parts.next()?;
        match key.trim() {
            "ClassRedirects" => self.classes.insert(old_name, new_name.into()),
            "PropertyRedirects" => self.attributes.insert((old_parts.next()?, old_name), new_name.into()),
            "PackageRedirects" => self.packages.insert(old.to_lowercase(), new.into()),
            _ => None,
        }
        .map(drop)
    }

    /// The present name of a C++ class.
    pub fn class<'a>(&'a self, name: &'a str) -> &'a str {
        last_of(name, |name| self.classes.get(*name).map(String::as_str))
    }

    /// The present name of an attribute.
    pub fn attribute<'a>(&'a self, set: &str, name: &'a str) -> &'a str {
        let renamed = |set: &str, name: &str| self.attributes.get(&(set.into(), name.into())).map(String::as_str);
        last_of(name, |name| renamed(set, name).or_else(|| renamed(self.class(set), name)))
    }
}

/// The end of a chain of redirects.
pub(crate) fn last_of<T: Clone>(first: T, next: impl FnMut(&T) -> Option<T>) -> T {
    std::iter::successors(Some(first.clone()), next).take(MOST_PARENTS).last().unwrap_or(first)
}
