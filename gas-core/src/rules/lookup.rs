//! The public lookups of [`Rules`], from names to ids and selectors, and from ids to names.

use super::{Rules, Selection};
use crate::id::*;
use crate::tag::TagQuery;
use gas_schema::{Data, LevelGroup, Tag};
use std::fmt;
use std::sync::LazyLock;

static NO_DATA: LazyLock<Data> = LazyLock::new(Data::default);

/// A name that the rules do not have.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct UnknownName {
    kind: &'static str,
    name: String,
}

impl UnknownName {
    fn new(kind: &'static str, name: &str) -> Self {
        Self { kind, name: name.into() }
    }

    /// The name that was asked for.
    pub fn name(&self) -> &str {
        &self.name
    }
}

impl fmt::Display for UnknownName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the rules have no {} `{}`", self.kind, self.name)?;
        match self.kind {
            TagId::KIND => f.write_str("; list a tag that only the game uses in `tags`"),
            AttributeId::KIND if !self.name.contains('.') => {
                f.write_str(", or several sets have one: write `Set.Name`")
            }
            _ => Ok(()),
        }
    }
}

impl std::error::Error for UnknownName {}

/// An id that has a name: see [`Rules::name`].
pub trait Named: sealed::Lookup {}

pub(crate) use sealed::Lookup;

mod sealed {
    pub trait Lookup: Copy {
        const KIND: &'static str;
        fn name_in(self, rules: &super::Rules) -> Option<&str>;
        fn find_in(rules: &super::Rules, name: &str) -> Option<Self>;

        fn numbered(index: u16) -> Self;

        fn is_in(self, rules: &super::Rules) -> bool {
            self.name_in(rules).is_some()
        }
    }
}

macro_rules! tables {
    ($($id:ty => $table:ident, $kind:literal $(, $method:ident)?;)+) => {$(
        impl Named for $id {}

        impl Lookup for $id {
            const KIND: &'static str = $kind;

            #[inline]
            fn name_in(self, rules: &Rules) -> Option<&str> {
                rules.compiled().names.$table.names.get(self.index()).map(|name| name.as_str())
            }

            fn numbered(index: u16) -> Self {
 Id::new(index)
}

fn find_in(rules: &Rules, name: &str) -> Option<Self> {
                rules.compiled().names.$table.find(name)
            }

            #[inline]
            fn is_in(self, rules: &Rules) -> bool {
                self.index() < rules.compiled().names.$table.names.len()
            }
        }

        $(impl Rules {
            #[doc = concat!("The ", $kind, " of this name.")]
            pub fn $method(&self, name: &str) -> Result<$id, UnknownName> {
                self.find(name)
            }
        })?
    )+};
}

tables! {
    AttributeSetId => sets, "attribute set", attribute_set;
    EffectId => effects, "effect", effect;
    ExecutionId => executions, "execution";
    AbilityId => abilities, "ability", ability;
    AbilitySetId => ability_sets, "ability set", ability_set;
    ArchetypeId => archetypes, "archetype", archetype;
    FeatureId => features, "feature", feature;
    ExperienceId => experiences, "experience", experience;
    LevelGroupId => groups, "level group";
    CallerId => callers, "caller value", caller;
    MontageId => montages, "montage", montage;
    NotificationId => notifications, "notification", notification;
}

impl Named for AttributeId {}

impl Lookup for AttributeId {
    const KIND: &'static str = "attribute";

    fn name_in(self, rules: &Rules) -> Option<&str> {
        rules.compiled().names.dotted.get(self.index()).map(String::as_str)
    }

    fn numbered(index: u16) -> Self {
        Id::new(index)
    }

    fn find_in(rules: &Rules, name: &str) -> Option<Self> {
        rules.compiled().names.attribute(&name.into())
    }
}

impl Named for TagId {}

impl Lookup for TagId {
    const KIND: &'static str = "tag";

    fn name_in(self, rules: &Rules) -> Option<&str> {
        rules.compiled().tags.tags.get(self.index()).map(Tag::as_str)
    }

    fn numbered(index: u16) -> Self {
        Id::new(index)
    }

    fn find_in(rules: &Rules, name: &str) -> Option<Self> {
        rules.compiled().tags.find(&name.into())
    }
}

/// Chooses among an actor's effects, from [`Rules::selector`].
#[derive(Clone, Debug)]
pub struct Selector {
    pub(crate) selection: Selection,
    pub(crate) source: gas_schema::Selector,
}

impl Rules {
    fn find<I: Lookup>(&self, name: &str) -> Result<I, UnknownName> {
        I::find_in(self, name).ok_or_else(|| UnknownName::new(I::KIND, name))
    }

    /// The attribute `Set.Name`, or `Name` where only one set has it.
    pub fn attribute(&self, name: &str) -> Result<AttributeId, UnknownName> {
        self.find(name)
    }

    /// A tag that the rules declare or use, or a parent of one. Case is ignored.
    pub fn tag(&self, name: &str) -> Result<TagId, UnknownName> {
        self.find(name)
    }

    /// A group of the level tables. One that they lack means `Default` (KIT-5).
    pub fn level_group(&self, name: &str) -> LevelGroupId {
        // KIT-7: a group of exactly that name comes before one that ignores case.
        let find = |name: &str| {
            let folded = |name: &str| name.chars().flat_map(char::to_lowercase).collect::<String>();
            let alike = |group: &LevelGroup| group.ignore_case && folded(group.name.as_str()) == folded(name);
            let by_folding =
                || self.source().levels.iter().position(alike).map(|place| LevelGroupId::new(place as u16));
            self.find(name).ok().or_else(by_folding)
        };
        find(name).or_else(|| find("Default")).unwrap_or(LevelGroupId::new(u16::MAX))
    }

    /// An effect's name, or else a query on effects' labels, such as `Debuff & !Debuff.Curse`.
    pub fn selector(&self, text: &str) -> Result<Selector, UnknownName> {
        let (selection, source) = match self.effect(text) {
            Ok(effect) => (Selection::Effect(effect), gas_schema::Selector::Effect(text.into())),
            Err(unknown) => {
                let query = text.parse().map_err(|_| unknown)?;
                let compiled = TagQuery::compile(&query, &mut |tag| self.tag(tag.as_str()))?;
                (Selection::Labels(compiled), gas_schema::Selector::Labels(query))
            }
        };
        Ok(Selector { selection, source })
    }

    /// The name of an id; an attribute's is `Set.Name`. An id from other rules may give an empty name.
    pub fn name(&self, id: impl Named) -> &str {
        id.name_in(self).unwrap_or_default()
    }

    /// Every id of one kind, in the order declared or first used: `rules.ids::<EffectId>()`.
    pub fn ids<I: Named + 'static>(&self) -> impl Iterator<Item = I> + '_ {
        (0..=u16::MAX).map(I::numbered).take_while(|id| id.is_in(self))
    }

    /// An effect's `data` table, which is empty for an id from other rules.
    pub fn effect_data(&self, effect: EffectId) -> &Data {
        self.source().effects.get(effect.index()).map_or(&NO_DATA, |effect| &effect.data)
    }

    /// An ability's `data` table.
    pub fn ability_data(&self, ability: AbilityId) -> &Data {
        self.source().abilities.get(ability.index()).map_or(&NO_DATA, |ability| &ability.data)
    }

    /// An attribute's `data` table.
    pub fn attribute_data(&self, attribute: AttributeId) -> &Data {
        let mut attributes = self.source().attribute_sets.iter().flat_map(|set| &set.attributes);
        attributes.nth(attribute.index()).map_or(&NO_DATA, |attribute| &attribute.data)
    }

    /// Whether an id can be used with these rules.
    #[inline]
    pub(crate) fn knows(&self, id: impl Lookup) -> bool {
        id.is_in(self)
    }
}
