//! The flags, Ctrl-C handling and progress bar that the searching commands share.

use crate::output::Failure;
use gas_harness::check::SearchPlan;
use indicatif::{ProgressBar, ProgressStyle};
use std::num::{NonZeroU64, NonZeroUsize};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

/// The status of a process that Ctrl-C ended.
const INTERRUPTED: i32 = 130;
/// `timeout` and other wrappers pass one interrupt on twice, within this time.
const REPEAT_WINDOW: Duration = Duration::from_millis(250);

/// The flags of a search through random cases.
#[derive(clap::Args)]
pub struct SearchArgs {
    /// Where every choice comes from
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// How many cases one search plays, over all shards [default: 2000, or no limit with --time]
    #[arg(long, value_name = "N")]
    cases: Option<NonZeroU64>,
    /// The most steps in a case
    #[arg(long, value_name = "N", default_value_t = 64, value_parser = clap::value_parser!(u32).range(1..=100_000))]
    steps: u32,
    /// How many threads play; the result does not depend on it [default: one for each core]
    #[arg(long, short, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// Where the scenarios that it finds are saved
    #[arg(long, value_name = "DIR", default_value = "gas-findings")]
    pub out: PathBuf,
}

impl SearchArgs {
    pub fn plan(&self) -> Result<SearchPlan, Failure> {
        if self.out.exists() && !self.out.is_dir() {
            return Err(Failure::new(format!("--out {} is not a directory", self.out.display())));
        }
        let (usual, cases) = (SearchPlan::default(), self.cases.map(u64::from));
        let jobs = self.jobs.map_or(usual.jobs, usize::from);
        Ok(SearchPlan { seed: self.seed, cases, steps: self.steps as usize, jobs, stop: stop_on_interrupt(), ..usual })
    }
}

/// Parses a positive duration: `90s`, `10m`, `1h30m`, or a number of seconds.
pub fn parse_time(text: &str) -> Result<Duration, String> {
    let time = match text.parse() {
        Ok(seconds) => Duration::try_from_secs_f64(seconds).ok(),
        Err(_) => humantime::parse_duration(text).ok(),
    };
    time.filter(|time| !time.is_zero()).ok_or_else(|| "a time is above 0, and written like 90s, 10m or 1h30m".into())
}

/// A flag that the first Ctrl-C sets. The second ends the process.
pub fn stop_on_interrupt() -> Arc<AtomicBool> {
    let stop = Arc::<AtomicBool>::default();
    let (flag, mut first) = (Arc::clone(&stop), None);
    // Without a handler Ctrl-C still ends the process, so there is nothing to report if none can be set.
    let _ = ctrlc::set_handler(move || {
        flag.store(true, Ordering::Relaxed);
        if first.get_or_insert_with(Instant::now).elapsed() > REPEAT_WINDOW {
            std::process::exit(INTERRUPTED);
        }
    });
    stop
}

/// A bar on standard error, which draws nothing unless that is a terminal.
pub fn progress_bar() -> ProgressBar {
    let style = ProgressStyle::with_template("{bar:30} {percent:>3}% {elapsed} {wide_msg}");
    ProgressBar::new(0).with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()))
}
