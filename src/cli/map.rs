//! The `map` command: prints a level as ASCII rows, so that a generator change shows as a diff.

use super::{CommandOutput, GlobalOptions};
use crate::content::import::format_suggestion;
use crate::content::{Content, LevelKind};
use crate::sim::spatial::{CARDINAL_OFFSETS, Map, world_to_tile};
use crate::sim::{FloorFeature, InteractableKind, Loot, RunProgress, World, build_floor, worldgen};
use anyhow::{Context, Result, ensure};
use glam::{IVec2, ivec2};
use serde_json::{Value, json};
use std::{collections::VecDeque, path::Path, path::PathBuf};

const LEGEND: &str = "# wall  . floor  o prop or low tile  @ entrance  > boss portal  < portal  T teleporter  P person  e enemy  \
                      B boss  ! item  $ chest or stash  * quest object";
const CATACOMBS: &str = "catacombs";
const FLOOR_LEGEND: &str =
    "# wall  % secret wall  . floor  o prop  @ entrance  > stairs  P merchant  ? event  e enemy  B boss  $ treasure";
/// A room contains a tile with no wall within this radius. No corridor is that wide.
const MIN_ROOM_RADIUS: i32 = 2;

#[derive(clap::Args)]
pub struct Args {
    /// The level's id: the name of its file in data/dungeons/, or catacombs
    id: String,
    /// Which floor of the Catacombs [default: 1]
    #[arg(long, value_name = "N")]
    floor: Option<u32>,
    /// Draw it in this PNG instead
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
}

pub fn run(options: &GlobalOptions, args: Args) -> Result<CommandOutput> {
    let content = options.load_content_strict()?;
    let (name, level_names) = (args.id.trim().to_lowercase(), content.levels.names());
    if name == CATACOMBS && content.levels.find_id(&name).is_none() {
        return render_catacombs_floor(
            &content,
            options.seed.unwrap_or(1),
            args.floor.unwrap_or(1),
            args.out.as_deref(),
        );
    }
    ensure!(args.floor.is_none(), "only {CATACOMBS} has floors");
    let id = content.levels.find_id(&name).with_context(|| {
        let hint = format_suggestion(&name, level_names.iter().map(String::as_str).chain([CATACOMBS]));
        format!("there is no place \"{name}\"{hint}; the places are {}", level_names.join(", "))
    })?;
    let seed = options.seed.unwrap_or(1);
    let world = worldgen::generate_world(&content, id, 1, seed);
    if let Some(path) = &args.out {
        return write_image(&content, world, &name, path);
    }
    let glyphs = render_glyphs(&content, &world);
    let rows: Vec<String> = glyphs.chunks(world.map.size.x as usize).map(|row| row.iter().collect()).collect();
    let rooms = describe_rooms(&world, &glyphs, content.levels[id].kind == LevelKind::Arena);
    let (theme, enemies) = (content.tilesets.get_name(content.get_level_tileset(id)), world.iter_enemies().count());
    let text = format!(
        "{}\n{LEGEND}\n{}. Seed: {seed}, theme: {theme}, rooms: {}, enemies: {enemies}",
        rows.join("\n"),
        content.levels[id].name,
        rooms.len()
    );
    let json = json!({ "id": name, "seed": seed, "theme": theme, "enemies": enemies, "rows": rows, "rooms": rooms });
    Ok(CommandOutput::new(text, json))
}

fn write_image(content: &Content, world: World, name: &str, path: &Path) -> Result<CommandOutput> {
    let size = match &content.levels[world.level_id].tiled_art {
        Some(art) => super::map_image::write_map_image(content, art, path)?,
        None => super::map_image::write_overview(content, world, path)?,
    };
    let json = json!({ "id": name, "file": path.to_string_lossy(), "width": size.x, "height": size.y });
    Ok(CommandOutput::new(format!("Wrote {}", path.display()), json))
}

fn render_catacombs_floor(
    content: &Content,
    seed: u64,
    floor: u32,
    image_path: Option<&Path>,
) -> Result<CommandOutput> {
    let depth = content.catacombs.floor_count();
    ensure!((1..=depth).contains(&floor), "there is no floor {floor}; the floors are 1 to {depth}");
    let class = content.classes.ids().next().context("there is no class to play")?;
    let (world, run) = build_floor(content, seed, RunProgress { floor, ..RunProgress::new(content, class, &[]) });
    if let Some(path) = image_path {
        return write_image(content, world, CATACOMBS, path);
    }
    let mut glyphs = render_glyphs(content, &world);
    let features = run.features.iter().map(|&(interactable, feature)| {
        let glyph = match feature {
            FloorFeature::Stairs => '>',
            FloorFeature::Event(_) => '?',
            FloorFeature::SecretDoor(_) => '.',
        };
        (world_to_tile(world.interactables[interactable].position), glyph)
    });
    for (tile, glyph) in features.chain(run.iter_secret_doors().map(|tile| (tile, '%'))) {
        if let Some(index) = world.map.index_of(tile) {
            glyphs[index] = glyph;
        }
    }
    let rows: Vec<String> = glyphs.chunks(world.map.size.x as usize).map(|row| row.iter().collect()).collect();
    let describe = |room: &crate::sim::FloorRoom| {
        let size = room.max - room.min + 1;
        json!({ "kind": room.kind, "x": room.min.x, "y": room.min.y, "width": size.x, "height": size.y })
    };
    let rooms: Vec<_> = run.rooms.iter().map(describe).collect();
    let (theme, enemies) =
        (content.tilesets.get_name(content.get_level_tileset(world.level_id)), world.iter_enemies().count());
    let (name, kinds) = (&content.levels[world.level_id].name, rooms.iter().filter_map(|room| room["kind"].as_str()));
    let text = format!(
        "{}\n{FLOOR_LEGEND}\n{name}, floor {floor}. Seed: {seed}, theme: {theme}, enemies: {enemies}, rooms: {}",
        rows.join("\n"),
        kinds.collect::<Vec<_>>().join(", ")
    );
    let json = json!({
            "id": CATACOMBS, "seed": seed, "floor": floor, "theme": theme, "enemies": enemies, "rows": rows, "rooms": rooms
    });
    Ok(CommandOutput::new(text, json))
}

/// One character per tile. Where entities overlap, the entrance and interactables take priority.
fn render_glyphs(content: &Content, world: &World) -> Vec<char> {
    let map = &world.map;
    let get_terrain_glyph = |tile| match (map.is_wall(tile), map.is_walkable(tile)) {
        (true, _) => '#',
        (false, true) => '.',
        (false, false) => 'o',
    };
    let items =
        world.pickups.iter().filter(|pickup| matches!(pickup.loot, Loot::Item(_))).map(|item| (item.position, '!'));
    let enemies = world.iter_enemies().map(|enemy| (enemy.position, 'e'));
    let boss = world.find_boss(content).map(|boss| (boss.position, 'B'));
    let interactables = world.interactables.iter().filter_map(|interactable| match interactable.kind {
        InteractableKind::Npc(_) => Some((interactable.position, 'P')),
        InteractableKind::Teleporter => Some((interactable.position, 'T')),
        InteractableKind::BossPortal { .. } => Some((interactable.position, '>')),
        InteractableKind::Portal { .. } => Some((interactable.position, '<')),
        InteractableKind::Prop(_) => Some((interactable.position, '$')),
        InteractableKind::Object { .. } => Some((interactable.position, '*')),
        InteractableKind::ReturnPortal => None,
    });
    let mut glyphs: Vec<char> = map.iter_tiles().map(get_terrain_glyph).collect();
    for (position, glyph) in items.chain(enemies).chain(boss).chain(interactables).chain([(world.entrance, '@')]) {
        if let Some(index) = map.index_of(world_to_tile(position)) {
            glyphs[index] = glyph;
        }
    }
    glyphs
}

/// Detects rooms from the walls, so that authored maps have them too. A room's kind comes from its highest-priority
/// glyph.
fn describe_rooms(world: &World, glyphs: &[char], is_arena: bool) -> Vec<Value> {
    let kinds = [('@', "start"), ('B', "boss"), ('>', "boss"), ('!', "treasure"), ('e', "combat"), ('P', "event")];
    let describe = |tiles: Vec<IVec2>| {
        let contains_glyph =
            |glyph| tiles.iter().filter_map(|&tile| world.map.index_of(tile)).any(|index| glyphs[index] == glyph);
        let kind = kinds[usize::from(is_arena)..]
            .iter()
            .find(|(glyph, _)| contains_glyph(*glyph))
            .map_or("empty", |kind| kind.1);
        let (min, max) =
            tiles.iter().fold((IVec2::MAX, IVec2::MIN), |(min, max), &position| (min.min(position), max.max(position)));
        json!({ "kind": kind, "x": min.x, "y": min.y, "width": max.x - min.x + 1, "height": max.y - min.y + 1 })
    };
    partition_rooms(&world.map, world_to_tile(world.entrance)).into_iter().map(describe).collect()
}

/// Flood fills each connected region of wide floor as a room, then assigns every other floor tile to the nearest room.
fn partition_rooms(map: &Map, entrance: IVec2) -> Vec<Vec<IVec2>> {
    let offsets = || -MIN_ROOM_RADIUS..=MIN_ROOM_RADIUS;
    let is_wide = |tile: IVec2| offsets().all(|y| offsets().all(|x| !map.is_wall(tile + ivec2(x, y))));
    let (mut rooms, mut visited) = (Vec::<Vec<IVec2>>::new(), vec![false; map.tile_count()]);
    let mut flood_fill =
        |rooms: &mut Vec<Vec<IVec2>>, mut queue: VecDeque<(IVec2, usize)>, predicate: &dyn Fn(IVec2) -> bool| {
            while let Some((tile, room)) = queue.pop_front() {
                if let Some(index) = map.index_of(tile).filter(|&index| !visited[index] && predicate(tile)) {
                    visited[index] = true;
                    rooms.resize_with(rooms.len().max(room + 1), Vec::new);
                    rooms[room].push(tile);
                    queue.extend(CARDINAL_OFFSETS.map(|step| (tile + step, room)));
                }
            }
        };
    for tile in map.iter_tiles() {
        let start = VecDeque::from([(tile, rooms.len())]);
        flood_fill(&mut rooms, start, &is_wide);
    }
    let edges = rooms
        .iter()
        .enumerate()
        .flat_map(|(room, tiles)| tiles.iter().flat_map(move |&tile| CARDINAL_OFFSETS.map(|step| (tile + step, room))));
    let (edges, is_floor) = (edges.collect(), |tile| !map.is_wall(tile));
    flood_fill(&mut rooms, edges, &is_floor);
    // A map with only corridors is one room.
    let start = VecDeque::from([(entrance, rooms.len())]);
    flood_fill(&mut rooms, start, &is_floor);
    rooms
}
