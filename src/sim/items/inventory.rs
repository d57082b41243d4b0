//! The hero's inventory: equipped gear, the bag and the stash. Moving gear between slots equips and unequips it.

use super::{Gear, Shop};
use crate::content::{Content, GearSlot, Rarity};
use crate::sim::CommandError;
use serde::{Deserialize, Serialize};
use std::{cmp::Reverse, collections::BTreeMap};

/// A slot that holds one item. `Worn` is an equipment slot, and indexes `GearSlot::WORN`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum InventorySlot {
    Worn(u16),
    Bag(u16),
    Stash(u16),
}

impl InventorySlot {
    pub fn iter_equipment() -> impl Iterator<Item = Self> {
        (0..GearSlot::EQUIPMENT_SLOTS.len() as u16).map(Self::Worn)
    }

    pub fn iter_bag(content: &Content) -> impl Iterator<Item = Self> + use<> {
        (0..content.loot.bag_size.into()).map(Self::Bag)
    }

    pub fn iter_stash(content: &Content) -> impl Iterator<Item = Self> + use<> {
        (0..content.loot.stash_size.into()).map(Self::Stash)
    }

    /// Iterates over the equipment slots in which `gear` can be equipped.
    pub fn iter_equipment_for(content: &Content, gear: &Gear) -> impl Iterator<Item = Self> + use<> {
        let gear_slot = gear.get_slot(content);
        Self::iter_equipment().filter(move |slot| slot.get_gear_slot() == gear_slot)
    }

    pub fn get_gear_slot(self) -> Option<GearSlot> {
        let Self::Worn(index) = self else { return None };
        GearSlot::EQUIPMENT_SLOTS.get(usize::from(index)).copied()
    }

    pub fn is_in_bag(self) -> bool {
        matches!(self, Self::Bag(_))
    }

    pub fn is_in_stash(self) -> bool {
        matches!(self, Self::Stash(_))
    }

    /// Whether the player may put `gear` in this slot. Only rewards overflow the stash size.
    pub fn can_hold(self, content: &Content, gear: &Gear) -> bool {
        match self {
            Self::Worn(_) => self.get_gear_slot().is_some() && self.get_gear_slot() == gear.get_slot(content),
            Self::Bag(index) => index < content.loot.bag_size.into(),
            Self::Stash(index) => index < content.loot.stash_size.into(),
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Inventory {
    #[serde(rename = "cells")]
    slots: BTreeMap<InventorySlot, Gear>,
    pub shop: Shop,
}

impl Inventory {
    pub fn get(&self, slot: InventorySlot) -> Option<&Gear> {
        self.slots.get(&slot)
    }

    pub fn iter(&self) -> impl Iterator<Item = (InventorySlot, &Gear)> {
        self.slots.iter().map(|(&slot, gear)| (slot, gear))
    }

    pub fn iter_bag(&self) -> impl Iterator<Item = (InventorySlot, &Gear)> {
        self.iter().filter(|(slot, _)| slot.is_in_bag())
    }

    /// Iterates over the equipped gear that is valid in its slot. A mod may have removed an item or changed its slot.
    pub fn iter_equipped<'a>(&'a self, content: &'a Content) -> impl Iterator<Item = (InventorySlot, &'a Gear)> {
        self.iter()
            .take_while(|(slot, _)| matches!(slot, InventorySlot::Worn(_)))
            .filter(|(slot, gear)| slot.can_hold(content, gear))
    }

    /// Returns a copy that holds only the equipped gear, for comparisons.
    pub fn clone_equipped(&self) -> Self {
        let equipped = self.iter().take_while(|(slot, _)| matches!(slot, InventorySlot::Worn(_)));
        Self { slots: equipped.map(|(slot, gear)| (slot, gear.clone())).collect(), shop: Shop::default() }
    }

    pub fn find_empty_slot(&self, mut slots: impl Iterator<Item = InventorySlot>) -> Option<InventorySlot> {
        slots.find(|slot| !self.slots.contains_key(slot))
    }

    /// Returns the gear that `slot` held before.
    #[must_use]
    pub fn insert(&mut self, slot: InventorySlot, gear: Gear) -> Option<Gear> {
        self.slots.insert(slot, gear)
    }

    #[must_use]
    pub fn remove(&mut self, slot: InventorySlot) -> Option<Gear> {
        self.slots.remove(&slot)
    }

    pub(super) fn get_mut(&mut self, slot: InventorySlot) -> Option<&mut Gear> {
        self.slots.get_mut(&slot)
    }

    /// Returns the slot for newly acquired `gear`: an empty equipment slot (auto-equip), else the bag. Uniques are
    /// never auto-equipped, because they may have drawbacks.
    pub fn find_slot_for(&self, content: &Content, gear: &Gear) -> Option<InventorySlot> {
        let equipment_slot = if gear.rarity == Rarity::Unique {
            None
        } else {
            self.find_empty_slot(InventorySlot::iter_equipment_for(content, gear))
        };
        equipment_slot.or_else(|| self.find_empty_slot(InventorySlot::iter_bag(content)))
    }

    /// Adds `gear` unconditionally: to `preferred_slot` if it is empty, else to the bag, else to the stash.
    pub fn add_gear(&mut self, content: &Content, gear: Gear, preferred_slot: Option<InventorySlot>) -> InventorySlot {
        let candidates = preferred_slot
            .into_iter()
            .chain(InventorySlot::iter_bag(content))
            .chain((0..=u16::MAX).map(InventorySlot::Stash));
        let slot = self.find_empty_slot(candidates).unwrap_or(InventorySlot::Stash(u16::MAX));
        self.slots.insert(slot, gear);
        slot
    }

    /// Moves gear from `from` to `to`, which may equip or unequip it. Gear already in `to` is swapped into `from`, or
    /// goes to the bag if `from` cannot hold it.
    pub fn move_gear(&mut self, content: &Content, from: InventorySlot, to: InventorySlot) -> Result<(), CommandError> {
        if from == to {
            return Err(CommandError::NotAllowed);
        }
        let gear = self.get(from).ok_or(CommandError::NotAllowed)?;
        if !to.can_hold(content, gear) {
            return Err(if gear.get_item(content).is_some() {
                CommandError::WrongSlot
            } else {
                CommandError::ModNotLoaded
            });
        }
        let swap_slot = match self.get(to) {
            Some(other) if from.get_gear_slot().is_some() && !from.can_hold(content, other) => {
                self.find_empty_slot(InventorySlot::iter_bag(content)).ok_or(CommandError::BagFull)?
            }
            _ => from,
        };
        let displaced = self.slots.remove(&from).and_then(|gear| self.slots.insert(to, gear));
        if let Some(other) = displaced {
            self.slots.insert(swap_slot, other);
        }
        Ok(())
    }

    /// Compacts the bag or the stash, ordered by gear slot, then by descending rarity and level.
    pub fn sort_container(&mut self, content: &Content, make_slot: fn(u16) -> InventorySlot) {
        let slots: Vec<_> = self.slots.range(make_slot(0)..=make_slot(u16::MAX)).map(|(&slot, _)| slot).collect();
        let mut items: Vec<_> = slots.iter().filter_map(|slot| self.slots.remove(slot)).collect();
        items.sort_by_key(|gear| {
            let gear_slot = gear.get_slot(content);
            (gear_slot.is_none(), gear_slot, Reverse(gear.rarity), Reverse(gear.level), gear.item.clone())
        });
        self.slots.extend((0..=u16::MAX).map(make_slot).zip(items));
    }
}
