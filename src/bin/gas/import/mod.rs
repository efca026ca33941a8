//! `gas import`: imports a whole Unreal project, or prints one tag, curve or attribute file as a rule file.

mod project;

use crate::output::{Failure, Output, Verdict};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use gas_harness::run::read_file;
use gas_schema::{ImportKind, Interpolation, Loader, RuleSet, Word};
use serde_json::json;
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
#[command(after_help = "To read a single file at every load instead, list it under `[import]` in a rule file.")]
pub struct Args {
    /// The folder with the .uproject; or a tag .ini file, or a tag, curve or attribute metadata table as CSV or JSON
    #[arg(value_name = "PROJECT_OR_FILE")]
    file: PathBuf,
    /// Where a project's imported.toml and rules.toml are written [default: the current directory]
    #[arg(long, short, value_name = "DIR", conflicts_with_all = ["kind", "interpolation"])]
    out: Option<PathBuf>,
    /// Write nothing, and exit 1 if imported.toml is not what the project's assets give now
    #[arg(long, conflicts_with_all = ["kind", "interpolation"])]
    check: bool,
    /// What the file holds [default: what it looks like; a level table looks like curves]
    #[arg(long = "as", value_name = "KIND", value_parser = word::<ImportKind>())]
    kind: Option<ImportKind>,
    /// What curves give between their keys, which the file does not say
    #[arg(long, value_name = "HOW", default_value = "linear", value_parser = word::<Interpolation>())]
    interpolation: Interpolation,
}

fn word<W: Word + Send + Sync>() -> impl TypedValueParser<Value = W> {
    PossibleValuesParser::new(W::ALL.iter().map(|it| it.word())).try_map(|word| W::from_word(&word).ok_or("unknown"))
}

pub fn main(args: Args, output: &Output) -> Result<Verdict, Failure> {
    let is_project_file =
        args.file.is_file() && args.file.extension().is_some_and(|it| it.eq_ignore_ascii_case("uproject"));
    if args.file.is_dir() || is_project_file || args.out.is_some() || args.check {
        let folder = args
            .file
            .parent()
            .filter(|_| is_project_file)
            .map_or(args.file.clone(), |folder| Path::new(".").join(folder));
        let mode = if args.check { project::Mode::Check } else { project::Mode::Write };
        return project::main(&folder, &args.out.unwrap_or_default(), mode, output);
    }
    let loaded = Loader::new(read_file).import(&args.file, args.kind, args.interpolation)?;
    let (kind, rules) = (loaded.value.kind, &loaded.value.rules);
    let text = if kind == ImportKind::Tags && *rules == RuleSet::default() {
        "tags = []\n".to_owned()
    } else {
        rules.to_string()
    };
    output.note(loaded.sources.render(&loaded.warnings));
    if output.json {
        let line = |span| loaded.sources.locate(span).map(|place| place.line);
        let warning = |it: &gas_schema::Diagnostic| json!({ "line": line(it.span), "message": it.to_string() });
        let warnings: Vec<_> = loaded.warnings.iter().map(warning).collect();
        output.set_document(json!({ "kind": kind.word(), "rules": text, "warnings": warnings }));
    } else {
        output.print(text);
    }
    Ok(Verdict::Holds)
}
