//! The engine as a host uses it.
