//! Reads files within the limits, and follows `include`.

use super::decode::{InvalidBytes, decode, normalized};
use crate::document::reader::{list, name};
use crate::document::{BACKSLASH_HELP, Reader, Value};
use crate::file::File;
use crate::limits::{MAX_FILE_BYTES, MAX_FILES, MAX_NESTING, MAX_TOTAL_BYTES};
use crate::{Diagnostic, Sources, Span};
use std::path::{Component, Path, PathBuf};
use std::{collections::BTreeSet, io, sync::Arc};

pub(super) type ReadFile<'a> = Box<dyn FnMut(&Path) -> io::Result<Vec<u8>> + 'a>;

/// A rule file that is valid TOML.
pub(super) struct Document {
    pub file: File,
    pub root: Value,
}

pub(super) struct FileLoader<'a> {
    read: ReadFile<'a>,
    pub sources: Sources,
    pub diagnostics: Vec<Diagnostic>,
    /// The parsed files, each listed after the files that it includes.
    pub documents: Vec<Document>,
    seen: BTreeSet<PathBuf>,
    bytes: usize,
}

impl<'a> FileLoader<'a> {
    pub fn new(read: ReadFile<'a>) -> Self {
        let (sources, diagnostics, documents, seen) = Default::default();
        Self { read, sources, diagnostics, documents, seen, bytes: 0 }
    }

    fn fail<T>(&mut self, span: Span, message: String) -> Option<T> {
        self.diagnostics.push(Diagnostic::error(span, message));
        None
    }

    fn check_limits(&mut self, path: &Path, bytes: usize, asked_at: Span) -> Option<()> {
        self.bytes = self.bytes.saturating_add(bytes);
        let problem = if bytes > MAX_FILE_BYTES {
            format!("it is too large: the limit for a file is {} MiB", MAX_FILE_BYTES >> 20)
        } else if self.bytes > MAX_TOTAL_BYTES || self.sources.paths().count() >= MAX_FILES {
            format!("the limit for one set of rules is {MAX_FILES} files and {} MiB", MAX_TOTAL_BYTES >> 20)
        } else {
            return Some(());
        };
        self.fail(asked_at, format!("cannot read {}: {problem}", path.display()))
    }

    fn add(&mut self, path: &Path, text: String) -> File {
        let text: Arc<str> = text.into();
        File { number: self.sources.add(path, text.clone()), path: path.to_owned(), text }
    }

    pub fn given(&mut self, path: &Path, text: &str) -> Option<File> {
        self.check_limits(path, text.len(), Span::default())?;
        Some(self.add(path, normalized(text)))
    }

    pub fn open(&mut self, path: &Path, asked_at: Span, invalid: InvalidBytes) -> Option<File> {
        self.check_limits(path, 0, asked_at)?;
        let bytes = match (self.read)(path) {
            Ok(bytes) => bytes,
            Err(cause) => {
                let path = path.to_string_lossy();
                // TOML reads the `\t` of "Data\tags.csv" as a tab, so a control character suggests a backslash.
                let help = (asked_at.file != 0 && path.contains(char::is_control)).then_some(BACKSLASH_HELP);
                let is_directory = cause.kind() == std::io::ErrorKind::IsADirectory;
                let help = help.or(is_directory.then_some("name a file in it")).map(String::from);
                let error = Diagnostic::error(asked_at, format!("cannot read {path}: {cause}"));
                self.diagnostics.push(Diagnostic { help, ..error });
                return None;
            }
        };
        self.check_limits(path, bytes.len(), asked_at)?;
        match decode(&bytes, invalid) {
            Ok(text) => Some(self.add(path, text)),
            Err((before, problem)) => {
                let file = self.add(path, format!("{before}\u{fffd}"));
                self.fail(Span::new(file.number, before.len()..file.text.len()), problem.to_owned())
            }
        }
    }

    /// Parses a rule file and all that it includes, each once. `chain` holds the files that led to it.
    pub fn follow(&mut self, file: File, chain: &mut Vec<PathBuf>) {
        let rules = &file.text[..file.separator().map_or(file.text.len(), |(end, _)| end)];
        let root = match Value::parse(rules, file.number) {
            Ok(root) => root,
            Err(errors) => return self.diagnostics.extend(errors),
        };
        let known = Default::default();
        let reader = Reader::new(&known);
        let includes = root.get("include").and_then(|value| list(name)(&reader, value)).unwrap_or_default();
        self.diagnostics.extend(reader.finish().0);
        chain.push(normalized_path(&file.path));
        for include in includes {
            self.include(&file.resolve_path(&include), include.span(), chain);
        }
        chain.pop();
        self.documents.push(Document { file, root });
    }

    fn include(&mut self, path: &Path, asked_at: Span, chain: &mut Vec<PathBuf>) -> Option<()> {
        let identity = normalized_path(path);
        if let Some(first) = chain.iter().position(|earlier| *earlier == identity) {
            let cycle: Vec<_> = chain[first..].iter().chain([&identity]).map(|path| path.to_string_lossy()).collect();
            return self.fail(asked_at, format!("these files include each other in a cycle: {}", cycle.join(" -> ")));
        }
        if chain.len() > MAX_NESTING {
            return self.fail(asked_at, format!("includes nest more than {MAX_NESTING} deep"));
        }
        if self.seen.insert(identity) {
            let file = self.open(path, asked_at, InvalidBytes::Refuse)?;
            self.follow(file, chain);
        }
        Some(())
    }
}

/// A path with each `dir/..` taken out, so that two ways to one file compare equal.
pub(super) fn normalized_path(path: &Path) -> PathBuf {
    let mut parts = Vec::new();
    for part in path.components() {
        match (part, parts.last()) {
            (Component::CurDir, _) => {}
            (Component::ParentDir, Some(Component::Normal(_))) => drop(parts.pop()),
            _ => parts.push(part),
        }
    }
    parts.into_iter().collect()
}
