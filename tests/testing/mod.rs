//! Tests the `testing` API that a game's crate calls, and the crate that `gas init` writes.

mod init;
mod recording;
mod snapshots;
mod suite;

use std::panic::{AssertUnwindSafe, catch_unwind};

/// The message with which a test fails.
fn failure_of(test: impl FnOnce()) -> String {
    *catch_unwind(AssertUnwindSafe(test)).expect_err("it passes").downcast().unwrap()
}
