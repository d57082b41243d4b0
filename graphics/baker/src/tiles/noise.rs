//! Tileable procedural noise: hash-based RNG, value noise, fractal noise and Voronoi cells.

/// A stateless hash-based RNG: values are addressed by index instead of generated in sequence.
#[derive(Clone, Copy)]
pub struct Seed(u32);

impl Seed {
    pub fn from_text(text: &str) -> Self {
        text.bytes().fold(Self(1), |seed, byte| seed.derive_child(byte.into()))
    }

    /// Derives an independent seed for each `index`.
    pub fn derive_child(self, index: i32) -> Self {
        let mut bits = self.0.rotate_left(13) ^ (index as u32).wrapping_add(0x7f4a_7c15).wrapping_mul(0x9e37_79b9);
        bits = (bits ^ (bits >> 16)).wrapping_mul(0x85eb_ca6b);
        bits = (bits ^ (bits >> 13)).wrapping_mul(0xc2b2_ae35);
        Self(bits ^ (bits >> 16))
    }

    /// Returns a value in `0.0..1.0`.
    pub fn sample_unit(self, index: i32) -> f32 {
        (self.derive_child(index).0 >> 8) as f32 / (1 << 24) as f32
    }

    /// Returns a value in `-1.0..1.0`.
    pub fn sample_signed(self, index: i32) -> f32 {
        self.sample_unit(index) * 2.0 - 1.0
    }

    /// Returns an integer in `min..=max`.
    pub fn sample_range(self, index: i32, min: i32, max: i32) -> i32 {
        min + (self.sample_unit(index) * (max - min + 1) as f32) as i32
    }
}

/// A grid of random values, scaled so that an integer number of cells spans the image.
#[derive(Clone, Copy)]
pub struct Lattice {
    seed: Seed,
    cell_counts: [i32; 2],
    cell_size: [f32; 2],
}

impl Lattice {
    pub fn new(seed: Seed, image_size: [i32; 2], cell_size: [f32; 2]) -> Self {
        let cell_counts =
            [0, 1].map(|axis| ((image_size[axis] as f32 / cell_size[axis].max(1.0)).round() as i32).max(1));
        Self { seed, cell_counts, cell_size: [0, 1].map(|axis| image_size[axis] as f32 / cell_counts[axis] as f32) }
    }

    fn get_cell_index(&self, column: i32, row: i32) -> i32 {
        row.rem_euclid(self.cell_counts[1]) * self.cell_counts[0] + column.rem_euclid(self.cell_counts[0])
    }

    /// Returns value noise in `-1.0..1.0`.
    pub fn sample_noise(&self, x: i32, y: i32) -> f32 {
        let split = |pixel: i32, size: f32| {
            let position = pixel as f32 / size;
            let fraction = position - position.floor();
            (position.floor() as i32, fraction * fraction * (3.0 - 2.0 * fraction))
        };
        let ((column, weight_x), (row, weight_y)) = (split(x, self.cell_size[0]), split(y, self.cell_size[1]));
        let sample_row = |row| {
            let [left, right] =
                [column, column + 1].map(|column| self.seed.sample_signed(self.get_cell_index(column, row)));
            left + (right - left) * weight_x
        };
        sample_row(row) * (1.0 - weight_y) + sample_row(row + 1) * weight_y
    }

    /// Returns three octaves of value noise, which gives patches an irregular outline.
    pub fn sample_fractal_noise(&self, x: i32, y: i32) -> f32 {
        self.sample_noise(x, y) * 0.7
            + self.sample_noise(x * 3 + 41, y * 3 + 17) * 0.33
            + self.sample_noise(x * 8 + 5, y * 8 + 71) * 0.17
    }

    /// Returns the index of the Voronoi cell that contains (`x`, `y`), with one jittered site per lattice cell.
    pub fn find_voronoi_cell(&self, x: f32, y: f32, jitter: f32) -> i32 {
        let (x, y) = (x / self.cell_size[0], y / self.cell_size[1]);
        let mut best = (f32::MAX, 0);
        for row in y.floor() as i32 - 1..=y.floor() as i32 + 1 {
            // Staggered rows produce hexagonal cells, which look less regular than a square grid.
            let stagger = (row.rem_euclid(self.cell_counts[1]) % 2) as f32 * 0.5;
            for column in x.floor() as i32 - 2..=x.floor() as i32 + 1 {
                let index = self.get_cell_index(column, row);
                let dx = column as f32 + 0.5 + stagger + self.seed.sample_signed(index * 2) * jitter * 0.5 - x;
                let dy = row as f32 + 0.5 + self.seed.sample_signed(index * 2 + 1) * jitter * 0.5 - y;
                if dx * dx + dy * dy < best.0 {
                    best = (dx * dx + dy * dy, index);
                }
            }
        }
        best.1
    }
}

/// A network of one-pixel cracks: the edges of a domain-warped Voronoi diagram.
pub struct CrackPattern {
    cells: Lattice,
    warp: Lattice,
}

impl CrackPattern {
    pub fn new(seed: Seed, image_size: [i32; 2], size: f32) -> Self {
        Self {
            cells: Lattice::new(seed, image_size, [size; 2]),
            warp: Lattice::new(seed.derive_child(1), image_size, [6.0; 2]),
        }
    }

    pub fn contains(&self, x: i32, y: i32) -> bool {
        let cell = |x: i32, y: i32| {
            let (dx, dy) = (self.warp.sample_noise(x, y), self.warp.sample_noise(x + 19, y + 11));
            self.cells.find_voronoi_cell(x as f32 + dx * 1.8, y as f32 + dy * 1.8, 1.0)
        };
        cell(x, y) != cell(x + 1, y) || cell(x, y) != cell(x, y + 1)
    }
}

#[cfg(test)]
mod tests {
    use super::{Lattice, Seed};

    #[test]
    fn lattice_is_periodic_in_image_size_for_any_cell_size() {
        let lattice = Lattice::new(Seed::from_text("moss"), [128, 32], [13.0, 7.0]);
        for (x, y) in [(0, 0), (5, 31), (127, 9), (64, 16)] {
            assert!((lattice.sample_fractal_noise(x, y) - lattice.sample_fractal_noise(x + 128, y - 32)).abs() < 1e-3);
            let (x, y) = (x as f32, y as f32);
            assert_eq!(lattice.find_voronoi_cell(x, y, 1.0), lattice.find_voronoi_cell(x - 128.0, y + 32.0, 1.0));
        }
    }
}
