//! The `import` target: any bytes, as a project's files, are refused with a message or give rules that load.

use super::Failure;
use gas_unreal::ImportError;
use std::{collections::BTreeMap, path::PathBuf};

/// What stands between the files in an input.
pub const FILE_SEPARATOR: &[u8] = b"\n--file--\n";

const FILES: [&str; 6] = [
    "Content/A.uasset",
    "Source/Game.cpp",
    "Config/DefaultGameplayTags.ini",
    "Content/B.uasset",
    "Content/C.uasset",
    "Content/D.uasset",
];

pub(super) fn try_input(mut bytes: &[u8]) -> Result<(), Failure> {
    let mut files = BTreeMap::from([(PathBuf::from("Game.uproject"), Vec::new())]);
    for name in FILES {
        let end = bytes.windows(FILE_SEPARATOR.len()).position(|it| it == FILE_SEPARATOR).unwrap_or(bytes.len());
        files.extend((end > 0).then(|| (name.into(), bytes[..end].to_vec())));
        bytes = bytes.get(end + FILE_SEPARATOR.len()..).unwrap_or_default();
    }
    let problem = match gas_unreal::import(&files, &mut |_, _| {}) {
        Ok(imported) => {
            let read = |_: &_| Ok(imported.rules.clone().into_bytes());
            gas_schema::Loader::new(read)
                .rules_from("rules.toml".as_ref(), &imported.starter)
                .err()
                .map(|it| it.to_string())
        }
        // Only a limit may refuse the rules as a whole, and no input is large enough to pass one.
        Err(ImportError::Refused(cause)) => Some(cause),
        Err(_) => None,
    };
    problem.map_or(Ok(()), |problem| {
        Err(Failure::new("import", "rules-do-not-load", move || crate::wording::comment(&problem)))
    })
}
