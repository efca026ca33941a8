//! Generates abilities, with their costs and cooldowns.

use super::builder::{RuleGenerator, numbered};
use super::script::{ScriptOwner, ScriptSite};
use super::{Focus, allowed_reads::AllowedReads, formula::binary, swarm::Feature};
use gas_schema::{
    Ability, AbilityGrant, Action, Activation, CommitPart, Effect, Formula, Given, Group, Instances, Lifetime,
    Modifier, Name, Net, Operation, Operator, Tag, Term,
};

impl RuleGenerator<'_, '_> {
    pub(super) fn declare_abilities(&mut self) {
        if matches!(self.focus, Focus::Abilities | Focus::Prediction | Focus::Loose) {
            let count = self.some(4, 65, |_| ()).len();
            self.abilities = (0..count).map(|index| numbered("Ab", index)).collect();
        }
    }

    pub(super) fn define_abilities(&mut self) {
        for index in 0..self.abilities.len() {
            let ability = self.define_ability(index);
            self.rules.abilities.push(ability);
        }
    }

    fn define_ability(&mut self, index: usize) -> Ability {
        // Clients may not activate passive abilities, so with clients the first ability is seldom passive.
        let passive = if index == 0 && self.focus.has_clients() { 2 } else { 15 };
        let mut ability = Ability {
            name: self.abilities[index].clone(),
            tags: if self.random.chance(65) { self.some(2, 20, Self::tag) } else { Vec::new() },
            grants: self.list(Feature::Grants, 45, Self::tag),
            require: self.maybe(Feature::AbilityGates, 35, Self::lenient_query),
            cancel_when: self.maybe(Feature::Interrupts, 25, Self::query),
            on_tags: self.maybe(Feature::Passives, passive, Self::query),
            cancels: self.maybe(Feature::Interrupts, 35, Self::query),
            blocks: self.maybe(Feature::Interrupts, 25, Self::query),
            condition: self.maybe(Feature::AbilityGates, 10, |this| {
                this.condition(AllowedReads::ABILITY.without(AllowedReads::RANDOM))
            }),
            cost: self.maybe(Feature::Costs, 50, |this| this.cost(index)),
            cooldown: self.maybe(Feature::Cooldowns, 45, |this| this.cooldown(index)),
            on_end: self.list(Feature::Chains, 20, Self::effect),
            on_cancel: self.list(Feature::Chains, 20, Self::effect),
            on_event: self.maybe(Feature::Events, 2 * passive, Self::event_tag),
            on_further_events: Vec::new(),
            cooldown_tags: Vec::new(),
            callers: self.own_callers(),
            cancellable: !self.uses(Feature::Interrupts, 20),
            client_activates: !self.uses(Feature::ServerOnly, 20),
            client_cancels: !self.uses(Feature::ServerOnly, 20),
            containers: self.containers(),
            activation: match (self.uses(Feature::Held, 25), self.uses(Feature::Passives, passive)) {
                (true, _) => Activation::Held,
                (false, true) => Activation::Granted,
                (false, false) => Activation::Input,
            },
            instances: self.maybe(Feature::Instances, 80, |this| this.random.word()).unwrap_or_default(),
            group: self.maybe(Feature::Groups, 90, |this| this.random.word()).unwrap_or_default(),
            net: self.net(),
            data: Default::default(),
            script: self.script(ScriptSite::new(ScriptOwner::Ability, AllowedReads::ABILITY)),
        };
        if index == 0 && self.focus.has_clients() && !self.random.chance(3) {
            // The first ability is made predictable and given a cooldown, so that a rejection has something to undo.
            (ability.net, ability.require, ability.condition) = (Net::Predicted, None, None);
            ability.client_activates = true;
            ability.cooldown = ability.cooldown.or_else(|| Some(self.cooldown(index)));
            ability.cancel_when = ability.cancel_when.filter(|_| self.random.chance(50));
            ability.cost = ability.cost.filter(|_| self.random.chance(30));
            ability.script.insert(0, Action::Commit.into());
        }
        self.dependent_fields(&mut ability, index);
        let commits = ability.cost.is_some() || (ability.cooldown.is_some() && !self.random.chance(10));
        let has_committed = ability.script.first().is_some_and(|first| first.action == Action::Commit);
        if commits && !has_committed && !self.uses(Feature::DeadFields, 30) {
            let place = if self.random.chance(30) { self.random.below(ability.script.len() + 1) } else { 0 };
            if self.random.chance(25) {
                ability.script.insert(place, Action::CommitOnly(CommitPart::Cost).into());
                ability.script.insert(
                    self.random.below(ability.script.len() + 1),
                    Action::CommitOnly(CommitPart::Cooldown).into(),
                );
            } else {
                ability.script.insert(place, Action::Commit.into());
            }
        }
        // Held abilities usually wait so that restarts take time, and those with containers so that events arrive.
        let should_last = ability.activation == Activation::Held || !ability.containers.is_empty();
        if self.random.chance(if should_last { 85 } else { 35 }) {
            ability.script.push(Action::Wait(None, self.waits(AllowedReads::ABILITY)).into());
        }
        ability
    }

    /// Sets the fields that need others, and clears those that others rule out.
    fn dependent_fields(&mut self, ability: &mut Ability, index: usize) {
        if ability.on_event.is_some() && self.random.chance(40) {
            ability.on_further_events.push(self.event_tag());
        }
        let is_lasting =
            |effect: &Effect| Some(&effect.name) == ability.cooldown.as_ref() && effect.duration != Lifetime::Instant;
        if self.rules.effects.iter().any(is_lasting) || self.uses(Feature::DeadFields, 10) {
            let own: Tag = format!("Cd.{}", index + 1).as_str().into();
            ability.cooldown_tags =
                self.list(Feature::Cooldowns, 45, |this| if this.random.chance(40) { this.tag() } else { own.clone() });
        }
        let cancels_itself = ability.cancel_when.is_some()
            || ability.instances == Instances::Retrigger
            || ability.group == Group::Replaceable;
        ability.cancellable |= cancels_itself && !self.uses(Feature::DeadFields, 30);
    }

    fn own_callers(&mut self) -> Vec<(Name, Formula)> {
        let place = AllowedReads::ABILITY.without(AllowedReads::RANDOM);
        let own = |name: &str| self.maybe(Feature::Callers, 25, |this| (name.into(), this.formula(place)));
        ["P", "Q"].into_iter().filter_map(own).collect()
    }

    fn containers(&mut self) -> Vec<(Tag, Vec<Name>)> {
        let mut containers =
            self.list(Feature::Containers, 40, |this| (this.event_tag(), this.some(2, 30, Self::effect)));
        containers.truncate(2);
        containers.dedup_by_key(|(tag, _)| tag.clone());
        containers
    }

    fn cost(&mut self, index: usize) -> Name {
        if self.random.chance(25)
            && let Some(name) = self.random.one_of(&self.priceable)
        {
            return self.or_unknown(Some(name));
        }
        // A lasting cost gives charges that come back.
        let lasting = self.random.chance(25);
        let duration = if lasting { Lifetime::Seconds(self.seconds().into()) } else { Lifetime::Instant };
        let modifiers = self.some(3, 25, |this| {
            let attribute = this.attribute_index();
            let place = if lasting {
                this.lasting_place(attribute)
            } else {
                AllowedReads::EXECUTION.without(AllowedReads::RANDOM)
            };
            Modifier {
                attribute: this.attribute_name(attribute),
                operation: if this.random.chance(10) { this.operation() } else { Operation::Add },
                magnitude: this.price(place),
                channel: 0,
                source_tags: this.maybe(Feature::Conditional, 10, Self::lenient_query),
                target_tags: this.maybe(Feature::Conditional, 10, Self::lenient_query),
            }
        });
        self.own_effect(Effect { name: numbered("Cost", index), duration, modifiers, ..Effect::default() })
    }

    fn price(&mut self, place: AllowedReads) -> Formula {
        let price = self.random.pick(&[-1., -5., -10., -4., -2., -50.]).into();
        match self.random.below(6) {
            0..3 => price,
            3 | 4 => binary(Operator::Multiply, price, Term::Given(Given::Level).into()),
            _ => binary(Operator::Subtract, price, self.formula(place)),
        }
    }

    fn cooldown(&mut self, index: usize) -> Name {
        if self.random.chance(25) {
            let loose = self.uses(Feature::DeadFields, 50);
            let granting = self.rules.effects.iter().filter(|effect| loose || !effect.grants.is_empty());
            let names: Vec<Name> = granting.map(|effect| effect.name.clone()).collect();
            if let Some(name) = self.random.one_of(&names) {
                return self.or_unknown(Some(name));
            }
        }
        let tag = if self.random.chance(25) { self.tag() } else { format!("Cd.{}", index + 1).as_str().into() };
        let duration = Lifetime::Seconds(self.time(AllowedReads::EFFECT));
        self.own_effect(Effect { name: numbered("Cooldown", index), duration, grants: vec![tag], ..Effect::default() })
    }

    /// Adds an effect that one ability commits.
    fn own_effect(&mut self, mut effect: Effect) -> Name {
        effect.tags = self.list(Feature::Immunity, 40, Self::tag);
        effect.cues = self.list(Feature::Cues, 15, Self::cue_tag);
        effect.net = if self.random.chance(30) { self.net() } else { effect.net };
        let name = effect.name.clone();
        self.rules.effects.push(effect);
        name
    }

    pub(super) fn ability_grant(&mut self) -> AbilityGrant {
        AbilityGrant {
            name: self.ability(),
            level: self.level(),
            input: self.random.chance(70).then(|| self.input_tag()),
        }
    }
}
