//! Finds likely typos among undeclared names. It is stricter than `suggest`, because both names may be intended.

/// How many names are compared on each side of a name's place in the alphabet, which keeps the work linear.
const WINDOW: usize = 32;
/// The minimum lengths at which a name may differ by one edit, and by two edits.
const SHORTEST: [usize; 2] = [3, 6];

pub(super) struct NearMisses<'a>(Vec<(Spelling, &'a str)>);

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Spelling {
    parents: String,
    letters: Vec<char>,
    /// The name without the digits or final capital that mark a series, as in `Slot1` or `HandL`.
    stem: String,
}

impl<'a> NearMisses<'a> {
    pub fn among(names: impl IntoIterator<Item = &'a str>) -> Self {
        let mut sorted: Vec<_> = names.into_iter().map(|name| (Spelling::of(name), name)).collect();
        sorted.sort();
        Self(sorted)
    }

    /// The names that `name` could be a misspelling of, nearest first.
    pub fn of(&self, name: &str) -> Vec<&'a str> {
        let spelling = Spelling::of(name);
        let place = self.0.partition_point(|(other, _)| *other < spelling);
        let window = &self.0[place.saturating_sub(WINDOW)..self.0.len().min(place + WINDOW)];
        let mut near: Vec<_> =
            window.iter().filter_map(|(other, text)| Some((spelling.typos(other)?, *text))).collect();
        near.sort();
        near.into_iter().map(|(_, text)| text).filter(|text| *text != name).collect()
    }
}

impl Spelling {
    fn of(name: &str) -> Self {
        let (parents, last) = name.rsplit_once('.').unwrap_or(("", name));
        let unlettered = last.strip_suffix(char::is_uppercase).filter(|rest| !rest.ends_with(char::is_uppercase));
        let stem = unlettered.unwrap_or(last).replace(|c: char| c.is_numeric() || c == '_', "").to_lowercase();
        Self { parents: parents.to_lowercase(), letters: last.to_lowercase().chars().collect(), stem }
    }

    /// The edit distance, if a typo is likely. A different first letter, as in `Dash` and `Bash`, is no typo.
    fn typos(&self, other: &Self) -> Option<usize> {
        let (a, b) = (&self.letters, &other.letters);
        let is_series = self.stem == other.stem && a != b;
        if a.first() != b.first() || is_series || self.parents != other.parents {
            return None;
        }
        let allowed = SHORTEST.iter().filter(|&&letters| a.len().min(b.len()) >= letters).count();
        (0..=allowed).find(|&edits| is_within(a, b, edits))
    }
}

/// Whether `edits` insertions, deletions, changes or swaps turn `a` into `b`. For few edits this takes linear time.
fn is_within(a: &[char], b: &[char], edits: usize) -> bool {
    let same = a.iter().zip(b).take_while(|(a, b)| a == b).count();
    match (&a[same..], &b[same..]) {
        ([], rest) | (rest, []) => rest.len() <= edits,
        (a, b) if edits == 0 || a.len().abs_diff(b.len()) > edits => false,
        (a, b) => {
            let swap = (a.get(1) == b.first() && b.get(1) == a.first()).then_some((2, 2));
            [(1, 0), (0, 1), (1, 1)].into_iter().chain(swap).any(|(i, j)| is_within(&a[i..], &b[j..], edits - 1))
        }
    }
}
