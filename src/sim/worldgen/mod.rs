//! Procedural level generation: builds a `World` from a `LevelDef` and a seed.

mod containers;
pub(super) mod decoration;
pub(super) mod furnishing;
mod landmarks;
pub(super) mod layout;
mod packs;

pub use furnishing::{FurnishedRoom, Furnishing};
pub use layout::TileRect;

use super::spatial::{Map, tile_center, world_to_tile};
use super::{Interactable, InteractableKind, Loot, Rng, RngStream, Scenery, World};
use crate::content::{
    Container, Content, Id, LevelDef, LevelKind, Prop, RoomTemplate, Solidity, StoryCondition, TileMap, get_tile_family,
};
use crate::sim::world::{caches, pickup, waves};
use furnishing::EmptyRoom;
use glam::{IVec2, Vec2, vec2};

/// Generates level `id`, with a hero that has no stats yet at its entrance.
pub fn generate_world(content: &Content, id: Id<LevelDef>, tier: u32, seed: u64) -> World {
    let level_def = &content.levels[id];
    let mut rng = Rng::new(seed, RngStream::Layout);
    let plan = level_def.generator.as_ref().map(|generator| layout::generate_layout(generator, &mut rng));
    let (map, entrance, exit_tile) = match &plan {
        Some(plan) => {
            let tiles = decoration::build_tile_map(plan, level_def.room_templates.is_empty(), &mut rng);
            (Map::new(tiles), plan.entrance, Some(plan.exit_tile))
        }
        None => load_static_map(content, level_def),
    };
    let mut world = World::empty(content, id, map, tile_center(entrance), seed);
    world.tier = tier.max(1);
    world.level = level_def.enemy_level_at_tier(tier, &content.rules);
    if let Some(waves) = &level_def.waves {
        let wave_number = world.tier;
        waves::schedule_wave(&mut world, content, waves, wave_number);
    }

    spawn_static_props(content, level_def, &mut world);
    spawn_interactables(content, level_def, &mut world, exit_tile);
    landmarks::spawn_landmarks(content, level_def, &mut world, exit_tile);
    let (rooms, corridors) =
        plan.map(|plan| (list_empty_rooms(&plan, &level_def.room_templates), plan.corridors)).unwrap_or_default();
    furnishing::furnish_rooms(content, &mut world, rooms, corridors, &mut rng);
    decoration::spawn_props_and_decorations(content, level_def, &mut world, &mut rng);
    let distances = DistanceMap::new(&world);
    packs::spawn_enemies(content, level_def, &mut world, &distances, &mut rng);
    containers::spawn_containers(content, level_def, &mut world, &distances, &mut rng);
    for item in &level_def.items {
        let position = snap_to_reachable(&world, vec2(item.x, item.y) + 0.5);
        pickup::drop_loot(&mut world, None, Loot::Item(item.item), position);
    }
    caches::update_spatial_caches(&mut world, content);
    world
}

fn list_empty_rooms(plan: &layout::FloorPlan, templates: &[RoomTemplate]) -> Vec<EmptyRoom> {
    let purposes = [("start", plan.entrance), ("exit", plan.exit_tile)];
    let find_purpose = |bounds: TileRect| Some(purposes.iter().find(|&&(_, tile)| bounds.contains(tile))?.0);
    let all_bounds = plan.rooms.iter().chain(&plan.clearings);
    let mut rooms: Vec<_> = all_bounds.map(|&bounds| EmptyRoom { bounds, purpose: find_purpose(bounds) }).collect();
    for (purpose, tile) in purposes {
        // In a maze, these tiles are in spaces of their own.
        if rooms.iter().all(|room| !room.bounds.contains(tile))
            && templates.iter().any(|template| template.id == purpose)
        {
            rooms.push(EmptyRoom { bounds: TileRect::from_center(tile, IVec2::splat(3)), purpose: Some(purpose) });
        }
    }
    rooms
}

fn load_static_map(content: &Content, level_def: &LevelDef) -> (Map, IVec2, Option<IVec2>) {
    let get_solidity = |name: &str| content.get_tile_solidity(level_def, name);
    let has_floor = level_def.tile_map.names.iter().any(|name| get_solidity(name) == Solidity::Open);
    let fallback_map = || TileMap { width: 9, height: 9, names: vec!["floor".into()], tiles: vec![0; 81] };
    let mut map =
        if has_floor { Map::with_solidity(level_def.tile_map.clone(), get_solidity) } else { Map::new(fallback_map()) };
    map.has_bevels = level_def.tiled_art.is_none();
    let entrance =
        iter_tiles_named(&map, "player_spawn").next().or_else(|| map.iter_tiles().find(|&tile| map.is_walkable(tile)));
    (map, entrance.unwrap_or_default(), None)
}

fn iter_tiles_named<'a>(map: &'a Map, name: &str) -> impl Iterator<Item = IVec2> + use<'a> {
    let is_match: Vec<bool> = map.names.iter().map(|other| get_tile_family(other) == name).collect();
    let has_match = is_match.contains(&true);
    map.iter_tiles()
        .take_while(move |_| has_match)
        .filter(move |&tile| map.get_kind(tile).is_some_and(|kind| is_match[kind]))
}

/// `position` if it is reachable from the entrance, otherwise the nearest reachable position.
fn snap_to_reachable(world: &World, position: Vec2) -> Vec2 {
    DistanceMap::new(world).find_nearest_reachable(world, position)
}

/// The walking distance from a start tile to every tile. `new` starts at the entrance.
struct DistanceMap(Vec<u32>);

impl DistanceMap {
    fn new(world: &World) -> Self {
        Self(world.map.compute_distances(world_to_tile(world.entrance)))
    }

    fn get_distance(&self, map: &Map, tile: IVec2) -> Option<u32> {
        map.index_of(tile).map(|index| self.0[index]).filter(|&distance| distance != u32::MAX)
    }

    fn find_nearest_reachable(&self, world: &World, position: Vec2) -> Vec2 {
        let found = world.map.find_nearest_tile(position, |tile| self.get_distance(&world.map, tile).is_some());
        found.map_or(world.entrance, |tile| if tile == world_to_tile(position) { position } else { tile_center(tile) })
    }
}

pub(super) fn spawn_prop(
    content: &Content,
    world: &mut World,
    id: Id<Prop>,
    position: Vec2,
    condition: Option<&StoryCondition>,
) {
    let prop = &content.props[id];
    let condition = condition.filter(|condition| !condition.is_unconditional()).cloned().map(Box::new);
    // A conditional prop is added later by `sync_world_with_story`, so that tiles behind a gate count as reachable
    // during generation.
    let scenery =
        Scenery { position, prop: Some(id), sprite: prop.sprite, is_present: condition.is_none(), when: condition };
    let footprint =
        scenery.iter_blocked_tiles(content).filter(|&tile| scenery.is_present && tile != world_to_tile(world.entrance));
    footprint.for_each(|tile| world.map.block_tile(tile));
    match &prop.container {
        Some(Container { breakable: true, .. }) => world.breakables.push(world.scenery.len()),
        None if prop.opens_menu.is_none() => {}
        _ => return world.interactables.push(Interactable::new(InteractableKind::Prop(id), position)),
    }
    if scenery.when.is_some() {
        world.conditional_scenery.push(world.scenery.len());
    }
    world.scenery.push(scenery);
}

fn spawn_static_props(content: &Content, level_def: &LevelDef, world: &mut World) {
    for placement in &level_def.props {
        spawn_prop(content, world, placement.prop, vec2(placement.x, placement.y) + 0.5, Some(&placement.when));
    }
}

fn spawn_interactables(content: &Content, level_def: &LevelDef, world: &mut World, exit_tile: Option<IVec2>) {
    let distances = DistanceMap::new(world);
    let near_entrance = |offset: Vec2| distances.find_nearest_reachable(world, world.entrance + offset);
    let mut interactables = Vec::new();
    for (index, npc) in level_def.npcs.iter().enumerate() {
        let requested = npc.x.zip(npc.y).map_or(tile_center(world.map.size / 2), |(x, y)| vec2(x, y) + 0.5);
        let nearest_reachable = distances.find_nearest_reachable(world, requested);
        // An NPC may be on an unreachable tile (a cage or a counter) if the hero can get within interaction range.
        let is_in_range = nearest_reachable.distance(requested) < Interactable::INTERACT_RANGE - 0.5
            && !world.map.is_wall(world_to_tile(requested));
        interactables.push(Interactable::new(
            InteractableKind::Npc(index),
            if is_in_range { requested } else { nearest_reachable },
        ));
    }
    for portal in &level_def.portals {
        let kind = InteractableKind::Portal {
            to: portal.target_scene.unwrap_or(content.rules.town),
            image: portal.graphic.or(level_def.portal_graphic),
        };
        interactables.push(Interactable::new(
            kind,
            distances.find_nearest_reachable(world, Vec2::from(portal.location) / 32.0 + 0.5),
        ));
    }
    let town_portal = InteractableKind::Portal { to: content.rules.town, image: level_def.portal_graphic };
    for position in iter_tiles_named(&world.map, "portal")
        .take(64)
        .map(|tile| distances.find_nearest_reachable(world, tile_center(tile)))
    {
        if interactables.iter().all(|interactable| interactable.position != position) {
            interactables.push(Interactable::new(town_portal, position));
        }
    }
    if level_def.kind == LevelKind::Town {
        let pad = iter_tiles_named(&world.map, "teleporter").next().map_or(near_entrance(vec2(3.0, 0.0)), tile_center);
        interactables
            .push(Interactable::new(InteractableKind::Teleporter, distances.find_nearest_reachable(world, pad)));
        interactables.push(Interactable::new(InteractableKind::ReturnPortal, near_entrance(vec2(0.0, 2.0))));
    } else if !interactables.iter().any(|interactable| matches!(interactable.kind, InteractableKind::Portal { .. })) {
        interactables.push(Interactable::new(town_portal, near_entrance(vec2(-1.0, -2.0))));
    }
    if level_def.boss_room.is_some() {
        let furthest = || {
            world.map.iter_tiles().max_by_key(|&tile| {
                distances.get_distance(&world.map, tile).map(|distance| (world.map.has_clearance(tile), distance))
            })
        };
        let position = exit_tile.or_else(furthest).map_or(world.entrance, tile_center);
        interactables.push(Interactable::new(InteractableKind::BossPortal { open: false }, position));
    }
    world.interactables.splice(..0, interactables);
}
