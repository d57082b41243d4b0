//! The inventory screen: equipment and bag with drag and drop, beside the character sheet, stash, vendor or reroller.

mod bag;
mod character_sheet;
mod equipment;
pub mod gear_tooltip;
mod key_hints;
mod layout;
mod reroller;
mod slots;
mod stash;
mod vendor;

use super::adaptive::{ArtRect, ArtScale, add_tabs, draw_centered_paragraph, get_tab_step};
use crate::content::{Id, Item, Rarity, Stat};
use crate::scenes::scene::{SceneTransition, Screen};
use crate::scenes::{Game, notifications, tooltips};
use crate::sim::{Command, CommandError, Currency, Event, Gear, InventoryCommand, InventorySlot, ShopTab};
use crate::ui::{
    Action, Color, Font, FrameKind, InputEvent, LEFT_BUTTON, Paginator, RIGHT_BUTTON, Rect, Tint, UiBuilder,
};
use glam::Vec2;
use layout::{InventoryLayout, PaneTab};
use serde::Serialize;
use std::collections::BTreeSet;

/// A press becomes a drag after this many pixels.
const DRAG_THRESHOLD_PIXELS: f32 = 8.0;

/// The panel on the left of the window.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum SidePanel {
    #[default]
    Sheet,
    Stash,
    Vendor(ShopTab),
    Reroll,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Button {
    Slot(InventorySlot),
    Supply(Id<Item>),
    Stat(Stat),
    Drop,
    SortBag,
    SortStash,
    LootFilter,
    PaneTab(PaneTab),
    VendorTab(ShopTab),
    Buy(ShopTab, usize),
    BuySupply(Id<Item>),
    SellJunk,
    Affix(usize),
    Reroll(Currency),
    KeepOldAffix,
    TurnBagPage(i32),
    TurnSupplyPage(i32),
    TurnPanelPage(i32),
    TurnAffixPage(i32),
    Back,
}

/// The state of a drag. The item stays in its slot until it is released, so closing the screen cannot lose it.
#[derive(Clone, Copy)]
enum DragState {
    /// Pressed at this position. The pointer has not yet moved `DRAG_THRESHOLD_PIXELS`.
    Pressed(Vec2),
    Dragged,
    /// Picked up with the keyboard or gamepad.
    PickedUp,
}

#[derive(Default)]
pub struct InventoryScreen {
    panel: SidePanel,
    active_tab: PaneTab,
    drag: Option<(Button, DragState)>,
    /// The slot of the item in the reroller, and the index of its selected affix.
    reroll_selection: Option<(InventorySlot, usize)>,
    /// Indices of the items bought from the open vendor tab. Without the gaps, a double click would buy two items.
    sold_indices: BTreeSet<usize>,
    last_error: Option<CommandError>,
    bag_page: Paginator,
    supply_page: Paginator,
    panel_page: Paginator,
}

fn get_gear(game: &Game, button: Button) -> Option<&Gear> {
    match button {
        Button::Slot(slot) => game.hero().inventory.get(slot),
        Button::Buy(tab, index) => game.hero().inventory.shop.get_tab_items(tab).get(index),
        _ => None,
    }
}

impl InventoryScreen {
    pub fn with_panel(panel: SidePanel) -> Self {
        let active_tab = if panel == SidePanel::Sheet { PaneTab::Equipment } else { PaneTab::SidePanel };
        Self { panel, active_tab, ..Self::default() }
    }

    /// The source button and the item being dragged.
    fn get_dragged_gear<'a>(&self, game: &'a Game) -> Option<(Button, &'a Gear)> {
        let (from, _) = self.drag.filter(|(_, drag_state)| match *drag_state {
            DragState::Pressed(start) => start.distance(game.controls.pointer) > DRAG_THRESHOLD_PIXELS,
            DragState::Dragged | DragState::PickedUp => true,
        })?;
        Some((from, get_gear(game, from)?))
    }

    fn send_command(&mut self, game: &mut Game, command: InventoryCommand) {
        if !matches!(command, InventoryCommand::Reroll { .. } | InventoryCommand::UndoReroll) {
            self.reroll_selection = None;
        }
        let error = |event| if let Event::CommandRejected(error) = event { Some(error) } else { None };
        self.last_error = game.send_command(Command::Gear(command)).into_iter().find_map(error);
    }

    fn move_gear(&mut self, game: &mut Game, from: InventorySlot, to: Result<InventorySlot, CommandError>) {
        match to {
            Ok(to) => self.send_command(game, InventoryCommand::Move { from, to }),
            Err(error) => self.last_error = Some(error),
        }
    }

    fn move_to_bag(&mut self, game: &mut Game, from: InventorySlot) {
        self.move_gear(
            game,
            from,
            game.hero().inventory.find_empty_slot(InventorySlot::iter_bag(&game.content)).ok_or(CommandError::BagFull),
        );
    }

    /// Equips the item in `from` in its best slot, or unequips it if it is equipped.
    fn toggle_equip(&mut self, game: &mut Game, from: InventorySlot) {
        match game.hero().inventory.get(from) {
            Some(_) if from.get_gear_slot().is_some() => self.move_to_bag(game, from),
            Some(gear) => {
                let best_slot = game.hero().find_best_slot(&game.content, gear).map(|(best_slot, _)| best_slot);
                self.move_gear(game, from, best_slot.ok_or(CommandError::ModNotLoaded));
            }
            None => {}
        }
    }

    /// Stashes, sells or selects the item in `slot`, depending on the side panel.
    fn send_to_panel(&mut self, game: &mut Game, slot: InventorySlot) {
        match self.panel {
            SidePanel::Sheet => {}
            SidePanel::Stash => {
                let first =
                    self.panel_page.get_visible_range(stash::get_stash_size(game), stash::STASH_PAGE_SIZE).start;
                let from_this_page = InventorySlot::iter_stash(&game.content)
                    .skip(first)
                    .chain(InventorySlot::iter_stash(&game.content));
                self.move_gear(
                    game,
                    slot,
                    game.hero().inventory.find_empty_slot(from_this_page).ok_or(CommandError::StashFull),
                );
            }
            SidePanel::Vendor(_) => self.send_command(game, InventoryCommand::Sell(slot)),
            SidePanel::Reroll => self.reroll_selection = Some((slot, 0)),
        }
    }

    fn on_slot_click(&mut self, game: &mut Game, slot: InventorySlot) {
        match (self.panel, slot) {
            _ if game.hero().inventory.get(slot).is_none() => {}
            // Equipped items are unequipped instead of sold, so that a misclick cannot sell them.
            (SidePanel::Sheet, _) | (SidePanel::Vendor(_), InventorySlot::Worn(_)) => self.toggle_equip(game, slot),
            (_, InventorySlot::Stash(_)) => self.move_to_bag(game, slot),
            _ => self.send_to_panel(game, slot),
        }
    }

    /// Releases the dragged item on the `target` widget, or otherwise at `position`.
    fn release_drag(&mut self, game: &mut Game, ui: &UiBuilder<Button>, target: Option<Button>, position: Vec2) {
        let Some((from, _)) = self.drag.take().filter(|&(from, _)| Some(from) != target) else { return };
        let layout = InventoryLayout::new(ui.screen, self.active_tab);
        let is_over = |pane: Option<ArtRect>| pane.is_some_and(|pane| pane.rect.contains(position));
        match (from, target) {
            (Button::Slot(from), Some(Button::Slot(to))) => {
                self.send_command(game, InventoryCommand::Move { from, to })
            }
            (Button::Slot(slot), _) if target == Some(Button::Drop) || !layout.window.frame.contains(position) => {
                self.send_command(game, InventoryCommand::Drop(slot))
            }
            (Button::Slot(slot), _) if is_over(layout.side_panel) && !slot.is_in_stash() => {
                self.send_to_panel(game, slot)
            }
            (Button::Slot(slot), _) if is_over(layout.equipment) && slot.get_gear_slot().is_none() => {
                self.toggle_equip(game, slot)
            }
            (Button::Buy(tab, index), Some(Button::Slot(_))) => self.buy_gear(game, tab, index),
            _ => {}
        }
    }

    fn on_key_down(&mut self, game: &mut Game, key: &str, ui: &UiBuilder<Button>) -> Option<SceneTransition> {
        let focused = ui.get_focused_widget();
        let position = ui.widgets.iter().find(|(button, _)| Some(*button) == focused).map(|(_, rect)| rect.center());
        let is_paging = matches!(focused, Some(Button::TurnBagPage(_) | Button::TurnPanelPage(_) | Button::PaneTab(_)));
        let action = game.controls.get_inventory_action(key);
        let is_release = action == Some(Action::PickUp) || matches!(key, "Return" | "Keypad Enter");
        match (action, focused) {
            _ if self.drag.is_some() && key == "Escape" => self.drag = None,
            _ if self.drag.is_some() && is_release && !is_paging => self.release_drag(game, ui, focused, position?),
            (Some(Action::PickUp), Some(button)) if get_gear(game, button).is_some() => {
                self.drag = Some((button, DragState::PickedUp))
            }
            _ if self.drag.is_some() => return None,
            (Some(Action::Equip), Some(Button::Slot(slot))) => self.toggle_equip(game, slot),
            (Some(Action::Drop), Some(Button::Slot(slot))) if game.hero().inventory.get(slot).is_some() => {
                self.send_command(game, InventoryCommand::Drop(slot))
            }
            (Some(Action::Sort), Some(Button::Slot(InventorySlot::Stash(_)))) => {
                self.send_command(game, InventoryCommand::SortStash)
            }
            (Some(Action::Sort), _) => self.send_command(game, InventoryCommand::SortBag),
            _ => return None,
        }
        Some(SceneTransition::Stay)
    }

    fn add_pane_tabs(&self, game: &Game, ui: &mut UiBuilder<Button>, row: Rect) {
        let panel_key = tooltips::get_variant_key("inventory_tab", self.panel);
        let tabs = [(PaneTab::SidePanel, panel_key.as_str()), (PaneTab::Equipment, "inventory_tab.equipment")];
        let tabs = tabs.map(|(tab, key)| (Button::PaneTab(tab), game.get_text(key).to_owned()));
        add_tabs(ui, row, &tabs, Button::PaneTab(self.active_tab));
    }

    fn draw_dragged_gear(&self, game: &Game, ui: &mut UiBuilder<Button>, scale: ArtScale) {
        let Some((_, gear)) = self.get_dragged_gear(game) else { return };
        let focus =
            ui.widgets.iter().find(|(button, _)| Some(*button) == ui.get_focused_widget()).map(|(_, rect)| *rect);
        let position = match (self.drag, focus) {
            (Some((_, DragState::PickedUp)), Some(focus)) => focus.center() + Vec2::new(12.0, -12.0),
            _ => ui.pointer,
        };
        let icon = gear.get_item(&game.content).and_then(|item| item.icon).or(game.get_image("bag"));
        ui.tooltip.clear();
        ui.draw_image(icon, scale.center_icon(Rect::from_center(position, 0.0, 0.0)).clamp_to(ui.screen), Tint::Normal);
    }
}

impl Screen for InventoryScreen {
    type Button = Button;
    const TOGGLE_ACTION: Option<Action> = Some(Action::Inventory);
    const HANDLES_GEAR: bool = true;
    const IS_ADAPTIVE: bool = true;

    fn build_ui(&self, game: &Game, ui: &mut UiBuilder<Button>) {
        let title = if matches!(self.panel, SidePanel::Vendor(_))
            && let Some(vendor) = vendor::find_vendor(game)
        {
            vendor.name.clone()
        } else {
            game.get_text(&tooltips::get_variant_key("inventory_title", self.panel)).to_owned()
        };
        let layout = InventoryLayout::new(ui.screen, self.active_tab);
        layout.window.draw(ui, FrameKind::Brass, layout.title, &title);
        let preview_hero = game.hero().clone_for_comparison();
        self.draw_bag(game, ui, layout.bag, &preview_hero);
        if let Some(pane) = layout.equipment {
            self.draw_equipment(game, ui, pane, &preview_hero);
        }
        if let Some(pane) = layout.side_panel {
            match self.panel {
                SidePanel::Sheet => character_sheet::build_ui(game, ui, pane),
                SidePanel::Stash => self.draw_stash(game, ui, pane, &preview_hero),
                SidePanel::Vendor(tab) => self.draw_vendor(game, ui, pane, tab, &preview_hero),
                SidePanel::Reroll => self.draw_reroller(game, ui, pane),
            }
        }
        if let Some(row) = layout.tabs {
            self.add_pane_tabs(game, ui, row);
        }
        let footer = layout.window.add_back_button(game, ui, Button::Back);
        match self.last_error {
            Some(error) => draw_centered_paragraph(
                ui,
                footer,
                game.get_text(notifications::get_command_error_key(error)),
                Font::BODY.with_color(Color::RED),
            ),
            None => key_hints::draw(game, ui, footer, self.panel),
        }
        self.draw_dragged_gear(game, ui, layout.bag.scale);
    }

    fn on_input(&mut self, game: &mut Game, event: &InputEvent, ui: &UiBuilder<Button>) -> Option<SceneTransition> {
        let hovered = ui.get_hovered_widget();
        match event {
            InputEvent::Down(key)
                if get_tab_step(event).is_some() && game.controls.get_inventory_action(key).is_none() =>
            {
                self.active_tab = match self.active_tab {
                    PaneTab::Equipment => PaneTab::SidePanel,
                    PaneTab::SidePanel => PaneTab::Equipment,
                };
            }
            InputEvent::Down(control) if control == LEFT_BUTTON => {
                let drag_state = DragState::Pressed(game.controls.pointer);
                self.drag =
                    hovered.filter(|&button| get_gear(game, button).is_some()).map(|button| (button, drag_state));
                self.last_error = None;
            }
            InputEvent::Up(control) if control == LEFT_BUTTON && self.get_dragged_gear(game).is_some() => {
                self.release_drag(game, ui, hovered, ui.pointer);
                return Some(SceneTransition::Stay);
            }
            InputEvent::Down(control) if control == RIGHT_BUTTON => {
                if let (None, Some(Button::Slot(slot))) = (self.drag.take(), hovered) {
                    self.toggle_equip(game, slot);
                }
            }
            InputEvent::Down(key) => {
                self.last_error = None;
                return self.on_key_down(game, key, ui);
            }
            InputEvent::Up(control) if control == LEFT_BUTTON => self.drag = None,
            InputEvent::FocusLost => self.drag = None,
            _ => {}
        }
        None
    }

    fn on_press(&mut self, game: &mut Game, button: Button) -> SceneTransition {
        match button {
            Button::Slot(slot) => self.on_slot_click(game, slot),
            Button::Supply(_) | Button::Stat(_) | Button::Drop => {}
            Button::SortBag => self.send_command(game, InventoryCommand::SortBag),
            Button::SortStash => self.send_command(game, InventoryCommand::SortStash),
            Button::LootFilter => game.change_settings(|settings| {
                settings.min_rarity = Rarity::ALL[(settings.min_rarity as usize + 1) % Rarity::ALL.len()];
            }),
            Button::PaneTab(tab) => self.active_tab = tab,
            Button::TurnAffixPage(delta) => self.turn_affix_page(game, delta),
            Button::VendorTab(tab) => {
                *self = Self { bag_page: self.bag_page, ..Self::with_panel(SidePanel::Vendor(tab)) }
            }
            Button::Buy(tab, index) => self.buy_gear(game, tab, index),
            Button::BuySupply(id) => {
                self.send_command(game, InventoryCommand::BuySupply(game.content.items.get_name(id).to_owned()))
            }
            Button::SellJunk => {
                for slot in game.hero().find_junk(&game.content) {
                    self.send_command(game, InventoryCommand::Sell(slot));
                }
            }
            Button::Affix(affix) => self.reroll_selection = self.reroll_selection.map(|(slot, _)| (slot, affix)),
            Button::Reroll(currency) => {
                if let Some((slot, affix)) = self.reroll_selection {
                    self.send_command(game, InventoryCommand::Reroll { slot, affix_index: affix, currency });
                }
            }
            Button::KeepOldAffix => self.send_command(game, InventoryCommand::UndoReroll),
            Button::TurnBagPage(delta) => {
                self.bag_page.turn_page(delta, game.content.loot.bag_size.into(), bag::BAG_PAGE_SIZE)
            }
            Button::TurnSupplyPage(delta) => {
                self.supply_page.turn_page(delta, bag::list_supplies(game).len(), slots::COLUMN_COUNT)
            }
            Button::TurnPanelPage(delta) => match self.panel {
                SidePanel::Vendor(tab) => self.panel_page.turn_page(
                    delta,
                    self.list_vendor_entries(game, tab).len(),
                    vendor::VENDOR_PAGE_SIZE,
                ),
                _ => self.panel_page.turn_page(delta, stash::get_stash_size(game), stash::STASH_PAGE_SIZE),
            },
            Button::Back => return SceneTransition::Pop,
        }
        SceneTransition::Stay
    }

    fn update(&mut self, game: &mut Game, _seconds: f32) -> SceneTransition {
        // Once a drag has started, returning to the press position does not count as a click.
        if let (Some((from, DragState::Pressed(_))), Some(_)) = (self.drag, self.get_dragged_gear(game)) {
            self.drag = Some((from, DragState::Dragged));
        }
        SceneTransition::Stay
    }

    fn on_close(&mut self, game: &mut Game) {
        if self.panel != SidePanel::Sheet {
            game.session.request_autosave();
        }
    }
}
