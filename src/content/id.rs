//! Typed indices into content tables. Data files use names, which the loader resolves to an `Id` once.

use super::Image;
use super::import::schema::format_id_definition_name;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::de::{Deserialize, Deserializer, Visitor};
use std::{borrow::Cow, collections::HashMap, fmt, hash, marker::PhantomData, ops};

/// A content type that data files can reference by name.
pub trait ContentKind {
    /// The stable identifier: the prefix of its translation keys, the name of its schema file, and the key of its table
    /// in `NameIndex`. Mods depend on it.
    const KEY: &'static str;
    /// The type's name in messages.
    const NOUN: &'static str;
}

pub struct Id<T>(u16, PhantomData<fn() -> T>);

impl<T> Id<T> {
    pub(super) const MAX_COUNT: usize = u16::MAX as usize;

    pub(super) fn new(index: usize) -> Self {
        Self(index as u16, PhantomData)
    }

    pub fn index(self) -> usize {
        self.0.into()
    }
}

// Implemented manually, because `derive` would require each trait of `T` too.
impl<T> Clone for Id<T> {
    fn clone(&self) -> Self {
        *self
    }
}
impl<T> Copy for Id<T> {}
impl<T> PartialEq for Id<T> {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}
impl<T> Eq for Id<T> {}
impl<T> Ord for Id<T> {
    fn cmp(&self, other: &Self) -> std::cmp::Ordering {
        self.0.cmp(&other.0)
    }
}
impl<T> PartialOrd for Id<T> {
    fn partial_cmp(&self, other: &Self) -> Option<std::cmp::Ordering> {
        Some(self.cmp(other))
    }
}
impl<T> hash::Hash for Id<T> {
    fn hash<H: hash::Hasher>(&self, state: &mut H) {
        self.0.hash(state);
    }
}
impl<T> fmt::Debug for Id<T> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "#{}", self.0)
    }
}

impl<T> serde::Serialize for Id<T> {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_u16(self.0)
    }
}

impl<'de, T: ContentKind> Deserialize<'de> for Id<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        // A snapshot holds the index. A data file holds a name, which its deserializer resolves.
        if !deserializer.is_human_readable() {
            return u16::deserialize(deserializer).map(|index| Self(index, PhantomData));
        }
        struct IndexVisitor;
        impl Visitor<'_> for IndexVisitor {
            type Value = usize;
            fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
                f.write_str("a name")
            }
            fn visit_u64<E>(self, index: u64) -> Result<usize, E> {
                Ok(index as usize)
            }
        }
        deserializer.deserialize_newtype_struct(T::KEY, IndexVisitor).map(Self::new)
    }
}

impl<T: ContentKind> JsonSchema for Id<T> {
    fn schema_name() -> Cow<'static, str> {
        format_id_definition_name(T::KEY).into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        let description = match T::KEY {
            Image::KEY => "A PNG, from the mod's root or from this file".to_owned(),
            _ => format!("The id of any {}", T::NOUN),
        };
        json_schema!({"type": "string", "description": description})
    }
}

/// The entries of one content type, in definition order.
pub struct Table<T> {
    names: Vec<String>,
    entries: Vec<T>,
    by_name: HashMap<String, Id<T>>,
}

impl<T> Default for Table<T> {
    fn default() -> Self {
        Self { names: Vec::new(), entries: Vec::new(), by_name: HashMap::new() }
    }
}

impl<T> Table<T> {
    pub(super) fn push(&mut self, name: String, entry: T) -> Id<T> {
        let id = Id::new(self.entries.len());
        self.by_name.insert(name.clone(), id);
        self.names.push(name);
        self.entries.push(entry);
        id
    }

    pub fn find_id(&self, name: &str) -> Option<Id<T>> {
        self.by_name.get(name).copied()
    }

    pub fn get_by_name(&self, name: &str) -> Option<&T> {
        self.find_id(name).map(|id| &self[id])
    }

    /// The string id used in data files.
    pub fn get_name(&self, id: Id<T>) -> &str {
        &self.names[id.index()]
    }

    pub fn names(&self) -> &[String] {
        &self.names
    }

    pub fn ids(&self) -> impl Iterator<Item = Id<T>> + use<T> {
        (0..self.entries.len()).map(Id::new)
    }

    pub fn iter(&self) -> impl Iterator<Item = (Id<T>, &T)> {
        self.ids().zip(&self.entries)
    }

    pub fn values(&self) -> impl Iterator<Item = &T> {
        self.entries.iter()
    }

    pub(super) fn into_values(self) -> impl Iterator<Item = T> {
        self.entries.into_iter()
    }

    pub fn len(&self) -> usize {
        self.entries.len()
    }

    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }
}

impl<T> ops::Index<Id<T>> for Table<T> {
    type Output = T;
    fn index(&self, id: Id<T>) -> &T {
        &self.entries[id.index()]
    }
}

impl<T> ops::IndexMut<Id<T>> for Table<T> {
    fn index_mut(&mut self, id: Id<T>) -> &mut T {
        &mut self.entries[id.index()]
    }
}
