//! Indents the rows of a trace, and folds those that repeat.

use gas_schema::Micros;
use std::fmt::Write;

/// The longest run of rows that is looked for again.
const LONGEST_BLOCK: usize = 200;

/// A fold must save at least this many rows, or it is harder to read than what it hides.
const LEAST_SAVED: usize = 4;

/// One line of a trace.
#[derive(Clone)]
pub(super) struct Row {
    pub depth: usize,
    /// The row's time, which is ignored when looking for repeats.
    pub time: Option<Micros>,
    pub text: String,
}

pub(super) fn write_folded(mut rows: &[Row], out: &mut String) {
    while let Some(first) = rows.first() {
        let indent = "  ".repeat(first.depth);
        let Some((length, times)) = repeat_at_start(rows) else {
            let time = first.time.map_or(String::new(), |time| format!("at {time}: "));
            let _ = writeln!(out, "{indent}{time}{}", first.text);
            rows = &rows[1..];
            continue;
        };
        let start = out.len();
        write_folded(&rows[..length], out);
        let what = match out[start..].lines().count() {
            1 => "that line".into(),
            lines => format!("those {lines} lines"),
        };
        let last = rows[length..length * times].iter().rev().find_map(|row| row.time);
        let until = last.map_or(String::new(), |time| format!(", until {time}"));
        let _ = writeln!(out, "{indent}... {what} {} more times{until}", times - 1);
        rows = &rows[length * times..];
    }
}

/// The length of the shortest block of whole subtrees that the rows start with thrice or more, and how many times.
fn repeat_at_start(rows: &[Row]) -> Option<(usize, usize)> {
    let depth = rows.first()?.depth;
    let alike = |(a, b): (&Row, &Row)| a.depth == b.depth && a.text == b.text;
    let siblings = (1..=LONGEST_BLOCK.min(rows.len() / 3)).take_while(|&length| rows[length].depth >= depth);
    siblings.filter(|&length| rows[length].depth == depth).find_map(|length| {
        let mut times = 1 + rows.iter().zip(&rows[length..]).take_while(|pair| alike(*pair)).count() / length;
        // The last block is no repeat if it goes on with more children.
        if rows.get(length * times).is_some_and(|next| next.depth > depth) {
            times -= 1;
        }
        (times >= 3 && length * (times - 1) >= LEAST_SAVED).then_some((length, times))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn folded(lines: &[&str]) -> String {
        let row = |line: &&str| {
            let text = line.trim_start();
            Row { depth: (line.len() - text.len()) / 2, time: None, text: text.into() }
        };
        let mut out = String::new();
        write_folded(&lines.iter().map(row).collect::<Vec<_>>(), &mut out);
        out
    }

    #[test]
    fn a_block_that_repeats_is_told_once() {
        let text = folded(&["a", "  b", "a", "  b", "a", "  b", "c"]);
        assert_eq!(text, "a\n  b\n... those 2 lines 2 more times\nc\n");
    }

    #[test]
    fn a_last_block_with_more_children_stays() {
        let text = folded(&["a", "  b", "a", "  b", "a", "  b", "a", "  b", "  c"]);
        assert_eq!(text, "a\n  b\n... those 2 lines 2 more times\na\n  b\n  c\n");
    }

    #[test]
    fn a_short_repeat_is_left_alone() {
        assert_eq!(folded(&["a", "a", "a"]), "a\na\na\n");
    }
}
