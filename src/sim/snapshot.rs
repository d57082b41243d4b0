//! Exact snapshots of a `GameState`, and the state hash that covers them.
//!
//! A snapshot refers to content by index, so it is valid only with the same game version and content.

use super::GameState;
use super::spatial::SpatialGrid;
use anyhow::{Result, anyhow};
use serde::Serialize;

fn to_bytes(value: &impl Serialize) -> Vec<u8> {
    // Postcard fails only for a sequence of unknown length, and the simulation has none.
    postcard::to_vec(value).unwrap_or_default()
}

pub(super) fn compute_hash(value: &impl Serialize) -> u64 {
    xxhash_rust::xxh3::xxh3_64(&to_bytes(value))
}

impl GameState {
    /// A cheaper clone without the spatial grids' cells. It can be serialized and hashed, but not simulated.
    pub fn clone_for_snapshot(&self) -> Self {
        let mut state = self.clone();
        state.world.grids = self.world.grids.each_ref().map(SpatialGrid::clone_colliders).into();
        state
    }

    pub fn to_snapshot(&self) -> Vec<u8> {
        to_bytes(self)
    }

    /// `bytes` must come from `to_snapshot`: the indices in it are not validated.
    pub fn from_snapshot(bytes: &[u8]) -> Result<Self> {
        let mut state: Self = postcard::from_bytes_exact(bytes).map_err(|error| anyhow!("{error:?}"))?;
        let mut suspended = state.suspended_level.as_mut();
        while let Some(level) = suspended {
            level.world.flow_field.rebuild(&level.world.map);
            suspended = level.outer.as_deref_mut();
        }
        state.world.flow_field.rebuild(&state.world.map);
        Ok(state)
    }

    /// A hash of the whole snapshot. It is identical on every machine.
    pub fn state_hash(&self) -> String {
        format!("{:016x}", compute_hash(self))
    }
}
