//! Works out the gas-harness dependency (path, git or registry) for the crate that `gas init` writes.

use crate::output::Failure;
use serde_json::Value;
use std::path::{Path, PathBuf, absolute};
use std::{env, fs};

const VERSION: &str = env!("CARGO_PKG_VERSION");
/// The packages that gas-harness needs, and that are released with it.
const COMPANIONS: [&str; 4] = ["gas-core", "gas-oracle", "gas-schema", "gas-unreal"];

#[derive(Debug, PartialEq)]
pub struct Source {
    /// The keys of the dependency.
    pub keys: String,
    /// A `[patch.crates-io]` table for the end of the manifest, or an empty string.
    pub patch: String,
    /// A warning that the dependency may not resolve.
    pub warning: Option<String>,
}

impl Source {
    /// What `--harness` names.
    pub fn given(harness: &str) -> Result<Self, Failure> {
        if harness.contains("://") {
            return Ok(Self::of(format!("git = {}", toml_string(harness))));
        }
        // Cargo does not accept git's `git@host:path` form, so it is rewritten as an `ssh://` URL.
        if let Some((host, path)) = harness.split_once(':').filter(|_| harness.starts_with("git@")) {
            return Self::given(&format!("ssh://{host}/{}", path.trim_start_matches('/')));
        }
        Self::directory(&absolute(harness)?).ok_or_else(|| {
            Failure::new(format!("gas-harness is not in {harness}; give its path or git URL with --harness"))
        })
    }

    /// The source that this `gas` was built from.
    pub fn own() -> Self {
        // `cargo install` keeps its record beside the `bin` directory.
        let root = env::current_exe().ok().and_then(|gas| Some(gas.parent()?.parent()?.to_owned()));
        let record = root.and_then(|root| fs::read(root.join(".crates2.json")).ok()).unwrap_or_default();
        Self::built_in(Path::new(env!("CARGO_MANIFEST_DIR")), &serde_json::from_slice(&record).unwrap_or_default())
    }

    /// Prefers a registry version or git commit to a path, because Cargo's caches are local and get cleaned.
    fn built_in(directory: &Path, record: &Value) -> Self {
        let released = || Self::of(format!("version = \"{VERSION}\""));
        let cache = directory.parent().and_then(Path::file_name).unwrap_or_default().to_string_lossy();
        if cache.starts_with("index.crates.io-") {
            return released();
        }
        Self::repository(directory, record).or_else(|| Self::directory(directory)).unwrap_or_else(|| {
            released().doubting(format!("the source that gas was built from is no longer in {}", directory.display()))
        })
    }

    /// Reads the git source from an install record such as `gas-harness 0.1.0 (git+URL?branch=main#COMMIT)`.
    fn repository(directory: &Path, record: &Value) -> Option<Self> {
        let start = format!("gas-harness {VERSION} (git+");
        let entry = record["installs"].as_object()?.keys().find_map(|entry| entry.strip_prefix(&start))?;
        let (url, commit) = entry.strip_suffix(')')?.rsplit_once('#')?;
        // Cargo names a checkout after its commit. With another name, the record is of another `gas`.
        directory.file_name()?.to_str().filter(|name| commit.starts_with(name))?;
        let url = without_login(url.split('?').next()?);
        Some(Self::of(format!("git = {}, rev = {}", toml_string(&url), toml_string(commit))))
    }

    /// Depends on a checkout or an unpacked package by path. The latter needs its sibling packages patched in.
    fn directory(directory: &Path) -> Option<Self> {
        let source = Self::of(path_key(directory).filter(|_| holds_package(directory, "gas-harness"))?);
        if holds_package(&directory.join("gas-core"), "gas-core") {
            return Some(source);
        }
        let line = |name| Some(format!("{name} = {{ {} }}\n", path_key(&beside(directory, name)?)?));
        Some(match COMPANIONS.map(line).into_iter().collect::<Option<String>>() {
            Some(lines) => Self { patch: format!("\n[patch.crates-io]\n{lines}"), ..source },
            None => source.doubting(format!("{} are not all beside {}", COMPANIONS.join(", "), directory.display())),
        })
    }

    fn of(keys: String) -> Self {
        Self { keys, patch: String::new(), warning: None }
    }

    fn doubting(self, cause: String) -> Self {
        let advice = "so `cargo test` will look in the registry.\nIf it finds nothing there, run `gas init` in a new \
                      directory with `--harness` and the path of a checkout, or a git URL.";
        Self { warning: Some(format!("warning: {cause}, {advice}")), ..self }
    }
}

fn holds_package(directory: &Path, name: &str) -> bool {
    let manifest = fs::read_to_string(directory.join("Cargo.toml")).unwrap_or_default();
    manifest.lines().any(|line| line.trim() == format!("name = \"{name}\""))
}

/// Finds a sibling package in `NAME-VERSION`, as unpacked, or in `NAME`, as `cargo vendor` writes it.
fn beside(directory: &Path, name: &str) -> Option<PathBuf> {
    let places = [format!("{name}-{VERSION}"), name.into()].map(|folder| directory.with_file_name(folder));
    places.into_iter().find(|place| holds_package(place, name))
}

fn path_key(directory: &Path) -> Option<String> {
    Some(format!("path = {}", toml_string(directory.to_str()?)))
}

/// Strips the login from an HTTP URL, because it may hold a token and the manifest will be committed.
fn without_login(url: &str) -> String {
    let Some((scheme @ ("http" | "https"), rest)) = url.split_once("://") else { return url.into() };
    let login = rest.split('/').next().and_then(|authority| authority.rfind('@')).map_or(0, |at| at + 1);
    format!("{scheme}://{}", &rest[login..])
}

/// Quotes text for TOML. JSON's escapes are valid there, but DEL must be escaped too.
fn toml_string(text: &str) -> String {
    Value::from(text).to_string().replace('\x7f', "\\u007f")
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    #[test]
    fn an_install_from_git_names_its_commit_and_no_token() {
        let entry = format!("gas-harness {VERSION} (git+https://me:token@example.com/gas.git?branch=main#0a1b2c3d4e)");
        let record = json!({ "installs": { entry: {} } });
        let source = Source::built_in(Path::new("/cache/gas-77/0a1b2c3"), &record);
        assert_eq!(source, Source::of(r#"git = "https://example.com/gas.git", rev = "0a1b2c3d4e""#.into()));
        let other = Source::built_in(Path::new("/cache/gas-77/fffffff"), &record);
        assert!(other.keys.starts_with("version") && other.warning.unwrap().contains("--harness"));
    }

    #[test]
    fn an_install_from_the_registry_names_its_version() {
        let source = Source::built_in(Path::new("/cache/index.crates.io-77/gas-harness-0.1.0"), &Value::Null);
        assert_eq!(source, Source::of(format!("version = \"{VERSION}\"")));
    }

    #[test]
    fn unpacked_packages_are_patched_in() {
        let folder = tempfile::tempdir().unwrap();
        let unpack = |name| {
            let package = folder.path().join(format!("{name}-{VERSION}"));
            fs::create_dir(&package).unwrap();
            fs::write(package.join("Cargo.toml"), format!("[package]\nname = \"{name}\"\n")).unwrap();
            package
        };
        let harness = unpack("gas-harness");
        assert!(Source::built_in(&harness, &Value::Null).warning.is_some());
        let companions = COMPANIONS.map(unpack);
        let source = Source::built_in(&harness, &Value::Null);
        assert!(source.warning.is_none() && companions.iter().all(|it| source.patch.contains(&path_key(it).unwrap())));
    }
}
