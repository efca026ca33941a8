//! The `gas` command: parses the arguments and dispatches to a subcommand.

mod check;
mod conform;
mod describe;
mod diff;
mod fuzz;
mod import;
mod init;
mod junit;
mod output;
mod play;
mod report;
mod run;
mod schema;
mod search;
mod shrink;

use clap::{CommandFactory, Parser, Subcommand};
use output::{Failure, Output, Verdict};
use serde_json::json;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::{env, process::ExitCode, time::Instant};

const AFTER_HELP: &str = "\
A rule file (.toml) holds attributes, effects and abilities. A scenario (.gas) is rules, a line `---`, and steps.

To start:
  gas init my-game                   write starter rules and a scenario
  gas run my-game --trace            play the scenario, and show what each step did
  gas check my-game/rules.toml       search the rules for flaws

Exit status: 0, all holds; 1, an expectation, invariant or check failed; 2, bad input or usage;
130, a search was interrupted before it found anything.";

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
    /// Test an engine of your own, in any language, against the oracle
    Conform(conform::Args),
    /// List what each effect and ability does, each attribute's range and each tag's longest hold
    Describe(describe::Args),
    /// Find short scenarios in which two rule files behave differently
    Diff(diff::Args),
    /// Print the shortest scenario that fails in the same way
    Shrink(shrink::Args),
    /// Run every fuzz target for a given time, and shrink what is found
    Fuzz(fuzz::Args),
    /// Import an Unreal project from its assets, or print one of Unreal's tables as rules
    Import(import::Args),
    /// Draw a run as a timeline
    Report(report::Args),
    /// Print the JSON Schema of rule files
    Schema(schema::Args),
    /// Write starter rules and a crate that tests them, or a starter engine for `conform`
    Init(init::Args),
    /// Print completions for a shell
    #[command(after_help = "For bash, add `source <(gas completions bash)` to ~/.bashrc.")]
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

fn main() -> ExitCode {
    let started = Instant::now();
    let (output, command) = match Cli::try_parse() {
        Ok(cli) => (Output::new(cli.json, started), cli.command),
        Err(error) => return usage(&error, started),
    };
    let result = catch_unwind(AssertUnwindSafe(|| gas_harness::with_large_stack(|| dispatch(command, &output))));
    output.finish(result.unwrap_or_else(|_| Err(Failure::new("gas has panicked; please report it"))))
}

/// Prints clap's help or its error, and under `--json` a document too.
fn usage(error: &clap::Error, started: Instant) -> ExitCode {
    if !env::args_os().take_while(|argument| argument != "--").any(|argument| argument == "--json") {
        error.exit();
    }
    let (output, text) = (Output::new(true, started), error.render().to_string());
    if error.use_stderr() {
        return output.finish(Err(Failure::new(text.trim_start_matches("error: ").trim_end())));
    }
    output.set_document(json!({ "text": text }));
    output.finish(Ok(Verdict::Holds))
}

fn dispatch(command: Command, output: &Output) -> Result<Verdict, Failure> {
    match command {
        Command::Run(args) => run::main(args, output),
        Command::Check(args) => check::main(args, output),
        Command::Conform(args) => conform::main(args, output),
        Command::Describe(args) => describe::main(args, output),
        Command::Diff(args) => diff::main(args, output),
        Command::Shrink(args) => shrink::main(args, output),
        Command::Fuzz(args) => fuzz::main(args, output),
        Command::Import(args) => import::main(args, output),
        Command::Report(args) => report::main(args, output),
        Command::Schema(args) => schema::main(args, output),
        Command::Init(args) => init::main(args, output),
        Command::Completions { shell } => completions(shell, output),
    }
}

fn completions(shell: clap_complete::Shell, output: &Output) -> Result<Verdict, Failure> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "gas", &mut script);
    let text = String::from_utf8_lossy(&script);
    if output.json {
        output.set_document(json!({ "text": text }));
    } else {
        output.print(text);
    }
    Ok(Verdict::Holds)
}
