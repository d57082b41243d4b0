//! Builds a JSON value while recording duplicate object keys, which `serde_json` would silently drop.

use crate::content::{MAX_ENEMIES, MAX_MAP_SIDE};
use serde::de::{Deserialize, Deserializer, Error, MapAccess, SeqAccess, Visitor};
use serde_json::{Map, Value};
use std::fmt;

/// One report is enough to locate the problem, and a generated file may contain millions.
const MAX_DUPLICATE_KEYS: usize = 20;
/// Enough for the largest map with the maximum number of enemies. A parsed value can use 40 times the memory of its
/// text.
const MAX_VALUES: usize = 1_500_000;

#[derive(Default)]
pub struct ParsedJson {
    /// For a duplicate key it holds the last value.
    pub value: Value,
    /// JSON paths, each starting with `.` or `[`.
    duplicate_keys: Vec<String>,
    pub depth: usize,
    /// The number of nested values, at any depth.
    value_count: usize,
}

impl ParsedJson {
    /// One message per duplicate key.
    pub fn duplicate_key_warnings(&self) -> impl Iterator<Item = String> {
        self.duplicate_keys.iter().map(|path| format!("{}: this key is given twice", path.trim_start_matches('.')))
    }

    fn from_scalar(value: impl Into<Value>) -> Self {
        Self { value: value.into(), ..Self::default() }
    }

    fn add_child<E: Error>(&mut self, child: Self, format_segment: impl Fn() -> String) -> Result<Value, E> {
        self.value_count += child.value_count + 1;
        if self.value_count > MAX_VALUES {
            return Err(E::custom(format!(
                "it has more than the limit of {MAX_VALUES} values (a map may have {MAX_MAP_SIDE} tiles a side and \
                 {MAX_ENEMIES} enemies)"
            )));
        }
        self.depth = self.depth.max(child.depth + 1);
        self.duplicate_keys.extend(child.duplicate_keys.iter().map(|path| format_segment() + path));
        self.duplicate_keys.truncate(MAX_DUPLICATE_KEYS);
        Ok(child.value)
    }
}

impl<'de> Deserialize<'de> for ParsedJson {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Self { depth: 1, ..Self::default() })
    }
}

macro_rules! visit_plain {
    ($($method:ident: $kind:ty),*) => {$(
        fn $method<E>(self, value: $kind) -> Result<Self, E> {
            Ok(Self::from_scalar(value))
        }
    )*};
}

impl<'de> Visitor<'de> for ParsedJson {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("JSON")
    }

    visit_plain!(visit_bool: bool, visit_i64: i64, visit_u64: u64, visit_f64: f64);

    fn visit_str<E>(self, text: &str) -> Result<Self, E> {
        Ok(Self::from_scalar(super::normalize_nfc(text)))
    }

    fn visit_unit<E>(self) -> Result<Self, E> {
        Ok(Self::default())
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut items: A) -> Result<Self, A::Error> {
        let mut list = Vec::new();
        while let Some(item) = items.next_element()? {
            let index = list.len();
            list.push(self.add_child(item, || format!("[{index}]"))?);
        }
        Ok(Self { value: list.into(), ..self })
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut fields: A) -> Result<Self, A::Error> {
        let mut object = Map::new();
        while let Some((key, child)) = fields.next_entry::<String, Self>()? {
            let key = if key.is_ascii() { key } else { super::normalize_nfc(&key) };
            if object.contains_key(&key) && !super::is_comment_key(&key) {
                self.duplicate_keys.push(format!(".{key}"));
            }
            let value = self.add_child(child, || format!(".{key}"))?;
            object.insert(key, value);
        }
        Ok(Self { value: object.into(), ..self })
    }
}
