//! Converts an intent to player input, and dodges telegraphs and projectiles after a reaction delay.

use super::Intent;
use crate::content::{Content, Delivery, Flag, Stat, Ticks, Tiles};
use crate::sim::{Actor, Faction, PlayerId, PlayerInput, Projectile, Telegraph, World};
use glam::Vec2;

/// Hazards younger than this are ignored.
const REACTION_TIME: Ticks = Ticks::from_millis(200);
/// The preferred clearance from a telegraph's edge.
const MARGIN: Tiles = 0.5;
/// The prediction horizons for projectiles and telegraphs, in seconds.
const PROJECTILE_HORIZON: f32 = 0.5;
const TELEGRAPH_HORIZON: f32 = 1.2;
/// The cost of standing in a telegraph. A projectile hit costs 1.
const TELEGRAPH_COST: f32 = 6.0;

pub fn build_direct_input(world: &World, player_id: PlayerId, intent: Intent) -> PlayerInput {
    let hero_position = world.actors[player_id].position;
    PlayerInput {
        // A move target persists until it is replaced, so stop by targeting the current position.
        move_target: intent.move_target.or(world.hero_states[player_id].get_path_destination().map(|_| hero_position)),
        aim: intent.cast.map(|(_, aim)| aim).or(intent.move_target).unwrap_or(hero_position),
        slots: intent.cast.map_or(0, |(slot, _)| 1 << slot),
        ..PlayerInput::default()
    }
}

pub fn build_dodging_input(
    content: &Content,
    world: &World,
    player_id: PlayerId,
    enemies: &[&Actor],
    intent: Intent,
) -> PlayerInput {
    let (hero_position, input) = (world.actors[player_id].position, build_direct_input(world, player_id, intent));
    let hazards = Hazards::from_world(content, world, player_id, intent.cast.is_some());
    let escape = || {
        hazards.find_blink_target(content, player_id, enemies).map(|aim| PlayerInput {
            aim,
            blink: true,
            ..PlayerInput::default()
        })
    };
    if intent.is_surrounded
        && let Some(escape) = escape()
    {
        return escape;
    }
    if hazards.telegraphs.is_empty() && hazards.projectiles.is_empty() {
        return input;
    }
    let desired_direction =
        intent.move_target.map_or(Vec2::ZERO, |destination| get_path_direction(world, player_id, destination));
    if hazards.compute_move_cost(player_id, desired_direction) == 0.0 {
        return input;
    }
    let cost = |walk: Vec2| hazards.compute_move_cost(player_id, walk) + walk.distance(desired_direction) * 0.3;
    let walk = iter_directions().chain([Vec2::ZERO]).min_by(|&a, &b| cost(a).total_cmp(&cost(b))).unwrap_or_default();
    let dodge_input =
        PlayerInput { move_direction: walk, move_target: (walk == Vec2::ZERO).then_some(hero_position), ..input };
    if hazards.compute_move_cost(player_id, walk) < TELEGRAPH_COST {
        return dodge_input;
    }
    // Attacking slows the hero, so stop attacking if blink is unavailable.
    escape().unwrap_or(PlayerInput { slots: 0, ..dodge_input })
}

/// The eight directions that the movement keys can produce.
fn iter_directions() -> impl Iterator<Item = Vec2> {
    (0..8).map(|octant| Vec2::from_angle(octant as f32 * std::f32::consts::FRAC_PI_4))
}

fn get_path_direction(world: &World, player_id: PlayerId, destination: Vec2) -> Vec2 {
    let hero_position = world.actors[player_id].position;
    let is_reachable = |point: &Vec2| world.map.has_direct_path(hero_position, *point);
    let next = Some(destination)
        .filter(is_reachable)
        .or_else(|| world.map.find_path(hero_position, destination).into_iter().find(is_reachable));
    next.map_or(Vec2::ZERO, |next| (next - hero_position).normalize_or_zero())
}

struct Hazards<'a> {
    world: &'a World,
    telegraphs: Vec<Telegraph>,
    projectiles: Vec<&'a Projectile>,
    /// The hero's speed in tiles per second.
    speed: f32,
}

impl<'a> Hazards<'a> {
    fn from_world(content: &'a Content, world: &'a World, player_id: PlayerId, is_attacking: bool) -> Self {
        let hero = &world.actors[player_id];
        let telegraphs =
            world.iter_telegraphs(content).filter(|telegraph| world.now >= telegraph.start_tick + REACTION_TIME);
        let projectiles = world.combat.projectiles.iter().filter(|projectile| {
            projectile.attack.faction == Faction::Enemy
                && world.now >= projectile.spawn_tick + REACTION_TIME
                && projectile.position.distance(hero.position) < 6.0
                && world.is_visible(projectile.position)
        });
        let speed_factor = if is_attacking { content.rules.hero.speed_while_attacking } else { 1.0 };
        Self {
            world,
            telegraphs: telegraphs.filter(|telegraph| telegraph.shape.signed_distance(hero.position) < 8.0).collect(),
            // An active channel destroys projectiles before they hit.
            projectiles: if world.hero_states[player_id].channel.is_some() {
                Vec::new()
            } else {
                projectiles.collect()
            },
            speed: world.compute_stat(content, hero, Stat::MoveSpeed) * speed_factor,
        }
    }

    fn compute_move_cost(&self, player_id: PlayerId, direction: Vec2) -> f32 {
        let (world, hero) = (self.world, &self.world.actors[player_id]);
        let is_immobile = hero.flags.has(Flag::CannotMove);
        let predict_position = |seconds: f32| {
            if is_immobile {
                hero.position
            } else {
                world.map.move_and_slide(hero.position, direction * self.speed * seconds, hero.radius)
            }
        };
        let telegraphs = self.telegraphs.iter().map(|telegraph| match (telegraph.hit_tick - world.now).as_seconds() {
            0.0 => compute_telegraph_cost(telegraph, predict_position(0.4)),
            // The second term favors leaving early, and penalizes paths through the telegraph.
            seconds => {
                compute_telegraph_cost(telegraph, predict_position(seconds.min(TELEGRAPH_HORIZON)))
                    + compute_telegraph_cost(telegraph, predict_position(0.2)) * 0.15
            }
        });
        let velocity = (predict_position(PROJECTILE_HORIZON) - hero.position) / PROJECTILE_HORIZON;
        let hits = self.projectiles.iter().filter(|projectile| {
            let (offset, relative_velocity) =
                (projectile.position - hero.position, projectile.velocity / Ticks::SECONDS_PER_TICK - velocity);
            let closest_time = (-offset.dot(relative_velocity) / relative_velocity.length_squared().max(1e-3))
                .clamp(0.0, PROJECTILE_HORIZON);
            (offset + relative_velocity * closest_time).length() < hero.radius + 0.25
        });
        telegraphs.sum::<f32>() + hits.count() as f32
    }

    /// Returns the least crowded safe blink destination, if blink is usable.
    fn find_blink_target(&self, content: &Content, player_id: PlayerId, enemies: &[&Actor]) -> Option<Vec2> {
        let (world, blink) = (self.world, &content.skills[content.rules.blink]);
        let Delivery::Blink { distance } = blink.delivery else { return None };
        if world.hero_states[player_id].get_remaining_cooldown(content.rules.blink) > Ticks::ZERO
            || world.hero_states[player_id].mana < world.get_hero_stat_block(player_id).compute_mana_cost(blink)
        {
            return None;
        }
        let hero_position = world.actors[player_id].position;
        let landings = iter_directions()
            .map(|direction| world.map.clip_to_walls(hero_position, hero_position + direction * distance));
        let safe = landings.filter(|&position| {
            position.distance(hero_position) > distance / 2.0
                && self.telegraphs.iter().all(|telegraph| compute_telegraph_cost(telegraph, position) == 0.0)
        });
        let crowding = |position: Vec2| {
            enemies.iter().map(|enemy| enemy.position.distance(position).max(1.0).recip()).sum::<f32>()
        };
        safe.min_by(|&a, &b| crowding(a).total_cmp(&crowding(b)))
    }
}

/// The cost increases with penetration depth, so that its gradient always leads out of the telegraph.
fn compute_telegraph_cost(telegraph: &Telegraph, position: Vec2) -> f32 {
    match telegraph.shape.signed_distance(position) {
        outside if outside >= MARGIN => 0.0,
        near if near > 0.15 => MARGIN - near + 1.0,
        inside => TELEGRAPH_COST + 0.15 - inside,
    }
}
