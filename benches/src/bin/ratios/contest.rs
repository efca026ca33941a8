//! Runs the contenders for one piece of work in turns, so that the machine's moods fall on all alike.

use criterion::Criterion;
use std::hint::black_box;
use std::time::{Duration, Instant};

const ROUNDS: usize = 3;
/// Shorter samples say more about the clock than about the work.
const SHORTEST_SAMPLE: Duration = Duration::from_millis(1);

type Timer = Box<dyn FnMut(u64) -> Duration>;

enum Cost {
    Timed(Timer),
    Bytes(f64),
}

/// The first contender is the one that the others are compared with.
pub struct Contest {
    /// How many times one call does the work.
    batch: usize,
    contenders: Vec<(String, Cost)>,
    /// What the first contender's first calls gave.
    expected: Option<Vec<f32>>,
}

impl Contest {
    pub fn new(batch: usize) -> Self {
        Self { batch, contenders: Vec::new(), expected: None }
    }

    /// Adds a contender, whose first 200 results must equal the first contender's.
    pub fn with(self, name: &str, mut work: impl FnMut() -> f32 + 'static) -> Self {
        let results = (0..200).map(|_| work()).collect();
        self.with_timer(name, results, move |calls| {
            let start = Instant::now();
            for _ in 0..calls {
                black_box(work());
            }
            start.elapsed()
        })
    }

    pub fn with_timer(mut self, name: &str, results: Vec<f32>, timer: impl FnMut(u64) -> Duration + 'static) -> Self {
        assert_eq!(self.expected.get_or_insert_with(|| results.clone()), &results, "{name} does other work");
        self.contenders.push((name.into(), Cost::Timed(Box::new(timer))));
        self
    }

    pub fn with_bytes(mut self, name: &str, bytes: f64) -> Self {
        self.contenders.push((name.into(), Cost::Bytes(bytes)));
        self
    }

    /// Gives a row of the table for each contender, from its fastest sample.
    pub fn run(mut self, work: &str) -> Vec<String> {
        let mut criterion = Criterion::default()
            .without_plots()
            .sample_size(20)
            .nresamples(1001)
            .warm_up_time(Duration::from_millis(100))
            .measurement_time(Duration::from_millis(400));
        let mut best = vec![f64::INFINITY; self.contenders.len()];
        for _ in 0..ROUNDS {
            for ((name, cost), best) in self.contenders.iter_mut().zip(&mut best) {
                match cost {
                    Cost::Bytes(bytes) => *best = *bytes,
                    Cost::Timed(timer) => {
                        let mut sample = |calls| {
                            let elapsed = timer(calls);
                            if elapsed >= SHORTEST_SAMPLE {
                                *best = best.min(elapsed.as_secs_f64() * 1e9 / (calls as f64 * self.batch as f64));
                            }
                            elapsed
                        };
                        criterion.bench_function(&format!("{work}/{name}"), |bencher| bencher.iter_custom(&mut sample));
                    }
                }
            }
        }
        let row = |((name, cost), &figure): (&(String, Cost), &f64)| {
            let shown = match cost {
                Cost::Bytes(_) => format!("{figure:.0} B"),
                Cost::Timed(_) if figure >= 1e4 => format!("{:.1} µs", figure / 1e3),
                Cost::Timed(_) => format!("{figure:.1} ns"),
            };
            format!("| {work} | {name} | {shown} | {:.2} |", figure / best[0])
        };
        self.contenders.iter().zip(&best).map(row).collect()
    }
}
