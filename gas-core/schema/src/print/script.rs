//! Prints a script on one line if it is short, and otherwise with one statement on each line.

use super::{attribute, identifier, joined, name, tag};
use crate::{Action, Argument, Name, Statement, Term, Wait, Who};
use std::fmt::{self, Display};

const LONGEST_ONE_LINER: usize = 90;

/// A script as text that parses back to it.
pub fn print_script(script: &[Statement]) -> String {
    let line = joined(script, "; ");
    if line.chars().count() <= LONGEST_ONE_LINER { line } else { lines(script, "").trim_end().to_owned() }
}

fn lines(script: &[Statement], indent: &str) -> String {
    let deeper = format!("{indent}    ");
    let block = |block: &[Statement]| format!("{{\n{}{indent}}}", lines(block, &deeper));
    joined(script.iter().map(|statement| format!("{indent}{}\n", written(&statement.action, &block))), "")
}

/// Prints the statement on one line.
impl Display for Statement {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let block = |block: &[Self]| match block {
            [] => "{}".to_owned(),
            _ => format!("{{ {} }}", joined(block, "; ")),
        };
        f.write_str(&written(&self.action, &block))
    }
}

/// Prints the wait as an argument of `wait_any`.
impl Display for Wait {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Montage => f.write_str("montage"),
            Self::Time(seconds) => write!(f, "time({seconds})"),
            Self::Event(event) => write!(f, "event({})", tag(event)),
            Self::ExactEvent(event) => write!(f, "event(={})", tag(event)),
            Self::Press => f.write_str("press"),
            Self::Release => f.write_str("release"),
            Self::Until(condition) => write!(f, "until({condition})"),
        }
    }
}

fn arguments(arguments: &[Argument]) -> String {
    let written = |argument: &Argument| match argument {
        Argument::Level(level) => format!(", level = {level}"),
        Argument::Caller(caller, value) => format!(", {} = {value}", identifier(caller, &["level"])),
        Argument::From(side) => format!(", from = {side}"),
        Argument::Tag(extra) => format!(", +{}", tag(extra)),
    };
    arguments.iter().map(written).collect()
}

fn binding(variable: &Option<Name>) -> String {
    variable.as_ref().map(|variable| format!("let {variable} = ")).unwrap_or_default()
}

fn written(action: &Action, block: &dyn Fn(&[Statement]) -> String) -> String {
    match action {
        Action::Let(variable, value) => format!("let {variable} = {value}"),
        Action::If(condition, then, otherwise) => {
            let otherwise = match otherwise.as_slice() {
                [] => String::new(),
                [Statement { action: next @ Action::If(..), .. }] => format!(" else {}", written(next, block)),
                _ => format!(" else {}", block(otherwise)),
            };
            format!("if {condition} {}{otherwise}", block(then))
        }
        Action::Stop => "stop".to_owned(),
        Action::Assign(target, assignment, value) => format!("{} {assignment} {value}", attribute(target)),
        Action::Absorb(variable, shield, amount) => {
            format!("{}absorb({}, {amount})", binding(variable), attribute(shield))
        }
        Action::Output(target, operation, value) => format!("output({}, {operation}, {value})", attribute(target)),
        Action::Apply(effect, who, list) => format!("apply({}, {who}{})", name(effect), arguments(list)),
        Action::Remove(selector, who, counts) => {
            let counts = joined(counts.iter().map(|(count, value)| format!(", {count} = {value}")), "");
            format!("remove({selector}, {who}{counts})")
        }
        Action::Shift(selector, who, seconds) => format!("shift({selector}, {who}, {seconds})"),
        Action::Event(event, who, None, list) => format!("event({}, {who}{})", tag(event), arguments(list)),
        Action::Event(event, who, Some(magnitude), list) => {
            format!("event({}, {who}, {magnitude}{})", tag(event), arguments(list))
        }
        Action::Notify(what, value) if value.term == Term::Number(0.0) => format!("notify({})", name(what)),
        Action::Notify(what, value) => format!("notify({}, {value})", name(what)),
        Action::Cue(cue) => format!("cue({})", tag(cue)),
        Action::Commit => "commit".to_owned(),
        Action::CommitOnly(part) => part.to_string(),
        Action::Cancel => "cancel".to_owned(),
        Action::While(condition, body) => format!("while {condition} {}", block(body)),
        Action::ForTarget(body) => format!("for target {}", block(body)),
        Action::AddTag(added) => format!("add_tag({})", tag(added)),
        Action::Activate(ability) => format!("activate({})", name(ability)),
        Action::Repeat(count, body) => format!("repeat {count} {}", block(body)),
        Action::Hold(effect, Who::Source, list) => format!("hold({}{})", name(effect), arguments(list)),
        Action::Hold(effect, who, list) => format!("hold({}, {who}{})", name(effect), arguments(list)),
        Action::Launch(effect, list) => format!("launch({}{})", name(effect), arguments(list)),
        Action::Play(montage, seconds) => format!("play({}, {seconds})", name(montage)),
        Action::Wait(variable, waits) => match (variable, waits.as_slice()) {
            (None, [Wait::Time(seconds)]) => format!("wait({seconds})"),
            (None, [wait]) => format!("wait_{wait}"),
            _ => format!("{}wait_any({})", binding(variable), joined(waits, ", ")),
        },
        Action::Native(native) => format!("native({})", name(native)),
    }
}
