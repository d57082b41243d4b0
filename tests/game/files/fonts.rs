//! Font files in a mod and on the system, and the warnings about them.

use super::{TestDirectory, load_mods};
use crate::fuzzer::for_each_seed;
use std::{rc::Rc, sync::Arc};
use tithefall::content::{Content, Diagnostics, Fonts, import::ContentSource};
use tithefall::ui::{Bitmap, Color, DrawCommand, DrawTarget, Font, Rect, TextShaper, UiRasterizer};

fn get_family_name(content: &Content, text: &str) -> String {
    content.fonts.find_face(text, false, true).unwrap().get_family_name()
}

/// Builds a `.ttc` file of `fonts`, whose table offsets are relative to the start of the collection.
fn build_collection(fonts: &[&[u8]]) -> Vec<u8> {
    let mut bytes = [*b"ttcf", [0, 1, 0, 0], (fonts.len() as u32).to_be_bytes()].concat();
    bytes.resize(12 + 4 * fonts.len(), 0);
    for (index, font) in fonts.iter().enumerate() {
        let start = bytes.len();
        bytes[12 + 4 * index..][..4].copy_from_slice(&(start as u32).to_be_bytes());
        bytes.extend(*font);
        for table_index in 0..usize::from(font[5]) {
            let offset = bytes[start + 20 + 16 * table_index..].first_chunk_mut().unwrap();
            *offset = (u32::from_be_bytes(*offset) + start as u32).to_be_bytes();
        }
    }
    bytes
}

#[test]
fn the_last_mod_and_the_closest_weight_have_precedence() {
    let collection = build_collection(&[dejavu::serif::regular(), dejavu::sans::bold(), dejavu::sans::regular()]);
    let first = TestDirectory::with_file("Fonts/all.TTC", collection);
    first.write_file("Fonts/OFL.txt", "A licence");
    let content = first.load_valid_mod();
    let weights = [false, true].map(|is_bold| {
        content.fonts.find_face("שלום", is_bold, true).unwrap().font.default_attributes().weight.value()
    });
    assert_eq!(weights, [400.0, 700.0]);
    let second = TestDirectory::with_file("fonts/narrow.ttf", dejavu::sans_condensed::regular());
    assert_eq!(get_family_name(&load_mods(&[&first, &second]).content, "שלום"), "DejaVu Sans Condensed");
    assert_eq!(get_family_name(&load_mods(&[&second, &first]).content, "שלום"), "DejaVu Sans");
}

#[test]
fn an_unusable_font_is_a_warning_and_the_rest_of_the_mod_loads() {
    let directory = TestDirectory::with_file("fonts/valid.ttf", dejavu::sans_condensed::regular());
    directory.write_file("fonts/empty.otf", "");
    directory.write_file("fonts/truncated.ttf", &dejavu::sans::regular()[..100_000]);
    directory.write_file("fonts/web.woff2", "wOF2");
    directory.write_file("fonts/static/inner.ttf", "");
    std::fs::File::create(directory.join("fonts/huge.ttf")).unwrap().set_len(65 << 20).unwrap();
    let loaded = directory.load_mod();
    let expected = [
        ("empty.otf", "damaged"),
        ("huge.ttf", "64 MiB"),
        ("static", "move its fonts"),
        ("truncated.ttf", "damaged"),
        ("web.woff2", ".ttf"),
    ];
    assert_eq!((loaded.report.errors.len(), loaded.report.warnings.len()), (0, expected.len()), "{:?}", loaded.report);
    for (warning, (file, cause)) in loaded.report.warnings.iter().zip(expected) {
        assert!(warning.contains(file) && warning.contains(cause), "{warning}");
    }
    assert_eq!(get_family_name(&loaded.content, "שלום"), "DejaVu Sans Condensed");
}

/// A fontconfig file replaces the system's font directories with one of the test's.
#[cfg(target_os = "linux")]
#[test]
fn check_names_the_characters_that_neither_the_mod_nor_the_system_can_draw() {
    let directory = TestDirectory::with_file("data/text/zgh.json", r#"{"title.quit": "ⴼⴼⵖ", "_note": "語"}"#);
    directory.write_file("data/text/ja.menu.json", r#"{"title.quit": "あいうえおかきくけこ"}"#);
    directory.write_file("data/text/vi.json", r#"{"title.quit": "Ấn để thoát\u200b"}"#);
    directory.write_file("data/enemy_data.json", r#"{"rat": {"name": "鼠"}}"#);
    let system = TestDirectory::new();
    let config = format!("<fontconfig><dir>{}</dir></fontconfig>", system.root().display());
    let config_path = system.write_file("fonts.conf", config);
    let list_warnings = || -> Vec<String> {
        let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_tithefall"));
        command.env("FONTCONFIG_FILE", &config_path).args(["check", "--json", "--mod"]).arg(directory.root());
        let output = command.arg("--saves").arg(system.join("saves")).output().unwrap();
        let report: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
        let warnings = report["warnings"].as_array().unwrap().iter().map(|warning| warning.as_str().unwrap());
        warnings.filter(|warning| warning.contains("font")).map(str::to_owned).collect()
    };
    let expected = [
        ["enemy_data.json", "鼠 (U+9F20)", "fonts/"],
        ["text/ja.menu.json", "あ (U+3042)", "and 2 more"],
        ["text/zgh.json", "ⴼ (U+2D3C)", "install"],
    ];
    let warnings = list_warnings();
    assert_eq!(warnings.len(), expected.len(), "{warnings:?}");
    for (warning, phrases) in warnings.iter().zip(expected) {
        assert!(phrases.iter().all(|phrase| warning.contains(phrase)), "{warning}");
    }
    system.write_file("sans.ttf", dejavu::sans::regular());
    assert_eq!(list_warnings(), [&*warnings[0], &*warnings[1]]);
}

#[derive(Default)]
struct PixelCounter(usize);

impl DrawTarget for PixelCounter {
    fn fill_rect(&mut self, _rect: [i32; 4], _color: Color) {}

    fn blit(&mut self, bitmap: &Rc<Bitmap>, _source_rect: Option<[i32; 4]>, _rect: [i32; 4], _alpha: u8) {
        self.0 += bitmap.pixels.len();
    }
}

#[test]
fn corrupted_font_is_a_warning_or_draws_within_bounds() {
    let (valid, mut content) = (dejavu::sans::regular(), load_mods(&[]).content);
    let (directory, mut rejected_count) = (TestDirectory::new(), 0);
    for_each_seed(60, |fuzzer| {
        let mut bytes = valid.to_vec();
        // Random offsets would almost never reach the small tables or the headers of the large ones.
        for _ in 0..30 {
            let record = &valid[12 + 16 * fuzzer.random_index(valid[5].into())..];
            let [offset, length] = [8, 12].map(|at| u32::from_be_bytes(*record[at..].first_chunk().unwrap()) as usize);
            let span = length.min(*fuzzer.choose(&[64, 4096, usize::MAX]));
            bytes[offset + fuzzer.random_index(span)] = fuzzer.random_index(256) as u8;
        }
        if fuzzer.random_index(3) == 0 {
            fuzzer.mutate_bytes(&mut bytes);
        }
        directory.write_file("fonts/sans.ttf", bytes);
        let (source, mut report) = (ContentSource::from_directory(directory.root()).unwrap(), Diagnostics::default());
        content.fonts = Arc::new(Fonts::load([&source].into_iter(), "ar", &mut report));
        assert!(report.errors.is_empty() && report.warnings.iter().all(|warning| warning.contains("sans.ttf")));
        rejected_count += report.warnings.len();
        let (shaper, font, mut target) = (TextShaper::new(&content), Font::BODY.outlined(), PixelCounter::default());
        for text in shaper.wrap_text("لُعْبَة جديدة لا שָׁלוֹם 25", font, 60.0) {
            let (line, rect) = (shaper.shape_line(&text, font), Rect::new(0.0, 0.0, 60.0, 20.0));
            let command = DrawCommand::Text { text, line, rect, font, is_truncated: false };
            UiRasterizer::default().draw(&content.images, &[command], 1.0, &mut target);
        }
        assert!((1..10_000_000).contains(&target.0), "{}", target.0);
    });
    assert!(rejected_count > 0);
}
