//! Room templates and floor inlays. `docs/rooms.md` documents them for modders.

use super::{PlacedLight, Prop};
use crate::content::{Id, Rgb, Tiles};
use glam::{IVec2, ivec2};
use schemars::JsonSchema;
use serde::Deserialize;
use std::collections::BTreeMap;

pub const MAX_INLAYS: usize = 2000;
pub const MAX_PATH_POINTS: usize = 256;
/// The most rows in a template's `centre`, and the most characters in a row.
pub const MAX_TEMPLATE_SIDE: usize = 64;
/// The most rooms in one level that are furnished by `at`.
pub const MAX_DRAWN_ROOMS: usize = 500;
/// Templates with these ids furnish only the rooms that have that purpose.
pub const ROOM_PURPOSES: [&str; 8] = ["start", "exit", "shop", "event", "treasure", "secret", "mini_boss", "boss"];

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct RoomTemplate {
    pub id: String,
    /// The prop for each character of the patterns.
    pub legend: BTreeMap<String, Id<Prop>>,
    /// Rows of characters, centered in the room.
    #[serde(rename = "centre")]
    pub center: Vec<String>,
    /// Begins at the middle of the wall and repeats outwards, mirrored.
    pub north_wall: String,
    pub south_wall: String,
    pub side_walls: String,
    pub corners: String,
    /// Positioned relative to the room's center.
    pub inlays: Vec<Inlay>,
    pub lights: Vec<PlacedLight>,
    /// Used once, in the largest room.
    #[serde(rename = "landmark")]
    pub is_landmark: bool,
    /// In a drawn map, the rooms that it furnishes: x, y, width and height.
    #[serde(rename = "at")]
    pub drawn_rooms: Vec<[u16; 4]>,
}

impl RoomTemplate {
    pub fn get_prop(&self, character: char) -> Option<Id<Prop>> {
        self.legend.get(&*character.encode_utf8(&mut [0; 4])).copied()
    }

    /// The columns and rows of `center`.
    pub fn get_center_size(&self) -> IVec2 {
        let rows = self.center.iter().take(MAX_TEMPLATE_SIDE);
        let width = rows.clone().map(|row| row.chars().take(MAX_TEMPLATE_SIDE).count()).max().unwrap_or(0);
        ivec2(width as i32, rows.len() as i32).max(IVec2::ONE)
    }

    /// Each prop of `center`, with its offset from the room's center tile.
    pub fn list_center_props(&self) -> Vec<(IVec2, Id<Prop>)> {
        let size = self.get_center_size();
        let cells = self.center.iter().zip(0..size.y).flat_map(|(row, y)| {
            row.chars().zip(0..size.x).map(move |(character, x)| (ivec2(x, y) - (size - 1) / 2, character))
        });
        cells.filter_map(|(offset, character)| Some((offset, self.get_prop(character)?))).collect()
    }

    pub fn iter_patterns(&self) -> impl Iterator<Item = &String> {
        self.center.iter().chain([&self.north_wall, &self.south_wall, &self.side_walls, &self.corners])
    }
}

/// A shape that is painted on the floor.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Inlay {
    pub shape: InlayShape,
    pub x: f32,
    pub y: f32,
    /// Width and height. Defaults to the room, less 2 tiles on each side.
    pub size: Option<[Tiles; 2]>,
    /// The points of a path, relative to `x` and `y`.
    pub points: Vec<[Tiles; 2]>,
    /// The width of a path. Defaults to 2.
    pub width: Option<Tiles>,
    /// The name of the tile that fills it.
    pub tile: Option<String>,
    #[serde(rename = "colour")]
    pub color: Option<Rgb>,
    /// The opacity of the fill. Defaults to 1.
    pub opacity: Option<f32>,
    #[serde(rename = "border")]
    pub border_color: Option<Rgb>,
    pub border_style: BorderStyle,
    pub motif: Option<Motif>,
    #[serde(rename = "motif_colour")]
    pub motif_color: Option<Rgb>,
    /// The part that is emissive.
    pub glow: Option<InlayPart>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum InlayShape {
    #[default]
    Path,
    Ellipse,
    Rectangle,
    Diamond,
    Octagon,
    Pool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum BorderStyle {
    #[default]
    Line,
    Double,
    Studded,
    Hazard,
    Bank,
    Soft,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Motif {
    Star,
    Rings,
    Gear,
    Spokes,
    Checker,
    Lattice,
    Stripes,
    Grate,
    Circuit,
    Ripples,
    Cracks,
    Dashes,
    Rails,
    Chevrons,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum InlayPart {
    Fill,
    Motif,
    Border,
}
