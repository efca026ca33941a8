//! Lists what a host can do next in a survey, which has two actors: `a`, who mostly acts, and `b`.

use super::starts::{grant, grantable, uses_input};
use super::{Part, Subject};
use crate::flaws::suspects::{Examiner, Play, next_timer, request, settling_time, subject};
use crate::index::{Callers, TagTest, is_passive, live_actors};
use gas_schema::{
    Ability, ActorState, Command, Inputs, Lifetime, Micros, Name, RequestKind, Selector, Sign, Step, WaitState,
};

/// How many times an effect is applied in one line, at most.
const MOST_REPEATS: u32 = 40;
/// How many times an attack is used in one move, at most.
const MOST_USES: u32 = 20;
/// How many times a step is taken that raises a value with no maximum.
const GROWTH_STEPS: u32 = 10;

/// The plays that are one move longer. A move is one line, or an ability's use to its end.
pub(super) fn after(examiner: &Examiner<'_>, part: &Part<'_>, play: &Play) -> Vec<Play> {
    let mut moves = Moves { examiner, part, play, plays: Vec::new() };
    let actors: Vec<_> =
        live_actors(&play.state).filter_map(|state| Some((play.names.reachable_name(state.number)?, state))).collect();
    for (place, &(name, state)) in actors.iter().enumerate() {
        let (other, other_state) = actors[(place + 1) % actors.len()];
        let actor =
            Actor { name, state, other, is_first: place == 0, is_like_other: state.archetype == other_state.archetype };
        part.subjects.iter().for_each(|(subject, footprint)| moves.use_subject(subject, &actor, &footprint.tests));
        moves.answer_abilities(&actor);
    }
    moves.pass_time();
    moves.plays
}

struct Actor<'a> {
    name: &'a Name,
    state: &'a ActorState,
    other: &'a Name,
    is_first: bool,
    is_like_other: bool,
}

struct Moves<'a> {
    examiner: &'a Examiner<'a>,
    part: &'a Part<'a>,
    play: &'a Play,
    plays: Vec<Play>,
}

impl Moves<'_> {
    fn add(&mut self, step: Step) -> Option<Play> {
        let play = self.examiner.then_accepted(self.play, &step)?;
        self.plays.push(play.clone());
        Some(play)
    }

    fn command(&mut self, command: Command) -> Option<Play> {
        self.add(Step::Command(command))
    }

    /// The levels and inputs to try: usual ones, the highest and lowest, and each extra tag that is tested.
    fn variants(&self, callers: &Callers, tests: &[TagTest]) -> Vec<(f32, Inputs)> {
        let rules = self.examiner.rules;
        let mut all: Vec<_> = [(0.0, 0.3), (1.0, 1.0), (0.0, 0.02)]
            .map(|(level, amount)| (rules.level_at(level), rules.inputs_at(callers, amount)))
            .into();
        all.dedup();
        all.truncate(if all.first() == all.get(2) { 2 } else { 3 });
        let tags = rules.allowed.extra_tags.iter().filter(|tag| tests.iter().any(|test| test.is_met_by(tag))).take(2);
        let tagged: Vec<_> =
            tags.map(|tag| (all[0].0, Inputs { tags: vec![tag.clone()], ..all[0].1.clone() })).collect();
        [all, tagged].concat()
    }

    fn use_subject(&mut self, subject: &Subject, actor: &Actor<'_>, tests: &[TagTest]) {
        let (name, rules) = (actor.name.clone(), self.examiner.rules);
        // Two actors of one kind would mostly repeat each other's moves.
        let leads = actor.is_first || !actor.is_like_other;
        match subject {
            Subject::Effect(effect) => self.apply(effect, actor, tests),
            Subject::Ability(ability) => {
                rules.ability(ability).into_iter().for_each(|it| self.use_ability(it, actor, tests))
            }
            Subject::AbilitySet(set) if leads => {
                let label = Name::from(format!("{name}{set}").as_str());
                let last = self.play.back().filter_map(|line| line.command()).find(|command| match command {
                    Command::Give { label: Some(own), .. } | Command::Take { label: own } => *own == label,
                    _ => false,
                });
                self.command(match last {
                    Some(Command::Give { .. }) => Command::Take { label },
                    _ => Command::Give { actor: name, set: set.clone(), source: None, label: Some(label) },
                });
            }
            Subject::Feature(feature) if actor.is_first => {
                let sign = if self.play.state.features.contains(feature) { Sign::Minus } else { Sign::Plus };
                self.command(Command::Feature(sign, feature.clone()));
            }
            Subject::Event(tag) if leads => drop(self.add(self.examiner.event(&name, tag, actor.other))),
            Subject::LooseTag(tag) => {
                let sign = if actor.state.tags.iter().any(|it| it.tag == *tag && it.loose > 0) {
                    Sign::Minus
                } else {
                    Sign::Plus
                };
                self.command(Command::Tag { actor: name, changes: vec![(sign, tag.clone())] });
            }
            Subject::Base(attribute) => {
                let Some(base) = self.play.attribute(actor.state.number, attribute).map(|it| it.base) else { return };
                for value in if base == 0.0 { [1.0, 10.0] } else { [0.0, 2.0 * base] } {
                    self.command(Command::Set { actor: name.clone(), attribute: attribute.clone(), value });
                }
            }
            Subject::AbilitySet(_) | Subject::Feature(_) | Subject::Event(_) => {}
        }
    }

    /// Applies an effect once, and as often as it takes to fill its stack, or to empty or fill a value; or removes it.
    fn apply(&mut self, effect: &Name, actor: &Actor<'_>, tests: &[TagTest]) {
        let (rules, target) = (self.examiner.rules, actor.name);
        let Some(rule) = rules.effect(effect) else { return };
        let source = (!actor.is_first || !rules.host().allows_self_target()).then(|| actor.other.clone());
        for (place, (level, inputs)) in self.variants(rules.needs.effect(effect), tests).into_iter().enumerate() {
            let command = Command::Apply {
                effect: effect.clone(),
                target: target.clone(),
                source: source.clone(),
                level,
                inputs,
                label: None,
            };
            let Some(once) = self.command(command.clone()).filter(|_| place < 2) else { continue };
            let changes = once.acts.iter().flat_map(|act| &act.changes).filter(|it| it.is_base && it.new != it.old);
            let to_bound = changes.filter_map(|it| {
                let end = if it.new < it.old { Some(0.0) } else { once.attribute(it.actor, &it.attribute)?.max };
                let Some(end) = end else { return Some(GROWTH_STEPS) };
                Some(((end - it.old) / (it.new - it.old)).ceil() as u32).filter(|times| *times > 1)
            });
            let times = match (&rule.duration, rule.stacking.as_ref().and_then(|it| it.limit)) {
                (Lifetime::Instant, _) => to_bound.min().unwrap_or(0),
                (_, Some(limit)) => u32::from(limit).saturating_sub(self.play.stacks(actor.state.number, effect)),
                _ if self.play.stacks(actor.state.number, effect) == 0 => 4,
                _ => 0,
            };
            if times > 1 {
                self.add(Step::Repeated(command, times.min(MOST_REPEATS)));
            }
        }
        let is_applied = |line: &Play| match line.command() {
            Some(Command::Apply { effect: own, target: on, .. }) => own == effect && on == target,
            _ => false,
        };
        if self.play.stacks(actor.state.number, effect) > 0 && self.play.back().any(is_applied) {
            self.command(Command::RemoveSelected { selector: Selector::Effect(effect.clone()), actor: target.clone() });
        }
    }

    fn use_ability(&mut self, ability: &Ability, actor: &Actor<'_>, tests: &[TagTest]) {
        let (examiner, rules) = (self.examiner, self.examiner.rules);
        let own = actor.state.grants.iter().find(|grant| grant.ability == ability.name);
        if is_passive(ability) {
            if own.is_none() && grantable(examiner, self.part).any(|it| it.name == ability.name) {
                self.command(grant(actor.name, ability, rules.level_at(0.0), None));
            }
            return;
        }
        let (Some(own), aims) = (own, rules.ability_mentions(&ability.name).is_some_and(|it| it.aims_at_target)) else {
            return;
        };
        // The second of two actors of one kind needs to use it on itself only once the first has, so that both have.
        let is_used = |line: &Play| line.command().is_some() && subject(&line.step) == Some(&ability.name);
        if !(actor.is_first || aims || !actor.is_like_other || self.play.back().any(is_used)) {
            return;
        }
        let targets = match aims {
            true if actor.is_first || !actor.is_like_other => vec![vec![actor.other.clone()], vec![actor.name.clone()]],
            true => vec![vec![actor.other.clone()]],
            false => vec![Vec::new()],
        };
        let mut inputs: Vec<_> =
            self.variants(rules.needs.ability(&ability.name), tests).into_iter().map(|it| it.1).collect();
        inputs.dedup();
        let activate = |targets: &Vec<Name>, inputs: &Inputs| RequestKind::Activate {
            ability: ability.name.clone(),
            targets: targets.clone(),
            inputs: inputs.clone(),
        };
        let activations = targets.iter().flat_map(|targets| inputs.iter().map(move |inputs| activate(targets, inputs)));
        let press = own.input.clone().filter(|input| uses_input(ability) && !actor.state.inputs.contains(input));
        for kind in activations.chain(press.map(|input| RequestKind::Press { input })) {
            let Some(started) = self.add(request(actor.name, kind)) else { continue };
            let finished = examiner.finish(&started, actor.state.number);
            // The next use often meets what this one left, and waiting for it reaches nothing new by itself.
            let is_first_use = !self.play.back().any(is_used) && ability.cooldown.is_some();
            let again = is_first_use.then(|| examiner.then_when_ready(&finished, &started.step)).flatten();
            self.use_many_times(&started, &finished, actor);
            self.plays.extend(Some(finished).filter(|it| it.length > started.length).into_iter().chain(again));
        }
    }

    /// Uses an ability until it has emptied or far raised a value, which is often more uses away than a survey is long.
    fn use_many_times(&mut self, started: &Play, finished: &Play, actor: &Actor<'_>) {
        let (examiner, user) = (self.examiner, actor.state.number);
        let acts = finished.since(self.play.length).into_iter().flat_map(|line| &line.acts);
        let changes = acts.flat_map(|act| &act.changes).filter(|it| it.is_base);
        let grows = changes.clone().any(|it| {
            it.new > it.old && finished.attribute(it.actor, &it.attribute).is_some_and(|it| it.max.is_none())
        });
        let falls = changes.filter(|it| it.actor != user && it.new < it.old);
        let more = falls
            .filter(|it| it.new > 0.0)
            .map(|it| (it.new / (it.old - it.new)).ceil() as u32)
            .min()
            .or(grows.then_some(GROWTH_STEPS));
        let again = |play: Play, _| Some(examiner.finish(&examiner.then_when_ready(&play, &started.step)?, user));
        let more = more.filter(|more| *more < MOST_USES && examiner.may_try(("many", subject(&started.step), user), 4));
        self.plays.extend(more.and_then(|more| (0..more).try_fold(finished.clone(), again)));
    }

    fn answer_abilities(&mut self, actor: &Actor<'_>) {
        let (examiner, name) = (self.examiner, actor.name);
        for run in actor
            .state
            .running
            .iter()
            .filter(|run| examiner.rules.ability(&run.ability).is_some_and(|it| !is_passive(it)))
        {
            self.add(request(name, RequestKind::Cancel { ability: run.ability.clone() }));
            let input = actor.state.grants.get(run.grant).and_then(|grant| grant.input.clone());
            if let Some(input) = input.filter(|_| run.waits.contains(&WaitState::Press)) {
                self.add(request(name, RequestKind::Press { input }));
            }
        }
        for input in &actor.state.inputs {
            self.add(request(name, RequestKind::Release { input: input.clone() }));
        }
        for tag in examiner.awaited_events(actor.state) {
            self.add(examiner.event(name, tag, actor.other));
        }
        if let Some(spec) = actor.state.launched.first() {
            self.command(Command::Land {
                actor: name.clone(),
                effect: spec.effect.clone(),
                target: actor.other.clone(),
            });
        }
    }

    /// Waits until the next thing ends, halfway to it or to a tick, and until all has ended.
    fn pass_time(&mut self) {
        let state = &self.play.state;
        let ticks = state
            .actors
            .iter()
            .flat_map(|actor| &actor.effects)
            .filter(|it| it.expiry.is_some())
            .filter_map(|it| it.next_tick);
        let soonest = ticks.map(|due| Micros(due.0 - state.now.0)).chain(next_timer(state)).min();
        let half = soonest.filter(|_| self.play.command().is_some()).map(|time| Micros(time.0 / 2000 * 1000));
        let mut times: Vec<_> =
            [half, next_timer(state), settling_time(state)].into_iter().flatten().filter(|time| time.0 > 0).collect();
        times.dedup();
        for time in times {
            self.add(Step::Wait(time));
        }
    }
}
