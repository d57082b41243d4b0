//! Deterministic positional hashing and tiling value noise.

use glam::{IVec2, Vec2, ivec2};
use std::sync::LazyLock;

const TEXTURE_SIZE: i32 = 128;

pub fn hash_position(position: IVec2, salt: u32) -> u32 {
    let mixed = (position.x as u32).wrapping_mul(0x9e37_79b1)
        ^ (position.y as u32).wrapping_mul(0x85eb_ca77)
        ^ salt.wrapping_mul(0xc2b2_ae3d);
    let mixed = (mixed ^ mixed >> 15).wrapping_mul(0x2c1b_3c6d);
    (mixed ^ mixed >> 12).wrapping_mul(0x297a_2d39) >> 8
}

/// Returns white noise in `0.0..1.0`.
pub fn sample_white_noise(position: IVec2, salt: u32) -> f32 {
    hash_position(position, salt) as f32 / (1 << 24) as f32
}

/// Value noise, row by row, that tiles at `side` pixels. Each octave is a cell size that divides `side`, and a weight.
pub fn compute_value_noise(side: i32, octaves: &[(i32, f32)]) -> Vec<f32> {
    let mut values = vec![0.0; (side * side) as usize];
    for &(cell_size, weight) in octaves {
        let fractions = (0..cell_size).map(|offset| offset as f32 / cell_size as f32);
        let eased: Vec<f32> = fractions.map(|fraction| fraction * fraction * (3.0 - 2.0 * fraction)).collect();
        let sample = |x, y| weight * sample_white_noise(ivec2(x, y) % (side / cell_size), cell_size as u32);
        for (band, y) in values.chunks_mut((side * cell_size) as usize).zip(0..) {
            let edges: Vec<_> = (0..=side / cell_size).map(|x| (sample(x, y), sample(x, y + 1))).collect();
            for (row, y_fraction) in band.chunks_mut(side as usize).zip(&eased) {
                for (cell, &pair) in row.chunks_mut(eased.len()).zip(edges.array_windows::<2>()) {
                    let [left, right] = pair.map(|(top, bottom)| top + (bottom - top) * y_fraction);
                    cell.iter_mut()
                        .zip(&eased)
                        .for_each(|(value, fraction)| *value += left + (right - left) * fraction);
                }
            }
        }
    }
    values
}

static NOISE_TEXTURE: LazyLock<Vec<f32>> = LazyLock::new(|| compute_value_noise(TEXTURE_SIZE, &[(16, 0.6), (4, 0.4)]));

/// The threshold of a 4x4 ordered dither, in `0.0..1.0`.
pub fn get_dither_threshold(position: IVec2) -> f32 {
    const BAYER_MATRIX: [[u8; 4]; 4] = [[0, 8, 2, 10], [12, 4, 14, 6], [3, 11, 1, 9], [15, 7, 13, 5]];
    f32::from(BAYER_MATRIX[(position.y & 3) as usize][(position.x & 3) as usize]) / 16.0
}

/// Samples two-octave value noise, from 0 to 1, with features about 16 pixels wide.
#[inline]
pub fn sample_noise(position: Vec2) -> f32 {
    let position = position.as_ivec2() & (TEXTURE_SIZE - 1);
    NOISE_TEXTURE[(position.y * TEXTURE_SIZE + position.x) as usize]
}
