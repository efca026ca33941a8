//! Finds where two rule sets behave differently.
