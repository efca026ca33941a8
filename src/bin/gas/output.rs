//! What every command prints, and its exit status.

use std::{fmt::Display, io::Write, process::ExitCode};

/// How a command that understood its input ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// Status 0.
    Holds,
    /// Status 1.
    Fails,
}

/// Bad input or usage: status 2.
pub struct Failure(String);

impl Failure {
    pub fn new(message: impl Display) -> Self {
        Self(format!("error: {message}"))
    }
}

/// Standard output and error. A closed pipe is not an error: the reader has what it wanted.
pub struct Output {
    pub json: bool,
}

impl Output {
    pub fn new(json: bool) -> Self {
        Self { json }
    }

    pub fn print(&self, text: impl Display) {
        let _ = write!(anstream::stdout().lock(), "{text}");
    }

    pub fn finish(&self, result: Result<Verdict, Failure>) -> ExitCode {
        match result {
            Ok(Verdict::Holds) => ExitCode::SUCCESS,
            Ok(Verdict::Fails) => ExitCode::from(1),
            Err(Failure(message)) => {
                let _ = writeln!(anstream::stderr().lock(), "{message}");
                ExitCode::from(2)
            }
        }
    }
}
