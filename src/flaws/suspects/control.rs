//! Control ends: one attacker must not be able to keep a victim from acting for ever.

use super::{Act, ActCause, Examiner, Lasting, Play, Suspicion, differs, next_timer, subject};
use crate::index::is_passive;
use gas_schema::{ActorNumber, AttributeName, Command, Micros, Name, Refusal, Request, RequestKind, Step};

/// A victim that is still held after this many uses, by an attacker that is none the poorer, is held for ever.
const USES: usize = 12;
/// The most instants that are played.
const MOST_INSTANTS: usize = 200;

/// Something that a victim can be kept from.
#[derive(Clone, PartialEq)]
enum Freedom {
    Ability(Name),
    /// A value, such as its speed, that lasting modifiers take to 0.
    Value(AttributeName),
}

impl Freedom {
    /// Finishes "it keeps the victim".
    fn loss(&self, examiner: &Examiner<'_>) -> String {
        match self {
            Self::Ability(ability) => format!("from using {ability}"),
            Self::Value(attribute) => format!("at 0 {}", examiner.rules.short_name(attribute)),
        }
    }
}

/// An attacker that uses an ability whenever it is ready must leave its victim a break.
pub(super) fn judge_renewed(examiner: &Examiner<'_>, play: &Play) -> Option<Suspicion> {
    let Command::Request(Request { actor, kind: RequestKind::Activate { ability, targets, .. } }) = play.command()?
    else {
        return None;
    };
    let (attacker, victim) =
        (play.names.number(actor)?, play.names.number(targets.first().filter(|it| *it != actor)?)?);
    let rule = examiner.rules.ability(ability).filter(|_| play.refusal.is_none() && examiner.wants(ability))?;
    // An ability that is free and instant has no limit that its designer could have got wrong.
    let is_limited = rule.cooldown.is_some() || rule.cost.is_some() || !play.actor(attacker)?.running.is_empty();
    let values: Vec<_> = play
        .before()
        .state
        .actors
        .iter()
        .flat_map(|it| &it.attributes)
        .filter(|it| it.modifiers > 0)
        .map(|it| it.current.to_bits())
        .collect();
    let is_partner = |line: &&Play| match line.command() {
        Some(Command::Request(Request {
            actor: user,
            kind: RequestKind::Activate { ability: other, targets: aimed, .. },
        })) => {
            user == actor
                && other != ability
                && aimed == targets
                && line.acts.iter().any(|act| act.target == victim && act.lasting.is_some())
        }
        _ => false,
    };
    let partner = play.back().find(is_partner).map(|line| &line.step);
    if !is_limited
        || !examiner.may_try(ability, 60)
        || !examiner.may_try((ability, values, partner.and_then(subject)), 2)
    {
        return None;
    }
    let (once, before) = (examiner.finish(play, attacker), taken(examiner, &examiner.settle(play.before()), victim));
    let controls = |line: &&Play| line.acts.iter().any(|act| act.target == victim && act.lasting.is_some());
    let mut lost: Vec<_> = once
        .since(play.length - 1)
        .into_iter()
        .filter(controls)
        .flat_map(|line| taken(examiner, line, victim))
        .collect();
    lost.retain(|freedom| !before.contains(freedom));
    if lost.is_empty() {
        return None;
    }
    // What never comes back is a death, and not control.
    let never_back = taken(examiner, &examiner.settle(&once), victim);
    lost.retain(|freedom| !never_back.contains(freedom));
    let control = Control { examiner, attacker, victim, lost };
    let alone = control.without_break(examiner.keep_using(play, attacker, &play.step));
    let (how, held) = match (alone, partner) {
        (Some(held), _) => ("whenever it is ready".into(), held),
        (None, Some(other)) => (
            format!("in turn with {}", subject(other)?),
            control.without_break(control.in_turns(play, [&play.step, other]))?,
        ),
        (None, None) => return None,
    };
    let acts = once.since(play.length - 1).into_iter().flat_map(|line| &line.acts);
    let involved = acts.filter(|act| act.target == victim && act.lasting.is_some()).map(|act| act.effect.clone());
    let (detail, involved) = (format!("used {how}, it keeps {} {held}", play.who(victim)), involved.collect());
    Some(Suspicion { rule: ability.clone(), detail, involved, play: play.clone() })
}

/// What one use of an attacker's ability takes from a victim for a time.
struct Control<'a> {
    examiner: &'a Examiner<'a>,
    attacker: ActorNumber,
    victim: ActorNumber,
    lost: Vec<Freedom>,
}

impl Control<'_> {
    fn holds(&self, play: &Play) -> bool {
        taken(self.examiner, play, self.victim).iter().any(|freedom| self.lost.contains(freedom))
    }

    /// From a fresh start, takes whichever step is ready at each instant that the victim comes free.
    fn in_turns<'s>(&'s self, play: &Play, steps: [&'s Step; 2]) -> impl Iterator<Item = (Play, usize)> + 's {
        let renew = move |play: &Play| steps.iter().find_map(|step| self.examiner.then_accepted(play, step));
        std::iter::successors(renew(&self.examiner.settle(play)).map(|play| (play, 1)), move |(play, uses)| {
            let later = self.examiner.wait(play, next_timer(&play.state)?);
            if self.holds(&later) { Some((later, *uses)) } else { Some((renew(&later)?, uses + 1)) }
        })
    }

    /// Says what the victim is kept from through all the instants, each of which comes with the uses so far.
    fn without_break(&self, instants: impl Iterator<Item = (Play, usize)>) -> Option<String> {
        let (mut lost, mut start, mut halfway) = (self.lost.clone(), None, None);
        for (now, uses) in instants.take(MOST_INSTANTS).skip_while(|(now, uses)| *uses <= 2 && !self.holds(now)) {
            let (start, still) = (*start.get_or_insert(now.state.now), taken(self.examiner, &now, self.victim));
            lost.retain(|freedom| still.contains(freedom));
            let freedom = lost.first()?;
            let halfway = if uses >= USES / 2 { halfway.get_or_insert_with(|| now.clone()) } else { continue };
            if uses == USES {
                let mut owned =
                    now.actor(self.attacker)?.attributes.iter().zip(&halfway.actor(self.attacker)?.attributes);
                let is_poorer = owned.any(|(now, then)| now.base < then.base && differs(now.base, then.base));
                let (what, seconds) = (freedom.loss(self.examiner), Micros(now.state.now.0 - start.0));
                return (!is_poorer)
                    .then(|| format!("{what} with no break: {USES} uses took {seconds} s, and it could go on"));
            }
        }
        None
    }
}

/// Control that one actor's ability leads to on another must have something that ends it, unless it comes with a death.
pub(super) fn judge_permanent(examiner: &Examiner<'_>, play: &Play) -> Option<Suspicion> {
    let rules = examiner.rules;
    let is_permanent = |act: &&Act| {
        matches!(act.lasting, Some((Lasting::Added, None)))
            && act.cause != ActCause::Host
            && act.source != act.target
            && rules.effect(&act.effect).is_some_and(|it| it.remove_when.is_none() && it.ongoing.is_none())
    };
    play.acts.iter().filter(is_permanent).filter(|act| examiner.wants(&act.effect)).find_map(|act| {
        let mut all_acts = play.back().flat_map(|line| &line.acts);
        let is_emptied = |it: &Act| it.changes.iter().any(|it| it.actor == act.target && it.is_base && it.new <= 0.0);
        let is_ability_alone = all_acts.clone().any(|it| matches!(it.cause, ActCause::Ability(_)))
            && !all_acts.any(|it| is_emptied(it) || it.cause == ActCause::Host);
        let has_remover = rules.mentions.all().any(|rule| rule.removes)
            || rules.check.effects.iter().flatten().any(|it| *it == act.effect);
        (is_ability_alone && !has_remover && examiner.may_try(("permanent", &act.effect), 4)).then_some(())?;
        let (before, end) =
            (taken(examiner, play.before(), act.target), examiner.settle(&examiner.finish(play, act.source)));
        // An ability that still runs may hold the effect, and end it when the host says so.
        end.actor(act.source)?
            .running
            .iter()
            .all(|run| rules.ability(&run.ability).is_some_and(is_passive))
            .then_some(())?;
        let lost = taken(examiner, &end, act.target).into_iter().find(|freedom| !before.contains(freedom))?;
        let detail = format!("it keeps {} {}, and no timer or rule ends it", play.who(act.target), lost.loss(examiner));
        Some(Suspicion { rule: act.effect.clone(), detail, involved: Vec::new(), play: play.clone() })
    })
}

/// What the actor's tags and effects now keep it from.
fn taken(examiner: &Examiner<'_>, play: &Play, actor: ActorNumber) -> Vec<Freedom> {
    let Some((state, name)) = play.actor(actor).zip(play.names.reachable_name(actor)) else { return Vec::new() };
    let active =
        state.grants.iter().filter_map(|grant| examiner.rules.ability(&grant.ability)).filter(|it| !is_passive(it));
    let blocked = active.filter(|ability| {
        let kind = examiner.activation(&ability.name, examiner.other(play, actor));
        matches!(
            play.refusal_of(&Request { actor: name.clone(), kind }),
            Some(Refusal::Requirements | Refusal::Blocked)
        )
    });
    let zeroed = state.attributes.iter().filter(|it| {
        it.modifiers > 0 && it.base > 0.0 && it.current <= 0.0 && is_only_for_the_host(examiner, &it.name)
    });
    blocked
        .map(|it| Freedom::Ability(it.name.clone()))
        .chain(zeroed.map(|it| Freedom::Value(it.name.clone())))
        .collect()
}

/// Whether no rule reads the attribute. Such a value is for the host, as a speed is, where an armour is for a formula.
fn is_only_for_the_host(examiner: &Examiner<'_>, attribute: &AttributeName) -> bool {
    let mentions = &examiner.rules.mentions;
    let mut rules = mentions.effects.iter().chain(&mentions.abilities).chain([&mentions.attributes]);
    rules.all(|rule| rule.reads.iter().all(|read| read.name != attribute.name))
}
