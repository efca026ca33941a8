//! `gas init`: writes starter rules with a crate that plays and tests them, or a starter engine with its adapter.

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
    /// Write a small engine in this language, with an adapter for `gas conform`, in place of rules
    #[arg(long, value_name = "LANGUAGE")]
    engine: Option<Language>,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Language {
    Python,
    Csharp,
    Rust,
}

/// Each file's name and text, and what to try first.
type Starter = (Vec<(&'static str, String)>, &'static str);

fn starter(language: Option<Language>, manifest: &dyn Fn(&str) -> String) -> Result<Starter, Failure> {
    let (crate_manifest, fuzz_manifest) =
        (manifest(include_str!("starter/manifest.toml.in")), manifest(include_str!("starter/fuzz-manifest.toml.in")));
    let ignored = "target/\ngas-findings/\n*.snap.new\nfuzz/artifacts/\nfuzz/grown/\n";
    Ok(match language {
        None => (
            vec![
                ("rules.toml", RULES.into()),
                ("scenarios/fireball.gas", SCENARIO.into()),
                ("snapshots/fireball.snap", format!("---\nsource: tests/rules.rs\n---\n{}", trace()?)),
                ("src/main.rs", include_str!("starter/main.rs.in").into()),
                ("tests/game/mod.rs", include_str!("starter/game.rs.in").into()),
                ("tests/rules.rs", include_str!("starter/rules.rs.in").into()),
                ("tests/scenarios.rs", include_str!("starter/scenarios.rs.in").into()),
                ("fuzz/rules.rs", include_str!("starter/fuzz.rs.in").into()),
                ("fuzz/Cargo.toml", fuzz_manifest.replace("{target}", "rules")),
                (
                    "Cargo.toml",
                    crate_manifest.replace("{tests}", "[[test]]\nname = \"scenarios\"\nharness = false\n\n"),
                ),
                (".gitignore", ignored.into()),
            ],
            "`gas run scenarios --trace`, `gas check rules.toml`, `cargo run` and `cargo test`",
        ),
        Some(Language::Python) => (
            vec![
                ("engine.py", include_str!("python/engine.py").into()),
                ("adapter.py", include_str!("python/adapter.py").into()),
                (".gitignore", "__pycache__/\ngas-findings/\n".into()),
            ],
            "`gas conform -- python3 engine.py`",
        ),
        Some(Language::Csharp) => (
            vec![
                ("Engine.cs", include_str!("csharp/Engine.cs").into()),
                ("Adapter.cs", include_str!("csharp/Adapter.cs").into()),
                ("Engine.csproj", include_str!("csharp/Engine.csproj").into()),
                (".gitignore", "bin/\nobj/\ngas-findings/\n".into()),
            ],
            "`dotnet build -o bin`, and then `gas conform -- dotnet bin/Engine.dll`",
        ),
        Some(Language::Rust) => (
            vec![
                ("src/engine.rs", include_str!("rust/engine.rs").into()),
                ("src/adapter.rs", include_str!("rust/adapter.rs").into()),
                ("src/main.rs", include_str!("rust/main.rs.in").into()),
                ("fuzz/engine.rs", include_str!("rust/fuzz.rs.in").into()),
                ("fuzz/Cargo.toml", fuzz_manifest.replace("{target}", "engine")),
                ("Cargo.toml", crate_manifest.replace("{tests}", "")),
                (".gitignore", ignored.into()),
            ],
            "`cargo test`, or `cargo build` and then `gas conform -- cargo run -q`",
        ),
    })
}

pub fn main(args: Args, output: &Output) -> Result<Verdict, Failure> {
    let source = args.harness.as_deref().map_or_else(|| Ok(Source::own()), Source::given)?;
    let name = crate_name(&absolute(&args.directory)?);
    let manifest = |text: &str| text.replace("{name}", &name).replace("{source}", &source.keys) + &source.patch;
    let (files, advice) = starter(args.engine, &manifest)?;
    let mut files: Vec<_> = files.iter().map(|(name, text)| (args.directory.join(name), text.as_str())).collect();
    let exists = |path: &Path| fs::symlink_metadata(path).is_ok();
    // An existing `.gitignore` is kept, since new repositories often have one and the tests do not need ours.
    files.retain(|(path, _)| !(path.ends_with(".gitignore") && exists(path)));
    if let Some((path, _)) = files.iter().find(|(path, _)| exists(path)) {
        return Err(Failure::new(format!("{} is there already, so nothing was written", path.display())));
    }
    write_all(&files)?;
    output.note(
        source.warning.as_deref().filter(|_| matches!(args.engine, None | Some(Language::Rust))).unwrap_or_default(),
    );
    let written = files.iter().map(|(path, _)| path.display().to_string());
    if output.json {
        output.set_document(json!({ "files": Value::from_iter(written) }));
    } else {
        written.for_each(|path| output.print(format_args!("wrote {path}\n")));
        output.print(format_args!("\nIn that directory, try {advice}.\n"));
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
