//! Draws each case's random bias toward some kinds of step and some names, so that rare ones occur together.

use super::{Chooser, Clients, Emphasis, StepScope, byte_choices::StepChoiceBytes};
use crate::random::{hash_text, mix};

/// The kinds of step that the picker chooses among.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum StepKind {
    Apply,
    Wait,
    Activate,
    /// Whatever a running ability waits for.
    SatisfyWait,
    RepeatRecent,
    Remove,
    Tag,
    Set,
    Spawn,
    Despawn,
    Grant,
    Give,
    Take,
    Cancel,
    Press,
    Release,
    Event,
    Land,
    Drop,
    Feature,
    Experience,
    Attach,
    Detach,
    Level,
    Spec,
    ApplySpec,
    DropSpec,
    RemoveSelected,
    /// A command on an effect, grant or launch by its place, as recordings have.
    At,
    Global,
    Until,
    Inspect,
    Join,
    Leave,
    Request,
    Sync,
    /// A host command that makes the server reject the request in flight.
    ForceRejection,
    TimeScale,
    /// A change of a running effect or of a grant.
    Change,
    Relevant,
}

/// What a case does with clients.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum NetworkStyle {
    #[default]
    Absent,
    /// NET-9's conditions hold as far as steps can make them: a steady link, and a host that only waits.
    Quiet,
    Rough,
}

#[derive(Default)]
pub(super) struct CaseStyle {
    pub weights: Vec<(StepKind, u32)>,
    pub network: NetworkStyle,
    pub actor_count: usize,
    /// How many steps come before the first client.
    pub prelude: usize,
    /// One step in this many turns to another actor.
    pub switch_rarity: usize,
    /// One application in this many is repeated.
    pub burst: usize,
    /// One target or source in this many may be the actor itself.
    pub self_target_rarity: usize,
    /// Whether the host often waits long, so that slow drift shows.
    pub has_long_waits: bool,
    /// One spec in this many gets an extra tag, and one in this many of those another.
    pub tagging: usize,
    /// The index in `Chooser::related` of the names that this case favours.
    aim: Option<usize>,
    /// One name in this many is favoured.
    rarity: u64,
    salt: u64,
}

impl CaseStyle {
    pub fn draw(chooser: &Chooser, random: &mut StepChoiceBytes) -> Self {
        let mode = chooser.mode;
        let is_host = mode.scope == StepScope::Host;
        let can_request = !chooser.rules.abilities.is_empty();
        let network = match mode.clients {
            Clients::Never => NetworkStyle::Absent,
            Clients::Sometimes if !can_request || !random.one_in(if is_host { 8 } else { 5 }) => NetworkStyle::Absent,
            _ if !mode.uniform && random.one_in(if mode.scope == StepScope::Host { 3 } else { 12 }) => {
                NetworkStyle::Quiet
            }
            _ => NetworkStyle::Rough,
        };
        let kinds = possible_step_kinds(chooser, network);
        if mode.uniform {
            let weights = kinds.filter(|(kind, _)| {
                !matches!(kind, StepKind::SatisfyWait | StepKind::RepeatRecent | StepKind::ForceRejection)
            });
            let weights = weights.map(|(kind, _)| (kind, 1)).collect();
            let (actor_count, switch_rarity, self_target_rarity, rarity) = (1, 1, 1, 1);
            let tagging = if is_host { 3 } else { 6 };
            return Self {
                weights,
                network,
                actor_count,
                switch_rarity,
                self_target_rarity,
                tagging,
                rarity,
                ..Self::default()
            };
        }
        let salt = random.between(0, u64::from(u32::MAX));
        let weights = kinds.map(|(kind, weight)| {
            let is_staple = matches!(
                kind,
                StepKind::Apply | StepKind::Wait | StepKind::Activate | StepKind::Request | StepKind::Grant
            ) || (is_host && matches!(kind, StepKind::SatisfyWait | StepKind::Land));
            let factors = if is_staple { [1, 2, 2, 2, 2, 4, 4, 8] } else { [0, 0, 0, 2, 2, 2, 4, 8] };
            (kind, weight * factors[(mix(salt, kind as u64) % 8) as usize])
        });
        let names = (chooser.allowed.effects.len() + chooser.rules.abilities.len()) as u64;
        Self {
            weights: weights.collect(),
            network,
            actor_count: match mode.emphasis {
                Emphasis::Effects => random.of([1, 2]),
                _ if is_host => random.of([1, 1, 2, 2, 2, 2, 2, 2, 3, 4]),
                _ => random.of([1, 1, 1, 2, 2, 2, 3, 4]),
            },
            prelude: random.of(if mode.clients == Clients::Always { [1, 2, 3, 5] } else { [2, 3, 5, 8] }),
            switch_rarity: random.of([16, 6, 3, 1]),
            burst: random.of([12, 6, 3]),
            self_target_rarity: if is_host { random.of([1, 3, 3, 8]) } else { 1 },
            has_long_waits: is_host && random.one_in(24),
            tagging: if is_host { random.of([2, 2, 3, 8]) } else { 6 },
            aim: (!chooser.related.is_empty() && random.one_in(3)).then(|| random.below(chooser.related.len())),
            rarity: random.of([1, 2, 2, (names / 4).max(1)]),
            salt,
        }
    }

    /// Returns this case's weight for a name. It is never 0, since an unfavoured name may be the only usable one.
    pub fn favour(&self, chooser: &Chooser, name: &str) -> u32 {
        let hash = mix(hash_text(self.salt, name), 0);
        let liking = [16, 32, 32, 64][(hash % 4) as usize];
        match self.aim {
            Some(aim) if chooser.related[aim].contains(name) => 16 * liking,
            _ if (hash >> 8).is_multiple_of(self.rarity) => liking,
            _ => 1,
        }
    }
}

/// Lists the kinds of step that the rules and the mode allow, with their usual weights.
fn possible_step_kinds(chooser: &Chooser, network: NetworkStyle) -> impl Iterator<Item = (StepKind, u32)> {
    let (rules, allowed) = (&chooser.rules, &chooser.allowed);
    let wide = chooser.mode.scope != StepScope::Host;
    let (effects, abilities) = (!allowed.effects.is_empty(), !rules.abilities.is_empty());
    let online = network != NetworkStyle::Absent;
    let (for_effects, for_abilities) = match chooser.mode.emphasis {
        Emphasis::Mixed => (2, 2),
        Emphasis::Effects => (6, 1),
        Emphasis::Abilities => (1, 3),
    };
    // With clients, most requests come from them, so the host's get less weight.
    let by_host = if online { 1 } else { for_abilities };
    let has_globals = effects || abilities || !allowed.ability_sets.is_empty();
    [
        (StepKind::Apply, 12 * for_effects, effects),
        (StepKind::Wait, if online { 30 } else { 12 + 2 * for_effects }, true),
        (StepKind::Activate, 10 * by_host, abilities),
        (StepKind::SatisfyWait, 14 * by_host, abilities),
        (StepKind::RepeatRecent, 3, true),
        (StepKind::Remove, 2 * for_effects, effects),
        (StepKind::Tag, 5, !allowed.loose_tags.is_empty()),
        (StepKind::Set, 4, !allowed.writable.is_empty()),
        (StepKind::Spawn, 1, true),
        (StepKind::Despawn, 1, true),
        (StepKind::Grant, 2 * for_abilities, !allowed.abilities.is_empty()),
        (StepKind::Give, 3, !allowed.ability_sets.is_empty()),
        (StepKind::Take, 2, !allowed.ability_sets.is_empty() || (wide && abilities)),
        (StepKind::Cancel, by_host, abilities),
        (StepKind::Press, 4 * by_host, abilities),
        (StepKind::Release, 2 * by_host, abilities),
        (StepKind::Event, 4 * by_host, !allowed.events.is_empty()),
        (StepKind::Land, 10, abilities),
        (StepKind::Drop, 2, abilities),
        (StepKind::Feature, 2, !rules.features.is_empty()),
        (StepKind::Experience, 1, !rules.experiences.is_empty()),
        (StepKind::Attach, 1, wide && !rules.attribute_sets.is_empty()),
        (StepKind::Detach, 1, wide && !rules.attribute_sets.is_empty()),
        (StepKind::Level, 2, wide && !rules.levels.is_empty()),
        (StepKind::Spec, 2, wide && effects),
        (StepKind::ApplySpec, 3 * for_effects, wide && effects),
        (StepKind::DropSpec, 1, wide && effects),
        (StepKind::RemoveSelected, for_effects, wide && effects),
        (StepKind::At, 1, wide),
        (StepKind::Global, 1, wide && has_globals),
        (StepKind::Until, 1, wide),
        (StepKind::TimeScale, 2, chooser.mode.scales_time),
        (StepKind::Inspect, 1, wide && !allowed.writable.is_empty()),
        (StepKind::Join, 3, online),
        (StepKind::Leave, 1, online),
        (StepKind::Request, 50, online),
        (StepKind::Sync, 2, online),
        (StepKind::ForceRejection, 60, online),
        (StepKind::Change, 2 + for_effects, wide),
        (StepKind::Relevant, 6, wide && online),
    ]
    .into_iter()
    .filter_map(|(kind, weight, possible)| possible.then_some((kind, weight)))
}
