//! Catacombs event room definitions: choices and their random results.

use super::deserialize_non_empty;
use crate::content::{Id, ImageId, Item, Prop};
use schemars::JsonSchema;
use serde::Deserialize;

#[derive(Debug, Deserialize, JsonSchema)]
pub struct EventRoom {
    pub id: String,
    pub prop: Id<Prop>,
    #[serde(rename = "picture")]
    pub image: Option<ImageId>,
    pub text: String,
    pub choices: Vec<EventChoice>,
}

#[derive(Debug, Deserialize, JsonSchema)]
pub struct EventChoice {
    pub name: String,
    /// The party must be able to pay this to select the choice.
    #[serde(default)]
    pub costs: EventCost,
    /// Exactly one is chosen at random.
    #[serde(deserialize_with = "deserialize_non_empty")]
    pub results: Vec<EventResult>,
}

impl EventChoice {
    /// Each result with its probability. The last result gets the remainder.
    pub fn result_probabilities(&self) -> impl Iterator<Item = (&EventResult, f32)> {
        let mut remainder = 1.0;
        self.results.iter().enumerate().map(move |(index, result)| {
            let chance = if index + 1 == self.results.len() { remainder } else { result.chance };
            remainder -= chance;
            (result, chance)
        })
    }
}

#[derive(Clone, Copy, Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct EventCost {
    pub life: f32,
    pub gold: f32,
}

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct EventResult {
    pub chance: f32,
    pub text: String,
    pub life: FloorScaledValue,
    pub gold: FloorScaledValue,
    pub gear: bool,
    pub item: Option<Id<Item>>,
    pub curses: bool,
}

/// A value of `base`, plus `step` for each whole `every` floors.
#[derive(Clone, Copy, Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct FloorScaledValue {
    pub base: f32,
    pub step: f32,
    pub every: u32,
}

impl FloorScaledValue {
    pub fn value_at_floor(self, floor: u32) -> f32 {
        self.base + self.step * (floor / self.every.max(1)) as f32
    }
}
