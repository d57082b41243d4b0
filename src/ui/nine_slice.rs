//! Composes a `Skin` image at a size in window pixels, and recolors its key colors.

use super::{Bitmap, Color, Paint};
use glam::USizeVec2;

/// The value of the strong channels in the middle shade of a key color.
const KEY_LEVEL: f32 = 160.0;
/// The brightness of the face at the top and at the bottom.
const FACE_GRADIENT: [f32; 2] = [1.22, 0.8];

/// Maps each of `length` output pixels to a source pixel along one axis. The outer thirds of `source_length` stay at the
/// ends, cropped if they would overlap, and the middle third repeats about the center.
fn map_slices(length: usize, source_length: usize, pixel_size: f32) -> Vec<usize> {
    let corner = source_length / 3;
    let period = (source_length - 2 * corner) as isize;
    let map_offset = |offset: usize| {
        let edge_distance = ((offset.min(length - 1 - offset) as f32 + 0.5) / pixel_size) as usize;
        match (edge_distance < corner, offset < length / 2) {
            (true, true) => edge_distance,
            (true, false) => source_length - 1 - edge_distance,
            (false, _) => {
                let center_offset = ((offset as f32 + 0.5 - (length / 2) as f32) / pixel_size).floor() as isize;
                corner + (center_offset + period / 2).rem_euclid(period) as usize
            }
        }
    };
    (0..length).map(map_offset).collect()
}

/// Nearest-neighbor scaling along one axis.
fn map_scaled(length: usize, source_length: usize) -> Vec<usize> {
    (0..length).map(|offset| (offset * 2 + 1) * source_length / (length * 2)).collect()
}

/// Cyan takes `paint.face` and green takes `paint.trim`, each shaded as the source pixel is.
fn recolor_pixel(pixel: u32, paint: Paint, face_brightness: f32) -> u32 {
    let [alpha, r, g, b] = pixel.to_be_bytes().map(f32::from);
    let level = g / KEY_LEVEL;
    let color = if r * 2.5 < g.min(b) && b < g * 1.7 && g < b * 1.7 {
        paint.face.scale_brightness(level * face_brightness)
    } else if r.max(b) * 2.5 < g {
        let highlight = Color::from_hex(0xfff4d0).with_opacity(f32::from(paint.trim.alpha()) / 255.0);
        paint.trim.scale_brightness(level).lerp(highlight, r / 160.0)
    } else {
        return pixel;
    };
    color.with_opacity(alpha / 255.0).0
}

/// `pixel_size` is output pixels per source pixel for a nine-slice image, or `None` to scale `source` to `size`.
pub fn compose_skin(source: &Bitmap, size: USizeVec2, pixel_size: Option<f32>, paint: Paint) -> Bitmap {
    let [columns, rows] = [(size.x, source.width), (size.y, source.height)].map(|(length, source_length)| {
        pixel_size.map_or_else(|| map_scaled(length, source_length), |scale| map_slices(length, source_length, scale))
    });
    let mut pixels = Vec::with_capacity(size.x * size.y);
    for (y, &source_y) in rows.iter().enumerate() {
        if y > 0 && rows[y - 1] == source_y {
            pixels.extend_from_within(pixels.len() - size.x..);
            continue;
        }
        let brightness = FACE_GRADIENT[0] + (FACE_GRADIENT[1] - FACE_GRADIENT[0]) * y as f32 / size.y as f32;
        let row: Vec<_> =
            (0..source.width).map(|x| recolor_pixel(source.get(x, source_y), paint, brightness)).collect();
        pixels.extend(columns.iter().map(|&x| row.get(x).copied().unwrap_or(0)));
    }
    Bitmap { width: size.x, height: size.y, pixels }
}

#[cfg(test)]
mod tests {
    use super::{Color, Paint, map_slices, recolor_pixel};

    #[test]
    fn corners_stay_at_the_ends_and_the_middle_repeats() {
        assert_eq!(map_slices(10, 6, 1.0), [0, 1, 2, 3, 2, 3, 2, 3, 4, 5]);
        assert_eq!(map_slices(12, 6, 2.0), [0, 0, 1, 1, 2, 2, 3, 3, 4, 4, 5, 5]);
        assert_eq!(map_slices(2, 6, 1.0), [0, 5]);
        assert_eq!(map_slices(3, 1, 1.5), [0, 0, 0]);
    }

    #[test]
    fn only_the_key_colors_are_recolored() {
        let paint = Paint { face: Color(0x8040_2010), trim: Color::from_hex(0x102040) };
        let pixels = [0xff00_a0a0, 0xff00_5050, 0xff00_a000, 0xffb8_842c, 0];
        let expected = [0x8040_2010, 0x8020_1008, 0xff10_2040, 0xffb8_842c, 0];
        assert_eq!(pixels.map(|pixel| recolor_pixel(pixel, paint, 1.0)), expected);
    }
}
