//! Files dropped on the window, the tileset picker, and the order of mods.

use super::TestClient;
use super::layout::assert_legible;
use super::modding::{BLUE, RED, create_home_with_mod, launch_client, launch_in_cellar, write_file};
use crate::support::{encode_image, encode_zip};
use std::fs;
use tithefall::ui::{DrawCommand, InputEvent, Rect};

const RED_CELL: u32 = 0;
const BLUE_CELL: u32 = 5;

/// Four by three cells of 16 pixels, one pixel apart. Each has its own color.
fn encode_sheet() -> Vec<u8> {
    encode_image(4 * 17 - 1, 3 * 17 - 1, |x, y| match y / 17 * 4 + x / 17 {
        _ if x % 17 == 16 || y % 17 == 16 => 0,
        RED_CELL => 0xff90_0000,
        BLUE_CELL => 0xff00_0090,
        index => 0xff00_0000 | (0x0a_0a0a * index),
    })
}

impl TestClient {
    fn drop_file(&mut self, path: &str, bytes: impl AsRef<[u8]>) {
        write_file(&self.saves, path, bytes);
        self.app.handle_input(&InputEvent::FileDropped(self.saves.path().join(path)));
        self.wait_seconds(0.0);
    }

    fn click_cell(&mut self, index: u32) {
        let expected = Rect::new((index % 4 * 17) as f32, (index / 4 * 17) as f32, 16.0, 16.0);
        let frame = self.app.build_frame();
        let position = frame.items.iter().find_map(|item| match item {
            DrawCommand::Bitmap { source_rect, rect, .. } if *source_rect == expected => Some(rect.center()),
            _ => None,
        });
        self.click_at(position.unwrap() * frame.unit);
    }

    /// Whether the largest bitmap on screen has more blue than red.
    fn is_preview_blue(&self) -> bool {
        let bitmaps = self.app.build_frame().items.into_iter().filter_map(|item| match item {
            DrawCommand::Bitmap { bitmap, .. } => Some(bitmap),
            _ => None,
        });
        let preview = bitmaps.max_by_key(|bitmap| bitmap.width).unwrap();
        preview.pixels.iter().map(|pixel| i64::from(pixel & 255) - i64::from(pixel >> 16 & 255)).sum::<i64>() > 0
    }

    fn list_mods_directory(&self) -> Vec<String> {
        let entries = fs::read_dir(self.saves.path().join("mods")).unwrap();
        let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    fn get_slug_health(&self) -> f32 {
        self.app.game.content.creatures.get_by_name("slug").unwrap().health
    }

    /// Quits and starts again with the same mods directory.
    fn relaunch_with_mods(mut self) -> Self {
        self.app.handle_input(&InputEvent::Quit);
        launch_client(self.saves, None)
    }
}

#[test]
fn picker_previews_each_click_and_keeps_a_mod_without_touching_the_game() {
    let mut client = launch_in_cellar();
    let state_hash = client.app.game.state().state_hash();
    client.drop_file("downloads/Cave Tiles.png", encode_sheet());
    ["New tileset: cave_tiles", "Tile: 16", "Spacing: 1", "Choose the floor"]
        .iter()
        .for_each(|text| client.assert_text(text));
    client.click_cell(RED_CELL);
    assert!(!client.is_preview_blue());
    client.assert_text("Choose the wall");
    client.click_cell(3);
    client.click_label("Floor");
    client.click_cell(BLUE_CELL);
    assert!(client.is_preview_blue() && client.get_dominant_color() == RED);
    assert_legible(&client, "picker");
    client.click_label("Use this tileset");
    assert_eq!((client.get_dominant_color(), client.app.game.state().state_hash()), (BLUE, state_hash));
    assert_eq!(client.list_mods_directory(), ["cave_tiles", "moss"]);

    let client = client.relaunch_with_mods();
    let content = &client.app.game.content;
    assert_eq!(content.forced_tileset.map(|id| content.tilesets.get_name(id)), Some("cave_tiles"));
    assert_eq!(content.load_info.report.warnings, [""; 0]);
}

#[test]
fn picker_reads_a_tiled_tileset_and_leaves_nothing_when_canceled() {
    let mut client = launch_client(create_home_with_mod(), None);
    write_file(&client.saves, "art/images/sheet.png", encode_sheet());
    let tsx = r#"<tileset name="t" tilewidth="16" tileheight="16" spacing="1"><image source="../images/sheet.png"/></tileset>"#;
    for (label, expected_names) in [("Cancel", &["moss"][..]), ("Use this tileset", &["moss", "moss_2"])] {
        client.drop_file("art/sets/moss.tsx", tsx);
        [BLUE_CELL, 1].into_iter().for_each(|index| client.click_cell(index));
        assert!(client.is_preview_blue());
        client.click_label(label);
        assert_eq!(client.list_mods_directory(), expected_names);
    }
    assert_eq!(client.app.game.content.load_info.report.warnings, [""; 0]);
}

#[test]
fn unusable_dropped_file_is_explained_and_not_installed() {
    let mut client = launch_client(create_home_with_mod(), None);
    let cases = [
        ("notes.doc", Vec::new(), "no use for notes.doc"),
        ("cut.png", encode_sheet()[..40].to_vec(), "PNG"),
        ("text.zip", b"text".to_vec(), "not a readable zip"),
        ("photos.zip", encode_zip(&[("cat.jpg", "")]), "no data/"),
    ];
    for (name, bytes, cause) in cases {
        client.drop_file(name, bytes);
        client.assert_text(cause);
        client.press_control("Escape");
    }
    assert_eq!(client.list_mods_directory(), ["moss"]);
}

#[test]
fn dropped_zip_is_installed_and_can_be_reordered_unless_it_is_a_dependency() {
    let encode_mod = |manifest: &str| {
        encode_zip(&[("Tough/mod.json", manifest), ("Tough/data/enemy_data.json", r#"{"slug": {"health": 99}}"#)])
    };
    let mut client = launch_client(create_home_with_mod(), None);
    client.drop_file("tough.zip", encode_mod(r#"{"name": "Tough Slugs", "version": "1.2", "description": "Chewy."}"#));
    ["Tough Slugs 1.2", "Chewy.", "overrules moss on: enemy slug.health", "Partly overruled"]
        .iter()
        .for_each(|text| client.assert_text(text));
    assert_eq!(client.get_slug_health(), 99.0);
    let click_move_up = |client: &mut TestClient| {
        let (frame, row) = (client.app.build_frame(), client.find_label("Tough Slugs 1.2"));
        let buttons = frame
            .controls
            .iter()
            .map(|(rect, _)| *rect)
            .filter(|rect| rect.w < 40.0 && rect.contains(glam::vec2(rect.x, row.y)));
        client.click_at(buttons.min_by(|a, b| a.x.total_cmp(&b.x)).unwrap().center() * frame.unit);
    };
    click_move_up(&mut client);
    assert!(client.get_slug_health() == 50.0 && client.find_label("Tough Slugs 1.2").y < client.find_label("moss").y);
    let mut client = client.relaunch_with_mods();
    assert_eq!(client.get_slug_health(), 50.0);

    let manifest = r#"{"name": "Tough Slugs", "version": "1.2", "dependencies": ["moss"]}"#;
    client.drop_file("tough.zip", encode_mod(manifest));
    click_move_up(&mut client);
    assert!(client.get_slug_health() == 99.0 && client.find_label("Tough Slugs 1.2").y > client.find_label("moss").y);
    assert_eq!(client.list_mods_directory(), ["moss", "tough.zip", "tough.zip.bak"]);
}

#[test]
fn zip_dropped_during_play_changes_no_rule() {
    let mut client = launch_in_cellar();
    client.drop_file("tough.zip", encode_zip(&[("data/enemy_data.json", r#"{"slug": {"health": 99}}"#)]));
    client.assert_text("when you next start");
    assert_eq!(client.get_slug_health(), 50.0);
    assert_eq!(client.relaunch_with_mods().get_slug_health(), 99.0);
}

#[test]
fn saved_tiled_map_reloads_the_running_level() {
    let format_map = |gid: u32| {
        let csv = vec![gid.to_string(); 20 * 12].join(",");
        format!(
            r#"<map orientation="orthogonal" width="20" height="12" tilewidth="16" tileheight="16">
            <tileset firstgid="1" source="../../art/cells.tsx"/>
            <layer width="20" height="12"><data encoding="csv">{csv}</data></layer></map>"#
        )
    };
    let tsx = r#"<tileset name="t" tilewidth="16" tileheight="16" spacing="1"><image source="sheet.png"/></tileset>"#;
    let mut client = launch_in_cellar();
    write_file(&client.saves, "mods/moss/art/sheet.png", encode_sheet());
    write_file(&client.saves, "mods/moss/art/cells.tsx", tsx);
    client.edit_file("mods/moss/data/dungeons/cellar.json", "{}");
    client.edit_file("mods/moss/data/dungeons/cellar.tmx", format_map(BLUE_CELL + 1));
    assert_eq!((client.get_dominant_color(), client.get_level_name()), (BLUE, "cellar"));
    client.edit_file(
        "mods/moss/art/cells.tsx",
        tsx.replace(
            "sheet.png\"/>",
            r#"sheet.png"/><tile id="5"><animation><frame tileid="0" duration="9"/></animation></tile>"#,
        ),
    );
    assert_eq!(client.get_dominant_color(), RED);
}
