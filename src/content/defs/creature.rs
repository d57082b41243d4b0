//! Creature definitions: enemies, bosses and minions.

use super::{Effect, Pattern, Power, Skill, Status};
use crate::content::{Id, ImageId, Rgb, Ticks, Tiles};
use schemars::JsonSchema;
use serde::Deserialize;
use std::collections::BTreeMap;

/// The unit of `speed` and `attack_range`.
pub const UNITS_PER_TILE: f32 = 64.0;
/// The length of each creature's fixed array of skill cooldowns.
pub const MAX_CREATURE_SKILLS: usize = 7;

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(default)]
pub struct CreatureDef {
    pub name: String,
    pub role: AiRole,
    pub health: f32,
    pub damage: f32,
    /// Armor rating.
    pub defence: f32,
    pub speed: f32,
    pub radius: Tiles,
    pub xp_value: f32,
    pub power: Power,
    /// In priority order. The basic attacks from `melee`, `attack_range` and `spawn_on_cooldown` are appended.
    pub skills: Vec<Id<Skill>>,
    pub phases: Vec<Phase>,
    /// Killing it also counts as killing this creature type, for objectives.
    pub counts_as: Option<Id<CreatureDef>>,
    /// By class id, the creature that replaces this one when the hero has that class.
    pub by_class: BTreeMap<String, Id<CreatureDef>>,
    pub ward: Option<Ward>,

    pub melee: bool,
    pub melee_range: Tiles,
    /// Extra effects of its basic attacks.
    pub on_hit: Vec<Effect>,
    pub attack_range: f32,
    pub attack_cooldown: Ticks,
    pub ranged_attack_pattern: Pattern,
    pub projectile_sprite_path: Option<ImageId>,

    pub spawn_on_cooldown: bool,
    pub spawn_cooldown: Ticks,
    pub enemies_to_spawn: Vec<Id<CreatureDef>>,
    pub max_spawned_enemies: u16,

    pub sprite_path: Option<ImageId>,
    pub elite_sprite_path: Option<ImageId>,
    pub portrait: Option<ImageId>,
    /// Multiplies the size at which its sprite is drawn.
    pub scale_factor: f32,
    /// The color of its hit particles.
    pub gore: Rgb,
    /// Sprite tint, which distinguishes creatures that use the same sprite.
    pub tint: Option<Rgb>,
}

/// The creature has `status` while any creature of type `by` is alive within `range`.
#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
pub struct Ward {
    #[serde(rename = "by")]
    pub source: Id<CreatureDef>,
    pub range: Tiles,
    pub status: Id<Status>,
}

impl Default for CreatureDef {
    fn default() -> Self {
        Self {
            name: String::new(),
            role: AiRole::Fighter,
            health: 50.0,
            damage: 10.0,
            defence: 0.0,
            speed: 128.0,
            radius: 0.35,
            xp_value: 10.0,
            power: Power::default(),
            skills: Vec::new(),
            phases: Vec::new(),
            counts_as: None,
            by_class: BTreeMap::new(),
            ward: None,
            melee: true,
            melee_range: 1.2,
            on_hit: Vec::new(),
            attack_range: 0.0,
            attack_cooldown: Ticks::SECOND,
            ranged_attack_pattern: Pattern::Single,
            projectile_sprite_path: None,
            spawn_on_cooldown: false,
            spawn_cooldown: Ticks::from_millis(5000),
            enemies_to_spawn: Vec::new(),
            max_spawned_enemies: 3,
            sprite_path: None,
            elite_sprite_path: None,
            portrait: None,
            scale_factor: 1.0,
            gore: [170, 30, 40],
            tint: None,
        }
    }
}

impl CreatureDef {
    pub fn is_boss(&self) -> bool {
        !self.phases.is_empty()
    }

    pub fn is_hostile(&self) -> bool {
        !matches!(self.role, AiRole::Minion | AiRole::Escortee | AiRole::Hireling)
    }

    /// The latest sprite override in the phases up to and including `phase`.
    pub fn sprite_for_phase(&self, phase: u8) -> Option<ImageId> {
        self.phases.iter().take(usize::from(phase) + 1).rev().find_map(|phase| phase.sprite_path)
    }

    pub fn tiles_per_second(&self) -> f32 {
        self.speed / UNITS_PER_TILE
    }

    /// The skills of `phase`, or `skills` if the creature has no phases.
    pub fn skills_for_phase(&self, phase: u8) -> &[Id<Skill>] {
        self.phases.get(usize::from(phase)).map_or(&self.skills, |phase| &phase.skills)
    }
}

/// A creature's movement AI. Its skills determine how it attacks.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum AiRole {
    /// Approaches until its basic attack is in range.
    Fighter,
    /// Retreats from nearby targets.
    Skirmisher,
    /// Stays hidden until the hero is within `ambush_range`.
    Ambusher,
    /// Flees from the hero.
    Coward,
    /// Targets the creature that the hero is protecting, if the path is clear.
    Raider,
    /// Follows its convoy's route.
    Wagon,
    Minion,
    /// An ally that the hero must protect. Follows the hero if it can move.
    #[serde(rename = "charge")]
    Escortee,
    /// A party member in the Catacombs.
    Hireling,
}

/// A phase of a boss fight.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Phase {
    /// The phase starts when the life fraction falls below this. Unused for the first phase.
    #[serde(rename = "below")]
    pub life_threshold: f32,
    /// The boss's dialogue line at the start of the phase.
    pub line: String,
    pub skills: Vec<Id<Skill>>,
    pub power: Power,
    /// Overrides the sprite from this phase on.
    pub sprite_path: Option<ImageId>,
}
