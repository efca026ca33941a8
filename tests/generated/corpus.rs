//! Runs the fuzz targets on their committed corpus and on seeded bytes.

use clap::ValueEnum;
use gas_harness::explore::generate;
use gas_harness::fuzz::Target;
use gas_harness::run::find_scenarios;
use std::{fs, path::Path};

fn targets() -> impl Iterator<Item = (Target, String)> {
    Target::value_variants().iter().map(|target| (*target, format!("{target:?}").to_lowercase()))
}

fn replay(target: Target, path: &Path) {
    if let Err(failure) = target.try_input(&fs::read(path).unwrap()) {
        // Formatting shrinks the failure by replaying panics, which would abort the process inside `panic!`.
        let failure = format!("{failure:?}");
        panic!("{}: {failure}", path.display());
    }
}

#[test]
fn the_kept_corpus_passes() {
    for (target, name) in targets() {
        let entries = fs::read_dir(format!("fuzz/corpus/{name}")).unwrap().map(Result::unwrap);
        // `cargo fuzz run` adds files of its own, which are not committed.
        let kept: Vec<_> = entries.filter(|entry| entry.file_name().to_string_lossy().starts_with("kept-")).collect();
        assert!(!kept.is_empty(), "{name} has no corpus");
        kept.iter().for_each(|entry| replay(target, &entry.path()));
    }
}

#[test]
fn every_case_file_passes_the_parse_target() {
    find_scenarios(&["tests/cases".into()]).unwrap().iter().for_each(|path| replay(Target::Parse, path));
}

#[test]
fn damaged_saves_and_messages_do_no_harm() {
    for target in [Target::Restore, Target::Messages] {
        for number in 0..500 {
            target.try_input(&generate::bytes(6, number)).unwrap();
        }
    }
}

#[test]
fn the_package_has_every_target() {
    for (target, name) in targets() {
        let source = fs::read_to_string(format!("fuzz/fuzz_targets/{name}.rs")).unwrap();
        assert!(source.contains(&format!("Target::{target:?}.fuzz(bytes)")), "{source}");
        assert!(include_str!("../../fuzz/Cargo.toml").contains(&format!("name = \"{name}\"")));
    }
}
