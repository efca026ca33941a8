//! Checks a step against the limits just before it is played, since one planned earlier may no longer fit.

use super::picker::{NamedActor, StepPicker};
use gas_schema::{Command, Lifetime, Micros, Name, Presence, Request, RequestKind, Step};

/// How many more the host may add. It keeps to half of each of STEP-5's limits, and leaves the rest to the rules.
fn room(used: usize, limit: u32) -> u32 {
    limit.div_ceil(2).saturating_sub(used as u32)
}

impl StepPicker<'_, '_, '_> {
    /// The step, cut down to what may be played now, or another in its place.
    pub fn admit(&mut self, step: Step) -> Option<Step> {
        let step = match step {
            Step::Wait(span) => Step::Wait(Micros(span.0.min(self.longest_wait()))),
            Step::Request(ref client, ..) if self.player.view(client).is_none() => return None,
            step => step,
        };
        if !self.is_host() {
            return Some(step);
        }
        let (scope, evaluator) = (self.host_scope(), || self.player.evaluator());
        let is_allowed = match &step {
            Step::Command(command) | Step::Repeated(command, _) => scope.allows(command, &evaluator),
            Step::Request(_, request, _) => scope.allows_request(request, &evaluator),
            _ => true,
        };
        if !is_allowed {
            return None;
        }
        if let Some(drop) = self.overdue_launch() {
            return Some(Step::Command(drop));
        }
        match step {
            Step::Command(command) => (self.times_allowed(&command)? > 0).then_some(Step::Command(command)),
            Step::Repeated(command, times) => match times.min(self.times_allowed(&command)?) {
                0 => None,
                1 => Some(Step::Command(command)),
                times => Some(Step::Repeated(command, times)),
            },
            Step::Request(_, ref request, _) => self.may_request(request)?.then_some(step),
            step => Some(step),
        }
    }

    fn times_allowed(&self, command: &Command) -> Option<u32> {
        let (rules, settings) = (&self.chooser.rules, &self.chooser.rules.settings);
        let grant_room = |actor: NamedActor| room(actor.state.grants.len(), settings.max_grants);
        Some(match command {
            Command::Apply { effect, target, .. } => self.applications_allowed(effect, self.find(target)?)?,
            Command::Land { effect, target, .. } => self.applications_allowed(effect, self.find(target)?)?,
            Command::Grant { actor, .. } => grant_room(self.find(actor)?),
            Command::Give { actor, set, .. } => {
                let (actor, set) = (self.find(actor)?, rules.ability_sets.iter().find(|each| each.name == *set)?);
                let (grants, effects) = (actor.state.grants.len(), actor.state.effects.len());
                let fits = |used: usize, more: usize, limit: u32| {
                    more == 0 || (room(used, limit) > 0 && used + more <= limit as usize)
                };
                let fits_grants = fits(grants, set.abilities.len(), settings.max_grants);
                u32::from(fits_grants && fits(effects, set.effects.len(), settings.max_effects))
            }
            Command::Request(request) => u32::from(self.may_request(request)?),
            _ => u32::MAX,
        })
    }

    fn applications_allowed(&self, effect: &Name, target: NamedActor) -> Option<u32> {
        let effect = self.chooser.rules.effect(effect)?;
        let limit = self.chooser.rules.settings.max_effects;
        let is_lasting = effect.duration != Lifetime::Instant;
        let executes = !is_lasting || effect.periodic().is_some();
        if executes && self.chooser.has_side_effects {
            // Side effects may land on the source too, so the fullest actor sets the limit.
            let fullest = self.living().map(|actor| actor.state.effects.len()).max()?;
            return Some(room(fullest, limit).div_ceil(2 + effect.on_apply.len() as u32));
        }
        Some(match room(target.state.effects.len(), limit) {
            _ if !is_lasting && effect.on_apply.is_empty() => u32::MAX,
            1.. if effect.stacking.is_some() && effect.on_apply.is_empty() => u32::MAX,
            room => room.div_ceil(1 + effect.on_apply.len() as u32),
        })
    }

    fn may_request(&self, request: &Request<Name>) -> Option<bool> {
        let running = self.find(&request.actor)?.state.running.len();
        let starts = matches!(request.kind, RequestKind::Activate { .. } | RequestKind::Press { .. });
        Some(!starts || running < self.chooser.rules.settings.max_running as usize)
    }

    /// Drops a launched spec once an actor has over half its limit, since a game does not let projectiles pile up.
    fn overdue_launch(&self) -> Option<Command> {
        let limit = self.chooser.rules.settings.max_launched;
        let mut launchers = self.state.actors.iter().filter(|actor| actor.presence == Presence::Simulated);
        let launcher = launchers.find(|actor| actor.launched.len() > limit.div_ceil(2) as usize)?;
        let (actor, effect) =
            (self.player.names().reachable_name(launcher.number)?, &launcher.launched.first()?.effect);
        Some(Command::Drop { actor: actor.clone(), effect: effect.clone() })
    }
}
