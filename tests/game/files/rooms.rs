//! Room templates, inlays and wall ornaments, as a mod uses them.

use super::{TestDirectory, assert_reported, new_game};
use crate::rules::arena::get_builtin_content;
use glam::{IVec2, ivec2};
use serde_json::{Value, json};
use std::collections::BTreeSet;
use tithefall::content::{Content, Image, LevelKind};
use tithefall::render::{Canvas, TILE_SIZE, WorldRenderer};
use tithefall::sim::spatial::world_to_tile;
use tithefall::sim::worldgen::generate_world;

/// A room of 11 by 7 tiles at (1, 3), with a doorway in its north wall and the entrance outside it.
const HALL_ROWS: [&str; 11] = [
    "#############",
    "######@######",
    "######.######",
    "#...........#",
    "#...........#",
    "#...........#",
    "#...........#",
    "#...........#",
    "#...........#",
    "#...........#",
    "#############",
];

fn create_hall_mod(mut level: Value) -> TestDirectory {
    (level["name"], level["tile_map"], level["ambient"]) = (json!("Hall"), json!(HALL_ROWS), json!([185, 185, 185]));
    level["portals"] = json!([{"location": [192, 32]}]);
    TestDirectory::with_file("data/dungeons/hall.json", level.to_string())
}

fn list_prop_tiles(content: &Content, prop: &str) -> BTreeSet<[i32; 2]> {
    let world = generate_world(content, content.levels.find_id("hall").unwrap(), 1, 1);
    let matching = world.scenery.iter().filter(|scenery| scenery.prop == content.props.find_id(prop));
    matching.map(|scenery| world_to_tile(scenery.position).into()).collect()
}

fn render_hall(content: &Content) -> Canvas {
    let mut state = new_game(content, "stalker", 1);
    state.travel_to(content, content.levels.find_id("hall").unwrap(), 1);
    WorldRenderer::render_overview(content, state)
}

fn get_rgb(canvas: &Canvas, pixel: IVec2) -> [u8; 3] {
    let [_, rgb @ ..] = canvas.pixels[(pixel.y * canvas.size.x + pixel.x) as usize].to_be_bytes();
    rgb
}

#[test]
fn template_is_centered_and_its_wall_pattern_is_mirrored_around_a_doorway() {
    let room = json!({
        "id": "hall", "at": [[1, 3, 11, 7]], "legend": {"p": "pillar", "b": "brazier", "a": "anvil"},
        "centre": ["p...p"], "north_wall": "b..", "corners": "a",
    });
    let content = create_hall_mod(json!({"rooms": [room]})).load_valid_mod();
    assert_eq!(list_prop_tiles(&content, "pillar"), [[4, 6], [8, 6]].into());
    assert_eq!(list_prop_tiles(&content, "brazier"), [[3, 3], [9, 3]].into());
    assert_eq!(list_prop_tiles(&content, "anvil"), [[1, 3], [11, 3], [1, 9], [11, 9]].into());
}

#[test]
fn template_never_divides_a_room() {
    let room = json!({"id": "hall", "at": [[1, 3, 11, 7]], "legend": {"p": "pillar"}, "centre": ["ppppppppppp"]});
    let content = create_hall_mod(json!({"rooms": [room]})).load_valid_mod();
    assert_eq!(list_prop_tiles(&content, "pillar").len(), 10);
    let world = generate_world(&content, content.levels.find_id("hall").unwrap(), 1, 1);
    let distances = world.map.compute_distances(world_to_tile(world.entrance));
    assert_ne!(distances[world.map.index_of(ivec2(6, 9)).unwrap()], u32::MAX);
}

#[test]
fn inlay_is_painted_as_its_shape_and_not_in_whole_tiles() {
    let plain = render_hall(&create_hall_mod(json!({})).load_valid_mod());
    let inlay = json!({"shape": "ellipse", "x": 6, "y": 7, "size": [5, 3], "colour": [0, 0, 200]});
    let painted = render_hall(&create_hall_mod(json!({"inlays": [inlay]})).load_valid_mod());
    let center = ivec2(6, 7) * TILE_SIZE + TILE_SIZE / 2;
    let is_painted = |offset: IVec2| get_rgb(&painted, center + offset) != get_rgb(&plain, center + offset);
    assert!([ivec2(0, 0), ivec2(77, 0), ivec2(-54, 32), ivec2(0, 45)].into_iter().all(is_painted));
    assert!(![ivec2(82, 0), ivec2(-60, 36), ivec2(0, 50)].into_iter().any(is_painted));
    let [red, green, blue] = get_rgb(&painted, center);
    assert!(blue > 120 && red.max(green) < 60, "{red}, {green}, {blue}");
}

#[test]
fn mistakes_in_rooms_and_inlays_are_reported() {
    let room = json!({"id": "hall", "legend": {"p": "pillar"}, "centre": ["p.q"], "inlays": [{"points": [[0, 0]]}]});
    let level = json!({"rooms": [room], "inlays": [{"shape": "pool", "tile": "lava"}]});
    let warnings = create_hall_mod(level).load_mod().report.warnings;
    assert_reported(&warnings, &["hall.json", "rooms[0]", "no prop for \"q\""]);
    assert_reported(&warnings, &["hall.json", "rooms[0]", "needs \"at\""]);
    assert_reported(&warnings, &["hall.json", "rooms[0].inlays[0]", "points"]);
    assert_reported(&warnings, &["hall.json", "inlays[0].tile", "lava"]);
}

#[test]
fn extreme_rooms_and_inlays_are_drawn_without_a_panic() {
    let shapes = ["path", "ellipse", "rectangle", "diamond", "octagon", "pool"];
    let motifs = "star rings gear spokes checker lattice stripes grate circuit ripples cracks dashes rails chevrons";
    let borders = ["line", "double", "studded", "hazard", "bank", "soft"];
    let (mut inlays, mut sizes) = (Vec::new(), BTreeSet::new());
    for (index, value) in [0.0, -3.0, 1e-30, 1e6, -1e6].into_iter().enumerate() {
        inlays.clear();
        for (offset, motif) in motifs.split(' ').enumerate() {
            inlays.push(json!({
                "shape": shapes[(index + offset) % 6], "border_style": borders[offset % 6], "motif": motif, "border": [9, 9, 9],
                "x": if offset % 2 == 0 { 6.0 } else { value }, "y": 6, "size": [value, 9], "width": value, "opacity": value,
                "points": [[0, 0], [0, 0], [value, -value]],
            }));
        }
        let room = json!({
            "id": "hall", "at": [[0, 0, 0, 0], [65535, 65535, 65535, 65535], [1, 3, 65535, 65535]], "inlays": inlays,
            "legend": {"p": "pillar"}, "centre": vec!["p".repeat(99); 99], "side_walls": "p", "corners": "p",
            "lights": [{"x": value, "y": 0, "radius": value}],
        });
        let loaded = create_hall_mod(json!({"rooms": [room]})).load_mod();
        assert_eq!(loaded.report.errors, [""; 0]);
        sizes.insert(render_hall(&loaded.content).size.to_array());
    }
    assert_eq!(sizes, [[13 * TILE_SIZE, 11 * TILE_SIZE]].into());
}

#[test]
fn mod_that_replaces_a_built_in_map_does_not_inherit_its_furniture() {
    let level = json!({"tile_map": HALL_ROWS}).to_string();
    let content = TestDirectory::with_file("data/dungeons/quest_001_dungeon.json", level).load_valid_mod();
    let id = content.levels.find_id("quest_001_dungeon").unwrap();
    assert!(
        content.levels[id].room_templates.is_empty() && !get_builtin_content().levels[id].room_templates.is_empty()
    );
}

#[test]
fn mod_changes_one_letter_case_of_a_legend() {
    let template =
        |legend: Value| json!({"rooms": [{"id": "hall", "at": [[1, 3, 11, 7]], "centre": ["p.P"], "legend": legend}]});
    let base = create_hall_mod(template(json!({"p": "pillar", "P": "anvil"})));
    let change = TestDirectory::with_file("data/dungeons/hall.json", template(json!({"P": "brazier"})).to_string());
    let content = super::load_mods(&[&base, &change]).content;
    assert_eq!(
        [list_prop_tiles(&content, "pillar"), list_prop_tiles(&content, "brazier")],
        [[[5, 6]].into(), [[7, 6]].into()]
    );
}

#[test]
fn map_out_draws_a_whole_level() {
    let directory = create_hall_mod(json!({}));
    assert_eq!(directory.run_cli("map hall --mod . --out .hall.png").0, 0);
    let image = Image::decode(&std::fs::read(directory.join(".hall.png")).unwrap()).unwrap();
    let canvas = render_hall(&directory.load_valid_mod());
    assert_eq!(image.get_dimensions(), canvas.size);
    let pixel = ivec2(6, 8) * TILE_SIZE;
    assert_eq!(image.get_pixel(pixel).to_be_bytes()[1..], get_rgb(&canvas, pixel));
    let huge = json!({"name": "Huge", "generator": {"style": "open", "width": 300, "height": 300}});
    directory.write_file("data/dungeons/huge.json", huge.to_string());
    directory.assert_cli_fails("map huge --mod . --out .huge.png", 1, &["at most 40000"]);
}

#[test]
fn every_built_in_place_has_inlays_and_a_generated_one_has_a_landmark_and_varied_rooms() {
    let content = get_builtin_content();
    for (id, level_def) in content.levels.iter().filter(|(_, level_def)| level_def.kind != LevelKind::Town) {
        let name = content.levels.get_name(id);
        for seed in 1..4 {
            let world = generate_world(content, id, 1, seed);
            let templates: Vec<_> = world.furnishing.iter_rooms(level_def).map(|(_, template)| template).collect();
            assert!(
                !level_def.inlays.is_empty() || templates.iter().any(|template| !template.inlays.is_empty()),
                "{name}"
            );
            if level_def.generator.is_some() && level_def.waves.is_none() {
                assert!(templates.iter().any(|template| template.is_landmark), "{name}, seed {seed}");
                let distinct: BTreeSet<_> = templates.iter().map(|template| &template.id).collect();
                assert!(distinct.len() >= 4, "{name}, seed {seed}: {distinct:?}");
            }
        }
    }
}
