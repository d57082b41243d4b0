//! `Gear`: an instance of an equippable item, with its affixes, name and price.

use crate::content::{Affix, Content, GearSlot, Id, Item, Power, Rarity, format_rare_word_key};
use serde::{Deserialize, Serialize};

/// The item and affixes are stored by name, so that those of a removed mod become inactive instead of being lost.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Gear {
    pub item: String,
    pub level: u32,
    pub rarity: Rarity,
    /// The generated name of a rare item.
    #[serde(default)]
    pub title: Option<String>,
    pub affixes: Vec<RolledAffix>,
    #[serde(default)]
    pub rerolls: u16,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RolledAffix {
    pub id: String,
    pub roll: u16,
}

impl RolledAffix {
    pub fn get_affix<'a>(&self, content: &'a Content) -> Option<&'a Affix> {
        content.affixes.get_by_name(&self.id)
    }

    pub fn get_power(&self, content: &Content) -> Option<Power> {
        self.get_affix(content).map(|affix| affix.power.scale_by_roll(self.roll))
    }
}

impl Gear {
    /// Creates gear with no affixes.
    pub fn from_item(content: &Content, id: Id<Item>) -> Self {
        let item = &content.items[id];
        let rarity = if item.base.is_some() { Rarity::Unique } else { Rarity::Common };
        let (name, level) = (content.items.get_name(id).to_owned(), item.level.max(1));
        Self { item: name, level, rarity, title: None, affixes: Vec::new(), rerolls: 0 }
    }

    /// Returns `None` if the item is not defined or not equippable.
    pub fn get_item<'a>(&self, content: &'a Content) -> Option<&'a Item> {
        content.items.get_by_name(&self.item).filter(|item| item.slot.is_some())
    }

    pub fn get_slot(&self, content: &Content) -> Option<GearSlot> {
        self.get_item(content)?.slot
    }

    /// Returns the base item of a unique, and otherwise the item itself.
    pub fn get_base_item<'a>(&self, content: &'a Content) -> Option<&'a Item> {
        self.get_item(content).map(|item| item.base.map_or(item, |base| &content.items[base]))
    }

    /// Returns the bonuses that a unique adds to its base item.
    pub fn get_unique_power<'a>(&self, content: &'a Content) -> Option<&'a Power> {
        self.get_item(content).filter(|item| item.base.is_some()).map(|item| &item.power)
    }

    /// Returns the combined bonuses of the base item, the unique and the affixes.
    pub fn get_power(&self, content: &Content) -> Power {
        let Some(base) = self.get_base_item(content) else { return Power::default() };
        let rolled = self.affixes.iter().filter_map(|rolled| rolled.get_power(content));
        self.get_unique_power(content).cloned().into_iter().chain(rolled).fold(
            base.power.clone(),
            |mut combined, part| {
                combined.stats.extend(part.stats);
                combined.flags.extend(part.flags);
                combined.triggered_effects.extend(part.triggered_effects);
                combined
            },
        )
    }

    pub fn format_name(&self, content: &Content) -> String {
        let Some(item) = self.get_item(content) else { return self.title.as_ref().unwrap_or(&self.item).clone() };
        let find_affix_name = |suffix: bool| {
            let mut affixes = self.affixes.iter().filter_map(|rolled| rolled.get_affix(content));
            affixes
                .find(|affix| affix.suffix == suffix && self.rarity == Rarity::Magic)
                .map(|affix| affix.name.as_str())
        };
        let name = self.title.as_ref().map_or_else(|| item.name.clone(), |title| translate_rare_name(content, title));
        let [prefix, suffix] = [false, true].map(|suffix| find_affix_name(suffix).unwrap_or_default());
        let full_name =
            content.text.format("gear.magic_name", &[("prefix", &prefix), ("name", &name), ("suffix", &suffix)]);
        full_name.split_whitespace().collect::<Vec<_>>().join(" ")
    }

    /// Returns the price at which the vendor sells it.
    pub fn get_buy_price(&self, content: &Content) -> u64 {
        let (trade, rarity) = (&content.loot.trade, &content.loot.rarities[self.rarity]);
        (((trade.price + trade.price_per_level * self.level as f32) * rarity.price_multiplier).round() as u64).max(1)
    }

    /// Returns the price that the vendor pays for it, at most `get_buy_price`.
    pub fn get_sell_price(&self, content: &Content) -> u64 {
        let price = self.get_buy_price(content);
        ((price as f32 * content.loot.trade.sale_fraction).round() as u64).clamp(1, price)
    }
}

/// Rare names are stored in English, so that saves and recordings do not depend on the locale.
fn translate_rare_name(content: &Content, title: &str) -> String {
    let translate_word = |word: &str| {
        let key = format_rare_word_key(word);
        if content.text.contains_key(&key) { content.text.get(&key) } else { word }.to_owned()
    };
    let (first, second) = title.split_once(' ').unwrap_or((title, ""));
    content.text.format("gear.rare_name", &[("first", &translate_word(first)), ("second", &translate_word(second))])
}
