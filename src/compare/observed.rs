//! Keeps an engine's state up to date by observing again only the actors that steps have touched.

use crate::engines::Engine;
use crate::index::{ActorNames, actor_in, named_actors};
use gas_schema::{ActorNumber, ActorState, Command, Micros, Name, Outcome, Presence, State};
use std::cell::{Cell, OnceCell};
use std::collections::{BTreeMap, BTreeSet};

/// A state, with what has changed since the observation before it.
#[derive(Default)]
pub(crate) struct Observed {
    pub state: State,
    /// The actors that may have changed, sorted.
    pub touched: Vec<ActorNumber>,
    /// The earlier states of those actors, without the ones that were spawned since.
    pub before: State,
    /// The actors whose abilities have ever held an effect on each actor.
    holders: BTreeMap<ActorNumber, BTreeSet<ActorNumber>>,
}

impl Observed {
    /// The touched actors that still exist.
    pub fn touched_actors(&self) -> impl Iterator<Item = &ActorState> + Clone {
        self.touched.iter().filter_map(|&number| actor_in(&self.state, number))
    }

    /// The state with only the touched actors, to compare with [`Self::before`].
    pub fn after(&self) -> State {
        State { actors: self.touched_actors().cloned().collect(), ..without_actors(&self.state) }
    }

    /// A state that has the actor as it was at the observation before.
    pub fn earlier_state_of(&self, actor: ActorNumber) -> &State {
        if self.touched.binary_search(&actor).is_ok() { &self.before } else { &self.state }
    }

    /// The actors that may hold an effect on this one.
    pub fn holders_of(&self, actor: ActorNumber) -> impl Iterator<Item = &ActorState> {
        self.holders.get(&actor).into_iter().flatten().filter_map(|&holder| actor_in(&self.state, holder))
    }

    /// An observation in which every actor counts as touched.
    pub fn whole(before: State, state: State) -> Self {
        let touched = before.actors.iter().chain(&state.actors).map(|actor| actor.number).collect::<BTreeSet<_>>();
        let mut observed = Self { state, touched: touched.into_iter().collect(), before, holders: BTreeMap::new() };
        observed.note_holders();
        observed
    }

    /// Observes `named` again, and the actors that can change with them and leave no trace.
    fn refresh(&mut self, engine: &dyn Engine, named: &mut Vec<ActorNumber>) {
        named.sort_unstable();
        named.dedup();
        self.touched.clone_from(named);
        for actor in named.drain(..).filter_map(|number| actor_in(&self.state, number)) {
            // TRACE-3: a holder lists what it holds, and SPEC-5: a despawned actor is forgotten with its last reference.
            self.touched.extend(self.holders.get(&actor.number).into_iter().flatten());
            self.touched.extend(actor.running.iter().flat_map(|run| &run.holds).map(|(target, _)| target));
            let sources = actor.effects.iter().map(|effect| &effect.spec).chain(&actor.launched).map(|it| it.source);
            let referred = sources.chain(actor.running.iter().flat_map(|run| &run.targets).copied());
            let is_despawned = |&other: &ActorNumber| {
                other != actor.number
                    && actor_in(&self.state, other).is_some_and(|it| it.presence == Presence::Despawned)
            };
            self.touched.extend(referred.filter(is_despawned));
        }
        self.touched.sort_unstable();
        self.touched.dedup();
        let mut spare = std::mem::take(&mut self.before.actors);
        self.before = State { actors: Vec::with_capacity(self.touched.len()), ..without_actors(&self.state) };
        for &number in &self.touched {
            let actors = &mut self.state.actors;
            match (actors.binary_search_by_key(&number, |it| it.number), engine.observe_actor(number, spare.pop())) {
                (Ok(place), Some(new)) => self.before.actors.push(std::mem::replace(&mut actors[place], new)),
                (Ok(place), None) => self.before.actors.push(actors.remove(place)),
                (Err(place), new) => new.into_iter().for_each(|new| actors.insert(place, new)),
            }
        }
        self.note_holders();
    }

    fn note_holders(&mut self) {
        for actor in self.touched.iter().filter_map(|&number| actor_in(&self.state, number)) {
            for (target, _) in actor.running.iter().flat_map(|run| &run.holds) {
                self.holders.entry(*target).or_default().insert(actor.number);
            }
        }
    }
}

fn without_actors(State { now, experience, features, globals, actors: _ }: &State) -> State {
    let (experience, features, globals) = (experience.clone(), features.clone(), globals.clone());
    State { now: *now, experience, features, globals, actors: Vec::new() }
}

/// An engine's state, which is observed only when it is asked for.
#[derive(Default)]
pub(super) struct LazyState {
    fresh: OnceCell<Observed>,
    stale: Cell<StaleState>,
    /// The actor that each label of an ability set or a spec concerns, since `take` and `drop` name only the label.
    labels: BTreeMap<(LabelKind, Name), ActorNumber>,
}

/// The last observation, and what steps have touched since.
#[derive(Default)]
struct StaleState {
    observed: Observed,
    touched: Vec<ActorNumber>,
    is_all_touched: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum LabelKind {
    Gift,
    Spec,
}

impl LazyState {
    pub fn get(&self, engine: &dyn Engine, now: Micros) -> &Observed {
        self.fresh.get_or_init(|| {
            let StaleState { mut observed, mut touched, is_all_touched } = self.stale.take();
            observed.state.now = now;
            if is_all_touched {
                observed = Observed::whole(observed.state, engine.observe());
                touched.clear();
            } else {
                observed.refresh(engine, &mut touched);
            }
            self.stale.set(StaleState { touched, ..StaleState::default() });
            observed
        })
    }

    pub fn set_clock(&mut self, now: Micros) {
        self.fresh.get_mut().into_iter().for_each(|observed| observed.state.now = now);
    }

    /// How many effects an actor had when it was last observed.
    pub fn known_effects(&mut self, actor: ActorNumber) -> usize {
        let observed = self.fresh.get().unwrap_or(&self.stale.get_mut().observed);
        actor_in(&observed.state, actor).map_or(0, |actor| actor.effects.len())
    }

    /// Notes that a step has changed these actors.
    pub fn touch(&mut self, actors: impl IntoIterator<Item = ActorNumber>) {
        let stale = self.stale.get_mut();
        if let Some(observed) = self.fresh.take() {
            stale.observed = observed;
        }
        for actor in actors {
            if stale.touched.len() == stale.touched.capacity() {
                stale.touched.sort_unstable();
                stale.touched.dedup();
                stale.touched.reserve(stale.touched.len());
            }
            if stale.touched.last() != Some(&actor) {
                stale.touched.push(actor);
            }
        }
    }

    pub fn touch_step(&mut self, command: Option<&Command>, outcome: &Outcome, names: &ActorNames) {
        self.touch(outcome.trace.iter().map(|entry| entry.actor));
        let Some(command) = command else { return };
        self.touch(named_actors(command).filter_map(|name| names.number(name)));
        let (label, owner) = match command {
            Command::Give { label: Some(label), actor, .. } => ((LabelKind::Gift, label.clone()), Some(actor)),
            Command::Take { label } => ((LabelKind::Gift, label.clone()), None),
            Command::Spec { label, source, .. } => ((LabelKind::Spec, label.clone()), Some(source)),
            Command::DropSpec { label } => ((LabelKind::Spec, label.clone()), None),
            Command::Global(..) | Command::Experience(_) | Command::Feature(..) => {
                self.stale.get_mut().is_all_touched = true;
                return;
            }
            _ => return,
        };
        self.touch(self.labels.get(&label).copied());
        self.labels.extend(owner.and_then(|name| names.number(name)).map(|owner| (label, owner)));
    }

    /// Notes that any actor may have changed.
    pub fn touch_every_actor(&mut self) {
        self.touch([]);
        let StaleState { observed, touched, .. } = self.stale.get_mut();
        touched.extend(observed.state.actors.iter().map(|actor| actor.number));
    }
}
