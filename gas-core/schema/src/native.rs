//! Defines native callbacks, which are Rust closures that replace a formula or a script (NUM-5).

use crate::{Formula, Name, Script, Wait};
use std::{fmt, sync::Arc};

/// How many numbers a native ability keeps from one wait to the next.
pub const NATIVE_MEMORY: usize = 8;

/// A callback that rules name as `native(Name)`, with all that it may read, do and wait for.
/// [`Native::builder`] makes one.
#[derive(Clone, Debug, PartialEq)]
pub struct Native {
    /// The name that rules call it by.
    pub name: Name,
    /// What it may read.
    #[doc(hidden)]
    pub reads: Vec<Template<Formula>>,
    /// What it may do. These scripts neither wait nor call a native callback.
    #[doc(hidden)]
    pub actions: Vec<Template<Script>>,
    /// What it may wait for, each as the list of a `wait_any`.
    #[doc(hidden)]
    pub waits: Vec<Template<Vec<Wait>>>,
    /// The Rust closure.
    #[doc(hidden)]
    pub body: NativeBody,
}

/// A formula, script or list of waits that a callback declares. Its parameters are its only variables.
#[derive(Clone, Debug, PartialEq)]
pub struct Template<T> {
    /// The variables that arguments are bound to, in order.
    pub parameters: Vec<Name>,
    /// The formula, script or list of waits.
    pub body: T,
}

/// The index of a formula that a callback has declared.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ReadId(#[doc(hidden)] pub usize);

/// The index of a script that a callback has declared.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ActionId(#[doc(hidden)] pub usize);

/// The index of a wait that a callback has declared.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct WaitId(#[doc(hidden)] pub usize);

/// The interface through which a native formula computes its declared reads.
pub trait Reads {
    /// Computes a declared read with these arguments. One that the callback did not declare gives 0.
    fn read_with(&mut self, read: ReadId, arguments: &[f32]) -> f32;

    /// Computes a declared read that has no parameters.
    fn read(&mut self, read: ReadId) -> f32 {
        self.read_with(read, &[])
    }
}

/// The interface through which a native script runs its declared actions and keeps state between waits.
pub trait Acts: Reads {
    /// Runs a declared action with these arguments, and says whether the script goes on.
    /// One that the callback did not declare does nothing.
    fn act(&mut self, action: ActionId, arguments: &[f32]) -> bool;

    /// The numbers that last from one wait to the next. They start at 0.
    fn memory(&mut self) -> &mut [f32; NATIVE_MEMORY];

    /// The wait that just ended, with the index that `wait_any` would return; `None` on the first call.
    fn woken(&self) -> Option<(WaitId, usize)>;
}

/// What a native script asks for as it returns.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Next {
    /// Go on with the statement after it.
    Done,
    /// Wait, with the template's first parameter bound to the number, and call again.
    /// A wait that the callback did not declare is the same as [`Next::Done`].
    Wait(WaitId, f32),
}

/// The closure of a native formula.
pub type NativeFormula = Arc<dyn Fn(&mut dyn Reads) -> f32 + Send + Sync>;

/// The closure of a native script.
pub type NativeScript = Arc<dyn Fn(&mut dyn Acts) -> Next + Send + Sync>;

/// The closure of a native callback. It must be a pure function of its argument.
#[derive(Clone)]
pub enum NativeBody {
    /// A callback that is used as a term in a formula.
    Formula(NativeFormula),
    /// A callback that is used as a statement in a script.
    Script(NativeScript),
}

impl PartialEq for NativeBody {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Formula(a), Self::Formula(b)) => Arc::ptr_eq(a, b),
            (Self::Script(a), Self::Script(b)) => Arc::ptr_eq(a, b),
            _ => false,
        }
    }
}

impl fmt::Debug for NativeBody {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Formula(_) => "Formula(..)",
            Self::Script(_) => "Script(..)",
        })
    }
}
