//! Turns a file's bytes into text with `\n` line ends.

use encoding_rs::{UTF_8, UTF_16BE, UTF_16LE};

/// How to treat bytes that are invalid in the file's encoding.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum InvalidBytes {
    Refuse,
    /// Replaces them, because Unreal's files can have comments in any code page. A damaged name is refused later.
    Replace,
}

/// Decodes a file. An error holds the text before the first bad character, and the message.
pub(super) fn decode(bytes: &[u8], invalid: InvalidBytes) -> Result<String, (String, &'static str)> {
    let refuse = |problem| Err((String::new(), problem));
    // The manual promises UTF-16 with no byte-order mark. Where there is a mark, it overrides this choice.
    let encoding = match bytes {
        [0xff, 0xfe, 0, 0, ..] | [0, 0, 0xfe, 0xff, ..] => return refuse("this file is UTF-32; save it as UTF-8"),
        [b'P', b'K', 3, 4, ..] | [0xd0, 0xcf, 0x11, 0xe0, ..] => {
            return refuse("this is a workbook or an archive, not text; save the table as CSV");
        }
        [0xc1, 0x83, 0x2a, 0x9e, ..] => {
            return refuse("this is a binary Unreal asset; export it from the editor as CSV or JSON");
        }
        [0x1f, 0x8b, ..] => return refuse("this file is compressed; unpack it first"),
        [1..=0x7f, 0, _, 0, ..] => UTF_16LE,
        [0, 1..=0x7f, 0, _, ..] => UTF_16BE,
        _ => UTF_8,
    };
    let (text, encoding, is_damaged) = encoding.decode(bytes);
    let is_refused = is_damaged && (invalid == InvalidBytes::Refuse || encoding != UTF_8);
    let Some(end) = text.find(|c| c == '\0' || (is_refused && c == char::REPLACEMENT_CHARACTER)) else {
        return Ok(normalized(&text));
    };
    let problem = match text[end..].starts_with('\0') {
        true => "this file is not text: it holds a zero byte",
        false if encoding == UTF_8 => "this character is not in UTF-8 or UTF-16; save the file as UTF-8",
        false => "this UTF-16 text is cut short or damaged",
    };
    Err((normalized(&text[..end]), problem))
}

/// Removes the byte-order mark, and turns every line ending into `\n`.
pub(super) fn normalized(text: &str) -> String {
    text.trim_start_matches('\u{feff}').replace("\r\r\n", "\n").replace("\r\n", "\n").replace('\r', "\n")
}
