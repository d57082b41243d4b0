//! A seven-segment display.

use super::paint::Paint;
use crate::content::Counter;
use crate::render::canvas::{Canvas, EMISSIVE, pack_rgb};
use glam::{IVec2, ivec2};

const DIGIT_COUNT: i32 = 12;
/// The `[x, y, width, height]` of each segment, in strokes: clockwise from the top, and then the middle.
const SEGMENTS: [[i32; 4]; 7] =
    [[0, 0, 4, 1], [3, 0, 1, 4], [3, 3, 1, 4], [0, 6, 4, 1], [0, 3, 1, 4], [0, 0, 1, 4], [0, 3, 4, 1]];
/// For each digit, the bit mask of its `SEGMENTS`.
const DIGIT_MASKS: [u8; 10] = [0x3f, 0x06, 0x5b, 0x4f, 0x66, 0x6d, 0x7d, 0x07, 0x7f, 0x6f];
/// In strokes. Each group of three digits is followed by one more.
const DIGIT_PITCH: i32 = 5;

/// `seconds` is the time for which `counter` has been running.
pub fn draw(canvas: &mut Canvas, counter: &Counter, center: IVec2, seconds: f32, paint: Paint) {
    let (color, stroke) = (pack_rgb(counter.color) | EMISSIVE, i32::from(counter.stroke.max(1)));
    let mut value = counter.value.saturating_add_signed((counter.rate * f64::from(seconds)) as i64);
    let size = ivec2(DIGIT_COUNT * DIGIT_PITCH + DIGIT_COUNT / 3 - 2, 7);
    for index in (0..DIGIT_COUNT).rev() {
        let corner = center - size * stroke / 2 + ivec2((index * DIGIT_PITCH + index / 3) * stroke, 0);
        let mask = DIGIT_MASKS[(value % 10) as usize];
        for (bit, [x, y, width, height]) in SEGMENTS.into_iter().enumerate() {
            let paint = paint.with_opacity(if mask >> bit & 1 == 1 { 1.0 } else { 0.08 });
            let (top_left, size) = (corner + ivec2(x, y) * stroke, ivec2(width, height) * stroke);
            canvas.shade_rect(top_left, size, |pixel| paint.blend(pixel, color));
        }
        value /= 10;
    }
}
