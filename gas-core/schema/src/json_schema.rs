//! The JSON Schema of rule files, for completion and checking in editors.

use crate::format::Format;
use crate::format::collections::List;
use crate::format::scalars::{Boolean, FreeName, Whole};
use crate::format::tables::{property, table_schema};
use crate::{RuleSet, load};
use serde_json::json;

/// The JSON Schema (draft 7) of rule files, as text.
pub fn json_schema() -> String {
    let mut schema = table_schema::<RuleSet>([
        property("format", "The version of this format.", Whole(1..=1_u8).schema()),
        property("include", "Rule files, relative to this one, that are read first.", List(FreeName).schema()),
        property(
            "imported",
            "Whether `gas import` wrote this file, so that other files may complete its definitions.",
            Boolean.schema(),
        ),
        property("import", "Unreal's own files, relative to this one.", load::import_schema()),
    ]);
    schema["$schema"] = json!("http://json-schema.org/draft-07/schema#");
    schema["title"] = json!("gas rule file");
    schema["description"] = json!("The attributes, effects and abilities of a game.");
    format!("{schema:#}\n")
}
