//! Localization: the string table and translated content.

pub(super) mod glyph_coverage;
pub(super) mod language_tags;
pub(super) mod locales;
mod plurals;
pub(super) mod string_table;
