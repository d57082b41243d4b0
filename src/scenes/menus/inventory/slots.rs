//! The slot widgets that the inventory's panes share.

use super::{Button, InventoryScreen, SidePanel, gear_tooltip};
use crate::content::{Id, Item, Rarity};
use crate::scenes::Game;
use crate::scenes::menus::adaptive::ArtRect;
use crate::sim::{Gear, Hero, InventorySlot};
use crate::ui::{Color, Font, Tint, UiBuilder, WidgetState, format_grouped};
use glam::{Vec2, vec2};

pub const COLUMN_COUNT: usize = 8;
/// These lengths are in art pixels.
pub const SLOT_PITCH: f32 = 36.0;
pub const GRID_WIDTH: f32 = COLUMN_COUNT as f32 * SLOT_PITCH;
pub const PAGE_CONTROLS_WIDTH: f32 = 120.0;

/// An infinite grid of slots in row-major order. `top_left` and `row_pitch` are in the art pixels of `area`.
pub fn iter_cells(area: ArtRect, top_left: Vec2, row_pitch: f32) -> impl Iterator<Item = ArtRect> {
    (0..).map(move |index| {
        let offset = vec2((index % COLUMN_COUNT) as f32 * SLOT_PITCH, (index / COLUMN_COUNT) as f32 * row_pitch);
        area.crop(top_left + offset, Vec2::splat(SLOT_PITCH))
    })
}

pub fn add_supply_widget(
    game: &Game,
    ui: &mut UiBuilder<Button>,
    button: Button,
    cell: ArtRect,
    id: Id<Item>,
) -> WidgetState {
    let widget = ui.add_tile(button, cell.rect, Color::DIM, true, false);
    let icon = game.content.items[id].icon.or(game.get_image("bag"));
    ui.draw_image(icon, cell.scale.center_icon(cell.rect), Tint::Normal);
    widget
}

/// Adds a widget with the icon of `gear` on its rarity color, and an arrow if it is an upgrade for `preview_hero`.
pub fn add_gear_widget(
    game: &Game,
    ui: &mut UiBuilder<Button>,
    button: Button,
    ArtRect { rect, scale }: ArtRect,
    gear: &Gear,
    preview_hero: Option<&Hero>,
) -> WidgetState {
    let (color, item) = (gear_tooltip::get_rarity_color(game, gear.rarity), gear.get_item(&game.content));
    let is_common = gear.rarity == Rarity::Common || item.is_none();
    let widget = ui.add_tile(button, rect, if is_common { Color::DIM } else { color }, true, !is_common);
    let tint = if item.is_some() { Tint::Normal } else { Tint::Gray };
    ui.draw_image(item.and_then(|item| item.icon).or(game.get_image("bag")), scale.center_icon(rect), tint);
    ui.draw_pips(rect.top_left() + 4.0, gear.rarity as usize, color);
    if preview_hero.is_some_and(|hero| hero.is_upgrade(&game.content, gear)) {
        let size = scale.select(13.0, 10.0);
        let tip = vec2(rect.right() - size * 0.75, rect.bottom() - size - 4.0);
        ui.draw_arrow(tip - vec2(0.0, 3.0), Vec2::NEG_Y, size + 5.0, Color::BLACK);
        ui.draw_arrow(tip, Vec2::NEG_Y, size, Color::GREEN);
    }
    widget
}

impl InventoryScreen {
    pub(super) fn add_slot(
        &self,
        game: &Game,
        ui: &mut UiBuilder<Button>,
        slot: InventorySlot,
        cell: ArtRect,
        preview_hero: &Hero,
    ) -> WidgetState {
        let (content, button, rect) = (&game.content, Button::Slot(slot), cell.rect);
        let widget = match game.hero().inventory.get(slot) {
            Some(gear) => {
                let is_equipped = slot.get_gear_slot().is_some();
                let widget =
                    add_gear_widget(game, ui, button, cell, gear, if is_equipped { None } else { Some(preview_hero) });
                if widget.highlighted && self.get_dragged_gear(game).is_none() {
                    ui.show_tooltip_cards(
                        rect,
                        &gear_tooltip::build_cards(game, gear, is_equipped, self.get_tooltip_footer(game, slot, gear)),
                    );
                }
                widget
            }
            None => {
                let widget = ui.add_tile(button, rect, Color::BORDER, true, false);
                let image = slot.get_gear_slot().and_then(|gear_slot| content.loot.sprites.get(&gear_slot));
                ui.draw_image(image.map(|image| image.empty), cell.scale.center_icon(rect), Tint::Normal);
                widget
            }
        };
        match self.get_dragged_gear(game) {
            Some((from, _)) if from == button => ui.fill_rect(rect.inset(1.0), Color::BLACK.with_opacity(0.65)),
            Some((_, gear)) if slot.get_gear_slot().is_some() && slot.can_hold(content, gear) => {
                ui.draw_border(rect, 2.0, Color::GREEN)
            }
            _ if self.reroll_selection.is_some_and(|(selected, _)| selected == slot) => {
                ui.draw_border(rect, 2.0, Color::WHITE)
            }
            _ => {}
        }
        widget
    }

    /// The last line of an item's tooltip: its sale price.
    fn get_tooltip_footer(&self, game: &Game, slot: InventorySlot, gear: &Gear) -> Option<(String, Font)> {
        gear.get_item(&game.content)?;
        let key = if matches!(self.panel, SidePanel::Vendor(_)) && slot.is_in_bag() {
            "vendor.click_to_sell"
        } else {
            "gear.sells_for"
        };
        Some((
            game.format_text(key, &[("price", &format_grouped(gear.get_sell_price(&game.content)))]),
            Font::TINY.with_color(Color::AMBER),
        ))
    }
}
