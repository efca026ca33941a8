//! Refusals that no `expect` looked at. One is no failure, but it is often why a later `expect` fails.

use gas_schema::{Command, Happening, Name, Outcome, Refusal, Step};
use std::fmt;

/// How many a failed `expect` lists.
const LISTED: usize = 3;

/// A refusal on an earlier line, which no `expect refused` followed.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Refused {
    /// Its line, counted from 0 among the scenario's lines.
    pub line: usize,
    /// The ability or effect that a request tried, if it was not the step itself that was refused.
    pub subject: Option<Name>,
    pub reason: Refusal,
}

impl fmt::Display for Refused {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.subject {
            Some(subject) => write!(f, "tried {subject}, which was refused: {}", self.reason),
            None => write!(f, "was refused: {}", self.reason),
        }
    }
}

#[derive(Clone, Default)]
pub(crate) struct UncheckedRefusals {
    earlier: Vec<Refused>,
    /// The refusal of the last line that was no `expect`, which an `expect refused` may still check.
    last: Option<Refused>,
}

impl UncheckedRefusals {
    pub fn note(&mut self, line: usize, step: &Step, own: Option<Refusal>, outcomes: &[Outcome]) {
        let is_request = matches!(step, Step::Command(Command::Request(_)));
        let tried = || {
            outcomes.first().filter(|_| is_request)?.trace.iter().find_map(|entry| match &entry.happening {
                Happening::Refused { subject, reason } => {
                    Some(Refused { line, subject: Some(subject.clone()), reason: *reason })
                }
                _ => None,
            })
        };
        let refused = own.map(|reason| Refused { line, subject: None, reason }).or_else(tried);
        self.earlier.extend(std::mem::replace(&mut self.last, refused));
        if self.earlier.len() > LISTED {
            self.earlier.remove(0);
        }
    }

    pub fn see_last(&mut self) {
        self.last = None;
    }

    /// The last few, oldest first.
    pub fn latest(&self) -> Vec<Refused> {
        let mut all: Vec<_> = self.earlier.iter().chain(&self.last).cloned().collect();
        all.split_off(all.len().saturating_sub(LISTED))
    }
}
