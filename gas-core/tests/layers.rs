//! The engine's modules import each other one way.

use std::{fs, path::Path};

/// A module may use only those before it.
const LAYERS: [&str; 14] = [
    "id", "numbers", "random", "tag", "modifier", "rules", "state", "command", "event", "trace", "sim", "codec",
    "world", "net",
];

fn source(path: &Path) -> String {
    match fs::read_dir(path) {
        Ok(entries) => entries.flatten().map(|entry| source(&entry.path())).collect(),
        Err(_) => fs::read_to_string(path.with_extension("rs")).unwrap_or_default(),
    }
}

#[test]
fn no_module_uses_a_later_one() {
    for (place, layer) in LAYERS.iter().enumerate() {
        let text = source(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src").join(layer));
        assert!(!text.is_empty(), "there is no module {layer}");
        for later in &LAYERS[place + 1..] {
            assert!(!text.contains(&format!("crate::{later}::")), "{layer} uses {later}");
        }
    }
}
