//! Turns a scenario's commands, which use names, into the engine's, which use ids and handles.

use gas_core::{
    Activation, Actor, Application, EffectHandle, GameplayEvent, GiftHandle, Global, Grant, GrantHandle, LaunchHandle,
    Request, Rules, RulesError, Spawn, SpecHandle, UnknownName, World,
};
use gas_schema::{
    ActorNumber, Change, Command, Inputs, Name, PlaceAction, Refusal, RequestKind, RuleSet, Selector, Sign, Token,
    Vocabulary,
};
use std::collections::{BTreeMap, BTreeSet};

#[derive(Clone, Debug, Default)]
pub(super) struct Labels {
    actors: BTreeMap<Name, Actor>,
    /// Each actor's name and handle, indexed by spawn number.
    spawned: Vec<(Name, Actor)>,
    specs: BTreeMap<Name, SpecHandle>,
    effects: BTreeMap<Name, EffectHandle>,
    given: BTreeMap<Name, GrantOrGift>,
}

#[derive(Clone, Copy, Debug)]
enum GrantOrGift {
    Grant(GrantHandle),
    Gift(GiftHandle),
}

type CommandResult<T = ()> = Result<T, Refusal>;

fn known<T>(found: Result<T, UnknownName>) -> CommandResult<T> {
    found.map_err(|_| Refusal::UnknownId)
}

fn nobody() -> Actor {
    Actor::from_bits(u64::MAX)
}

/// Copies [`Inputs`] onto an application, activation or event. It is a macro because those share no trait.
macro_rules! with_inputs {
    ($carrier:expr, $rules:expr, $inputs:expr) => {{
        let (mut carrier, Inputs { callers, tags, causer, hit, .. }) = ($carrier, $inputs);
        for (name, value) in callers {
            carrier = carrier.caller(known($rules.caller(name.as_str()))?, *value);
        }
        for tag in tags {
            carrier = carrier.extra_tag(known($rules.tag(tag.as_str()))?);
        }
        carrier = causer.iter().fold(carrier, |carrier, name| carrier.causer(Token::of(name)));
        hit.iter().fold(carrier, |carrier, name| carrier.hit(Token::of(name)))
    }};
}

/// Makes `label` name what a command gave, or nothing if it was refused. Gives what it named before.
fn rebind<T: Copy>(table: &mut BTreeMap<Name, T>, label: Option<&Name>, result: CommandResult<T>) -> Option<T> {
    match result {
        Ok(handle) => table.insert(label?.clone(), handle),
        Err(_) => table.remove(label?),
    }
}

impl Labels {
    pub fn known_actor(&self, name: &Name) -> Option<Actor> {
        self.actors.get(name).copied()
    }

    pub fn actor(&self, name: &Name) -> Actor {
        self.known_actor(name).unwrap_or_else(nobody)
    }

    pub fn numbered(&self, number: ActorNumber) -> Option<Actor> {
        self.spawned.get(usize::try_from(number.0).ok()?).map(|entry| entry.1)
    }

    pub fn name_of(&self, actor: Actor) -> String {
        let entry = self.spawned.get(actor.number() as usize);
        entry.map_or_else(|| format!("actor {}", actor.number()), |entry| entry.0.to_string())
    }

    pub fn forget_effect(&mut self, label: &Name) {
        self.effects.remove(label);
    }

    pub fn request(&self, rules: &Rules, request: &gas_schema::Request<Name>) -> CommandResult<(Actor, Request)> {
        translate(rules, request, |name| self.known_actor(name))
    }

    pub fn run(&mut self, world: &mut World, command: &Command) -> CommandResult {
        let rules = &world.rules().clone();
        let effect = |name: &Name| known(rules.effect(name.as_str()));
        match command {
            Command::Spawn { actor, archetype, group, level } => {
                let mut spawn = archetype
                    .as_ref()
                    .map_or(Ok(Spawn::default()), |name| known(rules.archetype(name.as_str())).map(Spawn::from))?;
                if group.is_some() || level.is_some() {
                    spawn = spawn
                        .level(rules.level_group(group.as_ref().map_or("Default", Name::as_str)), level.unwrap_or(1.0));
                }
                let handle = world.spawn(spawn);
                self.actors.insert(actor.clone(), handle);
                self.spawned.push((actor.clone(), handle));
                Ok(())
            }
            Command::Despawn { actor } => world.despawn(self.actor(actor)),
            Command::Attach { actor, set } => {
                world.attach(self.actor(actor), known(rules.attribute_set(set.as_str()))?)
            }
            Command::Detach { actor, set } => {
                world.detach(self.actor(actor), known(rules.attribute_set(set.as_str()))?)
            }
            Command::Set { actor, attribute, value } => {
                world.set_base(self.actor(actor), known(rules.attribute(&attribute.to_string()))?, *value)
            }
            Command::Level { actor, group, level } => {
                world.set_level(self.actor(actor), rules.level_group(group.as_str()), *level)
            }
            Command::TimeScale { actor, scale } => world.set_time_scale(self.actor(actor), *scale),
            Command::Tag { actor, changes } => {
                let changes = changes.iter().map(|(sign, tag)| Ok((*sign, known(rules.tag(tag.as_str()))?)));
                world.change_tags(self.actor(actor), &changes.collect::<CommandResult<Vec<_>>>()?)
            }
            Command::Spec { label, effect, source, level, inputs } => {
                let made =
                    self.application(rules, effect, source, *level, inputs).and_then(|spec| world.make_spec(spec));
                rebind(&mut self.specs, Some(label), made).map(|old| world.drop_spec(old));
                made.map(drop)
            }
            Command::DropSpec { label } => world.drop_spec(self.specs.remove(label).ok_or(Refusal::NoEffect)?),
            Command::Apply { effect, target, source, level, inputs, label } => {
                let application = self.application(rules, effect, source.as_ref().unwrap_or(target), *level, inputs)?;
                self.bind_effect(label, world.apply(application, self.actor(target)))
            }
            Command::ApplySpec { spec, target, label } => self.bind_effect(
                label,
                world.apply_spec(*self.specs.get(spec).ok_or(Refusal::NoEffect)?, self.actor(target)),
            ),
            Command::Remove { label, stacks } => {
                world.remove_stacks(*self.effects.get(label).ok_or(Refusal::NoEffect)?, stacks.unwrap_or(u32::MAX))
            }
            Command::Change { label, change: Change::GrantLevel, value } => match self.given.get(label) {
                Some(&GrantOrGift::Grant(handle)) => world.set_grant_level(handle, *value),
                _ => Err(Refusal::NotGranted),
            },
            Command::Change { label, change, value } => {
                change_effect(world, *self.effects.get(label).ok_or(Refusal::NoEffect)?, *change, *value)
            }
            Command::RemoveSelected { selector, actor } => {
                world.remove_selected(self.actor(actor), &selector_in(rules, selector)?)
            }
            Command::Grant { actor, ability, level, input, source, label } => {
                let mut grant = || {
                    let mut grant = Grant::from(known(rules.ability(ability.as_str()))?).level(*level);
                    if let Some(input) = input {
                        grant = grant.input(known(rules.tag(input.as_str()))?);
                    }
                    world.grant(
                        self.actor(actor),
                        source.iter().fold(grant, |grant, name| grant.source(Token::of(name))),
                    )
                };
                let given = grant().map(GrantOrGift::Grant);
                self.bind_given(label, given)
            }
            Command::Give { actor, set, source, label } => {
                let set = known(rules.ability_set(set.as_str()));
                let gift = set.and_then(|set| world.give(self.actor(actor), set, source.as_ref().map(Token::of)));
                self.bind_given(label, gift.map(GrantOrGift::Gift))
            }
            Command::Take { label } => match *self.given.get(label).ok_or(Refusal::NotGranted)? {
                GrantOrGift::Grant(handle) => world.revoke(handle),
                GrantOrGift::Gift(handle) => world.take(handle),
            },
            Command::Request(request) => {
                self.request(rules, request).and_then(|(actor, request)| world.request(actor, request))
            }
            Command::Land { actor, effect: name, target } => {
                world.land(oldest_launch(world, self.actor(actor), effect(name)?)?, self.actor(target)).map(drop)
            }
            Command::Drop { actor, effect: name } => {
                world.drop_launch(oldest_launch(world, self.actor(actor), effect(name)?)?)
            }
            Command::At { actor, place, action } => self.act_at(world, self.actor(actor), *place as usize, action),
            Command::Global(Sign::Plus, name) => world.add_global(global_id(rules, name)?),
            Command::Global(Sign::Minus, name) => world.remove_global(global_id(rules, name)?),
            Command::Experience(name) => world.set_experience(known(rules.experience(name.as_str()))?),
            Command::Feature(Sign::Plus, name) => world.activate_feature(known(rules.feature(name.as_str()))?),
            Command::Feature(Sign::Minus, name) => world.deactivate_feature(known(rules.feature(name.as_str()))?),
        }
    }

    fn application(
        &self,
        rules: &Rules,
        effect: &Name,
        source: &Name,
        level: f32,
        inputs: &Inputs,
    ) -> CommandResult<Application> {
        let mut application = known(rules.effect(effect.as_str()))?.from(self.actor(source)).level(level);
        for (attribute, operation, magnitude) in &inputs.modifiers {
            application = application.modifier(known(rules.attribute(&attribute.to_string()))?, *operation, *magnitude);
        }
        Ok(with_inputs!(application, rules, inputs))
    }

    fn bind_effect(&mut self, label: &Option<Name>, applied: CommandResult<Option<EffectHandle>>) -> CommandResult {
        self.effects.extend(label.clone().zip(applied?));
        Ok(())
    }

    fn bind_given(&mut self, label: &Option<Name>, given: CommandResult<GrantOrGift>) -> CommandResult {
        rebind(&mut self.given, label.as_ref(), given);
        given.map(drop)
    }

    fn act_at(&self, world: &mut World, actor: Actor, place: usize, action: &PlaceAction) -> CommandResult {
        let launch = world.launched(actor).nth(place).map(|(handle, _)| handle).ok_or(Refusal::NoEffect);
        let effect = world.effects(actor).nth(place).map(|effect| effect.handle).ok_or(Refusal::NoEffect);
        let absent = if world.contains(actor) { Refusal::NotGranted } else { Refusal::NoActor };
        let grant = world.grants(actor).nth(place).map(|grant| grant.handle).ok_or(absent);
        match action {
            PlaceAction::Remove { stacks } => world.remove_stacks(effect?, stacks.unwrap_or(u32::MAX)),
            PlaceAction::Revoke => world.revoke(grant?),
            PlaceAction::Change { change: Change::GrantLevel, value } => world.set_grant_level(grant?, *value),
            PlaceAction::Change { change, value } => change_effect(world, effect?, *change, *value),
            PlaceAction::Land { target } => world.land(launch?, self.actor(target)).map(drop),
            PlaceAction::Drop => world.drop_launch(launch?),
        }
    }
}

/// Compiles rules so that the tags and caller values of `vocabulary` have ids too, by listing them in `[check]`.
pub fn compile_rules(rules: &RuleSet, vocabulary: &Vocabulary) -> Result<Rules, RulesError> {
    let mut rules = rules.clone();
    if !rules.tags.is_empty() {
        let mut declared: BTreeSet<_> = rules.tags.iter().cloned().collect();
        rules.tags.extend(vocabulary.tags.iter().filter(|&tag| declared.insert(tag.clone())).cloned());
    }
    rules.check.extra_tags.get_or_insert_default().extend(vocabulary.tags.iter().cloned());
    let mut listed: BTreeSet<_> = rules.check.callers.iter().map(|(name, _)| name.clone()).collect();
    let unlisted = vocabulary.callers.iter().filter(|&name| listed.insert(name.clone()));
    rules.check.callers.extend(unlisted.map(|name| (name.clone(), (0.0, 0.0))));
    Rules::new(&rules)
}

fn selector_in(rules: &Rules, selector: &Selector) -> CommandResult<gas_core::Selector> {
    known(match selector {
        Selector::Effect(name) => rules.effect(name.as_str()).and_then(|_| rules.selector(name.as_str())),
        // The brackets keep a lone tag from being read as an effect of the same name.
        Selector::Labels(query) => rules.selector(&format!("({query})")),
    })
}

fn change_effect(world: &mut World, handle: EffectHandle, change: Change, value: f32) -> CommandResult {
    if change == Change::Shift { world.shift(handle, value) } else { world.set_effect_level(handle, value) }
}

fn oldest_launch(world: &World, actor: Actor, effect: gas_core::EffectId) -> CommandResult<LaunchHandle> {
    world.launched(actor).find(|launch| launch.1 == effect).map(|(handle, _)| handle).ok_or(Refusal::NoEffect)
}

pub(crate) fn global_id(rules: &Rules, global: &gas_schema::Global) -> CommandResult<Global> {
    known(match global {
        gas_schema::Global::Effect(name) => rules.effect(name.as_str()).map(Global::Effect),
        gas_schema::Global::Ability(name) => rules.ability(name.as_str()).map(Global::Ability),
        gas_schema::Global::AbilitySet(name) => rules.ability_set(name.as_str()).map(Global::AbilitySet),
    })
}

/// Translates a scenario's request into the engine's. Targets that `find` does not know are left out.
pub(super) fn translate<A>(
    rules: &Rules,
    request: &gas_schema::Request<A>,
    find: impl Fn(&A) -> Option<Actor>,
) -> CommandResult<(Actor, Request)> {
    let kind = match &request.kind {
        RequestKind::Activate { ability, targets, inputs } => {
            let activation = Activation::from(known(rules.ability(ability.as_str()))?);
            Request::Activate(with_inputs!(
                targets.iter().filter_map(&find).fold(activation, Activation::at),
                rules,
                inputs
            ))
        }
        RequestKind::Cancel { ability } => Request::Cancel(known(rules.ability(ability.as_str()))?),
        RequestKind::Press { input } => Request::Press(known(rules.tag(input.as_str()))?),
        RequestKind::Release { input } => Request::Release(known(rules.tag(input.as_str()))?),
        RequestKind::Event { tag, targets, magnitude, inputs } => {
            let event = GameplayEvent::from(known(rules.tag(tag.as_str()))?).with_magnitude(*magnitude);
            Request::Event(with_inputs!(targets.iter().filter_map(&find).fold(event, GameplayEvent::at), rules, inputs))
        }
    };
    Ok((find(&request.actor).unwrap_or_else(nobody), kind))
}
