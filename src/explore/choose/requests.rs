//! Picks activations, presses and events, from the host or from a client.

use super::picker::{NamedActor, StepPicker};
use super::{actors::has_grants, style::StepKind};
use crate::index::{Callers, is_passive, tag_matches, will_fire};
use gas_schema::{Ability, Activation, Command, Inputs, Name, Net, Request, RequestKind, Step, Tag, WaitState};

#[derive(Clone, Copy)]
pub(super) enum Sender<'a> {
    Host,
    /// A client that owns these actors.
    Client(&'a [Name]),
}

type Kind = RequestKind<Name>;

impl<'a> StepPicker<'a, '_, '_> {
    pub fn host_request(&mut self, kind: StepKind) -> Option<Command> {
        let actor = match kind {
            StepKind::Cancel => self.actor_where(|actor| !actor.running.is_empty()),
            StepKind::Release => self.actor_where(|actor| !actor.inputs.is_empty()),
            _ => self.actor_where(has_grants),
        }?;
        let kind = self.request(kind, actor, Sender::Host)?;
        Some(Command::Request(Request { actor: self.name(actor), kind }))
    }

    /// Supplies what a running ability waits for: an event, an input or the passing of time.
    pub fn satisfy_wait(&mut self) -> Option<Step> {
        let actor = self.actor_where(|actor| !actor.running.is_empty())?;
        let kind = if self.random.one_in(5) { None } else { self.request(StepKind::SatisfyWait, actor, Sender::Host) };
        if let Some(kind) = kind {
            return Some(Step::Command(Command::Request(Request { actor: actor.name.clone(), kind })));
        }
        let due = actor.state.running.iter().flat_map(|run| &run.waits).filter_map(|wait| match wait {
            WaitState::Time(due) => Some(*due),
            WaitState::Montage => actor.state.montage.as_ref().map(|(_, end)| *end),
            _ => None,
        });
        Some(self.wait_until(due.filter(will_fire).min()?))
    }

    pub fn request(&mut self, kind: StepKind, actor: NamedActor<'a>, sender: Sender) -> Option<Kind> {
        match kind {
            StepKind::Activate => self.activation(actor, sender),
            StepKind::Cancel => self.cancellation(actor, sender),
            StepKind::Press => self.press(actor),
            StepKind::Release => {
                let inputs = if self.wants_stale() { &self.chooser.allowed.inputs } else { &actor.state.inputs };
                self.random.pick(inputs).map(|input| Kind::Release { input: input.clone() })
            }
            StepKind::Event => self.event(actor, sender),
            _ => self.awaited(actor, sender),
        }
    }

    fn granted(&self, actor: NamedActor<'a>) -> impl Iterator<Item = &'a Ability> + use<'a> {
        let chooser = self.chooser;
        actor.state.grants.iter().filter_map(move |grant| chooser.rules.ability(&grant.ability))
    }

    /// Whether to ask for something that `[check]` or NET-10 rules out.
    fn breaks_scope(&mut self, sender: Sender) -> bool {
        match sender {
            _ if self.is_host() || self.is_quiet() => false,
            Sender::Host => true,
            Sender::Client(_) => self.random.one_in(16),
        }
    }

    fn activation(&mut self, actor: NamedActor<'a>, sender: Sender) -> Option<Kind> {
        let (chooser, history) = (self.chooser, self.history);
        if !self.is_quiet() && self.wants_stale() {
            let ability = self.random.pick(&chooser.rules.abilities)?;
            return Some(self.activation_of(ability, actor, sender));
        }
        let (breaks_scope, is_quiet) = (self.breaks_scope(sender), self.is_quiet());
        let is_client = matches!(sender, Sender::Client(_));
        let lacks_values = self.is_host() && is_client;
        let weight_of = |ability: &Ability| {
            let is_barred = ((is_passive(ability) || (is_client && !ability.client_activates)) && !breaks_scope)
                || (lacks_values && chooser.needs_caller_values(chooser.needs.ability(&ability.name)))
                || (is_quiet && ability.net == Net::Server);
            let looks_good = chooser.may_activate(ability, actor.state);
            // An ability whose `require` holds now is weighted double, because it may soon stop holding.
            let urgency = if looks_good && ability.require.is_some() { 2 } else { 1 };
            if is_barred { 0 } else { urgency * Self::weight_of(history, actor, &ability.name, looks_good) }
        };
        let ability = self.favoured(self.granted(actor), |ability| ability.name.as_str(), weight_of)?;
        (!self.gives_up(chooser.may_activate(ability, actor.state))).then(|| self.activation_of(ability, actor, sender))
    }

    pub fn activation_of(&mut self, ability: &Ability, actor: NamedActor, sender: Sender) -> Kind {
        let inputs = self.inputs_from(sender, self.chooser.needs.ability(&ability.name));
        Kind::Activate { ability: ability.name.clone(), targets: self.targets(actor, sender), inputs }
    }

    fn cancellation(&mut self, actor: NamedActor<'a>, sender: Sender) -> Option<Kind> {
        let (breaks_scope, is_stale) = (self.breaks_scope(sender), self.wants_stale());
        let is_client = matches!(sender, Sender::Client(_));
        let is_allowed = |ability: &Ability| {
            !(is_passive(ability) || (is_client && (ability.net == Net::Server || !ability.client_cancels)))
        };
        let is_running = |ability: &Ability| actor.state.running.iter().any(|run| run.ability == ability.name);
        let abilities = self.granted(actor).filter(|a| (breaks_scope || is_allowed(a)) && (is_stale || is_running(a)));
        let abilities: Vec<_> = abilities.collect();
        self.random.pick(&abilities).map(|ability| Kind::Cancel { ability: ability.name.clone() })
    }

    fn press(&mut self, actor: NamedActor<'a>) -> Option<Kind> {
        let chooser = self.chooser;
        if self.wants_stale() {
            return self.random.pick(&chooser.allowed.inputs).map(|input| Kind::Press { input: input.clone() });
        }
        let grants = actor.state.grants.iter();
        let bound = grants.filter_map(|grant| Some((grant.input.as_ref()?, chooser.rules.ability(&grant.ability)?)));
        let looks_good = |(input, ability): (&Tag, &Ability)| {
            let starts_holding = ability.activation == Activation::Held && !actor.state.inputs.contains(input);
            starts_holding || chooser.may_activate(ability, actor.state)
        };
        let weight_of = |bound| if looks_good(bound) { 16 } else { 1 };
        let bound = self.favoured(bound, |(_, ability)| ability.name.as_str(), weight_of)?;
        (!self.gives_up(looks_good(bound))).then(|| Kind::Press { input: bound.0.clone() })
    }

    fn events(&mut self, sender: Sender) -> Vec<&'a Tag> {
        let chooser = self.chooser;
        let (is_free, is_host) = (matches!(sender, Sender::Host) || self.breaks_scope(sender), self.is_host());
        let suits_client = |event: &Tag| {
            chooser.rules.settings.client_events.iter().any(|allowed| tag_matches(event, allowed))
                && !(is_host && chooser.needs_caller_values(&chooser.needs.event(event)))
        };
        chooser.allowed.events.iter().filter(|event| is_free || suits_client(event)).collect()
    }

    /// The tags that the actor's running abilities wait for, or apply containers on.
    fn listened_for(&self, actor: NamedActor<'a>) -> Vec<&'a Tag> {
        let running = actor.state.running.iter();
        let waits = running.clone().flat_map(|run| &run.waits);
        let waits = waits.filter_map(|wait| {
            if let WaitState::Event(tag) | WaitState::ExactEvent(tag) = wait { Some(tag) } else { None }
        });
        let containers = running.filter_map(|run| self.chooser.rules.ability(&run.ability)).flat_map(|a| &a.containers);
        waits.chain(containers.map(|(tag, _)| tag)).collect()
    }

    fn event(&mut self, actor: NamedActor<'a>, sender: Sender) -> Option<Kind> {
        let mut wanted = self.listened_for(actor);
        wanted.extend(self.granted(actor).flat_map(Ability::trigger_events));
        let is_heard = |event: &Tag| wanted.iter().any(|wanted| tag_matches(event, wanted));
        let events = self.events(sender).into_iter();
        let event = self.favoured(events, |event| event.as_str(), |event| if is_heard(event) { 32 } else { 1 })?;
        (!self.gives_up(is_heard(event))).then(|| self.event_of(event, actor, sender))
    }

    fn event_of(&mut self, event: &Tag, actor: NamedActor, sender: Sender) -> Kind {
        let inputs = self.inputs_from(sender, &self.chooser.needs.event(event));
        let magnitude = if self.random.one_in(2) { self.magnitude() } else { 0.0 };
        Kind::Event { tag: event.clone(), targets: self.targets(actor, sender), magnitude, inputs }
    }

    /// An event, press or release that a running ability waits for.
    fn awaited(&mut self, actor: NamedActor<'a>, sender: Sender) -> Option<Kind> {
        let wanted = self.listened_for(actor);
        let mut events = self.events(sender);
        events.retain(|event| wanted.iter().any(|wanted| tag_matches(event, wanted)));
        let mut keys = Vec::new();
        for run in &actor.state.running {
            let Some(input) = actor.state.grants.get(run.grant).and_then(|grant| grant.input.as_ref()) else {
                continue;
            };
            keys.extend(run.waits.iter().filter_map(|wait| match wait {
                WaitState::Press => Some(Kind::Press { input: input.clone() }),
                WaitState::Release => Some(Kind::Release { input: input.clone() }),
                _ => None,
            }));
        }
        let place = self.random.below(events.len() + keys.len());
        match events.get(place) {
            Some(event) => Some(self.event_of(event, actor, sender)),
            None => keys.into_iter().nth(place - events.len()),
        }
    }

    fn inputs_from(&mut self, sender: Sender, wanted: &Callers) -> Inputs {
        match sender {
            Sender::Client(_) if !self.breaks_scope(sender) => Inputs { causer: self.token(), ..Inputs::default() },
            _ => self.inputs(wanted),
        }
    }

    fn targets(&mut self, actor: NamedActor, sender: Sender) -> Vec<Name> {
        let mut targets = Vec::new();
        for _ in 0..self.random.of([1, 1, 1, 1, 1, 0, 2, 3]) {
            let target = match sender {
                Sender::Client(owned) if self.is_quiet() => self.random.pick(owned).cloned(),
                _ => self.counterpart(actor.name),
            };
            let may_repeat = !self.is_host() && self.random.one_in(4);
            targets.extend(target.filter(|target| may_repeat || !targets.contains(target)));
        }
        targets
    }
}
