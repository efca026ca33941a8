//! Tests the declaration of native callbacks, and the validation of rules that were built in Rust.

use super::assert_refused;
use gas_schema::{Action, Formula, Function, LoadError, Loaded, Loader, Native, NativeBuilder, Next, Query, RuleSet};
use gas_schema::{Term, validate_rules, validate_steps};
use std::path::Path;

fn load(native: Native, text: &str) -> Result<Loaded<RuleSet>, LoadError> {
    let text = format!("attributes.S.X = 0\neffects.E = {{}}\n{text}");
    Loader::without_files().natives([native]).rules_from(Path::new("rules.toml"), &text)
}

fn script<T>(declare: impl FnOnce(&mut NativeBuilder) -> T) -> Native {
    let mut native = Native::builder("N");
    declare(&mut native);
    native.script(|_| Next::Done).unwrap()
}

fn reading(formula: &str) -> Native {
    let mut native = Native::builder("N");
    let read = native.read(formula);
    native.formula(move |reads| reads.read(read)).unwrap()
}

#[test]
fn declarations_are_numbered_by_kind_and_see_their_parameters() {
    let native = script(|it| {
        assert_eq!((it.read("X").0, it.action(&[], "stop").0, it.read_with(&["X"], "X").0), (0, 0, 1));
        assert_eq!(it.wait(&["t"], "time(t), press").0, 0);
    });
    assert!(matches!(native.reads[0].body.term, Term::Read(_)));
    assert!(matches!(native.reads[1].body.term, Term::Variable(_)));
    assert_eq!(native.waits[0].body.len(), 2);
}

#[test]
fn a_declaration_that_does_not_parse_is_shown() {
    let mut native = Native::builder("N");
    native.read("1 +* 2");
    assert!(native.formula(|_| 0.0).unwrap_err().to_string().contains("native(N):1:4"));
}

#[test]
fn declarations_are_checked_as_if_written_in_place() {
    let (ability, hook) = ("abilities.A.script = 'native(N)'", "attributes.S.Y.post_change = 'native(N)'");
    load(script(|it| it.action(&["x"], "X += x")), hook).unwrap();
    load(script(|it| it.wait(&[], "press")), hook).unwrap();
    load(script(|it| it.action(&[], "commit")), &format!("{ability}\nabilities.A.cost = 'E'")).unwrap();
    assert_refused(load(script(|it| it.action(&[], "X = 1")), ability), "not allowed in an ability, and `N` uses it");
    assert_refused(load(script(|it| it.action(&[], "wait(1)")), ability), "a wait is not allowed");
    assert_refused(load(script(|it| it.action(&[], "native(N)")), ability), "`native` is not allowed");
    assert_refused(load(script(|it| it.wait(&[], "until(elapsed)")), ability), "a wait until something");
    assert_refused(load(script(|_| ()), "invariants.holds = 'native(N)'"), "stands as a statement");
    assert_refused(load(reading("X"), ability), "stands as a term");
    assert_refused(load(reading("random()"), "attributes.S.Y.max = 'native(N)'"), "`random` is not allowed in a bound");
    assert_refused(load(reading("Z"), ""), "unknown attribute `Z`, in the native callback `N`");
    assert_refused(load(reading("F()"), "formulas.F = 'native(N)'"), "cycle");
}

#[test]
fn what_no_file_could_say_is_refused_too() {
    let deep = (0..2000).fold(Formula::from(1.0), |inner, _| Term::Not(Box::new(inner)).into());
    let formulas = [
        (f32::NAN.into(), "not a finite number"),
        (Term::Variable("x".into()).into(), "not in scope"),
        (Term::Call(Function::Min, Vec::new()).into(), "takes 2 arguments"),
        (Term::SpecHas(Query::All(Vec::new())).into(), "two or more"),
        (deep, "nested more than 64"),
    ];
    let scripts = formulas.map(|(formula, cause)| (Action::Let("y".into(), formula), cause));
    for (action, cause) in scripts.into_iter().chain([(Action::Let("not".into(), 1.0.into()), "variable's name")]) {
        let rules = RuleSet { executions: vec![("Run".into(), vec![action.into()])], ..RuleSet::default() };
        let message = &validate_rules(&rules)[0].message;
        assert!(message.contains(cause) && message.ends_with("in the execution `Run`"), "{message}");
    }
    let lines = ["despawn a".parse::<gas_schema::Step>().unwrap().into()];
    assert_eq!(validate_steps(&RuleSet::default(), &lines)[0].message, "unknown actor `a`");
}
