//! The Text law: printing a case and parsing it gives the same case.

use gas_schema::{Loader, Scenario};
use std::path::Path;

/// Prints a valid scenario and loads it again. The error says how what came back differs.
pub fn check_text_law(scenario: &Scenario) -> Result<(), String> {
    let text = scenario.to_string();
    let loader = Loader::without_files().natives(scenario.rules.natives.clone());
    let loaded = loader.scenario_from(Path::new("printed.gas"), &text);
    let loaded = loaded.map_err(|error| format!("the printed case does not load:\n{error}"))?.value;
    // The texts are compared, since `Debug` includes source spans and `==` misses the sign of a zero.
    let again = loaded.to_string();
    match text.lines().zip(again.lines()).find(|(first, second)| first != second) {
        Some((first, second)) => Err(format!("`{first}` is read back as `{second}`")),
        None if loaded != *scenario => Err("the case is read back as another that prints the same".into()),
        None => Ok(()),
    }
}
