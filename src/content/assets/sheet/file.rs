//! The game's own JSON format for a sprite sheet: a grid, or a list of frames as the baker writes it.

use super::tag_names::Direction;
use super::{Glow, SheetAnimation, SheetFrame, SpriteSheet, validate_frames};
use crate::content::import::{Diagnostics, Image, Images, JsonReader, NameIndex};
use anyhow::{Result, ensure};
use glam::{IVec2, ivec2};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;
use std::{collections::BTreeMap, ops::RangeInclusive};

const DEFAULT_FRAME_MS: u16 = 120;
const SCALES: RangeInclusive<f32> = 0.01..=64.0;

/// The JSON file beside a sprite's image. Lengths are in the image's pixels.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct SheetFile {
    /// The size of a cell of the grid: one number, or the width and height.
    pub frame_size: Option<FrameSize>,
    /// The border around the grid.
    pub margin: u16,
    /// The gap between cells.
    pub spacing: u16,
    /// The duration of a frame, for animations that give none. The default is 120.
    pub frame_ms: Option<u16>,
    /// The direction that each of an animation's consecutive rows faces. The default is `["east"]`.
    pub directions: Vec<Direction>,
    /// Whether a missing direction is the mirror image of the opposite one. The default is true.
    pub mirror: Option<bool>,
    /// The drawn pixels per image pixel. By default the sprite is fitted to its role.
    pub scale: Option<f32>,
    /// The point of a frame that stands on the ground. The default is the feet of the idle animation.
    pub anchor: Option<[i16; 2]>,
    /// The height of the figure, for its life bar.
    pub height: Option<u16>,
    /// The radius of the ground shadow.
    pub shadow: Option<u16>,
    /// The emissive palette indices of an 8-bit indexed PNG.
    pub glow: Vec<u8>,
    pub animations: BTreeMap<String, AnimationEntry>,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct AnimationEntry {
    /// A row of the grid, counted from 0.
    pub row: Option<u16>,
    /// The first cell, counted from 0 in `row`, or along all rows if there is no `row`.
    pub from: Option<u16>,
    /// The last cell. The default is the last that is not blank.
    pub to: Option<u16>,
    pub playback: Playback,
    pub frame_ms: Option<u16>,
    /// Without a grid: by direction and then by frame, x, y, width, height, and the offset from the ground anchor.
    pub directions: Option<Vec<Vec<[i16; 6]>>>,
}

/// The order in which frames play.
#[derive(Clone, Copy, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Playback {
    #[default]
    Forward,
    Reverse,
    Pingpong,
    PingpongReverse,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(try_from = "Value")]
pub struct FrameSize(pub IVec2);

impl TryFrom<Value> for FrameSize {
    type Error = &'static str;

    fn try_from(value: Value) -> Result<Self, Self::Error> {
        let pair = if value.is_array() { value } else { Value::Array(vec![value; 2]) };
        match JsonReader::deserialize_strict::<[u16; 2]>(&pair) {
            Ok([width, height]) if width.min(height) > 0 => Ok(Self(ivec2(width.into(), height.into()))),
            _ => Err("expected a positive whole number, or [width, height]"),
        }
    }
}

impl JsonSchema for FrameSize {
    fn schema_name() -> std::borrow::Cow<'static, str> {
        "FrameSize".into()
    }

    fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
        let length = serde_json::json!({"type": "integer", "minimum": 1});
        schemars::json_schema!({"anyOf": [length, {"type": "array", "items": length, "minItems": 2, "maxItems": 2}]})
    }
}

impl SheetFile {
    /// Whether `json` is in this format. Another program's file may have the same stem as an image.
    pub fn is_sheet(json: &Value) -> bool {
        let is_sheet_key =
            |key: &String| ["animations", "frame_size", "scale", "mirror", "anchor"].contains(&&*key.to_lowercase());
        json.as_object().is_some_and(|object| object.keys().any(is_sheet_key))
    }

    pub fn parse(json: &Value) -> Result<Self> {
        let file: Self = JsonReader::deserialize_strict(json)?;
        ensure!(
            file.scale.is_none_or(|scale| SCALES.contains(&scale)),
            "scale: expected a number from {} to {}",
            SCALES.start(),
            SCALES.end()
        );
        Ok(file)
    }

    /// A warning for each unknown key of `json`, which `parse` ignores. Each begins with `file`.
    pub fn list_unknown_keys(json: Value, file: &str) -> Vec<String> {
        let (names, images, mut report) = (&NameIndex::new(), &mut Images::new(Vec::new()), Diagnostics::default());
        let mut reader = JsonReader { names, images, report: &mut report, search_paths: &[], file };
        // `parse` has reported any error.
        let _ = reader.deserialize_lenient::<Self>(json, "");
        report.warnings
    }

    pub fn lists_frames(&self) -> bool {
        self.animations.values().any(|entry| entry.directions.is_some())
    }

    pub fn get_frame_ms(&self, entry: &AnimationEntry) -> u16 {
        entry.frame_ms.or(self.frame_ms).unwrap_or(DEFAULT_FRAME_MS).max(1)
    }

    pub fn get_glow(&self) -> Glow {
        if self.glow.is_empty() { Glow::None } else { Glow::PaletteIndices(self.glow.clone()) }
    }

    /// Converts a file for which `lists_frames` is true.
    pub fn build_baked_sheet(&self, image: &Image) -> Result<SpriteSheet> {
        let mut animations = BTreeMap::new();
        for (name, entry) in &self.animations {
            ensure!(
                entry.directions.is_some() && self.frame_size.is_none(),
                "animations.{name}: a sheet has either \"frame_size\", or \"directions\" in every animation"
            );
            let to_frame = |numbers: &[i16; 6]| {
                let [x, y, width, height, offset_x, offset_y] = numbers.map(i32::from);
                SheetFrame {
                    position: ivec2(x, y),
                    size: ivec2(width, height),
                    offset: ivec2(offset_x, offset_y),
                    duration_ms: self.get_frame_ms(entry),
                    is_mirrored: false,
                }
            };
            let directions = entry.directions.iter().flatten().filter(|frames| !frames.is_empty());
            let directions: Vec<_> = directions.map(|frames| frames.iter().map(to_frame).collect()).collect();
            if !directions.is_empty() {
                animations.insert(name.clone(), SheetAnimation { directions });
            }
        }
        ensure!(!animations.is_empty(), "animations: there are no frames");
        let height = self.height.unwrap_or(0).into();
        let sheet = SpriteSheet {
            height,
            shadow_radius: self.shadow.unwrap_or(0).into(),
            glow: self.get_glow(),
            scale: self.scale.or(Some(1.0)),
            extent: height.max(1),
            is_baked: true,
            animations,
        };
        validate_frames(sheet.iter_frames(), image)?;
        Ok(sheet)
    }
}
