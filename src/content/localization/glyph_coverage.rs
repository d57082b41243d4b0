//! Checks that the mods' text can be drawn with the available fonts.

use super::locales::is_translatable_key;
use crate::content::assets::fonts::FONTS_DIRECTORY;
use crate::content::import::is_comment_key;
use crate::content::loader::layer::{Layer, TEXT};
use crate::content::{Diagnostics, Fonts};
use serde_json::{Map, Value};
use std::collections::{BTreeMap, BTreeSet};

const MAX_CHARACTERS_LISTED: usize = 8;

/// Loads the fonts of `mods`, and warns about each of their files that has characters that no font can draw.
pub fn load_fonts(mods: &[Layer], language: &str, report: &mut Diagnostics) -> Fonts {
    let fonts = Fonts::load(mods.iter().map(|layer| &layer.source), language, report);
    mods.iter().for_each(|layer| warn_about_missing_glyphs(layer, &fonts, report));
    fonts
}

fn warn_about_missing_glyphs(layer: &Layer, fonts: &Fonts, report: &mut Diagnostics) {
    let mut characters_by_file = BTreeMap::<_, BTreeSet<char>>::new();
    for entry in &layer.entries {
        collect_from_object(&entry.value, entry.kind == TEXT, characters_by_file.entry(&entry.path).or_default());
    }
    for (path, mut characters) in characters_by_file {
        characters.retain(|character| fonts.find_face(character.encode_utf8(&mut [0; 4]), false, false).is_none());
        if characters.is_empty() {
            continue;
        }
        // The code point identifies a character where the message itself cannot be drawn.
        let describe = |&character: &char| format!("{character} (U+{:04X})", u32::from(character));
        let mut list = characters.iter().take(MAX_CHARACTERS_LISTED).map(describe).collect::<Vec<_>>().join(", ");
        if characters.len() > MAX_CHARACTERS_LISTED {
            list += &format!(" and {} more", characters.len() - MAX_CHARACTERS_LISTED);
        }
        report.warn(format!(
            "{}: no font can draw {list}; put a .ttf, .otf or .ttc font that has these characters in the mod's \
             {FONTS_DIRECTORY}/ directory, or install one on the system",
            layer.source.display_path(path)
        ));
    }
}

fn collect_from_object(object: &Map<String, Value>, is_language_file: bool, characters: &mut BTreeSet<char>) {
    for (key, value) in object.iter().filter(|(key, _)| !is_comment_key(key)) {
        collect_from_value(value, is_language_file || is_translatable_key(key), characters);
    }
}

fn collect_from_value(value: &Value, is_displayed: bool, characters: &mut BTreeSet<char>) {
    match value {
        Value::String(text) if is_displayed => {
            characters.extend(text.chars().filter(|character| !character.is_ascii()))
        }
        Value::Array(items) => items.iter().for_each(|item| collect_from_value(item, is_displayed, characters)),
        Value::Object(object) => collect_from_object(object, false, characters),
        _ => {}
    }
}
