//! Runs the host's commands, which `docs/formats.md` lists. They are free (STEP-3), and have no entry of their own.

use super::{Refusable, Sender, Step};
use crate::abilities::EventPayload;
use crate::effects::Immunity;
use crate::kits::{LabelledGrant, WritePhase};
use crate::specs::{AddedModifier, Spec, carried_from};
use crate::world::Handle;
use gas_schema::{
    AbilityGrant, ActorNumber, AttributeName, Command, Inputs, Name, Operation, PlaceAction, Refusal, Request,
    RequestKind, Selector, Token,
};
use std::sync::Arc;

/// A command that names an unknown rule is refused before anything else.
fn known<T>(rule: Option<T>) -> Refusable<T> {
    rule.ok_or(Refusal::UnknownId)
}

fn or_all(stacks: Option<u32>) -> usize {
    stacks.map_or(usize::MAX, |stacks| stacks as usize)
}

impl Step<'_> {
    /// Runs a command, then resolves.
    pub(crate) fn command(&mut self, command: &Command) -> Refusable {
        let result = self.run_command(command);
        match command {
            // KIT-2: each actor's share was a step of its own.
            Command::Global(..) | Command::Feature(..) | Command::Experience(_) => result,
            _ => self.finish(result),
        }
    }

    fn run_command(&mut self, command: &Command) -> Refusable {
        let rules = self.rules;
        match command {
            Command::Spawn { actor, archetype, group, level } => {
                let archetype = archetype.as_ref().map(|name| known(rules.archetype(name))).transpose()?;
                let number = self.spawn(archetype, group.as_ref(), *level);
                self.world.labels.actors.insert(actor.clone(), number);
            }
            Command::Despawn { actor } => self.despawn(self.present_named(actor)?),
            Command::Attach { actor, set } => {
                let set = known(rules.attribute_set(set))?;
                self.attach(self.present_named(actor)?, set);
            }
            Command::Detach { actor, set } => {
                let set = known(rules.attribute_set(set))?;
                self.detach(self.present_named(actor)?, set);
            }
            Command::Set { actor, attribute, value } => {
                let attribute = known(rules.attribute(attribute))?;
                self.write_base(self.present_named(actor)?, attribute, self.world.finite(*value));
            }
            Command::Level { actor, group, level } => {
                self.write_level(self.present_named(actor)?, Some(group), *level, WritePhase::Later);
            }
            Command::Tag { actor, changes } => {
                self.change_loose_tags(self.present_named(actor)?, changes.iter().map(|(sign, tag)| (*sign, tag)));
            }
            Command::TimeScale { actor, scale } => {
                self.set_time_scale(self.present_named(actor)?, self.world.finite(*scale));
            }
            Command::Spec { label, effect, source, level, inputs } => {
                self.world.labels.specs.remove(label);
                let spec = self.host_spec(effect, source, *level, inputs)?;
                self.world.labels.specs.insert(label.clone(), spec);
            }
            Command::DropSpec { label } => _ = self.world.labels.specs.remove(label).ok_or(Refusal::NoEffect)?,
            Command::Apply { effect, target, source, level, inputs, label } => {
                let spec = self.host_spec(effect, source.as_ref().unwrap_or(target), *level, inputs)?;
                self.host_apply(spec, target, label.as_ref())?;
            }
            Command::ApplySpec { spec, target, label } => {
                let spec = self.world.labels.specs.get(spec).cloned().ok_or(Refusal::NoEffect)?;
                self.host_apply(spec, target, label.as_ref())?;
            }
            Command::Remove { label, stacks } => {
                self.remove_stacks(self.labelled_effect(label)?, or_all(*stacks));
            }
            Command::Change { label, change, value } => self.change_labelled(label, *change, *value)?,
            Command::RemoveSelected { selector, actor } => {
                if let Selector::Effect(name) = selector {
                    known(rules.effect(name))?;
                }
                self.remove_selected(self.present_named(actor)?, selector, usize::MAX, usize::MAX);
            }
            Command::Grant { actor, ability, level, input, source, label } => {
                self.labelled(label.as_ref(), |step| {
                    known(rules.ability(ability))?;
                    let actor = step.present_named(actor)?;
                    let entry = AbilityGrant { name: ability.clone(), level: *level, input: input.clone() };
                    let grant = step.grant(actor, &entry, source.as_ref().map(Token::of), None)?;
                    Ok((actor, LabelledGrant::Grant(grant)))
                })?
            }
            Command::Give { actor, set, source, label } => self.labelled(label.as_ref(), |step| {
                let (set, actor) = (known(rules.ability_set(set))?, step.present_named(actor)?);
                Ok((actor, LabelledGrant::Set(Some(step.give(actor, set, source.as_ref().map(Token::of))))))
            })?,
            Command::Take { label } => self.take(label)?,
            Command::Request(request) => {
                if let RequestKind::Activate { ability, .. } | RequestKind::Cancel { ability } = &request.kind {
                    known(rules.ability(ability))?;
                }
                let request = request.map(|name| self.named(name)).ok_or(Refusal::NoActor)?;
                self.request(&request, Sender::Host)?;
            }
            Command::Land { actor, effect, target } => {
                let spec = self.use_up_launched(actor, effect)?;
                self.host_apply(spec, target, None)?;
            }
            Command::Drop { actor, effect } => _ = self.use_up_launched(actor, effect)?,
            Command::At { actor, place, action } => self.act_at(actor, *place as usize, action)?,
            Command::Global(sign, global) => {
                known(rules.has_global(global).then_some(()))?;
                self.switch_global(*sign, global);
            }
            Command::Experience(name) => self.set_experience(known(rules.experience(name))?),
            Command::Feature(sign, name) => self.switch_feature(*sign, known(rules.feature(name))?),
        }
        Ok(())
    }

    /// Runs an activation, cancel, press, release or event, from the host or a client, without resolving.
    pub(crate) fn request(&mut self, request: &Request<ActorNumber>, sender: Sender) -> Refusable {
        if let RequestKind::Activate { ability, .. } | RequestKind::Cancel { ability } = &request.kind {
            known(self.rules.ability(ability))?;
        }
        let actor = self.present(request.actor)?;
        match &request.kind {
            RequestKind::Activate { ability, targets, inputs } => {
                let carried = carried_from(&self.world.non_finite, inputs);
                let payload = EventPayload { targets: targets.clone(), magnitude: 0.0, carried };
                self.activate(self.oldest_grant_of(actor, ability)?, &payload)?;
            }
            RequestKind::Cancel { ability } => self.cancel_on_request(self.oldest_grant_of(actor, ability)?),
            RequestKind::Press { input } => self.press(actor, input, sender),
            RequestKind::Release { input } => self.release(actor, input),
            RequestKind::Event { tag, targets, magnitude, inputs } => {
                let (magnitude, carried) =
                    (self.world.finite(*magnitude), carried_from(&self.world.non_finite, inputs));
                self.deliver(actor, tag, &EventPayload { targets: targets.clone(), magnitude, carried }, sender);
            }
        }
        Ok(())
    }

    /// Runs a command on an effect, grant or launched spec that is named by its place in the actor's list.
    fn act_at(&mut self, name: &Name, place: usize, action: &PlaceAction) -> Refusable {
        let actor = self.named(name).ok_or(Refusal::NoEffect);
        match action {
            PlaceAction::Remove { stacks } => self.remove_stacks(self.effect_at(name, place)?, or_all(*stacks)),
            PlaceAction::Revoke => self.revoke(self.grant_at(name, place)?),
            PlaceAction::Change { change, value } => self.change_at(name, place, *change, *value)?,
            PlaceAction::Land { target } => {
                let spec = self.use_up_launched_at(actor?, place)?;
                self.host_apply(spec, target, None)?;
            }
            PlaceAction::Drop => _ = self.use_up_launched_at(actor?, place)?,
        }
        Ok(())
    }

    /// FX-5, FX-12: an effect that is gone is refused as `no-effect`.
    pub(super) fn labelled_effect(&self, label: &Name) -> Refusable<Handle> {
        let effect = self.world.labels.effects.get(label).and_then(|&handle| self.world.effect(handle));
        Ok(effect.ok_or(Refusal::NoEffect)?.handle)
    }

    pub(super) fn effect_at(&self, actor: &Name, place: usize) -> Refusable<Handle> {
        let effect = self.named(actor).and_then(|actor| self.world[actor].effects.get(place));
        Ok(effect.ok_or(Refusal::NoEffect)?.handle)
    }

    pub(super) fn grant_at(&self, actor: &Name, place: usize) -> Refusable<Handle> {
        Ok(self.world[self.present_named(actor)?].grants.get(place).ok_or(Refusal::NotGranted)?.handle)
    }

    fn named(&self, name: &Name) -> Option<ActorNumber> {
        self.world.labels.actors.get(name).copied()
    }

    /// SPEC-5: anything aimed at a despawned actor is refused.
    pub(super) fn present(&self, actor: ActorNumber) -> Refusable<ActorNumber> {
        if self.world[actor].is_simulated() { Ok(actor) } else { Err(Refusal::NoActor) }
    }

    fn present_named(&self, name: &Name) -> Refusable<ActorNumber> {
        self.present(self.named(name).ok_or(Refusal::NoActor)?)
    }

    fn host_spec(&self, effect: &Name, source: &Name, level: f32, inputs: &Inputs) -> Refusable<Arc<Spec>> {
        let added = inputs.modifiers.iter().map(|modifier| self.added_modifier(modifier)).collect::<Refusable<_>>()?;
        let (effect, source) = (known(self.rules.effect(effect))?, self.present_named(source)?);
        let (level, carried) = (self.world.finite(level), carried_from(&self.world.non_finite, inputs));
        let mut spec = self.world.make_spec(self.rules, effect, source, level, carried);
        spec.added_modifiers = added;
        Ok(Arc::new(spec))
    }

    /// SPEC-8: an added modifier has its attribute's full name. NUM-2: its number is made finite.
    fn added_modifier(&self, (name, operation, number): &(AttributeName, Operation, f32)) -> Refusable<AddedModifier> {
        let attribute = &self.rules.attributes[known(self.rules.attribute(name))?];
        Ok(AddedModifier::new(attribute.name(), *operation, self.world.finite(*number)))
    }

    fn host_apply(&mut self, spec: Arc<Spec>, target: &Name, label: Option<&Name>) -> Refusable {
        let outcome = self.apply(spec, self.present_named(target)?, Immunity::Heeded)?;
        if let (Some(label), Some(effect)) = (label, outcome.effect) {
            self.world.labels.effects.insert(label.clone(), effect);
        }
        Ok(())
    }

    /// ABIL-10: landing or dropping uses up the oldest spec of this effect that the actor launched.
    fn use_up_launched(&mut self, actor: &Name, effect: &Name) -> Refusable<Arc<Spec>> {
        let (effect, actor) = (known(self.rules.effect(effect))?, self.named(actor).ok_or(Refusal::NoEffect)?);
        let place = self.world[actor].launched.iter().position(|launch| launch.spec.effect == effect);
        self.use_up_launched_at(actor, place.ok_or(Refusal::NoEffect)?)
    }

    fn use_up_launched_at(&mut self, actor: ActorNumber, place: usize) -> Refusable<Arc<Spec>> {
        let launched = &mut self.world[actor].launched;
        if place < launched.len() { Ok(launched.remove(place).spec) } else { Err(Refusal::NoEffect) }
    }

    /// Binds a label to what `give` gives, or to nothing if that is refused.
    fn labelled(
        &mut self,
        label: Option<&Name>,
        give: impl FnOnce(&mut Self) -> Refusable<(ActorNumber, LabelledGrant)>,
    ) -> Refusable {
        let Some(label) = label else { return give(self).map(drop) };
        self.world.labels.given.remove(label);
        let (actor, granted) = give(self)?;
        self.world.labels.given.insert(label.clone(), (actor, granted));
        Ok(())
    }

    /// KIT-1: a single grant that is already gone is refused. An ability set is taken back whatever is left of it.
    fn take(&mut self, label: &Name) -> Refusable {
        let (actor, granted) = self.world.labels.given.get_mut(label).ok_or(Refusal::NotGranted)?;
        let (actor, granted) = match granted {
            LabelledGrant::Set(handles) => (*actor, LabelledGrant::Set(handles.take())),
            LabelledGrant::Grant(grant) => (*actor, LabelledGrant::Grant(*grant)),
        };
        self.present(actor)?;
        match granted {
            LabelledGrant::Set(Some(granted)) => self.take_back(actor, &granted),
            LabelledGrant::Grant(grant) if self.world.grant(grant).is_some() => self.revoke(grant),
            LabelledGrant::Grant(_) | LabelledGrant::Set(None) => return Err(Refusal::NotGranted),
        }
        Ok(())
    }
}
