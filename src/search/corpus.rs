//! The shortest known way to each mark, and the choice of which to build on.

use super::{Outing, novelty::Mark};
use crate::choose::mix;
use gas_schema::{Line, Step};
use std::{collections::HashMap, sync::Arc};

/// Bounds the memory of a long run. Later marks are ignored.
const MOST_MARKS: usize = 1 << 16;

/// The steps of a played case, and the marks that it reached.
pub(crate) struct Path {
    pub seed: u64,
    pub steps: Arc<[Step]>,
    /// Each mark, with how many steps it took.
    pub marks: Vec<(Mark, usize)>,
}

impl Path {
    pub fn new(seed: u64, lines: Vec<Line>, marks: Vec<(Mark, usize)>) -> Self {
        Self { seed, steps: lines.into_iter().map(|line| line.step).collect(), marks }
    }

    pub fn lines(&self, length: usize) -> Vec<Line> {
        self.steps.iter().take(length).cloned().map(Line::from).collect()
    }
}

/// The beginning of an earlier case.
#[derive(Clone)]
pub(crate) struct Start {
    seed: u64,
    steps: Arc<[Step]>,
    length: usize,
    /// The most steps to choose after it.
    pub further: usize,
}

impl Start {
    pub fn seed(&self) -> u64 {
        self.seed
    }

    pub fn steps(&self) -> &[Step] {
        &self.steps[..self.length]
    }
}

struct Known {
    way: Start,
    /// How many cases have reached it, or set out from it.
    visits: u64,
}

pub(crate) struct Corpus {
    seed: u64,
    /// The longest way that leaves room to go on.
    longest: usize,
    known: Vec<Known>,
    places: HashMap<Mark, usize>,
}

impl Corpus {
    pub fn new(seed: u64, most_steps: usize) -> Self {
        let longest = most_steps - most_steps / 8;
        Self { seed, longest, known: Vec::new(), places: HashMap::new() }
    }

    /// Few cases are out at first, when nearly each teaches something.
    pub fn window(taken: u64) -> u64 {
        (16 + taken / 32).min(256)
    }

    /// Two cases in three set out from a mark, and mostly from one that few have reached.
    pub fn outing(&mut self, case: u64) -> Outing {
        let mut state = mix(self.seed, case);
        let mut below = |count: usize| {
            state = mix(state, 0);
            (state % count as u64) as usize
        };
        if self.known.is_empty() || below(3) == 0 {
            return Outing { case, start: None };
        }
        let (rivals, further) = ([4, 16, 64, 256][below(4)], [4, 8, 8, 16, 32][below(5)]);
        let places = (0..rivals).map(|_| below(self.known.len()));
        let rarest = places.min_by_key(|place| self.known[*place].visits).unwrap_or(0);
        let known = &mut self.known[rarest];
        known.visits += 1;
        Outing { case, start: Some(Start { further, ..known.way.clone() }) }
    }

    pub fn learn(&mut self, path: &Path) {
        for &(mark, length) in path.marks.iter().filter(|(_, length)| *length <= self.longest.min(path.steps.len())) {
            let way = || Start { seed: path.seed, steps: Arc::clone(&path.steps), length, further: 0 };
            if let Some(known) = self.places.get(&mark).map(|place| &mut self.known[*place]) {
                known.visits += 1;
                if length < known.way.length {
                    known.way = way();
                }
            } else if self.known.len() < MOST_MARKS {
                self.places.insert(mark, self.known.len());
                self.known.push(Known { way: way(), visits: 1 });
            }
        }
    }
}
