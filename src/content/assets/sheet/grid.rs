//! Cuts an image into a grid of frames.

use super::SheetFrame;
use super::file::{AnimationEntry, SheetFile};
use super::tag_names::parse_tag_name;
use super::tags::{Tag, TaggedFrames};
use crate::content::import::{Image, is_comment_key};
use anyhow::{Context, Result, ensure};
use glam::{IVec2, ivec2};

const MAX_CELLS: i32 = 1 << 16;

/// Without a `frame_size`, the image is one cell. `warnings` receives messages that do not name the file.
pub fn read_grid(file: &SheetFile, image: &Image, warnings: &mut Vec<String>) -> Result<TaggedFrames> {
    ensure!(
        file.frame_size.is_some() || file.animations.is_empty(),
        "it has \"animations\" but no \"frame_size\"; add the size of one frame, such as \"frame_size\": [16, 16]"
    );
    let (bounds, margin, spacing) = (image.get_dimensions(), i32::from(file.margin), i32::from(file.spacing));
    let size = file.frame_size.map_or(bounds, |size| size.0);
    let pitch = size + spacing;
    let counts = (bounds - margin + spacing) / pitch;
    let description = format!("{}x{} cells in the {}x{} image", size.x, size.y, bounds.x, bounds.y);
    ensure!(counts.min_element() > 0, "frame_size: there is no room for {description}");
    ensure!(counts.element_product() <= MAX_CELLS, "frame_size: {description} exceed the limit of {MAX_CELLS} cells");
    let remainder = bounds - (margin + counts * pitch - spacing);
    if remainder.max_element() > margin + spacing {
        warnings.push(format!(
            "frame_size: {description} leave {} columns and {} rows of pixels unused; check \"frame_size\", \"margin\" \
             and \"spacing\"",
            remainder.x, remainder.y
        ));
    }
    let get_cell = |index: i32| SheetFrame {
        position: margin + ivec2(index % counts.x, index / counts.x) * pitch,
        size,
        offset: IVec2::ZERO,
        duration_ms: 1,
        is_mirrored: false,
    };
    let mut grid = TaggedFrames::new((0..counts.element_product()).map(get_cell).collect(), size, image)?;

    let default_entry = AnimationEntry { row: (file.directions.len() > 1).then_some(0), ..Default::default() };
    let mut entries: Vec<_> = file.animations.iter().map(|(name, entry)| (name.as_str(), entry)).collect();
    entries.retain(|(name, _)| !is_comment_key(name));
    if entries.is_empty() {
        entries.push(("idle", &default_entry));
    }
    for (name, entry) in entries {
        let tags = list_tags(file, name, entry, &grid.frames, counts.x as usize);
        grid.tags.extend(tags.with_context(|| format!("animations.{name}"))?);
    }
    Ok(grid)
}

/// One tag for each direction of `entry`.
fn list_tags(
    file: &SheetFile,
    name: &str,
    entry: &AnimationEntry,
    cells: &[SheetFrame],
    column_count: usize,
) -> Result<Vec<Tag>> {
    let row_count = cells.len() / column_count;
    let (start, length) = match entry.row.map(usize::from) {
        Some(row) => {
            ensure!(row < row_count, "row: expected a row from 0 to {}, found {row}", row_count - 1);
            (row * column_count, column_count)
        }
        None => (0, cells.len()),
    };
    let (from, to) = (entry.from.map_or(0, usize::from), entry.to.map_or(length - 1, usize::from));
    ensure!(from <= to && to < length, "expected \"from\" and \"to\" in order, within 0 to {}", length - 1);
    let (first, last) = (start + from, start + to);
    let mut directions: Vec<_> = file.directions.iter().copied().map(Some).collect();
    if directions.len() <= 1 || parse_tag_name(name).1.is_some() {
        directions = vec![None];
    }
    // Each further direction has the same columns in the rows below.
    let stride = (last / column_count - first / column_count + 1) * column_count;
    ensure!(
        last + (directions.len() - 1) * stride < cells.len(),
        "its {} directions extend below the last of the {row_count} rows",
        directions.len()
    );
    let create_tag = |(index, direction)| {
        let (first, last) = (first + index * stride, last + index * stride);
        let last_visible = (first..=last).rfind(|&cell: &usize| entry.to.is_some() || !cells[cell].is_blank());
        let frames = first..=last_visible.context("all of its cells are blank; rows and cells are counted from 0")?;
        Ok(Tag {
            name: name.into(),
            frames,
            playback: entry.playback,
            direction,
            frame_ms: Some(file.get_frame_ms(entry)),
        })
    };
    directions.into_iter().enumerate().map(create_tag).collect()
}
