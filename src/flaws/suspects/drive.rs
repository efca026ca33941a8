//! Carries a play on as a host would: it lets time pass, answers waiting abilities, and uses one again when it can.

use super::{Examiner, Play};
use crate::index::{is_passive, live_actors, tag_matches};
use gas_schema::{
    ActorNumber, ActorState, Command, Inputs, Micros, Name, Refusal, Request, RequestKind, State, Step, Tag, WaitState,
};

/// The most ticks that one wait passes.
const MOST_TICKS: u64 = 300;
/// The most lines that it takes to finish an ability, or to wait until one is ready.
const MOST_LINES: usize = 24;

pub(crate) fn request(actor: &Name, kind: RequestKind<Name>) -> Step {
    Step::Command(Command::Request(Request { actor: actor.clone(), kind }))
}

/// When each of an actor's effects and waits ends.
fn ends(actor: &ActorState) -> impl Iterator<Item = Micros> {
    let waits = actor.running.iter().flat_map(|run| &run.waits);
    let waits = waits.filter_map(|wait| if let WaitState::Time(due) = wait { Some(*due) } else { None });
    actor
        .effects
        .iter()
        .filter_map(|effect| effect.expiry)
        .chain(waits)
        .chain(actor.montage.iter().map(|it| it.1))
        .filter(crate::index::will_fire)
}

/// The time until `due`, cut to what passes few enough ticks.
fn time_until(state: &State, due: Micros) -> Micros {
    let periods = state.actors.iter().flat_map(|actor| &actor.effects).filter_map(|effect| effect.period);
    Micros(periods.map(|period| period.0.saturating_mul(MOST_TICKS)).fold(due.0.saturating_sub(state.now.0), u64::min))
}

/// The time until an effect or a wait next ends, or failing that until the next tick.
pub(crate) fn next_timer(state: &State) -> Option<Micros> {
    let ticks = state.actors.iter().flat_map(|actor| &actor.effects).filter_map(|effect| effect.next_tick);
    Some(time_until(state, state.actors.iter().flat_map(ends).min().or(ticks.min())?))
}

/// The time until the last effect or wait ends.
pub(crate) fn settling_time(state: &State) -> Option<Micros> {
    Some(time_until(state, state.actors.iter().flat_map(ends).max()?))
}

impl Examiner<'_> {
    pub fn wait(&self, play: &Play, length: Micros) -> Play {
        self.force(play, &Step::Wait(length))
    }

    /// Waits until what is running has ended, and what follows from that too.
    pub fn settle(&self, play: &Play) -> Play {
        let longer = |play: &Play| Some(self.wait(play, settling_time(&play.state)?));
        std::iter::successors(Some(play.clone()), longer).take(10).last().unwrap_or_else(|| play.clone())
    }

    /// Another living actor, or this one if it is alone.
    pub fn other<'p>(&self, play: &'p Play, actor: ActorNumber) -> Option<&'p Name> {
        let other = live_actors(&play.state).map(|it| it.number).find(|number| *number != actor);
        play.names.reachable_name(other.unwrap_or(actor))
    }

    /// The events from the host that the actor's running abilities wait for, or have containers for.
    pub fn awaited_events(&self, actor: &ActorState) -> Vec<&Tag> {
        let waits = actor.running.iter().flat_map(|run| &run.waits);
        let waits = waits.filter_map(|wait| {
            if let WaitState::Event(tag) | WaitState::ExactEvent(tag) = wait { Some(tag) } else { None }
        });
        let running = actor.running.iter().filter_map(|run| self.rules.ability(&run.ability));
        let wanted: Vec<_> = waits.chain(running.flat_map(|it| &it.containers).map(|(tag, _)| tag)).collect();
        self.rules
            .allowed
            .events
            .iter()
            .filter(|event| wanted.iter().any(|wanted| tag_matches(event, wanted)))
            .collect()
    }

    pub fn event(&self, actor: &Name, tag: &Tag, target: &Name) -> Step {
        let inputs = self.rules.inputs_at(&self.rules.needs.event(tag), 0.3);
        request(actor, RequestKind::Event { tag: tag.clone(), targets: vec![target.clone()], magnitude: 30.0, inputs })
    }

    pub fn activation(&self, ability: &Name, target: Option<&Name>) -> RequestKind<Name> {
        let inputs: Inputs = self.rules.inputs_at(self.rules.needs.ability(ability), 0.3);
        RequestKind::Activate { ability: ability.clone(), targets: target.into_iter().cloned().collect(), inputs }
    }

    /// A step that takes no time and that the actor's abilities need next: a landing, or an event not sent since `since`.
    pub fn answer(&self, play: &Play, actor: ActorNumber, since: usize) -> Option<Step> {
        let (state, name, other) = (play.actor(actor)?, play.names.reachable_name(actor)?, self.other(play, actor)?);
        if let Some(spec) = state.launched.first() {
            return Some(Step::Command(Command::Land {
                actor: name.clone(),
                effect: spec.effect.clone(),
                target: other.clone(),
            }));
        }
        let is_sent = |step: &Step| play.back().take_while(|line| line.length > since).any(|line| line.step == *step);
        self.awaited_events(state).into_iter().map(|tag| self.event(name, tag, other)).find(|step| !is_sent(step))
    }

    /// Plays the actor's abilities to their end, as far as events, landings and waiting get them.
    pub fn finish(&self, play: &Play, actor: ActorNumber) -> Play {
        let next = |now: &Play| {
            if let Some(step) = self.answer(now, actor, play.length) {
                return self.then(now, &step);
            }
            let state = now.actor(actor)?;
            let active =
                state.running.iter().filter(|run| self.rules.ability(&run.ability).is_some_and(|it| !is_passive(it)));
            let due = active.flat_map(|run| &run.waits).filter_map(|wait| match wait {
                WaitState::Time(due) => Some(*due),
                WaitState::Montage => state.montage.as_ref().map(|(_, end)| *end),
                _ => None,
            });
            let length = time_until(&now.state, due.min()?);
            // Waits in a row are one line, so that a channel of many beats keeps the play short.
            Some(match now.step {
                Step::Wait(waited) if now.length > play.length => self.wait(now.before(), Micros(waited.0 + length.0)),
                _ => self.wait(now, length),
            })
        };
        std::iter::successors(Some(play.clone()), next).take(MOST_LINES).last().unwrap_or_else(|| play.clone())
    }

    /// Adds a line, after waiting out any cooldown or running ability that refuses it.
    pub fn then_when_ready(&self, play: &Play, step: &Step) -> Option<Play> {
        let mut play = play.clone();
        for _ in 0..MOST_LINES {
            let next = self.then(&play, step)?;
            match next.refusal {
                None => return Some(next),
                Some(Refusal::Cooldown | Refusal::Active | Refusal::Group | Refusal::Blocked) => {}
                Some(_) => return None,
            }
            play = self.wait(&play, next_timer(&play.state)?);
        }
        None
    }

    /// Has `user` take `step` whenever it can, and gives the play after each instant, with how often it has so far.
    pub fn keep_using<'s>(
        &'s self,
        play: &Play,
        user: ActorNumber,
        step: &'s Step,
    ) -> impl Iterator<Item = (Play, usize)> + 's {
        let answered = move |mut play: Play, since: usize| {
            for _ in 0..MOST_LINES {
                let Some(next) = self.answer(&play, user, since).and_then(|step| self.then(&play, &step)) else {
                    break;
                };
                play = next;
            }
            play
        };
        let mut last_use = play.length;
        std::iter::successors(Some((answered(play.clone(), last_use), 1)), move |(play, uses)| {
            let later = answered(self.wait(play, next_timer(&play.state)?), last_use);
            let Some(used) = self.then_accepted(&later, step) else { return Some((later, *uses)) };
            last_use = used.length;
            Some((answered(used, last_use), uses + 1))
        })
        .take_while(|(play, _)| !play.ran_away)
    }
}
