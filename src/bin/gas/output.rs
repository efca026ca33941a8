//! What every command prints, and its exit status.

use clap::builder::styling::{AnsiColor, Style};
use gas_harness::run::LoadError;
use quick_xml::Writer;
use quick_xml::events::BytesText;
use serde_json::{Value, json};
use std::io::{self, Write};
use std::{fmt::Display, process::ExitCode, sync::OnceLock};

/// How a command that understood its input ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// Status 0.
    Holds,
    /// Status 1.
    Fails,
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
    lost: OnceLock<io::Error>,
}

impl Output {
    pub fn new(json: bool) -> Self {
        Self { json, lost: OnceLock::new() }
    }

    /// A closed pipe is not an error: the reader has what it wanted. A full disk is.
    pub fn print(&self, text: impl Display) {
        let mut stdout = anstream::stdout().lock();
        let written = stdout.write_all(text.to_string().as_bytes()).and_then(|()| stdout.flush());
        if let Some(error) = written.err().filter(|error| error.kind() != io::ErrorKind::BrokenPipe) {
            self.lost.get_or_init(|| error);
        }
    }

    pub fn print_json(&self, value: &Value) {
        self.print(format_args!("{value:#}\n"));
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

    pub fn finish(&self, result: Result<Verdict, Failure>) -> ExitCode {
        if let Err(Failure(Some(message))) = &result {
            self.note(message);
            if self.json {
                self.print_json(&json!({ "error": message }));
            }
        }
        if let Some(error) = self.lost.get() {
            self.note(format_args!("error: cannot write to standard output: {error}"));
            return ExitCode::from(2);
        }
        match result {
            Ok(Verdict::Holds) => ExitCode::SUCCESS,
            Ok(Verdict::Fails) => ExitCode::from(1),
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

/// One test of a JUnit report. It passed if it has neither a failure nor an error.
pub struct JunitCase {
    pub name: String,
    pub failure: Option<String>,
    pub error: Option<String>,
}

/// JUnit's XML, with no times in it, so that the same run gives the same file.
pub fn junit(suite: &str, cases: &[JunitCase]) -> String {
    let count = |is: fn(&&JunitCase) -> bool| cases.iter().filter(is).count().to_string();
    let totals = [
        ("name", legal_xml(suite)),
        ("tests", cases.len().to_string()),
        ("failures", count(|case| case.failure.is_some())),
        ("errors", count(|case| case.error.is_some())),
    ];
    let totals = || totals.iter().map(|(key, value)| (*key, value.as_str()));
    let mut xml = Writer::new_with_indent(Vec::new(), ' ', 2);
    // Writing to memory cannot fail.
    let _ = xml.create_element("testsuites").with_attributes(totals()).write_inner_content(|xml| {
        let tests = xml.create_element("testsuite").with_attributes(totals());
        tests.write_inner_content(|xml| cases.iter().try_for_each(|case| write_case(xml, suite, case))).map(drop)
    });
    format!("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n{}\n", String::from_utf8_lossy(&xml.into_inner()))
}

fn write_case(xml: &mut Writer<Vec<u8>>, suite: &str, case: &JunitCase) -> io::Result<()> {
    let (name, class) = (legal_xml(&case.name), legal_xml(suite));
    let test = xml.create_element("testcase").with_attributes([("name", &*name), ("classname", &*class)]);
    let (kind, text) = match (&case.error, &case.failure) {
        (Some(text), _) => ("error", legal_xml(text)),
        (None, Some(text)) => ("failure", legal_xml(text)),
        (None, None) => return test.write_empty().map(drop),
    };
    let message = ("message", text.lines().next().unwrap_or_default());
    test.write_inner_content(|xml| {
        xml.create_element(kind).with_attribute(message).write_text_content(BytesText::new(&text)).map(drop)
    })
    .map(drop)
}

/// Replaces the control characters that XML cannot hold, even escaped.
fn legal_xml(text: &str) -> String {
    text.replace(|it| matches!(it, '\0'..='\x08' | '\x0b'..='\x1f' | '\u{fffe}' | '\u{ffff}'), "\u{fffd}")
}
