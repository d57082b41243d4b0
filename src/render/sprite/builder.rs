//! Encodes an image and its sheet as a `Sprite`, at the scale at which it is drawn.

use super::palette::IndexedImage;
use super::scaling::{SpriteSize, shrink_bitmap, shrink_frames};
use super::{Animation, Frame, Run, Sprite, SpriteStyle, TranslucentPixel};
use crate::content::import::{Glow, SheetAnimation, SheetFrame, SpriteSheet};
use crate::content::{Image, ImageId, Images};
use crate::render::canvas::EMISSIVE;
use crate::ui::Bitmap;
use glam::{IVec2, ivec2};
use std::collections::HashMap;

/// Limits the encoded size of a mod's sheet. Frames past the limit are blank.
pub const MAX_SHEET_PIXELS: usize = 32 << 20;
/// The limit on a pixel's distance from the anchor, on each axis.
const MAX_OFFSET: i32 = 8192;
/// An export or a resize often leaves an opaque pixel slightly below 255.
const MIN_OPAQUE_ALPHA: u8 = 252;
/// The drawn pixels by which a still image extends below its anchor.
const STILL_FOOT_DEPTH: f32 = 4.0;

/// Returns the sprite, and the scale by which its image was enlarged. An unreadable image gives a placeholder.
pub fn load_sprite(images: &Images, id: ImageId, size: SpriteSize) -> (Sprite, f32) {
    let loaded = images.load_sprite(id).inspect_err(|error| log::warn!("{error:#}"));
    let placeholder = || (Image::Direct { width: 1, pixels: Bitmap::placeholder().pixels }, None);
    let (image, sheet, scale) = match loaded.unwrap_or_else(|_| placeholder()) {
        (image, Some(mut sheet)) => {
            let scale = size.choose_sheet_scale(&sheet);
            // Filtering would blend emissive colors with others.
            let can_filter = scale < 1.0 && matches!(sheet.glow, Glow::None);
            match can_filter.then(|| shrink_frames(&image, &mut sheet, scale)).flatten() {
                Some(shrunk) => (shrunk, sheet, 1.0),
                None => (image, sheet, scale),
            }
        }
        (image, None) => prepare_still_image(image, size),
    };
    (encode_sprite(&IndexedImage::new(image), &sheet, scale), scale)
}

/// Returns the image, a sheet of one frame that is mirrored for west, and the scale that remains to be applied.
fn prepare_still_image(mut image: Image, size: SpriteSize) -> (Image, SpriteSheet, f32) {
    let mut scale = size.choose_still_scale(image.get_dimensions().max_element());
    if scale < 1.0 {
        let shrunk_size = (image.get_dimensions().as_vec2() * scale).round().as_ivec2();
        let Bitmap { width, pixels, .. } = shrink_bitmap(&image.into(), shrunk_size);
        (image, scale) = (Image::Direct { width, pixels }, 1.0);
    }
    let size = image.get_dimensions();
    let offset = ivec2(-size.x / 2, (STILL_FOOT_DEPTH / scale).round() as i32 - size.y);
    let frame = SheetFrame { position: IVec2::ZERO, size, offset, duration_ms: 1000, is_mirrored: false };
    let idle = SheetAnimation { directions: vec![vec![frame], vec![frame.mirror()]] };
    let sheet = SpriteSheet {
        height: size.y,
        shadow_radius: size.x / 3,
        glow: Glow::None,
        scale: None,
        extent: size.max_element(),
        is_baked: false,
        animations: [("idle".to_owned(), idle)].into(),
    };
    (image, sheet, scale)
}

fn encode_sprite(image: &IndexedImage, sheet: &SpriteSheet, scale: f32) -> Sprite {
    let is_emissive = image.list_emissive_entries(&sheet.glow);
    let get_entry = |index: usize, min_light: u32| {
        image.palette[index] & 0xff_ffff | if is_emissive[index] { EMISSIVE } else { min_light << 24 }
    };
    let apply_scale = |length: i32| (length as f32 * scale).round() as i32;
    let mut sprite = Sprite {
        height: apply_scale(sheet.height).min(512),
        shadow_radius: apply_scale(sheet.shadow_radius).min(128),
        animations: Vec::new(),
        runs: Vec::new(),
        indices: Vec::new(),
        translucent_pixels: Vec::new(),
        color_count: image.color_count,
        palettes: [SpriteStyle::SCENERY, SpriteStyle::ACTOR]
            .map(|style| std::array::from_fn(|index| get_entry(index, style.min_light))),
    };
    let (mut budget, mut encoded) = (MAX_SHEET_PIXELS, HashMap::<_, _, fnv::FnvBuildHasher>::default());
    for (name, animation) in &sheet.animations {
        let encode_direction = |frames: &Vec<SheetFrame>| {
            let mut end_ms = 0u32;
            let encode = |frame: &SheetFrame| {
                end_ms = end_ms.saturating_add(frame.duration_ms.into());
                let shared = encoded
                    .entry(*frame)
                    .or_insert_with(|| encode_frame(&mut sprite, image, frame, scale, &mut budget));
                Frame { end_ms, ..shared.clone() }
            };
            frames.iter().map(encode).collect()
        };
        let directions = animation.directions.iter().map(encode_direction).collect();
        sprite.animations.push((name.clone(), Animation { directions }));
    }
    sprite.animations.sort_by_key(|(name, _)| (name != "idle", name != "walk"));
    // A shadow would show through a sprite that is mostly translucent.
    if sprite.translucent_pixels.len() > sprite.indices.len() {
        sprite.shadow_radius = 0;
    }
    sprite
}

/// Appends the pixels of `frame` to `sprite`, and subtracts their number from `budget`.
fn encode_frame(
    sprite: &mut Sprite,
    image: &IndexedImage,
    frame: &SheetFrame,
    scale: f32,
    budget: &mut usize,
) -> Frame {
    let to_drawn = |point: IVec2| {
        (point.as_vec2() * scale).round().as_ivec2().clamp(IVec2::splat(-MAX_OFFSET), IVec2::splat(MAX_OFFSET))
    };
    let (min, max) = (to_drawn(frame.offset), to_drawn(frame.offset + frame.size));
    let (first_run, first_index, first_translucent) =
        (sprite.runs.len() as u32, sprite.indices.len() as u32, sprite.translucent_pixels.len() as u32);
    let pixel_count = (max - min).element_product() as usize;
    if (1..=*budget).contains(&pixel_count) {
        *budget -= pixel_count;
        let to_source = |drawn: IVec2| {
            let point = ((drawn.as_vec2() + 0.5) / scale).floor().as_ivec2() - frame.offset;
            frame.to_image_coords(point.clamp(IVec2::ZERO, frame.size - 1)).as_usizevec2()
        };
        let columns: Vec<_> = (min.x..max.x).map(|x| (x as i16, to_source(ivec2(x, min.y)).x)).collect();
        for y in min.y..max.y {
            let (row_start, y) = (to_source(ivec2(min.x, y)).y * image.width, y as i16);
            let mut run = Run { x: 0, y, length: 0 };
            for &(x, column) in &columns {
                let (index, alpha) = image.get_pixel(row_start + column);
                if alpha >= MIN_OPAQUE_ALPHA {
                    sprite.indices.push(index);
                    run = Run { x: x - run.length as i16, y, length: run.length + 1 };
                    continue;
                }
                if run.length > 0 {
                    sprite.runs.push(std::mem::replace(&mut run, Run { x, y, length: 0 }));
                }
                if alpha > 0 {
                    sprite.translucent_pixels.push(TranslucentPixel { x, y, index, alpha });
                }
            }
            sprite.runs.extend((run.length > 0).then_some(run));
        }
    }
    Frame {
        runs: first_run..sprite.runs.len() as u32,
        first_index,
        translucent_pixels: first_translucent..sprite.translucent_pixels.len() as u32,
        end_ms: 0,
        min,
        max,
    }
}
