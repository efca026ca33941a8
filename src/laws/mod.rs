//! The laws of docs/architecture.md, which catch errors that both engines share. `run/network` checks prediction.

mod causes;
mod distance;
mod events;
mod leaks;
mod moves;
mod refusal;
mod reversal;
mod secrecy;
mod state;
#[cfg(test)]
mod tests;
mod text;
mod time;

pub use text::check_text_law;
pub(crate) use {distance::*, events::Listener, leaks::*, moves::*, refusal::asking, reversal::*, secrecy::*, time::*};

use crate::compare::{DifferenceWriter, Observed};
use crate::flaws::Fault;
use crate::index::{ActorNames, RuleIndex};
use distance::ActorGroups;
use gas_schema::visit::{self, DefinitionKind, Part};
use gas_schema::{Action, Command, FindingKind, Global, Name, Outcome};
use std::collections::BTreeSet;

/// Something that must hold of any engine. architecture.md says what each law is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[rustfmt::skip]
pub(crate) enum Law {
    BaseAndCurrent, Bounds, Stacks, Tags, Exclusion, Endings, Time, Refusal, Asking, Gifts, Distance, Leaks, Copies, Text, Events, Moves, History, View, Prophecy, Cues, Delivery, Secrecy,
}

impl Law {
    /// The finding that this law is broken. A law of prediction gives a `desync`, and any other a `divergence`.
    pub fn broken(self, detail: String) -> Fault {
        let is_prediction =
            matches!(self, Self::History | Self::View | Self::Prophecy | Self::Cues | Self::Delivery | Self::Secrecy);
        let kind = if is_prediction { FindingKind::Desync } else { FindingKind::Divergence };
        let rule = if self == Self::BaseAndCurrent { "Base and current".into() } else { format!("{self:?}") };
        Fault { kind, rule, detail }
    }
}

/// What the laws need to know of the rules.
pub(crate) struct LawInputs {
    /// The effects that a script, another effect or an ability applies, other than by `hold`.
    applied: BTreeSet<Name>,
    held: BTreeSet<Name>,
    /// The effects of which every stack is held, until the host applies one.
    only_held: Vec<Name>,
    /// A value for each caller value that the rules read.
    callers: Vec<(Name, f32)>,
}

impl LawInputs {
    pub fn of(rules: &RuleIndex) -> Self {
        let (mut applied, mut held) = (BTreeSet::new(), BTreeSet::new());
        for action in visit::actions(rules) {
            match action {
                Action::Apply(effect, ..) | Action::Launch(effect, _) => applied.insert(effect.clone()),
                Action::Hold(effect, ..) => held.insert(effect.clone()),
                _ => false,
            };
        }
        let mut note = |part: Part| {
            if let Part::Reference(DefinitionKind::Effect, effect) = part {
                applied.insert(effect.clone());
            }
        };
        rules.effects.iter().for_each(|effect| visit::fields(effect, &mut note));
        rules.abilities.iter().for_each(|ability| visit::fields(ability, &mut note));
        rules.archetypes.iter().for_each(|archetype| visit::fields(archetype, &mut note));
        let given = |name: &Name| rules.ability_sets.iter().flat_map(|set| &set.effects).any(|(it, _)| it == name);
        let only_held = held.difference(&applied).filter(|name| !given(name)).cloned().collect();
        let callers: BTreeSet<_> = rules.vocabulary().callers.into_iter().collect();
        Self { applied, held, only_held, callers: callers.into_iter().map(|name| (name, 3.0)).collect() }
    }
}

/// What the laws remember of the host's commands.
#[derive(Clone, Default)]
pub(crate) struct LawHistory {
    /// The effects that the host has applied, or made a spec of.
    applied: BTreeSet<Name>,
    /// The labels of its specs.
    specs: BTreeSet<Name>,
    groups: ActorGroups,
}

impl LawHistory {
    pub fn note(&mut self, command: &Command, names: &ActorNames) {
        if let Command::Apply { effect, .. }
        | Command::Spec { effect, .. }
        | Command::Global(_, Global::Effect(effect)) = command
        {
            self.applied.insert(effect.clone());
        }
        if let Command::Spec { label, .. } = command {
            self.specs.insert(label.clone());
        }
        self.groups.note(command, names);
    }
}

/// The case that a law is tried on.
#[derive(Clone, Copy)]
pub(crate) struct LawContext<'a> {
    pub rules: &'a RuleIndex,
    pub names: &'a ActorNames,
    pub law_inputs: &'a LawInputs,
    pub history: &'a LawHistory,
}

impl<'a> LawContext<'a> {
    fn differences(&self, sides: [&'a str; 2]) -> DifferenceWriter<'a> {
        DifferenceWriter { rules: self.rules, names: self.names, sides }
    }
}

/// The laws that cost little, tried after every step.
pub(crate) fn after_step(
    case: &LawContext<'_>,
    command: Option<&Command>,
    outcome: &Outcome,
    observed: &Observed,
) -> Result<(), Fault> {
    if outcome.refusal.is_some() {
        refusal::changes_nothing(case, command, outcome, &observed.before, &observed.after())?;
    }
    state::is_sound(case, observed)
}

/// Returns a label that no scenario can write, so that a law's commands cannot clash with the case's.
fn own_label() -> Name {
    Name::from("the law's own")
}
