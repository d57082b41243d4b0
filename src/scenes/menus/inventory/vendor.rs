//! The vendor pane, drawn as a market stall.

use super::layout::PANE_SIZE;
use super::slots::{self, COLUMN_COUNT, PAGE_CONTROLS_WIDTH, SLOT_PITCH};
use super::{Button, InventoryScreen, gear_tooltip};
use crate::content::{Menu, Npc};
use crate::scenes::menus::adaptive::{ArtRect, add_tabs, draw_centered_paragraph};
use crate::scenes::{Game, tooltips};
use crate::sim::{Hero, InventoryCommand, ShopTab};
use crate::ui::{Color, Font, Rect, Tint, UiBuilder, format_compact, format_grouped};
use glam::{Vec2, vec2};

pub const VENDOR_PAGE_SIZE: usize = COLUMN_COUNT * 3;
/// In art pixels.
const PRICE_TAG_HEIGHT: f32 = 21.0;

/// The vendor NPC of the current level.
pub fn find_vendor(game: &Game) -> Option<&Npc> {
    game.content.levels[game.state().world.level_id].npcs.iter().find(|npc| npc.opens_menu == Some(Menu::Vendor))
}

/// Draws the stall, with the shopkeeper behind the counter and a line of dialogue about `active_tab`.
fn draw_stall(game: &Game, ui: &mut UiBuilder<Button>, pane: ArtRect, active_tab: ShopTab) {
    let vendor = find_vendor(game);
    pane.crop(Vec2::ZERO, vec2(PANE_SIZE.x, 124.0)).draw_background(game, ui, "shop_wall");
    let breathing_offset = (ui.age * 2.0).sin().round();
    let portrait_rect = pane.get_region(14.0, 22.0 + breathing_offset, 96.0, 96.0);
    ui.draw_image(vendor.and_then(|npc| npc.portrait), portrait_rect, Tint::Normal);
    pane.draw_background(game, ui, "shop_stall");

    let default_key = tooltips::get_variant_key("patter", active_tab);
    let npc_key = vendor.map(|npc| format!("{default_key}.{}", npc.id));
    let key = npc_key.filter(|key| game.content.text.contains_key(key)).unwrap_or(default_key);
    let note = pane.get_region(112.0, 31.0, 182.0, 80.0);
    ui.draw_paper(note);
    let font = pane.scale.get_font().with_color(Color::INK);
    draw_centered_paragraph(ui, note.inset_xy(pane.scale.apply(7.0), 0.0), game.get_text(&key), font);
}

fn draw_price_tag(game: &Game, ui: &mut UiBuilder<Button>, cell: ArtRect, price: u64) {
    let tag = cell.crop(vec2(0.0, SLOT_PITCH), vec2(SLOT_PITCH, PRICE_TAG_HEIGHT));
    tag.draw_background(game, ui, "price_tag");
    let color = if price <= game.hero().scrap { Color::INK } else { Color::RED_INK };
    let font = cell.scale.get_font().bold().centered().with_color(color);
    let label = tag.get_region(0.0, 5.0, SLOT_PITCH, 14.0);
    let free_text = Some(game.get_text("vendor.free")).filter(|text| ui.shaper.measure_width(text, font) <= label.w);
    let text = free_text.filter(|_| price == 0).map_or_else(|| format_compact(price as f32), str::to_owned);
    ui.draw_label(label, &text, font);
}

fn add_shop_tabs(game: &Game, ui: &mut UiBuilder<Button>, row: Rect, active_tab: ShopTab) {
    let tabs = [ShopTab::Stock, ShopTab::BuyBack, ShopTab::LostProperty]
        .map(|tab| (Button::VendorTab(tab), game.get_text(&tooltips::get_variant_key("shelf", tab)).to_owned()));
    add_tabs(ui, row, &tabs, Button::VendorTab(active_tab));
    // A pip on the last tab marks unclaimed property.
    if !game.hero().inventory.shop.lost_property.is_empty() {
        ui.draw_pips(vec2(row.right() - 10.0, row.y + 3.0), 1, Color::AMBER);
    }
}

fn add_sell_junk_button(game: &Game, ui: &mut UiBuilder<Button>, rect: Rect) {
    let (content, hero) = (&game.content, game.hero());
    let junk = hero.find_junk(content);
    let prices = junk.iter().filter_map(|&slot| hero.inventory.get(slot)).map(|gear| gear.get_sell_price(content));
    let total_price = format_compact(prices.fold(0, u64::saturating_add) as f32);
    let label = game.format_text("vendor.sell_junk", &[("price", &total_price)]);
    if ui.add_accent_button(Color::AMBER, Button::SellJunk, rect, &label, !junk.is_empty()).highlighted {
        ui.show_tooltip(rect, &[(game.format_text("vendor.about_junk", &[("count", &junk.len())]), Font::SMALL)]);
    }
}

impl InventoryScreen {
    /// The entries of `active_tab`, with `None` at each of `sold_indices`. The stock tab lists supplies first.
    pub(super) fn list_vendor_entries(&self, game: &Game, active_tab: ShopTab) -> Vec<Option<Button>> {
        let mut entries = Vec::new();
        if active_tab == ShopTab::Stock {
            entries.extend(game.content.vendor_supplies().map(|(id, _)| Some(Button::BuySupply(id))));
        }
        entries.extend(
            (0..game.hero().inventory.shop.get_tab_items(active_tab).len())
                .map(|index| Some(Button::Buy(active_tab, index))),
        );
        for &gap in &self.sold_indices {
            entries.insert(gap.min(entries.len()), None);
        }
        entries
    }

    pub(super) fn buy_gear(&mut self, game: &mut Game, active_tab: ShopTab, index: usize) {
        let entry_index = self
            .list_vendor_entries(game, active_tab)
            .iter()
            .position(|&entry| entry == Some(Button::Buy(active_tab, index)));
        self.send_command(game, InventoryCommand::Buy { tab: active_tab, index });
        if self.last_error.is_none() {
            self.sold_indices.extend(entry_index);
        }
    }

    pub(super) fn draw_vendor(
        &self,
        game: &Game,
        ui: &mut UiBuilder<Button>,
        pane: ArtRect,
        active_tab: ShopTab,
        preview_hero: &Hero,
    ) {
        draw_stall(game, ui, pane, active_tab);
        add_shop_tabs(game, ui, pane.get_region(8.0, 124.0, 288.0, 25.0), active_tab);
        let entries = self.list_vendor_entries(game, active_tab);
        if entries.is_empty() {
            let font = Font::BODY.centered().with_color(Color::DIM);
            ui.draw_label(pane.get_region(8.0, 200.0, 288.0, 36.0), game.get_text("vendor.empty"), font);
        }
        let visible = &entries[self.panel_page.get_visible_range(entries.len(), VENDOR_PAGE_SIZE)];
        let cells = slots::iter_cells(pane, vec2(8.0, 152.0), SLOT_PITCH + PRICE_TAG_HEIGHT);
        for (entry, cell) in visible.iter().zip(cells).filter_map(|(&entry, cell)| Some((entry?, cell))) {
            let price = self.draw_vendor_entry(game, ui, entry, cell, preview_hero);
            draw_price_tag(game, ui, cell, price);
        }
        let mut footer = pane.get_region(8.0, 327.0, 288.0, 27.0);
        let page_controls = footer.cut_right(pane.scale.apply(PAGE_CONTROLS_WIDTH));
        ui.add_page_controls(page_controls, self.panel_page, entries.len(), VENDOR_PAGE_SIZE, Button::TurnPanelPage);
        footer.cut_right(2.0);
        add_sell_junk_button(game, ui, footer);
    }

    /// Returns the entry's price.
    fn draw_vendor_entry(
        &self,
        game: &Game,
        ui: &mut UiBuilder<Button>,
        entry: Button,
        cell: ArtRect,
        preview_hero: &Hero,
    ) -> u64 {
        let (content, rect) = (&game.content, cell.rect);
        let format_price_line = |price: u64| {
            let key = if price == 0 { "vendor.click_to_claim" } else { "vendor.click_to_buy" };
            (game.format_text(key, &[("price", &format_grouped(price))]), Font::TINY.with_color(Color::AMBER))
        };
        match (entry, super::get_gear(game, entry)) {
            (Button::Buy(active_tab, _), Some(gear)) => {
                let price = active_tab.get_price(content, gear);
                if slots::add_gear_widget(game, ui, entry, cell, gear, Some(preview_hero)).highlighted
                    && self.get_dragged_gear(game).is_none()
                {
                    ui.show_tooltip_cards(
                        rect,
                        &gear_tooltip::build_cards(game, gear, false, Some(format_price_line(price))),
                    );
                }
                price
            }
            (Button::BuySupply(id), _) => {
                let price = content.items[id].price.unwrap_or(0).into();
                if slots::add_supply_widget(game, ui, entry, cell, id).highlighted {
                    let lines =
                        tooltips::describe_item(game, id).into_iter().chain([format_price_line(price)]).collect();
                    ui.show_tooltip_cards(rect, &[(lines, Color::BRASS)]);
                }
                price
            }
            _ => 0,
        }
    }
}
