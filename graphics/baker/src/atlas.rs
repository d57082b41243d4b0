//! Texture atlas packing for a sprite's frames.

use std::cmp::Reverse;
use std::collections::HashMap;

use glam::IVec2;

use crate::image::Frame;

pub struct Atlas<'a> {
    pub image: Frame,
    pub positions: HashMap<&'a Frame, IVec2>,
}

/// Shelf-packs `frames`, tallest first, into a roughly square image. Identical frames are stored once.
pub fn pack_frames<'a>(frames: impl Iterator<Item = &'a Frame>) -> Atlas<'a> {
    // Padding prevents texture bleeding when the game draws at a fractional scale.
    const PADDING: i32 = 1;
    let mut frames: Vec<_> = frames.collect();
    frames.sort_by_key(|frame| Reverse(frame.size.y));
    let area: i64 = frames.iter().map(|frame| i64::from((frame.size + PADDING).element_product())).sum();
    let width = area.isqrt() as i32;

    let mut positions = HashMap::new();
    let (mut cursor, mut size) = (IVec2::ZERO, IVec2::ONE);
    for frame in frames {
        positions.entry(frame).or_insert_with(|| {
            if cursor.x > 0 && cursor.x + frame.size.x > width {
                cursor = IVec2::new(0, size.y + PADDING);
            }
            let position = cursor;
            size = size.max(position + frame.size);
            cursor.x += frame.size.x + PADDING;
            position
        });
    }
    let mut image = Frame::blank(IVec2::ZERO, size);
    for (frame, &position) in &positions {
        image.blit(frame, position);
    }
    Atlas { image, positions }
}
