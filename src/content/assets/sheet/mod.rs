//! Sprite sheets. Every supported format is converted to one `SpriteSheet`. See `docs/art.md`.

pub(super) mod aseprite_file;
pub(super) mod aseprite_json;
pub(in crate::content) mod file;
pub(super) mod grid;
pub(super) mod strip_detection;
mod tag_names;
pub(in crate::content) mod tags;

use super::images::Image;
use anyhow::{Result, ensure};
use glam::IVec2;
use std::collections::BTreeMap;

/// The animations that the game plays without a skill naming them.
pub const STANDARD_ANIMATIONS: [&str; 8] = ["idle", "walk", "attack", "cast", "hurt", "die", "block", "spin"];
/// Frames can reference the same region repeatedly, so the image's size does not limit their total area.
const MAX_TOTAL_FRAME_PIXELS: u64 = 256 << 20;

/// The animation frames in an image. Lengths are in the image's pixels.
pub struct SpriteSheet {
    pub height: i32,
    pub shadow_radius: i32,
    pub glow: Glow,
    /// The drawn pixels per image pixel. With `None`, `extent` is fitted to the usual size of the sprite's role.
    pub scale: Option<f32>,
    /// The larger of the figure's width and height. At least 1.
    pub extent: i32,
    /// Whether the sheet lists its frames as the baker does. Such a sprite is not enlarged for an elite.
    pub is_baked: bool,
    /// Never empty.
    pub animations: BTreeMap<String, SheetAnimation>,
}

/// The emissive pixels of a sheet.
pub enum Glow {
    None,
    PaletteIndices(Vec<u8>),
    /// One element for each pixel of the image.
    Mask(Vec<bool>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct SheetAnimation {
    /// The frames of each direction, evenly spaced clockwise from east. No list is empty.
    pub directions: Vec<Vec<SheetFrame>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SheetFrame {
    /// The top left corner in the image.
    pub position: IVec2,
    pub size: IVec2,
    /// From the ground anchor to the top left corner as drawn.
    pub offset: IVec2,
    /// At least 1.
    pub duration_ms: u16,
    /// Whether the region is flipped horizontally when drawn.
    pub is_mirrored: bool,
}

impl SheetFrame {
    /// The frame reflected about its anchor.
    pub fn mirror(mut self) -> Self {
        self.offset.x = -self.offset.x - self.size.x;
        Self { is_mirrored: !self.is_mirrored, ..self }
    }

    /// The image coordinates of the drawn pixel `point`, which is relative to the frame's top left corner.
    pub fn to_image_coords(&self, point: IVec2) -> IVec2 {
        self.position + if self.is_mirrored { point.with_x(self.size.x - 1 - point.x) } else { point }
    }

    /// Shrinks the frame to the bounding box of its visible pixels. The size of a blank frame becomes zero.
    fn trim(self, image: &Image) -> Self {
        let (mut min, mut max) = (self.size, IVec2::ZERO);
        for y in 0..self.size.y {
            let is_visible = |x: &i32| image.get_pixel(self.position + IVec2::new(*x, y)) >> 24 > 0;
            if let Some(left) = (0..self.size.x).find(is_visible) {
                let right = (left..self.size.x).rfind(is_visible).unwrap_or(left);
                (min, max) = (min.min(IVec2::new(left, y)), max.max(IVec2::new(right, y) + 1));
            }
        }
        let min = min.min(max);
        Self { position: self.position + min, size: max - min, offset: self.offset + min, ..self }
    }

    fn is_blank(&self) -> bool {
        self.size.min_element() == 0
    }
}

impl SpriteSheet {
    pub fn iter_frames(&self) -> impl Iterator<Item = &SheetFrame> {
        self.animations.values().flat_map(|animation| animation.directions.iter().flatten())
    }
}

/// Fails if one of `frames` is outside `image`, or if their total area exceeds the limit.
fn validate_frames<'a>(frames: impl IntoIterator<Item = &'a SheetFrame>, image: &Image) -> Result<()> {
    let (bounds, mut pixel_count) = (image.get_dimensions(), 0);
    for SheetFrame { position, size, .. } in frames {
        ensure!(
            position.min(*size).min_element() >= 0 && (position + size).cmple(bounds).all(),
            "the {}x{} frame at {},{} lies outside the {}x{} image",
            size.x,
            size.y,
            position.x,
            position.y,
            bounds.x,
            bounds.y
        );
        pixel_count += size.max(IVec2::ONE).element_product() as u64;
        ensure!(
            pixel_count <= MAX_TOTAL_FRAME_PIXELS,
            "its frames exceed the limit of {MAX_TOTAL_FRAME_PIXELS} pixels in total"
        );
    }
    Ok(())
}
