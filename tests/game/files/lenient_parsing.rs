//! Lenient parsing: variations in encoding, syntax and case load the same content as canonical files.

use super::{
    ASH_COLOR, KILN_FILES, TestDirectory, encode_pixel_png, encode_png, get_first_pixel_color, get_tile_image,
};
use png::{BitDepth, ColorType};
use serde_json::Value;
use serde_json::json;

/// Loads the kiln mod and returns the `Debug` text of all its definitions.
fn dump_definitions(directory: &TestDirectory) -> String {
    let content = directory.load_valid_mod();
    format!(
        "{:?}",
        (
            content.tilesets.get_by_name("kiln").unwrap(),
            content.levels.get_by_name("kiln").unwrap(),
            content.classes.get_by_name("stoker").unwrap(),
            [content.creatures.get_by_name("cinder_imp").unwrap(), content.creatures.get_by_name("bellows").unwrap()],
            content.quests.get_by_name("quest_700").unwrap(),
            content.dialogues.get_by_name("potter_dialogue").unwrap(),
        )
    )
}

/// Converts the text of a canonical file to the bytes of an equivalent variation.
type TextTransform<'a> = &'a dyn Fn(String) -> Vec<u8>;

fn assert_loads_identically(transforms: &[(&str, TextTransform)]) {
    let expected = dump_definitions(&TestDirectory::with_kiln_mod());
    for (name, transform) in transforms {
        let directory = TestDirectory::with_kiln_mod();
        let mut changed = false;
        for file in KILN_FILES {
            let bytes = transform(directory.read_file(file));
            changed |= bytes != directory.read_file(file).as_bytes();
            directory.write_file(file, bytes);
        }
        assert!(changed, "{name} changed nothing");
        assert_eq!(dump_definitions(&directory), expected, "{name}");
    }
}

/// Applies `map_key` to every object key and `map_scalar` to every scalar value.
fn rewrite_json(text: String, map_key: fn(&str) -> String, map_scalar: fn(Value) -> Value) -> Vec<u8> {
    fn map_value(value: Value, map_key: fn(&str) -> String, map_scalar: fn(Value) -> Value) -> Value {
        match value {
            Value::Array(items) => items.into_iter().map(|item| map_value(item, map_key, map_scalar)).collect(),
            Value::Object(fields) => fields
                .into_iter()
                .map(|(name, element)| (map_key(&name), map_value(element, map_key, map_scalar)))
                .collect(),
            value => map_scalar(value),
        }
    }
    map_value(serde_json::from_str(&text).unwrap(), map_key, map_scalar).to_string().into_bytes()
}

#[test]
fn encodings_and_line_endings_load_identically() {
    let utf16 = |text: &str, bytes: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(bytes).collect::<Vec<_>>();
    assert_loads_identically(&[
        ("a byte order mark", &|text| format!("\u{feff}{text}").into()),
        ("UTF-16", &|text| utf16(&format!("\u{feff}{text}"), u16::to_le_bytes)),
        ("big-endian UTF-16", &|text| utf16(&format!("\u{feff}{text}"), u16::to_be_bytes)),
        ("CRLF", &|text| text.replace('\n', "\r\n").into()),
        ("CR and a comment", &|text| format!("// mine\n{text}").replace('\n', "\r").into()),
    ]);
}

#[test]
fn comments_and_coerced_values_load_identically() {
    let identity = str::to_owned;
    assert_loads_identically(&[
        ("comments", &|text| text.replace(",\n", ", /* so */ // and so\n").into()),
        ("remarks", &|text| text.replace("{\n", "{\n\"_note\": \"a\", \"_note\": \"b\",").into()),
        ("trailing commas", &|text| text.replace("\n}", ",\n}").replace("\"]", "\",]").into()),
        ("numbers in quotes", &|text| {
            rewrite_json(
                text,
                identity,
                |element| if element.is_number() { element.to_string().into() } else { element },
            )
        }),
        ("3.0 for 3", &|text| rewrite_json(text, identity, |element| element.as_f64().map_or(element, Value::from))),
        ("stray spaces", &|text| {
            rewrite_json(
                text,
                |key| format!(" {key} "),
                |element| element.as_str().map(|text| json!(format!(" {text} "))).unwrap_or(element),
            )
        }),
    ]);
}

#[test]
fn path_separators_and_letter_case_load_identically() {
    let to_uppercase = |text: String, words: &[&str]| {
        words.iter().fold(text, |text, word| text.replace(word, &word.to_uppercase())).into_bytes()
    };
    assert_loads_identically(&[
        ("backslashes", &|text| text.replace('/', "\\\\").into()),
        ("one backslash", &|text| text.replace("/figure", "\\figure").replace("/brick", "\\brick").into()),
        ("paths", &|text| to_uppercase(text, &["graphics/kiln", ".png"])),
        ("keys", &|text| {
            to_uppercase(text, &["\"tile_map\"", "\"quests\"", "\"id\"", "\"base_stats\"", "\"max_life\""])
        }),
        ("links", &|text| to_uppercase(text, &["\"cinder_imp\",", "\"plea\",", "\"free\",", "end_dialogue", "spread"])),
    ]);
}

#[test]
fn every_png_color_type_decodes_correctly() {
    let kinds: [(ColorType, BitDepth, &[u8], [u8; 3]); 6] = [
        (ColorType::Grayscale, BitDepth::Eight, &[77], [77; 3]),
        (ColorType::Grayscale, BitDepth::One, &[0x80], [255; 3]),
        (ColorType::GrayscaleAlpha, BitDepth::Eight, &[77, 255], [77; 3]),
        (ColorType::Rgb, BitDepth::Sixteen, &[1, 0, 2, 0, 3, 0], [1, 2, 3]),
        (ColorType::Indexed, BitDepth::Eight, &[1], [4, 5, 6]),
        (ColorType::Indexed, BitDepth::Four, &[0x10], [4, 5, 6]),
    ];
    let directory = TestDirectory::with_kiln_mod();
    for (kind, depth, data, color) in kinds {
        let png = encode_png(1, data, |encoder| {
            encoder.set_color(kind);
            encoder.set_depth(depth);
            if kind == ColorType::Indexed {
                encoder.set_palette(vec![0, 0, 0, 4, 5, 6]);
            }
        });
        directory.write_file("graphics/kiln/ash.png", png);
        let content = directory.load_valid_mod();
        assert_eq!(
            get_first_pixel_color(&content, get_tile_image(&content, "kiln", "floor")),
            color,
            "{kind:?} {depth:?}"
        );
    }
}

#[test]
fn nfc_and_nfd_names_are_equivalent() {
    for (one, other) in [("caf\u{e9}", "cafe\u{301}"), ("cafe\u{301}", "caf\u{e9}")] {
        let directory = TestDirectory::with_file(&format!("graphics/{one}.png"), encode_pixel_png(ASH_COLOR));
        let art = format!("\"graphics/{other}.png\"");
        directory.write_file(
            &format!("data/tilesets/{one}.json"),
            format!(r#"{{"floor": {art}, "wall": {art}, "{one}": {art}}}"#),
        );
        directory.write_file(
            "data/dungeons/pit.json",
            format!(r#"{{"tileset": "{other}", "tile_map": [["floor", "{other}"]]}}"#),
        );
        let content = directory.load_valid_mod();
        assert_eq!(get_first_pixel_color(&content, get_tile_image(&content, "caf\u{e9}", "caf\u{e9}")), ASH_COLOR);
    }
}
