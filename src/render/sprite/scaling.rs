//! Chooses the scale of a sprite, and shrinks images. Enlarging is nearest-neighbor, as frames are encoded.

use super::builder::MAX_SHEET_PIXELS;
use crate::content::Image;
use crate::content::import::{SheetFrame, SpriteSheet};
use crate::ui::Bitmap;
use glam::{IVec2, Vec2, ivec2};
use std::collections::HashMap;

const ELITE_SCALE: f32 = 1.3;
/// The limit on the size in pixels to which a figure is enlarged.
const MAX_EXTENT: f32 = 512.0;
const MIN_STILL_EXTENT: f32 = 8.0;

/// The requested size of a sprite.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct SpriteSize {
    nominal_pixels: u16,
    scale_percent: u16,
    is_elite: bool,
}

impl SpriteSize {
    /// `nominal_size` is the usual size in pixels of a sprite in this role.
    pub fn new(nominal_size: f32) -> Self {
        Self::for_creature(nominal_size, 1.0, false)
    }

    pub fn for_creature(nominal_size: f32, scale_factor: f32, is_elite: bool) -> Self {
        let scale_percent = ((scale_factor * 100.0 + 0.5) as u16).max(10);
        Self { nominal_pixels: nominal_size as u16, scale_percent, is_elite }
    }

    fn get_multiplier(self, enlarges_elite: bool) -> f32 {
        f32::from(self.scale_percent) / 100.0 * if self.is_elite && enlarges_elite { ELITE_SCALE } else { 1.0 }
    }

    pub(super) fn choose_sheet_scale(self, sheet: &SpriteSheet) -> f32 {
        let extent = sheet.extent as f32;
        // Pixel art stays uniform only at a whole scale, which matters more than an exact fit.
        let fit = match f32::from(self.nominal_pixels) / extent {
            fit @ ..0.7 => fit,
            fit => fit.round(),
        };
        let scale = snap_to_integer(sheet.scale.unwrap_or(fit) * self.get_multiplier(!sheet.is_baked), 0.04);
        scale.min((MAX_EXTENT / extent).max(1.0))
    }

    /// `extent` is the larger side of the image.
    pub(super) fn choose_still_scale(self, extent: i32) -> f32 {
        let extent = extent as f32;
        let fit = match f32::from(self.nominal_pixels) / extent {
            fit @ ..1.0 => fit,
            fit => snap_to_integer(fit, 0.15),
        };
        snap_to_integer(fit * self.get_multiplier(true), 0.04).clamp(MIN_STILL_EXTENT / extent, MAX_EXTENT / extent)
    }
}

/// Rounds `scale` if that changes it by at most the fraction `tolerance`.
fn snap_to_integer(scale: f32, tolerance: f32) -> f32 {
    if (scale.round() - scale).abs() <= scale * tolerance { scale.round() } else { scale }
}

/// Resizes `bitmap` with a box filter. If it has no translucent pixel, neither has the result.
pub(super) fn shrink_bitmap(bitmap: &Bitmap, size: IVec2) -> Bitmap {
    let mut shrunk = bitmap.resize(size.x as usize, size.y as usize);
    if bitmap.pixels.iter().all(|pixel| matches!(pixel >> 24, 0 | 255)) {
        shrunk.pixels.iter_mut().for_each(|pixel| *pixel = if *pixel >> 24 >= 128 { *pixel | 255 << 24 } else { 0 });
    }
    shrunk
}

/// Applies `scale`, which is below 1, to the frames of `sheet`, and returns an image of them in one column. Returns
/// `None` and changes nothing if that image would exceed `MAX_SHEET_PIXELS`.
pub(super) fn shrink_frames(image: &Image, sheet: &mut SpriteSheet, scale: f32) -> Option<Image> {
    // Every frame is aligned to the same grid of output pixels, so that the animation does not jitter.
    let get_bounds = |frame: &SheetFrame| {
        let min = (frame.offset.as_vec2() * scale).floor().as_ivec2();
        (min, (((frame.offset + frame.size).as_vec2() * scale).ceil().as_ivec2() - min).max(IVec2::ONE))
    };
    let width = sheet.iter_frames().map(|frame| get_bounds(frame).1.x as usize).max()?;
    if width * sheet.iter_frames().map(|frame| get_bounds(frame).1.y as usize).sum::<usize>() > MAX_SHEET_PIXELS {
        return None;
    }
    let (mut pixels, mut rows) = (Vec::new(), HashMap::new());
    for frame in sheet.animations.values_mut().flat_map(|animation| animation.directions.iter_mut().flatten()) {
        let (offset, size) = get_bounds(frame);
        let top = *rows.entry(*frame).or_insert_with(|| {
            let to_source = |point: IVec2| (point.as_vec2() / Vec2::splat(scale)).round().as_ivec2();
            let (origin, top) = (to_source(offset), pixels.len() / width);
            let source_size = (to_source(offset + size) - origin).as_usizevec2();
            let source = Bitmap::from_fn(source_size.x, source_size.y, |x, y| {
                let point = origin + ivec2(x as i32, y as i32) - frame.offset;
                let is_inside = point.min_element() >= 0 && point.cmplt(frame.size).all();
                if is_inside { image.get_pixel(frame.to_image_coords(point)) } else { 0 }
            });
            let shrunk = shrink_bitmap(&source, size);
            pixels.extend(Bitmap::from_fn(width, shrunk.height, |x, y| shrunk.get(x, y)).pixels);
            top as i32
        });
        *frame = SheetFrame { position: ivec2(0, top), size, offset, is_mirrored: false, ..*frame };
    }
    sheet.height = (sheet.height as f32 * scale).round() as i32;
    sheet.shadow_radius = (sheet.shadow_radius as f32 * scale).round() as i32;
    Some(Image::Direct { width, pixels })
}
