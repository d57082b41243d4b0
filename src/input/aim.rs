//! Twin-stick gamepad aiming and aim assist.

use super::InputContext;
use crate::sim::Actor;
use crate::ui::gamepad::{LEFT_STICK, RIGHT_STICK};
use glam::Vec2;

/// Aim distance in tiles, at minimum and at full stick deflection.
const AIM_DISTANCE: [f32; 2] = [2.5, 8.0];
const ASSIST_RANGE: f32 = 10.0;
/// Cosine of the maximum angle by which aim assist corrects the stick: 25 degrees.
const ASSIST_MIN_COSINE: f32 = 0.906;

/// The enemy within the assist cone of the right stick or, while the stick is centered, the nearest enemy.
pub fn find_assist_target<'a>(context: &InputContext<'a>) -> Option<&'a Actor> {
    let (world, stick) = (&context.state.world, context.controls.sticks[RIGHT_STICK].try_normalize());
    if !context.settings.aim_assist {
        return None;
    }
    let hero = world.actors[context.player_id].position;
    let cost = |enemy: &Actor| {
        let (direction, distance) = ((enemy.position - hero).normalize_or_zero(), enemy.position.distance(hero));
        let alignment = stick.map_or(1.0, |stick| stick.dot(direction));
        (distance < ASSIST_RANGE && alignment > ASSIST_MIN_COSINE).then_some(distance + (1.0 - alignment) * 40.0)
    };
    let enemies = world.iter_enemies().filter_map(|enemy| Some((cost(enemy)?, enemy)));
    let mut best: Option<(f32, &Actor)> = None;
    for (cost, enemy) in enemies {
        if best.is_none_or(|(min_cost, _)| cost < min_cost)
            && world.is_actor_visible(enemy)
            && world.map.has_line_of_sight(hero, enemy.position)
        {
            best = Some((cost, enemy));
        }
    }
    best.map(|(_, enemy)| enemy)
}

/// The position that the sticks aim at, in tiles, without aim assist.
pub fn compute_aim_position(context: &InputContext) -> Vec2 {
    let (hero, sticks) = (&context.state.world.actors[context.player_id], context.controls.sticks);
    let deflection = if sticks[RIGHT_STICK] == Vec2::ZERO { 0.5 } else { sticks[RIGHT_STICK].length() };
    let direction = sticks[RIGHT_STICK].try_normalize().or(sticks[LEFT_STICK].try_normalize()).unwrap_or(hero.facing);
    hero.position + direction * (AIM_DISTANCE[0] + (AIM_DISTANCE[1] - AIM_DISTANCE[0]) * deflection)
}

/// Blink is a dodge, so it follows the movement direction and ignores aim assist.
pub fn compute_blink_target(context: &InputContext) -> Vec2 {
    let hero = context.state.world.actors[context.player_id].position;
    let direction = context.controls.sticks[LEFT_STICK]
        .try_normalize()
        .unwrap_or((compute_aim_position(context) - hero).normalize_or_zero());
    hero + direction * ASSIST_RANGE
}
