//! Parses a page of the manual into its code blocks, links and anchors.

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};
use std::fs;

#[derive(Default)]
pub struct Page {
    /// Its path from the repository's root.
    pub name: String,
    pub blocks: Vec<Block>,
    /// Where each link or picture leads, with its line.
    pub links: Vec<(usize, String)>,
    pub anchors: Vec<String>,
}

pub struct Block {
    pub line: usize,
    pub language: String,
    /// The other words after the fence.
    options: Vec<String>,
    pub text: String,
}

impl Block {
    fn new(line: usize, kind: &CodeBlockKind) -> Self {
        let info: &str = if let CodeBlockKind::Fenced(info) = kind { info } else { "" };
        let mut words = info.split([',', ' ']).map(str::to_owned);
        Self { line, language: words.next().unwrap_or_default(), options: words.collect(), text: String::new() }
    }

    pub fn has(&self, option: &str) -> bool {
        self.options.iter().any(|it| it == option)
    }

    pub fn value(&self, key: &str) -> Option<&str> {
        self.options.iter().find_map(|it| it.strip_prefix(key)?.strip_prefix('='))
    }
}

impl Page {
    pub fn all() -> Vec<Self> {
        let docs = fs::read_dir("docs").unwrap().map(|entry| entry.unwrap().file_name());
        let mut names: Vec<_> = docs.map(|name| format!("docs/{}", name.display())).collect();
        names.push("README.md".into());
        names.retain(|name| name.ends_with(".md") && std::path::Path::new(name).exists());
        names.sort();
        names.iter().map(|name| Self::read(name)).collect()
    }

    pub fn read(name: &str) -> Self {
        Self::parse(name, &fs::read_to_string(name).unwrap())
    }

    pub fn parse(name: &str, markdown: &str) -> Self {
        let (mut page, mut text) = (Self { name: name.into(), ..Self::default() }, String::new());
        for (event, bytes) in Parser::new_ext(markdown, Options::ENABLE_TABLES).into_offset_iter() {
            let line = || markdown[..bytes.start].matches('\n').count() + 1;
            match event {
                Event::Start(Tag::CodeBlock(kind)) => {
                    page.blocks.push(Block::new(line(), &kind));
                    text.clear();
                }
                Event::Start(Tag::Heading { .. }) => text.clear(),
                Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
                    page.links.push((line(), dest_url.into_string()));
                }
                Event::Text(part) | Event::Code(part) => text += &part,
                Event::End(TagEnd::CodeBlock) => page.blocks.last_mut().unwrap().text.clone_from(&text),
                Event::End(TagEnd::Heading(_)) => page.anchors.push(anchor(&text)),
                _ => {}
            }
        }
        page
    }
}

/// Turns a heading into its anchor, as GitHub does.
fn anchor(heading: &str) -> String {
    heading.to_lowercase().replace(' ', "-").replace(|c: char| !c.is_alphanumeric() && c != '-' && c != '_', "")
}
