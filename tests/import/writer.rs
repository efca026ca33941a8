//! Writes small assets in the layouts that Unreal's editor saves, so that the tests need no one else's files.

/// The versions that a release of Unreal saves: the legacy one, and those of Unreal 4 and Unreal 5.
#[derive(Clone, Copy, Debug)]
pub struct Version(pub i32, pub i32, pub i32);

/// Unreal 4.19, 4.26, 5.0, 5.3, 5.4, 5.5, 5.6 and 5.7.
pub const VERSIONS: [Version; 8] = [
    Version(-7, 516, 0),
    Version(-7, 522, 0),
    Version(-8, 522, 1004),
    Version(-8, 522, 1009),
    Version(-8, 522, 1012),
    Version(-8, 522, 1013),
    Version(-9, 522, 1017),
    Version(-9, 522, 1018),
];

pub type Fields = Vec<(&'static str, Stored)>;

#[derive(Clone)]
pub enum Stored {
    Boolean(bool),
    Byte(u8),
    Integer(i32),
    Float(f32),
    Name(&'static str),
    Variant(&'static str),
    /// An import, by its path.
    Object(&'static str),
    Export(i32),
    Tags(Vec<&'static str>),
    /// An interpolation mode, a time, a value, and the arriving and leaving slopes.
    Key(u8, [f32; 4]),
    Struct(Fields),
    Array(Vec<Stored>),
    Map(Vec<(Stored, Stored)>),
}

pub enum Asset {
    /// A parent class, the default object's fields, and the class and fields of each component. One whose name ends
    /// in `Copy` stores no list of its components.
    Blueprint(&'static str, Fields, Vec<(&'static str, Fields)>),
    Object(&'static str, Fields),
    /// A class, the table's own fields, and its rows.
    Table(&'static str, Fields, Vec<(&'static str, Fields)>),
    Redirector(&'static str),
}

#[derive(Default)]
struct Writer {
    unreal5: i32,
    names: Vec<String>,
    /// Each import's outer and name.
    imports: Vec<(i32, String)>,
}

fn integers(values: &[i32]) -> Vec<u8> {
    values.iter().flat_map(|value| value.to_le_bytes()).collect()
}

fn zeros(fields: &[(bool, usize)]) -> Vec<u8> {
    vec![0; fields.iter().filter(|field| field.0).map(|field| field.1).sum()]
}

fn string(text: &str) -> Vec<u8> {
    let units: Vec<u16> = text.encode_utf16().chain([0]).collect();
    match text.is_ascii() {
        true => [integers(&[units.len() as i32]), units.iter().map(|unit| *unit as u8).collect()].concat(),
        false => {
            [integers(&[-(units.len() as i32)]), units.iter().flat_map(|unit| unit.to_le_bytes()).collect()].concat()
        }
    }
}

fn place_of<T: PartialEq>(list: &mut Vec<T>, item: T) -> i32 {
    let place = list.iter().position(|known| *known == item).unwrap_or(list.len());
    list.extend((place == list.len()).then_some(item));
    place as i32
}

impl Stored {
    /// The names of its type and of the types inside that, each with the number of its parameters.
    fn kind(&self) -> Vec<(&'static str, i32)> {
        match self {
            Self::Boolean(_) => vec![("BoolProperty", 0)],
            Self::Byte(_) => vec![("ByteProperty", 0)],
            Self::Integer(_) => vec![("IntProperty", 0)],
            Self::Float(_) => vec![("FloatProperty", 0)],
            Self::Name(_) => vec![("NameProperty", 0)],
            Self::Variant(_) => vec![("EnumProperty", 1), ("Enum", 0)],
            Self::Object(_) | Self::Export(_) => vec![("ObjectProperty", 0)],
            Self::Tags(_) => vec![("StructProperty", 1), ("GameplayTagContainer", 0)],
            Self::Key(..) => vec![("StructProperty", 1), ("RichCurveKey", 0)],
            Self::Struct(_) => vec![("StructProperty", 1), ("Struct", 0)],
            Self::Array(items) => {
                [vec![("ArrayProperty", 1)], items.first().unwrap_or(&Self::Integer(0)).kind()].concat()
            }
            Self::Map(entries) => [vec![("MapProperty", 2)], entries[0].0.kind(), entries[0].1.kind()].concat(),
        }
    }
}

impl Writer {
    fn name(&mut self, name: &str) -> Vec<u8> {
        integers(&[place_of(&mut self.names, name.into()), 0])
    }

    fn import(&mut self, path: &str) -> i32 {
        path.split('.').fold(0, |outer, part| !place_of(&mut self.imports, (outer, part.into())))
    }

    fn fields(&mut self, fields: &Fields) -> Vec<u8> {
        let mut bytes = Vec::new();
        for (name, value) in fields {
            let body = if let Stored::Boolean(_) = value { Vec::new() } else { self.value(value) };
            bytes.extend([self.tag(name, value, body.len()), body].concat());
        }
        [bytes, self.name("None")].concat()
    }

    fn tag(&mut self, name: &str, value: &Stored, size: usize) -> Vec<u8> {
        let (mut bytes, kind, is_true) = (self.name(name), value.kind(), matches!(value, Stored::Boolean(true)));
        if self.unreal5 >= 1012 {
            kind.iter().for_each(|(name, count)| bytes.extend([self.name(name), integers(&[*count])].concat()));
            return [bytes, integers(&[size as i32]), vec![if is_true { 16 } else { 0 }]].concat();
        }
        bytes.extend([self.name(kind[0].0), integers(&[size as i32, 0])].concat());
        bytes.extend(match value {
            Stored::Boolean(_) => vec![u8::from(is_true)],
            Stored::Byte(_) => self.name("None"),
            Stored::Map(entries) => [self.name(kind[1].0), self.name(entries[0].1.kind()[0].0)].concat(),
            _ if kind.len() > 1 => [self.name(kind[1].0), zeros(&[(kind[0].0 == "StructProperty", 16)])].concat(),
            _ => Vec::new(),
        });
        [bytes, vec![0]].concat()
    }

    fn value(&mut self, value: &Stored) -> Vec<u8> {
        match value {
            Stored::Boolean(boolean) => vec![u8::from(*boolean)],
            Stored::Byte(byte) => vec![*byte],
            Stored::Integer(number) | Stored::Export(number) => integers(&[*number]),
            Stored::Float(number) => number.to_le_bytes().into(),
            Stored::Name(name) | Stored::Variant(name) => self.name(name),
            Stored::Object(path) => integers(&[self.import(path)]),
            Stored::Tags(tags) => {
                [integers(&[tags.len() as i32]), tags.iter().flat_map(|tag| self.name(tag)).collect()].concat()
            }
            Stored::Key(mode, [time, value, arriving, leaving]) => {
                [vec![*mode, 0, 0], [*time, *value, *arriving, 0.0, *leaving, 0.0].map(f32::to_le_bytes).concat()]
                    .concat()
            }
            Stored::Struct(fields) => self.fields(fields),
            Stored::Array(items) => {
                let body: Vec<u8> = items.iter().flat_map(|item| self.value(item)).collect();
                let named = items.first().filter(|item| self.unreal5 < 1012 && item.kind()[0].0 == "StructProperty");
                let tag = named.map(|item| self.tag("Item", item, body.len())).unwrap_or_default();
                [integers(&[items.len() as i32]), tag, body].concat()
            }
            Stored::Map(entries) => {
                let body =
                    entries.iter().flat_map(|(key, value)| [self.value(key), self.value(value)].concat()).collect();
                [integers(&[0, entries.len() as i32]), body].concat()
            }
        }
    }

    fn object(&mut self, fields: &Fields) -> Vec<u8> {
        [zeros(&[(self.unreal5 >= 1011, 1)]), self.fields(fields), integers(&[0])].concat()
    }

    /// Each export's class, parent, template and outer, then its name, its flags and its data.
    fn exports(&mut self, name: &str, asset: &Asset) -> Vec<([i32; 4], String, i32, Vec<u8>)> {
        let (class, data) = match asset {
            Asset::Blueprint(parent, fields, components) => {
                let list = (3..).take(components.len()).map(Stored::Export).collect();
                let fields = fields.iter().cloned().chain(
                    (!components.is_empty() && !name.ends_with("Copy"))
                        .then_some(("GEComponents", Stored::Array(list))),
                );
                let class = [self.import("/Script/Engine.BlueprintGeneratedClass"), self.import(parent), 0, 0];
                let mut all = vec![
                    (class, format!("{name}_C"), 0, Vec::new()),
                    ([1, 0, 0, 0], format!("Default__{name}_C"), 0x10, self.object(&fields.collect())),
                ];
                for (class, fields) in components {
                    let class_index = self.import(&format!("/Script/GameplayAbilities.{class}GameplayEffectComponent"));
                    all.push(([class_index, 0, 0, 2], format!("{class}0"), 0, self.object(fields)));
                }
                return all;
            }
            Asset::Object(class, fields) => (*class, self.object(fields)),
            Asset::Redirector(target) => {
                ("ObjectRedirector", [self.object(&vec![]), self.value(&Stored::Object(target))].concat())
            }
            Asset::Table(class, fields, rows) => {
                let start =
                    [self.object(fields), integers(&[rows.len() as i32]), zeros(&[(*class == "CurveTable", 1)])];
                let rows = rows.iter().flat_map(|(name, row)| [self.name(name), self.fields(row)].concat());
                (*class, start.concat().into_iter().chain(rows).collect())
            }
        };
        vec![([self.import(&format!("/Script/Engine.{class}")), 0, 0, 0], name.into(), 0, data)]
    }
}

/// The summary, given the count and the offset of the names, the exports and the imports, and the header's size.
fn summary(Version(legacy, unreal4, unreal5): Version, tables: [[usize; 2]; 3], size: usize) -> Vec<u8> {
    let [names, exports, imports] = tables.map(|table| integers(&table.map(|number| number as i32)));
    let curve_mode =
        [integers(&[1]), 0x86181d60_844f64ac_ded316aa_d6c7ea0d_u128.to_be_bytes().into(), integers(&[23])].concat();
    let size = integers(&[size as i32]);
    [
        vec![0xc1, 0x83, 0x2a, 0x9e],
        integers(&[legacy, 0, unreal4]),
        if legacy <= -8 { integers(&[unreal5, 0]) } else { integers(&[0]) },
        if unreal5 >= 1016 { [vec![0; 20], size, curve_mode].concat() } else { [curve_mode, size].concat() },
        string("None"),
        integers(&[0]),
        names,
        zeros(&[(unreal5 >= 1008, 8), (true, 4 + 8)]),
        exports,
        imports,
    ]
    .concat()
}

pub fn write(version @ Version(_, unreal4, unreal5): Version, name: &str, asset: &Asset) -> Vec<u8> {
    let mut writer = Writer { unreal5, ..Writer::default() };
    let exports = writer.exports(name, asset);
    let export_names: Vec<_> = exports.iter().map(|export| writer.name(&export.1)).collect();
    let import_end = zeros(&[(unreal4 >= 520, 8), (unreal5 >= 1003, 4)]);
    let listed = writer.imports.clone();
    let import = |(outer, name): (i32, String)| {
        [vec![0; 16], integers(&[outer]), writer.name(&name), import_end.clone()].concat()
    };
    let imports: Vec<_> = listed.into_iter().map(import).collect();
    let names: Vec<u8> = writer.names.iter().flat_map(|name| [string(name), vec![0; 4]].concat()).collect();
    let export_end =
        zeros(&[(true, 44), (unreal5 < 1005, 16), (unreal5 >= 1003, 4), (unreal5 >= 1006, 4), (unreal5 >= 1010, 16)]);

    let names_at = summary(version, [[0; 2]; 3], 0).len();
    let imports_at = names_at + names.len();
    let exports_at = imports_at + imports.concat().len();
    let size = exports_at + exports.len() * (44 + export_end.len());
    let tables = [[writer.names.len(), names_at], [exports.len(), exports_at], [imports.len(), imports_at]];
    let (mut header, mut data) = ([summary(version, tables, size), names, imports.concat()].concat(), Vec::new());
    for ((objects, _, flags, own), name) in exports.into_iter().zip(export_names) {
        let place = integers(&[flags, own.len() as i32, 0, (size + data.len()) as i32, 0]);
        header.extend([integers(&objects), name, place, export_end.clone()].concat());
        data.extend(own);
    }
    [header, data].concat()
}
