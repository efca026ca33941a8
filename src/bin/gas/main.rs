//! The `gas` command: parses the arguments and dispatches to a subcommand.

mod check;
mod diff;
mod fuzz;
mod import;
mod init;
mod output;
mod play;
mod report;
mod run;
mod schema;
mod search;
mod shrink;

use clap::{CommandFactory, Parser, Subcommand};
use output::{Failure, Output, Verdict};
use std::process::ExitCode;

const AFTER_HELP: &str = "\
A rule file (.toml) holds attributes, effects and abilities. A scenario (.gas) is rules, a line `---`, and steps.

To start:
  gas init my-game                   write starter rules and a scenario
  gas run my-game --trace            play the scenario, and show what each step did
  gas check my-game/rules.toml       search the rules for flaws

Exit status: 0, all holds; 1, an expectation, invariant or check failed; 2, bad input or usage.";

/// Finds flaws in gameplay rules by playing them on two independent engines.
#[derive(Parser)]
#[command(name = "gas", version, after_help = AFTER_HELP)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// Print the result as JSON
    #[arg(long, global = true, display_order = 100)]
    json: bool,
}

#[derive(Subcommand)]
enum Command {
    /// Run scenarios, and show expected beside actual
    Run(run::Args),
    /// Play random steps against your rules, or generated ones, and shrink what is found
    Check(check::Args),
    /// Find short scenarios in which two rule files behave differently
    Diff(diff::Args),
    /// Print the shortest scenario that fails in the same way
    Shrink(shrink::Args),
    /// Run every fuzz target for a given time, and shrink what is found
    Fuzz(fuzz::Args),
    /// Print one of Unreal's files as the rule file that means the same
    Import(import::Args),
    /// Draw a run as a timeline
    Report(report::Args),
    /// Print the JSON Schema of rule files
    Schema(schema::Args),
    /// Write starter rules, a scenario and a crate whose tests run them
    Init(init::Args),
    /// Print completions for a shell
    #[command(after_help = "For bash, add `source <(gas completions bash)` to ~/.bashrc.")]
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

fn main() -> ExitCode {
    let cli = Cli::parse();
    let output = Output::new(cli.json);
    output.finish(match cli.command {
        Command::Run(args) => run::main(args, &output),
        Command::Check(args) => check::main(args, &output),
        Command::Diff(args) => diff::main(args, &output),
        Command::Shrink(args) => shrink::main(args, &output),
        Command::Fuzz(args) => fuzz::main(args, &output),
        Command::Import(args) => import::main(args, &output),
        Command::Report(args) => report::main(args, &output),
        Command::Schema(args) => schema::main(args, &output),
        Command::Init(args) => init::main(args, &output),
        Command::Completions { shell } => completions(shell, &output),
    })
}

fn completions(shell: clap_complete::Shell, output: &Output) -> Result<Verdict, Failure> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "gas", &mut script);
    output.print(String::from_utf8_lossy(&script));
    Ok(Verdict::Holds)
}
