//! Defines `Parser`, and reads the words, numbers and signs of formulas, scripts, queries and steps.

use super::KnownNames;
use crate::limits::{MAX_NESTING, MAX_TERMS};
use crate::suggest::{shortened, spelled};
use crate::variables::VisibleVariables;
use crate::{AttributeName, Diagnostic, Name, Span, Tag, Word};

pub(crate) type Parsed<T> = Result<T, Diagnostic>;

/// Maps offsets in a piece of text to offsets in its file.
#[derive(Clone)]
pub(crate) struct TextOffsets {
    pub file: u32,
    pub start: usize,
    /// Each pair is an offset in the decoded text, and the extra bytes that escapes take in the file before it.
    pub shifts: Vec<(usize, usize)>,
}

impl TextOffsets {
    pub fn at(file: u32, start: usize) -> Self {
        Self { file, start, shifts: Vec::new() }
    }

    fn byte(&self, at: usize) -> usize {
        let passed = self.shifts.partition_point(|(from, _)| *from <= at);
        self.start + at + self.shifts[..passed].last().map_or(0, |(_, shift)| *shift)
    }
}

/// A text and the position reached in it. Every method first skips spaces and comments.
pub(crate) struct Parser<'a> {
    text: &'a str,
    origin: TextOffsets,
    /// The offset just after the last token that was consumed.
    pub(super) at: usize,
    pub(super) known: &'a KnownNames,
    /// Whether a newline ends what is being read, as in a script outside parentheses.
    pub(super) by_line: bool,
    /// Whether actors' names stand where `source` and `target` would.
    pub(super) in_scenario: bool,
    pub(super) variables: VisibleVariables,
    /// The terms and tags so far in the formula or query being read.
    pub(super) terms: usize,
    pub(super) nesting: usize,
}

/// Whether `c` can be part of a name: a letter of any alphabet, an accent, a digit or `_`, but no Unicode punctuation.
pub(crate) fn is_letter(c: char) -> bool {
    let is_sign = matches!(c, '\0'..='\u{bf}' | '×' | '÷' | '\u{2000}'..='\u{2bff}' | '\u{3000}'..='\u{303f}')
        || matches!(c, '\u{fe10}'..='\u{ffff}');
    c.is_alphanumeric() || c == '_' || !(is_sign || c.is_whitespace())
}

impl<'a> Parser<'a> {
    pub fn new(text: &'a str, origin: TextOffsets, known: &'a KnownNames) -> Self {
        Self {
            text,
            origin,
            at: 0,
            known,
            by_line: false,
            in_scenario: false,
            variables: VisibleVariables::default(),
            terms: 0,
            nesting: 0,
        }
    }

    /// Reads all of the text with `read`.
    pub fn whole<T>(mut self, read: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        let value = read(&mut self)?;
        if self.rest().is_empty() { Ok(value) } else { Err(self.unexpected()) }
    }

    fn skip(&self, over_lines: bool) -> &'a str {
        let mut rest = &self.text[self.at..];
        loop {
            rest = rest.trim_start_matches(|c: char| c.is_whitespace() && (over_lines || c != '\n'));
            if !rest.starts_with('#') {
                return rest;
            }
            rest = rest.trim_start_matches(|c| c != '\n');
        }
    }

    pub(super) fn rest(&self) -> &'a str {
        self.skip(!self.by_line)
    }

    /// The offset at which the next token starts.
    pub(super) fn start(&self) -> usize {
        self.text.len() - self.rest().len()
    }

    pub(super) fn skip_lines(&mut self) {
        self.at = self.text.len() - self.skip(true).len();
    }

    pub(super) fn take(&mut self, bytes: usize) -> &'a str {
        let start = self.start();
        self.at = start + bytes;
        &self.text[start..self.at]
    }

    /// The span from `start` to the end of the last consumed token.
    pub(super) fn span_from(&self, start: usize) -> Span {
        Span::new(self.origin.file, self.origin.byte(start)..self.origin.byte(self.at.max(start)))
    }

    /// Looks ahead: returns whether `test` succeeds from here, and consumes nothing.
    pub(super) fn looks_ahead(&mut self, test: impl FnOnce(&mut Self) -> bool) -> bool {
        let at = self.at;
        let seen = test(self);
        self.at = at;
        seen
    }

    pub(super) fn eat(&mut self, sign: &str) -> bool {
        self.rest().starts_with(sign) && !self.take(sign.len()).is_empty()
    }

    /// Takes `sign`, unless it is the start of `sign=`.
    pub(super) fn eat_lone(&mut self, sign: &str) -> bool {
        !self.rest().strip_prefix(sign).is_some_and(|rest| rest.starts_with('=')) && self.eat(sign)
    }

    pub(super) fn expect(&mut self, sign: &str) -> Parsed<()> {
        if self.eat(sign) { Ok(()) } else { Err(self.expected(&format!("`{sign}`"))) }
    }

    /// The letters that come next, if any.
    pub(super) fn word(&self) -> &'a str {
        self.run(&[])
    }

    /// The letters that come next, with any of `joiners` among them.
    pub(super) fn run(&self, joiners: &[char]) -> &'a str {
        let rest = self.rest();
        let end = rest.find(|c| !is_letter(c) && !joiners.contains(&c)).unwrap_or(rest.len());
        if rest.starts_with(is_letter) { &rest[..end] } else { "" }
    }

    pub(super) fn eat_word(&mut self, word: &str) -> bool {
        self.word() == word && self.eat(word)
    }

    pub(super) fn expect_word(&mut self, word: &str) -> Parsed<()> {
        if self.eat_word(word) { Ok(()) } else { Err(self.expected(&format!("`{word}`"))) }
    }

    fn next_thing(&self) -> (Span, &'a str) {
        let (rest, start) = (self.rest(), self.start());
        let thing = match (self.run(&['.']), rest.chars().next()) {
            ("", Some(sign)) if sign != '\n' => &rest[..sign.len_utf8()],
            (word, _) => word,
        };
        let start = if thing.is_empty() { self.at } else { start };
        (Span::new(self.origin.file, self.origin.byte(start)..self.origin.byte(start + thing.len())), thing)
    }

    pub(super) fn expected(&self, what: &str) -> Diagnostic {
        match self.next_thing() {
            (span, "") => Diagnostic::error(span, format!("expected {what}, found nothing")),
            (span, thing) => hinted(thing, span, format!("expected {what}, found `{}`", shortened(thing))),
        }
    }

    pub(super) fn unexpected(&self) -> Diagnostic {
        let (span, thing) = self.next_thing();
        hinted(thing, span, format!("unexpected `{}`", shortened(thing)))
    }

    pub(super) fn count_term(&mut self) -> Parsed<()> {
        self.terms += 1;
        if self.terms > MAX_TERMS {
            return Err(Diagnostic::error(self.next_thing().0, format!("this has more than {MAX_TERMS} terms")));
        }
        Ok(())
    }

    pub(super) fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.nesting == MAX_NESTING {
            return Err(too_deep(self.next_thing().0));
        }
        self.nesting += 1;
        let value = read(self);
        self.nesting -= 1;
        value
    }

    /// Reads one level deeper after a prefix operator, unless parentheses follow, which count by themselves.
    pub(super) fn prefixed<T>(&mut self, read: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.rest().starts_with('(') { read(self) } else { self.nested(read) }
    }

    /// Reads between `(` and `)`, where newlines are spaces and a last comma is allowed.
    pub(super) fn enclosed<T>(&mut self, read: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        self.expect("(")?;
        let by_line = std::mem::replace(&mut self.by_line, false);
        let value = read(self).and_then(|value| {
            if self.looks_ahead(|parser| parser.eat(",") && parser.eat(")")) {
                self.eat(",");
            }
            self.expect(")").map(|()| value)
        });
        self.by_line = by_line;
        value
    }

    /// Takes a comma if another argument follows it.
    pub(super) fn eat_comma(&mut self) -> bool {
        self.looks_ahead(|parser| parser.eat(",") && !parser.eat(")")) && self.eat(",")
    }

    /// Parses a comma and then an argument.
    pub(super) fn then<T>(&mut self, read: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.eat(",") { read(self) } else { Err(self.expected("`,` and another argument")) }
    }

    /// Parses text in single quotes, in which a quote is written twice.
    fn quoted(&mut self) -> Parsed<Name> {
        let (rest, start) = (self.rest(), self.start());
        let mut end = 0;
        while rest[end..].starts_with('\'') {
            match rest[end + 1..].find(['\'', '\n']).map(|length| end + 1 + length) {
                Some(close) if rest[close..].starts_with('\'') => end = close + 1,
                _ => return Err(Diagnostic::error(self.next_thing().0, "this quote is never closed")),
            }
        }
        let text = self.take(end)[1..end - 1].replace("''", "'");
        Ok(Name::at(&text, self.span_from(start)))
    }

    pub(super) fn at_quote(&self) -> bool {
        self.rest().starts_with('\'')
    }

    pub(super) fn at_name(&self) -> bool {
        self.at_quote() || !self.word().is_empty()
    }

    pub(super) fn joined(&mut self, what: &str, joiners: &[char]) -> Parsed<Name> {
        let start = self.start();
        match self.run(joiners) {
            "" if self.at_quote() => self.quoted(),
            "" => Err(self.expected(what)),
            text => Ok(Name::at(self.take(text.len()), self.span_from(start))),
        }
    }

    /// Parses a name without hyphens or dots, for places where `-` could be a minus.
    pub(super) fn identifier(&mut self, what: &str) -> Parsed<Name> {
        self.joined(what, &[])
    }

    /// Parses a name that may have hyphens and dots, for places where no arithmetic is allowed.
    pub(super) fn name(&mut self, what: &str) -> Parsed<Name> {
        self.joined(what, &['.', '-'])
    }

    pub fn tag(&mut self) -> Parsed<Tag> {
        let name = self.name("a tag")?;
        Ok(self.known.redirected(Tag::at(name.as_str(), name.span())))
    }

    /// Parses `Name` or `Set.Name`.
    pub(super) fn attribute(&mut self) -> Parsed<AttributeName> {
        let first = self.identifier("an attribute")?;
        if self.eat(".") {
            Ok(AttributeName { set: Some(first), name: self.identifier("an attribute")? })
        } else {
            Ok(AttributeName { set: None, name: first })
        }
    }

    pub(super) fn choice<W: Word>(&mut self, kind: &str) -> Parsed<W> {
        let name = self.name(&format!("the {kind}"))?;
        spelled(kind, name.as_str(), name.span())
    }

    pub(super) fn at_digits(&self) -> bool {
        let rest = self.rest();
        rest.strip_prefix('.').unwrap_or(rest).starts_with(|c: char| c.is_ascii_digit())
    }

    /// Consumes the text of an unsigned number, and returns it without its `_` separators.
    pub(super) fn digits(&mut self, what: &str) -> Parsed<String> {
        if !self.at_digits() {
            return Err(self.expected(what));
        }
        let (rest, mut last) = (self.rest(), ' ');
        let ends = |c: char| {
            let signs_exponent = matches!((std::mem::replace(&mut last, c), c), ('e' | 'E', '+' | '-'));
            !(is_letter(c) || c == '.' || signs_exponent)
        };
        Ok(self.take(rest.find(ends).unwrap_or(rest.len())).replace('_', ""))
    }

    /// A number with any sign, rounded to `f32` once.
    pub(super) fn number(&mut self) -> Parsed<f32> {
        let start = self.start();
        let negative = !self.eat("+") && self.eat("-");
        let digits = self.digits("a number")?;
        finite(&digits, self.span_from(start)).map(|number| if negative { -number } else { number })
    }
}

pub(crate) fn finite(text: &str, span: Span) -> Parsed<f32> {
    let problem = match text.parse::<f32>() {
        Ok(number) if number.is_finite() => return Ok(number),
        Ok(_) if text.contains(|c: char| c.is_ascii_digit()) => "is too large: a number is at most 3.4e38 in size",
        Ok(_) => "is not a finite number",
        Err(_) => "is not a number",
    };
    Err(Diagnostic::error(span, format!("`{}` {problem}", shortened(text))))
}

pub(crate) fn too_deep(span: Span) -> Diagnostic {
    Diagnostic::error(span, format!("this is nested more than {MAX_NESTING} deep"))
}

/// An error, with help where `thing` is a habit from another language or from a word processor.
fn hinted(thing: &str, span: Span, message: String) -> Diagnostic {
    let error = Diagnostic::error(span, message);
    match thing {
        "&" | "|" | "!" | "and" | "or" | "not" => {
            error.with_help("a formula has `and`, `or` and `not`; a query has `&`, `|` and `!`")
        }
        "=" => error.with_help("`==` compares"),
        "^" => error.with_help("a power is `pow(a, b)`"),
        "?" => error.with_help("a choice is `select(condition, a, b)`"),
        "," => error.with_help("if this is a decimal comma, write a point"),
        "\"" => error.with_help("names and tags go in single quotes, or in none"),
        _ => match thing.chars().next().filter(|&c| !c.is_ascii_graphic() && !is_letter(c)) {
            Some(c) => error.with_help(format!("this is the character U+{:04X}", u32::from(c))),
            None => error,
        },
    }
}
