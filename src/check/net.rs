//! Sums up the cases with clients: how often prediction was exercised, and which abilities were corrected most.

use super::counted;
use crate::run::{Cause, NetCounts};
use gas_schema::Name;
use std::{cmp::Reverse, collections::BTreeMap, fmt};

/// How many abilities a printed summary lists.
const LISTED: usize = 8;

/// What happened in the cases that had clients.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct NetSummary {
    pub cases: u64,
    /// In how many of them a rejection undid something.
    pub undoing_cases: u64,
    /// In how many NET-9's conditions held, so that the Prophecy law was tried.
    pub prophecy_cases: u64,
    /// Their requests, rejections and corrections.
    pub counts: NetCounts,
}

/// An ability (`None` for effects), its total of corrections, and their causes, commonest first.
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
        self.counts += &more.counts;
    }

    /// Lists abilities, most corrected first. Only causes in the rules count, since the search causes the rest.
    pub(super) fn corrected(&self) -> Vec<Corrected<'_>> {
        let mut causes: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for ((ability, cause), count) in &self.counts.corrections {
            if matches!(cause, Cause::Draw | Cause::ServerOnly | Cause::FrozenActor) {
                causes.entry(ability.as_ref()).or_default().push((*cause, *count));
            }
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
        writeln!(f, "Cases with clients: {cases}. A rejection undid something in {undoing:.1}%.")?;
        writeln!(
            f,
            "In {prophecy:.1}%, a client could foresee all that a request did, so it had to match the server exactly."
        )
    }

    pub(super) fn write_corrected(&self, f: &mut impl fmt::Write) -> fmt::Result {
        let (cases, requests) = (counted(self.cases, "case"), counted(self.counts.requests, "request"));
        write!(f, "Clients made {requests} in {cases}, and {} were rejected. ", self.counts.rejections)?;
        let corrected = self.corrected();
        let listed = || corrected.iter().take(LISTED).map(|it| (it.0.map_or("(effects)", Name::as_str), it.1, &it.2));
        let Some(width) = listed().map(|(ability, ..)| ability.chars().count()).max() else {
            return writeln!(f, "No rule caused a correction.");
        };
        writeln!(f, "Corrected most, which a player sees as a snap:")?;
        for (ability, total, causes) in listed() {
            let causes: Vec<_> = match &causes[..] {
                [(cause, _)] => vec![cause.to_string()],
                causes => causes.iter().map(|(cause, count)| format!("{cause} ({count})")).collect(),
            };
            writeln!(f, "  {ability:width$} {total:>5}  {}", causes.join(", "))?;
        }
        Ok(())
    }
}
