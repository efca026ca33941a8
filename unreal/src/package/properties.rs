//! Reads tagged properties, in which each value comes after its name, its type and its size.

use super::Package;
use super::bytes::{Bytes, Result, Unreadable};
use super::header::ObjectIndex;
use super::value::{ObjectPath, Properties, Value};
use std::rc::Rc;

const MOST_DEPTH: usize = 32;
const MOST_PROPERTIES: usize = 4096;
/// From this version, a tag holds the whole type.
const TYPE_TREES: i32 = 1012;

/// A type such as `ArrayProperty(StructProperty(GameplayTag))`.
struct Type {
    name: Rc<str>,
    parameters: Vec<Type>,
}

impl Type {
    fn plain(name: Rc<str>) -> Self {
        Self { name, parameters: Vec::new() }
    }

    fn parameter(&self, place: usize) -> Result<&Self> {
        self.parameters.get(place).ok_or(Unreadable::Damaged("a container has no type"))
    }
}

struct Tag {
    name: Rc<str>,
    kind: Type,
    size: usize,
    /// The place in an array of fixed size, whose items are properties of one name.
    index: i32,
    /// A boolean's value is in its tag.
    is_true: bool,
}

fn deeper(depth: usize) -> Result<usize> {
    (depth < MOST_DEPTH).then_some(depth + 1).ok_or(Unreadable::Damaged("its properties nest too deep"))
}

impl Package {
    /// Reads properties up to the name `None`.
    pub(super) fn properties(&self, bytes: &mut Bytes, depth: usize) -> Result<Properties> {
        let mut properties = Properties::default();
        for _ in 0..MOST_PROPERTIES {
            let Some(tag) = self.tag(bytes)? else { return Ok(properties) };
            let mut own = Bytes(bytes.take(tag.size)?);
            // Vectors and the like have layouts of their own, which show in not using exactly their size.
            let value = match &*tag.kind.name {
                "BoolProperty" => Value::Boolean(tag.is_true),
                _ => self.value(&mut own, &tag.kind, depth).ok().filter(|_| own.0.is_empty()).unwrap_or(Value::Unknown),
            };
            properties
                .push(if tag.index == 0 { tag.name } else { format!("{}[{}]", tag.name, tag.index).into() }, value);
        }
        Err(Unreadable::Damaged("an object has too many properties"))
    }

    fn tag(&self, bytes: &mut Bytes) -> Result<Option<Tag>> {
        match self.header.name(bytes)? {
            name if &*name == "None" => Ok(None),
            name if self.header.summary.version.unreal5 >= TYPE_TREES => self.new_tag(bytes, name).map(Some),
            name => self.old_tag(bytes, name).map(Some),
        }
    }

    fn new_tag(&self, bytes: &mut Bytes, name: Rc<str>) -> Result<Tag> {
        let (kind, size, flags) = (self.type_tree(bytes, 0)?, bytes.size()?, bytes.byte()?);
        let index = if flags & 1 != 0 { bytes.integer()? } else { 0 };
        bytes.skip_where(&[(flags & 2 != 0, 16)])?;
        if flags & 4 != 0 {
            skip_extension(bytes)?;
        }
        Ok(Tag { name, kind, size, index, is_true: flags & 16 != 0 })
    }

    fn type_tree(&self, bytes: &mut Bytes, depth: usize) -> Result<Type> {
        Ok(Type { name: self.header.name(bytes)?, parameters: bytes.list(|it| self.type_tree(it, deeper(depth)?))? })
    }

    fn old_tag(&self, bytes: &mut Bytes, name: Rc<str>) -> Result<Tag> {
        let (kind, size, index) = (self.header.name(bytes)?, bytes.size()?, bytes.integer()?);
        let count = match &*kind {
            "StructProperty" | "ByteProperty" | "EnumProperty" | "ArrayProperty" | "SetProperty"
            | "OptionalProperty" => 1,
            "MapProperty" => 2,
            _ => 0,
        };
        let parameters = bytes.items(count, |bytes| self.header.name(bytes).map(Type::plain))?;
        bytes.skip_where(&[(&*kind == "StructProperty", 16)])?;
        let is_true = &*kind == "BoolProperty" && bytes.byte()? != 0;
        if bytes.byte()? != 0 {
            bytes.take(16)?;
        }
        if self.header.summary.version.unreal5 >= 1011 {
            skip_extension(bytes)?;
        }
        Ok(Tag { name, kind: Type { name: kind, parameters }, size, index, is_true })
    }

    fn value(&self, bytes: &mut Bytes, kind: &Type, depth: usize) -> Result<Value> {
        let depth = deeper(depth)?;
        let parameter = kind.parameters.first().map_or("None", |parameter| &parameter.name);
        Ok(match &*kind.name {
            "BoolProperty" => Value::Boolean(bytes.byte()? != 0),
            "ByteProperty" if parameter == "None" => Value::Number(bytes.byte()?.into()),
            "IntProperty" => Value::Number(bytes.integer()? as f32),
            "FloatProperty" => finite(bytes.float()?),
            "DoubleProperty" => finite(f64::from_le_bytes(bytes.array()?) as f32),
            "ByteProperty" | "EnumProperty" | "NameProperty" => Value::Text(self.header.name(bytes)?),
            "StrProperty" => Value::Text(bytes.string()?.into()),
            "ObjectProperty" | "ClassProperty" => self.object(bytes)?,
            "SoftObjectProperty" | "SoftClassProperty" => self.soft_object(bytes)?,
            "FieldPathProperty" => self.field_path(bytes)?,
            "StructProperty" => self.structure(bytes, parameter, depth)?,
            "ArrayProperty" => self.array(bytes, kind.parameter(0)?, depth)?,
            "SetProperty" | "MapProperty" => self.set_or_map(bytes, kind, depth)?,
            _ => return Err(Unreadable::Damaged("a type is unknown")),
        })
    }

    fn structure(&self, bytes: &mut Bytes, name: &str, depth: usize) -> Result<Value> {
        Ok(match name {
            "GameplayTagContainer" => Value::List(bytes.list(|bytes| self.header.name(bytes).map(Value::Text))?),
            "SoftObjectPath" | "SoftClassPath" => self.soft_object(bytes)?,
            "SimpleCurveKey" => numbers(bytes, &[], &["Time", "Value"])?,
            "RichCurveKey" => numbers(
                bytes,
                &["InterpMode", "TangentMode", "TangentWeightMode"],
                &["Time", "Value", "ArriveTangent", "ArriveTangentWeight", "LeaveTangent", "LeaveTangentWeight"],
            )?,
            _ => Value::Struct(self.properties(bytes, depth)?),
        })
    }

    fn array(&self, bytes: &mut Bytes, item: &Type, depth: usize) -> Result<Value> {
        let count = bytes.size()?;
        // Before type trees, a second tag names the struct.
        let has_tag = &*item.name == "StructProperty" && self.header.summary.version.unreal5 < TYPE_TREES;
        let inner = if has_tag { self.tag(bytes)? } else { None };
        let item = inner.as_ref().map_or(item, |tag| &tag.kind);
        bytes.items(count, |bytes| self.value(bytes, item, depth)).map(Value::List)
    }

    /// A set or a map is stored as the keys that it removes from its parent's, and then the entries that it adds.
    fn set_or_map(&self, bytes: &mut Bytes, kind: &Type, depth: usize) -> Result<Value> {
        let key = |bytes: &mut Bytes| self.value(bytes, kind.parameter(0)?, depth);
        let entry = |fields: Vec<(&str, Value)>| {
            let mut entry = Properties::default();
            fields.into_iter().for_each(|(name, value)| entry.push(name, value));
            Value::Struct(entry)
        };
        let mut entries = bytes.list(|bytes| Ok(entry(vec![("Removed", key(bytes)?)])))?;
        entries.extend(bytes.list(|bytes| match kind.parameters.get(1) {
            Some(value) => Ok(entry(vec![("Key", key(bytes)?), ("Value", self.value(bytes, value, depth)?)])),
            None => key(bytes),
        })?);
        Ok(Value::List(entries))
    }

    pub(super) fn object(&self, bytes: &mut Bytes) -> Result<Value> {
        Ok(self.header.object(ObjectIndex(bytes.integer()?))?.map_or(Value::Absent, Value::Object))
    }

    fn soft_object(&self, bytes: &mut Bytes) -> Result<Value> {
        if self.soft_paths.is_empty() {
            return self.soft_path(bytes);
        }
        self.soft_paths.get(bytes.size()?).cloned().ok_or(Unreadable::Damaged("a path is not in its table"))
    }

    pub(super) fn soft_path(&self, bytes: &mut Bytes) -> Result<Value> {
        let count = if self.header.summary.version.unreal5 >= 1007 { 2 } else { 1 };
        let names = bytes.items(count, |bytes| self.header.name(bytes))?;
        bytes.string()?;
        Ok(if &*names[0] == "None" { Value::Absent } else { Value::Object(ObjectPath::new(&names.join("."))) })
    }

    /// A field of a class is given as the object that older versions stored for it, so that both read alike.
    fn field_path(&self, bytes: &mut Bytes) -> Result<Value> {
        let names = bytes.list(|bytes| self.header.name(bytes))?;
        let owner = if bytes.0.is_empty() { Value::Absent } else { self.object(bytes)? };
        let owner = owner.object().map(ObjectPath::to_string);
        let parts: Vec<&str> = owner.as_deref().into_iter().chain(names.iter().rev().map(|name| &**name)).collect();
        let is_empty = names.first().is_none_or(|name| &**name == "None");
        Ok(if is_empty { Value::Absent } else { Value::Object(ObjectPath::new(&parts.join("."))) })
    }
}

fn skip_extension(bytes: &mut Bytes) -> Result<()> {
    let has_override = bytes.byte()? & 2 != 0;
    bytes.skip_where(&[(has_override, 5)])
}

/// No rule can hold an infinity or a NaN.
fn finite(number: f32) -> Value {
    if number.is_finite() { Value::Number(number) } else { Value::Unknown }
}

/// Reads a struct that is stored with no tags, as some bytes and then some floats.
fn numbers(bytes: &mut Bytes, small: &[&str], floats: &[&str]) -> Result<Value> {
    let mut fields = Properties::default();
    for name in small {
        fields.push(*name, Value::Number(bytes.byte()?.into()));
    }
    for name in floats {
        fields.push(*name, finite(bytes.float()?));
    }
    Ok(Value::Struct(fields))
}
