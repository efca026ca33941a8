//! Reads an attribute for a formula: live, from a snapshot, or contextually (SPEC-3, SPEC-4).

use super::{FormulaEvaluator, FormulaScope};
use crate::aggregation::aggregate;
use crate::attributes::AttributeValue;
use crate::numbers::clamp;
use crate::tags::passes;
use gas_schema::{Modifier, Read, Side, Who};

impl FormulaEvaluator<'_> {
    pub(super) fn attribute(&mut self, read: &Read, scope: &FormulaScope<'_>) -> f32 {
        let Some(attribute) = self.rules.attribute(&read.attribute) else { return 0.0 };
        let side = if read.who == Some(Who::Source) { Side::Source } else { Side::Target };
        let (value, frozen) = match scope.applied.filter(|_| read.snapshot) {
            Some(applied) => {
                let taken = match side {
                    Side::Source => &applied.spec.source_snapshots,
                    Side::Target => &applied.target_snapshots,
                };
                (taken.values.iter().find(|(held, _)| *held == attribute).map(|(_, value)| value), taken.frozen)
            }
            None => {
                let actor = read.who.as_ref().map_or(scope.default_actor, |who| scope.actor(who));
                if self.world.is_attribute_unknown(self.rules, actor, attribute) {
                    return self.unknown_read();
                }
                (self.world[actor].value(attribute), self.world.reads_as_frozen(actor))
            }
        };
        match value {
            // ATTR-6: an attribute that the actor lacks reads as 0.
            None => 0.0,
            Some(value) if read.base => value.base,
            Some(value) if scope.contextual => self.contextual(attribute, value, frozen, side, scope),
            Some(value) => value.current,
        }
    }

    /// SPEC-4: a read in an execution aggregates afresh if the attribute has conditional or scoped modifiers.
    fn contextual(
        &mut self,
        attribute: usize,
        value: &AttributeValue,
        frozen: bool,
        side: Side,
        scope: &FormulaScope<'_>,
    ) -> f32 {
        let (rules, world) = (self.rules, self.world);
        let declared = &rules.attributes[attribute];
        // NET-7: a read of a frozen actor starts from the current value, with no lasting modifiers.
        let (input, lasting) = if frozen { (value.current, &[][..]) } else { (value.base, &value.modifiers[..]) };
        let lasting = lasting.iter().map(|lasting| (lasting.rule(rules), lasting.counts));
        let scoped = (scope.execution.iter().flat_map(|execution| &execution.scoped))
            .filter(|(of, modifier)| *of == side && declared.is_called(&modifier.attribute))
            .map(|(_, modifier)| modifier);
        let is_conditional = |modifier: &Modifier| modifier.source_tags.is_some() || modifier.target_tags.is_some();
        if !lasting.clone().any(|(modifier, _)| is_conditional(modifier)) && scoped.clone().next().is_none() {
            return value.current;
        }
        let applies = |modifier: &Modifier| {
            passes(&modifier.source_tags, &scope.source_tags())
                && passes(&modifier.target_tags, &world[scope.target].tags(rules))
        };
        let mut counted: Vec<_> = lasting.filter(|(modifier, _)| applies(modifier)).collect();
        for modifier in scoped.filter(|modifier| applies(modifier)) {
            counted.push((modifier, self.formula(&modifier.magnitude, &FormulaScope { contextual: false, ..*scope })));
        }
        clamp(aggregate(&world.non_finite, &declared.rule, input, &counted), value.min, value.max)
    }
}
