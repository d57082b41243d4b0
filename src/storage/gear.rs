//! The save format of a hero's inventory.

use crate::content::{Content, GearSlot};
use crate::sim::{Gear, Hero, Inventory, InventorySlot, Shop};
use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

#[derive(Default, Serialize, Deserialize, Clone)]
pub struct SavedInventory {
    /// One entry per slot, up to the last occupied slot.
    #[serde(rename = "worn")]
    equipped: Vec<Option<Gear>>,
    bag: Vec<Option<Gear>>,
    stash: Vec<Option<Gear>>,
    vendor: Shop,
}

impl SavedInventory {
    pub fn from_inventory(inventory: Inventory) -> Self {
        let mut file = Self::default();
        for (slot, gear) in inventory.iter() {
            let (list, index) = match slot {
                InventorySlot::Worn(index) => (&mut file.equipped, index),
                InventorySlot::Bag(index) => (&mut file.bag, index),
                InventorySlot::Stash(index) => (&mut file.stash, index),
            };
            list.resize(index.into(), None);
            list.push(Some(gear.clone()));
        }
        Self { vendor: inventory.shop, ..file }
    }

    pub fn restore_into(self, content: &Content, hero: &mut Hero) -> Result<()> {
        const MAX_SLOTS: usize = 10_000;
        ensure!(
            self.equipped.len() <= GearSlot::EQUIPMENT_SLOTS.len(),
            "gear.worn: must have at most {} slots",
            GearSlot::EQUIPMENT_SLOTS.len()
        );
        ensure!(
            self.bag.len().max(self.stash.len()) <= MAX_SLOTS,
            "gear: bag or stash is over the limit of {MAX_SLOTS} slots"
        );
        hero.inventory.shop = self.vendor;
        let with_slots =
            |list: Vec<Option<Gear>>, make_slot: fn(u16) -> InventorySlot| (0..=u16::MAX).map(make_slot).zip(list);
        // Restore the bag last: a mod may have shrunk it, and items that no longer fit need a free slot elsewhere.
        for (slot, gear) in with_slots(self.equipped, InventorySlot::Worn)
            .chain(with_slots(self.stash, InventorySlot::Stash))
            .chain(with_slots(self.bag, InventorySlot::Bag))
        {
            if let Some(gear) = gear {
                let preferred_slot = (!slot.is_in_bag() || slot.can_hold(content, &gear)).then_some(slot);
                hero.inventory.add_gear(content, gear, preferred_slot);
            }
        }
        migrate_counted_gear(content, hero);
        Ok(())
    }
}

/// Older saves store gear as counts in `bag`, where it was active. Equip it, so that it stays active.
fn migrate_counted_gear(content: &Content, hero: &mut Hero) {
    /// The excess stays a count, so that a huge count cannot exhaust memory.
    const MAX_COPIES_PER_ITEM: u32 = 100;
    for (id, _) in content.items.iter().filter(|(_, item)| item.slot.is_some()) {
        for _ in 0..hero.count_item(content, id).min(MAX_COPIES_PER_ITEM) {
            let gear = Gear::from_item(content, id);
            let free_slot = hero.inventory.find_empty_slot(InventorySlot::iter_equipment_for(content, &gear));
            hero.inventory.add_gear(content, gear, free_slot);
            hero.consume_item(content, id);
        }
    }
}

/// The ids of items and affixes in a hero's gear that the content lacks, each with its kind.
pub fn list_unresolved_gear<'a>(content: &'a Content, hero: &'a Hero) -> impl Iterator<Item = (&'static str, &'a str)> {
    hero.inventory.iter().map(|(_, gear)| gear).chain(&hero.inventory.shop.lost_property).flat_map(|gear| {
        let item = gear.get_item(content).is_none().then_some(("item", gear.item.as_str()));
        let affixes = gear.affixes.iter().filter(|rolled| rolled.get_affix(content).is_none());
        item.into_iter().chain(affixes.map(|rolled| ("affix", rolled.id.as_str())))
    })
}
