//! Item generation: rolls loot tables, rarity, a base item for the level, and affixes.

use super::{Gear, RolledAffix};
use crate::content::{
    Affix, Content, Delivery, GearSlot, Id, Item, LootTable, Power, Rarity, Skill, SkillKind, Stat, Trigger,
};
use crate::sim::Rng;

/// Generates random gear for a given level and hotbar.
pub struct ItemGenerator<'a> {
    pub content: &'a Content,
    pub rng: &'a mut Rng,
    pub level: u32,
    /// Gear that does not benefit these skills has a lower weight.
    pub hotbar: &'a [Option<Id<Skill>>],
    /// The fraction by which the weight of each rarity above magic is increased.
    pub rarity_bonus: f32,
}

impl ItemGenerator<'_> {
    /// Rolls `loot_table`. `chance_multiplier` multiplies its chance of dropping any gear.
    pub fn roll_loot_table(&mut self, loot_table: &LootTable, chance_multiplier: f32) -> Vec<Gear> {
        self.roll_items(loot_table, chance_multiplier, false)
    }

    /// Rolls `loot_table` with the equipment slots in round-robin order, so that the stock covers each of them.
    pub fn roll_vendor_stock(&mut self, loot_table: &LootTable) -> Vec<Gear> {
        self.roll_items(loot_table, 1.0, true)
    }

    fn roll_items(&mut self, loot_table: &LootTable, chance_multiplier: f32, is_round_robin: bool) -> Vec<Gear> {
        if !self.rng.roll_chance(loot_table.chance * chance_multiplier) {
            return Vec::new();
        }
        let item_count = self.rng.range_i32(loot_table.item_count[0].into(), loot_table.item_count[1].into());
        let roll_item = |index: i32| {
            let (min_rarity, rarity_multiplier) =
                (if index == 0 { loot_table.min_rarity } else { Rarity::Common }, 1.0 + self.rarity_bonus);
            let weights = Rarity::ALL.into_iter().zip(loot_table.rarities).filter(|(rarity, _)| *rarity >= min_rarity);
            let adjusted_weights = weights.map(|(rarity, weight)| {
                (rarity, weight * if rarity > Rarity::Magic { rarity_multiplier } else { 1.0 })
            });
            let rarity = self.rng.choose_weighted(adjusted_weights).unwrap_or(min_rarity);
            self.roll_gear_for_slot(rarity, is_round_robin.then_some(index as usize))
        };
        (0..item_count).filter_map(roll_item).collect()
    }

    pub fn roll_gear(&mut self, rarity: Rarity) -> Option<Gear> {
        self.roll_gear_for_slot(rarity, None)
    }

    /// Falls back to a rare if no unique has a low enough level.
    fn roll_gear_for_slot(&mut self, rarity: Rarity, slot_index: Option<usize>) -> Option<Gear> {
        let unique = if rarity == Rarity::Unique { self.roll_unique_item() } else { None };
        match unique {
            Some(unique) => Some(self.create_gear(unique, rarity)),
            None => self.roll_base_item(slot_index).map(|base| self.create_gear(base, rarity.min(Rarity::Rare))),
        }
    }

    /// Creates gear of `item` with the affix count of `rarity`. A unique item always has unique rarity.
    pub fn create_gear(&mut self, item: Id<Item>, rarity: Rarity) -> Gear {
        let (rules, mut gear) = (&self.content.loot, Gear::from_item(self.content, item));
        (gear.level, gear.rarity) = (gear.level.max(self.level), gear.rarity.max(rarity.min(Rarity::Rare)));
        let [min, max] = rules.rarities[gear.rarity].affixes;
        for _ in 0..self.rng.range_i32(min.into(), max.into()) {
            let affix = self.roll_affix(&gear);
            gear.affixes.extend(affix);
        }
        gear.affixes.sort_by_key(|rolled| self.content.affixes.find_id(&rolled.id));
        if gear.rarity == Rarity::Rare {
            let words = rules.rare_names.each_ref().map(|words| words.iter().map(String::as_str).collect::<Vec<_>>());
            let words: Vec<_> = words.iter().filter_map(|words| self.rng.choose(words)).collect();
            gear.title = Some(words.join(" ")).filter(|title| !title.is_empty());
        }
        gear
    }

    /// Rolls an affix that `gear` does not have. At most half of the maximum count, rounded up, are prefixes or
    /// suffixes.
    pub fn roll_affix(&mut self, gear: &Gear) -> Option<RolledAffix> {
        let (content, slot) = (self.content, gear.get_slot(self.content)?);
        let max_per_kind = usize::from(content.loot.rarities[gear.rarity].affixes[1]).div_ceil(2);
        let has_capacity = [false, true].map(|suffix| {
            let existing = gear.affixes.iter().filter_map(|rolled| rolled.get_affix(content));
            existing.filter(|affix| affix.suffix == suffix).count() < max_per_kind
        });
        let count_unlocked_tiers =
            |affix: &Affix| affix.tiers.iter().take_while(|tier| tier.level <= gear.level).count();
        let candidates: Vec<_> = (content.affixes.iter())
            .filter(|(_, affix)| affix.slots.contains(&slot) && has_capacity[usize::from(affix.suffix)])
            .filter(|&(id, _)| gear.affixes.iter().all(|rolled| rolled.id != content.affixes.get_name(id)))
            .filter(|(_, affix)| count_unlocked_tiers(affix) > 0)
            .map(|(id, affix)| (id, affix.weight * self.get_suitability_weight(&affix.power)))
            .collect();
        let id = self.rng.choose_weighted(candidates.iter().copied())?;
        let max_tier = count_unlocked_tiers(&content.affixes[id]) as i32 - 1;
        let tier = self.rng.range_i32((max_tier - i32::from(content.loot.tier_spread)).max(0), max_tier);
        let [min, max] = content.affixes[id].tiers[tier as usize].roll;
        Some(RolledAffix {
            id: content.affixes.get_name(id).to_owned(),
            roll: self.rng.range_i32(min.into(), max.into()) as u16,
        })
    }

    fn can_drop(&self, item: &Item) -> bool {
        item.slot.is_some()
            && !item.never_drops
            && item.level <= self.level.saturating_add(self.content.loot.level_lead)
    }

    /// Picks the slot first, so that a slot's frequency does not depend on its number of base items.
    fn roll_base_item(&mut self, slot_index: Option<usize>) -> Option<Id<Item>> {
        let content = self.content;
        let bases: Vec<_> =
            content.items.iter().filter(|(_, item)| item.base.is_none() && self.can_drop(item)).collect();
        let has_base_item = |slot: &GearSlot| bases.iter().any(|(_, item)| item.slot == Some(*slot));
        // The weapon slot is listed twice: it matters most and has the most base items.
        let slots: Vec<_> =
            GearSlot::EQUIPMENT_SLOTS.into_iter().chain([GearSlot::Weapon]).filter(has_base_item).collect();
        let slot = slot_index
            .map_or_else(|| self.rng.choose(&slots), |slot_index| slots.iter().cycle().nth(slot_index).copied());
        let bases = || bases.iter().filter(|(_, item)| item.slot == slot);
        let max_level = bases().map(|(_, item)| item.level).max()?;
        let get_level_weight =
            |item: &Item| libm::exp2f((item.level as f32 - max_level as f32) / content.loot.level_half_life.max(0.1));
        let candidates: Vec<_> = bases()
            .map(|&(id, item)| (id, get_level_weight(item) * self.get_suitability_weight(&item.power)))
            .collect();
        self.rng.choose_weighted(candidates.iter().copied())
    }

    fn roll_unique_item(&mut self) -> Option<Id<Item>> {
        let uniques = self.content.items.iter().filter(|(_, item)| item.base.is_some() && self.can_drop(item));
        let candidates: Vec<_> = uniques.map(|(id, item)| (id, self.get_suitability_weight(&item.power))).collect();
        self.rng.choose_weighted(candidates.iter().copied())
    }

    fn get_suitability_weight(&self, power: &Power) -> f32 {
        if is_usable_with_hotbar(self.content, self.hotbar, power) { 1.0 } else { self.content.loot.off_build_weight }
    }
}

/// Whether every modifier and triggered effect of `power` applies to a hero with `hotbar`.
pub(super) fn is_usable_with_hotbar(content: &Content, hotbar: &[Option<Id<Skill>>], power: &Power) -> bool {
    let has_skill_matching =
        |predicate: &dyn Fn(&Skill) -> bool| hotbar.iter().flatten().any(|&id| predicate(&content.skills[id]));
    let has_skill =
        |skill: Option<Id<Skill>>| skill.is_none_or(|id| id == content.rules.blink || hotbar.contains(&skill));
    let has_summon_skill = || has_skill_matching(&|skill| matches!(skill.delivery, Delivery::Summon(_)));
    let has_stat = |stat| match stat {
        Stat::MeleeDamage => has_skill_matching(&|skill| skill.kind == SkillKind::Melee),
        Stat::SpellDamage | Stat::RepeatChance => has_skill_matching(&|skill| skill.kind == SkillKind::Spell),
        Stat::MinionLife | Stat::MinionDamage => has_summon_skill(),
        Stat::ChainRange | Stat::JumpDamage => {
            has_skill_matching(&|skill| matches!(skill.delivery, Delivery::Chain { .. }))
        }
        Stat::Projectiles => {
            has_skill_matching(&|skill| matches!(skill.delivery, Delivery::Chain { .. } | Delivery::Projectile(_)))
        }
        _ => true,
    };
    let has_trigger =
        |trigger| !matches!(trigger, Trigger::Summon | Trigger::MinionHit | Trigger::MinionDeath) || has_summon_skill();
    power.stats.iter().all(|modifier| has_stat(modifier.stat) && has_skill(modifier.skill))
        && power
            .triggered_effects
            .iter()
            .all(|triggered_effect| has_trigger(triggered_effect.on) && has_skill(triggered_effect.skill))
}
