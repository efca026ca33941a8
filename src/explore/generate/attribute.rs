//! Generates attribute sets, their hooks, and level tables.

use super::builder::{DeclaredAttribute, RuleGenerator};
use super::formula::{binary, call};
use super::script::{ScriptOwner, ScriptSite};
use super::{Focus, allowed_reads::AllowedReads, swarm::Feature};
use gas_schema::{
    Action, Assignment, Attribute, AttributeName, AttributeSet, Data, Formula, Function, Given, LevelGroup, Operator,
    Query, Read, Replicate, Script, Term,
};

const NAMES: [&str; 5] = ["X", "Y", "Z", "W", "V"];

impl RuleGenerator<'_, '_> {
    pub(super) fn declare_attributes(&mut self) {
        let most = if matches!(self.focus, Focus::Aggregator | Focus::Stacking | Focus::BaseAndCurrent) {
            3
        } else {
            NAMES.len()
        };
        let mut sets: Vec<AttributeSet> = Vec::new();
        for (index, name) in NAMES.into_iter().enumerate().take(most) {
            if index > 0 && !self.random.chance(if index == 1 { 85 } else { 55 }) {
                break;
            }
            let mut name = name.into();
            if sets.is_empty() || (sets.len() < 3 && self.uses(Feature::Sets, 50)) {
                if index > 0 && self.random.chance(25) {
                    name = NAMES[0].into();
                }
                sets.push(AttributeSet { name: ["S", "T", "U"][sets.len()].into(), attributes: Vec::new() });
            }
            let last = sets.len() - 1;
            let at = (last, sets[last].attributes.len());
            sets[last].attributes.push(Attribute { name, ..Attribute::default() });
            let name = AttributeName { set: None, name: sets[last].attributes[at.1].name.clone() };
            // Tiers are independent of declaration order, to catch an engine that mistakes it for ATTR-2's order.
            self.attributes.push(DeclaredAttribute { name, at, tier: self.random.below(4) * NAMES.len() + index });
        }
        for index in 0..self.attributes.len() {
            let name = &self.attributes[index].name.name;
            let ambiguous = self.attributes.iter().filter(|other| other.name.name == *name).count() > 1;
            if ambiguous || self.uses(Feature::Sets, 15) {
                self.attributes[index].name.set = Some(sets[self.attributes[index].at.0].name.clone());
            }
        }
        self.rules.attribute_sets = sets;
    }

    pub(super) fn define_attributes(&mut self) {
        for index in 0..self.attributes.len() {
            let (set, place) = self.attributes[index].at;
            self.rules.attribute_sets[set].attributes[place] = self.define_attribute(index);
        }
    }

    /// ATTR-2: what the bounds of an attribute may read.
    fn below(&self, index: usize) -> AllowedReads {
        let lower =
            (0..self.attributes.len()).filter(|&other| self.attributes[other].tier < self.attributes[index].tier);
        lower.fold(AllowedReads::PURE, |place, other| place | AllowedReads::current(other) | AllowedReads::base(other))
    }

    /// ATTR-2: what a lasting modifier of an attribute may read. A base with no bounds depends on nothing.
    pub(super) fn lasting_place(&self, index: usize) -> AllowedReads {
        let unbounded = self.attributes.iter().enumerate().filter(|(_, declared)| {
            let attribute = &self.rules.attribute_sets[declared.at.0].attributes[declared.at.1];
            attribute.min.is_none() && attribute.max.is_none()
        });
        unbounded.fold(AllowedReads::LASTING | self.below(index) | AllowedReads::base(index), |place, (other, _)| {
            place | AllowedReads::base(other)
        })
    }

    fn define_attribute(&mut self, index: usize) -> Attribute {
        let below = self.below(index);
        let meta = self.uses(Feature::Meta, 25);
        let hook = |this: &mut Self, percent, place| {
            this.maybe(Feature::PostHooks, percent, |this| this.script(ScriptSite::new(ScriptOwner::Hook, place)))
                .unwrap_or_default()
        };
        let mut attribute = Attribute {
            name: self.attributes[index].name.name.clone(),
            base: if meta && !self.random.chance(20) { 0. } else { self.base_value() },
            meta,
            initial_only: self.uses(Feature::Levels, 25),
            min: self.maybe(Feature::Bounds, 40, |this| this.bound(below, [0., 0., 1., -10., 5.])),
            max: self.maybe(Feature::Bounds, 40, |this| this.bound(below, [100., 20., 10., 50., 15.])),
            overrides: self.maybe(Feature::Policies, 80, |this| this.random.word()).unwrap_or_default(),
            reductions: self.maybe(Feature::Policies, 80, |this| this.random.word()).unwrap_or_default(),
            pre_change: self.maybe(Feature::PreHooks, 20, |this| this.filter(below | AllowedReads::base(index))),
            pre_base_change: self.maybe(Feature::PreHooks, 20, |this| this.filter(AllowedReads::HOOK)),
            pre_execute_magnitude: self.maybe(Feature::PreHooks, 20, |this| {
                binary(Operator::Add, Term::Given(Given::Magnitude).into(), this.formula(AllowedReads::EXECUTE_HOOK))
            }),
            pre_execute: self.maybe(Feature::PreHooks, 20, |this| this.condition(AllowedReads::EXECUTE_HOOK)),
            post_change: hook(self, 25, AllowedReads::HOOK | AllowedReads::CHANGE),
            post_base_change: hook(self, 20, AllowedReads::HOOK | AllowedReads::CHANGE),
            post_execute: hook(self, 30, AllowedReads::EXECUTE_HOOK),
            replicate: self
                .maybe(Feature::Withholding, 40, |this| {
                    this.random.pick(&[Replicate::Owner, Replicate::Owner, Replicate::None])
                })
                .unwrap_or_default(),
            data: Data::default(),
        };
        if (meta || self.swarm.has(Feature::Absorb)) && self.random.chance(60) {
            attribute.post_execute.splice(0..0, self.damage_hook(index));
        }
        if self.uses(Feature::Executions, 25) {
            // Only a hook can show that an execution added a tag (SPEC-7).
            let is_tagged = Term::SpecHas(Query::Tag(self.tag()));
            attribute.post_execute.push(Action::Notify("Note".into(), is_tagged.into()).into());
        }
        attribute
    }

    fn bound(&mut self, place: AllowedReads, usual: [f32; 5]) -> Formula {
        match self.random.below(5) {
            0 | 1 => self.random.pick(&usual).into(),
            2 | 3 => self.read(place, false),
            _ => self.formula(place),
        }
    }

    /// Generates a `pre_change` or `pre_base_change` formula, which usually depends on `value`.
    fn filter(&mut self, place: AllowedReads) -> Formula {
        let value = Term::Given(Given::Value).into();
        let other = self.formula(place | AllowedReads::VALUE);
        match self.random.below(6) {
            0 => call(Function::Min, [value, other]),
            1 => call(Function::Max, [value, other]),
            2 => call(Function::Round, [value]),
            3 => binary(Operator::Add, value, other),
            4 => binary(Operator::Multiply, value, self.factor().into()),
            _ => other,
        }
    }

    /// Generates a typical `post_execute`: subtract the damage from an attribute, perhaps after a shield absorbs some.
    fn damage_hook(&mut self, index: usize) -> Script {
        let own = Read { who: None, attribute: self.attribute_name(index), base: false, snapshot: false };
        let mut amount = self.random.pick(&[Term::Read(own), Term::Given(Given::Magnitude)]).into();
        let mut script = Script::new();
        if self.uses(Feature::Absorb, 80) {
            let absorbed = call(Function::Abs, [amount]);
            script.push(Action::Absorb(Some("rest".into()), self.attribute(), absorbed).into());
            amount = Term::Variable("rest".into()).into();
        }
        script.push(Action::Assign(self.attribute(), Assignment::Subtract, amount).into());
        script
    }

    pub(super) fn level_tables(&mut self) {
        for group in ["Default", "Elite"] {
            if !self.uses(Feature::Levels, 60) {
                continue;
            }
            let mut rows = self.rows(|this| this.some(3, 65, Self::base_value));
            for (name, _) in &mut rows {
                let declared = self.attributes.iter().find(|declared| declared.name == *name);
                name.set = declared.map(|declared| self.rules.attribute_sets[declared.at.0].name.clone());
            }
            self.rules.levels.push(LevelGroup { name: group.into(), rows, ignore_case: self.random.chance(50) });
        }
    }

    /// Values for some attributes, each at most once, in any order.
    pub(super) fn rows<T>(&mut self, mut make: impl FnMut(&mut Self) -> T) -> Vec<(AttributeName, T)> {
        let mut rows: Vec<(AttributeName, T)> = Vec::new();
        for (name, value) in self.some(4, 60, |this| (this.attribute(), make(this))) {
            if rows.iter().all(|(other, _)| *other != name) {
                rows.push((name, value));
            }
        }
        rows
    }
}
