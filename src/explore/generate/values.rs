//! Generates numbers, tags, queries and names, from pools small enough that rules often share them.

use super::builder::{DurationKind, RuleGenerator};
use super::byte_choices::RuleChoiceBytes;
use super::swarm::{Feature, Swarm};
use gas_schema::{AttributeName, Name, Operation, Query, Selector, Tag, Who};

const AMOUNTS: [f32; 20] =
    [1., 2., 5., 10., -1., -5., 3., 0., 20., -10., 0.5, 100., -2., 50., 0.1, -20., 1.5, 7., -0.3, 33.3];
const FACTORS: [f32; 14] = [2., 0.5, 1.5, 1.1, 0.9, 3., 0.75, 1.25, 0.3, 1., 0., 0.5, -1., 0.7];
const SECONDS: [f32; 10] = [1., 2., 0.5, 3., 1., 1.5, 0.25, 2., 0.75, 5.];
/// TIME-1's edge cases: times that round to zero, half milliseconds, and more than 2^40 milliseconds.
const ODD_SECONDS: [f32; 12] = [0.1, 0., -1., 0.0004, 0.0005, 0.0015, 0.333, 1.0005, 0.0625, 0.999, 2e9, f32::MAX];
const EDGES: [f32; 14] = [
    f32::MAX,
    f32::MIN,
    -0.,
    f32::MIN_POSITIVE,
    1e-45,
    1e-8,
    -1e-8,
    1.000_000_1e-8,
    16_777_216.,
    1e20,
    -1e20,
    0.999_999_94,
    1.000_000_1,
    65_536.,
];

/// The tags of one case.
pub(super) struct TagPools {
    /// For actors, effects and abilities alike.
    pub tags: Vec<Tag>,
    pub events: [Tag; 3],
    pub inputs: [Tag; 3],
    pub cues: [Tag; 2],
}

impl TagPools {
    pub fn draw(random: &mut RuleChoiceBytes, swarm: &Swarm) -> Self {
        let mut tags = vec![Tag::from("A")];
        for (tag, percent) in [("E", 80), ("A.B", 70), ("A.B.C", 25), ("A.D", 25), ("F", 20)] {
            tags.extend(random.chance(percent).then(|| tag.into()));
        }
        if swarm.has(Feature::OddTags) {
            // Odd tags test case folding, a prefix that is no parent, a leading digit, and non-ASCII letters.
            tags.push(random.pick(&["a.b", "AB", "E.1", "e", "A.Ü"]).into());
        }
        Self {
            tags,
            events: ["Ev", "Ev.X", "Ev.Y"].map(Tag::from),
            inputs: ["In.A", "In.B", "In"].map(Tag::from),
            cues: ["Cue.A", "Cue.A.B"].map(Tag::from),
        }
    }
}

impl RuleGenerator<'_, '_> {
    fn or_edge(&mut self, usual: f32) -> f32 {
        match self.uses(Feature::Edges, 15) {
            true if self.random.chance(20) => self.random.bits(),
            true => self.random.pick(&EDGES),
            false => usual,
        }
    }

    pub(super) fn amount(&mut self) -> f32 {
        let usual = self.random.pick(&AMOUNTS);
        self.or_edge(usual)
    }

    pub(super) fn factor(&mut self) -> f32 {
        let usual = self.random.pick(&FACTORS);
        self.or_edge(usual)
    }

    pub(super) fn base_value(&mut self) -> f32 {
        let usual = self.random.pick(&[10., 100., 0., 1., 20., 5., 50., 0.1, -5., 10.]);
        self.or_edge(usual)
    }

    pub(super) fn level(&mut self) -> f32 {
        let usual = self.random.pick(&[1., 1., 1., 2., 2., 3., 0., 2.5]);
        self.or_edge(usual)
    }

    pub(super) fn operand(&mut self, operation: Operation) -> f32 {
        match operation {
            Operation::Add | Operation::AddFinal | Operation::Override => self.amount(),
            Operation::Multiply | Operation::Divide | Operation::Compound => self.factor(),
        }
    }

    pub(super) fn seconds(&mut self) -> f32 {
        if self.uses(Feature::OddTimes, 25) { self.random.pick(&ODD_SECONDS) } else { self.random.pick(&SECONDS) }
    }

    pub(super) fn tag(&mut self) -> Tag {
        self.random.one_of(&self.pools.tags).unwrap_or_else(|| "A".into())
    }

    pub(super) fn event_tag(&mut self) -> Tag {
        self.pools.events[self.random.pick(&[0, 0, 1, 1, 2])].clone()
    }

    pub(super) fn input_tag(&mut self) -> Tag {
        self.pools.inputs[self.random.pick(&[0, 0, 0, 0, 1, 1, 2])].clone()
    }

    pub(super) fn cue_tag(&mut self) -> Tag {
        self.random.pick(&self.pools.cues)
    }

    pub(super) fn caller_name(&mut self) -> Name {
        self.random.pick(&["P", "P", "Q"]).into()
    }

    pub(super) fn who(&mut self) -> Who {
        self.random.pick(&[Who::Target, Who::Source])
    }

    /// A query that is mostly false of an actor with no tags.
    pub(super) fn query(&mut self) -> Query {
        self.nested_query(2)
    }

    /// A query that is mostly true of an actor with no tags.
    pub(super) fn lenient_query(&mut self) -> Query {
        if self.random.chance(30) { self.query() } else { Query::Not(Box::new(self.nested_query(1))) }
    }

    fn nested_query(&mut self, depth: u32) -> Query {
        if depth == 0 || !self.random.chance(25) {
            return if self.random.chance(15) { Query::Exact(self.tag()) } else { Query::Tag(self.tag()) };
        }
        let parts = |this: &mut Self| {
            let mut parts = this.some(2, 20, |this| this.nested_query(depth - 1));
            parts.push(this.nested_query(depth - 1));
            parts
        };
        match self.random.below(3) {
            0 => Query::Any(parts(self)),
            1 => Query::All(parts(self)),
            _ => Query::Not(Box::new(self.nested_query(depth - 1))),
        }
    }

    pub(super) fn selector(&mut self) -> Selector {
        if self.random.chance(35) {
            return Selector::Labels(self.query());
        }
        // The effect must exist, because an unknown name would be parsed back as a tag query.
        Selector::Effect(self.known_lasting_effect())
    }

    /// The name, or in loose rules sometimes one that nothing has.
    pub(super) fn or_unknown(&mut self, name: Option<Name>) -> Name {
        name.filter(|_| !self.uses(Feature::UnknownNames, 4)).unwrap_or_else(|| "Unknown".into())
    }

    /// The first attribute is the likeliest, so that modifiers meet on it.
    pub(super) fn attribute_index(&mut self) -> usize {
        if self.random.chance(70) { self.random.below(self.attributes.len()) } else { 0 }
    }

    pub(super) fn attribute_name(&mut self, index: usize) -> AttributeName {
        let AttributeName { set, name } = self.attributes[index].name.clone();
        AttributeName { set, name: self.or_unknown(Some(name)) }
    }

    pub(super) fn attribute(&mut self) -> AttributeName {
        let index = self.attribute_index();
        self.attribute_name(index)
    }

    pub(super) fn effect(&mut self) -> Name {
        let name = self.effects.get(self.random.below(self.effects.len())).map(|effect| effect.name.clone());
        self.or_unknown(name)
    }

    pub(super) fn lasting_effect(&mut self) -> Name {
        let name = self.known_lasting_effect();
        self.or_unknown(Some(name))
    }

    /// The first lasting effect from a random place on, or any effect if there is none.
    fn known_lasting_effect(&mut self) -> Name {
        let (before, after) = self.effects.split_at(self.random.below(self.effects.len()));
        let lasting = after.iter().chain(before).find(|effect| effect.kind != DurationKind::Instant);
        lasting.or(after.first()).map(|effect| effect.name.clone()).unwrap_or_default()
    }

    pub(super) fn ability(&mut self) -> Name {
        let name = self.random.one_of(&self.abilities);
        self.or_unknown(name)
    }
}
