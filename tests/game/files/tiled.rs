//! Tiled maps as dungeons: encodings, drawing, collision, objects and limits.

use super::mutations::load_and_play;
use super::tile_sheets::{RoomView, encode_sheet, get_cell_color};
use super::{TestDirectory, assert_reported, new_game};
use crate::fuzzer::for_each_seed;
use crate::support::{RunnerExt, encode_zip};
use base64::{Engine, prelude::BASE64_STANDARD};
use flate2::Compression;
use serde_json::json;
use std::io::Read;
use tithefall::autopilot::{AutopilotOutcome, AutopilotRunner, Goal};
use tithefall::content::{self, Image, LoadOptions};
use tithefall::render::{LayerSelection, TiledPainter};
use tithefall::ui::Bitmap;

const MAP: &str = "data/dungeons/room.tmx";
/// Its tiles 2 to 6 are: solid, shaped, low, explicitly open, and animated.
const TSX: &str = r#"<?xml version="1.0" encoding="UTF-8"?>
<tileset name="cells" tilewidth="16" tileheight="16" margin="1" spacing="1" tilecount="64" columns="8">
 <image source="sheet.png" trans="ff00ff" width="137" height="137"/>
 <tile id="2"><properties><property name="Collides" type="bool" value="true"/></properties></tile>
 <tile id="3"><objectgroup><object id="1" x="2" y="2" width="9" height="9"/></objectgroup></tile>
 <tile id="4"><properties><property name="solid" value="low"/></properties></tile>
 <tile id="5"><properties><property name="solid" type="bool" value="false"/></properties></tile>
 <tile id="6"><animation><frame tileid="10" duration="100"/><frame tileid="11" duration="400"/></animation></tile>
</tileset>"#;
const ENTRANCE: &str = r#"<objectgroup><object id="90" type="entrance" x="8" y="8"><point/></object></objectgroup>"#;
const FLIPS: [u32; 3] = [1 << 31, 1 << 30, 1 << 29];

fn format_map([width, height]: [usize; 2], attributes: &str, body: &str) -> String {
    format!(
        r##"<map version="1.10" orientation="orthogonal" width="{width}" height="{height}" tilewidth="16" tileheight="16" {attributes}>
 <properties><property name="ambient" type="color" value="#ffb9b9b9"/><property name="motes" type="color" value=""/></properties>
 <tileset firstgid="1" source="../../graphics/cells.tsx"/>
{body}
</map>"##
    )
}

fn format_csv(gids: &[u32]) -> String {
    gids.iter().map(u32::to_string).collect::<Vec<_>>().join(",\n")
}

fn format_layer(attributes: &str, width: usize, gids: &[u32]) -> String {
    let (height, csv) = (gids.len() / width, format_csv(gids));
    format!(r#"<layer {attributes} width="{width}" height="{height}"><data encoding="csv">{csv}</data></layer>"#)
}

fn encode_base64(gids: &[u32], compression: &str) -> String {
    let (raw, mut bytes): (Vec<u8>, _) = (gids.iter().flat_map(|gid| gid.to_le_bytes()).collect(), Vec::new());
    match compression {
        "zlib" => drop(flate2::read::ZlibEncoder::new(&*raw, Compression::fast()).read_to_end(&mut bytes)),
        "gzip" => drop(flate2::read::GzEncoder::new(&*raw, Compression::fast()).read_to_end(&mut bytes)),
        "zstd" => bytes = zstd::encode_all(&*raw, 1).unwrap(),
        _ => bytes = raw,
    }
    BASE64_STANDARD.encode(bytes)
}

fn create_mod(map: &str) -> TestDirectory {
    let directory = TestDirectory::with_file(MAP, map);
    directory.write_file("graphics/cells.tsx", TSX);
    directory.write_file("graphics/sheet.png", encode_sheet(1));
    directory
}

/// The image that `map --out` writes.
fn paint_map(map: &str) -> Bitmap {
    let loaded = create_mod(map).load_mod();
    let level_def = loaded.content.levels.get_by_name("room").unwrap_or_else(|| panic!("{:?}", loaded.report));
    let painter =
        TiledPainter::new(&loaded.content.images, level_def.tiled_art.as_ref().unwrap(), LayerSelection::Tiles);
    let (origin, size) = painter.get_bounds();
    painter.paint_region(origin, size, 0).0
}

fn get_opaque_color(cell: u32) -> u32 {
    0xff00_0000 | get_cell_color(cell)
}

#[test]
fn every_encoding_gives_the_same_image() {
    let gids = [1, 0, 9 | FLIPS[0], 64, 7, 2];
    let expected = paint_map(&format_map([3, 2], "", &format_layer("", 3, &gids)));
    let colors = [(8, 8), (24, 8), (40, 8), (2, 24), (12, 24), (24, 24)].map(|(x, y)| expected.get(x, y));
    assert_eq!(colors, [Some(0), None, Some(8), None, Some(63), Some(10)].map(|cell| cell.map_or(0, get_opaque_color)));
    let xml: String =
        gids.map(|gid| if gid == 0 { "<tile/>".into() } else { format!(r#"<tile gid="{gid}"/>"#) }).concat();
    let base64 = ["", "zlib", "gzip", "zstd"].map(|compression| {
        format!(
            "<data encoding=\"base64\" compression=\"{compression}\">\n {}\n</data>",
            encode_base64(&gids, compression)
        )
    });
    for data in base64.into_iter().chain([format!("<data>{xml}</data>")]) {
        let map = format_map([3, 2], "", &format!(r#"<layer width="3" height="2">{data}</layer>"#));
        assert!(paint_map(&format!("\u{feff}{}", map.replace('\n', "\r\n"))) == expected, "{data}");
    }
    let directory = create_mod(&format_map([3, 2], "", &format_layer("", 3, &gids)));
    assert_eq!(directory.run_cli("map ROOM --mod . --out .room.png").0, 0);
    assert!(Bitmap::from(Image::decode(&std::fs::read(directory.join(".room.png")).unwrap()).unwrap()) == expected);
}

#[test]
fn flips_move_the_marked_corner_as_in_tiled() {
    let [horizontal, vertical, diagonal] = FLIPS;
    // The cell 63 is transparent on its left, which tells a diagonal flip from none.
    let cases = [
        (1, (0, 0)),
        (1 | horizontal, (15, 0)),
        (1 | vertical, (0, 15)),
        (1 | diagonal | horizontal, (15, 0)),
        (1 | diagonal | horizontal | vertical, (15, 15)),
    ];
    let gids: Vec<_> = cases.iter().map(|(gid, _)| *gid).chain([64 | diagonal, 64 | diagonal | vertical]).collect();
    let image = paint_map(&format_map([7, 1], "", &format_layer("", 7, &gids)));
    for (column, (_, (x, y))) in cases.into_iter().enumerate() {
        assert_eq!(image.get(column * 16 + x, y), get_opaque_color(0) + 1, "column {column}");
    }
    assert_eq!([(94, 2), (82, 14), (110, 2), (98, 14)].map(|(x, y)| image.get(x, y) != 0), [false, true, true, false]);
}

#[test]
fn groups_pass_on_opacity_tint_offset_and_visibility() {
    let (below, tinted) = (format_layer("", 2, &[1, 0]), format_layer(r#"opacity="0.5" offsetx="4""#, 2, &[41, 41]));
    let hidden = format_layer("", 2, &[9, 9]);
    let body = format!(
        r##"{below}<group tintcolor="#ff0000" offsety="-2">{tinted}</group><group visible="0">{hidden}</group>"##
    );
    let image = paint_map(&format_map([2, 1], "", &body));
    assert_eq!((image.width, image.height), (36, 18));
    // The cell 0 is 0x0a4020, and the cell 40 is 0x5a4020.
    assert_eq!(
        [(2, 10), (10, 10), (30, 10), (30, 17)].map(|(x, y)| image.get(x, y)),
        [0xff0a_4020, 0xff32_2010, 0x805a_0000, 0]
    );
}

#[test]
fn infinite_map_is_cropped_to_its_chunks_and_moves_its_objects() {
    let mut gids = [0; 256];
    gids[255] = 3;
    let format_chunk =
        |x: i32, gids: &[u32]| format!(r#"<chunk x="{x}" y="-16" width="16" height="16">{}</chunk>"#, format_csv(gids));
    let chunks = [format_chunk(-32, &gids), format_chunk(-16, &[1; 256]), format_chunk(4800, &[0; 256])].concat();
    let entrance = r#"<objectgroup><object id="1" name="Start" x="-16" y="-16" width="16" height="16"/></objectgroup>"#;
    let body = format!(r#"<layer width="9999" height="9"><data encoding="csv">{chunks}</data></layer>{entrance}"#);
    let content = create_mod(&format_map([9999, 9], r#"infinite="1""#, &body)).load_valid_mod();
    let world = RoomView::new(&content).state.world;
    assert_eq!((world.map.size.to_array(), world.entrance.to_array()), ([32, 16], [31.5, 15.5]));
}

fn print_map(directory: &TestDirectory) -> Vec<String> {
    let (_, json) = directory.run_cli("map room --mod .");
    let rows: Vec<String> = serde_json::from_value(json["rows"].clone()).unwrap_or_else(|_| panic!("{json:#}"));
    // The portal to town is placed beside the entrance.
    rows.iter().map(|row| row.replace('<', ".")).collect()
}

#[test]
fn solidity_comes_from_properties_shapes_layer_names_and_objects() {
    let ground = format_layer("", 6, &[1, 1, 3, 4, 5, 5, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 0, 1, 1, 1, 1, 1, 1]);
    let mut layers = [[0; 24]; 4];
    (layers[0][5], layers[1][7], layers[1][8], layers[2][9], layers[3][10]) = (6, 1, 6, 1, 3);
    let names =
        [r#"name="Bridge""#, r#"name="Walls 2""#, r#"name="Collision" visible="0""#, r#"name="Sketch" visible="0""#];
    let layers: String = names.iter().zip(&layers).map(|(name, gids)| format_layer(name, 6, gids)).collect();
    let shapes = r#"<objectgroup name="collisions"><object id="1" x="16" y="48" width="32" height="16"/>
        <object id="2" x="66" y="50" width="4" height="9"/></objectgroup>"#;
    let directory = create_mod(&format_map([6, 4], "", &format!("{ground}{layers}{shapes}{ENTRANCE}")));
    directory.load_valid_mod();
    assert_eq!(print_map(&directory), ["@.##o.", ".#.#..", ".....#", ".##.#."]);

    directory.write_file(MAP, format_map([3, 1], "", &format_layer("", 3, &[1, 1, 0])));
    let warnings = directory.load_mod().report.warnings;
    assert_reported(&warnings, &["room.tmx", "all of it is floor"]);
    assert_reported(&warnings, &["room.tmx", "\"entrance\""]);
    assert_eq!(print_map(&directory), [".@."]);
}

/// A corridor with one object of each class.
fn create_furnished_mod() -> TestDirectory {
    let objects = r##"<objectgroup>
        <object id="1" class="Enemy" name="debt_mite" x="160" y="16" width="16" height="16"/>
        <object id="2" template="../../mite.tx" x="184" y="24"/>
        <object id="3" type="npc" name="Clerk" x="56" y="8"><properties><property name="wander" type="float" value="0.5"/></properties></object>
        <object id="4" type="chest" gid="2" x="64" y="16" width="16" height="16"/>
        <object id="5" type="prop" x="88" y="8"><properties><property name="type" value="brazier"/></properties></object>
        <object id="6" type="light" x="104" y="8"><properties><property name="colour" type="color" value="#ff010203"/></properties></object>
        <object id="7" type="portal" x="120" y="8"/>
        <object id="8" type="item" name="hex_nut" x="136" y="8"/>
        <object id="9" gid="21" x="32" y="48" width="32" height="16"/></objectgroup>"##;
    let layers =
        format_layer("", 12, &[7; 48]) + &format_layer(r#"name="walls""#, 12, &[&[0; 36][..], &[1; 12]].concat());
    let directory = create_mod(&format_map([12, 4], "", &format!("{layers}{objects}{ENTRANCE}")));
    let template = r#"<template><object type="enemy"><properties><property name="type" value="debt_mite"/></properties></object></template>"#;
    directory.write_file("mite.tx", template);
    directory
}

#[test]
fn objects_place_the_contents_of_a_playable_dungeon() {
    let directory = create_furnished_mod();
    directory.write_file("data/dungeons/room.json", r#"{"name": "Corridor"}"#);
    let quest = json!([{"id": "cull", "tilemap_scene_name": "room", "objectives": ["Kill 2 Debt Mites"]}]);
    directory.write_file("data/quests.json", quest.to_string());
    let content = directory.load_valid_mod();
    let rows = directory.run_cli("map room --mod .").1["rows"].clone();
    assert_eq!(rows, json!(["@..P$o.<!...", "..........ee", "............", "############"]));
    let room = content.levels.get_by_name("room").unwrap();
    assert_eq!(
        (room.name.as_str(), room.lights[0].color, room.npcs[0].wander_radius),
        ("Corridor", Some([1, 2, 3]), 0.5)
    );
    let mut state = new_game(&content, "stalker", 1);
    let mut runner = AutopilotRunner::new(&content, &state, Goal::from_name(&content, "cull").unwrap());
    assert_eq!(runner.run_to_end(&content, &mut state), AutopilotOutcome::Reached);

    let map = directory.read_file(MAP).replace("\"Enemy\"", "\"enemi\"").replace("hex_nut", "hex_nutt");
    directory.write_file(MAP, map);
    let warnings = directory.load_mod().report.warnings;
    assert_reported(&warnings, &["room.tmx: objects[1]", "did you mean \"enemy\""]);
    assert_reported(&warnings, &["items[0].type", "did you mean \"hex_nut\""]);
}

#[test]
fn game_draws_animation_tile_objects_and_overhead_layers() {
    let ground = format_layer(r#"name="ground""#, 8, &[7, 7, 7, 7, 7, 7, 7, 3]);
    let roof = format_layer(r#"name="Roof""#, 8, &[0, 0, 0, 0, 0, 31, 0, 0]);
    let objects = r#"<objectgroup><object id="1" gid="21" x="64" y="16" width="32" height="16"/></objectgroup>"#;
    let content = create_mod(&format_map([8, 1], "", &format!("{ground}{roof}{objects}{ENTRANCE}"))).load_valid_mod();
    let mut view = RoomView::new(&content);
    for (seconds, cell) in [(0.05, 10), (0.1, 11), (0.3, 11), (0.1, 10)] {
        view.advance(seconds);
        assert_eq!([3, 4, 5].map(|x| view.get_center_color([x, 0])), [cell, 20, 30].map(get_cell_color));
    }
}

#[test]
fn only_collision_and_objects_are_part_of_the_rules() {
    let get_hash = |gids| create_mod(&format_map([2, 1], "", &format_layer("", 2, gids))).load_mod().content.hash;
    assert_eq!(get_hash(&[1, 3]), get_hash(&[9, 4]));
    assert_ne!(get_hash(&[1, 3]), get_hash(&[1, 5]));
}

#[test]
fn map_loads_from_a_zip_file() {
    let map = format_map([2, 1], "", &(format_layer("", 2, &[1, 3]) + ENTRANCE));
    let files = [(MAP, map.into_bytes()), ("graphics/Cells.tsx", TSX.into()), ("graphics/sheet.png", encode_sheet(1))];
    let directory = TestDirectory::with_file("room.zip", encode_zip(&files));
    let loaded = content::load_content(&LoadOptions { mods: vec![directory.join("room.zip")], tileset: None }).unwrap();
    assert_eq!(RoomView::new(&super::expect_no_diagnostics(loaded)).get_center_color([0, 0]), get_cell_color(0));
}

#[test]
fn unsupported_map_costs_only_itself_and_says_what_to_do() {
    let valid = format_map([1, 1], "", &format_layer("", 1, &[1]));
    for (map, advice) in [
        (valid.replace("orthogonal", "isometric"), "set Orientation to Orthogonal"),
        (valid.replace("cells.tsx", "cells.tsj"), "Save As"),
        (valid.replace("cells.tsx", "gone.tsx"), "\"graphics/gone.tsx\" was not found"),
        (valid.replace("../../", "../../../"), "outside the mod's directory"),
        (r#"{"type": "map"}"#.to_owned(), "Tiled's JSON format"),
    ] {
        let directory = create_mod(&map);
        directory.write_file("data/items.json", r#"{"mug": {}}"#);
        let loaded = directory.load_mod();
        assert_reported(&loaded.report.warnings, &["room.tmx", advice]);
        assert!(loaded.content.items.find_id("mug").is_some() && loaded.content.levels.find_id("room").is_none());
    }
    let directory = create_mod(&valid.replace("</layer>", "</later>"));
    assert_reported(&directory.load_mod().report.errors, &["room.tmx: line 4, column"]);
    directory.write_file(MAP, valid.replace(">1<", ">65<"));
    assert_reported(&directory.load_mod().report.warnings, &["\"cells\" has no tile \"64\""]);
    assert_eq!(directory.run_cli("check graphics/cells.tsx").0, 0);
}

#[cfg(target_os = "linux")]
#[test]
fn map_past_a_limit_is_rejected_within_512_mib() {
    let format_compressed = |side: usize, gid_count: usize| {
        let data = encode_base64(&vec![1; gid_count], "zstd");
        format!(
            r#"<layer width="{side}" height="{side}"><data encoding="base64" compression="zstd">{data}</data></layer>"#
        )
    };
    let format_chunk = |x: i64| format!(r#"<chunk x="{x}" y="0" width="1" height="1">1</chunk>"#);
    let format_infinite = |chunks: String| {
        format_map(
            [1, 1],
            r#"infinite="1""#,
            &format!(r#"<layer width="1" height="1"><data encoding="csv">{chunks}</data></layer>"#),
        )
    };
    let format_small = |body: &str| format_map([1, 1], "", body);
    let enemies = r#"<object type="enemy" name="debt_mite"/>"#.repeat(50_001);
    let cases = [
        (format_map([1025, 1], "", ""), "limit of 1024 tiles"),
        (format_infinite(format_chunk(0) + &format_chunk(1024)), "limit of 1024 tiles"),
        (format_infinite(format_chunk(i32::MAX.into())), "from the origin"),
        (format_infinite((0..70_000).map(|index| format_chunk(index * 14)).collect()), "tiles in all"),
        (format_small(&format_compressed(1, 20 << 20)), "more tiles than its size"),
        (format_small(&format_compressed(2, 3)), "has 3 tiles, but its size is 4"),
        (format_small(&format_compressed(1024, 1 << 20).repeat(17)), "tiles in all"),
        (format_small(&"<group>".repeat(100_000)), "limit of 64 levels"),
        (format_small(&format!("<objectgroup>{enemies}</objectgroup>")), "limit of 50000 enemies"),
        (format_small(r#"<objectgroup><object template="loop.tx"/></objectgroup>"#), "references itself"),
    ];
    let directory = create_mod("");
    directory.write_file("data/dungeons/loop.tx", r#"<template><object template="loop.tx"/></template>"#);
    for (map, cause) in cases {
        directory.write_file(MAP, map);
        assert_reported(&[super::run_with_memory_cap(&directory, &["check", "."])], &["room.tmx", cause]);
    }
}

#[test]
fn corrupted_map_or_tileset_is_rejected_with_its_name_or_playable() {
    const NUMBERS: [&str; 10] = ["0", "-1", "3", "0.5", "65", "70000", "2147483647", "4294967295", "1e30", "NaN"];
    let directory = create_furnished_mod();
    let image_layer =
        r#"<imagelayer offsetx="3" repeatx="1"><image source="../../graphics/sheet.png"/></imagelayer></map>"#;
    let map = directory.read_file(MAP).replace("</map>", image_layer);
    let files = [
        (MAP, map),
        ("graphics/cells.tsx", TSX.replace(" <tile id=\"2\">", "<tileoffset x=\"1\" y=\"2\"/><tile id=\"2\">")),
    ];
    let mut case_count = 0;
    for_each_seed(400, |fuzzer| {
        let mutated_index = fuzzer.random_index(files.len());
        for (index, (path, text)) in files.iter().enumerate() {
            // Most mutations replace a number, since damaged XML is rejected early.
            let mut parts: Vec<_> = text.split('"').collect();
            let numeric: Vec<_> = (0..parts.len()).filter(|&index| parts[index].parse::<f32>().is_ok()).collect();
            let mutation_count = if index == mutated_index { fuzzer.random_index(3) } else { 0 };
            (0..mutation_count).for_each(|_| parts[*fuzzer.choose(&numeric)] = fuzzer.choose(&NUMBERS));
            let mut bytes = parts.join("\"").into_bytes();
            if index == mutated_index && mutation_count == 0 {
                fuzzer.mutate_bytes(&mut bytes);
            }
            directory.write_file(path, bytes);
        }
        match content::verify_mod(directory.root()) {
            Err(error) => assert!(format!("{error:#}").contains("room.tmx"), "{error:#}"),
            Ok(()) if case_count % 16 == 0 => load_and_play(&directory, Some("room"), fuzzer),
            Ok(()) => {}
        }
        case_count += 1;
    });
}

#[test]
fn exported_example_is_a_dungeon_and_the_project_has_every_class() {
    let directory = TestDirectory::new();
    for (path, bytes) in content::export_content(&super::BUILT_IN).unwrap() {
        if path.contains("tiled") {
            directory.write_file(&path.replace("tiled/examples/annex", "data/dungeons/room"), bytes);
        }
    }
    let content = directory.load_valid_mod();
    assert_eq!(RoomView::new(&content).state.world.iter_enemies().count(), 5);
    let types = directory.read_json("tithefall.tiled-project")["propertyTypes"].clone();
    let find_type = |name: &str| types.as_array().unwrap().iter().find(|kind| kind["name"] == name).unwrap();
    for class in ["entrance", "enemy", "npc", "prop", "chest", "light", "portal"] {
        assert_eq!(find_type(class)["type"], "class");
    }
    assert!(find_type("enemy_id")["values"].as_array().unwrap().contains(&json!("debt_mite")));
}
