//! The compiled form of formulas, with ids in place of names, and what they read.

use super::arithmetic;
use super::code::{Parameterized, Slot};
use crate::id::*;
use crate::numbers;
use crate::tag::TagQuery;
use gas_schema::{Function, Given, NativeFormula, Operator, Side};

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

pub(crate) struct NativeTerm {
    pub reads: Vec<Parameterized<Expr>>,
    pub body: NativeFormula,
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
