//! Runs the programs in examples/. Examples that are separate packages have their own tests.

use serde_json::Value;
use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdout, Command, Stdio};

/// Builds an example and returns its path. Cargo gives tests no such path, and a filtered run builds no examples.
fn example(name: &str) -> PathBuf {
    // This suite's own profile and target folder are used, since any other would build every crate again.
    let output = Path::new(env!("CARGO_BIN_EXE_gas")).parent().unwrap();
    let profile = if output.ends_with("debug") { "dev".as_ref() } else { output.file_name().unwrap() };
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["build", "--message-format=json-render-diagnostics", "--example", name]);
    let built = cargo.arg("--profile").arg(profile).arg("--target-dir").arg(output.parent().unwrap()).output().unwrap();
    assert!(built.status.success(), "{}", String::from_utf8_lossy(&built.stderr));
    let messages = serde_json::Deserializer::from_slice(&built.stdout).into_iter::<Value>();
    messages.filter_map(|message| Some(message.unwrap()["executable"].as_str()?.into())).last().unwrap()
}

/// A child process and its output. Dropping it kills the process, so that a failing test leaves none running.
struct Process(Child, BufReader<ChildStdout>);

impl Process {
    fn start(program: &Path, arguments: &[&str]) -> Self {
        let mut child = Command::new(program).args(arguments).stdout(Stdio::piped()).spawn().unwrap();
        let output = BufReader::new(child.stdout.take().unwrap());
        Self(child, output)
    }

    /// Returns the remaining output. Each program has its own timeout, so this cannot hang.
    fn finish(mut self) -> String {
        let mut printed = String::new();
        self.1.read_to_string(&mut printed).unwrap();
        assert!(self.0.wait().unwrap().success(), "{printed}");
        printed
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.0.kill().and_then(|()| self.0.wait()).ok();
    }
}

#[test]
fn the_shooters_health_bars_follow_the_fight() {
    // A shot at 30 m does 20 * 0.75, and a blast at 4 m of 8 does 80 * 0.5 * 0.5.
    let expected = "\
0.00 s  ana [####################] 100/100 protected
0.00 s  bo  [####################] 100/100 protected
2.00 s  ana [####################] 100/100
2.00 s  bo  [####################] 100/100
2.04 s  bo  [#################...]  85/100  RifleHit from ana
2.14 s  bo  [##############......]  70/100  RifleHit from ana
2.24 s  bo  [###########.........]  55/100  RifleHit from ana
3.00 s  bo  [################....]  80/100  Medkit from bo
3.50 s  ana [################....]  80/100  Explosion from bo
4.00 s  bo  [....................]   0/100 dying  Explosion from ana
5.00 s  bo  [....................]   0/100 dead
";
    assert_eq!(Process::start(&example("shooter"), &[]).finish(), expected);
}

#[test]
fn two_clients_predict_over_udp_and_undo_what_the_server_vetoes() {
    let udp = example("udp");
    let (mut server, mut greeting) = (Process::start(&udp, &["server"]), String::new());
    server.1.read_line(&mut greeting).unwrap();
    let address = greeting.trim().strip_prefix("server: listening on ").unwrap();
    let clients = ["ana", "bo"].map(|name| (name, Process::start(&udp, &["client", name, address])));

    for (name, client) in clients {
        let printed = client.finish().replace(&format!("{name}: "), "");
        // Text after a comma is cut, because it holds the client's clock lead, which depends on the machine.
        let lines: Vec<_> = printed.lines().map(|line| line.split(',').next().unwrap().trim()).collect();
        let expected = [
            "request 1 is a Bolt at Dummy",
            "Magic.Mana 100 -> 90",
            "plays Cue.Cast",
            "request 1 is accepted",
            "request 2 is a Bolt at HiddenDummy",
            "Magic.Mana 90 -> 80",
            "plays Cue.Cast",
            "request 2 is rejected (vetoed)",
            "Magic.Mana 80 -> 90",
            "leaves with Mana 90",
        ];
        assert_eq!(lines, expected);
    }
    let printed = server.finish();
    assert_eq!(printed.matches("leaves with Mana 90").count(), 2, "{printed}");
    assert!(printed.ends_with("the dummy has Health 60, and the hidden one 100\n"), "{printed}");
}

#[test]
fn the_udp_example_starts_its_own_processes() {
    let printed = Process::start(&example("udp"), &[]).finish();
    assert_eq!(printed.matches("leaves with Mana 90").count(), 4, "{printed}");
}
