//! Parses the numbers and optional parts of a step, such as `level=2`, `from B`, `+Tag` and `as L`.

use super::{Parsed, Parser};
use crate::suggest::{shortened, unknown};
use crate::{Diagnostic, Inputs, Link, Micros, Name, Operation, Tag, Word};
use std::{collections::BTreeSet, str::FromStr};

/// The option names of steps that also take caller values. A caller value with such a name is printed in quotes.
pub(crate) const OPTIONS_BESIDE_INPUTS: [&str; 8] =
    ["level", "stacks", "target", "magnitude", "causer", "hit", "from", "as"];

#[derive(Default)]
pub(super) struct Options {
    pub level: Option<f32>,
    pub stacks: Option<u32>,
    pub magnitude: f32,
    pub from: Option<Name>,
    pub label: Option<Name>,
    pub group: Option<Name>,
    pub source: Option<Name>,
    pub input: Option<Tag>,
    pub targets: Vec<Name>,
    pub inputs: Inputs,
    pub link: Link,
}

impl Parser<'_> {
    /// Parses the options up to the end of the line. A step that allows `causer` takes all of [`Inputs`].
    pub(super) fn options(&mut self, allowed: &[&str]) -> Parsed<Options> {
        let takes_inputs = allowed.contains(&"causer");
        let (mut options, mut seen) = (Options::default(), BTreeSet::new());
        while !self.rest().is_empty() {
            if takes_inputs && self.eat("+") {
                options.inputs.tags.push(self.tag()?);
                continue;
            }
            if allowed.is_empty() || !self.at_name() || self.at_digits() {
                return Err(self.unexpected());
            }
            let quoted = self.at_quote();
            let key = self.name("an option")?;
            if let Some(operation) = Operation::from_word(key.as_str()).filter(|_| takes_inputs && self.eat("(")) {
                let attribute = self.attribute()?;
                self.expect(",")?;
                options.inputs.modifiers.push((attribute, operation, self.number()?));
                self.expect(")")?;
                continue;
            }
            let is_option = !quoted && allowed.contains(&key.as_str());
            if !seen.insert((is_option, key.clone())) {
                return Err(Diagnostic::error(key.span(), format!("`{key}` is given twice")));
            }
            if is_option {
                self.option(key.as_str(), &mut options)?;
            } else if takes_inputs && self.eat("=") {
                options.inputs.callers.push((key, self.number()?));
            } else {
                return Err(unknown("option", key.as_str(), key.span(), allowed.iter().copied()));
            }
        }
        Ok(options)
    }

    fn option(&mut self, key: &str, options: &mut Options) -> Parsed<()> {
        if !matches!(key, "from" | "as") {
            self.expect("=")?;
        }
        match key {
            "from" => options.from = Some(self.name("an actor")?),
            "as" => options.label = Some(self.name("a label")?),
            "level" => options.level = Some(self.number()?),
            "stacks" => options.stacks = Some(self.whole_number(u32::MAX)?),
            "magnitude" => options.magnitude = self.number()?,
            "group" => options.group = Some(self.name("a group")?),
            "source" => options.source = Some(self.name("a name")?),
            "input" => options.input = Some(self.tag()?),
            "target" => options.targets = self.actors()?,
            "causer" => options.inputs.causer = Some(self.name("a name")?),
            "hit" => options.inputs.hit = Some(self.name("a name")?),
            "latency" => options.link.latency = self.seconds()?,
            "lead" => options.link.lead = Some(self.seconds()?),
            "jitter" => options.link.jitter = self.seconds()?,
            "loss" => options.link.loss = self.number()?,
            _ => options.link.repeat = self.number()?,
        }
        Ok(())
    }

    pub(super) fn actors(&mut self) -> Parsed<Vec<Name>> {
        let mut actors = Vec::new();
        while actors.is_empty() || self.eat(",") {
            actors.push(self.name("an actor")?);
        }
        Ok(actors)
    }

    pub(super) fn whole_number<N: FromStr + std::fmt::Display>(&mut self, highest: N) -> Parsed<N> {
        let (start, what) = (self.start(), format!("a whole number from 0 to {highest}"));
        let digits = self.digits(&what)?;
        let error =
            |_| Diagnostic::error(self.span_from(start), format!("expected {what}, found `{}`", shortened(&digits)));
        digits.parse().map_err(error)
    }

    pub fn seconds(&mut self) -> Parsed<Micros> {
        let start = self.start();
        let digits = self.digits("a number of seconds, 0 or more")?;
        exact_micros(&digits).map_err(|problem| Diagnostic {
            help: with_unit(&digits).map(|seconds| format!("times are in seconds, with no unit: write {seconds}")),
            ..Diagnostic::error(self.span_from(start), format!("`{}` {problem}", shortened(&digits)))
        })
    }
}

/// Converts a time with a unit, such as `100ms` or `2s`, so that an error can show what to write.
fn with_unit(text: &str) -> Option<Micros> {
    match text.strip_suffix("ms") {
        Some(number) => exact_micros(&format!("{number}e-3")).ok(),
        None => exact_micros(text.strip_suffix('s')?).ok(),
    }
}

/// Decimal seconds as microseconds, with no rounding.
fn exact_micros(text: &str) -> Result<Micros, &'static str> {
    const NO_NUMBER: &str = "is not a number of seconds";
    let (mantissa, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let digits = [whole, fraction].concat();
    let exponent: i32 = exponent.parse().map_err(|_| NO_NUMBER)?;
    if !digits.bytes().all(|byte| byte.is_ascii_digit()) {
        return Err(NO_NUMBER);
    }
    let significant = digits.trim_end_matches('0');
    if significant.is_empty() {
        return Ok(Micros(0));
    }
    let zeros = i64::from(exponent) + 6 + (digits.len() - significant.len()) as i64 - fraction.len() as i64;
    let zeros = u32::try_from(zeros).map_err(|_| "is finer than the clock: seconds have at most 6 decimals")?;
    let micros = significant.parse::<u64>().ok().and_then(|value| value.checked_mul(10u64.checked_pow(zeros)?));
    micros.map(Micros).ok_or("is more seconds than the clock can count")
}
