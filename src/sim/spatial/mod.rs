//! Spatial queries: tile map collision, line of sight, pathfinding, fog of war and the neighbor grid.

mod bevel;
mod flow_field;
mod fog;
mod grid;
mod map;
mod shape;

pub use bevel::Bevel;
pub use flow_field::FlowField;
pub use fog::{Fog, iter_adjacent_walls};
pub use grid::{Collider, SpatialGrid};
pub use map::{CARDINAL_OFFSETS, Map, tile_center, world_to_tile};
pub use shape::Shape;
