//! File import: JSON parsing, deserialization and diagnostics.

mod deserializer;
mod diagnostics;
mod json;
pub(super) mod legend;
mod parsed_json;
mod reader;
pub mod schema;
pub(super) mod tile_map;
pub mod tile_sheet;
pub mod tiled;

pub use super::assets::images::{AssetSearchPath, Image, ImageId, Images};
pub use super::assets::sheet::{Glow, SheetAnimation, SheetFrame, SpriteSheet};
pub use super::assets::source::{ContentSource, built_in_files, get_extension, is_hidden, is_json, read_limited};
pub use super::assets::sprites::SpriteSource;
pub use diagnostics::{Diagnostics, escape_control_chars, format_suggestion, sanitize_message};
pub use json::{MAX_JSON_BYTES, parse_json, parse_json_file, parse_json_lenient};
pub use reader::{JsonReader, NameIndex};

/// Normalizes to Unicode NFC, so that decomposed accents (as in macOS file names) match precomposed ones.
pub fn normalize_nfc(text: &str) -> String {
    if text.is_ascii() { text.to_owned() } else { unicode_normalization::UnicodeNormalization::nfc(text).collect() }
}

/// Whether `key` is metadata that the loader ignores, such as `_comment` or `$schema`.
pub fn is_comment_key(key: &str) -> bool {
    key.trim_start().starts_with(['$', '_'])
}
