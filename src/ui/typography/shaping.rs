//! Shapes one line: splits it into runs of one direction, script and face, and positions their glyphs.

use super::TextShaper;
use crate::content::{FontFace, Typeface};
use crate::ui::{Font, gamepad};
use glam::{Vec2, vec2};
use harfrust::{Buffer, Direction, Feature, GlyphId, Script, ShapeOptions, ShapePlan, ShaperFont, Tag};
use std::ops::Range;
use unicode_bidi::{BidiClass, Level, ParagraphBidiInfo, bidi_class};
use unicode_segmentation::UnicodeSegmentation;

/// The width of a monospace digit, in ems. It is the unit of a `ShapedLine`, and `Font::advance` is its size.
const EMS_PER_UNIT: f64 = 1233.0 / 2048.0;
/// Enlarges the serif faces, whose x-height is small, to the apparent size of the others.
const SERIF_SCALE: f64 = 1.17;
/// The space added after each glyph of `Typeface::Display`.
const DISPLAY_TRACKING: f32 = 0.045;
/// The scripts for which the built-in font has precedence over a mod's.
const BUILT_IN_SCRIPTS: [Script; 4] = [Script::COMMON, Script::LATIN, Script::GREEK, Script::CYRILLIC];

#[derive(Clone, Debug, PartialEq)]
pub struct ShapedLine {
    /// In logical order, with the locale's number separators.
    pub text: String,
    /// From left to right.
    pub glyphs: Vec<ShapedGlyph>,
    pub width: f32,
    /// Whether it has a script whose glyphs may touch.
    pub may_have_joins: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct ShapedGlyph {
    pub source: GlyphSource,
    /// From the left end of the baseline, with y downward.
    pub position: Vec2,
    /// The byte offset of its cluster in `ShapedLine::text`.
    pub text_offset: usize,
}

#[derive(Clone, Debug, PartialEq)]
pub enum GlyphSource {
    Font(FontFace, GlyphId),
    /// A character from `gamepad::encode_glyph`.
    GamepadButton(char),
}

struct Run<'a> {
    range: Range<usize>,
    script: Script,
    /// `None` for gamepad buttons.
    face: Option<&'a FontFace>,
}

/// The size of one font unit of `face`, in the unit of a `ShapedLine`.
pub fn get_font_unit_size(face: &FontFace) -> f64 {
    let scale = if matches!(face.typeface, Some(Typeface::Text | Typeface::Display)) { SERIF_SCALE } else { 1.0 };
    scale / (f64::from(face.font.units_per_em()) * EMS_PER_UNIT)
}

pub fn has_right_to_left_letter(text: &str) -> bool {
    !text.is_ascii() && text.chars().any(|character| matches!(bidi_class(character), BidiClass::R | BidiClass::AL))
}

fn get_script(grapheme: &str) -> Script {
    match grapheme.chars().next().map(|character| harfrust::unicode::script(character.into())) {
        None | Some(Script::INHERITED | Script::UNKNOWN) => Script::COMMON,
        Some(script) => script,
    }
}

fn is_button_character(character: char) -> bool {
    character == gamepad::GLYPH_PADDING || gamepad::decode_glyph(character).is_some()
}

impl TextShaper {
    /// Text that mixes directions has the language's direction, since its first word may be a name.
    pub(super) fn is_text_right_to_left(&self, text: &str) -> bool {
        has_right_to_left_letter(text)
            && (self.is_right_to_left || !text.chars().any(|character| bidi_class(character) == BidiClass::L))
    }

    pub(super) fn shape_uncached(&self, text: &str, font: Font) -> ShapedLine {
        let text =
            self.separators.localize(text).replace(|c: char| c.is_control() || bidi_class(c) == BidiClass::B, " ");
        let mut line = ShapedLine { text: text.clone(), glyphs: Vec::new(), width: 0.0, may_have_joins: false };
        if text.is_empty() {
            return line;
        }
        let base_level = if self.is_text_right_to_left(&text) { Level::rtl() } else { Level::ltr() };
        let (levels, ranges) = ParagraphBidiInfo::new(&text, Some(base_level)).visual_runs(0..text.len());
        for range in ranges {
            let is_right_to_left = levels[range.start].is_rtl();
            let mut runs = self.split_runs(&text, range, font);
            if is_right_to_left {
                runs.reverse();
            }
            for run in runs {
                match run.face {
                    Some(face) => self.append_run(&mut line, &run, face, is_right_to_left),
                    None => append_buttons(&mut line, run.range),
                }
            }
        }
        line
    }

    /// Splits `range` of `text` by script and face, in logical order.
    fn split_runs(&self, text: &str, range: Range<usize>, font: Font) -> Vec<Run<'_>> {
        let built_in = FontFace::get_built_in(font.face, font.bold);
        if text[range.clone()].is_ascii() {
            return vec![Run { range, script: Script::LATIN, face: Some(built_in) }];
        }
        let graphemes = text[range.clone()].grapheme_indices(true);
        let graphemes: Vec<_> = graphemes
            .map(|(offset, grapheme)| {
                (range.start + offset..range.start + offset + grapheme.len(), get_script(grapheme))
            })
            .collect();
        let mut runs: Vec<Run> = Vec::new();
        for word in graphemes.chunk_by(|(_, first), (_, second)| first == second && *first != Script::COMMON) {
            let script = word[0].1;
            let prefers_mod_font = !BUILT_IN_SCRIPTS.contains(&script);
            let find_face = |range: Range<usize>| match !prefers_mod_font && built_in.can_draw(&text[range.clone()]) {
                true => Some(built_in),
                false => self.fonts.find_face(&text[range], font.bold, prefers_mod_font),
            };
            // Letters join only within a face, so one that has the whole word is preferred.
            let word_range = word[0].0.start..word[word.len() - 1].0.end;
            let word_face =
                if text[word_range.clone()].starts_with(is_button_character) { None } else { find_face(word_range) };
            for (range, _) in word.iter().cloned() {
                let face = match (&text[range.clone()], runs.last().and_then(|run| run.face)) {
                    (grapheme, _) if grapheme.starts_with(is_button_character) => None,
                    (" ", Some(previous)) if previous.find_glyph(' ').is_some() => Some(previous),
                    _ => Some(word_face.or_else(|| find_face(range.clone())).unwrap_or(built_in)),
                };
                match runs.last_mut() {
                    Some(run) if run.face == face && [run.script, Script::COMMON].contains(&script) => {
                        run.range.end = range.end
                    }
                    _ => runs.push(Run { range, script, face }),
                }
            }
        }
        runs
    }

    fn append_run(&self, line: &mut ShapedLine, run: &Run, face: &FontFace, is_right_to_left: bool) {
        let mut buffer = Buffer::new();
        buffer.push_str(&line.text[run.range.clone()]);
        buffer.set_pre_context(&line.text[..run.range.start]);
        buffer.set_post_context(&line.text[run.range.end..]);
        let direction = if is_right_to_left { Direction::RightToLeft } else { Direction::LeftToRight };
        buffer.set_direction(direction);
        buffer.set_script(Some(run.script));
        buffer.set_language(self.language.clone());
        let (tags, tracking): (&[&[u8; 4]], _) = match face.typeface {
            Some(Typeface::Text) => (&[b"lnum", b"tnum"], 0.0),
            Some(Typeface::Display) => (&[b"lnum", b"smcp"], DISPLAY_TRACKING),
            _ => (&[], 0.0),
        };
        let features: Vec<_> = tags.iter().map(|tag| Feature::new(Tag::new(tag), 1, ..)).collect();
        let mut plans = self.plans.borrow_mut();
        let plan = plans.entry((face.id, run.script, is_right_to_left)).or_insert_with(|| {
            ShapePlan::new(&face.font, direction, Some(run.script), self.language.as_ref(), &features)
        });
        let options = ShapeOptions::new().plan(Some(plan)).features(&features);
        if harfrust::shape(&ShaperFont::new(&face.font), &mut buffer, options).is_err() {
            return;
        }
        let unit_size = get_font_unit_size(face);
        let scale = |font_units: i32| (f64::from(font_units) * unit_size) as f32;
        for (info, position) in buffer.glyph_infos().iter().zip(buffer.glyph_positions()) {
            line.glyphs.push(ShapedGlyph {
                source: GlyphSource::Font(face.clone(), GlyphId::new(info.glyph_id)),
                position: vec2(line.width + scale(position.x_offset), -scale(position.y_offset)),
                text_offset: run.range.start + info.cluster as usize,
            });
            line.width += scale(position.x_advance) + if position.x_advance > 0 { tracking } else { 0.0 };
        }
        line.may_have_joins |= !BUILT_IN_SCRIPTS.contains(&run.script);
    }
}

/// A button's character and each padding character after it are one unit wide.
fn append_buttons(line: &mut ShapedLine, range: Range<usize>) {
    for (offset, character) in line.text[range.clone()].char_indices() {
        if gamepad::decode_glyph(character).is_some() {
            let (source, position) = (GlyphSource::GamepadButton(character), vec2(line.width, 0.0));
            line.glyphs.push(ShapedGlyph { source, position, text_offset: range.start + offset });
        }
        line.width += 1.0;
    }
}
