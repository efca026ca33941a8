//! A server and two predicting clients, as three processes that talk over UDP on loopback.
//!
//! `cargo run --example udp` starts all three. To start them by hand, run `udp server`, which prints its address, and
//! then `udp client NAME ADDRESS` twice. Each client casts one bolt that the server accepts, and one that it vetoes.

mod client;
mod clock;
mod link;
mod server;

use gas_core::Rules;
use std::io::{BufRead, BufReader};
use std::process::{Child, Command, ExitCode, Stdio};
use std::time::Duration;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const FRAME: Duration = Duration::from_micros(16_667);
const PLAYERS: [&str; 2] = ["ana", "bo"];
/// A process gives up after this long, so that none is left running when another has died.
const PATIENCE: Duration = Duration::from_secs(60);

fn main() -> ExitCode {
    let result = run();
    result.as_ref().err().inspect(|error| eprintln!("error: {error}"));
    ExitCode::from(u8::from(result.is_err()))
}

fn run() -> Result<()> {
    let rules = Rules::parse(include_str!("rules.toml"))?;
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        [] => start_all(),
        ["server"] => server::run(&rules),
        ["client", name, address] => client::run(&rules, name, address.parse()?),
        _ => Err("usage: udp [server | client NAME ADDRESS]".into()),
    }
}

/// Stopped when it is dropped, so that an error here leaves none running.
struct Process(Child);

impl Drop for Process {
    fn drop(&mut self) {
        self.0.kill().and_then(|()| self.0.wait()).ok();
    }
}

fn start_all() -> Result<()> {
    let program = std::env::current_exe()?;
    let mut server = Process(Command::new(&program).arg("server").stdout(Stdio::piped()).spawn()?);
    let mut lines = BufReader::new(server.0.stdout.take().ok_or("the server has no output")?).lines();
    let greeting = lines.next().ok_or("the server did not start")??;
    println!("{greeting}");
    let address = greeting.rsplit(' ').next().unwrap_or_default();
    let mut processes = vec![server];
    for name in PLAYERS {
        processes.push(Process(Command::new(&program).args(["client", name, address]).spawn()?));
    }
    for line in lines {
        println!("{}", line?);
    }
    for Process(process) in &mut processes {
        if !process.wait()?.success() {
            return Err("a process failed".into());
        }
    }
    Ok(())
}
