//! `gas schema`: prints the JSON Schema of rule files.

use crate::output::{Failure, Output, Verdict};

#[derive(clap::Args)]
#[command(after_help = "Save it as gas.schema.json, and start a rule file with the line `#:schema ./gas.schema.json`.")]
pub struct Args {}

pub fn main(_: Args, output: &Output) -> Result<Verdict, Failure> {
    output.print(gas_schema::json_schema());
    Ok(Verdict::Holds)
}
