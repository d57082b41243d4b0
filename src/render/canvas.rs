//! The framebuffer that the world is rendered into, addressed in world pixels, and its drawing primitives.
//!
//! A pixel is `0xLLRRGGBB`. `LL` is its minimum light level, which keeps actors visible in the dark and lamps emissive.

use crate::content::Rgb;
use glam::{IVec2, Vec2, ivec2, vec2};
use std::ops::Range;

pub const TILE_SIZE: i32 = 32;
/// The light level that leaves a color unchanged.
pub const FULL_LIGHT: u32 = 128;
pub const EMISSIVE: u32 = FULL_LIGHT << 24;
/// A light level that shines in the dark without bloom, which would wash out a large area.
pub const GLOW: u32 = 120 << 24;
/// Marks a pixel outside the level, where the backdrop shows. It is black, with a light level that nothing else has.
pub const VOID_PIXEL: u32 = 1 << 24;
pub const WHITE: u32 = 0xff_ffff;

pub fn to_pixels(tiles: Vec2) -> Vec2 {
    tiles * TILE_SIZE as f32
}

/// Returns the world pixel that contains the position `tiles`.
pub fn to_pixel_coords(tiles: Vec2) -> IVec2 {
    crate::sim::spatial::world_to_tile(to_pixels(tiles))
}

pub fn pack_rgb([r, g, b]: Rgb) -> u32 {
    u32::from_be_bytes([0, r, g, b])
}

/// Interpolates from `under` to `over`. `fraction` is fixed-point, from 0 to 256.
#[inline]
pub fn lerp_color_fixed(under: u32, over: u32, fraction: u32) -> u32 {
    let blend_channels = |shift: u32| {
        ((under >> shift & 0xff_00ff) * (256 - fraction) + (over >> shift & 0xff_00ff) * fraction) & 0xff00_ff00
    };
    blend_channels(0) >> 8 | blend_channels(8)
}

#[inline]
pub fn lerp_color(under: u32, over: u32, fraction: f32) -> u32 {
    lerp_color_fixed(under, over, ((fraction * 256.0) as u32).min(256))
}

#[inline]
pub fn scale_color(color: u32, fraction: f32) -> u32 {
    lerp_color(0, color, fraction)
}

#[inline]
pub fn add_color(pixel: &mut u32, color_to_add: u32) {
    let (under, over) = (pixel.to_le_bytes(), color_to_add.to_le_bytes());
    *pixel = u32::from_le_bytes(std::array::from_fn(|channel| under[channel].saturating_add(over[channel])));
}

#[derive(Default)]
pub struct Canvas {
    pub size: IVec2,
    /// The world pixel at the top left.
    pub origin: IVec2,
    pub pixels: Vec<u32>,
}

impl Canvas {
    pub fn set_viewport(&mut self, origin: IVec2, size: IVec2) {
        (self.origin, self.size) = (origin, size);
        self.pixels.resize((size.x * size.y) as usize, 0);
    }

    /// Whether `position` is on the canvas or within `margin` pixels of it.
    pub fn is_in_view(&self, position: Vec2, margin: f32) -> bool {
        let local = position - self.origin.as_vec2();
        local.min_element() > -margin && (local - self.size.as_vec2()).max_element() < margin
    }

    /// Clips the span `left..right` of row `y` to the canvas. Returns its first x coordinate and its pixels.
    #[inline]
    pub fn clip_span(&mut self, y: i32, left: i32, right: i32) -> (i32, &mut [u32]) {
        let y = y.saturating_sub(self.origin.y);
        let (from, to) = (
            left.max(self.origin.x) - self.origin.x,
            right.min(self.origin.x + self.size.x).saturating_sub(self.origin.x),
        );
        if y < 0 || y >= self.size.y || from >= to {
            return (left, &mut []);
        }
        (from + self.origin.x, &mut self.pixels[(y * self.size.x + from) as usize..(y * self.size.x + to) as usize])
    }

    /// Calls `draw`, and then blends back the pixels of `spans`, each of which is a row and its columns, with `opacity`.
    pub fn draw_behind(&mut self, spans: &[(i32, Range<i32>)], opacity: f32, draw: impl FnOnce(&mut Self)) {
        let mut saved = Vec::new();
        spans.iter().for_each(|(y, columns)| saved.extend_from_slice(self.clip_span(*y, columns.start, columns.end).1));
        draw(self);
        let mut saved = saved.into_iter();
        for (y, columns) in spans {
            let row = self.clip_span(*y, columns.start, columns.end).1;
            row.iter_mut().zip(&mut saved).for_each(|(pixel, original)| *pixel = lerp_color(*pixel, original, opacity));
        }
    }

    fn clip_rows(&self, top: f32, bottom: f32) -> Range<i32> {
        (top.floor() as i32).max(self.origin.y)..(bottom.ceil() as i32).min(self.origin.y + self.size.y)
    }

    #[inline]
    pub fn shade_rect(&mut self, top_left: IVec2, size: IVec2, mut shader: impl FnMut(&mut u32)) {
        for y in top_left.y..top_left.y + size.y {
            self.clip_span(y, top_left.x, top_left.x + size.x).1.iter_mut().for_each(&mut shader);
        }
    }

    /// Calls `shader` with each pixel between `min` and `max`, and that pixel's position.
    #[inline]
    pub fn shade_box(&mut self, min: Vec2, max: Vec2, mut shader: impl FnMut(&mut u32, Vec2)) {
        for y in self.clip_rows(min.y, max.y) {
            let (left, row) = self.clip_span(y, min.x.floor() as i32, max.x.ceil() as i32);
            (left..).zip(row).for_each(|(x, pixel)| shader(pixel, ivec2(x, y).as_vec2() + 0.5));
        }
    }

    /// Calls `shader` with each pixel between the radii `inner` and `outer`, its offset from `center`, and its
    /// distance.
    #[inline]
    pub fn shade_ring(&mut self, center: Vec2, inner: f32, outer: f32, mut shader: impl FnMut(&mut u32, Vec2, f32)) {
        let inner = inner.max(0.0);
        for y in self.clip_rows(center.y - outer, center.y + outer) {
            let dy = y as f32 + 0.5 - center.y;
            let half_width = |radius: f32| (radius * radius - dy * dy).max(0.0).sqrt();
            let edge = |dx: f32| (center.x + dx).round() as i32;
            for (from, to) in [(-half_width(outer), -half_width(inner)), (half_width(inner), half_width(outer))] {
                let (left, row) = self.clip_span(y, edge(from), edge(to));
                for (x, pixel) in (left..).zip(row) {
                    let offset = vec2(x as f32 + 0.5 - center.x, dy);
                    shader(pixel, offset, offset.length());
                }
            }
        }
    }

    #[inline]
    pub fn shade_ellipse(&mut self, center: IVec2, radii: IVec2, mut shader: impl FnMut(&mut u32)) {
        for dy in -radii.y..radii.y {
            let fraction = (dy as f32 + 0.5) / radii.y as f32;
            let half_width = (radii.x as f32 * (1.0 - fraction * fraction).sqrt() + 0.5) as i32;
            self.clip_span(center.y + dy, center.x - half_width, center.x + half_width)
                .1
                .iter_mut()
                .for_each(&mut shader);
        }
    }

    pub fn shade_line(&mut self, from: Vec2, to: Vec2, width: i32, mut shader: impl FnMut(&mut u32)) {
        let line = to - from;
        let steps = (line.abs().max_element().ceil() as i32).clamp(1, 4096);
        // The brush extends along the minor axis, so no pixel is shaded twice.
        let brush = if line.x.abs() > line.y.abs() { ivec2(1, width) } else { ivec2(width, 1) };
        for step in 0..steps {
            let position = (from + line * (step as f32 / steps as f32)).floor().as_ivec2();
            self.shade_rect(position - brush / 2, brush, &mut shader);
        }
    }

    /// Draws an additive radial glow with quadratic falloff.
    pub fn draw_glow(&mut self, center: Vec2, radius: f32, color: u32) {
        self.shade_ring(center, 0.0, radius, |pixel, _, distance| {
            add_color(pixel, scale_color(color, (1.0 - distance / radius).powi(2)));
        });
    }
}
