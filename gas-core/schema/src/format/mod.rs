//! Defines the `table!` macro and the traits with which each field of the rules is declared once.
//!
//! `table!` gives each field a [`Format`]. Reading, printing, the JSON Schema, visiting, shrinking and diffing all
//! follow from that.

pub(crate) mod allow;
pub(crate) mod attribute;
pub(crate) mod collections;
pub(crate) mod data;
pub(crate) mod effect;
pub(crate) mod on_event;
pub(crate) mod scalars;
pub(crate) mod tables;

use crate::document::{Fields, Reader, Value};
use crate::print::Item;
use crate::visit::{Part, PartMut};
use serde_json::Value as Json;

/// Describes how one kind of value is read from a rule file, printed, given a JSON Schema and visited.
pub(crate) trait Format {
    type Value: Clone + PartialEq;

    /// Reads a value, or notes in `reader` why it cannot.
    fn read(&self, reader: &Reader, value: &Value) -> Option<Self::Value>;

    fn print(&self, value: &Self::Value) -> Item;

    fn schema(&self) -> Json;

    fn visit<'a>(&self, _: &'a Self::Value, _: &mut dyn FnMut(Part<'a>)) {}

    fn visit_mut(&self, _: &mut Self::Value, _: &mut dyn FnMut(PartMut)) {}

    /// Merges a value into what earlier files gave: a single value replaces the old one, and a list extends it.
    fn read_into(&self, into: &mut Self::Value, reader: &Reader, value: &Value) -> Option<()> {
        self.read(reader, value).map(|read| *into = read)
    }

    /// Reads a field from the table that holds it. `None` if it is absent or wrong.
    fn read_key(&self, into: &mut Self::Value, key: &'static str, fields: &mut Fields) -> Option<()> {
        self.read_into(into, fields.reader, fields.value(key)?)
    }
}

/// A struct that is a table with fixed keys in a rule file.
pub trait Table: Clone + PartialEq + 'static {
    /// The fields, in the order in which they are printed.
    const FIELDS: &'static [&'static dyn Field<Self>];

    /// What a table with no keys means.
    fn blank() -> Self;
}

/// A field of the table `T`.
pub trait Field<T> {
    /// Its key in a rule file.
    fn key(&self) -> Key;
    /// Whether two tables agree on it.
    fn is_equal(&self, a: &T, b: &T) -> bool;
    /// Copies it from one table to another.
    fn copy(&self, to: &mut T, from: &T);
    /// Reads it. `None` if it is absent or wrong.
    fn read(&self, into: &mut T, fields: &mut Fields) -> Option<()>;
    /// Its value, as TOML.
    fn print(&self, table: &T) -> Item;
    /// The JSON Schema of its value.
    fn schema(&self) -> Json;
    /// Visits what is in it.
    fn visit<'a>(&self, table: &'a T, visit: &mut dyn FnMut(Part<'a>));
    /// Visits what is in it, to change it.
    fn visit_mut(&self, table: &mut T, visit: &mut dyn FnMut(PartMut));
}

/// A field's key in a rule file, its description for editors, and whether it is required.
#[derive(Clone, Copy)]
pub struct Key {
    pub name: &'static str,
    pub description: &'static str,
    pub presence: Presence,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Presence {
    /// A file may leave the key out, and the printer does when it has its default.
    Optional,
    Required,
    /// The value is a table whose keys are written directly in the parent table.
    Flattened,
}

/// The key, format and accessors that `table!` generates for one field.
pub(crate) struct Declaration<T, F: Format> {
    pub key: Key,
    pub format: F,
    pub get: fn(&T) -> &F::Value,
    pub get_mut: fn(&mut T) -> &mut F::Value,
}

impl<T, F: Format<Value: 'static>> Field<T> for Declaration<T, F> {
    fn key(&self) -> Key {
        self.key
    }

    fn is_equal(&self, a: &T, b: &T) -> bool {
        (self.get)(a) == (self.get)(b)
    }

    fn copy(&self, to: &mut T, from: &T) {
        *(self.get_mut)(to) = (self.get)(from).clone();
    }

    fn read(&self, into: &mut T, fields: &mut Fields) -> Option<()> {
        self.format.read_key((self.get_mut)(into), self.key.name, fields)
    }

    fn print(&self, table: &T) -> Item {
        self.format.print((self.get)(table))
    }

    fn schema(&self) -> Json {
        self.format.schema()
    }

    fn visit<'a>(&self, table: &'a T, visit: &mut dyn FnMut(Part<'a>)) {
        self.format.visit((self.get)(table), visit);
    }

    fn visit_mut(&self, table: &mut T, visit: &mut dyn FnMut(PartMut)) {
        self.format.visit_mut((self.get_mut)(table), visit);
    }
}

/// Declares a struct and its [`Table`]. A field is `name as "key": Type [Presence] = default => format`.
///
/// The key is the name, the presence `Optional` and the default `Default::default()`, unless given. The doc comment
/// is also what editors show. A field with no format is no key of the table.
macro_rules! table {
    ($(#[$meta:meta])* pub struct $table:ident {$(
        #[doc = $doc:literal]
        pub $field:ident $(as $key:literal)?: $type:ty $([$presence:ident])? $(= $default:expr)? $(=> $format:expr)?,
    )+}) => {
        $(#[$meta])*
        pub struct $table {
            $(#[doc = $doc] pub $field: $type,)+
        }

        impl $crate::format::Table for $table {
            const FIELDS: &'static [&'static dyn $crate::format::Field<Self>] = table!(@list [] $(
                ($field, $doc, table!(@first $($key,)? stringify!($field)), [$($presence)?] $($format)?)
            )+);

            fn blank() -> Self {
                Self { $($field: table!(@first $($default,)? Default::default()),)+ }
            }
        }
    };
    (@first $first:expr $(, $rest:expr)?) => { $first };
    (@list [$($done:expr,)*]) => { &[$($done),*] };
    (@list $done:tt ($field:tt, $doc:literal, $key:expr, []) $($rest:tt)*) => { table!(@list $done $($rest)*) };
    (@list [$($done:expr,)*] ($field:tt, $doc:literal, $key:expr, [$($presence:ident)?] $format:expr) $($rest:tt)*) => {
        table!(@list [$($done,)* &$crate::format::Declaration {
            key: $crate::format::Key {
                name: $key,
                description: $doc,
                presence: table!(@first $($crate::format::Presence::$presence,)? $crate::format::Presence::Optional),
            },
            format: $format,
            get: |table: &Self| &table.$field,
            get_mut: |table: &mut Self| &mut table.$field,
        },] $($rest)*)
    };
}
pub(crate) use table;
