//! Text layout for one language. Measuring, wrapping and drawing all use the same cached `ShapedLine`s.

mod line_breaking;
mod shaping;

pub use shaping::{GlyphSource, ShapedGlyph, ShapedLine, get_font_unit_size};

use super::{Align, Font, Separators};
use crate::content::{Content, Fonts, Typeface};
use std::{cell::RefCell, collections::HashMap, rc::Rc, sync::Arc};

/// Text past this length is not shaped. It is far wider than any window.
const MAX_LINE_BYTES: usize = 2048;
/// A cache is cleared when its keys hold more text than this.
const MAX_CACHE_BYTES: usize = 64 << 10;

/// Values computed from a text and a `Variant` of its layout.
struct TextCache<Variant, Value> {
    entries: HashMap<Variant, HashMap<String, Value>>,
    byte_count: usize,
}

impl<Variant: Eq + std::hash::Hash, Value: Clone> TextCache<Variant, Value> {
    fn new() -> RefCell<Self> {
        RefCell::new(Self { entries: HashMap::new(), byte_count: 0 })
    }

    fn get_or_insert_with(&mut self, variant: Variant, text: &str, compute: impl FnOnce() -> Value) -> Value {
        if let Some(value) = self.entries.get(&variant).and_then(|values| values.get(text)) {
            return value.clone();
        }
        if self.byte_count > MAX_CACHE_BYTES {
            self.entries.clear();
            self.byte_count = 0;
        }
        // One long text must not evict the rest on every frame.
        self.byte_count += text.len().clamp(1, MAX_LINE_BYTES);
        self.entries.entry(variant).or_default().entry(text.to_owned()).or_insert(compute()).clone()
    }
}

/// A typeface, and whether it is bold.
type FaceKey = (Typeface, bool);

pub struct TextShaper {
    fonts: Arc<Fonts>,
    language: Option<harfrust::Language>,
    is_right_to_left: bool,
    separators: Separators,
    /// By face id, script and whether the run is right to left. Building one takes longer than shaping a short line.
    plans: RefCell<HashMap<(u32, harfrust::Script, bool), harfrust::ShapePlan>>,
    lines: RefCell<TextCache<FaceKey, Rc<ShapedLine>>>,
    /// Also by the bits of the width.
    paragraphs: RefCell<TextCache<(FaceKey, u32), Vec<String>>>,
}

impl TextShaper {
    pub fn new(content: &Content) -> Self {
        let translations = content.locales.list_current_translations();
        let right_to_left_count = translations.iter().filter(|text| shaping::has_right_to_left_letter(text)).count();
        Self {
            fonts: content.fonts.clone(),
            language: harfrust::Language::new(content.locales.current.replace('_', "-")),
            is_right_to_left: right_to_left_count > 0 && right_to_left_count * 2 >= translations.len(),
            separators: Separators::from_sample(content.text.get("language.number")),
            plans: RefCell::default(),
            lines: TextCache::new(),
            paragraphs: TextCache::new(),
        }
    }

    /// Whether it was created from `content`. Each reload and change of language creates new `Fonts`.
    pub fn is_for_content(&self, content: &Content) -> bool {
        Arc::ptr_eq(&self.fonts, &content.fonts)
    }

    pub fn shape_line(&self, text: &str, font: Font) -> Rc<ShapedLine> {
        let text = &text[..text.floor_char_boundary(MAX_LINE_BYTES)];
        self.lines
            .borrow_mut()
            .get_or_insert_with((font.face, font.bold), text, || Rc::new(self.shape_uncached(text, font)))
    }

    pub fn measure_width(&self, text: &str, font: Font) -> f32 {
        self.shape_line(text, font).width * font.advance
    }

    /// Breaks `text` into lines no wider than `width`, unless a single grapheme is.
    pub fn wrap_text(&self, text: &str, font: Font, width: f32) -> Vec<String> {
        let max_width = to_max_line_width(width, font);
        self.paragraphs.borrow_mut().get_or_insert_with(((font.face, font.bold), max_width.to_bits()), text, || {
            line_breaking::wrap_text(text, |line| self.shape_uncached(line, font).width <= max_width)
        })
    }

    /// The height of `text` when it is wrapped to `width`.
    pub fn measure_height(&self, text: &str, font: Font, width: f32) -> f32 {
        self.wrap_text(text, font, width).len() as f32 * font.line_height()
    }

    /// Shortens `text` to `width` with an ellipsis. `None` if it already fits.
    pub fn truncate_line(&self, text: &str, font: Font, width: f32) -> Option<String> {
        let fits = |line: &str| self.shape_line(line, font).width <= to_max_line_width(width, font);
        (!fits(text)).then(|| {
            let end = line_breaking::find_last_fitting_grapheme(text, |prefix| fits(&format!("{prefix}…")));
            format!("{}…", &text[..end.unwrap_or(0)])
        })
    }

    /// Makes a left-aligned `font` right-aligned if the paragraph `text` is written right to left.
    pub fn align_paragraph(&self, text: &str, font: Font) -> Font {
        if font.align == Align::Left && self.is_text_right_to_left(text) { font.right_aligned() } else { font }
    }
}

/// Converts `width` to the unit of `ShapedLine::width`, with a tolerance for rounding error.
fn to_max_line_width(width: f32, font: Font) -> f32 {
    width / font.advance + 0.01
}
