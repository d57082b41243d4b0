//! A serde `Deserializer` over a JSON value that tracks the current path and coerces loosely typed values.

use super::{AssetSearchPath, Image, Images, NameIndex, format_suggestion, is_comment_key};
use crate::content::defs::get_kind_noun;
use crate::content::{ContentKind, TICKS_PER_SECOND};
use serde::de::{self, DeserializeSeed, IntoDeserializer, Visitor, value::Error};
use serde_json::Value;
use std::cell::RefCell;

/// Fuzzy name matching is slow, and a map may repeat one error thousands of times.
const MAX_HINTS: usize = 50;
/// Far above any realistic value, and low enough that products of values stay finite.
const MAX_NUMBER: f64 = 1e12;

#[derive(Clone, PartialEq)]
pub enum PathSegment {
    Key(String),
    Index(usize),
}

pub struct ReferenceResolver<'a> {
    pub names: &'a NameIndex,
    pub images: &'a mut Images,
    pub search_paths: &'a [AssetSearchPath],
}

#[derive(Default)]
pub struct PassState<'a> {
    pub resolver: Option<ReferenceResolver<'a>>,
    /// Strict mode: a null in a list is an error instead of being skipped, and unknown keys are not reported.
    pub is_strict: bool,
    /// The current JSON path. After an error, it is the path of the invalid value.
    pub path: Vec<PathSegment>,
    /// Unresolved references. They do not abort the pass, because a map may contain thousands.
    pub errors: Vec<(Vec<PathSegment>, String)>,
    pub warnings: Vec<(Vec<PathSegment>, String)>,
}

#[derive(Clone, Copy)]
pub struct ValueDeserializer<'v, 'p> {
    pub value: &'v Value,
    pub pass: &'v RefCell<PassState<'p>>,
}

impl<'v, 'p> ValueDeserializer<'v, 'p> {
    fn make_type_error(self, expected: &str) -> Error {
        let found = match self.value {
            Value::Array(_) => "a list".to_owned(),
            Value::Object(_) => "an object".to_owned(),
            scalar => scalar.to_string(),
        };
        de::Error::custom(format!("expected {expected}, found {found}"))
    }

    fn visit_child<T>(
        self,
        segment: PathSegment,
        value: &'v Value,
        read: impl FnOnce(Self) -> Result<T, Error>,
    ) -> Result<T, Error> {
        self.pass.borrow_mut().path.push(segment);
        let result = read(ValueDeserializer { value, ..self })?;
        self.pass.borrow_mut().path.pop();
        Ok(result)
    }

    fn parse_number(self) -> Result<f64, Error> {
        let number = self.value.as_f64().or_else(|| self.value.as_str()?.trim().parse().ok());
        match number.ok_or_else(|| self.make_type_error("a number"))? {
            number if number.abs() <= MAX_NUMBER => Ok(number),
            _ => Err(self.make_type_error("a number no larger than a trillion")),
        }
    }

    /// A time shorter than a tick is almost never intended.
    fn warn_if_seconds(self) {
        if let Ok(time) = self.parse_number()
            && time > 0.0
            && time < 1000.0 / f64::from(TICKS_PER_SECOND)
        {
            let (mut pass, millis) = (self.pass.borrow_mut(), (time * 1000.0).round());
            let path = pass.path.clone();
            pass.warnings.push((path, format!("times are in milliseconds; if {time} is in seconds, write {millis}")));
        }
    }

    /// Resolves this value to a table index. Returns `None` if `kind` is not a `ContentKind::KEY`.
    fn resolve_reference(self, kind: &str) -> Option<Result<usize, String>> {
        let mut pass = self.pass.borrow_mut();
        let should_hint = pass.errors.len() < MAX_HINTS;
        let resolver = pass.resolver.as_mut()?;
        let known = if kind == Image::KEY { None } else { Some(resolver.names.get(kind)?) };
        let Some(reference) = self.value.as_str() else {
            return Some(Err(self.make_type_error("text in quotes").to_string()));
        };
        let Some(known) = known else {
            return Some(resolver.images.resolve_image(resolver.search_paths, reference).map(|id| id.index()));
        };
        let name = reference.trim();
        let lowercase = name.to_lowercase();
        let index = known
            .get(name)
            .or_else(|| known.get(&lowercase))
            .or_else(|| known.get(lowercase.strip_suffix("_tileset")?));
        let index = index.or_else(|| {
            known.iter().filter(|(other, _)| other.eq_ignore_ascii_case(name)).map(|(_, index)| index).min()
        });
        Some(index.copied().ok_or_else(|| {
            let mut names: Vec<_> = if should_hint { known.keys().map(String::as_str).collect() } else { Vec::new() };
            names.sort_unstable();
            format!("there is no {} \"{name}\"{}", get_kind_noun(kind), format_suggestion(name, names))
        }))
    }

    fn visit_integer<'de, V: Visitor<'de>>(self, min: i128, max: i128, visitor: V) -> Result<V::Value, Error> {
        let exact = self.value.as_u64().or_else(|| self.value.as_str()?.trim().parse().ok()).map(i128::from);
        let integer = match exact {
            Some(exact) => Some(exact),
            None => Some(self.parse_number()?).filter(|number| number.fract() == 0.0).map(|number| number as i128),
        };
        match integer.filter(|integer| (min..=max).contains(integer)) {
            Some(integer @ 0..) => visitor.visit_u64(integer as u64),
            Some(integer) => visitor.visit_i64(integer as i64),
            None => Err(self.make_type_error(&format!("a whole number from {min} to {max}"))),
        }
    }

    fn visit_object<'de, V: Visitor<'de>>(
        self,
        fields: Option<&'static [&'static str]>,
        visitor: V,
    ) -> Result<V::Value, Error> {
        let Value::Object(object) = self.value else { return Err(self.make_type_error("an object in { }")) };
        visitor.visit_map(ObjectAccess { node: self, remaining: object.iter(), fields, next: None })
    }
}

macro_rules! read_as {
    ($reader:ident: $($method:ident)*) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
            self.$reader(visitor)
        }
    )*};
}

macro_rules! read_whole {
    ($($method:ident: $kind:ty),*) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
            self.visit_integer(<$kind>::MIN.into(), <$kind>::MAX.into(), visitor)
        }
    )*};
}

impl<'de> de::Deserializer<'de> for ValueDeserializer<'_, '_> {
    type Error = Error;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        match self.value {
            Value::Array(_) => self.deserialize_seq(visitor),
            Value::Object(_) => self.visit_object(None, visitor),
            scalar => scalar.clone().deserialize_any(visitor).map_err(de::Error::custom),
        }
    }

    fn deserialize_bool<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        match self.value.to_string().trim_matches(['"', ' ']).to_lowercase().as_str() {
            "true" | "1" => visitor.visit_bool(true),
            "false" | "0" => visitor.visit_bool(false),
            _ => Err(self.make_type_error("true or false")),
        }
    }

    fn deserialize_f64<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_f64(self.parse_number()?)
    }

    fn deserialize_str<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        match self.value {
            Value::String(text) => visitor.visit_str(text.trim()),
            Value::Number(number) => visitor.visit_string(number.to_string()),
            _ => Err(self.make_type_error("text in quotes")),
        }
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        let is_blank = self.value.is_null() || self.value.as_str().is_some_and(|text| text.trim().is_empty());
        if is_blank { visitor.visit_none() } else { visitor.visit_some(self) }
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, kind: &'static str, visitor: V) -> Result<V::Value, Error> {
        if kind == "Milliseconds" {
            self.warn_if_seconds();
        }
        match self.resolve_reference(kind) {
            None => visitor.visit_newtype_struct(self),
            Some(Ok(index)) => visitor.visit_u64(index as u64),
            Some(Err(error)) => {
                let mut pass = self.pass.borrow_mut();
                let path = pass.path.clone();
                pass.errors.push((path, error));
                visitor.visit_u64(0)
            }
        }
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        let Value::Array(items) = self.value else { return Err(self.make_type_error("a list in [ ]")) };
        visitor.visit_seq(ArrayAccess { node: self, remaining: items.iter().enumerate() })
    }

    fn deserialize_tuple<V: Visitor<'de>>(self, length: usize, visitor: V) -> Result<V::Value, Error> {
        match self.value {
            Value::Array(items) if items.len() == length => self.deserialize_seq(visitor),
            _ => Err(self.make_type_error(&format!("a list of {length} values"))),
        }
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        self.visit_object(None, visitor)
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &str,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        self.visit_object(Some(fields), visitor)
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &str,
        variants: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        let (name, body) = match self.value {
            Value::String(name) => (name, None),
            Value::Object(object) if object.len() == 1 => object
                .iter()
                .map(|(name, body)| (name, Some(body)))
                .next()
                .ok_or_else(|| self.make_type_error("one key"))?,
            _ => return Err(self.make_type_error(&format!("one of {}", variants.join(", ")))),
        };
        let normalized = name.trim().to_lowercase();
        if !variants.contains(&normalized.as_str()) {
            let (hint, all) = (format_suggestion(&normalized, variants.iter().copied()), variants.join(", "));
            return Err(de::Error::custom(format!("\"{name}\" is not known{hint}; expected one of {all}")));
        }
        visitor.visit_enum(EnumValue { node: self, name, body })
    }

    fn deserialize_ignored_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_unit()
    }

    read_whole!(deserialize_i8: i8, deserialize_i16: i16, deserialize_i32: i32, deserialize_i64: i64);
    read_whole!(deserialize_u8: u8, deserialize_u16: u16, deserialize_u32: u32, deserialize_u64: u64);
    read_as!(deserialize_f64: deserialize_f32);
    read_as!(deserialize_str: deserialize_string deserialize_char deserialize_identifier);
    serde::forward_to_deserialize_any!(bytes byte_buf unit unit_struct tuple_struct);
}

struct ArrayAccess<'v, 'p> {
    node: ValueDeserializer<'v, 'p>,
    remaining: std::iter::Enumerate<std::slice::Iter<'v, Value>>,
}

impl<'de> de::SeqAccess<'de> for ArrayAccess<'_, '_> {
    type Error = Error;

    fn next_element_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>, Error> {
        let is_strict = self.node.pass.borrow().is_strict;
        let Some((index, item)) = self.remaining.find(|(_, item)| is_strict || !item.is_null()) else {
            return Ok(None);
        };
        self.node.visit_child(PathSegment::Index(index), item, |node| seed.deserialize(node)).map(Some)
    }
}

struct ObjectAccess<'v, 'p> {
    node: ValueDeserializer<'v, 'p>,
    remaining: serde_json::map::Iter<'v>,
    /// The field names of a struct. `None` for a map, which accepts any key.
    fields: Option<&'static [&'static str]>,
    next: Option<(&'v String, &'v Value)>,
}

impl<'de> de::MapAccess<'de> for ObjectAccess<'_, '_> {
    type Error = Error;

    fn next_key_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>, Error> {
        for (raw_key, value) in self.remaining.by_ref().filter(|(_, value)| !value.is_null()) {
            let trimmed = raw_key.trim();
            let key = match self.fields {
                // In a map, `_start` may be a real key, so it is a comment only if its value is a string.
                None if is_comment_key(trimmed) && value.is_string() && !self.node.pass.borrow().is_strict => None,
                None => Some(trimmed),
                Some(fields) => fields.iter().copied().find(|field| field.eq_ignore_ascii_case(trimmed)),
            };
            if let Some(key) = key {
                self.next = Some((raw_key, value));
                return seed.deserialize(key.into_deserializer()).map(Some);
            }
            let mut pass = self.node.pass.borrow_mut();
            if !pass.is_strict && !is_comment_key(trimmed) {
                let hint = format_suggestion(trimmed, self.fields.unwrap_or(&[]).iter().copied());
                let path = pass.path.clone();
                pass.warnings.push((path, format!("the key \"{trimmed}\" is not known{hint}")));
            }
        }
        Ok(None)
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, Error> {
        let (key, value) = self.next.take().ok_or_else(|| self.node.make_type_error("a key"))?;
        self.node.visit_child(PathSegment::Key(key.clone()), value, |node| seed.deserialize(node))
    }
}

/// An enum value: `"name"`, or `{"name": body}`.
struct EnumValue<'v, 'p> {
    node: ValueDeserializer<'v, 'p>,
    name: &'v String,
    body: Option<&'v Value>,
}

impl<'v, 'p> EnumValue<'v, 'p> {
    fn read_body<T>(self, read: impl FnOnce(ValueDeserializer<'v, 'p>) -> Result<T, Error>) -> Result<T, Error> {
        let body = self.body.filter(|body| !body.is_null());
        let body = body.ok_or_else(|| self.node.make_type_error(&format!("{{\"{}\": ...}}", self.name)))?;
        self.node.visit_child(PathSegment::Key(self.name.clone()), body, read)
    }
}

impl<'de> de::EnumAccess<'de> for EnumValue<'_, '_> {
    type Error = Error;
    type Variant = Self;

    fn variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<(S::Value, Self), Error> {
        Ok((seed.deserialize(self.name.trim().to_lowercase().into_deserializer())?, self))
    }
}

impl<'de> de::VariantAccess<'de> for EnumValue<'_, '_> {
    type Error = Error;

    fn unit_variant(self) -> Result<(), Error> {
        Ok(())
    }

    fn newtype_variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<S::Value, Error> {
        self.read_body(|node| seed.deserialize(node))
    }

    fn tuple_variant<V: Visitor<'de>>(self, length: usize, visitor: V) -> Result<V::Value, Error> {
        self.read_body(|node| de::Deserializer::deserialize_tuple(node, length, visitor))
    }

    fn struct_variant<V: Visitor<'de>>(self, fields: &'static [&'static str], visitor: V) -> Result<V::Value, Error> {
        self.read_body(|node| node.visit_object(Some(fields), visitor))
    }
}
