//! The built-in findings of formats.md, judged on the server after each step.

use super::Findings;
use crate::compare::Observed;
use crate::index::{
    ActorNames, RuleIndex, TagTest, actor_in, attribute_of, awaited_event, live_among, sendable_events, waits,
};
use crate::wording::Number;
use gas_schema::{
    ActorState, Bound, Command, Entry, FindingKind, Happening, Name, Outcome, Refusal, Tag, Wait, WarningKind,
};

/// The lints that these rules can trigger, so that the state is observed only when one needs it.
pub(crate) struct Lints {
    ignored: Vec<FindingKind>,
    sendable: Option<Vec<Tag>>,
    can_overflow: bool,
    can_stick: bool,
}

/// One step of the server, with all that the lints read.
pub(crate) struct LintedStep<'a> {
    pub rules: &'a RuleIndex,
    pub names: &'a ActorNames,
    pub command: Option<&'a Command>,
    pub outcome: &'a Outcome,
    /// The state after it, taken when first asked for.
    pub observed: &'a dyn Fn() -> &'a Observed,
}

impl LintedStep<'_> {
    fn touched_actors(&self) -> impl Iterator<Item = &ActorState> {
        let observed = (self.observed)();
        live_among(&observed.state, &observed.touched)
    }
}

impl Lints {
    pub fn new(rules: &RuleIndex, ignore: &[FindingKind]) -> Self {
        let ignored = ignore.iter().chain(&rules.check.allow).copied().collect();
        let mut lints = Self { ignored, sendable: sendable_events(rules), can_overflow: false, can_stick: false };
        // Bounds also clamp the base, so only `pre_change` can make it differ from an unmodified current value.
        lints.can_overflow = lints.is_enabled(FindingKind::HiddenOverflow)
            && rules.attributes().any(|attribute| attribute.pre_change.is_some());
        lints.can_stick = lints.is_enabled(FindingKind::Stuck)
            && waits(rules).any(|waits| {
                waits.iter().all(|wait| match wait {
                    Wait::Event(tag) | Wait::ExactEvent(tag) => {
                        !lints.can_send(&TagTest { tag: tag.clone(), exact: matches!(wait, Wait::ExactEvent(_)) })
                    }
                    _ => false,
                })
            });
        lints
    }

    pub fn is_enabled(&self, kind: FindingKind) -> bool {
        !self.ignored.contains(&kind)
    }

    pub fn judge(&self, step: &LintedStep<'_>, findings: &mut Findings) {
        let mut an_ability_ran = false;
        for (place, entry) in step.outcome.trace.iter().enumerate() {
            match &entry.happening {
                Happening::Warning { kind, subject } => self.warning(step, entry, *kind, subject, findings),
                Happening::Refused { subject, reason: Refusal::MissingInput } => {
                    self.missing_input(subject, || step.names.display_name(entry.actor), findings);
                }
                Happening::Clamped { bound: Bound::Min, .. } if self.is_enabled(FindingKind::Unspendable) => {
                    unspendable(step, entry, &step.outcome.trace[place..], findings);
                }
                Happening::Activated { .. } | Happening::Resumed { .. } => an_ability_ran = true,
                _ => {}
            }
        }
        // A refused landing is a flaw in the rules, since it is the launching ability that left the value out.
        if let (Some(Command::Land { effect, target, .. }), Some(Refusal::MissingInput)) =
            (step.command, step.outcome.refusal)
        {
            self.missing_input(effect, || target.to_string(), findings);
        }
        if self.can_overflow {
            step.touched_actors().for_each(|actor| hidden_overflow(step, actor, findings));
        }
        if self.can_stick && an_ability_ran {
            step.touched_actors().for_each(|actor| self.stuck(step, actor, findings));
        }
    }

    fn warning(
        &self,
        step: &LintedStep<'_>,
        entry: &Entry,
        kind: WarningKind,
        subject: &Name,
        findings: &mut Findings,
    ) {
        let (kind, what) = match kind {
            WarningKind::NonFinite => (FindingKind::NonFinite, "a result was NaN or infinite, and was made finite"),
            WarningKind::Oscillation => (FindingKind::Oscillation, "it kept switching on and off, and was removed"),
            _ => (FindingKind::Runaway, "a limit was reached, and what came after was dropped"),
        };
        if self.is_enabled(kind) {
            findings.raise(kind, subject.as_str(), || format!("on {}, {what}", step.names.display_name(entry.actor)));
        }
    }

    fn missing_input(&self, effect: &Name, target: impl FnOnce() -> String, findings: &mut Findings) {
        if self.is_enabled(FindingKind::MissingInput) {
            findings.raise(FindingKind::MissingInput, effect.as_str(), || {
                format!("a rule applied it to {} without a caller value that it needs", target())
            });
        }
    }

    fn stuck(&self, step: &LintedStep<'_>, actor: &ActorState, findings: &mut Findings) {
        let unsendable = |wait| awaited_event(wait).is_some_and(|awaited| !self.can_send(&awaited));
        for run in actor.running.iter().filter(|run| !run.waits.is_empty() && run.waits.iter().all(unsendable)) {
            findings.raise(FindingKind::Stuck, run.ability.as_str(), || {
                let events = run.waits.iter().filter_map(awaited_event).map(|awaited| awaited.tag.to_string());
                let (who, events) = (step.names.display_name(actor.number), events.collect::<Vec<_>>().join(" or "));
                format!("on {who}, it waits for {events}, which neither the host nor any script sends")
            });
        }
    }

    fn can_send(&self, awaited: &TagTest) -> bool {
        self.sendable.as_ref().is_none_or(|sendable| sendable.iter().any(|sent| awaited.is_met_by(sent)))
    }
}

fn hidden_overflow(step: &LintedStep<'_>, actor: &ActorState, findings: &mut Findings) {
    for attribute in actor.attributes.iter().filter(|it| it.modifiers == 0 && it.base != it.current) {
        findings.raise(FindingKind::HiddenOverflow, &step.rules.short_name(&attribute.name), || {
            let (who, base, current) = (step.names.display_name(actor.number), attribute.base, attribute.current);
            format!(
                "on {who}, with no modifier, the base is {} and the current value {}",
                Number(base),
                Number(current)
            )
        });
    }
}

/// Raises `unspendable` if `min` cut a write while modifiers keep the value above it. `rest` starts at the clamp.
fn unspendable(step: &LintedStep<'_>, clamp: &Entry, rest: &[Entry], findings: &mut Findings) {
    let Happening::Clamped { attribute: name, from, to: floor, .. } = &clamp.happening else { return };
    if !step.rules.is_buffable(name) {
        return;
    }
    // If the current value did reach the minimum, a buff later in the step is not a flaw.
    let touched = rest.iter().any(|entry| match &entry.happening {
        Happening::PostChange { attribute, old, new } => {
            entry.actor == clamp.actor && attribute == name && (old <= floor || new <= floor)
        }
        _ => false,
    });
    if touched {
        return;
    }
    let attribute = actor_in(&(step.observed)().state, clamp.actor).and_then(|actor| attribute_of(actor, name));
    if let Some(attribute) = attribute.filter(|it| it.modifiers > 0 && it.min.is_some_and(|min| it.current > min)) {
        findings.raise(FindingKind::Unspendable, &step.rules.short_name(name), || {
            let (who, from, floor) = (step.names.display_name(clamp.actor), Number(*from), Number(*floor));
            let current = Number(attribute.current);
            format!(
                "on {who}, `min` cut a write of {from} to {floor}, and lasting modifiers keep the value at {current}"
            )
        });
    }
}
