//! Tilesets: the mapping from tile names to images.

use crate::content::{ImageId, Rgb};
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::Deserialize;
use serde::de::{Deserializer, Error};
use std::{borrow::Cow, collections::BTreeMap};

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(transparent)]
pub struct Tileset(pub BTreeMap<String, TileArt>);

impl Tileset {
    /// `floor:grass` falls back to `floor`, so five entries cover every built-in level. Any other name falls back to
    /// `unknown`.
    pub fn get_art_or_unknown(&self, tile: &str) -> Option<&TileArt> {
        self.get_art(tile).or_else(|| self.0.get("unknown"))
    }

    pub fn get_art(&self, tile: &str) -> Option<&TileArt> {
        self.0.get(tile).or_else(|| self.0.get(get_tile_family(tile)))
    }

    pub fn get_solidity(&self, tile: &str) -> Solidity {
        self.get_art(tile).and_then(|art| art.solid).unwrap_or(Solidity::from_tile_name(tile))
    }
}

/// The part of a tile name before the first colon.
pub fn get_tile_family(tile: &str) -> &str {
    tile.split(':').next().unwrap_or(tile)
}

/// Whether a tile only marks a position, and so needs no image.
pub fn is_marker(tile: &str) -> bool {
    matches!(get_tile_family(tile), "player_spawn" | "teleporter")
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Solidity {
    Open,
    /// Blocks movement, but not projectiles or sight.
    Low,
    Wall,
}

impl Solidity {
    pub fn from_tile_name(tile: &str) -> Self {
        if matches!(get_tile_family(tile), "wall" | "mountain" | "building" | "rubble") {
            Self::Wall
        } else {
            Self::Open
        }
    }

    pub fn parse(text: &str) -> Option<Self> {
        match text.trim().to_lowercase().as_str() {
            "true" | "1" => Some(Self::Wall),
            "false" | "0" => Some(Self::Open),
            "low" => Some(Self::Low),
            _ => None,
        }
    }
}

impl<'de> Deserialize<'de> for Solidity {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let value = serde_json::Value::deserialize(deserializer)?;
        Self::parse(value.to_string().trim_matches('"'))
            .ok_or_else(|| D::Error::custom(format!("expected true, false or \"low\", found {value}")))
    }
}

impl JsonSchema for Solidity {
    fn schema_name() -> Cow<'static, str> {
        "solidity".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({"enum": [true, false, "low"]})
    }
}

/// A whole image, or one cell of a sheet. The importer rewrites paths and cells into this form.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Deserialize)]
#[serde(default)]
pub struct TileImage {
    /// Drawn magenta when missing.
    #[serde(rename = "path")]
    pub id: Option<ImageId>,
    /// x, y, width and height, in pixels.
    pub rect: Option<[u32; 4]>,
    /// Pixels of this color are transparent.
    #[serde(rename = "colour_key")]
    pub color_key: Option<Rgb>,
}

impl JsonSchema for TileImage {
    fn schema_name() -> Cow<'static, str> {
        "tile_image".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        let index = json_schema!({"type": "integer", "minimum": 0});
        json_schema!({
            "description": "A PNG, or a cell of the sheet: its number along the rows from 0, or its column and row",
            "anyOf": [generator.subschema_for::<ImageId>(), index, {"type": "array", "items": index, "minItems": 2, "maxItems": 2}],
        })
    }
}

/// One image of an autotile. A mask has one bit for each neighbor, clockwise from north, which is 1.
#[derive(Clone, Copy, Debug, Deserialize)]
pub struct AutotileRule {
    /// The neighbors that the image joins.
    pub mask: u8,
    /// The bits of `mask` that count.
    pub compared_bits: u8,
    pub image: TileImage,
}

impl AutotileRule {
    pub const EDGE_BITS: u8 = 0b0101_0101;

    /// Clears each corner bit of `mask` unless both of its edges are set, which leaves 47 distinct masks.
    pub fn reduce_mask(mask: u8) -> u8 {
        mask & (Self::EDGE_BITS | (mask.rotate_left(1) & mask.rotate_right(1)))
    }

    /// How badly it fits a tile whose matching neighbors are `neighbor_mask`. A wrong edge is worse than any corners.
    pub fn measure_mismatch(self, neighbor_mask: u8) -> u32 {
        let wrong_bits = (self.mask ^ Self::reduce_mask(neighbor_mask)) & self.compared_bits;
        wrong_bits.count_ones() + 4 * (wrong_bits & Self::EDGE_BITS).count_ones()
    }
}

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct TileArt {
    pub image: Option<TileImage>,
    /// The image covers this many tiles on each axis.
    pub span: u8,
    /// Alternatives to `image`, chosen at random.
    pub variants: Vec<TileImage>,
    /// An animation, shown instead of `image`.
    pub frames: Vec<TileImage>,
    /// The duration of each of the `frames`. Defaults to 200.
    pub frame_ms: Option<u32>,
    /// Images chosen by the tile's neighbors: a list of 16 or 47, or a Wang set of the sheet's Tiled tileset.
    #[schemars(with = "serde_json::Value")]
    pub autotile: Vec<AutotileRule>,
    /// The front face of a wall: a strip one tile high.
    pub face: Option<TileImage>,
    /// In a drawn map, whether it blocks. `low` stops feet, but not shots or sight.
    pub solid: Option<Solidity>,
    /// The name of the tile that is drawn beneath it.
    pub base_tile: Option<String>,
    /// Whether the game adds its own rim and shadow. Defaults to false with `autotile` or `base_tile`.
    pub draw_edges: Option<bool>,
    /// Its irregular edge overlaps adjacent floor tiles.
    pub ragged: bool,
    pub decals: Vec<TileImage>,
    pub decal_chance: f32,
    /// On the wall tile: what lies outside the level. Defaults to a cavern in the wall's color.
    pub backdrop: Option<BackdropDef>,
    /// On the wall tile: sprites that are set into tall faces, in turn.
    pub fixtures: Vec<ImageId>,
    /// The distance between `fixtures`, in tiles. Defaults to 3.
    pub fixture_spacing: Option<u8>,
    /// On the wall tile: the color of the lines along its base, cornice and rim.
    #[serde(rename = "trim")]
    pub trim_color: Option<Rgb>,
    /// On the wall tile: the color of a line on the floor that follows the walls.
    #[serde(rename = "border")]
    pub border_color: Option<Rgb>,
    pub outline: WallOutline,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum WallOutline {
    /// Straight runs and diagonals.
    #[default]
    Straight,
    Curved,
}

#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
pub struct BackdropDef {
    pub style: BackdropStyle,
    #[serde(rename = "colour")]
    pub color: Rgb,
    /// The color of its windows, lamps or veins.
    pub accent: Rgb,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum BackdropStyle {
    Cavern,
    City,
    Servers,
    Cloud,
    Veins,
}

impl TileArt {
    pub fn has_edges(&self) -> bool {
        self.draw_edges.unwrap_or(self.autotile.is_empty() && self.base_tile.is_none())
            && self.solid != Some(Solidity::Low)
    }

    pub fn has_image(&self) -> bool {
        self.image.is_some() || !(self.variants.is_empty() && self.frames.is_empty() && self.autotile.is_empty())
    }
}
