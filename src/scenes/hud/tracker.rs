//! The level name and the quest tracker.

use super::{Hud, HudButton, MapMode, minimap};
use crate::content::{LevelKind, QuestState};
use crate::scenes::Game;
use crate::scenes::menus::journal;
use crate::sim::Guidance;
use crate::ui::{Action, Color, Font, Paragraph, Rect, UiBuilder, format_grouped};

pub const TRACKER_TITLE_FONT: Font = Font { advance: 9.0, ..Font::HEADING };
const PADDING: f32 = 10.0;
const MAX_HEIGHT: f32 = 330.0;

pub fn draw_level_name(game: &Game, ui: &mut UiBuilder<HudButton>) {
    let (content, world) = (&game.content, &game.state().world);
    let (level_def, mut corner) = (&content.levels[world.level_id], Rect::new(12.0, 8.0, 300.0, 40.0));
    ui.draw_label(corner.cut_top(24.0), &level_def.name, Font { advance: 10.0, ..Font::HEADING }.outlined());
    if level_def.kind != LevelKind::Town {
        let key = match (world.wave, world.tier) {
            (Some(_), _) => "wave.level",
            (None, 1) => "hud.area_level",
            (None, _) => "hud.tier_level",
        };
        let level = game.format_text(key, &[("tier", &world.tier), ("level", &world.level)]);
        ui.draw_label(corner, &level, Font::TINY.outlined().with_color(Color::TEXT));
    }
}

/// The tracker hangs below the minimap, or takes its corner.
pub fn draw_objectives(hud: &Hud, game: &Game, ui: &mut UiBuilder<HudButton>) {
    let (lines, size) = (describe_objective(hud, game), minimap::COLLAPSED_SIZE);
    let text_height = ui.measure_paragraphs(&lines, size.x - 2.0 * PADDING).min(MAX_HEIGHT);
    if !lines.is_empty() {
        let y = if hud.map_mode == MapMode::Corner { size.y + 18.0 } else { 8.0 };
        let panel = Rect::new(ui.screen.w - size.x - 8.0, y, size.x, text_height + 12.0);
        ui.draw_box(panel.inset_xy(-2.0, 0.0));
        ui.draw_paragraphs(&mut panel.inset_xy(PADDING, 6.0).translate(0.0, 1.0), &lines);
    }
}

fn describe_objective(hud: &Hud, game: &Game) -> Vec<Paragraph> {
    if let Some(run) = &game.state().run {
        return crate::scenes::catacombs::hud::describe_objective(game, run);
    }
    let (content, state, font) = (&game.content, game.session.state(), Font::TINY);
    let (mut lines, objective_font) = (Vec::new(), font.with_color(Color::WHITE));
    if let Some((wave, remaining)) = state.world.wave.zip(state.world.count_remaining_in_wave()) {
        let title = game.format_text("wave.title", &[("wave", &state.world.tier)]);
        lines.push((title, TRACKER_TITLE_FONT));
        let wave_text = match (wave.start_tick - state.world.now).as_seconds().ceil() {
            0.0 => game.format_text("wave.left", &[("left", &format_grouped(remaining.into()))]),
            seconds => {
                game.format_text("wave.coming", &[("size", &format_grouped(wave.size.into())), ("seconds", &seconds)])
            }
        };
        lines.push((format!("▸ {wave_text}"), objective_font));
        lines.push((
            game.format_text("wave.best", &[("wave", &state.get_highest_cleared_tier(content, state.world.level_id))]),
            font,
        ));
    } else if let Some(kills) = state.count_kills_to_open_portal(content)
        && state.world.script.quest.is_none()
    {
        let key = if kills > 0 { "hud.kills_to_open" } else { "hud.find_boss" };
        lines.push((format!("▸ {}", game.format_text(key, &[("kills", &kills)])), objective_font));
    } else if content.levels[state.world.level_id].kind == LevelKind::Arena && state.world.script.quest.is_none() {
        let boss = state.world.find_boss(content).and_then(|boss| boss.creature).map(|id| &content.creatures[id].name);
        lines.extend(
            boss.map(|boss| (format!("▸ {}", game.format_text("hud.beat_boss", &[("boss", boss)])), objective_font)),
        );
    } else if let Some(quest) = state.story.get_current_quest(content) {
        lines.push((content.quests[quest].name.clone(), TRACKER_TITLE_FONT));
        match state.story.get_quest_state(content, quest) {
            QuestState::Active => lines.extend(journal::format_objectives(game, quest, font)),
            _ => lines.push((format!("▸ {}", journal::format_quest_status(game, quest)), objective_font)),
        }
    } else if state.is_in_town(content) {
        lines.push((format!("▸ {}", game.get_text("hud.try_dungeons")), objective_font));
    }
    if hud.guidance == Some(Guidance::ReturnToTown) {
        lines.push((
            game.format_text("hud.go_home", &[("key", &game.get_binding_label(Action::TownPortal))]),
            font.with_color(Color::EXPERIENCE),
        ));
    }
    lines
}
