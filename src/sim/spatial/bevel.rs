//! Bevels: the diagonal cuts that turn a staircase of wall tiles into a straight line, in collision and on screen.

use arrayvec::ArrayVec;
use glam::{IVec2, Vec2, ivec2};

/// The directions from a vertex of the grid into its four tiles.
const QUADRANTS: [IVec2; 4] = [ivec2(-1, -1), ivec2(1, -1), ivec2(-1, 1), ivec2(1, 1)];

/// Half the length of a diagonal, which is also its distance from the vertex.
const HALF_LENGTH: f32 = std::f32::consts::SQRT_2 / 4.0;

/// A triangle in one corner of a tile, with legs of half a tile, that is floor in a wall tile or wall in a floor tile.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bevel {
    pub vertex: IVec2,
    /// From `vertex` into the tile.
    pub direction: IVec2,
    /// Whether the tile is a wall.
    pub is_convex: bool,
}

fn get_quadrant_tile(vertex: IVec2, direction: IVec2) -> IVec2 {
    vertex + direction.min(IVec2::ZERO)
}

impl Bevel {
    /// The corner at `vertex`, if one of its four tiles differs from the other three.
    fn find_corner(is_wall: &impl Fn(IVec2) -> bool, vertex: IVec2) -> Option<Self> {
        let get_bit = |index: usize| u8::from(is_wall(get_quadrant_tile(vertex, QUADRANTS[index]))) << index;
        let walls = get_bit(0) | get_bit(1) | get_bit(2) | get_bit(3);
        let (is_convex, index) = match walls {
            1 | 2 | 4 | 8 => (true, walls.trailing_zeros()),
            14 | 13 | 11 | 7 => (false, walls.trailing_ones()),
            _ => return None,
        };
        Some(Self { vertex, direction: QUADRANTS[index as usize], is_convex })
    }

    /// A corner is beveled only if it is part of a step, so the corners of rooms and pillars stay square.
    pub fn find(is_wall: &impl Fn(IVec2) -> bool, vertex: IVec2) -> Option<Self> {
        let corner = Self::find_corner(is_wall, vertex)?;
        let mut neighbors =
            IVec2::AXES.into_iter().filter_map(|axis| Self::find_corner(is_wall, vertex + corner.direction * axis));
        neighbors.any(|neighbor| neighbor.is_convex != corner.is_convex).then_some(corner)
    }

    /// The bevels at the four vertices of `tile`, which may lie in its neighbors.
    pub fn find_around(is_wall: &impl Fn(IVec2) -> bool, tile: IVec2) -> ArrayVec<Self, 4> {
        let offsets = [IVec2::ZERO, IVec2::X, IVec2::Y, IVec2::ONE];
        offsets.into_iter().filter_map(|offset| Self::find(is_wall, tile + offset)).collect()
    }

    pub fn tile(self) -> IVec2 {
        get_quadrant_tile(self.vertex, self.direction)
    }

    /// Whether `point`, which is in its tile, is in the triangle.
    pub fn contains(self, point: Vec2) -> bool {
        (point - self.vertex.as_vec2()).abs().element_sum() < 0.5
    }

    /// The middle of the diagonal, and its normal, which points into the floor.
    fn get_diagonal(self) -> (Vec2, Vec2) {
        let inward = self.direction.as_vec2() * std::f32::consts::FRAC_1_SQRT_2;
        (self.vertex.as_vec2() + inward * HALF_LENGTH, if self.is_convex { -inward } else { inward })
    }

    /// Moves a circle at `position` clear of the diagonal, if it faces it.
    pub fn push_from_face(self, position: Vec2, radius: f32) -> Vec2 {
        let (center, normal) = self.get_diagonal();
        if (position - center).dot(normal.perp()).abs() > HALF_LENGTH {
            return position;
        }
        position + normal * (radius - (position - center).dot(normal)).max(0.0)
    }

    /// Moves a circle at `position` clear of the nearer end of the diagonal.
    pub fn push_from_end(self, position: Vec2, radius: f32) -> Vec2 {
        let (center, normal) = self.get_diagonal();
        let along = (position - center).dot(normal.perp());
        push_from_point(position, center + normal.perp() * HALF_LENGTH.copysign(along), radius)
    }
}

/// Moves a circle at `position` until it no longer contains `point`.
pub fn push_from_point(position: Vec2, point: Vec2, radius: f32) -> Vec2 {
    let away = position - point;
    let distance = away.length();
    if distance > 0.0 && distance < radius { position + away * (radius / distance - 1.0) } else { position }
}
