//! Placement of a level's quest objects, hazard shelters and boss portal.

use super::{DistanceMap, spawn_prop};
use crate::content::{Content, LevelDef, Placement, Tiles};
use crate::sim::spatial::{CARDINAL_OFFSETS, tile_center, world_to_tile};
use crate::sim::{Interactable, InteractableKind, ObjectState, World};
use glam::{IVec2, Vec2, vec2};

/// The preferred minimum distance between landmarks that have no explicit coordinates.
const LANDMARK_SPACING: Tiles = 9.0;

/// Must run after NPCs and portals are spawned.
pub fn spawn_landmarks(content: &Content, level_def: &LevelDef, world: &mut World, exit_tile: Option<IVec2>) {
    let shelters =
        level_def.triggers.iter().filter_map(|trigger| trigger.tide.as_ref()).filter(|tide| tide.spacing > 0.0);
    if level_def.objects.is_empty() && level_def.boss_portal.is_none() && shelters.clone().next().is_none() {
        return;
    }
    let placer = LandmarkPlacer::new(world, exit_tile);
    let portal = world
        .interactables
        .iter()
        .position(|interactable| matches!(interactable.kind, InteractableKind::BossPortal { .. }));
    if let Some((index, placement)) = portal.zip(level_def.boss_portal) {
        let kind = world.interactables.remove(index).kind;
        world.interactables.push(Interactable::new(kind, placer.find_position(world, placement)));
    }
    for (index, object) in level_def.objects.iter().enumerate() {
        let position = placer.find_position(world, object.placement);
        if object.prop.is_some_and(|prop| content.props[prop].solid.is_some()) && position != world.entrance {
            world.map.block_tile(world_to_tile(position));
        }
        let kind = InteractableKind::Object { index, state: ObjectState::Locked, prop: object.prop };
        world.interactables.push(Interactable::new(kind, position));
    }
    for tide in shelters {
        // Sort by distance from the entrance, so that the first shelter is visible from it.
        let mut tiles: Vec<_> = placer.iter_clear_tiles(world).filter(|(_, steps)| *steps > 2).collect();
        tiles.sort_by_key(|&(tile, steps)| (steps, tile.x, tile.y));
        let mut placed: Vec<Vec2> = Vec::new();
        for position in tiles.into_iter().map(|(tile, _)| tile_center(tile)) {
            let is_clear =
                CARDINAL_OFFSETS.iter().all(|&offset| world.map.has_clearance(world_to_tile(position) + offset))
                    && world.interactables.iter().all(|interactable| interactable.position.distance(position) > 2.5);
            if is_clear && placed.iter().all(|other| other.distance(position) >= tide.spacing.max(4.0)) {
                spawn_prop(content, world, tide.shelter, position, None);
                placed.push(position);
            }
        }
    }
}

/// Chooses landmark positions from each tile's distances to the entrance and to the exit.
struct LandmarkPlacer {
    from_entrance: DistanceMap,
    from_end: DistanceMap,
    path_length: f32,
}

impl LandmarkPlacer {
    fn new(world: &World, exit_tile: Option<IVec2>) -> Self {
        let from_entrance = DistanceMap::new(world);
        let furthest = || world.map.iter_tiles().max_by_key(|&tile| from_entrance.get_distance(&world.map, tile));
        let end = exit_tile.or_else(furthest).unwrap_or_default();
        let path_length = from_entrance.get_distance(&world.map, end).unwrap_or(0) as f32;
        Self { from_entrance, from_end: DistanceMap(world.map.compute_distances(end)), path_length }
    }

    /// Tiles that can be blocked without disconnecting the map, each with its distance from the entrance.
    fn iter_clear_tiles(&self, world: &World) -> impl Iterator<Item = (IVec2, u32)> {
        let clear_tiles = world.map.iter_tiles().filter(|&tile| world.map.has_clearance(tile));
        clear_tiles.filter_map(|tile| Some((tile, self.from_entrance.get_distance(&world.map, tile)?)))
    }

    fn find_position(&self, world: &World, placement: Placement) -> Vec2 {
        if let Some((x, y)) = placement.x.zip(placement.y) {
            return self.from_entrance.find_nearest_reachable(world, vec2(x, y) + 0.5);
        }
        let score = |&(tile, entrance_distance): &(IVec2, u32)| {
            let (entrance_distance, exit_distance) =
                (entrance_distance as f32, self.from_end.get_distance(&world.map, tile).unwrap_or(0) as f32);
            let (progress, detour) = (
                (entrance_distance - exit_distance + self.path_length) / 2.0,
                (entrance_distance + exit_distance - self.path_length) / 2.0,
            );
            let occupied = world.interactables.iter().map(|interactable| interactable.position).chain([world.entrance]);
            let crowding =
                occupied.map(|other| (LANDMARK_SPACING - other.distance(tile_center(tile))).max(0.0)).sum::<f32>();
            let depth_error = (progress - placement.depth * self.path_length).abs();
            (if placement.off_path { detour.min(30.0) - depth_error * 0.5 } else { -detour - depth_error })
                - crowding * 20.0
        };
        let best = self
            .iter_clear_tiles(world)
            .map(|candidate| (score(&candidate), candidate.0))
            .max_by(|a, b| a.0.total_cmp(&b.0));
        best.map_or(world.entrance, |(_, tile)| tile_center(tile))
    }
}
