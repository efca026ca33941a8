//! ABIL-6, ABIL-7 and ABIL-9: running an ability's script, its waits and its montage.

use super::eval::{Frame, Noise};
use super::script::{Entry, Halt, Owner, Script};
use super::{Checks, Reader, Sim};
use crate::event::{EventKind, Point, Subject};
use crate::id::*;
use crate::num::{self, NEVER, Time};
use crate::rules::{AfterWait, Awaited, Code};
use crate::state::{AbilityData, MontageData, RunData, Trigger, WaitTimes};

/// What resumes an ability.
#[derive(Clone, Copy)]
pub(super) enum Waker<'a> {
    Press,
    Event(TagId, &'a Trigger),
    Other,
}

impl Script<'_> {
    pub fn run(&self) -> Option<Serial> {
        match self.owner {
            Owner::Ability { run, .. } => Some(run),
            Owner::Hook(_) | Owner::Execution(..) => None,
        }
    }
}

/// ABIL-9: the waits that can be over before they start.
fn is_over(wait: &Awaited, kit: &AbilityData, run: &RunData) -> bool {
    match wait {
        Awaited::Montage => kit.montage.is_none_or(|montage| montage.run != run.serial),
        Awaited::Release => !kit.grant(run.grant).is_some_and(|grant| kit.is_down(grant)),
        _ => false,
    }
}

/// The waits of one ability, with what they read.
struct Waiting<'a> {
    waits: &'a [Awaited],
    run: &'a RunData,
    frame: &'a Frame<'a>,
    locals: &'a [f32],
}

impl Reader<'_> {
    /// ABIL-9
    fn first_due(self, Waiting { waits, run, frame, locals }: Waiting, waker: Waker) -> usize {
        let (kit, now) = (self.state.actors[frame.bare.slot()].kit(), self.state.now);
        let is_due = |(place, wait): (usize, &Awaited)| match wait {
            Awaited::Montage => is_over(wait, kit, run) || kit.montage.is_some_and(|montage| montage.end.due <= now),
            Awaited::Release => is_over(wait, kit, run),
            Awaited::Time(_) => run.times.get(place).is_some_and(|&due| due <= now),
            Awaited::Press => matches!(waker, Waker::Press),
            Awaited::Event(wanted) => matches!(waker, Waker::Event(tag, _) if self.rules.tags.matches(tag, *wanted)),
            Awaited::Until(condition) => self.formula(condition, frame, locals, &mut Noise::default()) != 0.0,
        };
        waits.iter().enumerate().position(is_due).unwrap_or(0)
    }

    fn frame_of<'r>(self, actor: Actor, run: &'r RunData) -> Frame<'r> {
        Frame::of_ability(actor, self.state.actors[actor.slot()].kit().level_of(run), &run.trigger, run.started)
    }
}

impl Sim<'_> {
    fn run_mut(&mut self, actor: Actor, run: Serial) -> Option<&mut RunData> {
        let kit = self.actor_mut(actor).kit_mut();
        kit.run_place(run).map(|place| &mut kit.running[place])
    }

    /// Runs the script of the ability at `place` until it waits or ends.
    pub(super) fn run_ability(&mut self, actor: Actor, place: usize, entry: Entry) {
        let kit = self.actor_mut(actor).kit_mut();
        let level = kit.level_of(&kit.running[place]);
        let run = &mut kit.running[place];
        // Nothing reads these in the world while the script runs, and only the script can end it.
        let (trigger, mut locals) = (std::mem::take(&mut run.trigger), std::mem::take(&mut run.locals));
        let (serial, ability, frame) =
            (run.serial, run.ability, Frame::of_ability(actor, level, &trigger, run.started));
        let script =
            Script { frame: &frame, owner: Owner::Ability { ability, run: serial, targets: &trigger.targets } };
        let halt = self.run(&self.rules.ability(ability).script, script, &mut locals, entry).err();
        if let Some(run) = self.run_mut(actor, serial) {
            (run.trigger, run.locals) = (trigger, locals);
        }
        if halt != Some(Halt::Waiting) {
            self.end_ability(actor, serial, halt.unwrap_or(Halt::Stopped));
        }
    }

    /// Gives the place of a wait that need not wait, or halts the script.
    pub(super) fn start_wait(
        &mut self,
        code: &Code,
        site: usize,
        script: Script,
        locals: &[f32],
    ) -> Result<usize, Halt> {
        let (frame, waits, now) = (script.frame, &code.sites[site].waits, self.state.now);
        let due = |wait: &Awaited| match wait {
            Awaited::Time(seconds) => {
                now.saturating_add(num::interval(self.compute_with(seconds, frame, locals, script.subject())))
            }
            _ => NEVER,
        };
        let times: WaitTimes = waits.iter().map(due).collect();
        let kit = self.actor(frame.bare).kit();
        let Some(place) = script.run().and_then(|run| kit.run_place(run)) else { return Ok(0) };
        let run = &kit.running[place];
        if waits.iter().any(|wait| is_over(wait, kit, run)) {
            return Ok(self.reader().first_due(Waiting { waits, run, frame, locals }, Waker::Other));
        }
        let timer = self.set_timer(frame.bare, times.iter().copied().min().unwrap_or(NEVER));
        let run = &mut self.actor_mut(frame.bare).kit_mut().running[place];
        (run.site, run.times, run.origin) = (Some(site), times, timer.origin);
        self.flag(frame.bare, Checks::UNTIL);
        Err(Halt::Waiting)
    }

    /// A view never resumes a server ability (NET-7).
    pub(super) fn resume(&mut self, actor: Actor, place: usize, waker: Waker) {
        let (rules, reader) = (self.rules, self.reader());
        let run = &self.actor(actor).kit().running[place];
        let def = rules.ability(run.ability);
        let Some(site) = run.site.map(|site| &def.script.sites[site]).filter(|_| !self.leaves_to_server(def.net))
        else {
            return;
        };
        let waiting = Waiting { waits: &site.waits, run, frame: &reader.frame_of(actor, run), locals: &run.locals };
        let over = reader.first_due(waiting, waker);
        self.trace(actor, Point::Resumed(run.ability, over));
        self.touch(actor);
        if let Waker::Event(_, trigger) = waker {
            self.take_over(actor, place, trigger);
        }
        let run = &mut self.actor_mut(actor).kit_mut().running[place];
        run.site = None;
        run.times.clear();
        site.store(over, &mut run.locals);
        let woken = match site.after {
            AfterWait::Call(wait) => Some((wait, over)),
            AfterWait::Store(_) => None,
        };
        self.opened(|sim| sim.run_ability(actor, place, Entry { op: site.resume, woken }));
    }

    /// ABIL-7
    pub(super) fn take_over(&mut self, actor: Actor, place: usize, trigger: &Trigger) {
        let (rules, kit) = (self.rules, self.actor_mut(actor).kit_mut());
        let source_object = kit.grant(kit.running[place].grant).and_then(|grant| grant.source);
        let run = &mut kit.running[place];
        let old = run.references(rules, actor);
        run.trigger.clone_from(trigger);
        let context = &mut run.trigger.carried.context;
        context.causer = context.causer.or(source_object);
        run.references(rules, actor).for_each(|reference| self.state.retain(reference));
        old.for_each(|reference| self.release_reference(reference));
    }

    /// STEP-1.6
    pub(super) fn resume_fulfilled(&mut self, actor: Actor) -> bool {
        let (rules, reader) = (self.rules, self.reader());
        let is_fulfilled = |run: &RunData| {
            let holds = |wait: &Awaited| match wait {
                Awaited::Until(condition) => {
                    reader.formula(condition, &reader.frame_of(actor, run), &run.locals, &mut Noise::default()) != 0.0
                }
                _ => false,
            };
            !self.leaves_to_server(rules.ability(run.ability).net) && run.waits(rules).iter().any(holds)
        };
        let running = &self.actor(actor).kit().running;
        let Some(place) = running.iter().position(is_fulfilled) else { return false };
        let (serial, subject) = (running[place].serial, Subject::Ability(running[place].ability));
        if self.pay(actor, subject) {
            self.resume(actor, place, Waker::Other);
        } else {
            self.end_ability(actor, serial, Halt::Cancelled);
        }
        true
    }

    /// ABIL-5
    pub(super) fn hold(&mut self, script: Script, handle: EffectHandle) {
        let (actor, Some(serial)) = (script.frame.bare, script.run()) else { return };
        let Some(mut holds) = self.run_mut(actor, serial).map(|run| std::mem::take(&mut run.holds)) else { return };
        // An ability that holds in a loop would otherwise remember every effect that has gone.
        if holds.len() == holds.capacity() {
            holds.retain(|held| self.state.effect(*held).is_some());
        }
        holds.push(handle);
        if let Some(run) = self.run_mut(actor, serial) {
            run.holds = holds;
        }
    }

    /// ABIL-6
    pub(super) fn play(&mut self, script: Script, name: MontageId, length: Time) {
        let (actor, Some(run)) = (script.frame.bare, script.run()) else { return };
        if let Some(place) = self.stop_montage(actor) {
            self.end_ability(actor, self.actor(actor).kit().running[place].serial, Halt::Cancelled);
        }
        let end = self.timer_after(actor, length);
        self.actor_mut(actor).kit_mut().montage = Some(MontageData { name, run, end });
        self.emit(actor, EventKind::Montage { name, playing: true });
    }

    pub(super) fn finish_montage(&mut self, actor: Actor) {
        if let Some(place) = self.stop_montage(actor) {
            self.resume(actor, place, Waker::Other);
        }
    }

    /// Gives the place of the ability that waits for the montage.
    pub(super) fn stop_montage(&mut self, actor: Actor) -> Option<usize> {
        let montage = self.actor_mut(actor).kit_mut().montage.take()?;
        self.emit(actor, EventKind::Montage { name: montage.name, playing: false });
        let kit = self.actor(actor).kit();
        let waits_for_it =
            |&place: &usize| kit.running[place].waits(self.rules).iter().any(|wait| matches!(wait, Awaited::Montage));
        kit.run_place(montage.run).filter(waits_for_it)
    }
}
