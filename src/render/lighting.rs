//! Lighting: a low-resolution light map, combined with the fog of war and multiplied over the canvas.

use super::canvas::{Canvas, EMISSIVE, FULL_LIGHT, TILE_SIZE};
use super::fog_overlay::{EXPLORED_BRIGHTNESS, FogOverlay};
use super::noise::sample_noise;
use crate::content::{Light, Rgb};
use crate::sim::World;
use glam::{IVec2, Vec2, Vec3};

/// Pixels between samples.
pub const CELL_SIZE: usize = 8;
/// The ambient channel value that leaves sprite colors unchanged.
const NEUTRAL_AMBIENT: f32 = 185.0;
/// The factor that overlapping lights approach on a floor no brighter than `DARK_FLOOR_BRIGHTNESS`.
const MAX_GAIN: f32 = 1.4;
const DARK_FLOOR_BRIGHTNESS: f32 = 150.0;

fn normalize_color(color: Rgb) -> Vec3 {
    Vec3::from(color.map(f32::from)) / 255.0
}

#[derive(Default)]
pub struct LightMap {
    origin: Vec2,
    columns: usize,
    rows: usize,
    /// The multiplicative light and the additive haze of each sample.
    samples: Vec<[Vec3; 2]>,
    /// For light and for haze: the values of the current pixel row, those of the next sample row, and the step per row.
    lanes: [[Vec<i16>; 3]; 2],
    min_light: Vec<u32>,
    /// For each sample, how far it is from being explored, from 0 to 256.
    fog_weights: Vec<u16>,
    /// The color of the emissive pixels around each sample, and a buffer for blurring it.
    bloom: [Vec<Vec3>; 2],
}

impl LightMap {
    pub fn reset(&mut self, canvas: &Canvas, ambient: Rgb) {
        self.origin = canvas.origin.as_vec2();
        [self.columns, self.rows] = canvas.size.to_array().map(|pixels| (pixels as usize).div_ceil(CELL_SIZE) + 1);
        self.samples.clear();
        self.samples
            .resize(self.columns * self.rows, [normalize_color(ambient) * (255.0 / NEUTRAL_AMBIENT), Vec3::ZERO]);
    }

    /// Adds a point light. `position` and `radius` are in world pixels. `haze` scales its additive glow.
    pub fn add(&mut self, position: Vec2, radius: f32, color: Rgb, intensity: f32, haze: f32) {
        let (center, radius_cells) = ((position - self.origin) / CELL_SIZE as f32, radius / CELL_SIZE as f32);
        let span = |center: f32, count: usize| {
            (center - radius_cells + 1.0) as usize..((center + radius_cells + 1.0) as usize).min(count)
        };
        let (light, glow) = (normalize_color(color) * intensity, normalize_color(color) * intensity * haze);
        for y in span(center.y, self.rows) {
            for x in span(center.x, self.columns) {
                let attenuation = (1.0
                    - center.distance_squared(Vec2::new(x as f32, y as f32)) / (radius_cells * radius_cells))
                    .max(0.0);
                let (sample, falloff) =
                    (&mut self.samples[y * self.columns + x], attenuation * attenuation * attenuation);
                sample[0] += light * falloff;
                sample[1] += glow * (falloff * falloff * falloff);
            }
        }
    }

    /// Adds a flickering light with a glow at its source. `position` is in world pixels, and `time` in seconds.
    pub fn add_lamp(&mut self, position: Vec2, Light { color, radius, flicker }: Light, time: f32) {
        let phase = position.x.abs() / TILE_SIZE as f32 * 7.0;
        let intensity = 1.0 + flicker * (sample_noise(Vec2::new(time * 50.0, phase)) - 0.5) * 2.5;
        self.add(position, radius * TILE_SIZE as f32, color, intensity * 0.85, 0.0);
        self.add(position - Vec2::new(0.0, 6.0), 64.0, color, intensity * 0.2, 0.9);
    }

    /// The increase in brightness per pixel at the world pixel `position`, which points towards the dominant light.
    pub fn measure_gradient(&self, position: IVec2) -> Vec2 {
        let last_cell = Vec2::new(self.columns as f32, self.rows as f32) - 1.001;
        let sample_brightness = |offset: Vec2| {
            let cell = ((position.as_vec2() - self.origin) / CELL_SIZE as f32 + offset).min(last_cell).max(Vec2::ZERO);
            let index = cell.y as usize * self.columns + cell.x as usize;
            let get = |offset: usize| self.samples.get(index + offset).map_or(0.0, |[light, _]| light.max_element());
            let [upper, lower] = [0, self.columns].map(|row| get(row) + (get(row + 1) - get(row)) * cell.x.fract());
            upper + (lower - upper) * cell.y.fract()
        };
        Vec2::from(Vec2::AXES.map(|axis| sample_brightness(axis * 2.0) - sample_brightness(axis * -2.0)))
            / (4 * CELL_SIZE) as f32
    }

    /// The paler the floor, whose brightest channel is `floor_brightness`, the lower the light levels off.
    pub fn apply(&mut self, canvas: &mut Canvas, world: &World, fog_overlay: &FogOverlay, floor_brightness: u8) {
        let paleness =
            ((f32::from(floor_brightness) - DARK_FLOOR_BRIGHTNESS) / (255.0 - DARK_FLOOR_BRIGHTNESS)).max(0.0);
        // A lit floor stays below white, so that its pattern and additive effects show.
        let max_gain = ((240.0 - 35.0 * paleness) / f32::from(floor_brightness)).min(MAX_GAIN);
        let (exposure, headroom, haze_gain) = (max_gain.min(1.0), (max_gain - 1.0).max(0.0), 1.0 - 0.7 * paleness);
        self.compute_bloom(canvas);
        self.fog_weights.clear();
        for (index, ([light, haze], bloom)) in self.samples.iter_mut().zip(&self.bloom[0]).enumerate() {
            *haze += bloom;
            let position = self.origin
                + Vec2::new((index % self.columns) as f32, (index / self.columns) as f32) * CELL_SIZE as f32;
            let brightness = fog_overlay.sample_brightness(world, position / TILE_SIZE as f32);
            self.fog_weights.push(((1.0 - brightness / EXPLORED_BRIGHTNESS) * 264.0 - 4.0).clamp(0.0, 256.0) as u16);
            // Tone mapping: overlapping lights level off and keep their hue, where a plain sum would clip to white.
            let peak = light.max_element().max(1.0);
            *light *= brightness * exposure * (1.0 + headroom * (1.0 - 1.0 / peak)) / peak;
            *haze *= brightness * haze_gain / (1.0 + haze.max_element() * 2.5);
        }
        self.interpolate_row(0);
        for (y, row) in canvas.pixels.chunks_mut(canvas.size.x.max(1) as usize).enumerate() {
            if y % CELL_SIZE == 0 {
                self.lanes.iter_mut().for_each(|[current, below, _]| std::mem::swap(current, below));
                self.interpolate_row(y / CELL_SIZE + 1);
                for [current, below, step] in &mut self.lanes {
                    step.clear();
                    step.extend(
                        current.iter().zip(below.iter()).map(|(current, below)| (below - current) / CELL_SIZE as i16),
                    );
                }
            }
            self.min_light.clear();
            self.min_light.extend(row.iter().map(|pixel| (pixel >> 24) * 0x01_0101));
            let [[light, _, light_step], [haze, _, haze_step]] = &mut self.lanes;
            let (channels, min_light): (&mut [u8], &[u8]) =
                (bytemuck::cast_slice_mut(row), bytemuck::cast_slice(&self.min_light));
            let count = channels.len();
            let (min_light, light, haze) = (&min_light[..count], &mut light[..count], &mut haze[..count]);
            let (light_step, haze_step) = (&light_step[..count], &haze_step[..count]);
            // Branch-free 16-bit arithmetic, which the compiler auto-vectorizes.
            for lane in 0..count {
                // What is never dark, such as an actor, is never overexposed either.
                let min_level = i16::from(min_light[lane]);
                let level = (light[lane] >> 7).min(255 - min_level).max(min_level);
                let lit = u16::from(channels[lane]).wrapping_mul(level as u16) >> 7;
                channels[lane] = (lit as i16).wrapping_add(haze[lane] >> 7).clamp(0, 255) as u8;
                light[lane] = light[lane].wrapping_add(light_step[lane]);
                haze[lane] = haze[lane].wrapping_add(haze_step[lane]);
            }
        }
    }

    /// Gathers the emissive pixels of `canvas` into the samples, and blurs them.
    fn compute_bloom(&mut self, canvas: &Canvas) {
        const STRIDE: usize = 2;
        const STRENGTH: f32 = 0.9;
        const KERNEL: [f32; 5] = [0.12, 0.23, 0.3, 0.23, 0.12];
        let (columns, [bloom, buffer]) = (self.columns, &mut self.bloom);
        bloom.clear();
        bloom.resize(self.samples.len(), Vec3::ZERO);
        for (y, row) in canvas.pixels.chunks(canvas.size.x.max(1) as usize).enumerate().step_by(STRIDE) {
            let samples = &mut bloom[(y + CELL_SIZE / 2) / CELL_SIZE * columns..];
            for (x, pixel) in row.iter().enumerate().step_by(STRIDE).filter(|(_, pixel)| **pixel >= EMISSIVE) {
                let [_, color @ ..] = pixel.to_be_bytes();
                samples[(x + CELL_SIZE / 2) / CELL_SIZE] +=
                    normalize_color(color) * (STRENGTH / (CELL_SIZE / STRIDE).pow(2) as f32);
            }
        }
        for is_vertical in [false, true] {
            buffer.clear();
            buffer.resize(bloom.len(), Vec3::ZERO);
            for (index, &color) in bloom.iter().enumerate().filter(|(_, color)| **color != Vec3::ZERO) {
                for (offset, weight) in (-2..).zip(KERNEL) {
                    let is_in_row = is_vertical || (index % columns).wrapping_add_signed(offset) < columns;
                    let target =
                        index.wrapping_add_signed(if is_vertical { offset * columns as isize } else { offset });
                    buffer.get_mut(target).filter(|_| is_in_row).into_iter().for_each(|sum| *sum += color * weight);
                }
            }
            std::mem::swap(bloom, buffer);
        }
    }

    /// For each cell of pixel row `y`, how far its two ends are from being explored, from 0 to 256.
    pub fn iter_fog_weights(&self, y: usize) -> impl Iterator<Item = [u32; 2]> {
        let (above, step) = (&self.fog_weights[y / CELL_SIZE * self.columns..], (y % CELL_SIZE) as u32);
        let interpolate = move |column: usize| {
            let [upper, lower] = [column, column + self.columns].map(|index| u32::from(above[index]));
            (upper * (CELL_SIZE as u32 - step) + lower * step) / CELL_SIZE as u32
        };
        (1..self.columns).scan(interpolate(0), move |left, column| {
            let right = interpolate(column);
            Some([std::mem::replace(left, right), right])
        })
    }

    /// Interpolates sample row `row` to one value per color channel of each pixel, with 7 fractional bits.
    fn interpolate_row(&mut self, row: usize) {
        let samples = &self.samples[row * self.columns..][..self.columns];
        for (kind, ([_, below, _], max_value)) in self.lanes.iter_mut().zip([FULL_LIGHT as f32, 255.0]).enumerate() {
            // The top byte is multiplied by 1, which preserves `VOID_PIXEL` for the backdrop.
            let top_byte = if kind == 0 { FULL_LIGHT as f32 * 128.0 } else { 0.0 };
            let lanes = |sample: &[Vec3; 2]| {
                let value = (sample[kind] * max_value).min(Vec3::splat(255.0)) * 128.0;
                [value.z, value.y, value.x, top_byte].map(|channel| channel as i16)
            };
            below.resize((self.columns - 1) * CELL_SIZE * 4, 0);
            let mut from = lanes(&samples[0]);
            for (cell, next) in below.as_chunks_mut::<{ CELL_SIZE * 4 }>().0.iter_mut().zip(&samples[1..]) {
                let to = lanes(next);
                let step: [i16; 4] = std::array::from_fn(|channel| (to[channel] - from[channel]) / CELL_SIZE as i16);
                *cell = std::array::from_fn(|lane| {
                    from[lane % 4].wrapping_add(step[lane % 4].wrapping_mul((lane / 4) as i16))
                });
                from = to;
            }
        }
    }
}
