//! Reads the summary at the start of a package: its versions, and where its tables are.

use super::bytes::{Bytes, Result, Unreadable};

const MAGIC: [u8; 4] = [0xc1, 0x83, 0x2a, 0x9e];
const COOKED: u32 = 0x8000_0000;
/// The custom version whose number says whether a curve table has a mode byte.
const CURVE_TABLE_KEY: u128 = 0x86181d60_844f64ac_ded316aa_d6c7ea0d;

/// A package has one version number for the changes of Unreal 4, and one for those of Unreal 5.
#[derive(Clone, Copy)]
pub struct Version {
    pub unreal4: i32,
    pub unreal5: i32,
}

#[derive(Clone, Copy, Default)]
pub struct TablePlace {
    pub count: usize,
    pub offset: usize,
}

pub struct Summary {
    pub version: Version,
    pub has_curve_mode: bool,
    /// The size of all that comes before the exports' data.
    pub header_size: usize,
    pub names: TablePlace,
    pub soft_paths: TablePlace,
    pub exports: TablePlace,
    pub imports: TablePlace,
}

impl Summary {
    pub fn read(file: &[u8]) -> Result<Self> {
        if file.starts_with(b"version https://git-lfs") {
            return Err(Unreadable::LfsPointer);
        }
        let bytes = &mut Bytes(file);
        if bytes.array()? != MAGIC {
            return Err(Unreadable::NotAnAsset);
        }
        let version @ Version { unreal4, unreal5 } = version(bytes)?;
        let early_size = if unreal5 >= 1016 { Some(bytes.take(20).and_then(|_| bytes.size())?) } else { None };
        let custom_versions = bytes.list(|bytes| Ok((u128::from_be_bytes(bytes.array()?), bytes.integer()?)))?;
        let header_size = early_size.map_or_else(|| bytes.size(), Ok)?;
        bytes.string()?;
        if u32::from_le_bytes(bytes.array()?) & COOKED != 0 {
            return Err(Unreadable::Cooked);
        }
        let names = place(bytes)?;
        let soft_paths = if unreal5 >= 1008 { place(bytes)? } else { TablePlace::default() };
        if unreal4 >= 516 {
            bytes.string()?;
        }
        bytes.take(8)?;
        let (exports, imports) = (place(bytes)?, place(bytes)?);
        let has_curve_mode = custom_versions.iter().any(|&(key, number)| key == CURVE_TABLE_KEY && number >= 23);
        Ok(Self { version, has_curve_mode, header_size, names, soft_paths, exports, imports })
    }
}

fn version(bytes: &mut Bytes) -> Result<Version> {
    let legacy = bytes.integer()?;
    if legacy > -7 {
        return Err(Unreadable::TooOld);
    }
    bytes.integer()?;
    let unreal4 = bytes.integer()?;
    let unreal5 = if legacy <= -8 { bytes.integer()? } else { 0 };
    bytes.integer()?;
    match unreal4 {
        _ if legacy < -9 || unreal4 > 522 || unreal5 > 1018 => Err(Unreadable::TooNew { legacy, unreal4, unreal5 }),
        // Only cooking leaves the versions out.
        0 => Err(Unreadable::Cooked),
        ..511 => Err(Unreadable::TooOld),
        _ => Ok(Version { unreal4, unreal5 }),
    }
}

fn place(bytes: &mut Bytes) -> Result<TablePlace> {
    Ok(TablePlace { count: bytes.size()?, offset: bytes.size()? })
}
