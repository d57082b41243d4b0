//! The key bindings tab, where each action can be rebound to two keys and a gamepad button.

use super::Button;
use crate::scenes::Game;
use crate::ui::{Action, Color, Font, Rect, UiBuilder, gamepad};

/// The columns before this one are for the keyboard and mouse.
const GAMEPAD_COLUMN: usize = 2;

#[derive(Clone, Copy, PartialEq)]
pub struct BindingSlot {
    action: Action,
    column: usize,
}

fn get_action_label(game: &Game, action: Action) -> String {
    let key = format!("action.{}", action.name());
    if game.content.text.contains_key(&key) { game.get_text(&key).to_owned() } else { action.name().replace('_', " ") }
}

fn list_bindings(game: &Game, action: Action, is_gamepad: bool) -> Vec<String> {
    game.controls
        .iter_bound_controls(action)
        .filter(|control| gamepad::is_gamepad_control(control) == is_gamepad)
        .map(str::to_owned)
        .collect()
}

fn set_bindings(game: &mut Game, action: Action, is_gamepad: bool, controls: Vec<String>) {
    let bindings = if is_gamepad { &mut game.settings.pad_bindings } else { &mut game.settings.bindings };
    bindings.insert(action.name().to_owned(), controls);
}

impl BindingSlot {
    pub fn is_gamepad(self) -> bool {
        self.column == GAMEPAD_COLUMN
    }

    fn get_control(self, game: &Game) -> Option<String> {
        list_bindings(game, self.action, self.is_gamepad()).into_iter().nth(self.column % GAMEPAD_COLUMN)
    }

    pub fn get_capture_prompt(self, game: &Game) -> String {
        let key = if self.is_gamepad() { "keys.press_button" } else { "keys.press_key" };
        game.format_text(key, &[("action", &get_action_label(game, self.action))])
    }

    /// The other actions bound to `control` that conflict with this slot's action.
    fn find_conflicts(self, game: &Game, control: &str) -> Vec<Action> {
        let is_bound = |other| {
            game.controls.iter_bound_controls(other).any(|bound_control| bound_control.eq_ignore_ascii_case(control))
        };
        Action::iter_rebindable()
            .filter(|&other| other != self.action && self.action.conflicts_with(other, control) && is_bound(other))
            .collect()
    }

    pub fn get_help_text(self, game: &Game) -> String {
        match self.get_control(game).and_then(|control| self.find_conflicts(game, &control).first().copied()) {
            Some(other) => game.format_text("keys.shared", &[("other", &get_action_label(game, other))]),
            None => game.get_text("keys.how").to_owned(),
        }
    }

    /// Binds `control`, or clears the slot if it is `None`. A conflicting action receives this slot's old control, and
    /// the returned message reports that.
    pub fn rebind(self, game: &mut Game, control: Option<&str>) -> Option<String> {
        let (is_gamepad, old) = (self.is_gamepad(), self.get_control(game));
        let conflicts = control.map(|control| (self.find_conflicts(game, control), control));
        let mut binding = list_bindings(game, self.action, is_gamepad);
        binding
            .retain(|other| Some(other) != old.as_ref() && control.is_none_or(|new| !new.eq_ignore_ascii_case(other)));
        if let Some(control) = control {
            binding.insert((self.column % GAMEPAD_COLUMN).min(binding.len()), control.to_owned());
        }
        set_bindings(game, self.action, is_gamepad, binding);
        let mut message = None;
        for (other, control) in
            conflicts.iter().flat_map(|(conflicts, control)| conflicts.iter().map(|&other| (other, *control)))
        {
            // The old control may also be bound in a context that `other` shares but this action does not.
            let is_free = |old: &String| {
                Self { action: other, ..self }.find_conflicts(game, old).iter().all(|&conflict| conflict == self.action)
            };
            let old = old.clone().filter(|old| !old.eq_ignore_ascii_case(control) && is_free(old));
            let swapped =
                |binding: String| if binding.eq_ignore_ascii_case(control) { old.clone() } else { Some(binding) };
            set_bindings(
                game,
                other,
                is_gamepad,
                list_bindings(game, other, is_gamepad).into_iter().filter_map(swapped).collect(),
            );
            let [key, old_label] =
                [control, old.as_deref().unwrap_or_default()].map(|name| game.get_control_label(name));
            let text = if old.is_some() { "keys.swapped" } else { "keys.taken" };
            message.get_or_insert(
                game.format_text(
                    text,
                    &[("key", &key), ("other", &get_action_label(game, other)), ("old", &old_label)],
                ),
            );
        }
        game.change_settings(|_| {});
        game.apply_settings();
        message
    }
}

pub fn build_ui(game: &Game, ui: &mut UiBuilder<Button>, area: Rect, capturing: Option<BindingSlot>) {
    let actions: Vec<_> = Action::iter_rebindable().collect();
    let row_count = actions.len().div_ceil(2);
    for (half, mut half_area) in actions.chunks(row_count).zip(area.split_columns(2, 24.0)) {
        let split_slots = |row: &mut Rect| row.cut_right(306.0).split_columns(GAMEPAD_COLUMN + 1, 3.0);
        for (key, rect) in
            ["keys.first", "keys.second", "keys.pad"].into_iter().zip(split_slots(&mut half_area.cut_top(20.0)))
        {
            ui.draw_label(rect, game.get_text(key), Font::TINY.centered());
        }
        for (&action, mut row) in
            half.iter().zip(half_area.iter_rows((half_area.h / row_count as f32).floor() - 3.0, 3.0))
        {
            for (column, rect) in split_slots(&mut row).enumerate() {
                let slot = BindingSlot { action, column };
                let control = slot.get_control(game);
                if slot.is_gamepad() && action.is_movement() && control.is_none() {
                    ui.draw_label(rect, &game.get_control_label("Pad LS"), Font::SMALL.centered());
                    continue;
                }
                let has_conflict =
                    control.as_ref().is_some_and(|control| !slot.find_conflicts(game, control).is_empty());
                let accent = if has_conflict || capturing == Some(slot) { Color::AMBER } else { Color::BRASS };
                ui.add_tile(Button::Bind(slot), rect, accent, true, capturing == Some(slot));
                let (text, text_color) = match control {
                    _ if capturing == Some(slot) => ("?".to_owned(), Color::AMBER),
                    Some(control) if has_conflict => (format!("! {}", game.get_control_label(&control)), Color::AMBER),
                    Some(control) => (game.get_control_label(&control), Color::TEXT),
                    None => ("·".to_owned(), Color::FAINT),
                };
                ui.draw_compact_label(rect.inset_xy(2.0, 0.0), &text, Font::SMALL.centered().with_color(text_color));
            }
            let is_missing_key = game.controls.iter_bound_controls(action).all(gamepad::is_gamepad_control);
            let text = format!("{}{}", if is_missing_key { "! " } else { "" }, get_action_label(game, action));
            ui.draw_label(
                row.inset_xy(4.0, 0.0),
                &text,
                Font::SMALL.with_color(if is_missing_key { Color::AMBER } else { Color::TEXT }),
            );
        }
    }
}
