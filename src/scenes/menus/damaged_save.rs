//! Dialog for a corrupt or edited save: load its backup, or the save itself if it is still valid.

use crate::scenes::scene::{SceneTransition, Screen};
use crate::scenes::{Game, persistence};
use crate::storage::{SaveSlot, SaveSummary};
use crate::ui::{Color, Font, UiBuilder, format_duration};

pub struct DamagedSaveDialog(pub SaveSlot);

#[derive(Clone, Copy, PartialEq)]
pub enum Button {
    LoadBackup,
    LoadAnyway,
    Cancel,
}

fn format_summary(game: &Game, summary: &SaveSummary) -> String {
    let class = &game.content.classes[summary.class].name;
    let hero = game.format_text("hero.level_class", &[("level", &summary.level), ("class", class)]);
    let played = game.format_text("save.played", &[("time", &format_duration(summary.seconds_played))]);
    format!("{hero}, {played}, {}", summary.saved_at)
}

impl Screen for DamagedSaveDialog {
    type Button = Button;
    const HIDES_BELOW: bool = false;

    fn build_ui(&self, game: &Game, ui: &mut UiBuilder<Button>) {
        let SaveSlot { file, summary, backup, .. } = &self.0;
        let title = if summary.is_ok() { "damaged.title_altered" } else { "notice.not_loaded" };
        let mut area = ui.draw_window(game.get_text(title), 820.0, 380.0);
        let footer = area.cut_bottom(44.0);
        ui.draw_label(area.cut_bottom(40.0), game.get_text("damaged.kept"), Font::TINY);
        let mut backup_area = area.cut_bottom(66.0);
        let cause = summary.as_ref().map_or_else(String::clone, |summary| {
            game.format_text("damaged.altered", &[("file", file), ("hero", &format_summary(game, summary))])
        });
        ui.draw_paragraph(&mut area, &cause, Font::BODY.with_color(Color::AMBER));
        ui.draw_box(backup_area);
        backup_area = backup_area.inset_xy(14.0, 8.0);
        ui.draw_label(
            backup_area.cut_top(24.0),
            game.get_text("damaged.backup"),
            Font::BODY.bold().with_color(Color::GREEN),
        );
        let backup_text = backup
            .as_ref()
            .map_or_else(|| game.get_text("damaged.no_backup").to_owned(), |old| format_summary(game, old));
        ui.draw_label(backup_area, &backup_text, Font::BODY);
        let buttons = [
            (Button::LoadBackup, "damaged.load_backup", Color::BRASS, backup.is_some()),
            (Button::LoadAnyway, "damaged.load_anyway", Color::AMBER, summary.is_ok()),
            (Button::Cancel, "button.cancel", Color::BRASS, true),
        ];
        for ((button, key, accent, enabled), rect) in buttons.into_iter().zip(footer.split_columns(3, 14.0)) {
            ui.add_accent_button(accent, button, rect, game.get_text(key), enabled);
        }
    }

    fn on_press(&mut self, game: &mut Game, button: Button) -> SceneTransition {
        let file = match button {
            Button::LoadBackup => format!("{}.bak", self.0.file),
            Button::LoadAnyway => self.0.file.clone(),
            Button::Cancel => return SceneTransition::Pop,
        };
        persistence::to_load_transition(game.load_file(&file, false))
    }
}
