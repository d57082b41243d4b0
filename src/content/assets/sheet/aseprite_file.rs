//! Decodes an `.aseprite` file: flattens the visible layers of each frame into one image.

use super::SheetFrame;
use super::file::Playback;
use super::tags::{Tag, TaggedFrames};
use crate::content::assets::images::MAX_IMAGE_SIDE;
use crate::content::import::Image;
use anyhow::{Context, Result, anyhow, ensure};
use aseprite_loader::binary::blend_mode::BlendMode;
use aseprite_loader::binary::chunk::Chunk;
use aseprite_loader::binary::chunks::cel::CelContent;
use aseprite_loader::binary::chunks::layer::{LayerChunk, LayerFlags, LayerType};
use aseprite_loader::binary::chunks::tags::AnimationDirection;
use aseprite_loader::binary::raw_file::parse_raw_file;
use aseprite_loader::loader::{AsepriteFile, LayerSelection};
use glam::{IVec2, usizevec2};
use std::panic;

pub const EXTENSIONS: [&str; 2] = ["aseprite", "ase"];
const MAX_FRAMES: usize = 4096;
const MAX_LAYERS: usize = 256;
/// Applies to the flattened frames, and separately to the cels.
const MAX_PIXELS: usize = 64 << 20;
/// The crate's `LayerFlags::REFERENCE` has the wrong value.
const REFERENCE_LAYER_FLAG: u16 = 64;
const DAMAGED_MESSAGE: &str = "it is not a readable Aseprite file; save it again, or export it as a sprite sheet";

/// The frames are laid out in rows, in order.
pub fn decode_aseprite(bytes: &[u8]) -> Result<(Image, TaggedFrames)> {
    validate_structure(bytes)?;
    // The crate panics on some malformed input that `validate_structure` may not cover.
    panic::catch_unwind(|| flatten_frames(bytes)).unwrap_or_else(|_| Err(anyhow!(DAMAGED_MESSAGE)))
}

/// Checks the limits and the supported features before any pixel is allocated.
fn validate_structure(bytes: &[u8]) -> Result<()> {
    let file = parse_raw_file(bytes).ok().context(DAMAGED_MESSAGE)?;
    ensure!(file.frames.len() <= MAX_FRAMES, "it exceeds the limit of {MAX_FRAMES} frames");
    let bytes_per_pixel = file.header.color_depth.pixel_size().context(DAMAGED_MESSAGE)?;
    let mut layer_count = 0;
    for chunk in file.frames.iter().flat_map(|frame| &frame.chunks) {
        match chunk {
            Chunk::Layer(layer) => {
                ensure!(
                    layer.layer_type != LayerType::Tilemap,
                    "the layer \"{}\" is a tilemap, which is not supported; convert it to a normal layer",
                    layer.name
                );
                let is_known = !matches!(layer.layer_type, LayerType::Unknown(_))
                    && !matches!(layer.blend_mode, BlendMode::Unknown(_));
                ensure!(is_known, DAMAGED_MESSAGE);
                layer_count += 1;
                ensure!(layer_count <= MAX_LAYERS, "it exceeds the limit of {MAX_LAYERS} layers");
            }
            Chunk::Cel(cel) => {
                ensure!(usize::from(cel.layer_index) < layer_count, DAMAGED_MESSAGE);
                if let CelContent::Image(image) = &cel.content {
                    let byte_count = usize::from(image.width) * usize::from(image.height) * bytes_per_pixel;
                    ensure!(image.compressed || image.data.len() == byte_count, DAMAGED_MESSAGE);
                }
            }
            _ => {}
        }
    }
    Ok(())
}

fn flatten_frames(bytes: &[u8]) -> Result<(Image, TaggedFrames)> {
    let mut file = AsepriteFile::load(bytes).ok().context(DAMAGED_MESSAGE)?;
    let (size, frame_count) = (usizevec2(file.size().0.into(), file.size().1.into()), file.frames.len());
    ensure!(size.min_element() > 0, DAMAGED_MESSAGE);
    let opacities = list_layer_opacities(&file.file.layers);
    file.frames.iter_mut().for_each(|frame| frame.cels.retain(|cel| opacities[cel.layer_index] > 0));
    let column_count = (MAX_IMAGE_SIDE as usize / size.x).clamp(1, frame_count);
    let bounds = size * usizevec2(column_count, frame_count.div_ceil(column_count));
    let cel_sizes = file.frames.iter().flat_map(|frame| &frame.cels).map(|cel| cel.size);
    let cel_pixels: usize = cel_sizes.map(|(width, height)| usize::from(width) * usize::from(height)).sum();
    ensure!(
        bounds.max_element() <= MAX_IMAGE_SIDE as usize && cel_pixels <= MAX_PIXELS,
        "its frames exceed the limit of {MAX_IMAGE_SIDE}x{MAX_IMAGE_SIDE} pixels in total"
    );

    let (mut pixels, mut rgba) = (vec![0; bounds.element_product()], vec![0; size.element_product() * 4]);
    let mut frames = Vec::new();
    for index in 0..frame_count {
        rgba.fill(0);
        render_frame(&mut file, index, &opacities, &mut rgba).context(DAMAGED_MESSAGE)?;
        let position = size * usizevec2(index % column_count, index / column_count);
        for (y, row) in rgba.as_chunks().0.chunks(size.x).enumerate() {
            let targets = &mut pixels[(position.y + y) * bounds.x + position.x..];
            targets.iter_mut().zip(row).for_each(|(pixel, &[r, g, b, a])| *pixel = u32::from_be_bytes([a, r, g, b]));
        }
        frames.push(SheetFrame {
            position: position.as_ivec2(),
            size: size.as_ivec2(),
            offset: IVec2::ZERO,
            duration_ms: file.frames[index].duration.max(1),
            is_mirrored: false,
        });
    }
    let tags = file.tags.iter().map(|tag| Tag {
        name: tag.name.clone(),
        frames: usize::from(*tag.range.start())..=usize::from(*tag.range.end()),
        playback: match tag.direction {
            AnimationDirection::Forward | AnimationDirection::Unknown(_) => Playback::Forward,
            AnimationDirection::Reverse => Playback::Reverse,
            AnimationDirection::PingPong => Playback::Pingpong,
            AnimationDirection::PingPongReverse => Playback::PingpongReverse,
        },
        direction: None,
        frame_ms: None,
    });
    let image = Image::Direct { width: bounds.x, pixels };
    let frames = TaggedFrames { tags: tags.collect(), ..TaggedFrames::new(frames, size.as_ivec2(), &image)? };
    Ok((image, frames))
}

/// The opacity of each layer. It is 0 for a reference layer, a hidden layer, and a layer in a hidden group.
fn list_layer_opacities(layers: &[LayerChunk]) -> Vec<u8> {
    let mut ancestor_visibility = Vec::new();
    let get_opacity = |layer: &LayerChunk| {
        ancestor_visibility.truncate(layer.child_level.into());
        let is_visible = ancestor_visibility.last().copied().unwrap_or(true)
            && layer.flags.contains(LayerFlags::VISIBLE)
            && layer.flags.bits() & REFERENCE_LAYER_FLAG == 0;
        ancestor_visibility.push(is_visible);
        if is_visible { layer.opacity } else { 0 }
    };
    layers.iter().map(get_opacity).collect()
}

/// The crate ignores the opacity and z-index of a cel, so this applies them to its layers and cel order first.
fn render_frame(file: &mut AsepriteFile, index: usize, opacities: &[u8], rgba: &mut [u8]) -> Option<()> {
    let chunks = &file.file.frames[index].cels;
    for (layer_index, chunk) in chunks.iter().enumerate() {
        let cel_opacity = chunk.as_ref().map_or(0, |chunk| u16::from(chunk.opacity));
        file.layers[layer_index].opacity = (u16::from(opacities[layer_index]) * cel_opacity / 255) as u8;
    }
    file.frames[index].cels.sort_by_key(|cel| {
        let z_index = chunks[cel.layer_index].as_ref().map_or(0, |chunk| isize::from(chunk.z_index));
        (cel.layer_index as isize + z_index, z_index)
    });
    // `AsepriteFile::render_frame` panics on a cel that cannot be decompressed.
    for cel in &file.frames[index].cels {
        file.load_image(cel.image_index, &mut vec![0; usize::from(cel.size.0) * usize::from(cel.size.1) * 4]).ok()?;
    }
    file.render_frame(index, rgba, &LayerSelection::All).ok()
}
