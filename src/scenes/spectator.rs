//! Spectator screen: shows the autopilot or a replay playing.

use super::Game;
use super::hud::{Hud, HudButton};
use super::menus::speech_panel::SpeechPanel;
use super::scene::{FrameRate, SceneTransition, Screen};
use super::screen_id::Exit;
use crate::session::InputSource;
use crate::ui::{Action, Font, InputEvent, UiBuilder};

/// How long each line of dialogue is shown.
const DIALOGUE_LINE_SECONDS: f32 = 1.5;

pub struct SpectatorScreen {
    source: Box<dyn InputSource>,
    /// Where to go when `source` ends or the player stops watching.
    exit: Exit,
    hud: Hud,
    speech: SpeechPanel,
    dialogue_seconds_left: f32,
}

impl SpectatorScreen {
    pub fn new(source: Box<dyn InputSource>, exit: Exit) -> Self {
        Self { source, exit, hud: Hud::default(), speech: SpeechPanel::default(), dialogue_seconds_left: 0.0 }
    }

    fn stop_spectating(&mut self, game: &mut Game) -> SceneTransition {
        game.report_error(self.source.get_result());
        SceneTransition::Exit(std::mem::take(&mut self.exit))
    }
}

impl Screen for SpectatorScreen {
    type Button = HudButton;
    const IS_MENU: bool = false;
    const FRAME_RATE: FrameRate = FrameRate::Full;

    fn build_ui(&self, game: &Game, ui: &mut UiBuilder<HudButton>) {
        match game.state().dialogue {
            Some(_) => drop(self.speech.draw(game, ui, |_, _| 0.0)),
            None => self.hud.build_ui(game, ui),
        }
        if !matches!(self.exit, Exit::Quit) {
            let (position, font) = (glam::vec2(ui.screen.center().x, ui.screen.h - 150.0), Font::SMALL.outlined());
            ui.draw_caption(
                position,
                &game.format_text("watch.stop", &[("key", &game.get_binding_label(Action::Pause))]),
                font,
            );
        }
    }

    fn on_input(&mut self, game: &mut Game, event: &InputEvent, _ui: &UiBuilder<HudButton>) -> Option<SceneTransition> {
        match event {
            InputEvent::Down(control) if game.controls.get_action(control) == Some(Action::Pause) => {
                return Some(self.stop_spectating(game));
            }
            InputEvent::Wheel(steps) => game.renderer.camera.zoom_by(*steps),
            _ => {}
        }
        Some(SceneTransition::Stay)
    }

    fn on_press(&mut self, _game: &mut Game, _button: HudButton) -> SceneTransition {
        SceneTransition::Stay
    }

    fn update(&mut self, game: &mut Game, seconds: f32) -> SceneTransition {
        self.speech.update(game, seconds);
        self.dialogue_seconds_left -= seconds;
        if self.dialogue_seconds_left > 0.0 {
            game.update_renderer(seconds);
        } else if game.advance_session(seconds, &mut *self.source).is_finished {
            return self.stop_spectating(game);
        } else if game.state().dialogue.is_some() {
            self.dialogue_seconds_left = DIALOGUE_LINE_SECONDS;
        }
        self.hud.update(game, seconds);
        SceneTransition::Stay
    }
}
