//! Children that do not start, do not speak the protocol, crash or hang.

use super::starters::{CONFORM, python_with};
use crate::folder::folder;

#[test]
fn a_command_that_does_not_start_is_an_error() {
    assert!(folder(&[]).gas(&["conform", "--", "./absent"], 2).1.contains("cannot start ./absent"));
}

#[test]
fn a_program_that_is_no_engine_is_quoted() {
    let errors = folder(&[]).gas(&["conform", "--", env!("CARGO_BIN_EXE_gas"), "--version"], 2).1;
    assert!(errors.contains("does not speak the protocol") && errors.contains("It sent: gas 0."), "{errors}");
    let errors = folder(&[]).gas(&["conform", "--", env!("CARGO_BIN_EXE_gas"), "run", "absent.gas"], 2).1;
    assert!(
        errors.contains("before it answered `reset`") && errors.contains("| error: cannot read absent.gas"),
        "{errors}"
    );
}

#[test]
#[ignore = "needs python3"]
fn a_wrong_answer_is_an_error_that_says_what_is_wrong() {
    for (old, new, cause) in [
        ("\"version\": 1", "\"version\": 2", "speaks version 2"),
        ("\"bounds\"", "\"bonds\"", "unknown variant `bonds`"),
        ("\"base\": actor.bases,", "", "lacks `actors.a.base.W`"),
        (
            "        elif command == \"apply\":",
            "        elif command == \"apply\":\n            print('debug')",
            "It sent: debug\n  Only answers go to standard output",
        ),
    ] {
        let errors = python_with("adapter.py", old, new).gas(&CONFORM, 2).1;
        assert!(errors.contains(cause), "{errors}");
    }
}

#[test]
#[ignore = "needs python3"]
fn a_crash_is_a_shrunk_finding_with_its_standard_error() {
    let printed = python_with("engine.py", "active.stacks += 1", "1 / 0").gas(&CONFORM, 1).0;
    assert!(printed.starts_with("panic (crash): on `apply`") && printed.contains("| ZeroDivisionError"), "{printed}");
    assert!(printed.contains("---\n    spawn a\n    apply Fx") && printed.contains("stacks=2\n\n"), "{printed}");
}

#[test]
#[cfg(target_os = "linux")]
#[ignore = "needs python3"]
fn a_hang_is_a_finding_and_nothing_outlives_the_command() {
    let hang = "import subprocess; child = subprocess.Popen(['sleep', '600']); print(child.pid, file=open('pids', 'a'), flush=True); child.wait()";
    let mine = python_with("engine.py", "active.stacks += 1", hang);
    let printed = mine.gas(&[&["conform", "--timeout", "2s"], &CONFORM[1..]].concat(), 1).0;
    assert!(printed.starts_with("panic (hang): on `apply`") && printed.contains("stacks=2\n\n"), "{printed}");
    for pid in mine.read("pids").lines() {
        let status = std::fs::read_to_string(format!("/proc/{pid}/status")).unwrap_or_default();
        assert!(status.is_empty() || status.contains("zombie"), "{status}");
    }
}

#[test]
#[ignore = "needs python3"]
fn an_engine_in_frames_of_seconds_is_told_so_and_then_passes() {
    let mine = python_with("adapter.py", "request[\"microseconds\"]", "request[\"seconds\"]");
    let in_seconds = mine.read("mine/adapter.py").replace("round(seconds * 1000) * 1000", "seconds");
    mine.write("mine/adapter.py", &in_seconds);
    assert!(mine.gas(&CONFORM, 1).0.contains("This looks like a dialect: \"frames\": true would accept it."));
    mine.write("mine/adapter.py", &in_seconds.replace("Json = {}", "Json = {'frames': True}"));
    mine.gas(&[&["conform", "--cases", "500"], &CONFORM[1..]].concat(), 0);
}

#[test]
#[ignore = "needs python3"]
fn an_engine_that_expires_before_its_last_tick_is_told_so_and_then_passes() {
    let mine =
        python_with("engine.py", "if active.next_tick == due and", "if active.next_tick == due != active.expiry and");
    assert!(mine.gas(&CONFORM, 1).0.contains("\"expires_before_last_tick\": true would accept it."));
    mine.write(
        "mine/adapter.py",
        &mine.read("mine/adapter.py").replace("Json = {}", "Json = {'expires_before_last_tick': True}"),
    );
    mine.gas(&CONFORM, 0);
}

#[test]
#[ignore = "needs python3"]
fn a_case_that_the_engine_calls_unsupported_is_no_finding() {
    let removing = "        elif command == \"remove\":";
    let engine =
        python_with("adapter.py", removing, &format!("{removing}\n            return {{\"unsupported\": True}}"));
    assert!(engine.gas(&["conform", "--cases", "300", "--", "python3", "mine/engine.py"], 0).0.contains("No findings"));
}
