//! The flags, Ctrl-C handling and progress bar that the searching commands share.

use crate::output::{Failure, INTERRUPTED, Output};
use gas_harness::check::SearchPlan;
use gas_harness::run::{Interrupt, require_writable};
use indicatif::{ProgressBar, ProgressStyle};
use std::num::{NonZeroU64, NonZeroUsize};
use std::{path::PathBuf, time::Duration};

/// `timeout` and other wrappers pass one interrupt on twice, within this time.
const REPEAT_WINDOW: Duration = Duration::from_millis(250);

/// The flags of a search through random cases.
#[derive(clap::Args)]
pub struct SearchArgs {
    /// Where every choice comes from
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// How many cases one search plays, over all shards [default: 2000, or for `check` no limit with --time]
    #[arg(long, value_name = "N")]
    cases: Option<NonZeroU64>,
    /// How long the whole command may take, such as 90s or 10m
    #[arg(long, value_parser = parse_time)]
    time: Option<Duration>,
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
    pub fn plan(&self, output: &Output) -> Result<SearchPlan, Failure> {
        require_writable(&self.out)?;
        let (usual, seed, time) = (SearchPlan::default(), self.seed, self.time);
        let (cases, jobs) = (self.cases.map(u64::from), self.jobs.map_or(usual.jobs, usize::from));
        let (steps, started, interrupt) = (self.steps as usize, output.started, interrupt_on_signal(output));
        Ok(SearchPlan { seed, cases, steps, started, time, jobs, interrupt, ..usual })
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

/// An interrupt that the first Ctrl-C or SIGTERM raises. The second ends the process.
pub fn interrupt_on_signal(output: &Output) -> Interrupt {
    let interrupt = Interrupt::default();
    let (handled, json) = (interrupt.clone(), output.json);
    // Without a handler a signal still ends the process, so there is nothing to report if none can be set.
    let _ = ctrlc::set_handler(move || {
        if handled.raise() > REPEAT_WINDOW {
            if json {
                println!(r#"{{ "error": "error: interrupted", "passed": false, "interrupted": true }}"#);
            }
            gas_harness::conform::kill_children();
            std::process::exit(INTERRUPTED.into());
        }
    });
    interrupt
}

/// A bar on standard error, which draws nothing unless that is a terminal.
pub fn progress_bar() -> ProgressBar {
    let style = ProgressStyle::with_template("{bar:30} {percent:>3}% {elapsed} {wide_msg}");
    ProgressBar::new(0).with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()))
}
