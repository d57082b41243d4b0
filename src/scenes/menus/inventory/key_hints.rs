//! The footer's list of controls.

use super::{Button, SidePanel};
use crate::scenes::{Game, tooltips};
use crate::ui::{Action, Font, Rect, UiBuilder};

const ROW_HEIGHT: f32 = 20.0;
const LABEL_GAP: f32 = 5.0;
const HINT_GAP: f32 = 14.0;

/// The binding and the label of each action.
fn list_hints(game: &Game, panel: SidePanel) -> Vec<(String, String)> {
    let format_binding = |text, action| match game.controls.is_using_gamepad {
        true => game.get_binding_label(action),
        false => game.format_text(text, &[("key", &game.get_binding_label(action))]),
    };
    let click = match game.controls.is_using_gamepad {
        true => game.get_control_label("Pad A"),
        false => game.get_text("inventory.key_quick").to_owned(),
    };
    let click_key = tooltips::get_variant_key("quick", panel);
    let equip = (format_binding("inventory.key_wear", Action::Equip), game.get_text("inventory.wear"));
    let hints = [
        Some((click, game.get_text(&click_key))),
        (panel != SidePanel::Sheet).then_some(equip),
        Some((format_binding("inventory.key_move", Action::PickUp), game.get_text("inventory.move"))),
        Some((game.get_binding_label(Action::Drop), game.get_text("inventory.drop"))),
        Some((game.get_binding_label(Action::Sort), game.get_text("inventory.sort"))),
    ];
    hints.into_iter().flatten().map(|(binding, label)| (binding, label.to_owned())).collect()
}

/// Draws the hints in one row of `area`, or wraps them to two.
pub fn draw(game: &Game, ui: &mut UiBuilder<Button>, area: Rect, panel: SidePanel) {
    let hints = list_hints(game, panel);
    let widths: Vec<f32> = hints
        .iter()
        .map(|(binding, label)| ui.measure_keycap(binding) + LABEL_GAP + ui.shaper.measure_width(label, Font::TINY))
        .collect();
    let row_count = if widths.iter().map(|width| width + HINT_GAP).sum::<f32>() > area.w { 2.0 } else { 1.0 };
    let mut rows = area.centered(area.w, ROW_HEIGHT * row_count);
    let mut row = rows.cut_top(ROW_HEIGHT);
    for ((binding, label), width) in hints.iter().zip(widths) {
        if width > row.w && rows.h > 0.0 {
            row = rows.cut_top(ROW_HEIGHT);
        }
        if width <= row.w {
            let mut hint = row.cut_left(width);
            hint.cut_left(ui.draw_keycap(hint.x, hint.center().y, binding) + LABEL_GAP);
            ui.draw_label(hint, label, Font::TINY);
            row.cut_left(HINT_GAP);
        }
    }
}
