//! The shape of the walls in one chunk, pixel by pixel: their faces, their rims, and the shadow that they cast.
//!
//! A wall is raised within its own footprint, so it never hides floor, and a thin one stays low.

use super::{CHUNK_SIZE, CHUNK_TILES, iter_offsets};
use crate::content::WallOutline;
use crate::render::canvas::TILE_SIZE;
use crate::render::noise::sample_white_noise;
use crate::sim::spatial::Bevel;
use glam::{IVec2, Vec3, ivec2};
use std::iter::zip;

pub const WALL_HEIGHT: u8 = 54;
pub const RIM_WIDTH: u8 = 15;
pub const OUTER_FACE_HEIGHT: u8 = 30;
/// The least of a thin wall's top that shows above its face.
const MIN_TOP_DEPTH: usize = 8;
/// The tiles around the chunk that can affect it: to the top left, and to the bottom right.
const MARGINS: [IVec2; 2] = [ivec2(1, 4), ivec2(1, 3)];
const WIDTH: usize = ((CHUNK_TILES + MARGINS[0].x + MARGINS[1].x) * TILE_SIZE) as usize;
const HEIGHT: usize = ((CHUNK_TILES + MARGINS[0].y + MARGINS[1].y) * TILE_SIZE) as usize;
/// The distance transform's cost of a step along an axis. A diagonal step costs one more.
const STEP_COST: u8 = 3;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Surface {
    Floor,
    /// `height` counts from 0 at the floor. `slope` is from -4, where the face turns east, to 4, where it turns west.
    Face {
        height: u8,
        slope: i8,
    },
    Top,
    /// The outside of a wall, `depth` pixels below its rim.
    OuterFace {
        depth: u8,
    },
    Void,
}

pub struct Relief {
    pub chunk: IVec2,
    /// Column by column.
    surfaces: Vec<Surface>,
    /// In units of `STEP_COST`: on a top, to its inner edge. On a floor, to the nearest wall.
    distances: Vec<u8>,
}

fn index_of(local: IVec2) -> usize {
    local.x as usize * HEIGHT + local.y as usize
}

/// `distance`, or that of a step of `cost` from a neighbor at `source`. A neighbor of another kind is at distance 0.
#[inline]
fn relax_distance(distance: u8, source: u8, is_same_kind: bool, cost: u8) -> u8 {
    distance.min(if is_same_kind { source } else { 0 }.saturating_add(cost))
}

impl Relief {
    pub fn new(chunk: IVec2, outline: WallOutline, is_wall: impl Fn(IVec2) -> bool) -> Self {
        let (first_tile, tile_count) = (chunk * CHUNK_TILES - MARGINS[0], MARGINS[0] + MARGINS[1] + CHUNK_TILES);
        let (surfaces, distances) = (vec![Surface::Top; WIDTH * HEIGHT], vec![u8::MAX; WIDTH * HEIGHT]);
        let mut relief = Self { chunk, surfaces, distances };
        for offset in iter_offsets(tile_count).filter(|&offset| !is_wall(first_tile + offset)) {
            for x in 0..TILE_SIZE {
                relief.surfaces[index_of(offset * TILE_SIZE + ivec2(x, 0))..][..TILE_SIZE as usize]
                    .fill(Surface::Floor);
            }
        }
        for offset in iter_offsets(tile_count) {
            if outline == WallOutline::Curved {
                relief.round_tile(&is_wall, first_tile + offset, offset * TILE_SIZE);
            } else if offset.min_element() > 0
                && let Some(bevel) = Bevel::find(&is_wall, first_tile + offset)
            {
                relief.cut_bevel(bevel, offset * TILE_SIZE);
            }
        }
        relief.raise_faces();
        relief.compute_distances();
        relief.cut_void();
        relief
    }

    /// `vertex` is in local pixels.
    fn cut_bevel(&mut self, bevel: Bevel, vertex: IVec2) {
        const LEG: i32 = TILE_SIZE / 2;
        // Pixels that the diagonal passes through are wall on both sides, so that consecutive bevels line up.
        let (surface, leg) = if bevel.is_convex { (Surface::Floor, LEG - 1) } else { (Surface::Top, LEG) };
        for offset in iter_offsets(IVec2::splat(leg)).filter(|offset| offset.element_sum() < leg) {
            self.surfaces[index_of(vertex + offset * bevel.direction + bevel.direction.min(IVec2::ZERO))] = surface;
        }
    }

    /// Replaces the outline in `tile` with a contour of a smooth field, which stays within a few pixels of the bevels
    /// that collide. `top_left` is in local pixels.
    fn round_tile(&mut self, is_wall: &impl Fn(IVec2) -> bool, tile: IVec2, top_left: IVec2) {
        let walls = [-1, 0, 1].map(|x| [-1, 0, 1].map(|y| is_wall(tile + ivec2(x, y))));
        if walls.as_flattened().iter().all(|&is_wall| is_wall == walls[1][1]) {
            return;
        }
        // The jitter keeps long runs from being straight.
        let values = [0, 1, 2].map(|x| {
            Vec3::from([0, 1, 2].map(|y| {
                f32::from(walls[x][y]) + (sample_white_noise(tile + ivec2(x as i32, y as i32) - 1, 7) - 0.5) * 0.3
            }))
        });
        // A quadratic B-spline, mixed with linear interpolation so that a lone tile keeps most of its size.
        let weights: [Vec3; TILE_SIZE as usize] = std::array::from_fn(|pixel| {
            let offset = (pixel as f32 + 0.5) / TILE_SIZE as f32 - 0.5;
            let spline = Vec3::new((0.5 - offset).powi(2) / 2.0, 0.75 - offset * offset, (0.5 + offset).powi(2) / 2.0);
            spline.lerp(Vec3::new(-offset.min(0.0), 1.0 - offset.abs(), offset.max(0.0)), 0.25)
        });
        for (x_weights, x) in weights.iter().zip(0..) {
            let column = values[0] * x_weights.x + values[1] * x_weights.y + values[2] * x_weights.z;
            for (surface, &y_weights) in self.surfaces[index_of(top_left + ivec2(x, 0))..].iter_mut().zip(&weights) {
                *surface = if column.dot(y_weights) > 0.48 { Surface::Top } else { Surface::Floor };
            }
        }
    }

    /// The offset from row `y` to the nearest foot of a wall in column `x`, or 0 if none is near.
    fn find_foot_offset(&self, x: usize, y: usize) -> i8 {
        let column = &self.surfaces[x * HEIGHT..][..HEIGHT];
        let is_foot = |&offset: &i8| {
            let rows = column.get(y.wrapping_add_signed(isize::from(offset) - 1)..);
            matches!(rows, Some([above, Surface::Floor, ..]) if *above != Surface::Floor)
        };
        (0..12).flat_map(|distance| [distance, -distance]).find(is_foot).unwrap_or(0)
    }

    fn raise_faces(&mut self) {
        for x in 2..WIDTH - 2 {
            let mut run_start = None;
            for y in 1..HEIGHT {
                let index = x * HEIGHT + y;
                match (self.surfaces[index] == Surface::Floor, run_start) {
                    (false, None) => run_start = Some(y),
                    (true, Some(start)) => {
                        let slope = (self.find_foot_offset(x + 2, y) - self.find_foot_offset(x - 2, y)).clamp(-4, 4);
                        let face_height = (y - start).saturating_sub(MIN_TOP_DEPTH).min(WALL_HEIGHT.into());
                        (0..face_height).for_each(|height| {
                            self.surfaces[index - 1 - height] = Surface::Face { height: height as u8, slope }
                        });
                        run_start = None;
                    }
                    _ => {}
                }
            }
        }
    }

    /// A two-pass chamfer distance transform, within each kind of surface.
    fn compute_distances(&mut self) {
        let reach = usize::from(RIM_WIDTH) + 2;
        let top = (MARGINS[0].y * TILE_SIZE) as usize;
        let rows = top - reach - usize::from(OUTER_FACE_HEIGHT) - reach..top + CHUNK_SIZE as usize + reach;
        let kinds: Vec<u8> = self
            .surfaces
            .iter()
            .map(|&surface| u8::from(surface == Surface::Top) + 2 * u8::from(surface == Surface::Floor))
            .collect();
        let (columns, kinds) = (self.distances.as_chunks_mut::<HEIGHT>().0, kinds.as_chunks::<HEIGHT>().0);
        let forward = (1..WIDTH).map(|x| (x, x - 1));
        for (x, previous_x) in forward.chain((0..WIDTH - 1).rev().map(|x| (x, x + 1))) {
            let previous = columns[previous_x];
            let (column, column_kinds) = (&mut columns[x][rows.clone()], &kinds[x][rows.clone()]);
            // These steps do not depend on each other, so they are vectorized.
            for (shift, cost) in [(0, STEP_COST + 1), (1, STEP_COST), (2, STEP_COST + 1)] {
                let first_row = rows.start + shift - 1;
                let sources = zip(&previous[first_row..], &kinds[previous_x][first_row..]);
                for ((distance, kind), (&source, source_kind)) in zip(zip(&mut *column, column_kinds), sources) {
                    *distance = relax_distance(*distance, source, kind == source_kind, cost);
                }
            }
            let mut source = (u8::MAX, column_kinds[if x > previous_x { 0 } else { column_kinds.len() - 1 }]);
            let step = |(distance, &kind): (&mut u8, &u8)| {
                *distance = relax_distance(*distance, source.0, kind == source.1, STEP_COST);
                source = (*distance, kind);
            };
            let pixels = zip(column, column_kinds);
            if x > previous_x { pixels.for_each(step) } else { pixels.rev().for_each(step) }
        }
    }

    /// Keeps the rim of each top, and hangs an outer face below it.
    fn cut_void(&mut self) {
        for (surfaces, distances) in self.surfaces.chunks_mut(HEIGHT).zip(self.distances.chunks(HEIGHT)) {
            let mut depth = OUTER_FACE_HEIGHT;
            for (surface, &distance) in surfaces.iter_mut().zip(distances) {
                if *surface != Surface::Top || distance <= RIM_WIDTH * STEP_COST {
                    depth = 0;
                } else if depth < OUTER_FACE_HEIGHT {
                    (*surface, depth) = (Surface::OuterFace { depth }, depth + 1);
                } else {
                    *surface = Surface::Void;
                }
            }
        }
    }

    /// The surface at the world pixel `position`, which is in or beside the chunk, and its distance in pixels.
    pub fn get(&self, position: IVec2) -> (Surface, f32) {
        let index = index_of(position - (self.chunk * CHUNK_TILES - MARGINS[0]) * TILE_SIZE);
        (self.surfaces[index], f32::from(self.distances[index]) / f32::from(STEP_COST))
    }
}
