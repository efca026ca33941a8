//! `gas run`

use crate::output::{Failure, Output, Verdict};

#[derive(clap::Args)]
pub struct Args {}

pub fn main(_: Args, _: &Output) -> Result<Verdict, Failure> {
    Err(Failure::new("gas run is not built yet"))
}
