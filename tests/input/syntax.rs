//! Tests how formulas, scripts, queries and steps are parsed and printed.

use super::{assert_refused, rules, scenario};
use gas_schema::{Command, Decimal, Formula, Global, Micros, Query, Scenario, Selector, Step, Term};
use gas_schema::{parse_script, print_script};

fn formula(text: &str) -> Formula {
    text.parse().unwrap()
}

#[test]
fn operators_bind_in_the_documented_order() {
    for (text, grouped) in [
        ("a or b and not c == d + e * -f", "a or (b and (not (c == (d + (e * (-f))))))"),
        ("a - b - c / d / e", "(a - b) - ((c / d) / e)"),
        ("not a and b", "(not a) and b"),
        ("-a * b<=c", "((-a) * b) <= c"),
        ("a-1", "a - (1)"),
        ("android or order", "(android) or (order)"),
        ("base(snapshot(source.S.X))", "snapshot(base(source.S.X))"),
        ("min(\n.5, # half\n1_000.,\n)", "min(0.5, 1e3)"),
    ] {
        assert_eq!(formula(text), formula(grouped), "{text}");
    }
    assert_ne!(formula("a - (b - c)"), formula("a - b - c"));
    assert_eq!("!A & B | =C.2 && D".parse::<Query>().unwrap(), "((!A) & B) | ((=C.2) & D)".parse().unwrap());
}

#[test]
fn formulas_print_as_they_are_best_written() {
    for text in [
        "a - (b - c) * -2 + -(2) - -(-a)",
        "not (a or b) and (not a) == b and (source == target) + 1",
        "'level' + level + source.level + 'Max Health' + S.'2nd' + 'it''s'",
        "has(target, !(A | B) & (C & D) & 'On Fire') + has(spec, =A.Two-Handed) + count(source, A)",
        "stacks(target, Burn) + stacks(target, (Burn)) + remaining(source, A.B)",
        "caller(Data.Damage, 1e-7) * curve(A.B, 3.4e38) + Bonus() + 'now'() + native(N) + before(random())",
    ] {
        assert_eq!(formula(text).to_string(), text);
    }
}

#[test]
fn numbers_are_rounded_once_and_print_back_to_the_same_bits() {
    // X is just above halfway between two `f32` values. Parsing it as `f64` first would round it down.
    let loaded = rules("[attributes.S]\nX = 1.00000005960464477539062500001\nY = 0x10").unwrap().value;
    let bases: Vec<f32> = loaded.attribute_sets[0].attributes.iter().map(|it| it.base).collect();
    assert_eq!(bases, [1.0 + f32::EPSILON, 16.0]);
    for number in
        (0..=u32::MAX).step_by(1_000_003).map(f32::from_bits).chain([-0.0, f32::MAX]).filter(|it| it.is_finite())
    {
        let text = Decimal(number).to_string();
        assert!(matches!(formula(&text).term, Term::Number(read) if read.to_bits() == number.to_bits()), "{text}");
        let read = rules(&format!("attributes.S.X = {text}")).unwrap().value.attribute_sets[0].attributes[0].base;
        assert_eq!(read.to_bits(), number.to_bits());
    }
}

#[test]
fn seconds_are_exact() {
    for (text, micros) in
        [("0.1", 100_000), ("1.000001000", 1_000_001), (".5", 500_000), ("2e3", 2_000_000_000), ("0e99", 0)]
    {
        assert_eq!(text.parse::<Micros>().unwrap(), Micros(micros));
    }
    assert_eq!(Micros(u64::MAX).to_string().parse::<Micros>().unwrap(), Micros(u64::MAX));
    for (text, cause) in [("0.0000001", "finer"), ("1e14", "more seconds"), ("-1", "0 or more"), ("2s", "not a number")]
    {
        assert_refused(text.parse::<Micros>(), cause);
    }
}

#[test]
fn scripts_may_be_laid_out_freely() {
    let free = "let min = 1 +\n 2;; # sum\nif min\n{ commit() }\nelse\n{ if 0 {} else { stop } }\nhold(E, source,\n+T,)\nnotify(N, 0)";
    assert_eq!(
        print_script(&parse_script(free).unwrap()),
        "let min = 1 + 2; if min { commit } else if 0 {} else { stop }; hold(E, +T); notify(N)"
    );
}

#[test]
fn every_statement_prints_back() {
    let text = "\
let left = absorb(Shield, 5)
absorb(S.Shield, left)
Health -= left
output(Health, add_final, 1)
apply(E, target, level = 2, 'level' = 3, Power = left == 1, +A.B)
remove(A.B | C, source, stacks = 1, limit = 2)
shift(E, target, -1)
event(Hit, target, Power = 1)
event(Hit, source, Health == 1, +A)
repeat 2 {
    let why = wait_any(montage, time(1), event(Hit), press, release, until(Health > 0))
    wait_any(press, release)
}
hold(E, target, level = 2)
launch(E)
play(Cast, 0.5)
wait_until(1)
wait_montage
activate(A)
cue(C)
native(N)";
    assert_eq!(print_script(&parse_script(text).unwrap()), text);
}

#[test]
fn a_variable_lasts_to_the_end_of_its_block() {
    let script = parse_script("if 1 { let x = x; notify(A, x) }; notify(B, x)").unwrap();
    let terms = gas_schema::visit::script_terms(&script).skip(1);
    assert_eq!(terms.map(|it| matches!(it.term, Term::Variable(_))).collect::<Vec<_>>(), [false, true, false]);
}

#[test]
fn every_step_prints_back() {
    let text = "\
[effects.E]

[abilities.E]
---
seed 18446744073709551615
spawn a Hero group=Boss level=1
spawn 'the boss'
attach a S
detach a S
set a.S.X -1.5
level a Boss 2
tag a +A -B.C-D
apply spec s to a
spec s E from a level=2 Power=1 'level'=2 +T causer=Sword hit=7
apply s to a stacks=2 as l
apply effect s to a
apply E to a from 'the boss' stacks=0 as l
drop s
remove l stacks=1
remove E from a
remove (E) from a
remove A & !B from a
remove @1 from a stacks=2
revoke a @0
land a @0 on a
drop a @2
wait 0.25
until a.X > max(1, 2) max=3
grant a E level=2 input=I source=Sword as g
give a Kit source=Sword as g
take g
activate a E target=a,b Power=1
cancel a E
event a Hit target=b magnitude=2 +T
land a E on b
drop a E
global +E
global ability -E
global ability_set +E
experience X
feature -F
client c owns a,b latency=0 lead=0.1 jitter=0.2 loss=0.5 repeat=1
on c: press a I as r
on c: release a I
on c: expect rejected(r) + pending() + corrections() ~= now()
leave c
sync
measure Dps -a.X / 2
explain 'the boss'.X
expect a != b and has(a, T) and base(no.X) and cues(a, C, while_active)
expect running(a, E) + granted(a, E) + playing(a, M) + notified(a, N)
expect no hidden-overflow
expect refused unknown-id
expect warning runaway
expect hooks a.X: pre_execute post_execute
expect hooks a.X:
despawn a
";
    assert_eq!(text.parse::<Scenario>().unwrap().to_string(), text);
}

#[test]
fn a_steps_options_go_in_any_order() {
    let step = |text: &str| text.parse::<Step>().unwrap();
    assert_eq!(
        step("  apply E to a as l +T Power = 2 level=3 from b stacks=1 # why"),
        step("apply E to a from b level=3 Power=2 +T as l")
    );
    assert_eq!(step("expect big-orc.X==1").to_string(), "expect 'big-orc'.X == 1");
}

#[test]
fn a_word_means_what_the_rules_define() {
    let known = scenario("[effects.Burn]\n[abilities.Dash]\n---\nspawn a\nspec s Burn from a").unwrap().value;
    let command = |text| match Step::parse(text, &known.rules, &known.lines).unwrap() {
        Step::Command(command) => command,
        other => panic!("{other}"),
    };
    assert!(matches!(command("remove Burn from a"), Command::RemoveSelected { selector: Selector::Effect(_), .. }));
    assert!(matches!(command("remove Debuff from a"), Command::RemoveSelected { selector: Selector::Labels(_), .. }));
    assert!(matches!(command("global +Dash"), Command::Global(_, Global::Ability(_))));
    assert!(matches!(command("apply s to a"), Command::ApplySpec { .. }));
}

#[test]
fn dotted_keys_need_no_quotes() {
    let text = "attributes.S.X = 0\neffects.E = {}\ncurves.«A.B» = { keys = [[0, 1]] }\nlevels.G.«S.X» = [1]\n\
        actors.H.values.«S.X» = 1\nabilities.A.containers.«Event.Hit» = ['E']";
    assert_eq!(
        rules(&text.replace(['«', '»'], "")).unwrap().value,
        rules(&text.replace(['«', '»'], "\"")).unwrap().value
    );
}
