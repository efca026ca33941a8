//! The character of one case: the kinds of step and the names that it favours, so that rare ones meet.

use super::{Chooser, Clients, Emphasis, Scope, dice::Dice};

/// A way to choose the next step.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Move {
    Apply,
    Wait,
    Activate,
    /// Whatever a running ability waits for.
    Answer,
    /// The last few steps, again.
    Again,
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
    /// A host command that makes the server reject the request on its way.
    Spoil,
}

/// What a case does with clients.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Network {
    Absent,
    /// NET-9's conditions hold as far as steps can make them: a steady link, and a host that only waits.
    Quiet,
    Rough,
}

pub(super) struct Style {
    pub weights: Vec<(Move, u32)>,
    pub network: Network,
    /// How many actors the case opens with.
    pub cast: usize,
    /// How many steps come before the first client.
    pub prelude: usize,
    /// One step in this many turns to another actor.
    pub loyalty: usize,
    /// One application in this many is repeated.
    pub burst: usize,
    /// One target or source in this many may be the actor itself.
    pub rivalry: usize,
    /// Whether a host's waits are often long, so that what creeps shows.
    pub is_patient: bool,
    /// One spec in this many gets an extra tag, and one in this many of those another.
    pub tagging: usize,
    /// The place among the chooser's suspects of those that it dwells on.
    aim: Option<usize>,
    /// One name in this many is in favour.
    rarity: u64,
    salt: u64,
}

impl Style {
    pub fn draw(chooser: &Chooser, dice: &mut Dice) -> Self {
        let mode = chooser.mode;
        let is_host = mode.scope == Scope::Host;
        let can_request = !chooser.rules.abilities.is_empty();
        let network = match mode.clients {
            Clients::Never => Network::Absent,
            Clients::Sometimes if !can_request || !dice.one_in(if is_host { 8 } else { 5 }) => Network::Absent,
            _ if !mode.uniform && dice.one_in(if mode.scope == Scope::Host { 3 } else { 8 }) => Network::Quiet,
            _ => Network::Rough,
        };
        let moves = possible_moves(chooser, network);
        if mode.uniform {
            let weights = moves.filter(|(kind, _)| !matches!(kind, Move::Answer | Move::Again | Move::Spoil));
            let weights = weights.map(|(kind, _)| (kind, 1)).collect();
            return Self {
                weights,
                network,
                cast: 1,
                prelude: 0,
                loyalty: 1,
                burst: 0,
                rivalry: 1,
                is_patient: false,
                tagging: if is_host { 3 } else { 6 },
                aim: None,
                rarity: 1,
                salt: 0,
            };
        }
        let salt = dice.between(0, u64::from(u32::MAX));
        let weights = moves.map(|(kind, weight)| {
            let is_staple = matches!(kind, Move::Apply | Move::Wait | Move::Activate | Move::Request | Move::Grant)
                || (is_host && matches!(kind, Move::Answer | Move::Land));
            let factors = if is_staple { [1, 2, 2, 2, 2, 4, 4, 8] } else { [0, 0, 0, 2, 2, 2, 4, 8] };
            (kind, weight * factors[(mix(salt, kind as u64) % 8) as usize])
        });
        let names = (chooser.menu.effects.len() + chooser.rules.abilities.len()) as u64;
        Self {
            weights: weights.collect(),
            network,
            cast: match mode.emphasis {
                Emphasis::Effects => dice.of([1, 2]),
                _ if is_host => dice.of([1, 1, 2, 2, 2, 2, 2, 2, 3, 4]),
                _ => dice.of([1, 1, 1, 2, 2, 2, 3, 4]),
            },
            prelude: dice.of(if mode.clients == Clients::Always { [1, 2, 3, 5] } else { [2, 3, 5, 8] }),
            loyalty: dice.of([16, 6, 3, 1]),
            burst: dice.of([12, 6, 3]),
            rivalry: if is_host { dice.of([1, 3, 3, 8]) } else { 1 },
            is_patient: is_host && dice.one_in(24),
            tagging: if is_host { dice.of([2, 2, 3, 8]) } else { 6 },
            aim: (!chooser.suspects.is_empty() && dice.one_in(3)).then(|| dice.below(chooser.suspects.len())),
            rarity: dice.of([1, 2, 2, (names / 4).max(1)]),
            salt,
        }
    }

    /// How much this case likes a name. Never 0, since a name out of favour may be the only one that can be used.
    pub fn favour(&self, chooser: &Chooser, name: &str) -> u32 {
        let hash = name.bytes().fold(self.salt, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3));
        let hash = mix(hash, 0);
        let liking = [16, 32, 32, 64][(hash % 4) as usize];
        match self.aim {
            Some(aim) if chooser.suspects[aim].contains(name) => 16 * liking,
            _ if (hash >> 8).is_multiple_of(self.rarity) => liking,
            _ => 1,
        }
    }
}

/// The finalizer of SplitMix64.
pub(crate) fn mix(a: u64, b: u64) -> u64 {
    let mut z = a.wrapping_add(b.wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15));
    z = (z ^ (z >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    z = (z ^ (z >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    z ^ (z >> 31)
}

/// The moves that the rules and the mode allow, with their usual weights.
fn possible_moves(chooser: &Chooser, network: Network) -> impl Iterator<Item = (Move, u32)> {
    let (rules, menu) = (&chooser.rules, &chooser.menu);
    let wide = chooser.mode.scope != Scope::Host;
    let (effects, abilities) = (!menu.effects.is_empty(), !rules.abilities.is_empty());
    let online = network != Network::Absent;
    let (for_effects, for_abilities) = match chooser.mode.emphasis {
        Emphasis::Mixed => (2, 2),
        Emphasis::Effects => (6, 1),
        Emphasis::Abilities => (1, 3),
    };
    // With clients it is they who use abilities.
    let by_host = if online { 1 } else { for_abilities };
    let has_globals = effects || abilities || !menu.ability_sets.is_empty();
    [
        (Move::Apply, 12 * for_effects, effects),
        (Move::Wait, if online { 30 } else { 12 + 2 * for_effects }, true),
        (Move::Activate, 10 * by_host, abilities),
        (Move::Answer, 14 * by_host, abilities),
        (Move::Again, 3, true),
        (Move::Remove, 2 * for_effects, effects),
        (Move::Tag, 5, !menu.loose_tags.is_empty()),
        (Move::Set, 4, !menu.writable.is_empty()),
        (Move::Spawn, 1, true),
        (Move::Despawn, 1, true),
        (Move::Grant, 2 * for_abilities, !menu.abilities.is_empty()),
        (Move::Give, 3, !menu.ability_sets.is_empty()),
        (Move::Take, 2, !menu.ability_sets.is_empty() || (wide && abilities)),
        (Move::Cancel, by_host, abilities),
        (Move::Press, 4 * by_host, abilities),
        (Move::Release, 2 * by_host, abilities),
        (Move::Event, 4 * by_host, !menu.events.is_empty()),
        (Move::Land, 10, abilities),
        (Move::Drop, 2, abilities),
        (Move::Feature, 2, !rules.features.is_empty()),
        (Move::Experience, 1, !rules.experiences.is_empty()),
        (Move::Attach, 1, wide && !rules.attribute_sets.is_empty()),
        (Move::Detach, 1, wide && !rules.attribute_sets.is_empty()),
        (Move::Level, 2, wide && !rules.levels.is_empty()),
        (Move::Spec, 2, wide && effects),
        (Move::ApplySpec, 3 * for_effects, wide && effects),
        (Move::DropSpec, 1, wide && effects),
        (Move::RemoveSelected, for_effects, wide && effects),
        (Move::At, 1, wide),
        (Move::Global, 1, wide && has_globals),
        (Move::Until, 1, wide),
        (Move::Inspect, 1, wide && !menu.writable.is_empty()),
        (Move::Join, 3, online),
        (Move::Leave, 1, online),
        (Move::Request, 50, online),
        (Move::Sync, 2, online),
        (Move::Spoil, 60, online),
    ]
    .into_iter()
    .filter_map(|(kind, weight, possible)| possible.then_some((kind, weight)))
}
