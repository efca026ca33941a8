//! Holds one input file's text, finds its `---` line, and resolves the paths that it names.

use crate::Name;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

/// A file's text, and its number in the [`Sources`](crate::Sources).
#[derive(Clone)]
pub(crate) struct File {
    pub number: u32,
    pub path: PathBuf,
    pub text: Arc<str>,
}

impl File {
    /// Where the rules end and where the steps start, if there is a line `---`.
    pub fn separator(&self) -> Option<(usize, usize)> {
        let mut start = 0;
        self.text.split_inclusive('\n').find_map(|line| {
            start += line.len();
            (line.split('#').next()?.trim() == "---").then_some((start - line.len(), start))
        })
    }

    pub fn has_extension(&self, wanted: &str) -> bool {
        self.path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case(wanted))
    }

    /// Resolves `path` relative to this file's directory.
    pub fn resolve_path(&self, path: &Name) -> PathBuf {
        let path = self.path.parent().unwrap_or(Path::new("")).join(path.as_str().replace('\\', "/"));
        path.components().filter(|part| *part != Component::CurDir).collect()
    }
}
