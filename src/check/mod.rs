//! Searches rules for flaws.
