//! Units of time, distance and color, shared by data files and the simulation.

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Deserializer};
use std::borrow::Cow;
use std::ops::{Add, Sub};

pub const TICKS_PER_SECOND: u32 = 60;

/// A distance. One tile is one meter.
pub type Tiles = f32;

pub type Rgb = [u8; 3];

/// A duration, or a timestamp relative to the creation of the level. Deserialized from milliseconds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Ticks(pub u32);

impl Ticks {
    pub const ZERO: Self = Self(0);
    pub const SECOND: Self = Self(TICKS_PER_SECOND);
    pub const MAX: Self = Self(u32::MAX);
    /// The duration of one tick, in seconds.
    pub const SECONDS_PER_TICK: f32 = 1.0 / TICKS_PER_SECOND as f32;

    pub const fn from_millis(millis: u32) -> Self {
        Self(((millis as u64 * TICKS_PER_SECOND as u64 + 500) / 1000) as u32)
    }

    pub fn from_seconds(seconds: f32) -> Self {
        Self((seconds * TICKS_PER_SECOND as f32 + 0.5) as u32)
    }

    pub fn as_seconds(self) -> f32 {
        self.0 as f32 / TICKS_PER_SECOND as f32
    }

    pub fn mul_f32(self, factor: f32) -> Self {
        Self::from_seconds(self.as_seconds() * factor)
    }

    /// The position of `self` between `start` and `end`, clamped to 0..=1.
    pub fn progress_between(self, start: Self, end: Self) -> f32 {
        ((self - start).0 as f32 / (end - start).0.max(1) as f32).min(1.0)
    }
}

impl JsonSchema for Ticks {
    fn schema_name() -> Cow<'static, str> {
        "milliseconds".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({"type": "number", "minimum": 0, "description": "Milliseconds"})
    }
}

impl Add for Ticks {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        Self(self.0.saturating_add(other.0))
    }
}

impl Sub for Ticks {
    type Output = Self;
    fn sub(self, other: Self) -> Self {
        Self(self.0.saturating_sub(other.0))
    }
}

impl serde::Serialize for Ticks {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_u32(self.0)
    }
}

/// A time in a data file. Its deserializer recognizes the name, and warns about a value that is probably in seconds.
#[derive(serde::Deserialize)]
struct Milliseconds(f32);

/// A snapshot holds the tick count, and a data file holds milliseconds.
impl<'de> Deserialize<'de> for Ticks {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        if !deserializer.is_human_readable() {
            return u32::deserialize(deserializer).map(Self);
        }
        match Milliseconds::deserialize(deserializer)?.0 {
            millis if millis < 0.0 => Err(serde::de::Error::custom(format!("a time cannot be negative, got {millis}"))),
            millis => Ok(Self::from_seconds(millis / 1000.0)),
        }
    }
}
