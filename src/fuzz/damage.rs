//! Mutates saves and messages and repairs their checksums, for the `restore` and `messages` targets.

use super::failure::{Failure, with_natives_noted};
use crate::engines::{CoreEngine, Engine, Tracing, compile_rules, seal};
use crate::explore::generate::{self, Focus};
use crate::explore::shrink::{Reach, shrink_while};
use crate::panics::guarded;
use crate::run::{Engines, Laws, Options};
use crate::wording::comment;
use gas_core::Rules;
use gas_schema::{Micros, Scenario, Step};

const CHECKSUM_BYTES: usize = 4;
const MUTATIONS: usize = 6;
const MUTATION_BYTES: usize = 5;
/// A damaged timer may fire every microsecond, so a wait stops after this many.
const TIMERS: usize = 48;

/// One change to the bytes of one save or message.
#[derive(Clone, Copy, Debug)]
struct Mutation {
    /// Which of a case's saves or messages it is for, modulo [`Damage::TURNS`].
    turn: u8,
    /// The position in the bytes, as a fraction of 65,536.
    place: u16,
    kind: u8,
    value: u8,
}

impl Mutation {
    fn apply(self, body: &mut Vec<u8>) {
        let place = usize::from(self.place) * body.len() / 0x1_0000;
        let (value, run) = (self.value, place..body.len().min(place + 1 + usize::from(self.value % 16)));
        let Some(byte) = body.get_mut(place) else { return };
        match self.kind % 12 {
            0 | 1 => *byte = value,
            2 | 3 => *byte = value % 4,
            4 => *byte ^= 1 << (value % 8),
            5 => *byte = byte.wrapping_add(1),
            6 => *byte = byte.wrapping_sub(1),
            7 => body.insert(place, value),
            8 => drop(body.drain(run)),
            9 => body[run].fill(0xff),
            // This writes a variable-length integer of up to ten bytes.
            10 => drop(body.splice(place..=place, vec![0xff; usize::from(value % 10)].into_iter().chain([1]))),
            _ => drop(body.splice(place..place, body[run].to_vec())),
        }
    }
}

#[derive(Clone, Debug)]
pub(super) struct Damage {
    mutations: Vec<Mutation>,
    turn: u8,
}

impl Damage {
    const TURNS: u8 = 8;

    /// Returns the next save or message, mutated and with a valid checksum, or `None` if no mutation changed it.
    pub fn next(&mut self, sealed: &[u8]) -> Option<Vec<u8>> {
        self.turn = (self.turn + 1) % Self::TURNS;
        let whole = &sealed[..sealed.len().saturating_sub(CHECKSUM_BYTES)];
        let mut body = whole.to_vec();
        self.mutations
            .iter()
            .filter(|mutation| mutation.turn == self.turn)
            .for_each(|mutation| mutation.apply(&mut body));
        (body != whole).then(|| seal(&body))
    }
}

/// Plays a scenario with damage. The error names the guarantee that was broken.
pub(super) type DamageTest = fn(&Rules, &Scenario, Damage) -> Result<(), &'static str>;

/// The first bytes are the damage, and the rest make the case.
pub(super) fn try_input(bytes: &[u8], focus: Focus, play_damaged: DamageTest) -> Result<(), Failure> {
    let (mutations, rest) = bytes.split_at(bytes.len().min(MUTATIONS * MUTATION_BYTES));
    let mutation = |it: &[u8]| Mutation {
        turn: it[0] % Damage::TURNS,
        place: u16::from_be_bytes([it[1], it[2]]),
        kind: it[3],
        value: it[4],
    };
    let damage = Damage { mutations: mutations.chunks_exact(MUTATION_BYTES).map(mutation).collect(), turn: 0 };
    let options = Options { engines: Engines::Core, laws: Laws::Off, ..generate::options() };
    let scenario = generate::case_with(rest, focus, &options, 20).scenario;
    let fault = move |scenario: &Scenario| {
        let rules = compile_rules(&scenario.rules, &scenario.vocabulary()).ok()?;
        match guarded(|| play_damaged(&rules, scenario, damage.clone())) {
            Ok(result) => result.err().map(|promise| ("damage", promise.to_owned(), promise.to_owned())),
            Err(panic) => Some(("panic", panic.place, panic.message)),
        }
    };
    let Some((kind, rule, detail)) = fault(&scenario) else { return Ok(()) };
    Err(Failure::new(kind, &rule.clone(), move || {
        let fails = |case: &Scenario| fault(case).filter(|(_, other, _)| *other == rule).map(|_| case.lines.len());
        let shrunk = shrink_while(&scenario, Reach::StepsAndRules, fails);
        let heading = format!("{kind} ({rule}): {detail}\nIt needs damaged bytes, so only the input replays it.");
        format!("{}{}", comment(heading), with_natives_noted(&shrunk))
    }))
}

/// Plays a host command or a wait, and ignores every other line.
pub(super) fn play_on(engine: &mut CoreEngine, step: &Step) {
    match step {
        Step::Command(command) => drop(engine.run(command)),
        Step::Repeated(command, times) => (0..*times).for_each(|_| drop(engine.run(command))),
        Step::Wait(span) | Step::Until(_, span) => advance(engine, *span),
        _ => {}
    }
}

pub(super) fn advance(engine: &mut CoreEngine, span: Micros) {
    let until = Micros(engine.observe().now.0.saturating_add(span.0));
    std::iter::from_fn(|| engine.fire_timer(until)).take(TIMERS).for_each(drop);
}

pub(super) fn promise(kept: bool, promise: &'static str) -> Result<(), &'static str> {
    if kept { Ok(()) } else { Err(promise) }
}
