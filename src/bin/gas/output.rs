//! What every command prints, and its exit status.

use clap::builder::styling::{AnsiColor, Style};
use gas_harness::check::Shortfall;
use gas_harness::run::LoadError;
use serde_json::{Value, json};
use std::io::{self, Write};
use std::{fmt::Display, process::ExitCode, sync::OnceLock, time::Instant};

/// How a command that understood its input ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// Status 0.
    Holds,
    /// Status 1.
    Fails,
    /// Status [`INTERRUPTED`].
    Interrupted,
}

/// The status that shells give to a process that Ctrl-C ended.
pub const INTERRUPTED: u8 = 130;

impl Verdict {
    /// The verdict on a search, which cannot pass if it fell short.
    pub fn of_search(has_found: bool, shortfall: Option<Shortfall>) -> Result<Self, Failure> {
        match shortfall {
            _ if has_found => Ok(Self::Fails),
            None => Ok(Self::Holds),
            Some(Shortfall::Interrupted) => Ok(Self::Interrupted),
            Some(shortfall) => Err(Failure::new(shortfall)),
        }
    }
}

/// Bad input or usage: status 2.
pub struct Failure(Option<String>);

impl Failure {
    pub fn new(message: impl Display) -> Self {
        Self(Some(format!("error: {message}")))
    }

    /// A failure whose cause has already been printed.
    pub fn already_told() -> Self {
        Self(None)
    }
}

impl From<LoadError> for Failure {
    fn from(error: LoadError) -> Self {
        Self(Some(error.to_string()))
    }
}

impl From<gas_schema::LoadError> for Failure {
    fn from(error: gas_schema::LoadError) -> Self {
        LoadError::from(error).into()
    }
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        Self::new(error)
    }
}

/// Standard output and error. Colour is left out where they are no terminal, or `NO_COLOR` is set.
pub struct Output {
    pub json: bool,
    pub started: Instant,
    /// What `--json` prints. It waits for the end, so that a late error can join it and there is only one.
    document: OnceLock<Value>,
    lost: OnceLock<io::Error>,
}

impl Output {
    pub fn new(json: bool, started: Instant) -> Self {
        Self { json, started, document: OnceLock::new(), lost: OnceLock::new() }
    }

    /// A closed pipe is not an error: the reader has what it wanted. A full disk is.
    pub fn print(&self, text: impl Display) {
        let mut stdout = anstream::stdout().lock();
        let written = stdout.write_all(text.to_string().as_bytes()).and_then(|()| stdout.flush());
        if let Some(error) = written.err().filter(|error| error.kind() != io::ErrorKind::BrokenPipe) {
            self.lost.get_or_init(|| error);
        }
    }

    pub fn set_document(&self, document: Value) {
        self.document.get_or_init(|| document);
    }

    /// Writes whole lines to standard error, or nothing if the text is empty.
    pub fn note(&self, text: impl Display) {
        let text = text.to_string();
        let mut stderr = anstream::stderr().lock();
        for line in text.trim_end().lines() {
            let _ = match line.split_once(':') {
                Some(("error", rest)) => writeln!(stderr, "{}:{rest}", bad("error")),
                Some(("warning", rest)) => {
                    writeln!(stderr, "{}:{rest}", paint(AnsiColor::Yellow.on_default().bold(), "warning"))
                }
                _ => writeln!(stderr, "{line}"),
            };
        }
    }

    pub fn finish(mut self, result: Result<Verdict, Failure>) -> ExitCode {
        let mut document = self.document.take();
        if let Err(Failure(Some(message))) = &result {
            self.note(message);
            let document = document.get_or_insert_with(|| json!({}));
            document["error"] = message.as_str().into();
            document
                .get_mut("passed")
                .filter(|it| it.is_boolean())
                .into_iter()
                .for_each(|passed| *passed = false.into());
        }
        if let Some(document) = document.filter(|_| self.json) {
            self.print(format_args!("{document:#}\n"));
        }
        if let Some(error) = self.lost.get() {
            self.note(format_args!("error: cannot write to standard output: {error}"));
            return ExitCode::from(2);
        }
        match result {
            Ok(Verdict::Holds) => ExitCode::SUCCESS,
            Ok(Verdict::Fails) => ExitCode::from(1),
            Ok(Verdict::Interrupted) => ExitCode::from(INTERRUPTED),
            Err(_) => ExitCode::from(2),
        }
    }
}

pub fn good(text: impl Display) -> String {
    paint(AnsiColor::Green.on_default().bold(), text)
}

pub fn bad(text: impl Display) -> String {
    paint(AnsiColor::Red.on_default().bold(), text)
}

pub fn dim(text: impl Display) -> String {
    paint(Style::new().dimmed(), text)
}

fn paint(style: Style, text: impl Display) -> String {
    format!("{style}{text}{style:#}")
}
