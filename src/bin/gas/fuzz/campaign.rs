//! Divides a fuzzing run's time among the targets, in turns on parallel jobs.

use super::findings::Findings;
use super::libfuzzer::{Target, files_in};
use gas_harness::run::Interrupt;
use indicatif::ProgressBar;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};
use std::{io, num::NonZeroU32, thread};
use tempfile::TempDir;

/// A turn is short so that an interrupted run has tried every target, yet long enough to repay reloading the corpus.
const LONGEST_TURN: Duration = Duration::from_secs(20 * 60);
/// A target that crashes this often in one turn gives up the rest of it.
const MOST_STARTS: usize = 10;

pub struct Campaign<'a> {
    pub targets: &'a [Target],
    pub time: Duration,
    pub jobs: usize,
    /// The text that libFuzzer's seeds are hashed from, so that runs and shards differ.
    pub seed: String,
    pub findings: &'a Findings<'a>,
    pub stop: &'a Interrupt,
    pub bar: &'a ProgressBar,
}

/// The totals of one target over all its turns.
#[derive(Default)]
pub struct TargetStatistics {
    pub target: String,
    pub time: Duration,
    pub runs: u64,
    /// The edges of control flow that its corpus reaches.
    pub edges: u64,
    /// The inputs in its grown corpus.
    pub corpus: usize,
    /// The error that stopped the target, if any.
    pub error: Option<String>,
}

impl Campaign<'_> {
    pub fn run(&self) -> Vec<TargetStatistics> {
        let statistics =
            |target: &Target| TargetStatistics { target: target.name.clone(), ..TargetStatistics::default() };
        let targets_run: Vec<_> = self.targets.iter().map(statistics).map(Mutex::new).collect();
        let (turns, length) = self.turns();
        let started = Instant::now();
        self.bar.set_length(self.time.as_secs());
        self.share(turns, &targets_run, |turn, target, statistics| {
            self.take_turn(turn, length, started, target, statistics)
        });
        self.bar.set_message("minimizing the corpus");
        self.share(self.targets.len(), &targets_run, |_, target, _| target.minimize(self.stop));
        let finish = |(target, statistics): (&Target, &Mutex<TargetStatistics>)| TargetStatistics {
            corpus: files_in(&target.grown).map_or(0, |files| files.len()),
            ..std::mem::take(&mut *lock(statistics))
        };
        self.targets.iter().zip(&targets_run).map(finish).collect()
    }

    /// Returns the number and length of turns that keep every job busy and give each target an equal share.
    fn turns(&self) -> (usize, Duration) {
        let targets = self.targets.len();
        let waves_a_round = (1..targets).find(|waves| (waves * self.jobs).is_multiple_of(targets)).unwrap_or(targets);
        let rounds = (self.time.div_duration_f64(LONGEST_TURN) / waves_a_round as f64).ceil() as usize;
        let waves = waves_a_round.saturating_mul(rounds.max(1));
        (waves.saturating_mul(self.jobs), self.time.div_f64(waves as f64))
    }

    /// Does `work` for each turn, round the targets, on as many threads as there are jobs.
    fn share(
        &self,
        turns: usize,
        targets_run: &[Mutex<TargetStatistics>],
        work: impl Fn(usize, &Target, &Mutex<TargetStatistics>) -> io::Result<()> + Sync,
    ) {
        let next = AtomicUsize::new(0);
        let can_go_on = || !self.is_stopped() && targets_run.iter().any(|statistics| lock(statistics).error.is_none());
        let job = || {
            while let Some(turn) =
                Some(next.fetch_add(1, Ordering::Relaxed)).filter(|turn| *turn < turns && can_go_on())
            {
                let (target, statistics) =
                    (&self.targets[turn % targets_run.len()], &targets_run[turn % targets_run.len()]);
                let is_sound = lock(statistics).error.is_none();
                if is_sound && let Err(error) = work(turn, target, statistics) {
                    lock(statistics).error = Some(format!("target {}: {error}", target.name));
                }
            }
        };
        thread::scope(|scope| (0..self.jobs.min(turns)).for_each(|_| drop(scope.spawn(job))));
    }

    fn take_turn(
        &self,
        turn: usize,
        length: Duration,
        run: Instant,
        target: &Target,
        statistics: &Mutex<TargetStatistics>,
    ) -> io::Result<()> {
        let started = Instant::now();
        for start in 0..MOST_STARTS {
            let (failures, since) = (TempDir::new()?, Instant::now());
            let seed = crc32fast::hash(format!("{} {turn} {start}", self.seed).as_bytes());
            let seed = NonZeroU32::new(seed).unwrap_or(NonZeroU32::MIN);
            let left = length.saturating_sub(Duration::from_secs((since - started).as_secs()));
            let ended = target.fuzz((left, seed), failures.path(), self.stop, || {
                self.bar.set_position(run.elapsed().as_secs());
                self.bar.set_message(format!("{} found", self.findings.count()));
                self.findings.gather(target, failures.path())
            })?;
            {
                let mut statistics = lock(statistics);
                statistics.time += since.elapsed();
                statistics.runs += ended.runs();
                statistics.edges = statistics.edges.max(ended.edges());
            }
            let has_crashed = !ended.is_clean && self.findings.gather_crash(target, failures.path(), &ended)?;
            if ended.is_clean || self.is_stopped() {
                break;
            }
            if !has_crashed {
                return Err(io::Error::other(format!("it ended with no input to blame:\n{}", ended.log_tail())));
            }
            if started.elapsed() >= length {
                break;
            }
        }
        Ok(())
    }

    fn is_stopped(&self) -> bool {
        self.stop.is_raised()
    }
}

fn lock(statistics: &Mutex<TargetStatistics>) -> MutexGuard<'_, TargetStatistics> {
    statistics.lock().unwrap_or_else(PoisonError::into_inner)
}
