//! The shadows that props and figures cast away from the light: their silhouettes, laid on the floor.

use super::canvas::{Canvas, WHITE, lerp_color_fixed};
use super::lighting::LightMap;
use super::sprite::{Frame, Sprite};
use glam::{IVec2, Mat2, Vec2, ivec2, vec2};

/// The slope of the light map, per pixel, at which a shadow is darkest, and the one below which none is drawn.
const FULL_GRADIENT: f32 = 0.0022;
const MIN_GRADIENT: f32 = 0.0004;
const MAX_OPACITY: f32 = 0.6;
const SHADOW_COLOR: u32 = 0x06_0414;
/// Taller or wider sprites cast none: their base is too large for one ground point.
const MAX_SPRITE_SIZE: IVec2 = ivec2(60, 160);

#[derive(Default)]
pub struct ShadowCaster {
    /// The silhouette being drawn, row by row.
    mask: Vec<bool>,
}

impl ShadowCaster {
    /// `strength` is from 0 to 1.
    pub fn draw(
        &mut self,
        canvas: &mut Canvas,
        lights: &LightMap,
        sprite: &Sprite,
        frame: &Frame,
        anchor: IVec2,
        strength: f32,
    ) {
        let (min, max) = frame.get_bounds();
        // The part below the ground point is not upright.
        let size = max.min(ivec2(max.x, 0)) - min;
        let (direction, gradient) = (-lights.measure_gradient(anchor)).normalize_and_length();
        if gradient < MIN_GRADIENT || size.min_element() < 4 || size.cmpgt(MAX_SPRITE_SIZE).any() {
            return;
        }
        self.mask.clear();
        self.mask.resize(size.element_product() as usize, false);
        for (y, columns) in sprite.iter_spans(frame, -min).take_while(|(y, _)| *y < size.y) {
            self.mask[(y * size.x + columns.start) as usize..(y * size.x + columns.end) as usize].fill(true);
        }
        // From a sprite's pixel to the floor, which the camera foreshortens.
        let projection =
            Mat2::from_diagonal(vec2(1.0, 0.7)) * Mat2::from_cols(direction.perp() * 0.85, -direction * 0.95);
        let corners =
            [IVec2::ZERO, IVec2::X, IVec2::Y, IVec2::ONE].map(|corner| projection * (min + corner * size).as_vec2());
        let [first, last] = [Vec2::min, Vec2::max].map(|select| corners.into_iter().fold(corners[0], select));
        let opacity = strength * MAX_OPACITY * 256.0 * ((gradient - MIN_GRADIENT) / FULL_GRADIENT).min(1.0);
        let (inverse, extent) = (projection.inverse(), size.as_vec2());
        for y in first.y as i32..=last.y as i32 {
            let (left, row) = canvas.clip_span(anchor.y + y, anchor.x + first.x as i32, anchor.x + last.x as i32 + 1);
            let mut texel = inverse * ivec2(left - anchor.x, y).as_vec2() - min.as_vec2();
            for pixel in row {
                let is_inside = texel.min_element() >= 0.0 && texel.cmplt(extent).all();
                // The void and emissive pixels have a light level, and take no shadow.
                if is_inside && self.mask[(texel.y as i32 * size.x + texel.x as i32) as usize] && *pixel <= WHITE {
                    *pixel =
                        lerp_color_fixed(*pixel, SHADOW_COLOR, (opacity * (0.4 + 0.6 * texel.y / extent.y)) as u32);
                }
                texel += inverse.x_axis;
            }
        }
    }
}

/// Darkens the floor around the rows of a sprite that are near the ground, which anchors it there.
pub fn draw_contact_shadow(canvas: &mut Canvas, sprite: &Sprite, frame: &Frame, anchor: IVec2) {
    const OFFSET: IVec2 = ivec2(2, 3);
    const BASE_HEIGHT: i32 = 7;
    let (min, max) = frame.get_bounds();
    if !canvas.is_in_view(anchor.as_vec2(), (max - min).max_element() as f32) {
        return;
    }
    // Each row of the base, from its first opaque pixel to its last.
    let spans: Vec<_> =
        sprite.iter_spans(frame, anchor + OFFSET).filter(|(y, _)| *y >= anchor.y - BASE_HEIGHT).collect();
    for row in spans.chunk_by(|a, b| a.0 == b.0) {
        let (y, left, right) = (row[0].0, row[0].1.start - 3, row[row.len() - 1].1.end + 2);
        let floor_pixels = canvas.clip_span(y, left, right).1.iter_mut().filter(|pixel| **pixel <= WHITE);
        floor_pixels.for_each(|pixel| *pixel = lerp_color_fixed(*pixel, SHADOW_COLOR, 110));
    }
}
