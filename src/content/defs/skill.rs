//! Skill definitions: cost, delivery and effects. Shared by heroes, minions and enemies.

use super::{CreatureDef, Effect, Status, default_one};
use crate::content::{Id, ImageId, Rgb, Ticks, Tiles};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Skill {
    pub name: String,
    pub description: String,
    pub icon: Option<ImageId>,
    pub kind: SkillKind,
    pub mana_cost: f32,
    pub mana_cost_per_level: f32,
    pub cooldown: Ticks,
    /// The delay between starting the skill and its hit.
    pub windup: Ticks,
    /// The delay between the hit and the next action.
    pub recovery: Ticks,
    /// Maximum target distance at which the AI, or a click on an enemy, uses the skill.
    pub range: Tiles,
    /// Minimum target distance at which the AI uses the skill.
    pub min_range: Tiles,
    /// Shows a ground telegraph during `windup`.
    pub telegraph: bool,
    /// Targets the caster's own faction instead of enemies.
    pub for_allies: bool,
    pub delivery: Delivery,
    pub damage: Option<Damage>,
    /// Applied to each target hit.
    pub effects: Vec<Effect>,
    /// Applied once to the caster.
    pub on_use: Vec<Effect>,
    /// Stat modifiers scoped to that skill also apply to this one.
    pub counts_as: Option<Id<Skill>>,
    /// A resource that the hero consumes on use to increase potency.
    #[serde(rename = "spends")]
    pub consumes: Option<ConsumedResource>,
    /// The caster's animation, if its sprite has one with this name.
    pub animation: String,
    #[serde(rename = "look")]
    pub visuals: SkillVisuals,
}

#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum ConsumedResource {
    /// Consumes all Footing. The value is the potency bonus for a full meter.
    Footing(f32),
    /// Consumes every stack of `status`. `more` is the potency bonus per stack.
    Stacks { status: Id<Status>, more: f32 },
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum SkillKind {
    Melee,
    Spell,
    #[default]
    Other,
}

/// Hit damage is `(roll + level bonus + the caster's base damage) × effectiveness`, before stat modifiers.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Damage {
    #[serde(rename = "type")]
    pub kind: DamageType,
    pub min: f32,
    pub max: f32,
    pub per_level: f32,
    /// Pairs of a level and the bonus damage that applies from that level on.
    pub breakpoints: Vec<(u32, f32)>,
    pub effectiveness: f32,
}

impl Default for Damage {
    fn default() -> Self {
        Self {
            kind: DamageType::Physical,
            min: 0.0,
            max: 0.0,
            per_level: 0.0,
            breakpoints: Vec::new(),
            effectiveness: 1.0,
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum DamageType {
    #[default]
    Physical,
    Fire,
    Cold,
    Lightning,
    Poison,
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Delivery {
    /// Only `on_use` is applied.
    #[default]
    None,
    /// One target within `range`.
    Touch,
    Cone {
        radius: Tiles,
        degrees: f32,
    },
    Beam {
        length: Tiles,
        width: Tiles,
    },
    /// A circle centered on the caster.
    Burst {
        radius: Tiles,
    },
    Projectile(Volley),
    Chain {
        bolts: u8,
        depth: u8,
        jump_range: Tiles,
    },
    Nova(Nova),
    Channel(Channel),
    Zone(Zone),
    /// Dashes toward the aim point, hitting each target on the path once.
    Dash {
        distance: Tiles,
        speed: f32,
    },
    Blink {
        distance: Tiles,
    },
    Summon(Summon),
    Throw(Throw),
    /// Jumps to the aim point and hits every target within `radius` of it.
    Leap {
        radius: Tiles,
        time: Ticks,
    },
    /// Kills the `count` minions of the skill `minions` that are nearest to the aim point. They are the targets of
    /// `effects`.
    Sacrifice {
        minions: Id<Skill>,
        count: u8,
    },
}

/// Piercing projectiles that hit each enemy once outbound and once on return.
#[derive(Clone, Copy, Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Throw {
    /// In tiles per second.
    pub speed: f32,
    pub distance: Tiles,
    pub radius: Tiles,
    /// The number of additional projectiles. Adjacent ones are `degrees` and `abreast` tiles apart.
    pub extra: u8,
    pub degrees: f32,
    #[serde(rename = "abreast")]
    pub spacing: Tiles,
    /// How long it stays at the aim point.
    #[serde(rename = "hovers")]
    pub hover_duration: Ticks,
    pub returns: bool,
    /// The interval at which it can hit the same enemy again and casts `pulses`.
    pub interval: Ticks,
    #[serde(rename = "pulses")]
    pub pulse_skill: Option<Id<Skill>>,
    /// Cast at the position where it expires.
    #[serde(rename = "leaves")]
    pub end_skill: Option<Id<Skill>>,
}

#[derive(Clone, Copy, Debug, Deserialize, Serialize, JsonSchema)]
pub struct Volley {
    #[serde(default)]
    pub pattern: Pattern,
    /// In tiles per second.
    pub speed: f32,
    pub distance: Tiles,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Pattern {
    #[default]
    Single,
    Spread,
    Burst,
    Circle,
    Spiral,
}

/// A ring that expands, hitting each enemy once, and then contracts.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub struct Nova {
    pub radius: Tiles,
    pub growth_time: Ticks,
    /// The core's fraction of `radius`. The skill's own `effects` apply outside the core.
    #[serde(default)]
    pub core: f32,
    #[serde(default = "default_one")]
    pub core_damage: f32,
    #[serde(default = "default_one")]
    pub outer_damage: f32,
    #[serde(default)]
    pub core_effects: Vec<Effect>,
}

/// While held, hits every target within `radius` of the caster and destroys hostile projectiles there.
#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
pub struct Channel {
    pub radius: Tiles,
    pub interval: Ticks,
    /// The fraction of maximum mana drained per second. Mana does not regenerate while channeling.
    pub drain: f32,
    /// Hit rate increase per level, capped at twice the base rate.
    #[serde(default)]
    pub spin_per_level: f32,
}

/// Circular ground areas that hit after `delay`, then every `interval` for `duration`.
#[derive(Clone, Copy, Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Zone {
    pub radius: Tiles,
    pub delay: Ticks,
    pub duration: Ticks,
    pub interval: Ticks,
    /// The number of additional circles, placed within `scatter` of the first and `stagger` apart in time.
    pub extra: u8,
    pub scatter: Tiles,
    pub stagger: Ticks,
    pub layout: ZoneLayout,
    /// The speed at which it follows the nearest enemy, in tiles per second.
    #[serde(rename = "hunts")]
    pub homing_speed: f32,
    /// The chance that it blocks a hostile projectile.
    #[serde(rename = "blocks")]
    pub block_chance: f32,
    /// Maximum number of active zones. The oldest is removed first.
    pub limit: Option<u8>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum ZoneLayout {
    #[default]
    Scattered,
    /// In a line from the caster, up to the skill's `range`.
    Row,
    /// Each attaches to a different enemy within `scatter`, which cannot dodge it. The remainder are scattered.
    #[serde(rename = "on_foes")]
    OnEnemies,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub struct Summon {
    /// Each summoned creature is chosen from these at random.
    pub creatures: Vec<Id<CreatureDef>>,
    pub min: u8,
    pub max: u8,
    pub limit: u16,
    /// The minion dies after this duration.
    #[serde(rename = "lasts")]
    pub lifetime: Option<Ticks>,
}

#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
#[serde(default)]
pub struct SkillVisuals {
    #[serde(rename = "colour")]
    pub color: Rgb,
    /// Secondary color, for edges and layers.
    pub accent: Option<Rgb>,
    pub style: VfxStyle,
    /// The sprite of a projectile, of the weapons that orbit a channel, or of the object that a zone spawns.
    pub sprite: Option<ImageId>,
    #[serde(rename = "entrance")]
    pub spawn_animation: SpawnAnimation,
    /// Triggers screen shake and hit stop.
    pub heavy: bool,
}

impl Default for SkillVisuals {
    fn default() -> Self {
        Self {
            color: [255, 140, 60],
            accent: None,
            style: VfxStyle::Plain,
            sprite: None,
            spawn_animation: SpawnAnimation::Rises,
            heavy: false,
        }
    }
}

/// How the sprite of a zone or a burst appears.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum SpawnAnimation {
    Rises,
    Falls,
    /// Multiple sprites rise across the area.
    Sprouts,
    /// Multiple sprites fly out from the center.
    Scatters,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum VfxStyle {
    #[default]
    Plain,
    Flame,
    Grid,
    Web,
    Vortex,
    Pool,
    /// Lightning from the sky.
    Storm,
    /// A column of light from the sky.
    Ray,
    /// A thin outline that does not cover the floor.
    Halo,
    #[serde(rename = "unseen")]
    Invisible,
}
