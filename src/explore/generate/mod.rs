//! Turns bytes into rules, and into cases played on them.
//!
//! proptest, libFuzzer and `gas check` only supply the bytes. Any bytes will do, and none give the smallest case.

mod ability;
mod allowed_reads;
mod attribute;
mod builder;
mod byte_choices;
mod case;
mod coverage;
mod effect;
mod formula;
mod kit;
mod native;
mod rule_uses;
mod script;
pub mod strategy;
mod swarm;
mod values;

pub use case::{Case, case, case_with, options};

pub(crate) use byte_choices::RuleChoiceBytes;

use arbitrary::Unstructured;
use gas_schema::RuleSet;
use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};
use std::fmt;

/// How many bytes [`bytes`] gives: more than the largest case uses.
const CASE_BYTES: usize = 4096;

/// The part of the semantics that generated cases concentrate on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Focus {
    /// Any other focus except [`Focus::Loose`], chosen for each case.
    Everything,
    /// Many lasting modifiers on few attributes.
    Aggregator,
    /// Effects that stack, under every policy.
    Stacking,
    /// Executed and lasting modifiers on the same attributes, with and without bounds and hooks.
    BaseAndCurrent,
    /// All that attributes and effects can do.
    Effects,
    /// Attributes and effects, with abilities, events and ability sets.
    Abilities,
    /// Abilities and all that they use, with clients over a bad network.
    Prediction,
    /// Rules that may be invalid, and steps with stale handles.
    Loose,
}

impl Focus {
    /// Every focus.
    pub const ALL: &[Self] = &[
        Self::Everything,
        Self::Aggregator,
        Self::Stacking,
        Self::BaseAndCurrent,
        Self::Effects,
        Self::Abilities,
        Self::Prediction,
        Self::Loose,
    ];

    /// Its name, which is also that of its fuzz target if it has one.
    pub fn name(self) -> &'static str {
        match self {
            Self::Everything => "everything",
            Self::Aggregator => "aggregator",
            Self::Stacking => "stacking",
            Self::BaseAndCurrent => "base-and-current",
            Self::Effects => "effects",
            Self::Abilities => "abilities",
            Self::Prediction => "prediction",
            Self::Loose => "loose",
        }
    }

    fn has_clients(self) -> bool {
        self == Self::Prediction
    }

    /// Resolves [`Focus::Everything`] to the focus of one case.
    fn narrow(self, bytes: &mut Unstructured) -> Self {
        use Focus::{Abilities, Aggregator, BaseAndCurrent as Base, Effects, Prediction, Stacking};
        let mix = [Effects, Effects, Effects, Aggregator, Stacking, Base, Abilities, Abilities, Abilities, Prediction];
        match self {
            Self::Everything => byte_choices::RuleChoiceBytes::new(bytes).pick(&mix),
            narrow => narrow,
        }
    }
}

impl fmt::Display for Focus {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// Rules made from the bytes. They are valid, unless the focus is [`Focus::Loose`].
pub fn rules(bytes: &mut Unstructured, focus: Focus) -> RuleSet {
    let focus = focus.narrow(bytes);
    builder::RuleGenerator::new(byte_choices::RuleChoiceBytes::new(bytes), focus, Spread::Swarm).build()
}

/// How features and steps are spread over cases.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Spread {
    /// Each case has a few features, and steps that suit its state.
    Swarm,
    /// Each case has every feature, and any step is as likely as another: the baseline for measuring.
    Uniform,
}

/// The bytes of one case of a seeded run.
pub fn bytes(seed: u64, case: u64) -> Vec<u8> {
    first_bytes(seed, case, CASE_BYTES)
}

pub(crate) fn first_bytes(seed: u64, case: u64, count: usize) -> Vec<u8> {
    let mut key = [0; 32];
    key[..8].copy_from_slice(&seed.to_le_bytes());
    let mut stream = ChaCha8Rng::from_seed(key);
    stream.set_stream(case);
    let mut bytes = vec![0; count];
    stream.fill_bytes(&mut bytes);
    bytes
}
