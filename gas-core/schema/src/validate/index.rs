//! Indexes the names that the rules define, and checks that each use refers to one of them.

use super::Validator;
use crate::limits::{MAX_NAME_BYTES, MAX_NESTING, MAX_OF_A_KIND, MAX_SHOWN};
use crate::suggest::{one_of, shortened, unknown};
use crate::visit::DefinitionKind;
use crate::{AttributeName, Diagnostic, Name, RuleSet, Span, Tag, Word};
use std::collections::{BTreeMap, BTreeSet};

/// An attribute's set and name.
pub(super) type SetAndName<'a> = (&'a Name, &'a Name);

pub(super) struct DefinedNames<'a> {
    /// The place of each definition in its list; the first, if there are two.
    places: BTreeMap<(DefinitionKind, &'a str), usize>,
    /// For each attribute's name, the sets that have it.
    attributes: BTreeMap<&'a str, Vec<SetAndName<'a>>>,
    /// The declared tags and their parents.
    declared: BTreeSet<Tag>,
}

impl<'a> DefinedNames<'a> {
    pub fn of(rules: &'a RuleSet) -> Self {
        let mut places = BTreeMap::new();
        for &kind in DefinitionKind::ALL {
            for (place, name) in kind.names(rules).into_iter().enumerate() {
                places.entry((kind, name.as_str())).or_insert(place);
            }
        }
        let mut attributes: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for set in &rules.attribute_sets {
            for attribute in &set.attributes {
                attributes.entry(attribute.name.as_str()).or_default().push((&set.name, &attribute.name));
            }
        }
        for sets in attributes.values_mut() {
            sets.sort();
            sets.dedup();
        }
        Self { places, attributes, declared: with_parents(&rules.tags) }
    }

    pub fn place(&self, kind: DefinitionKind, name: &Name) -> Option<usize> {
        self.places.get(&(kind, name.as_str())).copied()
    }

    fn candidates(&self, attribute: &AttributeName) -> &[SetAndName<'a>] {
        let sets = self.attributes.get(attribute.name.as_str()).map_or(&[][..], Vec::as_slice);
        match &attribute.set {
            Some(set) => sets.binary_search_by_key(&set, |(set, _)| set).map_or(&[], |place| &sets[place..=place]),
            None => sets,
        }
    }

    pub fn attribute(&self, attribute: &AttributeName) -> Option<SetAndName<'a>> {
        if let [only] = self.candidates(attribute) { Some(*only) } else { None }
    }
}

/// The tags and all their parents. It stops once there are too many, which is an error anyway.
pub(super) fn with_parents<'a>(tags: impl IntoIterator<Item = &'a Tag>) -> BTreeSet<Tag> {
    let mut all = BTreeSet::new();
    for tag in tags {
        if all.insert(tag.clone()) && all.len() <= MAX_OF_A_KIND && tag.as_str().len() <= MAX_NAME_BYTES {
            all.extend(tag.as_str().match_indices('.').map(|(end, _)| Tag::at(&tag.as_str()[..end], tag.span())));
        }
    }
    all
}

/// Why `text` cannot be a name or a tag, if it cannot.
pub(crate) fn name_flaw(text: &str) -> Option<String> {
    if text.is_empty() {
        Some("is empty".to_owned())
    } else if text.len() > MAX_NAME_BYTES {
        Some(format!("is longer than {MAX_NAME_BYTES} bytes"))
    } else if text.contains(char::REPLACEMENT_CHARACTER) {
        Some("has a letter that was not saved as UTF-8 or UTF-16".to_owned())
    } else if text.contains(char::is_control) {
        Some("has a control character".to_owned())
    } else {
        (text.trim() != text).then(|| "starts or ends with a space".to_owned())
    }
}

pub(crate) fn tag_flaw(text: &str) -> Option<String> {
    name_flaw(text).or_else(|| {
        if text.split('.').any(|part| part.is_empty() || part.trim() != part) {
            Some("has an empty part, or a space beside a dot".to_owned())
        } else if text.starts_with('\'') {
            Some("starts with a quote".to_owned())
        } else {
            (text.split('.').count() > MAX_NESTING).then(|| format!("has more than {MAX_NESTING} parts"))
        }
    })
}

impl<'a> Validator<'a> {
    /// Whether to look for a suggestion. Only `MAX_SHOWN` diagnostics are shown, so later ones need none.
    pub fn suggests(&self) -> bool {
        self.found.len() < MAX_SHOWN
    }

    /// Checks that each definition has a valid and unique name.
    pub fn definitions(&mut self) {
        for &kind in DefinitionKind::ALL {
            let names = kind.names(self.rules);
            self.at_most(names.len(), kind.word(), names.last().map(|name| name.span()));
            self.distinct(kind.word(), "defined", names.iter().map(|name| (*name, name.span())));
            for name in names {
                match kind {
                    DefinitionKind::Curve | DefinitionKind::Invariant | DefinitionKind::LevelGroup => {
                        self.free_name(name)
                    }
                    _ => self.plain_name(name),
                }
            }
        }
    }

    pub fn at_most(&mut self, count: usize, kind: &str, last: Option<Span>) {
        if count > MAX_OF_A_KIND {
            let message = format!("too many of one kind ({kind}): there are {count}, and the limit is {MAX_OF_A_KIND}");
            self.error(last.unwrap_or_default(), message);
        }
    }

    pub fn distinct<T: Ord + ToString>(&mut self, kind: &str, verb: &str, items: impl IntoIterator<Item = (T, Span)>) {
        let mut seen = BTreeSet::new();
        for (item, span) in items {
            if let Some(item) = seen.replace(item) {
                let error = Diagnostic::error(span, format!("{kind} `{}` is {verb} twice", item.to_string()));
                self.report(match kind {
                    "curve" => error.with_help("to keep both, import a table as `{ file = ..., prefix = ... }`"),
                    _ => error,
                });
            }
        }
    }

    /// Checks a name that needs no definition, such as an actor's or a montage's.
    pub fn free_name(&mut self, name: &Name) {
        if let Some(flaw) = name_flaw(name.as_str()) {
            self.error(name.span(), format!("the name `{}` {flaw}", shortened(name.as_str())));
        }
    }

    pub fn plain_name(&mut self, name: &Name) {
        self.free_name(name);
        if name.as_str().contains('.') {
            self.error(name.span(), format!("the name `{}` cannot have a dot", shortened(name.as_str())));
        }
    }

    /// Returns the index of the definition that `name` refers to, or reports it as unknown.
    pub fn name(&mut self, kind: DefinitionKind, name: &Name) -> Option<usize> {
        let place = self.index.place(kind, name);
        if place.is_none() {
            let names = if self.suggests() { kind.names(self.rules) } else { Vec::new() };
            let error = unknown(kind.word(), name.as_str(), name.span(), names.into_iter().map(Name::as_str));
            let other = DefinitionKind::ALL.iter().find(|&&other| self.index.place(other, name).is_some());
            self.report(match other {
                Some(other) => error.with_help(format!("the only `{name}` is the {other}")),
                None if kind == DefinitionKind::Native && error.help.is_none() => {
                    error.with_help("the program that loads the rules supplies these")
                }
                None => error,
            });
        }
        place
    }

    pub fn names<'n>(&mut self, kind: DefinitionKind, names: impl IntoIterator<Item = &'n Name>) {
        for name in names {
            self.name(kind, name);
        }
    }

    /// Resolves an attribute, or reports it. The suggestion for an unknown bare name also considers `others`.
    pub fn attribute_among(&mut self, attribute: &AttributeName, others: &[&str]) -> Option<SetAndName<'a>> {
        let (name, span) = (&attribute.name, attribute.name.span());
        let full = |(set, name): &SetAndName| format!("{set}.{name}");
        let error = match (self.index.candidates(attribute), &attribute.set) {
            ([only], _) => return Some(*only),
            ([], Some(set)) => {
                let set = &self.rules.attribute_sets[self.name(DefinitionKind::AttributeSet, set)?];
                let known = if self.suggests() { set.attributes.as_slice() } else { &[] };
                let error = unknown("attribute", name.as_str(), span, known.iter().map(|it| it.name.as_str()));
                Diagnostic { message: format!("{} in the set `{}`", error.message, set.name), ..error }
            }
            ([], None) => {
                let known = self.index.attributes.keys().chain(others).copied();
                let error = unknown("attribute", name.as_str(), span, known.take_while(|_| self.suggests()));
                match self.index.place(DefinitionKind::Formula, name) {
                    Some(_) => error.with_help(format!("a named formula is used as `{name}()`")),
                    None => error,
                }
            }
            (several, _) => Diagnostic::error(span, format!("the attribute `{name}` is in more than one set"))
                .with_help(format!("write {}", one_of(&several.iter().take(8).map(full).collect::<Vec<_>>()))),
        };
        self.report(error);
        None
    }

    pub fn attribute(&mut self, attribute: &AttributeName) -> Option<SetAndName<'a>> {
        self.attribute_among(attribute, &[])
    }

    pub fn tag(&mut self, tag: &Tag) {
        let declared = &self.index.declared;
        if let Some(flaw) = tag_flaw(tag.as_str()) {
            self.error(tag.span(), format!("the tag `{}` {flaw}", shortened(tag.as_str())));
        } else if !declared.is_empty() && declared.len() <= MAX_OF_A_KIND && !declared.contains(tag) {
            let known = declared.iter().map(Tag::as_str).take_while(|_| self.suggests());
            let mut error = unknown("tag", tag.as_str(), tag.span(), known);
            error.help.get_or_insert_with(|| "once any tag is declared or imported, every tag must be".to_owned());
            self.report(error);
        } else if declared.is_empty() && tag.as_str().contains(['&', '|', '!', '=', ',']) {
            self.warn(
                tag.span(),
                format!("`{tag}` is read as one tag"),
                "a list holds each tag in a string of its own",
            );
        }
    }
}
