//! The bag pane: the grid of gear, its buttons, the supplies and the currencies.

use super::slots::{self, COLUMN_COUNT, GRID_WIDTH, PAGE_CONTROLS_WIDTH, SLOT_PITCH};
use super::{Button, InventoryScreen, gear_tooltip, layout::PANE_SIZE};
use crate::content::{Id, Item, Rarity};
use crate::scenes::menus::adaptive::{ArtRect, draw_centered_paragraph};
use crate::scenes::{Game, tooltips};
use crate::sim::{Hero, InventorySlot};
use crate::ui::{Action, Color, Font, Tint, UiBuilder, format_compact, format_grouped};
use glam::vec2;

const ROW_COUNT: usize = 5;
pub const BAG_PAGE_SIZE: usize = COLUMN_COUNT * ROW_COUNT;
/// These lengths are in art pixels.
const MARGIN: f32 = (PANE_SIZE.x - GRID_WIDTH) / 2.0;
const HEADER_HEIGHT: f32 = 24.0;
const GRID_SECTION_HEIGHT: f32 = HEADER_HEIGHT + ROW_COUNT as f32 * SLOT_PITCH;
const BUTTON_HEIGHT: f32 = 28.0;

pub fn list_supplies(game: &Game) -> Vec<(Id<Item>, u32)> {
    let bag = game.hero().item_counts.iter().filter(|(_, count)| **count > 0);
    bag.filter_map(|(name, &count)| Some((game.content.items.find_id(name)?, count))).collect()
}

fn draw_currencies(game: &Game, ui: &mut UiBuilder<Button>, area: ArtRect) {
    let currencies = [("scrap", "inventory.scrap", game.hero().scrap), ("paste", "inventory.paste", game.hero().paste)];
    for ((image, key, amount), mut cell) in currencies.into_iter().zip(area.rect.split_columns(2, 0.0)) {
        let icon_rect = area.scale.center_icon(cell.cut_left(area.scale.apply(SLOT_PITCH)));
        ui.draw_image(game.get_image(image), icon_rect, Tint::Normal);
        let text = game.format_text(key, &[("amount", &format_grouped(amount))]);
        draw_centered_paragraph(ui, cell, &text, area.scale.get_font().with_color(Color::AMBER));
    }
}

impl InventoryScreen {
    /// The buttons and supplies are below the grid, or beside it if `pane` is wide enough.
    pub(super) fn draw_bag(&self, game: &Game, ui: &mut UiBuilder<Button>, pane: ArtRect, preview_hero: &Hero) {
        ui.draw_box(pane.rect);
        let size = pane.get_size();
        self.draw_grid(game, ui, pane.crop(vec2(MARGIN, 5.0), vec2(GRID_WIDTH, GRID_SECTION_HEIGHT)), preview_hero);
        let top = 5.0 + if size.x >= 2.0 * PANE_SIZE.x { HEADER_HEIGHT } else { GRID_SECTION_HEIGHT + 3.0 };
        let rest = pane.crop(vec2(size.x - MARGIN - GRID_WIDTH, top), vec2(GRID_WIDTH, size.y - top - 4.0));
        self.add_bag_buttons(game, ui, rest);
        let supplies_height = HEADER_HEIGHT + SLOT_PITCH;
        self.draw_supplies(game, ui, rest.crop(vec2(0.0, BUTTON_HEIGHT + 2.0), vec2(GRID_WIDTH, supplies_height)));
        let currencies_top = BUTTON_HEIGHT + 2.0 + supplies_height;
        let currencies_size = vec2(GRID_WIDTH, rest.get_size().y - currencies_top);
        draw_currencies(game, ui, rest.crop(vec2(0.0, currencies_top), currencies_size));
    }

    fn draw_grid(&self, game: &Game, ui: &mut UiBuilder<Button>, area: ArtRect, preview_hero: &Hero) {
        let (count, size) = (game.hero().inventory.iter_bag().count(), usize::from(game.content.loot.bag_size));
        let slots = self.bag_page.get_visible_range(size, BAG_PAGE_SIZE).map(|index| InventorySlot::Bag(index as u16));
        for (slot, cell) in slots.zip(slots::iter_cells(area, vec2(0.0, HEADER_HEIGHT), SLOT_PITCH)) {
            self.add_slot(game, ui, slot, cell, preview_hero);
        }
        let mut header = area.get_region(2.0, 0.0, GRID_WIDTH - 3.0, HEADER_HEIGHT - 1.0);
        let page_controls = header.cut_right(area.scale.apply(PAGE_CONTROLS_WIDTH));
        ui.add_page_controls(page_controls, self.bag_page, size, BAG_PAGE_SIZE, Button::TurnBagPage);
        let title = game.format_text("inventory.bag", &[("count", &count), ("size", &size)]);
        let color = if count < size { Color::GOLD } else { Color::RED };
        ui.draw_label(header, &title, Font::BODY.bold().with_color(color));
    }

    fn add_bag_buttons(&self, game: &Game, ui: &mut UiBuilder<Button>, area: ArtRect) {
        let [sort, filter, drop] =
            [(1.0, 74.0), (77.0, 148.0), (227.0, 60.0)].map(|(x, w)| area.get_region(x, 0.0, w, BUTTON_HEIGHT));
        ui.add_button(Button::SortBag, sort, game.get_text("inventory.sort"));
        let min_rarity = game.settings.min_rarity;
        let accent =
            if min_rarity == Rarity::Common { Color::BRASS } else { gear_tooltip::get_rarity_color(game, min_rarity) };
        let filter_key = tooltips::get_variant_key("filter", min_rarity);
        if ui.add_accent_button(accent, Button::LootFilter, filter, game.get_text(&filter_key), true).highlighted {
            let key = game.get_binding_label(Action::ShowAllLoot);
            ui.show_tooltip(filter, &[(game.format_text("inventory.about_filter", &[("key", &key)]), Font::SMALL)]);
        }
        let is_dragging = self.get_dragged_gear(game).is_some();
        if ui
            .add_accent_button(Color::RED, Button::Drop, drop, game.get_text("inventory.drop"), is_dragging)
            .highlighted
        {
            ui.show_tooltip(drop, &[(game.get_text("inventory.about_drop").to_owned(), Font::SMALL)]);
        }
    }

    fn draw_supplies(&self, game: &Game, ui: &mut UiBuilder<Button>, area: ArtRect) {
        let (items, mut header) = (list_supplies(game), area.get_region(2.0, 0.0, GRID_WIDTH - 3.0, HEADER_HEIGHT));
        let is_paged = items.len() > COLUMN_COUNT;
        if is_paged {
            let rect = header.cut_right(area.scale.apply(PAGE_CONTROLS_WIDTH));
            ui.add_page_controls(rect, self.supply_page, items.len(), COLUMN_COUNT, Button::TurnSupplyPage);
        }
        let title = game.get_text(if is_paged { "inventory.supplies_short" } else { "inventory.supplies" });
        ui.draw_label(header, title, Font::BODY.bold().with_color(Color::GOLD));
        let visible = &items[self.supply_page.get_visible_range(items.len(), COLUMN_COUNT)];
        for (&(id, count), cell) in visible.iter().zip(slots::iter_cells(area, vec2(0.0, HEADER_HEIGHT), SLOT_PITCH)) {
            if slots::add_supply_widget(game, ui, Button::Supply(id), cell, id).highlighted {
                ui.show_tooltip(cell.rect, &tooltips::describe_item(game, id));
            }
            let font = area.scale.get_font().bold().right_aligned().outlined();
            ui.draw_label(cell.rect.inset(2.0).cut_bottom(14.0), &format_compact(count as f32), font);
        }
    }
}
