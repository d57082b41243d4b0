//! Contact sheets: captioned strips of frames in one upscaled image, for visual review.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use glam::IVec2;
use rayon::prelude::*;

use crate::image::{self, Frame};
use crate::library::{Block, Library};
use crate::model::Model;
use crate::{font, output, shading};

const MAX_SHEET_WIDTH: i32 = 1600;
const MARGIN: i32 = 5;
const BACKGROUND_COLOR: [u8; 3] = [56, 58, 72];
const CAPTION_COLOR: [u8; 3] = [150, 160, 180];

pub struct SheetOptions {
    /// Model names, `prefix*` patterns, file stems or directories. Empty selects every model.
    pub names: Vec<String>,
    /// Output pixels per baked pixel.
    pub zoom: u8,
    /// Shows every animation, in this direction only.
    pub facing: Option<usize>,
}

/// Renders the selected models to the PNG file `output_path`: every animation of a single model, or idle frames of
/// several.
pub fn write_contact_sheet(source_directory: &Path, options: &SheetOptions, output_path: &Path) -> Result<()> {
    ensure!((1..=8).contains(&options.zoom), "zoom must be from 1 to 8, got {}", options.zoom);
    ensure!(options.facing.is_none_or(|facing| facing < 8), "facing must be from 0 to 7");
    let library = Library::load(source_directory)?;
    for name in &options.names {
        ensure!(
            library.iter_models().any(|block| matches_name(block, name)),
            "no model, file or directory is named `{name}`"
        );
    }
    let is_selected =
        |block: &&Block| options.names.is_empty() || options.names.iter().any(|name| matches_name(block, name));
    let blocks: Vec<_> = library.iter_models().filter(is_selected).collect();
    let all_animations = blocks.len() == 1 || options.facing.is_some();
    let strips =
        blocks.par_iter().map(|block| render_strips(&Model::build(&library, block)?, all_animations, options.facing));
    let strips: Vec<_> = strips.collect::<Result<Vec<_>>>()?.into_iter().flatten().collect();
    fs::write(output_path, encode_sheet(&strips, i32::from(options.zoom))?)
        .with_context(|| format!("writing {}", output_path.display()))
}

fn matches_name(block: &Block, name: &str) -> bool {
    let directory = block.kind.directory_name();
    let name = name.strip_prefix(directory).and_then(|rest| rest.strip_prefix('/')).unwrap_or(name);
    [directory, &block.name, &block.file_stem].contains(&name)
        || name.strip_suffix('*').is_some_and(|prefix| block.name.starts_with(prefix))
}

/// Frames side by side on a common baseline.
struct Strip {
    caption: String,
    image: Frame,
    colors: Vec<[u8; 3]>,
}

fn render_strips(model: &Model, all_animations: bool, facing: Option<usize>) -> Result<Vec<Strip>> {
    let colors = shading::build_palette(model).colors;
    let mut strips = Vec::new();
    let mut add_strip = |caption, frames: Vec<&Frame>| {
        strips.push(Strip { caption, image: concat_frames(&frames), colors: colors.clone() })
    };
    for (index, sprite) in output::render_sprites(model, |name| all_animations || name == "idle")?.iter().enumerate() {
        for clip in &sprite.clips {
            let is_directional = clip.directions.len() > 1;
            if all_animations && index == 0 {
                let is_shown = |direction: &usize| !is_directional || facing.is_none_or(|facing| facing == *direction);
                for direction in (0..clip.directions.len()).filter(is_shown) {
                    add_strip(
                        format!("{} {} {direction}", sprite.name, clip.name),
                        clip.directions[direction].iter().collect(),
                    );
                }
            } else if clip.name == "idle" {
                let directions: &[usize] = if !is_directional {
                    &[0]
                } else if index == 0 {
                    &[2, 1, 0, 5]
                } else {
                    &[3]
                };
                add_strip(
                    sprite.name.clone(),
                    directions.iter().map(|&direction| &clip.directions[direction][0]).collect(),
                );
            }
        }
    }
    if let Some(image) = output::render_still(model)? {
        add_strip(model.name.clone(), vec![&image.frame]);
    }
    Ok(strips)
}

fn concat_frames(frames: &[&Frame]) -> Frame {
    let top = frames.iter().map(|frame| frame.top_left.y).min().unwrap_or(0);
    let bottom = frames.iter().map(|frame| frame.top_left.y + frame.size.y).max().unwrap_or(0);
    let width = frames.iter().map(|frame| frame.size.x + 2).sum();
    let (mut strip, mut x) = (Frame::blank(IVec2::ZERO, IVec2::new(width, bottom - top)), 0);
    for frame in frames {
        strip.blit(frame, IVec2::new(x, frame.top_left.y - top));
        x += frame.size.x + 2;
    }
    strip
}

/// Lays out `strips` in wrapping rows, scales the result by `zoom` and encodes it as PNG.
fn encode_sheet(strips: &[Strip], zoom: i32) -> Result<Vec<u8>> {
    let image_offset = IVec2::new(0, font::GLYPH_HEIGHT + 2);
    let (mut cursor, mut size) = (IVec2::splat(MARGIN), IVec2::splat(MARGIN));
    let mut pixels = Vec::new();
    for Strip { caption, image, colors } in strips {
        let extent = (image.size + image_offset).max(IVec2::X * caption.len() as i32 * font::GLYPH_ADVANCE) + MARGIN;
        if cursor.x > MARGIN && (cursor.x + extent.x) * zoom > MAX_SHEET_WIDTH {
            cursor = IVec2::new(MARGIN, size.y);
        }
        pixels.extend(font::rasterize_text(caption).map(|position| (cursor + position, CAPTION_COLOR)));
        pixels.extend(
            image
                .iter_opaque_pixels()
                .map(|(position, index)| (cursor + image_offset + position, colors[usize::from(index)])),
        );
        size = size.max(cursor + extent);
        cursor.x += extent.x;
    }
    let mut unscaled = vec![BACKGROUND_COLOR; size.element_product() as usize];
    for (position, color) in pixels {
        unscaled[(position.y * size.x + position.x) as usize] = color;
    }
    let source_indices = (0..size.y * zoom).flat_map(|y| (0..size.x * zoom).map(move |x| y / zoom * size.x + x / zoom));
    let rgba: Vec<u8> =
        source_indices.map(|index| unscaled[index as usize]).flat_map(|[r, g, b]| [r, g, b, 255]).collect();
    image::encode_png(size * zoom, &rgba, None)
}
