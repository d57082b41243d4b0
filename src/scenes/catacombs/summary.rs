//! The end-of-run summary screen, and the confirmation dialog for giving up a run.

use super::{descriptions, leaderboard};
use crate::content::TICKS_PER_SECOND;
use crate::scenes::scene::{SceneTransition, Screen};
use crate::scenes::screen_id::{Exit, ScreenId};
use crate::scenes::{Game, tooltips};
use crate::session::Autosaver;
use crate::sim::{Command, RunCommand, RunOutcome, RunProgress};
use crate::storage::RunMetadata;
use crate::ui::{Color, Font, FrameKind, Rect, Tint, UiBuilder, format_duration, format_grouped};

pub struct RunSummaryScreen;

fn draw_statistics(game: &Game, ui: &mut UiBuilder<()>, progress: &RunProgress, area: Rect) {
    let (state, is_daily) = (game.state(), get_metadata(game).is_some_and(|metadata| metadata.is_daily));
    let statistics = [
        ("summary.floors", format!("{} / {}", progress.cleared_floor, game.content.catacombs.floor_count())),
        ("results.time", format_duration(state.play_stats.ticks / u64::from(TICKS_PER_SECOND))),
        ("summary.level", state.players[game.local_player()].hero.level.to_string()),
        ("results.kills", format_grouped(state.play_stats.kills)),
        ("summary.secrets", progress.secrets_found.to_string()),
        if is_daily {
            ("summary.daily", leaderboard::format_daily_seed(state.seed))
        } else {
            ("results.seed", state.seed.to_string())
        },
    ];
    for ((key, value), mut row) in statistics.into_iter().zip(area.iter_rows(32.0, 0.0)) {
        ui.fill_rect(row.cut_bottom(1.0), Color::BORDER.with_opacity(0.4));
        ui.draw_label(row, game.get_text(key), Font::SMALL.with_color(Color::DIM));
        ui.draw_label(row, &value, Font::BODY.bold().right_aligned());
    }
}

fn draw_party(game: &Game, ui: &mut UiBuilder<()>, progress: &RunProgress, mut area: Rect) {
    let rules = &game.content.catacombs;
    for (role, mut row) in progress.iter_members().zip(area.cut_left(270.0).iter_rows(44.0, 4.0)) {
        let (name, portrait) = descriptions::get_name_and_portrait(game, role);
        ui.draw_icon_slot(portrait, row.cut_left(52.0).cut_left(44.0), Tint::Normal);
        ui.draw_label(row.cut_top(24.0), name, Font::SMALL.bold().with_color(rules.roles[role].color.into()));
        ui.draw_label(
            row,
            progress.get_branch(&game.content, role).map_or(&rules.roles[role].name, |(branch, _)| &branch.name),
            Font::TINY,
        );
    }
    for (combo, mut row) in rules.combos.iter().take(5).zip(area.iter_rows(34.0, 4.0)) {
        let count = progress.combos.get(&combo.id).copied().unwrap_or(0);
        ui.draw_icon_slot(
            combo.icon,
            row.cut_left(42.0).cut_left(34.0),
            if count > 0 { Tint::Normal } else { Tint::Dark },
        );
        ui.draw_label(row, &combo.name, Font::SMALL);
        ui.draw_label(row, &count.to_string(), Font::BODY.bold().right_aligned());
    }
}

impl Screen for RunSummaryScreen {
    type Button = ();

    fn build_ui(&self, game: &Game, ui: &mut UiBuilder<()>) {
        let Some((progress, ending)) = game.state().run.as_ref().and_then(|run| Some((&run.progress, run.result?)))
        else {
            return;
        };
        let (content, key) = (&game.content, tooltips::get_variant_key("summary", ending.outcome));
        let mut area = ui.draw_framed_window(FrameKind::Ledger, game.get_text(&key), 960.0, 560.0);
        let (mut header, mut footer) = (area.cut_top(124.0).cut_top(108.0), area.cut_bottom(46.0));
        let killer = ending.killer.map(|id| &content.creatures[id]);
        let image =
            killer.map_or(content.classes[game.hero().class].portrait, |killer| killer.portrait.or(killer.sprite_path));
        ui.draw_icon_slot(image, header.cut_left(126.0).cut_left(108.0), Tint::Normal);
        let (name, level_name) = (
            killer.map_or(game.get_text("death.nobody"), |killer| &killer.name),
            &content.levels[game.state().world.level_id].name,
        );
        let ending_text = game.format_text(
            &format!("{key}_line"),
            &[("killer", &name), ("floor", &progress.floor), ("place", level_name)],
        );
        let mut lines = vec![(
            ending_text,
            Font::BODY.with_color(if ending.outcome == RunOutcome::Won { Color::AMBER } else { Color::TEXT }),
        )];
        if let Some(rank) = game.session.autosaver().and_then(Autosaver::get_run_rank) {
            lines.push((
                game.format_text("summary.rank", &[("rank", &(rank + 1))]),
                Font::BODY.with_color(Color::GREEN),
            ));
        }
        ui.draw_paragraphs(&mut header, &lines);

        let mut body = area.cut_top(204.0);
        draw_statistics(game, ui, progress, body.cut_left(350.0).cut_left(320.0));
        draw_party(game, ui, progress, body);
        let mut boon_row = area.cut_top(44.0);
        for boon in progress.iter_taken_boons(content).take(22) {
            ui.draw_icon_slot(boon.icon, boon_row.cut_left(40.0).centered(36.0, 36.0), Tint::Normal);
        }

        let exit_key = if game.campaign_session.is_some() { "death.return" } else { "summary.to_title" };
        ui.add_accent_button(Color::AMBER, (), footer.cut_right(260.0), game.get_text(exit_key), true);
        let (scrap, paste) = progress.compute_reward(content);
        let is_paid = get_metadata(game).is_some_and(|metadata| metadata.recipient.is_some());
        let reward_text = game.format_text(
            if is_paid { "summary.pay" } else { "lobby.unpaid" },
            &[("scrap", &format_grouped(scrap)), ("paste", &format_grouped(paste))],
        );
        ui.draw_label(footer, &reward_text, Font::SMALL.with_color(if is_paid { Color::AMBER } else { Color::DIM }));
    }

    fn on_press(&mut self, _game: &mut Game, (): ()) -> SceneTransition {
        SceneTransition::Exit(Exit::FromRun)
    }

    fn on_back(&mut self, _game: &mut Game) -> SceneTransition {
        SceneTransition::Exit(Exit::FromRun)
    }
}

fn get_metadata(game: &Game) -> Option<&RunMetadata> {
    game.session.autosaver()?.get_run_metadata()
}

pub struct GiveUpDialog;

impl Screen for GiveUpDialog {
    /// `true` confirms and `false` cancels.
    type Button = bool;
    const IS_CONFIRMATION: bool = true;

    fn build_ui(&self, game: &Game, ui: &mut UiBuilder<bool>) {
        let mut area = ui.draw_window(game.get_text("run.give_up"), 620.0, 240.0);
        let mut footer = area.cut_bottom(44.0);
        ui.add_button(false, footer.cut_left(200.0), game.get_text("run.not_yet"));
        ui.add_accent_button(Color::RED, true, footer.cut_right(200.0), game.get_text("run.end_it"), true);
        ui.draw_paragraph(&mut area, game.get_text("run.give_up_about"), Font::BODY);
    }

    fn on_press(&mut self, game: &mut Game, is_confirmed: bool) -> SceneTransition {
        if !is_confirmed {
            return SceneTransition::Pop;
        }
        // From the lobby, the run to give up is the suspended one.
        if game.state().run.is_none() {
            let result = game.storage.load_suspended_run(&game.content);
            let Some(run) = game.report_error(result).flatten() else { return SceneTransition::Pop };
            let session = game.resume_run(run).session;
            super::enter_run(game, session);
        }
        game.send_command(Command::Run(RunCommand::GiveUp));
        SceneTransition::ReplaceAll(ScreenId::RunSummary)
    }
}
