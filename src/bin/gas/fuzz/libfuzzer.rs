//! Runs a built libFuzzer target, and parses its log.

use gas_harness::fuzz::{INPUTS_VARIABLE, SCENARIO_VARIABLE};
use gas_harness::run::Interrupt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{ffi::OsString, fs, io, num::NonZeroU32, thread, time::Duration};
use tempfile::{NamedTempFile, TempDir};

/// The work of a case is limited, so that one which takes this long is a hang.
const HANG: &str = "-timeout=30";
/// The timeout is longer for shrinking, which plays thousands of cases within one input.
const SHRINKING_HANG: &str = "-timeout=900";
/// The input length limit is more than the largest case uses.
const LENGTH: &str = "-max_len=4096";
/// The entropic schedule searches a list for each feature of each run, and a case has thousands of features.
const SCHEDULE: &str = "-entropic=0";
const POLL: Duration = Duration::from_millis(50);
const LAST_LINES: usize = 30;

pub struct Target {
    pub name: String,
    pub binary: PathBuf,
    /// The corpus that it adds to.
    pub grown: PathBuf,
    /// The corpus that it only reads.
    pub kept: Option<PathBuf>,
    pub dictionary: Option<PathBuf>,
}

/// The exit status and log of one libFuzzer process.
pub struct Ended {
    pub is_clean: bool,
    log: String,
}

impl Target {
    /// Fuzzes until the time is up, it crashes, or `stop` is set, and calls `poll` all the while.
    ///
    /// Each failing input is left in `failures`: as `NAME.input` by the harness, or else as `KIND-HASH` by libFuzzer.
    pub fn fuzz(
        &self,
        (time, seed): (Duration, NonZeroU32),
        failures: &Path,
        stop: &Interrupt,
        poll: impl FnMut() -> io::Result<()>,
    ) -> io::Result<Ended> {
        let mut command = self.command(failures);
        // libFuzzer reads a time of 0 as no limit. `-len_control=0` skips short inputs, which make only tiny cases.
        command.arg(format!("-max_total_time={}", time.as_secs().clamp(1, i32::MAX as u64))).arg("-len_control=0");
        command.args([HANG, LENGTH, SCHEDULE, "-print_final_stats=1"]).arg(format!("-seed={seed}"));
        command.args(self.dictionary.iter().map(|path| flag("-dict=", path))).arg(&self.grown).args(&self.kept);
        self.run(&mut command, stop, poll)
    }

    /// The shrunk scenario of a failing input, if the target gives one.
    pub fn shrink(&self, input: &Path) -> io::Result<Option<String>> {
        let scratch = TempDir::new()?;
        let scenario = scratch.path().join("shrunk.gas");
        let mut command = self.command(scratch.path());
        command.env(SCENARIO_VARIABLE, &scenario).arg(SHRINKING_HANG).arg(input);
        self.run(&mut command, &Interrupt::default(), || Ok(()))?;
        Ok(fs::read_to_string(scenario).ok())
    }

    /// Removes corpus inputs that add no coverage. A file not named by a hash was added by hand, and stays.
    pub fn minimize(&self, stop: &Interrupt) -> io::Result<()> {
        let (scratch, needed) = (TempDir::new()?, TempDir::new()?);
        let before = files_in(&self.grown)?;
        let mut command = self.command(scratch.path());
        command.args(["-merge=1", HANG, LENGTH]).arg(needed.path()).arg(&self.grown);
        let is_whole = self.run(&mut command, stop, || Ok(()))?.is_clean && !stop.is_raised();
        if !is_whole || files_in(needed.path())?.is_empty() {
            return Ok(());
        }
        for path in before {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            let is_hash = name.len() == 40 && name.bytes().all(|byte| byte.is_ascii_hexdigit());
            if is_hash && !needed.path().join(&*name).exists() {
                fs::remove_file(&path)?;
            }
        }
        Ok(())
    }

    fn command(&self, failures: &Path) -> Command {
        let mut command = Command::new(&self.binary);
        command.env(INPUTS_VARIABLE, failures).env_remove(SCENARIO_VARIABLE);
        command.arg(flag("-artifact_prefix=", &failures.join(""))).stdin(Stdio::null()).stdout(Stdio::null());
        command
    }

    fn run(
        &self,
        command: &mut Command,
        stop: &Interrupt,
        mut poll: impl FnMut() -> io::Result<()>,
    ) -> io::Result<Ended> {
        let log = NamedTempFile::new()?;
        let cannot = |cause| io::Error::other(format!("cannot run {}: {cause}", self.binary.display()));
        let mut child = command.stderr(log.reopen()?).spawn().map_err(cannot)?;
        let mut polled = Ok(());
        while child.try_wait()?.is_none() {
            polled = polled.and_then(|()| poll());
            // The kill comes after a pause, so that a child that also got Ctrl-C can print its statistics.
            let is_over = polled.is_err() || stop.is_raised();
            thread::sleep(POLL);
            if is_over {
                child.kill()?;
            }
        }
        polled.and_then(|()| poll())?;
        Ok(Ended {
            is_clean: child.wait()?.success(),
            log: String::from_utf8_lossy(&fs::read(log.path())?).into_owned(),
        })
    }
}

impl Ended {
    /// Reads the run count from the final statistics or, if the process was killed, its last progress line.
    pub fn runs(&self) -> u64 {
        self.largest_after("stat::number_of_executed_units:").max(self.largest_after("\n#"))
    }

    pub fn edges(&self) -> u64 {
        self.largest_after(" cov:")
    }

    /// The file and line of a panic that the harness did not catch.
    pub fn panic_place(&self) -> Option<&str> {
        self.log.split_once(" panicked at ")?.1.lines().next()
    }

    /// Returns the last lines of the log, without progress lines.
    pub fn log_tail(&self) -> String {
        let is_routine =
            |line: &&str| ["#", "INFO:", "stat::", "\tNEW_FUNC"].iter().any(|start| line.starts_with(start));
        let lines: Vec<_> = self.log.lines().filter(|line| !is_routine(line) && !line.is_empty()).collect();
        let shorten = |line: &&str| line.chars().take(200).chain(['\n']).collect::<String>();
        lines[lines.len().saturating_sub(LAST_LINES)..].iter().map(shorten).collect()
    }

    fn largest_after(&self, label: &str) -> u64 {
        let numbers = self.log.split(label).skip(1).filter_map(|rest| rest.split_whitespace().next()?.parse().ok());
        numbers.max().unwrap_or(0)
    }
}

pub fn files_in(directory: &Path) -> io::Result<Vec<PathBuf>> {
    let mut files = fs::read_dir(directory)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
    files.sort();
    Ok(files)
}

fn flag(name: &str, path: &Path) -> OsString {
    [name.as_ref(), path.as_os_str()].into_iter().collect()
}
