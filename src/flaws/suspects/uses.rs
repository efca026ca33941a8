//! Gathers the lines of one use of an ability, from its start to its end.

use super::{Act, ExaminedRules, Play};
use gas_schema::{Ability, ActorNumber, Command, Happening, Name};

/// One use of an ability that ended in the last line.
pub(crate) struct Use<'a> {
    pub ability: &'a Ability,
    pub owner: ActorNumber,
    pub is_cancelled: bool,
    /// From the line that started it.
    pub lines: Vec<&'a Play>,
}

impl<'a> Use<'a> {
    pub fn acts(&self) -> impl Iterator<Item = &'a Act> + Clone {
        self.lines.iter().flat_map(|line| &line.acts)
    }

    /// The applications of its cost or cooldown effect to its owner, by whatever rule.
    pub fn payments(&self, effect: &'a Option<Name>) -> impl Iterator<Item = &'a Act> + Clone {
        self.acts().filter(move |act| act.target == self.owner && Some(&act.effect) == effect.as_ref())
    }

    /// What its script and containers applied, but for its price.
    pub fn applications(&self) -> impl Iterator<Item = &'a Act> {
        self.acts().filter(move |act| act.is_by(self.owner, &self.ability.name) && !self.is_price(&act.effect))
    }

    /// The targets that the host gave it.
    pub fn targets(&self) -> &'a [Name] {
        match self.lines.first().and_then(|line| line.command()) {
            Some(Command::Request(request)) => crate::index::targets(request),
            _ => &[],
        }
    }

    pub fn is_price(&self, effect: &Name) -> bool {
        [&self.ability.cost, &self.ability.cooldown].iter().any(|price| price.as_ref() == Some(effect))
    }

    pub fn has(&self, is_it: impl Fn(&Happening) -> bool) -> bool {
        self.lines.iter().flat_map(|line| line.entries()).any(|entry| is_it(&entry.happening))
    }

    /// The first effect that it applied or launched, and that its price is for.
    pub fn result(&self, rules: &'a ExaminedRules) -> Option<&'a Name> {
        let end = self.lines.last()?;
        // What it gave its owner only for as long as it ran is a wind-up, and not what is paid for.
        let counts = |act: &&Act| match act.lasting {
            _ if act.refusal.is_some() => false,
            Some(_) => end.stacks(act.target, &act.effect) > 0 || act.target != self.owner,
            None => act.changes.iter().any(|change| change.asked != 0.0),
        };
        let is_launched = |own: &&Name| self.has(|it| matches!(it, Happening::Launched { effect } if effect == *own));
        let mut mentioned = rules.ability_mentions(&self.ability.name)?.applies.iter().map(|it| &it.effect);
        self.applications().find(counts).map(|act| &act.effect).or_else(|| mentioned.find(is_launched))
    }
}

/// The uses that end in the last line, of abilities that have a cost or a cooldown.
pub(crate) fn uses<'a>(rules: &'a ExaminedRules, play: &'a Play) -> impl Iterator<Item = Use<'a>> {
    play.entries().filter_map(move |entry| {
        let Happening::Ended { ability: name, cancelled } = &entry.happening else { return None };
        let ability = rules
            .ability(name)
            .filter(|it| it.cost.is_some() || it.cooldown.is_some() || rules.lockout(it).is_some())?;
        let is_running =
            |line: &Play| line.actor(entry.actor).is_some_and(|it| it.running.iter().any(|run| run.ability == *name));
        // Overlapping uses are taken together, from the line before which none ran.
        let start = play.back().find(|line| !is_running(line.before()))?;
        Some(Use { ability, owner: entry.actor, is_cancelled: *cancelled, lines: play.since(start.length - 1) })
    })
}
