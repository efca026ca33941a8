//! Gives the engines a stack that the deepest legal rules cannot overflow.

use std::{panic::resume_unwind, thread};

/// The oracle recurses through hooks and blocks, and needs more than the 1 MiB of a main thread on Windows.
pub(crate) const STACK_BYTES: usize = 32 << 20;

/// Runs `work` on a thread with a large stack, and waits for it.
#[expect(clippy::expect_used, reason = "nothing can run on a system that has no thread to give")]
pub fn with_large_stack<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    let builder = thread::Builder::new().stack_size(STACK_BYTES);
    let result = thread::scope(|scope| builder.spawn_scoped(scope, work).expect("a thread cannot be started").join());
    result.unwrap_or_else(|panic| resume_unwind(panic))
}
