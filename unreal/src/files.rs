//! Where a project's files come from: a folder, or memory.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use walkdir::{DirEntry, WalkDir};

/// The files of a project, by their paths relative to the `.uproject`.
pub trait ProjectFiles {
    /// Every file that may matter, in any order.
    fn list(&self) -> io::Result<Vec<PathBuf>>;

    /// The start of a file, of at most `limit` bytes.
    fn read(&self, path: &Path, limit: usize) -> io::Result<Vec<u8>>;
}

/// A project on disk.
pub struct Folder(PathBuf);

impl Folder {
    /// The project whose `.uproject` is in this folder.
    pub fn new(path: impl Into<PathBuf>) -> Self {
        Self(path.into())
    }

    /// Whether to leave a folder out: what the editor builds, and the placed actors of maps.
    fn is_skipped(&self, entry: &DirEntry) -> bool {
        let name = entry.file_name().to_string_lossy().to_lowercase();
        let above = entry.path().ancestors().skip(1).take(entry.depth().saturating_sub(1));
        let is_in_content = above.filter_map(Path::file_name).any(|name| name.eq_ignore_ascii_case("Content"));
        entry.file_type().is_dir()
            && match (entry.depth(), is_in_content) {
                (0, _) => false,
                (1, _) => !["config", "content", "plugins", "source"].contains(&name.as_str()),
                (_, true) => name.starts_with("__external"),
                (_, false) => name.starts_with('.') || ["binaries", "intermediate", "saved"].contains(&name.as_str()),
            }
    }
}

impl ProjectFiles for Folder {
    fn list(&self) -> io::Result<Vec<PathBuf>> {
        let mut paths = Vec::new();
        for entry in WalkDir::new(&self.0).follow_links(true).into_iter().filter_entry(|it| !self.is_skipped(it)) {
            match entry {
                Ok(entry) if entry.file_type().is_file() => {
                    paths.extend(entry.path().strip_prefix(&self.0).ok().map(Path::to_owned));
                }
                // A link back to a folder above leads only to files that are listed already.
                Err(error) if error.loop_ancestor().is_none() => return Err(error.into()),
                _ => {}
            }
        }
        Ok(paths)
    }

    fn read(&self, path: &Path, limit: usize) -> io::Result<Vec<u8>> {
        let file = File::open(self.0.join(path))?;
        let mut bytes = Vec::with_capacity(file.metadata()?.len().min(limit as u64) as usize);
        file.take(limit as u64).read_to_end(&mut bytes)?;
        Ok(bytes)
    }
}

impl ProjectFiles for BTreeMap<PathBuf, Vec<u8>> {
    fn list(&self) -> io::Result<Vec<PathBuf>> {
        Ok(self.keys().cloned().collect())
    }

    fn read(&self, path: &Path, limit: usize) -> io::Result<Vec<u8>> {
        let bytes = self.get(path).ok_or(io::ErrorKind::NotFound)?;
        Ok(bytes[..bytes.len().min(limit)].to_vec())
    }
}

/// A path with `/` between its parts, so that the output is the same on every system.
pub(crate) fn portable(path: &Path) -> String {
    path.iter().map(|part| part.to_string_lossy()).collect::<Vec<_>>().join("/")
}

/// A text file. The bytes of an unknown code page are replaced, since they stand only in comments and strings.
pub(crate) fn read_text(files: &dyn ProjectFiles, path: &Path) -> io::Result<String> {
    Ok(encoding_rs::UTF_8.decode(&files.read(path, gas_schema::MAX_FILE_BYTES)?).0.into_owned())
}
