//! Loads rule files and scenarios, with their includes and imports, and validates them.

mod completion;
mod decode;
mod files;
mod imports;

pub(crate) use imports::import_schema;

use crate::document::{Reader, Value, ValueKind};
use crate::file::File;
use crate::format::{Format, tables::read_fields};
use crate::parse::{self, KnownNames};
use crate::redirects::RedirectsFormat;
use crate::validate::{self, Thoroughness};
use crate::{Diagnostic, LoadError, Name, Native, RuleSet, Scenario, Sources, Span};
use crate::{Import, ImportKind, Interpolation, redirects, unreal};
use decode::InvalidBytes;
use files::{Document, FileLoader, ReadFile};
use std::{io, path::Path};

/// Reads a rule file or a scenario, with all that it includes and imports, and validates it.
///
/// ```
/// use gas_schema::Loader;
/// use std::path::Path;
///
/// let loader = Loader::new(|_| Ok(b"[effects.Stun]\nduration = 2".to_vec()));
/// let loaded = loader.rules_from(Path::new("game.toml"), "include = ['effects.toml']")?;
/// assert_eq!(loaded.value.effects[0].name.as_str(), "Stun");
/// # Ok::<(), gas_schema::LoadError>(())
/// ```
pub struct Loader<'a> {
    read: ReadFile<'a>,
    natives: Vec<Native>,
    validates: bool,
}

/// A loaded value, with its source files and its warnings.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Loaded<T> {
    /// The rules or the scenario.
    pub value: T,
    /// The files that its spans point into.
    pub sources: Sources,
    /// Warnings about input that is legal, but almost surely a mistake.
    pub warnings: Vec<Diagnostic>,
}

impl<'a> Loader<'a> {
    /// A loader that gets each file's bytes from `read`, such as `|path| std::fs::read(path)`.
    pub fn new(read: impl FnMut(&Path) -> io::Result<Vec<u8>> + 'a) -> Self {
        Self { read: Box::new(read), natives: Vec::new(), validates: true }
    }

    /// A loader for text that includes and imports nothing.
    pub fn without_files() -> Self {
        Self::new(|_| Err(io::Error::other("these rules were given as text, with no way to read files")))
    }

    /// Supplies the callbacks that the rules name as `native(Name)`.
    pub fn natives(mut self, natives: impl IntoIterator<Item = Native>) -> Self {
        self.natives.extend(natives);
        self
    }

    /// Skips validation. The caller can run [`validate_rules`](crate::validate_rules) and `validate_steps` later.
    pub fn unchecked(self) -> Self {
        Self { validates: false, ..self }
    }

    /// Reads a rule file, or the rules of a scenario.
    pub fn rules(self, path: &Path) -> Result<Loaded<RuleSet>, LoadError> {
        self.load(path, None, false).map(only_rules)
    }

    /// Reads rules from `text`, as if it were the file at `path`.
    pub fn rules_from(self, path: &Path, text: &str) -> Result<Loaded<RuleSet>, LoadError> {
        self.load(path, Some(text), false).map(only_rules)
    }

    /// Reads a scenario.
    pub fn scenario(self, path: &Path) -> Result<Loaded<Scenario>, LoadError> {
        self.load(path, None, true)
    }

    /// Reads a scenario from `text`, as if it were the file at `path`.
    pub fn scenario_from(self, path: &Path, text: &str) -> Result<Loaded<Scenario>, LoadError> {
        self.load(path, Some(text), true)
    }

    /// Reads one of Unreal's files by itself, as `kind` or else as what it looks like. A level table looks like curves.
    /// `interpolation` is for curves, since their file does not say.
    pub fn import(
        self,
        path: &Path,
        kind: Option<ImportKind>,
        interpolation: Interpolation,
    ) -> Result<Loaded<Import>, LoadError> {
        let mut files = FileLoader::new(self.read);
        let file = files.open(path, Span::default(), InvalidBytes::Replace);
        match file.and_then(|file| unreal::read(&file, kind, interpolation, &mut files.diagnostics)) {
            Some(import) => conclude(import, files),
            None => Err(load_error(files)),
        }
    }

    fn load(self, path: &Path, text: Option<&str>, with_steps: bool) -> Result<Loaded<Scenario>, LoadError> {
        let mut files = FileLoader::new(self.read);
        let root = match text {
            Some(text) => files.given(path, text),
            None => files.open(path, Span::default(), InvalidBytes::Refuse),
        };
        let Some(root) = root else { return Err(load_error(files)) };
        if with_steps && root.separator().is_none() {
            files.diagnostics.push(no_separator(&root));
            return Err(load_error(files));
        }
        files.follow(root.clone(), &mut Vec::new());
        let mut documents = std::mem::take(&mut files.documents);
        completion::complete(&mut documents);
        let mut scenario = Scenario::default();
        let rules = &mut scenario.rules;
        rules.natives = self.natives;

        let mut imports = imports::read(&documents, &mut files);
        rules.redirects.extend(imports.iter_mut().flat_map(|import| import.redirects.drain(..)));
        let known = known_names(&documents, rules, &mut files.diagnostics);
        for import in &mut imports {
            rules.tags.extend(import.tags.drain(..).map(|tag| known.redirected(tag)));
            rules.curves.append(&mut import.curves);
        }
        // With a file missing, every name that it defines would be reported as unknown.
        let has_every_file = !files.diagnostics.iter().any(Diagnostic::is_error);
        let reader = Reader::new(&known);
        documents.iter().for_each(|document| read_into(rules, &reader, &document.root));
        let (errors, keys) = reader.finish();
        files.diagnostics.extend(errors);
        if has_every_file {
            unreal::merge(rules, &imports, &mut files.diagnostics);
        }
        if let Some((_, start)) = root.separator().filter(|_| with_steps) {
            (scenario.seed, scenario.lines) =
                parse::steps(&root.text[start..], (root.number, start), &known, &mut files.diagnostics);
        }
        if self.validates && has_every_file {
            let depth = if files.diagnostics.iter().any(Diagnostic::is_error) {
                Thoroughness::Names
            } else {
                Thoroughness::Full
            };
            files.diagnostics.extend(validate::all(&scenario.rules, &scenario.lines, &keys, depth));
        }
        if !scenario.rules.incomplete.is_empty() {
            // Such a warning may only mean that something is not written yet, and the user cannot edit the file.
            let imported: Vec<u32> = documents.iter().filter(|it| it.is_imported()).map(|it| it.file.number).collect();
            files.diagnostics.retain(|it| it.is_error() || !imported.contains(&it.span.file));
        }
        conclude(scenario, files)
    }
}

/// Adds what one file defines to `rules`. Its includes, imports and redirects have been read already.
fn read_into(rules: &mut RuleSet, reader: &Reader, root: &Value) {
    reader.table(root, |fields| {
        fields.get("format", |reader: &Reader, value: &Value| match &value.kind {
            ValueKind::Number(number) if number == "1" => Some(()),
            ValueKind::Number(_) => reader.fail(Diagnostic::error(value.span, "this version reads only `format = 1`")),
            _ => reader.mismatch(value, "a number"),
        });
        fields.value("include");
        fields.value("import");
        fields.get("imported", crate::document::reader::boolean);
        read_fields(rules, fields)
    });
}

/// Finds what must be known before any formula is parsed, and puts the redirects in `rules`.
fn known_names(documents: &[Document], rules: &mut RuleSet, diagnostics: &mut Vec<Diagnostic>) -> KnownNames {
    let nothing = KnownNames::default();
    let reader = Reader::new(&nothing);
    let written =
        documents.iter().filter_map(|document| RedirectsFormat.read(&reader, document.root.get("redirects")?));
    rules.redirects.extend(written.flatten());
    diagnostics.extend(reader.finish().0);
    rules.redirects = redirects::resolved(&rules.redirects, diagnostics);
    let names = |key| {
        let tables = documents.iter().filter_map(|document| document.root.get(key));
        tables.flat_map(|table| table.entries()).map(|(name, _)| Name::clone(name)).collect()
    };
    KnownNames {
        effects: Some(names("effects")),
        abilities: names("abilities"),
        ability_sets: names("ability_sets"),
        formulas: Some(names("formulas")),
        redirects: rules.redirects.iter().cloned().collect(),
    }
}

fn no_separator(file: &File) -> Diagnostic {
    let end = file.text.trim_end().len();
    let help = if file.has_extension("toml") {
        "`gas check` takes a rule file; a scenario can `include` it, and go on with a line `---` and steps"
    } else {
        "a scenario is rules, a line `---`, and then steps"
    };
    Diagnostic::error(Span::new(file.number, end..end), "this file ends with no line `---`, so it is no scenario")
        .with_help(help)
}

fn only_rules(loaded: Loaded<Scenario>) -> Loaded<RuleSet> {
    Loaded { value: loaded.value.rules, sources: loaded.sources, warnings: loaded.warnings }
}

fn conclude<T>(value: T, mut files: FileLoader) -> Result<Loaded<T>, LoadError> {
    if files.diagnostics.iter().any(Diagnostic::is_error) {
        return Err(load_error(files));
    }
    files.diagnostics.sort_by_key(|warning| (warning.span.file, warning.span.start));
    Ok(Loaded { value, sources: files.sources, warnings: files.diagnostics })
}

/// Builds the load's error. It leaves warnings out, because an error can cause false ones.
fn load_error(mut files: FileLoader) -> LoadError {
    files.diagnostics.retain(Diagnostic::is_error);
    files.diagnostics.sort_by_key(|error| (error.span.file, error.span.start));
    LoadError::new(files.sources, files.diagnostics)
}
