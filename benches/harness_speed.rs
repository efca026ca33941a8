//! Times two builds of the `gas` command on the same work, in turns, and prints a table.
//!
//! `cargo run --example harness-speed BASELINE_GAS NEW_GAS`
#![allow(clippy::unwrap_used, clippy::expect_used, reason = "a tool for this repository alone")]

use std::process::{Command, Stdio};
use std::time::{Duration, Instant};
use std::{env, fs, path, thread};

/// A figure is the fastest of up to this many runs, since the machine's noise only ever adds time.
const ROUNDS: usize = 7;
/// A run is given up after this long, and a row is not repeated once it has taken as much.
const PATIENCE: Duration = Duration::from_secs(12);

fn ticking_actors(count: usize) -> String {
    let rules = "attributes.V.Health = 1000\ninvariants.alive = 'Health > 0'\n[effects.Burn]\nduration = 40\nperiod = 1\n\
                 execute_on_apply = false\nmodifiers = [{ attribute = 'Health', add = -1 }]";
    let steps: String = (0..count).map(|actor| format!("spawn a{actor}\napply Burn to a{actor}\n")).collect();
    format!("{rules}\n---\n{steps}wait 40\nexpect a0.Health == 960\n")
}

fn pressing_clients(count: usize) -> String {
    let rules = "attributes.V.Mana = 1000\neffects.Cost.modifiers = [{ attribute = 'Mana', add = -1 }]\n\
                 abilities.Cast = { cost = 'Cost', script = 'commit; wait(0.01)' }";
    let join = |n| format!("spawn a{n}\ngrant a{n} Cast input=Input.Cast\nclient c{n} owns a{n} latency=0.05\n");
    let press = |n| format!("on c{n}: press a{n} Input.Cast\nwait 0.02\n");
    let steps: String = (0..count).map(join).chain((0..count).cycle().take(300).map(press)).collect();
    format!("{rules}\n---\n{steps}sync\n")
}

fn many_effects(count: usize) -> String {
    let effect = |number| format!("[effects.E{number}]\non_apply = ['E{count}']\n");
    format!("{}[effects.E{count}]\n---\nspawn a\n", (1..count).map(effect).collect::<String>())
}

/// The seconds that a command takes, or infinity if it is given up.
fn time(mut command: Command) -> f64 {
    let (started, mut child) = (Instant::now(), command.stdout(Stdio::null()).spawn().unwrap());
    while started.elapsed() < PATIENCE {
        if let Some(status) = child.try_wait().unwrap() {
            assert!(matches!(status.code(), Some(0 | 1)), "{command:?} failed");
            return started.elapsed().as_secs_f64();
        }
        thread::sleep(Duration::from_millis(1));
    }
    child.kill().and_then(|()| child.wait()).unwrap();
    f64::INFINITY
}

fn main() {
    let builds = [1, 2].map(|place| path::absolute(env::args().nth(place).expect("two builds of gas")).unwrap());
    let folder = tempfile::tempdir().unwrap();
    let file = |name: String, text: String| fs::write(folder.path().join(&name), text).map(|()| name).unwrap();
    let game = |name: &str| fs::read_to_string(format!("examples/{name}/rules.toml")).unwrap();
    let mut rows = Vec::new();
    rows.extend(
        [100, 1000, 10_000]
            .map(|n| format!("run --engine core {}", file(format!("{n}-actors.gas"), ticking_actors(n)))),
    );
    rows.extend(
        [8, 64].map(|n| format!("run --engine core {}", file(format!("{n}-clients.gas"), pressing_clients(n)))),
    );
    rows.extend(
        [6500, 65_000].map(|n| format!("run --engine oracle {}", file(format!("{n}-effects.gas"), many_effects(n)))),
    );
    for name in ["arpg", "shooter", "souls"] {
        let rules = file(format!("{name}.toml"), game(name));
        rows.extend([" -j1 --engine core", " -j1", ""].map(|flags| format!("check {rules}{flags}")));
    }
    let one_edit = game("arpg").replace("add = -20", "add = -25");
    let two_edits = one_edit.replace("duration = 5", "duration = 6");
    rows.extend(
        [("one-edit", one_edit), ("two-edits", two_edits)]
            .map(|(name, text)| format!("diff arpg.toml {}", file(format!("{name}.toml"), text))),
    );

    println!("| `gas` | Baseline, s | New, s | Times as fast |\n|---|--:|--:|--:|");
    for row in rows {
        let (started, mut best) = (Instant::now(), [f64::INFINITY; 2]);
        for _ in (0..ROUNDS).take_while(|_| started.elapsed() < PATIENCE) {
            for (build, best) in builds.iter().zip(&mut best) {
                let mut command = Command::new(build);
                command.args(row.split(' ')).current_dir(folder.path());
                let seconds = time(command);
                *best = if seconds < *best { seconds } else { *best };
            }
        }
        println!("| `{row}` | {:.3} | {:.3} | {:.1} |", best[0], best[1], best[0] / best[1]);
    }
}
