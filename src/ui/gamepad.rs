//! Gamepad control names, default bindings and button glyphs.
//!
//! A glyph is a Unicode private-use character followed by padding, so it can be embedded in any line of text.

use super::{Action, Color};

pub const LEFT_STICK: usize = 0;
pub const RIGHT_STICK: usize = 1;
/// Pads a glyph to its full width. Unlike a space, it is not a line break opportunity.
pub const GLYPH_PADDING: char = '\u{e0ff}';
const FIRST_GLYPH_CODE_POINT: u32 = 0xe000;

/// The set of labels printed on a gamepad's buttons.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum GamepadLayout {
    #[default]
    Xbox,
    PlayStation,
}

/// The name, printed label and color of each control on an Xbox gamepad.
const BUTTON_GLYPHS: [(&str, &str, Color); 18] = [
    ("Pad A", "A", Color::GREEN),
    ("Pad B", "B", Color::RED),
    ("Pad X", "X", Color::from_hex(0x6aa8ff)),
    ("Pad Y", "Y", Color::YELLOW),
    ("Pad LB", "LB", Color::TEXT),
    ("Pad RB", "RB", Color::TEXT),
    ("Pad LT", "LT", Color::TEXT),
    ("Pad RT", "RT", Color::TEXT),
    ("Pad L3", "L3", Color::TEXT),
    ("Pad R3", "R3", Color::TEXT),
    ("Pad Up", "▲", Color::TEXT),
    ("Pad Down", "▼", Color::TEXT),
    ("Pad Left", "◀", Color::TEXT),
    ("Pad Right", "▶", Color::TEXT),
    ("Pad Start", "≡", Color::TEXT),
    ("Pad Back", "□", Color::TEXT),
    ("Pad LS", "LS", Color::TEXT),
    ("Pad RS", "RS", Color::TEXT),
];

/// The controls whose label differs on a PlayStation gamepad. Their code points follow those of `BUTTON_GLYPHS`.
const PLAYSTATION_GLYPHS: [(&str, &str, Color); 9] = [
    ("Pad A", "✕", Color::from_hex(0x6aa8ff)),
    ("Pad B", "○", Color::RED),
    ("Pad X", "□", Color::from_hex(0xf08ad0)),
    ("Pad Y", "△", Color::GREEN),
    ("Pad LB", "L1", Color::TEXT),
    ("Pad RB", "R1", Color::TEXT),
    ("Pad LT", "L2", Color::TEXT),
    ("Pad RT", "R2", Color::TEXT),
    ("Pad Back", "SH", Color::TEXT),
];

pub(super) fn get_default_bindings(action: Action) -> &'static [&'static str] {
    match action {
        Action::Slot(0) | Action::Drop => &["Pad RT"],
        Action::Slot(1) | Action::Sort => &["Pad LT"],
        Action::Slot(2) | Action::Equip => &["Pad X"],
        Action::Slot(3) | Action::PickUp => &["Pad Y"],
        Action::Slot(4) => &["Pad B"],
        Action::Slot(5) => &["Pad RB"],
        Action::Blink => &["Pad LB"],
        Action::Interact => &["Pad A"],
        Action::ShowAllLoot => &["Pad L3"],
        Action::LifePotion => &["Pad Left"],
        Action::ManaPotion => &["Pad Right"],
        Action::TownPortal => &["Pad Down"],
        Action::Map => &["Pad Up"],
        Action::Inventory => &["Pad Back"],
        Action::Pause => &["Pad Start"],
        _ => &[],
    }
}

pub fn is_gamepad_control(control: &str) -> bool {
    control.get(..4).is_some_and(|prefix| prefix.eq_ignore_ascii_case("Pad "))
}

/// Iterates over the glyphs in code point order.
fn iter_glyphs() -> impl Iterator<Item = (&'static str, &'static str, Color)> {
    BUTTON_GLYPHS.into_iter().chain(PLAYSTATION_GLYPHS)
}

pub fn encode_glyph(control: &str, layout: GamepadLayout) -> Option<String> {
    let mut matches = iter_glyphs().enumerate().filter(|(_, (name, ..))| name.eq_ignore_ascii_case(control));
    let (index, (_, label, _)) = match layout {
        GamepadLayout::Xbox => matches.next(),
        GamepadLayout::PlayStation => matches.last(),
    }?;
    let padding = label.chars().map(|_| GLYPH_PADDING);
    Some(char::from_u32(FIRST_GLYPH_CODE_POINT + index as u32).into_iter().chain(padding).collect())
}

/// Returns the label and color of the button that `character` encodes.
pub fn decode_glyph(character: char) -> Option<(&'static str, Color)> {
    let index = u32::from(character).checked_sub(FIRST_GLYPH_CODE_POINT)?;
    iter_glyphs().nth(index as usize).map(|(_, label, color)| (label, color))
}

/// Removes the square brackets around button glyphs in `text`. Only keyboard key names need them.
pub fn strip_glyph_brackets(text: &str) -> String {
    let characters: Vec<char> = text.chars().collect();
    let is_redundant = |index: usize| match characters[index] {
        '[' => characters.get(index + 1).is_some_and(|&next| decode_glyph(next).is_some()),
        ']' => index > 0 && characters[index - 1] == GLYPH_PADDING,
        _ => false,
    };
    (0..characters.len()).filter(|&index| !is_redundant(index)).map(|index| characters[index]).collect()
}
