//! Plays and stops an actor's montage (ABIL-6, ABIL-15).

use super::ResumeTrigger;
use crate::steps::Step;
use crate::timer::Timer;
use crate::world::Handle;
use gas_schema::{ActorNumber, Happening, Micros, Name, WaitState};

#[derive(Clone, Debug)]
pub(crate) struct Montage {
    pub name: Name,
    /// This running ability plays the montage.
    pub run: Handle,
    pub end: Timer,
}

impl Step<'_> {
    /// ABIL-6: playing stops the old montage, cancels the ability that waits for it, then starts the new montage.
    pub(crate) fn play(&mut self, run: Handle, name: &Name, length: Micros) {
        // ABIL-15: while the montage of an ability that is not cancellable plays, another's `play` does nothing.
        let player = self.world[run.actor].montage.as_ref().and_then(|montage| self.world.run(montage.run));
        if player.is_some_and(|player| player.handle != run && !self.rules.abilities[player.ability].cancellable) {
            return;
        }
        if let Some(waiting) = self.stop_montage(run.actor) {
            self.cancel(waiting);
        }
        self.world[run.actor].montage =
            Some(Montage { name: name.clone(), run, end: self.timer(run.actor, 1.0, length) });
        self.trace(run.actor, Happening::Montage { name: name.clone(), playing: true });
    }

    /// ABIL-6: a montage's timer stops the montage, then resumes the ability if that was waiting for the end.
    pub(crate) fn end_montage(&mut self, run: Handle) {
        if let Some(waiting) = self.stop_montage(run.actor) {
            self.resume(waiting, ResumeTrigger::Other);
        }
    }

    /// Stops an actor's montage, if it has one, and gives the ability that waits for it.
    pub(super) fn stop_montage(&mut self, actor: ActorNumber) -> Option<Handle> {
        let Montage { name, run, .. } = self.world[actor].montage.take()?;
        self.trace(actor, Happening::Montage { name, playing: false });
        self.world.run(run)?.waits_for(&WaitState::Montage).then_some(run)
    }

    pub(super) fn montage_of(&self, run: Handle) -> Option<&Montage> {
        self.world[run.actor].montage.as_ref().filter(|montage| montage.run == run)
    }
}
