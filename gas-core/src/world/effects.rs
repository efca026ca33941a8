//! The host's commands that make specs, and apply and remove effects.

use super::{World, require};
use crate::command::Application;
use crate::event::Subject;
use crate::id::*;
use crate::rules::Selector;
use crate::sim::{Applied, AppliedBy, Simulation};
use crate::state::{Reference, Spec};
use gas_schema::{Command, PlaceAction, Refusal};

impl World {
    /// Applies an effect (FX-1, FX-2). Gives the lasting effect that it added or restacked.
    #[inline(always)]
    pub fn apply(
        &mut self,
        application: impl Into<Application>,
        target: Actor,
    ) -> Result<Option<EffectHandle>, Refusal> {
        Ok(self.apply_application(application.into(), target)?.handle(target))
    }

    fn apply_application(&mut self, mut application: Application, target: Actor) -> Result<Applied, Refusal> {
        let source = application.source.unwrap_or(target);
        self.admit(&mut application, source)?;
        self.alive(target)?;
        self.record(|writer| Some(writer.apply(&application, source, target)));
        let mut sim = self.sim();
        let spec = sim.make_host_spec(&application, source);
        let applied = sim.apply(spec, target, AppliedBy::Other);
        sim.conclude(applied)
    }

    /// Checks what the host gave, and makes its numbers finite (NUM-2).
    #[inline(always)]
    fn admit(&mut self, application: &mut Application, source: Actor) -> Result<(), Refusal> {
        require(self.knows_carried(&application.carried))?;
        self.check(source, application.effect)?;
        for (_, value) in &mut application.carried.callers {
            *value = self.sim().finite(source, *value, Subject::Host);
        }
        application.level = self.sim().finite(source, application.level, Subject::Host);
        if application.added.is_empty() { Ok(()) } else { self.admit_modifiers(application, source) }
    }

    fn admit_modifiers(&mut self, application: &mut Application, source: Actor) -> Result<(), Refusal> {
        require(application.added.iter().all(|added| self.rules.knows(added.attribute)))?;
        if self.rules.compiled().effect(application.effect).modifiers.len() + application.added.len()
            > usize::from(u16::MAX)
        {
            return Err(Refusal::Full);
        }
        for added in &mut application.added {
            added.magnitude = self.sim().finite(source, added.magnitude, Subject::Host);
        }
        Ok(())
    }

    /// Makes a spec, with its source's tags and snapshots as they are now, to apply later and any number of times
    /// (SPEC-1). It needs a source, from [`EffectId::from`], and is kept until [`Self::drop_spec`].
    pub fn make_spec(&mut self, mut application: Application) -> Result<SpecHandle, Refusal> {
        let source = application.source.ok_or(Refusal::NoActor)?;
        self.admit(&mut application, source)?;
        let handle = SpecHandle(self.state.last_spec.advance());
        self.record(|writer| Some(writer.spec(&application, source, handle)));
        self.act(|sim| {
            let spec = sim.make_host_spec(&application, source);
            sim.state.retain(Reference::unwatched(source));
            sim.state.specs.insert(handle.0, spec);
            handle
        })
    }

    /// Applies a spec from [`Self::make_spec`].
    pub fn apply_spec(&mut self, handle: SpecHandle, target: Actor) -> Result<Option<EffectHandle>, Refusal> {
        let spec: Spec = self.state.specs.get(&handle.0).ok_or(Refusal::NoEffect)?.clone();
        self.alive(target)?;
        self.record(|writer| {
            Some(Command::ApplySpec { spec: writer.spec_label(handle), target: writer.actor(target), label: None })
        });
        self.step(|sim| apply_made(sim, spec, target))
    }

    /// Drops a spec from [`Self::make_spec`].
    pub fn drop_spec(&mut self, handle: SpecHandle) -> Result<(), Refusal> {
        let spec = self.state.specs.remove(&handle.0).ok_or(Refusal::NoEffect)?;
        self.record(|writer| Some(Command::DropSpec { label: writer.spec_label(handle) }));
        self.act(|sim| sim.release_reference(Reference::unwatched(spec.source)))
    }

    /// Removes an effect with all its stacks (FX-5).
    #[inline]
    pub fn remove(&mut self, handle: EffectHandle) -> Result<(), Refusal> {
        self.remove_stacks(handle, u32::MAX)
    }

    /// Removes some of an effect's stacks, and the effect with the last (STACK-6).
    pub fn remove_stacks(&mut self, handle: EffectHandle, stacks: u32) -> Result<(), Refusal> {
        let place = self.effect_place(handle)?;
        let action = || PlaceAction::Remove { stacks: (stacks != u32::MAX).then_some(stacks) };
        self.record(|writer| (stacks > 0).then(|| writer.at(handle.actor, place, action())));
        self.act(|sim| sim.remove_stacks(handle.actor, place, stacks))
    }

    /// Removes all of an actor's effects that a selector selects, oldest first.
    pub fn remove_selected(&mut self, actor: Actor, selector: &Selector) -> Result<(), Refusal> {
        self.alive(actor)?;
        self.record(|writer| {
            Some(Command::RemoveSelected { selector: selector.source.clone(), actor: writer.actor(actor) })
        });
        self.act(|sim| sim.remove_all_selected(actor, &selector.selection))
    }

    /// Applies a spec that an ability launched. That uses it up, even if it is refused (ABIL-10).
    pub fn land(&mut self, handle: LaunchHandle, target: Actor) -> Result<Option<EffectHandle>, Refusal> {
        let (place, is_alive) = (self.launch_place(handle)?, self.alive(target));
        self.record(|writer| {
            let action =
                if is_alive.is_ok() { PlaceAction::Land { target: writer.actor(target) } } else { PlaceAction::Drop };
            Some(writer.at(handle.actor, place, action))
        });
        self.step(|sim| {
            let spec = sim.take_launched(handle.actor, place);
            is_alive?;
            apply_made(sim, spec, target)
        })
    }

    /// Uses up a launched spec that hit nothing.
    pub fn drop_launch(&mut self, handle: LaunchHandle) -> Result<(), Refusal> {
        let place = self.launch_place(handle)?;
        self.record(|writer| Some(writer.at(handle.actor, place, PlaceAction::Drop)));
        self.act(|sim| drop(sim.take_launched(handle.actor, place)))
    }

    /// The place of an effect that the host can act on.
    #[inline(always)]
    pub(super) fn effect_place(&self, EffectHandle { actor, serial }: EffectHandle) -> Result<usize, Refusal> {
        self.state
            .simulated(actor)
            .and_then(|data| data.effect_place(self.aliases.stored(actor, serial)))
            .ok_or(Refusal::NoEffect)
    }

    pub(super) fn launch_place(&self, handle: LaunchHandle) -> Result<usize, Refusal> {
        self.state
            .get(handle.actor)
            .and_then(|data| data.kit().launch_place(self.aliases.stored(handle.actor, handle.serial)))
            .ok_or(Refusal::NoEffect)
    }
}

fn apply_made(sim: &mut Simulation, spec: Spec, target: Actor) -> Result<Option<EffectHandle>, Refusal> {
    Ok(sim.apply(spec, target, AppliedBy::Other)?.handle(target))
}
