//! The hue that is kept for enemy attacks and their warnings. Nothing friendly, and no prop or floor, uses it.

use crate::content::{Rgb, SkillVisuals};
use crate::sim::Faction;

pub const DANGER_COLOR: u32 = 0xff_2bb0;
pub const DANGER_EDGE_COLOR: u32 = 0xff_66cc;
/// Separates a warning from a floor or a crowd of any brightness.
pub const DANGER_OUTLINE_COLOR: u32 = 0x24_0418;

/// `look` as `faction` casts it: an enemy's effect has the danger hue at its edge.
pub fn apply_faction(look: SkillVisuals, faction: Faction) -> SkillVisuals {
    let [_, danger @ ..] = DANGER_COLOR.to_be_bytes();
    if faction == Faction::Enemy { SkillVisuals { accent: Some(danger), ..look } } else { look }
}

/// Whether `color` is bright, saturated, and of a hue from 305 to 335 degrees.
pub fn is_danger_color(color: Rgb) -> bool {
    let [red, green, blue] = color.map(f32::from);
    let chroma = red - green;
    red >= 153.0 && chroma >= red * 0.55 && (305.0..=335.0).contains(&(360.0 - 60.0 * (blue - green) / chroma))
}
