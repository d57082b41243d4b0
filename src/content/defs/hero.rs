//! Hero definitions: classes, paste trees (passive upgrades) and items.

use super::{Effect, GearSlot, Power, Skill};
use crate::content::{Id, ImageId, Rgb};
use schemars::JsonSchema;
use serde::Deserialize;

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Class {
    pub name: String,
    pub description: String,
    /// Costs no mana, so the hero can always attack.
    pub basic_attack: Option<Id<Skill>>,
    pub skills: Vec<Id<Skill>>,
    /// The innate power of every hero of this class.
    pub power: Power,
    pub stats: ClassStats,
    pub base_sprite: Option<ImageId>,
    /// The full-body image on the class selection screen.
    #[serde(rename = "figure")]
    pub full_body_image: Option<ImageId>,
    pub portrait: Option<ImageId>,
    #[serde(rename = "colour")]
    pub color: Option<Rgb>,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(default)]
pub struct ClassStats {
    pub base_strength: f32,
    pub base_dexterity: f32,
    pub base_intelligence: f32,
    pub base_vitality: f32,
    pub max_life: f32,
    pub max_energy_shield: f32,
    pub max_mana: f32,
}

impl Default for ClassStats {
    fn default() -> Self {
        Self {
            base_strength: 10.0,
            base_dexterity: 10.0,
            base_intelligence: 10.0,
            base_vitality: 10.0,
            max_life: 600.0,
            max_energy_shield: 100.0,
            max_mana: 200.0,
        }
    }
}

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct PasteTree {
    pub nodes: Vec<PasteNode>,
}

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct PasteNode {
    pub id: String,
    pub name: String,
    /// Flavor text only: the tooltip's effect text is generated from `power`.
    pub description: String,
    pub icon: Option<ImageId>,
    /// Node ids. Owning any one of them unlocks this node.
    #[serde(rename = "after")]
    pub prerequisites: Vec<String>,
    /// Column and row on the paste tree screen.
    #[serde(rename = "at")]
    pub position: Option<[f32; 2]>,
    pub power: Power,
}

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Item {
    pub name: String,
    pub description: String,
    pub icon: Option<ImageId>,
    /// The sprite of the dropped item.
    pub sprite: Option<ImageId>,
    /// If set, the item is gear: it can be equipped and does not stack.
    pub slot: Option<GearSlot>,
    /// If set, the item is a unique, which inherits this base item's slot and adds its power.
    pub base: Option<Id<Item>>,
    /// The level at which this gear starts to drop.
    pub level: u32,
    /// Excluded from random drops: only a quest or a map provides it.
    pub never_drops: bool,
    /// A stackable item with a price is always in the vendor's stock.
    pub price: Option<u32>,
    /// Applies while the item is equipped or, if it has no `slot`, while it is in the inventory.
    pub power: Power,
    /// Effects applied when one is consumed.
    pub on_use: Vec<Effect>,
}
