//! Splits large rules into parts that are small enough to survey: each thing that the host can use, with those that
//! can change what it does.

use crate::flaws::suspects::ExaminedRules;
use crate::index::{Footprint, RuleName, contents, tag_matches};
use gas_schema::{AttributeName, Name, Tag};

/// The most subjects in the part of one subject.
const PART_SIZE: usize = 8;
/// Rules with no more subjects than this are surveyed as one part.
const WHOLE_SIZE: usize = 16;
/// The most archetypes in the part of one subject, and in rules that are one part.
const PART_ARCHETYPES: usize = 2;
const WHOLE_ARCHETYPES: usize = 3;

/// Something that the host can use.
#[derive(Clone, PartialEq)]
pub(crate) enum Subject {
    Effect(Name),
    Ability(Name),
    AbilitySet(Name),
    Feature(Name),
    Event(Tag),
    LooseTag(Tag),
    Base(AttributeName),
}

pub(crate) struct Subjects<'a> {
    rules: &'a ExaminedRules,
    all: Vec<(Subject, Footprint)>,
}

/// The subjects that are played together. In the part of one subject, that one is first.
pub(crate) struct Part<'a> {
    pub subjects: Vec<&'a (Subject, Footprint)>,
    pub archetypes: Vec<&'a Name>,
}

impl<'a> Subjects<'a> {
    pub fn of(rules: &'a ExaminedRules) -> Self {
        let allowed = &rules.allowed;
        let sets = |names: &[Name]| {
            rules.ability_sets.iter().filter(|set| names.contains(&set.name)).flat_map(contents).collect::<Vec<_>>()
        };
        let started = |tag: &Tag| {
            let listeners =
                rules.abilities.iter().filter(|it| it.trigger_events().any(|wanted| tag_matches(tag, wanted)));
            listeners.map(|it| RuleName::Ability(it.name.clone())).collect::<Vec<_>>()
        };
        let mut all = Vec::new();
        all.extend(allowed.effects.iter().map(|it| (Subject::Effect(it.clone()), vec![RuleName::Effect(it.clone())])));
        all.extend(
            rules
                .abilities
                .iter()
                .map(|it| (Subject::Ability(it.name.clone()), vec![RuleName::Ability(it.name.clone())])),
        );
        all.extend(
            allowed.ability_sets.iter().map(|it| (Subject::AbilitySet(it.clone()), sets(std::slice::from_ref(it)))),
        );
        all.extend(rules.features.iter().map(|it| {
            (Subject::Feature(it.name.clone()), it.ability_sets.iter().flat_map(|it| sets(&it.1)).collect())
        }));
        all.extend(
            allowed.events.iter().map(|it| (Subject::Event(it.clone()), started(it))).filter(|it| !it.1.is_empty()),
        );
        all.extend(allowed.loose_tags.iter().map(|it| (Subject::LooseTag(it.clone()), Vec::new())));
        all.extend(
            allowed.writable.iter().map(|it| (Subject::Base(it.clone()), vec![RuleName::Attribute(it.name.clone())])),
        );
        let with_footprint = |(subject, first)| {
            let mut footprint = Footprint::of(rules, &rules.mentions, first);
            footprint.tags.extend(if let Subject::LooseTag(tag) = &subject { Some(Tag::clone(tag)) } else { None });
            (subject, footprint)
        };
        all.retain(|(_, first)| first.iter().all(|rule| rules.incomplete.is_playable(rule)));
        Self { rules, all: all.into_iter().map(with_footprint).collect() }
    }

    /// The fewest parts that cover the rules.
    pub fn parts(&self) -> Vec<Part<'_>> {
        if self.all.len() <= WHOLE_SIZE {
            vec![self.part_with(self.all.iter().collect(), WHOLE_ARCHETYPES)]
        } else {
            self.part_of_each().collect()
        }
    }

    pub fn part_of_each(&self) -> impl Iterator<Item = Part<'_>> {
        self.all.iter().enumerate().map(|(place, _)| self.part_with(self.related_to(place), PART_ARCHETYPES))
    }

    /// A subject, then what gives it, and then in turns one of what bears on each of its inputs and outputs.
    fn related_to(&self, place: usize) -> Vec<&(Subject, Footprint)> {
        let (subject, own) = &self.all[place];
        // Rules that are written near each other tend to belong together. Only related ones count towards the distance.
        let those = |is_related: &dyn Fn(&Footprint) -> bool| {
            let earlier = self.all[..place].iter().rev().filter(|it| is_related(&it.1)).take(PART_SIZE);
            let later = self.all[place + 1..].iter().filter(|it| is_related(&it.1)).take(PART_SIZE);
            let mut near: Vec<_> = earlier.enumerate().chain(later.enumerate()).collect();
            near.sort_by_key(|(distance, _)| *distance);
            near.into_iter().map(|(_, other)| other).collect::<Vec<_>>()
        };
        let gives = |other: &Footprint| match subject {
            Subject::Ability(name) => other.rules.contains(&RuleName::Ability(name.clone())),
            _ => false,
        };
        let mut groups =
            vec![those(&gives), those(&|other| own.asks_about(other)), those(&|other| other.asks_about(own))];
        groups.extend(own.reads.iter().chain(own.written()).map(|attribute| those(&|other| other.writes(attribute))));
        let mut related = vec![&self.all[place]];
        for other in (0..PART_SIZE).flat_map(|turn| groups.iter().filter_map(move |group| group.get(turn))) {
            if related.len() < PART_SIZE && !related.iter().any(|known| known.0 == other.0) {
                related.push(other);
            }
        }
        related
    }

    /// Chooses the archetypes that have the part's abilities, and then those that give its attributes other values.
    fn part_with<'s>(&'s self, subjects: Vec<&'s (Subject, Footprint)>, most_archetypes: usize) -> Part<'s> {
        let rules = self.rules;
        let rank = |name: &&Name| {
            let Some(archetype) = rules.archetypes.iter().find(|it| it.name == **name) else { return usize::MAX };
            let sets = rules.ability_sets.iter().filter(|set| archetype.ability_sets.contains(&set.name));
            let granted: Vec<_> =
                sets.flat_map(|set| &set.abilities).map(|it| Subject::Ability(it.name.clone())).collect();
            let matters = |own: &Footprint| {
                archetype.values.iter().any(|it| own.reads.contains(&it.0.name)) || !archetype.tags.is_empty()
            };
            let by_values = subjects.len() + usize::from(!subjects.iter().any(|it| matters(&it.1)));
            subjects.iter().position(|it| granted.contains(&it.0)).unwrap_or(by_values)
        };
        let mut archetypes: Vec<_> = rules.allowed.archetypes.iter().collect();
        archetypes.sort_by_cached_key(rank);
        archetypes.truncate(most_archetypes);
        Part { subjects, archetypes }
    }
}
