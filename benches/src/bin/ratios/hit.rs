//! The shooter's RifleHit: an execution, a meta attribute and hooks, as scripts and as native callbacks.

use crate::contest::Contest;
use gas_core::schema::{Action, RuleSet, Term};
use gas_core::{Listen, Native, Next, Rules, World};
use std::time::Duration;

const SHOOTER: &str = include_str!("../../../../tests/cases/games/lyra.toml");

fn shot() -> Native {
    let mut native = Native::builder("Shot");
    let [ours, theirs, same] = ["source.Team", "target.Team", "source == target"].map(|read| native.read(read));
    let [distance, weak_spot, damage] =
        ["caller(Distance)", "has(spec, Zone.WeakSpot)", "snapshot(source.BaseDamage)"].map(|read| native.read(read));
    let output = native.action(&["done"], "output(Damage, add, done)");
    let body = native.script(move |shot| {
        if shot.read(ours) == shot.read(theirs) && shot.read(same) == 0.0 {
            return Next::Done;
        }
        let falloff = match shot.read(distance) {
            ..20.0 => 1.0,
            metres @ ..40.0 => 1.0 - 0.5 * ((metres - 20.0) / 20.0),
            _ => 0.5,
        };
        let done = shot.read(damage) * falloff * if shot.read(weak_spot) != 0.0 { 2.0 } else { 1.0 };
        if done > 0.0 {
            shot.act(output, &[done]);
        }
        Next::Done
    });
    body.unwrap()
}

fn vulnerable() -> Native {
    let mut native = Native::builder("Vulnerable");
    let self_destruct = native.read("has(spec, Damage.SelfDestruct)");
    let immune = native.read("has(target, Gameplay.DamageImmunity | Cheat.GodMode)");
    native.formula(move |hook| f32::from(hook.read(self_destruct) != 0.0 || hook.read(immune) == 0.0)).unwrap()
}

fn take_damage() -> Native {
    let mut native = Native::builder("TakeDamage");
    let health = native.read("Health");
    let hurt = native.action(&[], "Health -= Damage; notify(Damaged, Damage)");
    let die = native.action(&[], "notify(OutOfHealth, Damage); event(Event.Death, target, Damage)");
    let body = native.script(move |hook| {
        let before = hook.read(health);
        hook.act(hurt, &[]);
        if before > 0.0 && hook.read(health) <= 0.0 {
            hook.act(die, &[]);
        }
        Next::Done
    });
    body.unwrap()
}

fn with_natives(mut rules: RuleSet) -> RuleSet {
    rules.natives = vec![shot(), vulnerable(), take_damage()];
    let shot = rules.executions.iter_mut().find(|(name, _)| name.as_str() == "Shot").unwrap();
    shot.1 = vec![Action::Native("Shot".into()).into()];
    let mut attributes = rules.attribute_sets.iter_mut().flat_map(|set| &mut set.attributes);
    let damage = attributes.find(|attribute| attribute.name.as_str() == "Damage").unwrap();
    damage.pre_execute = Some(Term::Native("Vulnerable".into()).into());
    damage.post_execute = vec![Action::Native("TakeDamage".into()).into()];
    rules
}

fn hits(rules: &RuleSet) -> impl FnMut() -> f32 + use<> {
    let rules = Rules::new(rules).unwrap();
    let [health, most, team] = ["Health", "MaxHealth", "Team"].map(|name| rules.attribute(name).unwrap());
    let (hit, distance) = (rules.effect("RifleHit").unwrap(), rules.caller("Distance").unwrap());
    let mut world = World::new(&rules, 0);
    world.listen(Listen::Nothing);
    let [ana, bo] = [(); 2].map(|()| world.spawn(rules.archetype("Soldier").unwrap()));
    world.advance(Duration::from_secs(3));
    world.set_base(bo, team, 1.0).unwrap();
    world.set_base(bo, most, 1e6).unwrap();
    move || {
        if world.current(bo, health) < 1e3 {
            world.set_base(bo, health, 1e6).unwrap();
        }
        world.apply(hit.from(ana).caller(distance, 30.0), bo).unwrap();
        let left = world.current(bo, health);
        assert!(left < 1e6, "the hit did no damage");
        left
    }
}

pub fn contest() -> Contest {
    let rules: RuleSet = SHOOTER.parse().unwrap();
    Contest::new(1).with("native callbacks", hits(&with_natives(rules.clone()))).with("scripts", hits(&rules))
}
