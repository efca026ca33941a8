//! Tests randomly corrupted files: each is refused with a location, or loads and prints back to the same data.

use super::{cases, fixture, import, scenario};
use gas_harness::explore::generate;
use gas_schema::{LoadError, RuleSet, Scenario};
use std::fs;

const CORRUPTIONS: [&str; 24] = [
    "", "'", "\"", "\"\"\"", "\\", "(", ")", "{", "}", "[", ",", ";", ".", "-", "=", "#", "\n", "\t", "é", "\u{a0}",
    "1e99", " not ", "---", "\\u00e9",
];

/// `text` with a few pieces replaced, as the bytes of `case` choose.
fn damaged(text: &str, case: u64) -> String {
    let (mut letters, choices): (Vec<char>, _) = (text.chars().collect(), generate::bytes(7, case));
    for choice in choices.chunks_exact(4).take(1 + case as usize % 3) {
        let at = usize::from(u16::from_le_bytes([choice[0], choice[1]])) % letters.len();
        let end = letters.len().min(at + usize::from(choice[2]) % 4);
        letters.splice(at..end, CORRUPTIONS[usize::from(choice[3]) % CORRUPTIONS.len()].chars());
    }
    letters.into_iter().collect()
}

fn assert_placed(error: &LoadError, text: &str) {
    assert!(error.diagnostics().iter().all(|it| error.sources().locate(it.span).is_some()), "{error}\n{text}");
    assert!(error.to_string().starts_with("error: "));
}

#[test]
fn damaged_scenarios() {
    let texts = cases().into_iter().map(|path| fs::read_to_string(path).unwrap()).filter(|it| !it.contains("include"));
    let texts: Vec<String> = texts.map(|text| if text.contains("\n---") { text } else { text + "\n---\n" }).collect();
    let mut accepted = 0;
    for (case, text) in (0..6000).zip(texts.iter().cycle()) {
        let text = damaged(text, case);
        match scenario(&text) {
            Ok(loaded) => {
                accepted += 1;
                assert!(loaded.value.to_string().parse::<Scenario>().unwrap() == loaded.value, "{text}");
            }
            Err(error) => assert_placed(&error, &text),
        }
    }
    assert!((100..5000).contains(&accepted), "{accepted}");
}

#[test]
fn damaged_unreal_files() {
    let names = ["Config/DefaultGameplayTags.ini", "Data/Damage.csv", "Data/Ranks.json", "Data/Attributes.csv"];
    let texts = names.map(|name| (name, fs::read_to_string(fixture(name)).unwrap()));
    for (case, (name, text)) in (0..6000).zip(texts.iter().cycle()) {
        let text = damaged(text, case);
        match import(name, &text, None) {
            Ok(loaded) => {
                assert_eq!(loaded.sources.render(&loaded.warnings).is_empty(), loaded.warnings.is_empty());
                assert!(loaded.value.rules.to_string().parse::<RuleSet>().unwrap() == loaded.value.rules, "{text}");
            }
            Err(error) => assert_placed(&error, &text),
        }
    }
}
