//! Catacombs party definitions: roles, upgrade branches, boons and combos.

use super::deserialize_non_empty;
use crate::content::defs::{CreatureDef, Power, Skill, default_one};
use crate::content::{Id, ImageId, Rgb, Ticks, Tiles};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

#[derive(Debug, Deserialize, JsonSchema)]
pub struct PartyRules {
    /// The time window that must contain all of a combo's actions.
    #[serde(rename = "turn")]
    pub combo_window: Ticks,
    #[serde(rename = "combo_lasts")]
    pub combo_duration: Ticks,
    #[serde(rename = "combo_rests")]
    pub combo_cooldown: Ticks,
    /// The damage bonus against a target that another member has hit within `turn`.
    #[serde(rename = "together")]
    pub focus_fire_bonus: f32,
    /// In combat, a hireling casts a ready skill automatically after this timeout, or heals any member whose life
    /// fraction is below `heals_below`.
    #[serde(rename = "patience")]
    pub auto_cast_timeout: Ticks,
    pub heals_below: f32,
    /// A hireling drinks a potion below the first life fraction, or below the second if that would complete a combo.
    pub drinks_below: [f32; 2],
    /// Hirelings reserve this many life potions for the hero. The merchant sells none beyond `most_potions`.
    #[serde(rename = "potions_kept")]
    pub reserved_potions: u32,
    #[serde(rename = "most_potions")]
    pub max_potions: u32,
    pub revive_range: Tiles,
    pub revive_time: Ticks,
    pub revived_life: f32,
    pub sense_range: Tiles,
    pub boons_offered: u8,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum PartyRole {
    Warrior,
    Mage,
    Healer,
    Rogue,
}

impl PartyRole {
    pub const ALL: [Self; 4] = [Self::Warrior, Self::Mage, Self::Healer, Self::Rogue];
}

#[derive(Debug, Deserialize, JsonSchema)]
pub struct RoleDefs {
    warrior: RoleDef,
    mage: RoleDef,
    healer: RoleDef,
    rogue: RoleDef,
}

impl std::ops::Index<PartyRole> for RoleDefs {
    type Output = RoleDef;

    fn index(&self, role: PartyRole) -> &RoleDef {
        [&self.warrior, &self.mage, &self.healer, &self.rogue][role as usize]
    }
}

/// The definition of a party role.
#[derive(Debug, Deserialize, JsonSchema)]
pub struct RoleDef {
    pub name: String,
    #[serde(rename = "colour")]
    pub color: Rgb,
    /// The hireling's attack is also added to `skill` when the hero has this role.
    pub hireling: Id<CreatureDef>,
    /// Each point of skill power adds 0.01 to its effectiveness.
    pub skill: Id<Skill>,
    /// The skill restores this much life, plus half the skill power, to the most injured member.
    #[serde(default)]
    pub heals: f32,
    /// The caster first moves behind the target.
    #[serde(default)]
    pub from_behind: bool,
    #[serde(default)]
    pub senses_secrets: bool,
    pub branches: Vec<Branch>,
    #[serde(default)]
    pub lines: HirelingLines,
}

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct HirelingLines {
    /// One per theme.
    pub floor_lines: Vec<String>,
    #[serde(rename = "fell_line")]
    pub downed_line: String,
    #[serde(rename = "rose_line")]
    pub revived_line: String,
    pub secret_line: String,
}

#[derive(Debug, Deserialize, JsonSchema)]
pub struct Branch {
    pub id: String,
    pub name: String,
    pub icon: Option<ImageId>,
    pub nodes: Vec<BranchNode>,
}

#[derive(Debug, Deserialize, JsonSchema)]
pub struct BranchNode {
    pub name: String,
    pub perks: Perks,
}

/// A bonus that a `Power` cannot express, because it is in base values or applies to the run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Perk {
    Life,
    Attack,
    Defence,
    SkillPower,
    /// This and the following variants are fractions, except the last two. Applies to healing both given and received.
    Healing,
    Critical,
    SkillHaste,
    ComboDamage,
    ComboHaste,
    /// Against elites and bosses.
    EliteDamage,
    /// Reduces the duration of statuses applied by enemies.
    #[serde(rename = "remedy")]
    StatusResistance,
    /// The refunded fraction of merchant purchases.
    Rebate,
    /// Life potions granted on each new floor.
    Potions,
    /// If above 0, each floor's map is revealed on arrival.
    #[serde(rename = "chart")]
    RevealMap,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(transparent)]
pub struct Perks(#[schemars(with = "BTreeMap<String, f32>")] pub BTreeMap<Perk, f32>);

impl Perks {
    pub fn get(&self, perk: Perk) -> f32 {
        self.0.get(&perk).copied().unwrap_or(0.0)
    }

    pub fn merge(&mut self, other: &Self) {
        other.0.iter().for_each(|(&perk, amount)| *self.0.entry(perk).or_default() += amount);
    }
}

/// A bonus that applies to every member for the rest of the run.
#[derive(Debug, Deserialize, JsonSchema)]
pub struct Boon {
    pub id: String,
    pub name: String,
    #[serde(default)]
    pub description: String,
    pub icon: Option<ImageId>,
    #[serde(default)]
    pub power: Power,
    #[serde(default)]
    pub perks: Perks,
}

#[derive(Debug, Deserialize, JsonSchema)]
pub struct Combo {
    pub id: String,
    pub name: String,
    pub icon: Option<ImageId>,
    #[serde(deserialize_with = "deserialize_non_empty")]
    #[serde(rename = "needs")]
    pub requirements: Vec<ComboRequirement>,
    #[serde(default = "default_one")]
    pub damage: f32,
    #[serde(default)]
    pub attack: f32,
    #[serde(default)]
    pub heals: f32,
    /// Only this skill's `look` is used.
    #[serde(rename = "flourish")]
    pub vfx_skill: Id<Skill>,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, JsonSchema)]
pub struct ComboRequirement {
    pub role: PartyRole,
    #[serde(rename = "act")]
    pub action: PartyAction,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum PartyAction {
    /// The role's skill.
    Skill,
    /// Any other hit.
    Attack,
    Item,
}
