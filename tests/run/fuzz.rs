//! Tests `gas fuzz`, with shell scripts in place of Cargo and of the targets that it would build.
#![cfg(unix)]

use crate::folder::{Folder, folder, gas_command, outcome};
use serde_json::{Value, json};
use std::io::{BufRead, BufReader};
use std::os::unix::fs::PermissionsExt;
use std::process::{Command, Stdio};
use std::{env, fs};

const CARGO: &str = r#"#!/bin/sh
echo "$*" >> cargo.log
case "$1" in
    -vV) echo "host: mock" ;;
    metadata) cat metadata.json ;;
    fuzz) [ ! -e no-cargo-fuzz ] ;;
esac
"#;

/// The start of a mock fuzz target, which handles shrinking and merging. `package` appends the fuzzing behavior.
const TARGET: &str = r#"#!/bin/sh
name=${0##*/}
needed=aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa spare=bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb
leave() { printf "$2" > "$GAS_FUZZ_INPUTS/new" && mv "$GAS_FUZZ_INPUTS/new" "$GAS_FUZZ_INPUTS/$1"; }
for word; do before=$last last=$word; done
if [ -n "$GAS_FUZZ_SCENARIO" ]; then echo "shrunk $(cat "$last")" > "$GAS_FUZZ_SCENARIO"; exit; fi
case "$*" in *-merge=1*) touch "$before/$needed"; exit ;; esac
echo "$name $*" >> starts.log
touch "fuzz/grown/$name/$needed" "fuzz/grown/$name/$spare"
printf 'INFO: started\n#64\tNEW    cov: 12 ft: 20\n' >&2
"#;
const SOUND: &str = "echo 'stat::number_of_executed_units: 100' >&2";
const FLAWED: &str = "leave divergence-trace.input bytes";
const HANGS_ONCE: &str = "[ -e hung ] || { touch hung; leave timeout-$spare slow; echo 'ALARM: 61 s' >&2; exit 70; }";

fn package(targets: &[(&str, &str)]) -> Folder {
    let package = folder(&[("fuzz/Cargo.toml", ""), ("fuzz/first.dict", ""), ("fuzz/grown/first/mine", "")]);
    let root = package.path();
    let script = |path: String, text: &str| {
        fs::create_dir_all(root.join(&path).parent().unwrap()).unwrap();
        // `sh` writes the script: another test's child could inherit our open file, and running it would then fail.
        let mut write = Command::new("sh");
        write.args(["-c", r#"printf %s "$1" > "$0""#, &path, text]).current_dir(root);
        assert!(write.status().unwrap().success());
        fs::set_permissions(root.join(path), fs::Permissions::from_mode(0o755)).unwrap();
    };
    script("bin/cargo".into(), CARGO);
    targets.iter().for_each(|(name, body)| script(format!("built/mock/release/{name}"), &format!("{TARGET}{body}\n")));
    let targets: Value = targets.iter().map(|(name, _)| json!({ "name": name, "kind": ["bin"] })).collect();
    let packages = json!([{ "manifest_path": root.join("fuzz/Cargo.toml"), "targets": targets }]);
    let metadata = json!({ "packages": packages, "target_directory": root.join("built") });
    fs::write(root.join("metadata.json"), metadata.to_string()).unwrap();
    package
}

fn command(package: &Folder, arguments: &str) -> Command {
    let path = format!("{}:{}", package.join("bin").display(), env::var("PATH").unwrap());
    let mut gas = gas_command(package.path(), &["fuzz"]);
    gas.env("PATH", path).args(arguments.split(' '));
    gas
}

fn fuzz(package: &Folder, arguments: &str) -> (i32, String, String) {
    outcome(&mut command(package, arguments))
}

fn listing(package: &Folder, path: &str) -> Vec<String> {
    let entries = fs::read_dir(package.path().join(path)).unwrap();
    let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

#[test]
fn every_target_gets_the_same_time_and_its_corpus_is_minimized() {
    let package = package(&[("first", SOUND), ("second", SOUND), ("third", SOUND)]);
    let (status, shown, _) = fuzz(&package, "--time 90s --jobs 2");
    assert!(status == 0 && shown.ends_with("\nNo findings in 600 runs.\n"), "{shown}");
    let first: Vec<_> = shown.lines().nth(1).unwrap().split_whitespace().collect();
    assert_eq!((first[0], &first[2..]), ("first", &["200", "12", "2", "0"][..]));
    assert!(package.read("cargo.log").contains("fuzz build -s none"));
    let starts = package.read("starts.log");
    assert_eq!((starts.matches("-max_total_time=30 ").count(), starts.matches("first.dict").count()), (6, 2));
    assert_eq!(listing(&package, "fuzz/grown/first"), ["a".repeat(40), "mine".into()]);
    assert!(!package.join("gas-findings").exists());
}

#[test]
fn each_distinct_failure_is_left_once_and_replaces_no_earlier_one() {
    let package = package(&[("first", FLAWED), ("second", FLAWED), ("third", HANGS_ONCE)]);
    let (status, shown, _) = fuzz(&package, "--time 15m --jobs 1 --junit report.xml");
    assert!(status == 1 && shown.contains("    shrunk bytes\n") && shown.contains("    ALARM: 61 s\n"), "{shown}");
    assert_eq!(
        listing(&package, "gas-findings"),
        ["divergence-trace.gas", "divergence-trace.input", "timeout-third.input"]
    );
    assert_eq!(package.read("gas-findings/divergence-trace.gas"), "shrunk bytes\n");
    assert_eq!(package.read("starts.log").matches("third -").count(), 2, "a target goes on after a crash");
    assert!(package.read("report.xml").contains(r#"tests="3" failures="2""#));
    let again: Value = serde_json::from_str(&fuzz(&package, "second --time 1m --json").1).unwrap();
    assert_eq!(again["findings"][0]["file"], "gas-findings/divergence-trace-2.gas");
}

#[test]
fn shards_and_seeds_never_repeat_each_other() {
    let package = package(&[("first", SOUND)]);
    for part in ["--shard 1/2", "--shard 2/2", "--shard 1/2 --seed 1"] {
        assert_eq!(fuzz(&package, &format!("--time 1m --jobs 2 {part}")).0, 0);
    }
    let starts = package.read("starts.log");
    let seeds: std::collections::BTreeSet<_> = starts.split(' ').filter(|word| word.starts_with("-seed=")).collect();
    assert_eq!(seeds.len(), 6);
}

#[test]
fn an_interrupt_keeps_what_was_found() {
    let package = package(&[("first", &format!("{FLAWED}; exec sleep 600"))]);
    let mut gas = command(&package, "--jobs 1").stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let told = BufReader::new(gas.stderr.take().unwrap()).lines().next().unwrap().unwrap();
    assert_eq!(told, "first found divergence-trace");
    Command::new("sh").args(["-c", &format!("kill -INT {}", gas.id())]).status().unwrap();
    let output = gas.wait_with_output().unwrap();
    assert!(output.status.code() == Some(1) && output.stdout.ends_with(b"1 finding in 64 runs. Interrupted.\n"));
    assert_eq!(package.read("gas-findings/divergence-trace.gas"), "shrunk bytes\n");
}

#[test]
fn what_cannot_run_is_an_error_that_says_why() {
    let package = package(&[("first", "echo 'bad dictionary' >&2; exit 1")]);
    let refuses = |arguments, cause: &str| {
        let (status, _, errors) = fuzz(&package, arguments);
        assert!(status == 2 && errors.contains(cause), "{status} {errors}");
    };
    refuses("first", "bad dictionary");
    refuses("frist", "there is no target `frist`; there are: first");
    refuses("--fuzz-dir absent", "there is no Cargo.toml in absent");
    refuses("--out metadata.json", "cannot write in metadata.json");
    fs::write(package.join("no-cargo-fuzz"), "").unwrap();
    refuses("first", "cargo install cargo-fuzz");
}
