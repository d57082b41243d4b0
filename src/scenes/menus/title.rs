//! The title screen, over the simulated town, or over attract mode when idle.

use super::attract_mode::AttractMode;
use crate::scenes::scene::{FrameRate, SceneTransition, Screen};
use crate::scenes::screen_id::{Exit, ScreenId};
use crate::scenes::{Game, persistence};
use crate::session::IdleInput;
use crate::storage::ContinueTarget;
use crate::ui::{Color, Font, InputEvent, Paint, Rect, Skin, Tint, UiBuilder};
use glam::{Vec2, vec2};

const MENU_WIDTH: f32 = 470.0;
pub const IDLE_TIMEOUT_SECONDS: f32 = 15.0;

pub struct TitleScreen {
    continue_target: Option<(ContinueTarget, String)>,
    mod_error_count: usize,
    /// Seconds since the last input. `None` after attract mode has run, so that an unattended game does not keep using
    /// CPU.
    idle_seconds: Option<f32>,
    pointer: Vec2,
    attract_mode: Option<AttractMode>,
    fights_shown: usize,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Button {
    Continue,
    NewGame,
    Load,
    Options,
    Catacombs,
    Mods,
    Quit,
}

impl TitleScreen {
    pub fn new(game: &mut Game) -> Self {
        show_town(game);
        let report = &game.content.load_info.report;
        let errors = report.errors.iter().chain(&report.warnings);
        let mod_error_count = errors.filter(|error| game.is_mod_message(error)).count();
        Self {
            continue_target: find_continue_target(game),
            mod_error_count,
            idle_seconds: Some(0.0),
            pointer: game.controls.pointer,
            attract_mode: None,
            fights_shown: 0,
        }
    }

    fn show_next_fight(&mut self, game: &mut Game) {
        self.attract_mode = AttractMode::start_fight(game, self.fights_shown);
        self.fights_shown += 1;
    }

    fn stop_attract_mode(&mut self, game: &mut Game) {
        self.idle_seconds = None;
        if self.attract_mode.take().is_some() {
            show_town(game);
        }
    }
}

fn show_town(game: &mut Game) {
    game.show_backdrop(game.content.rules.town, vec2(-3.5, -1.5));
}

/// What Continue loads, with its caption. If it is corrupt, Continue reports that instead of loading an older save.
fn find_continue_target(game: &Game) -> Option<(ContinueTarget, String)> {
    let target = game.storage.find_continue_target()?;
    let caption = match &target {
        ContinueTarget::SuspendedRun => game.get_text("lobby.title").to_owned(),
        ContinueTarget::Save(file) => match game.storage.inspect_save(&game.content, file)?.summary {
            Ok(summary) => {
                let class = &game.content.classes[summary.class].name;
                game.format_text("hero.level_class", &[("level", &summary.level), ("class", class)])
            }
            Err(_) => file.clone(),
        },
    };
    Some((target, caption))
}

fn continue_game(game: &mut Game, target: &ContinueTarget) -> SceneTransition {
    match target {
        ContinueTarget::Save(file) => persistence::request_load(game, file, true),
        ContinueTarget::SuspendedRun => persistence::request_suspended_run(game),
    }
}

impl Screen for TitleScreen {
    type Button = Button;

    fn build_ui(&self, game: &Game, ui: &mut UiBuilder<Button>) {
        let mut remaining_area = ui.screen;
        let mut column = remaining_area.cut_left(MENU_WIDTH);
        if let Some(attract_mode) = &self.attract_mode {
            attract_mode.draw_overlay(game, ui, remaining_area);
        }
        // Only the right edge of the frame is on the screen.
        let frame = Rect::new(column.x - 60.0, column.y - 60.0, column.w + 72.0, column.h + 120.0);
        ui.draw_skin(Skin::StainedGlass, frame, Paint { face: Color::WELL.with_opacity(0.88), ..Paint::BRASS });
        let version = column.cut_bottom(40.0).inset_xy(20.0, 0.0);
        ui.draw_label(version, concat!("v", env!("CARGO_PKG_VERSION")), Font::TINY);

        let mut area = column.centered(400.0, 620.0);
        ui.draw_image(game.get_image("logo"), area.cut_top(126.0), Tint::Normal);
        ui.draw_glitch_label(area.cut_top(44.0), game.get_text("title.motto"), Font::TERMINAL.centered());
        ui.draw_divider(area.cut_top(36.0).cut_top(10.0).inset_xy(70.0, 0.0), Color::BORDER);
        let mut area = area.inset_xy(50.0, 0.0);
        if let Some((_, caption)) = &self.continue_target {
            let rect = area.cut_top(62.0);
            ui.add_tile(Button::Continue, rect, Color::BRASS, true, true);
            ui.draw_label(
                Rect { h: 42.0, ..rect },
                game.get_text("title.continue"),
                Font::HEADING.centered().with_color(Color::WHITE),
            );
            ui.draw_label(rect.inset_xy(8.0, 0.0).cut_bottom(32.0), caption, Font::TINY.centered());
            area.cut_top(12.0);
        }
        let buttons = [
            (Button::NewGame, "title.new_game"),
            (Button::Load, "save.load"),
            (Button::Catacombs, "lobby.title"),
            (Button::Options, "options.title"),
            (Button::Mods, "mods.title"),
            (Button::Quit, "title.quit"),
        ];
        for ((button, key), rect) in buttons.into_iter().zip(area.iter_rows(44.0, 10.0)) {
            ui.add_button(button, rect, game.get_text(key));
            if button == Button::Mods && self.mod_error_count > 0 {
                let count = game.format_text("mods.faults", &[("count", &self.mod_error_count)]);
                ui.draw_label(
                    rect.inset_xy(10.0, 0.0).cut_right(100.0),
                    &count,
                    Font::TINY.right_aligned().with_color(Color::AMBER),
                );
            }
        }
    }

    fn on_press(&mut self, game: &mut Game, button: Button) -> SceneTransition {
        match button {
            Button::Continue => {
                self.continue_target.as_ref().map_or(SceneTransition::Stay, |(target, _)| continue_game(game, target))
            }
            Button::NewGame => SceneTransition::Replace(ScreenId::ClassSelect),
            Button::Load => SceneTransition::Push(ScreenId::SaveMenu),
            Button::Options => SceneTransition::Push(ScreenId::Options),
            Button::Mods => match game.reload_mods() {
                Ok(()) => SceneTransition::Replace(ScreenId::Mods(None)),
                Err(error) => SceneTransition::Push(ScreenId::for_error("notice.failed", &error)),
            },
            Button::Catacombs => SceneTransition::Push(ScreenId::Lobby),
            Button::Quit => SceneTransition::Exit(Exit::Quit),
        }
    }

    fn on_back(&mut self, _game: &mut Game) -> SceneTransition {
        SceneTransition::Stay
    }

    fn on_input(&mut self, game: &mut Game, event: &InputEvent, _ui: &UiBuilder<Button>) -> Option<SceneTransition> {
        match event {
            InputEvent::FocusLost => self.stop_attract_mode(game),
            _ => self.idle_seconds = Some(0.0),
        }
        None
    }

    fn get_frame_rate(&self) -> FrameRate {
        if self.attract_mode.is_some() { FrameRate::Full } else { FrameRate::Reduced }
    }

    fn update(&mut self, game: &mut Game, seconds: f32) -> SceneTransition {
        let has_pointer_moved = std::mem::replace(&mut self.pointer, game.controls.pointer) != self.pointer;
        self.idle_seconds =
            if has_pointer_moved { Some(0.0) } else { self.idle_seconds.map(|idle_seconds| idle_seconds + seconds) };
        let menu_fraction = MENU_WIDTH / game.create_ui::<Button>(Vec2::ZERO, Default::default(), 0.0).screen.w;
        match self.attract_mode.as_mut().map(|attract_mode| attract_mode.update(game, seconds, menu_fraction)) {
            Some(true) => {}
            Some(false) if self.fights_shown.is_multiple_of(game.content.classes.len()) => self.stop_attract_mode(game),
            None if self.idle_seconds.is_none_or(|idle_seconds| idle_seconds < IDLE_TIMEOUT_SECONDS) => {
                game.advance_session(seconds, &mut IdleInput);
            }
            Some(false) | None => {
                self.idle_seconds = None;
                self.show_next_fight(game);
            }
        }
        SceneTransition::Stay
    }

    fn on_resume(&mut self, game: &mut Game) {
        self.continue_target = find_continue_target(game);
    }
}
