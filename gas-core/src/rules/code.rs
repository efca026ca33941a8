//! The compiled form of formulas and scripts, with ids in place of names.

use super::arithmetic;
use crate::id::*;
use crate::numbers;
use crate::tag::{TagQuery, TagTree};
use gas_schema::{
    Assignment, CommitPart, Function, Given, NativeFormula, NativeScript, Operation, Operator, RemoveCount, Side,
    WaitId,
};

/// An index into a script's variables.
pub(crate) type Slot = usize;

/// An index into the rules' `selectors`, which a queued action can hold without borrowing the rules.
#[derive(Clone, Copy, Debug)]
pub(crate) struct SelectorId(pub usize);

#[derive(Clone, Debug)]
pub(crate) enum Selection {
    Effect(EffectId),
    Labels(TagQuery),
}

/// The tag is stored as a plain byte, so that choosing a variant takes one load.
#[repr(u8)]
pub(crate) enum Expr {
    Number(f32),
    Local(Slot),
    /// A number times the level, which is what most magnitudes are.
    TimesLevel(f32),
    Given(Given),
    Draw,
    Current(Side, AttributeId),
    Base(Side, AttributeId),
    Snapshot(Side, AttributeId),
    SnapshotBase(Side, AttributeId),
    /// SPEC-4: a read in an execution, which takes conditional and `scoped` modifiers into account.
    Contextual(Side, AttributeId),
    ContextualSnapshot(Side, AttributeId),
    Negate(Box<Expr>),
    Not(Box<Expr>),
    Binary(Operator, Box<[Expr; 2]>),
    Call(Function, Box<[Expr]>),
    Caller(CallerId, Option<Box<Expr>>),
    Curve(usize, Box<Expr>),
    Native(Box<NativeTerm>),
    Has(Side, Box<TagQuery>),
    SpecHas(Box<TagQuery>),
    Count(Side, TagId),
    Same(Side, Side),
    Stacks(Side, SelectorId),
    Remaining(Side, SelectorId),
}

impl Expr {
    /// Computes an operator or a function whose operands are all numbers. The bits are those of run time.
    pub fn folded(self) -> Self {
        use Expr::Number;
        let number = |expr: &Self| if let Number(number) = *expr { Some(number) } else { None };
        let numbers = |operands: &[Self]| operands.iter().map(number).collect::<Option<Vec<f32>>>();
        if let Self::Binary(Operator::Multiply, both) = &self
            && let [Number(factor), Self::TimesLevel(1.0)] | [Self::TimesLevel(1.0), Number(factor)] = **both
        {
            return Self::TimesLevel(factor);
        }
        let value = match &self {
            Self::Negate(inner) => number(inner).map(|inner| -inner),
            Self::Not(inner) => number(inner).map(|inner| numbers::truth(inner == 0.0)),
            Self::Binary(operator, both) => {
                numbers(&both[..]).map(|it| arithmetic::operate(*operator, it[0], || it[1]))
            }
            Self::Call(function, all) => numbers(all).map(|it| arithmetic::call(*function, it[0], |place| it[place])),
            _ => None,
        };
        value.map_or(self, Number)
    }

    /// Gives the formula's value if it is a finite number, with -0 made 0 (NUM-2).
    #[inline]
    pub fn constant(&self) -> Option<f32> {
        match *self {
            Self::Number(number) if number.is_finite() => Some(number + 0.0),
            _ => None,
        }
    }

    /// As [`Self::constant`], also for a formula that needs only the level.
    #[inline(always)]
    pub fn at_level(&self, level: f32) -> Option<f32> {
        let value = match *self {
            Self::Number(number) => number,
            Self::TimesLevel(factor) => factor * level,
            _ => return None,
        };
        value.is_finite().then_some(value + 0.0)
    }
}

/// A read or an action that a native callback declares. Its parameters are its first variables.
pub(crate) struct Parameterized<T> {
    pub parameters: usize,
    pub body: T,
}

pub(crate) struct NativeTerm {
    pub reads: Vec<Parameterized<Expr>>,
    pub body: NativeFormula,
}

pub(crate) struct NativeStatement {
    pub reads: Vec<Parameterized<Expr>>,
    pub actions: Vec<Parameterized<CompiledScript>>,
    /// For each declared wait, its site and the slot of its first parameter.
    pub waits: Vec<(usize, Option<Slot>)>,
    /// The first of the slots that hold its memory across a wait.
    pub memory: Slot,
    pub body: NativeScript,
}

/// A script as a flat list of operations, so that a waiting ability needs only an index and its variables.
#[derive(Default)]
pub(crate) struct CompiledScript {
    pub ops: Vec<Op>,
    pub slots: usize,
    pub sites: Vec<WaitSite>,
    /// A hash of the names of its variables, in order.
    pub variables: u32,
}

impl CompiledScript {
    /// Hashes the script's variables and waits. A waiting ability can go on in any script with the same hash.
    pub fn shape(&self) -> u32 {
        let mut hasher = crc32fast::Hasher::new_with_initial(self.variables);
        hasher.update(&(self.slots as u32).to_le_bytes());
        for site in &self.sites {
            site.waits.iter().for_each(|wait| hasher.update(&[wait.letter()]));
            hasher.update(b";");
        }
        hasher.finalize()
    }
}

/// The tag is stored as a plain byte, as in [`Expr`].
#[repr(u8)]
pub(crate) enum Op {
    Let(Slot, Expr),
    Update(Slot, Assignment, Expr),
    JumpUnless(Expr, usize),
    Jump(usize),
    Stop,
    Cancel,
    Assign(AttributeId, Assignment, Expr),
    Absorb(Slot, AttributeId, Expr),
    Output(AttributeId, Operation, Expr),
    AddTag(TagId),
    Targeted(Side, TargetedOp),
    Notify(NotificationId, Expr),
    Cue(TagId),
    /// Commits one part, or both.
    Commit(Option<CommitPart>),
    Activate(AbilityId),
    /// Starts a pass of a `repeat` whose count is in the slot, or jumps out.
    Pass(Slot, usize),
    /// Pays for a pass of a `while`.
    PayForPass,
    /// Runs the next pass of a `for target`, which ends at [`Op::EndPass`], or jumps out.
    NextTarget(TargetLoop, usize),
    EndPass,
    Launch(EffectId, Vec<ArgumentDef>),
    Play(MontageId, Expr),
    Wait(usize),
    Native(Box<NativeStatement>),
}

/// ABIL-14: a `for target` loop.
#[derive(Clone, Copy)]
pub(crate) struct TargetLoop {
    /// The index of its [`Op::NextTarget`].
    pub start: usize,
    /// The variable that holds the place of the present target.
    pub place: Slot,
}

impl TargetLoop {
    /// The targets that the block sees: the one at the loop's place, if there is one.
    pub fn narrow<'a>(self, targets: &'a [Actor], locals: &[f32]) -> &'a [Actor] {
        targets.get(locals[self.place] as usize).map_or(&[], std::slice::from_ref)
    }
}

/// A statement that acts on `source` or `target`.
pub(crate) enum TargetedOp {
    Apply(EffectId, Vec<ArgumentDef>),
    Hold(EffectId, Vec<ArgumentDef>),
    Remove(SelectorId, Vec<(RemoveCount, Expr)>),
    Shift(SelectorId, Expr),
    Event(TagId, Expr, Vec<ArgumentDef>),
}

pub(crate) enum ArgumentDef {
    Level(Expr),
    Caller(CallerId, Expr),
    Tag(TagId),
    From(Side),
}

/// A place in a script where an ability can be waiting.
pub(crate) struct WaitSite {
    pub waits: Vec<WaitDef>,
    pub after: AfterWait,
    /// The index of the operation to resume at.
    pub resume: usize,
    /// The `for target` that the site is in.
    pub target_loop: Option<TargetLoop>,
}

impl WaitSite {
    /// Hands the script the place of the wait that ended.
    pub fn store(&self, place: usize, locals: &mut [f32]) {
        if let AfterWait::Store(Some(slot)) = self.after {
            locals[slot] = place as f32;
        }
    }
}

#[derive(Clone, Copy)]
pub(crate) enum AfterWait {
    /// Store the place of the wait that ended.
    Store(Option<Slot>),
    /// Call the native callback again, with this wait.
    Call(WaitId),
}

pub(crate) enum WaitDef {
    Montage,
    Time(Expr),
    Event(TagId),
    ExactEvent(TagId),
    Press,
    Release,
    Until(Expr),
}

impl WaitDef {
    /// ABIL-7, ABIL-16: whether this wait is for an event with `tag`.
    pub fn is_for_event(&self, tags: &TagTree, tag: TagId) -> bool {
        match *self {
            Self::Event(wanted) => tags.matches(tag, wanted),
            Self::ExactEvent(wanted) => tag == wanted,
            _ => false,
        }
    }

    fn letter(&self) -> u8 {
        match self {
            Self::Montage => b'm',
            Self::Time(_) => b't',
            Self::Event(_) | Self::ExactEvent(_) => b'e',
            Self::Press => b'p',
            Self::Release => b'r',
            Self::Until(_) => b'u',
        }
    }
}

/// What some formulas and scripts mention.
#[derive(Clone, Default)]
pub(crate) struct FormulaReads {
    /// The attributes that are read without `snapshot`.
    pub live: Vec<LiveRead>,
    pub snapshots: Vec<(Side, AttributeId)>,
    /// The caller values that are read with no default.
    pub callers: Vec<CallerId>,
    /// The sides whose tags are read.
    pub tags_of: Vec<Side>,
    pub remaining: bool,
    /// Whether a spec's source tags are tested.
    pub source_tags: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct LiveRead {
    pub side: Side,
    pub attribute: AttributeId,
    pub base: bool,
}

impl FormulaReads {
    pub fn add(&mut self, other: &Self) {
        self.live.extend(&other.live);
        self.snapshots.extend(&other.snapshots);
        self.callers.extend(&other.callers);
        self.tags_of.extend(&other.tags_of);
        self.remaining |= other.remaining;
        self.source_tags |= other.source_tags;
    }

    pub fn reads_side(&self, side: Side) -> bool {
        self.tags_of.contains(&side) || self.live.iter().any(|read| read.side == side)
    }

    pub fn is_live(&self) -> bool {
        !self.live.is_empty() || !self.tags_of.is_empty()
    }
}
