//! A mod's sprites: grids, Aseprite's formats, scale, mirroring, translucency and repainted built-in sheets.

use super::{BUILT_IN, TestDirectory, assert_reported, expect_no_diagnostics, load_mods};
use crate::fuzzer::for_each_seed;
use aseprite::{AsepriteFile, CelOptions, ColorMode, LayerOptions, LoopDirection, Pixels};
use glam::{IVec2, Vec2, ivec2};
use serde_json::{Value, json};
use std::rc::Rc;
use tithefall::content::{Content, ImageId, LoadResult, import};
use tithefall::render::{Canvas, Sprite, SpriteCache, SpriteSize, SpriteStyle};
use tithefall::ui::Bitmap;

const HUMAN_HEIGHT: f32 = 42.0;
const CELL_SIZE: usize = 16;
const CANVAS_SIZE: i32 = 256;
const BACKGROUND: u32 = 0x00_00c8;
/// The color of the pixel on the right edge of each figure.
const MARKER: u32 = 0xff_ffff;
const BOB: &str = "graphics/sprites/bob.png";

fn encode_rgba_png(bitmap: &Bitmap) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, bitmap.width as u32, bitmap.height as u32);
    encoder.set_color(png::ColorType::Rgba);
    encoder.write_header().unwrap().write_image_data(&to_rgba_bytes(bitmap)).unwrap();
    bytes
}

fn to_rgba_bytes(bitmap: &Bitmap) -> Vec<u8> {
    bitmap.pixels.iter().flat_map(|pixel| pixel.rotate_left(8).to_be_bytes()).collect()
}

/// A pixel of a cell that holds an 8x14 figure at 4,2. Its red channel is `cell_index`.
fn get_figure_pixel(cell_index: usize, x: usize, y: usize) -> u32 {
    match (x, y) {
        (11, 4) => 0xff00_0000 | MARKER,
        (4..12, 2..CELL_SIZE) => 0xff00_8000 | (cell_index as u32) << 16,
        _ => 0,
    }
}

fn create_grid(column_count: usize, row_count: usize, margin: usize, spacing: usize) -> Bitmap {
    let pitch = CELL_SIZE + spacing;
    let get_length = |count: usize| 2 * margin + count * pitch - spacing;
    Bitmap::from_fn(get_length(column_count), get_length(row_count), |x, y| match x.min(y) < margin {
        true => 0,
        false => {
            let (x, y) = (x - margin, y - margin);
            get_figure_pixel(y / pitch * column_count + x / pitch, x % pitch, y % pitch)
        }
    })
}

/// A mod whose enemy `slug` has the sprite `graphics/{file_name}`.
fn create_mod(file_name: &str) -> TestDirectory {
    let enemies = json!({"slug": {"sprite_path": format!("graphics/{file_name}")}});
    TestDirectory::with_file("data/enemy_data.json", enemies.to_string())
}

fn create_png_mod(image: &Bitmap, sheet: Option<Value>) -> TestDirectory {
    let directory = create_mod("slug.png");
    directory.write_file("graphics/slug.png", encode_rgba_png(image));
    if let Some(sheet) = sheet {
        directory.write_file("graphics/slug.json", sheet.to_string());
    }
    directory
}

/// Loads one mod in which the enemy `slug_N` has `image` as `graphics/slug_N.png`, with the sheet at index N.
fn load_sheet_variants(image: &Bitmap, sheets: impl IntoIterator<Item = Value>) -> LoadResult {
    let (directory, mut enemies) = (TestDirectory::new(), json!({}));
    for (index, sheet) in sheets.into_iter().enumerate() {
        directory.write_file(&format!("graphics/slug_{index}.png"), encode_rgba_png(image));
        directory.write_file(&format!("graphics/slug_{index}.json"), sheet.to_string());
        enemies[format!("slug_{index}")] = json!({"sprite_path": format!("graphics/slug_{index}.png")});
    }
    directory.write_file("data/enemy_data.json", enemies.to_string());
    directory.load_mod()
}

fn load_variant(content: &Content, index: usize) -> Rc<Sprite> {
    let id = content.creatures.get_by_name(&format!("slug_{index}")).unwrap().sprite_path.unwrap();
    SpriteCache::default().get(&content.images, id, HUMAN_HEIGHT)
}

fn get_slug_image(content: &Content) -> Option<ImageId> {
    content.creatures.get_by_name("slug").unwrap().sprite_path
}

fn load_slug_with_size(content: &Content, size: SpriteSize) -> Rc<Sprite> {
    SpriteCache::default().get_with_size(&content.images, get_slug_image(content).unwrap(), size)
}

#[track_caller]
fn load_slug(directory: &TestDirectory) -> Rc<Sprite> {
    load_slug_with_size(&directory.load_valid_mod(), SpriteSize::new(HUMAN_HEIGHT))
}

/// The pixels that a frame changes, with their offsets from the anchor.
fn draw_frame(sprite: &Sprite, animation: &str, facing: Vec2, milliseconds: u32) -> Vec<(IVec2, u32)> {
    let size = IVec2::splat(CANVAS_SIZE);
    let mut canvas =
        Canvas { size, origin: -size * ivec2(2, 3) / 4, pixels: vec![BACKGROUND; size.element_product() as usize] };
    let frame = sprite.get_animation(animation).sample_looping(facing, (milliseconds as f32 + 0.5) / 1000.0);
    sprite.draw(&mut canvas, frame, IVec2::ZERO, SpriteStyle::SCENERY);
    let changed = (0..).zip(canvas.pixels).filter(|&(_, pixel)| pixel != BACKGROUND);
    changed.map(|(index, pixel)| (canvas.origin + ivec2(index % CANVAS_SIZE, index / CANVAS_SIZE), pixel)).collect()
}

fn measure_size(pixels: &[(IVec2, u32)]) -> IVec2 {
    let points = || pixels.iter().map(|&(point, _)| point);
    points().reduce(IVec2::max).unwrap() - points().reduce(IVec2::min).unwrap() + 1
}

/// The index of the cell that is drawn, and whether it is mirrored.
fn identify_cell(sprite: &Sprite, animation: &str, facing: Vec2, milliseconds: u32) -> (u32, bool) {
    let pixels = draw_frame(sprite, animation, facing, milliseconds);
    (pixels[0].1 >> 16, pixels.iter().find(|&&(_, color)| color == MARKER).unwrap().0.x < 0)
}

/// The cells drawn at the first `count` multiples of `step_ms`, facing east.
fn list_cells(sprite: &Sprite, animation: &str, step_ms: u32, count: u32) -> Vec<u32> {
    (0..count).map(|step| identify_cell(sprite, animation, Vec2::X, step * step_ms).0).collect()
}

/// The first cell of `animation` in each of the 8 directions, clockwise from east.
fn list_direction_cells(sprite: &Sprite, animation: &str) -> Vec<(u32, bool)> {
    let get_facing = |index: u8| Vec2::from_angle(f32::from(index) * std::f32::consts::FRAC_PI_4 + 0.05);
    (0..8).map(|index| identify_cell(sprite, animation, get_facing(index), 0)).collect()
}

const TAGS: [(&str, usize, usize, &str, LoopDirection); 4] = [
    ("Idle", 0, 1, "forward", LoopDirection::Forward),
    ("run", 2, 5, "pingpong", LoopDirection::PingPong),
    ("Death", 3, 5, "reverse", LoopDirection::Reverse),
    ("attack_left", 1, 3, "pingpong_reverse", LoopDirection::PingPongReverse),
];
const DURATIONS: [u16; 6] = [300, 100, 100, 100, 100, 100];

/// The array export of `create_grid(6, 1, 0, 0)`.
fn create_export(is_trimmed: bool) -> Value {
    let (x, y, w, h) = if is_trimmed { (4, 2, 8, 14) } else { (0, 0, 16, 16) };
    let create_frame = |(index, duration): (usize, u16)| {
        json!({"frame": {"x": index * 16 + x, "y": y, "w": w, "h": h}, "rotated": false, "trimmed": is_trimmed,
            "spriteSourceSize": {"x": x, "y": y, "w": w, "h": h}, "sourceSize": {"w": 16, "h": 16}, "duration": duration})
    };
    let tags = TAGS
        .map(|(name, from, to, direction, _)| json!({"name": name, "from": from, "to": to, "direction": direction}));
    json!({"frames": Value::from_iter(DURATIONS.into_iter().enumerate().map(create_frame)),
        "meta": {"image": "slug.png", "size": {"w": 96, "h": 16}, "frameTags": tags}})
}

fn create_cel(bitmap: &Bitmap) -> Pixels {
    Pixels::new(to_rgba_bytes(bitmap), bitmap.width as u16, bitmap.height as u16, ColorMode::Rgba).unwrap()
}

fn encode_aseprite(file: &AsepriteFile) -> Vec<u8> {
    let mut bytes = Vec::new();
    file.write_to(&mut bytes).unwrap();
    bytes
}

/// The same sprite as `create_export`.
fn create_aseprite_file() -> AsepriteFile {
    let mut file = AsepriteFile::new(16, 16, ColorMode::Rgba);
    let layer = file.add_layer("body");
    for duration in DURATIONS {
        let frame = file.add_frame(duration);
        let figure = Bitmap::from_fn(8, 14, |x, y| get_figure_pixel(frame, x + 4, y + 2));
        file.set_cel(layer, frame, create_cel(&figure), 4, 2).unwrap();
    }
    for (name, from, to, _, direction) in TAGS {
        file.add_tag(name, from..=to, direction).unwrap();
    }
    file
}

#[test]
fn documented_grid_is_animated_by_row() {
    let guide = std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/docs/art.md")).unwrap();
    let directory = TestDirectory::new();
    for block in guide.split("```json moss/").skip(1) {
        let (path, text) = block.split("```").next().unwrap().split_once('\n').unwrap();
        directory.write_file(path, text);
    }
    let mut image = create_grid(4, 4, 0, 0);
    // The first row has only two frames.
    image.pixels.chunks_mut(64).take(16).for_each(|row| row[32..].fill(0));
    directory.write_file("graphics/slug.png", encode_rgba_png(&image));
    let sprite = load_slug(&directory);
    assert_eq!(list_cells(&sprite, "idle", 300, 3), [0, 1, 0]);
    assert_eq!(list_cells(&sprite, "walk", 120, 5), [4, 5, 6, 7, 4]);
    assert_eq!(["attack", "cast", "die", "hurt"].map(|name| list_cells(&sprite, name, 0, 1)[0]), [8, 8, 12, 0]);
}

#[test]
fn grid_has_margin_spacing_ranges_and_playback_order() {
    let sheet = json!({"frame_size": ["16", 16.0], "margin": 3, "spacing": 2, "frame_ms": 50, "animations": {
        "idle": {"from": 2, "to": 4}, "walk": {"row": 1, "playback": "pingpong"}, "die": {"row": 1, "from": 1, "playback": "reverse"}}});
    let sprite = load_slug(&create_png_mod(&create_grid(3, 2, 3, 2), Some(sheet)));
    assert_eq!(list_cells(&sprite, "idle", 50, 4), [2, 3, 4, 2]);
    assert_eq!(list_cells(&sprite, "walk", 50, 5), [3, 4, 5, 4, 3]);
    assert_eq!(list_cells(&sprite, "die", 50, 2), [5, 4]);
    let plain = load_slug(&create_png_mod(&create_grid(3, 2, 0, 0), Some(json!({"frame_size": 16}))));
    assert_eq!(list_cells(&plain, "walk", 120, 7), [0, 1, 2, 3, 4, 5, 0]);
    assert_eq!(draw_frame(&sprite, "idle", Vec2::X, 0), draw_frame(&plain, "idle", Vec2::X, 240));
}

#[test]
fn grid_rows_are_directions_and_missing_ones_are_mirrored() {
    let compass = ["south", "southwest", "west", "northwest", "north", "northeast", "east", "southeast"];
    // The expected row in each direction, clockwise from east. `m` marks a mirrored one.
    let cases: [(&[&str], bool, &str); 7] = [
        (&[], true, "0 0 0m 0m 0m 0m 0 0"),
        (&[], false, "0 0 0 0 0 0 0 0"),
        (&["left"], true, "0m 0m 0 0 0 0 0m 0m"),
        (&["west", "east"], true, "1 1 0 0 0 0 1 1"),
        (&["down", "right", "up"], true, "1 0 0 1m 1m 2 2 1"),
        (&["down", "left", "right", "up"], true, "2 0 0 1 1 3 3 2"),
        (&compass, true, "6 7 0 1 2 3 4 5"),
    ];
    let sheets = cases.map(|(directions, can_mirror, _)| {
        json!({"frame_size": 16, "directions": directions, "mirror": can_mirror, "animations": {"walk": {"row": 0}}})
    });
    let content = expect_no_diagnostics(load_sheet_variants(&create_grid(1, 8, 0, 0), sheets));
    for (index, (directions, _, expected)) in cases.into_iter().enumerate() {
        let cells = list_direction_cells(&load_variant(&content, index), "walk");
        let labels = cells.iter().map(|&(cell, is_mirrored)| format!("{cell}{}", if is_mirrored { "m" } else { "" }));
        assert_eq!(labels.collect::<Vec<_>>().join(" "), expected, "{directions:?}");
    }
}

#[test]
fn every_aseprite_form_gives_the_same_animations() {
    let mut hash_export = create_export(true);
    // The names sort in the reverse of the frames' order.
    let named_frames = hash_export["frames"].as_array().unwrap().iter().enumerate();
    hash_export["frames"] =
        Value::from_iter(named_frames.map(|(index, frame)| (format!("{}", 9 - index), frame.clone())));
    hash_export["meta"]["image"] = "C:\\art\\slug.png".into();
    let file_names = ["slug.png", "slug.json", "hash.json", "slug.aseprite", "other"];
    let enemies = (0..)
        .zip(file_names)
        .map(|(index, name)| (format!("slug_{index}"), json!({"sprite_path": format!("graphics/{name}")})));
    let directory = TestDirectory::with_file("data/enemy_data.json", Value::from_iter(enemies).to_string());
    directory.write_file("graphics/slug.png", encode_rgba_png(&create_grid(6, 1, 0, 0)));
    directory.write_file("graphics/slug.json", create_export(false).to_string());
    directory.write_file("graphics/hash.json", hash_export.to_string());
    for path in ["graphics/slug.aseprite", "graphics/other.ASE"] {
        directory.write_file(path, encode_aseprite(&create_aseprite_file()));
    }
    let (content, mut expected) = (directory.load_valid_mod(), None);
    for (index, file_name) in file_names.into_iter().enumerate() {
        let sprite = load_variant(&content, index);
        assert_eq!(list_cells(&sprite, "idle", 100, 5), [0, 0, 0, 1, 0], "{file_name}");
        assert_eq!(list_cells(&sprite, "walk", 100, 7), [2, 3, 4, 5, 4, 3, 2], "{file_name}");
        assert_eq!(list_cells(&sprite, "die", 100, 3), [5, 4, 3], "{file_name}");
        assert_eq!(list_cells(&sprite, "attack", 100, 5), [3, 2, 1, 2, 3], "{file_name}");
        assert_eq!(identify_cell(&sprite, "attack", Vec2::NEG_X, 0), (3, false), "{file_name}");
        let pixels = draw_frame(&sprite, "walk", Vec2::NEG_X, 0);
        assert!(*expected.get_or_insert_with(|| pixels.clone()) == pixels, "{file_name}");
    }
}

#[test]
fn tag_names_select_animations_and_directions_and_unplayed_tags_warn() {
    let load_with_tags = |names: &[&str]| {
        let mut export = create_export(false);
        let tags = names.iter().enumerate().map(|(index, name)| json!({"name": name, "from": index, "to": index}));
        export["meta"]["frameTags"] = tags.collect();
        let LoadResult { content, report } = create_png_mod(&create_grid(6, 1, 0, 0), Some(export)).load_mod();
        (load_slug_with_size(&content, SpriteSize::new(HUMAN_HEIGHT)), report.warnings)
    };
    let (sprite, warnings) = load_with_tags(&["walk-down", "Walk Up", "WalkRight", "SlugDeath", "take hit", "Slam"]);
    let walk_cells: Vec<_> = list_direction_cells(&sprite, "walk").into_iter().step_by(2).collect();
    assert_eq!(walk_cells, [(2, false), (0, false), (2, true), (1, false)]);
    assert_eq!(["idle", "die", "hurt", "slam"].map(|name| list_cells(&sprite, name, 0, 1)[0]), [2, 3, 4, 5]);
    assert_eq!(warnings, [""; 0]);

    let (sprite, warnings) = load_with_tags(&["run", "walk", "Climb", "attack1", "attack2", "_draft"]);
    assert_eq!(["walk", "attack"].map(|name| list_cells(&sprite, name, 0, 1)[0]), [1, 3]);
    assert_reported(&warnings, &["slug.png", "never plays \"run\", \"Climb\", \"attack2\";"]);

    let (sprite, warnings) = load_with_tags(&[]);
    assert_eq!((list_cells(&sprite, "walk", 200, 5), warnings), (vec![0, 0, 2, 4, 0], Vec::new()));
}

#[test]
fn aseprite_layers_are_flattened_as_the_editor_shows_them() {
    let mut file = AsepriteFile::new(4, 1, ColorMode::Rgba);
    let frame = file.add_frame(100);
    let hidden_group = file.add_group_with("hidden", LayerOptions { visible: false, ..Default::default() });
    let layers = [
        (file.add_layer_in("in a hidden group", hidden_group), 0, 0xffff_0000, 255, 0),
        (
            file.add_layer_with("reference", LayerOptions { reference_layer: true, ..Default::default() }),
            1,
            0xffff_0000,
            255,
            0,
        ),
        (file.add_layer("translucent cel"), 2, 0xff00_ff00, 128, 0),
        (file.add_layer("raised by its z-index"), 3, 0xff00_00ff, 255, 1),
        (file.add_layer("top"), 3, 0xffff_0000, 255, 0),
    ];
    for (layer, x, color, opacity, z_index) in layers {
        let pixels = create_cel(&Bitmap::from_fn(1, 1, |_, _| color));
        file.set_cel_with(layer, frame, CelOptions { pixels, x, y: 0, opacity, z_index }).unwrap();
    }
    let directory = create_mod("slug.ase");
    directory.write_file("graphics/slug.ase", encode_aseprite(&file));
    let content = directory.load_valid_mod();
    let (_, pixels) = content.images.load_pixels(get_slug_image(&content).unwrap()).unwrap().into_direct();
    assert_eq!(pixels, [0, 0, 0x8000_ff00, 0xff00_00ff]);
}

#[test]
fn sprite_is_fitted_without_blur_and_obeys_scale_factor_and_elite_size() {
    let measure = |content: &Content, scale_factor: f32, is_elite: bool| {
        let sprite = load_slug_with_size(content, SpriteSize::for_creature(HUMAN_HEIGHT, scale_factor, is_elite));
        let pixels = draw_frame(&sprite, "idle", Vec2::X, 0);
        assert!(pixels.iter().all(|(_, color)| [0x8000, MARKER].contains(color)));
        measure_size(&pixels).to_array()
    };
    let (image, sheet) = (create_grid(1, 1, 0, 0), json!({"frame_size": 16}));
    let padded = Bitmap::from_fn(64, 64, |x, y| image.get(x.wrapping_sub(24), y.wrapping_sub(20)));
    for (image, sheet) in [(&image, Some(sheet)), (&image, None), (&padded, Some(json!({"frame_size": 64})))] {
        let content = create_png_mod(image, sheet).load_valid_mod();
        let sizes =
            [(1.0, false), (2.0, false), (1.0, true)].map(|(factor, is_elite)| measure(&content, factor, is_elite));
        assert_eq!(sizes, [[24, 42], [48, 84], [32, 56]]);
    }
    let content = create_png_mod(&image, Some(json!({"scale": 2, "anchor": [4, 2]}))).load_valid_mod();
    assert_eq!(measure(&content, 1.0, false), [16, 28]);
    let sprite = load_slug_with_size(&content, SpriteSize::new(HUMAN_HEIGHT));
    assert_eq!(draw_frame(&sprite, "idle", Vec2::X, 0)[0].0, IVec2::ZERO);

    let large = Bitmap::from_fn(192, 192, |x, y| image.get(x / 12, y / 12));
    let sprite = load_slug(&create_png_mod(&large, Some(json!({"frame_size": 192}))));
    let [east, west] = [Vec2::X, Vec2::NEG_X].map(|facing| draw_frame(&sprite, "idle", facing, 0));
    assert!(measure_size(&east).distance_squared(ivec2(24, 42)) <= 1 && sprite.height.abs_diff(40) <= 2);
    assert!(east.iter().all(|&(point, color)| west.contains(&(ivec2(-1 - point.x, point.y), color))));
}

#[test]
fn translucent_pixels_are_blended_and_a_prop_is_not_mirrored() {
    let steps = Bitmap::from_fn(64, 16, |x, _| [51, 102, 153, 204][x / 16] << 24);
    let content = create_png_mod(&steps, None).load_valid_mod();
    let sprite = load_slug_with_size(&content, SpriteSize::new(36.0));
    let mut shades: Vec<_> = draw_frame(&sprite, "idle", Vec2::Y, 0)[..36].iter().map(|&(_, color)| color).collect();
    shades.dedup();
    assert_eq!((shades, sprite.shadow_radius), (vec![160, 120, 80, 40], 0));
}

fn draw_bob(content: &Content) -> Vec<(IVec2, u32)> {
    let bob = content.levels[content.rules.town].npcs.iter().find(|npc| npc.id == "bob").unwrap();
    draw_frame(&SpriteCache::default().get(&content.images, bob.sprite.unwrap(), HUMAN_HEIGHT), "idle", Vec2::Y, 0)
}

#[test]
fn repainted_sheet_keeps_the_built_in_frames_and_glow() {
    let id = BUILT_IN.images.ids().find(|&id| BUILT_IN.images.display_path(id) == BOB).unwrap();
    let mut repainted = Bitmap::from(BUILT_IN.images.load_pixels(id).unwrap());
    repainted.pixels.iter_mut().for_each(|pixel| *pixel ^= 0xff_0000);
    let repaint = TestDirectory::with_file(BOB, encode_rgba_png(&repainted));
    let expected: Vec<_> = draw_bob(&BUILT_IN).into_iter().map(|(point, color)| (point, color ^ 0xff_0000)).collect();
    assert!(expected.iter().any(|(_, color)| color >> 24 > 0), "some pixels must be emissive");
    assert!(draw_bob(&repaint.load_valid_mod()) == expected);

    let exported = TestDirectory::new();
    for (path, bytes) in
        import::built_in_files().filter(|(path, _)| path.contains("/bob.") || path.contains("/spawn_town."))
    {
        exported.write_file(path, bytes);
    }
    assert!(draw_bob(&expect_no_diagnostics(load_mods(&[&exported, &repaint]))) == expected);
    exported.write_file(BOB, encode_rgba_png(&repainted));
    assert!(draw_bob(&exported.load_valid_mod()) == expected);

    for directory in [repaint, exported] {
        directory.write_file(BOB, encode_rgba_png(&create_grid(1, 1, 0, 0)));
        let LoadResult { content, report } = directory.load_mod();
        let built_in_size = format!("{}x{}", repainted.width, repainted.height);
        assert_reported(&report.warnings, &["bob.png", "16x16", &built_in_size, "still image"]);
        assert_eq!(measure_size(&draw_bob(&content)), ivec2(24, 42));
    }
}

#[test]
fn sheet_that_cannot_be_followed_warns_with_its_cause() {
    let edit_export = |pointer: &str, value: Value| {
        let mut export = create_export(false);
        *export.pointer_mut(pointer).unwrap() = value;
        export
    };
    let cases = [
        (json!({"columns": 6}), "neither a grid"),
        (json!({"animations": {"idle": {"row": 0}}}), "no \"frame_size\""),
        (json!({"frame_size": 0}), "frame_size: expected a positive"),
        (json!({"frame_size": 32}), "no room for 32x32 cells"),
        (json!({"frame_size": [20, 16]}), "leave 16 columns"),
        (json!({"frame_size": 16, "spaceing": 0}), "did you mean \"spacing\""),
        (json!({"frame_size": 16, "animations": {"walk": {"row": 1}}}), "animations.walk: row"),
        (json!({"frame_size": 16, "animations": {"walk": {"to": 6}}}), "within 0 to 5"),
        (json!({"frame_size": 16, "directions": ["up", "down"]}), "2 directions"),
        (json!({"frame_size": 16, "scale": -1}), "scale"),
        (json!({"frame_size": 16, "glow": [1]}), "indexed PNG"),
        (edit_export("/meta/size/w", 48.into()), "export both again"),
        (edit_export("/meta/frameTags/1/to", 6.into()), "\"run\" has the frames 2 to 6"),
        (edit_export("/frames/1/rotated", true.into()), "frames[1]: rotated"),
        (edit_export("/frames/5/frame/x", 90.into()), "outside the 96x16 image"),
    ];
    let report = load_sheet_variants(&create_grid(6, 1, 0, 0), cases.iter().map(|(sheet, _)| sheet.clone())).report;
    for (index, (_, cause)) in cases.iter().enumerate() {
        assert_reported(&report.warnings, &[&format!("slug_{index}.json"), cause]);
    }
    let directory = create_mod("slug.json");
    directory.write_file("graphics/slug.json", create_export(false).to_string());
    assert_reported(&directory.load_mod().report.warnings, &["slug.json", "\"slug.png\" was not found"]);
}

#[test]
fn still_sprite_warns_only_if_it_is_a_sheet_of_frames() {
    for image in [create_grid(6, 1, 0, 0), create_grid(3, 4, 0, 0)] {
        let report = create_png_mod(&image, None).load_mod().report;
        assert_reported(&report.warnings, &["slug.png", "{\"frame_size\": [16, 16]} in graphics/slug.json"]);
    }
    let fence =
        Bitmap::from_fn(64, 16, |x, y| if y == 8 || y == 9 || x % 16 / 4 == 2 && y > 2 { 0xff80_4000 } else { 0 });
    create_png_mod(&fence, None).load_valid_mod();

    let tileset = json!({"floor": "graphics/tiles.png", "wall": "graphics/tiles.png"});
    let directory = TestDirectory::with_file("data/tilesets/moss_tileset.json", tileset.to_string());
    directory.write_file("graphics/tiles.png", encode_rgba_png(&create_grid(6, 1, 0, 0)));
    let warnings = directory.load_mod().report.warnings;
    assert!(!warnings.iter().any(|warning| warning.contains("frame_size")), "{warnings:?}");
}

#[test]
fn aseprite_file_past_a_limit_or_with_a_tilemap_is_refused() {
    let mut oversized = AsepriteFile::new(8000, 8000, ColorMode::Rgba);
    let mut with_tilemap = AsepriteFile::new(16, 16, ColorMode::Rgba);
    with_tilemap.add_tilemap_layer("ground", 0);
    for file in [&mut oversized, &mut with_tilemap] {
        (0..50).for_each(|_| _ = file.add_frame(100));
    }
    for (bytes, cause) in [
        (encode_aseprite(&oversized), "limit of 8192x8192"),
        (encode_aseprite(&with_tilemap), "\"ground\" is a tilemap"),
        (b"not a sprite".to_vec(), "not a readable Aseprite file"),
    ] {
        let directory = create_mod("slug.ase");
        directory.write_file("graphics/slug.ase", bytes);
        assert_reported(&directory.load_mod().report.warnings, &["slug.ase", cause]);
    }
}

#[test]
fn corrupted_grid_export_or_aseprite_file_is_rejected_or_drawn() {
    const SPRITE_COUNT: usize = 30;
    let grid = json!({"frame_size": [16, 16], "margin": 0, "spacing": 0, "scale": 2, "anchor": [8, 15], "height": 14,
        "directions": ["west"], "animations": {"idle": {"from": 0, "to": 2, "frame_ms": 90}, "walk": {"row": 0}}});
    let (png, aseprite) = (encode_rgba_png(&create_grid(6, 1, 0, 0)), encode_aseprite(&create_aseprite_file()));
    for_each_seed(4, |fuzzer| {
        let directory = TestDirectory::new();
        for index in 0..SPRITE_COUNT {
            let (path, mut bytes) = match index % 3 {
                0 => (format!("graphics/{index}.ase"), aseprite.clone()),
                _ => (format!("graphics/{index}.png"), png.clone()),
            };
            match index % 3 {
                0 if index % 2 == 0 => fuzzer.mutate_bytes(&mut bytes),
                // A change of length is rejected early, so also overwrite bytes in place.
                0 => bytes[fuzzer.random_index(aseprite.len())] = *fuzzer.choose(&[0, 1, 2, 127, 255]),
                form => {
                    let mut sheet = if form == 1 { grid.clone() } else { create_export(true) };
                    (0..=fuzzer.random_index(3)).for_each(|_| fuzzer.mutate_json(&mut sheet));
                    directory.write_file(&format!("graphics/{index}.json"), sheet.to_string());
                }
            }
            directory.write_file(&path, bytes);
            // The warnings of one data file would be grouped.
            let enemies = json!({format!("enemy_{index}"): {"sprite_path": path}});
            directory.write_file(&format!("data/enemy_data.part_{index}.json"), enemies.to_string());
        }
        let LoadResult { content, report } = directory.load_mod();
        assert_eq!(report.errors, [""; 0]);
        for index in 0..SPRITE_COUNT {
            let Some(id) = content.creatures.get_by_name(&format!("enemy_{index}")).unwrap().sprite_path else {
                assert_reported(&report.warnings, &[&format!("graphics/{index}.")]);
                continue;
            };
            let size = SpriteSize::for_creature(HUMAN_HEIGHT, *fuzzer.choose(&[-1.0, 0.2, 1.0, 1.7]), index % 2 == 0);
            let sprite = SpriteCache::default().get_with_size(&content.images, id, size);
            draw_frame(&sprite, "walk", Vec2::NEG_X, 12_345);
        }
    });
}
