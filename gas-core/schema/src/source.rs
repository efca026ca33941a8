//! Keeps the files that were read, and renders diagnostics with their source lines.

use crate::limits::MAX_SHOWN;
use crate::{Diagnostic, Span};
use std::path::{Path, PathBuf};
use std::{fmt, sync::Arc};

/// The files that [`Span`]s point into. Cheap to clone.
#[derive(Clone, Default)]
pub struct Sources {
    files: Vec<Arc<SourceFile>>,
}

struct SourceFile {
    path: PathBuf,
    text: Arc<str>,
    line_starts: Vec<usize>,
}

/// Where a [`Span`] starts. It prints as `path:line:column`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Location {
    /// The file.
    pub path: PathBuf,
    /// The line, from 1.
    pub line: usize,
    /// The character in the line, from 1.
    pub column: usize,
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}:{}", self.path.display(), self.line, self.column)
    }
}

impl SourceFile {
    /// The number of the line that holds a byte, where that line starts, and its text.
    fn line_at(&self, byte: usize) -> (usize, usize, &str) {
        let number = self.line_starts.partition_point(|&start| start <= byte);
        let start = self.line_starts[number - 1];
        let end = self.line_starts.get(number).map_or(self.text.len(), |next| next - 1);
        (number, start, &self.text[start..end])
    }

    fn boundary(&self, byte: u32) -> usize {
        (0..=self.text.len().min(byte as usize)).rfind(|&byte| self.text.is_char_boundary(byte)).unwrap_or(0)
    }
}

impl Sources {
    /// Adds a file, and gives its number.
    pub(crate) fn add(&mut self, path: &Path, text: Arc<str>) -> u32 {
        let line_starts = std::iter::once(0).chain(text.match_indices('\n').map(|(at, _)| at + 1)).collect();
        self.files.push(Arc::new(SourceFile { path: path.to_owned(), text, line_starts }));
        self.files.len() as u32
    }

    fn file(&self, span: Span) -> Option<&SourceFile> {
        self.files.get((span.file as usize).checked_sub(1)?).map(Arc::as_ref)
    }

    /// Every file that was read, the one asked for first.
    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        self.files.iter().map(|file| file.path.as_path())
    }

    /// Where a span starts; `None` for data that was built in Rust.
    pub fn locate(&self, span: Span) -> Option<Location> {
        let file = self.file(span)?;
        let byte = file.boundary(span.start);
        let (line, start, _) = file.line_at(byte);
        Some(Location { path: file.path.clone(), line, column: file.text[start..byte].chars().count() + 1 })
    }

    /// The text that a span covers.
    pub fn text(&self, span: Span) -> Option<&str> {
        self.file(span)?.text.get(span.start as usize..span.end as usize)
    }

    /// Draws each diagnostic under its line, as plain text with no final newline.
    pub fn render(&self, diagnostics: &[Diagnostic]) -> String {
        let draw = |diagnostic| self.draw(diagnostic);
        let mut drawn: Vec<String> = diagnostics.iter().take(MAX_SHOWN).map(draw).collect();
        if diagnostics.len() > MAX_SHOWN {
            drawn.push(format!("only the first {MAX_SHOWN} are shown"));
        }
        drawn.join("\n\n")
    }

    #[cfg(feature = "render")]
    fn draw(&self, diagnostic: &Diagnostic) -> String {
        use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
        let level = if diagnostic.is_error() { Level::ERROR } else { Level::WARNING };
        let mut group = Group::with_title(level.primary_title(diagnostic.message.as_str()));
        if let Some(file) = self.file(diagnostic.span) {
            let first = file.boundary(diagnostic.span.start);
            let (number, start, line) = file.line_at(first);
            let last = file.boundary(diagnostic.span.end).clamp(first, start + line.len());
            let mark = AnnotationKind::Primary.span(first - start..last - start);
            let snippet = Snippet::source(line).line_start(number).path(file.path.to_string_lossy());
            group = group.element(snippet.annotation(mark));
        }
        // The renderer replaces control characters in a title but not in a help message, so that is done here.
        let help = diagnostic.help.as_ref().map(|help| help.replace(char::is_control, "\u{fffd}"));
        Renderer::plain().render(&[group.elements(help.map(|help| Level::HELP.message(help)))])
    }

    #[cfg(not(feature = "render"))]
    fn draw(&self, diagnostic: &Diagnostic) -> String {
        let level = if diagnostic.is_error() { "error" } else { "warning" };
        let place = self.locate(diagnostic.span).map_or(String::new(), |place| format!("{place}: "));
        format!("{place}{level}: {diagnostic}").replace(char::is_control, "\u{fffd}")
    }
}

impl fmt::Debug for Sources {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.paths()).finish()
    }
}

/// Why an input was refused. It prints every diagnostic under its line.
#[derive(Clone)]
pub struct LoadError {
    sources: Sources,
    diagnostics: Vec<Diagnostic>,
}

impl LoadError {
    /// An error of these diagnostics, whose spans point into `sources`.
    pub fn new(sources: Sources, diagnostics: Vec<Diagnostic>) -> Self {
        Self { sources, diagnostics }
    }

    /// What is wrong.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }

    /// The files that were read.
    pub fn sources(&self) -> &Sources {
        &self.sources
    }
}

impl fmt::Display for LoadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.sources.render(&self.diagnostics))
    }
}

/// The same as `Display`, so that `unwrap` and `?` in `main` show the line.
impl fmt::Debug for LoadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "\n{self}")
    }
}

impl std::error::Error for LoadError {}
