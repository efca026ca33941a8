//! Builds the `timed` program on the released engine, as a contender.

use crate::contest::Contest;
use std::io::{BufRead, BufReader, Write};
use std::process::{Command, Stdio};
use std::time::Duration;

const RELEASE: &str = "ba571d6";
const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/target/released");
const MANIFEST: &str = r#"
package = { name = "gas-benches", edition = "2024" }
lib = { path = "../../src/lib.rs" }
bin = [{ name = "timed", path = "../../src/bin/timed.rs" }]
dependencies = { gas-core = { path = "source/gas-core" } }
workspace = { exclude = ["source"] }
"#;

fn run(command: &mut Command) {
    assert!(command.status().unwrap().success(), "{command:?} failed");
}

impl Contest {
    pub fn with_released(self, work: &str) -> Self {
        let archive = format!("{FOLDER}/source.tar");
        std::fs::create_dir_all(FOLDER).unwrap();
        std::fs::write(format!("{FOLDER}/Cargo.toml"), MANIFEST).unwrap();
        let repository = concat!(env!("CARGO_MANIFEST_DIR"), "/..");
        run(Command::new("git").args(["-C", repository, "archive", "--prefix=source/", "-o", &archive, RELEASE]));
        run(Command::new("tar").args(["-xf", &archive, "-C", FOLDER]));

        let mut timed = Command::new(env!("CARGO"));
        timed.args(["run", "--quiet", "--release", "--target-dir", "target", "--", work]).current_dir(FOLDER);
        #[allow(clippy::zombie_processes, reason = "the child ends when its input closes")]
        let child = timed.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let (mut input, mut lines) = (child.stdin.unwrap(), BufReader::new(child.stdout.unwrap()).lines());
        let results = lines.by_ref().take(200).map(|line| line.unwrap().parse().unwrap()).collect();
        self.with_timer(&format!("gas-core at {RELEASE}"), results, move |calls| {
            writeln!(input, "{calls}").unwrap();
            Duration::from_nanos(lines.next().unwrap().unwrap().parse().unwrap())
        })
    }
}
