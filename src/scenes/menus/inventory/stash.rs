//! The stash pane, drawn as a wall of safe-deposit boxes.

use super::slots::{self, COLUMN_COUNT, PAGE_CONTROLS_WIDTH, SLOT_PITCH};
use super::{Button, InventoryScreen};
use crate::scenes::Game;
use crate::scenes::menus::adaptive::ArtRect;
use crate::sim::{Hero, InventorySlot};
use crate::ui::{Color, Font, UiBuilder};
use glam::vec2;

pub const STASH_PAGE_SIZE: usize = COLUMN_COUNT * 7;
const DOOR_NUMBER_COLOR: Color = Color::from_hex(0xb09868);

/// The number of stash slots, including overflow slots filled by rewards.
pub fn get_stash_size(game: &Game) -> usize {
    let last = game.hero().inventory.iter().last().map(|(slot, _)| slot);
    let filled = if let Some(InventorySlot::Stash(index)) = last { usize::from(index) + 1 } else { 0 };
    filled.max(game.content.loot.stash_size.into())
}

impl InventoryScreen {
    pub(super) fn draw_stash(&self, game: &Game, ui: &mut UiBuilder<Button>, pane: ArtRect, preview_hero: &Hero) {
        let (inventory, size) = (&game.hero().inventory, get_stash_size(game));
        let count = inventory.iter().filter(|(slot, _)| slot.is_in_stash()).count();
        pane.draw_background(game, ui, "vault_wall");
        let title = game.format_text("stash.count", &[("count", &count), ("size", &size)]);
        let title_font = pane.scale.select(Font::HEADING, Font::BODY.bold()).centered().with_color(Color::AMBER);
        ui.draw_label(pane.get_region(80.0, 17.0, 144.0, 22.0), &title, title_font);
        let indices = self.panel_page.get_visible_range(size, STASH_PAGE_SIZE);
        for (index, cell) in indices.zip(slots::iter_cells(pane, vec2(8.0, 60.0), SLOT_PITCH)) {
            let slot = InventorySlot::Stash(index as u16);
            let widget = self.add_slot(game, ui, slot, cell, preview_hero);
            // An empty box has its door closed until it is highlighted.
            if inventory.get(slot).is_none() && !widget.highlighted && !widget.focused {
                cell.draw_background(game, ui, "deposit_door");
                let font = Font::TINY.centered().with_color(DOOR_NUMBER_COLOR);
                ui.draw_label(cell.get_region(4.5, 5.5, 29.0, 13.0), &(index + 1).to_string(), font);
            }
        }
        let mut footer = pane.get_region(10.0, 321.0, 284.0, 28.0);
        ui.add_button(Button::SortStash, footer.cut_left(pane.scale.apply(130.0)), game.get_text("stash.sort"));
        let page_controls = footer.cut_right(pane.scale.apply(PAGE_CONTROLS_WIDTH));
        ui.add_page_controls(page_controls, self.panel_page, size, STASH_PAGE_SIZE, Button::TurnPanelPage);
    }
}
