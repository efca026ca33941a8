//! Formats trace entries, numbers, comments and tables as text.

use crate::index::{ActorNames, RuleIndex};
use gas_schema::{AttributeName, Context, Entry, Happening, Micros, Name, Token};
use std::fmt;

/// Prints the shortest decimal that reads back exactly.
#[derive(Clone, Copy)]
pub(crate) struct Number(pub f32);

impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let size = self.0.abs();
        if size != 0.0 && !(1e-6..1e16).contains(&size) { write!(f, "{:e}", self.0) } else { write!(f, "{}", self.0) }
    }
}

/// Formats trace entries, using the names of the rules, actors and tokens.
#[derive(Clone, Copy)]
pub(crate) struct Wording<'a> {
    pub rules: &'a RuleIndex,
    pub names: &'a ActorNames,
    /// The names that steps have given as causers and hits.
    pub tokens: &'a [Name],
}

impl Wording<'_> {
    pub fn entry(&self, entry: &Entry) -> String {
        match &entry.happening {
            Happening::Timer { time, .. } => format!("at {time}: {}", self.timeless(entry)),
            _ => self.timeless(entry),
        }
    }

    /// The entry, with no time if it is a timer.
    pub fn timeless(&self, entry: &Entry) -> String {
        use Happening as H;
        let who = self.names.display_name(entry.actor);
        let on = |attribute: &AttributeName| format!("{who}.{}", self.rules.short_name(attribute));
        let n = |number: &f32| Number(*number);
        match &entry.happening {
            H::Timer { kind, name, .. } => format!("{who} {name} {kind}"),
            H::Spawned => format!("{who} spawned"),
            H::Despawned => format!("{who} despawned"),
            H::Attached { set } => format!("{who} attached {set}"),
            H::Detached { set } => format!("{who} detached {set}"),
            H::Apply { effect, source, level } => {
                let from = if *source == entry.actor {
                    String::new()
                } else {
                    format!(" from {}", self.names.display_name(*source))
                };
                format!("apply {effect} to {who}{from}{}", unless("level", *level, 1.0))
            }
            H::Refused { subject, reason } => format!("{who} {subject} refused: {reason}"),
            H::Added { effect, on, left } => {
                format!("{who} {effect} added{}{}", if *on { "" } else { ", off" }, time_left(*left))
            }
            H::Restacked { effect, count, left } => format!("{who} {effect} restacked x{count}{}", time_left(*left)),
            H::Stacks { effect, count } => format!("{who} {effect} down to x{count}"),
            H::Switched { effect, on } => format!("{who} {effect} switched {}", if *on { "on" } else { "off" }),
            H::Removed { effect, expired } => {
                format!("{who} {effect} {}", if *expired { "expired" } else { "removed" })
            }
            H::Shifted { effect, left } => format!("{who} {effect} shifted{}", time_left(Some(*left))),
            H::Tag { tag, held } => format!("{who} {}{tag}", if *held { '+' } else { '-' }),
            H::Output { execution, attribute, operation, magnitude } => {
                format!(
                    "execution {execution}: output {} {operation} {}",
                    self.rules.short_name(attribute),
                    n(magnitude)
                )
            }
            H::PreExecute { attribute, operation: gas_schema::Operation::Add, magnitude } => {
                format!("{} pre_execute {}", on(attribute), n(magnitude))
            }
            H::PreExecute { attribute, operation, magnitude } => {
                format!("{} pre_execute {operation} {}", on(attribute), n(magnitude))
            }
            H::Vetoed { attribute } => format!("{} vetoed", on(attribute)),
            H::PreBaseChange { attribute, value } => format!("{} pre_base_change {}", on(attribute), n(value)),
            H::Clamped { attribute, bound, from, to } => {
                format!("{} clamped by {bound} {} -> {}", on(attribute), n(from), n(to))
            }
            H::PreChange { attribute, value } => format!("{} pre_change {}", on(attribute), n(value)),
            H::PostChange { attribute, old, new } => format!("{} post_change {} -> {}", on(attribute), n(old), n(new)),
            H::PostBaseChange { attribute, old, new } => {
                format!("{} post_base_change {} -> {}", on(attribute), n(old), n(new))
            }
            H::PostExecute { attribute, magnitude } => format!("{} post_execute {}", on(attribute), n(magnitude)),
            H::Absorbed { attribute, effect, amount } => {
                format!("{} absorbs {} with {effect}", on(attribute), n(amount))
            }
            H::Cue { tag, kind, magnitude, context } => {
                format!("{who} cue {tag} {kind}{}{}", unless("magnitude", *magnitude, 0.0), self.context(*context))
            }
            H::Notified { name, value, context } => {
                format!("{who} notified {name}{}{}", unless("value", *value, 0.0), self.context(*context))
            }
            H::Granted { ability, level } => format!("{who} {ability} granted{}", unless("level", *level, 1.0)),
            H::Revoked { ability } => format!("{who} {ability} revoked"),
            H::Activated { ability } => format!("{who} {ability} activated"),
            H::Resumed { ability, place: 0 } => format!("{who} {ability} resumed"),
            H::Resumed { ability, place } => format!("{who} {ability} resumed by wait {place}"),
            H::Ended { ability, cancelled } => {
                format!("{who} {ability} {}", if *cancelled { "cancelled" } else { "ended" })
            }
            H::Montage { name, playing } => {
                format!("{who} montage {name} {}", if *playing { "started" } else { "stopped" })
            }
            H::Event { tag, magnitude } => format!("event {who} {tag}{}", unless("magnitude", *magnitude, 0.0)),
            H::Rate { effect, rate } => format!("{who} {effect} rate {}", n(rate)),
            H::TimeScale { scale } => format!("{who} time scale {}", n(scale)),
            H::EffectLevel { effect, level } => format!("{who} {effect} level {}", n(level)),
            H::GrantLevel { ability, level } => format!("{who} {ability} level {}", n(level)),
            H::Withheld => format!("{who} withheld"),
            H::Launched { effect } => format!("{who} launched {effect}"),
            H::Warning { kind, subject } => format!("{who} warning {kind}: {subject}"),
        }
    }

    fn context(&self, context: Context) -> String {
        let part =
            |key, token: Option<Token>| match (token, self.tokens.iter().find(|name| Some(Token::of(name)) == token)) {
                (_, Some(name)) => format!(" {key}={name}"),
                (Some(token), None) => format!(" {key}={}", token.0),
                (None, None) => String::new(),
            };
        part("causer", context.causer) + &part("hit", context.hit)
    }
}

/// ` key=value`, left out where the value is the usual one.
fn unless(key: &str, value: f32, usual: f32) -> String {
    if value.to_bits() == usual.to_bits() { String::new() } else { format!(" {key}={}", Number(value)) }
}

fn time_left(left: Option<Micros>) -> String {
    left.map_or(String::new(), |left| format!(", {left} s left"))
}

/// The text with `#` before each line, and no character that a comment cannot hold.
pub(crate) fn comment(text: impl fmt::Display) -> String {
    let line = |line: &str| format!("# {}", line.replace(char::is_control, " ")).trim_end().to_owned() + "\n";
    text.to_string().lines().map(line).collect()
}

/// Rows of text, with their columns lined up.
pub fn table<const N: usize>(rows: impl IntoIterator<Item = [String; N]>) -> String {
    let rows: Vec<_> = rows.into_iter().collect();
    let widths: [_; N] = std::array::from_fn(|at| rows.iter().map(|row| row[at].chars().count()).max().unwrap_or(0));
    let cell = |(cell, width): (&String, usize)| cell.clone() + &" ".repeat(width + 2 - cell.chars().count());
    rows.iter().map(|row| row.iter().zip(widths).map(cell).collect::<String>().trim_end().to_owned() + "\n").collect()
}
