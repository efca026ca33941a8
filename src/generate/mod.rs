//! Turns bytes into rules and cases.
