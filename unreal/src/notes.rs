//! What an import tells its user, and why one fails.

use std::fmt;

/// What a [`Note`] is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum NoteKind {
    /// A graph or a C++ body, which the user must write as rules.
    Placeholder,
    /// A property, a component or a class that was left out.
    NotUnderstood,
    /// A C++ class whose constructor may set values that are in no asset.
    Parent,
    /// A field that can never act, or a reference to something that is gone.
    Flaw,
    /// A file that could not be read.
    Unreadable,
}

/// One thing to know about an import. It prints on one line.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub struct Note {
    /// What it is about.
    pub kind: NoteKind,
    /// The asset's path, such as `/Game/GE_Burn`, or a file of the project.
    pub place: String,
    /// The definition, such as `effects.GE_Burn`, if it is about one.
    pub rule: Option<String>,
    /// What there is to know.
    pub message: String,
}

impl Note {
    pub(crate) fn new(kind: NoteKind, place: impl fmt::Display, message: impl fmt::Display) -> Self {
        Self { kind, place: one_line(place), rule: None, message: one_line(message) }
    }
}

impl fmt::Display for Note {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.place, self.message)
    }
}

/// Replaces control characters, so that a name from an asset cannot end a comment or drive a terminal.
pub(crate) fn one_line(text: impl fmt::Display) -> String {
    text.to_string().replace(char::is_control, "_")
}

/// Why nothing was imported.
#[derive(Debug)]
#[non_exhaustive]
pub enum ImportError {
    /// The folder holds no `.uproject` file.
    NoProject,
    /// The folder could not be listed.
    Unlisted(std::io::Error),
    /// These files may hold rules, and could not be read.
    Unreadable(Vec<Note>),
    /// The rules are refused as a whole, such as for passing a limit.
    Refused(String),
}

impl fmt::Display for ImportError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const MOST_SHOWN: usize = 100;
        match self {
            Self::NoProject => f.write_str("there is no .uproject file in this folder"),
            Self::Unlisted(cause) => cause.fmt(f),
            Self::Unreadable(files) => {
                write!(f, "{} of its files may hold rules and cannot be read, so nothing was written", files.len())?;
                files.iter().take(MOST_SHOWN).try_for_each(|file| write!(f, "\n  {file}"))
            }
            Self::Refused(cause) => write!(f, "its rules are refused: {cause}"),
        }
    }
}

impl std::error::Error for ImportError {}
