//! Makes names that the rules accept from those in assets.

use crate::project::Asset;
use gas_schema::Name;
use std::collections::BTreeMap;

const MOST_LETTERS: usize = 200;

/// A name that may have dots, as a curve's or a caller value's may.
pub(super) fn dotted(text: &str) -> Name {
    let letter = |c: char| if c.is_control() || c == char::REPLACEMENT_CHARACTER { '_' } else { c };
    let text: String = text.chars().take(MOST_LETTERS).map(letter).collect();
    if text.trim().is_empty() { "_" } else { text.trim() }.into()
}

pub(super) fn plain(text: &str) -> Name {
    dotted(&text.replace('.', "_"))
}

/// In a formula `source` and `target` are actors, so no set can have either name.
pub(super) fn of_set(class: &str) -> Name {
    match plain(class) {
        name if ["source", "target"].contains(&name.as_str()) => format!("{name}_").as_str().into(),
        name => name,
    }
}

/// Names each thing by the last part of its path, and where that is shared by as many more parts as tell it apart.
pub(super) fn distinct(paths: &[Vec<&str>], name_of: impl Fn(&[&str]) -> Name) -> Vec<Name> {
    let (mut names, mut parts) = (vec![Name::default(); paths.len()], 0);
    let mut shared: Vec<usize> = (0..paths.len()).collect();
    while shared.iter().any(|&place| paths[place].len() > parts) {
        parts += 1;
        shared
            .iter()
            .for_each(|&place| names[place] = name_of(&paths[place][paths[place].len().saturating_sub(parts)..]));
        let mut counts = BTreeMap::<&Name, usize>::new();
        names.iter().for_each(|name| *counts.entry(name).or_default() += 1);
        shared.retain(|&place| counts[&names[place]] > 1);
    }
    for (number, &place) in (1..).zip(&shared) {
        names[place] = format!("{}_{number}", names[place]).as_str().into();
    }
    names
}

pub(super) fn of_assets<'a>(assets: &[&'a Asset]) -> impl Iterator<Item = (&'a str, Name)> {
    let paths: Vec<Vec<&str>> = assets.iter().map(|asset| asset.path.split('/').skip(1).collect()).collect();
    assets.iter().map(|asset| asset.path.as_str()).zip(distinct(&paths, |parts| plain(&parts.join("_"))))
}

pub(super) fn quoted_list<T: std::fmt::Display>(items: impl IntoIterator<Item = T>) -> String {
    items.into_iter().map(|item| format!("`{item}`")).collect::<Vec<_>>().join(", ")
}
