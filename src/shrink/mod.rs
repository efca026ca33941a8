//! Cuts a failing case down.
