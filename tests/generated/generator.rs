//! Measures which semantic rules the generated cases reach, and how many of their steps do nothing.

use gas_harness::explore::generate::{self, Focus};
use gas_harness::run::PlayError;
use std::collections::BTreeMap;

/// These rules are not counted, because every case relies on them or because only a law shows them, not a trace.
const UNCOUNTED: &[&str] = &[
    "NUM-1", "NUM-3", "NUM-5", "TIME-1", "TAG-1", "SPEC-2", "FX-2", "STEP-2", "NET-5", "NET-7", "NET-8", "NET-11",
    "TRACE-1", "TRACE-2", "TRACE-3",
];

/// Run this test with `--nocapture` to see the count for each rule.
#[test]
fn cases_reach_every_rule_and_few_steps_do_nothing() {
    let ids =
        include_str!("../../docs/semantics.md").lines().filter_map(|line| line.strip_prefix("- **")?.split_once("**"));
    let mut hits: BTreeMap<&str, u32> = ids.map(|(id, _)| (id, 0)).filter(|(id, _)| !UNCOUNTED.contains(id)).collect();
    let (mut lines, mut idle) = (0, 0);
    for number in 0..1500 {
        let case = generate::case(&generate::bytes(1, number), Focus::Everything);
        assert!(
            !matches!(case.played, Err(PlayError::Invalid(_))),
            "invalid rules: {:?}{case:?}",
            case.played.clone().err()
        );
        case.rule_ids().for_each(|id| *hits.get_mut(id).expect("an ID of the semantics") += 1);
        lines += case.scenario.lines.len();
        idle += case.idle_lines();
    }
    println!("{hits:#?}\n{idle} of {lines} steps do nothing");
    hits.retain(|_, count| *count < 3);
    assert!(hits.is_empty(), "hardly reached: {hits:?}");
    assert!(3 * idle < lines, "{idle} of {lines} steps do nothing");
}

#[test]
fn the_same_bytes_give_the_same_case() {
    for (number, &focus) in (0..80).zip(Focus::ALL.iter().cycle()) {
        let text = |seed| generate::case(&generate::bytes(seed, number), focus).scenario.to_string();
        assert_eq!(text(2), text(2));
        assert_ne!(text(2), text(3));
    }
}

#[test]
fn any_bytes_will_do() {
    let (low, high, mixed) = ([0; 600], [255; 600], generate::bytes(4, 0));
    for &focus in Focus::ALL {
        for bytes in
            [0, 1, 40, 150, 600].into_iter().flat_map(|length| [&low[..length], &high[..length], &mixed[..length]])
        {
            let case = generate::case(bytes, focus);
            assert_eq!(case.findings(), [], "{case:?}");
            assert!(
                focus == Focus::Loose || !case.scenario.lines.is_empty(),
                "{:?}{case:?}",
                case.played.clone().err()
            );
        }
    }
}

#[test]
fn loose_rules_are_often_refused_and_often_not() {
    let is_refused = |&number: &u64| {
        matches!(generate::case(&generate::bytes(5, number), Focus::Loose).played, Err(PlayError::Invalid(_)))
    };
    let refused = (0..200).filter(is_refused).count();
    assert!((40..160).contains(&refused), "{refused} of 200");
}
