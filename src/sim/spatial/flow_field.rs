//! Flow field: one breadth-first distance map to the nearest hero, which all creatures share instead of
//! pathfinding individually.

use super::{CARDINAL_OFFSETS, Map, tile_center, world_to_tile};
use glam::{IVec2, Vec2};
use serde::{Deserialize, Serialize};

/// The field covers only this many tiles around each goal, so the search cost is independent of the map size.
const WINDOW_RADIUS: i32 = 40;
const UNREACHABLE: u16 = u16::MAX;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct FlowField {
    goals: Vec<IVec2>,
    /// The top-left tile and the size of the rectangle that `distances` covers.
    origin: IVec2,
    size: IVec2,
    #[serde(skip)]
    distances: Vec<u16>,
    #[serde(skip)]
    queue: Vec<IVec2>,
}

impl FlowField {
    /// Recomputes the distances, which are not serialized.
    pub fn rebuild(&mut self, map: &Map) {
        let goals = std::mem::take(&mut self.goals);
        self.set_goals(map, &goals);
    }

    pub fn set_goals(&mut self, map: &Map, goals: &[IVec2]) {
        if self.goals == goals {
            return;
        }
        goals.clone_into(&mut self.goals);
        let [min, max] =
            [IVec2::min, IVec2::max].map(|select| goals.iter().copied().reduce(select).unwrap_or_default());
        (self.origin, self.size) = (min - WINDOW_RADIUS, max - min + 2 * WINDOW_RADIUS + 1);
        self.distances.clear();
        self.distances.resize(self.size.element_product() as usize, UNREACHABLE);
        goals.clone_into(&mut self.queue);
        for &goal in goals {
            let local = goal - self.origin;
            self.distances[(local.y * self.size.x + local.x) as usize] = 0;
        }
        let is_in_window = |tile: IVec2| goals.iter().any(|goal| (tile - goal).abs().max_element() <= WINDOW_RADIUS);
        let mut queue_index = 0;
        while let Some(&tile) = self.queue.get(queue_index) {
            queue_index += 1;
            let distance = self.get_tile_distance(tile) + 1;
            for neighbor in CARDINAL_OFFSETS.map(|step| tile + step) {
                if let Some(index) = self.index_of(neighbor).filter(|&index| {
                    self.distances[index] == UNREACHABLE && map.is_walkable(neighbor) && is_in_window(neighbor)
                }) {
                    self.distances[index] = distance;
                    self.queue.push(neighbor);
                }
            }
        }
    }

    fn index_of(&self, tile: IVec2) -> Option<usize> {
        let local = tile - self.origin;
        ((local.x as u32) < self.size.x as u32 && (local.y as u32) < self.size.y as u32)
            .then(|| (local.y * self.size.x + local.x) as usize)
    }

    fn get_tile_distance(&self, tile: IVec2) -> u16 {
        self.index_of(tile).map_or(UNREACHABLE, |index| self.distances[index])
    }

    pub fn get_step_count(&self, from: Vec2) -> Option<u16> {
        Some(self.get_tile_distance(world_to_tile(from))).filter(|&steps| steps != UNREACHABLE)
    }

    /// Whether the field has a path from `from` to a goal.
    pub fn has_path_from(&self, from: Vec2) -> bool {
        self.get_tile_distance(world_to_tile(from)) != UNREACHABLE
    }

    /// Whether a step in `direction` crosses open ground and reduces the distance to the goal. Direct steps keep a
    /// horde spread out, whereas tile-to-tile steps would line it up along a goal's row and column.
    pub fn can_move_directly(&self, map: &Map, from: Vec2, direction: Vec2) -> bool {
        let (tile, ahead) =
            (world_to_tile(from), world_to_tile(from + direction / direction.abs().max_element().max(0.5)));
        map.has_clearance(tile) && self.get_tile_distance(ahead) < self.get_tile_distance(tile)
    }

    /// The center of the next tile towards the goal, if there is a path.
    pub fn get_next_waypoint(&self, map: &Map, from: Vec2) -> Option<Vec2> {
        let tile = world_to_tile(from);
        let current_distance =
            Some(self.get_tile_distance(tile)).filter(|&current_distance| current_distance != UNREACHABLE)?;
        let (best, _) = map.iter_neighbors(tile).min_by_key(|&(next, _)| self.get_tile_distance(next))?;
        (self.get_tile_distance(best) < current_distance).then(|| tile_center(best))
    }
}
