//! `gas import`: prints an Unreal tag, curve or attribute file as a rule file.

use crate::output::{Failure, Output, Verdict};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use gas_harness::run::read_file;
use gas_schema::{ImportKind, Interpolation, Loader, RuleSet, Word};
use serde_json::json;
use std::path::PathBuf;

#[derive(clap::Args)]
#[command(after_help = "To read the file at every load instead, list it under `[import]` in a rule file.")]
pub struct Args {
    /// A tag .ini file, or a tag, curve or attribute metadata table as CSV or JSON
    file: PathBuf,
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
