//! Decides when the laws that play on copies of the world are tried.

use super::{Case, distance, leaks, reversal, time};
use crate::{
    backend::{Backend, Engine, Oracle},
    play::{Laws, book::has_lasting_modifiers, dice::Dice, finding::Fault, host::Host},
};
use gas_schema::{Command, Presence, Step};

/// How many lines [`Laws::Dense`] tries in full. A generated case has fewer.
const DENSE_LINES: u64 = 96;

/// How many actors, effects and ability sets one line's trial takes, each.
const MOST_SUBJECTS: usize = 4;

/// A copy of the engine, or of the oracle if that plays alone.
#[derive(Clone)]
enum World {
    Core(Box<Engine>),
    Oracle(Box<Oracle>),
}

/// Every choice here follows from the seed and the line's place, so `gas run` repeats what a search found.
#[derive(Clone, Default)]
pub(in crate::play) struct Trials {
    /// How many lines have been played, without `expect` lines.
    lines: u64,
    /// The world before this line's command, for Distance.
    this_line: Option<(World, Command)>,
    /// The same from the line before, with this line's command.
    swap: Option<(World, Command, Command)>,
}

/// How much is tried at one line.
#[derive(Clone, Copy, PartialEq)]
enum Effort {
    None,
    /// Each law on one subject.
    Sample,
    /// Each law on that subject and on several more.
    Full,
}

impl Trials {
    /// `alone` says that there is no client, whose requests could run between two commands.
    pub fn before_line(&mut self, host: &Host, step: &Step, alone: bool) {
        self.lines += 1;
        let command = match step {
            Step::Command(command) if alone && distance::can_swap(command) => Some(command),
            _ => None,
        };
        self.swap = self.this_line.take().zip(command).map(|((world, first), second)| (world, first, second.clone()));
        if let Some(command) = command.filter(|_| self.effort(host) != Effort::None && host.cast.len() > 1) {
            self.this_line = copy(host).map(|world| (world, command.clone()));
        }
    }

    pub fn after_line(&mut self, host: &mut Host) -> Result<(), Fault> {
        let effort = self.effort(host);
        let Some(case) = case(host) else { return Ok(()) };
        if let Some((world, first, second)) = self.swap.take() {
            let (commands, after) = ([&first, &second], host.pair.state());
            match world {
                World::Core(world) => distance::order_does_not_matter(&case, *world, commands, after)?,
                World::Oracle(world) => distance::order_does_not_matter(&case, *world, commands, after)?,
            }
        }
        if effort == Effort::None {
            return Ok(());
        }
        let mut dice = Dice::new(&[host.seed, self.lines, 1]);
        let by_saving = dice.chance(0.5);
        match (&host.pair.core, &host.pair.oracle) {
            (Some(core), _) => try_on_copies(&case, host, core, effort, &mut dice)?,
            (None, Some(oracle)) => try_on_copies(&case, host, oracle, effort, &mut dice)?,
            (None, None) => {}
        }
        host.pair.disturb_twin(by_saving, &host.setup.book, &host.cast)?;
        match effort {
            Effort::Full => host.pair.disturb_twin(!by_saving, &host.setup.book, &host.cast),
            _ => Ok(()),
        }
    }

    /// Uses the engines up.
    pub fn at_end(&self, host: &mut Host) -> Result<(), Fault> {
        if host.setup.premises.is_none() {
            return Ok(());
        }
        host.pair.state();
        host.pair.compare_twin(&host.setup.book, &host.cast)?;
        let (core, oracle) = (host.pair.core.take(), host.pair.oracle.take());
        match (case(host), core, oracle) {
            (Some(case), Some(core), _) => leaks::nothing_remains(&case, core, host.pair.state(), Engine::leaks),
            (Some(case), None, Some(oracle)) => leaks::nothing_remains(&case, oracle, host.pair.state(), |_| None),
            _ => Ok(()),
        }
    }

    fn effort(&self, host: &Host) -> Effort {
        match host.setup.options.laws {
            Laws::Off => Effort::None,
            Laws::Dense if self.lines <= DENSE_LINES => Effort::Full,
            _ if Dice::new(&[host.seed, self.lines, 0]).chance(0.125) => Effort::Sample,
            _ => Effort::None,
        }
    }
}

fn case(host: &Host) -> Option<Case<'_>> {
    Some(Case { book: &host.setup.book, cast: &host.cast, premises: host.setup.premises.as_ref()?, court: &host.court })
}

fn copy(host: &Host) -> Option<World> {
    let core = host.pair.core.as_ref().map(|core| World::Core(Box::new(core.clone())));
    core.or_else(|| Some(World::Oracle(Box::new(host.pair.oracle.clone()?))))
}

fn try_on_copies<B: Backend + Clone>(
    case: &Case<'_>,
    host: &Host,
    world: &B,
    effort: Effort,
    dice: &mut Dice,
) -> Result<(), Fault> {
    let (state, rules) = (host.pair.state(), &case.book.rules);
    time::frames_do_not_matter(case, world, host.now)?;
    let live = state.actors.iter().filter(|actor| actor.presence == Presence::Simulated);
    let actors = pick(live.filter_map(|actor| Some((actor.number, case.cast.reach(actor.number)?))), effort, dice);
    let effects = pick(rules.effects.iter().filter(|effect| has_lasting_modifiers(effect)), effort, dice);
    let sets = pick(rules.ability_sets.iter(), effort, dice);
    for actor in actors {
        effects.iter().try_for_each(|effect| reversal::modifiers_come_off(case, world, state, effect, actor.1))?;
        sets.iter().try_for_each(|set| reversal::gifts_come_back(case, world, state, set, actor))?;
    }
    Ok(())
}

/// Starts at the same subject whatever the effort.
fn pick<T>(subjects: impl Iterator<Item = T>, effort: Effort, dice: &mut Dice) -> Vec<T> {
    let mut subjects: Vec<_> = subjects.collect();
    let start = dice.up_to(subjects.len().saturating_sub(1) as u64);
    subjects.rotate_left(start as usize);
    subjects.truncate(if effort == Effort::Full { MOST_SUBJECTS } else { 1 });
    subjects
}
