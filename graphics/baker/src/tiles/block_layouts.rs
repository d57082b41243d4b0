//! Block layouts (tessellations): each assigns every pixel the ID of its block.

use anyhow::{Result, ensure};

use super::brush::Brush;
use super::canvas::{WrappingGrid, iter_coordinates};
use super::options::LayerOptions;

pub type BlockLayout = WrappingGrid<i32>;

/// Returns `length / unit`, or an error if `unit` does not divide `length`.
fn count_repeats(length: i32, unit: i32) -> Result<i32> {
    ensure!(length % unit == 0, "pattern size {unit} does not divide {length}, which would leave a seam");
    Ok(length / unit)
}

/// Rows of blocks with staggered joints: bricks, planks, sheets. The `upright` option transposes the layout.
pub fn build_masonry(brush: &Brush, options: &LayerOptions) -> Result<BlockLayout> {
    let is_upright = options.get_flag("upright")?;
    let transpose = |[a, b]: [i32; 2]| if is_upright { [b, a] } else { [a, b] };
    let ([length, row_height], image_size) =
        (transpose(options.get_lengths("size", [16, 8])?), transpose(brush.size()));
    let irregularity = options.get_scalar("uneven", 0.0)?.clamp(0.0, 1.0);
    let count = count_repeats(image_size[0], length)?;
    count_repeats(image_size[1], row_height)?;
    Ok(WrappingGrid::from_fn(brush.size(), |x, y| {
        let [along, across] = transpose([x, y]);
        let row = across / row_height;
        let seed = brush.seed.derive_child(row);
        let along = along + row % 2 * length / 2 + (seed.sample_unit(-1) * irregularity * length as f32) as i32;
        let start =
            |block: i32| block * length + (seed.sample_unit(block % count) * irregularity * 0.7 * length as f32) as i32;
        let block = along / length;
        row * count + (block - i32::from(along < start(block))).rem_euclid(count)
    }))
}

/// Packed rectangles of mixed sizes, each `min_span` to `max_span` units per side, not aligned in rows.
pub fn build_flagstones(brush: &Brush, options: &LayerOptions) -> Result<BlockLayout> {
    let unit = options.get_lengths("size", [16, 16])?;
    let [min_span, max_span] = options.get_lengths("span", [1, 3])?;
    let units = [count_repeats(brush.size()[0], unit[0])?, count_repeats(brush.size()[1], unit[1])?];
    let mut block_ids = WrappingGrid::from_fn(units, |_, _| None);
    // Placing blocks in shuffled order avoids a straight joint along the image's edge.
    let mut starts: Vec<_> = (0..).zip(iter_coordinates(units)).collect();
    starts.sort_by(|a, b| brush.seed.sample_unit(a.0).total_cmp(&brush.seed.sample_unit(b.0)));
    for (block, (column, row)) in starts {
        let seed = brush.seed.derive_child(block);
        let target_span = [0, 1].map(|axis| seed.sample_range(axis as i32, min_span, max_span).clamp(1, units[axis]));
        let mut span = [0, 0];
        for (axis, side) in (1..=max_span).flat_map(|side| [(0, side), (1, side)]) {
            let mut grown = span.map(|side: i32| side.max(1));
            grown[axis] = side.min(target_span[axis]);
            if iter_coordinates(grown).all(|(i, j)| block_ids.get(column + i, row + j).is_none()) {
                span = grown;
            }
        }
        iter_coordinates(span).for_each(|(i, j)| *block_ids.get_mut(column + i, row + j) = Some(block));
    }
    Ok(WrappingGrid::from_fn(brush.size(), |x, y| block_ids.get(x / unit[0], y / unit[1]).unwrap_or_default()))
}

/// Voronoi cells: cobbles, dried mud, rock.
pub fn build_voronoi(brush: &Brush, options: &LayerOptions) -> Result<BlockLayout> {
    let lattice = brush.create_lattice(0, options.get("size")?.unwrap_or([12.0; 2]));
    let (irregularity, warp_amount) = (options.get_scalar("uneven", 0.7)?, options.get_scalar("wander", 0.0)?);
    let warp_noise = brush.create_lattice(1, [9.0; 2]);
    Ok(WrappingGrid::from_fn(brush.size(), |x, y| {
        let (dx, dy) =
            (warp_noise.sample_noise(x, y) * warp_amount, warp_noise.sample_noise(x + 31, y + 13) * warp_amount);
        lattice.find_voronoi_cell(x as f32 + dx, y as f32 + dy, irregularity)
    }))
}

/// A grid whose even and odd block IDs form a checkerboard.
pub fn build_grid(brush: &Brush, options: &LayerOptions) -> Result<BlockLayout> {
    let [width, height] = options.get_lengths("size", [32, 32])?;
    let columns = count_repeats(brush.size()[0], width)?;
    count_repeats(brush.size()[1], height)?;
    Ok(WrappingGrid::from_fn(brush.size(), |x, y| {
        (y / height * columns + x / width) * 2 + (x / width + y / height) % 2
    }))
}

/// A checkerboard rotated by 45 degrees.
pub fn build_diamonds(brush: &Brush, options: &LayerOptions) -> Result<BlockLayout> {
    let [size] = options.get_lengths("size", [32])?;
    let [columns, rows] = [count_repeats(brush.size()[0], size)? * 2, count_repeats(brush.size()[1], size)? * 2];
    Ok(WrappingGrid::from_fn(brush.size(), |x, y| {
        let (rising, falling) = ((x + y).div_euclid(size), (x - y).div_euclid(size));
        let (column, row) = ((rising + falling).rem_euclid(columns), (rising - falling).rem_euclid(rows));
        (row * columns + column) * 2 + row % 2
    }))
}

/// Parquet: horizontal boards have even IDs and vertical boards odd IDs.
pub fn build_herringbone(brush: &Brush, options: &LayerOptions) -> Result<BlockLayout> {
    let [length, width] = options.get_lengths("size", [32, 8])?;
    let ratio = count_repeats(length, width)?;
    let [columns, rows] = [count_repeats(brush.size()[0], length * 2)?, count_repeats(brush.size()[1], length * 2)?]
        .map(|n| n * ratio * 2);
    Ok(WrappingGrid::from_fn(brush.size(), |x, y| {
        let (column, row) = (x / width, y / width);
        let step = (column - row).rem_euclid(ratio * 2);
        let (column, row) = if step < ratio { (column - step, row) } else { (column, row + step - ratio) };
        (row.rem_euclid(rows) * columns + column.rem_euclid(columns)) * 2 + i32::from(step >= ratio)
    }))
}
