//! Procedural surface patterns, evaluated in model space so that they move with an animated part.

use glam::{IVec3, Vec2, Vec3, vec2, vec3};

/// A surface point with planar UV coordinates, projected along the dominant axis of its normal.
pub struct SurfacePoint {
    point: Vec3,
    /// Horizontal and vertical surface coordinates.
    uv: Vec2,
    /// The change in `uv` per pixel, which keeps seams one pixel wide at any zoom and slope.
    uv_per_pixel: Vec2,
}

impl SurfacePoint {
    /// `facing` is the cosine of the angle between the normal and the camera.
    pub fn new(point: Vec3, normal: Vec3, facing: f32, zoom: f32) -> SurfacePoint {
        let weight = normal.abs();
        let (uv, axis_weight) = if weight.z > weight.x.max(weight.y) + 0.01 {
            // Align rows with the ridge of a roof, whichever axis it follows.
            (if weight.x > weight.y + 0.2 { vec2(point.y, -point.x.abs()) } else { point.truncate() }, weight.z)
        } else if weight.x > weight.y {
            (vec2(point.y, point.z), weight.x)
        } else {
            (vec2(point.x, point.z), weight.y)
        };
        SurfacePoint { point, uv, uv_per_pixel: vec2(1.0, (axis_weight / facing.max(0.1)).min(2.0)) / zoom }
    }
}

/// A pattern that lightens and darkens a material.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ReliefPattern {
    Planks,
    Boards,
    Bricks,
    Corrugated,
    Shingles,
    Plates,
    Rough,
}

impl ReliefPattern {
    pub fn from_name(name: &str) -> Option<ReliefPattern> {
        Some(match name {
            "planks" => ReliefPattern::Planks,
            "boards" => ReliefPattern::Boards,
            "bricks" => ReliefPattern::Bricks,
            "corrugated" => ReliefPattern::Corrugated,
            "shingles" => ReliefPattern::Shingles,
            "plates" => ReliefPattern::Plates,
            "rough" => ReliefPattern::Rough,
            _ => return None,
        })
    }

    /// Returns the shade offset at `surface`. Positive is lighter.
    pub fn get_shade_offset(self, size: f32, surface: &SurfacePoint) -> i32 {
        let SurfacePoint { point, uv, uv_per_pixel } = *surface;
        let tile = |width: f32, stagger: f32| PatternCell::new(uv, uv_per_pixel, vec2(width, 1.0) * size, stagger);
        let grain = |stretch: Vec3| -i32::from(sample_value_noise(point * stretch) > 0.76);
        match self {
            ReliefPattern::Planks => {
                tile(7.0, 0.37).get_shade_offset(0.12).unwrap_or_else(|| grain(vec3(0.12, 0.9, 0.9)))
            }
            ReliefPattern::Boards => {
                let board = PatternCell::new(
                    vec2(uv.y, uv.x),
                    vec2(uv_per_pixel.y, uv_per_pixel.x),
                    vec2(12.0, 1.0) * size,
                    0.37,
                );
                board.get_shade_offset(0.12).unwrap_or_else(|| grain(vec3(0.9, 0.12, 0.12)))
            }
            ReliefPattern::Bricks => tile(2.0, 0.5).get_shade_offset(0.16).unwrap_or(0),
            ReliefPattern::Corrugated => [1, 0, 0, -1][((uv.x / size).rem_euclid(1.0) * 4.0) as usize % 4],
            ReliefPattern::Shingles => {
                let shingle = tile(1.1, 0.5);
                if shingle.inset.y < 1.0 { -2 } else { shingle.get_shade_offset(0.2).unwrap_or(0) }
            }
            ReliefPattern::Plates => {
                let plate = tile(1.4, 0.5);
                let rivet = plate.inset.floor() == Vec2::splat(2.0);
                if rivet { 1 } else { plate.get_shade_offset(0.0).unwrap_or(0) }
            }
            ReliefPattern::Rough => {
                -i32::from(sample_value_noise(point / size) > 0.66) + i32::from(sample_value_noise(point / size) < 0.16)
            }
        }
    }
}

/// One cell of a pattern of staggered rows.
struct PatternCell {
    /// Pixels from the cell's lower left corner.
    inset: Vec2,
    tone: f32,
}

impl PatternCell {
    fn new(uv: Vec2, uv_per_pixel: Vec2, size: Vec2, stagger: f32) -> PatternCell {
        let row = (uv.y / size.y).floor();
        let cell_position = uv / size + vec2(row * stagger, 0.0);
        PatternCell {
            inset: (cell_position - cell_position.floor()) * size / uv_per_pixel,
            tone: hash_to_unit(cell_position.floor().extend(0.0).as_ivec3()),
        }
    }

    /// Darkens the seams. About `variation_fraction` of the cells are lighter, and half as many are darker.
    fn get_shade_offset(&self, variation_fraction: f32) -> Option<i32> {
        if self.inset.min_element() < 1.0 || self.tone < variation_fraction * 0.5 {
            Some(-1)
        } else {
            (self.tone > 1.0 - variation_fraction).then_some(1)
        }
    }
}

/// A pattern in which a second material replaces the first.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum OverlayPattern {
    /// Noise patches that cover about this fraction of the surface.
    Speckle(f32),
    Stripes(f32),
    Bands(f32),
    Barcode(f32),
}

impl OverlayPattern {
    pub fn from_name(name: &str) -> Option<fn(f32) -> OverlayPattern> {
        Some(match name {
            "speckle" => OverlayPattern::Speckle,
            "stripes" => OverlayPattern::Stripes,
            "bands" => OverlayPattern::Bands,
            "barcode" => OverlayPattern::Barcode,
            _ => return None,
        })
    }

    pub fn covers(self, surface: &SurfacePoint) -> bool {
        let SurfacePoint { point, uv, .. } = *surface;
        match self {
            OverlayPattern::Speckle(fraction) => {
                // Patches are stretched vertically, like streaks of rust.
                sample_value_noise(point * vec3(0.16, 0.16, 0.1)) * 0.65 + sample_value_noise(point * 0.6) * 0.35
                    < 0.27 + fraction * 0.46
            }
            OverlayPattern::Stripes(width) => ((uv.x + uv.y) / width).rem_euclid(2.0) < 1.0,
            OverlayPattern::Bands(width) => (point.z / width).rem_euclid(2.0) < 1.0,
            OverlayPattern::Barcode(width) => 0b1001_0110_1001_0101 >> (uv.x / width).rem_euclid(16.0) as u32 & 1 == 1,
        }
    }
}

/// Hashes a lattice point to a pseudo-random value from 0 to 1.
pub fn hash_to_unit(cell: IVec3) -> f32 {
    let [x, y, z] = cell.as_uvec3().to_array();
    let mut hash = x.wrapping_mul(0x8da6_b343) ^ y.wrapping_mul(0xd816_3841) ^ z.wrapping_mul(0xcb1a_b31f) ^ 0x9e37;
    hash = (hash ^ hash >> 15).wrapping_mul(0x2c1b_3c6d);
    hash = (hash ^ hash >> 12).wrapping_mul(0x297a_2d39);
    (hash >> 8) as f32 / (1 << 24) as f32
}

fn sample_value_noise(point: Vec3) -> f32 {
    let (cell, local) = (point.floor().as_ivec3(), point - point.floor());
    let corners = (0..8).map(|corner| IVec3::new(corner & 1, corner >> 1 & 1, corner >> 2));
    corners
        .map(|offset| {
            hash_to_unit(cell.wrapping_add(offset)) * (1.0 - (offset.as_vec3() - local).abs()).element_product()
        })
        .sum()
}
