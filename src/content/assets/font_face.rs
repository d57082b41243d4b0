//! One face of a font file: its character coverage and glyph outlines.

use harfrust::font::attribute::Style;
use harfrust::font::glyph::outline::{DrawMemory, DrawOptions, PathElement};
use harfrust::font::name::NameId;
use harfrust::{Font, GlyphId};
use std::io::Read;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicU32, Ordering};
use unicode_normalization::UnicodeNormalization;

/// The built-in type styles.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Typeface {
    /// Proportional, with tabular digits.
    Text,
    /// Spaced small capitals, for titles and headings.
    Display,
    /// Monospace, for what a machine prints.
    Terminal,
}

/// Cheap to clone. Clones are equal.
#[derive(Clone)]
pub struct FontFace {
    /// Unique in the process, so that it can key a glyph cache.
    pub id: u32,
    pub font: Font,
    /// `None` for a mod's or the system's font.
    pub typeface: Option<Typeface>,
}

impl PartialEq for FontFace {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

impl std::fmt::Debug for FontFace {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "FontFace({})", self.get_family_name())
    }
}

pub(super) fn get_target_weight(is_bold: bool) -> u16 {
    if is_bold { 700 } else { 400 }
}

impl FontFace {
    /// A variable font is set to the regular or bold weight. `None` if `font` lacks what text is drawn with.
    pub(super) fn new(font: &Font, is_bold: bool) -> Option<Self> {
        static NEXT_ID: AtomicU32 = AtomicU32::new(0);
        let has_advance = |(_, glyph)| font.glyph_metrics().h_advance(glyph) > 0.0;
        let is_usable = font.units_per_em() >= 16
            && !font.outline_glyphs().is_empty()
            && font.charmap().unicodes().take(1000).any(has_advance);
        is_usable.then(|| Self {
            id: NEXT_ID.fetch_add(1, Ordering::Relaxed),
            font: font.instance_builder().variations([("wght", f32::from(get_target_weight(is_bold)))]).build(),
            typeface: None,
        })
    }

    /// Only `Typeface::Text` has two weights.
    pub fn get_built_in(typeface: Typeface, is_bold: bool) -> &'static Self {
        macro_rules! load_font {
            ($name:literal) => {
                decompress_font(include_bytes!(concat!(env!("OUT_DIR"), "/", $name, ".deflate")))
            };
        }
        static FACES: LazyLock<[FontFace; 4]> = LazyLock::new(|| {
            let bold = Font::new(load_font!("serif_bold"), 0);
            let fonts = [
                (Font::new(load_font!("serif_semibold"), 0), Typeface::Text),
                (bold.clone(), Typeface::Text),
                (bold, Typeface::Display),
                (Font::new(hide_positioning_table(load_font!("monospace")), 0), Typeface::Terminal),
            ];
            fonts.map(|(font, typeface)| {
                let face = font.and_then(|font| FontFace::new(&font, false)).expect("the built-in font is valid");
                FontFace { typeface: Some(typeface), ..face }
            })
        });
        &FACES[match typeface {
            Typeface::Text => usize::from(is_bold),
            Typeface::Display => 2,
            Typeface::Terminal => 3,
        }]
    }

    pub fn get_family_name(&self) -> String {
        let name = self.font.names().get(NameId::FAMILY_NAME).and_then(|name| name.english_or_first());
        name.map(|name| name.name().chars().collect()).unwrap_or_default()
    }

    pub(super) fn is_italic(&self) -> bool {
        self.font.default_attributes().style != Style::Normal
    }

    pub(super) fn get_weight(&self) -> u16 {
        self.font.default_attributes().weight.value() as u16
    }

    pub fn find_glyph(&self, character: char) -> Option<GlyphId> {
        self.font.charmap().map_unicode(character).filter(|&glyph| glyph != GlyphId::NOTDEF)
    }

    /// Whether every visible character of `text` has an outline, either whole or as a base letter and its marks.
    pub fn can_draw(&self, text: &str) -> bool {
        let has_outline = |character| self.find_glyph(character).is_some_and(|id| !self.load_outline(id).is_empty());
        text.chars().all(|character| {
            is_invisible(character) || has_outline(character) || std::iter::once(character).nfd().all(has_outline)
        })
    }

    /// In font units, with y upward. Empty if the glyph is blank or damaged.
    pub fn load_outline(&self, glyph: GlyphId) -> Vec<PathElement> {
        let mut path = Vec::new();
        let outline = self.font.outline_glyphs().get(glyph);
        match outline.map(|outline| outline.draw(&DrawOptions::new(), DrawMemory::Scratch, &mut path)) {
            Some(Ok(_)) => path,
            _ => Vec::new(),
        }
    }
}

fn decompress_font(compressed: &[u8]) -> Vec<u8> {
    let mut bytes = Vec::new();
    flate2::read::DeflateDecoder::new(compressed).read_to_end(&mut bytes).expect("the built-in font is valid");
    bytes
}

/// Renames `GPOS` in the table directory of `bytes`. DejaVu Sans Mono's has no anchors for stacked accents, as in
/// `ế`, and without the table the shaper positions every mark by its bounding box.
fn hide_positioning_table(mut bytes: Vec<u8>) -> Vec<u8> {
    if let Some(tag) = bytes.as_chunks_mut().0.iter_mut().find(|tag| *tag == b"GPOS") {
        *tag = *b"GPOX";
    }
    bytes
}

/// Whitespace, controls and Unicode's default-ignorable code points, which the shaper handles without a glyph.
fn is_invisible(character: char) -> bool {
    character.is_whitespace()
        || character.is_control()
        || matches!(
            u32::from(character),
            0xad | 0x34f | 0x61c | 0x180b..=0x180e | 0x200b..=0x200f | 0x202a..=0x202e | 0x2060..=0x206f
                | 0xfe00..=0xfe0f | 0xfeff | 0xe0000..=0xe0fff
        )
}
