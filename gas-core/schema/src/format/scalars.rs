//! The formats of single values: names, tags, words, numbers, formulas, scripts and queries.

use super::Format;
use crate::document::reader::{self, attribute_of};
use crate::document::{Reader, Value, ValueKind};
use crate::print::Item;
use crate::suggest::spellings;
use crate::visit::{DefinitionKind, FieldKind, Part, PartMut, QuerySubject};
use crate::{AttributeName, Diagnostic, Formula, Name, Query, Script, Tag, Word};
use serde_json::{Value as Json, json};
use std::{fmt::Display, marker::PhantomData, ops::RangeInclusive, str::FromStr};

/// Implements [`Format`] from one expression for each method.
macro_rules! scalar {
    (
        $self:ident: $format:ty $([$($generics:tt)+])? => $value:ty, $schema:tt, read: $read:expr, print: $print:expr
        $(, visit: $visit:expr)? $(, visit_mut: $visit_mut:expr)? $(,)?
    ) => {
        impl$(<$($generics)+>)? Format for $format {
            type Value = $value;

            fn read(&$self, reader: &Reader, value: &Value) -> Option<$value> {
                ($read)(reader, value)
            }

            fn print(&$self, value: &$value) -> Item {
                ($print)(value)
            }

            fn schema(&$self) -> Json {
                json!($schema)
            }

            $(fn visit<'a>(&$self, value: &'a $value, visit: &mut dyn FnMut(Part<'a>)) {
                visit(($visit)(value));
            })?

            $(fn visit_mut(&$self, value: &mut $value, visit: &mut dyn FnMut(PartMut)) {
                visit(($visit_mut)(value));
            })?
        }
    };
}

/// A name that needs no definition.
pub(crate) struct FreeName;
scalar!(self: FreeName => Name, { "type": "string" }, read: reader::name, print: Item::string);

/// The name of a caller value that a rule sets.
pub(crate) struct CallerName;
scalar!(self: CallerName => Name, { "type": "string" }, read: reader::name, print: Item::string, visit: Part::Caller);

/// The name of a definition.
pub(crate) struct Reference(pub DefinitionKind);
scalar!(self: Reference => Name, { "type": "string" }, read: reader::name, print: Item::string,
    visit: |name| Part::Reference(self.0, name));

/// The name of an effect, where users often write a number instead. The text is advice on what that effect needs.
pub(crate) struct EffectWith(pub &'static str);
scalar!(self: EffectWith => Name, { "type": "string" }, read: |reader, value| self.read_name(reader, value),
    print: Item::string, visit: |name| Part::Reference(DefinitionKind::Effect, name));

impl EffectWith {
    fn read_name(&self, reader: &Reader, value: &Value) -> Option<Name> {
        let ValueKind::Number(_) = value.kind else { return reader::name(reader, value) };
        let error = Diagnostic::error(value.span, "expected an effect's name, found a number");
        reader.fail(error.with_help(format!("define an effect with {}, and name it here", self.0)))
    }
}

pub(crate) struct AttributeNameFormat;
scalar!(self: AttributeNameFormat => AttributeName, { "type": "string" },
    read: |reader, value| reader::name(reader, value).as_ref().map(attribute_of), print: Item::string);

pub(crate) struct TagFormat;
scalar!(self: TagFormat => Tag, { "type": "string" }, read: reader::tag, print: Item::string, visit: Part::Tag);

pub(crate) struct WordFormat<W>(PhantomData<W>);
scalar!(self: WordFormat<W> [W: Word + PartialEq + Display] => W,
    { "type": "string", "enum": spellings::<W>().collect::<Vec<_>>() }, read: reader::word, print: Item::string);

pub(crate) const fn word<W>() -> WordFormat<W> {
    WordFormat(PhantomData)
}

pub(crate) struct Boolean;
scalar!(self: Boolean => bool, { "type": "boolean" }, read: reader::boolean, print: Item::plain);

pub(crate) struct Number;
scalar!(self: Number => f32, { "type": "number" }, read: reader::number, print: Item::number,
    visit_mut: PartMut::Number);

/// A level, which the shrinker moves toward 1 instead of 0.
pub(crate) struct Level;
scalar!(self: Level => f32, { "type": "number" }, read: reader::number, print: Item::number, visit_mut: PartMut::Level);

pub(crate) struct Whole<N>(pub RangeInclusive<N>);
scalar!(self: Whole<N> [N: Copy + FromStr + Display + PartialOrd + Into<u32>] => N,
    { "type": "integer", "minimum": (*self.0.start()).into(), "maximum": (*self.0.end()).into() },
    read: reader::whole(self.0.clone()), print: Item::plain);

/// The format of a curve's point, `[x, y]`.
pub(crate) struct Point;
scalar!(self: Point => (f32, f32), { "type": "array", "items": Number.schema(), "minItems": 2, "maxItems": 2 },
    read: reader::pair, print: |&(x, y): &_| Item::Row(vec![Item::number(&x), Item::number(&y)]),
    visit_mut: PartMut::Point);

/// The format of a range, `[lowest, highest]`.
pub(crate) struct Range;
scalar!(self: Range => (f32, f32), (Point.schema()), read: reader::range, print: |range| Point.print(range));

pub(crate) struct FormulaIn(pub FieldKind);
scalar!(self: FormulaIn => Formula, { "type": ["number", "string"] }, read: reader::formula, print: Item::formula,
    visit: |formula| Part::Formula(self.0, formula), visit_mut: PartMut::Formula);

pub(crate) struct ScriptIn(pub FieldKind);
scalar!(self: ScriptIn => Script, { "type": "string" }, read: reader::script, print: Item::script,
    visit: |script| Part::Script(self.0, script), visit_mut: PartMut::Script);

pub(crate) struct QueryOn(pub QuerySubject);
scalar!(self: QueryOn => Query, { "type": "string" }, read: reader::query, print: Item::string,
    visit: |query| Part::Query(self.0, query), visit_mut: PartMut::Query);
