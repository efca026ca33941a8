//! Tests native callbacks (NUM-5) from Rust, because a scenario file cannot define one.

use gas_core::Rules;
use gas_harness::run::{Options, play};
use gas_oracle::Oracle;
use gas_schema::{Native, Next, ReadId, RuleSet, Scenario};

#[track_caller]
fn assert_passes(native: Native, scenario: &str) {
    let mut scenario: Scenario = scenario.parse().unwrap_or_else(|error| panic!("{error}"));
    scenario.rules.natives.push(native);
    let played = play(&scenario, &Options::default()).unwrap();
    assert!(played.passes(), "{:?}\n{:?}", played.unmet, played.findings);
}

#[test]
fn num_5_a_formula_reads_only_what_it_declares() {
    let mut native = Native::builder("Scale");
    let scaled = native.read_with(&["x", "missing"], "snapshot(source.Power) * x + missing + caller(N)");
    let native = native.formula(move |reads| reads.read_with(scaled, &[3.0]) + reads.read(ReadId(7))).unwrap();
    assert_passes(
        native,
        "
[attributes.Stats]
Power = 10
Taken = 0
[effects.Hit]
modifiers = [{ attribute = 'Taken', add = 'native(Scale)' }]
---
spawn a
apply Hit to a
expect refused missing-input
spec hit Hit from a N=1
set a.Power 50
apply hit to a
expect a.Taken == 31
",
    );
}

#[test]
fn num_5_declared_reads_count_for_cycles() {
    let mut native = Native::builder("Unread");
    native.read("Health");
    let mut rules: RuleSet = "[attributes.Stats]\nHealth = { max = 'native(Unread)' }".parse().unwrap();
    rules.natives.push(native.formula(|_| 1.0).unwrap());
    assert!(Oracle::new(&rules, 0).is_err_and(|invalid| invalid.is_cycle()));
    assert!(Rules::new(&rules).is_err());
}

#[test]
fn num_5_actions_after_a_stop_do_nothing() {
    let mut native = Native::builder("Hook");
    let (add, stop) = (native.action(&["x"], "Count += x + 1"), native.action(&[], "stop"));
    let native = native.script(move |acts| {
        acts.act(add, &[f32::NAN]);
        acts.act(stop, &[]);
        acts.act(add, &[10.0]);
        Next::Done
    });
    assert_passes(
        native.unwrap(),
        "
[attributes.Stats]
Count = 0
Trigger = { post_base_change = 'native(Hook); Count += 100' }
---
spawn a
set a.Trigger 1
expect a.Count == 1
",
    );
}

#[test]
fn num_5_an_ability_is_called_again_with_its_memory_and_the_place() {
    let mut native = Native::builder("Combo");
    let (note, wait) = (native.action(&["x"], "apply(Note, source, level = x)"), native.wait(&["t"], "time(t), press"));
    let native = native.script(move |acts| {
        acts.memory()[0] += 1.0;
        let calls = acts.memory()[0];
        if let Some((_, 0)) = acts.woken() {
            acts.act(note, &[calls]);
            return Next::Done;
        }
        Next::Wait(wait, calls)
    });
    assert_passes(
        native.unwrap(),
        "
[attributes.Stats]
Calls = 0
[effects.Note]
modifiers = [{ attribute = 'Calls', override = 'level' }]
[abilities.Combo]
script = 'native(Combo); notify(Done)'
---
spawn a
grant a Combo input=Input.Fire
press a Input.Fire
press a Input.Fire
wait 1.999
expect running(a, Combo) == 1
wait 0.001
expect a.Calls == 3 and notified(a, Done) == 1
",
    );
}

#[test]
fn num_5_a_wait_that_does_not_wait_is_paid_for() {
    let mut native = Native::builder("Spin");
    let (note, wait) = (native.action(&[], "notify(Called)"), native.wait(&[], "release"));
    let native = native.script(move |acts| {
        acts.act(note, &[]);
        Next::Wait(wait, 0.0)
    });
    assert_passes(
        native.unwrap(),
        "
[settings]
budget = 5
[abilities.Spin]
script = 'native(Spin)'
---
spawn a
grant a Spin
activate a Spin
expect warning runaway
expect notified(a, Called) == 6 and running(a, Spin) == 0
",
    );
}

#[test]
fn num_5_a_callback_cannot_use_another_even_where_it_never_would() {
    let inner = Native::builder("Inner").formula(|_| 1.0).unwrap();
    let mut outer = Native::builder("Outer");
    outer.wait(&[], "time(native(Inner))");
    let mut rules: RuleSet = "[attributes.Stats]\nHealth = { post_change = 'native(Outer)' }".parse().unwrap();
    rules.natives = vec![inner, outer.script(|_| Next::Done).unwrap()];
    let unused = RuleSet { attribute_sets: Vec::new(), ..rules.clone() };
    for rules in [rules, unused] {
        assert!(Rules::new(&rules).is_err() && Oracle::new(&rules, 0).is_err());
    }
}
