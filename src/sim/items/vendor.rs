//! Town services: buying and selling at the vendor, stash access, and affix rerolls.

use super::{Gear, GroundItem, InventorySlot, ItemGenerator, RolledAffix};
use crate::content::{Content, Menu, Rarity};
use crate::sim::{CommandError, Event, GameState, Hero, PlayerId, Rng, RngStream};
use serde::{Deserialize, Serialize};

/// The vendor's inventory for one hero.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Shop {
    pub stock: Vec<Gear>,
    /// `buy_back` and `lost_property` are ordered newest first.
    pub buy_back: Vec<Gear>,
    pub lost_property: Vec<Gear>,
    /// The items in `lost_property` that may be sold automatically: never held, and not unique.
    #[serde(default)]
    pub expendable: Vec<Gear>,
    /// `PlayStats::kills` at the last restock.
    #[serde(rename = "stocked_at")]
    pub kills_at_restock: Option<u64>,
    /// The number of RNG streams created in town. It is saved, so reloading gives the same rolls.
    #[serde(rename = "rolls")]
    pub roll_count: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ShopTab {
    Stock,
    BuyBack,
    LostProperty,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Currency {
    Scrap,
    Paste,
}

/// The service menu that the hero has opened by interacting. It closes on the next tick.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ServiceSession {
    pub menu: Menu,
    /// The slot, affix index and previous affix of the last reroll.
    pub last_reroll: Option<(InventorySlot, usize, RolledAffix)>,
}

impl Shop {
    pub fn get_tab_items(&self, tab: ShopTab) -> &[Gear] {
        [&self.stock, &self.buy_back, &self.lost_property][tab as usize]
    }

    pub(super) fn create_rng(&mut self, seed: u64) -> Rng {
        self.roll_count = self.roll_count.wrapping_add(1);
        Rng::new(seed ^ (u64::from(self.roll_count) << 32), RngStream::Loot)
    }
}

impl ShopTab {
    pub fn get_price(self, content: &Content, gear: &Gear) -> u64 {
        match self {
            Self::Stock => gear.get_buy_price(content),
            Self::BuyBack => gear.get_sell_price(content),
            Self::LostProperty => 0,
        }
    }
}

impl Currency {
    pub fn get_reroll_cost(self, content: &Content, gear: &Gear) -> u64 {
        let trade = &content.loot.trade;
        let scrap = gear.get_buy_price(content) as f32
            * trade.reroll_fraction
            * (1.0 + trade.reroll_growth * f32::from(gear.rerolls));
        ((scrap * if self == Self::Paste { trade.paste_per_scrap } else { 1.0 }).round() as u64).max(1)
    }

    pub fn get_balance(self, hero: &Hero) -> u64 {
        if self == Self::Paste { hero.paste } else { hero.scrap }
    }
}

impl Hero {
    fn spend_currency(&mut self, currency: Currency, amount: u64) -> Result<(), CommandError> {
        match currency {
            Currency::Scrap => self.scrap = self.scrap.checked_sub(amount).ok_or(CommandError::NoScrap)?,
            Currency::Paste => self.paste = self.paste.checked_sub(amount).ok_or(CommandError::NoPaste)?,
        }
        Ok(())
    }

    pub(super) fn add_lost_property(&mut self, item: GroundItem) {
        let shop = &mut self.inventory.shop;
        if !item.is_dropped_by_hero() && item.gear.rarity != Rarity::Unique {
            shop.expendable.push(item.gear.clone());
        }
        shop.lost_property.insert(0, item.gear);
    }

    /// Sells the cheapest `expendable` items until `lost_property` is within its capacity. Other items stay, even past
    /// the capacity. Returns the event that reports the sale, if there was one.
    pub(super) fn sell_surplus_lost_property(&mut self, content: &Content) -> Option<Event> {
        let (Shop { lost_property, expendable, .. }, mut count, mut scrap) = (&mut self.inventory.shop, 0, 0u64);
        while lost_property.len() > content.loot.trade.buyback_capacity.into() {
            let sellable = (0..expendable.len()).filter(|&index| expendable[index].get_item(content).is_some());
            let Some(index) = sellable.min_by_key(|&index| expendable[index].get_buy_price(content)) else { break };
            let gear = expendable.remove(index);
            if let Some(index) = lost_property.iter().rposition(|other| *other == gear) {
                (count, scrap) = (count + 1, scrap.saturating_add(lost_property.remove(index).get_sell_price(content)));
            }
        }
        self.scrap = self.scrap.saturating_add(scrap);
        (count > 0).then_some(Event::LostPropertySold { count, scrap })
    }
}

impl GameState {
    pub(in crate::sim) fn open_menu(&mut self, content: &Content, player_id: PlayerId, menu: Menu) {
        let hero = &mut self.players[player_id].hero;
        let (shop, kills) = (&mut hero.inventory.shop, self.play_stats.kills);
        let is_stale = shop
            .kills_at_restock
            .is_none_or(|previous_kills| kills.saturating_sub(previous_kills) >= content.loot.trade.restock_kills);
        if menu == Menu::Vendor && is_stale {
            let (mut rng, level) = (shop.create_rng(self.seed), hero.level);
            let mut generator =
                ItemGenerator { content, rng: &mut rng, level, hotbar: &hero.hotbar, rarity_bonus: 0.0 };
            (shop.stock, shop.kills_at_restock) =
                (generator.roll_vendor_stock(&content.loot.loot_tables.vendor), Some(kills));
            shop.stock.sort_by_key(|gear| gear.get_slot(content));
        }
        self.players[player_id].shop_session = Some(ServiceSession { menu, last_reroll: None });
        self.events.push(Event::MenuOpened(menu));
    }

    pub fn is_menu_open(&self, player_id: PlayerId, menu: Menu) -> bool {
        self.players[player_id].shop_session.as_ref().is_some_and(|session| session.menu == menu)
    }

    pub(super) fn buy_gear(
        &mut self,
        content: &Content,
        player_id: PlayerId,
        tab: ShopTab,
        index: usize,
    ) -> Result<(), CommandError> {
        let gear = self.players[player_id]
            .hero
            .inventory
            .shop
            .get_tab_items(tab)
            .get(index)
            .ok_or(CommandError::NotAllowed)?;
        // A buyback undoes a sale, so it does not auto-equip.
        let (inventory, is_new) = (&self.players[player_id].hero.inventory, tab == ShopTab::Stock);
        let free_slot = if is_new {
            inventory.find_slot_for(content, gear)
        } else {
            inventory.find_empty_slot(InventorySlot::iter_bag(content))
        };
        let slot = free_slot.ok_or(CommandError::BagFull)?;
        let price = tab.get_price(content, gear);
        self.players[player_id].hero.spend_currency(Currency::Scrap, price)?;
        let Shop { stock, buy_back, lost_property, expendable, .. } = &mut self.players[player_id].hero.inventory.shop;
        let gear = [stock, buy_back, lost_property][tab as usize].remove(index);
        if tab == ShopTab::LostProperty {
            expendable.retain(|other| *other != gear);
        }
        self.players[player_id].hero.inventory.add_gear(content, gear, Some(slot));
        self.events.push(Event::Traded);
        Ok(())
    }

    pub(super) fn buy_supply(
        &mut self,
        content: &Content,
        player_id: PlayerId,
        name: &str,
    ) -> Result<(), CommandError> {
        let (id, price) = content
            .vendor_supplies()
            .find(|&(id, _)| content.items.get_name(id) == name)
            .ok_or(CommandError::NotAllowed)?;
        self.players[player_id].hero.spend_currency(Currency::Scrap, price)?;
        self.players[player_id].hero.add_item(content, id, 1);
        self.events.push(Event::Traded);
        Ok(())
    }

    pub(super) fn sell_gear(
        &mut self,
        content: &Content,
        player_id: PlayerId,
        slot: InventorySlot,
    ) -> Result<(), CommandError> {
        self.players[player_id]
            .hero
            .inventory
            .get(slot)
            .ok_or(CommandError::NotAllowed)?
            .get_item(content)
            .ok_or(CommandError::ModNotLoaded)?;
        let gear = self.players[player_id].hero.inventory.remove(slot).ok_or(CommandError::NotAllowed)?;
        self.players[player_id].hero.scrap =
            self.players[player_id].hero.scrap.saturating_add(gear.get_sell_price(content));
        let buy_back = &mut self.players[player_id].hero.inventory.shop.buy_back;
        buy_back.insert(0, gear);
        buy_back.truncate(content.loot.trade.buyback_capacity.into());
        self.events.push(Event::Traded);
        Ok(())
    }

    pub(super) fn reroll_affix(
        &mut self,
        content: &Content,
        player_id: PlayerId,
        slot: InventorySlot,
        index: usize,
        currency: Currency,
    ) -> Result<(), CommandError> {
        let mut without_affix = self.players[player_id]
            .hero
            .inventory
            .get(slot)
            .filter(|gear| index < gear.affixes.len())
            .ok_or(CommandError::NotAllowed)?
            .clone();
        let (old_affix, cost) =
            (without_affix.affixes.remove(index), currency.get_reroll_cost(content, &without_affix));
        without_affix.get_item(content).and(old_affix.get_affix(content)).ok_or(CommandError::ModNotLoaded)?;
        self.players[player_id].hero.spend_currency(currency, cost)?;
        let mut rng = self.players[player_id].hero.inventory.shop.create_rng(self.seed);
        let new_affix = ItemGenerator {
            content,
            rng: &mut rng,
            level: without_affix.level,
            hotbar: &self.players[player_id].hero.hotbar,
            rarity_bonus: 0.0,
        }
        .roll_affix(&without_affix);
        if let Some(gear) = self.players[player_id].hero.inventory.get_mut(slot) {
            gear.affixes[index] = new_affix.unwrap_or_else(|| old_affix.clone());
            gear.rerolls = gear.rerolls.saturating_add(1);
        }
        self.players[player_id].shop_session =
            Some(ServiceSession { menu: Menu::Reroll, last_reroll: Some((slot, index, old_affix)) });
        self.events.push(Event::Traded);
        Ok(())
    }

    /// Restores the affix that the last reroll replaced, without a refund.
    pub(super) fn undo_reroll(&mut self, player_id: PlayerId) -> Result<(), CommandError> {
        let (slot, index, old_affix) = self.players[player_id]
            .shop_session
            .as_mut()
            .and_then(|session| session.last_reroll.take())
            .ok_or(CommandError::NotAllowed)?;
        *self.players[player_id]
            .hero
            .inventory
            .get_mut(slot)
            .and_then(|gear| gear.affixes.get_mut(index))
            .ok_or(CommandError::NotAllowed)? = old_affix;
        Ok(())
    }
}
