//! Procedural scenery of any width: the sky, terrain and clouds.

use super::paint::{Paint, UNLIT};
use super::timeline::{LayerState, ease_in_out};
use crate::content::{Clouds, Rgb, Terrain, TerrainOutline, TerrainSurface};
use crate::render::canvas::{Canvas, EMISSIVE, WHITE, add_color, lerp_color, pack_rgb, scale_color};
use crate::render::noise::{compute_value_noise, get_dither_threshold, sample_noise, sample_white_noise};
use glam::{IVec2, Vec2, ivec2, vec2};
use std::sync::LazyLock;

/// The height in pixels of a terrain's gradient.
const TERRAIN_GRADIENT_HEIGHT: f32 = 100.0;
const MAX_OUTLINE_HEIGHT: f32 = 2000.0;
const CLOUD_TEXTURE_SIZE: i32 = 512;

static CLOUD_TEXTURE: LazyLock<Vec<f32>> =
    LazyLock::new(|| compute_value_noise(CLOUD_TEXTURE_SIZE, &[(64, 0.52), (32, 0.26), (16, 0.14), (8, 0.08)]));

/// A gradient quantized to a few colors, so that it is banded as pixel art is.
struct Ramp(Vec<u32>);

impl Ramp {
    /// `color_count` is at least 2. Without `stops`, it is black.
    fn new(stops: &[Rgb], color_count: usize) -> Self {
        let get_stop = |index: usize| stops.get(index).or(stops.last()).copied().map_or(0, pack_rgb);
        let get_color = |index: usize| {
            let position = (index * stops.len().saturating_sub(1)) as f32 / (color_count - 1) as f32;
            lerp_color(get_stop(position as usize), get_stop(position as usize + 1), position.fract())
        };
        Self((0..color_count).map(get_color).collect())
    }

    /// The color at `fraction`, from 0 to 1, dithered at the pixel `point`.
    #[inline]
    fn sample(&self, fraction: f32, point: IVec2) -> u32 {
        let last_index = self.0.len() - 1;
        self.0[((fraction * last_index as f32 + 0.25 + get_dither_threshold(point) / 2.0) as usize).min(last_index)]
    }
}

/// Calls `shader` with each pixel of the rows `top..bottom`, and its position.
#[inline]
fn shade_rows(canvas: &mut Canvas, top: i32, bottom: i32, mut shader: impl FnMut(&mut u32, IVec2)) {
    let (min, max) = (canvas.origin, canvas.origin + canvas.size);
    for y in top.max(min.y)..bottom.min(max.y) {
        let row = canvas.clip_span(y, min.x, max.x).1;
        row.iter_mut().zip(min.x..).for_each(|(pixel, x)| shader(pixel, ivec2(x, y)));
    }
}

pub fn draw_sky(canvas: &mut Canvas, stops: &[Rgb]) {
    let (ramp, top, height) = (Ramp::new(stops, 30), canvas.origin.y, canvas.size.y);
    shade_rows(canvas, top, top + height, |pixel, point| {
        *pixel = ramp.sample((point.y - top) as f32 / height as f32, point) | UNLIT;
    });
}

pub fn draw_clouds(canvas: &mut Canvas, clouds: &Clouds, state: LayerState) {
    let (ramp, half_height) = (Ramp::new(&clouds.colors, 4), (clouds.height / 2.0).clamp(1.0, MAX_OUTLINE_HEIGHT));
    let drift = (clouds.wind * state.animation_seconds).rem_euclid(2.0 * CLOUD_TEXTURE_SIZE as f32) as i32;
    let get_density = |local: IVec2| {
        let texel = ivec2((local.x - drift) >> 1, local.y * 3 + state.seed as i32) & (CLOUD_TEXTURE_SIZE - 1);
        let falloff = (local.y as f32 / half_height).powi(2) * 0.5;
        CLOUD_TEXTURE[(texel.y * CLOUD_TEXTURE_SIZE + texel.x) as usize] - falloff - (0.75 - clouds.cover * 0.5)
    };
    let center_y = state.position.y;
    shade_rows(canvas, center_y - half_height as i32, center_y + half_height as i32, |pixel, point| {
        let local = point - state.position;
        let density = get_density(local);
        if density > 0.0 {
            // Lit from below, by a sun near the horizon.
            let color = ramp.sample(get_density(local + ivec2(0, 3)) * 6.0 + 0.2, local) | UNLIT;
            *pixel = lerp_color(*pixel, color, state.opacity * if density > 0.025 { 0.92 } else { 0.45 });
        }
    });
}

/// Smooth one-dimensional value noise from 0 to 1, with features 1 wide.
fn sample_wave(position: f32, seed: u32) -> f32 {
    let [left, right] = [0, 1].map(|offset| sample_white_noise(ivec2(position.floor() as i32 + offset, 0), seed));
    left + (right - left) * ease_in_out(position - position.floor())
}

/// The height of `outline`, from 0 to 1, at `position` feature widths.
fn sample_outline(outline: TerrainOutline, position: f32, seed: u32) -> f32 {
    let cell = position.floor() as i32;
    let get_random = |cell: i32, salt: i32| sample_white_noise(ivec2(cell, salt), seed);
    // The highest of the cones that stand in this cell and its neighbors.
    let sample_cones = |slope: f32| {
        let get_height = |cell: i32| {
            let distance = (position - cell as f32 - get_random(cell, 1)).abs();
            0.55 + 0.45 * get_random(cell, 2) - distance * slope
        };
        (cell - 2..=cell + 2).map(get_height).fold(0.0, f32::max)
    };
    match outline {
        TerrainOutline::Flat => 0.0,
        TerrainOutline::Hills => sample_wave(position, seed) * 0.8 + sample_wave(position * 3.1, seed + 1) * 0.2,
        TerrainOutline::Peaks => sample_cones(0.75) * 0.88 + sample_wave(position * 11.0, seed) * 0.12,
        TerrainOutline::Forest => sample_cones(0.6) * 0.65 + sample_wave(position / 14.0, seed) * 0.35,
        TerrainOutline::Skyline => {
            let (setback, height) = ((position - cell as f32 - 0.5).abs(), 0.15 + 0.65 * get_random(cell, 1).powi(2));
            let has_tier = setback < 0.45 * get_random(cell, 2);
            let has_mast = setback < 0.04 && get_random(cell, 3) > 0.5;
            height + 0.08 * f32::from(has_tier) + 0.12 * f32::from(has_mast)
        }
    }
}

/// The brightness of `surface` at `local`, where 1 leaves the color unchanged. `image_x` sets the perspective.
fn sample_relief(surface: TerrainSurface, local: IVec2, image_x: i32) -> f32 {
    let shade_block = |point: IVec2, size: IVec2| {
        let variation = 0.88 + 0.16 * sample_white_noise(point.div_euclid(size), 7);
        match point.rem_euclid(size).min_element() {
            0 => 0.62,
            1 => variation + 0.14,
            _ => variation,
        }
    };
    match surface {
        TerrainSurface::Rough => match sample_noise(local.as_vec2() * vec2(0.6, 3.0) + 4096.0) {
            ..0.33 => 0.86,
            0.7.. => 1.12,
            _ => 1.0,
        },
        TerrainSurface::Boards => {
            let grain = sample_noise(local.as_vec2() * vec2(5.0, 0.3) + 4096.0);
            shade_block(local + ivec2(0, local.x.div_euclid(22) * 67), ivec2(22, 190)) - 0.08 * f32::from(grain < 0.36)
        }
        TerrainSurface::Bricks => shade_block(local + ivec2(local.y.div_euclid(14) * 17, 0), ivec2(34, 14)),
        TerrainSurface::Tiles => {
            let nearness = 1.0 + local.y.max(0) as f32 / 50.0;
            let across = (local.x - image_x) as f32 + image_x as f32 / nearness;
            let cell = vec2(across / 36.0, 9.0 / nearness).floor().as_ivec2();
            if (cell.x + cell.y) & 1 == 0 { 1.0 } else { 0.78 }
        }
        TerrainSurface::Plain | TerrainSurface::Windows | TerrainSurface::Water => 1.0,
    }
}

fn is_lit_window(local: IVec2, seed: u32) -> bool {
    const PITCH: IVec2 = ivec2(4, 6);
    local.rem_euclid(PITCH).cmplt(ivec2(1, 2)).all() && sample_white_noise(local.div_euclid(PITCH), seed) > 0.84
}

pub fn draw_terrain(canvas: &mut Canvas, terrain: &Terrain, state: LayerState, paint: Paint) {
    if terrain.surface == TerrainSurface::Water {
        return draw_water(canvas, terrain, state, paint);
    }
    let size = Vec2::from(terrain.size).clamp(Vec2::X, Vec2::splat(MAX_OUTLINE_HEIGHT));
    let (origin, left, bottom) = (state.position, canvas.origin.x, canvas.origin.y + canvas.size.y);
    let get_top = |x: i32| {
        let height = sample_outline(terrain.outline, (x - origin.x) as f32 / size.x, state.seed) * size.y;
        origin.y - height as i32
    };
    let tops: Vec<_> = (left..left + canvas.size.x).map(get_top).collect();
    let (ramp, accent) = (Ramp::new(&terrain.colors, 8), terrain.accent.map(pack_rgb));
    let has_windows = terrain.surface == TerrainSurface::Windows;
    shade_rows(canvas, origin.y - size.y as i32, bottom, |pixel, point| {
        let (local, depth) = (point - origin, point.y - tops[(point.x - left) as usize]);
        let color = match (accent, depth) {
            (_, ..0) => return,
            (Some(accent), 5..) if has_windows && is_lit_window(local, state.seed) => accent | EMISSIVE,
            (Some(accent), 0) if !has_windows => accent,
            _ => {
                let mut color = ramp.sample((local.y as f32 + size.y) / TERRAIN_GRADIENT_HEIGHT, local);
                match sample_relief(terrain.surface, local, point.x) {
                    brightness @ ..1.0 => color = scale_color(color, brightness),
                    brightness => {
                        let highlight = scale_color(color, brightness - 1.0);
                        add_color(&mut color, highlight);
                    }
                }
                color
            }
        };
        paint.blend(pixel, color);
    });
}

/// Mirrors the image above the layer's y, with ripples.
fn draw_water(canvas: &mut Canvas, terrain: &Terrain, state: LayerState, paint: Paint) {
    let (origin, size, surface_y) = (canvas.origin, canvas.size, state.position.y);
    let (ramp, glint) = (Ramp::new(&terrain.colors, 8), terrain.accent.map_or(WHITE, pack_rgb));
    for y in surface_y.max(origin.y)..origin.y + size.y {
        let (depth, seconds) = (y - surface_y, state.animation_seconds);
        let ripple = ((depth as f32 * 0.9 + seconds * 2.0).sin() * (0.6 + depth as f32 / 22.0)) as i32;
        let source_row = (surface_y - 1 - depth * 3 / 2 - origin.y).clamp(0, size.y - 1);
        let drift = (seconds * if depth & 1 == 0 { 5.0 } else { -4.0 }) as i32;
        for column in 0..size.x {
            let local = ivec2(column + origin.x - state.position.x, depth);
            let mut pixel = canvas.pixels[(source_row * size.x + (column + ripple).clamp(0, size.x - 1)) as usize];
            let is_glint = sample_white_noise(ivec2((local.x + drift).div_euclid(5 + depth / 6), depth), 3) > 0.975;
            let color = if is_glint { glint } else { ramp.sample(depth as f32 / TERRAIN_GRADIENT_HEIGHT, local) };
            paint.with_opacity(0.5 + depth as f32 / 250.0).blend(&mut pixel, color);
            let target = &mut canvas.pixels[((y - origin.y) * size.x + column) as usize];
            *target = lerp_color(*target, pixel, state.opacity);
        }
    }
}
