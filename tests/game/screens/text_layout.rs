//! Shaping, bidirectional ordering and fitting of text, with DejaVu Sans as a mod's font.

use super::DEFAULT_SIZE;
use glam::Vec2;
use std::{fs, rc::Rc, sync::LazyLock};
use tithefall::content::{self, Content, FontFace, LoadOptions, Typeface};
use tithefall::ui::{
    Bitmap, Color, DrawCommand, DrawTarget, Focus, Font, GlyphSource, Rect, ShapedLine, Style, TextShaper, UiBuilder,
    UiRasterizer, format_grouped, gamepad,
};

static HEBREW: LazyLock<Content> = LazyLock::new(|| {
    let directory = tempfile::tempdir().unwrap();
    for (path, bytes) in
        [("fonts/sans.ttf", dejavu::sans::regular()), ("data/text/he.json", r#"{"title.quit": "יציאה"}"#.as_bytes())]
    {
        fs::create_dir_all(directory.path().join(path).parent().unwrap()).unwrap();
        fs::write(directory.path().join(path), bytes).unwrap();
    }
    let options = LoadOptions { mods: vec![directory.path().into()], ..Default::default() };
    content::load_content(&options).unwrap().content.with_language("he").unwrap()
});

fn shape_line(content: &Content, text: &str) -> Rc<ShapedLine> {
    TextShaper::new(content).shape_line(text, Font::BODY)
}

/// The first character of each glyph's cluster, from left to right.
fn get_visual_order(line: &ShapedLine) -> String {
    line.glyphs.iter().filter_map(|glyph| line.text[glyph.text_offset..].chars().next()).collect()
}

fn list_glyphs(line: &ShapedLine) -> Vec<(String, u32)> {
    let describe = |source: &GlyphSource| match source {
        GlyphSource::Font(face, id) => (face.get_family_name(), id.to_u32()),
        GlyphSource::GamepadButton(_) => panic!("expected a font glyph"),
    };
    line.glyphs.iter().map(|glyph| describe(&glyph.source)).collect()
}

/// The bounds, as left, top, right and bottom, of each bitmap that is drawn.
#[derive(Default)]
struct BlitRecorder(Vec<[i32; 4]>);

impl DrawTarget for BlitRecorder {
    fn fill_rect(&mut self, _rect: [i32; 4], _color: Color) {}

    fn blit(&mut self, _bitmap: &Rc<Bitmap>, _source_rect: Option<[i32; 4]>, [x, y, w, h]: [i32; 4], _alpha: u8) {
        self.0.push([x, y, x + w, y + h]);
    }
}

/// Returns the draw list that `build` makes, and its bitmaps at `scale` pixels per unit.
fn draw(content: &Content, scale: f32, build: impl FnOnce(&mut UiBuilder<()>)) -> (Vec<DrawCommand>, Vec<[i32; 4]>) {
    let style = Style { scale: 1.0, has_large_text: false, reduce_flashing: true };
    let (size, shaper) = (DEFAULT_SIZE.as_vec2(), Rc::new(TextShaper::new(content)));
    let (mut ui, mut recorder) =
        (UiBuilder::new(size, size, Vec2::ZERO, Focus::default(), 0.0, style, shaper), BlitRecorder::default());
    build(&mut ui);
    UiRasterizer::default().draw(&content.images, &ui.commands, scale, &mut recorder);
    (ui.commands, recorder.0)
}

#[test]
fn arabic_letters_are_joined_with_the_mod_font_or_the_built_in_font() {
    let built_in = crate::rules::arena::get_builtin_content();
    for (content, expected_family) in [(&*HEBREW, "DejaVu Sans"), (built_in, "DejaVu Sans Mono")] {
        let face = content.fonts.find_face("ب", false, true).unwrap();
        // The final, medial and initial presentation forms of beh.
        let expected = ['\u{fe90}', '\u{fe92}', '\u{fe91}']
            .map(|form| (expected_family.to_owned(), face.find_glyph(form).unwrap().to_u32()));
        assert_eq!(list_glyphs(&shape_line(content, "ببب")), expected);
    }
}

#[test]
fn numbers_and_latin_names_keep_their_order_in_right_to_left_text() {
    let button = gamepad::encode_glyph("Pad LB", Default::default()).unwrap();
    let button_character = button.chars().next().unwrap();
    for (text, expected) in [
        (format!("אב {} גד", format_grouped(1250)), "דג 1,250 בא".to_owned()),
        ("Bob Ash אב!".into(), "!בא Bob Ash".into()),
        ("Untranslated text.".into(), "Untranslated text.".into()),
        (format!("אב {button} גד"), format!("דג {button_character} בא")),
    ] {
        assert_eq!(get_visual_order(&shape_line(&HEBREW, &text)), expected);
    }
    let mirrored = list_glyphs(&shape_line(&HEBREW, "(א)"));
    assert_eq!(mirrored[0], list_glyphs(&shape_line(&HEBREW, "("))[0]);
    let in_english = shape_line(crate::rules::arena::get_builtin_content(), "دار is saved.");
    assert_eq!(get_visual_order(&in_english), "راد is saved.");
}

#[test]
fn built_in_typefaces_have_the_expected_families_and_weights() {
    for (typeface, is_bold, family, weight) in [
        (Typeface::Text, false, "Libertinus Serif", 600.0),
        (Typeface::Text, true, "Libertinus Serif", 700.0),
        (Typeface::Display, true, "Libertinus Serif", 700.0),
        (Typeface::Terminal, false, "DejaVu Sans Mono", 400.0),
    ] {
        let face = FontFace::get_built_in(typeface, is_bold);
        assert!(face.get_family_name().starts_with(family), "{face:?}");
        assert_eq!(face.font.default_attributes().weight.value(), weight);
    }
}

#[test]
fn prose_is_proportional_with_tabular_digits_and_headings_have_small_capitals() {
    let shaper = TextShaper::new(&HEBREW);
    for font in [Font::BODY, Font::BODY.bold()] {
        assert!(shaper.measure_width("iii", font) < shaper.measure_width("mmm", font) / 2.0);
        assert_eq!(shaper.measure_width("1111", font), shaper.measure_width("8047", font));
    }
    assert_eq!(shaper.measure_width("iii", Font::TERMINAL), shaper.measure_width("mmm", Font::TERMINAL));
    let [heading, bold] = [Font::HEADING, Font::BODY.bold()].map(|font| list_glyphs(&shaper.shape_line("Aa", font)));
    assert!(heading[0] == bold[0] && heading[1] != bold[1], "{heading:?} {bold:?}");
}

#[test]
fn latin_alphabets_are_drawn_in_the_requested_typeface() {
    let shaper = TextShaper::new(&HEBREW);
    for text in ["ĄąĆćĘęŁłŃńŚśŹźŻż", "ÇĞğİıŞş", "ĂăÂâÎîȘșȚț", "ČčĎďĚěŘřŠšŤťŮůŽž", "ĐđƠơƯưẢảẤấẲẳỄễỘộỞởỮữỶỷ"]
    {
        for font in [Font::BODY, Font::BODY.bold(), Font::HEADING, Font::TERMINAL] {
            let face = FontFace::get_built_in(font.face, font.bold);
            let is_in_face = |source: &GlyphSource| matches!(source, GlyphSource::Font(actual, id) if actual == face && id.to_u32() != 0);
            assert!(shaper.shape_line(text, font).glyphs.iter().all(|glyph| is_in_face(&glyph.source)), "{text}");
            assert!(face.can_draw(&('\u{1ea0}'..='\u{1ef9}').collect::<String>()));
        }
        assert_eq!(shaper.shape_line(text, Font::TERMINAL).width, text.chars().count() as f32);
    }
}

#[test]
fn a_vietnamese_tone_mark_is_stacked_above_its_letter_in_the_terminal_typeface() {
    for letter in ["ế", "Ẩ", "ẵ"] {
        let rect = Rect::new(0.0, 0.0, 100.0, 20.0);
        let [base, mark] = draw(&HEBREW, 4.0, |ui| ui.draw_label(rect, letter, Font::TERMINAL)).1[..] else {
            panic!("expected a base and a mark for {letter}")
        };
        assert!((base[0]..base[2]).contains(&((mark[0] + mark[2]) / 2)) && mark[3] <= base[1] + 1, "{base:?} {mark:?}");
    }
}

#[test]
fn wrapped_and_truncated_text_is_drawn_inside_its_area() {
    let (area, text) = (Rect::new(50.0, 0.0, 200.0, 400.0), "שלום Bob, יש לך 25 חובות لعبة جديدة. ".repeat(4));
    let (commands, bitmaps) = draw(&HEBREW, 2.0, |ui| {
        ui.draw_label(area, &text, Font::BODY);
        ui.draw_paragraph(&mut { area }, &text, Font::BODY);
    });
    let mut lines = Vec::new();
    for (index, command) in commands.iter().enumerate() {
        let DrawCommand::Text { text, rect, is_truncated, .. } = command else { panic!("expected only text") };
        assert_eq!(*is_truncated, index == 0, "{text}");
        if index > 0 {
            assert!((rect.right() - area.right()).abs() < 0.01, "{text} is not right-aligned");
            lines.push(text.as_str());
        }
    }
    assert_eq!(lines.join(" "), text.trim_end());
    let [left, right] = [bitmaps.iter().map(|bounds| bounds[0]).min(), bitmaps.iter().map(|bounds| bounds[2]).max()];
    assert!((99..110).contains(&left.unwrap()) && (490..=502).contains(&right.unwrap()), "{left:?} {right:?}");
}

#[test]
fn unusual_text_is_laid_out_without_a_panic() {
    let long_texts = ["\u{301}", "\u{200b}", "א"].map(|piece| piece.repeat(3000));
    let short_texts =
        ["", " ", "\u{2029}א\u{1c}a", "\u{202e}a\u{2067}", "\u{e0ff}\u{e000}\u{301}", "a\r\tb\0", "\u{a0}"];
    for text in long_texts.iter().map(String::as_str).chain(short_texts) {
        for width in [-5.0, 0.0, 300.0] {
            let area = Rect::new(0.0, 0.0, width, 60.0);
            let (commands, _) = draw(&HEBREW, 1.0, |ui| {
                ui.draw_label(area, text, Font::BODY);
                ui.draw_paragraph(&mut { area }, text, Font::BODY);
            });
            assert!(
                commands.iter().all(|command| matches!(command, DrawCommand::Text { rect, .. } if rect.w <= 300.1))
            );
        }
    }
}
