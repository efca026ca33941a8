//! The choice of one step, and what every kind of step has in common.

use super::{
    Chooser, Scope, Table,
    dice::Dice,
    memory::Memory,
    style::{Move, Network, Style},
};
use gas_schema::{ActorState, Command, Name, Presence, State, Step};

/// A living actor, as the server or a client sees it.
#[derive(Clone, Copy)]
pub(super) struct Actor<'a> {
    pub name: &'a Name,
    pub state: &'a ActorState,
}

pub(super) struct Turn<'a, 'dice, 'bytes> {
    pub chooser: &'a Chooser,
    pub style: &'a Style,
    pub memory: &'a Memory,
    pub table: &'a dyn Table,
    /// The server's.
    pub state: &'a State,
    pub dice: Dice<'dice, 'bytes>,
}

impl<'a> Turn<'a, '_, '_> {
    /// Whether steps keep to what `[check]` lets the host do.
    pub fn is_host(&self) -> bool {
        self.chooser.mode.scope == Scope::Host
    }

    pub fn is_uniform(&self) -> bool {
        self.chooser.mode.uniform
    }

    /// Whether the case is past its prelude and must keep to NET-9's conditions.
    pub fn is_quiet(&self) -> bool {
        self.style.network == Network::Quiet && self.memory.joined > 0
    }

    /// Whether to name something that is gone, this once.
    pub fn wants_stale(&mut self) -> bool {
        match self.chooser.mode.scope {
            Scope::Host => false,
            _ if self.is_uniform() => true,
            Scope::Everything => self.dice.one_in(32),
            Scope::Stale => self.dice.one_in(4),
        }
    }

    /// One step or a few, or none if no move has anything to offer.
    pub fn choose(&mut self) -> Vec<Step> {
        if let Some(step) = self.opening() {
            return vec![step];
        }
        if let Some(steps) = self.doomed_request() {
            return steps;
        }
        let is_quiet = self.is_quiet();
        let is_allowed = |kind| !is_quiet || matches!(kind, Move::Request | Move::Wait | Move::Sync | Move::Join);
        let moves = &self.style.weights;
        let mut weights: Vec<u32> = moves.iter().map(|&(kind, w)| if is_allowed(kind) { w } else { 0 }).collect();
        while let Some(place) = self.dice.weighted(&weights) {
            let steps = match moves[place].0 {
                Move::Again => self.again(),
                kind => self.make(kind).into_iter().collect(),
            };
            if !steps.is_empty() {
                return steps;
            }
            weights[place] = 0;
        }
        Vec::new()
    }

    /// What a game does first: spawn the cast, give it something to do, and let players in.
    fn opening(&mut self) -> Option<Step> {
        let (played, spawned) = (self.memory.steps.len(), self.memory.actors.len());
        if played == 0 && !self.chooser.rules.experiences.is_empty() && self.dice.one_in(3) {
            return self.make(Move::Experience);
        }
        if spawned < self.style.cast || self.living().next().is_none() {
            return self.make(Move::Spawn);
        }
        if self.is_uniform() {
            return None;
        }
        let wants_clients = self.style.network != Network::Absent && self.memory.joined == 0;
        if wants_clients && played >= spawned + self.style.prelude {
            return self.make(Move::Join);
        }
        let grants = self.living().map(|actor| actor.state.grants.len());
        let grants = if self.is_host() { grants.min() } else { grants.max() }.unwrap_or(0);
        let is_early = played < spawned + self.style.prelude && grants < self.chooser.rules.abilities.len();
        if is_early && (grants == 0 || !self.dice.one_in(if self.is_host() { 4 } else { 2 })) {
            let first = self.dice.of([Move::Grant, Move::Grant, Move::Give]);
            return self.make(first).or_else(|| self.make(Move::Grant)).or_else(|| self.make(Move::Give));
        }
        None
    }

    fn make(&mut self, kind: Move) -> Option<Step> {
        let command = match kind {
            Move::Apply => return self.apply(),
            Move::ApplySpec => return self.apply_spec(),
            Move::Wait => return self.wait(),
            Move::Until => return self.until(),
            Move::Answer => return self.answer(),
            Move::Inspect => return self.inspect(),
            Move::Join => return self.join(),
            Move::Leave => return self.leave(),
            Move::Request => return self.client_request(),
            Move::Sync => return self.sync(),
            Move::Spoil => return self.spoil(),
            Move::Again => None,
            Move::Activate | Move::Cancel | Move::Press | Move::Release | Move::Event => self.host_request(kind),
            Move::Remove => self.remove(),
            Move::RemoveSelected => self.remove_selected(),
            Move::Spec => self.spec(),
            Move::DropSpec => self.drop_spec(),
            Move::Land | Move::Drop => self.resolve_launch(kind),
            Move::Tag => self.tag(),
            Move::Set => self.set(),
            Move::Spawn => self.spawn(),
            Move::Despawn => self.despawn(),
            Move::Attach | Move::Detach => self.attachment(kind),
            Move::Level => self.level_table(),
            Move::Grant => self.grant(),
            Move::Give => self.give(),
            Move::Take => self.take(),
            Move::Feature => self.feature(),
            Move::Experience => self.experience(),
            Move::At => self.by_place(),
            Move::Global => self.global(),
        };
        command.map(Step::Command)
    }

    /// The last few steps, several times: a combo, a channel, or hits until someone dies.
    fn again(&mut self) -> Vec<Step> {
        let most = self.dice.of([1, 1, 2, 2, 3, 4, 6, 10]);
        let length = self.memory.steps.iter().rev().take(most).take_while(|step| is_routine(step)).count();
        let cycle = &self.memory.steps[self.memory.steps.len() - length..];
        if cycle.iter().all(|step| matches!(step, Step::Wait(_))) {
            return Vec::new();
        }
        let times = self.dice.of([1, 1, 2, 2, 3, 4, 6, 10]);
        cycle.iter().cycle().take(length * times).cloned().collect()
    }

    pub fn living(&self) -> impl Iterator<Item = Actor<'a>> + use<'a> {
        let memory = self.memory;
        let living = self.state.actors.iter().filter(|actor| actor.presence == Presence::Simulated);
        living.filter_map(move |state| Some(Actor { name: memory.name_of(state.number)?, state }))
    }

    pub fn find(&self, name: &Name) -> Option<Actor<'a>> {
        self.living().find(|actor| actor.name == name)
    }

    /// A living actor that passes the test, and mostly the one that the last step was about.
    pub fn actor_where(&mut self, test: impl Fn(&ActorState) -> bool) -> Option<Actor<'a>> {
        let is_uniform = self.is_uniform();
        let actors: Vec<Actor> = self.living().filter(|actor| is_uniform || test(actor.state)).collect();
        let focus = actors.iter().find(|actor| Some(actor.name) == self.memory.focus.as_ref());
        match focus {
            Some(focus) if actors.len() == 1 || !self.dice.one_in(self.style.loyalty) => Some(*focus),
            _ => self.dice.pick(&actors).copied(),
        }
    }

    pub fn actor(&mut self) -> Option<Actor<'a>> {
        self.actor_where(|_| true)
    }

    /// The name of any actor, which may be a despawned one outside the host's scope.
    pub fn anyone(&mut self) -> Option<Name> {
        let living: Vec<Actor> = self.living().collect();
        let actor = *self.dice.pick(&living)?;
        Some(self.name(actor))
    }

    /// Whom an actor aims at, or is hit by: anyone, and in most cases mostly another.
    pub fn counterpart(&mut self, actor: &Name) -> Option<Name> {
        let others: Vec<Actor> = self.living().filter(|other| other.name != actor).collect();
        if others.is_empty() || self.dice.one_in(self.style.rivalry) {
            return self.anyone();
        }
        let other = *self.dice.pick(&others)?;
        Some(self.name(other))
    }

    /// The actor's name, or now and then a despawned one's in its place.
    pub fn name(&mut self, actor: Actor) -> Name {
        let someone_left = self.living().count() < self.memory.actors.len();
        let stale = if someone_left && self.wants_stale() { self.dice.pick(&self.memory.actors) } else { None };
        stale.unwrap_or(actor.name).clone()
    }

    /// One item, by the case's favour for its name and by `promise`, which is 0 for one that is ruled out.
    pub fn favoured<T: Copy>(
        &mut self,
        items: impl Iterator<Item = T>,
        name: impl Fn(&T) -> &str,
        promise: impl Fn(T) -> u32,
    ) -> Option<T> {
        let items: Vec<T> = items.collect();
        let weigh = |item: &T| match self.is_uniform() {
            true => promise(*item).min(1),
            false => promise(*item) * self.style.favour(self.chooser, name(item)),
        };
        let weights: Vec<u32> = items.iter().map(weigh).collect();
        self.dice.weighted(&weights).map(|place| items[place])
    }

    /// The weight of an effect or ability on an actor, given a guess at whether it will go through.
    pub fn promise(memory: &Memory, actor: Actor, subject: &Name, looks_good: bool) -> u32 {
        let was_refused = memory.refused.iter().any(|(who, what)| who == actor.name && what == subject);
        if looks_good && !was_refused { 16 } else { 1 }
    }

    /// Whether to give up on a move that will most likely be refused.
    pub fn gives_up(&mut self, looks_good: bool) -> bool {
        !looks_good && !self.is_uniform() && !self.dice.one_in(5)
    }
}

/// Whether a step is one of the run of play, which can be repeated or left out, and sets up nothing for later ones.
pub(super) fn is_routine(step: &Step) -> bool {
    matches!(
        step,
        Step::Wait(_)
            | Step::Request(..)
            | Step::Command(Command::Apply { .. } | Command::Request(_) | Command::Land { .. })
    )
}
