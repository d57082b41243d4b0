//! Layers that texture a whole area: flat color, noise, waves, cracks, streaks and gradients.

use anyhow::Result;

use super::brush::Brush;
use super::canvas::iter_coordinates;
use super::noise::CrackPattern;
use super::options::LayerOptions;

pub fn draw_fill(brush: &mut Brush) -> Result<()> {
    iter_coordinates(brush.size()).for_each(|(x, y)| brush.paint(x, y, 0, 0.0));
    Ok(())
}

/// Draws fractal noise. The `relief` option adds directional lighting, using the noise as a height map.
pub fn draw_noise(brush: &mut Brush, options: &LayerOptions) -> Result<()> {
    let lattice = brush.create_lattice(0, options.get("size")?.unwrap_or([16.0; 2]));
    let (amount, relief) = (options.get_scalar("amount", 1.0)?, options.get_scalar("relief", 0.0)?);
    for (x, y) in iter_coordinates(brush.size()) {
        let height = lattice.sample_fractal_noise(x, y);
        brush.paint(x, y, 0, height * amount + (lattice.sample_fractal_noise(x + 1, y + 2) - height) * relief);
    }
    Ok(())
}

/// Draws ridges with a long lit slope and a short dark one: dunes, furrows, strata.
pub fn draw_waves(brush: &mut Brush, options: &LayerOptions) -> Result<()> {
    const CREST: f32 = 0.7;
    let [count] = options.get_lengths("count", [8])?;
    let (amount, warp_amount, slant) =
        (options.get_scalar("amount", 1.0)?, options.get_scalar("wander", 0.0)?, options.get_scalar("slant", 0.0)?);
    let warp_noise = brush.create_lattice(0, options.get("size")?.unwrap_or([48.0; 2]));
    let [width, height] = brush.size().map(|side| side as f32);
    for (x, y) in iter_coordinates(brush.size()) {
        let warped_y =
            y as f32 + (warp_noise.sample_noise(x, y) + warp_noise.sample_noise(x * 3, y * 2) * 0.2) * warp_amount;
        let phase = (warped_y * count as f32 / height + x as f32 * slant.round() / width).rem_euclid(1.0);
        let light = if phase < CREST { (phase / CREST).powi(2) } else { (phase - 1.0) / (1.0 - CREST) * 1.3 };
        brush.paint(x, y, 0, light * amount);
    }
    Ok(())
}

pub fn draw_cracks(brush: &mut Brush, options: &LayerOptions) -> Result<()> {
    let crack_pattern = CrackPattern::new(brush.seed, brush.size(), options.get_scalar("size", 24.0)?);
    let depth = options.get_scalar("amount", 2.0)?;
    for (x, y) in iter_coordinates(brush.size()) {
        if brush.covers(x, y) && crack_pattern.contains(x, y) {
            brush.paint(x, y, 0, -depth);
            if !crack_pattern.contains(x, y + 1) {
                brush.add_shade(x, y + 1, depth * 0.35);
            }
        }
    }
    Ok(())
}

/// Draws vertical streaks from the top of each area.
pub fn draw_drips(brush: &mut Brush, options: &LayerOptions) -> Result<()> {
    let lengths = brush.create_lattice(0, [options.get_scalar("size", 12.0)?, f32::MAX]);
    let coverage = options.get_scalar("cover", 0.5)?;
    for area in brush.areas.clone() {
        for (u, v) in iter_coordinates(area.size) {
            let length = (lengths.sample_fractal_noise(area.x + u, 0) + coverage * 2.0 - 1.0) * area.size[1] as f32;
            if (v as f32) < length {
                brush.paint(area.x + u, area.y + v, 0, 0.0);
            }
        }
    }
    Ok(())
}

/// Draws a vertical shade gradient over each area.
pub fn draw_gradient(brush: &mut Brush, options: &LayerOptions) -> Result<()> {
    let (from, to) = (options.get_scalar("from", 0.0)?, options.get_scalar("to", 0.0)?);
    for area in brush.areas.clone() {
        for (u, v) in iter_coordinates(area.size) {
            brush.paint(area.x + u, area.y + v, 0, from + (to - from) * v as f32 / (area.size[1] - 1).max(1) as f32);
        }
    }
    Ok(())
}
