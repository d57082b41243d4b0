//! Indexed-color images and PNG encoding.

use std::collections::BTreeMap;

use anyhow::Result;
use glam::IVec2;

pub struct Palette {
    /// Index 0 is transparent.
    pub colors: Vec<[u8; 3]>,
    pub emissive: Vec<u8>,
}

#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Frame {
    /// The offset from the model's origin to the top left pixel.
    pub top_left: IVec2,
    pub size: IVec2,
    pub pixels: Vec<u8>,
}

impl Frame {
    pub fn blank(top_left: IVec2, size: IVec2) -> Frame {
        Frame { top_left, size, pixels: vec![0; size.element_product() as usize] }
    }

    /// Iterates over the opaque pixels, as (position relative to the top left, palette index).
    pub fn iter_opaque_pixels(&self) -> impl Iterator<Item = (IVec2, u8)> {
        let positions = (0..).map(|index| IVec2::new(index % self.size.x, index / self.size.x));
        self.pixels.iter().zip(positions).filter(|(pixel, _)| **pixel != 0).map(|(&pixel, position)| (position, pixel))
    }

    /// Copies `other` with its top left at `offset`, clipped to this frame.
    pub fn blit(&mut self, other: &Frame, offset: IVec2) {
        for (position, pixel) in other.iter_opaque_pixels() {
            let target = position + offset;
            if target.cmpge(IVec2::ZERO).all() && target.cmplt(self.size).all() {
                self.pixels[(target.y * self.size.x + target.x) as usize] = pixel;
            }
        }
    }

    pub fn cropped(&self, top_left: IVec2, size: IVec2) -> Frame {
        let mut cropped = Frame::blank(top_left, size);
        cropped.blit(self, self.top_left - top_left);
        cropped
    }

    /// Returns a copy without the transparent border. An empty frame keeps one pixel.
    pub fn trimmed(&self) -> Frame {
        let bounds = self
            .iter_opaque_pixels()
            .map(|(position, _)| (position, position))
            .reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)));
        let (min, max) = bounds.unwrap_or_default();
        self.cropped(self.top_left + min, max - min + 1)
    }

    /// Returns a copy with only the largest 4-connected component of opaque pixels.
    pub fn extract_largest_component(&self) -> Frame {
        let mut unvisited: BTreeMap<_, _> =
            self.iter_opaque_pixels().map(|(position, pixel)| (position.to_array(), pixel)).collect();
        let mut largest = Vec::new();
        while let Some(seed) = unvisited.pop_first() {
            let (mut component, mut next_index) = (vec![seed], 0);
            while let Some(&([x, y], _)) = component.get(next_index) {
                let neighbors = [[x - 1, y], [x + 1, y], [x, y - 1], [x, y + 1]];
                component.extend(neighbors.iter().filter_map(|position| unvisited.remove_entry(position)));
                next_index += 1;
            }
            largest = std::cmp::max_by_key(largest, component, Vec::len);
        }
        let mut result = Frame::blank(self.top_left, self.size);
        for ([x, y], pixel) in largest {
            result.pixels[(y * self.size.x + x) as usize] = pixel;
        }
        result
    }

    pub fn to_indexed_png(&self, palette: &Palette) -> Result<Vec<u8>> {
        encode_png(self.size, &self.pixels, Some(palette))
    }

    pub fn to_rgba_png(&self, palette: &Palette) -> Result<Vec<u8>> {
        let rgba = self.pixels.iter().flat_map(|&index| {
            let [r, g, b] = palette.colors[usize::from(index)];
            [r, g, b, if index == 0 { 0 } else { 255 }]
        });
        encode_png(self.size, &rgba.collect::<Vec<_>>(), None)
    }
}

/// Encodes `data` as palette indices if `palette` is given, and as RGBA otherwise.
pub fn encode_png(size: IVec2, data: &[u8], palette: Option<&Palette>) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, size.x as u32, size.y as u32);
    encoder.set_color(png::ColorType::Rgba);
    if let Some(palette) = palette {
        encoder.set_color(png::ColorType::Indexed);
        encoder.set_palette(palette.colors.concat());
        encoder.set_trns(vec![0]);
        // Deltas between palette indices are not meaningful, so filtering only worsens compression.
        encoder.set_filter(png::Filter::NoFilter);
    }
    let mut writer = encoder.write_header()?;
    writer.write_image_data(data)?;
    writer.finish()?;
    Ok(bytes)
}
