//! Shades the blocks of a layout as stone, steel or wood: joints, bevels, wear and rivets.

use anyhow::Result;

use super::block_layouts::BlockLayout;
use super::brush::Brush;
use super::canvas::{WrappingGrid, iter_coordinates};
use super::noise::CrackPattern;
use super::options::LayerOptions;

/// The maximum distance in pixels that is scanned for a block's edge.
const MAX_SCAN_DISTANCE: i32 = 48;
/// The shade offsets across one rib of corrugated sheet.
const RIB_PROFILE: [f32; 4] = [1.0, 0.3, -1.0, -0.3];

/// The number of pixels of the same block on each side of a pixel.
#[derive(Clone, Copy)]
struct Margins {
    left: i32,
    right: i32,
    up: i32,
    down: i32,
}

impl Margins {
    fn from_layout(layout: &BlockLayout, x: i32, y: i32) -> Self {
        let block = layout.get(x, y);
        let run_length = |dx: i32, dy: i32| {
            (1..=MAX_SCAN_DISTANCE).take_while(|n| layout.get(x + dx * n, y + dy * n) == block).count() as i32
        };
        Self { left: run_length(-1, 0), right: run_length(1, 0), up: run_length(0, -1), down: run_length(0, 1) }
    }

    /// Returns the horizontal and vertical distances to the nearest joint. A block's last column and row are its
    /// joints.
    fn get_joint_distances(self) -> (i32, i32) {
        (self.right.min(self.left + 1), self.down.min(self.up + 1))
    }

    /// Returns a gradient from 1 at the upper left of the block to -1 at its lower right.
    fn get_slope(self) -> f32 {
        let gradient = |near: i32, far: i32| (far - near) as f32 / (far + near + 1) as f32;
        gradient(self.up, self.down) * 0.7 + gradient(self.left, self.right) * 0.3
    }

    /// Returns the shade offset of a rivet: a highlight, with a shadow on the pixel below.
    fn get_rivet_shade(self) -> f32 {
        match (self.left == 3 || self.right == 4, self.up, self.down) {
            (true, 3, _) | (true, _, 5) => 1.0,
            (true, 4, _) | (true, _, 4) => -1.0,
            _ => 0.0,
        }
    }
}

pub fn draw_blocks(layout: &BlockLayout, brush: &mut Brush, options: &LayerOptions) -> Result<()> {
    let (joint, bevel, variation) =
        (options.get_scalar("joint", 3.0)?, options.get_scalar("bevel", 1.0)?, options.get_scalar("vary", 0.6)?);
    let (round, chips, dome) =
        (options.get_scalar("round", 0.0)?, options.get_scalar("chips", 0.0)?, options.get_scalar("dome", 0.0)?);
    let (mottle, grain, ribs) =
        (options.get_scalar("mottle", 0.0)?, options.get_scalar("grain", 0.0)?, options.get_scalar("ribs", 0.0)?);
    let (rivets, cracked) = (options.get_scalar("rivets", 0.0)?, options.get_scalar("cracked", 0.0)?);
    let (missing, inset, alternate) =
        (options.get_scalar("missing", 0.0)?, options.get_scalar("inset", 0.0)?, options.get_flag("alternate")?);

    let (wear, mottle_noise) = (brush.create_lattice(10, [4.0; 2]), brush.create_lattice(11, [14.0, 11.0]));
    let (horizontal_grain, vertical_grain) =
        (brush.create_lattice(12, [18.0, 1.0]), brush.create_lattice(12, [1.0, 18.0]));
    let cracks = CrackPattern::new(brush.seed.derive_child(13), layout.size, 22.0);
    let margins = WrappingGrid::from_fn(layout.size, |x, y| Margins::from_layout(layout, x, y));
    let joints = WrappingGrid::from_fn(layout.size, |x, y| {
        let ((distance_x, distance_y), wear_amount) =
            (margins.get(x, y).get_joint_distances(), wear.sample_noise(x, y));
        distance_x.min(distance_y) == 0
            || ((distance_x + distance_y) as f32) < 2.0 + round * (1.0 + wear_amount * 0.6)
            || (distance_x.min(distance_y) == 1 && wear_amount > 1.0 - chips)
    });

    for (x, y) in iter_coordinates(layout.size) {
        let (block, margin) = (layout.get(x, y), margins.get(x, y));
        let seed = brush.seed.derive_child(14).derive_child(block);
        if seed.sample_unit(0) < missing {
            continue;
        }
        let ramp = if alternate { block as usize % 2 } else { brush.pick_ramp(seed.sample_unit(1)) };
        if joints.get(x, y) {
            brush.paint(x, y, ramp, -joint);
            continue;
        }
        let edges = [(0, -1, 1.0), (-1, 0, 0.6), (0, 1, -0.8), (1, 0, -0.5)];
        let edge = edges.iter().find(|(dx, dy, _)| joints.get(x + dx, y + dy)).map_or(0.0, |edge| edge.2);
        // Offset the noise per block, so that no pattern continues across a joint.
        let (u, v) = (x + seed.sample_range(2, 0, 255), y + seed.sample_range(3, 0, 255));
        let is_horizontal = margin.left + margin.right >= margin.up + margin.down;
        let mut relief = seed.sample_signed(4) * variation
            + edge * bevel * (1.0 + wear.sample_noise(u, v) * 0.4)
            + margin.get_slope() * dome
            + mottle_noise.sample_fractal_noise(u, v) * mottle
            + if is_horizontal { horizontal_grain } else { vertical_grain }.sample_noise(u, v) * grain
            + RIB_PROFILE[if seed.sample_unit(5) < 0.8 { x } else { y } as usize % RIB_PROFILE.len()] * ribs
            + margin.get_rivet_shade() * rivets;
        let (distance_x, distance_y) = margin.get_joint_distances();
        if distance_x.min(distance_y) == inset as i32 {
            relief -= joint / 2.0;
        }
        if seed.sample_unit(6) < cracked && cracks.contains(u, v) {
            relief -= joint * 0.65;
        }
        brush.paint(x, y, ramp, relief);
    }
    Ok(())
}
