//! One-line tests for a game's own crate.
