//! A played scenario as text, for a reviewer who knows the game and not the engine.

mod fold;

use super::LineRecord;
use crate::flaws::Finding;
use crate::index::{ActorNames, RuleIndex};
use crate::wording::{Number, Wording};
use fold::{Row, write_folded};
use gas_schema::{Command, Entry, Happening, Micros, Name, Outcome, Refusal, RequestKind, Step};

/// Writes each line of a scenario with what it did beneath it.
#[derive(Clone, Default)]
pub(super) struct Printer {
    text: String,
    rows: Vec<Row>,
    tokens: Vec<Name>,
}

impl Printer {
    pub fn begin(&mut self, step: &Step) {
        for name in token_names(step).into_iter().flatten() {
            if !self.tokens.contains(name) {
                self.tokens.push(name.clone());
            }
        }
    }

    /// `findings` are those that the line raised.
    pub fn end(&mut self, step: &Step, record: &LineRecord, findings: &[Finding]) {
        // A passing `expect` is not printed, so that editing its numbers does not change the trace.
        if matches!(step, Step::Expect(..)) && record.unmet.is_none() && findings.is_empty() {
            return;
        }
        if let Some(value) = record.measured {
            self.row(1, format!("= {}", Number(value)));
        }
        record.explained.iter().flat_map(|text| text.lines()).for_each(|line| self.row(1, line.into()));
        record.unmet.iter().flat_map(|unmet| &unmet.actual).for_each(|line| self.row(1, format!("! {line}")));
        for finding in findings {
            finding.to_string().lines().for_each(|line| self.row(1, format!("! {line}")));
        }
        self.text += &format!("{step}\n");
        write_folded(&self.rows, &mut self.text);
        self.rows.clear();
    }

    pub fn finish(self) -> String {
        self.text
    }

    pub fn outcome(&mut self, rules: &RuleIndex, names: &ActorNames, depth: usize, outcome: &Outcome) {
        self.entries(rules, names, depth, &outcome.trace);
        if let Some(reason) = outcome.refusal {
            self.refusal(depth, reason);
        }
    }

    pub fn refusal(&mut self, depth: usize, reason: Refusal) {
        self.row(depth, format!("refused: {reason}"));
    }

    /// Something that a client or the network did, at the server's time.
    pub fn heading(&mut self, time: Micros, text: String) {
        self.rows.push(Row { depth: 1, time: Some(time), text });
    }

    pub fn entries(&mut self, rules: &RuleIndex, names: &ActorNames, depth: usize, entries: &[Entry]) {
        let wording = Wording { rules, names, tokens: &self.tokens };
        self.rows.extend(entries.iter().map(|entry| Row {
            depth: depth + usize::from(entry.depth),
            time: if let Happening::Timer { time, .. } = entry.happening { Some(time) } else { None },
            text: wording.timeless(entry),
        }));
    }

    pub fn wording<'a>(&'a self, rules: &'a RuleIndex, names: &'a ActorNames) -> Wording<'a> {
        Wording { rules, names, tokens: &self.tokens }
    }

    fn row(&mut self, depth: usize, text: String) {
        self.rows.push(Row { depth, time: None, text });
    }
}

/// Returns the causer, hit and source object names in a step.
fn token_names(step: &Step) -> [Option<&Name>; 2] {
    let request = match step {
        Step::Request(_, request, _) | Step::Command(Command::Request(request)) => request,
        Step::Command(command) | Step::Repeated(command, _) => match command {
            Command::Spec { inputs, .. } | Command::Apply { inputs, .. } => {
                return [inputs.causer.as_ref(), inputs.hit.as_ref()];
            }
            Command::Grant { source, .. } | Command::Give { source, .. } => return [source.as_ref(), None],
            _ => return [None, None],
        },
        _ => return [None, None],
    };
    match &request.kind {
        RequestKind::Activate { inputs, .. } | RequestKind::Event { inputs, .. } => {
            [inputs.causer.as_ref(), inputs.hit.as_ref()]
        }
        _ => [None, None],
    }
}
