//! Parses a `.tiles` file and renders its images layer by layer.

use std::collections::BTreeMap;

use anyhow::{Context, Result, bail, ensure};

use super::brush::Brush;
use super::canvas::{Canvas, Ramp};
use super::noise::Seed;
use super::options::{LayerOptions, parse_number};
use super::stamp::{self, Stamp};
use super::{block_layouts, blocks, objects, surfaces};
use crate::material::Material;

const MAX_IMAGE_SIZE: i32 = 512;

/// The ramps and stamps that layers can reference.
#[derive(Clone, Default)]
pub struct Definitions {
    ramps: BTreeMap<String, Ramp>,
    stamps: BTreeMap<String, Stamp>,
}

pub struct Recipe {
    pub library: Definitions,
    pub images: Vec<(String, Canvas)>,
    /// The stamp that indented lines append to. If `None`, they are layers of the last image.
    current_stamp: Option<String>,
}

impl Recipe {
    pub fn evaluate(file_name: &str, text: &str, library: Definitions) -> Result<Self> {
        let mut recipe = Self { library, images: Vec::new(), current_stamp: None };
        for (index, line) in text.lines().enumerate() {
            let tokens: Vec<&str> = line.split('#').next().unwrap_or_default().split_whitespace().collect();
            let Some((&first, rest)) = tokens.split_first() else { continue };
            let result = match (line.starts_with([' ', '\t']), &recipe.current_stamp) {
                (false, _) => recipe.parse_declaration(&tokens),
                (true, Some(name)) => recipe.library.stamps.entry(name.clone()).or_default().add_row(&tokens),
                (true, None) => recipe.add_layer(first, rest),
            };
            result.with_context(|| format!("{file_name}:{}", index + 1))?;
        }
        Ok(recipe)
    }

    fn parse_declaration(&mut self, tokens: &[&str]) -> Result<()> {
        self.current_stamp = None;
        match *tokens {
            ["ramp", name, color] => {
                let [_outline, ramp @ ..] = Material::from_hex(color)?.build_ramp();
                self.library.ramps.insert(name.into(), ramp);
            }
            ["sketch", name] => {
                self.library.stamps.remove(name);
                self.current_stamp = Some(name.into());
            }
            ["image", name, "from", base] => {
                let base = self.find_image(base).with_context(|| format!("no earlier image is named `{base}`"))?;
                self.add_image(name, base.clone())?;
            }
            ["image", name, width, height] => {
                let size = [parse_number(width)? as i32, parse_number(height)? as i32];
                ensure!(
                    size.iter().all(|side| (1..=MAX_IMAGE_SIZE).contains(side)),
                    "width and height must be from 1 to {MAX_IMAGE_SIZE}, got {size:?}"
                );
                self.add_image(name, Canvas::blank(size))?;
            }
            _ => bail!("expected `ramp NAME RRGGBB`, `sketch NAME`, `image NAME W H` or `image NAME from IMAGE`"),
        }
        Ok(())
    }

    fn find_image(&self, name: &str) -> Option<&Canvas> {
        self.images.iter().find(|(other, _)| other == name).map(|(_, canvas)| canvas)
    }

    fn add_image(&mut self, name: &str, canvas: Canvas) -> Result<()> {
        ensure!(
            name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_'),
            "a name must contain only letters, digits and `_`, got `{name}`"
        );
        ensure!(self.find_image(name).is_none(), "image `{name}` is already defined");
        self.images.push((name.into(), canvas));
        Ok(())
    }

    fn add_layer(&mut self, kind: &str, tokens: &[&str]) -> Result<()> {
        let (image, canvas) = self.images.last_mut().context("a layer requires a preceding `image` line")?;
        let (mut options, mut ramps, mut stamp) = (LayerOptions::default(), Vec::new(), None);
        for &token in tokens {
            if let Some((key, values)) = token.split_once('=') {
                options.add(key, values)?;
            } else if matches!(kind, "stamp" | "scatter") && stamp.is_none() {
                stamp = Some(self.library.stamps.get(token).with_context(|| format!("unknown sketch `{token}`"))?);
            } else {
                ramps.push(*self.library.ramps.get(token).with_context(|| format!("unknown ramp `{token}`"))?);
            }
        }
        // Seed from names only, so that editing a layer's numbers or other layers does not change its random layout.
        let names: String = tokens.iter().filter(|token| !token.contains('=')).copied().collect();
        let seed =
            Seed::from_text(&format!("{image} {kind} {names}")).derive_child(options.get_scalar("seed", 0.0)? as i32);
        let brush = &mut Brush::new(canvas, ramps, seed, &options)?;
        match kind {
            "masonry" => blocks::draw_blocks(&block_layouts::build_masonry(brush, &options)?, brush, &options),
            "flags" => blocks::draw_blocks(&block_layouts::build_flagstones(brush, &options)?, brush, &options),
            "cells" => blocks::draw_blocks(&block_layouts::build_voronoi(brush, &options)?, brush, &options),
            "grid" => blocks::draw_blocks(&block_layouts::build_grid(brush, &options)?, brush, &options),
            "diamonds" => blocks::draw_blocks(&block_layouts::build_diamonds(brush, &options)?, brush, &options),
            "herringbone" => blocks::draw_blocks(&block_layouts::build_herringbone(brush, &options)?, brush, &options),
            "fill" => surfaces::draw_fill(brush),
            "noise" => surfaces::draw_noise(brush, &options),
            "waves" => surfaces::draw_waves(brush, &options),
            "cracks" => surfaces::draw_cracks(brush, &options),
            "drips" => surfaces::draw_drips(brush, &options),
            "fade" => surfaces::draw_gradient(brush, &options),
            "pipe" => objects::draw_pipe(brush),
            "books" => objects::draw_books(brush, &options),
            "heap" => objects::draw_heap(brush, &options),
            "stamp" => stamp::draw_stamps(stamp.context("expected a sketch name")?, brush, &options),
            "scatter" => stamp::scatter_stamps(stamp.context("expected a sketch name")?, brush, &options),
            _ => bail!("unknown layer `{kind}`"),
        }?;
        brush.emboss(options.get_scalar("raise", 0.0)?);
        options.ensure_all_read()
    }
}

#[cfg(test)]
mod tests {
    use super::{Definitions, Recipe};
    use anyhow::Result;

    fn render_layers(layers: &str) -> Result<Vec<[u8; 4]>> {
        let text = format!("ramp stone 506070\nimage floor 32 32\n{layers}");
        Ok(Recipe::evaluate("test.tiles", &text, Definitions::default())?.images[0].1.to_rgba())
    }

    #[test]
    fn errors_report_line_and_cause() {
        for (layer, cause) in [
            ("  marble stone", "unknown layer `marble`"),
            ("  fill slate", "unknown ramp `slate`"),
            ("  grid stone sise=8", "does not support option `sise`"),
            ("  grid stone size=0", "at least 1"),
            ("  grid stone size=7", "seam"),
            ("  noise amount=NaN", "not a number"),
            ("image ../up 8 8", "a name must contain"),
        ] {
            let message = format!("{:#}", render_layers(layer).unwrap_err());
            assert!(message.starts_with("test.tiles:3: ") && message.contains(cause), "{message}");
        }
    }

    #[test]
    fn areas_wrap_and_unpainted_shade_is_translucent() {
        let pixels = render_layers("  fill stone rect=31,0,2,1\n  fill shade=-2 rect=5,0,1,1").unwrap();
        assert_eq!([0, 1, 5, 31].map(|x| pixels[x][3]), [255, 0, 60, 255]);
    }
}
