//! Spreads cases over threads so that the result does not depend on how many there are.
//!
//! Results are taken in the order of the cases, and a case is planned when the one a fixed distance before it has been
//! taken. So what a case builds on never depends on which thread was quicker.

use super::SearchPlan;
use crate::run::Interrupt;
use crate::stack::STACK_BYTES;
use std::collections::{BTreeMap, VecDeque};
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::{Mutex, mpsc};
use std::{cell::LazyCell, ops::ControlFlow, thread};

/// Beyond this, threads would have no case to take.
const MOST_JOBS: usize = 1024;

/// The single-threaded part of a search, which plans cases and takes their results in order.
pub(crate) trait Driver {
    type Job: Send;
    type Done: Send;

    /// Returns how many cases may be in flight, after this many results have been taken.
    fn window(&self, taken: u64) -> u64;

    fn plan(&mut self, case: u64) -> Self::Job;

    fn take(&mut self, done: Self::Done) -> ControlFlow<()>;
}

impl SearchPlan {
    /// `make_worker` gives each thread its worker.
    pub(crate) fn run<D: Driver, W: Fn(D::Job) -> D::Done>(&self, driver: &mut D, make_worker: impl Fn() -> W + Sync) {
        self.run_until(driver, &Interrupt::default(), make_worker);
    }

    /// As [`Self::run`], and raises `over` at the end, so that workers can skip the cases that are still queued.
    pub(crate) fn run_until<D: Driver, W: Fn(D::Job) -> D::Done>(
        &self,
        driver: &mut D,
        over: &Interrupt,
        make_worker: impl Fn() -> W + Sync,
    ) {
        let deadline = self.deadline();
        let mut cases = self.shard.cases(self.most_cases());
        with_pool(self.jobs, make_worker, |pool| {
            while !deadline.has_passed() {
                let room = driver.window(pool.taken).saturating_sub(pool.given - pool.taken);
                cases.by_ref().take(room as usize).for_each(|case| pool.give(driver.plan(case)));
                if pool.take().is_none_or(|done| driver.take(done).is_break()) {
                    break;
                }
            }
            over.raise();
        });
    }
}

/// `items.map(work)`, on up to `jobs` threads.
pub(crate) fn map_in_parallel<T: Send, R: Send>(jobs: usize, items: Vec<T>, work: impl Fn(T) -> R + Sync) -> Vec<R> {
    with_pool(
        jobs.min(items.len()),
        || &work,
        |pool| {
            items.into_iter().for_each(|item| pool.give(item));
            std::iter::from_fn(|| pool.take()).collect()
        },
    )
}

/// Takes jobs, and gives back their results in the same order.
struct WorkerPool<'a, Job, Done> {
    work: &'a dyn Fn(Job) -> Done,
    /// `None` if there are no threads, and each job is done when its result is asked for.
    outbox: Option<mpsc::Sender<(u64, Job)>>,
    unstarted: VecDeque<Job>,
    inbox: mpsc::Receiver<(u64, thread::Result<Done>)>,
    early: BTreeMap<u64, thread::Result<Done>>,
    given: u64,
    taken: u64,
}

impl<Job, Done> WorkerPool<'_, Job, Done> {
    fn give(&mut self, job: Job) {
        match &self.outbox {
            Some(outbox) => drop(outbox.send((self.given, job))),
            None => self.unstarted.push_back(job),
        }
        self.given += 1;
    }

    fn take(&mut self) -> Option<Done> {
        if self.taken == self.given {
            return None;
        }
        let wanted = self.taken;
        self.taken += 1;
        if let Some(job) = self.unstarted.pop_front() {
            return Some((self.work)(job));
        }
        while !self.early.contains_key(&wanted) {
            let (place, done) = self.inbox.recv().ok()?;
            self.early.insert(place, done);
        }
        Some(self.early.remove(&wanted)?.unwrap_or_else(|panic| resume_unwind(panic)))
    }
}

fn with_pool<Job: Send, Done: Send, W: Fn(Job) -> Done, R>(
    jobs: usize,
    make_worker: impl Fn() -> W + Sync,
    lead: impl FnOnce(&mut WorkerPool<'_, Job, Done>) -> R,
) -> R {
    let (outbox, queue) = mpsc::channel();
    let (results, inbox) = mpsc::channel();
    let queue = Mutex::new(queue);
    let next = || queue.lock().ok()?.recv().ok();
    let serve = || {
        let worker = LazyCell::new(&make_worker);
        while let Some((place, job)) = next() {
            if results.send((place, catch_unwind(AssertUnwindSafe(|| (*worker)(job))))).is_err() {
                break;
            }
        }
    };
    thread::scope(|scope| {
        let spawn = |_| thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, serve).ok();
        let threads = if jobs > 1 { (0..jobs.min(MOST_JOBS)).map_while(spawn).count() } else { 0 };
        let (outbox, unstarted, early) = ((threads > 0).then_some(outbox), VecDeque::new(), BTreeMap::new());
        let worker = LazyCell::new(&make_worker);
        lead(&mut WorkerPool { work: &|job| (*worker)(job), outbox, unstarted, inbox, early, given: 0, taken: 0 })
    })
}
