//! The life bar at the top of the screen, for the boss or for the enemy under the pointer.

use super::{GAUGE_FONT, HudButton, elites, minimap};
use crate::content::CreatureDef;
use crate::render::Target;
use crate::scenes::Game;
use crate::sim::Actor;
use crate::ui::{Color, Font, Paint, Rect, Skin, Tint, UiBuilder};
use glam::vec2;

const MAX_BOSS_BAR_WIDTH: f32 = 500.0;
const ENEMY_BAR_WIDTH: f32 = 280.0;
const MAX_STATUS_ICONS: usize = 10;

pub fn build_ui(game: &Game, ui: &mut UiBuilder<HudButton>) {
    let (content, world) = (&game.content, &game.state().world);
    let hovered = match game.renderer.hovered_target {
        Some(Target::Enemy(actor_id)) => world.actors.find(actor_id),
        _ => None,
    };
    let Some(actor) = world.find_active_boss(content).or(hovered) else { return };
    let Some(creature) = actor.creature.map(|id| &content.creatures[id]) else { return };
    let free_width = ui.screen.w - 2.0 * minimap::COLLAPSED_SIZE.x - 40.0;
    let mut area = Rect::from_center(vec2(ui.screen.center().x, 54.0), free_width, 100.0);
    let (name, color) = match elites::format_name(game, actor) {
        Some(name) if name.contains(&creature.name) => (name, Color::GOLD),
        Some(name) => (format!("{name} · {}", creature.name), Color::GOLD),
        None => (creature.name.clone(), if creature.is_boss() { Color::GOLD } else { Color::TEXT }),
    };
    let font = if creature.is_boss() { Font::HEADING } else { Font::BUTTON };
    ui.draw_label(area.cut_top(24.0), &name, font.centered().outlined().with_color(color));
    if creature.is_boss() {
        draw_boss_bar(game, ui, actor, creature, area.cut_top(30.0));
    } else {
        draw_life_bar(game, ui, actor, area.cut_top(14.0).centered(ENEMY_BAR_WIDTH, 10.0));
        // Leave the space below for the countdown timer.
        if world.get_countdown(content).is_some() {
            return;
        }
    }
    area.cut_top(2.0);
    draw_modifiers(game, ui, actor, &mut area);
    let count = actor.statuses.len().min(MAX_STATUS_ICONS);
    let row = area.cut_top(28.0).centered(count as f32 * 30.0 - 2.0, 28.0);
    for (active, rect) in actor.statuses.iter().zip(row.split_columns(count, 2.0)) {
        ui.draw_icon_slot(content.statuses[active.status].icon, rect, Tint::Normal);
    }
}

fn is_warded(game: &Game, actor: &Actor) -> bool {
    game.state().world.script.ward_links.iter().any(|[_, warded]| *warded == actor.actor_id)
}

fn draw_life_bar(game: &Game, ui: &mut UiBuilder<HudButton>, actor: &Actor, bar: Rect) {
    let color = if is_warded(game, actor) { Color::DIM } else { Color::LIFE };
    ui.draw_progress_bar(bar, actor.life / actor.max_life, color);
}

fn draw_boss_bar(game: &Game, ui: &mut UiBuilder<HudButton>, boss: &Actor, creature: &CreatureDef, area: Rect) {
    let plaque = area.centered(area.w.min(MAX_BOSS_BAR_WIDTH), area.h);
    ui.draw_wings(plaque, area.w);
    ui.draw_skin(Skin::Plaque, plaque, Paint { face: Color::WELL, ..Paint::BRASS });
    let bar = plaque.inset_xy(13.0, 6.0);
    draw_life_bar(game, ui, boss, bar);
    for phase in creature.phases.iter().skip(1) {
        let x = bar.x + bar.w * phase.life_threshold.clamp(0.0, 1.0);
        ui.fill_rect(Rect::new(x - 1.0, bar.y, 2.0, bar.h), Color::BLACK);
        ui.draw_arrow(vec2(x, bar.y + 5.0), glam::Vec2::Y, 9.0, Color::GOLD);
    }
    if is_warded(game, boss)
        && let Some(ward) = creature.ward
    {
        let text = game.format_text("hud.warded", &[("by", &game.content.creatures[ward.source].name)]);
        ui.draw_label(bar, &text, GAUGE_FONT);
    }
}

/// Draws each modifier's icon and name in one row, which teaches the icons of the nameplates.
fn draw_modifiers(game: &Game, ui: &mut UiBuilder<HudButton>, actor: &Actor, area: &mut Rect) {
    const ICON_SIZE: f32 = 20.0;
    let font = Font::TINY.outlined().with_color(Color::AMBER);
    let modifiers: Vec<_> = elites::iter_modifiers(game, actor)
        .map(|modifier| (modifier, ui.shaper.measure_width(&modifier.name, font) + 14.0))
        .collect();
    if modifiers.is_empty() {
        return;
    }
    let width = modifiers.iter().map(|(_, width)| width + ICON_SIZE).sum();
    let mut row = area.cut_top(ICON_SIZE + 2.0).centered(width, ICON_SIZE);
    for (modifier, width) in modifiers {
        elites::draw_modifier_icon(game, ui, modifier, row.cut_left(ICON_SIZE));
        ui.draw_label(row.cut_left(width).translate(3.0, 0.0), &modifier.name, font);
    }
}
