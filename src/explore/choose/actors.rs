//! Picks the steps that spawn, change and equip actors, and those that switch features, experiences and globals.

use super::picker::{NamedActor, StepPicker};
use super::style::StepKind;
use crate::index::is_passive;
use gas_schema::{Ability, Activation, ActorState, Command, Global, Name, Sign, Tag};

pub(crate) const NAMES: [&str; 6] = ["a", "b", "c", "d", "f", "h"];
/// A case has at most four actors, as docs/formats.md promises.
const MOST_ACTORS: usize = 4;

impl StepPicker<'_, '_, '_> {
    pub fn spawn(&mut self) -> Option<Command> {
        let spawned = self.history.actors.len();
        if spawned >= MOST_ACTORS && (self.is_host() || self.living().count() >= MOST_ACTORS) {
            return None;
        }
        let gone = self.history.actors.iter().find(|name| self.find(name).is_none());
        let actor = match gone {
            Some(name) if !self.is_host() && self.history.joined == 0 && self.random.one_in(4) => name.clone(),
            _ => (*NAMES.get(spawned)?).into(),
        };
        let is_bare = !self.is_host() && !self.random.one_in(2);
        let archetypes = self.chooser.allowed.archetypes.iter().filter(|_| !is_bare);
        let archetype = self.favoured(archetypes, |name| name.as_str(), |_| 1).cloned();
        let (mut group, mut level) = (None, None);
        let needs_level = self.is_host() && self.host_scope().spawns_need_level();
        let rules = &self.chooser.rules;
        let has_effects =
            rules.archetypes.iter().any(|it| Some(&it.name) == archetype.as_ref() && !it.effects.is_empty());
        if needs_level || (has_effects || !rules.levels.is_empty()) && self.random.one_in(2) {
            let groups = &self.chooser.rules.levels;
            let own = groups.iter().find(|group| self.is_host() && Some(&group.name) == archetype.as_ref());
            group = own.or_else(|| groups.get(self.random.below(groups.len() + 1))).map(|group| group.name.clone());
            level = (needs_level || group.is_none() || !self.random.one_in(4)).then(|| self.level());
        }
        Some(Command::Spawn { actor, archetype, group, level })
    }

    pub fn despawn(&mut self) -> Option<Command> {
        if self.living().count() < 2 && !self.is_uniform() {
            return None;
        }
        Some(Command::Despawn { actor: self.anyone()? })
    }

    pub fn attachment(&mut self, kind: StepKind) -> Option<Command> {
        let actor = self.actor()?;
        let set = self.random.pick(&self.chooser.rules.attribute_sets)?.name.clone();
        let actor = self.name(actor);
        Some(if kind == StepKind::Attach { Command::Attach { actor, set } } else { Command::Detach { actor, set } })
    }

    pub fn set(&mut self) -> Option<Command> {
        let actor = self.actor()?;
        let attribute = self.favoured(self.chooser.allowed.writable.iter(), |each| each.name.as_str(), |_| 1)?;
        let held = actor.state.attributes.iter().find(|held| {
            held.name.name == attribute.name && (attribute.set.is_none() || attribute.set == held.name.set)
        });
        let value = match held {
            Some(held) => self.base_for(held),
            None if self.wants_stale() => 1.0,
            None => return None,
        };
        Some(Command::Set { actor: self.name(actor), attribute: attribute.clone(), value })
    }

    pub fn level_table(&mut self) -> Option<Command> {
        let actor = self.actor()?;
        let mut group = self.random.pick(&self.chooser.rules.levels)?.name.clone();
        // KIT-7: only a group that ignores case answers to another spelling.
        if self.random.one_in(3) {
            group = group.as_str().to_uppercase().as_str().into();
        }
        Some(Command::Level { actor: self.name(actor), group, level: self.level() })
    }

    pub fn time_scale(&mut self) -> Option<Command> {
        let actor = self.actor()?;
        let scale = self.random.of([0.5, 2.0, 1.0, 0.0, 1.5, 0.3, 3.0, 0.7, 1.0, -1.0, 1.234_567, 1e-5]);
        Some(Command::TimeScale { actor: self.name(actor), scale })
    }

    pub fn tag(&mut self) -> Option<Command> {
        let actor = self.actor()?;
        let mut changes = vec![self.tag_change(actor)?];
        while changes.len() < 3 && self.random.one_in(6) {
            let change = self.tag_change(actor)?;
            if self.is_host() && changes.iter().any(|(_, tag)| *tag == change.1) {
                break;
            }
            changes.push(change);
        }
        Some(Command::Tag { actor: self.name(actor), changes })
    }

    fn tag_change(&mut self, actor: NamedActor) -> Option<(Sign, Tag)> {
        let added: Vec<&Tag> = self.history.loose.iter().filter(|(who, _)| who == actor.name).map(|(_, t)| t).collect();
        if !self.is_uniform() && !added.is_empty() && self.random.one_in(3) {
            return self.random.pick(&added).map(|tag| (Sign::Minus, (*tag).clone()));
        }
        let tag = self.favoured(self.chooser.allowed.loose_tags.iter(), |tag| tag.as_str(), |_| 1)?;
        let removes = match added.contains(&tag) {
            true => !self.random.one_in(4),
            false => !self.is_host() && self.random.one_in(8),
        };
        Some((if removes { Sign::Minus } else { Sign::Plus }, tag.clone()))
    }

    pub fn grant(&mut self) -> Option<Command> {
        let (chooser, actor) = (self.chooser, self.actor()?);
        let lacks = |ability: &Ability| !actor.state.grants.iter().any(|grant| grant.ability == ability.name);
        let abilities = chooser.allowed.abilities.iter().filter_map(|name| chooser.rules.ability(name));
        let ability = self.favoured(abilities, |a| a.name.as_str(), |a| if lacks(a) { 32 } else { 1 })?;
        if self.gives_up(lacks(ability)) {
            return None;
        }
        // A press carries no caller values, and starts even a passive ability (ABIL-8).
        let is_bindable = !self.is_host()
            || !(is_passive(ability) || chooser.needs_caller_values(chooser.needs.ability(&ability.name)));
        let is_bound = is_bindable && (ability.activation == Activation::Held || !self.random.one_in(4));
        Some(Command::Grant {
            actor: self.name(actor),
            ability: ability.name.clone(),
            level: self.level(),
            input: self.random.pick(&chooser.allowed.inputs).filter(|_| is_bound).cloned(),
            source: self.token(),
            label: (!self.is_host()).then(|| self.gift_label()),
        })
    }

    pub fn give(&mut self) -> Option<Command> {
        let (history, actor) = (self.history, self.actor()?);
        let lacks = |set: &Name| !history.gifts.iter().any(|g| !g.taken && g.actor == *actor.name && g.what == *set);
        let sets = self.chooser.allowed.ability_sets.iter();
        let set = self.favoured(sets, |set| set.as_str(), |set| if lacks(set) { 16 } else { 1 })?;
        if self.gives_up(lacks(set)) {
            return None;
        }
        let (actor, label) = (self.name(actor), Some(self.gift_label()));
        Some(Command::Give { actor, set: set.clone(), source: self.token(), label })
    }

    fn gift_label(&mut self) -> Name {
        let reused =
            if !self.is_host() && self.random.one_in(16) { self.random.pick(&self.history.gifts) } else { None };
        reused.map_or_else(|| self.history.fresh_label('g'), |gift| gift.label.clone())
    }

    pub fn take(&mut self) -> Option<Command> {
        let is_stale = self.wants_stale();
        let gifts = self.history.gifts.iter().filter(|g| is_stale || (!g.taken && self.find(&g.actor).is_some()));
        let gifts: Vec<_> = gifts.collect();
        self.random.pick(&gifts).map(|gift| Command::Take { label: gift.label.clone() })
    }

    pub fn feature(&mut self) -> Option<Command> {
        let feature = &self.random.pick(&self.chooser.rules.features)?.name;
        Some(Command::Feature(self.toggle(self.state.features.contains(feature)), feature.clone()))
    }

    pub fn experience(&mut self) -> Option<Command> {
        let experience = &self.random.pick(&self.chooser.rules.experiences)?.name;
        let is_new = self.state.experience.as_ref() != Some(experience);
        (!self.gives_up(is_new)).then(|| Command::Experience(experience.clone()))
    }

    pub fn global(&mut self) -> Option<Command> {
        let allowed = &self.chooser.allowed;
        let global = match self.random.below(6) {
            0 | 1 if !self.state.globals.is_empty() => self.random.pick(&self.state.globals)?.clone(),
            0..=3 => Global::Effect(self.random.pick(&allowed.effects)?.clone()),
            4 => Global::Ability(self.random.pick(&allowed.abilities)?.clone()),
            _ => Global::AbilitySet(self.random.pick(&allowed.ability_sets)?.clone()),
        };
        Some(Command::Global(self.toggle(self.state.globals.contains(&global)), global))
    }

    /// Picks the sign that flips the state, or occasionally the one that changes nothing.
    fn toggle(&mut self, is_active: bool) -> Sign {
        let is_idle = if self.is_uniform() { self.random.one_in(2) } else { self.wants_stale() };
        if is_active == is_idle { Sign::Plus } else { Sign::Minus }
    }
}

pub(super) fn has_grants(actor: &ActorState) -> bool {
    !actor.grants.is_empty()
}
