//! Bytes as people's editors save them, to text with `\n` line ends.

/// What becomes of bytes that are not UTF-8.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Strays {
    Refuse,
    /// Unreal's files can have comments in any code page. A name with such a letter is refused later.
    Replace,
}

/// The text, or as much of it as could be read and what is wrong where that ends.
pub(super) fn decode(bytes: &[u8], strays: Strays) -> Result<String, (String, &'static str)> {
    let (text, problem) = match bytes {
        [0xff, 0xfe, 0, 0, ..] | [0, 0, 0xfe, 0xff, ..] => {
            (String::new(), Some("this file is UTF-32; save it as UTF-8"))
        }
        [b'P', b'K', 3, 4, ..] | [0xd0, 0xcf, 0x11, 0xe0, ..] => {
            (String::new(), Some("this is a workbook or an archive, not text; save the table as CSV"))
        }
        [0xc1, 0x83, 0x2a, 0x9e, ..] => {
            (String::new(), Some("this is a binary Unreal asset; export it from the editor as CSV or JSON"))
        }
        [0x1f, 0x8b, ..] => (String::new(), Some("this file is compressed; unpack it first")),
        [0xff, 0xfe, ..] | [1..=0x7f, 0, _, 0, ..] => utf16(bytes, u16::from_le_bytes),
        [0xfe, 0xff, ..] | [0, 1..=0x7f, 0, _, ..] => utf16(bytes, u16::from_be_bytes),
        _ if strays == Strays::Replace => (String::from_utf8_lossy(bytes).into_owned(), None),
        _ => match bytes.utf8_chunks().next() {
            Some(chunk) if !chunk.invalid().is_empty() => {
                (chunk.valid().to_owned(), Some("this character is not in UTF-8 or UTF-16; save the file as UTF-8"))
            }
            chunk => (chunk.map_or("", |chunk| chunk.valid()).to_owned(), None),
        },
    };
    match (text.split_once('\0'), problem) {
        (Some((before, _)), _) => Err((normalized(before), "this file is not text: it holds a zero byte")),
        (None, Some(problem)) => Err((normalized(&text), problem)),
        (None, None) => Ok(normalized(&text)),
    }
}

fn utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> (String, Option<&'static str>) {
    let (pairs, odd) = bytes.as_chunks();
    let text: String = char::decode_utf16(pairs.iter().copied().map(unit)).map_while(Result::ok).collect();
    let is_whole = odd.is_empty() && text.encode_utf16().count() == pairs.len();
    (text, (!is_whole).then_some("this UTF-16 text is cut short or damaged"))
}

/// Without a byte-order mark, and with every line ending in `\n`.
pub(super) fn normalized(text: &str) -> String {
    text.trim_start_matches('\u{feff}').replace("\r\r\n", "\n").replace("\r\n", "\n").replace('\r', "\n")
}
