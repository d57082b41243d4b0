//! Global tuning values from `data/rules.json`, and the ids of content that the engine depends on.

use super::{Item, LevelDef, Prop, Skill, Tileset};
use crate::content::{Id, ImageId, Ticks, Tiles};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

#[derive(Debug, Deserialize, JsonSchema)]
pub struct Rules {
    pub town: Id<LevelDef>,
    /// The class selection level.
    pub class_room: Id<LevelDef>,
    pub tileset: Id<Tileset>,
    pub blink: Id<Skill>,
    /// The default for a class with no `basic_attack`.
    pub basic_attack: Id<Skill>,
    pub hero: HeroRules,
    pub attributes: AttributeRules,
    pub enhancements: EnhancementRules,
    pub combat: CombatRules,
    pub difficulty: DifficultyRules,
    pub footing: FootingRules,
    pub trees: TreeRules,
    pub enemies: EnemyRules,
    pub minions: MinionRules,
    pub potions: PotionRules,
    pub paste_per_node: u64,
    #[serde(rename = "fixtures")]
    pub interactables: InteractableProps,
    /// UI images, by name.
    #[serde(rename = "pictures")]
    pub images: BTreeMap<String, ImageId>,
    pub busts: Vec<Bust>,
}

/// An animated sheet that conversations show instead of a still portrait.
#[derive(Debug, Deserialize, JsonSchema)]
pub struct Bust {
    pub portrait: ImageId,
    pub sprite: ImageId,
}

#[derive(Debug, Deserialize, JsonSchema)]
pub struct HeroRules {
    /// In tiles per second.
    pub speed: f32,
    pub speed_while_attacking: f32,
    #[serde(rename = "sight")]
    pub sight_radius: Tiles,
    pub experience_per_level: u64,
    #[serde(rename = "top_level")]
    pub max_level: u32,
    pub mana_regen: f32,
    pub life_regen: f32,
    /// The fraction of life regenerated per second out of combat. Disabled in the Catacombs, which are about attrition.
    pub resting_life_regen: f32,
    pub shield_delay: Ticks,
    pub shield_recharge: f32,
    pub crit_chance: f32,
    pub scrap_lost_on_death: f32,
    pub town_portal_time: Ticks,
}

/// The bonus per point of each attribute. Only vitality above the class's base counts, because `max_life` includes the
/// base.
#[derive(Debug, Deserialize, JsonSchema)]
pub struct AttributeRules {
    pub per_level: f32,
    pub main_per_level: f32,
    pub strength_melee_damage: f32,
    pub strength_armour: f32,
    pub dexterity_speed: f32,
    #[serde(rename = "most_speed")]
    pub max_speed: f32,
    pub dexterity_crit_chance: f32,
    pub intelligence_spell_damage: f32,
    pub intelligence_mana_regen: f32,
    pub vitality_life: f32,
    pub vitality_minion_life: f32,
}

#[derive(Debug, Deserialize, JsonSchema)]
pub struct EnhancementRules {
    pub life: f32,
    pub mana: f32,
    pub shield: f32,
    pub damage: f32,
    pub summon_damage: f32,
    /// The fraction of its base life that a minion gains per point of life. Without it a summoner, who is rarely hit,
    /// would only benefit from damage points.
    pub summon_life: f32,
    /// The fraction of each bonus given by a point spent on all four enhancements.
    #[serde(rename = "share_of_all")]
    pub all_fraction: f32,
}

#[derive(Debug, Deserialize, JsonSchema)]
pub struct CombatRules {
    pub crit_multiplier: f32,
    pub armour_base: f32,
    pub armour_per_level: f32,
    #[serde(rename = "most_reduction")]
    pub max_reduction: f32,
    /// How long bosses and the hero are immune to crowd control after it ends.
    #[serde(rename = "lock_immunity")]
    pub crowd_control_immunity: Ticks,
    #[serde(rename = "lock_on_bosses")]
    pub boss_crowd_control_multiplier: f32,
    /// The maximum fraction of life that the hero can lose to reflected damage in one burst, and per second after that.
    #[serde(rename = "most_reflected")]
    pub max_reflected_fraction: f32,
    #[serde(rename = "deferred_over")]
    pub deferred_damage_duration: Ticks,
    /// The damage multiplier of a chain bolt that has no target of its own and hits the first bolt's target.
    #[serde(rename = "spare_bolt")]
    pub surplus_bolt_multiplier: f32,
    #[serde(rename = "most_block_chance")]
    pub max_block_chance: f32,
    /// The fraction of a hit's damage that a block prevents.
    #[serde(rename = "blocked")]
    pub block_reduction: f32,
}

impl CombatRules {
    /// The fraction of physical damage that `armour` mitigates, from an attacker of `level`.
    pub fn compute_armour_reduction(&self, armour: f32, level: u32) -> f32 {
        (armour / (armour + self.armour_base + self.armour_per_level * level as f32)).min(self.max_reduction)
    }
}

#[derive(Debug, Deserialize, JsonSchema)]
pub struct FootingRules {
    /// The block chance at a full meter.
    pub block_chance: f32,
    /// At or above this fraction of the meter, the hero is immune to knockback.
    #[serde(rename = "planted")]
    pub planted_threshold: f32,
    /// How long the hero can move before the meter drains.
    #[serde(rename = "grace")]
    pub grace_period: Ticks,
    /// The fraction of the meter lost per second after `grace`.
    pub drain: f32,
}

#[derive(Debug, Deserialize, JsonSchema)]
pub struct TreeRules {
    #[serde(rename = "most_points")]
    pub max_points: u32,
    /// The points spent in a tree that unlock its second tier, its third tier and its ultimate.
    pub tiers: [u32; 3],
    /// The potency bonus of an active skill for each rank after the first.
    pub potency_per_rank: f32,
    pub free_reset_below: u32,
    /// The item that a reset costs from level `free_reset_below` on. Bosses drop it.
    pub reset_item: Id<Item>,
    pub reset_item_drop_chance: f32,
}

#[derive(Debug, Deserialize, JsonSchema)]
pub struct EnemyRules {
    pub life_per_level: f32,
    pub damage_per_level: f32,
    pub levels_per_tier: u32,
    /// A hero this many levels above a tier can enter the next one without clearing it.
    #[serde(rename = "outgrown_after")]
    pub tier_skip_levels: u32,
    #[serde(rename = "wake_range")]
    pub aggro_range: Tiles,
    pub ambush_range: Tiles,
    /// The delay between a boss's activation and its first attack, during which its line is shown.
    #[serde(rename = "boss_greeting")]
    pub boss_intro_duration: Ticks,
    pub minion_targeting_range: Tiles,
    /// The maximum range of non-boss ranged attacks, so that attackers are on screen.
    #[serde(rename = "longest_shot")]
    pub max_projectile_range: Tiles,
    #[serde(rename = "shot_speed")]
    pub projectile_speed: f32,
    pub elite_chance: f32,
    pub elite_modifiers: [u8; 2],
    /// The maximum modifier count starts at the minimum, and increases by one every this many levels.
    pub levels_per_modifier: u32,
    pub elite_life: f32,
    pub elite_experience: f32,
    /// Used in levels with no `budget`.
    pub paste_per_experience: f32,
    /// The fraction of a repeatable dungeon's enemies that must be killed to open its boss portal.
    #[serde(rename = "cleared_share")]
    pub cleared_fraction: f32,
}

#[derive(Debug, Deserialize, JsonSchema)]
pub struct MinionRules {
    pub life_per_level: f32,
    pub speed_per_level: f32,
    #[serde(rename = "most_speed")]
    pub max_speed: f32,
    /// The fraction of a projectile's damage that a minion takes when it intercepts it.
    #[serde(rename = "intercepted")]
    pub intercept_damage_fraction: f32,
    /// The maximum fraction of its life that a minion loses to one telegraphed attack, since it cannot dodge.
    #[serde(rename = "most_lost_to_marks")]
    pub max_telegraph_damage_fraction: f32,
    /// The maximum fraction of the minion limit that may be transformed into stronger creatures.
    #[serde(rename = "most_promoted")]
    pub max_promoted_fraction: f32,
    #[serde(rename = "hunting_range")]
    pub aggro_range: Tiles,
    pub leash: Tiles,
}

#[derive(Debug, Deserialize, JsonSchema)]
pub struct PotionRules {
    pub life: Id<Item>,
    pub mana: Id<Item>,
    /// Entering town refills each potion type to this count.
    #[serde(rename = "free")]
    pub refill_count: u32,
    pub drop_chance: f32,
    /// The life potion drop chance while none is in the inventory or on the ground. Not used in the Catacombs.
    pub drop_chance_with_none: f32,
    pub cooldown: Ticks,
}

#[derive(Debug, Deserialize, JsonSchema)]
pub struct InteractableProps {
    pub teleporter: Id<Prop>,
    pub boss_portal: Id<Prop>,
    pub boss_portal_closed: Id<Prop>,
    pub portal: Id<Prop>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Difficulty {
    Story,
    #[default]
    Normal,
    Hard,
}

impl Difficulty {
    pub const ALL: [Self; 3] = [Self::Story, Self::Normal, Self::Hard];
}

#[derive(Debug, Deserialize, JsonSchema)]
pub struct DifficultyRules {
    pub story: DamageMultipliers,
    pub hard: DamageMultipliers,
}

/// Multipliers for the damage taken and dealt by the hero's faction.
#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
pub struct DamageMultipliers {
    pub taken: f32,
    pub dealt: f32,
}

impl DifficultyRules {
    pub fn get_multipliers(&self, difficulty: Difficulty) -> DamageMultipliers {
        match difficulty {
            Difficulty::Story => self.story,
            Difficulty::Normal => DamageMultipliers { taken: 1.0, dealt: 1.0 },
            Difficulty::Hard => self.hard,
        }
    }
}
