//! Explains how an attribute's current value follows from its base, modifiers and bounds.

use super::World;
use crate::id::*;
use crate::rules::Rules;
use crate::sim::{Contribution, EvalSideEffects, aggregate, strongest_reductions};
use crate::state::{ActorData, LastingModifier, NetRole, SlotState};
use gas_schema::{Decimal, Operation, Overrides, Reductions};
use std::fmt::Write;

/// The steps from an attribute's base to its current value (ATTR-1).
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Explanation {
    /// The stored value.
    pub base: f32,
    /// Its lasting modifiers, by channel and then in AGG-1's order.
    pub modifiers: Vec<ExplainedModifier>,
    /// The base with the modifiers applied, before `pre_change` and the bounds.
    pub aggregated: f32,
    /// The lower bound, if the rules give one.
    pub min: Option<f32>,
    /// The upper bound, if the rules give one.
    pub max: Option<f32>,
    /// The current value.
    pub current: f32,
}

/// One lasting modifier of an attribute.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ExplainedModifier {
    /// The effect that has it.
    pub effect: super::ActiveEffect,
    /// How the modifier combines with the value.
    pub operation: Operation,
    /// Its channel.
    pub channel: u8,
    /// Its magnitude, after stacks and what is spent. That of an effect that is off may be out of date.
    pub magnitude: f32,
    /// Whether the modifier counts for the current value.
    pub standing: Standing,
}

/// Whether a modifier counts for the current value, and if not why.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Standing {
    /// The modifier counts.
    Counts,
    /// Its effect is off (FX-4).
    Off,
    /// Only executions whose tags pass its queries see it (AGG-6).
    Conditional,
    /// An override in its channel wins (AGG-3).
    Overridden,
    /// A stronger reduction counts in its place (AGG-5).
    Weaker,
}

impl World {
    fn can_explain(&self, data: &ActorData, attribute: AttributeId) -> bool {
        let rules = self.rules.compiled();
        let is_known = |modifier: &LastingModifier| {
            let Some((def, place)) =
                rules.modifier(modifier).filter(|def| def.live).zip(data.effect_place(modifier.serial))
            else {
                return true;
            };
            let mut side_effects = EvalSideEffects::default();
            self.reader().magnitude(data.id, &data.effects[place], def, &mut side_effects);
            // NET-13: an update leaves out live magnitudes, and only those of a simulated actor are computed again.
            !side_effects.unknown && data.life == SlotState::Simulated
        };
        let is_whole =
            self.state.role == NetRole::Authority || matches!(data.life, SlotState::Simulated | SlotState::Frozen);
        is_whole
            && (!self.state.is_partial(rules) || data.modifiers[data.modifier_range(attribute)].iter().all(is_known))
    }

    /// How an attribute's current value comes about, if the actor has it. A view gives `None` if it is not told
    /// all that the value depends on.
    pub fn explain(&self, actor: Actor, attribute: AttributeId) -> Option<Explanation> {
        let data = self
            .state
            .get(actor)
            .filter(|data| self.has_attribute(actor, attribute) && self.can_explain(data, attribute))?;
        let (def, values) = (self.rules.compiled().attribute(attribute), data.attribute(attribute));
        let mut all = data.modifiers[data.modifier_range(attribute)].to_vec();
        all.sort_by_key(|modifier| modifier.channel);
        let mut modifiers = Vec::new();
        for channel in all.chunk_by(|a, b| a.channel == b.channel) {
            let counted = channel.iter().enumerate().filter(|(_, modifier)| modifier.in_current);
            let mut overrides = counted.clone().filter(|(_, modifier)| modifier.operation == Operation::Override);
            let winner = if def.overrides == Overrides::Newest { overrides.next_back() } else { overrides.next() };
            let strongest = strongest_reductions(counted.map(|(place, modifier)| (place, Contribution::of(modifier))));
            for (place, modifier) in channel.iter().enumerate() {
                let is_weaker = Contribution::of(modifier).reduction().is_some() && !strongest.contains(&place);
                let standing = match winner {
                    _ if !modifier.on => Standing::Off,
                    _ if !modifier.in_current => Standing::Conditional,
                    Some((winner, _)) if winner != place => Standing::Overridden,
                    _ if def.reductions == Reductions::Strongest && is_weaker => Standing::Weaker,
                    _ => Standing::Counts,
                };
                let (operation, channel, magnitude) = (modifier.operation, modifier.channel, modifier.remaining());
                let effect = data.effect_place(modifier.serial).map(|place| self.describe(actor, &data.effects[place]));
                modifiers.extend(effect.map(|effect| ExplainedModifier {
                    effect,
                    operation,
                    channel,
                    magnitude,
                    standing,
                }));
            }
        }
        let counted = all.iter().filter(|modifier| modifier.in_current).map(Contribution::of);
        Some(Explanation {
            base: values.base,
            modifiers,
            aggregated: aggregate(values.base, counted, def, &mut false),
            min: def.min.as_ref().map(|_| values.min),
            max: def.max.as_ref().map(|_| values.max),
            current: values.current,
        })
    }
}

impl Explanation {
    /// One line for each step, for a tooltip or a log. `name` gives what the host calls an actor.
    pub fn describe(&self, rules: &Rules, name: impl Fn(Actor) -> String) -> String {
        let mut lines = vec![format!("base {}", Decimal(self.base))];
        for ExplainedModifier { effect, operation, channel, magnitude, standing } in &self.modifiers {
            let mut line = format!("{operation} {} by {}", Decimal(*magnitude), rules.name(effect.effect));
            if effect.stacks > 1 {
                write!(line, " x{}", effect.stacks).unwrap_or(());
            }
            write!(line, " from {}", name(effect.source)).unwrap_or(());
            if *channel != 0 {
                write!(line, ", channel {channel}").unwrap_or(());
            }
            line += match standing {
                Standing::Counts => "",
                Standing::Off => " (not counted: the effect is off)",
                Standing::Conditional => " (not counted: only for executions with its tags)",
                Standing::Overridden => " (not counted: overridden)",
                Standing::Weaker => " (not counted: a stronger reduction is)",
            };
            lines.push(line);
        }
        if self.aggregated != self.current {
            lines.push(format!("before pre_change and the bounds {}", Decimal(self.aggregated)));
        }
        let bounds = [("min", self.min), ("max", self.max)];
        lines.extend(bounds.into_iter().filter_map(|(bound, value)| Some(format!("{bound} {}", Decimal(value?)))));
        lines.push(format!("current {}", Decimal(self.current)));
        lines.join("\n")
    }
}
