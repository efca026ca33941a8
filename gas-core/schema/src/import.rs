//! What importing one of Unreal's files gives.

use crate::{RuleSet, word::words};

words! {
    /// What one of Unreal's files holds, which is also its list in `[import]`.
    #[non_exhaustive]
    ImportKind { Tags = "tags", Curves = "curves", Defaults = "defaults", Levels = "levels" }
}

/// One of Unreal's files, converted to rules.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Import {
    /// What the file was read as.
    pub kind: ImportKind,
    /// Its content, with sets named as the file names them.
    pub rules: RuleSet,
}
