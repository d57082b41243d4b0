//! Layers that draw objects: pipes, rows of books and heaps of scrap.

use anyhow::Result;

use super::brush::Brush;
use super::canvas::iter_coordinates;
use super::options::LayerOptions;

/// The shade offsets across a cylinder, from its lit side to its dark side.
const CYLINDER_PROFILE: [f32; 6] = [0.0, 3.0, 1.0, 0.0, -1.5, -3.0];

/// Draws a cylinder and its shadow along the longer side of each area.
pub fn draw_pipe(brush: &mut Brush) -> Result<()> {
    for area in brush.areas.clone() {
        let is_horizontal = area.size[0] >= area.size[1];
        let diameter = area.size[usize::from(is_horizontal)];
        for (u, v) in iter_coordinates(area.size) {
            let (x, y, across) = (area.x + u, area.y + v, if is_horizontal { v } else { u });
            brush.paint(x, y, 0, CYLINDER_PROFILE[((2 * across + 1) * 3 / diameter) as usize]);
            if across == diameter - 1 && brush.covers(x, y) {
                brush.add_shade(x + i32::from(!is_horizontal), y + i32::from(is_horizontal), -2.5);
            }
        }
    }
    Ok(())
}

/// Draws book spines of random heights along the bottom of each area.
pub fn draw_books(brush: &mut Brush, options: &LayerOptions) -> Result<()> {
    let missing = options.get_scalar("missing", 0.1)?;
    for (shelf, area) in (0..).zip(brush.areas.clone()) {
        let [length, clearance] = area.size;
        let mut left = 0;
        while left < length {
            let seed = brush.seed.derive_child(shelf).derive_child(left);
            let size =
                [seed.sample_range(0, 2, 4).min(length - left), clearance - seed.sample_range(1, 0, clearance / 3)];
            if seed.sample_unit(2) >= missing {
                let (ramp, label_row) = (brush.pick_ramp(seed.sample_unit(3)), seed.sample_range(4, 1, 3));
                for (u, v) in iter_coordinates(size) {
                    let relief = match (u == size[0] - 1, v == label_row) {
                        (true, _) => -2.5,
                        (false, true) => 3.0,
                        (false, false) => seed.sample_signed(5),
                    };
                    brush.paint(area.x + left + u, area.y + clearance - size[1] + v, ramp, relief);
                }
            }
            left += size[0];
        }
    }
    Ok(())
}

/// Draws overlapping skewed plates, each with a drop shadow.
pub fn draw_heap(brush: &mut Brush, options: &LayerOptions) -> Result<()> {
    let ([count], [min_size, max_size]) = (options.get_lengths("count", [100])?, options.get_lengths("size", [4, 14])?);
    let (variation, [width, height]) = (options.get_scalar("vary", 1.5)?, brush.size());
    for piece in 0..count {
        let seed = brush.seed.derive_child(piece);
        let (left, top) = (seed.sample_range(0, 0, width - 1), seed.sample_range(1, 0, height - 1));
        if !brush.covers(left, top) {
            continue;
        }
        let size = [
            seed.sample_range(2, min_size, max_size).min(width),
            (seed.sample_range(3, min_size, max_size) * 2 / 3).min(height),
        ];
        let (skew, ramp, is_ribbed) =
            (seed.sample_range(4, -2, 2), brush.pick_ramp(seed.sample_unit(5)), seed.sample_unit(6) < 0.3);
        for (u, v) in iter_coordinates(size) {
            let (x, y) = (left + u, top + v + u * skew / 4);
            let relief = match (u, v) {
                (_, 0) => 1.8,
                (0, _) => 0.9,
                _ if v == size[1] - 1 || u == size[0] - 1 || (is_ribbed && u % 3 == 0) => -1.2,
                _ => 0.0,
            };
            brush.paint_unmasked(x, y, ramp, relief + seed.sample_signed(7) * variation);
            if v == size[1] - 1 {
                brush.add_shade(x, y + 1, -2.5);
                brush.add_shade(x, y + 2, -1.0);
            }
        }
    }
    Ok(())
}
