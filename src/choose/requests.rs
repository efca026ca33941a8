//! Activations, presses and events, from the host or from a client.

use super::{
    actors::has_grants,
    guess::is_passive,
    needs::Callers,
    style::Move,
    survey::matches,
    turn::{Actor, Turn},
};
use gas_schema::{Ability, Activation, Command, Inputs, Name, Net, Request, RequestKind, Step, Tag, WaitState};

#[derive(Clone, Copy)]
pub(super) enum Sender<'a> {
    Host,
    /// A client that owns these actors.
    Client(&'a [Name]),
}

type Kind = RequestKind<Name>;

impl<'a> Turn<'a, '_, '_> {
    pub fn host_request(&mut self, kind: Move) -> Option<Command> {
        let actor = match kind {
            Move::Cancel => self.actor_where(|actor| !actor.running.is_empty()),
            Move::Release => self.actor_where(|actor| !actor.inputs.is_empty()),
            _ => self.actor_where(has_grants),
        }?;
        let kind = self.request(kind, actor, Sender::Host)?;
        Some(Command::Request(Request { actor: self.name(actor), kind }))
    }

    /// Gives a running ability what it waits for, be it only time.
    pub fn answer(&mut self) -> Option<Step> {
        let actor = self.actor_where(|actor| !actor.running.is_empty())?;
        let kind = if self.dice.one_in(5) { None } else { self.request(Move::Answer, actor, Sender::Host) };
        if let Some(kind) = kind {
            return Some(Step::Command(Command::Request(Request { actor: actor.name.clone(), kind })));
        }
        let due = actor.state.running.iter().flat_map(|run| &run.waits).filter_map(|wait| match wait {
            WaitState::Time(due) => Some(*due),
            WaitState::Montage => actor.state.montage.as_ref().map(|(_, end)| *end),
            _ => None,
        });
        Some(self.wait_until(due.min()?))
    }

    pub fn request(&mut self, kind: Move, actor: Actor<'a>, sender: Sender) -> Option<Kind> {
        match kind {
            Move::Activate => self.activation(actor, sender),
            Move::Cancel => self.cancellation(actor, sender),
            Move::Press => self.press(actor),
            Move::Release => {
                let inputs = if self.wants_stale() { &self.chooser.menu.inputs } else { &actor.state.inputs };
                self.dice.pick(inputs).map(|input| Kind::Release { input: input.clone() })
            }
            Move::Event => self.event(actor, sender),
            _ => self.awaited(actor, sender),
        }
    }

    fn granted(&self, actor: Actor<'a>) -> impl Iterator<Item = &'a Ability> + use<'a> {
        let chooser = self.chooser;
        actor.state.grants.iter().filter_map(move |grant| chooser.ability(&grant.ability))
    }

    /// Whether to ask for something that `[check]` or NET-10 rules out.
    fn trespasses(&mut self, sender: Sender) -> bool {
        match sender {
            _ if self.is_host() || self.is_quiet() => false,
            Sender::Host => true,
            Sender::Client(_) => self.dice.one_in(16),
        }
    }

    fn activation(&mut self, actor: Actor<'a>, sender: Sender) -> Option<Kind> {
        let (chooser, memory) = (self.chooser, self.memory);
        if !self.is_quiet() && self.wants_stale() {
            let ability = self.dice.pick(&chooser.rules.abilities)?;
            return Some(self.activation_of(ability, actor, sender));
        }
        let (trespasses, is_quiet) = (self.trespasses(sender), self.is_quiet());
        let lacks_values = self.is_host() && matches!(sender, Sender::Client(_));
        let promise = |ability: &Ability| {
            let is_barred = (is_passive(ability) && !trespasses)
                || (lacks_values && chooser.must_be_told(chooser.needs.ability(&ability.name)))
                || (is_quiet && ability.net == Net::Server);
            let looks_good = chooser.may_activate(ability, actor.state);
            // A window that is open now may soon close, so an ability that needs one goes first.
            let urgency = if looks_good && ability.require.is_some() { 2 } else { 1 };
            if is_barred { 0 } else { urgency * Self::promise(memory, actor, &ability.name, looks_good) }
        };
        let ability = self.favoured(self.granted(actor), |ability| ability.name.as_str(), promise)?;
        (!self.gives_up(chooser.may_activate(ability, actor.state))).then(|| self.activation_of(ability, actor, sender))
    }

    pub fn activation_of(&mut self, ability: &Ability, actor: Actor, sender: Sender) -> Kind {
        let inputs = self.inputs_from(sender, self.chooser.needs.ability(&ability.name));
        Kind::Activate { ability: ability.name.clone(), targets: self.targets(actor, sender), inputs }
    }

    fn cancellation(&mut self, actor: Actor<'a>, sender: Sender) -> Option<Kind> {
        let (trespasses, is_stale) = (self.trespasses(sender), self.wants_stale());
        let is_client = matches!(sender, Sender::Client(_));
        let is_allowed = |ability: &Ability| !(is_passive(ability) || (is_client && ability.net == Net::Server));
        let is_running = |ability: &Ability| actor.state.running.iter().any(|run| run.ability == ability.name);
        let abilities = self.granted(actor).filter(|a| (trespasses || is_allowed(a)) && (is_stale || is_running(a)));
        let abilities: Vec<_> = abilities.collect();
        self.dice.pick(&abilities).map(|ability| Kind::Cancel { ability: ability.name.clone() })
    }

    fn press(&mut self, actor: Actor<'a>) -> Option<Kind> {
        let chooser = self.chooser;
        if self.wants_stale() {
            return self.dice.pick(&chooser.menu.inputs).map(|input| Kind::Press { input: input.clone() });
        }
        let grants = actor.state.grants.iter();
        let bound = grants.filter_map(|grant| Some((grant.input.as_ref()?, chooser.ability(&grant.ability)?)));
        let looks_good = |(input, ability): (&Tag, &Ability)| {
            let starts_holding = ability.activation == Activation::Held && !actor.state.inputs.contains(input);
            starts_holding || chooser.may_activate(ability, actor.state)
        };
        let promise = |bound| if looks_good(bound) { 16 } else { 1 };
        let bound = self.favoured(bound, |(_, ability)| ability.name.as_str(), promise)?;
        (!self.gives_up(looks_good(bound))).then(|| Kind::Press { input: bound.0.clone() })
    }

    /// The events that this sender may send.
    fn events(&mut self, sender: Sender) -> Vec<&'a Tag> {
        let chooser = self.chooser;
        let (is_free, is_host) = (matches!(sender, Sender::Host) || self.trespasses(sender), self.is_host());
        let suits_client = |event: &Tag| {
            chooser.rules.settings.client_events.iter().any(|allowed| matches(event, allowed))
                && !(is_host && chooser.must_be_told(&chooser.needs.event(event)))
        };
        chooser.menu.events.iter().filter(|event| is_free || suits_client(event)).collect()
    }

    /// The tags that the actor's running abilities wait for, or apply containers on.
    fn listened_for(&self, actor: Actor<'a>) -> Vec<&'a Tag> {
        let running = actor.state.running.iter();
        let waits = running.clone().flat_map(|run| &run.waits);
        let waits = waits.filter_map(|wait| if let WaitState::Event(tag) = wait { Some(tag) } else { None });
        let containers = running.filter_map(|run| self.chooser.ability(&run.ability)).flat_map(|a| &a.containers);
        waits.chain(containers.map(|(tag, _)| tag)).collect()
    }

    fn event(&mut self, actor: Actor<'a>, sender: Sender) -> Option<Kind> {
        let mut wanted = self.listened_for(actor);
        wanted.extend(self.granted(actor).filter_map(|ability| ability.on_event.as_ref()));
        let is_heard = |event: &Tag| wanted.iter().any(|wanted| matches(event, wanted));
        let events = self.events(sender).into_iter();
        let event = self.favoured(events, |event| event.as_str(), |event| if is_heard(event) { 32 } else { 1 })?;
        (!self.gives_up(is_heard(event))).then(|| self.event_of(event, actor, sender))
    }

    fn event_of(&mut self, event: &Tag, actor: Actor, sender: Sender) -> Kind {
        let inputs = self.inputs_from(sender, &self.chooser.needs.event(event));
        let magnitude = if self.dice.one_in(2) { self.magnitude() } else { 0.0 };
        Kind::Event { tag: event.clone(), targets: self.targets(actor, sender), magnitude, inputs }
    }

    /// An event, press or release that a running ability waits for.
    fn awaited(&mut self, actor: Actor<'a>, sender: Sender) -> Option<Kind> {
        let wanted = self.listened_for(actor);
        let mut events = self.events(sender);
        events.retain(|event| wanted.iter().any(|wanted| matches(event, wanted)));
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
        let place = self.dice.below(events.len() + keys.len());
        match events.get(place) {
            Some(event) => Some(self.event_of(event, actor, sender)),
            None => keys.into_iter().nth(place - events.len()),
        }
    }

    fn inputs_from(&mut self, sender: Sender, wanted: &Callers) -> Inputs {
        match sender {
            Sender::Client(_) if !self.trespasses(sender) => Inputs { causer: self.token(), ..Inputs::default() },
            _ => self.inputs(wanted),
        }
    }

    fn targets(&mut self, actor: Actor, sender: Sender) -> Vec<Name> {
        let mut targets = Vec::new();
        for _ in 0..self.dice.of([1, 1, 1, 1, 1, 0, 2, 3]) {
            let target = match sender {
                Sender::Client(owned) if self.is_quiet() => self.dice.pick(owned).cloned(),
                _ => self.counterpart(actor.name),
            };
            let may_repeat = !self.is_host() && self.dice.one_in(4);
            targets.extend(target.filter(|target| may_repeat || !targets.contains(target)));
        }
        targets
    }
}
