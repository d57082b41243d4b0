//! Rasterizes font glyphs and gamepad button glyphs. `advance` is `Font::advance` in pixels.

use super::rasterizer::AnchoredBitmap;
use super::typography::get_font_unit_size;
use super::{Bitmap, Color};
use crate::content::{FontFace, Typeface};
use ab_glyph_rasterizer::{Rasterizer, point};
use glam::{IVec2, Vec2, ivec2, vec2};
use harfrust::GlyphId;
use harfrust::font::glyph::outline::PathElement;
use std::rc::Rc;

/// A glyph that extends more advances than this from its origin is damaged, and is not drawn.
const MAX_GLYPH_EXTENT: f32 = 20.0;

/// Rasterizes a gamepad button glyph: a disc, or a capsule for a two-character `label`. It is anchored like a text
/// glyph.
pub fn rasterize_button_glyph(label: &str, advance: i32, color: Color) -> AnchoredBitmap {
    let face = FontFace::get_built_in(Typeface::Terminal, true);
    let (count, label_advance) = (label.chars().count() as i32, (advance * 7 / 8).max(2));
    let (size, radius) = (ivec2((count + 1) * advance, 2 * advance), advance as f32);
    let mut bitmap = Bitmap::from_fn(size.x as usize, size.y as usize, |x, y| {
        let position = Vec2::new(x as f32, y as f32) + 0.5;
        let depth = radius - position.distance(Vec2::new(position.x.clamp(radius, size.x as f32 - radius), radius));
        let border = (1.0 + radius / 8.0 - depth).clamp(0.0, 1.0);
        Color::BLACK.lerp(color, 0.14 + 0.8 * border).with_opacity(depth + 0.5).0
    });
    for (column, character) in (0..).zip(label.chars()) {
        let glyph = face.find_glyph(character).unwrap_or_default();
        let (mask, _) = rasterize_glyph(face, glyph, label_advance as f32, 0.0, false, color);
        let center = ivec2(size.x + (2 * column + 1 - count) * label_advance, size.y);
        let offset = ((center - ivec2(mask.width as i32, mask.height as i32)) / 2).max(IVec2::ZERO).as_usizevec2();
        bitmap = Bitmap::from_fn(bitmap.width, bitmap.height, |x, y| {
            let coverage = Color(mask.get(x.wrapping_sub(offset.x), y.wrapping_sub(offset.y))).alpha();
            Color(bitmap.get(x, y)).lerp(color, f32::from(coverage) / 255.0).0
        });
    }
    (Rc::new(bitmap), ivec2(0, -advance * 8 / 5))
}

/// The result is anchored on the baseline, `x_offset` pixels left of the glyph's origin.
pub fn rasterize_glyph(
    face: &FontFace,
    glyph: GlyphId,
    advance: f32,
    x_offset: f32,
    outlined: bool,
    color: Color,
) -> AnchoredBitmap {
    let scale = (f64::from(advance) * get_font_unit_size(face)) as f32;
    let curves = to_curves(&face.load_outline(glyph), |x, y| vec2(x * scale + x_offset, -y * scale));
    let points = || curves.iter().flatten().copied();
    let Some((min, max)) = (points().reduce(Vec2::min).zip(points().reduce(Vec2::max)))
        .map(|(min, max)| (min.floor(), max.ceil()))
        .filter(|(min, max)| max.max(-*min).max_element() <= MAX_GLYPH_EXTENT * advance)
    else {
        return (Rc::new(Bitmap::from_fn(1, 1, |_, _| 0)), IVec2::ZERO);
    };
    let size = (max - min).as_usizevec2().max(glam::USizeVec2::ONE);
    let mut rasterizer = Rasterizer::new(size.x, size.y);
    for curve in &curves {
        match curve.iter().map(|&vertex| point(vertex.x - min.x, vertex.y - min.y)).collect::<Vec<_>>()[..] {
            [from, to] => rasterizer.draw_line(from, to),
            [from, control, to] => rasterizer.draw_quad(from, control, to),
            [from, first, second, to] => rasterizer.draw_cubic(from, first, second, to),
            _ => {}
        }
    }
    let outline_width = if outlined { 1 + advance as usize / 14 } else { 0 };
    let mut mask = Bitmap::from_fn(size.x + 2 * outline_width, size.y + 2 * outline_width, |_, _| 0);
    // Gamma-adjust the coverage: light text on a dark background otherwise looks thin.
    let gamma = if face.typeface == Some(Typeface::Terminal) { 0.65 } else { 0.85 };
    rasterizer.for_each_pixel_2d(|x, y, coverage| {
        mask.pixels[(y as usize + outline_width) * mask.width + x as usize + outline_width] =
            (coverage.clamp(0.0, 1.0).powf(gamma) * 255.0) as u32;
    });
    let bitmap = Bitmap::from_fn(mask.width, mask.height, |x, y| {
        let neighborhood = |n: usize| n.saturating_sub(outline_width)..=n + outline_width;
        let alpha = neighborhood(y)
            .flat_map(|y| neighborhood(x).map(move |x| (x, y)))
            .map(|(x, y)| mask.get(x, y))
            .max()
            .unwrap_or(0);
        let alpha = if outlined { (alpha * 3 / 2).min(255) } else { alpha };
        let color = match face.typeface {
            // Lit from above, like the metal of the frames.
            Some(Typeface::Display) => {
                color.scale_brightness(0.84 - 0.25 * (min.y + y as f32 - outline_width as f32) / advance)
            }
            _ => color,
        };
        let color = Color::BLACK.lerp(color, mask.get(x, y) as f32 / alpha.max(1) as f32);
        alpha << 24 | color.0 & 0xff_ffff
    });
    (Rc::new(bitmap), min.as_ivec2() - outline_width as i32)
}

/// Converts `path` to Bézier curves of two to four points.
fn to_curves(path: &[PathElement], transform: impl Fn(f32, f32) -> Vec2) -> Vec<Vec<Vec2>> {
    let (mut curves, mut contour_start, mut current) = (Vec::new(), Vec2::ZERO, Vec2::ZERO);
    for &element in path {
        let curve = match element {
            PathElement::MoveTo { x, y } => {
                contour_start = transform(x, y);
                current = contour_start;
                continue;
            }
            PathElement::LineTo { x, y } => vec![current, transform(x, y)],
            PathElement::QuadTo { cx0, cy0, x, y } => vec![current, transform(cx0, cy0), transform(x, y)],
            PathElement::CurveTo { cx0, cy0, cx1, cy1, x, y } => {
                vec![current, transform(cx0, cy0), transform(cx1, cy1), transform(x, y)]
            }
            PathElement::Close => vec![current, contour_start],
        };
        current = curve[curve.len() - 1];
        curves.push(curve);
    }
    curves
}
