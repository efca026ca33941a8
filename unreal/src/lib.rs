//! Reads an Unreal project's assets and C++ declarations, and writes them as rules. This is `gas import DIR`.
//!
//! ```no_run
//! let imported = gas_unreal::import(&gas_unreal::Folder::new("MyGame"), &mut |_, _| {})?;
//! print!("{}", imported.rules);
//! # Ok::<(), gas_unreal::ImportError>(())
//! ```
//!
//! The command and the files that it writes are promised. This Rust interface is not, and may change in any release.

#![forbid(unsafe_code)]

mod files;
mod notes;
mod package;
mod project;
mod source;
mod text;
mod translate;

pub use files::{Folder, ProjectFiles};
pub use notes::{ImportError, Note, NoteKind};
pub use package::{ObjectPath, Properties, Value};
pub use text::HEADING;

/// A project as rules.
#[derive(Debug)]
#[non_exhaustive]
pub struct Imported {
    /// The text of `imported.toml`.
    pub rules: String,
    /// The text that a new `rules.toml` starts with.
    pub starter: String,
    /// All that the user should know about the rules, by kind and then by place.
    pub notes: Vec<Note>,
    /// How much was imported.
    pub counts: Counts,
}

/// The number of each kind of thing that was imported.
#[derive(Debug)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each field is the count of what it names")]
pub struct Counts {
    /// Every asset, art included.
    pub assets: usize,
    pub effects: usize,
    /// The effects that are not incomplete, and that use no placeholder themselves.
    pub whole_effects: usize,
    pub abilities: usize,
    pub ability_sets: usize,
    pub attributes: usize,
    pub curve_tables: usize,
    pub curves: usize,
    pub tags: usize,
}

/// Imports a project. `progress` is told how many of its assets have been looked at, and how many there are.
pub fn import(files: &dyn ProjectFiles, progress: &mut dyn FnMut(usize, usize)) -> Result<Imported, ImportError> {
    let project = project::Project::read(files, progress)?;
    let mut translation = translate::translate(&project);
    let rules = text::loadable(&mut translation)?;
    let (starter, counts) = (text::starter(&translation), translation.counts(&project));
    let mut notes = translation.notes;
    notes.sort();
    notes.dedup();
    Ok(Imported { rules, starter, notes, counts })
}

/// The properties of one asset, such as `/Game/GE_Burn`, laid over its parents' and named as Unreal names them.
pub fn properties(files: &dyn ProjectFiles, asset: &str) -> Result<Value, ImportError> {
    let (project, mut merged) = (project::Project::read(files, &mut |_, _| {})?, Properties::default());
    let chain = project.find(asset).map(|asset| project.lineage(asset).map_or(vec![asset], |it| it.blueprints));
    chain
        .iter()
        .flatten()
        .flat_map(|asset| asset.content.entries())
        .for_each(|(name, value)| merged.merge(name, value));
    Ok(Value::Struct(merged))
}
