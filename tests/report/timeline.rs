//! Tests that the timeline data in a report page matches what the scenario did.

use super::data_of;
use gas_harness::report::draw;
use gas_harness::run::{Options, find_scenarios, load_scenario, play};
use serde_json::{Value, json};
use std::path::Path;

struct Timeline(Value);

impl Timeline {
    fn of_file(path: &Path) -> Self {
        Self(data_of(&draw(&load_scenario(path).unwrap(), &Options::default()).unwrap().html))
    }

    fn of(text: &str) -> Self {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("run.gas"), text).unwrap();
        Self::of_file(&folder.path().join("run.gas"))
    }

    fn list(&self, key: &str) -> &[Value] {
        self.0[key].as_array().unwrap()
    }

    fn time(&self, step: &Value) -> &str {
        step.as_u64().map_or("", |step| self.list("steps")[step as usize]["time"].as_str().unwrap())
    }

    fn named<'a>(&'a self, key: &str, side: &'a Value, name: &'a str) -> impl Iterator<Item = &'a Value> {
        self.list(key).iter().filter(move |item| item["side"] == *side && item["name"] == name)
    }

    /// Each point as `time:base/current`.
    fn curve(&self, side: &Value, name: &str) -> String {
        let points = self.named("curves", side, name).flat_map(|curve| curve["points"].as_array().unwrap());
        let words = points.map(|point| match [0, 1].map(|part| point[1][part].as_f64()) {
            [Some(base), Some(current)] => format!("{}:{base}/{current}", self.time(&point[0])),
            _ => format!("{}:none", self.time(&point[0])),
        });
        words.collect::<Vec<_>>().join(" ")
    }

    /// Each bar as `from..to xCOUNT`.
    fn bars(&self, side: &Value, name: &str) -> Vec<String> {
        let words = |bar: &Value| format!("{}..{} x{}", self.time(&bar["from"]), self.time(&bar["to"]), bar["count"]);
        self.named("bars", side, name).map(words).collect()
    }
}

const SERVER: &Value = &Value::Null;

#[test]
fn the_server_and_a_client_are_each_drawn_as_they_saw_it() {
    let (timeline, client) = (Timeline::of_file("tests/report/ambush.gas".as_ref()), &json!(0));
    assert_eq!(timeline.curve(SERVER, "Stats.Speed"), "0:500/500 0.3:500/750 0.9:500/500");
    assert_eq!(timeline.bars(SERVER, "Blink"), ["0.3..0.75 x1"]);
    assert_eq!(timeline.bars(SERVER, "Poison"), ["0..0 x1", "0..0.7 x2", "0.7..1.6 x3", "1.6..2.5 x2", "2.5.. x1"]);

    // The client's first Blink ends between two updates. The update that reports the silence undoes the second.
    assert_eq!(timeline.bars(client, "Blink"), ["0..0.45 x1", "1.32..1.6 x1"]);
    assert_eq!(timeline.curve(client, "Stats.Mana"), "0:100/100 0:75/75 1.32:50/50 1.6:75/75");
    let requests = timeline.list("requests").iter();
    let requests =
        requests.map(|it| (["sent", "served", "answered"].map(|key| timeline.time(&it[key])), &it["rejection"]));
    let expected = [(["0", "0.3", "0.6"], &Value::Null), (["1.32", "1.62", "1.92"], &json!("requirements"))];
    assert_eq!(requests.collect::<Vec<_>>(), expected);
}

#[test]
fn what_comes_and_goes_is_drawn_only_while_it_is_there() {
    let timeline = Timeline::of(
        "[attributes.Vitals]\nHealth = 100\n[abilities.Jab]\n[actors.Ghost]\n[effects.Mark]\nduration = 9\n---
        spawn a Ghost\ngrant a Jab\nclient c owns a latency=0\nwait 1\nattach a Vitals\nactivate a Jab\napply Mark to a
        wait 1\ndetach a Vitals\nwait 1\nleave c\nwait 1\ndespawn a\nspawn a Ghost",
    );
    assert_eq!(timeline.curve(SERVER, "Vitals.Health"), "1:100/100 2:none");
    assert_eq!(timeline.bars(SERVER, "Jab"), ["1..1 x1"]);
    assert_eq!([SERVER, &json!(0)].map(|side| timeline.bars(side, "Mark")), [["1..4 x1"], ["1..3 x1"]]);
    let actors =
        timeline.list("actors").iter().map(|it| (it["name"].as_str().unwrap(), timeline.time(&it["despawned"])));
    assert_eq!(actors.collect::<Vec<_>>(), [("a#0", "4"), ("a", "")]);
}

#[test]
fn of_effects_that_look_alike_the_oldest_ends_first() {
    let timeline = Timeline::of(
        "[effects.Mark]\nduration = \"infinite\"\n---
        spawn a\napply Mark to a as old\nwait 1\napply Mark to a\nwait 1\nremove old",
    );
    assert_eq!(timeline.bars(SERVER, "Mark"), ["0..2 x1", "1.. x1"]);
}

#[test]
fn a_finding_is_put_at_the_timer_that_raised_it() {
    let timeline = Timeline::of(
        r#"[attributes.Vitals]
        Health = 25
        [effects.Burn]
        duration = 9
        period = 1
        modifiers = [{ attribute = "Health", add = -10 }]
        [invariants]
        alive = "Health > 0"
---
        spawn a
        apply Burn to a
        wait 5"#,
    );
    let [problem] = timeline.list("problems") else { panic!("{:?}", timeline.list("problems")) };
    assert_eq!((timeline.time(&problem["step"]), &problem["line"]["text"]), ("2", &json!("wait 5")));
}

#[test]
fn every_case_plays_the_same_when_watched_and_is_drawn_in_order() {
    for path in find_scenarios(&["tests/cases".into(), "tests/rules".into()]).unwrap() {
        let (scenario, mut options) = (load_scenario(&path).unwrap(), Options::default());
        options.trace = true;
        let report = draw(&scenario, &options).unwrap();
        assert!(report.playthrough == play(&scenario.value, &options).unwrap(), "{path:?}");

        let timeline = Timeline(data_of(&report.html));
        let steps = timeline.list("steps");
        let times = steps.iter().map(|step| step["time"].as_str().unwrap().parse::<f64>().unwrap());
        assert!(times.is_sorted(), "{path:?}");
        let mut lines: Vec<_> = steps.iter().map(|step| step["line"].as_u64().unwrap() as usize).collect();
        lines.dedup();
        assert!(lines.into_iter().eq(0..timeline.list("lines").len()), "{path:?}");
        for curve in timeline.list("curves") {
            let points = curve["points"].as_array().unwrap().iter().map(|point| point[0].as_u64().unwrap());
            assert!(points.chain([steps.len() as u64 - 1]).is_sorted(), "{path:?}: {curve}");
        }
        for bar in timeline.list("bars") {
            let ends = [bar["from"].as_u64(), bar["to"].as_u64(), Some(steps.len() as u64 - 1)];
            assert!(ends.iter().flatten().is_sorted(), "{path:?}: {bar}");
        }
    }
}
