//! The laws of architecture.md, which catch a misreading that both engines share. Prediction's are in `net`.

mod distance;
mod leaks;
mod refusal;
mod reversal;
mod state;
#[cfg(test)]
mod tests;
mod time;
mod trials;

pub(super) use refusal::asking;
pub(super) use trials::Trials;

use super::{book::Book, cast::Cast, difference::Contrast, events::actions, finding::Fault};
use distance::Circles;
use gas_schema::{Action, Command, Global, Name, Outcome, State};
use std::collections::BTreeSet;

/// What the laws need to know of the rules.
pub(super) struct Premises {
    /// The effects that a script, another effect or an ability applies, other than by `hold`.
    applied: BTreeSet<Name>,
    held: BTreeSet<Name>,
    /// The effects of which every stack is held, until the host applies one.
    only_held: Vec<Name>,
    /// A value for each caller value that the rules read.
    callers: Vec<(Name, f32)>,
}

impl Premises {
    pub fn of(book: &Book) -> Self {
        let rules = &book.rules;
        let (mut applied, mut held) = (BTreeSet::new(), BTreeSet::new());
        for action in actions(rules) {
            match action {
                Action::Apply(effect, ..) | Action::Launch(effect, _) => applied.insert(effect.clone()),
                Action::Hold(effect, ..) => held.insert(effect.clone()),
                _ => false,
            };
        }
        for effect in &rules.effects {
            let overflow = effect.stacking.iter().flat_map(|stacking| &stacking.overflow);
            applied.extend(
                effect.on_apply.iter().chain(&effect.on_expire).chain(&effect.on_remove).chain(overflow).cloned(),
            );
        }
        for ability in &rules.abilities {
            let contained = ability.containers.iter().flat_map(|(_, effects)| effects);
            let paid = ability.cost.iter().chain(&ability.cooldown);
            applied.extend(paid.chain(&ability.on_end).chain(&ability.on_cancel).chain(contained).cloned());
        }
        let given = |name: &Name| rules.ability_sets.iter().flat_map(|set| &set.effects).any(|(it, _)| it == name);
        let only_held = held.difference(&applied).filter(|name| !given(name)).cloned().collect();
        let callers: BTreeSet<_> = rules.vocabulary().callers.into_iter().collect();
        Self { applied, held, only_held, callers: callers.into_iter().map(|name| (name, 3.0)).collect() }
    }
}

/// What the laws remember of the host's commands.
#[derive(Clone, Default)]
pub(super) struct Court {
    /// The effects that the host has applied, or made a spec of.
    applied: BTreeSet<Name>,
    /// The labels of its specs.
    specs: BTreeSet<Name>,
    circles: Circles,
}

impl Court {
    pub fn note(&mut self, command: &Command, cast: &Cast) {
        if let Command::Apply { effect, .. }
        | Command::Spec { effect, .. }
        | Command::Global(_, Global::Effect(effect)) = command
        {
            self.applied.insert(effect.clone());
        }
        if let Command::Spec { label, .. } = command {
            self.specs.insert(label.clone());
        }
        self.circles.note(command, cast);
    }
}

/// The case that a law is tried on.
#[derive(Clone, Copy)]
pub(super) struct Case<'a> {
    pub book: &'a Book,
    pub cast: &'a Cast,
    pub premises: &'a Premises,
    pub court: &'a Court,
}

impl<'a> Case<'a> {
    fn contrast(&self, sides: [&'a str; 2]) -> Contrast<'a> {
        Contrast { book: self.book, cast: self.cast, sides }
    }
}

/// The laws that cost little, tried after every step.
pub(super) fn after_step(
    case: &Case<'_>,
    command: Option<&Command>,
    outcome: &Outcome,
    [before, after]: [&State; 2],
) -> Result<(), Fault> {
    refusal::changes_nothing(case, command, outcome, before, after)?;
    state::is_sound(case, after)
}

/// A label that no scenario can write.
fn own_label() -> Name {
    Name::from("the law's own")
}
