//! State common to all layers: the mask that limits painting, and blending with the existing pixels.

use anyhow::Result;

use super::canvas::{BASE_SHADE, Canvas, Pixel, Ramp, WrappingGrid, iter_coordinates};
use super::noise::{Lattice, Seed};
use super::options::LayerOptions;

/// One repetition of a layer's rectangle.
#[derive(Clone, Copy)]
pub struct Area {
    pub x: i32,
    pub y: i32,
    pub size: [i32; 2],
}

pub struct Brush<'a> {
    canvas: &'a mut Canvas,
    ramps: Vec<Ramp>,
    mask: WrappingGrid<bool>,
    shade: f32,
    /// The fraction of the existing shade offset that is preserved under new paint.
    relief_retention: f32,
    pub areas: Vec<Area>,
    pub seed: Seed,
}

impl<'a> Brush<'a> {
    pub fn new(canvas: &'a mut Canvas, ramps: Vec<Ramp>, seed: Seed, options: &LayerOptions) -> Result<Self> {
        let areas = compute_areas(canvas.size, options)?;
        let mask = build_mask(canvas, &areas, seed, options)?;
        Ok(Self {
            canvas,
            ramps,
            mask,
            shade: options.get_scalar("shade", 0.0)?,
            relief_retention: options.get_scalar("keep", 0.0)?,
            areas,
            seed,
        })
    }

    pub fn size(&self) -> [i32; 2] {
        self.canvas.size
    }

    pub fn create_lattice(&self, index: i32, cell_size: [f32; 2]) -> Lattice {
        Lattice::new(self.seed.derive_child(index), self.size(), cell_size)
    }

    pub fn covers(&self, x: i32, y: i32) -> bool {
        self.mask.get(x, y)
    }

    /// Maps `roll` in `0.0..1.0` to the index of one of the layer's ramps.
    pub fn pick_ramp(&self, roll: f32) -> usize {
        (roll * self.ramps.len() as f32) as usize
    }

    /// Paints the pixel if it is inside the mask.
    pub fn paint(&mut self, x: i32, y: i32, ramp: usize, relief: f32) {
        if self.covers(x, y) {
            self.paint_unmasked(x, y, ramp, relief);
        }
    }

    /// If the layer has no ramps, changes only the pixel's shade.
    pub fn paint_unmasked(&mut self, x: i32, y: i32, ramp: usize, relief: f32) {
        let pixel = self.canvas.get_mut(x, y);
        if self.ramps.is_empty() {
            pixel.shade += self.shade + relief;
        } else {
            let shade = BASE_SHADE + (pixel.shade - BASE_SHADE) * self.relief_retention + self.shade + relief;
            *pixel = Pixel { ramp: Some(self.ramps[ramp % self.ramps.len()]), shade };
        }
    }

    pub fn add_shade(&mut self, x: i32, y: i32, amount: f32) {
        self.canvas.get_mut(x, y).shade += amount;
    }

    /// Lights the mask's outline from the upper left. A positive `height` raises the area and a negative one recesses
    /// it.
    pub fn emboss(&mut self, height: f32) {
        for (x, y) in iter_coordinates(self.size()) {
            let [here, above, left, below] = [(0, 0), (0, -1), (-1, 0), (0, 1)].map(|(i, j)| self.covers(x + i, y + j));
            let light = match (here, height > 0.0) {
                (true, _) if !above => 1.0,
                (true, _) if !left => 0.5,
                (true, true) if !below => -0.6,
                (false, true) if above => -1.0,
                (false, true) if left => -0.5,
                (false, false) if above => -0.6,
                _ => 0.0,
            };
            self.add_shade(x, y, light * height);
        }
    }
}

fn compute_areas(image_size: [i32; 2], options: &LayerOptions) -> Result<Vec<Area>> {
    let full_rect = [0, 0, image_size[0], image_size[1]];
    let [x, y, width, height] = options.get("rect")?.map_or(full_rect, |rect| rect.map(|value| value as i32));
    let step = options.get_lengths("every", image_size)?;
    let size = [width.clamp(1, step[0]), height.clamp(1, step[1])];
    let repeats = [0, 1].map(|axis| (image_size[axis] / step[axis]).max(1));
    Ok(iter_coordinates(repeats)
        .map(|(column, row)| Area { x: x + column * step[0], y: y + row * step[1], size })
        .collect())
}

fn build_mask(canvas: &Canvas, areas: &[Area], seed: Seed, options: &LayerOptions) -> Result<WrappingGrid<bool>> {
    let (ring, diamond) = (options.get("ring")?, options.get("diamond")?);
    let (wobble, wobble_noise) =
        (options.get_scalar("wobble", 0.0)?, Lattice::new(Seed::from_text("wobble"), canvas.size, [5.0; 2]));
    let [min_shade, max_shade] = options.get("shades")?.unwrap_or([f32::MIN, f32::MAX]);
    // Patches with the same size and seed align across layers, so a lower coverage is a subset of a higher one.
    let patches = options.get("patches")?.map(|[size, coverage, patch_seed]| {
        (
            Lattice::new(Seed::from_text("patches").derive_child(patch_seed as i32), canvas.size, [size; 2]),
            0.7 - coverage * 1.4,
        )
    });
    let probability = options.get_scalar("chance", 1.0)?;

    let mut mask = WrappingGrid::from_fn(canvas.size, |_, _| false);
    for (_, area) in (0..).zip(areas).filter(|&(index, _)| seed.derive_child(-1).sample_unit(index) < probability) {
        for (u, v) in iter_coordinates(area.size) {
            let (x, y) = (area.x + u, area.y + v);
            let [dx, dy] = [(u, area.size[0]), (v, area.size[1])]
                .map(|(offset, side)| (2 * offset + 1 - side) as f32 / side as f32);
            let is_in_band = |band: Option<[f32; 2]>, distance: f32| {
                band.is_none_or(|[inner, outer]| {
                    (inner..=outer).contains(&(distance * (1.0 + wobble * (1.0 + wobble_noise.sample_noise(x, y)))))
                })
            };
            *mask.get_mut(x, y) |= is_in_band(ring, (dx * dx + dy * dy).sqrt())
                && is_in_band(diamond, dx.abs() + dy.abs())
                && (min_shade..=max_shade).contains(&(canvas.get(x, y).shade - BASE_SHADE))
                && patches.is_none_or(|(lattice, threshold)| lattice.sample_fractal_noise(x, y) > threshold);
        }
    }
    Ok(mask)
}
