//! Reads a `.uasset` file as the editor saves it, from Unreal 4.19 to 5.7. This module knows nothing of rules.

mod bytes;
mod header;
mod properties;
mod summary;
mod value;

pub(crate) use bytes::Unreadable;
pub(crate) use header::{Export, Header};
pub(crate) use summary::Summary;
pub use value::{ObjectPath, Properties, Value};

use bytes::{Bytes, Result};
use std::collections::BTreeSet;

/// The most that is read of one file. Only art is larger, and its header is not.
pub(crate) const MAX_BYTES: usize = 64 << 20;
/// A component is given as a property whose name is this and its class.
pub(crate) const COMPONENT: char = '@';
const COMPONENT_CLASS: &str = "GameplayEffectComponent";
/// A table's rows are given as the fields of this property.
pub(crate) const ROWS: &str = "$rows";

/// A whole package.
pub(crate) struct Package {
    pub header: Header,
    soft_paths: Vec<Value>,
    file: Vec<u8>,
}

impl Header {
    /// The object that holds the asset's data: a Blueprint's default object, or else the one named as the package is.
    pub fn main_export(&self) -> Option<&Export> {
        let name = self.path.rsplit('/').next().unwrap_or_default();
        let outermost = || self.exports.iter().filter(|export| export.outer.0 == 0);
        let is_redirector = |export: &&Export| self.class_name(export) == "ObjectRedirector";
        outermost()
            .find(|export| export.is_default_object && !is_redirector(export))
            .or_else(|| outermost().find(|export| export.name.eq_ignore_ascii_case(name)))
            .or_else(|| outermost().find(|export| self.class_name(export) != "MetaData"))
    }
}

impl Package {
    pub fn read(file: Vec<u8>, path: &str) -> Result<Self> {
        if file.len() > MAX_BYTES {
            return Err(Unreadable::TooLarge);
        }
        let mut package = Self { header: Header::read(&file, path)?, soft_paths: Vec::new(), file };
        // Exports do not overlap, so their sizes also bound the work of reading them all.
        let (exports, size) = (&package.header.exports, package.file.len());
        if exports.iter().any(|export| export.data.end > size)
            || exports.iter().map(|export| export.data.len()).sum::<usize>() > size
        {
            return Err(Unreadable::CutShort);
        }
        package.soft_paths =
            header::table(&package.file, package.header.summary.soft_paths, |it| package.soft_path(it))?;
        Ok(package)
    }

    /// The properties of the main export, with its components and its rows.
    pub fn content(&self) -> Result<Value> {
        let export = self.header.main_export().ok_or(Unreadable::Damaged("it holds no object"))?;
        let (mut properties, mut rest) = self.export_data(export)?;
        match self.header.class_name(export) {
            "ObjectRedirector" => properties.push("Target", self.object(&mut rest)?),
            "DataTable" => properties.push(ROWS, self.rows(rest, false)?),
            "CurveTable" => properties.push(ROWS, self.rows(rest, self.header.summary.has_curve_mode)?),
            _ => {}
        }
        for component in self.components(export, &Value::Struct(properties.clone())) {
            let class = self.header.class_name(component);
            let name = format!("{COMPONENT}{}", class.strip_suffix(COMPONENT_CLASS).unwrap_or(class));
            properties.push(name, Value::Struct(self.export_data(component)?.0));
        }
        Ok(Value::Struct(properties))
    }

    /// The components of a default object. Where it stores no list of them, they are told by their classes.
    fn components(&self, owner: &Export, properties: &Value) -> impl Iterator<Item = &Export> + use<'_> {
        let listed: Option<BTreeSet<String>> = match properties.peek("GEComponents") {
            Value::List(objects) => Some(objects.iter().filter_map(Value::object).map(|it| it.name().into()).collect()),
            _ => None,
        };
        let owner = owner.name.clone();
        self.header.exports.iter().filter(move |export| {
            let by_class = || self.header.class_name(export).ends_with(COMPONENT_CLASS);
            self.header.export_at(export.outer).is_some_and(|outer| outer.name == owner)
                && listed.as_ref().map_or_else(by_class, |listed| listed.contains(&*export.name))
        })
    }

    /// An export's properties, and the bytes that its class stores after them.
    fn export_data(&self, export: &Export) -> Result<(Properties, Bytes<'_>)> {
        let mut bytes = Bytes(self.file.get(export.data.clone()).ok_or(Unreadable::CutShort)?);
        if self.header.summary.version.unreal5 >= 1011 && bytes.byte()? & 2 != 0 {
            bytes.byte()?;
        }
        let properties = self.properties(&mut bytes, 0)?;
        if bytes.integer().is_ok_and(|has_identifier| has_identifier != 0) {
            bytes.take(16)?;
        }
        Ok((properties, bytes))
    }

    fn rows(&self, mut bytes: Bytes, has_mode: bool) -> Result<Value> {
        let (count, mut rows) = (bytes.size()?, Properties::default());
        bytes.skip_where(&[(has_mode, 1)])?;
        for (name, row) in bytes.items(count, |bytes| Ok((self.header.name(bytes)?, self.properties(bytes, 0)?)))? {
            rows.push(name, Value::Struct(row));
        }
        Ok(Value::Struct(rows))
    }
}
