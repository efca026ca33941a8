//! Tests that the engine and the oracle each refuse invalid rules on their own.

use gas_core::Rules;
use gas_oracle::Oracle;
use gas_schema::RuleSet;

fn parsed(text: &str) -> RuleSet {
    text.parse().unwrap_or_else(|error| panic!("{error}"))
}

fn lasting(attribute: &str, magnitude: &str) -> String {
    format!(
        "[effects.On{attribute}]\nduration = 1\nmodifiers = [{{ attribute = '{attribute}', add = '{magnitude}' }}]\n"
    )
}

#[test]
fn attr_2_cycles_are_refused_and_named() {
    let stats = |left: &str, right: &str| format!("[attributes.Stats]\nLeft = {{ {left} }}\nRight = {{ {right} }}\n");
    let cycles = [
        stats("max = 'Right'", "min = 'Left'"),
        stats("max = 'base(Right)'", "max = 'base(Left)'"),
        stats("max = 'base(Left)'", ""),
        stats("pre_change = 'value + Left'", ""),
        stats("pre_change = 'select(1, value, Right)'", "max = 'Left'"),
        stats("", "") + &lasting("Left", "source.Left"),
        stats("", "") + &lasting("Left", "Right") + &lasting("Right", "caller(N, source.Left)"),
        stats("", "max = 'Hidden()'") + &lasting("Left", "base(Right)") + "[formulas]\nHidden = 'Left'\n",
    ];
    for text in cycles {
        let rules = parsed(&text);
        assert!(Oracle::new(&rules, 0).is_err_and(|invalid| invalid.is_cycle()), "the oracle takes:\n{text}");
        let error = Rules::new(&rules).err();
        assert!(error.is_some_and(|error| error.to_string().contains("Left")), "the engine names no cycle in:\n{text}");
    }
}

/// Each term in each place: the engine and the oracle judge where it may stand separately, and must agree.
#[test]
fn both_engines_allow_a_term_in_the_same_places() {
    let terms = [
        "level",
        "stacks",
        "magnitude",
        "elapsed",
        "value",
        "old",
        "new",
        "caller(N)",
        "caller(N, 1)",
        "random()",
        "source.Other",
        "target.Other",
        "base(Other)",
        "snapshot(source.Other)",
        "snapshot(Other)",
        "has(spec, A)",
        "has(source, A)",
        "count(target, A)",
        "source == target",
        "stacks(target, A.B)",
        "remaining(source, A.B)",
        "before(Other)",
    ];
    let places = [
        "[attributes.More.X]\nmin = 'TERM'",
        "[attributes.More.X]\npre_change = 'TERM'",
        "[attributes.More.X]\npre_base_change = 'TERM'",
        "[attributes.More.X]\npre_execute = 'TERM'",
        "[attributes.More.X]\npost_change = 'Own = TERM'",
        "[attributes.More.X]\npost_base_change = 'Own = TERM'",
        "[attributes.More.X]\npost_execute = 'Own = TERM'",
        "[effects.E]\nduration = 'TERM'",
        "[effects.E]\nduration = 1\nperiod = 'TERM'",
        "[effects.E]\ncondition = 'TERM'",
        "[effects.E]\nchance = 'TERM'",
        "[effects.E]\nmodifiers = [{ attribute = 'Own', add = 'TERM' }]",
        "[effects.E]\nduration = 1\nmodifiers = [{ attribute = 'Own', add = 'TERM' }]",
        "[effects.E]\nduration = 1\nperiod = 1\nmodifiers = [{ attribute = 'Own', add = 'TERM' }]",
        "[effects.E]\nmodifiers = [{ attribute = 'Own', add = 'TERM' }]\n[abilities.A]\ncost = 'E'\nscript = 'commit'",
        "[executions]\nX = 'output(Own, add, TERM)'",
        "[executions]\nX = 'stop'\n[effects.E]\nexecutions = [{ name = 'X', scoped = [{ attribute = 'source.Own', add = 'TERM' }] }]",
        "[abilities.A]\ncondition = 'TERM'",
        "[abilities.A]\nscript = 'wait(TERM)'",
        "[abilities.A]\nscript = 'wait_until(TERM)'",
        "[invariants]\nholds = 'TERM'",
        "[formulas]\nUnused = 'TERM'",
    ];
    let (mut allowed, mut disputed) = (0, Vec::new());
    for text in places.iter().flat_map(|place| terms.map(|term| place.replace("TERM", term))) {
        let rules = parsed(&format!("[attributes.Stats]\nOwn = 0\nOther = 0\n{text}\n"));
        let by_engine = Rules::new(&rules).is_ok();
        allowed += usize::from(by_engine);
        if by_engine != Oracle::new(&rules, 0).is_ok() {
            disputed.push(format!("only the {} takes:\n{text}", if by_engine { "engine" } else { "oracle" }));
        }
    }
    assert!(disputed.is_empty(), "{}", disputed.join("\n\n"));
    assert!((1..places.len() * terms.len()).contains(&allowed), "{allowed} were allowed");
}
