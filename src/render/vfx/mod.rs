//! Visual effects (VFX): particles, decals, projectiles, telegraphs and status effects.

pub(super) mod damage_numbers;
pub(super) mod decals;
pub(super) mod effect;
pub(super) mod ground_effects;
pub(super) mod loot_beams;
pub(super) mod particles;
pub(super) mod projectiles;
pub(super) mod skill_props;
pub(super) mod status_effects;
pub(super) mod threats;
