//! Constrains the autopilot's movement to the area that a scripted objective requires.

use super::Intent;
use crate::content::Tiles;
use crate::sim::{PlayerId, World};
use glam::Vec2;

/// The inset from the circle's edge, so that a dodge does not leave the circle.
const MARGIN: Tiles = 0.9;

/// Clamps the movement of `intent` to the circle with `center` and `radius`.
pub fn clamp_to_circle(world: &World, player_id: PlayerId, center: Vec2, radius: Tiles, intent: Intent) -> Intent {
    let (hero_position, radius) = (world.actors[player_id].position, (radius - MARGIN).max(1.2));
    let clamp_point = |point: Vec2| center + (point - center).clamp_length_max(radius);
    let move_target = match intent.move_target {
        // Move to the center, because the nearest edge may be behind a wall.
        _ if hero_position.distance(center) > radius + MARGIN => Some(center),
        None if hero_position.distance(center) > radius + 0.2 => Some(clamp_point(hero_position)),
        requested => requested.map(clamp_point),
    };
    Intent { move_target, is_surrounded: false, ..intent }
}
