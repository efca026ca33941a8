//! Finds a project's files, and reads those that may hold rules.

mod classes;
mod config;
mod outline;

pub(crate) use classes::{ClassKind, Lineage, Root};
pub(crate) use config::last_of;
pub(crate) use outline::{Outline, SET_ABILITIES, SET_ATTRIBUTES, SET_EFFECTS};

use crate::files::{ProjectFiles, portable, read_text};
use crate::notes::{ImportError, Note, NoteKind};
use crate::package::{Header, MAX_BYTES, Package, Summary, Unreadable, Value};
use crate::source::Source;
use config::Config;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

/// This much of an asset holds its summary, and for most assets its tables too.
const FIRST_READ: usize = 16 << 10;

pub(crate) struct Asset {
    /// Its path in the editor, such as `/Game/GE_Burn`.
    pub path: String,
    file: PathBuf,
    pub outline: Outline,
    /// Which kind a Blueprint is, if it holds rules.
    pub kind: Option<ClassKind>,
    /// What it stores. It is absent unless the asset may hold rules.
    pub content: Value,
}

#[derive(Default)]
pub(crate) struct Project {
    /// Each asset by its path in lower case.
    pub assets: BTreeMap<String, Asset>,
    pub source: Source,
    pub config: Config,
    /// The files that could not be read, and that the rules can do without.
    pub skipped: Vec<Note>,
    /// The files that could not be read, and that may hold rules.
    failed: Vec<Note>,
}

impl Project {
    pub fn read(files: &dyn ProjectFiles, progress: &mut dyn FnMut(usize, usize)) -> Result<Self, ImportError> {
        let mut paths = files.list().map_err(ImportError::Unlisted)?;
        paths.sort_by_cached_key(|path| portable(path));
        let with = |extensions: &'static [&str]| paths.iter().filter(move |path| has_extension(path, extensions));
        if !with(&["uproject"]).any(|path| path.parent() == Some(Path::new(""))) {
            return Err(ImportError::NoProject);
        }
        let mut project = Self::default();
        // Headers come first, so that a constructor's values replace those in the class's declaration.
        for path in with(&["h", "hpp"]).chain(with(&["cpp"])) {
            match read_text(files, path) {
                Ok(text) => project.source.scan(&portable(path), &text),
                Err(cause) => project.fail(path, cause),
            }
        }
        for path in with(&["ini"]).filter(|path| path.iter().any(|part| part.eq_ignore_ascii_case("Config"))) {
            project.config.read(files, path, &mut project.skipped).unwrap_or_else(|cause| project.fail(path, cause));
        }
        let plugins: Vec<_> = with(&["uplugin"]).collect();
        let assets: Vec<_> = with(&["uasset"]).filter_map(|file| Some((file, editor_path(file, &plugins)?))).collect();
        for (done, (file, path)) in assets.iter().enumerate() {
            progress(done, assets.len());
            project.add(files, file, path);
        }
        project.load(files, |asset| !matches!(asset.outline, Outline::Blueprint(_) | Outline::Other));
        project.classify(files);
        project.load(files, |asset| asset.kind.is_some());
        if project.failed.is_empty() { Ok(project) } else { Err(ImportError::Unreadable(project.failed)) }
    }

    /// The asset that a package's path means, through any redirects.
    pub fn find(&self, package: &str) -> Option<&Asset> {
        let key = last_of(package.to_lowercase(), |key| match self.assets.get(key) {
            Some(Asset { outline: Outline::Redirector, content, .. }) => {
                Some(content.peek("Target").object()?.package().to_lowercase())
            }
            Some(_) => None,
            None => self.config.packages.get(key).map(|new| new.to_lowercase()),
        });
        self.assets.get(&key).filter(|asset| !matches!(asset.outline, Outline::Redirector))
    }

    fn fail(&mut self, file: &Path, cause: impl std::fmt::Display) {
        self.failed.push(Note::new(NoteKind::Unreadable, portable(file), cause));
    }

    fn add(&mut self, files: &dyn ProjectFiles, file: &Path, path: &str) {
        let outline_of = |bytes: &[u8]| Outline::of(&Header::read(bytes, path)?);
        let read = files.read(file, FIRST_READ).and_then(|start| match outline_of(&start) {
            Err(_) if start.len() == FIRST_READ => {
                let size = Summary::read(&start).map_or(MAX_BYTES, |summary| summary.header_size.min(MAX_BYTES));
                files.read(file, size).map(|header| (outline_of(&header), header))
            }
            outline => Ok((outline, start)),
        });
        let note = |cause| Note::new(NoteKind::Unreadable, portable(file), cause);
        let outline = match read {
            Ok((Ok(outline), _)) => outline,
            Ok((Err(Unreadable::TooOld), bytes)) => {
                self.skipped.extend(outline::mentions_rules(&bytes).then(|| note(Unreadable::TooOld)));
                Outline::Other
            }
            Ok((Err(Unreadable::Cooked), bytes)) if !outline::mentions_rules(&bytes) => {
                self.skipped.push(note(Unreadable::Cooked));
                Outline::Other
            }
            Ok((Err(cause), _)) => return self.fail(file, cause),
            Err(cause) => return self.fail(file, cause),
        };
        let asset = Asset { path: path.into(), file: file.into(), outline, kind: None, content: Value::Absent };
        self.assets.insert(path.to_lowercase(), asset);
    }

    /// Reads the content of the wanted assets.
    fn load(&mut self, files: &dyn ProjectFiles, is_wanted: impl Fn(&Asset) -> bool) {
        for asset in self.assets.values_mut().filter(|asset| is_wanted(asset)) {
            match asset.read(files) {
                Ok(content) => asset.content = content,
                Err(cause) => self.failed.push(Note::new(NoteKind::Unreadable, portable(&asset.file), cause)),
            }
        }
    }

    /// Gives each Blueprint its kind. A root whose parents are unknown is judged by all that derive from it.
    fn classify(&mut self, files: &dyn ProjectFiles) {
        let roots: Vec<_> = self.assets.values().map(|asset| Some(self.lineage(asset)?.root)).collect();
        let mut kinds = BTreeMap::new();
        for (asset, root) in self.assets.values().zip(&roots) {
            let (Outline::Blueprint(blueprint), Some(root)) = (&asset.outline, root) else { continue };
            let by_content = || ClassKind::of_content(&asset.read(files).ok()?);
            let kind = match root {
                Root::Native(name) if self.native_kind(name).is_some() => self.native_kind(name),
                _ if blueprint.has_ability_graph => Some(ClassKind::Ability),
                _ if blueprint.has_known_names && !kinds.contains_key(root) => by_content(),
                _ => None,
            };
            kinds.extend(kind.map(|kind| (root, kind)));
        }
        for (asset, root) in self.assets.values_mut().zip(&roots) {
            asset.kind = root.as_ref().and_then(|root| kinds.get(root)).copied();
        }
    }
}

impl Asset {
    fn read(&self, files: &dyn ProjectFiles) -> Result<Value, String> {
        let bytes = files.read(&self.file, MAX_BYTES + 1).map_err(|cause| cause.to_string())?;
        Package::read(bytes, &self.path).and_then(|package| package.content()).map_err(|cause| cause.to_string())
    }
}

fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension().is_some_and(|own| extensions.iter().any(|extension| own.eq_ignore_ascii_case(extension)))
}

/// `Content/A/B.uasset` is `/Game/A/B`. A plugin's content is under the name of its `.uplugin` file.
fn editor_path(file: &Path, plugins: &[&PathBuf]) -> Option<String> {
    let mounts = plugins.iter().filter_map(|plugin| Some((plugin.parent()?, plugin.file_stem()?.to_str()?)));
    mounts.chain([(Path::new(""), "Game")]).find_map(|(folder, name)| {
        let mut parts = file.strip_prefix(folder).ok()?.iter();
        parts.next().filter(|first| first.eq_ignore_ascii_case("Content"))?;
        Some(format!("/{name}/{}", portable(&parts.as_path().with_extension(""))))
    })
}
