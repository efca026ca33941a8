//! game_stat has a base and ordered modifiers, each of which lasts as long as its handle. It has no time or stacking.

use game_stat::prelude::{Stat, StatModifier, StatModifierHandle};
use gas_harness::conform::{Apply, Capability, Declaration, Engine, Operation, Refused, Remove, Rules};
use std::collections::BTreeMap;

#[derive(Default)]
pub struct GameStat {
    rules: Rules,
    /// Each stat by its actor and its attribute.
    stats: BTreeMap<(String, String), Stat<4>>,
    handles: BTreeMap<u32, Vec<StatModifierHandle>>,
}

impl GameStat {
    fn stat(&mut self, actor: &str, attribute: &str) -> &mut Stat<4> {
        self.stats.entry((actor.into(), attribute.into())).or_default()
    }
}

impl Engine for GameStat {
    fn declaration(&self) -> Declaration {
        use Capability::*;
        let mut declaration = Declaration::new([Infinite, Add, Multiply, Compound, AddFinal, Channels, SetBase, Bases]);
        // Each `PercentAdd` is documented to increase the value by its share, and so multiplies the others.
        declaration.dialect.percentages_compound = true;
        declaration
    }

    fn define(&mut self, rules: &Rules) {
        *self = Self { rules: rules.clone(), ..Self::default() };
        for actor in &rules.actors {
            rules.attributes.iter().for_each(|it| *self.stat(actor, &it.name) = Stat::new(it.base));
        }
    }

    fn apply(&mut self, apply: &Apply) -> Result<(), Refused> {
        for modifier in self.rules.effect(&apply.effect).modifiers.clone() {
            let magnitude = modifier.magnitude.number().unwrap_or_default();
            let (own, order) = match modifier.operation {
                Operation::Multiply => (StatModifier::PercentAdd(magnitude - 1.0), 1),
                Operation::Compound => (StatModifier::PercentMultiply(magnitude), 2),
                Operation::AddFinal => (StatModifier::Flat(magnitude), 3),
                _ => (StatModifier::Flat(magnitude), 0),
            };
            let stat = self.stat(&apply.target, &modifier.attribute);
            let handle = match 4 * i32::from(modifier.channel) + order {
                0..=2 => stat.add_modifier(own),
                order => stat.add_modifier_with_order(own, order),
            };
            self.handles.entry(apply.handle).or_default().push(handle);
        }
        Ok(())
    }

    fn remove(&mut self, remove: &Remove) {
        self.handles.remove(&remove.handle);
    }

    fn set_base(&mut self, actor: &str, attribute: &str, value: f32) {
        self.stat(actor, attribute).base_value = value;
    }

    fn current(&self, actor: &str, attribute: &str) -> f32 {
        self.stats[&(actor.into(), attribute.into())].value()
    }

    fn base(&self, actor: &str, attribute: &str) -> f32 {
        self.stats[&(actor.into(), attribute.into())].base_value
    }
}
