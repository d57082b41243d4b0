//! Inventory commands: pick up, drop, move or equip, sort, buy, sell and reroll.

use super::{Currency, InventorySlot, ShopTab, ground};
use crate::content::{Content, Menu, Stat};
use crate::sim::{CommandError, GameState, PlayerId};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum InventoryCommand {
    /// Walk to the ground item with this id and pick it up.
    #[serde(rename = "take")]
    PickUp(u32),
    Drop(InventorySlot),
    Move {
        from: InventorySlot,
        to: InventorySlot,
    },
    SortBag,
    SortStash,
    Buy {
        #[serde(rename = "shelf")]
        tab: ShopTab,
        index: usize,
    },
    /// Buy one unit of the stackable item with this id.
    BuySupply(String),
    Sell(InventorySlot),
    Reroll {
        #[serde(rename = "cell")]
        slot: InventorySlot,
        #[serde(rename = "affix")]
        affix_index: usize,
        #[serde(rename = "pay")]
        currency: Currency,
    },
    #[serde(rename = "keep_old_affix")]
    UndoReroll,
}

impl GameState {
    pub(in crate::sim) fn apply_inventory_command(
        &mut self,
        content: &Content,
        player_id: PlayerId,
        command: &InventoryCommand,
    ) -> Result<(), CommandError> {
        let (required_menu, slots) = match *command {
            InventoryCommand::PickUp(_) | InventoryCommand::SortBag => (None, [None; 2]),
            InventoryCommand::Drop(slot) => (None, [Some(slot), None]),
            InventoryCommand::Move { from, to } => (None, [Some(from), Some(to)]),
            InventoryCommand::SortStash => (Some(Menu::Stash), [None; 2]),
            InventoryCommand::Buy { .. } | InventoryCommand::BuySupply(_) => (Some(Menu::Vendor), [None; 2]),
            InventoryCommand::Sell(slot) => (Some(Menu::Vendor), [Some(slot), None]),
            InventoryCommand::Reroll { slot, .. } => (Some(Menu::Reroll), [Some(slot), None]),
            InventoryCommand::UndoReroll => (Some(Menu::Reroll), [None; 2]),
        };
        let uses_stash = slots.into_iter().flatten().any(InventorySlot::is_in_stash);
        if required_menu.is_some_and(|menu| !self.is_menu_open(player_id, menu))
            || (uses_stash && !self.is_menu_open(player_id, Menu::Stash))
        {
            return Err(CommandError::NotAllowed);
        }
        match *command {
            InventoryCommand::PickUp(id) => self.pick_up_gear(content, player_id, id)?,
            InventoryCommand::Drop(slot) => {
                let gear = self.players[player_id].hero.inventory.remove(slot).ok_or(CommandError::NotAllowed)?;
                let position = self.world.actors[player_id].position;
                ground::drop_gear(&mut self.world, gear, position, None);
            }
            InventoryCommand::Move { from, to } => {
                self.players[player_id].hero.inventory.move_gear(content, from, to)?
            }
            InventoryCommand::SortBag => {
                self.players[player_id].hero.inventory.sort_container(content, InventorySlot::Bag)
            }
            InventoryCommand::SortStash => {
                self.players[player_id].hero.inventory.sort_container(content, InventorySlot::Stash)
            }
            InventoryCommand::Buy { tab, index } => self.buy_gear(content, player_id, tab, index)?,
            InventoryCommand::BuySupply(ref name) => self.buy_supply(content, player_id, name)?,
            InventoryCommand::Sell(slot) => self.sell_gear(content, player_id, slot)?,
            InventoryCommand::Reroll { slot, affix_index, currency } => {
                self.reroll_affix(content, player_id, slot, affix_index, currency)?
            }
            InventoryCommand::UndoReroll => self.undo_reroll(player_id)?,
        }
        // The slot may now hold other gear, which `UndoReroll` must not modify.
        if !matches!(command, InventoryCommand::Reroll { .. })
            && let Some(session) = &mut self.players[player_id].shop_session
        {
            session.last_reroll = None;
        }
        self.apply_equipment_change(content, player_id);
        Ok(())
    }

    /// Recomputes stats and keeps life, shield and mana at the same fraction of their maximum. `recompute_player_stats`
    /// alone adds any increase of a maximum, so equipping and unequipping an item would heal.
    pub(in crate::sim) fn apply_equipment_change(&mut self, content: &Content, player_id: PlayerId) {
        let get_maxima = |state: &Self| {
            let world = &state.world;
            let [shield, mana] =
                [Stat::Shield, Stat::Mana].map(|stat| world.compute_stat(content, &world.actors[player_id], stat));
            [world.actors[player_id].max_life, shield, mana]
        };
        let (current, old_maxima) = (self.get_vitals(player_id), get_maxima(self));
        self.recompute_player_stats(content, player_id);
        let (new_maxima, world) = (get_maxima(self), &mut self.world);
        let current = [current.current_life, current.current_energy_shield, current.current_mana];
        [world.actors[player_id].life, world.hero_states[player_id].shield, world.hero_states[player_id].mana] =
            std::array::from_fn(|pool| {
                let ratio = if old_maxima[pool] > 0.0 { new_maxima[pool] / old_maxima[pool] } else { 0.0 };
                if current[pool] >= old_maxima[pool] && ratio > 0.0 { new_maxima[pool] } else { current[pool] * ratio }
            });
    }
}
