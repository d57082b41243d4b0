//! Places chests and breakables along the walls of a generated dungeon.

use super::decoration::can_block;
use super::{DistanceMap, spawn_prop};
use crate::content::{Container, Content, LevelDef, Tiles};
use crate::sim::spatial::{tile_center, world_to_tile};
use crate::sim::{Rng, World};
use glam::{IVec2, Vec2};

/// The minimum distance between two chests, and between a group of breakables and any other container.
const SPACING: [Tiles; 2] = [14.0, 4.0];

pub fn spawn_containers(
    content: &Content,
    level_def: &LevelDef,
    world: &mut World,
    distances: &DistanceMap,
    rng: &mut Rng,
) {
    let Some(generator) = &level_def.generator else { return };
    let map = &world.map;
    let mut is_taken = vec![false; map.tile_count()];
    let occupied_positions =
        world.actors.iter().map(|actor| actor.position).chain(world.scenery.iter().map(|scenery| scenery.position));
    occupied_positions
        .filter_map(|position| map.index_of(world_to_tile(position)))
        .for_each(|index| is_taken[index] = true);
    let is_free = |tile: IVec2| {
        map.index_of(tile).is_some_and(|index| !is_taken[index])
            && distances.get_distance(map, tile).is_some()
            && world.interactables.iter().all(|interactable| interactable.position.distance(tile_center(tile)) > 4.0)
    };
    // Against a north or side wall, a container is not occluded.
    let find_adjacent_wall =
        |tile: IVec2| [IVec2::NEG_Y, IVec2::X, IVec2::NEG_X].iter().position(|&offset| map.is_wall(tile + offset));
    let mut candidates: Vec<IVec2> = map
        .iter_edge_tiles()
        .filter(|&tile| find_adjacent_wall(tile).is_some() && map.is_walkable(tile + IVec2::Y) && is_free(tile))
        .collect();
    rng.shuffle(&mut candidates);

    let mut placed: Vec<(Vec2, bool)> = Vec::new();
    for spawn_rule in &content.loot.containers {
        let prop = &content.props[spawn_rule.prop];
        let Some(Container { breakable: fragile, .. }) = prop.container else { continue };
        let container_count = (spawn_rule.per_pack * f32::from(generator.packs) + rng.next_f32()) as usize;
        let end = placed.len().saturating_add(container_count);
        for &tile in &candidates {
            if placed.len() == end {
                break;
            }
            let is_far_enough = |&(other, other_fragile): &(Vec2, bool)| {
                other.distance(tile_center(tile)) >= SPACING[usize::from(fragile || other_fragile)]
            };
            // A solid container must be against the north wall of a room, never in a passage.
            let map = &world.map;
            let is_out_of_path =
                map.is_wall(tile - IVec2::Y) && map.has_clearance(tile + IVec2::Y * 2) && can_block(map, tile);
            let fits = prop.solid.is_none_or(|solid| solid == [1, 1] && is_out_of_path);
            if !fits || !placed.iter().all(is_far_enough) {
                continue;
            }
            placed.push((tile_center(tile), fragile));
            spawn_prop(content, world, spawn_rule.prop, tile_center(tile), None);
            let (direction, extra_count) =
                (rng.random_direction(), if fragile && prop.solid.is_none() { rng.range_i32(0, 2) } else { 0 });
            for offset in [direction, direction.perp()].into_iter().take(extra_count as usize) {
                let position = world.map.move_and_slide(tile_center(tile), offset * 0.8, 0.35);
                if position.distance(tile_center(tile)) > 0.55 {
                    spawn_prop(content, world, spawn_rule.prop, position, None);
                }
            }
        }
    }
}
