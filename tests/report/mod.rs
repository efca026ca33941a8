//! Tests `gas report` and the example programs. `.ci/report` tests the page in a browser.

mod command;
mod programs;
mod timeline;

use serde_json::Value;

/// The data that a page's script draws.
fn data_of(page: &str) -> Value {
    let (_, rest) = page.split_once(r#"<script type="application/json" id="data">"#).unwrap();
    serde_json::from_str(rest.split_once("</script>").unwrap().0).unwrap()
}
