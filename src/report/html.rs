//! Puts a timeline, and the script and styles that draw it, into one page.

use super::timeline::Timeline;

/// The page may load nothing and send nothing.
const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'; img-src data:";

const STYLE: &str = include_str!("page/style.css");
const BODY: &str = include_str!("page/body.html");
/// The script files, joined in this order into one module.
const SCRIPT: &str = concat!(
    include_str!("page/model.js"),
    include_str!("page/problems.js"),
    include_str!("page/rejections.js"),
    include_str!("page/dom.js"),
    include_str!("page/axis.js"),
    include_str!("page/rows.js"),
    include_str!("page/panels.js"),
    include_str!("page/main.js"),
);

/// The user's text is only in the data, which the script puts into text nodes and never parses as markup.
pub(super) fn page(timeline: &Timeline) -> String {
    // A timeline has no map and no fallible field, so serializing cannot fail.
    let data = serde_json::to_string(timeline).unwrap_or_default();
    // With no `<` in it, nothing can end the element or start a comment.
    let data = data.replace('<', "\\u003c");
    format!(
        r#"<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="{POLICY}">
<link rel="icon" href="data:,">
<title>gas report</title>
<style>
{STYLE}</style>
</head>
<body>
{BODY}<script type="application/json" id="data">{data}</script>
<script type="module">
{SCRIPT}</script>
</body>
</html>
"#
    )
}
