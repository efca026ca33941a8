//! Picks the steps that apply or remove effects, make or drop specs, and land or drop projectiles.

use super::picker::{NamedActor, StepPicker};
use super::style::StepKind;
use gas_schema::{
    Change, Command, Effect, Inputs, Lifetime, Name, Operation, PlaceAction, Presence, Query, Selector, Step, Word,
};

impl<'a> StepPicker<'a, '_, '_> {
    pub fn apply(&mut self) -> Option<Step> {
        let target = self.actor()?;
        let effect = self.effect_for(target)?;
        if self.gives_up(self.chooser.may_apply_to(target.state)(effect)) {
            return None;
        }
        let command = self.application(effect, target)?;
        Some(self.burst(command, effect, target))
    }

    fn effect_for(&mut self, target: NamedActor) -> Option<&'a Effect> {
        let (chooser, history) = (self.chooser, self.history);
        let effects = chooser.allowed.effects.iter().filter_map(|name| chooser.rules.effect(name));
        let may_apply = chooser.may_apply_to(target.state);
        let weight_of = |effect: &Effect| Self::weight_of(history, target, &effect.name, may_apply(effect));
        self.favoured(effects, |effect| effect.name.as_str(), weight_of)
    }

    pub fn application(&mut self, effect: &Effect, target: NamedActor) -> Option<Command> {
        let source =
            if !self.may_target_self() || self.random.one_in(2) { self.counterpart(target.name) } else { None };
        Some(Command::Apply {
            effect: effect.name.clone(),
            target: self.name(target),
            source: source.filter(|source| source != target.name),
            level: self.level(),
            inputs: self.spec_inputs(&effect.name),
            label: self.effect_label(effect, target),
        })
    }

    /// The inputs of a spec, to which a step outside the host's scope sometimes adds modifiers (SPEC-8).
    fn spec_inputs(&mut self, effect: &Name) -> Inputs {
        let mut inputs = self.inputs(self.chooser.needs.effect(effect));
        while !self.is_host()
            && inputs.modifiers.len() < 3
            && self.random.one_in(if inputs.modifiers.is_empty() { 8 } else { 2 })
            && let Some(attribute) = self.random.pick(&self.chooser.allowed.writable)
        {
            let operation =
                *self.random.pick(Operation::ALL).filter(|_| self.random.one_in(2)).unwrap_or(&Operation::Add);
            inputs.modifiers.push((
                attribute.clone(),
                operation,
                self.random.of([5.0, 2.0, -3.0, 0.5, 0.1, 0.0, 1e38]),
            ));
        }
        inputs
    }

    /// Changes a running effect or a grant, by its label or by its place (FX-12, ABIL-17).
    pub fn change(&mut self) -> Option<Command> {
        let change = self.random.of([Change::Shift, Change::EffectLevel, Change::GrantLevel]);
        let value = if change == Change::Shift {
            self.random.of([1.0, -1.0, 0.5, -0.25, -100.0, 0.0004])
        } else {
            self.level()
        };
        let label = match change {
            Change::GrantLevel => self.random.pick(&self.history.gifts).map(|gift| &gift.label),
            _ => self.random.pick(&self.history.applied).map(|applied| &applied.label),
        };
        if let Some(label) = label.filter(|_| self.random.one_in(3)) {
            return Some(Command::Change { label: label.clone(), change, value });
        }
        let actor = self.actor()?;
        let count = if change == Change::GrantLevel { actor.state.grants.len() } else { actor.state.effects.len() };
        let (places, action) = (count + usize::from(self.wants_stale()), PlaceAction::Change { change, value });
        (places > 0).then(|| Command::At { actor: self.name(actor), place: self.random.below(places) as u32, action })
    }

    fn effect_label(&mut self, effect: &Effect, target: NamedActor) -> Option<Name> {
        if self.is_host() {
            let joins = target.state.effects.iter().any(|held| held.spec.effect == effect.name);
            let is_removable = effect.duration != Lifetime::Instant && !(joins && self.shares_stack(effect));
            return is_removable.then(|| self.history.fresh_label('e'));
        }
        match self.random.below(16) {
            15 => self.random.pick(&self.history.applied).map(|applied| applied.label.clone()),
            14 => Some(self.history.fresh_label('e')),
            _ => (effect.duration != Lifetime::Instant).then(|| self.history.fresh_label('e')),
        }
    }

    /// Whether rules add to the same stack, so that not all of it is the host's to remove.
    fn shares_stack(&self, effect: &Effect) -> bool {
        effect.stacking.is_some() && self.chooser.applied_by_rules.contains(&effect.name)
    }

    /// Sometimes repeats an application: to its stack limit or one past it, or often enough to kill.
    fn burst(&mut self, command: Command, effect: &Effect, target: NamedActor) -> Step {
        // A `when` must hold before each application, and is tested only before a line.
        let has_condition = self.is_host() && self.host_scope().has_condition(&effect.name);
        if self.is_uniform() || has_condition || !self.random.one_in(self.style.burst) {
            return Step::Command(command);
        }
        let held = target.state.effects.iter().find(|held| held.spec.effect == effect.name).map_or(0, |e| e.count);
        let limit = effect.stacking.as_ref().and_then(|stacking| stacking.limit).filter(|limit| *limit <= 100);
        let times = match (limit, &effect.duration) {
            (Some(limit), _) => u32::from(limit.saturating_sub(held)) + self.random.of([0, 0, 1, 2]),
            (None, Lifetime::Instant) if self.is_host() => self.random.of([2, 2, 3, 3, 4, 5, 5, 10, 10, 20]),
            (None, _) if self.is_host() => self.random.of([2, 2, 2, 3, 3, 4, 5, 10]),
            (None, _) => self.random.of([2, 2, 3, 5]),
        };
        if times > 1 { Step::Repeated(command, times) } else { Step::Command(command) }
    }

    pub fn remove(&mut self) -> Option<Command> {
        let is_stale = self.wants_stale();
        let is_there = |actor: &Name, effect: &Name| {
            self.find(actor).is_some_and(|actor| actor.state.effects.iter().any(|held| held.spec.effect == *effect))
        };
        let applied = self.history.applied.iter();
        let applied: Vec<_> = applied.filter(|a| is_stale || (!a.removed && is_there(&a.actor, &a.effect))).collect();
        let applied = *self.random.pick(&applied)?;
        let (effect, label) = (self.chooser.rules.effect(&applied.effect)?, applied.label.clone());
        if self.is_host() && self.shares_stack(effect) {
            let is_this = |step: &Step| matches!(step, Step::Command(Command::Remove { label: l, .. }) if *l == label);
            return (!self.history.steps.iter().any(is_this)).then_some(Command::Remove { label, stacks: Some(1) });
        }
        let counts = effect.stacking.is_some() || (!self.is_host() && self.random.one_in(4));
        let stacks = if counts { self.random.of([None, Some(1), Some(1), Some(2)]) } else { None };
        Some(Command::Remove { label, stacks })
    }

    pub fn remove_selected(&mut self) -> Option<Command> {
        let actor = self.actor_where(|actor| !actor.effects.is_empty())?;
        let name = match self.is_uniform() || self.random.one_in(8) {
            true => self.random.pick(&self.chooser.allowed.effects)?,
            false => &self.random.pick(&actor.state.effects)?.spec.effect,
        };
        let effect = self.chooser.rules.effect(name)?;
        let labels: Vec<_> = effect.tags.iter().chain(&effect.grants).collect();
        // A lone tag that is also an effect's name would read back as that effect.
        let label = self.random.pick(&labels).filter(|tag| self.chooser.rules.effect(&tag.as_str().into()).is_none());
        let selector = match (label.copied().cloned(), self.random.below(6)) {
            (Some(tag), 3) => Selector::Labels(Query::Tag(tag)),
            (Some(tag), 4) => Selector::Labels(Query::Exact(tag)),
            (Some(tag), 5) => Selector::Labels(Query::Not(Box::new(Query::Tag(tag)))),
            _ => Selector::Effect(name.clone()),
        };
        Some(Command::RemoveSelected { selector, actor: self.name(actor) })
    }

    pub fn by_place(&mut self) -> Option<Command> {
        let actor = self.actor()?;
        let (count, action) = match self.random.below(6) {
            0..3 => (actor.state.effects.len(), PlaceAction::Remove { stacks: self.random.of([None, None, Some(1)]) }),
            3 => (actor.state.grants.len(), PlaceAction::Revoke),
            4 => (actor.state.launched.len(), PlaceAction::Land { target: self.anyone()? }),
            _ => (actor.state.launched.len(), PlaceAction::Drop),
        };
        let places = count + usize::from(self.wants_stale());
        (places > 0).then(|| Command::At { actor: self.name(actor), place: self.random.below(places) as u32, action })
    }

    pub fn spec(&mut self) -> Option<Command> {
        let source = self.actor()?;
        let effect = self.effect_for(source)?.name.clone();
        let reused = if self.random.one_in(4) { self.random.pick(&self.history.specs) } else { None };
        Some(Command::Spec {
            label: reused.map_or_else(|| self.history.fresh_label('s'), |spec| spec.label.clone()),
            source: self.name(source),
            level: self.level(),
            inputs: self.spec_inputs(&effect),
            effect,
        })
    }

    fn held_spec(&mut self) -> Option<(Name, &'a Effect)> {
        let is_stale = self.wants_stale();
        let specs: Vec<_> = self.history.specs.iter().filter(|spec| is_stale || !spec.dropped).collect();
        let spec = self.random.pick(&specs)?;
        Some((spec.label.clone(), self.chooser.rules.effect(&spec.effect)?))
    }

    pub fn apply_spec(&mut self) -> Option<Step> {
        let (spec, effect) = self.held_spec()?;
        let target = self.actor()?;
        let command = Command::ApplySpec { spec, target: self.name(target), label: self.effect_label(effect, target) };
        Some(self.burst(command, effect, target))
    }

    pub fn drop_spec(&mut self) -> Option<Command> {
        self.held_spec().map(|(label, _)| Command::DropSpec { label })
    }

    /// Lands or drops a projectile, whose launcher may be gone (ABIL-10).
    pub fn resolve_launch(&mut self, kind: StepKind) -> Option<Command> {
        let launchers = self.state.actors.iter().filter(|actor| actor.presence != Presence::Frozen);
        let launches = launchers.filter_map(|actor| Some((self.player.names().reachable_name(actor.number)?, actor)));
        let launches: Vec<_> =
            launches.flat_map(|(name, actor)| actor.launched.iter().map(move |spec| (name, &spec.effect))).collect();
        let (actor, effect) = match self.random.pick(&launches) {
            Some(&(actor, effect)) if !self.wants_stale() => (actor.clone(), effect.clone()),
            None if !self.wants_stale() => return None,
            _ => (self.anyone()?, self.random.pick(&self.chooser.allowed.effects)?.clone()),
        };
        Some(match kind {
            StepKind::Land => Command::Land { target: self.counterpart(&actor)?, actor, effect },
            _ => Command::Drop { actor, effect },
        })
    }
}
