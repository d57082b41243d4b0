//! Seeded random number generator (RNG). Each `RngStream` is independent, so an extra loot roll never changes map
//! generation.

use glam::Vec2;
use rand::{RngExt, seq::IndexedRandom, seq::SliceRandom};
use rand_pcg::Pcg32;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy)]
pub enum RngStream {
    Layout,
    Combat,
    Loot,
    Cosmetic,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Rng(Pcg32);

impl Rng {
    pub fn new(seed: u64, stream: RngStream) -> Self {
        // Mix the seed: consecutive seeds would otherwise give correlated first outputs.
        Self(Pcg32::new(seed.wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(23), stream as u64))
    }

    /// A uniform value in `[0, 1)`.
    pub fn next_f32(&mut self) -> f32 {
        self.0.random()
    }

    pub fn roll_chance(&mut self, probability: f32) -> bool {
        probability >= 1.0 || (probability > 0.0 && self.next_f32() < probability)
    }

    pub fn range_f32(&mut self, min: f32, max: f32) -> f32 {
        min + (max - min) * self.next_f32()
    }

    /// A uniform value in `min..=max`. Returns `min` if `max < min`.
    pub fn range_i32(&mut self, min: i32, max: i32) -> i32 {
        self.0.random_range(min..=max.max(min))
    }

    pub fn random_direction(&mut self) -> Vec2 {
        Vec2::from_angle(self.next_f32() * std::f32::consts::TAU)
    }

    pub fn point_in_disk(&mut self, radius: f32) -> Vec2 {
        self.random_direction() * (self.next_f32().sqrt() * radius)
    }

    pub fn choose<T: Copy>(&mut self, items: &[T]) -> Option<T> {
        items.choose(&mut self.0).copied()
    }

    /// Weighted random choice among `(value, weight)` pairs. Returns `None` if no weight is greater than 0.
    pub fn choose_weighted<T>(&mut self, choices: impl Iterator<Item = (T, f32)> + Clone) -> Option<T> {
        let choices = choices.filter(|(_, weight)| *weight > 0.0);
        let mut remaining = self.next_f32() * choices.clone().map(|(_, weight)| weight).sum::<f32>();
        let selected = choices.clone().find(|(_, weight)| {
            remaining -= weight;
            remaining < 0.0
        });
        selected.or_else(|| choices.last()).map(|(choice, _)| choice)
    }

    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        items.shuffle(&mut self.0);
    }
}
