//! bevy_gauge has attributes that are expressions of parts, and keeps them up to date through a graph. It has no time.

use bevy_app::App;
use bevy_ecs::prelude::{Entity, World};
use bevy_ecs::system::SystemState;
use bevy_gauge::prelude::{AttributeQueries, Attributes, AttributesMut, AttributesPlugin, Expr, Modifier, ReduceFn};
use gas_harness::conform::{
    Apply, Capability, Declaration, Engine, Formula, Operation, Operator, Refused, Remove, Rules, Side,
};
use std::collections::BTreeMap;

const PARTS: [(&str, ReduceFn); 5] = [
    ("base", ReduceFn::Sum),
    ("added", ReduceFn::Sum),
    ("increased", ReduceFn::Sum),
    ("more", ReduceFn::Product),
    ("final", ReduceFn::Sum),
];

#[derive(Default)]
pub struct Gauge {
    world: World,
    rules: Rules,
    actors: BTreeMap<String, Entity>,
    /// The part and the modifier that each application added.
    handles: BTreeMap<u32, Vec<(String, Modifier)>>,
}

impl Gauge {
    fn edit(&mut self, edit: impl FnOnce(&mut AttributesMut)) {
        edit(&mut SystemState::<AttributesMut>::new(&mut self.world).get_mut(&mut self.world).unwrap());
    }

    /// A formula as an expression. Each actor is a source of every other, under its own name.
    fn expression(&self, formula: &Formula, apply: Option<&Apply>) -> String {
        match (formula, apply) {
            (Formula::Read { attribute, of, snapshot: true, .. }, Some(apply)) => {
                format!(
                    "({:?})",
                    self.current(if *of == Side::Source { &apply.source } else { &apply.target }, attribute)
                )
            }
            (Formula::Read { attribute, of: Side::Source, .. }, Some(apply)) if apply.source != apply.target => {
                format!("{attribute}@{}", apply.source)
            }
            (Formula::Read { attribute, .. }, _) => attribute.clone(),
            (Formula::Binary { operator, operands, .. }, _) => {
                let [a, b] = operands.each_ref().map(|operand| self.expression(operand, apply));
                match operator {
                    Operator::Add => format!("({a} + {b})"),
                    Operator::Subtract => format!("({a} - {b})"),
                    Operator::Multiply => format!("({a} * {b})"),
                    Operator::Divide => format!("({a} / {b})"),
                    Operator::Min => format!("min({a}, {b})"),
                    _ => format!("max({a}, {b})"),
                }
            }
            (constant, _) => format!("({:?})", constant.number().unwrap()),
        }
    }
}

impl Engine for Gauge {
    fn declaration(&self) -> Declaration {
        use Capability::*;
        let mut declaration = Declaration::new([
            Instant,
            Infinite,
            Add,
            Multiply,
            Compound,
            AddFinal,
            Bounds,
            DerivedBounds,
            Derived,
            Snapshots,
            SourceAttributes,
            SetBase,
            Bases,
        ]);
        // A bound is part of the attribute's expression, which never writes back to the base.
        declaration.dialect.bounds_leave_base = true;
        declaration
    }

    fn define(&mut self, rules: &Rules) {
        let world = std::mem::take(App::new().add_plugins(AttributesPlugin).world_mut());
        *self = Self { world, rules: rules.clone(), ..Self::default() };
        self.actors =
            rules.actors.iter().map(|name| (name.clone(), self.world.spawn(Attributes::new()).id())).collect();
        for (&entity, attribute) in
            self.actors.clone().values().flat_map(|it| rules.attributes.iter().map(move |each| (it, each)))
        {
            let mut total = "(base + added) * (1 + increased) * more + final".to_owned();
            for (function, bound) in [("min", &attribute.max), ("max", &attribute.min)] {
                total =
                    bound.iter().fold(total, |total, it| format!("{function}({total}, {})", self.expression(it, None)));
            }
            self.edit(|all| {
                all.complex_attribute(entity, &attribute.name, &PARTS, &total).unwrap();
                all.set_base(entity, &format!("{}.base", attribute.name), attribute.base);
            });
        }
        for (name, source) in self.actors.clone() {
            for entity in self.actors.clone().into_values().filter(|entity| *entity != source) {
                self.edit(|all| all.register_source(entity, &name, source));
            }
        }
    }

    fn apply(&mut self, apply: &Apply) -> Result<(), Refused> {
        let (effect, entity) = (self.rules.effect(&apply.effect).clone(), self.actors[&apply.target]);
        let compile = |text: &str| Expr::compile(text, None).unwrap();
        let magnitudes: Vec<_> =
            effect.modifiers.iter().map(|it| self.expression(&it.magnitude, Some(apply))).collect();
        if effect.is_instant() {
            let (mut values, roles) = (Vec::new(), [(apply.source.as_str(), self.actors[&apply.source])]);
            self.edit(|all| {
                values.extend(magnitudes.iter().map(|it| all.evaluate_expr_with_roles(&compile(it), entity, &roles)))
            });
            for (modifier, value) in effect.modifiers.iter().zip(values) {
                let (base, scales) =
                    (self.base(&apply.target, &modifier.attribute), [Operation::Multiply, Operation::Compound]);
                let new = if scales.contains(&modifier.operation) { base * value } else { base + value };
                self.set_base(&apply.target, &modifier.attribute, new);
            }
            return Ok(());
        }
        for (modifier, magnitude) in effect.modifiers.iter().zip(magnitudes) {
            let (part, offset) = match modifier.operation {
                Operation::Multiply => ("increased", 1.0),
                Operation::Compound => ("more", 1.0),
                Operation::AddFinal => ("final", 0.0),
                _ => ("added", 0.0),
            };
            let flat = modifier.magnitude.number().map(|number| Modifier::Flat(number - offset));
            let own = flat.unwrap_or_else(|| Modifier::Expr(compile(&format!("{magnitude} - {offset:?}"))));
            let part = format!("{}.{part}", modifier.attribute);
            self.edit(|all| all.add_modifier(entity, &part, own.clone()));
            self.handles.entry(apply.handle).or_default().push((part, own));
        }
        Ok(())
    }

    fn remove(&mut self, remove: &Remove) {
        let (entity, added) = (self.actors[&remove.target], self.handles.remove(&remove.handle).unwrap_or_default());
        self.edit(|all| added.iter().for_each(|(part, modifier)| all.remove_modifier(entity, part, modifier)));
    }

    fn set_base(&mut self, actor: &str, attribute: &str, value: f32) {
        let entity = self.actors[actor];
        self.edit(|all| all.set_base(entity, &format!("{attribute}.base"), value));
    }

    fn current(&self, actor: &str, attribute: &str) -> f32 {
        self.world.get::<Attributes>(self.actors[actor]).unwrap().value(attribute)
    }

    fn base(&self, actor: &str, attribute: &str) -> f32 {
        self.current(actor, &format!("{attribute}.base"))
    }
}
