//! `gas init`: writes starter rules, a scenario and a crate that tests them.

mod source;

use crate::output::{Failure, Output, Verdict};
use gas_harness::run::{Options, play, write_whole};
use gas_schema::Loader;
use serde_json::{Value, json};
use source::Source;
use std::fs;
use std::path::{Path, PathBuf, absolute};

const RULES: &str = include_str!("starter/rules.toml");
const SCENARIO: &str = include_str!("starter/fireball.gas");

#[derive(clap::Args)]
pub struct Args {
    /// Where to write them. No file that is there is replaced
    #[arg(value_name = "DIR")]
    directory: PathBuf,
    /// Where the crate gets gas-harness from [default: the source that gas was built from]
    #[arg(long, value_name = "PATH_OR_GIT_URL")]
    harness: Option<String>,
}

pub fn main(args: Args, output: &Output) -> Result<Verdict, Failure> {
    let source = args.harness.as_deref().map_or_else(|| Ok(Source::own()), Source::given)?;
    let name = crate_name(&absolute(&args.directory)?);
    let manifest = |text: &str| text.replace("{name}", &name).replace("{source}", &source.keys) + &source.patch;
    let snapshot = format!("---\nsource: tests/rules.rs\n---\n{}", trace()?);
    let files = [
        ("rules.toml", RULES),
        ("scenarios/fireball.gas", SCENARIO),
        ("snapshots/fireball.snap", &snapshot),
        ("tests/game/mod.rs", include_str!("starter/game.rs.in")),
        ("tests/rules.rs", include_str!("starter/rules.rs.in")),
        ("tests/scenarios.rs", include_str!("starter/scenarios.rs.in")),
        ("fuzz/rules.rs", include_str!("starter/fuzz.rs.in")),
        ("fuzz/Cargo.toml", &manifest(include_str!("starter/fuzz-manifest.toml.in"))),
        ("Cargo.toml", &manifest(include_str!("starter/manifest.toml.in"))),
        (".gitignore", "target/\ngas-findings/\n*.snap.new\nfuzz/artifacts/\nfuzz/grown/\n"),
    ];
    let mut files = files.map(|(name, text)| (args.directory.join(name), text)).to_vec();
    let exists = |path: &Path| fs::symlink_metadata(path).is_ok();
    // An existing `.gitignore` is kept, since new repositories often have one and the tests do not need ours.
    files.retain(|(path, _)| !(path.ends_with(".gitignore") && exists(path)));
    if let Some((path, _)) = files.iter().find(|(path, _)| exists(path)) {
        return Err(Failure::new(format!("{} is there already, so nothing was written", path.display())));
    }
    write_all(&files)?;
    output.note(source.warning.as_deref().unwrap_or_default());
    let written = files.iter().map(|(path, _)| path.display().to_string());
    if output.json {
        output.set_document(json!({ "files": Value::from_iter(written) }));
    } else {
        written.for_each(|path| output.print(format_args!("wrote {path}\n")));
        output
            .print("\nIn that directory, try `gas run scenarios --trace`, `gas check rules.toml` and `cargo test`.\n");
    }
    Ok(Verdict::Holds)
}

/// Writes all the files, or removes those written if one fails, so that the command can be run again.
fn write_all(files: &[(PathBuf, &str)]) -> Result<(), Failure> {
    for (place, (path, text)) in files.iter().enumerate() {
        if let Err(error) = write_whole(path, text.as_bytes(), &[]) {
            files[..place].iter().for_each(|(written, _)| drop(fs::remove_file(written)));
            return Err(error.into());
        }
    }
    Ok(())
}

/// Names the crate after its directory. The `-tests` suffix avoids clashes with keywords and dependencies.
fn crate_name(directory: &Path) -> String {
    let name = directory.file_name().unwrap_or_default().to_string_lossy().to_ascii_lowercase();
    let name = name.trim_start_matches(|it: char| !it.is_ascii_alphabetic());
    let words: Vec<_> = name.split(|it: char| !it.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).collect();
    format!("{}-tests", if words.is_empty() { "rules".into() } else { words.join("-") })
}

/// Plays the starter scenario for its trace, so that the snapshot always matches the current trace format.
fn trace() -> Result<String, Failure> {
    let loaded = Loader::new(|_| Ok(RULES.into())).scenario_from(Path::new("scenarios/fireball.gas"), SCENARIO)?;
    let options = Options { trace: true, ..Options::default() };
    Ok(play(&loaded.value, &options).map_err(Failure::new)?.trace)
}
