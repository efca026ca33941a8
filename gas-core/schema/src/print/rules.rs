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
        let mut behavior =
            Self { invariants: Vec::new(), incomplete: Vec::new(), check: Default::default(), ..self.clone() };
        let attributes = behavior.attribute_sets.iter_mut().flat_map(|set| &mut set.attributes).map(|it| &mut it.data);
        let abilities = behavior.abilities.iter_mut().map(|it| &mut it.data);
        let effects = behavior.effects.iter_mut().map(|it| &mut it.data);
        attributes.chain(abilities).chain(effects).for_each(|data| data.entries.clear());
        Item::Table(entries(&behavior)).content(take);
    }
}
