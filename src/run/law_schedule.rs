//! Decides when the laws that play on copies of the world are tried.

use super::{Laws, host::Host};
use crate::engines::{CoreEngine, Engine};
use crate::flaws::Fault;
use crate::index::{has_lasting_modifiers, live_actors};
use crate::laws::{self, Law, LawContext};
use crate::random::SplitMix;
use gas_schema::{Command, Step};

/// How many lines [`Laws::Dense`] tries in full. A generated case has fewer.
const DENSE_LINES: u64 = 96;

/// The most actors, effects and ability sets, each, that the laws are tried on at one line.
const MOST_SUBJECTS: usize = 4;

/// Picks the lines to try laws at, from the seed and line number alone, so `gas run` repeats what a search found.
pub(super) struct LawSchedule {
    seed: u64,
    /// How many lines have been played, without `expect` lines.
    lines: u64,
    /// The world before this line's command, for Distance.
    this_line: Option<(Box<dyn Engine>, Command)>,
    /// The world before the previous line, that line's command, and this line's command.
    swap: Option<(Box<dyn Engine>, Command, Command)>,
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

impl LawSchedule {
    pub fn new(seed: u64) -> Self {
        Self { seed, lines: 0, this_line: None, swap: None }
    }

    /// `alone` says that there is no client, whose requests could run between two commands.
    pub fn before_line(&mut self, host: &Host, step: &Step, alone: bool) {
        self.lines += 1;
        let command = match step {
            Step::Command(command) if alone && laws::can_swap(command) => Some(command),
            _ => None,
        };
        self.swap = self.this_line.take().zip(command).map(|((world, first), second)| (world, first, second.clone()));
        if let Some(command) = command.filter(|_| self.effort(host) != Effort::None && host.names.len() > 1) {
            self.this_line = host.engines.lead().try_clone().map(|world| (world, command.clone()));
        }
    }

    pub fn after_line(&mut self, host: &mut Host) -> Result<(), Fault> {
        let effort = self.effort(host);
        let Some(case) = host.law_context() else { return Ok(()) };
        if let Some((world, first, second)) = self.swap.take() {
            laws::order_does_not_matter(&case, world, [&first, &second], host.engines.state())?;
        }
        if effort == Effort::None {
            return Ok(());
        }
        let mut random = SplitMix::new(&[self.seed, self.lines, 1]);
        let by_saving = random.chance(0.5);
        check_events(host)?;
        try_on_copies(&case, host, effort, &mut random)?;
        copy_untraced(host, by_saving)?;
        if effort == Effort::Full { copy_untraced(host, !by_saving) } else { Ok(()) }
    }

    pub fn at_end(&self, host: &mut Host) -> Result<(), Fault> {
        check_events(host)?;
        compare_untraced(host)?;
        let Some(case) = host.law_context() else { return Ok(()) };
        host.engines.lead().try_clone().map_or(Ok(()), |copy| laws::nothing_remains(&case, copy, host.engines.state()))
    }

    fn effort(&self, host: &Host) -> Effort {
        match host.setup.options.laws {
            Laws::Off => Effort::None,
            Laws::Dense if self.lines <= DENSE_LINES => Effort::Full,
            // A copy costs by the actors, so in a larger world the laws are tried more seldom.
            _ if SplitMix::new(&[self.seed, self.lines, 0]).chance(2.0 / host.names.len().max(16) as f32) => {
                Effort::Sample
            }
            _ => Effort::None,
        }
    }
}

fn check_events(host: &Host) -> Result<(), Fault> {
    host.engines.lead().core().map_or(Ok(()), CoreEngine::check_events).map_err(|detail| Law::Events.broken(detail))
}

fn compare_untraced(host: &mut Host) -> Result<(), Fault> {
    host.engines.compare_untraced(&host.setup.rules, &host.names).map_err(|detail| Law::Copies.broken(detail))
}

/// Copies: compares each untraced engine, and then puts it through a save and a restore, or through a clone.
fn copy_untraced(host: &mut Host, by_saving: bool) -> Result<(), Fault> {
    compare_untraced(host)?;
    for engine in host.engines.untraced() {
        if by_saving {
            let failed = |cause| Law::Copies.broken(format!("a saved world cannot be restored: {cause}"));
            engine.save_and_restore().transpose().map_err(failed)?;
        } else if let Some(copy) = engine.try_clone() {
            *engine = copy;
        }
    }
    Ok(())
}

fn try_on_copies(case: &LawContext<'_>, host: &Host, effort: Effort, random: &mut SplitMix) -> Result<(), Fault> {
    let (world, state, rules) = (host.engines.lead(), host.engines.state(), case.rules);
    laws::frames_do_not_matter(case, world, host.now())?;
    let live = live_actors(state).filter_map(|actor| Some((actor.number, case.names.reachable_name(actor.number)?)));
    let actors = pick(live, effort, random);
    let effects = pick(rules.effects.iter().filter(|effect| has_lasting_modifiers(effect)), effort, random);
    let sets = pick(rules.ability_sets.iter(), effort, random);
    if let Some((core, actor)) = world.core().and_then(|core| Some((core, core.handle(actors.first()?.0)?)))
        && (effort == Effort::Full || random.chance(0.5))
    {
        laws::moving_does_not_matter(case, core.world(), actor, &mut SplitMix::new(&[actor.number(), host.now().0]))?;
    }
    for actor in actors {
        effects.iter().try_for_each(|effect| laws::check_apply_and_remove(case, world, state, effect, actor.1))?;
        sets.iter().try_for_each(|set| laws::check_give_and_take(case, world, state, set, actor))?;
    }
    Ok(())
}

/// Picks the subjects for a law. The first does not depend on the effort, so `Full` includes what `Sample` tries.
fn pick<T>(subjects: impl Iterator<Item = T>, effort: Effort, random: &mut SplitMix) -> Vec<T> {
    let mut subjects: Vec<_> = subjects.collect();
    let start = random.up_to(subjects.len().saturating_sub(1) as u64);
    subjects.rotate_left(start as usize);
    subjects.truncate(if effort == Effort::Full { MOST_SUBJECTS } else { 1 });
    subjects
}
