//! Level decoration: tile variants, and prop placement that preserves connectivity.

use super::layout::{FloorPlan, TileRect};
use super::{iter_tiles_named, spawn_prop};
use crate::content::{Content, Id, LayoutStyle, LevelDef, Prop, TileMap};
use crate::sim::spatial::{CARDINAL_OFFSETS, Map, tile_center, world_to_tile};
use crate::sim::{Rng, Scenery, World};
use fixedbitset::FixedBitSet;
use glam::{IVec2, Vec2, ivec2, vec2};

#[derive(Clone, Copy)]
enum TileVariant {
    Wall,
    Bars,
    Floor,
    Worn,
    Trim,
    Dais,
}

const TILE_VARIANT_NAMES: [&str; 6] = ["wall", "wall:bars", "floor", "floor:worn", "floor:trim", "floor:dais"];

/// `has_trim` adds patches of trim and a dais, for a level that has no room templates.
pub fn build_tile_map(plan: &FloorPlan, has_trim: bool, rng: &mut Rng) -> TileMap {
    let base_variant = |tile: IVec2| match plan.is_floor(tile) {
        true => TileVariant::Floor,
        false
            if tile.x % 4 == 0
                && (-1..=1).all(|x| plan.is_floor(tile + ivec2(x, 1)) && !plan.is_floor(tile + ivec2(x, 0))) =>
        {
            TileVariant::Bars
        }
        false => TileVariant::Wall,
    };
    let mut tiles: Vec<u8> = plan.bounds().iter_tiles().map(|tile| base_variant(tile) as u8).collect();
    let mut fill = |patch: &mut dyn Iterator<Item = IVec2>, variant: TileVariant| {
        patch
            .filter(|&tile| plan.is_floor(tile))
            .for_each(|tile| tiles[(tile.y * plan.size.x + tile.x) as usize] = variant as u8);
    };
    for _ in 0..plan.size.x * plan.size.y / 70 {
        let (center, radius) = (vec2(rng.next_f32(), rng.next_f32()) * plan.size.as_vec2(), rng.range_f32(0.8, 2.2));
        fill(
            &mut TileRect::from_center(world_to_tile(center), IVec2::splat(3))
                .iter_tiles()
                .filter(|&tile| tile_center(tile).distance(center) < radius),
            TileVariant::Worn,
        );
    }
    for room in plan.rooms.iter().filter(|_| has_trim) {
        if rng.roll_chance(0.5) {
            fill(
                &mut TileRect::from_center(room.center(), ivec2(rng.range_i32(1, 2), rng.range_i32(0, 1))).iter_tiles(),
                TileVariant::Trim,
            );
        }
    }
    if has_trim {
        fill(&mut TileRect::from_center(plan.exit_tile, ivec2(2, 2)).iter_tiles(), TileVariant::Dais);
    }
    TileMap {
        width: plan.size.x as usize,
        height: plan.size.y as usize,
        names: TILE_VARIANT_NAMES.map(String::from).into(),
        tiles,
    }
}

/// Whether `tile` can be blocked without disconnecting its walkable neighbors.
pub(super) fn preserves_connectivity(map: &Map, tile: IVec2) -> bool {
    const RING: [(i32, i32); 8] = [(1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0), (-1, -1), (0, -1), (1, -1)];
    let open = RING.map(|(x, y)| map.is_walkable(tile + ivec2(x, y)));
    (0..8).filter(|&index| open[index] && !open[(index + 1) % 8]).count() <= 1
}

/// Whether `tile` can be blocked without disconnecting its walkable neighbors or narrowing a passage.
pub(super) fn can_block(map: &Map, tile: IVec2) -> bool {
    let narrows_passage = CARDINAL_OFFSETS.iter().any(|&offset| {
        map.is_walkable(tile + offset) && !map.is_walkable(tile + offset * 2) && !map.is_walkable(tile - offset)
    });
    map.is_walkable(tile) && preserves_connectivity(map, tile) && !narrows_passage
}

pub fn spawn_props_and_decorations(content: &Content, level_def: &LevelDef, world: &mut World, rng: &mut Rng) {
    let reserved_positions: Vec<Vec2> =
        world.interactables.iter().map(|interactable| interactable.position).chain([world.entrance]).collect();
    let mut furnished_tiles = FixedBitSet::with_capacity(world.map.tile_count());
    let room_tiles = world.furnishing.rooms.iter().flat_map(|room| room.bounds.iter_tiles());
    furnished_tiles.extend(room_tiles.filter_map(|tile| world.map.index_of(tile)));
    let is_free = |map: &Map, tile: IVec2| {
        map.index_of(tile).is_some_and(|index| !furnished_tiles.contains(index))
            && can_block(map, tile)
            && reserved_positions.iter().all(|position| position.distance(tile_center(tile)) > 2.5)
    };
    // A prop against a south wall would occlude actors behind it, so those tiles are excluded.
    let is_beside_wall = |map: &Map, tile: IVec2| {
        [IVec2::NEG_Y, IVec2::X, IVec2::NEG_X].iter().any(|&offset| map.is_wall(tile + offset))
            && !map.is_wall(tile + IVec2::Y)
    };
    let mut candidates: Vec<IVec2> =
        world.map.iter_edge_tiles().filter(|&tile| is_beside_wall(&world.map, tile)).collect();
    rng.shuffle(&mut candidates);
    spawn_decorations(level_def, world, &candidates, rng);

    let Some(generator) = &level_def.generator else { return };
    let fits = |prop: &&Id<Prop>| content.props[**prop].solid.is_none_or(|solid| solid == [1, 1]);
    let (lamps, clutter): (Vec<_>, Vec<_>) =
        generator.props.iter().filter(fits).partition(|&&prop| content.props[prop].light.is_some());
    if generator.style == LayoutStyle::Open {
        candidates
            .extend(world.map.iter_tiles().filter(|&tile| world.map.has_clearance(tile) && rng.roll_chance(0.06)));
        rng.shuffle(&mut candidates);
    }
    const LAMP_SPACING: i32 = 5;
    let mut lit = vec![false; world.map.tile_count()];
    for tile in candidates {
        let is_dark = world.map.index_of(tile).is_some_and(|index| !lit[index]);
        let prop = if is_dark && !lamps.is_empty() {
            rng.choose(&lamps)
        } else {
            let candidate = rng.choose(&clutter);
            if candidate.is_some() && rng.roll_chance(0.2) { candidate } else { None }
        };
        if let Some(prop) = prop
            && is_free(&world.map, tile)
        {
            spawn_prop(content, world, prop, tile_center(tile), None);
            if is_dark {
                let lit_tiles = TileRect::from_center(tile, IVec2::splat(LAMP_SPACING)).iter_tiles();
                lit_tiles.filter_map(|neighbor| world.map.index_of(neighbor)).for_each(|index| lit[index] = true);
            }
        }
    }
    if let Some(pillar) = generator.pillar.filter(|pillar| fits(&pillar)) {
        for tile in world.map.iter_tiles().filter(|tile| tile.x % 7 == 3 && tile.y % 6 == 2) {
            if CARDINAL_OFFSETS.iter().all(|&offset| world.map.has_clearance(tile + offset))
                && is_free(&world.map, tile)
            {
                spawn_prop(content, world, pillar, tile_center(tile), None);
            }
        }
    }
}

fn spawn_decorations(level_def: &LevelDef, world: &mut World, wall_adjacent_tiles: &[IVec2], rng: &mut Rng) {
    let mut placements = Vec::new();
    let mut unplaced_sprites = Vec::new();
    for decoration in &level_def.decorations {
        match decoration.x.zip(decoration.y) {
            Some((x, y)) => placements.push((vec2(x, y) + 0.5, decoration.sprite)),
            None => unplaced_sprites.extend(decoration.sprite),
        }
    }
    if !unplaced_sprites.is_empty() {
        let mut candidates: Vec<IVec2> = iter_tiles_named(&world.map, "decoration").collect();
        if candidates.is_empty() {
            candidates.extend(wall_adjacent_tiles.iter().step_by(16));
        }
        placements.extend(candidates.into_iter().map(|tile| (tile_center(tile), rng.choose(&unplaced_sprites))));
    }
    world.scenery.extend(placements.into_iter().map(|(position, sprite)| Scenery {
        position,
        prop: None,
        sprite,
        is_present: true,
        when: None,
    }));
}
