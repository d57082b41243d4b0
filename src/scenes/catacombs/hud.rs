//! HUD elements for a run: party frames, combo icons, the combo banner and the combat log.

use super::combat_log::LogEntry;
use super::descriptions;
use crate::content::{PartyRole, Ticks};
use crate::scenes::Game;
use crate::scenes::hud::{HudButton, Occlusion, TRACKER_TITLE_FONT};
use crate::sim::{Party, PartyMember, RunState};
use crate::ui::{Action, Color, Font, Paragraph, Rect, Tint, UiBuilder, format_compact};
use glam::vec2;

const PARTY_FRAME_SIZE: (f32, f32) = (196.0, 42.0);
/// Offset that keeps combo tooltip ids distinct from the other `HudButton::Tooltip` ids.
const COMBO_TOOLTIP_ID_BASE: usize = 5000;
const BANNER_SECONDS: f32 = 1.8;
const LOG_SECONDS: f32 = 7.0;

/// The tracker text that replaces quest objectives during a run.
pub fn describe_objective(game: &Game, run: &RunState) -> Vec<Paragraph> {
    let (content, progress, font) = (&game.content, &run.progress, Font::TINY);
    let (theme, world) = (content.catacombs.get_theme(progress.floor), &game.state().world);
    let floor =
        game.format_text("run.floor_of", &[("floor", &progress.floor), ("depth", &content.catacombs.floor_count())]);
    let objective = match world.find_boss(content).and_then(|boss| boss.creature) {
        Some(boss) => game.format_text("run.kill_keeper", &[("name", &content.creatures[boss].name)]),
        None if world.is_explored(world.interactables[run.get_stairs_index()].position) => {
            game.get_text("run.take_stairs").to_owned()
        }
        None => game.get_text("run.find_stairs").to_owned(),
    };
    let mut lines = vec![
        (floor, TRACKER_TITLE_FONT),
        (descriptions::describe_theme_effect(game, theme), font.with_color(theme.color.into())),
    ];
    if run.result.is_none() {
        lines.push((format!("▸ {objective}"), font.with_color(Color::WHITE)));
    }
    let unspent = progress.get_total_available_points(content);
    if unspent > 0 {
        lines.push((game.format_text("run.unspent", &[("points", &unspent)]), font.with_color(Color::AMBER)));
    }
    lines
}

pub fn build_ui(game: &Game, ui: &mut UiBuilder<HudButton>, occlusion: &mut Occlusion) {
    let Some(party) = &game.state().world.party else { return };
    for member in &party.members {
        draw_revive_marker(game, ui, member);
    }
    occlusion.draw_panel(ui, |ui| draw_party_column(game, ui, party));
    occlusion.draw_fading(ui, |ui| draw_combo_banner(game, ui, party));
    occlusion.draw_fading(ui, |ui| draw_combat_log(game, ui));
}

fn draw_party_column(game: &Game, ui: &mut UiBuilder<HudButton>, party: &Party) {
    let mut column = Rect::new(8.0, 0.0, PARTY_FRAME_SIZE.0, ui.screen.h - 146.0);
    draw_combo_icons(game, ui, party, column.cut_bottom(34.0));
    for member in party.members.iter().rev() {
        column.cut_bottom(3.0);
        draw_party_frame(game, ui, member, column.cut_bottom(PARTY_FRAME_SIZE.1));
    }
    let header = column.cut_bottom(22.0);
    let key =
        game.get_binding_label(if game.controls.is_using_gamepad { Action::TownPortal } else { Action::PartyOrder });
    let keycap_width = ui.draw_keycap(header.x, header.center().y, &key);
    ui.draw_label(
        header.translate(keycap_width + 6.0, 0.0),
        game.get_text("run.order_hint"),
        Font::TINY.outlined().with_color(Color::TEXT),
    );
}

fn draw_party_frame(game: &Game, ui: &mut UiBuilder<HudButton>, member: &PartyMember, mut rect: Rect) {
    let (content, world, role_def) = (&game.content, &game.state().world, &game.content.catacombs.roles[member.role]);
    let (actor, (name, portrait)) =
        (world.actors.find(member.actor_id), descriptions::get_name_and_portrait(game, member.role));
    if ui.add_tile(HudButton::PartyMember(member.role), rect, Color::BRASS, true, false).highlighted {
        ui.show_tooltip(rect, &descriptions::describe_role_skill(game, member));
    }
    ui.draw_icon_slot(
        portrait,
        rect.cut_left(PARTY_FRAME_SIZE.1),
        if actor.is_some() { Tint::Normal } else { Tint::Gray },
    );

    let (skill_rect, is_ready) = (rect.cut_right(PARTY_FRAME_SIZE.1).inset(4.0), member.is_ready(world.now));
    ui.draw_icon_slot(
        content.skills[role_def.skill].icon,
        skill_rect,
        if member.downed.is_some() { Tint::Dark } else { Tint::Normal },
    );
    let cooldown_fraction = if world.now < member.skill_ready_tick {
        1.0 - world.now.progress_between(member.skill_used_tick, member.skill_ready_tick)
    } else {
        0.0
    };
    ui.fill_rect(
        skill_rect.inset(1.0).cut_bottom((skill_rect.h - 2.0) * cooldown_fraction),
        Color::BLACK.with_opacity(0.75),
    );
    if is_ready {
        ui.draw_border(skill_rect, 1.0, role_def.color.into());
    }

    let mut details = rect.inset_xy(5.0, 3.0);
    ui.draw_label(details.cut_top(16.0), name, Font::TINY.bold().with_color(role_def.color.into()));
    let Some(actor) = actor else {
        return ui.draw_label(details, game.get_text("run.down"), Font::TINY.with_color(Color::RED));
    };
    ui.draw_progress_bar(details.cut_top(10.0), actor.life / actor.max_life, Color::LIFE);
    for active in actor.statuses.iter().take(8) {
        ui.fill_rect(details.cut_left(11.0).inset_xy(1.0, 2.5), content.statuses[active.status].color.into());
    }
}

fn draw_revive_marker(game: &Game, ui: &mut UiBuilder<HudButton>, member: &PartyMember) {
    let Some(downed) = member.downed else { return };
    let position = game.renderer.camera.to_window(downed.position - vec2(0.0, 1.0)) / ui.pixels_per_unit;
    let (text, font) = (game.get_text("run.revive"), Font::TINY.bold().outlined().with_color(Color::WHITE));
    // Clamped to the screen, so that it indicates the direction of an off-screen member.
    let marker = Rect::from_center(position, ui.shaper.measure_width(text, font) + 8.0, 26.0)
        .clamp_to(ui.screen.inset_xy(8.0, 104.0));
    ui.fill_rect(marker, Color::BLACK.with_opacity(0.6));
    ui.draw_caption(marker.center() - vec2(0.0, 4.0), text, font);
    let fraction = downed.revive_progress.progress_between(Ticks::ZERO, game.content.catacombs.party.revive_time);
    ui.draw_progress_bar(marker.inset(2.0).cut_bottom(6.0), fraction, Color::GREEN);
}

fn draw_combo_icons(game: &Game, ui: &mut UiBuilder<HudButton>, party: &Party, mut row: Rect) {
    let (combos, now) = (&game.content.catacombs.combos, game.state().world.now);
    let width = (row.w / combos.len().max(5) as f32).floor();
    for (index, (combo, state)) in combos.iter().zip(&party.combos).enumerate() {
        let rect = row.cut_left(width).cut_left(width.min(row.h));
        let (is_possible, is_active) = (party.has_roles_for(combo), now < state.end_tick);
        ui.draw_icon_slot(combo.icon, rect, if is_possible { Tint::Normal } else { Tint::Dark });
        if is_active {
            ui.draw_border(rect, 2.0, Color::YELLOW);
        } else if now < state.ready_tick {
            let cooldown_fraction = 1.0 - now.progress_between(state.end_tick, state.ready_tick);
            ui.fill_rect(
                rect.inset(1.0).cut_bottom((rect.h - 2.0) * cooldown_fraction),
                Color::BLACK.with_opacity(0.8),
            );
        } else if is_possible {
            ui.draw_border(rect.inset(1.0), 1.0, Color::GOLD);
        }
        if ui.add_widget(HudButton::Tooltip(COMBO_TOOLTIP_ID_BASE + index), rect, true).highlighted {
            ui.show_tooltip(rect, &descriptions::describe_combo(game, combo));
        }
    }
}

/// Shows the combos that just triggered. They occur in every fight, so the banner stays in a corner.
fn draw_combo_banner(game: &Game, ui: &mut UiBuilder<HudButton>, party: &Party) {
    let (rules, now) = (&game.content.catacombs, game.state().world.now);
    let active_combos = rules.combos.iter().zip(&party.combos).filter(|(_, state)| now < state.end_tick);
    let with_age =
        active_combos.map(|(combo, state)| (combo, (rules.party.combo_duration - (state.end_tick - now)).as_seconds()));
    let recent = with_age.filter(|(_, age)| *age < BANNER_SECONDS).take(2);
    let mut column = Rect::new(ui.screen.w - 208.0, 0.0, 200.0, ui.screen.h - 140.0);
    for (combo, age) in recent {
        let (opacity, color) =
            (((BANNER_SECONDS - age) * 3.0).min(1.0), Color::from(game.content.skills[combo.vfx_skill].visuals.color));
        let mut rect = column.cut_bottom(32.0).inset_xy(0.0, 1.0).translate((age - 0.1).min(0.0) * 200.0, 0.0);
        ui.draw_note(rect, color, opacity);
        ui.fill_rect(rect.inset(3.0), color.with_opacity(0.5 - age * 2.0));
        ui.draw_image(combo.icon, rect.cut_left(30.0).inset(14.0 - 3.0 * (opacity * 4.0).ceil()), Tint::Normal);
        let font = TRACKER_TITLE_FONT.outlined().with_color(color.lerp(Color::WHITE, 0.4).with_opacity(opacity));
        ui.draw_label(rect.inset_xy(3.0, 0.0), &combo.name, font);
    }
}

fn draw_combat_log(game: &Game, ui: &mut UiBuilder<HudButton>) {
    let (content, now, font) = (&game.content, game.state().world.now, Font::TINY.outlined().right_aligned());
    let mut area = Rect::new(ui.screen.w - 316.0, (ui.screen.h - 280.0).min(300.0), 306.0, 200.0);
    for &(entry, timestamp) in &game.combat_log.entries {
        let opacity = (LOG_SECONDS - (now - timestamp).as_seconds()).min(1.0);
        let (text, color) = match entry {
            _ if opacity <= 0.0 => continue,
            LogEntry::Combo(combo) => {
                let Some(combo) = content.catacombs.combos.get(combo) else { continue };
                (format!("{}: {}", combo.name, descriptions::describe_combo_effect(game, combo)), Color::YELLOW)
            }
            LogEntry::Hits { skill, count, damage } => {
                let key = if count > 1 { "run.log_hits" } else { "run.log_hit" };
                (
                    game.format_text(
                        key,
                        &[
                            ("skill", &content.skills[skill].name),
                            ("count", &count),
                            ("damage", &format_compact(damage)),
                        ],
                    ),
                    Color::TEXT,
                )
            }
        };
        let row = area.cut_top(16.0);
        ui.fill_rect(
            { row }.cut_right(ui.shaper.measure_width(&text, font).min(row.w)).inset_xy(-4.0, 0.0),
            Color::BLACK.with_opacity(0.55 * opacity),
        );
        ui.draw_label(row, &text, font.with_color(color.with_opacity(opacity)));
    }
}

/// Sends the party order to `member` only. Called when their party frame is clicked.
pub fn order_member(game: &mut Game, member: PartyRole) {
    game.send_command(crate::sim::Command::Run(crate::sim::RunCommand::Party { member: Some(member), aim: None }));
}
