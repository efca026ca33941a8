//! Comparing bit for bit, and saying where two results first differ.

use super::{
    book::Book,
    cast::Cast,
    print::{Number, Wording},
};
use gas_schema::{ActorState, Carried, Entry, Happening, Outcome, Refusal, SpecState, State, WarningKind};
use std::fmt::Write;

/// Whether two states are the same to the bit. `==` alone takes -0 for 0.
pub(crate) fn same_state(a: &State, b: &State) -> bool {
    a.now == b.now
        && a.experience == b.experience
        && a.features == b.features
        && a.globals == b.globals
        && a.actors.len() == b.actors.len()
        && a.actors.iter().zip(&b.actors).all(|(a, b)| same_actor(a, b))
}

fn same_actor(a: &ActorState, b: &ActorState) -> bool {
    a == b && negative_zeros(a) == negative_zeros(b)
}

/// The places, among the actor's numbers, of those that are -0. Empty, and so free, unless NUM-2 is broken.
fn negative_zeros(actor: &ActorState) -> Vec<usize> {
    let (mut places, mut place) = (Vec::new(), 0);
    let mut see = |number: f32| {
        if number.to_bits() == (-0.0f32).to_bits() {
            places.push(place);
        }
        place += 1;
    };
    fn carried(carried: &Carried, see: &mut impl FnMut(f32)) {
        carried.callers.iter().for_each(|caller| see(caller.1));
    }
    fn spec(spec: &SpecState, see: &mut impl FnMut(f32)) {
        see(spec.level);
        carried(&spec.carried, see);
    }
    for attribute in &actor.attributes {
        see(attribute.base);
        see(attribute.current);
        see(attribute.min.unwrap_or(0.0));
        see(attribute.max.unwrap_or(0.0));
    }
    for effect in &actor.effects {
        spec(&effect.spec, &mut see);
        effect.spent.iter().for_each(|spent| see(spent.1));
    }
    actor.grants.iter().for_each(|grant| see(grant.level));
    for run in &actor.running {
        see(run.magnitude);
        carried(&run.carried, &mut see);
    }
    actor.launched.iter().for_each(|launched| spec(launched, &mut see));
    places
}

/// Whether two outcomes are the same to the bit, but for what TRACE-1 exempts.
pub(crate) fn same_outcome(a: &Outcome, b: &Outcome) -> bool {
    a.refusal == b.refusal && first_unlike(&a.trace, &b.trace).is_none()
}

fn compared(trace: &[Entry]) -> impl Iterator<Item = &Entry> {
    trace.iter().filter(|entry| !matches!(entry.happening, Happening::Warning { kind: WarningKind::NonFinite, .. }))
}

/// The place, among the entries that are compared, of the first that differs.
fn first_unlike(a: &[Entry], b: &[Entry]) -> Option<usize> {
    let (mut a, mut b, mut place) = (compared(a), compared(b), 0);
    loop {
        match (a.next(), b.next()) {
            (None, None) => return None,
            (Some(a), Some(b)) if same_entry(a, b) => place += 1,
            _ => return Some(place),
        }
    }
}

fn same_entry(a: &Entry, b: &Entry) -> bool {
    a.depth == b.depth
        && a.actor == b.actor
        && match (&a.happening, &b.happening) {
            (Happening::Warning { kind: a, .. }, Happening::Warning { kind: b, .. }) => a == b,
            (a, b) => a == b && bits(a) == bits(b),
        }
}

fn bits(happening: &Happening) -> (u32, u32) {
    use Happening as H;
    match happening {
        H::Clamped { from: a, to: b, .. }
        | H::PostChange { old: a, new: b, .. }
        | H::PostBaseChange { old: a, new: b, .. } => (a.to_bits(), b.to_bits()),
        H::Apply { level: a, .. }
        | H::Granted { level: a, .. }
        | H::Output { magnitude: a, .. }
        | H::PreExecute { magnitude: a, .. }
        | H::PostExecute { magnitude: a, .. }
        | H::Cue { magnitude: a, .. }
        | H::Event { magnitude: a, .. }
        | H::PreBaseChange { value: a, .. }
        | H::PreChange { value: a, .. }
        | H::Notified { value: a, .. }
        | H::Absorbed { amount: a, .. } => (a.to_bits(), 0),
        _ => (0, 0),
    }
}

/// Puts differences into words.
#[derive(Clone, Copy)]
pub(super) struct Contrast<'a> {
    pub book: &'a Book,
    pub cast: &'a Cast,
    /// What the two results are called.
    pub sides: [&'a str; 2],
}

impl Contrast<'_> {
    /// Two outcomes that differ. `None` is an advance of the clock that fired no timer.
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

    /// Two states that differ.
    pub fn states(&self, a: &State, b: &State) -> String {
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
        let text = Wording { book: self.book, cast: self.cast, tokens: &[] }.entry(entry);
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
        let present: Vec<_> = actors.iter().map(|actor| self.cast.call(actor.number)).collect();
        let mut facts = vec![
            format!("the clock is at {now}"),
            format!("experience {experience:?}, features {features:?}, globals {globals:?}"),
            format!("the actors are [{}]", present.join(", ")),
        ];
        for (actor, who) in actors.iter().zip(present) {
            let ActorState { presence, archetype, draws, sets, cues, montage, inputs, .. } = actor;
            facts.push(format!("{who} is {presence:?}, archetype {archetype:?}, {draws} draws, sets {sets:?}"));
            facts.extend(actor.attributes.iter().map(|it| {
                let (name, base, current) = (self.book.short_name(&it.name), Number(it.base), Number(it.current));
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
