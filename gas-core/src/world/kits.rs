//! The host's commands on ability sets, globals, features and experiences.

use super::{World, require};
use crate::id::*;
use crate::state::Giver;
use gas_schema::{Command, Refusal, Sign, Token};

impl World {
    /// Gives an ability set: its attribute sets, effects and abilities, under one handle (KIT-1). `source` is the
    /// source object of its grants, such as the weapon that it stands for.
    pub fn give(&mut self, actor: Actor, set: AbilitySetId, source: Option<Token>) -> Result<GiftHandle, Refusal> {
        self.check(actor, set)?;
        self.record(|writer| writer.give(actor, set, source));
        self.act(|sim| sim.give(actor, Global::AbilitySet(set), Giver::Host, source))
    }

    /// Takes back what [`Self::give`] gave.
    pub fn take(&mut self, handle: GiftHandle) -> Result<(), Refusal> {
        self.alive(handle.actor)?;
        self.record(|writer| Some(Command::Take { label: writer.gift_label(handle) }));
        self.step(|sim| sim.take_back(handle.actor, |gift| gift.serial == handle.serial))
    }

    /// Gives something to every actor, and to each that spawns later (KIT-2).
    pub fn add_global(&mut self, global: Global) -> Result<(), Refusal> {
        self.switch_global(global, Sign::Plus)
    }

    /// Withdraws a global from every actor.
    pub fn remove_global(&mut self, global: Global) -> Result<(), Refusal> {
        self.switch_global(global, Sign::Minus)
    }

    fn switch_global(&mut self, global: Global, sign: Sign) -> Result<(), Refusal> {
        require(match global {
            Global::Effect(effect) => self.rules.knows(effect),
            Global::Ability(ability) => self.rules.knows(ability),
            Global::AbilitySet(set) => self.rules.knows(set),
        })?;
        self.record(|writer| Some(Command::Global(sign, writer.global(global))));
        self.sim().switch_global(global, sign);
        Ok(())
    }

    /// Activates a feature, which gives ability sets to the actors of its archetypes (KIT-3).
    pub fn activate_feature(&mut self, feature: FeatureId) -> Result<(), Refusal> {
        self.switch_feature(feature, Sign::Plus)
    }

    /// Deactivates a feature, and takes back what it gave.
    pub fn deactivate_feature(&mut self, feature: FeatureId) -> Result<(), Refusal> {
        self.switch_feature(feature, Sign::Minus)
    }

    fn switch_feature(&mut self, feature: FeatureId, sign: Sign) -> Result<(), Refusal> {
        require(self.rules.knows(feature))?;
        self.record(|writer| Some(Command::Feature(sign, writer.name(feature))));
        self.sim().switch_feature(feature, sign);
        Ok(())
    }

    /// Changes to an experience: its default archetype and its features (KIT-3).
    pub fn set_experience(&mut self, experience: ExperienceId) -> Result<(), Refusal> {
        require(self.rules.knows(experience))?;
        self.record(|writer| Some(Command::Experience(writer.name(experience))));
        self.sim().set_experience(experience);
        Ok(())
    }
}
