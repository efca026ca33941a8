//! Reads a package's tables of names, imports and exports, and resolves references into them.

use super::bytes::{Bytes, Result, Unreadable};
use super::summary::{Summary, TablePlace, Version};
use super::value::ObjectPath;
use std::{cell::Cell, ops::Range, rc::Rc};

const DEFAULT_OBJECT: i32 = 0x10;
const MOST_OUTERS: usize = 32;
/// A reference of a few bytes can stand for a long text, so the text that a package may yield is limited by its size.
const TEXT_PER_BYTE: usize = 64;

/// An import if it is below 0, an export if it is above 0, and otherwise nothing.
#[derive(Clone, Copy, PartialEq)]
pub struct ObjectIndex(pub i32);

struct Import {
    outer: ObjectIndex,
    name: Rc<str>,
}

/// An object that is stored in the package.
pub struct Export {
    pub class: ObjectIndex,
    /// The parent of a class.
    pub parent: ObjectIndex,
    pub outer: ObjectIndex,
    pub name: Rc<str>,
    pub is_default_object: bool,
    pub data: Range<usize>,
}

pub struct Header {
    pub summary: Summary,
    /// The package's own path, such as `/Game/GE_Burn`.
    pub path: String,
    names: Vec<Rc<str>>,
    imports: Vec<Import>,
    pub exports: Vec<Export>,
    text_left: Cell<usize>,
}

impl Header {
    /// Reads from `file`, which need not go on past the header.
    pub fn read(file: &[u8], path: &str) -> Result<Self> {
        let summary = Summary::read(file)?;
        let names = table(file, summary.names, |bytes| {
            let name = bytes.string()?;
            bytes.take(4).map(|_| name.into())
        })?;
        let text_left = Cell::new(file.len().saturating_mul(TEXT_PER_BYTE));
        let mut header =
            Self { summary, path: path.into(), names, imports: Vec::new(), exports: Vec::new(), text_left };
        header.imports = table(file, header.summary.imports, |bytes| header.import(bytes))?;
        header.exports = table(file, header.summary.exports, |bytes| header.export(bytes))?;
        Ok(header)
    }

    fn import(&self, bytes: &mut Bytes) -> Result<Import> {
        let Version { unreal4, unreal5 } = self.summary.version;
        bytes.take(16)?;
        let import = Import { outer: ObjectIndex(bytes.integer()?), name: self.name(bytes)? };
        bytes.skip_where(&[(unreal4 >= 520, 8), (unreal5 >= 1003, 4)])?;
        Ok(import)
    }

    fn export(&self, bytes: &mut Bytes) -> Result<Export> {
        let mut index = || bytes.integer().map(ObjectIndex);
        let (class, parent, _template, outer) = (index()?, index()?, index()?, index()?);
        let (name, flags, size, offset) = (self.name(bytes)?, bytes.integer()?, bytes.long_size()?, bytes.long_size()?);
        let version = self.summary.version.unreal5;
        bytes.skip_where(&[
            (true, 44),
            (version < 1005, 16),
            (version >= 1003, 4),
            (version >= 1006, 4),
            (version >= 1010, 16),
        ])?;
        let data = offset..offset.saturating_add(size);
        Ok(Export { class, parent, outer, name, is_default_object: flags & DEFAULT_OBJECT != 0, data })
    }

    fn spend(&self, text: &str) -> Result<()> {
        let left = self.text_left.get().checked_sub(text.len());
        left.map(|left| self.text_left.set(left)).ok_or(Unreadable::Damaged("its names are far too long for its size"))
    }

    /// Reads a reference to a name. A number above 0 is a suffix, so that `Row_1` and `Row_2` share an entry.
    pub fn name(&self, bytes: &mut Bytes) -> Result<Rc<str>> {
        let text = self.names.get(bytes.size()?).ok_or(Unreadable::Damaged("a name is not in its table"))?;
        self.spend(text)?;
        Ok(match bytes.size()? {
            0 => text.clone(),
            number => format!("{text}_{}", number - 1).into(),
        })
    }

    pub fn has_name(&self, wanted: &[&str]) -> bool {
        self.names.iter().any(|name| wanted.contains(&&**name))
    }

    pub fn export_at(&self, index: ObjectIndex) -> Option<&Export> {
        self.exports.get(usize::try_from(index.0).ok()?.checked_sub(1)?)
    }

    fn name_and_outer(&self, index: ObjectIndex) -> Result<(&str, ObjectIndex)> {
        let import = || self.imports.get(usize::try_from(!index.0).ok()?).map(|it| (&*it.name, it.outer));
        let export = self.export_at(index).map(|it| (&*it.name, it.outer));
        export.or_else(import).ok_or(Unreadable::Damaged("an object is not in its table"))
    }

    pub fn class_name(&self, export: &Export) -> &str {
        self.name_and_outer(export.class).map_or("", |(name, _)| name)
    }

    /// An object's path, which is its chain of outers.
    pub fn object(&self, mut index: ObjectIndex) -> Result<Option<ObjectPath>> {
        let mut parts = Vec::new();
        while index.0 != 0 {
            let (name, outer) = self.name_and_outer(index)?;
            self.spend(name)?;
            parts.push(name);
            parts.extend((index.0 > 0 && outer.0 == 0).then_some(self.path.as_str()));
            if parts.len() > MOST_OUTERS {
                return Err(Unreadable::Damaged("an object is inside itself"));
            }
            index = outer;
        }
        parts.reverse();
        Ok((!parts.is_empty()).then(|| ObjectPath::new(&parts.join("."))))
    }

    /// The other packages that this one refers to.
    pub fn imported_packages(&self) -> impl Iterator<Item = &str> {
        self.imports.iter().filter(|import| import.outer.0 == 0).map(|import| &*import.name)
    }
}

pub(super) fn table<T>(file: &[u8], place: TablePlace, item: impl FnMut(&mut Bytes) -> Result<T>) -> Result<Vec<T>> {
    if place.count == 0 { Ok(Vec::new()) } else { Bytes::at(file, place.offset)?.items(place.count, item) }
}
