//! The compiled form of scripts, with ids in place of names.

use super::{Expr, SelectorId};
use crate::id::*;
use crate::tag::TagTree;
use gas_schema::{Assignment, CommitPart, NativeScript, Operation, RemoveCount, Side, WaitId};

/// An index into a script's variables.
pub(crate) type Slot = usize;

/// A read or an action that a native callback declares. Its parameters are its first variables.
pub(crate) struct Parameterized<T> {
    pub parameters: usize,
    pub body: T,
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
    Compute(Expr, ValueUse),
    Jump(usize),
    /// Ends a pass of a `for target`.
    EndPass,
    Act(ActionOp),
}

/// What an [`Op::Compute`] does with its formula's value.
#[derive(Clone, Copy)]
pub(crate) enum ValueUse {
    Let(Slot),
    Update(Slot, Assignment),
    JumpUnless(usize),
    Assign(AttributeId, Assignment),
    Absorb(Slot, AttributeId),
    Output(AttributeId, Operation),
    Notify(NotificationId),
    Play(MontageId),
}

/// An operation that has no single formula.
pub(crate) enum ActionOp {
    Stop,
    Cancel,
    AddTag(TagId),
    Targeted(Side, TargetedOp),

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
    Launch(EffectId, Vec<ArgumentDef>),

    Wait(usize),
    Native(Box<NativeStatement>),
}

/// ABIL-14: a `for target` loop.
#[derive(Clone, Copy)]
pub(crate) struct TargetLoop {
    /// The index of its [`ActionOp::NextTarget`].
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
