//! Converts events to trace entries, which have names in place of ids (TRACE-1).

use crate::event::{Event, EventKind, Subject, TraceKind, TracePoint};
use crate::numbers;
use crate::rules::{CompiledRules, Rules};
use gas_schema::{ActorNumber, Entry, Happening, Micros, Name, TimerKind};

impl Rules {
    /// An event as an entry of the trace, to log or compare.
    pub fn entry(&self, event: &Event) -> Entry {
        let happening = self.compiled().happening(event.kind);
        Entry { depth: event.depth, actor: ActorNumber(event.actor.number()), happening }
    }
}

impl CompiledRules {
    fn subject_name(&self, subject: Subject) -> Name {
        match subject {
            Subject::Attribute(attribute) => self.names.attributes.name(attribute),
            Subject::Effect(effect) => self.names.effects.name(effect),
            Subject::Execution(execution) => self.names.executions.name(execution),
            Subject::Ability(ability) => self.names.abilities.name(ability),
            Subject::Host => "host".into(),
        }
    }

    fn happening(&self, kind: EventKind) -> Happening {
        use {EventKind as Is, Happening as H};
        let names = &self.names;
        let (of_effect, of_ability) = (|id| names.effects.name(id), |id| names.abilities.name(id));
        let micros = |time: std::time::Duration| Micros(time.as_micros() as numbers::Time);
        match kind {
            Is::Spawned => H::Spawned,
            Is::Despawned => H::Despawned,
            Is::Withheld => H::Withheld,
            Is::EffectLevelChanged { effect, level, .. } => H::EffectLevel { effect: of_effect(effect), level },
            Is::GrantLevelChanged { ability, level, .. } => H::GrantLevel { ability: of_ability(ability), level },
            Is::Attached { set } => H::Attached { set: names.sets.name(set) },
            Is::Detached { set } => H::Detached { set: names.sets.name(set) },
            Is::AttributeChanged { attribute, old, new, .. } => {
                H::PostChange { attribute: names.attribute_name(attribute), old, new }
            }
            Is::EffectAdded { effect, on, left, .. } => {
                H::Added { effect: of_effect(effect), on, left: left.map(micros) }
            }
            Is::EffectRestacked { effect, count, left, .. } => {
                H::Restacked { effect: of_effect(effect), count, left: left.map(micros) }
            }
            Is::StacksLowered { effect, count, .. } => H::Stacks { effect: of_effect(effect), count },
            Is::EffectSwitched { effect, on, .. } => H::Switched { effect: of_effect(effect), on },
            Is::EffectShifted { effect, left, .. } | Is::EffectRescheduled { effect, left, .. } => {
                H::Shifted { effect: of_effect(effect), left: micros(left) }
            }
            Is::EffectRemoved { effect, expired, .. } => H::Removed { effect: of_effect(effect), expired },
            Is::EffectRateChanged { effect, rate, .. } => H::Rate { effect: of_effect(effect), rate },
            Is::TimeScaleChanged { scale } => H::TimeScale { scale },
            Is::TagChanged { tag, held } => H::Tag { tag: self.tag_name(tag), held },
            Is::Cue { tag, kind, magnitude, context, .. } => {
                H::Cue { tag: self.tag_name(tag), kind, magnitude, context }
            }
            Is::Notified { name, value, context, .. } => {
                H::Notified { name: names.notifications.name(name), value, context }
            }
            Is::Granted { ability, level, .. } => H::Granted { ability: of_ability(ability), level },
            Is::Revoked { ability, .. } => H::Revoked { ability: of_ability(ability) },
            Is::Activated { ability } => H::Activated { ability: of_ability(ability) },
            Is::Ended { ability, cancelled } => H::Ended { ability: of_ability(ability), cancelled },
            Is::Montage { name, playing } => H::Montage { name: names.montages.name(name), playing },
            Is::Launched { effect, .. } => H::Launched { effect: of_effect(effect) },
            Is::Refused { subject, reason } => H::Refused { subject: self.subject_name(subject), reason },
            Is::Warning { kind, subject } => H::Warning { kind, subject: self.subject_name(subject) },
            Is::Trace(TracePoint(point)) => self.point(point),
        }
    }

    fn point(&self, point: TraceKind) -> Happening {
        use Happening as H;
        let names = &self.names;
        let named = |id| names.attribute_name(id);
        let timer = |time, kind, name| H::Timer { time: Micros(time), kind, name };
        match point {
            TraceKind::Tick(time, effect) => timer(time, TimerKind::Tick, names.effects.name(effect)),
            TraceKind::Expiry(time, effect) => timer(time, TimerKind::Expiry, names.effects.name(effect)),
            TraceKind::MontageEnd(time, montage) => timer(time, TimerKind::Montage, names.montages.name(montage)),
            TraceKind::WaitEnd(time, ability) => timer(time, TimerKind::Wait, names.abilities.name(ability)),
            TraceKind::Apply(effect, source, level) => {
                H::Apply { effect: names.effects.name(effect), source: ActorNumber(source.number()), level }
            }
            TraceKind::Output(execution, id, operation, magnitude) => {
                H::Output { execution: names.executions.name(execution), attribute: named(id), operation, magnitude }
            }
            TraceKind::PreExecute(id, operation, magnitude) => {
                H::PreExecute { attribute: named(id), operation, magnitude }
            }
            TraceKind::Vetoed(id) => H::Vetoed { attribute: named(id) },
            TraceKind::PreBaseChange(id, value) => H::PreBaseChange { attribute: named(id), value },
            TraceKind::Clamped(id, bound, from, to) => H::Clamped { attribute: named(id), bound, from, to },
            TraceKind::PreChange(id, value) => H::PreChange { attribute: named(id), value },
            TraceKind::PostBaseChange(id, old, new) => H::PostBaseChange { attribute: named(id), old, new },
            TraceKind::PostExecute(id, magnitude) => H::PostExecute { attribute: named(id), magnitude },
            TraceKind::Absorbed(id, effect, amount) => {
                H::Absorbed { attribute: named(id), effect: names.effects.name(effect), amount }
            }
            TraceKind::Resumed(ability, place) => H::Resumed { ability: names.abilities.name(ability), place },
            TraceKind::Event(tag, magnitude) => H::Event { tag: self.tag_name(tag), magnitude },
        }
    }
}
