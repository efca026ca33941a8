//! Limits the size of inputs. Each limit is far above real use, and keeps loading quick and its stack small.

/// The most bytes in one file. A reader need not read more than one byte past it.
pub const MAX_FILE_BYTES: usize = 16 << 20;

/// How deep parentheses, calls and blocks may nest.
pub(crate) const MAX_NESTING: usize = 64;
/// The most bytes in all the files of one load.
pub(crate) const MAX_TOTAL_BYTES: usize = 64 << 20;
/// The most files in one load.
pub(crate) const MAX_FILES: usize = 4096;
/// The greatest height of a formula's syntax tree. A long sum makes a tall tree even without parentheses.
pub(crate) const MAX_HEIGHT: usize = 512;
/// The most terms in one formula with `[formulas]` expanded, tags in one query, or statements in one script.
pub(crate) const MAX_TERMS: usize = 10_000;
/// The most terms in all the rules, or all the steps, with `[formulas]` expanded.
pub(crate) const MAX_TOTAL_TERMS: usize = 4_000_000;
/// The most of each kind of thing, so that an engine can number them in 16 bits.
pub(crate) const MAX_OF_A_KIND: usize = 65_000;
/// The highest `budget`.
pub(crate) const MAX_BUDGET: u32 = 1_000_000;
/// The most bytes in a name or a tag.
pub(crate) const MAX_NAME_BYTES: usize = 1024;
/// The most cells in a CSV file.
pub(crate) const MAX_CELLS: usize = 2_000_000;
/// The most diagnostics that are shown, and that get a suggestion.
pub(crate) const MAX_SHOWN: usize = 100;
