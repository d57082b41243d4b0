//! The tint, haze and opacity of a stage layer.
//!
//! The top byte of a stage pixel is 0 if the compositor lights it, `UNLIT` if its color is final, and `GLOWING` if it
//! also blooms. Values between them blend.

use super::timeline::LayerState;
use crate::content::StageLayer;
use crate::render::canvas::{EMISSIVE, WHITE, lerp_color_fixed, pack_rgb};

pub const UNLIT: u32 = EMISSIVE;
pub const GLOWING: u32 = 255 << 24;

/// Multiplies the RGB channels, and clears the top byte.
#[inline]
pub fn multiply_color(color: u32, factor: u32) -> u32 {
    let multiply = |shift: u32| ((color >> shift & 255) * ((factor >> shift & 255) + 1)) >> 8 << shift;
    multiply(16) | multiply(8) | multiply(0)
}

/// Converts a fraction from 0 to 1 to a weight from 0 to 256.
pub fn to_weight(fraction: f32) -> u32 {
    ((fraction * 256.0) as u32).min(256)
}

#[derive(Clone, Copy)]
pub struct Paint {
    tint: u32,
    haze_color: u32,
    haze_weight: u32,
    power_weight: u32,
    opacity_weight: u32,
}

impl Paint {
    pub fn new(layer: &StageLayer, state: LayerState, ambient: u32, haze_color: u32) -> Self {
        let (haze_weight, tint) =
            (to_weight(layer.haze.unwrap_or(0.9 - layer.parallax)), layer.tint.map_or(WHITE, pack_rgb));
        Self {
            // A hazy layer is beyond the reach of the stage's lights, so the ambient light is all that it receives.
            tint: if haze_weight > 0 { multiply_color(tint, ambient) } else { tint },
            haze_color,
            haze_weight,
            power_weight: to_weight(state.power),
            opacity_weight: to_weight(state.opacity),
        }
    }

    pub fn with_opacity(self, opacity: f32) -> Self {
        Self { opacity_weight: (self.opacity_weight * to_weight(opacity)) >> 8, ..self }
    }

    /// Draws `color` over `pixel`. `color` is emissive if its top byte is not 0.
    #[inline]
    pub fn blend(self, pixel: &mut u32, color: u32) {
        const EXTINGUISHED_TINT: u32 = 0x30_3448;
        let shaded = if color < UNLIT {
            self.shade_surface(color)
        } else {
            let glow = lerp_color_fixed(color, self.haze_color, self.haze_weight / 3) | GLOWING;
            lerp_color_fixed(self.shade_surface(multiply_color(color, EXTINGUISHED_TINT)), glow, self.power_weight)
        };
        *pixel = lerp_color_fixed(*pixel, shaded, self.opacity_weight);
    }

    #[inline]
    fn shade_surface(self, color: u32) -> u32 {
        let tinted = multiply_color(color, self.tint);
        if self.haze_weight > 0 { lerp_color_fixed(tinted, self.haze_color, self.haze_weight) | UNLIT } else { tinted }
    }
}
