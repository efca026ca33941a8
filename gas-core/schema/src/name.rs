//! Names, tags and the host's opaque values.

use crate::Span;
use std::{cmp::Ordering, fmt, hash, sync::Arc};

/// The name of a rule, an actor or a label. Case matters. Cheap to clone.
#[derive(Clone, Default)]
pub struct Name {
    text: Arc<str>,
    span: Span,
}

impl Name {
    /// A name that was written at `span`.
    pub fn at(text: &str, span: Span) -> Self {
        Self { text: text.into(), span }
    }

    /// The text.
    #[inline]
    pub fn as_str(&self) -> &str {
        &self.text
    }

    /// Where it was written.
    pub fn span(&self) -> Span {
        self.span
    }
}

/// A dotted tag. It prints as written, and compares without case (TAG-1). Cheap to clone.
#[derive(Clone)]
pub struct Tag {
    /// The tag as written, followed by its lower-case form. Sharing one `Arc` makes a clone cheaper.
    text: Arc<str>,
    written: usize,
    span: Span,
}

impl Tag {
    /// A tag that was written at `span`.
    pub fn at(text: &str, span: Span) -> Self {
        // Each letter is folded alone, because `str::to_lowercase` folds a sigma by the letters around it.
        let mut both = String::with_capacity(2 * text.len());
        both.push_str(text);
        both.extend(text.chars().flat_map(char::to_lowercase));
        Self { text: both.into(), written: text.len(), span }
    }

    /// The text as written.
    #[inline]
    pub fn as_str(&self) -> &str {
        &self.text[..self.written]
    }

    /// The text in lower case.
    #[doc(hidden)]
    #[inline]
    pub fn folded(&self) -> &str {
        &self.text[self.written..]
    }

    /// Where it was written.
    pub fn span(&self) -> Span {
        self.span
    }
}

/// Compares the length and the last byte first, because most names differ there and that avoids a `memcmp` call.
#[inline]
fn same_text(a: &str, b: &str) -> bool {
    a.len() == b.len() && a.as_bytes().last() == b.as_bytes().last() && a == b
}

macro_rules! text_traits {
    ($type:ty, $key:ident) => {
        impl From<&str> for $type {
            fn from(text: &str) -> Self {
                Self::at(text, Span::default())
            }
        }

        impl PartialEq for $type {
            #[inline]
            fn eq(&self, other: &Self) -> bool {
                Arc::ptr_eq(&self.text, &other.text) || same_text(self.$key(), other.$key())
            }
        }

        impl Eq for $type {}

        impl PartialOrd for $type {
            fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
                Some(self.cmp(other))
            }
        }

        impl Ord for $type {
            #[inline]
            fn cmp(&self, other: &Self) -> Ordering {
                self.$key().cmp(other.$key())
            }
        }

        impl hash::Hash for $type {
            fn hash<H: hash::Hasher>(&self, state: &mut H) {
                self.$key().hash(state);
            }
        }

        impl fmt::Display for $type {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.pad(self.as_str())
            }
        }

        impl fmt::Debug for $type {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.pad(self.as_str())
            }
        }
    };
}
text_traits!(Name, as_str);
text_traits!(Tag, folded);

/// An attribute: `Set.Name`, or `Name` where only one set has it. Traces and states always give the set.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct AttributeName {
    /// The attribute set, if it was written.
    pub set: Option<Name>,
    /// The attribute within it.
    pub name: Name,
}

impl From<&str> for AttributeName {
    fn from(text: &str) -> Self {
        match text.split_once('.') {
            Some((set, name)) => Self { set: Some(set.into()), name: name.into() },
            None => Self { set: None, name: text.into() },
        }
    }
}

impl fmt::Display for AttributeName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.set {
            Some(set) => write!(f, "{set}.{}", self.name),
            None => write!(f, "{}", self.name),
        }
    }
}

/// An actor's spawn number, from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ActorNumber(pub u64);

/// An opaque ID for a host object, such as a weapon or a hit result. The rules only pass it along.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Token(pub u64);

impl Token {
    /// What a name in a scenario stands for: its value if it is a whole number, else its FNV-1a hash.
    pub fn of(name: &Name) -> Self {
        let hash = |hash: u64, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
        Self(name.as_str().parse().unwrap_or_else(|_| name.as_str().bytes().fold(0xcbf2_9ce4_8422_2325, hash)))
    }
}

/// The causer and hit data that a spec or event passes unchanged to hooks, notifications and cues (SPEC-1).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Context {
    /// The object that caused the spec or event, such as a weapon.
    pub causer: Option<Token>,
    /// The host's hit data.
    pub hit: Option<Token>,
}
