//! Runs the commands in the manual's `console` blocks, and compares their output.

use crate::folder::gas_command;
use std::{fs, io, path::Path};

/// The exit status of a command, and its standard output and error as a terminal would mix them.
///
/// No shell runs it, so that the manual is tested on Windows too. Only the commands below are known.
pub fn run(command: &str, folder: &Path) -> (i32, String) {
    let result = match command.split_whitespace().collect::<Vec<_>>()[..] {
        ["gas", ref arguments @ ..] => return gas(arguments, folder),
        ["cat", file] => fs::read_to_string(folder.join(file)),
        ["cp", from, to] => fs::copy(folder.join(from), folder.join(to)).map(|_| String::new()),
        ["ls", file] => fs::metadata(folder.join(file)).map(|_| file.to_owned()),
        _ => Err(io::Error::other("tests/manual does not know this command")),
    };
    result.map_or_else(|error| (127, error.to_string()), |text| (0, text))
}

fn gas(arguments: &[&str], folder: &Path) -> (i32, String) {
    let (reader, writer) = io::pipe().unwrap();
    let mut child = gas_command(folder, arguments).stdout(writer.try_clone().unwrap()).stderr(writer).spawn().unwrap();
    let printed = io::read_to_string(reader).unwrap();
    (child.wait().unwrap().code().unwrap_or(-1), printed.replace(std::path::MAIN_SEPARATOR, "/"))
}

pub fn session(text: &str, folder: &Path) -> Result<(), String> {
    let rest = text.strip_prefix("$ ").ok_or("a console block starts with `$ `")?;
    let exchanges: Vec<_> = rest.split("\n$ ").map(|it| it.split_once('\n').unwrap_or((it, ""))).collect();
    // Commands that build or fuzz are refused, because the tests would run for hours.
    let is_slow = |command: &str| ["cargo ", "gas fuzz", "--time"].iter().any(|it| command.contains(it));
    if let Some((command, _)) = exchanges.iter().find(|(command, _)| is_slow(command)) {
        return Err(format!("`{command}` is too slow to test; fence it as `sh`"));
    }
    for (command, expected) in exchanges {
        let (status, actual) = run(command, folder);
        let is_meant = status == 0 || status == 1 || expected.contains("error");
        if !is_meant || !matches(expected, &actual) {
            return Err(format!("`{command}` exits {status}, and prints:\n{actual}"));
        }
    }
    Ok(())
}

/// Whether `actual` is `expected`, in which `...` is any lines, or inside a line any text.
pub fn matches(expected: &str, actual: &str) -> bool {
    fn lines(text: &str) -> Vec<&str> {
        text.trim_end().lines().map(str::trim_end).collect()
    }
    lines_match(&lines(expected), &lines(actual))
}

fn lines_match(expected: &[&str], actual: &[&str]) -> bool {
    match (expected, actual) {
        ([gap, rest @ ..], _) if gap.trim() == "..." => (0..=actual.len()).any(|at| lines_match(rest, &actual[at..])),
        ([first, rest @ ..], [line, others @ ..]) => line_matches(first, line) && lines_match(rest, others),
        _ => expected.is_empty() && actual.is_empty(),
    }
}

fn line_matches(expected: &str, actual: &str) -> bool {
    let Some((start, rest)) = expected.split_once("...") else { return expected == actual };
    let ends = |tail: &str| (0..=tail.len()).filter_map(|at| tail.get(at..)).any(|end| line_matches(rest, end));
    actual.strip_prefix(start).is_some_and(ends)
}

#[test]
fn dots_stand_for_lines_or_text() {
    assert!(matches("a\n...\nd (... s)", "a\nb\nc\nd (0.1 s)\n"));
    assert!(matches("a\n...", "a"));
    for actual in ["a\nd (1 s)\ne", "b\nd (1 s)", "a\nd (1 s", ""] {
        assert!(!matches("a\n...\nd (... s)", actual), "{actual}");
    }
}
