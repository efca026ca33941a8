//! A part of a run, for spreading it over machines.

use std::{fmt, str::FromStr};

/// One of several equal parts of a run, written `I/N`. Parts may be numbered from 1 to N, or from 0 to N - 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shard {
    index: u64,
    count: u64,
}

impl Shard {
    pub fn new(index: u64, count: u64) -> Result<Self, ShardError> {
        if count == 0 || index > count { Err(ShardError(())) } else { Ok(Self { index, count }) }
    }

    /// The numbers of its cases, among the first `cases` of the run.
    pub(crate) fn cases(self, cases: u64) -> impl Iterator<Item = u64> {
        let first = self.index.checked_sub(1).unwrap_or(self.count - 1);
        std::iter::successors(Some(first), move |case| case.checked_add(self.count))
            .take_while(move |case| *case < cases)
    }

    /// Counts its cases among the first `cases` of the run.
    pub fn share(self, cases: u64) -> u64 {
        self.cases(cases).next().map_or(0, |first| (cases - first).div_ceil(self.count))
    }
}

/// The whole run.
impl Default for Shard {
    fn default() -> Self {
        Self { index: 1, count: 1 }
    }
}

impl FromStr for Shard {
    type Err = ShardError;

    fn from_str(text: &str) -> Result<Self, ShardError> {
        let (index, count) = text.split_once('/').ok_or(ShardError(()))?;
        let number = |text: &str| text.parse().map_err(|_| ShardError(()));
        Self::new(number(index)?, number(count)?)
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.index, self.count)
    }
}

/// The error for a [`Shard`] that is not a valid `I/N`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ShardError(());

impl fmt::Display for ShardError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a shard is I/N, such as 2/8, where N is at least 1 and I at most N")
    }
}

impl std::error::Error for ShardError {}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn either_numbering_plays_every_case_once() {
        for indexes in [0..3, 1..4] {
            let shards: Vec<_> = indexes.map(|index| Shard::new(index, 3).unwrap()).collect();
            let mut cases: Vec<u64> = shards.iter().flat_map(|shard| shard.cases(10)).collect();
            cases.sort_unstable();
            assert_eq!(cases, (0..10).collect::<Vec<_>>());
            assert!(shards.iter().all(|shard| shard.share(10) == shard.cases(10).count() as u64));
        }
    }
}
