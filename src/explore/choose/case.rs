//! Builds one case by choosing and playing steps, from the first spawn to the final cleanup.

use super::picker::{StepPicker, is_routine};
use super::{Chooser, Playable, StepScope, byte_choices::StepChoiceBytes, history::HostHistory, style::CaseStyle};
use arbitrary::Unstructured;
use gas_schema::{Command, Line, Step};
use std::collections::VecDeque;

/// How many choices in a row may be turned down before the case ends.
const MOST_RETRIES: usize = 32;

pub(super) struct CaseBuilder<'a, 'bytes> {
    chooser: &'a Chooser,
    bytes: &'a mut Unstructured<'bytes>,
    player: &'a mut dyn Playable,
    style: CaseStyle,
    history: HostHistory,
    is_over: bool,
}

impl<'a, 'bytes> CaseBuilder<'a, 'bytes> {
    pub fn new(chooser: &'a Chooser, bytes: &'a mut Unstructured<'bytes>, player: &'a mut dyn Playable) -> Self {
        let style = CaseStyle::draw(chooser, &mut StepChoiceBytes(bytes));
        Self { chooser, bytes, player, style, history: HostHistory::default(), is_over: false }
    }

    /// Replays the prefix of an earlier case and keeps its actors. `is_thinned` drops some steps at random.
    pub fn replay(&mut self, steps: &[Step], is_thinned: bool) {
        self.style.actor_count = 1;
        if !is_thinned {
            return steps.iter().for_each(|step| self.play(step.clone()));
        }
        let rarity = StepChoiceBytes(self.bytes).of([3, 5, 8, 12]);
        for step in steps {
            let mut picker = self.picker();
            let is_left_out = match step {
                Step::Command(Command::Remove { label, .. }) => {
                    !picker.history.applied.iter().any(|applied| applied.label == *label && !applied.removed)
                }
                Step::Repeated(..) | Step::Command(Command::Drop { .. }) => picker.random.one_in(rarity),
                _ => is_routine(step) && picker.random.one_in(rarity),
            };
            if let Some(step) = (!is_left_out).then(|| picker.admit(step.clone())).flatten() {
                self.play(step);
            }
        }
    }

    /// Chooses and plays up to `most` more steps.
    pub fn go_on(&mut self, most: usize) {
        let mode = self.chooser.mode;
        let keeps_room = mode.scope == StepScope::Host && mode.steps >= 32;
        let end = (self.history.steps.len() + most).min(mode.steps);
        let (mut planned, mut turned_down) = (VecDeque::new(), 0);
        while !self.is_over && turned_down < MOST_RETRIES {
            let played = self.history.steps.len();
            let closing = if keeps_room { 2 + self.history.actors.len() } else { 0 };
            if played >= end || played + closing >= mode.steps {
                break;
            }
            let mut picker = self.picker();
            if planned.is_empty() {
                if played > 0 && (picker.random.is_spent() || picker.random.below(most.saturating_mul(2).max(16)) == 0)
                {
                    break;
                }
                planned.extend(picker.choose());
            }
            match planned.pop_front().and_then(|step| picker.admit(step)) {
                Some(step) => {
                    turned_down = 0;
                    self.play(step);
                }
                None => turned_down += 1,
            }
        }
    }

    /// Delivers every message, lets time pass, and leaves nothing behind, so that a leak shows.
    pub fn wind_down(&mut self) {
        if !self.history.clients.is_empty() && self.picker().can_afford_sync() {
            self.close_with(Step::Sync);
        }
        if let Some(wait) = self.picker().closing_wait() {
            self.close_with(wait);
        }
        let mut commands: Vec<_> = self.picker().living().map(|a| Command::Despawn { actor: a.name.clone() }).collect();
        if self.chooser.mode.scope != StepScope::Host {
            let specs = self.history.specs.iter().filter(|spec| !spec.dropped);
            commands.extend(specs.map(|spec| Command::DropSpec { label: spec.label.clone() }));
            for launcher in &self.player.player().state().actors {
                let Some(actor) = self.player.player().names().reachable_name(launcher.number) else { continue };
                let launched = launcher.launched.iter().take(8);
                commands.extend(launched.map(|s| Command::Drop { actor: actor.clone(), effect: s.effect.clone() }));
            }
        }
        commands.into_iter().for_each(|command| self.close_with(Step::Command(command)));
    }

    pub fn into_lines(self) -> Vec<Line> {
        self.history.steps.into_iter().map(Line::from).collect()
    }

    fn close_with(&mut self, step: Step) {
        let mode = self.chooser.mode;
        if mode.scope != StepScope::Host || self.history.steps.len() < mode.steps {
            self.play(step);
        }
    }

    fn play(&mut self, step: Step) {
        if !self.is_over {
            let played = self.player.play(&step);
            self.is_over = played.ends_case;
            self.history.note(step, played.refused, self.player.player().state().now);
        }
    }

    fn picker(&mut self) -> StepPicker<'_, '_, 'bytes> {
        let Self { chooser, style, history, .. } = self;
        let player = self.player.player();
        StepPicker { chooser, style, history, player, state: player.state(), random: StepChoiceBytes(self.bytes) }
    }
}
