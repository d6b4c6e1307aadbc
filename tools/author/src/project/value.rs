//! The shapes of value that several keys share. Those that name something remember where they were written.

use std::borrow::Cow;
use std::fmt;
use std::marker::PhantomData;
use std::ops::Range;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer};
use serde::de::{IntoDeserializer, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};

/// A value and the bytes of the project file that gave it.
#[derive(Clone, Debug, Default)]
pub(crate) struct At<T> {
    pub value: T,
    pub span: Range<usize>,
}

/// A name or a path.
pub(crate) type Text = At<String>;

impl<T> std::ops::Deref for At<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.value
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for At<T> {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        toml::Spanned::deserialize(input).map(|spanned| Self { span: spanned.span(), value: spanned.into_inner() })
    }
}

/// A table of named things, in the order written.
#[derive(Clone, Debug)]
pub(crate) struct Table<T>(pub Vec<(Text, T)>);

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Table<T> {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        let map = std::collections::BTreeMap::<toml::Spanned<String>, T>::deserialize(input)?;
        let entry =
            |(key, value): (toml::Spanned<String>, T)| (At { span: key.span(), value: key.into_inner() }, value);
        let mut entries: Vec<_> = map.into_iter().map(entry).collect();
        entries.sort_by_key(|(key, _)| key.span.start);
        Ok(Self(entries))
    }
}

/// One value, or a list of them.
#[derive(Clone, Debug)]
pub(crate) struct Several<T>(pub Vec<At<T>>);

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Several<T> {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        let At { value, span } = At::<Shape<T>>::deserialize(input)?;
        Ok(Self(match value {
            Shape::One(value) => vec![At { value, span }],
            Shape::Many(values) => values,
        }))
    }
}

/// Read by hand, because serde's untagged enums lose the spans of what is inside them.
enum Shape<T> {
    One(T),
    Many(Vec<At<T>>),
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Shape<T> {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        input.deserialize_any(ShapeVisitor(PhantomData))
    }
}

struct ShapeVisitor<T>(PhantomData<T>);

impl<'de, T: Deserialize<'de>> Visitor<'de> for ShapeVisitor<T> {
    type Value = Shape<T>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a value or a list")
    }

    fn visit_str<E: serde::de::Error>(self, text: &str) -> Result<Shape<T>, E> {
        T::deserialize(text.into_deserializer()).map(Shape::One)
    }

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<Shape<T>, A::Error> {
        T::deserialize(MapAccessDeserializer::new(map)).map(Shape::One)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, list: A) -> Result<Shape<T>, A::Error> {
        Vec::deserialize(SeqAccessDeserializer::new(list)).map(Shape::Many)
    }
}

/// Gives a list type its `Default` and lets it be read as a slice.
macro_rules! list_of {
    ($list:ident, $element:ty) => {
        impl<T> Default for $list<T> {
            fn default() -> Self {
                Self(Vec::new())
            }
        }

        impl<T> std::ops::Deref for $list<T> {
            type Target = [$element];

            fn deref(&self) -> &Self::Target {
                &self.0
            }
        }
    };
}

list_of!(Table, (Text, T));
list_of!(Several, At<T>);

/// Gives a wrapper the schema that is made from that of what it wraps.
macro_rules! schema_of {
    ($wrapper:ident, |$inner:ident| $schema:expr) => {
        impl<T: JsonSchema> JsonSchema for $wrapper<T> {
            fn schema_name() -> Cow<'static, str> {
                format!("{}{}", stringify!($wrapper), T::schema_name()).into()
            }

            fn json_schema(generator: &mut SchemaGenerator) -> Schema {
                let $inner = generator.subschema_for::<T>();
                $schema
            }
        }
    };
}

schema_of!(At, |inner| inner);
schema_of!(Table, |inner| json_schema!({ "type": "object", "additionalProperties": inner }));
schema_of!(Several, |inner| json_schema!({ "anyOf": [inner, { "type": "array", "items": inner }] }));

/// A number from `MIN` to `MAX`, or `[low, high]` to draw one from.
#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
#[serde(untagged)]
pub(crate) enum Spread<const MIN: i32, const MAX: i32> {
    Fixed(f32),
    Between([f32; 2]),
}

impl<const MIN: i32, const MAX: i32> Spread<MIN, MAX> {
    pub fn ends(self) -> [f32; 2] {
        match self {
            Self::Fixed(value) => [value; 2],
            Self::Between([a, b]) => [a.min(b), a.max(b)],
        }
    }
}

impl<const MIN: i32, const MAX: i32> JsonSchema for Spread<MIN, MAX> {
    fn schema_name() -> Cow<'static, str> {
        format!("Spread{MIN}To{MAX}").into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        let number = json_schema!({ "type": "number", "minimum": MIN, "maximum": MAX });
        json_schema!({ "anyOf": [number, { "type": "array", "items": number, "minItems": 2, "maxItems": 2 }] })
    }
}

/// A whole number of 0 to 127.
#[derive(Clone, Copy, Debug, Default, Deserialize, Serialize, JsonSchema)]
pub(crate) struct Level(#[schemars(range(max = 127))] pub u8);

/// Text, or a number.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(untagged)]
pub(crate) enum TextOr<T> {
    Text(String),
    Value(T),
}
