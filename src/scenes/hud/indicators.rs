//! Indicators above the action bar: unspent points and the Footing gauge.

use super::HudButton;
use crate::content::Stat;
use crate::scenes::Game;
use crate::ui::{Action, Color, Font, Rect, Tint, UiBuilder, format_decimal, format_percent};
use glam::vec2;

/// Distinct from the status tooltip ids, which start at 0.
const FOOTING_TOOLTIP: HudButton = HudButton::Tooltip(usize::MAX - 1);

pub fn build_ui(game: &Game, ui: &mut UiBuilder<HudButton>, action_bar: Rect) {
    let (content, world) = (&game.content, &game.state().world);
    let mut center = vec2(action_bar.center().x, action_bar.y - 14.0);
    if world.compute_stat(content, &world.actors[game.local_player()], Stat::Footing) > 0.0 {
        draw_footing_gauge(game, ui, Rect::from_center(center, 250.0, 18.0));
        center.y -= 24.0;
    }
    let hero = game.hero();
    let skill_points =
        if content.get_skill_trees(hero.class).is_empty() { 0 } else { hero.count_unspent_skill_points(content) };
    let unspent = [
        (skill_points, Action::Skills, "trees.unspent"),
        (hero.count_unspent_enhancement_points(), Action::LevelUp, "level.unspent"),
    ];
    let points = unspent.into_iter().filter(|(points, ..)| *points > 0).map(|(points, action, key)| {
        (game.format_text(key, &[("points", &points), ("key", &game.get_binding_label(action))]), Color::AMBER)
    });
    let mut prompts: Vec<_> = points.collect();
    if hero.find_affordable_paste_node(content).is_some() {
        prompts.push((
            game.format_text("hud.paste_prompt", &[("key", &game.get_binding_label(Action::PasteTree))]),
            Color::PASTE,
        ));
    }
    let shaper = ui.shaper.clone();
    let fits = |font: &Font| {
        prompts.iter().map(|(text, _)| shaper.measure_width(text, *font) + 18.0).sum::<f32>() <= action_bar.w - 30.0
    };
    let font = Some(Font::SMALL).filter(fits).unwrap_or(Font::TINY).centered();
    let measure_width = |text: &str| shaper.measure_width(text, font) + 18.0;
    let mut row = Rect::from_center(center, prompts.iter().map(|(text, _)| measure_width(text)).sum(), 24.0);
    for (text, color) in &prompts {
        let rect = row.cut_left(measure_width(text));
        ui.draw_note(rect, *color, 1.0);
        ui.draw_label(rect, text, font.with_color(*color));
    }
}

fn draw_footing_gauge(game: &Game, ui: &mut UiBuilder<HudButton>, rect: Rect) {
    let (world, rules) = (&game.state().world, &game.content.rules.footing);
    let (footing, block) = (
        world.hero_states[game.local_player()].footing,
        world.compute_block_chance(&game.content, &world.actors[game.local_player()]),
    );
    ui.draw_progress_bar(
        rect,
        footing.fraction,
        if footing.is_planted { Color::from_hex(0xb0741c) } else { Color::from_hex(0x7a6848) },
    );
    for y in [rect.y, rect.bottom() - 4.0] {
        ui.fill_rect(
            Rect::new(rect.x + rect.w * rules.planted_threshold.clamp(0.0, 1.0) - 1.0, y, 2.0, 4.0),
            Color::WHITE,
        );
    }
    ui.draw_image(
        game.get_image("footing"),
        Rect::from_center(vec2(rect.x - 14.0, rect.center().y), 24.0, 24.0),
        Tint::Normal,
    );
    // One label on each side of the threshold mark.
    let font = Font::TINY.bold().centered().outlined().with_color(Color::WHITE);
    let [footing_text, block_text] =
        [footing.fraction, block].map(|fraction| format_percent((fraction * 100.0).round() / 100.0));
    for (key, half) in ["footing.gauge", "footing.block"].into_iter().zip(rect.split_columns(2, 4.0)) {
        ui.draw_label(half, &game.format_text(key, &[("footing", &footing_text), ("block", &block_text)]), font);
    }
    if ui.add_widget(FOOTING_TOOLTIP, rect, true).highlighted {
        let description = game.format_text(
            "footing.about",
            &[
                ("grace", &format_decimal(rules.grace_period.as_seconds())),
                ("block", &format_percent(rules.block_chance)),
                ("planted", &format_percent(rules.planted_threshold)),
                ("blocked", &format_percent(game.content.rules.combat.block_reduction)),
            ],
        );
        ui.show_tooltip(
            rect,
            &[(game.get_text("footing.title").to_owned(), Font::HEADING), (description, Font::SMALL)],
        );
    }
}
