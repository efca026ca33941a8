//! Tests which terms and statements each place in the rules allows.

use super::{rules, scenario};

const BASE: &str = "attributes.S.X = 0\neffects.E = {}\nabilities.A = {}\n";

/// Each entry is a letter that identifies a place, and a rule in which `@` marks that place.
const FORMULA_PLACES: [(char, &str); 15] = [
    ('b', "attributes.S.Y.max = '@'"),
    ('c', "attributes.S.Y.pre_change = '@'"),
    ('C', "attributes.S.Y.pre_base_change = '@'"),
    ('e', "attributes.S.Y.pre_execute = '@'"),
    ('p', "attributes.S.Y.post_change = 'let v = @'"),
    ('E', "attributes.S.Y.post_execute = 'let v = @'"),
    ('d', "effects.F.duration = '@'"),
    ('l', "effects.F = { duration = 1, modifiers = [{ attribute = 'X', add = '@' }] }"),
    ('m', "effects.F = { duration = 1, period = 1, modifiers = [{ attribute = 'X', add = '@' }] }"),
    ('$', "effects.F.modifiers = [{ attribute = 'X', add = '@' }]\nabilities.B = { cost = 'F', script = 'commit' }"),
    ('x', "executions.Run = 'let v = @'"),
    ('?', "abilities.B.condition = '@'"),
    ('a', "abilities.B.script = 'wait(@)'"),
    ('u', "abilities.B.script = 'wait_until(@)'"),
    ('i', "invariants.holds = '@'"),
];

const SCRIPT_PLACES: [(char, &str); 4] = [
    ('p', "attributes.S.Y.post_base_change = '@'"),
    ('E', "attributes.S.Y.post_execute = '@'"),
    ('x', "executions.Run = 'if 1 { @ }'"),
    ('a', "abilities.B.script = '@'"),
];

fn accepting(places: &[(char, &str)], prelude: &str, text: &str) -> String {
    let accepts = |place: &str| match rules(&format!("{BASE}{prelude}\n{}", place.replace('@', text))) {
        Ok(_) => true,
        Err(error) => {
            assert!(error.diagnostics().iter().all(|it| it.message.contains("is not allowed in")), "{error}");
            false
        }
    };
    places.iter().filter(|(_, place)| accepts(place)).map(|(letter, _)| letter).collect()
}

#[test]
fn a_term_is_judged_where_it_is_used() {
    for (term, places) in [
        ("base(source.X) + has(target, T) + (source == target)", "bcCepEdlm$x?aui"),
        ("level", "eEdlm$x?au"),
        ("caller(N)", "eEdlm$x?au"),
        ("has(spec, T)", "eEdlm$x"),
        ("snapshot(X)", "dlm$x"),
        ("stacks", "lm$x"),
        ("magnitude", "eE?au"),
        ("elapsed", "?a"),
        ("value", "cC"),
        ("new - old", "p"),
        ("random()", "CepEdmxa"),
        ("stacks(target, E)", "CepEdm$x?ai"),
        ("remaining(source, E)", "CepEdm$x?ai"),
        ("before(X)", "i"),
        ("before(before(X))", ""),
        ("X ~= 1", ""),
    ] {
        assert_eq!(accepting(&FORMULA_PLACES, "", term), places, "{term}");
        let named = format!("formulas = {{ Outer = 'Inner()', Inner = '{term}' }}");
        assert_eq!(accepting(&FORMULA_PLACES, &named, "Outer()"), places, "{term}, through [formulas]");
    }
}

#[test]
fn a_statement_is_judged_by_its_script() {
    let anywhere =
        "apply(E, target); remove(E, source); shift(E, target, 1); event(T, source); notify(N); cue(T); stop";
    let only_abilities = ["commit", "activate(A)", "repeat 2 {}", "hold(E)", "launch(E)", "play(M, 1)", "wait_press"];
    let others = [(anywhere, "pExa"), ("X += 1", "pE"), ("absorb(X, 1)", "pE"), ("output(X, add, 1)", "x")];
    for (statement, places) in only_abilities.map(|it| (it, "a")).into_iter().chain(others) {
        assert_eq!(accepting(&SCRIPT_PLACES, "", statement), places, "{statement}");
    }
}

#[test]
fn a_step_reads_only_what_belongs_to_an_actor() {
    let loads =
        |text| scenario(&format!("{BASE}formulas = {{ Two = 2, Own = 'X' }}\n---\nspawn a\nexpect {text}")).is_ok();
    assert!(loads("a.X ~= Two() + stacks(a, E)"));
    for text in
        ["X", "Own()", "target.X", "level", "random()", "snapshot(a.X)", "before(a.X)", "caller(N)", "pending()"]
    {
        assert!(!loads(text), "{text}");
    }
}
