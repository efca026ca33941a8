//! Which rules of the semantics a case exercises, as far as its traces and states show.

use super::Focus;
use super::rule_uses::{Occasion, RuleUses, rule_uses};
use crate::explore::choose::{Playable, Played};
use crate::run::{NetCounts, PlayError, Player, Playthrough, PreparedRules};
use gas_schema::{
    ActorState, AttributeName, Command, Effect, Entry, Happening, Lifetime, Name, Presence, Reductions, Refusal,
    Replicate, RequestKind, RuleSet, Side, StackExpiry, StackKeep, State, Step, TimerKind, WarningKind,
};
use std::collections::BTreeSet;

#[derive(Clone, Default)]
pub(super) struct Coverage {
    rule_ids: BTreeSet<&'static str>,
    /// The uses that have not been seen yet.
    uses: RuleUses,
    /// A base was written under a lasting modifier.
    wrote_under_modifier: bool,
    /// The rules were refused, or a line named something that was gone.
    met_stale: bool,
    pub idle_lines: usize,
}

impl Coverage {
    pub fn rule_ids(&self) -> impl Iterator<Item = &'static str> {
        self.rule_ids.iter().copied()
    }

    pub fn reach(&self, focus: Focus) -> bool {
        let hit = |id| self.rule_ids.contains(id);
        match focus {
            Focus::Aggregator => hit("AGG-4"),
            Focus::Stacking => hit("STACK-3") || hit("STACK-4"),
            Focus::BaseAndCurrent => self.wrote_under_modifier,
            Focus::Effects | Focus::Everything => hit("FX-4") && (hit("FX-5") || hit("FX-3")),
            Focus::Abilities => hit("ABIL-3"),
            Focus::Prediction => hit("NET-4"),
            Focus::Loose => self.met_stale,
        }
    }

    fn add(&mut self, id: &'static str) {
        self.rule_ids.insert(id);
    }

    fn add_if(&mut self, id: &'static str, seen: bool) {
        if seen {
            self.add(id);
        }
    }

    fn add_uses(&mut self, occasion: Occasion, name: &Name) {
        self.rule_ids.extend(self.uses.remove(&(occasion, name.clone())).unwrap_or_default());
    }

    fn step(&mut self, step: &Step, rules: &RuleSet) {
        let id = match step {
            Step::Command(command) | Step::Repeated(command, _) => match command {
                Command::Tag { .. } => "TAG-2",
                Command::Level { group, .. } if rules.levels.iter().all(|known| known.name != *group) => "KIT-7",
                Command::Level { .. } => "KIT-5",
                Command::Apply { effect, .. } => return self.add_uses(Occasion::Applied, effect),
                Command::ApplySpec { .. } => "SPEC-1",
                Command::Give { .. } | Command::Take { .. } => "KIT-1",
                Command::Global(..) => "KIT-2",
                Command::Experience(_) | Command::Feature(..) => "KIT-3",
                Command::Spawn { archetype: Some(_), .. } => "KIT-4",
                Command::Request(request) if matches!(request.kind, RequestKind::Press { .. }) => "ABIL-8",
                _ => return,
            },
            Step::Request(_, request, _) => {
                let is_indirect = matches!(request.kind, RequestKind::Press { .. } | RequestKind::Event { .. });
                self.add_if("NET-12", is_indirect && rules.abilities.iter().any(|ability| !ability.client_activates));
                let mut attributes = rules.attribute_sets.iter().flat_map(|set| &set.attributes);
                self.add_if("NET-14", attributes.any(|it| it.replicate != Replicate::All));
                "NET-2"
            }
            Step::Relevant(..) => "NET-13",
            Step::Client(.., link) if link.loss > 0. || link.repeat > 0. || link.jitter.0 > 0 => "NET-9",
            _ => return,
        };
        self.add(id);
    }

    fn refusal(&mut self, refusal: Refusal, rules: &RuleSet) {
        use Refusal::*;
        self.add_if("FX-9", refusal == Immune && rules.effects.iter().any(|effect| effect.source_immunity.is_some()));
        match refusal {
            MissingInput | Immune | NoDuration | Chance | Requirements => self.add("FX-1"),
            StackLimit => self.add("STACK-4"),
            Full => self.add("STEP-5"),
            Active | Cooldown | Cost | Blocked | Group => self.add("ABIL-2"),
            NotAllowed => self.add("NET-10"),
            NoActor | NoEffect | NotGranted => self.met_stale = true,
            _ => {}
        }
    }

    fn entry(&mut self, entry: &Entry, rules: &RuleSet, state: &State) {
        let effect = |name: &Name| rules.effects.iter().find(|effect| effect.name == *name);
        match &entry.happening {
            Happening::Apply { effect, .. } => self.add_uses(Occasion::Applied, effect),
            Happening::Activated { ability } => self.add_uses(Occasion::Activated, ability),
            Happening::Output { execution, .. } => self.add_uses(Occasion::Output, execution),
            Happening::PreExecute { attribute, .. } => self.add_uses(Occasion::Executed, &attribute.name),
            Happening::Timer { name, .. } => self
                .add_if("TIME-3", self.rule_ids.contains("TIME-5") || effect(name).is_some_and(|it| it.rate.is_some())),
            _ => {}
        }
        let id = match &entry.happening {
            Happening::Timer { kind: TimerKind::Tick, .. } => "TICK-1",
            Happening::Timer { kind: TimerKind::Expiry, name, .. } => {
                let stacking = effect(name).and_then(|effect| effect.stacking.as_ref());
                self.add_if("STACK-5", stacking.is_some_and(|stacking| stacking.expiry != StackExpiry::Clear));
                "TIME-2"
            }
            Happening::Detached { .. } => "ATTR-6",
            Happening::Apply { .. } => "FX-6",
            Happening::EffectLevel { .. } => "FX-12",
            Happening::GrantLevel { .. } => "ABIL-17",
            Happening::Rate { .. } => "TIME-4",
            Happening::TimeScale { .. } => "TIME-5",
            Happening::Refused { reason, .. } => return self.refusal(*reason, rules),
            Happening::Added { .. } => "FX-4",
            Happening::Restacked { effect: name, .. } => {
                let stacking = effect(name).and_then(|effect| effect.stacking.as_ref());
                self.add_if("STACK-7", stacking.is_some_and(|stacking| stacking.keep != StackKeep::Newest));
                self.add_if("STACK-8", stacking.is_some_and(|stacking| !stacking.cues.is_empty()));
                "STACK-3"
            }
            Happening::Stacks { .. } => "STACK-6",
            Happening::Switched { effect: name, on } => {
                self.add_if("TICK-2", *on && effect(name).is_some_and(|effect| effect.periodic().is_some()));
                "STEP-1"
            }
            Happening::Removed { .. } => "FX-5",
            Happening::Shifted { .. } => "FX-7",
            Happening::Tag { .. } => "TAG-2",
            Happening::Output { .. } => "SPEC-4",
            Happening::PreExecute { .. } => "FX-3",
            Happening::Vetoed { .. } => "ATTR-5",
            Happening::Clamped { .. } => "ATTR-4",
            Happening::PostChange { .. } => "ATTR-3",
            Happening::PostBaseChange { attribute, old, new } => {
                let actors = state.actors.iter().filter(|actor| actor.number == entry.actor);
                let mut attributes = actors.flat_map(|actor| &actor.attributes);
                self.wrote_under_modifier |=
                    old != new && attributes.any(|it| it.name == *attribute && it.modifiers > 0);
                return;
            }
            Happening::PostExecute { attribute, .. } if declared(rules, attribute).any(|it| it.meta) => "ATTR-7",
            Happening::Absorbed { .. } => "ATTR-8",
            Happening::Cue { .. } => "CUE-1",
            Happening::Revoked { .. } => "ABIL-1",
            Happening::Activated { .. } => "ABIL-3",
            Happening::Resumed { place, .. } => ["ABIL-4", "ABIL-9"][usize::from(*place > 0)],
            Happening::Ended { cancelled: true, .. } => "ABIL-5",
            Happening::Montage { .. } => "ABIL-6",
            Happening::Event { .. } => "ABIL-7",
            Happening::Launched { .. } => "ABIL-10",
            Happening::Warning { kind: WarningKind::NonFinite, .. } => "NUM-2",
            Happening::Warning { kind: WarningKind::Runaway, .. } => "STEP-3",
            Happening::Warning { kind: WarningKind::Oscillation, .. } => "STEP-4",
            _ => return,
        };
        self.add(id);
    }

    fn actor(&mut self, actor: &ActorState, rules: &RuleSet) {
        self.add_if("NUM-4", actor.draws > 0);
        self.add_if(
            "KIT-6",
            rules.archetypes.iter().any(|it| Some(&it.name) == actor.archetype.as_ref() && !it.effects.is_empty()),
        );
        self.add_if("ABIL-12", actor.effects.iter().any(|held| !held.spec.carried.cooldown_tags.is_empty()));
        self.add_if("SPEC-8", actor.effects.iter().any(|held| !held.spec.carried.modifiers.is_empty()));
        self.add_if("SPEC-5", actor.presence == Presence::Despawned);
        for attribute in actor.attributes.iter().filter(|attribute| attribute.modifiers > 0) {
            self.add("AGG-1");
            self.add_if("ATTR-1", [attribute.min, attribute.max].contains(&Some(attribute.current)));
            if attribute.modifiers > 1 {
                self.add("AGG-4");
                self.add_if("AGG-5", declared(rules, &attribute.name).any(|it| it.reductions == Reductions::Strongest));
            }
        }
        for held in actor.effects.iter().filter(|held| held.on) {
            let Some(effect) = rules.effects.iter().find(|effect| effect.name == held.spec.effect) else { continue };
            let by_source = effect.stacking.as_ref().is_some_and(|stacking| stacking.by == Side::Source);
            let alike = actor.effects.iter().filter(|other| other.spec.effect == effect.name).count();
            self.add_if("STACK-1", by_source && alike > 1);
            self.add_if("STACK-2", held.count > 1 && !effect.modifiers.is_empty());
            self.lasting_modifiers(effect);
        }
    }

    fn lasting_modifiers(&mut self, effect: &Effect) {
        if effect.duration == Lifetime::Instant || effect.periodic().is_some() {
            return;
        }
        for modifier in &effect.modifiers {
            self.add_if("AGG-2", modifier.channel > 0);
            self.add_if("AGG-3", modifier.operation == gas_schema::Operation::Override);
            self.add_if("AGG-6", modifier.source_tags.is_some() || modifier.target_tags.is_some());
            if let gas_schema::Term::Read(read) = &modifier.magnitude.term {
                self.add(if read.snapshot { "SPEC-3" } else { "ATTR-2" });
            }
        }
    }

    fn net(&mut self, net: &NetCounts) {
        self.add_if("NET-1", net.requests > 0);
        self.add_if("NET-3", net.rejections > 0);
        self.add_if("NET-4", net.undoing_rejections > 0);
        self.add_if("NET-6", !net.corrections.is_empty());
        self.add_if("NET-15", net.requests > net.rejections);
    }
}

fn declared<'a>(rules: &'a RuleSet, name: &'a AttributeName) -> impl Iterator<Item = &'a gas_schema::Attribute> {
    let sets = rules.attribute_sets.iter().filter(|set| name.set.as_ref() == Some(&set.name));
    sets.flat_map(|set| &set.attributes).filter(|attribute| attribute.name == name.name)
}

/// A player that records which rules of the semantics its lines exercise.
pub(super) struct CoveragePlayer<'a> {
    rules: &'a RuleSet,
    player: Player,
    coverage: Coverage,
}

impl<'a> CoveragePlayer<'a> {
    /// Lets `play` play a case, unless its rules were refused.
    pub fn watch(
        rules: &'a RuleSet,
        prepared: Result<PreparedRules, PlayError>,
        seed: u64,
        play: impl FnOnce(&mut Self),
    ) -> (Result<Playthrough, PlayError>, Coverage) {
        let mut watcher = match prepared {
            Ok(prepared) => Self {
                rules,
                player: prepared.player(seed),
                coverage: Coverage { uses: rule_uses(rules), ..Coverage::default() },
            },
            Err(error) => return (Err(error), Coverage { met_stale: true, ..Coverage::default() }),
        };
        play(&mut watcher);
        let played = watcher.player.finish();
        played.iter().for_each(|played| watcher.coverage.net(&played.net));
        (played, watcher.coverage)
    }
}

impl Playable for CoveragePlayer<'_> {
    fn play(&mut self, step: &Step) -> Played {
        let refusal = self.player.step(step).refusal;
        let (coverage, state, outcomes) = (&mut self.coverage, self.player.state(), self.player.outcomes());
        let mut entries = outcomes.iter().flat_map(|outcome| &outcome.trace).peekable();
        // These steps act later or on a client, so an empty trace does not make them idle.
        let prepares = matches!(
            step,
            Step::Client(..) | Step::Relevant(..) | Step::Request(..) | Step::Command(Command::Spec { .. })
        );
        let is_idle = entries.peek().is_none() && (refusal.is_some() || !prepares);
        coverage.idle_lines += usize::from(is_idle);
        if !is_idle {
            coverage.step(step, self.rules);
        }
        entries.for_each(|entry| coverage.entry(entry, self.rules, state));
        let refusals = outcomes.iter().filter_map(|outcome| outcome.refusal).chain(refusal);
        refusals.for_each(|refusal| coverage.refusal(refusal, self.rules));
        state.actors.iter().for_each(|actor| coverage.actor(actor, self.rules));
        Played { refused: refusal.is_some(), ends_case: self.player.is_over() }
    }

    fn player(&self) -> &Player {
        &self.player
    }
}
