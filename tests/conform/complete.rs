//! An adapter with every capability, made of gas-core. It rebuilds rules from the structured data alone, so it shows
//! that the data holds all that the oracle plays by.

use gas_core::{Actor, EffectHandle, World};
use gas_harness::conform::*;
use gas_harness::testing::Suite;
use serde_json::{Value, json};
use std::{collections::BTreeMap, time::Duration};

#[derive(Default)]
pub struct Complete {
    /// Changes the JSON of the rules before they are loaded, to give the engine a dialect.
    pub alter: Option<fn(&mut Value)>,
    pub dialect: Dialect,
    world: Option<World>,
    actors: BTreeMap<String, Actor>,
    handles: BTreeMap<u32, EffectHandle>,
}

impl Complete {
    pub fn altered(alter: fn(&mut Value), dialect: Dialect) -> Self {
        Self { alter: Some(alter), dialect, ..Self::default() }
    }

    fn world(&self) -> &World {
        self.world.as_ref().unwrap()
    }

    fn parts(&mut self) -> (gas_core::Rules, &mut World) {
        (self.world().rules().clone(), self.world.as_mut().unwrap())
    }
}

fn formula(data: &Value, curves: &mut Value) -> Value {
    let mut inner = |data| formula(data, curves).as_str().unwrap().to_owned();
    Value::String(match data {
        Value::Number(number) => format!("({number})"),
        _ if data["attribute"].is_string() => {
            let of = if data["of"] == "source" { "source." } else { "" };
            let read = format!("{of}{}", data["attribute"].as_str().unwrap());
            if data["snapshot"] == true { format!("snapshot({read})") } else { read }
        }
        _ if data["operator"].is_string() => {
            let signs = json!({ "add": "+", "subtract": "-", "multiply": "*" });
            let sign = signs[data["operator"].as_str().unwrap()].as_str().unwrap();
            format!("({} {sign} {})", inner(&data["operands"][0]), inner(&data["operands"][1]))
        }
        _ if data["curve"].is_array() => {
            let input = inner(&data["input"]);
            curves["Only"] = json!({ "keys": data["curve"] });
            format!("curve(Only, {input})")
        }
        _ => data["caller"].as_str().map_or("level".into(), |name| format!("caller({name})")),
    })
}

fn query(data: &Value) -> Value {
    let tags = |key: &str, sign: &str| {
        data[key].as_array().unwrap().iter().map(|it| format!("{sign}{}", it.as_str().unwrap())).collect()
    };
    let parts: [Vec<String>; 2] = [tags("all", ""), tags("none", "!")];
    parts.concat().join(" & ").into()
}

/// The fields of a definition, in the form of a rule file.
fn fields(data: &Value, curves: &mut Value) -> Value {
    let mut table = json!({});
    for (key, value) in data.as_object().unwrap().iter().filter(|(_, value)| !value.is_null()) {
        table[key] = match key.as_str() {
            "name" | "custom" => continue,
            "infinite" => {
                table["duration"] = if value == true { "infinite".into() } else { table["duration"].take() };
                continue;
            }
            "execute_on_apply" if data["period"].is_null() => continue,
            "min" | "max" | "duration" | "period" => formula(value, curves),
            "require" | "ongoing" | "remove_when" | "removes" | "immunity" => query(value),
            "modifiers" => Value::from_iter(value.as_array().unwrap().iter().map(|it| {
                json!({ "attribute": it["attribute"], it["operation"].as_str().unwrap(): formula(&it["magnitude"], curves), "channel": it["channel"] })
            })),
            "script" => Vec::from_iter(value.as_array().unwrap().iter().map(|it| match it["statement"].as_str().unwrap() {
                "apply" => format!("apply({}, {})", it["effect"], it["to"]).replace('"', ""),
                "wait" => format!("wait({})", it["seconds"]),
                other => other.into(),
            }))
            .join(";")
            .into(),
            _ => value.clone(),
        };
    }
    table
}

fn toml(value: &Value) -> String {
    match value {
        Value::Object(table) => {
            let entries = table
                .iter()
                .filter(|(_, value)| !value.is_null())
                .map(|(key, value)| format!("{key} = {}", toml(value)));
            format!("{{ {} }}", Vec::from_iter(entries).join(", "))
        }
        Value::Array(items) => format!("[{}]", Vec::from_iter(items.iter().map(toml)).join(", ")),
        other => other.to_string(),
    }
}

impl Engine for Complete {
    fn declaration(&self) -> Declaration {
        let schema: Value = serde_json::from_str(&protocol_schema()).unwrap();
        let all = schema["$defs"]["Capability"]["oneOf"]
            .as_array()
            .unwrap()
            .iter()
            .map(|it| serde_json::from_value(it["const"].clone()).unwrap());
        let mut declaration = Declaration::new(all.filter(|it| *it != Capability::CustomCode));
        declaration.dialect = self.dialect.clone();
        declaration
    }

    fn define(&mut self, rules: &Rules) {
        let (data, mut curves) = (json!(rules), json!({}));
        let mut all = |key: &str| {
            Value::from_iter(
                data[key].as_array().unwrap().iter().map(|it| (it["name"].as_str().unwrap(), fields(it, &mut curves))),
            )
        };
        let mut file = json!({ "attributes": { "Stats": all("attributes") }, "effects": all("effects"), "abilities": all("abilities") });
        (file["curves"], file["settings"]) = (curves, json!({ "max_effects": 4096 }));
        self.alter.iter().for_each(|alter| alter(&mut file));
        let text: String =
            file.as_object().unwrap().iter().map(|(key, value)| format!("{key} = {}\n", toml(value))).collect();
        let loaded = gas_core::Rules::parse(&text).unwrap();
        let mut world = World::new(&loaded, 0);
        self.actors = rules.actors.iter().map(|name| (name.clone(), world.spawn_default())).collect();
        for (actor, ability) in
            self.actors.values().flat_map(|actor| rules.abilities.iter().map(move |it| (*actor, it)))
        {
            world.grant(actor, loaded.ability(&ability.name).unwrap()).unwrap();
        }
        (self.world, self.handles) = (Some(world), BTreeMap::new());
    }

    fn apply(&mut self, apply: &Apply) -> Result<(), Refused> {
        let (source, target) = (self.actors[&apply.source], self.actors[&apply.target]);
        let (rules, world) = self.parts();
        let spec = rules.effect(&apply.effect).unwrap().from(source).level(apply.level);
        let spec =
            apply.callers.iter().fold(spec, |spec, (name, value)| spec.caller(rules.caller(name).unwrap(), *value));
        let handle = world.apply(spec, target).map_err(|_| Refused)?;
        self.handles.extend(handle.map(|handle| (apply.handle, handle)));
        Ok(())
    }

    fn remove(&mut self, remove: &Remove) {
        let handle = self.handles[&remove.handle];
        let _ = self.parts().1.remove_stacks(handle, remove.stacks.unwrap_or(u32::MAX));
    }

    fn advance(&mut self, time: Duration) {
        self.parts().1.advance(time);
    }

    fn set_base(&mut self, actor: &str, attribute: &str, value: f32) {
        let (actor, (rules, world)) = (self.actors[actor], self.parts());
        world.set_base(actor, rules.attribute(attribute).unwrap(), value).unwrap();
    }

    fn change_tag(&mut self, actor: &str, tag: &str, change: i8) {
        let (actor, (rules, world)) = (self.actors[actor], self.parts());
        let sign = if change > 0 { gas_schema::Sign::Plus } else { gas_schema::Sign::Minus };
        world.change_tags(actor, &[(sign, rules.tag(tag).unwrap())]).unwrap();
    }

    fn activate(&mut self, activate: &Activate) -> Result<(), Refused> {
        let (actor, target, (rules, world)) =
            (self.actors[&activate.actor], self.actors[&activate.target], self.parts());
        world.activate(actor, rules.ability(&activate.ability).unwrap().at(target)).map_err(|_| Refused)
    }

    fn current(&self, actor: &str, attribute: &str) -> f32 {
        self.world().current(self.actors[actor], self.world().rules().attribute(attribute).unwrap())
    }

    fn base(&self, actor: &str, attribute: &str) -> f32 {
        self.world().base(self.actors[actor], self.world().rules().attribute(attribute).unwrap())
    }

    fn stacks(&self, actor: &str, effect: &str) -> u32 {
        let effect = self.world().rules().effect(effect).unwrap();
        self.world().effects(self.actors[actor]).filter(|it| it.effect == effect).map(|it| u32::from(it.stacks)).sum()
    }

    fn tags(&self, actor: &str) -> Vec<String> {
        self.world().inspect().actors[self.actors[actor].number() as usize]
            .tags
            .iter()
            .map(|it| it.tag.to_string())
            .collect()
    }
}

#[test]
fn an_engine_with_every_capability_conforms() {
    Suite::new().cases(1500).assert_conforms(Complete::default);
}

#[test]
fn own_rules_are_played_as_far_as_the_engine_has_declared() {
    let rules = gas_harness::run::load_rules("examples/arpg/rules.toml".as_ref()).unwrap().value;
    let own = format!(
        "{rules}\n[attributes.Extra]\nLuck = 1\n[effects.Charm]\nduration = 1\nmodifiers = [{{ attribute = 'Luck', add = 2 }}]"
    );
    let search = Conformance { rules: Some(&own.parse().unwrap()), plan: Default::default(), fail_fast: false };
    let report = search.run(|_| InProcess::new(&super::starter::adapter::Adapter::default), &mut |_| {}).unwrap();
    assert!(report.report.holds() && report.report.steps > 10_000);
    assert!(report.left_out.iter().any(|line| line.contains("needs `custom_code`")), "{:?}", report.left_out);
    assert!(!report.left_out.iter().any(|line| line.contains("Charm")));
}
