//! Renders a rubber stamp: text in a double border, tilted and unevenly inked.

use crate::render::{sample_noise, sample_white_noise};
use crate::scenes::Game;
use crate::ui::{Bitmap, Color, Focus, Font, Framebuffer, Rect, UiBuilder, UiRasterizer};
use glam::{IVec2, Vec2, ivec2, vec2};

/// The size of the stamp before it is tilted, and of the image that contains it after, in UI units.
const FACE_SIZE: Vec2 = vec2(250.0, 56.0);
pub const STAMP_SIZE: Vec2 = vec2(260.0, 96.0);
const TILT_DEGREES: f32 = 8.0;

/// The result has `pixels_per_unit` pixels for each unit of `STAMP_SIZE`.
pub fn render_stamp(game: &Game, text: &str, ink: Color, pixels_per_unit: f32) -> Bitmap {
    let mut ui: UiBuilder<()> = game.create_ui(Vec2::ZERO, Focus::default(), 0.0);
    let face = Rect::new(0.0, 0.0, FACE_SIZE.x, FACE_SIZE.y).inset(1.0);
    ui.draw_border(face, 4.0, Color::WHITE);
    ui.draw_border(face.inset(7.0), 1.5, Color::WHITE);
    let (label, font) = (face.inset_xy(13.0, 8.0), Font::TITLE.centered().with_color(Color::WHITE));
    let fit = (label.w / ui.shaper.measure_width(text, font)).min(1.0);
    ui.draw_label(label, text, Font { advance: (font.advance * fit).floor().max(1.0), ..font });
    let mask_size = (FACE_SIZE * pixels_per_unit).ceil().as_ivec2();
    let (width, height) = (mask_size.x as usize, mask_size.y as usize);
    let mut mask = Bitmap::from_fn(width, height, |_, _| 0);
    let mut target = Framebuffer { pixels: &mut mask.pixels, pitch: width, size: mask_size };
    UiRasterizer::default().draw(&game.content.images, &ui.commands, pixels_per_unit, &mut target);

    let (size, rotation) = ((STAMP_SIZE * pixels_per_unit).round(), Vec2::from_angle(TILT_DEGREES.to_radians()));
    Bitmap::from_fn(size.x as usize, size.y as usize, |x, y| {
        let point = vec2(x as f32, y as f32);
        let source = rotation.rotate(point - size / 2.0) + mask_size.as_vec2() / 2.0;
        let sample_mask = |offset: IVec2| {
            let texel = source.floor().as_ivec2() + offset;
            let weight = (Vec2::ONE - (source - texel.as_vec2()).abs()).element_product();
            // A negative coordinate wraps to an index that is out of bounds.
            weight * (mask.get(texel.x as usize, texel.y as usize) & 255) as f32 / 255.0
        };
        let coverage: f32 = [ivec2(0, 0), ivec2(1, 0), ivec2(0, 1), ivec2(1, 1)].map(sample_mask).iter().sum();
        let pressure = sample_noise(point / pixels_per_unit * 0.6);
        let is_dry = sample_white_noise((point / pixels_per_unit).as_ivec2(), 0) > pressure + 0.55;
        ink.with_opacity(coverage * if is_dry { 0.2 } else { 0.65 + pressure * 0.5 }).0
    })
}
