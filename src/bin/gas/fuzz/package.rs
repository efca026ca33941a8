//! A cargo-fuzz package: which targets it has, and building them.

use super::libfuzzer::Target;
use crate::output::Failure;
use serde_json::Value;
use std::path::{Path, PathBuf, absolute};
use std::process::{Command, Stdio};
use std::{fs, io};

pub struct Package {
    directory: PathBuf,
    names: Vec<String>,
    build_directory: PathBuf,
}

impl Package {
    pub fn open(directory: &Path) -> Result<Self, Failure> {
        let manifest = absolute(directory)?.join("Cargo.toml");
        if !manifest.is_file() {
            let directory = directory.display();
            return Err(Failure::new(format!(
                "there is no Cargo.toml in {directory}; give a cargo-fuzz package with --fuzz-dir"
            )));
        }
        let text = ask(cargo(&["metadata", "--format-version=1", "--no-deps", "--manifest-path"]).arg(&manifest))?;
        let metadata: Value =
            serde_json::from_str(&text).map_err(|cause| Failure::new(format!("cargo metadata: {cause}")))?;
        // In a workspace `cargo metadata` lists the other members too, so only this manifest's package is kept.
        let own = fs::canonicalize(&manifest)?;
        let is_own = |package: &&Value| {
            package["manifest_path"].as_str().is_some_and(|path| fs::canonicalize(path).is_ok_and(|path| path == own))
        };
        let targets = list(&metadata["packages"]).filter(is_own).flat_map(|package| list(&package["targets"]));
        let binaries = targets.filter(|target| target["kind"][0] == "bin");
        let names: Vec<_> = binaries.filter_map(|target| target["name"].as_str().map(String::from)).collect();
        if names.is_empty() {
            return Err(Failure::new(format!("{} has no fuzz target", directory.display())));
        }
        let build_directory = metadata["target_directory"].as_str().unwrap_or("target").into();
        Ok(Self { directory: absolute(directory)?, names, build_directory })
    }

    /// The targets asked for, each once, or all of them.
    pub fn select(&self, asked: &[String]) -> Result<Vec<String>, Failure> {
        match asked.iter().find(|name| !self.names.contains(name)) {
            Some(name) => {
                Err(Failure::new(format!("there is no target `{name}`; there are: {}", self.names.join(", "))))
            }
            None => Ok(self.names.iter().filter(|name| asked.is_empty() || asked.contains(name)).cloned().collect()),
        }
    }

    /// Builds once. The binaries are then run without Cargo, so that editing the source does not disturb a long run.
    pub fn build(&self, names: &[String], corpus: &Path, sanitizer: Option<&str>) -> Result<Vec<Target>, Failure> {
        if !cargo(&["fuzz", "--version"]).output().is_ok_and(|output| output.status.success()) {
            return Err(Failure::new("gas fuzz needs cargo-fuzz: run `cargo install cargo-fuzz --locked`"));
        }
        let version = ask(&mut cargo(&["-vV"]))?;
        let host = version.lines().find_map(|line| line.strip_prefix("host: "));
        let host = host.ok_or_else(|| Failure::new("`cargo -vV` names no host"))?;
        // The harness has no unsafe code to sanitize, but with MSVC libFuzzer links only against a sanitizer's runtime.
        let sanitizer = sanitizer.unwrap_or(if host.ends_with("-msvc") { "address" } else { "none" });
        let builds = if names == self.names { vec![None] } else { names.iter().map(Some).collect() };
        for name in builds {
            let mut build = cargo(&["fuzz", "build", "-s", sanitizer, "--target", host, "--fuzz-dir"]);
            if !build.arg(&self.directory).args(name).stdout(io::stderr()).status()?.success() {
                return Err(Failure::new("the fuzz targets do not build"));
            }
        }
        let binaries = self.build_directory.join(host).join("release");
        let target = |name: &String| {
            let grown = absolute(corpus)?.join(name);
            fs::create_dir_all(&grown)?;
            Ok(Target {
                name: name.clone(),
                binary: binaries.join(format!("{name}{}", std::env::consts::EXE_SUFFIX)),
                kept: Some(self.directory.join("corpus").join(name)).filter(|path| path.is_dir() && *path != grown),
                dictionary: Some(self.directory.join(format!("{name}.dict"))).filter(|path| path.is_file()),
                grown,
            })
        };
        names.iter().map(target).collect()
    }
}

fn cargo(arguments: &[&str]) -> Command {
    let mut cargo = Command::new("cargo");
    cargo.args(arguments).stdin(Stdio::null());
    cargo
}

/// Runs a Cargo command and returns its standard output.
fn ask(cargo: &mut Command) -> Result<String, Failure> {
    let output = cargo.output().map_err(|cause| Failure::new(format!("cannot run cargo: {cause}")))?;
    if !output.status.success() {
        return Err(Failure::new(format!("cargo failed:\n{}", String::from_utf8_lossy(&output.stderr))));
    }
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}

fn list(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}
