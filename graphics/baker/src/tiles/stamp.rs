//! Stamps (`sketch` in a recipe): small bitmaps written as text, and the layers that place them.

use anyhow::{Result, bail, ensure};

use super::brush::Brush;
use super::options::LayerOptions;

#[derive(Clone, Copy)]
enum PixelOp {
    Paint { ramp: usize, relief: f32 },
    AddShade(f32),
}

/// One or more variants of a bitmap, written side by side.
#[derive(Clone, Default)]
pub struct Stamp {
    variants: Vec<Vec<(i32, i32, PixelOp)>>,
    row_count: i32,
}

impl Stamp {
    pub fn add_row(&mut self, tokens: &[&str]) -> Result<()> {
        if self.row_count == 0 {
            self.variants.resize(tokens.len(), Vec::new());
        }
        ensure!(
            tokens.len() == self.variants.len(),
            "expected {} variant(s) as in the first row, got {}",
            self.variants.len(),
            tokens.len()
        );
        for (variant, token) in self.variants.iter_mut().zip(tokens) {
            for (x, symbol) in (0..).zip(token.chars()) {
                let paint = |ramp, first_symbol: u8| PixelOp::Paint {
                    ramp,
                    relief: f32::from(symbol as u8 - first_symbol) - 5.0,
                };
                let op = match symbol {
                    '.' => continue,
                    '0'..='9' => paint(0, b'0'),
                    'a'..='j' => paint(1, b'a'),
                    '+' => PixelOp::AddShade(1.0),
                    '-' => PixelOp::AddShade(-1.0),
                    '=' => PixelOp::AddShade(-2.5),
                    _ => bail!("`{symbol}` is not one of 0-9, a-j, +, -, = and ."),
                };
                variant.push((x, self.row_count, op));
            }
        }
        self.row_count += 1;
        Ok(())
    }

    fn draw(&self, brush: &mut Brush, variant: usize, left: i32, top: i32) {
        for &(x, y, op) in &self.variants[variant % self.variants.len()] {
            match op {
                PixelOp::Paint { ramp, relief } => brush.paint_unmasked(left + x, top + y, ramp, relief),
                PixelOp::AddShade(amount) => brush.add_shade(left + x, top + y, amount),
            }
        }
    }
}

/// Draws `stamp` at the top left of each area, cycling through its variants.
pub fn draw_stamps(stamp: &Stamp, brush: &mut Brush, options: &LayerOptions) -> Result<()> {
    let first_variant = options.get_scalar("variant", 0.0)? as usize;
    for (index, area) in brush.areas.clone().into_iter().enumerate() {
        if brush.covers(area.x, area.y) {
            stamp.draw(brush, first_variant + index, area.x, area.y);
        }
    }
    Ok(())
}

/// Samples `count` random positions in the image, and draws `stamp` at those inside the mask.
pub fn scatter_stamps(stamp: &Stamp, brush: &mut Brush, options: &LayerOptions) -> Result<()> {
    let ([count], [width, height]) = (options.get_lengths("count", [20])?, brush.size());
    for index in 0..count {
        let seed = brush.seed.derive_child(index);
        let (x, y) = (seed.sample_range(0, 0, width - 1), seed.sample_range(1, 0, height - 1));
        if brush.covers(x, y) {
            stamp.draw(brush, index as usize, x, y);
        }
    }
    Ok(())
}
