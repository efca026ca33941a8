//! Picks the levels, caller values and other numbers that steps carry.

use super::picker::StepPicker;
use crate::index::{Callers, Need};
use gas_schema::{AttributeState, Inputs, Name};

/// The range of an event's magnitude, which is also the default for caller values.
const USUAL_RANGE: (f32, f32) = (0.0, 100.0);
const TYPED: [f32; 14] = [1.0, 0.0, 2.0, 3.0, 5.0, 10.0, 50.0, 100.0, 0.5, 0.25, 1.5, 0.1, -1.0, -10.0];
const EDGES: [f32; 10] =
    [f32::MAX, f32::MIN, f32::MIN_POSITIVE, 1e-45, 1e-8, -1e-8, 16_777_216.0, 1e20, 0.999_999_94, 0.000_5];

impl StepPicker<'_, '_, '_> {
    /// Mostly what a designer would type, and sometimes an edge of `f32`.
    fn any_number(&mut self) -> f32 {
        if self.is_uniform() {
            return self.random.between(0, 20_000) as f32 / 100.0 - 100.0;
        }
        match self.random.below(32) {
            0..22 => self.random.of(TYPED),
            22..29 => self.random.pick(&self.chooser.numbers).copied().unwrap_or(1.0),
            29 | 30 => self.random.of(EDGES),
            _ => self.random.bits(),
        }
    }

    /// An end of the range, a number that the rules compare with, or a round one between.
    fn within(&mut self, (low, high): (f32, f32)) -> f32 {
        if low >= high {
            return low;
        }
        let is_inside = |number: &f32| (low..=high).contains(number);
        let kind = if self.is_uniform() { 7 } else { self.random.below(8) };
        let number = match kind {
            0 => low,
            1 | 2 => high,
            3 | 4 => {
                let inside: Vec<f32> = self.chooser.numbers.iter().copied().filter(is_inside).collect();
                self.random.pick(&inside).map_or(low, |number| number + self.random.of([0.0, 0.0, 1.0, -1.0]))
            }
            _ => {
                let (low, width) = (f64::from(low), f64::from(high) - f64::from(low));
                let exact = low + width * self.random.between(0, 1000) as f64 / 1000.0;
                let grain = if width >= 4.0 && !self.random.one_in(8) { 1.0 } else { 100.0 };
                ((exact * grain).round() / grain) as f32
            }
        };
        Some(number + 0.0).filter(is_inside).unwrap_or(low)
    }

    pub fn level(&mut self) -> f32 {
        if self.is_host() {
            let (low, high) = self.chooser.rules.check.levels.unwrap_or((1.0, 1.0));
            let level = self.within((low, high));
            let has_whole_ends = low.fract() == 0.0 && high.fract() == 0.0;
            return if has_whole_ends { level.round() + 0.0 } else { level };
        }
        if self.random.one_in(16) { self.any_number() } else { self.random.of([1.0, 1.0, 1.0, 2.0, 3.0]) }
    }

    pub fn magnitude(&mut self) -> f32 {
        if self.is_host() { self.within(USUAL_RANGE) } else { self.any_number() }
    }

    /// What to write to a base. A host stays near the values that the attribute has in play.
    pub fn base_for(&mut self, attribute: &AttributeState) -> f32 {
        if !self.is_uniform() && self.random.one_in(3) {
            let edge = self.random.of([attribute.min, attribute.max, Some(attribute.current), Some(attribute.base)]);
            let edge = edge.unwrap_or(0.0);
            return if edge >= 1.0 { edge + self.random.of([0.0, 1.0, -1.0]) } else { edge };
        }
        if !self.is_host() {
            return self.any_number();
        }
        let declared = self.chooser.rules.attribute_sets.iter().flat_map(|set| &set.attributes);
        let declared = declared.filter(|each| each.name == attribute.name.name).map(|each| each.base).next();
        let doubled = declared.map(|base| base * 2.0).filter(|base| base.is_finite()).unwrap_or(0.0);
        let low = attribute.min.unwrap_or(if doubled < 0.0 { doubled } else { 0.0 });
        self.within((low, attribute.max.unwrap_or(if doubled > USUAL_RANGE.1 { doubled } else { USUAL_RANGE.1 })))
    }

    /// Caller values, extra tags and context for a spec, an activation or an event.
    pub fn inputs(&mut self, wanted: &Callers) -> Inputs {
        let mut inputs = Inputs::default();
        for (name, need) in wanted {
            let is_left_out = match need {
                Need::Optional => self.random.one_in(2),
                _ => !self.is_host() && self.random.one_in(16),
            };
            if !is_left_out {
                inputs.callers.push((name.clone(), self.caller(name)));
            }
        }
        let tags = &self.chooser.allowed.extra_tags;
        while inputs.tags.len() < tags.len() && self.random.one_in(self.style.tagging) {
            let unused = tags.iter().filter(|tag| !inputs.tags.contains(tag));
            let tag = self.favoured(unused, |tag| tag.as_str(), |_| 1);
            inputs.tags.extend(tag.cloned());
        }
        if !self.is_host() && self.random.one_in(8) {
            inputs.causer = self.token();
            inputs.hit = self.token();
            let unasked = self.random.pick(&self.chooser.callers).filter(|name| !wanted.contains_key(name));
            inputs.callers.extend(unasked.map(|name| (name.clone(), self.any_number())));
        }
        inputs
    }

    fn caller(&mut self, name: &Name) -> f32 {
        if !self.is_host() {
            return self.any_number();
        }
        self.within(self.chooser.rules.check.caller_range(name))
    }

    /// A causer, hit or source object, which rules carry and never read.
    pub fn token(&mut self) -> Option<Name> {
        if self.is_host() { None } else { self.random.of([None, None, Some("Sword"), Some("Bow")]).map(Name::from) }
    }
}
