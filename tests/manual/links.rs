//! Tests that the manual's relative links lead to files and headings that exist.

use super::Page;

fn resolves(page: &Page, link: &str) -> bool {
    let (path, anchor) = link.split_once('#').unwrap_or((link, ""));
    if path.is_empty() {
        return page.anchors.iter().any(|it| it == anchor);
    }
    let name = page.name.rsplit_once('/').map_or(path.to_owned(), |(folder, _)| format!("{folder}/{path}"));
    let has_anchor = || anchor.is_empty() || Page::read(&name).anchors.iter().any(|it| it == anchor);
    link.contains("://") || std::path::Path::new(&name).exists() && has_anchor()
}

fn broken(page: &Page) -> Vec<String> {
    let broken = page.links.iter().filter(|(_, link)| !resolves(page, link));
    broken.map(|(line, link)| format!("{}:{line}: {link}", page.name)).collect()
}

#[test]
fn every_link_resolves() {
    let broken: Vec<String> = Page::all().iter().flat_map(broken).collect();
    assert!(broken.is_empty(), "these links lead nowhere:\n{}", broken.join("\n"));
}

#[test]
fn a_broken_link_is_caught() {
    let good = "# The `gas` command\n[a](#the-gas-command) [b](formats.md#limits) [c](../Cargo.toml)\n";
    let page = Page::parse("docs/new.md", &format!("{good}[d](#gone) [e](formats.md#gone) ![f](gone.png)"));
    assert_eq!(broken(&page), ["docs/new.md:3: #gone", "docs/new.md:3: formats.md#gone", "docs/new.md:3: gone.png"]);
}
