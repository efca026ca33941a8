//! Picks clients, their links and requests, and host commands that make a prediction wrong.

use super::picker::{NamedActor, StepPicker};
use super::requests::Sender;
use super::style::{NetworkStyle, StepKind};
use crate::index::{is_passive, tags_match, tags_of};
use gas_schema::{
    Ability, Command, Effect, Link, Micros, Name, Net, PlaceAction, Presence, Request, RequestKind, Sign, Step,
};

const MOST_CLIENTS: usize = 3;
const MILLI: u64 = 1_000;

impl<'a> StepPicker<'a, '_, '_> {
    pub fn join(&mut self) -> Option<Step> {
        if self.history.joined >= MOST_CLIENTS {
            return None;
        }
        let is_owned = |name: &Name| self.history.clients.iter().any(|client| client.owns.contains(name));
        let mut free: Vec<NamedActor> = self.living().filter(|actor| !is_owned(actor.name)).collect();
        free.sort_by_key(|actor| std::cmp::Reverse(actor.state.grants.len()));
        free.truncate(self.random.of([1, 1, 1, 2]));
        let owns: Vec<Name> = free.iter().map(|actor| actor.name.clone()).collect();
        let name = format!("p{}", self.history.joined + 1);
        (!owns.is_empty()).then(|| Step::Client(name.as_str().into(), owns, self.link()))
    }

    fn link(&mut self) -> Link {
        let latency = self.random.of([50, 50, 50, 100, 100, 100, 125, 125, 250, 250, 20, 20, 500, 0]) * MILLI;
        let mut link = Link { latency: Micros(latency), ..Link::default() };
        if self.style.network == NetworkStyle::Quiet {
            // With a lead that covers the jitter, requests still arrive by their stamps.
            let slack = self.random.of([0, 0, 50, 250]) * MILLI;
            link.lead = (slack > 0).then_some(Micros(latency + slack));
            link.jitter = Micros(self.random.of([0, slack]));
            link.repeat = self.random.of([0.0, 0.0, 0.0, 0.3]);
        } else {
            let leads = [None, None, None, None, Some(0), Some(latency / 2), Some(2 * latency + MILLI), None];
            let too_far_ahead = !self.is_host() && self.random.one_in(32);
            link.lead = if too_far_ahead { Some(latency + 1_001 * MILLI) } else { self.random.of(leads) }.map(Micros);
            link.jitter = Micros(self.random.of([0, 0, 0, 30, 200, 500]) * MILLI);
            link.loss = self.random.of([0.0, 0.0, 0.0, 0.1, 0.3, 0.5]);
            link.repeat = self.random.of([0.0, 0.0, 0.3, 0.9]);
        }
        link
    }

    pub fn leave(&mut self) -> Option<Step> {
        let is_last_for_good = self.history.clients.len() == 1 && self.history.joined == MOST_CLIENTS;
        let client = self.random.pick(&self.history.clients).filter(|_| !is_last_for_good)?;
        Some(Step::Leave(client.name.clone()))
    }

    pub fn relevant(&mut self) -> Option<Step> {
        let (client, actors) = (self.random.pick(&self.history.clients)?.name.clone(), &self.history.actors);
        let listed =
            (!self.random.one_in(5)).then(|| actors.iter().filter(|_| self.random.one_in(2)).cloned().collect());
        Some(Step::Relevant(client, listed))
    }

    pub fn sync(&mut self) -> Option<Step> {
        (!self.history.clients.is_empty() && self.can_afford_sync()).then_some(Step::Sync)
    }

    /// Whether a few round trips fire few enough timers.
    pub fn can_afford_sync(&self) -> bool {
        self.longest_wait() >= 500 * MILLI
    }

    pub fn wait_for_messages(&mut self) -> Option<Step> {
        let link = self.random.pick(&self.history.clients)?.link;
        let (latency, jitter) = (link.latency.0, link.jitter.0);
        let due = self.history.in_flight.as_ref().map_or(0, |(_, due)| due.0.saturating_sub(self.state.now.0));
        let span = self.random.of([due, due + latency, latency, 2 * latency, 2 * (latency + jitter), 100 * MILLI, 0]);
        Some(Step::Wait(Micros(if span == 0 { 10 * MILLI } else { self.around(span) })))
    }

    /// Picks a request that a player might make, based on the client's view.
    pub fn client_request(&mut self) -> Option<Step> {
        let client = self.random.pick(&self.history.clients)?;
        let view = self.player.view(&client.name)?;
        let name = self.random.pick(&client.owns)?;
        let number = self.player.names().number(name)?;
        let state = view.actors.iter().find(|actor| actor.number == number && actor.presence == Presence::Simulated)?;
        let kinds = [
            StepKind::Activate,
            StepKind::SatisfyWait,
            StepKind::Press,
            StepKind::Release,
            StepKind::Event,
            StepKind::Cancel,
        ];
        let mut weights = if self.is_uniform() { [1, 0, 1, 1, 1, 1] } else { [8, 6, 4, 2, 2, 1] };
        while let Some(place) = self.random.weighted(&weights) {
            if let Some(kind) = self.request(kinds[place], NamedActor { name, state }, Sender::Client(&client.owns)) {
                let oversteps = !self.is_host() && !self.is_quiet() && self.random.one_in(32);
                let actor = if oversteps { self.anyone()? } else { name.clone() };
                return Some(Step::Request(client.name.clone(), Request { actor, kind }, None));
            }
            weights[place] = 0;
        }
        None
    }

    /// Builds an activation that a client predicts and the server rejects, because its grant is revoked meanwhile.
    /// Other causes of rejection are unreliable, and most cases should exercise undo (NET-4).
    pub fn rejected_request(&mut self) -> Option<Vec<Step>> {
        let client = self.history.clients.iter().rfind(|client| client.link.latency.0 > 0)?;
        if self.is_host() || self.is_uniform() || self.is_quiet() {
            return None;
        }
        let is_rejection = |pair: &[Step]| matches!(pair, [Step::Request(..), Step::Command(Command::At { .. })]);
        let rejections = self.history.steps.windows(2).filter(|pair| is_rejection(pair)).count();
        let rarity = [1, 1, 8].get(rejections).copied().unwrap_or(16);
        if !self.random.one_in(rarity) {
            return None;
        }
        let actor = client.owns.iter().find_map(|name| self.find(name))?;
        let chooser = self.chooser;
        let is_promising = |ability: &&Ability| {
            ability.net == Net::Predicted
                && ability.client_activates
                && !is_passive(ability)
                && chooser.may_activate(ability, actor.state)
        };
        let mut promising: Vec<_> = chooser.rules.abilities.iter().filter(is_promising).collect();
        // Whether a cost can be paid is only a guess, and a cooldown is sure to leave something to undo.
        let is_sure = |ability: &&Ability| ability.cost.is_none() && ability.cooldown.is_some();
        if rejections == 0 && promising.iter().any(is_sure) {
            promising.retain(is_sure);
        }
        let ability = *self.random.pick(&promising).filter(|_| self.can_afford_sync())?;
        let (name, kind) = (actor.name.clone(), self.activation_of(ability, actor, Sender::Client(&client.owns)));
        let grants = actor.state.grants.iter().enumerate().filter(|(_, grant)| grant.ability == ability.name);
        let (level, input) = grants.clone().next().map_or((1.0, None), |(_, grant)| (grant.level, grant.input.clone()));
        let (ability, source, label) = (ability.name.clone(), None, None);
        let grant = Step::Command(Command::Grant { actor: name.clone(), ability, level, input, source, label });
        let (mut steps, mut places) = (Vec::new(), grants.map(|(place, _)| place as u32).rev().collect::<Vec<_>>());
        if places.is_empty() {
            steps.extend([grant.clone(), Step::Sync]);
            places.push(actor.state.grants.len() as u32);
        }
        steps.push(Step::Request(client.name.clone(), Request { actor: name.clone(), kind }, None));
        let revoke = |place| Step::Command(Command::At { actor: name.clone(), place, action: PlaceAction::Revoke });
        steps.extend(places.into_iter().map(revoke).chain([Step::Sync, grant]));
        Some(steps)
    }

    /// Picks a host command that makes the server reject the request just sent (NET-4).
    pub fn force_rejection(&mut self) -> Option<Step> {
        let Step::Request(..) = self.history.steps.last()? else { return None };
        let (request, _) = self.history.in_flight.as_ref().filter(|(_, due)| *due > self.state.now)?;
        let actor = self.find(&request.actor)?;
        let ability = match &request.kind {
            RequestKind::Activate { ability, .. } => ability,
            RequestKind::Press { input } => {
                &actor.state.grants.iter().find(|grant| grant.input.as_ref() == Some(input))?.ability
            }
            _ => return None,
        };
        let ability = self.chooser.rules.ability(ability)?;
        let first = self.random.below(4);
        let command = (first..first + 4).find_map(|way| match way % 4 {
            0 => self.reject_by_effect(ability, actor),
            1 => self.reject_by_tag(ability, actor),
            2 => self.reject_by_taking(ability, actor),
            _ => self.reject_by_activating(ability, actor),
        });
        command.map(Step::Command)
    }

    fn reject_by_effect(&mut self, ability: &Ability, actor: NamedActor) -> Option<Command> {
        let chooser = self.chooser;
        let cost = ability.cost.iter().filter_map(|name| chooser.rules.effect(name)).flat_map(|cost| &cost.modifiers);
        let hinders = |effect: &&Effect| {
            !chooser.tags_allow(ability, &tags_of(actor.state).chain(&effect.grants))
                || effect.blocks.iter().any(|query| tags_match(query, &ability.tags.iter()))
                || cost.clone().any(|price| effect.modifiers.iter().any(|m| m.attribute.name == price.attribute.name))
        };
        let effects: Vec<_> =
            chooser.allowed.effects.iter().filter_map(|n| chooser.rules.effect(n)).filter(hinders).collect();
        let effect = *self.random.pick(&effects)?;
        self.application(effect, actor)
    }

    fn reject_by_tag(&mut self, ability: &Ability, actor: NamedActor) -> Option<Command> {
        let (chooser, held) = (self.chooser, tags_of(actor.state));
        let added =
            chooser.allowed.loose_tags.iter().filter(|t| !chooser.tags_allow(ability, &held.clone().chain([*t])));
        let removed = self.history.loose.iter().filter(|(who, tag)| {
            who == actor.name && !chooser.tags_allow(ability, &held.clone().filter(|held| *held != tag))
        });
        let changes = added.map(|tag| (Sign::Plus, tag)).chain(removed.map(|(_, tag)| (Sign::Minus, tag)));
        let changes: Vec<_> = changes.collect();
        let &(sign, tag) = self.random.pick(&changes)?;
        Some(Command::Tag { actor: actor.name.clone(), changes: vec![(sign, tag.clone())] })
    }

    fn reject_by_taking(&mut self, ability: &Ability, actor: NamedActor) -> Option<Command> {
        let sets = &self.chooser.rules.ability_sets;
        let grants_it = |what: &Name| {
            let set = sets.iter().find(|set| set.name == *what);
            *what == ability.name || set.is_some_and(|set| set.abilities.iter().any(|g| g.name == ability.name))
        };
        let gift = self.history.gifts.iter().find(|g| !g.taken && g.actor == *actor.name && grants_it(&g.what))?;
        // A grant is seldom taken, since that leaves the client fewer abilities to request.
        self.random.one_in(3).then(|| Command::Take { label: gift.label.clone() })
    }

    /// Has the host activate the ability first, which uses up its cooldown, cost or single instance.
    fn reject_by_activating(&mut self, ability: &Ability, actor: NamedActor) -> Option<Command> {
        if self.is_host() && is_passive(ability) {
            return None;
        }
        let kind = self.activation_of(ability, actor, Sender::Host);
        Some(Command::Request(Request { actor: actor.name.clone(), kind }))
    }
}
