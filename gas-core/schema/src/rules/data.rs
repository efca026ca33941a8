//! The free `data` table of an effect, an ability or an attribute.

use crate::Name;

/// A game's own values for a definition, such as an icon or a text. No rule reads them.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Data {
    /// The keys and their values, in the order written.
    pub entries: Vec<(Name, DataValue)>,
}

/// One value of a [`Data`] table.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum DataValue {
    /// A string.
    Text(String),
    /// A number with no point or exponent.
    Integer(i64),
    /// Any other number, which is finite.
    Float(f64),
    /// `true` or `false`.
    Boolean(bool),
    /// An array.
    List(Vec<DataValue>),
    /// A table inside the table.
    Table(Data),
}

impl Data {
    /// The value of a key.
    pub fn get(&self, key: &str) -> Option<&DataValue> {
        self.entries.iter().find(|(name, _)| name.as_str() == key).map(|(_, value)| value)
    }

    /// The value of a key, if it is a string.
    pub fn text(&self, key: &str) -> Option<&str> {
        match self.get(key)? {
            DataValue::Text(text) => Some(text),
            _ => None,
        }
    }

    /// The value of a key, if it is a number of either kind.
    pub fn number(&self, key: &str) -> Option<f64> {
        match *self.get(key)? {
            DataValue::Integer(number) => Some(number as f64),
            DataValue::Float(number) => Some(number),
            _ => None,
        }
    }
}
