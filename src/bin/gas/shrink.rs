//! `gas shrink`

use crate::output::{Failure, Output, Verdict};

#[derive(clap::Args)]
pub struct Args {}

pub fn main(_: Args, _: &Output) -> Result<Verdict, Failure> {
    Err(Failure::new("gas shrink is not built yet"))
}
