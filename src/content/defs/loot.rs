//! Loot definitions: gear slots, rarities, affixes, loot tables and the tuning values of `data/loot.json`.

use super::{Power, Prop, default_one};
use crate::content::{Id, ImageId, Rgb};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum GearSlot {
    Weapon,
    OffHand,
    Helmet,
    Body,
    Gloves,
    Boots,
    Amulet,
    Ring,
}

impl GearSlot {
    /// The hero's equipment slots, in save file order.
    pub const EQUIPMENT_SLOTS: [Self; 9] = {
        [
            GearSlot::Weapon,
            GearSlot::OffHand,
            GearSlot::Helmet,
            GearSlot::Body,
            GearSlot::Gloves,
            GearSlot::Boots,
            GearSlot::Amulet,
            GearSlot::Ring,
            GearSlot::Ring,
        ]
    };
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Rarity {
    #[default]
    Common,
    Magic,
    Rare,
    Unique,
}

impl Rarity {
    pub const ALL: [Self; 4] = [Self::Common, Self::Magic, Self::Rare, Self::Unique];
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Affix {
    /// The text added to a magic item's name.
    pub name: String,
    /// Whether `name` follows the item's name. Prefixes and suffixes have separate limits.
    pub suffix: bool,
    pub slots: Vec<GearSlot>,
    pub weight: f32,
    /// The power per point of the rolled value.
    pub power: Power,
    /// In ascending order of strength.
    pub tiers: Vec<AffixTier>,
}

impl Default for Affix {
    fn default() -> Self {
        let (name, slots, power, tiers) = Default::default();
        Self { name, suffix: false, slots, weight: 1.0, power, tiers }
    }
}

impl Affix {
    /// The index of the tier that contains `roll`.
    pub fn find_tier_index(&self, roll: u16) -> usize {
        self.tiers.iter().rposition(|tier| roll >= tier.roll[0]).unwrap_or(0)
    }
}

#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
pub struct AffixTier {
    /// The minimum item level for this tier.
    pub level: u32,
    pub roll: [u16; 2],
}

/// The loot table of an enemy, a container or the vendor's stock.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub struct LootTable {
    /// The chance that any gear drops.
    #[serde(default = "default_one")]
    pub chance: f32,
    #[serde(rename = "pieces")]
    pub item_count: [u8; 2],
    /// The weights of common, magic, rare and unique.
    pub rarities: [f32; 4],
    /// The minimum rarity of the first item.
    #[serde(default)]
    #[serde(rename = "at_least")]
    pub min_rarity: Rarity,
    /// Also drops the scrap, paste and potions of an enemy with this `xp_value`.
    #[serde(default)]
    #[serde(rename = "worth")]
    pub xp_value: f32,
}

/// Makes a prop a chest or a breakable.
#[derive(Debug, Deserialize, JsonSchema)]
pub struct Container {
    #[serde(rename = "hoard")]
    pub loot_table: LootTable,
    /// The prop that replaces it once opened.
    #[serde(rename = "emptied")]
    pub opened_prop: Id<Prop>,
    /// Opened by a hit or by contact. Otherwise the hero must interact with it.
    #[serde(default)]
    #[serde(rename = "fragile")]
    pub breakable: bool,
}

#[derive(Debug, Deserialize, JsonSchema)]
pub struct LootRules {
    pub bag_size: u8,
    pub stash_size: u8,
    pub rarities: ByRarity<RarityRules>,
    /// An affix rolls the highest tier that the item level allows, or up to this many tiers below.
    pub tier_spread: u8,
    /// A base item may drop this many levels below its own `level`.
    pub level_lead: u32,
    /// A base item's drop weight halves for every this many levels that it is below the best base for its slot.
    pub level_half_life: f32,
    /// The weight multiplier for powers that benefit none of the skills on the hero's hotbar.
    #[serde(rename = "unsuited")]
    pub off_build_weight: f32,
    /// A rare item's name is one word from each list.
    pub rare_names: [Vec<String>; 2],
    #[serde(rename = "hoards")]
    pub loot_tables: LootTables,
    pub containers: Vec<ContainerSpawn>,
    pub trade: TradeRules,
    /// The sprites for each gear slot.
    #[schemars(with = "BTreeMap<String, SlotImages>")]
    pub sprites: BTreeMap<GearSlot, SlotImages>,
}

#[derive(Debug, Deserialize, JsonSchema)]
pub struct SlotImages {
    pub ground: ImageId,
    pub empty: ImageId,
}

#[derive(Debug, Deserialize, JsonSchema)]
pub struct ByRarity<T> {
    common: T,
    magic: T,
    rare: T,
    unique: T,
}

impl<T> std::ops::Index<Rarity> for ByRarity<T> {
    type Output = T;
    fn index(&self, rarity: Rarity) -> &T {
        [&self.common, &self.magic, &self.rare, &self.unique][rarity as usize]
    }
}

#[derive(Debug, Deserialize, JsonSchema)]
pub struct RarityRules {
    pub affixes: [u8; 2],
    #[serde(rename = "worth")]
    pub price_multiplier: f32,
    #[serde(rename = "colour")]
    pub color: Rgb,
    /// The height of the loot beam, in world pixels.
    #[serde(rename = "beam")]
    pub beam_height: f32,
}

#[derive(Debug, Deserialize, JsonSchema)]
pub struct LootTables {
    /// Its `chance` applies to an enemy whose `xp_value` is `enemy_worth`, and scales with `xp_value`.
    pub enemy: LootTable,
    #[serde(rename = "enemy_worth")]
    pub enemy_xp_value: f32,
    pub elite: LootTable,
    pub boss: LootTable,
    pub wave: LootTable,
    pub vendor: LootTable,
}

/// A container type that is spawned in generated dungeons.
#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
pub struct ContainerSpawn {
    #[serde(rename = "type")]
    pub prop: Id<Prop>,
    /// The count per enemy pack. A breakable container spawns with up to two more.
    pub per_pack: f32,
}

#[derive(Debug, Deserialize, JsonSchema)]
pub struct TradeRules {
    /// The price of a common item is `price + price_per_level × item level`.
    pub price: f32,
    pub price_per_level: f32,
    /// The fraction of the price that the vendor pays.
    #[serde(rename = "sale_share")]
    pub sale_fraction: f32,
    /// The stock is regenerated after this many kills.
    pub restock_kills: u64,
    /// The capacity of the vendor's buyback list, and of the lost property list.
    #[serde(rename = "shelf_size")]
    pub buyback_capacity: u8,
    /// The cost of an item's first reroll as a fraction of its price, and the cost growth of each later reroll.
    #[serde(rename = "reroll_share")]
    pub reroll_fraction: f32,
    pub reroll_growth: f32,
    pub paste_per_scrap: f32,
}
