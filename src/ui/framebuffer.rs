//! Draws into a pixel buffer in memory. It replaces SDL's software renderer, whose fills and scaling are slower.

use super::{Bitmap, Color, DrawTarget};
use glam::{IVec2, ivec2};
use std::{ops::Range, rc::Rc};

/// Pixels are `0x00RRGGBB`. The top byte is ignored.
pub struct Framebuffer<'a> {
    pub pixels: &'a mut [u32],
    /// The distance between rows, in pixels.
    pub pitch: usize,
    pub size: IVec2,
}

/// `weight` ranges from 0 to 256.
#[inline]
fn blend_pixel(under: &mut u32, over: u32, weight: u16) {
    let (under_channels, over_channels) = (under.to_le_bytes(), over.to_le_bytes());
    *under = u32::from_le_bytes(std::array::from_fn(|channel| {
        ((u16::from(under_channels[channel]) * (256 - weight) + u16::from(over_channels[channel]) * weight) >> 8) as u8
    }));
}

fn to_weight(alpha: u8) -> u16 {
    u16::from(alpha) + u16::from(alpha >> 7)
}

/// Blends by the alpha of `over`, times `opacity`, which ranges from 0 to 256.
#[inline]
fn draw_pixel(under: &mut u32, over: u32, opacity: u32) {
    match (u32::from(to_weight((over >> 24) as u8)) * opacity) >> 8 {
        0 => {}
        256 => *under = over,
        weight => blend_pixel(under, over, weight as u16),
    }
}

/// Like `draw_pixel` for each pair, but a group of pixels with one alpha is skipped, copied or blended at once.
fn blend_row(under: &mut [u32], over: &[u32], opacity: u32) {
    let length = under.len().min(over.len());
    let (under_groups, under_rest) = under[..length].as_chunks_mut::<8>();
    let (over_groups, over_rest) = over[..length].as_chunks::<8>();
    let draw_each = |under: &mut [u32], over: &[u32]| {
        under.iter_mut().zip(over).for_each(|(pixel, &over)| draw_pixel(pixel, over, opacity))
    };
    for (under, over) in under_groups.iter_mut().zip(over_groups) {
        let is_uniform = over.iter().fold(0, |difference, pixel| difference | (pixel ^ over[0])) >> 24 == 0;
        match (u32::from(to_weight((over[0] >> 24) as u8)) * opacity) >> 8 {
            _ if !is_uniform => draw_each(under, over),
            0 => {}
            256 => *under = *over,
            weight => under.iter_mut().zip(over).for_each(|(pixel, &over)| blend_pixel(pixel, over, weight as u16)),
        }
    }
    draw_each(under_rest, over_rest);
}

/// Nearest-neighbor scaling: the source offset for `offset`, when `source_length` pixels are stretched to `length`.
fn find_source_offset(offset: i32, length: i32, source_length: i32) -> usize {
    ((i64::from(offset) * 2 + 1) * i64::from(source_length) / (i64::from(length) * 2)) as usize
}

impl Framebuffer<'_> {
    /// The columns and rows of `rect` that are inside the buffer.
    fn clip_rect(&self, [x, y, w, h]: [i32; 4]) -> [Range<i32>; 2] {
        let start = ivec2(x, y).clamp(IVec2::ZERO, self.size);
        let end = ivec2(x, y).saturating_add(ivec2(w, h).max(IVec2::ONE)).clamp(start, self.size);
        [start.x..end.x, start.y..end.y]
    }

    fn get_row_range(&self, y: i32, columns: &Range<i32>) -> Range<usize> {
        let row_start = y as usize * self.pitch;
        row_start + columns.start as usize..row_start + columns.end as usize
    }

    /// Stretches the opaque image `source`, of `source_size`, over `rect`.
    pub fn copy_scaled(&mut self, source: &[u32], source_size: IVec2, rect @ [x, y, w, h]: [i32; 4]) {
        let [columns, rows] = self.clip_rect(rect);
        let source_columns: Vec<_> =
            columns.clone().map(|column| find_source_offset(column - x, w, source_size.x)).collect();
        let mut previous: Option<(usize, Range<usize>)> = None;
        for row in rows {
            let (source_y, range) = (find_source_offset(row - y, h, source_size.y), self.get_row_range(row, &columns));
            match previous.replace((source_y, range.clone())) {
                Some((previous_y, above)) if previous_y == source_y => self.pixels.copy_within(above, range.start),
                _ => {
                    let source_row = &source[source_y * source_size.x as usize..];
                    for (pixel, &column) in self.pixels[range].iter_mut().zip(&source_columns) {
                        *pixel = source_row[column];
                    }
                }
            }
        }
    }
}

impl DrawTarget for Framebuffer<'_> {
    fn fill_rect(&mut self, rect: [i32; 4], color: Color) {
        let ([columns, rows], weight) = (self.clip_rect(rect), to_weight(color.alpha()));
        for row in rows {
            let range = self.get_row_range(row, &columns);
            match weight {
                256 => self.pixels[range].fill(color.0),
                _ => self.pixels[range].iter_mut().for_each(|pixel| blend_pixel(pixel, color.0, weight)),
            }
        }
    }

    fn blit(&mut self, bitmap: &Rc<Bitmap>, source_rect: Option<[i32; 4]>, rect: [i32; 4], alpha: u8) {
        let [left, top, source_w, source_h] = source_rect.unwrap_or([0, 0, bitmap.width as i32, bitmap.height as i32]);
        let ([x, y, w, h], [columns, rows], opacity) = (rect, self.clip_rect(rect), u32::from(to_weight(alpha)));
        let is_unscaled = w == source_w && left >= 0;
        let find_source_x =
            |column: i32| find_source_offset(column - x, w.max(1), source_w).wrapping_add_signed(left as isize);
        let source_columns: Vec<_> =
            if is_unscaled { Vec::new() } else { columns.clone().map(find_source_x).collect() };
        // Consecutive rows of an enlarged bitmap share one scaled row.
        let (mut scaled_row, mut scaled_y) = (Vec::new(), None);
        for row in rows {
            let source_y = find_source_offset(row - y, h.max(1), source_h).wrapping_add_signed(top as isize);
            let Some(source_row) = bitmap.pixels.chunks(bitmap.width.max(1)).nth(source_y) else { continue };
            let range = self.get_row_range(row, &columns);
            let pixels = &mut self.pixels[range];
            if is_unscaled {
                let source_pixels = source_row.get((left + columns.start - x) as usize..).unwrap_or_default();
                blend_row(pixels, source_pixels, opacity);
            } else {
                if scaled_y.replace(source_y) != Some(source_y) {
                    scaled_row.clear();
                    scaled_row.extend(source_columns.iter().map(|&x| source_row.get(x).copied().unwrap_or(0)));
                }
                blend_row(pixels, &scaled_row, opacity);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::{Bitmap, Color, DrawTarget, Framebuffer, Rc, ivec2};

    fn draw_on_black(draw: impl FnOnce(&mut Framebuffer)) -> [u32; 8] {
        let mut pixels = [0; 8];
        draw(&mut Framebuffer { pixels: &mut pixels, pitch: 4, size: ivec2(3, 2) });
        pixels.map(|pixel| pixel & 0xff_ffff)
    }

    #[test]
    fn fill_is_clipped_and_blended() {
        let pixels = draw_on_black(|target| target.fill_rect([1, -5, 100, 6], Color(0x80ff_0000)));
        assert_eq!(pixels, [0, 0x80_0000, 0x80_0000, 0, 0, 0, 0, 0]);
    }

    #[test]
    fn scaled_copy_repeats_pixels_and_is_clipped() {
        let pixels = draw_on_black(|target| target.copy_scaled(&[1, 2, 3, 4], ivec2(2, 2), [-1, -1, 4, 4]));
        assert_eq!(pixels, [1, 2, 2, 0, 3, 4, 4, 0]);
    }

    #[test]
    fn blit_skips_transparent_pixels_and_those_outside_the_bitmap() {
        let bitmap = Rc::new(Bitmap { width: 3, height: 1, pixels: vec![0xff00_0001, 0x0000_0002, 0xff00_0003] });
        let pixels = draw_on_black(|target| target.blit(&bitmap, Some([1, 0, 3, 2]), [0, 0, 3, 2], 255));
        assert_eq!(pixels, [0, 3, 0, 0, 0, 0, 0, 0]);
    }
}
