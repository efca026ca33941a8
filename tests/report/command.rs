//! Tests the files, messages and exit statuses of `gas report`.

use super::data_of;
use crate::folder::{Folder, Printed, folder, gas};
use serde_json::{Value, json};
use std::fs;

const RULES: &str = "[attributes.Vitals]\nHealth = 100\n[effects.Pulse]\nduration = \"infinite\"\nperiod = 0.001\n";

/// `run.gas` has these steps, from its third line on, and includes `rules.toml`.
fn with_steps(steps: &str) -> Folder {
    folder(&[("rules.toml", RULES), ("run.gas", &format!("include = [\"rules.toml\"]\n---\n{steps}\n"))])
}

fn report(folder: &Folder, arguments: &str) -> Printed {
    gas(folder.path(), &["report", "run.gas"].into_iter().chain(arguments.split(' ')).collect::<Vec<_>>())
}

#[test]
fn the_same_run_gives_the_same_page_on_either_engine() {
    let folder = with_steps("spawn a\napply Pulse to a\nwait 0.01");
    assert_eq!(report(&folder, "-o new/page.html"), (0, String::new(), "wrote new/page.html\n".into()));
    for engine in ["core", "oracle"] {
        assert_eq!(report(&folder, &format!("-o again.html --engine {engine}")).0, 0);
        assert!(folder.read("again.html") == folder.read("new/page.html"), "{engine}");
    }
}

#[test]
fn a_failing_scenario_is_drawn_and_exits_1() {
    let folder = with_steps("spawn a\nexpect a.Health == 99");
    let (status, _, said) = report(&folder, "-o page.html");
    assert_eq!(status, 1);
    assert!(said.contains("run.gas:4: expect a.Health == 99"), "{said}");
    assert_eq!(data_of(&folder.read("page.html"))["problems"][0]["line"]["number"], 4);

    let (status, printed, _) = report(&folder, "-o page.html --json");
    let expected = json!({ "file": "run.gas", "status": "failed", "out": "page.html", "cut_at_line": null });
    assert_eq!((status, serde_json::from_str::<Value>(&printed).unwrap()), (1, expected));
}

#[test]
fn no_input_is_written_over() {
    let folder = with_steps("spawn a");
    let scenario = folder.read("run.gas");
    for out in ["run.gas", "rules.toml", "new/../run.gas"] {
        let (status, _, said) = report(&folder, &format!("-o {out}"));
        assert!(status == 2 && said.contains("one of the files being read"), "{out}: {said}");
    }
    assert_eq!((folder.read("run.gas"), folder.read("rules.toml")), (scenario, RULES.into()));
}

#[test]
fn what_cannot_be_played_leaves_the_old_page() {
    for (steps, line) in
        [("spawn a\napply Pulze to a", "run.gas:4"), ("spawn a\napply Pulse to a\nwait 1", "run.gas:5")]
    {
        let folder = with_steps(steps);
        folder.write("page.html", "old");
        let (status, _, said) = report(&folder, "-o page.html --max-steps 100");
        assert!(status == 2 && said.contains(line), "{said}");
        assert_eq!(folder.read("page.html"), "old");
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 3);
    }
}

#[test]
fn a_run_too_long_to_draw_says_so_and_is_still_judged_to_its_end() {
    let folder = with_steps("spawn a\napply Pulse to a\nwait 21\nexpect a.Health == 99");
    let (status, _, said) = report(&folder, "-o page.html --engine core");
    assert!(status == 1 && said.contains("the page stops at line 5"), "{said}");
    let data = data_of(&folder.read("page.html"));
    assert_eq!(data["steps"].as_array().unwrap().len(), 20_000);
    assert_eq!((&data["problems"][0]["line"]["number"], &data["problems"][0]["step"]), (&json!(6), &Value::Null));
}
