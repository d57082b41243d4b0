//! Modal dialogs: a message box, a confirmation prompt, and the choice after a failed save.

use crate::scenes::Game;
use crate::scenes::scene::{SceneTransition, Screen};
use crate::scenes::screen_id::{ConfirmCallback, Exit, ScreenId};
use crate::ui::{Color, Font, Paginator, UiBuilder};

const WIDTH: f32 = 860.0;
const LINES_PER_PAGE: usize = 20;

pub struct MessageDialog {
    title: &'static str,
    lines: Vec<String>,
    pager: Paginator,
}

#[derive(Clone, Copy, PartialEq)]
pub enum MessageButton {
    Close,
    TurnPage(i32),
}

impl MessageDialog {
    pub fn new(game: &Game, title: &'static str, messages: Vec<String>) -> Self {
        Self {
            title,
            lines: game.get_text_shaper().wrap_text(&messages.join("\n\n"), Font::BODY, WIDTH - 44.0),
            pager: Paginator::default(),
        }
    }
}

impl Screen for MessageDialog {
    type Button = MessageButton;
    const HIDES_BELOW: bool = false;

    fn build_ui(&self, game: &Game, ui: &mut UiBuilder<MessageButton>) {
        let (line_count, font) = (self.lines.len(), Font::BODY.with_color(Color::AMBER));
        let mut area = ui.draw_window(
            game.get_text(self.title),
            WIDTH,
            150.0 + line_count.min(LINES_PER_PAGE) as f32 * font.line_height(),
        );
        let mut footer = area.cut_bottom(40.0);
        ui.add_button(MessageButton::Close, footer.cut_right(160.0), game.get_text("button.ok"));
        ui.add_page_controls(footer.cut_left(180.0), self.pager, line_count, LINES_PER_PAGE, MessageButton::TurnPage);
        for line in &self.lines[self.pager.get_visible_range(line_count, LINES_PER_PAGE)] {
            ui.draw_label(area.cut_top(font.line_height()), line, font);
        }
    }

    fn on_press(&mut self, _game: &mut Game, button: MessageButton) -> SceneTransition {
        let MessageButton::TurnPage(delta) = button else { return SceneTransition::Pop };
        self.pager.turn_page(delta, self.lines.len(), LINES_PER_PAGE);
        SceneTransition::Stay
    }
}

/// Asks for confirmation of an irreversible action. The focus starts on Cancel.
pub struct ConfirmDialog {
    /// Translation key of the confirm button's label.
    pub action_key: &'static str,
    pub text: String,
    pub on_confirm: ConfirmCallback,
}

impl Screen for ConfirmDialog {
    type Button = bool;
    const IS_CONFIRMATION: bool = true;
    const IS_ADAPTIVE: bool = true;
    const HIDES_BELOW: bool = false;

    fn build_ui(&self, game: &Game, ui: &mut UiBuilder<bool>) {
        let mut area = ui.draw_window(game.get_text("question.title"), 580.0, 240.0);
        let footer = area.cut_bottom(40.0);
        ui.draw_paragraph(&mut area, &self.text, Font::BODY);
        for (rect, (is_confirm, key, accent)) in footer
            .split_columns(2, 16.0)
            .zip([(false, "button.cancel", Color::BRASS), (true, self.action_key, Color::RED)])
        {
            ui.add_accent_button(accent, is_confirm, rect, game.get_text(key), true);
        }
    }

    fn on_press(&mut self, game: &mut Game, is_confirm: bool) -> SceneTransition {
        match if is_confirm { (self.on_confirm)(game) } else { Ok(()) } {
            Ok(()) => SceneTransition::Pop,
            Err(error) => SceneTransition::Replace(ScreenId::for_error("notice.failed", &error)),
        }
    }
}

/// Shown when the game cannot be saved on leaving it. The focus starts on Retry.
pub struct SaveFailedDialog {
    pub error: String,
    pub exit: Exit,
}

#[derive(Clone, Copy, PartialEq)]
pub enum SaveFailedButton {
    Retry,
    Stay,
    ExitUnsaved,
}

impl Screen for SaveFailedDialog {
    type Button = SaveFailedButton;
    const IS_CONFIRMATION: bool = true;
    const IS_SAVE_FAILED_DIALOG: bool = true;

    fn build_ui(&self, game: &Game, ui: &mut UiBuilder<SaveFailedButton>) {
        let mut area = ui.draw_window(game.get_text("notice.not_saved"), WIDTH, 340.0);
        let footer = area.cut_bottom(44.0);
        ui.draw_paragraph(&mut area.cut_bottom(64.0), game.get_text("unsaved.advice"), Font::BODY);
        ui.draw_paragraph(&mut area, &self.error, Font::BODY.with_color(Color::AMBER));
        let exit_key = if matches!(self.exit, Exit::Quit | Exit::ToTitle) { "unsaved.quit" } else { "unsaved.leave" };
        let buttons = [
            (SaveFailedButton::Retry, "unsaved.retry", Color::BRASS),
            (SaveFailedButton::Stay, "unsaved.stay", Color::BRASS),
            (SaveFailedButton::ExitUnsaved, exit_key, Color::RED),
        ];
        for ((button, key, accent), rect) in buttons.into_iter().zip(footer.split_columns(3, 14.0)) {
            ui.add_accent_button(accent, button, rect, game.get_text(key), true);
        }
    }

    fn on_press(&mut self, _game: &mut Game, button: SaveFailedButton) -> SceneTransition {
        match button {
            SaveFailedButton::Retry => SceneTransition::Exit(std::mem::take(&mut self.exit)),
            SaveFailedButton::Stay => SceneTransition::Pop,
            SaveFailedButton::ExitUnsaved => SceneTransition::ExitUnsaved(std::mem::take(&mut self.exit)),
        }
    }
}
