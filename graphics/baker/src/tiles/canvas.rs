//! A toroidal image that stores a color ramp and a shade per pixel, so that later layers can relight earlier ones.

/// Shades range from 0 to this value.
const MAX_SHADE: f32 = 12.0;
/// The shade that maps to a ramp's base color.
pub const BASE_SHADE: f32 = MAX_SHADE / 2.0;
/// The alpha (out of 255) that each shade step adds to an unpainted pixel.
const ALPHA_PER_SHADE: f32 = 30.0;

/// The five key colors of a material, darkest first.
pub type Ramp = [[u8; 3]; 5];

#[derive(Clone, Copy, PartialEq)]
pub struct Pixel {
    /// `None` until painted.
    pub ramp: Option<Ramp>,
    pub shade: f32,
}

impl Pixel {
    /// Shaded but unpainted pixels become translucent, so that a decal's cracks and shadows blend over any floor.
    fn to_rgba(self) -> [u8; 4] {
        let shade = self.shade.round().clamp(0.0, MAX_SHADE);
        let Some(ramp) = self.ramp else {
            let signed_alpha = (shade - BASE_SHADE) * ALPHA_PER_SHADE;
            return if signed_alpha > 0.0 {
                [255, 250, 235, (signed_alpha / 2.0) as u8]
            } else {
                [10, 8, 20, -signed_alpha as u8]
            };
        };
        // Floors need finer steps than sprites, so two interpolated colors lie between each pair of key colors.
        let (key, blend_step) = (shade as usize / 3, shade as u16 % 3);
        let (low, high) = (ramp[key], ramp[(key + 1).min(4)]);
        let [r, g, b] =
            [0, 1, 2].map(|i| ((u16::from(low[i]) * (3 - blend_step) + u16::from(high[i]) * blend_step) / 3) as u8);
        [r, g, b, 255]
    }
}

/// A 2D array whose coordinates wrap at the edges.
#[derive(Clone)]
pub struct WrappingGrid<T> {
    pub size: [i32; 2],
    values: Vec<T>,
}

impl<T: Copy> WrappingGrid<T> {
    pub fn from_fn(size: [i32; 2], mut value: impl FnMut(i32, i32) -> T) -> Self {
        Self { size, values: iter_coordinates(size).map(|(x, y)| value(x, y)).collect() }
    }

    fn get_index(&self, x: i32, y: i32) -> usize {
        (y.rem_euclid(self.size[1]) * self.size[0] + x.rem_euclid(self.size[0])) as usize
    }

    pub fn get(&self, x: i32, y: i32) -> T {
        self.values[self.get_index(x, y)]
    }

    pub fn get_mut(&mut self, x: i32, y: i32) -> &mut T {
        let index = self.get_index(x, y);
        &mut self.values[index]
    }
}

pub type Canvas = WrappingGrid<Pixel>;

impl Canvas {
    pub fn blank(size: [i32; 2]) -> Self {
        Self::from_fn(size, |_, _| Pixel { ramp: None, shade: BASE_SHADE })
    }

    pub fn to_rgba(&self) -> Vec<[u8; 4]> {
        self.values.iter().map(|pixel| pixel.to_rgba()).collect()
    }
}

/// Iterates over the coordinates of a rectangle in row-major order.
pub fn iter_coordinates([width, height]: [i32; 2]) -> impl Iterator<Item = (i32, i32)> {
    (0..height).flat_map(move |y| (0..width).map(move |x| (x, y)))
}
