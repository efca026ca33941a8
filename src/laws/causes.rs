//! The part of the Events law that is about causes: a change names the spec that the trace shows to have made it.

use gas_core::{Event, EventKind, Rules};
use gas_schema::{ActorNumber, Entry, Happening, Name, TimerKind};

/// Checks the events of one step. Without the trace's own entries among them, there is nothing to check.
pub(super) fn check_causes(rules: &Rules, events: &[Event]) -> Result<(), String> {
    if !events.iter().any(|event| matches!(event.kind, EventKind::AttributeChanged { .. })) {
        return Ok(());
    }
    // The entries that the present one is nested in, and the running effects that the step has acted on so far.
    let (mut enclosing, mut acted_on): (Vec<Entry>, Vec<Name>) = Default::default();
    for (event, entry) in events.iter().map(|event| (event, rules.entry(event))) {
        enclosing.truncate(enclosing.partition_point(|outer| outer.depth < entry.depth));
        if let EventKind::AttributeChanged { attribute, cause, .. } = event.kind {
            let named = cause.map(|it| (rules.name(it.effect), ActorNumber(it.source.number()), it.level));
            if !is_possible(named, &enclosing, &acted_on) {
                return Err(format!("a change of {} has the cause {named:?}", rules.name(attribute)));
            }
        }
        match &entry.happening {
            Happening::Removed { effect, .. }
            | Happening::Stacks { effect, .. }
            | Happening::Switched { effect, .. } => acted_on.push(effect.clone()),
            Happening::Timer { kind: TimerKind::Tick, name, .. } => acted_on.push(name.clone()),
            _ => {}
        }
        enclosing.push(entry);
    }
    Ok(())
}

fn is_possible(cause: Option<(&str, ActorNumber, f32)>, enclosing: &[Entry], acted_on: &[Name]) -> bool {
    let was_acted_on = cause.is_some_and(|(effect, ..)| acted_on.iter().any(|it| it.as_str() == effect));
    let applied = enclosing.iter().rev().find_map(|entry| match &entry.happening {
        Happening::Apply { effect, source, level } => Some((effect.as_str(), *source, *level)),
        _ => None,
    });
    let is_inside = |test: fn(&Happening) -> bool| enclosing.iter().any(|entry| test(&entry.happening));
    if applied.is_some() {
        cause == applied || was_acted_on
    } else if is_inside(|it| matches!(it, Happening::Timer { .. })) && cause.is_some() {
        was_acted_on
    } else {
        // The trace has no entry for the host's own application, so any cause will do for what that executes.
        cause.is_some() || !is_inside(|it| matches!(it, Happening::PreExecute { .. } | Happening::PostExecute { .. }))
    }
}
