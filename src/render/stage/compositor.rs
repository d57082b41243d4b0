//! Lights a stage, and adds bloom and a vignette. Light and bloom are computed at a quarter of the resolution.

use super::paint::{GLOWING, UNLIT};
use super::timeline::{LayerState, snap_to_pixel};
use crate::content::StageLight;
use crate::render::canvas::{
    Canvas, FULL_LIGHT, WHITE, add_color, lerp_color, lerp_color_fixed, pack_rgb, scale_color,
};
use crate::ui::Bitmap;
use glam::{IVec2, Vec2, Vec3, ivec2};

/// Image pixels per cell of the light and bloom maps.
const CELL_SIZE: i32 = 4;
const MAX_LIGHT_RADIUS: f32 = 1000.0;
/// Overlapping lights level off before they bleach a sprite.
const MAX_LIGHT: u32 = FULL_LIGHT * 21 / 16;
const BLOOM_STRENGTH: f32 = 0.5;
/// The radius of the box blur, in cells.
const BLOOM_RADIUS: i32 = 2;

#[derive(Default)]
pub struct Compositor {
    /// A channel of `FULL_LIGHT` leaves a color unchanged.
    light_map: Canvas,
}

impl Compositor {
    pub fn reset(&mut self, image: &Canvas, ambient: u32) {
        self.light_map.set_viewport(IVec2::ZERO, image.size / CELL_SIZE + 2);
        self.light_map.pixels.fill(scale_color(ambient, 0.5));
    }

    /// Adds `light` to the light map, and draws its halo and disc on `image`. The light is scaled by
    /// `parallax`, so that a distant sun does not brighten what stands in front of it.
    pub fn add_light(
        &mut self,
        image: &mut Canvas,
        light: &StageLight,
        parallax: f32,
        state: LayerState,
        reduce_flashing: bool,
    ) {
        let seconds = state.animation_seconds + state.phase_seconds;
        let flicker =
            if reduce_flashing { 0.0 } else { light.flicker * (seconds * 11.0).sin() * (seconds * 4.3).sin() };
        let strength = state.opacity * state.power;
        let color = scale_color(pack_rgb(light.color), strength * (1.0 - flicker.abs()));
        let center = (state.position + snap_to_pixel(light.offset.into())).as_vec2();
        let radius = light.radius.clamp(1.0, MAX_LIGHT_RADIUS);
        let cell = (center - image.origin.as_vec2()) / CELL_SIZE as f32 + 0.5;
        self.light_map.draw_glow(cell, radius / CELL_SIZE as f32, scale_color(color, parallax * 0.8));
        if light.halo > 0.0 {
            let ray_count = f32::from(light.rays);
            image.shade_ring(center, 0.0, radius, |pixel, offset, distance| {
                let mut falloff = (1.0 - distance / radius).powi(2);
                if light.rays > 0 {
                    let angle = offset.to_angle();
                    let beam = (angle * ray_count + seconds * 0.3).sin() + (angle * 5.0 - seconds * 0.2).sin() * 0.6;
                    falloff = falloff * falloff * 0.6 + falloff.sqrt() * (beam * 2.0).clamp(0.0, 1.0) * 0.3;
                }
                add_color(pixel, scale_color(color, falloff * light.halo));
            });
        }
        let disc_color = lerp_color(pack_rgb(light.color), WHITE, 0.6) | GLOWING;
        image.shade_ring(center, 0.0, light.disc.clamp(0.0, MAX_LIGHT_RADIUS), |pixel, _, _| {
            *pixel = lerp_color(*pixel, disc_color, strength);
        });
    }

    pub fn resolve(&self, image: &Canvas) -> Bitmap {
        let (size, map_size) = (image.size, self.light_map.size);
        let bloom = compute_bloom(image, map_size);
        let mut pixels = Vec::with_capacity(image.pixels.len());
        for (row, y) in image.pixels.chunks(size.x as usize).zip(0..) {
            let [lights, blooms] = [&self.light_map.pixels, &bloom].map(|map| upsample_row(map, map_size.x, y));
            for (((&pixel, light), bloom), x) in row.iter().zip(lights).zip(blooms).zip(0..) {
                let light_channel =
                    |shift: u32| ((pixel >> shift & 255) * (light >> shift & 255).min(MAX_LIGHT) / FULL_LIGHT).min(255);
                let lit = light_channel(16) << 16 | light_channel(8) << 8 | light_channel(0);
                let mut color = lerp_color_fixed(lit, pixel, (pixel >> 24).min(FULL_LIGHT) * 2);
                add_color(&mut color, bloom);
                let from_center = ivec2(x, y).as_vec2() / size.as_vec2() * 2.0 - Vec2::ONE;
                pixels.push(scale_color(color, 1.0 - 0.11 * from_center.length_squared().powi(2)) | 0xff00_0000);
            }
        }
        Bitmap { width: size.x as usize, height: size.y as usize, pixels }
    }
}

/// The image row `y` of `map`, which is `width` cells wide, with bilinear filtering.
fn upsample_row(map: &[u32], width: i32, y: i32) -> Vec<u32> {
    let get_weight = |offset: i32| (offset * 256 / CELL_SIZE) as u32;
    let (upper, lower) = map[(y / CELL_SIZE * width) as usize..].split_at(width as usize);
    let blend_rows = |(&upper, &lower)| lerp_color_fixed(upper, lower, get_weight(y % CELL_SIZE));
    let cells: Vec<_> = upper.iter().zip(lower).map(blend_rows).collect();
    let expand_cell =
        |&[left, right]: &[u32; 2]| (0..CELL_SIZE).map(move |offset| lerp_color_fixed(left, right, get_weight(offset)));
    cells.array_windows().flat_map(expand_cell).collect()
}

/// The glowing pixels of `image`, downsampled to `map_size` and blurred.
fn compute_bloom(image: &Canvas, map_size: IVec2) -> Vec<u32> {
    let get_index = |cell: IVec2| (cell.y * map_size.x + cell.x) as usize;
    let mut cells = vec![Vec3::ZERO; map_size.element_product() as usize];
    for (&pixel, index) in image.pixels.iter().zip(0..).filter(|&(&pixel, _)| pixel > (UNLIT | WHITE)) {
        let [level, r, g, b] = pixel.to_be_bytes().map(f32::from);
        let cell = (ivec2(index % image.size.x, index / image.size.x) + CELL_SIZE / 2) / CELL_SIZE;
        cells[get_index(cell)] += Vec3::new(r, g, b) * (level / FULL_LIGHT as f32 - 1.0);
    }
    for axis in [IVec2::X, IVec2::Y, IVec2::X, IVec2::Y] {
        let blur_cell = |index: i32| {
            let cell = ivec2(index % map_size.x, index / map_size.x);
            let taps =
                (-BLOOM_RADIUS..=BLOOM_RADIUS).map(|offset| (cell + axis * offset).clamp(IVec2::ZERO, map_size - 1));
            taps.map(|tap| cells[get_index(tap)]).sum::<Vec3>() / (BLOOM_RADIUS * 2 + 1) as f32
        };
        cells = (0..map_size.element_product()).map(blur_cell).collect();
    }
    let scale = BLOOM_STRENGTH / (CELL_SIZE * CELL_SIZE) as f32;
    cells.into_iter().map(|cell| pack_rgb((cell * scale).to_array().map(|channel| channel as u8))).collect()
}
