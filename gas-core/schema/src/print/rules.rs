//! Prints a rule file.

use super::toml::{Item, sections};
use crate::RuleSet;
use crate::format::tables::entries;
use std::fmt::{self, Display};

/// The text of a rule file. Native callbacks are left out, since no file can hold them.
impl Display for RuleSet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let top = entries(self).into_iter().map(|(key, item)| (key, item.under_a_header())).collect();
        f.write_str(&sections("", &top).join("\n"))
    }
}

impl RuleSet {
    /// Calls `take` with every key and value that affects a world's behavior, independent of the file's layout.
    #[doc(hidden)]
    pub fn content(&self, take: &mut dyn FnMut(&str)) {
        let behavior =
            Self { invariants: Vec::new(), incomplete: Vec::new(), check: Default::default(), ..self.clone() };
        Item::Table(entries(&behavior)).content(take);
    }
}
