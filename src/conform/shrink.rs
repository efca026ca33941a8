//! Replays a scenario on an engine, shrinks one that fails, and looks for a dialect that would accept it.

use super::case::{Case, Excluded};
use super::compare::HANG;
use super::connection::{ConformError, Connection, Patience};
use super::dialect::{DECIMAL_UNIT, FRAME};
use super::supported::Supported;
use super::{Declaration, Dialect};
use crate::check::rename_in_order;
use crate::explore::shrink::{Reach, Shrunk, shrink_while};
use crate::flaws::Finding;
use crate::run::Deadline;
use gas_oracle::Oracle;
use gas_schema::{Action, Command, Effect, FindingKind, Formula, Lifetime, RuleSet, Scenario, Step, Term, Wait};

/// An engine that crashes or hangs has to be started again, so a shrink may make it do so only this often.
const MOST_RESTARTS: usize = 60;

/// What became of a scenario on an engine.
#[derive(Default)]
pub(super) struct Replayed {
    pub finding: Option<Finding>,
    /// The first line that the engine cannot be tested on, and why. The lines before it were played.
    pub excluded: Option<(usize, Excluded)>,
    pub steps: u64,
    /// Whether a declared base is outside its bounds. Generated rules never have one, and engines differ on it.
    starts_outside_bounds: bool,
}

pub(super) fn replay(
    scenario: &Scenario,
    declaration: &Declaration,
    engine: &mut dyn Connection,
    patience: Patience,
) -> Result<Replayed, ConformError> {
    let Ok(oracle) = Oracle::new(&declaration.dialect.express(&scenario.rules), 0) else {
        return Ok(Replayed { excluded: Some((0, "the oracle refuses the rules")), ..Replayed::default() });
    };
    let supported = Supported::of(&scenario.rules, declaration);
    let spawned = scenario.lines.iter().filter_map(|line| {
        if let Step::Command(Command::Spawn { actor, .. }) = &line.step { Some(actor) } else { None }
    });
    let mut case = Case::new(&supported, declaration, oracle, crate::index::distinct(spawned));
    let bases = case
        .state()
        .into_iter()
        .flat_map(|state| &state.actors)
        .flat_map(|actor| actor.attributes.iter().zip(supported.rule_set.attributes()));
    let starts_outside_bounds = bases.into_iter().any(|(start, declared)| start.current != declared.base);
    let excluded = scenario.lines.iter().enumerate().find_map(|(line, it)| Some((line, case.play(&it.step).err()?)));
    Ok(Replayed {
        finding: case.test(engine, patience)?,
        excluded,
        steps: case.lines as u64 + case.timers,
        starts_outside_bounds,
    })
}

/// The shortest scenario that it can find on which the engine still differs, still crashes, or still hangs.
pub(super) fn shrink(
    long: Shrunk,
    reach: Reach,
    declaration: &Declaration,
    engine: &mut dyn Connection,
    deadline: &Deadline,
) -> Shrunk {
    let is_alike =
        |found: &Finding| found.kind == long.finding.kind && (found.rule == HANG) == (long.finding.rule == HANG);
    let mut restarts = 0;
    let mut scenario = shrink_while(&long.scenario, reach, |candidate| {
        if deadline.has_passed() || restarts >= MOST_RESTARTS {
            return None;
        }
        let patience = if long.finding.rule == HANG { Patience::Short } else { Patience::Full };
        let replayed = replay(candidate, declaration, engine, patience).ok()?;
        let found = replayed.finding.filter(|_| reach == Reach::Steps || !replayed.starts_outside_bounds)?;
        restarts += usize::from(found.kind == FindingKind::Panic);
        is_alike(&found).then_some(found.line + 1)
    });
    rename_in_order(&mut scenario.lines);
    let confirmed =
        replay(&scenario, declaration, engine, Patience::Full).ok().and_then(|it| it.finding).filter(is_alike);
    match confirmed {
        Some(finding) => Shrunk { scenario, finding },
        None => long,
    }
}

/// Advice on the setting of the dialect under which a difference would be none, if there is one.
pub(super) fn dialect_hint(found: &Shrunk, declaration: &Declaration, engine: &mut dyn Connection) -> Option<String> {
    let own = &declaration.dialect;
    let neighbours = own.neighbours().into_iter().filter(|_| found.finding.kind == FindingKind::Divergence);
    neighbours.into_iter().find_map(|(setting, dialect)| {
        let scenario = in_units_of(&found.scenario, own, &dialect);
        let (is_order, is_frames) = (dialect.own_timer_order != own.own_timer_order, dialect.frames && !own.frames);
        let keeps_out = (is_order && order_can_matter(&scenario.rules)) || setting.contains("unspecified");
        match replay(&scenario, &Declaration { dialect, ..declaration.clone() }, engine, Patience::Full).ok()? {
            Replayed { finding: None, excluded: None, .. } => {
                let cost =
                    if is_frames { " It also hides any bug that needs a longer or an inexact step." } else { "" };
                Some(format!("This looks like a dialect: {setting} would accept it.{cost}"))
            }
            Replayed { finding: None, .. } if keeps_out => Some(format!(
                "If the engine means this, the dialect {setting} would leave the case out, and any bug like it."
            )),
            _ => None,
        }
    })
}

/// Whether two timers of one instant can leave other values in another order. Expiries that set nothing off cannot.
fn order_can_matter(rules: &RuleSet) -> bool {
    let acts = |it: &Effect| it.periodic().is_some() || !it.on_expire.is_empty() || !it.on_remove.is_empty();
    let mut attributes = rules.attribute_sets.iter().flat_map(|set| &set.attributes);
    rules.effects.iter().any(acts)
        || !rules.abilities.is_empty()
        || attributes.any(|it| it.min.is_some() || it.max.is_some())
}

/// The same scenario with its times stretched from one dialect's unit to another's.
fn in_units_of(scenario: &Scenario, from: &Dialect, to: &Dialect) -> Scenario {
    let mut scenario = scenario.clone();
    if from.frames || !to.frames {
        return scenario;
    }
    let stretch = |seconds: &mut Formula| {
        if let Term::Number(seconds) = &mut seconds.term {
            *seconds = (*seconds * 1e6 / DECIMAL_UNIT.0 as f32).round() * FRAME.0 as f32 / 1e6;
        }
    };
    for effect in &mut scenario.rules.effects {
        effect.period.iter_mut().for_each(|period| stretch(&mut period.seconds));
        if let Lifetime::Seconds(seconds) = &mut effect.duration {
            stretch(seconds);
        }
    }
    for statement in scenario.rules.abilities.iter_mut().flat_map(|ability| &mut ability.script) {
        if let Action::Wait(_, waits) = &mut statement.action
            && let [Wait::Time(seconds)] = &mut waits[..]
        {
            stretch(seconds);
        }
    }
    for line in &mut scenario.lines {
        if let Step::Wait(length) = &mut line.step {
            length.0 = length.0 / DECIMAL_UNIT.0 * FRAME.0;
        }
    }
    scenario
}
