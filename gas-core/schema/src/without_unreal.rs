//! Stands in for the importers in a build without the `import` feature, and refuses each imported file.

use crate::{Diagnostic, Import, ImportKind, Interpolation, RuleSet, Span, file::File};

pub(crate) fn read(
    file: &File,
    _: Option<ImportKind>,
    _: Interpolation,
    found: &mut Vec<Diagnostic>,
) -> Option<Import> {
    let error = Diagnostic::error(Span::new(file.number, 0..0), "this build cannot import Unreal's files");
    found.push(error.with_help("turn on the Cargo feature `import`, or convert the file with `gas import`"));
    None
}

pub(crate) fn merge(_: &mut RuleSet, _: &[RuleSet], _: &mut Vec<Diagnostic>) {}
