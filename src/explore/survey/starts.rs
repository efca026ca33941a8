//! Makes the plays that a survey starts from: its actors, spawned and granted their abilities.

use super::{Part, Subject};
use crate::flaws::suspects::{Examiner, Play};
use crate::index::is_passive;
use gas_schema::{Ability, Activation, Command, Name, Step, Tag, Wait, visit};

/// A play for each pair of the part's archetypes, in which both actors have its active abilities.
pub(super) fn starts(examiner: &Examiner<'_>, part: &Part<'_>, seed: u64) -> Vec<Play> {
    let rules = examiner.rules;
    let archetypes: Vec<_> =
        if part.archetypes.is_empty() { vec![None] } else { part.archetypes.iter().copied().map(Some).collect() };
    let pairs = archetypes.iter().enumerate().flat_map(|(place, a)| archetypes[place..].iter().map(move |b| [*a, *b]));
    let start = |pair: [Option<&Name>; 2]| {
        let mut steps = Vec::new();
        for (actor, archetype) in ["a", "b"].map(Name::from).into_iter().zip(pair) {
            steps.push(spawn(examiner, actor, archetype));
        }
        // The second actor's grants have the highest level, so that a strong and a weak use can meet.
        for (actor, share) in [("a", 0.0), ("b", 1.0)] {
            let abilities = grantable(examiner, part).filter(|ability| !is_passive(ability)).enumerate();
            let inputs = &rules.allowed.inputs;
            steps.extend(abilities.map(|(place, it)| {
                grant(
                    &actor.into(),
                    it,
                    rules.level_at(share),
                    inputs.get(place % inputs.len().max(1)).filter(|_| uses_input(it)),
                )
            }));
        }
        steps
            .into_iter()
            .try_fold(examiner.empty_play(seed), |play, command| examiner.then(&play, &Step::Command(command)))
    };
    pairs.filter_map(start).collect()
}

/// A play for each archetype, which only spawns it.
pub(crate) fn bare_starts(examiner: &Examiner<'_>, seed: u64) -> Vec<Play> {
    let archetypes = &examiner.rules.allowed.archetypes;
    let archetypes = archetypes.iter().map(Some).chain(archetypes.is_empty().then_some(None));
    let steps = archetypes.map(|archetype| Step::Command(spawn(examiner, "a".into(), archetype)));
    steps.filter_map(|step| examiner.then(&examiner.empty_play(seed), &step)).collect()
}

fn spawn(examiner: &Examiner<'_>, actor: Name, archetype: Option<&Name>) -> Command {
    let rules = examiner.rules;
    let group = rules.levels.iter().find(|group| Some(&group.name) == archetype).map(|group| group.name.clone());
    let level = (!rules.levels.is_empty()).then(|| rules.level_at(0.0));
    Command::Spawn { actor, archetype: archetype.cloned(), group, level }
}

fn abilities<'a>(examiner: &'a Examiner<'_>, part: &'a Part<'_>) -> impl Iterator<Item = &'a Ability> {
    part.subjects.iter().filter_map(|(subject, _)| {
        if let Subject::Ability(name) = subject { examiner.rules.ability(name) } else { None }
    })
}

pub(super) fn grantable<'a>(examiner: &'a Examiner<'_>, part: &'a Part<'_>) -> impl Iterator<Item = &'a Ability> {
    abilities(examiner, part).filter(|ability| examiner.rules.allowed.abilities.contains(&ability.name))
}

pub(super) fn grant(actor: &Name, ability: &Ability, level: f32, input: Option<&Tag>) -> Command {
    Command::Grant {
        actor: actor.clone(),
        ability: ability.name.clone(),
        level,
        input: input.cloned(),
        source: None,
        label: None,
    }
}

pub(super) fn uses_input(ability: &Ability) -> bool {
    let waits_for_input = |statement: &gas_schema::Statement| match &statement.action {
        gas_schema::Action::Wait(_, waits) => waits.iter().any(|it| matches!(it, Wait::Press | Wait::Release)),
        _ => false,
    };
    ability.activation == Activation::Held || visit::statements(&ability.script).any(waits_for_input)
}
