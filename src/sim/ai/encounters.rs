//! Creatures in scripted encounters: spawning, and the AI of special roles (escort, convoy, fleeing, raiding).

use super::behavior;
use crate::content::{AiRole, Content, CreatureDef, Id, PackMember, Ticks, Tiles};
use crate::sim::Event;
use crate::sim::combat::stats::ArchetypeKey;
use crate::sim::spatial::FlowField;
use crate::sim::world::{ActorId, Faction, World, spawn};
use glam::Vec2;

/// A convoy guard leaves its wagon when a hero is within this distance.
const GUARD_AGGRO_DISTANCE: Tiles = 7.0;
/// A fleeing creature stops at this distance from the nearest hero.
const MAX_FLEE_DISTANCE: Tiles = 10.0;

impl World {
    /// Whether a walkable path connects `position` to a hero within the flow field's window.
    pub fn is_reachable_from_hero(&self, position: Vec2) -> bool {
        self.flow_field.has_path_from(position)
    }
}

/// Spawns an awake enemy that gives no reward.
pub(in crate::sim) fn spawn_scripted_enemy(
    world: &mut World,
    content: &Content,
    creature: Id<CreatureDef>,
    position: Vec2,
) -> ActorId {
    let index = spawn::spawn_enemy(world, content, creature, &[], position);
    world.actors[index].summoner = Some(ActorId::default());
    behavior::stagger_cooldowns(world, content, index);
    world.events.push(Event::Spawned { creature, position: world.actors[index].position, faction: Faction::Enemy });
    world.actors[index].actor_id
}

pub(in crate::sim) fn spawn_scripted_pack(
    world: &mut World,
    content: &Content,
    pack: &[PackMember],
    position: Vec2,
) -> Vec<ActorId> {
    let mut actor_ids = Vec::new();
    for member in pack {
        for _ in 0..world.rng.range_i32(member.count[0].into(), member.count[1].into()) {
            let spawn_position = spawn::pick_position_near(world, position, 1.8);
            actor_ids.push(spawn_scripted_enemy(world, content, member.creature, spawn_position));
        }
    }
    actor_ids
}

/// Spawns an ally for the heroes to defend or escort, with stats scaled to `World::level`.
pub(in crate::sim) fn spawn_escorted_ally(
    world: &mut World,
    content: &Content,
    creature: Id<CreatureDef>,
    position: Vec2,
) -> ActorId {
    let index =
        spawn::spawn_actor(world, content, ArchetypeKey { is_escorted: true, ..ArchetypeKey::new(creature) }, position);
    world.actors[index].facing = Vec2::Y;
    world.actors[index].actor_id
}

/// A position 7 to 20 steps from a hero, preferring one with no line of sight, then the most distant.
pub(in crate::sim) fn pick_hidden_spawn_position(world: &mut World) -> Option<Vec2> {
    let hero_position = spawn::pick_living_hero_position(world);
    let samples: Vec<_> = (0..48).map(|_| hero_position + world.rng.point_in_disk(14.0)).collect();
    let candidates = samples
        .into_iter()
        .filter(|&position| world.flow_field.get_step_count(position).is_some_and(|steps| (7..=20).contains(&steps)));
    candidates.max_by_key(|&position| {
        (!world.map.has_line_of_sight(hero_position, position), hero_position.distance(position) as u32)
    })
}

/// Call it after the map changes.
pub(in crate::sim) fn invalidate_flow_field(world: &mut World) {
    world.flow_field = FlowField::default();
}

/// Updates a creature whose role or convoy destination overrides the default combat AI. Returns whether it was
/// handled.
pub(crate) fn update_role_ai(world: &mut World, content: &Content, index: usize, creature: &CreatureDef) -> bool {
    let player_id = world.actors.find_nearest_player(world.actors[index].position);
    let (actor, hero) = (&world.actors[index], &world.actors[player_id]);
    let heading = match (creature.role, actor.convoy_destination) {
        (AiRole::Escortee, _) => {
            if creature.speed > 0.0 {
                behavior::follow_hero(world, content, index);
            }
            return true;
        }
        (AiRole::Wagon, Some(goal)) => {
            // Cancel slows: a slowed wagon would block the convoy and make the countdown wrong.
            let speed_multiplier =
                (creature.tiles_per_second() * Ticks::SECONDS_PER_TICK / actor.speed.max(1e-4)).clamp(1.0, 8.0);
            let heading = actor.direction_to(goal) * speed_multiplier;
            world.actors[index].target = Some(hero.actor_id);
            behavior::try_use_creature_skill(world, content, index, player_id.index(), false);
            heading
        }
        (_, Some(goal)) if actor.range_to(hero) > GUARD_AGGRO_DISTANCE && actor.last_hit_tick.is_none() => {
            (goal - actor.position).clamp_length_max(1.0)
        }
        (AiRole::Coward, _) => get_flee_direction(world, index),
        (AiRole::Raider, _) => {
            let reachable =
                world.iter_protected_actors().filter(|ally| world.map.has_direct_path(actor.position, ally.position));
            let target = reachable.min_by(|a, b| actor.range_to(a).total_cmp(&actor.range_to(b)));
            let Some(target) = target.and_then(|target| world.actors.index_of(target.actor_id)) else {
                return false;
            };
            let is_in_range = actor.range_to(&world.actors[target]) <= world.get_stat_block(actor).engage_range;
            let heading = if is_in_range { Vec2::ZERO } else { actor.direction_to(world.actors[target].position) };
            world.actors[index].target = Some(world.actors[target].actor_id);
            if behavior::try_use_creature_skill(world, content, index, target, false) { Vec2::ZERO } else { heading }
        }
        _ => {
            world.actors[index].convoy_destination = None;
            return false;
        }
    };
    let actor = &mut world.actors[index];
    (actor.heading, actor.facing) = (heading, heading.normalize_or(actor.facing));
    true
}

fn get_flee_direction(world: &World, index: usize) -> Vec2 {
    let actor = &world.actors[index];
    let hero_position = world.actors.find_nearest_hero(actor.position).position;
    if actor.position.distance(hero_position) >= MAX_FLEE_DISTANCE {
        return Vec2::ZERO;
    }
    let directions = (0..8).map(|eighth| Vec2::from_angle(eighth as f32 * std::f32::consts::FRAC_PI_4));
    let distance_after_move = |direction: &Vec2| {
        world.map.move_and_slide(actor.position, *direction * 2.5, actor.radius).distance(hero_position)
    };
    directions.max_by(|a, b| distance_after_move(a).total_cmp(&distance_after_move(b))).unwrap_or_default()
}
