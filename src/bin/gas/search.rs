//! What the commands that search have in common: times, Ctrl-C and the progress bar.

use indicatif::{ProgressBar, ProgressStyle};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

/// The status of a process that Ctrl-C ended.
const INTERRUPTED: i32 = 130;
/// `timeout` and other wrappers pass one interrupt on twice, within this time.
const ECHO: Duration = Duration::from_millis(250);

/// `90s`, `10m`, `1h30m`, or a number of seconds.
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
        if first.get_or_insert_with(Instant::now).elapsed() > ECHO {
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
