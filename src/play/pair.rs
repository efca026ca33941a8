//! The engines that play a case, moved together and compared.

use super::{
    book::Book,
    cast::Cast,
    difference::{Contrast, same_outcome, same_state},
    finding::Fault,
};
use crate::backend::{Backend, Engine, Oracle};
use gas_schema::{Command, Micros, Name, Outcome, State};
use std::cell::OnceCell;

/// At least one of the engine and the oracle.
#[derive(Clone)]
pub(super) struct Pair {
    pub core: Option<Engine>,
    pub oracle: Option<Oracle>,
    /// The engine again with tracing off, which goes through clones and saves.
    pub twin: Option<Engine>,
    state: OnceCell<State>,
}

/// What one step gave.
pub(super) struct Results {
    /// The engine's, or the oracle's if it plays alone.
    pub first: Outcome,
    /// The oracle's, if both play.
    pub second: Option<Outcome>,
}

impl Pair {
    pub fn new(core: Option<Engine>, oracle: Option<Oracle>, twin: Option<Engine>) -> Self {
        Self { core, oracle, twin, state: OnceCell::new() }
    }

    /// The present state, taken when first asked for.
    pub fn state(&self) -> &State {
        self.state.get_or_init(|| match (&self.core, &self.oracle) {
            (Some(core), _) => core.state(),
            (None, oracle) => oracle.as_ref().map(Oracle::state).unwrap_or_default(),
        })
    }

    /// Hands over the state, if it was taken, because the engines have moved on from it.
    pub fn retire_state(&mut self) -> Option<State> {
        self.state.take()
    }

    /// Notes that the clock has moved since the state was taken.
    pub fn clock_moved(&mut self, now: Micros) {
        if let Some(state) = self.state.get_mut() {
            state.now = now;
        }
    }

    pub fn forget_effect_label(&mut self, label: &Name) {
        self.core.iter_mut().chain(&mut self.twin).for_each(|engine| engine.forget_effect_label(label));
        self.oracle.iter_mut().for_each(|oracle| oracle.forget_effect_label(label));
    }

    pub fn next_timer(&mut self) -> Option<Micros> {
        match (&mut self.core, &mut self.oracle) {
            (Some(core), _) => core.next_timer(),
            (None, oracle) => Backend::next_timer(oracle.as_mut()?),
        }
    }

    pub fn run(&mut self, command: &Command) -> Results {
        let core = self.core.as_mut().map(|core| core.run(command));
        let oracle = self.oracle.as_mut().map(|oracle| oracle.run(command));
        if let Some(twin) = &mut self.twin {
            twin.run(command);
        }
        match core {
            Some(first) => Results { first, second: oracle },
            None => Results { first: oracle.unwrap_or_default(), second: None },
        }
    }

    /// Fires the first timer due by then, or with none moves the clock there.
    pub fn fire(&mut self, until: Micros, book: &Book, cast: &Cast) -> Result<Option<Results>, Fault> {
        let core = self.core.as_mut().map(|core| core.fire_timer(until));
        let oracle = self.oracle.as_mut().map(|oracle| oracle.fire_timer(until));
        if let Some(twin) = &mut self.twin {
            twin.fire_timer(until);
        }
        match (core, oracle) {
            (Some(core), Some(oracle)) if core.is_some() != oracle.is_some() => {
                Err(Fault::divergence("timers", engines(book, cast).outcomes(core.as_ref(), oracle.as_ref())))
            }
            (Some(core), oracle) => Ok(core.map(|first| Results { first, second: oracle.flatten() })),
            (None, oracle) => Ok(oracle.flatten().map(|first| Results { first, second: None })),
        }
    }

    /// Compares the outcomes of one step, and the states after it.
    pub fn compare(&self, results: &Results, book: &Book, cast: &Cast) -> Result<(), Fault> {
        let Results { first, second: Some(second) } = results else { return Ok(()) };
        if !same_outcome(first, second) {
            let rule = if first.refusal == second.refusal { "trace" } else { "result" };
            return Err(Fault::divergence(rule, engines(book, cast).outcomes(Some(first), Some(second))));
        }
        let (Some(core), Some(oracle)) = (&self.core, &self.oracle) else { return Ok(()) };
        let theirs = oracle.state();
        if core.world().looks_like(&theirs) {
            // It stands for the engine's too, which then need not be taken.
            self.state.get_or_init(|| theirs);
            return Ok(());
        }
        self.match_state(&theirs, "state", engines(book, cast))
    }

    /// Compares the twin with the engine, then puts it through a clone, or a save and a restore.
    pub fn disturb_twin(&mut self, by_saving: bool, book: &Book, cast: &Cast) -> Result<(), Fault> {
        self.compare_twin(book, cast)?;
        let Some(twin) = &mut self.twin else { return Ok(()) };
        if by_saving {
            let failed = |cause| Fault::divergence("Copies", format!("a saved world cannot be restored: {cause}"));
            return twin.save_and_restore().map_err(failed);
        }
        twin.replace_by_clone();
        Ok(())
    }

    /// It takes the twin's whole state, so `World::inspect` is compared too, and not only `World::looks_like`.
    pub fn compare_twin(&self, book: &Book, cast: &Cast) -> Result<(), Fault> {
        let contrast = Contrast { book, cast, sides: ["engine", "untraced, cloned and saved"] };
        self.twin.as_ref().map_or(Ok(()), |twin| self.match_state(&twin.state(), "Copies", contrast))
    }

    fn match_state(&self, theirs: &State, rule: &str, contrast: Contrast<'_>) -> Result<(), Fault> {
        let ours = self.state();
        if same_state(ours, theirs) { Ok(()) } else { Err(Fault::divergence(rule, contrast.states(ours, theirs))) }
    }
}

fn engines<'a>(book: &'a Book, cast: &'a Cast) -> Contrast<'a> {
    Contrast { book, cast, sides: ["engine", "oracle"] }
}
