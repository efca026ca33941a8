//! The values of properties. Each property knows whether it has been read, so that none is left out in silence.

use std::{cell::Cell, fmt, rc::Rc};

/// Where an object is, such as `/Game/GE_Burn.GE_Burn_C` or `/Script/MyGame.HealthSet.Health`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct ObjectPath(Rc<str>);

impl ObjectPath {
    pub(crate) fn new(path: &str) -> Self {
        Self(path.into())
    }

    pub(crate) fn package(&self) -> &str {
        self.0.split('.').next().unwrap_or_default()
    }

    /// The last part.
    pub(crate) fn name(&self) -> &str {
        self.0.rsplit(['.', '/', ':']).next().unwrap_or_default()
    }

    /// The object that this one is inside, unless that is its package.
    pub(crate) fn outer(&self) -> Option<Self> {
        self.0.rsplit_once(['.', ':']).map(|(outer, _)| Self::new(outer)).filter(|outer| outer.0.contains('.'))
    }

    /// Whether it is declared in C++.
    pub(crate) fn is_native(&self) -> bool {
        self.0.starts_with("/Script/")
    }

    /// The name of a class, without the `_C` that a Blueprint's has.
    pub(crate) fn class_name(&self) -> &str {
        self.name().strip_suffix("_C").filter(|_| !self.is_native()).unwrap_or(self.name())
    }
}

impl fmt::Display for ObjectPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// The value of a property.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Value {
    /// The property is not stored, or refers to no object.
    Absent,
    /// A boolean.
    Boolean(bool),
    /// A number of any type.
    Number(f32),
    /// A name, a string, or a variant such as `EGameplayModOp::Additive`.
    Text(Rc<str>),
    /// A reference to an object, a class or a field.
    Object(ObjectPath),
    /// An array, a set or a tag container. A map is a list of structs with a `Key` and a `Value`.
    List(Vec<Value>),
    /// A struct.
    Struct(Properties),
    /// A value whose layout the reader does not know.
    Unknown,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Use {
    Unread,
    /// It was read, but what is inside it may not have been.
    Read,
    Ignored,
}

#[derive(Clone, Debug)]
struct Property {
    name: Rc<str>,
    value: Value,
    used: Cell<Use>,
}

/// The properties of an object or a struct. Their names compare without case.
#[derive(Clone, Debug, Default)]
pub struct Properties(Vec<Property>);

impl Properties {
    fn find(&self, name: &str) -> Option<&Property> {
        self.0.iter().find(|property| property.name.eq_ignore_ascii_case(name))
    }

    pub(crate) fn push(&mut self, name: impl Into<Rc<str>>, value: Value) {
        self.0.push(Property { name: name.into(), value, used: Cell::new(Use::Unread) });
    }

    pub(crate) fn entries(&self) -> impl Iterator<Item = (&Rc<str>, &Value)> {
        self.0.iter().map(|property| (&property.name, &property.value))
    }

    /// Lays a child's value over its parent's. Structs merge field by field, a map's changes follow the
    /// parent's entries, and anything else is replaced whole.
    pub(crate) fn merge(&mut self, name: &str, value: &Value) {
        match (self.0.iter_mut().find(|own| own.name.eq_ignore_ascii_case(name)).map(|own| &mut own.value), value) {
            (Some(Value::Struct(own)), Value::Struct(other)) => other.entries().for_each(|it| own.merge(it.0, it.1)),
            (Some(Value::List(own)), Value::List(other)) if other.first().is_some_and(Value::is_map_entry) => {
                own.extend(other.iter().cloned());
            }
            (Some(own), _) => *own = value.clone(),
            (None, _) => self.push(name, value.clone()),
        }
    }
}

impl Value {
    fn property(&self, name: &str) -> Option<&Property> {
        if let Self::Struct(properties) = self { properties.find(name) } else { None }
    }

    fn is_map_entry(&self) -> bool {
        self.property("Key").or(self.property("Removed")).is_some()
    }

    /// A struct's field, which then counts as read.
    pub fn get(&self, name: &str) -> &Self {
        let Some(property) = self.property(name) else { return const { &Self::Absent } };
        if property.used.get() == Use::Unread && !matches!(property.value, Self::Unknown) {
            property.used.set(Use::Read);
        }
        &property.value
    }

    /// A struct's field, which does not yet count as read.
    pub(crate) fn peek(&self, name: &str) -> &Self {
        self.property(name).map_or(const { &Self::Absent }, |property| &property.value)
    }

    /// Marks fields, and all that is inside them, as having no bearing on the rules.
    pub(crate) fn ignore(&self, names: &[&str]) {
        names.iter().filter_map(|name| self.property(name)).for_each(|property| property.used.set(Use::Ignored));
    }

    /// Marks a field as not read after all, since it holds something that the rules cannot say.
    pub(crate) fn put_back(&self, name: &str) {
        self.property(name).into_iter().for_each(|property| property.used.set(Use::Unread));
    }

    pub(crate) fn entries(&self) -> impl Iterator<Item = (&Rc<str>, &Value)> {
        if let Self::Struct(properties) = self { Some(properties.entries()) } else { None }.into_iter().flatten()
    }

    pub(crate) fn items(&self) -> &[Self] {
        if let Self::List(items) = self { items } else { &[] }
    }

    pub(crate) fn boolean(&self) -> Option<bool> {
        if let Self::Boolean(boolean) = self { Some(*boolean) } else { None }
    }

    pub(crate) fn number(&self) -> Option<f32> {
        if let Self::Number(number) = self { Some(*number) } else { None }
    }

    /// The text, unless it is Unreal's empty name.
    pub(crate) fn text(&self) -> Option<&str> {
        if let Self::Text(text) = self { Some(&**text).filter(|text| !["", "None"].contains(text)) } else { None }
    }

    pub(crate) fn object(&self) -> Option<&ObjectPath> {
        if let Self::Object(path) = self { Some(path) } else { None }
    }

    /// What an enum field means, by a table of its variants. One that the table lacks stays unread.
    pub(crate) fn variant<T: Copy>(&self, name: &str, meanings: &[(&str, T)]) -> Option<T> {
        let variant = self.peek(name).text()?.rsplit("::").next()?;
        let (_, meaning) = meanings.iter().find(|(known, _)| known.eq_ignore_ascii_case(variant))?;
        self.ignore(&[name]);
        Some(*meaning)
    }

    /// Whether it is zero, false or empty throughout.
    pub(crate) fn is_blank(&self) -> bool {
        match self {
            Self::Absent => true,
            Self::Boolean(boolean) => !boolean,
            Self::Number(number) => *number == 0.0,
            Self::Text(_) => self.text().is_none(),
            Self::List(items) => items.is_empty(),
            Self::Struct(properties) => properties.entries().all(|(_, value)| value.is_blank()),
            Self::Object(_) | Self::Unknown => false,
        }
    }

    /// The paths of an object's properties that nothing has read, such as `Modifiers[0].SourceTagFilter`, each
    /// with its value if that is a single one.
    pub(crate) fn unread(&self) -> Vec<String> {
        let mut paths = Vec::new();
        self.collect_unread("", &mut paths);
        paths
    }

    fn collect_unread(&self, path: &str, paths: &mut Vec<String>) {
        for (place, item) in self.items().iter().enumerate() {
            item.collect_unread(&format!("{path}[{place}]"), paths);
        }
        let Self::Struct(properties) = self else { return };
        for Property { name, value, used } in &properties.0 {
            let inner = if path.is_empty() { name.to_string() } else { format!("{path}.{name}") };
            // An object stores a zero only in place of another default, while a struct in an array stores every field.
            let is_set = !value.is_blank() || path.is_empty() && matches!(value, Self::Boolean(_) | Self::Number(_));
            match used.get() {
                Use::Unread if is_set => paths.push(match value {
                    Self::Boolean(boolean) => format!("{inner} = {boolean}"),
                    Self::Number(number) => format!("{inner} = {number}"),
                    Self::Text(text) => format!("{inner} = {}", text.chars().take(60).collect::<String>()),
                    Self::Object(path) => format!("{inner} = {}", path.class_name()),
                    _ => inner,
                }),
                Use::Read => value.collect_unread(&inner, paths),
                Use::Unread | Use::Ignored => {}
            }
        }
    }
}
