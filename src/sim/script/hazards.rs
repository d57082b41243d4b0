//! Environmental hazards: periodic rows of attacks, and the tide.

use super::triggers::is_timer_due;
use super::{ScriptEvent, to_world_position};
use crate::content::{Content, Delivery, Hazard, Ticks, Tide, Tiles};
use crate::sim::combat::scripted_attacks;
use crate::sim::spatial::world_to_tile;
use crate::sim::world::spawn;
use crate::sim::{AiState, PlayerId, Rng, RngStream, World};
use glam::Vec2;

/// A hazard further than this from every hero is not cast.
const ACTIVATION_RANGE: Tiles = 18.0;
const MAX_STEPS_PER_ROW: f32 = 64.0;
/// How long before the tide hits the nearest shelter is indicated.
const TIDE_WARNING: Ticks = Ticks::from_millis(6000);

impl World {
    pub fn iter_shelters(&self, tide: &Tide) -> impl Iterator<Item = Vec2> {
        let shelters = self.scenery.iter().filter(|scenery| scenery.is_present && scenery.prop == Some(tide.shelter));
        shelters.map(|scenery| scenery.position)
    }
}

pub(super) fn update_hazard(world: &mut World, content: &Content, hazard: &Hazard, elapsed: Ticks) {
    for row in 0..=hazard.extra {
        let first_tick = hazard.offset + Ticks(hazard.lag.0.saturating_mul(row.into()));
        if is_timer_due(elapsed, first_tick, hazard.every) {
            cast_hazard_row(world, content, hazard, row, (elapsed - first_tick).0 / hazard.every.0.max(1));
        }
    }
}

fn cast_hazard_row(world: &mut World, content: &Content, hazard: &Hazard, row: u8, cycle: u32) {
    let row_offset = Vec2::from(hazard.step) * f32::from(row);
    let [from, to] = [hazard.from, hazard.to].map(|end| end.map(|end| to_world_position(end) + row_offset));
    let hero_position = match from {
        Some(from) => world.actors.find_nearest_hero(from).position,
        None => spawn::pick_living_hero_position(world),
    };
    let mut casts = match content.skills[hazard.skill].delivery {
        Delivery::Projectile(_) => Vec::from_iter(from.map(|from| (from, to.unwrap_or(hero_position)))),
        Delivery::Zone(zone) => {
            let (from, to) = (from.unwrap_or(hero_position), to.or(from).unwrap_or(hero_position));
            let length = from.distance(to);
            let step_count = (length / (zone.radius * 1.6).max(0.5)).ceil().min(MAX_STEPS_PER_ROW);
            // Seeded by `cycle`, so that all rows of one cycle have the gap at the same offset and the hero can run
            // through.
            let gap_offset = Rng::new(world.seed ^ u64::from(cycle), RngStream::Layout).range_f32(0.15, 0.85) * length;
            let is_outside_gap =
                |offset: &f32| hazard.gap <= 0.0 || (offset - gap_offset).abs() > hazard.gap / 2.0 + zone.radius;
            let offsets = (0..=step_count as u32).map(|step| length * step as f32 / step_count.max(1.0));
            offsets
                .filter(is_outside_gap)
                .map(|offset| from.move_towards(to, offset))
                .map(|position| (position, position))
                .collect()
        }
        _ => Vec::new(),
    };
    casts.retain(|(from, _)| {
        from.distance(world.actors.find_nearest_hero(*from).position) < ACTIVATION_RANGE
            && !world.map.is_wall(world_to_tile(*from))
    });
    scripted_attacks::cast_scripted_skill(world, content, hazard.source, hazard.skill, &casts);
}

pub(super) fn update_tide(world: &mut World, content: &Content, trigger_index: usize, tide: &Tide, elapsed: Ticks) {
    let hero_position = world.actors[PlayerId::HOST].position;
    if is_timer_due(elapsed, tide.every, tide.every) {
        let shelters: Vec<_> = world.iter_shelters(tide).collect();
        let is_safe = |position: Vec2| shelters.iter().any(|shelter| shelter.distance(position) <= tide.radius);
        // The tide also damages awake enemies, so it can be used against a pack. Minions are exempt.
        let targets = world.iter_enemies().filter(|enemy| enemy.ai == AiState::Awake && !is_safe(enemy.position));
        let mut targets: Vec<_> = targets.filter_map(|enemy| world.actors.index_of(enemy.actor_id)).collect();
        let is_exposed = |&player_id: &PlayerId| !is_safe(world.actors[player_id].position);
        targets.extend(world.hero_states.ids().filter(is_exposed).map(PlayerId::index));
        for target in targets {
            scripted_attacks::apply_life_fraction_damage(world, content, target, tide.damage);
        }
        world.script.triggers[trigger_index].shelter = None;
        super::emit_script_event(
            world,
            ScriptEvent::TideHit { trigger_index, is_sheltered: is_safe(hero_position) },
            hero_position,
        );
    } else if get_time_to_tide(tide, elapsed) <= TIDE_WARNING && world.script.triggers[trigger_index].shelter.is_none()
    {
        let distances = world.map.compute_distances(world_to_tile(hero_position));
        // A shelter blocks its own tile, so measure the path to the tile in front of it.
        let get_path_distance = |position: &Vec2| {
            world.map.index_of(world_to_tile(*position + Vec2::Y)).map_or(u32::MAX, |index| distances[index])
        };
        world.script.triggers[trigger_index].shelter = world.iter_shelters(tide).min_by_key(get_path_distance);
    }
}

pub(super) fn get_time_to_tide(tide: &Tide, elapsed: Ticks) -> Ticks {
    tide.every - Ticks(elapsed.0 % tide.every.0.max(1))
}
