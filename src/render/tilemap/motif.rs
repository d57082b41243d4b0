//! The patterns inside inlays.

use super::inlay_shape::ShapeSample;
use crate::content::Motif;
use crate::render::noise::{hash_position, sample_noise};
use glam::{Vec2, vec2};

/// The distance from `value` to the nearest multiple of `period`.
pub fn measure_to_multiple(value: f32, period: f32) -> f32 {
    ((value + period / 2.0).rem_euclid(period) - period / 2.0).abs()
}

/// How much of the motif's color covers the pixel at `position`, up to 1. A negative value is a shadow.
pub fn sample_motif(motif: Motif, sample: &ShapeSample, position: Vec2) -> f32 {
    let (local, radius_pixels) = (sample.local, sample.half_size.min_element());
    let is_on_ring = |radius: f32, ring_radius: f32| (radius - ring_radius).abs() * radius_pixels < 0.8;
    match motif {
        Motif::Star => {
            let (radius, turns) = sample.to_polar();
            let ray = (turns * 12.0).round();
            let (offset, length) = (turns * 12.0 - ray, if ray % 3.0 == 0.0 { 0.84 } else { 0.68 });
            match offset.abs() * radius < 0.2 * (length - radius) {
                _ if is_on_ring(radius, 0.3) => 1.0,
                true if offset < 0.0 => 0.75,
                true => 0.45,
                false => 0.0,
            }
        }
        Motif::Rings => {
            let radius = sample.to_polar().0;
            let is_line = [0.2, 0.45, 0.5, 0.75].into_iter().any(|ring_radius| is_on_ring(radius, ring_radius));
            if is_line { 1.0 } else { 0.25 * f32::from((0.45..0.5).contains(&radius) || radius < 0.2) }
        }
        Motif::Gear => {
            let (radius, turns) = sample.to_polar();
            let is_tooth =
                (0.6..0.74).contains(&radius) && measure_to_multiple(turns * 12.0, 1.0) < 0.66 - radius * 0.62;
            let is_spoke = (0.2..0.46).contains(&radius) && measure_to_multiple(turns * 6.0, 1.0) * radius < 0.04;
            let is_rim = (0.46..0.6).contains(&radius) || (0.1..0.2).contains(&radius);
            if is_on_ring(radius, 0.46) { 1.0 } else { 0.6 * f32::from(is_tooth || is_spoke || is_rim) }
        }
        Motif::Spokes => {
            let (radius, turns) = sample.to_polar();
            let is_spoke = radius > 0.25 && measure_to_multiple(turns * 16.0, 1.0) * radius * radius_pixels < 1.7;
            let is_light_sector = radius > 0.25 && (turns * 8.0).fract() < 0.5;
            if is_spoke || is_on_ring(radius, 0.25) { 1.0 } else { 0.14 * f32::from(is_light_sector) }
        }
        Motif::Checker => {
            0.7 * f32::from((local / vec2(20.0, 16.0)).floor().as_ivec2().rem_euclid([2, 2].into()).element_sum() == 1)
        }
        Motif::Lattice => {
            let is_line =
                [1.5, -1.5].into_iter().any(|slope| measure_to_multiple(local.x + local.y * slope, 36.0) < 0.9);
            0.7 * f32::from(is_line)
        }
        Motif::Stripes => 0.6 * f32::from(measure_to_multiple(local.x, 24.0) < 4.0),
        Motif::Grate => match (local.x.rem_euclid(7.0), local.y.rem_euclid(6.0)) {
            (..2.0, _) | (_, ..1.0) => 0.7,
            (_, ..2.0) => 0.3,
            _ => -0.5,
        },
        Motif::Circuit => {
            const CELL_SIZE: f32 = 14.0;
            let (cell, offset) =
                ((local / CELL_SIZE).round().as_ivec2(), local - (local / CELL_SIZE).round() * CELL_SIZE);
            // A trace joins two neighboring cells if the hash of the edge between them says so.
            let has_trace = |x: i32, y: i32| {
                hash_position(cell.wrapping_mul([2, 2].into()).wrapping_add([x, y].into()), 9) % 5
                    < 1 + u32::from(y == 0)
            };
            let trace_count = [(1, 0), (-1, 0), (0, 1), (0, -1)].into_iter().filter(|&(x, y)| has_trace(x, y)).count();
            let is_trace = (offset.y.abs() < 0.6 && has_trace(offset.x.signum() as i32, 0))
                || (offset.x.abs() < 0.6 && has_trace(0, offset.y.signum() as i32));
            if trace_count == 1 && offset.length() < 2.3 { 1.0 } else { 0.65 * f32::from(is_trace) }
        }
        Motif::Ripples => match sample_noise(position * vec2(0.45, 1.3)) {
            0.72.. => 0.9,
            0.62.. => 0.35,
            ..0.33 => -0.15,
            _ => 0.0,
        },
        Motif::Cracks => match measure_to_cell_edge(position * vec2(1.0, 1.35) + sample_noise(position) * 7.0) {
            ..1.3 => 1.0,
            ..3.2 => 0.25,
            _ => 0.0,
        },
        Motif::Dashes => f32::from(local.y.abs() < 1.6 && local.x.rem_euclid(44.0) < 22.0),
        Motif::Rails => match local.y.abs() - sample.half_size.y * 0.55 {
            -1.5..1.0 => 1.0,
            1.0..2.5 => -0.5,
            ..7.0 if local.x.rem_euclid(14.0) < 5.0 => 0.3,
            _ => 0.0,
        },
        Motif::Chevrons => {
            0.7 * f32::from(
                local.y.abs() < sample.half_size.y * 0.5 && (local.x + local.y.abs()).rem_euclid(36.0) < 6.0,
            )
        }
    }
}

/// Cellular noise: how much further `position` is from the second nearest of some scattered points than from the nearest.
fn measure_to_cell_edge(position: Vec2) -> f32 {
    const CELL_SIZE: f32 = 34.0;
    let first_cell = (position / CELL_SIZE - 0.5).floor().as_ivec2();
    let mut distances = [[0, 0], [1, 0], [0, 1], [1, 1]].map(|offset| {
        let cell = first_cell.wrapping_add(offset.into());
        let [x, y, ..] = hash_position(cell, 11).to_le_bytes();
        position.distance((cell.as_vec2() + 0.2 + vec2(x.into(), y.into()) / 425.0) * CELL_SIZE)
    });
    distances.sort_unstable_by(f32::total_cmp);
    distances[1] - distances[0]
}
