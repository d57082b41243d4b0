//! Floating damage and healing numbers. Numbers close in position and time are merged, to stay readable.

use glam::Vec2;

use crate::ui::Color;

const MAX_NUMBERS: usize = 36;
const CROWD_THRESHOLD: usize = 4;
const LIFETIME_SECONDS: f32 = 0.85;
/// Other numbers can merge into a number until it reaches this age.
const MERGE_WINDOW_SECONDS: f32 = 0.45;

pub struct DamageNumber {
    /// In tiles.
    pub position: Vec2,
    pub amount: f32,
    pub color: Color,
    pub critical: bool,
    pub is_healing: bool,
    pub age: f32,
}

impl DamageNumber {
    /// Returns the distance it has risen, in tiles.
    pub fn get_rise_offset(&self) -> f32 {
        1.0 - (1.0 - self.age / LIFETIME_SECONDS).powi(3)
    }

    pub fn get_opacity(&self) -> f32 {
        ((LIFETIME_SECONDS - self.age) * 4.0).min(1.0)
    }
}

#[derive(Default)]
pub struct DamageNumbers(Vec<DamageNumber>);

impl DamageNumbers {
    pub fn add(&mut self, new: DamageNumber) {
        // The merge radius grows with the count of active numbers.
        let merge_radius = 0.9 + self.0.len() as f32 * 0.14;
        // In a crowd, damage of every type merges. The hero's own damage and healing never merge with it.
        let is_dealt = |number: &DamageNumber| !number.is_healing && number.color != Color::RED;
        let merges_any_type = self.0.len() >= CROWD_THRESHOLD && is_dealt(&new);
        let can_merge = |existing: &&mut DamageNumber| {
            (existing.color == new.color || (merges_any_type && is_dealt(existing)))
                && existing.age < MERGE_WINDOW_SECONDS
                && existing.position.distance(new.position) < merge_radius
        };
        if let Some(existing) = self.0.iter_mut().find(can_merge) {
            (existing.amount, existing.critical) = (existing.amount + new.amount, existing.critical || new.critical);
            return;
        }
        if self.0.len() == MAX_NUMBERS {
            self.0.remove(0);
        }
        self.0.push(new);
    }

    pub fn update(&mut self, delta_seconds: f32) {
        self.0.iter_mut().for_each(|number| number.age += delta_seconds);
        self.0.retain(|number| number.age < LIFETIME_SECONDS);
    }

    pub fn iter(&self) -> impl Iterator<Item = &DamageNumber> {
        self.0.iter().filter(|number| number.amount >= 0.5)
    }
}
