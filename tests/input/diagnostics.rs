//! Compares the diagnostics of each file in `wrong/` with its snapshot in `snapshots/diagnostics`.

use gas_schema::{Interpolation, LoadError, Loaded, Loader};
use std::{fs, io, path::Path};

fn told<T>(result: Result<Loaded<T>, LoadError>) -> String {
    result.map_or_else(|error| error.to_string(), |loaded| loaded.sources.render(&loaded.warnings))
}

#[test]
fn diagnostics() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/input/wrong");
    let mut settings = insta::Settings::clone_current();
    settings.set_snapshot_path("../../snapshots/diagnostics");
    settings.set_prepend_module_to_snapshot(false);
    settings.set_omit_expression(true);
    for entry in fs::read_dir(&folder).unwrap() {
        let name = entry.unwrap().file_name().into_string().unwrap();
        // The I/O error is replaced, because its text differs between operating systems.
        let loader = Loader::new(|path| fs::read(folder.join(path)).map_err(|_| io::Error::other("no such file")));
        let text = match name.rsplit('.').next().unwrap() {
            "toml" => told(loader.rules(Path::new(&name))),
            "gas" => told(loader.scenario(Path::new(&name))),
            _ => told(loader.import(Path::new(&name), None, Interpolation::Linear)),
        };
        assert!(!text.is_empty(), "nothing is wrong with {name}");
        settings.bind(|| insta::assert_snapshot!(name.as_str(), text));
    }
}
