//! Tests that printed rules and scenarios parse back to the same data.

use arbitrary::Unstructured;
use gas_harness::explore::generate::{self, Focus};
use gas_schema::{Loader, RuleSet, Scenario, validate_rules};
use std::fs;

#[test]
fn every_case_loads_without_warnings_and_prints_back() {
    for path in super::cases() {
        let loader = Loader::new(|path| fs::read(path));
        let (scenario, warnings) = if path.extension().unwrap() == "gas" {
            let loaded = loader.scenario(&path).unwrap();
            (loaded.value, loaded.sources.render(&loaded.warnings))
        } else {
            let loaded = loader.rules(&path).unwrap();
            (Scenario { rules: loaded.value, ..Scenario::default() }, loaded.sources.render(&loaded.warnings))
        };
        assert_eq!(warnings.is_empty(), !path.ends_with("period-zero.gas"), "{}: {warnings}", path.display());
        assert_eq!(scenario.to_string().parse::<Scenario>().unwrap(), scenario, "{}", path.display());
    }
}

#[test]
fn generated_rules_are_valid_and_print_back() {
    for case in 0..1000 {
        let focus = Focus::ALL[case % Focus::ALL.len()];
        if focus == Focus::Loose {
            continue;
        }
        let rules = generate::rules(&mut Unstructured::new(&generate::bytes(0, case as u64)), focus);
        let errors: Vec<_> = validate_rules(&rules).into_iter().filter(|found| found.is_error()).collect();
        assert!(errors.is_empty(), "{errors:#?}\n{rules}");
        let parsed: RuleSet = rules.to_string().parse().unwrap();
        assert!(RuleSet { natives: rules.natives.clone(), ..parsed } == rules, "{rules}");
    }
}
