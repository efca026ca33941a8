//! Reads the last line of a play as claims about effects, abilities and attributes.

use super::claim::{Behaviour, Claim, Direction, Holder, Section, Timing};
use crate::flaws::suspects::{Act, ActCause, Change, ExaminedRules, Lasting, Play, uses};
use crate::index::{RuleName, live_actors};
use gas_schema::{Command, Happening, Micros, Name, Refusal, Request, RequestKind, TimerKind};

/// A claim that one play bears out.
pub(super) struct Observation {
    pub claim: Claim,
    /// Rounded to four digits, so that the order of a sum does not move a line. It is 0 for a claim with no amount.
    pub amount: f32,
    /// The play that shows it, which may go on past the observed line.
    pub play: Play,
}

impl Observation {
    pub fn new(section: Section, subject: String, behaviour: Behaviour, amount: f32, play: &Play) -> Self {
        let amount = format!("{amount:.3e}").parse().unwrap_or(amount) + 0.0;
        Self { claim: Claim { section, subject, behaviour }, amount, play: play.clone() }
    }
}

pub(super) fn seconds(time: Micros) -> f32 {
    time.0 as f32 / 1e6
}

/// What the last line shows of the rules that are `wanted`.
pub(super) fn observe(rules: &ExaminedRules, play: &Play, wanted: &dyn Fn(&RuleName) -> bool) -> Vec<Observation> {
    let mut observer = Observer { rules, play, wanted, seen: Vec::new() };
    for act in &play.acts {
        match act.refusal {
            None => {
                observer.effect(act);
                observer.ability(act);
            }
            Some(Refusal::Chance) => observer.note(&RuleName::Effect(act.effect.clone()), Behaviour::CanMiss, 0.0),
            Some(_) => {}
        }
    }
    (0..play.outcomes.len()).for_each(|outcome| observer.reactions(outcome));
    observer.skipped_prices();
    observer.values();
    observer.seen
}

struct Observer<'a> {
    rules: &'a ExaminedRules,
    play: &'a Play,
    wanted: &'a dyn Fn(&RuleName) -> bool,
    seen: Vec<Observation>,
}

impl Observer<'_> {
    fn note(&mut self, rule: &RuleName, behaviour: Behaviour, amount: f32) {
        let (section, name) = match rule {
            RuleName::Effect(name) => (Section::Effects, name),
            RuleName::Ability(name) => (Section::Abilities, name),
            RuleName::Attribute(name) => (Section::Attributes, name),
        };
        if (self.wanted)(rule) {
            self.seen.push(Observation::new(section, name.to_string(), behaviour, amount, self.play));
        }
    }

    fn change(&mut self, rule: &RuleName, act: &Act, change: &Change, holder: Holder) {
        let (direction, amount) = match change.asked {
            _ if act.overrides => (Direction::Sets, change.new),
            asked if asked < 0.0 => (Direction::Lowers, -asked),
            asked if asked > 0.0 => (Direction::Raises, asked),
            _ => return,
        };
        let timing = match (change.is_base, act.cause == ActCause::Tick || act.lasting.is_some()) {
            (true, true) => Timing::EachTick,
            (true, false) => Timing::Once,
            (false, _) => Timing::WhileItLasts,
        };
        let attribute = self.rules.short_name(&change.attribute);
        self.note(rule, Behaviour::Changes { holder, attribute, direction, timing }, amount);
    }

    fn effect(&mut self, act: &Act) {
        let rule = RuleName::Effect(act.effect.clone());
        for change in &act.changes {
            self.change(&rule, act, change, if change.actor == act.target { Holder::Target } else { Holder::Source });
        }
        match act.lasting {
            Some((Lasting::Added, Some(length))) => self.note(&rule, Behaviour::Lasts, seconds(length)),
            Some((Lasting::Added, None)) => self.note(&rule, Behaviour::LastsUntilRemoved, 0.0),
            _ => {}
        }
    }

    fn ability(&mut self, act: &Act) {
        let ActCause::Ability(name) = &act.cause else { return };
        let (Some(ability), rule) = (self.rules.ability(name), RuleName::Ability(name.clone())) else { return };
        if ability.cooldown.as_ref() == Some(&act.effect) {
            let length = act.lasting.and_then(|(_, left)| left);
            length.into_iter().for_each(|length| self.note(&rule, Behaviour::HasCooldown, seconds(length)));
        } else if ability.cost.as_ref() == Some(&act.effect) {
            for change in &act.changes {
                let attribute = self.rules.short_name(&change.attribute);
                let price =
                    if change.asked > 0.0 { Behaviour::IsPaid { attribute } } else { Behaviour::Costs { attribute } };
                self.note(&rule, price, change.asked.abs());
            }
        } else if !self.is_aimed_at_user(name, act) {
            let holder = |actor| if actor == act.source { Holder::User } else { Holder::Target };
            if act.lasting.is_some() {
                self.note(&rule, Behaviour::Applies { holder: holder(act.target), effect: act.effect.clone() }, 0.0);
            } else {
                act.changes.iter().for_each(|change| self.change(&rule, act, change, holder(change.actor)));
            }
        }
    }

    /// Whether the user made itself the target, so that what the ability does to each cannot be told apart.
    fn is_aimed_at_user(&self, name: &Name, act: &Act) -> bool {
        let user = self.play.names.reachable_name(act.source);
        let aim = |line: &Play| match line.command()? {
            Command::Request(Request { actor, kind: RequestKind::Activate { ability, targets, .. } })
                if Some(actor) == user && ability == name =>
            {
                Some(targets.contains(actor))
            }
            _ => None,
        };
        self.play.back().find_map(aim).unwrap_or(false)
    }

    /// Puts what a step removes and sets off down to the effect or ability that the step began with.
    fn reactions(&mut self, outcome: usize) {
        let (play, trace) = (self.play, &self.play.outcomes[outcome].trace);
        let acts = play.acts.iter().filter(|act| act.outcome == outcome && act.refusal.is_none());
        let happenings = trace.iter().map(|entry| &entry.happening);
        let first_act = acts.clone().next().filter(|act| matches!(act.cause, ActCause::Host | ActCause::Tick));
        let first_ability = happenings.clone().find_map(|happening| match happening {
            Happening::Activated { ability } | Happening::Resumed { ability, .. } => Some(ability),
            _ => None,
        });
        let expired = match happenings.clone().next() {
            Some(Happening::Timer { kind: TimerKind::Expiry, name, .. }) => Some(name),
            _ => None,
        };
        let (rule, own) = match (expired.or(first_act.map(|act| &act.effect)), first_ability) {
            (Some(effect), _) => (RuleName::Effect(effect.clone()), effect),
            (None, Some(ability)) => (RuleName::Ability(ability.clone()), ability),
            (None, None) => return,
        };
        let sets_off = |rule: &Name| match expired {
            Some(_) => Behaviour::SetsOffOnExpiry { rule: rule.clone() },
            None => Behaviour::SetsOff { rule: rule.clone() },
        };
        acts.filter(|act| act.cause == ActCause::Queued).for_each(|act| self.note(&rule, sets_off(&act.effect), 0.0));
        for happening in happenings {
            if let Happening::Activated { ability } = happening {
                self.note(&RuleName::Ability(ability.clone()), Behaviour::Runs, 0.0);
            }
            let behaviour = match happening {
                Happening::Activated { ability } if ability != own => sets_off(ability),
                Happening::Ended { ability, cancelled: true } if ability != own => {
                    Behaviour::Cancels { ability: ability.clone() }
                }
                Happening::Launched { effect } => Behaviour::Launches { effect: effect.clone() },
                Happening::Removed { effect, expired: false } => Behaviour::Removes { effect: effect.clone() },
                _ => continue,
            };
            self.note(&rule, behaviour, 0.0);
        }
    }

    fn skipped_prices(&mut self) {
        let (rules, play) = (self.rules, self.play);
        for used in uses(rules, play).filter(|used| used.result(rules).is_some()) {
            let (ability, rule) = (used.ability, RuleName::Ability(used.ability.name.clone()));
            for (price, skipped) in
                [(&ability.cost, Behaviour::ActsWithoutCost), (&ability.cooldown, Behaviour::ActsWithoutCooldown)]
            {
                if price.is_some() && used.payments(price).all(|act| act.refusal.is_some()) {
                    self.note(&rule, skipped, 0.0);
                }
            }
        }
    }

    fn values(&mut self) {
        let values = live_actors(&self.play.state).flat_map(|actor| &actor.attributes);
        for value in values.filter(|it| !self.rules.is_meta(&it.name)) {
            if (self.wanted)(&RuleName::Attribute(value.name.name.clone())) {
                let name = self.rules.short_name(&value.name);
                self.seen.push(Observation::new(
                    Section::Attributes,
                    name,
                    Behaviour::Ranges,
                    value.current,
                    self.play,
                ));
            }
        }
    }
}
