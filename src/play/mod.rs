//! Plays a scenario, compares the engines and judges the result.
