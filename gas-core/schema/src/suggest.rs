//! Builds errors for unknown words, and suggests the nearest known word.

use crate::limits::MAX_NAME_BYTES;
use crate::{Diagnostic, Span, Word};

/// The candidate that `word` is most likely a misspelling of; the first on a tie.
pub(crate) fn nearest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    if word.len() > MAX_NAME_BYTES / 8 {
        return None;
    }
    let word = word.to_lowercase();
    let length = word.chars().count();
    let allowed = (length + 1) / 3;
    let distance = |candidate: &str| {
        let candidate = candidate.to_lowercase();
        let other = candidate.chars().count();
        let edits = (other.abs_diff(length) <= allowed).then(|| strsim::osa_distance(&word, &candidate));
        let contained = || length.min(other) >= 3 && (candidate.contains(&word) || word.contains(&candidate));
        edits.filter(|&edits| edits <= allowed).or_else(|| contained().then_some(allowed + 1 + other.abs_diff(length)))
    };
    let near = candidates.into_iter().filter_map(|candidate| Some((distance(candidate)?, candidate)));
    near.min_by_key(|(distance, _)| *distance).map(|(_, candidate)| candidate)
}

/// Builds an error such as "unknown effect `Brun`". Its help names the nearest candidate, or all if they are few.
pub(crate) fn unknown<'a>(
    kind: &str,
    word: &str,
    span: Span,
    candidates: impl IntoIterator<Item = &'a str>,
) -> Diagnostic {
    let error = Diagnostic::error(span, format!("unknown {kind} `{}`", shortened(word)));
    let candidates: Vec<&str> = candidates.into_iter().collect();
    match nearest(word, candidates.iter().copied()) {
        Some(near) => error.with_help(format!("did you mean `{near}`?")),
        None if (1..=32).contains(&candidates.len()) => error.with_help(format!("expected {}", one_of(&candidates))),
        None => error,
    }
}

/// Parses `word` as a variant of `W`, or returns an error with a suggestion.
pub(crate) fn spelled<W: Word>(kind: &str, word: &str, span: Span) -> Result<W, Diagnostic> {
    W::from_word(word).ok_or_else(|| unknown(kind, word, span, spellings::<W>()))
}

pub(crate) fn spellings<W: Word>() -> impl Iterator<Item = &'static str> + Clone {
    W::ALL.iter().map(|variant| variant.word())
}

/// Joins words as "`a`, `b` or `c`".
pub(crate) fn one_of(words: &[impl AsRef<str>]) -> String {
    let quoted: Vec<String> = words.iter().map(|word| format!("`{}`", word.as_ref())).collect();
    match quoted.split_last() {
        Some((last, others)) if !others.is_empty() => format!("{} or {last}", others.join(", ")),
        _ => quoted.concat(),
    }
}

/// A user's text, cut to a length that fits in a message.
pub(crate) fn shortened(text: &str) -> String {
    match text.char_indices().nth(80) {
        Some((end, _)) => format!("{}...", &text[..end]),
        None => text.to_owned(),
    }
}
