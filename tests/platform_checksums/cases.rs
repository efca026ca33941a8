//! Writes the generated cases whose checksums are pinned into the folder that its argument names, in batches.

use gas_harness::explore::generate::{self, Focus};
use gas_harness::run::Options;
use std::{env, fs, io, path::PathBuf};

const BATCHES: usize = 30;
const BATCH: usize = 100;
const STEPS: usize = 32;
const FOCUSES: [Focus; 5] =
    [Focus::Aggregator, Focus::Stacking, Focus::BaseAndCurrent, Focus::Effects, Focus::Abilities];

fn main() -> io::Result<()> {
    let folder = PathBuf::from(env::args_os().nth(1).ok_or_else(|| io::Error::other("name a folder"))?);
    fs::create_dir_all(&folder)?;
    // The fuzzers' limit on work is lifted, so that tuning it does not move the pinned cases.
    let options = Options { max_work: Options::default().max_work, ..generate::options() };
    let case = |(number, &focus)| generate::case_with(&generate::bytes(0, number), focus, &options, STEPS);
    let cases = (0..).zip(FOCUSES.iter().cycle()).map(case);
    // Cases with native callbacks are skipped, because a callback cannot be written to a file.
    let mut texts = cases.filter(|case| case.scenario.rules.natives.is_empty()).map(|case| case.scenario.to_string());
    (0..BATCHES).try_for_each(|batch| {
        fs::write(folder.join(format!("{batch:02}.txt")), texts.by_ref().take(BATCH).collect::<Vec<_>>().join("\u{c}"))
    })
}
