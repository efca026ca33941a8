//! Scenarios, their snapshots and `gas run`.
