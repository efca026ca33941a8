//! Finds how long a tag that the last line of a play gave or renewed goes on being held.

use super::claim::{Behaviour, Section};
use super::observe::{Observation, seconds};
use crate::flaws::suspects::{Examiner, Play, next_timer};
use gas_schema::{ActorNumber, Command, Happening, Micros, Request, RequestKind, Tag};
use std::collections::BTreeSet;

/// A tag that outlasts this many timers, or this many uses of an ability, is taken to have no end.
const MOST_TIMERS: usize = 40;
const USES: usize = 12;
/// How many of those uses a scenario shows.
const SHOWN_USES: usize = 3;

/// What the last line shows of the tags that are `wanted`.
pub(super) fn observe(examiner: &Examiner<'_>, play: &Play, wanted: &dyn Fn(&Tag) -> bool) -> Vec<Observation> {
    let given = play.entries().filter_map(|entry| match &entry.happening {
        Happening::Added { effect, .. } | Happening::Restacked { effect, .. } => {
            Some((entry.actor, [&examiner.rules.effect(effect)?.grants[..], &[]]))
        }
        Happening::Activated { ability } => {
            examiner.rules.ability(ability).map(|it| (entry.actor, [&it.grants[..], &it.cooldown_tags]))
        }
        _ => None,
    });
    let given: BTreeSet<_> =
        given.flat_map(|(actor, tags)| tags.into_iter().flatten().map(move |tag| (actor, tag))).collect();
    let holds = given.into_iter().map(|(actor, tag)| Hold { examiner, actor, tag });
    let holds = holds.filter(|hold| wanted(hold.tag) && hold.is_on(play));
    holds.flat_map(|hold| [hold.length(play), hold.kept_up(play)]).flatten().collect()
}

struct Hold<'a> {
    examiner: &'a Examiner<'a>,
    actor: ActorNumber,
    tag: &'a Tag,
}

impl Hold<'_> {
    /// Whether a rule, and not the host, has the actor hold the tag.
    fn is_on(&self, play: &Play) -> bool {
        play.actor(self.actor).is_some_and(|it| it.tags.iter().any(|it| it.tag == *self.tag && it.count > it.loose))
    }

    fn observation(&self, behaviour: Behaviour, amount: f32, play: &Play) -> Observation {
        Observation::new(Section::Tags, self.tag.to_string(), behaviour, amount, play)
    }

    /// Waits until the tag goes.
    fn length(&self, play: &Play) -> Option<Observation> {
        let lines: Vec<_> = play.back().take_while(|line| self.is_on(line)).collect();
        let start = lines.last()?.state.now;
        // A host that applies the effect again and again could keep up any tag, which says nothing of the rules.
        let mut renewals = lines.iter().filter(|line| line.state.now > start);
        renewals.all(|line| !matches!(line.command(), Some(Command::Apply { .. }))).then_some(())?;
        let (mut end, mut waited) = (play.clone(), Micros(0));
        for _ in 0..MOST_TIMERS {
            let Some(time) = next_timer(&end.state).filter(|_| self.is_on(&end)) else { break };
            waited.0 += time.0;
            end = self.examiner.wait(play, waited);
        }
        Some(if self.is_on(&end) {
            self.observation(Behaviour::IsHeldUntilRemoved, 0.0, play)
        } else {
            self.observation(Behaviour::IsHeld, seconds(Micros(end.state.now.0 - start.0)), &end)
        })
    }

    /// Uses the ability that gave the tag whenever it is ready. Its own cooldown is left out, which that always keeps up.
    fn kept_up(&self, play: &Play) -> Option<Observation> {
        let start = play.back().find(|line| matches!(line.command(), Some(Command::Request(_))))?;
        let Command::Request(Request { actor, kind: RequestKind::Activate { ability, .. } }) = start.command()? else {
            return None;
        };
        let (rules, user) = (self.examiner.rules, play.names.number(actor)?);
        let (rule, cooldown) =
            rules.ability(ability).and_then(|it| Some((it, rules.effect(it.cooldown.as_ref()?)?)))?;
        let is_own = cooldown.grants.contains(self.tag)
            || rule.cooldown_tags.contains(self.tag)
            || rule.grants.contains(self.tag);
        let gives = play.acts.iter().any(|act| act.is_by(user, ability) && act.target == self.actor);
        if is_own || !gives || !self.examiner.may_try(("kept up", ability, self.tag), 6) {
            return None;
        }
        let instants = self.examiner.keep_using(play, user, &start.step).take(USES * MOST_TIMERS);
        let mut held = instants.take_while(|(now, _)| self.is_on(now));
        let (shown, _) = held.find(|(_, uses)| *uses == SHOWN_USES)?;
        let (end, _) = held.find(|(_, uses)| *uses == USES)?;
        let ends = !self.is_on(&self.examiner.settle(&end));
        ends.then(|| self.observation(Behaviour::IsKeptUp { ability: ability.clone() }, 0.0, &shown))
    }
}
