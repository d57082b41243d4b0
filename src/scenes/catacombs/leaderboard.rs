//! The leaderboard of best runs, and replay playback.

use super::enter_run;
use crate::content::TICKS_PER_SECOND;
use crate::scenes::scene::{SceneTransition, Screen};
use crate::scenes::screen_id::{Exit, ScreenId};
use crate::scenes::{Game, tooltips};
use crate::session::Session;
use crate::storage::{Playback, Recording, RunResult};
use crate::ui::{Color, Font, FrameKind, Paginator, Rect, Tint, UiBuilder, format_duration, format_grouped};
use anyhow::{Context, Result};

const ROWS_PER_PAGE: usize = 10;
const COLUMN_WIDTHS: [f32; 7] = [46.0, 190.0, 210.0, 90.0, 70.0, 110.0, 160.0];
const COLUMN_HEADER_KEYS: [&str; 7] =
    ["results.rank", "results.hero", "results.depth", "results.time", "results.kills", "results.party", "results.seed"];

pub struct LeaderboardScreen {
    best_runs: Vec<RunResult>,
    paginator: Paginator,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Button {
    WatchReplay(usize),
    TurnPage(i32),
    Back,
}

/// Formats a daily `seed` (`YYYYMMDD`) as an ISO date.
pub fn format_daily_seed(seed: u64) -> String {
    format!("{}-{:02}-{:02}", seed / 10_000, seed / 100 % 100, seed % 100)
}

impl LeaderboardScreen {
    pub fn new(best_runs: Vec<RunResult>) -> Self {
        Self { best_runs, paginator: Paginator::default() }
    }

    fn draw_row(&self, game: &Game, ui: &mut UiBuilder<Button>, index: usize, rect: Rect) {
        let (result, has_replay) = (&self.best_runs[index], self.best_runs[index].replay.is_some());
        ui.add_ledger_row(Button::WatchReplay(index), rect, has_replay, false);
        let (class, mut row) = (game.content.classes.get_by_name(&result.class), rect.inset_xy(10.0, 0.0));
        let name = class.map_or(&result.class, |class| &class.name);
        let cells = [
            (index + 1).to_string(),
            game.format_text("hero.level_class", &[("level", &result.level), ("class", name)]),
            game.format_text(
                &tooltips::get_variant_key("results", result.fate),
                &[("floor", &result.cleared.saturating_add(1))],
            ),
            format_duration(result.ticks / u64::from(TICKS_PER_SECOND)),
            format_grouped(result.kills),
            String::new(),
            if result.is_daily {
                game.format_text("results.daily", &[("day", &format_daily_seed(result.seed))])
            } else {
                result.seed.to_string()
            },
        ];
        let font =
            Font::SMALL.with_color(if result.fate == crate::sim::RunOutcome::Won { Color::AMBER } else { Color::TEXT });
        for (text, width) in cells.iter().zip(COLUMN_WIDTHS) {
            let mut cell = row.cut_left(width).cut_left(width - 6.0);
            ui.draw_label(cell, text, font);
            if text.is_empty() {
                for &role in result.hirelings.iter().take(3) {
                    let portrait = super::descriptions::get_hireling_def(game, role).portrait;
                    ui.draw_image(portrait, cell.cut_left(28.0).centered(26.0, 26.0), Tint::Normal);
                }
            }
        }
        let (key, color) = if has_replay { ("results.watch", Color::GREEN) } else { ("results.no_replay", Color::DIM) };
        ui.draw_label(row, game.get_text(key), Font::SMALL.bold().right_aligned().with_color(color));
    }
}

fn start_replay(game: &mut Game, replay_id: u32) -> Result<SceneTransition> {
    let path = game.storage.get_replay_path(replay_id);
    let recording = Recording::read(&path)?;
    let run_state = recording.create_initial_state(&game.content).with_context(|| path.display().to_string())?;
    enter_run(game, Session::new(run_state));
    Ok(SceneTransition::ReplaceAll(ScreenId::Spectator(Box::new(Playback::new(recording)), Exit::FromRun)))
}

impl Screen for LeaderboardScreen {
    type Button = Button;

    fn build_ui(&self, game: &Game, ui: &mut UiBuilder<Button>) {
        let mut area = ui.draw_framed_window(FrameKind::Ledger, game.get_text("results.title"), 1040.0, 620.0);
        let (mut footer, mut header) = (area.cut_bottom(42.0), area.cut_top(26.0).inset_xy(10.0, 0.0));
        if self.best_runs.is_empty() {
            ui.draw_label(area, game.get_text("results.none"), Font::BODY.centered().with_color(Color::DIM));
        } else {
            for (key, width) in COLUMN_HEADER_KEYS.into_iter().zip(COLUMN_WIDTHS) {
                ui.draw_label(header.cut_left(width), game.get_text(key), Font::TINY.bold().with_color(Color::RED_INK));
            }
        }
        for (index, rect) in
            self.paginator.get_visible_range(self.best_runs.len(), ROWS_PER_PAGE).zip(area.iter_rows(40.0, 5.0))
        {
            self.draw_row(game, ui, index, rect);
        }
        ui.add_page_controls(
            footer.cut_right(180.0),
            self.paginator,
            self.best_runs.len(),
            ROWS_PER_PAGE,
            Button::TurnPage,
        );
        ui.add_button(Button::Back, footer.cut_left(120.0), game.get_text("button.back"));
    }

    fn on_press(&mut self, game: &mut Game, button: Button) -> SceneTransition {
        match button {
            Button::WatchReplay(index) => self.best_runs[index].replay.map_or(SceneTransition::Stay, |replay_id| {
                start_replay(game, replay_id)
                    .unwrap_or_else(|error| SceneTransition::Push(ScreenId::for_error("results.unwatchable", &error)))
            }),
            Button::TurnPage(delta) => {
                self.paginator.turn_page(delta, self.best_runs.len(), ROWS_PER_PAGE);
                SceneTransition::Stay
            }
            Button::Back => SceneTransition::Pop,
        }
    }
}
