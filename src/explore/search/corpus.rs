//! Keeps the shortest known step prefix for each coverage point, and picks the prefix that a new case extends.

use super::CasePlan;
use super::point::{BuildIdentityHasher, CoverageClass, CoveragePoint};
use crate::random::mix;
use gas_schema::{Line, Step};
use std::{collections::HashMap, sync::Arc};

/// The most coverage points kept per class, which bounds the memory of a long run.
const MOST_POINTS: usize = 1 << 15;
/// Each class is listed in proportion to its share of the search.
const SHARES: [CoverageClass; 8] = {
    use CoverageClass::{Happening, InvariantValue, Pair, Value};
    [Happening, Happening, Happening, Pair, Pair, InvariantValue, InvariantValue, Value]
};
/// A prefix at least this long is sometimes thinned, to look for a shorter one.
const LONG_PREFIX: usize = 12;

/// The steps of a played case, and the coverage points that it reached.
pub(crate) struct PlayedCase {
    pub seed: u64,
    pub steps: Vec<Step>,
    /// Each coverage point, with the number of steps that it took, in the order reached.
    pub points: Vec<(CoveragePoint, usize)>,
}

impl PlayedCase {
    pub fn new(seed: u64, lines: Vec<Line>, points: Vec<(CoveragePoint, usize)>) -> Self {
        Self { seed, steps: lines.into_iter().map(|line| line.step).collect(), points }
    }

    pub fn lines(&self, length: usize) -> Vec<Line> {
        self.steps.iter().take(length).cloned().map(Line::from).collect()
    }
}

/// The beginning of an earlier case.
#[derive(Clone)]
pub(crate) struct CasePrefix {
    seed: u64,
    steps: Arc<[Step]>,
    length: usize,
    /// The most steps to choose after it.
    pub further: usize,
    /// Whether some steps are dropped, in the hope of a shorter prefix that leaves room for more.
    pub is_thinned: bool,
}

impl CasePrefix {
    pub fn seed(&self) -> u64 {
        self.seed
    }

    pub fn steps(&self) -> &[Step] {
        &self.steps[..self.length]
    }
}

struct CorpusEntry {
    prefix: CasePrefix,
    /// How many cases have reached this coverage point or started from it.
    visits: u64,
}

pub(crate) struct Corpus {
    seed: u64,
    /// The longest prefix that leaves room for more steps.
    longest: usize,
    /// The entries, indexed by coverage class.
    known: [Vec<CorpusEntry>; 4],
    places: HashMap<CoveragePoint, usize, BuildIdentityHasher>,
}

impl Corpus {
    pub fn new(seed: u64, most_steps: usize) -> Self {
        let longest = most_steps - most_steps / 8;
        Self { seed, longest, known: Default::default(), places: HashMap::default() }
    }

    /// Returns how many cases may be in flight. It starts small, since nearly every early case adds coverage.
    pub fn window(taken: u64) -> u64 {
        (16 + taken / 32).min(256)
    }

    /// Plans a case. Three in four extend the prefix of a coverage point, usually a rarely visited one.
    pub fn case_plan(&mut self, case: u64) -> CasePlan {
        let mut state = mix(self.seed, case);
        let mut below = |count: usize| {
            state = mix(state, 0);
            (state % count as u64) as usize
        };
        let class = SHARES[below(SHARES.len())];
        let class = if self.known[class as usize].is_empty() { CoverageClass::Happening } else { class };
        let known = &mut self.known[class as usize];
        if known.is_empty() || below(4) == 0 {
            return CasePlan { case, start: None };
        }
        let (sample_size, further) = ([4, 16, 64, 256][below(4)], [4, 8, 16, 16, 32][below(5)]);
        let places = (0..sample_size).map(|_| below(known.len()));
        let rarest = places.min_by_key(|place| known[*place].visits).unwrap_or(0);
        let known = &mut known[rarest];
        known.visits += 1;
        let is_thinned = known.prefix.length >= LONG_PREFIX && below(4) == 0;
        CasePlan { case, start: Some(CasePrefix { further, is_thinned, ..known.prefix.clone() }) }
    }

    pub fn learn(&mut self, played: &PlayedCase) {
        // The longest prefix comes first, so that the shorter ones can share its copy of the steps.
        let mut kept: Option<Arc<[Step]>> = None;
        let points = played.points.iter().rev().filter(|(_, length)| *length <= self.longest.min(played.steps.len()));
        for &(point, length) in points {
            let mut prefix = || {
                let steps = Arc::clone(kept.get_or_insert_with(|| played.steps[..length].into()));
                CasePrefix { seed: played.seed, steps, length, further: 0, is_thinned: false }
            };
            let class = &mut self.known[point.class as usize];
            if let Some(known) = self.places.get(&point).map(|place| &mut class[*place]) {
                known.visits += 1;
                if length < known.prefix.length {
                    known.prefix = prefix();
                }
            } else if class.len() < MOST_POINTS {
                self.places.insert(point, class.len());
                class.push(CorpusEntry { prefix: prefix(), visits: 1 });
            }
        }
    }
}
