//! A rule file's TOML as a tree, and readers that turn its values into plain data.

pub(crate) mod reader;
mod unreal_keys;
mod value;

pub(crate) use reader::{Fields, Reader};
pub(crate) use value::{BACKSLASH_HELP, Value, ValueKind};
