//! Creature AI.

pub(super) mod behavior;
pub(super) mod encounters;
