//! Records a host's commands as a scenario that replays the world bit for bit.

use super::World;
use crate::command::{Application, Grant, Request, Spawn};
use crate::id::*;
use crate::numbers::{self, Time};
use crate::rules::{Named, Rules};
use crate::state::{Carried, State};
use gas_schema::{Command, Inputs, Line, Micros, Name, PlaceAction, RequestKind, Scenario, Step, Token};
use std::fmt;

#[derive(Clone, Default)]
pub(super) struct Recorder {
    lines: Vec<Line>,
    /// The time that the recorded lines have reached.
    now: Time,
    pub error: Option<RecordingError>,
}

impl Recorder {
    fn wait_until(&mut self, now: Time) {
        if now > self.now {
            self.lines.push(Step::Wait(Micros(now - self.now)).into());
            self.now = now;
        }
    }
}

/// Why there is no scenario that replays a world.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum RecordingError {
    /// The world did not come from [`World::recorded`].
    NotRecorded,
    /// Its rules were reloaded.
    Reloaded,
    /// A command came, or the recording ends, between two timers of one instant, after [`World::step_toward`].
    BetweenTimers,
    /// A client's press or event passed over an ability with `client_activates = false`, as the host's would not.
    BarredClient,
    /// An actor came into it through [`World::restore_actor`].
    RestoredActor,
}

impl fmt::Display for RecordingError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::NotRecorded => "the world is not recorded: make it with `World::recorded`",
            Self::Reloaded => "the rules were reloaded, which a scenario cannot replay",
            Self::RestoredActor => "a saved actor was restored, which a scenario cannot replay",
            Self::BarredClient => {
                "a client was kept from starting an ability, which a scenario without clients cannot replay"
            }
            Self::BetweenTimers => {
                "the world was left between two timers of one instant, which a scenario cannot replay"
            }
        })
    }
}

impl std::error::Error for RecordingError {}

impl World {
    /// As [`Self::new`], and it writes down every command for [`Self::recording`]. A [`Server`](crate::Server)'s
    /// accepted requests count as commands. Memory grows with each one, and a clone copies them.
    pub fn recorded(rules: &Rules, seed: u64) -> Self {
        Self { recorder: Some(Box::default()), ..Self::new(rules, seed) }
    }

    /// The scenario that replays this world up to now. Its text is a `.gas` file, in which actor `N` is `aN`.
    pub fn recording(&self) -> Result<Scenario, RecordingError> {
        let mut recorder = self.recorder.as_deref().cloned().ok_or(RecordingError::NotRecorded)?;
        if self.state.has_timer_due(self.rules.compiled()) {
            return Err(RecordingError::BetweenTimers);
        } else if self.work.barred_a_client {
            return Err(RecordingError::BarredClient);
        }
        recorder.wait_until(self.state.now);
        let scenario = Scenario { rules: self.rules.source().clone(), seed: self.state.seed, lines: recorder.lines };
        recorder.error.map_or(Ok(scenario), Err)
    }

    /// Notes a command that is about to run. One that can change nothing need not be noted.
    #[inline]
    pub(super) fn record(&mut self, command: impl FnOnce(CommandWriter) -> Option<Command>) {
        if self.recorder.is_some()
            && let Some(command) = command(CommandWriter { rules: &self.rules, state: &self.state })
        {
            self.write_down(command);
        }
    }

    #[cold]
    fn write_down(&mut self, command: Command) {
        let now = self.state.now;
        let timer_is_due = self.state.first_timer(self.rules.compiled(), now).is_some();
        let Some(recorder) = &mut self.recorder else { return };
        recorder.error = recorder.error.or(timer_is_due.then_some(RecordingError::BetweenTimers));
        recorder.wait_until(now);
        recorder.lines.push(Step::Command(command).into());
    }
}

/// Converts commands to a scenario's form, with names and labels in place of ids and handles.
#[derive(Clone, Copy)]
pub(super) struct CommandWriter<'a> {
    rules: &'a Rules,
    pub state: &'a State,
}

fn token(token: Option<Token>) -> Option<Name> {
    token.map(|token| token.0.to_string().as_str().into())
}

impl CommandWriter<'_> {
    pub fn name<T: for<'n> From<&'n str>>(self, id: impl Named) -> T {
        self.rules.name(id).into()
    }

    pub fn actor(self, actor: Actor) -> Name {
        format!("a{}", actor.number()).as_str().into()
    }

    pub fn spec_label(self, handle: SpecHandle) -> Name {
        format!("spec{}", handle.0.0).as_str().into()
    }

    pub fn gift_label(self, handle: GiftHandle) -> Name {
        format!("gift{}_{}", handle.actor.number(), handle.serial.0).as_str().into()
    }

    pub fn group(self, group: LevelGroupId) -> Name {
        if self.rules.knows(group) { self.name(group) } else { "Default".into() }
    }

    pub fn global(self, global: Global) -> gas_schema::Global {
        self.rules.compiled().global_name(global)
    }

    pub fn at(self, actor: Actor, place: usize, action: PlaceAction) -> Command {
        Command::At { actor: self.actor(actor), place: place as u32, action }
    }

    fn inputs(self, carried: &Carried) -> Inputs {
        Inputs {
            callers: carried.callers.iter().map(|&(caller, value)| (self.name(caller), value)).collect(),
            tags: carried.tags.iter().map(|&tag| self.name(tag)).collect(),
            causer: token(carried.context.causer),
            hit: token(carried.context.hit),
            modifiers: Vec::new(),
        }
    }

    fn spec_inputs(self, application: &Application) -> Inputs {
        let modifiers =
            application.added.iter().map(|it| (self.name(it.attribute), it.operation, it.magnitude)).collect();
        Inputs { modifiers, ..self.inputs(&application.carried) }
    }

    pub fn spawn(self, spawn: Spawn) -> Command {
        Command::Spawn {
            actor: self.actor(Actor::new(self.state.spawned, 0)),
            archetype: spawn.archetype.map(|archetype| self.name(archetype)),
            group: spawn.level.map(|(group, _)| self.group(group)),
            level: spawn.level.map(|(_, level)| numbers::finite(level, &mut false)),
        }
    }

    pub fn apply(self, application: &Application, source: Actor, target: Actor) -> Command {
        Command::Apply {
            effect: self.name(application.effect),
            target: self.actor(target),
            source: (source != target).then(|| self.actor(source)),
            level: application.level,
            inputs: self.spec_inputs(application),
            label: None,
        }
    }

    pub fn spec(self, application: &Application, source: Actor, handle: SpecHandle) -> Command {
        Command::Spec {
            label: self.spec_label(handle),
            effect: self.name(application.effect),
            source: self.actor(source),
            level: application.level,
            inputs: self.spec_inputs(application),
        }
    }

    pub fn grant(self, actor: Actor, Grant { def, source }: Grant) -> Command {
        let (actor, ability, input) =
            (self.actor(actor), self.name(def.ability), def.input.map(|input| self.name(input)));
        Command::Grant { actor, ability, level: def.level, input, source: token(source), label: None }
    }

    pub fn give(self, actor: Actor, set: AbilitySetId, source: Option<Token>) -> Option<Command> {
        let mut last = self.state.get(actor)?.last_serial;
        let label = Some(self.gift_label(GiftHandle { actor, serial: last.advance() }));
        Some(Command::Give { actor: self.actor(actor), set: self.name(set), source: token(source), label })
    }

    pub fn request(self, actor: Actor, request: &Request) -> gas_schema::Request<Name> {
        let (targets, inputs) = request.trigger().map_or_else(Default::default, |trigger| {
            (trigger.targets.iter().map(|&target| self.actor(target)).collect(), self.inputs(&trigger.carried))
        });
        let kind = match request {
            Request::Activate(activation) => {
                RequestKind::Activate { ability: self.name(activation.ability), targets, inputs }
            }
            Request::Cancel(ability) => RequestKind::Cancel { ability: self.name(*ability) },
            Request::Press(input) => RequestKind::Press { input: self.name(*input) },
            Request::Release(input) => RequestKind::Release { input: self.name(*input) },
            Request::Event(event) => {
                RequestKind::Event { tag: self.name(event.tag), targets, magnitude: event.magnitude(), inputs }
            }
        };
        gas_schema::Request { actor: self.actor(actor), kind }
    }
}
