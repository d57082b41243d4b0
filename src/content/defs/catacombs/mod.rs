//! Catacombs (roguelike mode) definitions from `data/catacombs.json`. Life, attack, defense, healing and gold are base
//! values, which each floor scales.

mod events;
mod party;

pub use events::{EventChoice, EventCost, EventResult, EventRoom, FloorScaledValue};
pub use party::{
    Boon, Branch, BranchNode, Combo, ComboRequirement, HirelingLines, PartyAction, PartyRole, PartyRules, Perk, Perks,
    RoleDef, RoleDefs,
};

use super::{CreatureDef, LevelDef, LootTable, Prop, Skill, Status, StatusApplication};
use crate::content::{Id, Rgb, Ticks};
use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize, de::Error};
use std::collections::BTreeMap;

#[derive(Debug, Deserialize, JsonSchema)]
pub struct Catacombs {
    #[serde(deserialize_with = "deserialize_non_empty")]
    pub floors: Vec<FloorScale>,
    #[serde(deserialize_with = "deserialize_non_empty")]
    pub themes: Vec<FloorTheme>,
    #[serde(rename = "room_odds")]
    #[schemars(with = "BTreeMap<String, f32>")]
    pub room_weights: BTreeMap<RoomKind, f32>,
    /// Monsters common to every theme.
    pub monsters: Vec<MonsterSpawn>,
    pub prefix_chance: f32,
    #[serde(rename = "furniture")]
    pub props: CatacombsProps,
    pub party: PartyRules,
    pub roles: RoleDefs,
    /// The party role of the hero, by class id. Defaults to `warrior`.
    pub classes: BTreeMap<String, PartyRole>,
    pub combos: Vec<Combo>,
    pub boons: Vec<Boon>,
    pub events: Vec<EventRoom>,
    /// The loot table for gear from events.
    pub event_gear: LootTable,
    /// The status that an event's curse applies to the party for the rest of the floor.
    pub curse: StatusApplication,
    #[serde(rename = "pay")]
    pub rewards: RewardRules,
}

fn deserialize_non_empty<'de, D: Deserializer<'de>, T: Deserialize<'de>>(deserializer: D) -> Result<Vec<T>, D::Error> {
    let list = Vec::deserialize(deserializer)?;
    if list.is_empty() { Err(Error::custom("the list is empty, expected at least 1 element")) } else { Ok(list) }
}

impl Catacombs {
    /// Also the number of the last floor, since floors are 1-based.
    pub fn floor_count(&self) -> u32 {
        self.floors.len() as u32
    }

    pub fn get_floor_scale(&self, floor: u32) -> &FloorScale {
        &self.floors[floor.clamp(1, self.floor_count()) as usize - 1]
    }

    pub fn get_theme(&self, floor: u32) -> &FloorTheme {
        self.themes.iter().find(|theme| floor <= theme.last_floor).unwrap_or(&self.themes[self.themes.len() - 1])
    }

    /// The boss or mini-boss that guards the stairs of `floor`, and the kind of its room.
    pub fn get_floor_boss(&self, floor: u32) -> Option<(Id<CreatureDef>, RoomKind)> {
        let theme = self.get_theme(floor);
        match theme.last_floor.checked_sub(floor)? {
            0 => Some((theme.boss, RoomKind::Boss)),
            1 => Some((theme.mini_boss, RoomKind::MiniBoss)),
            _ => None,
        }
    }

    pub fn get_class_role(&self, class: &str) -> PartyRole {
        self.classes.get(class).copied().unwrap_or(PartyRole::Warrior)
    }

    pub fn find_boon(&self, id: &str) -> Option<&Boon> {
        self.boons.iter().find(|boon| boon.id == id)
    }

    /// The first floor whose boss is `creature` or whose theme uses `level_id`.
    pub fn find_first_floor(&self, creature: Option<Id<CreatureDef>>, level_id: Option<Id<LevelDef>>) -> Option<u32> {
        let has_boss = |floor| self.get_floor_boss(floor).is_some_and(|(boss, _)| Some(boss) == creature);
        (1..=self.floor_count()).find(|&floor| has_boss(floor) || Some(self.get_theme(floor).level_id) == level_id)
    }

    /// Every enemy type in the Catacombs.
    pub fn creature_types(&self) -> impl Iterator<Item = Id<CreatureDef>> {
        let spawns = self.themes.iter().flat_map(|theme| &theme.monsters).chain(&self.monsters);
        let bosses = self.themes.iter().flat_map(|theme| [theme.boss, theme.mini_boss, theme.hazard.source]);
        spawns.map(|spawn| spawn.creature).chain(bosses)
    }
}

/// One floor's multipliers for base values, and the rewards for clearing it.
#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
pub struct FloorScale {
    pub life: f32,
    pub attack: f32,
    pub defence: f32,
    pub healing: f32,
    pub gold: f32,
    /// Enemy multipliers, applied on top of `life` and `attack`. A boss gets both `foe_life` and `boss_life`.
    #[serde(rename = "foe_life")]
    pub enemy_life: f32,
    #[serde(rename = "foe_attack")]
    pub enemy_attack: f32,
    pub boss_life: f32,
    /// The item level of drops, and the monster level in the armor formula.
    pub level: u32,
    /// The minimum and maximum number of monsters in a room.
    #[serde(rename = "pack")]
    pub pack_size: [u8; 2],
    pub experience: f32,
    pub paste: f32,
}

#[derive(Debug, Deserialize, JsonSchema)]
pub struct FloorTheme {
    /// The level that supplies the name, tileset, lighting, size, props and merchant.
    #[serde(rename = "place")]
    pub level_id: Id<LevelDef>,
    /// The floor of `boss`. `mini_boss` is on the preceding floor.
    pub last_floor: u32,
    #[serde(rename = "colour")]
    pub color: Rgb,
    #[serde(rename = "empowers")]
    pub status_bonus: StatusBonus,
    pub monsters: Vec<MonsterSpawn>,
    pub mini_boss: Id<CreatureDef>,
    pub boss: Id<CreatureDef>,
    /// Placed at each corner of the boss platform.
    pub statue: Option<Id<Prop>>,
    pub hazard: FloorHazard,
}

/// Multiplies a status's damage or, if it deals none, its duration.
#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
pub struct StatusBonus {
    /// If unset, every status matches.
    pub status: Option<Id<Status>>,
    #[serde(rename = "times")]
    pub multiplier: f32,
}

#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
pub struct MonsterSpawn {
    #[serde(rename = "type")]
    pub creature: Id<CreatureDef>,
    #[serde(default)]
    pub from_floor: u32,
    pub to_floor: Option<u32>,
}

/// A floor prop that periodically casts a zone skill.
#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
pub struct FloorHazard {
    pub prop: Id<Prop>,
    pub skill: Id<Skill>,
    /// The creature type that supplies the attack stat and is reported as the killer.
    #[serde(rename = "by")]
    pub source: Id<CreatureDef>,
    pub every: Ticks,
    /// The minimum and maximum count in a combat room or an empty room.
    pub count: [u8; 2],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RoomKind {
    Combat,
    Treasure,
    Shop,
    Event,
    Secret,
    Empty,
    Start,
    MiniBoss,
    Boss,
}

#[derive(Debug, Deserialize, JsonSchema)]
pub struct CatacombsProps {
    pub stairs: Id<Prop>,
    pub sealed_stairs: Id<Prop>,
    /// The marker that a Rogue reveals on a secret wall, and the hint at its base that is always visible.
    pub hollow_wall: Id<Prop>,
    #[serde(rename = "tell")]
    pub secret_hint: Id<Prop>,
    pub treasure: Id<Prop>,
    /// The number of `treasure` props in a secret room. A treasure room has one.
    pub secret_treasure: u8,
    pub breakables: Vec<Id<Prop>>,
}

/// Rewards for a cleared floor, multiplied by the floor number.
#[derive(Debug, Deserialize, JsonSchema)]
pub struct RewardRules {
    pub scrap: f32,
    pub paste: f32,
    /// The fractional bonus for each empty hireling slot.
    #[serde(rename = "per_vacancy")]
    pub bonus_per_empty_slot: f32,
}
