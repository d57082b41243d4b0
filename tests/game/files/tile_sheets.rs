//! Tilesets cut from sheets, and how their tiles are drawn and collide.

use super::mutations::load_and_play;
use super::{TestDirectory, assert_reported, encode_png, new_game};
use crate::fuzzer::for_each_seed;
use crate::support::encode_image;
use glam::{IVec2, ivec2};
use serde_json::{Value, json};
use std::collections::BTreeSet;
use tithefall::content::{AutotileRule, Content};
use tithefall::render::{TILE_SIZE, WorldRenderer};
use tithefall::sim::GameState;
use tithefall::sim::spatial::tile_center;

const TILESET: &str = "data/tilesets/t_tileset.json";
const ROOM: &str = "data/dungeons/room.json";
const COLUMN_COUNT: u32 = 8;
/// The ambient light that leaves colors unchanged.
pub const NEUTRAL_LIGHT: [u8; 3] = [185; 3];

/// The level `room`, drawn without its hero.
pub struct RoomView<'a> {
    content: &'a Content,
    pub state: GameState,
    pub renderer: WorldRenderer,
}

impl<'a> RoomView<'a> {
    pub fn new(content: &'a Content) -> Self {
        let (mut state, mut renderer) = (new_game(content, "stalker", 1), WorldRenderer::new(ivec2(640, 360), 1.0));
        state.travel_to(content, content.levels.find_id("room").unwrap(), 1);
        renderer.camera.fixed_position = Some(state.world.map.size.as_vec2() / 2.0);
        let mut view = Self { content, state, renderer };
        view.advance(0.0);
        view
    }

    pub fn advance(&mut self, seconds: f32) {
        self.renderer.update(self.content, &self.state, seconds);
        self.renderer.render(self.content, &self.state);
    }

    /// The color at `offset`, in pixels, in `tile`.
    pub fn get_color(&self, tile: [i32; 2], offset: [i32; 2]) -> u32 {
        let canvas = &self.renderer.canvas;
        let position = IVec2::from(tile) * TILE_SIZE + IVec2::from(offset) - canvas.origin;
        canvas.pixels[(position.y * canvas.size.x + position.x) as usize] & 0xff_ffff
    }

    pub fn get_center_color(&self, tile: [i32; 2]) -> u32 {
        self.get_color(tile, [16, 16])
    }
}

/// The color of most of the cell `index`. Its top-left pixel is one brighter in blue.
pub fn get_cell_color(index: u32) -> u32 {
    (index * 2 + 10) << 16 | 0x4020
}

/// 64 cells of 16 pixels, with `gap` magenta pixels as the margin and the spacing. The left half of the last is magenta.
pub fn encode_sheet(gap: u32) -> Vec<u8> {
    let side = gap + COLUMN_COUNT * (16 + gap);
    encode_image(side, side, |x, y| {
        let ([column, row], local) =
            ([x, y].map(|at| at / (16 + gap)), [x, y].map(|at| (at % (16 + gap)).checked_sub(gap)));
        match (row * COLUMN_COUNT + column, local) {
            (_, [None, _] | [_, None]) | (63, [Some(..8), _]) => 0xffff_00ff,
            (index, local) => 0xff00_0000 | (get_cell_color(index) + u32::from(local == [Some(0); 2])),
        }
    })
}

fn create_mod(mut tileset: Value, rows: &[&str]) -> TestDirectory {
    let sheet =
        json!({"image": "graphics/sheet.png", "tile_size": 16, "margin": 1, "spacing": 1, "colour_key": [255, 0, 255]});
    tileset.as_object_mut().unwrap().entry("sheet").or_insert(sheet);
    let directory = TestDirectory::with_file(TILESET, tileset.to_string());
    directory.write_file("graphics/sheet.png", encode_sheet(1));
    let legend = json!({"w": "water", "t": "tree"});
    directory.write_file(
        ROOM,
        json!({"tileset": "t", "ambient": NEUTRAL_LIGHT, "legend": legend, "tile_map": rows}).to_string(),
    );
    directory
}

const PLAIN_ROOM: [&str; 6] = ["#########", "#########", "#@......#", "#.......#", "#.......#", "#########"];

#[test]
fn cells_give_the_image_that_separate_files_give() {
    let tileset = json!({"floor": {"variants": [9, "10"]}, "wall": {"image": [4, 3], "face": 63}});
    let from_sheet = create_mod(tileset, &PLAIN_ROOM).load_valid_mod();
    let directory =
        create_mod(json!({"floor": {"variants": ["9", "10"]}, "wall": {"image": "28", "face": "63"}}), &PLAIN_ROOM);
    directory.edit_json(TILESET, |tileset| drop(tileset.as_object_mut().unwrap().remove("sheet")));
    for index in [9, 10, 28, 63] {
        let get_pixel =
            |x, y| if index == 63 && x < 8 { 0 } else { 0xff00_0000 | (get_cell_color(index) + u32::from(x + y == 0)) };
        directory.write_file(&format!("{index}.png"), encode_image(16, 16, get_pixel));
    }
    let from_files = directory.load_mod().content;
    let view = RoomView::new(&from_sheet);
    assert!(view.renderer.canvas.pixels == RoomView::new(&from_files).renderer.canvas.pixels);
    let floor_colors: BTreeSet<_> = (2..7).flat_map(|x| [3, 4].map(|y| view.get_center_color([x, y]))).collect();
    assert_eq!(floor_colors, [9, 10].map(get_cell_color).into());
    // A source pixel covers exactly two pixels each way.
    let base = view.get_center_color([4, 3]);
    assert_eq!([[0, 0], [1, 1], [2, 1], [1, 2]].map(|offset| view.get_color([4, 3], offset) - base), [1, 1, 0, 0]);
}

#[test]
fn invalid_cell_or_sheet_warns_and_is_magenta() {
    let cases = [
        (json!({"floor": 64, "wall": [8, 0]}), &["floor.image", "no cell 64", "8 columns and 8 rows"][..]),
        (json!({"floor": {"autotile": [1, 2]}, "wall": 0}), &["floor.autotile", "16 or 47"]),
        (json!({"floor": {"decals": [1]}, "wall": 0}), &["floor: it has no image"]),
        (
            json!({"sheet": {"image": "gone.png", "tile_size": 16}, "floor": 0, "wall": 1}),
            &["sheet", "gone.png", "not found"],
        ),
        (json!({"sheet": {"image": "graphics/sheet.png", "tile_size": 0}, "floor": 0, "wall": 1}), &["tile_size"]),
    ];
    for (tileset, parts) in cases {
        let loaded = create_mod(tileset, &PLAIN_ROOM).load_mod();
        assert_reported(&loaded.report.warnings, &[&["t_tileset.json"], parts].concat());
        let [_, red, green, blue] = RoomView::new(&loaded.content).get_center_color([4, 3]).to_be_bytes();
        assert!(red > 150 && green == 0 && blue == red, "{parts:?}");
    }
}

#[test]
fn color_key_in_a_png_gives_the_image_that_transparency_gives() {
    let render = |wall: Vec<u8>| {
        let directory = create_mod(json!({"floor": 0, "wall": "wall.png"}), &PLAIN_ROOM);
        directory.write_file("wall.png", wall);
        RoomView::new(&directory.load_valid_mod()).renderer.canvas.pixels
    };
    let keyed = encode_png(2, &[255, 0, 255, 90, 90, 90], |encoder| {
        encoder.set_color(png::ColorType::Rgb);
        encoder.set_trns(vec![0, 255, 0, 0, 0, 255]);
    });
    assert!(render(keyed) == render(encode_image(2, 1, |x, _| x * 0xff5a_5a5a)));
}

#[test]
fn animated_tile_cycles_through_its_frames() {
    let tileset = json!({"floor": 0, "wall": 1, "water": {"frames": [5, 6, 7], "frame_ms": 500}});
    let content = create_mod(tileset, &["@....", "..w..", "....."]).load_valid_mod();
    let mut view = RoomView::new(&content);
    for (seconds, cell) in [(0.4, 5), (0.2, 6), (0.5, 7), (0.5, 5)] {
        view.advance(seconds);
        assert_eq!([[2, 1], [3, 1]].map(|tile| view.get_center_color(tile)), [cell, 0].map(get_cell_color));
    }
}

#[test]
fn low_tile_stops_only_feet_and_a_tree_shows_its_base() {
    let (water, tree) =
        (json!({"image": 2, "solid": "low"}), json!({"image": 63, "solid": true, "base_tile": "floor"}));
    let directory =
        create_mod(json!({"floor": 0, "wall": 1, "water": water, "tree": tree}), &["@....", "..w..", "..t..", "....."]);
    let content = directory.load_valid_mod();
    let view = RoomView::new(&content);
    let map = &view.state.world.map;
    for (y, can_see, can_walk) in [(0, true, true), (1, true, false), (2, false, false)] {
        let [from, to] = [0, 4].map(|x| tile_center(ivec2(x, y)));
        assert_eq!((map.has_line_of_sight(from, to), map.has_direct_path(from, to)), (can_see, can_walk), "row {y}");
    }
    let colors = [([2, 1], [16, 31]), ([2, 2], [4, 16]), ([2, 2], [28, 16]), ([2, 3], [16, 3])];
    assert_eq!(colors.map(|(tile, offset)| view.get_color(tile, offset)), [2, 0, 63, 0].map(get_cell_color));

    directory.edit_json(TILESET, |tileset| tileset["water"]["image"] = json!(3));
    assert_eq!(directory.load_valid_mod().hash, content.hash, "art is not part of the rules");
    directory.edit_json(TILESET, |tileset| tileset["water"]["solid"] = json!(false));
    let changed = directory.load_valid_mod();
    assert!(changed.hash != content.hash && changed.load_info.rules_hash != content.load_info.rules_hash);
}

/// Water in this shape has an end, a straight, a corner, an inner corner, an interior and an isolated tile.
const POND: [&str; 7] = ["@........", ".www...w.", ".wwwww...", ".www.....", ".w.......", ".w.......", "........."];
/// Tiles of `POND`, each with the mask of its water neighbors, clockwise from north.
const POND_MASKS: [([i32; 2], u8); 6] =
    [([7, 1], 0), ([1, 5], 1), ([4, 2], 68), ([1, 1], 28), ([1, 3], 23), ([2, 2], 255)];

#[test]
fn autotile_selects_the_cell_for_its_neighbors() {
    let blob_masks: Vec<u8> = (0..=255).filter(|&mask| AutotileRule::reduce_mask(mask) == mask).collect();
    assert_eq!((blob_masks.len(), &blob_masks[..8]), (47, &[0, 1, 4, 5, 7, 16, 17, 20][..]));
    let blob_cells = POND_MASKS.map(|(_, mask)| blob_masks.iter().position(|&other| other == mask).unwrap() as u32 + 2);
    let cases = [
        (json!({"autotile": (2..49).collect::<Vec<_>>()}), blob_cells),
        (json!({"image": 2, "autotile": 47}), blob_cells),
        (
            json!({"autotile": (16..32).collect::<Vec<_>>(), "solid": true}),
            [0, 1, 10, 6, 7, 15].map(|index| index + 16),
        ),
    ];
    for (water, cells) in cases {
        let content = create_mod(json!({"floor": 0, "wall": 1, "water": water}), &POND).load_valid_mod();
        let view = RoomView::new(&content);
        assert_eq!(POND_MASKS.map(|(tile, _)| view.get_center_color(tile)), cells.map(get_cell_color));
    }
}

#[test]
fn tiled_tileset_gives_its_grid_animations_and_wang_sets() {
    let format_wang_tile = |(index, (_, mask)): (usize, &([i32; 2], u8))| {
        let colors = (0..8).map(|bit| if mask >> bit & 1 == 1 { "2" } else { "1" }).collect::<Vec<_>>();
        format!(r#"<wangtile tileid="{}" wangid="{}"/>"#, 20 + index, colors.join(","))
    };
    let wang_tiles: String = POND_MASKS.iter().enumerate().map(format_wang_tile).collect();
    let color = |name: &str| format!(r##"<wangcolor name="{name}" color="#ff0000" tile="-1" probability="1"/>"##);
    let tsx = format!(
        r#"<tileset name="t" tilewidth="16" tileheight="16" margin="1" spacing="1"><image source="sheet.png"/>
        <tile id="0"><animation><frame tileid="3" duration="100"/><frame tileid="4" duration="300"/></animation></tile>
        <wangsets><wangset name="Shore" type="mixed" tile="-1">{}{}{wang_tiles}</wangset></wangsets></tileset>"#,
        color("Sand"),
        color("Sea"),
    );
    let water = json!({"autotile": {"wang_set": "shore", "colour": "Sea"}});
    let directory = create_mod(json!({"sheet": "graphics/t.tsx", "floor": 0, "wall": 1, "water": water}), &POND);
    directory.write_file("graphics/t.tsx", tsx);
    let content = directory.load_valid_mod();
    let mut view = RoomView::new(&content);
    for (index, (tile, _)) in POND_MASKS.into_iter().enumerate().skip(1) {
        assert_eq!(view.get_center_color(tile), get_cell_color(20 + index as u32));
    }
    for (seconds, cell) in [(0.05, 3), (0.1, 4), (0.2, 4), (0.1, 3)] {
        view.advance(seconds);
        assert_eq!(view.get_center_color([5, 5]), get_cell_color(cell));
    }
    directory.edit_json(TILESET, |tileset| tileset["water"]["autotile"] = json!("Cliff"));
    assert_reported(&directory.load_mod().report.warnings, &["water.autotile", "\"Cliff\"", "[Shore]"]);
}

#[test]
fn decal_has_the_pixel_size_of_its_tile() {
    let tileset = json!({"floor": {"image": 0, "decals": ["speck.png"], "decal_chance": 1}, "wall": 1});
    let directory = create_mod(tileset, &["@..", "...", "..."]);
    directory.write_file("speck.png", encode_image(3, 2, |_, _| 0xff00_7000));
    let content = directory.load_valid_mod();
    let view = RoomView::new(&content);
    assert_eq!((0..32 * 32).filter(|index| view.get_color([1, 1], [index % 32, index / 32]) == 0x7000).count(), 6 * 4);
}

#[test]
fn pale_floor_keeps_its_pattern_and_headroom_under_lamps() {
    let directory = create_mod(json!({"floor": "snow.png", "wall": 1}), &PLAIN_ROOM);
    directory.write_file("snow.png", encode_image(2, 1, |x, _| [0xfff4_f4f4, 0xffdc_dcdc][x as usize]));
    directory
        .edit_json(ROOM, |room| room["lights"] = json!(vec![json!({"x": 4, "y": 3, "colour": [255, 255, 255]}); 3]));
    let content = directory.load_mod().content;
    let view = RoomView::new(&content);
    let [light, dark] = [15, 16].map(|x| view.get_color([4, 3], [x, 16]) & 255);
    assert!((200..245).contains(&light) && light - dark >= 15, "{light}, {dark}");
}

#[test]
fn corrupted_sheet_tileset_is_rejected_or_playable() {
    let water = json!({"autotile": 16, "image": 3, "solid": "low", "base_tile": "tree", "ragged": true});
    let tree = json!({"frames": [1, [2, 2]], "frame_ms": 50, "solid": true, "draw_edges": false, "base_tile": "water"});
    let floor = json!({"image": 0, "span": 2, "decals": [4, 63], "decal_chance": 0.5});
    let tileset = json!({"floor": floor, "wall": {"image": 1, "face": 2}, "water": water, "tree": tree});
    for_each_seed(8, |fuzzer| {
        let directory = create_mod(tileset.clone(), &["#####", "#@wt#", "#.w.#", "#####"]);
        directory.edit_json(TILESET, |tileset| (0..4).for_each(|_| fuzzer.mutate_json(tileset)));
        load_and_play(&directory, Some("room"), fuzzer);
    });
}
