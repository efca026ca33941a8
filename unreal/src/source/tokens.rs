//! Splits C++ into tokens, without its comments and preprocessor lines.

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Token<'a> {
    Word(&'a str),
    Number(&'a str),
    /// What is between the quotes of a string.
    Text(&'a str),
    Mark(char),
}

pub(super) fn tokens(mut text: &str) -> Vec<Token<'_>> {
    let mut tokens = Vec::new();
    let is_in_word = |c: char| c.is_alphanumeric() || c == '_';
    while let Some(first) = text.chars().next() {
        let length_of = |is_part: &dyn Fn(char) -> bool| text.find(|c| !is_part(c)).unwrap_or(text.len());
        let (length, token) = match first {
            _ if first.is_whitespace() => (length_of(&char::is_whitespace), None),
            '/' if text.starts_with("/*") => (text[2..].find("*/").map_or(text.len(), |end| end + 4), None),
            '/' if text.starts_with("//") => (end_of(text, '\n'), None),
            '#' => (end_of(text, '\n'), None),
            '"' | '\'' => {
                let length = end_of(text, first);
                (length, (first == '"').then(|| Token::Text(text[1..length].trim_end_matches('"'))))
            }
            _ if text.strip_prefix('.').unwrap_or(text).starts_with(|c: char| c.is_ascii_digit()) => {
                let length = length_of(&|c| is_in_word(c) || c == '.' || c == '\'');
                (length, Some(Token::Number(&text[..length])))
            }
            _ if is_in_word(first) => {
                let length = length_of(&is_in_word);
                (length, Some(Token::Word(&text[..length])))
            }
            _ => (first.len_utf8(), Some(Token::Mark(first))),
        };
        tokens.extend(token);
        text = &text[length..];
    }
    tokens
}

/// The length up to `end` or the end of the line, either of which a backslash escapes.
fn end_of(text: &str, end: char) -> usize {
    let mut is_escaped = false;
    for (place, c) in text.char_indices().skip(1).filter(|(_, c)| *c != '\r') {
        if !is_escaped && (c == end || c == '\n') {
            return place + 1;
        }
        is_escaped = !is_escaped && c == '\\';
    }
    text.len()
}

/// What is inside the bracket that `tokens` starts with, and what comes after its partner.
pub(super) fn bracketed<'t, 'a>(tokens: &'t [Token<'a>]) -> Option<(&'t [Token<'a>], &'t [Token<'a>])> {
    let (open, close) = match tokens.first()? {
        Token::Mark('(') => ('(', ')'),
        Token::Mark('{') => ('{', '}'),
        _ => return None,
    };
    let mut depth = 0;
    let end = tokens.iter().position(|token| {
        depth += i32::from(*token == Token::Mark(open)) - i32::from(*token == Token::Mark(close));
        depth == 0
    });
    // A bracket that `#if` leaves open runs to the end, so that the caller still gets past it.
    Some(end.map_or((&tokens[1..], &[]), |end| (&tokens[1..end], &tokens[end + 1..])))
}

/// The value of a literal such as `-1.5f`, `{100}` or `FGameplayAttributeData(100.f)`.
pub(super) fn literal(mut tokens: &[Token]) -> Option<f32> {
    let number =
        |text: &str| text.trim_end_matches(['f', 'F']).replace('\'', "").parse().ok().filter(|it: &f32| it.is_finite());
    loop {
        tokens = match tokens {
            [Token::Number(text)] => return number(text),
            [Token::Mark('-'), Token::Number(text)] => return number(text).map(|number| -number),
            [Token::Word(name), rest @ ..] if name.ends_with("AttributeData") => rest,
            [Token::Mark('(' | '{'), inside @ .., Token::Mark(')' | '}')] => inside,
            _ => return None,
        }
    }
}
