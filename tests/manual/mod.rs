//! Runs the snippets of README.md and docs/*.md, and follows their links.
//!
//! | A block fenced as | Is |
//! |---|---|
//! | `toml` | Parsed as rules, unless it is part of a `Cargo.toml` |
//! | `gas`; `gas,fails` | A scenario that passes; on which `gas run` exits 1 |
//! | `console` | Commands after `$ `, each with its output. `...` is any lines, or inside a line any text. |
//! | `rust` | A doctest, so its page must be listed in `src/manual.rs` |
//! | `sh`, `text` and the others of [`SHOWN_ONLY`] | Not run |
//! | `LANGUAGE file=PATH` | Also saved, for the blocks that follow |
//! | `diff file=PATH` | An edit to that file |
//! | `LANGUAGE from=PATH` | Only compared: its lines stand in that file of the repository |
//!
//! Each page runs in a temporary folder of its own, with a copy of `examples` and `tests`; see [`start`].

mod console;
mod links;
mod page;

use gas_schema::Loader;
use page::{Block, Page};
use std::{fs, path::Path};

const SHOWN_ONLY: [&str; 8] = ["sh", "text", "csv", "ini", "json", "yaml", "diff", "mermaid"];

fn copy(from: &Path, to: &Path) {
    fs::create_dir_all(to).unwrap();
    for entry in fs::read_dir(from).unwrap().map(Result::unwrap) {
        let name = entry.file_name().into_string().unwrap();
        if entry.file_type().unwrap().is_file() {
            fs::copy(entry.path(), to.join(name)).unwrap();
        } else if !["target", "gas-findings", "node_modules"].contains(&name.as_str()) {
            copy(&entry.path(), &to.join(name));
        }
    }
}

/// Fills the folder that a page runs in.
fn start(page: &Page, folder: &Path) {
    match page.name.as_str() {
        "docs/tutorial.md" => {}
        "docs/unreal.md" => copy(Path::new("tests/input/project"), folder),
        "docs/import.md" => copy(crate::import::game::project(crate::import::writer::VERSIONS[4]).path(), folder),
        _ => ["examples", "tests"].iter().for_each(|name| copy(Path::new(name), &folder.join(name))),
    }
}

fn save(block: &Block, path: &Path) -> Result<(), String> {
    let text = if block.language == "diff" {
        let side = |other: char| -> String {
            let lines = block.text.lines().filter(|line| !line.starts_with(other));
            lines.map(|line| format!("{}\n", line.get(1..).unwrap_or(""))).collect()
        };
        let (text, old, new) = (fs::read_to_string(path).map_err(|error| error.to_string())?, side('+'), side('-'));
        match text.matches(&old).count() {
            _ if old.is_empty() => text + &new,
            1 => text.replace(&old, &new),
            count => return Err(format!("the old lines of this edit stand {count} times in the file")),
        }
    } else {
        block.text.clone()
    };
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, text).map_err(|error| error.to_string())
}

fn rules(text: &str, name: &str, folder: &Path) -> Result<(), String> {
    let is_manifest = |line: &str| line == "[package]" || line.starts_with('[') && line.ends_with("dependencies]");
    if text.lines().any(is_manifest) {
        return toml::de::DeTable::parse(text).map(drop).map_err(|error| error.to_string());
    }
    let loader = Loader::new(|path| fs::read(folder.join(path))).unchecked();
    loader.rules_from(Path::new(name), text).map(drop).map_err(|error| error.to_string())
}

fn scenario(block: &Block, folder: &Path) -> Result<(), String> {
    let name = block.value("file").unwrap_or("snippet.gas");
    save(block, &folder.join(name))?;
    let (status, output) = console::run(&format!("gas run {name}"), folder);
    if status == i32::from(block.has("fails")) { Ok(()) } else { Err(format!("exit status {status}:\n{output}")) }
}

fn excerpt(text: &str, path: &str) -> Result<(), String> {
    let trimmed = |text: &str| text.lines().map(|line| line.trim().replace("// ...", "...") + "\n").collect::<String>();
    let whole = fs::read_to_string(path).map_err(|error| format!("{path}: {error}"))?;
    let fits = console::matches(&format!("...\n{}...", trimmed(text)), &trimmed(&whole));
    if fits { Ok(()) } else { Err(format!("these lines are not in {path}")) }
}

fn play(page: &Page, block: &Block, folder: &Path) -> Result<(), String> {
    let doctested = || fs::read_to_string("src/manual.rs").unwrap();
    if let Some(path) = block.value("from") {
        return excerpt(&block.text, path);
    }
    if let Some(path) = block.value("file") {
        save(block, &folder.join(path))?;
    }
    match block.language.as_str() {
        "toml" => rules(&block.text, block.value("file").unwrap_or("snippet.toml"), folder),
        "gas" => scenario(block, folder),
        "console" => console::session(&block.text, folder),
        "rust" if doctested().contains(&format!("\"../{}\"", page.name)) => Ok(()),
        "rust" => Err("list this page in src/manual.rs, so that its Rust is tested".into()),
        language if SHOWN_ONLY.contains(&language) => Ok(()),
        language => Err(format!("tests/manual does not know the language `{language}`")),
    }
}

/// What is wrong with each of a page's blocks.
fn faults(page: &Page) -> Vec<String> {
    let folder = tempfile::tempdir().unwrap();
    start(page, folder.path());
    let fault = |block: &Block| {
        play(page, block, folder.path()).err().map(|fault| format!("{}:{}: {fault}", page.name, block.line))
    };
    page.blocks.iter().filter_map(fault).collect()
}

#[test]
fn every_snippet_does_what_its_page_says() {
    let faults: Vec<String> = Page::all().iter().flat_map(faults).collect();
    assert!(faults.is_empty(), "\n{}", faults.join("\n\n"));
}

#[test]
fn formats_md_lists_every_command_with_its_flags() {
    let formats = fs::read_to_string("docs/formats.md").unwrap();
    let overview = console::run("gas -h", Path::new(".")).1;
    let listed = overview.split_once("Commands:\n").unwrap().1.lines().map_while(|line| line.split_whitespace().next());
    let (commands, mut missing): (Vec<_>, _) = (listed.filter(|&command| command != "help").collect(), Vec::new());
    assert!(commands.contains(&"check"));
    for command in commands {
        let (usage, mention) = (format!("| `gas {command}"), format!("`{command}`"));
        let is_about = |row: &&str| row.starts_with(&usage) || row.starts_with("| `--") && row.contains(&mention);
        let words = formats.lines().filter(is_about).flat_map(|row| row.split([' ', '`', '[', ']']));
        let told: Vec<&str> = words.collect();
        let help = console::run(&format!("gas {command} -h"), Path::new(".")).1;
        let options = help.lines().filter(|line| line.trim_start().starts_with('-'));
        let flags = options.filter_map(|line| line.split_whitespace().find(|word| word.starts_with("--")));
        let wanted = flags.filter(|flag| !["--json", "--help"].contains(flag)).chain([command]);
        missing.extend(wanted.filter(|word| !told.contains(word)).map(|word| format!("gas {command}: {word}")));
    }
    assert!(missing.is_empty(), "docs/formats.md lacks {missing:#?}");
}

#[test]
fn a_wrong_snippet_is_caught() {
    for (fence, text) in [
        ("toml", "[efects.Burn]"),
        ("gas", "---\nexpect 0"),
        ("gas,fails", "---\nexpect 1"),
        ("console", "$ gas --version\ngas"),
        ("console", "$ rm file"),
        ("console", "$ gas run missing.gas\n..."),
        ("diff file=missing.toml", "-a\n+b"),
        ("rust", "let x = 1;"),
        ("rust from=src/lib.rs", "let x = 1;"),
        ("", "untold"),
    ] {
        let page = Page::parse("docs/tutorial.md", &format!("```{fence}\n{text}\n```\n"));
        assert_eq!(faults(&page).len(), 1, "{fence}: {text}");
    }
}
