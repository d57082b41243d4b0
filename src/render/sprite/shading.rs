//! Draws a sprite through a per-pixel shader, for images that are not lit as the world is.

use super::{Frame, Sprite};
use crate::render::canvas::{Canvas, lerp_color_fixed};
use glam::IVec2;

impl Sprite {
    /// Calls `shader` with each pixel of `canvas` that `frame` covers, and the sprite's scenery color there.
    pub fn shade(
        &self,
        canvas: &mut Canvas,
        frame: &Frame,
        anchor: IVec2,
        is_mirrored: bool,
        mut shader: impl FnMut(&mut u32, u32),
    ) {
        let palette = &self.palettes[0];
        let get_left = |x: i16, length: i32| anchor.x + if is_mirrored { -i32::from(x) - length } else { i32::from(x) };
        let mut indices = &self.indices[frame.first_index as usize..];
        for run in self.get_runs(frame) {
            let (source, length);
            ((source, indices), length) = (indices.split_at(run.length.into()), i32::from(run.length));
            let left = get_left(run.x, length);
            let (first, row) = canvas.clip_span(anchor.y + i32::from(run.y), left, left + length);
            for (pixel, offset) in row.iter_mut().zip((first - left) as usize..) {
                let index = source[if is_mirrored { source.len() - 1 - offset } else { offset }];
                shader(pixel, palette[usize::from(index)]);
            }
        }
        for source in self.get_translucent_pixels(frame) {
            let left = get_left(source.x, 1);
            if let [pixel] = canvas.clip_span(anchor.y + i32::from(source.y), left, left + 1).1 {
                let mut shaded = *pixel;
                shader(&mut shaded, palette[usize::from(source.index)]);
                *pixel = lerp_color_fixed(*pixel, shaded, source.alpha.into());
            }
        }
    }
}
