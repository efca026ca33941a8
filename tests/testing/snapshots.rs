//! Tests that `assert_traces!` fails on a snapshot that is changed, missing or unreferenced.

use crate::folder::{folder, outcome};
use gas_harness::testing::Suite;
use std::{env, fs, path::Path, process::Command};

const FOLDER: &str = "GAS_TEST_FOLDER";
const RULES: &str = "[attributes.Vitals]\nHealth = 100\n";
const SCENARIO: &str = "include = ['../../rules.toml']\n---\nspawn a\nset a.Health 5\n";

/// What a user's test does. insta takes its mode from the environment, so [`test`] runs this in a process of its own.
fn compare(game: &Path) {
    gas_harness::assert_traces!(Suite::new(), game.join("scenarios"), game.join("snapshots"));
}

fn test(game: &Path, update: &str) -> (bool, String) {
    let mut suite = Command::new(env::current_exe().unwrap());
    suite.arg("testing::snapshots::").env_clear().env(FOLDER, game).env("INSTA_UPDATE", update);
    let (status, printed, _) = outcome(suite.env("INSTA_WORKSPACE_ROOT", game));
    (status == 0, printed)
}

#[test]
fn only_matching_snapshots_pass() {
    if let Some(game) = env::var_os(FOLDER) {
        return compare(Path::new(&game));
    }
    let game = folder(&[("rules.toml", RULES), ("scenarios/a/v1.2.gas", SCENARIO), ("scenarios/b/v1.2.gas", SCENARIO)]);
    let game = game.path();
    let fails_with = |update, causes: &[&str]| {
        let (passes, printed) = test(game, update);
        assert!(!passes && causes.iter().all(|cause| printed.contains(cause)), "{printed}");
    };
    fails_with("no", &["v1.2.snap is missing"]);
    assert!(test(game, "always").0 && test(game, "no").0);

    fs::write(game.join("rules.toml"), RULES.replace("100", "90")).unwrap();
    fails_with("new", &["v1.2.snap has changed", "post_change 90 -> 5"]);
    for snapshot in ["a", "b"].map(|name| game.join("snapshots").join(name).join("v1.2.snap")) {
        fs::rename(snapshot.with_extension("snap.new"), snapshot).unwrap();
    }
    assert!(test(game, "no").0);

    fs::remove_file(game.join("scenarios/b/v1.2.gas")).unwrap();
    fails_with("no", &["v1.2.snap has no scenario"]);
}
