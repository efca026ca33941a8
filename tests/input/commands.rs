//! Tests `gas import`, `gas schema` and `gas completions`.

use super::fixture;
use crate::folder::{Printed, folder, gas_command, outcome};
use gas_schema::RuleSet;

/// Runs `gas` in the sample project.
fn gas_with(variables: &[(&str, &str)], arguments: &[&str]) -> Printed {
    outcome(gas_command(&fixture(""), arguments).envs(variables.iter().copied()))
}

fn gas(arguments: &[&str]) -> Printed {
    gas_with(&[], arguments)
}

#[test]
fn import_prints_a_rule_file() {
    let levels = "[levels.Default]\nignore_case = true\n\"Vital.MaxHealth\" = [100, 150, 200]\n\n[levels.Boss]\nignore_case = true\n\"Vitals.MaxHealth\" = [900]\n";
    assert_eq!(gas(&["import", "Data/Growth.csv", "--as", "levels"]), (0, levels.into(), String::new()));
    assert_eq!(gas(&["import", "Data/Growth.csv"]).1.parse::<RuleSet>().unwrap().curves.len(), 2);
    let ranks = "[curves]\nRank = { keys = [[1, 1], [10, 2]], interpolation = \"constant\" }\n";
    assert_eq!(gas(&["import", "Data/Ranks.json", "--interpolation", "constant"]).1, ranks);
}

#[test]
fn import_keeps_warnings_out_of_the_rules() {
    let (status, printed, told) = gas(&["import", "../wrong/bounds.csv"]);
    assert_eq!((status, printed.as_str()), (0, "[attributes.Vitals]\nHealth = 100\n"));
    assert!(told.contains("do not clamp"));
    let json: serde_json::Value = serde_json::from_str(&gas(&["import", "--json", "../wrong/bounds.csv"]).1).unwrap();
    assert_eq!(
        (&json["kind"], &json["rules"], &json["warnings"][0]["line"]),
        (&"defaults".into(), &printed.into(), &2.into())
    );
}

#[test]
fn import_refuses_bad_input_with_status_2() {
    for (arguments, cause) in [
        (&["import", "Data/Missing.csv"][..], "cannot read Data/Missing.csv"),
        (&["import", "Data"], "cannot import Data: there is no .uproject"),
        (&["import", "Data/Damage.csv", "--as", "tags"], "holds a curve table"),
        (&["import", "Data/Damage.csv", "--as", "curve"], "curves"),
    ] {
        let (status, printed, told) = gas(arguments);
        assert!(status == 2 && printed.is_empty() && told.contains(cause), "{told}");
    }
}

#[test]
fn colour_is_for_terminals_and_yields_to_no_color() {
    let is_coloured = |variables| gas_with(variables, &["import", "Missing.csv"]).2.contains('\x1b');
    assert!(is_coloured(&[("CLICOLOR_FORCE", "1")]));
    assert!(!is_coloured(&[("CLICOLOR_FORCE", "1"), ("NO_COLOR", "1")]));
    assert!(!is_coloured(&[]));
}

#[test]
fn a_closed_pipe_is_no_error() {
    let run = ["run", "../../../examples/shooter", "--trace"];
    for arguments in [&run[..], &["schema"], &["completions", "bash"], &["import", "Data/Damage.csv"], &["--help"]] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let output = gas_command(&fixture(""), arguments).stdout(writer).output().unwrap();
        assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
    }
}

#[test]
fn editors_and_shells_get_their_files() {
    assert_eq!(gas(&["schema"]), (0, gas_schema::json_schema(), String::new()));
    for shell in ["bash", "zsh", "fish", "elvish", "powershell"] {
        let (status, script, _) = gas(&["completions", shell]);
        assert!(status == 0 && script.contains("interpolation"), "{shell}");
    }
}

#[test]
#[cfg(unix)]
fn a_directory_in_place_of_a_rule_file_asks_for_a_file() {
    assert!(folder(&[]).gas(&["check", "."], 2).1.contains("name a file in it"));
}
