//! The equipment pane: the hero in a niche, between the equipment slots, above the damage of each hotbar skill.

use super::{Button, InventoryScreen};
use crate::content::GearSlot;
use crate::scenes::menus::adaptive::ArtRect;
use crate::scenes::{Game, tooltips};
use crate::sim::{Hero, InventorySlot};
use crate::ui::{Color, DrawCommand, Font, Rect, Tint, UiBuilder};
use glam::vec2;

/// The column and row of each equipment slot.
const SLOT_POSITIONS: [(f32, f32); GearSlot::EQUIPMENT_SLOTS.len()] =
    [(0., 2.), (2., 2.), (0., 0.), (0., 1.), (0., 3.), (1., 4.), (2., 0.), (2., 1.), (2., 3.)];
/// These lengths are in art pixels.
const SLOT_SIZE: f32 = 40.0;
const SLOT_ROW_PITCH: f32 = 44.0;
const FIGURE_HEIGHT: f32 = 120.0;

fn draw_skill_damage(game: &Game, ui: &mut UiBuilder<Button>, area: Rect, font: Font) {
    let stats = game.state().world.get_hero_stat_block(game.local_player());
    let damage_ranges = game.hero().hotbar.iter().flatten().filter_map(|&id| {
        Some((&game.content.skills[id].name, tooltips::format_range(stats.compute_damage_range(&game.content, id)?)))
    });
    let rows = area.iter_rows((area.h / crate::sim::HOTBAR_SLOTS as f32).floor(), 0.0);
    for ((name, damage), mut row) in damage_ranges.zip(rows) {
        let damage_font = font.bold().right_aligned();
        ui.draw_label(row.cut_right(ui.shaper.measure_width(&damage, damage_font) + 6.0), &damage, damage_font);
        ui.draw_label(row, name, font.with_color(Color::DIM));
    }
}

impl InventoryScreen {
    pub(super) fn draw_equipment(&self, game: &Game, ui: &mut UiBuilder<Button>, pane: ArtRect, preview_hero: &Hero) {
        let (hero, scale, width) = (game.hero(), pane.scale, pane.get_size().x);
        let class = &game.content.classes[hero.class];
        ui.draw_box(pane.rect);
        let title = game.format_text("hero.level_class", &[("level", &hero.level), ("class", &class.name)]);
        ui.draw_label(pane.get_region(8.0, 4.0, width - 16.0, 24.0), &title, Font::HEADING.centered());
        let niche = pane.crop(vec2(width / 2.0 - 66.0, 28.0), vec2(132.0, 190.0));
        niche.draw_background(game, ui, "niche");
        if let Some(id) = class.full_body_image.or(class.base_sprite) {
            ui.commands.push(DrawCommand::Sprite {
                id,
                animation: "idle",
                elapsed_ms: (ui.age * 1000.0) as u32,
                origin: niche.get_region(66.0, 170.0, 0.0, 0.0).top_left(),
                height: scale.apply(FIGURE_HEIGHT),
                tint: Tint::Normal,
            });
        }
        let column_pitch = ((width - SLOT_SIZE) / 2.0 - 7.0).min(92.0);
        for (slot, (column, row)) in InventorySlot::iter_equipment().zip(SLOT_POSITIONS) {
            let x = (width - SLOT_SIZE) / 2.0 + (column - 1.0) * column_pitch;
            let rect = pane.get_region(x, 34.0 + row * SLOT_ROW_PITCH, SLOT_SIZE, SLOT_SIZE);
            self.add_slot(game, ui, slot, ArtRect { rect, scale }, preview_hero);
        }
        let font = scale.select(Font::SMALL, scale.get_font());
        draw_skill_damage(game, ui, pane.get_region(10.0, 256.0, width - 20.0, 96.0), font);
    }
}
