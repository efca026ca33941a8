//! Picks the next step of a case, with the choices of actor and name that all kinds of step share.

use super::style::{CaseStyle, NetworkStyle, StepKind};
use super::{Chooser, StepScope, byte_choices::StepChoiceBytes, history::HostHistory};
use crate::flaws::HostScope;
use crate::index::live_actors;
use gas_schema::{ActorState, Command, Name, State, Step};

/// A living actor, as the server or a client sees it.
#[derive(Clone, Copy)]
pub(super) struct NamedActor<'a> {
    pub name: &'a Name,
    pub state: &'a ActorState,
}

pub(super) struct StepPicker<'a, 'random, 'bytes> {
    pub chooser: &'a Chooser,
    pub style: &'a CaseStyle,
    pub history: &'a HostHistory,
    pub player: &'a crate::run::Player,
    /// The server's state.
    pub state: &'a State,
    pub random: StepChoiceBytes<'random, 'bytes>,
}

impl<'a> StepPicker<'a, '_, '_> {
    /// Whether steps keep to what `[check]` lets the host do.
    pub fn is_host(&self) -> bool {
        self.chooser.mode.scope == StepScope::Host
    }

    pub fn host_scope(&self) -> HostScope<'a> {
        HostScope::of(&self.chooser.rules)
    }

    pub fn may_target_self(&self) -> bool {
        !self.is_host() || self.host_scope().allows_self_target()
    }

    pub fn is_uniform(&self) -> bool {
        self.chooser.mode.uniform
    }

    /// Whether the case is past its prelude and must keep to NET-9's conditions.
    pub fn is_quiet(&self) -> bool {
        self.style.network == NetworkStyle::Quiet && self.history.joined > 0
    }

    /// Whether to name something that is gone, this once.
    pub fn wants_stale(&mut self) -> bool {
        match self.chooser.mode.scope {
            StepScope::Host => false,
            _ if self.is_uniform() => true,
            StepScope::Everything => self.random.one_in(32),
            StepScope::Stale => self.random.one_in(4),
        }
    }

    /// Chooses one step or a few, or none if no kind of step is possible.
    pub fn choose(&mut self) -> Vec<Step> {
        if let Some(step) = self.opening() {
            return vec![step];
        }
        if let Some(steps) = self.rejected_request() {
            return steps;
        }
        let is_quiet = self.is_quiet();
        let is_allowed =
            |kind| !is_quiet || matches!(kind, StepKind::Request | StepKind::Wait | StepKind::Sync | StepKind::Join);
        let kinds = &self.style.weights;
        let mut weights: Vec<u32> = kinds.iter().map(|&(kind, w)| if is_allowed(kind) { w } else { 0 }).collect();
        while let Some(place) = self.random.weighted(&weights) {
            let steps = match kinds[place].0 {
                StepKind::RepeatRecent => self.repeat_recent(),
                kind => self.make(kind).into_iter().collect(),
            };
            if !steps.is_empty() {
                return steps;
            }
            weights[place] = 0;
        }
        Vec::new()
    }

    /// Picks the next setup step, if one is due: spawning actors, granting abilities or joining a client.
    fn opening(&mut self) -> Option<Step> {
        let (played, spawned) = (self.history.steps.len(), self.history.actors.len());
        if played == 0 && !self.chooser.rules.experiences.is_empty() && self.random.one_in(3) {
            return self.make(StepKind::Experience);
        }
        let fewest = if self.may_target_self() { 1 } else { 2 };
        if spawned < self.style.actor_count || self.living().count() < fewest {
            return self.make(StepKind::Spawn);
        }
        if self.is_uniform() {
            return None;
        }
        let wants_clients = self.style.network != NetworkStyle::Absent && self.history.joined == 0;
        if wants_clients && played >= spawned + self.style.prelude {
            return self.make(StepKind::Join);
        }
        let grants = self.living().map(|actor| actor.state.grants.len());
        let grants = if self.is_host() { grants.min() } else { grants.max() }.unwrap_or(0);
        let is_early = played < spawned + self.style.prelude && grants < self.chooser.rules.abilities.len();
        if is_early && (grants == 0 || !self.random.one_in(if self.is_host() { 4 } else { 2 })) {
            let first = self.random.of([StepKind::Grant, StepKind::Grant, StepKind::Give]);
            return self.make(first).or_else(|| self.make(StepKind::Grant)).or_else(|| self.make(StepKind::Give));
        }
        None
    }

    fn make(&mut self, kind: StepKind) -> Option<Step> {
        let command = match kind {
            StepKind::Apply => return self.apply(),
            StepKind::ApplySpec => return self.apply_spec(),
            StepKind::Wait => return self.wait(),
            StepKind::Until => return self.until(),
            StepKind::SatisfyWait => return self.satisfy_wait(),
            StepKind::Inspect => return self.inspect(),
            StepKind::Join => return self.join(),
            StepKind::Leave => return self.leave(),
            StepKind::Request => return self.client_request(),
            StepKind::Sync => return self.sync(),
            StepKind::Relevant => return self.relevant(),
            StepKind::ForceRejection => return self.force_rejection(),
            StepKind::RepeatRecent => None,
            StepKind::Activate | StepKind::Cancel | StepKind::Press | StepKind::Release | StepKind::Event => {
                self.host_request(kind)
            }
            StepKind::Remove => self.remove(),
            StepKind::RemoveSelected => self.remove_selected(),
            StepKind::Spec => self.spec(),
            StepKind::DropSpec => self.drop_spec(),
            StepKind::Land | StepKind::Drop => self.resolve_launch(kind),
            StepKind::Tag => self.tag(),
            StepKind::Set => self.set(),
            StepKind::Spawn => self.spawn(),
            StepKind::Despawn => self.despawn(),
            StepKind::Attach | StepKind::Detach => self.attachment(kind),
            StepKind::TimeScale => self.time_scale(),
            StepKind::Level => self.level_table(),
            StepKind::Grant => self.grant(),
            StepKind::Give => self.give(),
            StepKind::Take => self.take(),
            StepKind::Feature => self.feature(),
            StepKind::Experience => self.experience(),
            StepKind::Change => self.change(),
            StepKind::At => self.by_place(),
            StepKind::Global => self.global(),
        };
        command.map(Step::Command)
    }

    /// Repeats the last few steps several times, as in a combo, a channel or a run of hits.
    fn repeat_recent(&mut self) -> Vec<Step> {
        let most = self.random.of([1, 1, 2, 2, 3, 4, 6, 10]);
        let length = self.history.steps.iter().rev().take(most).take_while(|step| is_routine(step)).count();
        let cycle = &self.history.steps[self.history.steps.len() - length..];
        if cycle.iter().all(|step| matches!(step, Step::Wait(_))) {
            return Vec::new();
        }
        let times = self.random.of([1, 1, 2, 2, 3, 4, 6, 10]);
        cycle.iter().cycle().take(length * times).cloned().collect()
    }

    pub fn living(&self) -> impl Iterator<Item = NamedActor<'a>> + use<'a> {
        let names = self.player.names();
        live_actors(self.state)
            .filter_map(|state| Some(NamedActor { name: names.reachable_name(state.number)?, state }))
    }

    pub fn find(&self, name: &Name) -> Option<NamedActor<'a>> {
        self.living().find(|actor| actor.name == name)
    }

    /// A living actor that passes the test, and mostly the one that the last step was about.
    pub fn actor_where(&mut self, test: impl Fn(&ActorState) -> bool) -> Option<NamedActor<'a>> {
        let is_uniform = self.is_uniform();
        let actors: Vec<NamedActor> = self.living().filter(|actor| is_uniform || test(actor.state)).collect();
        let focus = actors.iter().find(|actor| Some(actor.name) == self.history.focus.as_ref());
        match focus {
            Some(focus) if actors.len() == 1 || !self.random.one_in(self.style.switch_rarity) => Some(*focus),
            _ => self.random.pick(&actors).copied(),
        }
    }

    pub fn actor(&mut self) -> Option<NamedActor<'a>> {
        self.actor_where(|_| true)
    }

    /// The name of any actor, which may be a despawned one outside the host's scope.
    pub fn anyone(&mut self) -> Option<Name> {
        let living: Vec<NamedActor> = self.living().collect();
        let actor = *self.random.pick(&living)?;
        Some(self.name(actor))
    }

    /// Picks a target or source for an actor: usually another actor, and sometimes any.
    pub fn counterpart(&mut self, actor: &Name) -> Option<Name> {
        let others: Vec<NamedActor> = self.living().filter(|other| other.name != actor).collect();
        if self.may_target_self() && (others.is_empty() || self.random.one_in(self.style.self_target_rarity)) {
            return self.anyone();
        }
        let other = *self.random.pick(&others)?;
        Some(self.name(other))
    }

    /// The actor's name, or now and then a despawned one's in its place.
    pub fn name(&mut self, actor: NamedActor) -> Name {
        let someone_left = self.living().count() < self.history.actors.len();
        let stale = if someone_left && self.wants_stale() { self.random.pick(&self.history.actors) } else { None };
        stale.unwrap_or(actor.name).clone()
    }

    /// Picks an item by the case's bias for its name times `weight_of`, which is 0 for an item that is ruled out.
    pub fn favoured<T: Copy>(
        &mut self,
        items: impl Iterator<Item = T>,
        name: impl Fn(&T) -> &str,
        weight_of: impl Fn(T) -> u32,
    ) -> Option<T> {
        let items: Vec<T> = items.collect();
        let weigh = |item: &T| match self.is_uniform() {
            true => weight_of(*item).min(1),
            false => weight_of(*item) * self.style.favour(self.chooser, name(item)),
        };
        let weights: Vec<u32> = items.iter().map(weigh).collect();
        self.random.weighted(&weights).map(|place| items[place])
    }

    /// The weight of an effect or ability on an actor, given a guess at whether it will go through.
    pub fn weight_of(history: &HostHistory, actor: NamedActor, subject: &Name, looks_good: bool) -> u32 {
        let was_refused = history.refused.iter().any(|(who, what)| who == actor.name && what == subject);
        if looks_good && !was_refused { 16 } else { 1 }
    }

    /// Whether to skip a step that will most likely be refused.
    pub fn gives_up(&mut self, looks_good: bool) -> bool {
        !looks_good && !self.is_uniform() && !self.random.one_in(5)
    }
}

/// Whether a step sets up nothing for later ones, so that it can be repeated or left out.
pub(super) fn is_routine(step: &Step) -> bool {
    matches!(
        step,
        Step::Wait(_)
            | Step::Request(..)
            | Step::Command(Command::Apply { .. } | Command::Request(_) | Command::Land { .. })
    )
}
