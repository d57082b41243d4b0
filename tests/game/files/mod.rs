//! Tests of mods, saves and the CLI commands that read them.

mod catacombs;
mod cli;
mod diagnostics;
mod durability;
mod export;
mod fonts;
mod gear;
mod layers;
mod lenient_parsing;
mod locales;
mod mods;
mod music;
mod music_formats;
mod mutations;
#[cfg(target_os = "linux")]
mod packages;
mod plurals;
mod progress_safety;
mod rooms;
mod save_slots;
mod saves;
mod settings;
mod sharing;
mod snapshots;
mod sprites;
mod tile_sheets;
mod tiled;

use serde_json::Value;
use std::path::{Path, PathBuf};
use std::{fs, sync::LazyLock};
use tithefall::content::{self, Content, LoadOptions, LoadResult};
use tithefall::sim::GameState;
use tithefall::storage::Storage;

const ASH_COLOR: [u8; 3] = [90, 80, 70];
const KILN_FILES: [&str; 6] = [
    "data/tilesets/kiln_tileset.json",
    "data/dungeons/kiln.json",
    "data/classes.json",
    "data/enemy_data.json",
    "data/quests.json",
    "data/dialogue.json",
];

static BUILT_IN: LazyLock<Content> = LazyLock::new(|| load_mods(&[]).content);

/// A temporary directory for a test's mod or saves.
struct TestDirectory(tempfile::TempDir);

impl TestDirectory {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn with_file(path: &str, bytes: impl AsRef<[u8]>) -> Self {
        let directory = Self::new();
        directory.write_file(path, bytes);
        directory
    }

    /// A small valid mod in the legacy (Python game) format.
    fn with_kiln_mod() -> Self {
        let directory = Self::new();
        for file in KILN_FILES {
            directory.write_file(file, fs::read(get_fixture_path("kiln_mod").join(file)).unwrap());
        }
        for (name, color) in [("ash", ASH_COLOR), ("brick", [160, 60, 40]), ("figure", [250, 200, 0])] {
            directory.write_file(&format!("graphics/kiln/{name}.png"), encode_pixel_png(color));
        }
        directory
    }

    fn root(&self) -> &Path {
        self.0.path()
    }

    fn join(&self, path: &str) -> PathBuf {
        self.root().join(path)
    }

    fn write_file(&self, path: &str, bytes: impl AsRef<[u8]>) -> PathBuf {
        let path = self.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, bytes).unwrap();
        path
    }

    fn read_file(&self, path: &str) -> String {
        fs::read_to_string(self.join(path)).unwrap()
    }

    fn read_json(&self, path: &str) -> Value {
        serde_json::from_str(&self.read_file(path)).unwrap()
    }

    fn edit_json(&self, path: &str, modify: impl FnOnce(&mut Value)) {
        let mut value = self.read_json(path);
        modify(&mut value);
        self.write_file(path, format!("{value:#}"));
    }

    fn list_file_names(&self, path: &str) -> Vec<String> {
        let entries = fs::read_dir(self.join(path)).unwrap();
        let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    fn load_mod(&self) -> LoadResult {
        load_mods(&[self])
    }

    /// Loads the directory as a mod, and asserts that there are no errors or warnings.
    #[track_caller]
    fn load_valid_mod(&self) -> Content {
        expect_no_diagnostics(self.load_mod())
    }

    fn open_storage(&self) -> Storage {
        Storage::locate(Some(self.root()))
    }
}

fn load_mods(mods: &[&TestDirectory]) -> LoadResult {
    content::load_content(&LoadOptions {
        mods: mods.iter().map(|directory| directory.root().into()).collect(),
        tileset: None,
    })
    .unwrap()
}

#[track_caller]
fn expect_no_diagnostics(LoadResult { content, report }: LoadResult) -> Content {
    assert!(report.errors.is_empty() && report.warnings.is_empty(), "{report:#?}");
    content
}

fn get_fixture_path(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures").join(name)
}

fn new_game(content: &Content, class: &str, seed: u64) -> GameState {
    GameState::new(content, content.classes.find_id(class).unwrap(), seed)
}

/// Encodes a 1x1 PNG.
fn encode_pixel_png(color: [u8; 3]) -> Vec<u8> {
    encode_png(1, &color, |encoder| encoder.set_color(png::ColorType::Rgb))
}

/// Encodes a PNG with one row.
fn encode_png(width: u32, data: &[u8], configure: impl FnOnce(&mut png::Encoder<&mut Vec<u8>>)) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, width, 1);
    configure(&mut encoder);
    encoder.write_header().unwrap().write_image_data(data).unwrap();
    bytes
}

fn get_first_pixel_color(content: &Content, image: Option<content::ImageId>) -> [u8; 3] {
    let [_, color @ ..] = content.images.load_pixels(image.unwrap()).unwrap().into_direct().1[0].to_be_bytes();
    color
}

fn get_tile_image(content: &Content, tileset: &str, tile: &str) -> Option<content::ImageId> {
    content.tilesets.get_by_name(tileset).unwrap().get_art_or_unknown(tile).unwrap().image?.id
}

/// Runs the game with `arguments` in `directory` under a cap of 512 MiB, and returns its standard error.
#[cfg(target_os = "linux")]
#[track_caller]
fn run_with_memory_cap(directory: &TestDirectory, arguments: &[&str]) -> String {
    let mut command = std::process::Command::new("sh");
    command.args([
        "-c",
        "ulimit -v 524288; exec \"$@\"",
        "sh",
        env!("CARGO_BIN_EXE_tithefall"),
        "--saves",
        "home/saves",
    ]);
    let output = command.args(arguments).current_dir(directory.root()).output().unwrap();
    assert!(output.status.code().is_some_and(|code| code < 2), "{output:?}");
    String::from_utf8_lossy(&output.stderr).into_owned()
}

/// Asserts that one of `messages` contains every string in `parts`.
#[track_caller]
fn assert_reported(messages: &[String], parts: &[&str]) {
    let contains_parts = |message: &String| parts.iter().all(|part| message.contains(part));
    assert!(messages.iter().any(contains_parts), "expected {parts:?} in {messages:#?}");
}

#[track_caller]
fn assert_error_contains<T>(result: anyhow::Result<T>, parts: &[&str]) {
    assert_reported(&Vec::from_iter(result.err().map(|error| format!("{error:#}"))), parts);
}
