//! Reads numbers and strings from a package's bytes, and says why a package cannot be read.

use std::fmt;

/// Why a package cannot be read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unreadable {
    LfsPointer,
    NotAnAsset,
    Cooked,
    TooOld,
    TooNew { legacy: i32, unreal4: i32, unreal5: i32 },
    TooLarge,
    CutShort,
    Damaged(&'static str),
}

impl fmt::Display for Unreadable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::LfsPointer => f.write_str("this is a Git LFS pointer, not the asset; run `git lfs pull`"),
            Self::NotAnAsset => f.write_str("this is not an Unreal asset: it does not start as one does"),
            Self::Cooked => f.write_str("this asset is cooked; import the project that the editor opens"),
            Self::TooOld => f.write_str("this asset is older than the reader knows; save it again in the editor"),
            Self::TooNew { legacy, unreal4, unreal5 } => write!(
                f,
                "this asset's version ({legacy}, {unreal4}, {unreal5}) is newer than the reader knows, which is Unreal 5.7"
            ),
            Self::TooLarge => write!(f, "this asset is too large: the limit is {} MiB", super::MAX_BYTES >> 20),
            Self::CutShort => f.write_str("this asset is cut short or damaged: a size or a count passes its end"),
            Self::Damaged(cause) => write!(f, "this asset is damaged: {cause}"),
        }
    }
}

pub type Result<T> = std::result::Result<T, Unreadable>;

/// The bytes that have not been read yet.
#[derive(Clone, Copy)]
pub struct Bytes<'a>(pub &'a [u8]);

impl<'a> Bytes<'a> {
    pub fn at(file: &'a [u8], offset: usize) -> Result<Self> {
        file.get(offset..).map(Self).ok_or(Unreadable::CutShort)
    }

    pub fn take(&mut self, count: usize) -> Result<&'a [u8]> {
        self.0.split_off(..count).ok_or(Unreadable::CutShort)
    }

    /// Skips the fields that only some versions have. Each entry is a condition and a number of bytes.
    pub fn skip_where(&mut self, fields: &[(bool, usize)]) -> Result<()> {
        self.take(fields.iter().filter(|(is_there, _)| *is_there).map(|(_, size)| size).sum()).map(drop)
    }

    pub fn array<const N: usize>(&mut self) -> Result<[u8; N]> {
        self.take(N)?.try_into().map_err(|_| Unreadable::CutShort)
    }

    pub fn byte(&mut self) -> Result<u8> {
        self.array().map(u8::from_le_bytes)
    }

    pub fn integer(&mut self) -> Result<i32> {
        self.array().map(i32::from_le_bytes)
    }

    pub fn float(&mut self) -> Result<f32> {
        self.array().map(f32::from_le_bytes)
    }

    pub fn size(&mut self) -> Result<usize> {
        usize::try_from(self.integer()?).map_err(|_| Unreadable::Damaged("a size is negative"))
    }

    pub fn long_size(&mut self) -> Result<usize> {
        usize::try_from(self.array().map(i64::from_le_bytes)?).map_err(|_| Unreadable::Damaged("a size is negative"))
    }

    /// Reads `count` items. Each takes at least a byte, so the count is checked before any memory is taken.
    pub fn items<T>(&mut self, count: usize, mut item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        if count > self.0.len() {
            return Err(Unreadable::CutShort);
        }
        (0..count).map(|_| item(self)).collect()
    }

    /// Reads a count, and then that many items.
    pub fn list<T>(&mut self, item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let count = self.size()?;
        self.items(count, item)
    }

    /// A string's length counts its final zero. A negative one counts UTF-16 units, and any other Latin-1 bytes.
    pub fn string(&mut self) -> Result<String> {
        let length = self.integer()?;
        let units = length.unsigned_abs() as usize;
        let mut text = match length {
            0.. => encoding_rs::mem::decode_latin1(self.take(units)?),
            _ => encoding_rs::UTF_16LE.decode_without_bom_handling(self.take(units.saturating_mul(2))?).0,
        }
        .into_owned();
        text.pop();
        Ok(text)
    }
}
