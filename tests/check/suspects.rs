//! Tests that `gas check` raises suspects on flawed rules that have no invariant, and none on their mended twins.

use crate::folder::{Folder, folder};
use gas_harness::testing::Suite;
use serde_json::Value;
use std::fs;

const ARMOR: &str = include_str!("../../examples/armor/rules.toml");

/// Each flawed file without its extension, and the kind that it raises.
const FLAWS: [(&str, &str); 20] = [
    ("tests/cases/flaws/buff-feeds-itself", "free-gain"),
    ("tests/cases/flaws/cancel-skips-cooldown", "unpaid"),
    ("tests/cases/flaws/cooldown-vanishes", "unpaid"),
    ("tests/cases/flaws/cost-pays", "free-gain"),
    ("tests/cases/flaws/death-fires-twice", "death-repeats"),
    ("tests/cases/flaws/equip-heals", "free-gain"),
    ("tests/cases/flaws/heal-revives", "death-undone"),
    ("tests/cases/flaws/hit-heals", "reversed"),
    ("tests/cases/flaws/order-of-equipping", "order-matters"),
    ("tests/cases/flaws/refresh-starves-ticks", "more-is-less"),
    ("tests/cases/flaws/stun-lock", "endless-control"),
    ("tests/cases/flaws/swap-keeps-bonus", "leftover"),
    ("tests/cases/flaws/thorns-loop", "runaway"),
    ("tests/cases/flaws/thorns-until-death", "endless-chain"),
    ("tests/cases/flaws/weak-replaces-strong", "more-is-less"),
    ("tests/check/suspects/net-never-opens", "endless-control"),
    ("tests/check/suspects/poison-cannot-kill", "death-skipped"),
    ("tests/check/suspects/potion-for-nothing", "wasted-cost"),
    ("tests/check/suspects/purge-takes-unearned", "leftover"),
    ("tests/check/suspects/stale-carry-weight", "order-matters"),
];

/// The findings and then the suspects of the folder's `rules.toml`.
fn raised(directory: &Folder, status: i32) -> Vec<Value> {
    let report = directory.json(&["check", "rules.toml", "--engine", "core"], status);
    ["findings", "suspects"].iter().flat_map(|key| report[key].as_array().unwrap().clone()).collect()
}

#[test]
fn each_flaw_raises_one_short_scenario_that_passes_on_its_twin() {
    for (name, kind) in FLAWS {
        let directory = folder(&[("rules.toml", &fs::read_to_string(format!("{name}.toml")).unwrap())]);
        let all = raised(&directory, i32::from(kind == "runaway"));
        let [only] = &all[..] else { panic!("{name}: {all:#?}") };
        assert!(only["kind"] == kind && only["length"].as_u64().unwrap() <= 12, "{name}: {only:#}");
        directory.gas(&["run", "gas-findings"], 1);
        directory.write("rules.toml", &fs::read_to_string(format!("{name}.mended.toml")).unwrap());
        directory.gas(&["run", "gas-findings"], 0);
        assert_eq!(raised(&directory, 0), [] as [Value; 0], "{name}");
    }
}

#[test]
fn a_deliberate_design_raises_at_most_two() {
    for entry in fs::read_dir("tests/cases/flaws/sound").unwrap() {
        let all = raised(&folder(&[("rules.toml", &fs::read_to_string(entry.unwrap().path()).unwrap())]), 0);
        assert!(all.len() <= 2, "{all:#?}");
    }
}

#[test]
fn a_suspect_fails_only_when_denied_and_the_printed_line_allows_it() {
    let (directory, check) = (folder(&[("rules.toml", ARMOR)]), ["check", "rules.toml", "--cases", "100"]);
    let (printed, _) = directory.gas(&check, 0);
    directory.gas(&[&check[..], &["--deny", "--junit", "junit.xml"]].concat(), 1);
    assert!(directory.read("junit.xml").contains("reversed (Bite)"));
    let suite = Suite::new().cases(100);
    suite.assert_rules(directory.join("rules.toml"));
    let denied = std::panic::AssertUnwindSafe(|| suite.deny_suspects().assert_rules(directory.join("rules.toml")));
    assert!(std::panic::catch_unwind(denied).is_err());

    let line = printed.lines().find_map(|line| line.split_once("add to [check]: ")).unwrap().1;
    for (allow, status) in [("", 1), (line, 0), ("allow = ['reversed']", 0), ("allow = ['reversed (Plate)']", 1)] {
        directory.write("rules.toml", &format!("{ARMOR}\n[check]\ndeny = true\n{allow}\n"));
        directory.gas(&check, status);
    }
}

#[test]
fn one_invariant_can_be_allowed_while_another_still_fails() {
    let rules = "attributes.V.Gold = 0\neffects.Coin.modifiers = [{ attribute = 'Gold', add = 1 }]\n\
                 invariants = { poor = 'Gold < 1', modest = 'Gold < 2' }\ncheck.allow = ['invariant (poor)']";
    let all = raised(&folder(&[("rules.toml", rules)]), 1);
    assert_eq!(all.iter().map(|it| &it["rule"]).collect::<Vec<_>>(), ["modest"]);
}
