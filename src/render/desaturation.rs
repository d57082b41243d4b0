//! Drains the color from the world after the hero's death.

use super::canvas::{Canvas, lerp_color_fixed};

/// The time from the death until no color is left.
const DRAIN_SECONDS: f32 = 1.6;
/// The width of the front between gray and color, as a fraction of the distance to a corner.
const FRONT_WIDTH: f32 = 0.5;

/// Turns `canvas` to a cold gray, from its corners inward. `seconds` is the time since the death.
pub fn drain_color(canvas: &mut Canvas, seconds: f32) {
    let (origin, half_size) = (canvas.origin.as_vec2(), canvas.size.as_vec2() / 2.0);
    let front = 1.0 - seconds / DRAIN_SECONDS * (1.0 + FRONT_WIDTH);
    canvas.shade_box(origin, origin + half_size * 2.0, |pixel, position| {
        let distance = position.distance(origin + half_size) / half_size.length();
        let [level, r, g, b] = pixel.to_be_bytes().map(u32::from);
        let gray = ((r * 3 + g * 5 + b * 2) as f32 * (0.1 - 0.07 * distance)) as u32;
        let drained = level << 24 | (gray * 7 / 8) << 16 | (gray * 15 / 16) << 8 | gray;
        *pixel = lerp_color_fixed(*pixel, drained, (((distance - front) / FRONT_WIDTH * 256.0) as u32).min(256));
    });
}
