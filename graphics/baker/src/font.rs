//! A 3x5 bitmap font for contact sheet captions.

use glam::IVec2;

pub const GLYPH_ADVANCE: i32 = 4;
pub const GLYPH_HEIGHT: i32 = 5;

/// 0 to 9, then A to Z. Each octal digit is a row, top first.
const GLYPHS: [u16; 36] = [
    0o75557, 0o26227, 0o71747, 0o71317, 0o55711, 0o74717, 0o74757, 0o71122, 0o75757, 0o75717, 0o25755, 0o65656,
    0o34443, 0o65556, 0o74647, 0o74644, 0o34553, 0o55755, 0o72227, 0o11152, 0o55655, 0o44447, 0o57755, 0o65555,
    0o25552, 0o65644, 0o25563, 0o65655, 0o34216, 0o72222, 0o55557, 0o55552, 0o55775, 0o55255, 0o55222, 0o71247,
];

/// Returns the positions of the set pixels of `text`. Non-alphanumeric characters render as spaces.
pub fn rasterize_text(text: &str) -> impl Iterator<Item = IVec2> {
    text.chars().zip(0..).flat_map(|(character, column)| {
        let glyph = character.to_digit(36).map_or(0, |index| GLYPHS[index as usize]);
        (0..15)
            .filter(move |bit| glyph >> (14 - bit) & 1 == 1)
            .map(move |bit| IVec2::new(column * GLYPH_ADVANCE + bit % 3, bit / 3))
    })
}
