//! Finding scenarios, and writing files safely.

use super::LoadError;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::{collections::BTreeSet, fs};

/// The files named, and the `.gas` files anywhere under the directories named, each directory's sorted.
///
/// A path that does not exist, and a directory with no scenario, are errors.
pub fn find_scenarios(paths: &[PathBuf]) -> Result<Vec<PathBuf>, LoadError> {
    let mut found = Vec::new();
    for path in paths {
        if fs::metadata(path).map_err(|cause| LoadError::unreadable(path, &cause))?.is_dir() {
            let count = found.len();
            found.extend(files_under(path, "gas")?);
            if found.len() == count {
                return Err(LoadError::new(format!("there is no .gas file under {}", path.display())));
            }
        } else {
            found.push(path.clone());
        }
    }
    let mut seen = BTreeSet::new();
    found.retain(|path| seen.insert(path.clone()));
    Ok(found)
}

/// The files with this extension anywhere under a directory, each directory's sorted.
pub(crate) fn files_under(directory: &Path, extension: &str) -> Result<Vec<PathBuf>, LoadError> {
    let mut found = Vec::new();
    search(directory, &mut BTreeSet::new(), &mut found)?;
    found.retain(|path| path.extension().is_some_and(|own| own == extension));
    Ok(found)
}

fn search(directory: &Path, visited: &mut BTreeSet<PathBuf>, found: &mut Vec<PathBuf>) -> Result<(), LoadError> {
    let unreadable = |cause| LoadError::unreadable(directory, &cause);
    // Links can lead back to a directory above.
    if !visited.insert(fs::canonicalize(directory).map_err(unreadable)?) {
        return Ok(());
    }
    let entries = fs::read_dir(directory).map_err(unreadable)?;
    let mut paths = entries.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>().map_err(unreadable)?;
    paths.sort();
    for path in paths {
        if path.is_dir() {
            search(&path, visited, found)?;
        } else {
            found.push(path);
        }
    }
    Ok(())
}

/// Writes a file whole or not at all, making the directories above it. It refuses to replace any of `inputs`.
pub fn write_whole(path: &Path, contents: &[u8], inputs: &[PathBuf]) -> io::Result<()> {
    replace(path, contents, inputs)
        .map_err(|cause| io::Error::new(cause.kind(), format!("cannot write {}: {cause}", path.display())))
}

/// Fails unless files could be written in `directory`, which need not exist yet. It leaves nothing behind.
pub fn require_writable(directory: &Path) -> io::Result<()> {
    let existing = directory.ancestors().find(|above| above.exists()).unwrap_or(Path::new("."));
    let probe = match existing.is_dir() {
        true => tempfile::tempfile_in(existing).map(drop),
        false => Err(io::Error::other(format!("{} is not a directory", existing.display()))),
    };
    probe.map_err(|cause| io::Error::new(cause.kind(), format!("cannot write in {}: {cause}", directory.display())))
}

fn replace(path: &Path, contents: &[u8], inputs: &[PathBuf]) -> io::Result<()> {
    // The directories are made first, since `new/../input` cannot be recognized as an input until `new` exists.
    fs::create_dir_all(directory_of(path))?;
    if let Ok(existing) = fs::metadata(path) {
        if existing.is_dir() {
            return Err(io::Error::new(io::ErrorKind::IsADirectory, "it is a directory"));
        }
        // A device or a pipe is written to, never replaced.
        if !existing.is_file() {
            return fs::write(path, contents);
        }
    }
    let path = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    if inputs.iter().any(|input| fs::canonicalize(input).is_ok_and(|input| input == path)) {
        return Err(io::Error::new(io::ErrorKind::InvalidInput, "it is one of the files being read"));
    }
    // `File::create_new` gives the usual permissions, where a plain temporary file would be private.
    let mut file = tempfile::Builder::new().make_in(directory_of(&path), |path| fs::File::create_new(path))?;
    file.write_all(contents)?;
    if let Ok(existing) = fs::metadata(&path) {
        file.as_file().set_permissions(existing.permissions())?;
    }
    file.as_file().sync_all()?;
    file.persist(&path)?;
    Ok(())
}

fn directory_of(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}
