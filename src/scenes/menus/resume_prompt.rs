//! The prompt that holds a loaded game paused. Unlike the pause menu, it leaves the fight and the HUD visible.

use crate::scenes::Game;
use crate::scenes::scene::{SceneTransition, Screen};
use crate::ui::{Font, Rect, UiBuilder};

const PANEL_WIDTH: f32 = 420.0;
const PANEL_HEIGHT: f32 = 72.0;
/// Above the action bar and the hint line.
const BOTTOM_MARGIN: f32 = 170.0;

pub struct ResumePrompt;

impl Screen for ResumePrompt {
    type Button = ();
    const HIDES_BELOW: bool = false;

    fn build_ui(&self, game: &Game, ui: &mut UiBuilder<()>) {
        let (x, y) = ((ui.screen.w - PANEL_WIDTH) / 2.0, ui.screen.h - BOTTOM_MARGIN - PANEL_HEIGHT);
        let panel = Rect::new(x, y, PANEL_WIDTH, PANEL_HEIGHT);
        ui.draw_panel(panel);
        let mut area = panel.inset_xy(24.0, 16.0);
        ui.add_button((), area.cut_right(200.0), game.get_text("pause.resume"));
        ui.draw_label(area, game.get_text("pause.title"), Font::HEADING);
    }

    fn on_press(&mut self, _game: &mut Game, (): ()) -> SceneTransition {
        SceneTransition::Pop
    }
}
