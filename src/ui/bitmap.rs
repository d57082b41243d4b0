//! In-memory ARGB bitmap, with box-filter resizing and PNG encoding.

use crate::content::{Image, Rgb};

/// Pixels are `0xAARRGGBB`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Bitmap {
    pub width: usize,
    pub height: usize,
    pub pixels: Vec<u32>,
}

impl From<Image> for Bitmap {
    fn from(image: Image) -> Self {
        let (width, pixels) = image.into_direct();
        Self { width, height: pixels.len() / width.max(1), pixels }
    }
}

impl Bitmap {
    pub fn from_fn(width: usize, height: usize, mut pixel: impl FnMut(usize, usize) -> u32) -> Self {
        let mut pixels = Vec::with_capacity(width * height);
        (0..height).for_each(|y| pixels.extend((0..width).map(|x| pixel(x, y))));
        Self { width, height, pixels }
    }

    /// The 1x1 magenta placeholder for a missing image.
    pub fn placeholder() -> Self {
        Self { width: 1, height: 1, pixels: vec![0xffff_00ff] }
    }

    /// Returns 0 (transparent) if `x` or `y` is out of bounds.
    pub fn get(&self, x: usize, y: usize) -> u32 {
        if x < self.width && y < self.height { self.pixels[y * self.width + x] } else { 0 }
    }

    /// The part of the rectangle that is inside the bitmap, padded with transparency to at most the bitmap's size.
    pub fn crop(&self, left: usize, top: usize, width: usize, height: usize) -> Self {
        Self::from_fn(width.clamp(1, self.width), height.clamp(1, self.height), |x, y| self.get(left + x, top + y))
    }

    /// Makes the pixels of the color `key` transparent.
    pub fn with_color_key(mut self, key: Option<Rgb>) -> Self {
        if let Some([r, g, b]) = key {
            let key = u32::from_be_bytes([0, r, g, b]);
            self.pixels.iter_mut().filter(|pixel| **pixel & 0xff_ffff == key).for_each(|pixel| *pixel = 0);
        }
        self
    }

    /// Box filter: each output pixel is the area-weighted mean of the source pixels it covers, which keeps pixel art
    /// sharp and uniform at any scale.
    pub fn resize(&self, width: usize, height: usize) -> Self {
        let (width, height) = (width.max(1), height.max(1));
        if (width, height) == (self.width, self.height) {
            return self.clone();
        }
        if width.is_multiple_of(self.width) && height.is_multiple_of(self.height) {
            let (x_scale, y_scale) = (width / self.width, height / self.height);
            return Self::from_fn(width, height, |x, y| self.get(x / x_scale, y / y_scale));
        }
        let coverage = |index: usize, new_size: usize, old_size: usize| {
            let (start, end) = (index * old_size, (index + 1) * old_size);
            (start / new_size..end.div_ceil(new_size)).map(move |source_index| {
                (source_index, (end.min((source_index + 1) * new_size) - start.max(source_index * new_size)) as u64)
            })
        };
        Self::from_fn(width, height, |x, y| {
            let (mut area, mut sums) = (0, [0u64; 4]);
            for (row, row_weight) in coverage(y, height, self.height) {
                for (column, column_weight) in coverage(x, width, self.width) {
                    let [a, r, g, b] = self.get(column, row).to_be_bytes().map(u64::from);
                    area += row_weight * column_weight;
                    sums.iter_mut()
                        .zip([1, r, g, b])
                        .for_each(|(sum, channel)| *sum += channel * a * row_weight * column_weight);
                }
            }
            let [a, r, g, b] = sums;
            u32::from_be_bytes([a / area.max(1), r / a.max(1), g / a.max(1), b / a.max(1)].map(|channel| channel as u8))
        })
    }

    /// Scales to the largest size within `width` and `height`, preserving the aspect ratio.
    pub fn resize_to_fit(&self, width: usize, height: usize) -> Self {
        let scale = (width as f32 / self.width as f32).min(height as f32 / self.height as f32);
        self.resize((self.width as f32 * scale).round() as usize, (self.height as f32 * scale).round() as usize)
    }

    pub fn to_png(&self) -> anyhow::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        let mut encoder = png::Encoder::new(&mut bytes, self.width as u32, self.height as u32);
        encoder.set_color(png::ColorType::Rgb);
        let samples: Vec<u8> = self.pixels.iter().flat_map(|pixel| pixel.to_be_bytes().into_iter().skip(1)).collect();
        encoder.write_header()?.write_image_data(&samples)?;
        Ok(bytes)
    }
}

#[cfg(test)]
mod tests {
    use super::Bitmap;

    #[test]
    fn resize_does_not_darken_pixels_adjacent_to_transparency() {
        let half_transparent = Bitmap { width: 2, height: 1, pixels: vec![0xffff_0000, 0] };
        assert_eq!(half_transparent.resize(3, 1).pixels, [0xffff_0000, 0x7fff_0000, 0]);
    }
}
