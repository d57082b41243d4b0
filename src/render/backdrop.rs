//! The backdrop: a repeating image far below the level, which shows outside its walls and where it is unexplored.

use super::canvas::{Canvas, GLOW, VOID_PIXEL, WHITE, add_color, lerp_color, lerp_color_fixed, pack_rgb, scale_color};
use super::lighting::{CELL_SIZE, LightMap};
use super::noise::{compute_value_noise, get_dither_threshold, sample_white_noise};
use crate::content::{BackdropDef, BackdropStyle};
use glam::{IVec2, Vec2, ivec2};

const SIDE: i32 = 512;
/// How far it moves for each pixel that the camera does.
const PARALLAX: f32 = 0.3;
/// The number of shades between black and its color.
const SHADE_COUNT: f32 = 14.0;

pub struct Backdrop {
    /// Each row has `CELL_SIZE` extra pixels that repeat its start, so that a cell never wraps.
    pixels: Vec<u32>,
    /// In pixels per second.
    drift: Vec2,
}

/// Fades a glowing `pixel`, which the fog's darkness does not reach, by `fog_weight`, from 0 to 256.
fn hide_glow(pixel: u32, fog_weight: u32) -> u32 {
    if pixel >= GLOW { lerp_color_fixed(pixel, 0, fog_weight) } else { pixel }
}

/// A tiling image under construction.
struct Painter {
    pixels: Vec<u32>,
    color: u32,
    accent: u32,
}

impl Painter {
    fn get_pixel_mut(&mut self, position: IVec2) -> &mut u32 {
        let position = position & (SIDE - 1);
        &mut self.pixels[(position.y * SIDE + position.x) as usize]
    }

    /// Fills the image from noise. `get_levels` maps a noise value to the strengths of the color and of the accent.
    fn fill_from_noise(&mut self, get_levels: impl Fn(f32) -> (f32, f32)) {
        const NOISE_LEVELS: usize = 512;
        let noise = compute_value_noise(SIDE, &[(128, 0.66), (32, 0.27), (8, 0.07)]);
        // A lookup table of colors by noise level, for each position in the dither matrix.
        let tables: [[u32; NOISE_LEVELS]; 16] = std::array::from_fn(|index| {
            let threshold = get_dither_threshold(ivec2(index as i32 % 4, index as i32 / 4));
            let quantize = |level: f32| (level * SHADE_COUNT + threshold) as u32 as f32 / SHADE_COUNT;
            std::array::from_fn(|level| {
                let (shade, glow) = get_levels(level as f32 / NOISE_LEVELS as f32);
                lerp_color(scale_color(self.color, quantize(shade)), self.accent, quantize(glow))
            })
        });
        for (index, (pixel, value)) in self.pixels.iter_mut().zip(noise).enumerate() {
            let level = ((value * NOISE_LEVELS as f32) as u32 as usize).min(NOISE_LEVELS - 1);
            *pixel = tables[index / SIDE as usize % 4 * 4 + index % 4][level];
        }
    }

    /// Draws `count` towers that fade downwards into the haze. `nearness` is from 0 to 1. `get_window` maps a position in
    /// a tower, and its width, to the window that is there.
    fn draw_towers(&mut self, count: i32, nearness: f32, get_window: impl Fn(IVec2, i32) -> Option<IVec2>) {
        for index in 0..count {
            let seed = ivec2(index, (nearness * 100.0) as i32);
            let roll = |salt: u32| sample_white_noise(seed, salt);
            let origin = ivec2((index * SIDE) / count + (roll(1) * 24.0) as i32, (roll(2) * SIDE as f32) as i32);
            let size = ivec2(((14.0 + roll(3) * 16.0) * (0.6 + nearness)) as i32, (130.0 + 110.0 * nearness) as i32);
            for offset in (0..size.y).flat_map(|y| (0..size.x).map(move |x| ivec2(x, y))) {
                let shade = match (offset.y < size.x / 5, offset.x < size.x / 4) {
                    (true, _) => 0.7 + 0.3 * nearness,
                    (false, true) => 0.55 + 0.2 * nearness,
                    (false, false) => 0.36 - 0.2 * nearness,
                };
                let window = get_window(offset, size.x).filter(|_| offset.y > size.x / 5 + 2);
                let glow = window.map_or(0.0, |window| (sample_white_noise(window + origin, 4) * 3.0 - 2.0).max(0.0));
                let color = lerp_color(scale_color(self.color, shade), self.accent, glow * (0.35 + 0.4 * nearness));
                let opacity = (1.6 - 1.6 * offset.y as f32 / size.y as f32).min(1.0);
                let pixel = self.get_pixel_mut(origin + offset);
                *pixel = lerp_color(*pixel, color, opacity);
            }
        }
    }

    /// Draws `count` rock spires that rise out of the haze, lit from the left and by the accent from below.
    fn draw_spires(&mut self, count: i32, nearness: f32, underglow: f32) {
        for index in 0..count {
            let seed = ivec2(index, (nearness * 100.0) as i32);
            let roll = |salt: u32| sample_white_noise(seed, salt);
            let tip = ivec2((index * SIDE) / count + (roll(1) * 40.0) as i32, (roll(2) * SIDE as f32) as i32);
            let (half_width, height) = ((16.0 + roll(3) * 18.0) * (0.6 + nearness), (90.0 + 90.0 * nearness) as i32);
            for y in 0..height {
                let fraction = y as f32 / height as f32;
                // Its sides step outwards in ledges.
                let [left, right] = [5, 6].map(|salt| {
                    let ledge = sample_white_noise(tip + IVec2::Y * ((y + salt * 4) / 9), salt as u32);
                    (half_width * fraction.sqrt() * (0.78 + 0.3 * ledge)) as i32 + 1
                });
                let ridge = (sample_white_noise(tip + IVec2::Y * (y / 6), 7) * 5.0) as i32 - 2 - left / 4;
                for x in -left..right {
                    let shade = match x {
                        _ if x < -left + 2 => 1.0,
                        _ if x < ridge => 0.62 + 0.25 * nearness,
                        _ => 0.42 - 0.2 * nearness,
                    };
                    let stratum =
                        if sample_white_noise(tip + ivec2(x / 13, (y + x / 4) / 3), 8) < 0.2 { 0.8 } else { 1.0 };
                    let color = lerp_color(
                        scale_color(self.color, shade * stratum),
                        self.accent,
                        underglow * fraction * fraction,
                    );
                    let pixel = self.get_pixel_mut(tip + ivec2(x, y));
                    *pixel = lerp_color(*pixel, color, 2.6 - 2.6 * fraction);
                }
            }
        }
    }

    fn draw_spire_layers(&mut self, underglow: f32) {
        [(22, 0.1), (11, 0.5), (5, 1.0)]
            .into_iter()
            .for_each(|(count, nearness)| self.draw_spires(count, nearness, underglow));
    }

    fn scatter_sparks(&mut self, count: i32) {
        for index in 0..count {
            let [x, y, glow] = [1, 2, 3].map(|salt| sample_white_noise(IVec2::splat(index), salt));
            let accent = self.accent;
            let pixel = self.get_pixel_mut((Vec2::new(x, y) * SIDE as f32).as_ivec2());
            *pixel = lerp_color(*pixel, accent, glow * 0.7);
        }
    }
}

impl Backdrop {
    /// Without a `definition` it is a cavern in a dark shade of `wall_color`.
    pub fn new(definition: Option<BackdropDef>, wall_color: u32) -> Self {
        let (style, color, accent) = match definition {
            Some(definition) => (definition.style, pack_rgb(definition.color), pack_rgb(definition.accent)),
            None => (BackdropStyle::Cavern, scale_color(wall_color & WHITE, 0.36), wall_color & WHITE),
        };
        let mut painter = Painter { pixels: vec![0; (SIDE * SIDE) as usize], color, accent };
        let mut drift = Vec2::ZERO;
        match style {
            BackdropStyle::Cavern => {
                painter.fill_from_noise(|noise| (0.25 + noise * 0.6, (noise - 0.6) * 0.5));
                painter.draw_spire_layers(0.1);
                painter.scatter_sparks(90);
            }
            BackdropStyle::City | BackdropStyle::Servers => {
                painter.fill_from_noise(|noise| (0.25 + noise * 0.5, 0.0));
                let get_window = |at: IVec2, width: i32| match style {
                    BackdropStyle::City => (at.x % 4 == 2 && at.y % 6 < 2).then_some(at / ivec2(4, 6)),
                    _ => (at.y % 5 == 0 && (width / 3..width - 3).contains(&at.x)).then_some(at / ivec2(3, 5)),
                };
                [(22, 0.1), (12, 0.5), (6, 1.0)]
                    .into_iter()
                    .for_each(|(count, nearness)| painter.draw_towers(count, nearness, get_window));
            }
            BackdropStyle::Cloud => {
                painter.fill_from_noise(|noise| (noise * 2.0 - 0.3, (noise - 0.58) * 1.6));
                drift = Vec2::new(5.0, 0.0);
            }
            BackdropStyle::Veins => {
                painter.fill_from_noise(|noise| {
                    let distance = ((noise * 3.0).fract() - 0.5).abs();
                    (1.0 - distance * 1.5, (0.55 - distance * 14.0).max(0.12 - distance * 0.5))
                });
                painter.draw_spire_layers(0.3);
            }
        }
        let rows = painter.pixels.chunks(SIDE as usize);
        Self { pixels: rows.flat_map(|row| [row, &row[..CELL_SIZE]].concat()).collect(), drift }
    }

    /// Adds the backdrop to the lit `canvas`, which is black wherever it shows in full.
    pub fn draw(&self, canvas: &mut Canvas, lights: &LightMap, seconds: f32) {
        let origin = (canvas.origin.as_vec2() * PARALLAX + self.drift * seconds).floor().as_ivec2();
        for (y, row) in canvas.pixels.chunks_mut(canvas.size.x.max(1) as usize).enumerate() {
            let source_row =
                &self.pixels[((origin.y + y as i32) & (SIDE - 1)) as usize * (SIDE as usize + CELL_SIZE)..];
            for ((cell, [left, right]), x) in
                row.chunks_mut(CELL_SIZE).zip(lights.iter_fog_weights(y)).zip((origin.x..).step_by(CELL_SIZE))
            {
                let pairs = cell.iter_mut().zip(&source_row[(x & (SIDE - 1)) as usize..][..CELL_SIZE]);
                match (left, right) {
                    (0, 0) => pairs.for_each(|(pixel, &color)| {
                        add_color(pixel, if *pixel & !WHITE == VOID_PIXEL { color } else { 0 })
                    }),
                    (256, 256) => pairs.for_each(|(pixel, &color)| {
                        *pixel = hide_glow(*pixel, 256);
                        add_color(pixel, color)
                    }),
                    _ => pairs.zip(0..).for_each(|((pixel, &color), step)| {
                        let weight = (left * (CELL_SIZE as u32 - step) + right * step) / CELL_SIZE as u32;
                        *pixel = hide_glow(*pixel, weight);
                        add_color(
                            pixel,
                            lerp_color_fixed(0, color, if *pixel & !WHITE == VOID_PIXEL { 256 } else { weight }),
                        );
                    }),
                }
            }
        }
    }
}
