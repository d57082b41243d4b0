//! A map made in Tiled, reduced to what the game draws and collides with.

use super::{Solidity, TileMap};
use crate::content::{ImageId, Rgb};
use glam::IVec2;
use std::{num::NonZeroU32, sync::Arc};

/// A level's `TiledMap`, with the id of each of its `images`. A missing one is drawn magenta.
#[derive(Debug)]
pub struct TiledArt {
    pub map: Arc<TiledMap>,
    pub images: Vec<Option<ImageId>>,
}

/// Unless they are said to be in cells, positions and sizes are in the map's own pixels.
#[derive(Debug, Default)]
pub struct TiledMap {
    /// In cells.
    pub size: IVec2,
    pub cell_size: IVec2,
    /// For each axis, whether cells are drawn from its far end. It matters only where tiles overlap.
    pub is_order_reversed: [bool; 2],
    pub background: Option<Rgb>,
    pub images: Vec<TiledImage>,
    pub tiles: Vec<TiledTile>,
    /// The visible ones, from the bottom up.
    pub layers: Vec<TiledLayer>,
    /// Its names are `COLLISION_TILES`.
    pub collision: TileMap,
}

impl TiledMap {
    /// The first three are indexed by `Solidity`.
    pub const COLLISION_TILES: [&str; 4] = ["floor", "obstacle", "wall", "player_spawn"];

    pub fn get_solidity(tile: &str) -> Solidity {
        if tile == Self::COLLISION_TILES[Solidity::Low as usize] {
            Solidity::Low
        } else {
            Solidity::from_tile_name(tile)
        }
    }
}

#[derive(Debug, PartialEq)]
pub struct TiledImage {
    /// From the mod's root.
    pub path: String,
    pub color_key: Option<Rgb>,
}

#[derive(Debug)]
pub struct TiledTile {
    /// Never empty.
    pub frames: Vec<TiledFrame>,
    /// The size at which a tile layer draws it, and the offset of its bottom left from the cell's.
    pub size: IVec2,
    pub offset: IVec2,
}

#[derive(Clone, Copy, Debug)]
pub struct TiledFrame {
    /// An index into `TiledMap::images`, or `None` for a tile that its tileset lacks.
    pub image_index: Option<usize>,
    pub origin: IVec2,
    pub size: IVec2,
    pub duration_ms: u32,
}

/// An index into `TiledMap::tiles`, with three flip flags.
#[derive(Clone, Copy, Debug)]
pub struct TileReference(NonZeroU32);

impl TileReference {
    /// `flips` is horizontal, vertical and diagonal. The diagonal flip applies first.
    pub fn new(tile_index: usize, flips: [bool; 3]) -> Self {
        let flags = flips.iter().rev().fold(0, |flags, &flip| flags << 1 | u32::from(flip));
        Self(NonZeroU32::MIN | (tile_index as u32) << 4 | flags << 1)
    }

    pub fn tile_index(self) -> usize {
        (self.0.get() >> 4) as usize
    }

    pub fn flips(self) -> [bool; 3] {
        [1, 2, 3].map(|bit| self.0.get() >> bit & 1 == 1)
    }
}

#[derive(Debug)]
pub struct TiledLayer {
    pub content: TiledLayerContent,
    pub offset: IVec2,
    /// Multiplies each pixel's alpha, red, green and blue. It includes the opacity.
    pub tint: [f32; 4],
    /// Drawn over creatures.
    pub is_overhead: bool,
}

#[derive(Debug)]
pub enum TiledLayerContent {
    /// One element per cell, row by row.
    Tiles(Vec<Option<TileReference>>),
    /// Tile objects, in drawing order.
    Objects(Vec<TiledStamp>),
    /// The tile is the whole image. For each axis, whether it repeats.
    Image(TiledStamp, [bool; 2]),
}

/// A tile that is stretched over a rectangle.
#[derive(Clone, Copy, Debug)]
pub struct TiledStamp {
    pub tile: TileReference,
    pub origin: IVec2,
    pub size: IVec2,
}
