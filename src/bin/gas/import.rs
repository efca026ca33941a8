//! `gas import`

use crate::output::{Failure, Output, Verdict};

#[derive(clap::Args)]
pub struct Args {}

pub fn main(_: Args, _: &Output) -> Result<Verdict, Failure> {
    Err(Failure::new("gas import is not built yet"))
}
