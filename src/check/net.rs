//! How hard prediction was tried, and what it got wrong most.

use crate::play::{Cause, NetCounts};
use gas_schema::Name;
use std::{cmp::Reverse, collections::BTreeMap, fmt};

/// How many abilities a printed summary lists.
const LISTED: usize = 8;

/// What happened in the cases that had clients.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct NetSummary {
    /// How many cases had clients.
    pub cases: u64,
    /// In how many of them a rejection undid something.
    pub undoing_cases: u64,
    /// In how many NET-9's conditions held, so that the Prophecy law was tried.
    pub prophecy_cases: u64,
    /// Their requests, rejections and corrections.
    pub counts: NetCounts,
}

/// The corrections that followed one ability's requests, or those of none, with the commonest cause first.
pub(super) type Corrected<'a> = (Option<&'a Name>, u64, Vec<(Cause, u64)>);

impl NetSummary {
    pub(super) fn of_case(counts: NetCounts) -> Self {
        let (undoing_cases, prophecy_cases) = (counts.undoing_rejections.min(1), counts.prophecies.min(1));
        Self { cases: 1, undoing_cases, prophecy_cases, counts }
    }

    pub(super) fn add(&mut self, more: Self) {
        self.cases += more.cases;
        self.undoing_cases += more.undoing_cases;
        self.prophecy_cases += more.prophecy_cases;
        self.counts += more.counts;
    }

    /// Most corrected first.
    pub(super) fn corrected(&self) -> Vec<Corrected<'_>> {
        let mut causes: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for ((ability, cause), count) in &self.counts.corrections {
            causes.entry(ability.as_ref()).or_default().push((*cause, *count));
        }
        let total = |(ability, mut causes): (_, Vec<(Cause, u64)>)| {
            causes.sort_by_key(|(_, count)| Reverse(*count));
            (ability, causes.iter().map(|(_, count)| count).sum(), causes)
        };
        let mut corrected: Vec<Corrected> = causes.into_iter().map(total).collect();
        corrected.sort_by_key(|(_, total, _)| Reverse(*total));
        corrected
    }

    pub(super) fn write_shares(&self, f: &mut impl fmt::Write) -> fmt::Result {
        let share = |part: u64| 100.0 * part as f64 / self.cases as f64;
        let (cases, undoing, prophecy) = (self.cases, share(self.undoing_cases), share(self.prophecy_cases));
        write!(f, "Cases with clients: {cases}. A rejection undid something in {undoing:.1}%, ")?;
        writeln!(f, "and Prophecy's conditions held in {prophecy:.1}%.")
    }

    pub(super) fn write_corrected(&self, f: &mut impl fmt::Write) -> fmt::Result {
        let corrected = self.corrected();
        let named = corrected.iter().filter_map(|(ability, total, causes)| Some(((*ability)?, total, causes)));
        let named: Vec<_> = named.take(LISTED).collect();
        let Some(width) = named.iter().map(|(ability, ..)| ability.as_str().chars().count()).max() else {
            return Ok(());
        };
        writeln!(f, "Corrected most (a correction is no flaw):")?;
        for (ability, total, causes) in named {
            let causes: Vec<_> = causes.iter().map(|(cause, count)| format!("{cause} {count}")).collect();
            writeln!(f, "  {ability:width$} {total:>5}  {}", causes.join(", "))?;
        }
        Ok(())
    }
}
