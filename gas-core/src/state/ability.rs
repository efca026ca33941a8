//! The ability state of an actor: grants, running abilities, montage, inputs, launched specs and ability sets.

use super::{Carried, Reference, RequestOrigin, Spec, Timer, clone_by_field, copy_items};
use crate::id::*;
use crate::numbers::Time;
use crate::rules::{CompiledRules, WaitDef};
use gas_schema::{AbilityRemoval, Token};
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

pub(crate) type Targets = SmallVec<[Actor; 2]>;
pub(crate) type Locals = SmallVec<[f32; 16]>;
pub(crate) type WaitTimes = SmallVec<[Time; 2]>;

/// Identifies one entry in the `abilities` list of an active effect.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct EffectEntry {
    pub effect: Serial,
    pub place: u32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct GrantData {
    pub serial: Serial,
    pub ability: AbilityId,
    pub level: f32,
    pub input: Option<TagId>,
    pub source: Option<Token>,
    /// STEP-1.7: the last noted answer of the ability's `on_tags` query.
    pub noted: bool,
    /// STEP-1.4: the effect entry that made this grant, which is revoked when the effect is gone or off.
    pub by_effect: Option<EffectEntry>,
    /// FX-11: that effect's `ability_removal`, which is needed after the effect has gone.
    pub removal: AbilityRemoval,
}

/// ABIL-7: what an ability takes over from the event or command that starts or resumes it.
#[derive(Debug, Default, PartialEq)]
pub(crate) struct Trigger {
    pub targets: Targets,
    pub magnitude: f32,
    pub carried: Carried,
}

impl Clone for Trigger {
    fn clone(&self) -> Self {
        let mut copy = Self::default();
        copy.clone_from(self);
        copy
    }

    #[inline]
    fn clone_from(&mut self, source: &Self) {
        copy_items(&mut self.targets, &source.targets);
        self.magnitude = source.magnitude;
        self.carried.clone_from(&source.carried);
    }
}

/// A running ability. Between steps it is always waiting.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct RunData {
    pub serial: Serial,
    pub grant: Serial,
    pub ability: AbilityId,
    pub started: Time,
    pub trigger: Trigger,
    /// The index of the wait site that the ability is at, or `None` while its script runs.
    pub site: Option<usize>,
    /// The due time of each of the site's waits, which is `NEVER` unless it is a `time` wait.
    pub times: WaitTimes,
    pub origin: RequestOrigin,
    pub locals: Locals,
    /// ABIL-5: one handle for each stack that the ability holds, in the order taken.
    pub holds: SmallVec<[EffectHandle; 2]>,
}

impl RunData {
    #[inline]
    pub fn new(serial: Serial, grant: &GrantData, started: Time, locals: Locals) -> Self {
        Self {
            serial,
            grant: grant.serial,
            ability: grant.ability,
            started,
            trigger: Trigger::default(),
            site: None,
            times: WaitTimes::new(),
            origin: RequestOrigin::default(),
            locals,
            holds: SmallVec::new(),
        }
    }

    pub fn waits<'a>(&self, rules: &'a CompiledRules) -> &'a [WaitDef] {
        self.site.map_or(&[], |site| &rules.ability(self.ability).script.sites[site].waits)
    }

    pub fn references(&self, rules: &CompiledRules, owner: Actor) -> impl Iterator<Item = Reference> {
        Reference::to_targets(owner, &self.trigger.targets, rules.ability(self.ability).waits_until)
    }
}

/// ABIL-10: a spec that the host has yet to land or drop.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Launch {
    pub serial: Serial,
    pub spec: Spec,
    pub targets: Targets,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct MontageData {
    pub name: MontageId,
    pub run: Serial,
    pub end: Timer,
    pub length: Time,
}

/// Who gave a [`Gift`], and so can take it back.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Giver {
    Host,
    Feature(FeatureId),
    Global(Global),
}

/// KIT-1: records what an ability set or a global added to an actor, so that it can be taken back.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Gift {
    pub serial: Serial,
    pub giver: Giver,
    pub sets: SmallVec<[AttributeSetId; 8]>,
    pub stacks: SmallVec<[Serial; 2]>,
    pub grants: SmallVec<[Serial; 4]>,
}

/// All that an actor has of abilities. The lists of grants, runs, launches and gifts are oldest first.
#[derive(Debug, Default, PartialEq)]
pub(crate) struct AbilityData {
    pub grants: Vec<GrantData>,
    pub running: Vec<RunData>,
    pub montage: Option<MontageData>,
    pub inputs_down: Vec<TagId>,
    /// NET-12: the inputs that a client pressed last. It is kept only under rules in which that matters.
    pub client_inputs: Vec<TagId>,
    pub launched: Vec<Launch>,
    pub gifts: Vec<Gift>,
    /// STEP-5: the entries that were refused as `full`, and count as granted.
    pub refused_grants: Vec<EffectEntry>,
    /// NET-8: the cues that are on, for an actor whose effects a view does not hold.
    pub replicated_cues: Vec<(TagId, u32)>,
}

clone_by_field!(AbilityData: grants, running, montage, inputs_down, client_inputs, launched, gifts, refused_grants, replicated_cues);

pub(crate) static NO_ABILITIES: AbilityData = AbilityData {
    grants: Vec::new(),
    running: Vec::new(),
    montage: None,
    inputs_down: Vec::new(),
    client_inputs: Vec::new(),
    launched: Vec::new(),
    gifts: Vec::new(),
    refused_grants: Vec::new(),
    replicated_cues: Vec::new(),
};

impl AbilityData {
    #[inline]
    pub fn grant(&self, serial: Serial) -> Option<&GrantData> {
        self.grants.binary_search_by_key(&serial, |grant| grant.serial).ok().map(|place| &self.grants[place])
    }

    /// ABIL-1: a command that names an ability means its oldest grant.
    #[inline]
    pub fn oldest_grant(&self, ability: AbilityId) -> Option<&GrantData> {
        self.grants.iter().find(|grant| grant.ability == ability)
    }

    #[inline]
    pub fn run_place(&self, serial: Serial) -> Option<usize> {
        self.running.binary_search_by_key(&serial, |run| run.serial).ok()
    }

    pub fn launch_place(&self, serial: Serial) -> Option<usize> {
        self.launched.binary_search_by_key(&serial, |launch| launch.serial).ok()
    }

    #[inline]
    pub fn level_of(&self, run: &RunData) -> f32 {
        self.grant(run.grant).map_or(1.0, |grant| grant.level)
    }

    pub fn is_running(&self, grant: Serial) -> bool {
        self.running.iter().any(|run| run.grant == grant)
    }

    pub fn is_down(&self, grant: &GrantData) -> bool {
        grant.input.is_some_and(|input| self.inputs_down.contains(&input))
    }
}
