//! The integration test suite, with one module for each topic.

#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic, reason = "a test's helpers may panic")]

mod check;
mod conform;
mod engine;
mod folder;
mod generated;
mod import;
mod input;
mod manual;
mod report;
mod rules;
mod run;
mod testing;
