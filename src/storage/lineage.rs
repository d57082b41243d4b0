//! Identifies heroes and their lines of play, so that no write depends on the clock or on play time.
//!
//! Each line of play (a branch) has one autosave. A process replaces that file only while it holds the revision that
//! the process last read or wrote. Otherwise the process forks a new branch, and both are kept.

use serde::{Deserialize, Deserializer, Serialize, Serializer, de::Error};
use std::fmt;
use std::hash::{BuildHasher, RandomState};
use xxhash_rust::xxh3::xxh3_64;

/// A 64-bit identifier. Files hold it as `#` and hexadecimal digits, so that JSON tools do not read it as a number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Uid(pub u64);

impl Uid {
    pub fn generate() -> Self {
        // Each `RandomState` has new keys from the operating system's RNG.
        Self(RandomState::new().hash_one(0))
    }

    /// The `hero_id` of a format 1 file, which has none.
    pub fn from_class_and_seed(class: &str, seed: u64) -> Self {
        Self(xxh3_64(format!("{} {seed}", class.trim().to_lowercase()).as_bytes()))
    }
}

impl fmt::Display for Uid {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{:x}", self.0)
    }
}

impl Serialize for Uid {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(&format_args!("#{self}"))
    }
}

impl<'de> Deserialize<'de> for Uid {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let text = String::deserialize(deserializer)?;
        let number = text.strip_prefix('#').and_then(|digits| u64::from_str_radix(digits, 16).ok());
        number.map(Self).ok_or_else(|| D::Error::custom(format!("expected # and hexadecimal digits, got {text:?}")))
    }
}

/// A hash of a save's game data, without its metadata. Saves of one state have one revision.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Revision(pub(super) u64);

/// Which hero and branch a running game continues.
#[derive(Clone, Debug, PartialEq)]
pub struct Lineage {
    pub hero_id: Uid,
    pub(super) branch_id: Uid,
    /// The revision that was last loaded or autosaved. `None` for a new hero.
    pub(super) base_revision: Option<Revision>,
    /// The play order: it increases each time that another file becomes the last played.
    pub(super) sequence: u64,
    /// Whether the player has done anything since `base_revision`. An idle game never forks or becomes the last played.
    pub has_unsaved_progress: bool,
    /// The file of this game's quick saves, and the revision that was last written to it.
    pub(super) quick_slot: Option<(String, Revision)>,
    /// The file that was last loaded or autosaved.
    pub(super) file: Option<String>,
}

impl Lineage {
    pub fn for_new_hero() -> Self {
        Self {
            hero_id: Uid::generate(),
            branch_id: Uid::generate(),
            base_revision: None,
            sequence: 0,
            has_unsaved_progress: true,
            quick_slot: None,
            file: None,
        }
    }
}
