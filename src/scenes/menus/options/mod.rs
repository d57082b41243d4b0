//! The options screen. Each setting is applied and saved immediately.

mod key_bindings;
mod setting;
mod tileset_grid;

use crate::content::{Id, Tileset};
use crate::scenes::Game;
use crate::scenes::scene::{SceneTransition, Screen};
use crate::scenes::screen_id::ScreenId;
use crate::scenes::tooltips::get_variant_key;
use crate::ui::{Action, Color, Font, InputEvent, LEFT_BUTTON, Rect, UiBuilder, gamepad};
use serde::Serialize;
use setting::Setting;
use tileset_grid::TilesetGrid;

/// A gamepad cannot cancel the capture of one of its own buttons, so the capture times out.
const CAPTURE_TIMEOUT_SECONDS: f32 = 6.0;
const VALUE_WIDTH: f32 = 340.0;
const MEMO_WIDTH: f32 = 300.0;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Tab {
    #[default]
    Game,
    Display,
    Tilesets,
    Sound,
    #[serde(rename = "access")]
    Accessibility,
    Controls,
    Gamepad,
}

impl Tab {
    const ALL: [Self; 7] =
        [Self::Game, Self::Display, Self::Tilesets, Self::Sound, Self::Accessibility, Self::Controls, Self::Gamepad];

    fn get_label_key(self) -> String {
        // This tab is one setting, and has that setting's name.
        if self == Self::Tilesets { "option.tileset".to_owned() } else { get_variant_key("options_tab", self) }
    }

    fn list_settings(self) -> &'static [Setting] {
        match self {
            Self::Game => &[
                Setting::Language,
                Setting::Difficulty,
                Setting::DamageNumbers,
                Setting::ToggleChannels,
                Setting::Hints,
            ],
            Self::Display => &[Setting::Fullscreen, Setting::WindowSize, Setting::Vsync, Setting::InterfaceScale],
            Self::Sound => &[Setting::MasterVolume, Setting::MusicVolume, Setting::EffectsVolume],
            Self::Accessibility => &[
                Setting::LargeText,
                Setting::ReduceFlashing,
                Setting::ScreenShake,
                Setting::ToggleChannels,
                Setting::Difficulty,
            ],
            Self::Controls | Self::Tilesets => &[],
            Self::Gamepad => &[Setting::Gamepad, Setting::DeadZone, Setting::AimAssist, Setting::Rumble],
        }
    }
}

#[derive(Default)]
pub struct OptionsScreen {
    tab: Tab,
    /// The binding slot that is capturing input, and the seconds until the timeout.
    capture: Option<(key_bindings::BindingSlot, f32)>,
    /// Describes how the last rebinding changed another action.
    conflict: Option<String>,
    /// The direction, -1 or 1, in which the current press adjusts a setting.
    adjust_direction: i32,
    tileset_grid: TilesetGrid,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Button {
    Tab(Tab),
    Setting(Setting),
    Bind(key_bindings::BindingSlot),
    /// `None` selects each level's own.
    Tileset(Option<Id<Tileset>>),
    TurnPage(i32),
    Reset,
    Back,
}

fn draw_setting_row(game: &Game, ui: &mut UiBuilder<Button>, setting: Setting, mut row: Rect) {
    let is_highlighted = ui.add_tile(Button::Setting(setting), row, Color::BRASS, true, false).highlighted;
    let ((text, fraction), mut value) = (setting.get_display_value(game), row.cut_right(VALUE_WIDTH));
    ui.draw_label(row.inset_xy(18.0, 0.0), game.get_text(&get_variant_key("option", setting)), Font::BODY);
    for (arrow_rect, direction) in [(value.cut_left(44.0), -glam::Vec2::X), (value.cut_right(44.0), glam::Vec2::X)] {
        ui.draw_arrow(
            arrow_rect.center() + direction * 6.0,
            direction,
            12.0,
            if is_highlighted { Color::GOLD } else { Color::BRASS },
        );
    }
    if let Some(fraction) = fraction {
        ui.draw_progress_bar(value.cut_left(value.w - 64.0).inset_xy(0.0, 20.0), fraction, Color::AMBER);
    }
    ui.draw_label(value, &text, Font::BODY.bold().centered().with_color(Color::GOLD));
}

impl OptionsScreen {
    pub fn with_tab(tab: Tab) -> Self {
        Self { tab, ..Self::default() }
    }

    fn set_capture(&mut self, game: &mut Game, slot: Option<key_bindings::BindingSlot>) {
        self.capture = slot.map(|slot| (slot, CAPTURE_TIMEOUT_SECONDS));
        game.controls.is_capturing = slot.is_some();
    }

    /// Draws the tab's settings, beside a memo that explains the active one, or else the first.
    fn draw_settings(&self, game: &Game, ui: &mut UiBuilder<Button>, mut area: Rect) {
        let (settings, memo) = (self.tab.list_settings(), area.cut_right(MEMO_WIDTH + 20.0).cut_right(MEMO_WIDTH));
        for (&setting, row) in settings.iter().zip(area.iter_rows(54.0, 10.0)) {
            draw_setting_row(game, ui, setting, row);
        }
        let setting = match (ui.get_active_widget(), settings.first()) {
            (Some(Button::Setting(setting)), _) | (_, Some(&setting)) => setting,
            _ => return,
        };
        ui.draw_paper(memo);
        let mut page = memo.inset(20.0);
        let title = game.get_text(&get_variant_key("option", setting)).to_owned();
        ui.draw_paragraph(&mut page, &title, Font::HEADING.with_color(Color::RED_INK));
        ui.draw_divider(page.cut_top(22.0), Color::RULE);
        ui.draw_paragraph(&mut page, &setting.get_help_text(game), ui.enlarge_font(Font::BODY));
    }

    fn get_help_text(&self, game: &Game, ui: &UiBuilder<Button>) -> (String, Color) {
        match (self.capture, &self.conflict, ui.get_active_widget()) {
            (Some((slot, _)), ..) => (slot.get_capture_prompt(game), Color::AMBER),
            (_, Some(conflict), _) => (conflict.clone(), Color::AMBER),
            (.., Some(Button::Bind(slot))) => (slot.get_help_text(game), Color::DIM),
            _ if self.tab == Tab::Tilesets => (game.get_text("option_about.tileset").to_owned(), Color::DIM),
            _ => (game.get_text("options.how").to_owned(), Color::DIM),
        }
    }
}

impl Screen for OptionsScreen {
    type Button = Button;

    fn build_ui(&self, game: &Game, ui: &mut UiBuilder<Button>) {
        let mut area = ui.draw_window(game.get_text("options.title"), 1120.0, 680.0);
        for (tab, rect) in Tab::ALL.into_iter().zip(area.cut_top(38.0).split_columns(Tab::ALL.len(), 2.0)) {
            ui.add_tab(Button::Tab(tab), rect, game.get_text(&tab.get_label_key()), tab == self.tab);
        }
        ui.fill_rect(Rect { y: area.y - 2.0, h: 2.0, ..area }, Color::BRASS);
        let mut footer = area.cut_bottom(44.0);
        let back = footer.cut_right(150.0).inset_xy(0.0, 2.0);
        if self.tab == Tab::Controls {
            key_bindings::build_ui(game, ui, area.inset_xy(0.0, 8.0), self.capture.map(|(slot, _)| slot));
            ui.add_button(
                Button::Reset,
                footer.cut_right(162.0).cut_left(150.0).inset_xy(0.0, 2.0),
                game.get_text("keys.reset"),
            );
        }
        if !self.tab.list_settings().is_empty() {
            self.draw_settings(game, ui, area.inset_xy(0.0, 20.0));
        }
        if self.tab == Tab::Tilesets {
            let pager_area = footer.cut_right(192.0).cut_left(180.0).inset_xy(0.0, 2.0);
            self.tileset_grid.build_ui(game, ui, area.inset_xy(0.0, 12.0), pager_area);
        }
        ui.add_button(Button::Back, back, game.get_text("button.back"));
        let (text, color) = self.get_help_text(game, ui);
        footer.cut_right(16.0);
        let font = Font::SMALL.with_color(color);
        match ui.shaper.measure_width(&text, font) > footer.w {
            true => ui.draw_paragraph(&mut footer.inset_xy(0.0, 2.0), &text, font),
            false => ui.draw_label(footer, &text, font),
        }
    }

    fn on_input(&mut self, game: &mut Game, event: &InputEvent, ui: &UiBuilder<Button>) -> Option<SceneTransition> {
        let (control, is_new_press) = match event {
            InputEvent::Down(control) => (control.as_str(), true),
            InputEvent::Repeat(control) => (control.as_str(), false),
            InputEvent::Wheel(steps) if self.tab == Tab::Tilesets => {
                return Some(self.on_press(game, Button::TurnPage(-steps.signum())));
            }
            _ => return self.capture.map(|_| SceneTransition::Stay),
        };
        if let Some((slot, _)) = self.capture {
            if is_new_press {
                self.set_capture(game, None);
                if control != "Escape" && gamepad::is_gamepad_control(control) == slot.is_gamepad() {
                    self.conflict = slot.rebind(game, Some(control));
                }
            }
            return Some(SceneTransition::Stay);
        }
        // A click on the left half of the value decrements it. A click anywhere else increments it.
        let row_right = ui.widgets.iter().find(|(_, rect)| rect.contains(ui.pointer)).map(|(_, rect)| rect.right());
        let is_on_left =
            row_right.is_some_and(|right| (VALUE_WIDTH / 2.0..VALUE_WIDTH).contains(&(right - ui.pointer.x)));
        (self.conflict, self.adjust_direction) = (None, if control == LEFT_BUTTON && is_on_left { -1 } else { 1 });
        let delta = match (control, game.controls.get_action(control)) {
            ("Left" | "PageUp", _) | (_, Some(Action::Left)) => -1,
            ("Right" | "PageDown", _) | (_, Some(Action::Right)) => 1,
            _ => 0,
        };
        match (control, ui.get_focused_widget()) {
            ("PageUp" | "PageDown", _) => {
                self.tab = Tab::ALL[(self.tab as i32 + delta).rem_euclid(Tab::ALL.len() as i32) as usize];
                // The default handling moves the focus to the new tab.
                return None;
            }
            ("Delete" | "Backspace", Some(Button::Bind(slot))) if is_new_press => drop(slot.rebind(game, None)),
            // Key repeat adjusts sliders only, so that other settings do not flicker.
            (_, Some(Button::Setting(setting)))
                if delta != 0 && !is_new_press && setting.get_display_value(game).1.is_none() =>
            {
                return Some(SceneTransition::Stay);
            }
            (_, Some(Button::Setting(setting))) if delta != 0 => setting.adjust(game, delta),
            _ => return None,
        }
        game.play_sound("menu.press");
        Some(SceneTransition::Stay)
    }

    fn get_focus_target(&self, _game: &Game, event: &InputEvent, _from: Option<Button>) -> Option<Button> {
        let (InputEvent::Down(key) | InputEvent::Repeat(key)) = event else { return None };
        matches!(key.as_str(), "PageUp" | "PageDown").then_some(Button::Tab(self.tab))
    }

    fn get_initial_focus(&self) -> Option<Button> {
        Some(Button::Tab(self.tab))
    }

    fn on_press(&mut self, game: &mut Game, button: Button) -> SceneTransition {
        match button {
            Button::Tab(tab) => self.tab = tab,
            Button::Setting(setting) => setting.adjust(game, self.adjust_direction),
            Button::Bind(slot) => self.set_capture(game, Some(slot)),
            Button::Tileset(tileset) => game.select_tileset(tileset),
            Button::TurnPage(delta) => self.tileset_grid.turn_page(&game.content, delta),
            Button::Reset => {
                let on_confirm = Box::new(|game: &mut Game| {
                    game.change_settings(|settings| (settings.bindings, settings.pad_bindings) = Default::default());
                    game.apply_settings();
                    Ok(())
                });
                let text = game.get_text("keys.reset_question").to_owned();
                return SceneTransition::Push(ScreenId::Confirm { action_key: "keys.reset", text, on_confirm });
            }
            Button::Back => return SceneTransition::Pop,
        }
        SceneTransition::Stay
    }

    fn update(&mut self, game: &mut Game, seconds: f32) -> SceneTransition {
        self.capture =
            self.capture.map(|(slot, remaining)| (slot, remaining - seconds)).filter(|(_, remaining)| *remaining > 0.0);
        game.controls.is_capturing = self.capture.is_some();
        if self.tab == Tab::Tilesets {
            self.tileset_grid.update(&game.content);
        }
        SceneTransition::Stay
    }

    fn on_close(&mut self, game: &mut Game) {
        self.set_capture(game, None);
    }
}
