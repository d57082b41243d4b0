//! `PlayerId`, and `PerPlayer`, a list with one entry for each player.

use serde::{Deserialize, Serialize};
use std::ops::{Index, IndexMut};

pub const MAX_PLAYERS: usize = 4;

/// Identifies a player of one game. IDs are assigned in joining order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct PlayerId(u8);

impl PlayerId {
    /// The player who started the game. The story, the difficulty and the save are theirs.
    pub const HOST: Self = Self(0);

    /// The index of this player's input in a tick, and of their hero in `World::actors`.
    pub fn index(self) -> usize {
        self.0.into()
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PerPlayer<T>(Vec<T>);

impl<T> Default for PerPlayer<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T> PerPlayer<T> {
    pub fn ids(&self) -> impl DoubleEndedIterator<Item = PlayerId> + Clone + use<T> {
        (0..self.0.len() as u8).map(PlayerId)
    }

    pub fn values(&self) -> impl Iterator<Item = &T> {
        self.0.iter()
    }

    pub fn values_mut(&mut self) -> impl Iterator<Item = &mut T> {
        self.0.iter_mut()
    }

    pub fn get(&self, player_id: PlayerId) -> Option<&T> {
        self.0.get(player_id.index())
    }

    pub fn count(&self) -> usize {
        self.0.len()
    }

    pub(in crate::sim) fn push(&mut self, value: T) -> PlayerId {
        self.0.push(value);
        PlayerId(self.0.len() as u8 - 1)
    }
}

impl<T> Index<PlayerId> for PerPlayer<T> {
    type Output = T;
    fn index(&self, player_id: PlayerId) -> &T {
        &self.0[player_id.index()]
    }
}

impl<T> IndexMut<PlayerId> for PerPlayer<T> {
    fn index_mut(&mut self, player_id: PlayerId) -> &mut T {
        &mut self.0[player_id.index()]
    }
}
