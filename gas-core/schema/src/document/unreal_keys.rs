//! Suggests the right key when a user writes Unreal's name for a field that holds tags.

/// Each row holds Unreal's names (in lower case, with no `_`), our key, and an example value.
const FIELDS: [(&[&str], &str, &str); 14] = [
    (&["abilitytags", "assettags", "gameplayeffectassettags"], "tags", r#"["Some.Tag"]"#),
    (&["activationownedtags", "grantedtags", "ownedtags"], "grants", r#"["Some.Tag"]"#),
    (&["activationrequiredtags", "requiredtags"], "require", r#""Needed & AlsoNeeded""#),
    (&["activationblockedtags", "blockedtags"], "require", r#""!Forbidden & !AlsoForbidden""#),
    (&["applicationtagrequirements"], "require", r#""Needed & !Forbidden""#),
    (&["sourcerequiredtags", "sourceblockedtags"], "condition", r#""has(source, Needed & !Forbidden)""#),
    (&["targetrequiredtags", "targetblockedtags"], "condition", r#""has(target, Needed & !Forbidden)""#),
    (&["cancelabilitieswithtag", "cancelabilitieswithtags"], "cancels", r#""This | That""#),
    (&["blockabilitieswithtag", "blockabilitieswithtags", "blockedabilitytags"], "blocks", r#""This | That""#),
    (&["ongoingtagrequirements"], "ongoing", r#""Needed & !Forbidden""#),
    (&["removaltagrequirements"], "remove_when", r#""This | That""#),
    (&["removegameplayeffectswithtags", "removeeffectswithtags"], "removes", r#""This | That""#),
    (&["grantedapplicationimmunitytags", "immunitytags"], "source_immunity", r#""This | That""#),
    (&["gameplaycues", "gameplaycuetags"], "cues", r#"["Some.Tag"]"#),
];

/// What to write in place of `key`, in a table that has the keys `allowed`.
pub(super) fn translation(key: &str, allowed: &[&str]) -> Option<String> {
    let key = key.replace(['_', '-', ' '], "").to_lowercase();
    let (_, ours, example) = FIELDS.iter().find(|(names, ours, _)| names.contains(&&*key) && allowed.contains(ours))?;
    Some(format!("that is Unreal's name; here, write `{ours} = {example}`"))
}
