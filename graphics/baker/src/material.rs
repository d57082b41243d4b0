//! Materials: a color ramp with an optional surface pattern, or an emissive color.

use anyhow::{Result, bail};
use glam::{Vec3, vec3};

use crate::pattern::{OverlayPattern, ReliefPattern};
use crate::tokenizer::Tokens;

/// Palette entries per material: the outline, then five shades from dark to light.
pub const RAMP_LENGTH: usize = 6;
/// An emissive material's shades from this index up emit light. Lower shades are used while emission is off.
pub const FIRST_LIT_SHADE: i32 = 2;

#[derive(Clone, Debug, PartialEq)]
pub struct Material {
    color: Vec3,
    pub is_emissive: bool,
    pub is_metal: bool,
    pub relief: Option<(ReliefPattern, f32)>,
    /// The pattern in which a second material replaces this one, and that material's name.
    pub overlay: Option<(OverlayPattern, String)>,
}

impl Material {
    pub fn from_hex(hex: &str) -> Result<Material> {
        let rgb = match u32::from_str_radix(hex, 16) {
            Ok(rgb) if hex.len() == 6 => rgb,
            _ => bail!("a color must be written as RRGGBB, got `{hex}`"),
        };
        let [_, r, g, b] = rgb.to_be_bytes().map(f32::from);
        Ok(Material { color: vec3(r, g, b), is_emissive: false, is_metal: false, relief: None, overlay: None })
    }

    /// Parses the arguments of a `material` or `glow` statement: `NAME RRGGBB [options]`.
    pub fn parse<'a>(keyword: &str, tokens: &mut Tokens<'a>) -> Result<(&'a str, Material)> {
        let name = tokens.parse_name()?;
        let mut material = Material::from_hex(tokens.expect_token("a color, as RRGGBB")?)?;
        material.is_emissive = keyword == "glow";
        while let Some(option) = tokens.next_token() {
            if option == "metal" {
                material.is_metal = true;
            } else if let Some(relief) = ReliefPattern::from_name(option) {
                material.relief = Some((relief, tokens.parse_in_range(0.2..=500.0)?));
            } else if let Some(make_overlay) = OverlayPattern::from_name(option) {
                let overlay_name = tokens.parse_name()?.to_owned();
                material.overlay = Some((make_overlay(tokens.parse_in_range(0.01..=500.0)?), overlay_name));
            } else {
                bail!("unknown material option `{option}`");
            }
        }
        Ok((name, material))
    }

    /// The base color is the middle shade. Shadows are hue-shifted to violet and highlights to yellow.
    pub fn build_ramp(&self) -> [[u8; 3]; RAMP_LENGTH] {
        let color = self.color;
        let outline = color * 0.1 + vec3(9.0, 6.0, 16.0);
        let deep_shadow = color * vec3(0.38, 0.33, 0.46) + vec3(7.0, 4.0, 18.0);
        let ramp = if self.is_emissive {
            let rim = color * (color / color.max_element().max(1.0)).lerp(Vec3::ONE, 0.6) * 0.82;
            [outline, deep_shadow * 0.6, deep_shadow, rim, color, color.lerp(vec3(255.0, 255.0, 240.0), 0.62)]
        } else {
            let shadow = color * vec3(0.67, 0.62, 0.74) + vec3(3.0, 1.0, 10.0);
            let lit = color * 1.2 + vec3(16.0, 15.0, 4.0);
            let highlight =
                lit.min(Vec3::splat(255.0)).lerp(vec3(255.0, 250.0, 222.0), if self.is_metal { 0.55 } else { 0.24 });
            [outline, deep_shadow, shadow, color, lit, highlight]
        };
        ramp.map(|shade| shade.to_array().map(|channel| channel.round() as u8))
    }
}
