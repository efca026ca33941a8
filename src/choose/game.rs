//! One case, from its first spawn to its winding down.

use super::{
    Chooser, Scope, Table,
    dice::Dice,
    memory::Memory,
    style::Style,
    turn::{Turn, is_routine},
};
use arbitrary::Unstructured;
use gas_schema::{Command, Line, Step};
use std::collections::VecDeque;

/// How many choices in a row may be turned down before the case ends.
const PATIENCE: usize = 32;

pub(super) struct Game<'a, 'bytes> {
    chooser: &'a Chooser,
    bytes: &'a mut Unstructured<'bytes>,
    table: &'a mut dyn Table,
    style: Style,
    memory: Memory,
    is_over: bool,
}

impl<'a, 'bytes> Game<'a, 'bytes> {
    pub fn new(chooser: &'a Chooser, bytes: &'a mut Unstructured<'bytes>, table: &'a mut dyn Table) -> Self {
        let style = Style::draw(chooser, &mut Dice(bytes));
        Self { chooser, bytes, table, style, memory: Memory::default(), is_over: false }
    }

    /// Plays the steps that an earlier case began with, and goes on with its cast.
    pub fn replay(&mut self, steps: &[Step], is_thinned: bool) {
        self.style.cast = 1;
        if !is_thinned {
            return steps.iter().for_each(|step| self.play(step.clone()));
        }
        let rarity = Dice(self.bytes).of([3, 5, 8, 12]);
        for step in steps {
            let mut turn = self.turn();
            let is_left_out = match step {
                Step::Command(Command::Remove { label, .. }) => {
                    !turn.memory.applied.iter().any(|applied| applied.label == *label && !applied.removed)
                }
                Step::Repeated(..) | Step::Command(Command::Drop { .. }) => turn.dice.one_in(rarity),
                _ => is_routine(step) && turn.dice.one_in(rarity),
            };
            if let Some(step) = (!is_left_out).then(|| turn.admit(step.clone())).flatten() {
                self.play(step);
            }
        }
    }

    /// Chooses and plays up to `most` more steps.
    pub fn go_on(&mut self, most: usize) {
        let mode = self.chooser.mode;
        let keeps_room = mode.scope == Scope::Host && mode.steps >= 32;
        let end = (self.memory.steps.len() + most).min(mode.steps);
        let (mut planned, mut turned_down) = (VecDeque::new(), 0);
        while !self.is_over && turned_down < PATIENCE {
            let played = self.memory.steps.len();
            let closing = if keeps_room { 2 + self.memory.actors.len() } else { 0 };
            if played >= end || played + closing >= mode.steps {
                break;
            }
            let mut turn = self.turn();
            if planned.is_empty() {
                if played > 0 && (turn.dice.is_spent() || turn.dice.below(most.saturating_mul(2).max(16)) == 0) {
                    break;
                }
                planned.extend(turn.choose());
            }
            match planned.pop_front().and_then(|step| turn.admit(step)) {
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
        if !self.memory.clients.is_empty() && self.turn().can_afford_sync() {
            self.close_with(Step::Sync);
        }
        if let Some(wait) = self.turn().closing_wait() {
            self.close_with(wait);
        }
        let mut commands: Vec<_> = self.turn().living().map(|a| Command::Despawn { actor: a.name.clone() }).collect();
        if self.chooser.mode.scope != Scope::Host {
            let specs = self.memory.specs.iter().filter(|spec| !spec.dropped);
            commands.extend(specs.map(|spec| Command::DropSpec { label: spec.label.clone() }));
            for launcher in &self.table.state().actors {
                let Some(actor) = self.memory.name_of(launcher.number) else { continue };
                let launched = launcher.launched.iter().take(8);
                commands.extend(launched.map(|s| Command::Drop { actor: actor.clone(), effect: s.effect.clone() }));
            }
        }
        commands.into_iter().for_each(|command| self.close_with(Step::Command(command)));
    }

    pub fn into_lines(self) -> Vec<Line> {
        self.memory.steps.into_iter().map(Line::from).collect()
    }

    fn close_with(&mut self, step: Step) {
        let mode = self.chooser.mode;
        if mode.scope != Scope::Host || self.memory.steps.len() < mode.steps {
            self.play(step);
        }
    }

    fn play(&mut self, step: Step) {
        if !self.is_over {
            let played = self.table.play(&step);
            self.is_over = played.ends_case;
            self.memory.note(step, played.refused, self.table.state().now);
        }
    }

    fn turn(&mut self) -> Turn<'_, '_, 'bytes> {
        let Self { chooser, style, memory, .. } = self;
        Turn { chooser, style, memory, table: &*self.table, state: self.table.state(), dice: Dice(self.bytes) }
    }
}
