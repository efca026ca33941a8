//! Says in words where two states or two outcomes first differ.

use super::equality::{compared, first_unlike};
use crate::compare::same_state;
use crate::index::{ActorNames, RuleIndex};
use crate::wording::{Number, Wording};
use gas_schema::{ActorState, Entry, Outcome, Refusal, State};
use std::fmt::Write;

/// Puts differences into words.
#[derive(Clone, Copy)]
pub(crate) struct DifferenceWriter<'a> {
    pub rules: &'a RuleIndex,
    pub names: &'a ActorNames,
    /// What the two results are called.
    pub sides: [&'a str; 2],
}

impl DifferenceWriter<'_> {
    /// Describes how two outcomes differ. `None` is an advance of the clock that fired no timer.
    pub fn outcomes(&self, a: Option<&Outcome>, b: Option<&Outcome>) -> String {
        let (Some(a), Some(b)) = (a, b) else {
            let fired = |outcome: Option<&Outcome>| match outcome {
                Some(outcome) => outcome.trace.first().map_or("a timer".into(), |entry| self.entry(entry)),
                None => "no timer".into(),
            };
            return self.beside("the timers differ", &[], [fired(a), fired(b)]);
        };
        if a.refusal != b.refusal {
            let result = |refusal: Option<Refusal>| refusal.map_or("done".into(), |why| format!("refused as {why}"));
            return self.beside("the results differ", &[], [result(a.refusal), result(b.refusal)]);
        }
        let place = first_unlike(&a.trace, &b.trace).unwrap_or(0);
        let shared = compared(&a.trace).take(place).skip(place.saturating_sub(3));
        let shared: Vec<_> = shared.map(|entry| self.entry(entry)).collect();
        let entries = [a, b].map(|outcome| compared(&outcome.trace).nth(place));
        let mut texts = entries.map(|entry| entry.map_or("nothing more".into(), |entry| self.entry(entry)));
        if texts[0] == texts[1] {
            texts = entries.map(|entry| format!("{entry:?}"));
        }
        self.beside(&format!("the traces differ at entry {}", place + 1), &shared, texts)
    }

    /// Requires two states to be the same to the bit. The error says where they first differ.
    pub fn require_same(&self, a: &State, b: &State) -> Result<(), String> {
        if same_state(a, b) { Ok(()) } else { Err(self.states(a, b)) }
    }

    fn states(&self, a: &State, b: &State) -> String {
        let (a, b) = (self.facts(a), self.facts(b));
        // Tags print as each side first saw them written, and their case is no difference.
        let same = |place: &usize| a.get(*place).map(|a| a.to_lowercase()) == b.get(*place).map(|b| b.to_lowercase());
        match (0..a.len().max(b.len())).find(|place| !same(place)) {
            Some(place) => {
                let fact = |facts: &[String]| facts.get(place).cloned().unwrap_or_else(|| "nothing more".into());
                self.beside("the states differ", &[], [fact(&a), fact(&b)])
            }
            None => "the states hold a NaN, or differ in the case of a name".into(),
        }
    }

    pub fn entry(&self, entry: &Entry) -> String {
        let text = Wording { rules: self.rules, names: self.names, tokens: &[] }.entry(entry);
        format!("{}{text}", "  ".repeat(entry.depth.into()))
    }

    fn beside(&self, title: &str, shared: &[String], texts: [String; 2]) -> String {
        let width = self.sides.iter().map(|side| side.len()).max().unwrap_or(0).max("both".len());
        let rows = shared.iter().map(|text| ("both", text)).chain(self.sides.into_iter().zip(&texts));
        rows.fold(title.to_owned(), |mut all, (side, text)| {
            let _ = write!(all, "\n  {side:width$} | {text}");
            all
        })
    }

    /// Everything in a state, one fact to a line.
    fn facts(&self, state: &State) -> Vec<String> {
        let State { now, experience, features, globals, actors } = state;
        let present: Vec<_> = actors.iter().map(|actor| self.names.display_name(actor.number)).collect();
        let mut facts = vec![
            format!("the clock is at {now}"),
            format!("experience {experience:?}, features {features:?}, globals {globals:?}"),
            format!("the actors are [{}]", present.join(", ")),
        ];
        for (actor, who) in actors.iter().zip(present) {
            let ActorState { presence, archetype, draws, sets, cues, montage, inputs, .. } = actor;
            facts.push(format!("{who} is {presence:?}, archetype {archetype:?}, {draws} draws, sets {sets:?}"));
            facts.extend(actor.attributes.iter().map(|it| {
                let (name, base, current) = (self.rules.short_name(&it.name), Number(it.base), Number(it.current));
                let [min, max] = [it.min, it.max].map(|bound| bound.map_or("none".into(), |at| Number(at).to_string()));
                format!(
                    "{who}.{name}: base {base}, current {current}, min {min}, max {max}, {} modifiers",
                    it.modifiers
                )
            }));
            let effects: Vec<_> = actor.effects.iter().map(|it| format!("{} x{}", it.spec.effect, it.count)).collect();
            facts.push(format!("{who} has the effects [{}]", effects.join(", ")));
            facts.extend(actor.effects.iter().map(|effect| format!("{who} has {effect:?}")));
            let tags: Vec<_> =
                actor.tags.iter().map(|it| format!("{} {} ({} loose)", it.tag, it.count, it.loose)).collect();
            facts.push(format!("{who} has the tags [{}]", tags.join(", ")));
            facts.push(format!("{who} has cues {cues:?}, montage {montage:?}, inputs {inputs:?}"));
            facts.push(format!("{who} is granted {:?}", actor.grants));
            facts.push(format!("{who} runs {:?}", actor.running));
            facts.push(format!("{who} has launched {:?}", actor.launched));
        }
        facts
    }
}
