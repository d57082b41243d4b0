//! Converts an image to at most 256 colors, with alpha kept apart from the palette.

use crate::content::Image;
use crate::content::import::Glow;

pub struct IndexedImage {
    pub width: usize,
    pub indices: Vec<u8>,
    /// As `0xAARRGGBB`. An index past `color_count` is transparent.
    pub palette: [u32; 256],
    pub color_count: usize,
    /// One element for each pixel. If present, it overrides the alpha of the palette.
    alphas: Option<Vec<u8>>,
}

impl IndexedImage {
    /// Quantizes `image` if it has more than 256 colors.
    pub fn new(image: Image) -> Self {
        let (width, indices, palette, alphas) = match image {
            Image::Indexed { width, indices, palette } => (width, indices, palette, None),
            Image::Direct { width, pixels } => {
                let (indices, palette) = quantize_colors(&pixels);
                (width, indices, palette, Some(pixels.iter().map(|pixel| (pixel >> 24) as u8).collect()))
            }
        };
        let color_count = palette.len().min(256);
        let palette = std::array::from_fn(|index| palette.get(index).copied().unwrap_or(0));
        Self { width, indices, palette, color_count, alphas }
    }

    /// The palette index and alpha of the pixel at `offset` in `indices`.
    #[inline]
    pub fn get_pixel(&self, offset: usize) -> (u8, u8) {
        let index = self.indices[offset];
        (index, self.alphas.as_ref().map_or((self.palette[usize::from(index)] >> 24) as u8, |alphas| alphas[offset]))
    }

    /// Whether each palette entry is emissive. With a mask, an entry is if most of its pixels are.
    pub fn list_emissive_entries(&self, glow: &Glow) -> [bool; 256] {
        let mut votes = [0i32; 256];
        match glow {
            Glow::None => {}
            Glow::PaletteIndices(indices) => indices.iter().for_each(|&index| votes[usize::from(index)] = 1),
            Glow::Mask(mask) => {
                for (&index, &is_emissive) in self.indices.iter().zip(mask) {
                    votes[usize::from(index)] += if is_emissive { 1 } else { -1 };
                }
            }
        }
        votes.map(|vote| vote > 0)
    }
}

/// Returns the index of each pixel, and the palette. Index 0 is for fully transparent pixels.
fn quantize_colors(pixels: &[u32]) -> (Vec<u8>, Vec<u32>) {
    const OPAQUE: u32 = 0xff00_0000;
    let visible_colors = || pixels.iter().filter(|&pixel| pixel >> 24 > 0).map(|pixel| pixel | OPAQUE);
    let to_rgba = |color: u32| (color << 8 | 255).to_be_bytes();
    let mut palette: Vec<u32> = std::iter::once(0).chain(visible_colors()).collect();
    palette.sort_unstable();
    palette.dedup();
    let quantizer = (palette.len() > 256)
        .then(|| color_quant::NeuQuant::new(10, 255, &visible_colors().flat_map(to_rgba).collect::<Vec<_>>()));
    let find_index = |&pixel: &u32| match &quantizer {
        _ if pixel >> 24 == 0 => 0,
        Some(quantizer) => quantizer.index_of(&to_rgba(pixel)) as u8 + 1,
        None => palette.binary_search(&(pixel | OPAQUE)).unwrap_or(0) as u8,
    };
    let indices = pixels.iter().map(find_index).collect();
    if let Some(quantizer) = quantizer {
        palette.truncate(1);
        palette.extend(
            quantizer.color_map_rgb().as_chunks().0.iter().map(|&[r, g, b]| u32::from_be_bytes([255, r, g, b])),
        );
    }
    (indices, palette)
}
