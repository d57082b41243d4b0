//! `Hero`: persistent character progression (level, experience, currencies, inventory, hotbar) and the stats derived
//! from it.

use crate::content::{Class, Content, Id, Item, PasteNode, Rules, Skill, Stat};
use crate::sim::{CommandError, Inventory, StatBlock};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

pub const HOTBAR_SLOTS: usize = 6;

/// Paste nodes and items are stored by name, so those of a removed mod are preserved but have no effect.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Hero {
    pub class: Id<Class>,
    pub level: u32,
    /// Experience accumulated towards the next level.
    pub experience: u64,
    pub enhancements: Enhancements,
    /// The points spent on each skill tree node, by node ID.
    pub skill_ranks: BTreeMap<String, u8>,
    pub paste: u64,
    pub paste_nodes: Vec<String>,
    pub scrap: u64,
    /// Counts of stackable items by name. They use no inventory slots.
    #[serde(rename = "bag")]
    pub item_counts: BTreeMap<String, u32>,
    #[serde(rename = "gear")]
    pub inventory: Inventory,
    pub hotbar: [Option<Id<Skill>>; HOTBAR_SLOTS],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Enhancement {
    Life,
    Mana,
    Shield,
    Damage,
    /// Grants a fraction of each of the other enhancements.
    All,
}

impl Enhancement {
    pub const VALUES: [Self; 5] = [Self::Life, Self::Mana, Self::Shield, Self::Damage, Self::All];
}

/// The points spent on each `Enhancement`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Enhancements {
    pub life: u32,
    pub mana: u32,
    pub shield: u32,
    pub damage: u32,
    pub all: u32,
}

impl Enhancements {
    pub fn count_spent_points(&self) -> u32 {
        [self.life, self.mana, self.shield, self.damage, self.all].into_iter().fold(0, u32::saturating_add)
    }

    fn get_points_mut(&mut self, enhancement: Enhancement) -> &mut u32 {
        match enhancement {
            Enhancement::Life => &mut self.life,
            Enhancement::Mana => &mut self.mana,
            Enhancement::Shield => &mut self.shield,
            Enhancement::Damage => &mut self.damage,
            Enhancement::All => &mut self.all,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Attributes {
    pub strength: f32,
    pub dexterity: f32,
    pub intelligence: f32,
    pub vitality: f32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum NodeState {
    Acquired,
    Available,
    Unavailable,
}

impl Hero {
    pub fn new(content: &Content, class: Id<Class>) -> Self {
        let mut hero = Self {
            class,
            level: 1,
            experience: 0,
            enhancements: Enhancements::default(),
            skill_ranks: BTreeMap::new(),
            paste: 0,
            paste_nodes: Vec::new(),
            scrap: 0,
            item_counts: BTreeMap::new(),
            inventory: Inventory::default(),
            hotbar: [None; HOTBAR_SLOTS],
        };
        let skills = hero.get_known_skills(content);
        hero.hotbar.iter_mut().zip(skills).for_each(|(slot, skill)| *slot = Some(skill));
        hero
    }

    /// Every skill that can be assigned to the hotbar, starting with the basic attack.
    pub fn get_known_skills(&self, content: &Content) -> Vec<Id<Skill>> {
        let class = &content.classes[self.class];
        let basic = class.basic_attack.unwrap_or(content.rules.basic_attack);
        let mut skills = vec![basic];
        for skill in class.skills.iter().copied().chain(self.iter_learned_skills(content)) {
            if !skills.contains(&skill) {
                skills.push(skill);
            }
        }
        skills
    }

    pub fn get_next_level_cost(&self, content: &Content) -> u64 {
        u64::from(self.level).saturating_mul(content.rules.hero.experience_per_level.max(1))
    }

    /// Returns whether the hero gained a level.
    pub fn gain_experience(&mut self, content: &Content, amount: u64) -> bool {
        let previous_level = self.level;
        self.experience = self.experience.saturating_add(amount);
        while self.level < content.rules.hero.max_level && self.experience >= self.get_next_level_cost(content) {
            self.experience -= self.get_next_level_cost(content);
            self.level += 1;
        }
        self.level > previous_level
    }

    pub fn count_unspent_enhancement_points(&self) -> u32 {
        self.level.saturating_sub(self.enhancements.count_spent_points())
    }

    pub fn spend_enhancement_points(&mut self, enhancement: Enhancement, points: u32) -> Result<(), CommandError> {
        if points > self.count_unspent_enhancement_points() {
            return Err(CommandError::NoPoints);
        }
        *self.enhancements.get_points_mut(enhancement) += points;
        Ok(())
    }

    pub fn get_paste_node_state(&self, node: &PasteNode) -> NodeState {
        if self.paste_nodes.contains(&node.id) {
            NodeState::Acquired
        } else if node.prerequisites.is_empty()
            || node.prerequisites.iter().any(|prerequisite| self.paste_nodes.contains(prerequisite))
        {
            NodeState::Available
        } else {
            NodeState::Unavailable
        }
    }

    /// The first available paste node, if the hero has enough paste to buy one.
    pub fn find_affordable_paste_node<'a>(&self, content: &'a Content) -> Option<&'a PasteNode> {
        if self.paste < content.rules.paste_per_node {
            return None;
        }
        content.get_paste_nodes(self.class).iter().find(|node| self.get_paste_node_state(node) == NodeState::Available)
    }

    pub fn buy_paste_node(&mut self, content: &Content, id: &str) -> Result<(), CommandError> {
        let node =
            content.get_paste_nodes(self.class).iter().find(|node| node.id == id).ok_or(CommandError::NotAllowed)?;
        match self.get_paste_node_state(node) {
            NodeState::Acquired => return Err(CommandError::NotAllowed),
            NodeState::Unavailable => return Err(CommandError::Locked),
            NodeState::Available => {}
        }
        self.paste = self.paste.checked_sub(content.rules.paste_per_node).ok_or(CommandError::NoPaste)?;
        self.paste_nodes.push(node.id.clone());
        Ok(())
    }

    /// If `skill` is already on the hotbar, its slot is swapped with `slot`.
    pub fn set_hotbar_slot(&mut self, content: &Content, slot: usize, skill: Id<Skill>) -> Result<(), CommandError> {
        if slot >= HOTBAR_SLOTS || !self.get_known_skills(content).contains(&skill) {
            return Err(CommandError::NotAllowed);
        }
        match self.hotbar.iter().position(|&assigned| assigned == Some(skill)) {
            Some(previous_slot) => self.hotbar.swap(previous_slot, slot),
            None => self.hotbar[slot] = Some(skill),
        }
        Ok(())
    }

    pub fn count_item(&self, content: &Content, item: Id<Item>) -> u32 {
        self.item_counts.get(content.items.get_name(item)).copied().unwrap_or(0)
    }

    pub fn add_item(&mut self, content: &Content, item: Id<Item>, count: u32) {
        let total = self.item_counts.entry(content.items.get_name(item).to_owned()).or_default();
        *total = total.saturating_add(count);
    }

    pub fn consume_item(&mut self, content: &Content, item: Id<Item>) {
        self.item_counts
            .entry(content.items.get_name(item).to_owned())
            .and_modify(|count| *count = count.saturating_sub(1));
        self.item_counts.retain(|_, count| *count > 0);
    }

    pub fn compute_attributes(&self, content: &Content) -> Attributes {
        self.compute_attributes_with(content, &self.collect_bonuses(content))
    }

    /// Every attribute grows with level. The class's highest base attribute uses `main_per_level`.
    fn compute_attributes_with(&self, content: &Content, bonuses: &StatBlock) -> Attributes {
        let (stats, rules) = (&content.classes[self.class].stats, &content.rules.attributes);
        let bases = [stats.base_strength, stats.base_dexterity, stats.base_intelligence, stats.base_vitality];
        let highest = bases.into_iter().fold(f32::MIN, f32::max);
        let scale_to_level = |base: f32| {
            base + (self.level - 1) as f32 * if base == highest { rules.main_per_level } else { rules.per_level }
        };
        let stats = [Stat::Strength, Stat::Dexterity, Stat::Intelligence, Stat::Vitality];
        let [strength, dexterity, intelligence, vitality] = std::array::from_fn(|index| {
            bonuses.compute_total(content, stats[index], None).apply_to(scale_to_level(bases[index]))
        });
        Attributes { strength, dexterity, intelligence, vitality }
    }

    pub fn compute_stat_block(&self, content: &Content) -> StatBlock {
        let Rules { hero, attributes: per_attribute, enhancements: per_point, .. } = &content.rules;
        let mut stat_block = self.collect_bonuses(content);
        let (stats, attributes) =
            (&content.classes[self.class].stats, self.compute_attributes_with(content, &stat_block));
        let effective_points = |points: u32| points as f32 + self.enhancements.all as f32 * per_point.all_fraction;
        let Enhancements { life, mana, shield, damage, .. } = self.enhancements;

        stat_block.base_damage = effective_points(damage) * per_point.damage;
        stat_block.summon_damage = effective_points(damage) * per_point.summon_damage;
        stat_block.summon_life = effective_points(life) * per_point.summon_life;
        let vitality_bonus = (attributes.vitality - stats.base_vitality) * per_attribute.vitality_life;
        for (stat, amount) in [
            (Stat::Life, stats.max_life.max(1.0) + vitality_bonus + effective_points(life) * per_point.life),
            (Stat::Mana, stats.max_mana + effective_points(mana) * per_point.mana),
            (Stat::Shield, stats.max_energy_shield + effective_points(shield) * per_point.shield),
            (Stat::MoveSpeed, hero.speed),
            (Stat::ManaRegen, hero.mana_regen),
            (Stat::LifeRegen, hero.life_regen),
            (Stat::Armour, attributes.strength * per_attribute.strength_armour),
            (Stat::CritChance, hero.crit_chance + attributes.dexterity * per_attribute.dexterity_crit_chance),
        ] {
            stat_block.add_flat(stat, amount);
        }
        let speed_bonus = (attributes.dexterity * per_attribute.dexterity_speed).min(per_attribute.max_speed);
        for (stat, fraction) in [
            (Stat::MeleeDamage, attributes.strength * per_attribute.strength_melee_damage),
            (Stat::SpellDamage, attributes.intelligence * per_attribute.intelligence_spell_damage),
            (
                Stat::ManaRegen,
                (attributes.intelligence - stats.base_intelligence) * per_attribute.intelligence_mana_regen,
            ),
            (Stat::MinionLife, attributes.vitality * per_attribute.vitality_minion_life),
            (Stat::AttackSpeed, speed_bonus),
            (Stat::MoveSpeed, speed_bonus / 2.0),
        ] {
            stat_block.add_increased(stat, fraction);
        }
        stat_block
    }

    /// Sums the bonuses from equipped gear, class, skill trees, paste nodes and carried items.
    fn collect_bonuses(&self, content: &Content) -> StatBlock {
        let mut stat_block = StatBlock::new(self.level);
        self.inventory.iter_equipped(content).for_each(|(_, gear)| stat_block.add_power(&gear.get_power(content)));
        stat_block.add_power(&content.classes[self.class].power);
        self.add_skill_tree_bonuses(content, &mut stat_block);
        let nodes = content.get_paste_nodes(self.class).iter().filter(|node| self.paste_nodes.contains(&node.id));
        let items = self
            .item_counts
            .keys()
            .filter_map(|name| content.items.get_by_name(name))
            .filter(|item| item.slot.is_none());
        nodes
            .map(|node| &node.power)
            .chain(items.map(|item| &item.power))
            .for_each(|power| stat_block.add_power(power));
        stat_block
    }
}
