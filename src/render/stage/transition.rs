//! Transitions between two images.

use super::timeline::ease_in_out;
use crate::content::Transition;
use crate::render::canvas::lerp_color;
use crate::render::noise::get_dither_threshold;
use crate::ui::{Bitmap, Color};
use glam::{Vec2, ivec2};

const DURATION_SECONDS: f32 = 0.9;
/// The width of the dithered edge of a wipe or an iris, as a fraction of its travel.
const EDGE_WIDTH: f32 = 0.12;

/// Blends `previous` into `image`, `seconds` after `transition` began. `previous` is black if it is `None` or of
/// another size.
pub fn apply_transition(
    image: &mut Bitmap,
    previous: Option<&Bitmap>,
    transition: Transition,
    seconds: f32,
    reduce_flashing: bool,
) {
    if seconds >= DURATION_SECONDS {
        return;
    }
    let (progress, width, height) = (ease_in_out(seconds / DURATION_SECONDS), image.width, image.height);
    let previous = previous.filter(|previous| (previous.width, previous.height) == (width, height));
    let half_size = Vec2::new(width as f32, height as f32) / 2.0;
    for (index, pixel) in image.pixels.iter_mut().enumerate() {
        let point = ivec2((index % width) as i32, (index / width) as i32);
        let (old, new) = (previous.map_or(Color::BLACK.0, |previous| previous.pixels[index]), *pixel);
        let reveal_at = |distance: f32| {
            if distance + get_dither_threshold(point) * EDGE_WIDTH < progress * (1.0 + EDGE_WIDTH) { new } else { old }
        };
        *pixel = match transition {
            Transition::Cut => new,
            Transition::Dissolve => lerp_color(old, new, progress),
            Transition::Flash if !reduce_flashing => lerp_color(Color::WHITE.0, new, progress),
            Transition::Fade | Transition::Flash if progress < 0.5 => lerp_color(old, Color::BLACK.0, progress * 2.0),
            Transition::Fade | Transition::Flash => lerp_color(Color::BLACK.0, new, progress * 2.0 - 1.0),
            Transition::Iris => reveal_at(point.as_vec2().distance(half_size) / half_size.length()),
            Transition::Wipe => reveal_at(point.x as f32 / width as f32),
        };
    }
}
