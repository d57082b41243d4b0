//! Selects the next navigation target on a floor.

use super::{FloorFeature, RunState};
use crate::content::Content;
use crate::sim::spatial::{tile_center, world_to_tile};
use crate::sim::{Guidance, PlayerId, World};
use glam::Vec2;

impl RunState {
    /// Returns the interactable index of the stairs.
    pub fn get_stairs_index(&self) -> usize {
        self.features
            .iter()
            .find(|(_, feature)| *feature == FloorFeature::Stairs)
            .map_or(0, |&(interactable, _)| interactable)
    }

    /// Returns the stairs once they are explored and open. Until then returns the next unvisited room, or else the
    /// boss.
    pub fn get_navigation_target(&self, content: &Content, world: &World) -> Option<Guidance> {
        let boss = world.find_boss(content);
        let exit_target = boss.map_or(Guidance::Use(self.get_stairs_index()), |boss| Guidance::MoveTo(boss.position));
        let is_exit_found = boss.is_none() && world.is_explored(world.interactables[self.get_stairs_index()].position);
        if self.result.is_some() {
            return None;
        }
        let unexplored = if is_exit_found { None } else { self.find_unvisited_room(world) };
        Some(unexplored.map_or(exit_target, Guidance::MoveTo))
    }

    /// Returns the center of the nearest unvisited room, excluding boss rooms.
    pub fn find_unvisited_room(&self, world: &World) -> Option<Vec2> {
        use crate::content::RoomKind::{Boss, MiniBoss};
        let distances = world.map.compute_distances(world_to_tile(world.actors[PlayerId::HOST].position));
        let rooms = self.rooms.iter().filter(|room| !room.is_visited && !matches!(room.kind, Boss | MiniBoss));
        let positions = rooms.map(|room| world.map.find_nearest_walkable(tile_center(room.center())));
        let candidates =
            positions.filter_map(|position| Some((distances[world.map.index_of(world_to_tile(position))?], position)));
        candidates
            .filter(|(distance, _)| *distance != u32::MAX)
            .min_by_key(|(distance, _)| *distance)
            .map(|(_, position)| position)
    }
}
