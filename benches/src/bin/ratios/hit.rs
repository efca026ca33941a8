//! The shooter's RifleHit: an execution, a meta attribute and hooks, as scripts and as native callbacks.

use crate::contest::Contest;
use gas_benches::games::{SHOOTER, rifle_hit};
use gas_core::schema::{Action, RuleSet, Term};
use gas_core::{Native, Next, Rules};
use std::hint::black_box;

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

/// The same hit by hand: the teams, the falloff, the immunity, the bounds and the test for death.
fn floor() -> impl FnMut() -> f32 {
    let (mut health, mut heard) = (100.0f32, Vec::new());
    move || {
        let (teams, distance, damage, is_weak_spot, is_immune) = black_box(([0, 1], 30.0f32, 20.0, false, false));
        health = if health < 1e3 { 1e6 } else { health };
        let falloff = 1.0 - 0.5 * ((distance - 20.0) / 20.0).clamp(0.0, 1.0);
        let done = damage * falloff * if is_weak_spot { 2.0 } else { 1.0 };
        if teams[0] != teams[1] && done > 0.0 && !is_immune {
            let old = std::mem::replace(&mut health, 0.0);
            health = (old - done).clamp(0.0, 1e6);
            heard.push((old, health, old > 0.0 && health <= 0.0));
        }
        black_box(&mut heard).clear();
        health
    }
}

pub fn contest() -> Contest {
    let rules: RuleSet = SHOOTER.parse().unwrap();
    let hits = |rules: &RuleSet| rifle_hit(&Rules::new(rules).unwrap());
    Contest::new(1)
        .with("gas-core", hits(&rules))
        .with("gas-core, native callbacks", hits(&with_natives(rules)))
        .with_released("hit")
        .with("floor", floor())
}
