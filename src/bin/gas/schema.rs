//! `gas schema`: prints or writes the JSON Schema of rule files.

use crate::output::{Failure, Output, Verdict};
use gas_harness::run::write_whole;
use std::path::PathBuf;

#[derive(clap::Args)]
#[command(after_help = "Save it as gas.schema.json, and start a rule file with the line `#:schema ./gas.schema.json`.")]
pub struct Args {
    /// Write it here, as UTF-8, and not to standard output
    #[arg(long, short, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Give the schema of the messages of `gas conform` instead
    #[arg(long)]
    protocol: bool,
}

pub fn main(args: Args, output: &Output) -> Result<Verdict, Failure> {
    let schema = if args.protocol { gas_harness::conform::protocol_schema() } else { gas_schema::json_schema() };
    match args.out {
        Some(path) => {
            write_whole(&path, schema.as_bytes(), &[])?;
            output.set_document(serde_json::json!({ "file": path.to_string_lossy() }));
        }
        None => output.print(schema),
    }
    Ok(Verdict::Holds)
}
