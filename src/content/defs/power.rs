//! Stat modifiers, flags, triggered effects and statuses. Statuses, elite modifiers, paste nodes and items each own a
//! `Power`.

use super::{CreatureDef, DamageType, Skill, default_one};
use crate::content::{Id, ImageId, Rgb, Ticks, Tiles};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::sync::Arc;

#[derive(Clone, Debug, Default, Deserialize, Serialize, JsonSchema)]
#[serde(default)]
pub struct Power {
    pub stats: Vec<StatModifier>,
    pub flags: Vec<Flag>,
    #[serde(rename = "rules")]
    pub triggered_effects: Vec<Arc<TriggeredEffect>>,
}

impl Power {
    pub fn is_empty(&self) -> bool {
        self.stats.is_empty() && self.flags.is_empty() && self.triggered_effects.is_empty()
    }

    /// An affix's power scaled by `roll`. `recompute_player_stats` rebuilds it on each call, and the counter and
    /// cooldown of a triggered effect are keyed by its address, so stateful ones are shared unscaled.
    pub fn scale_by_roll(&self, roll: u16) -> Self {
        let mut power = self.scale_by_rank(roll);
        let pairs = power.triggered_effects.iter_mut().zip(&self.triggered_effects);
        pairs.filter(|(_, old)| old.is_stateful()).for_each(|(new, old)| *new = old.clone());
        power
    }

    /// This power scaled by `rank`. A triggered effect with `chance < 1` scales its `chance`, any other its `strength`.
    pub fn scale_by_rank(&self, rank: impl Into<f32>) -> Self {
        let rank = rank.into();
        let scale_modifier = |old: &StatModifier| StatModifier {
            flat: old.flat * rank,
            increased: old.increased * rank,
            more: old.more * rank,
            ..*old
        };
        let scale_effect = |old: &Arc<TriggeredEffect>| match old.chance < 1.0 {
            true => Arc::new(TriggeredEffect { chance: (old.chance * rank).min(1.0), ..TriggeredEffect::clone(old) }),
            false => Arc::new(TriggeredEffect { strength: old.strength * rank, ..TriggeredEffect::clone(old) }),
        };
        Self {
            stats: self.stats.iter().map(scale_modifier).collect(),
            flags: self.flags.clone(),
            triggered_effects: self.triggered_effects.iter().map(scale_effect).collect(),
        }
    }
}

/// A stat's final value is `(base + flat) × (1 + sum of increased) × product of (1 + more)`.
#[derive(Clone, Copy, Debug, Deserialize, Serialize, JsonSchema)]
pub struct StatModifier {
    pub stat: Stat,
    #[serde(default)]
    pub flat: f32,
    #[serde(default)]
    pub increased: f32,
    #[serde(default)]
    pub more: f32,
    /// Applies only to this skill.
    pub skill: Option<Id<Skill>>,
    pub when: Option<Condition>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Stat {
    Life,
    Shield,
    Mana,
    /// Fraction of maximum life regenerated per second.
    LifeRegen,
    /// Fraction of maximum mana regenerated per second.
    ManaRegen,
    Armour,
    FireResistance,
    ColdResistance,
    LightningResistance,
    PoisonResistance,
    MoveSpeed,
    AttackSpeed,
    Damage,
    MeleeDamage,
    SpellDamage,
    CritChance,
    DamageTaken,
    /// Fraction of a frontal hit that is blocked.
    FrontBlock,
    /// Chance to block most of a hit's damage and all of its effects. Telegraphed attacks cannot be blocked.
    BlockChance,
    /// Fraction of the Footing meter gained per second while stationary.
    Footing,
    /// Fraction of the Footing rate that applies while moving. If above 0, Footing never drains.
    MarchingFooting,
    /// Multiplies a skill's damage, healing and status strength.
    Potency,
    HealingReceived,
    /// Fraction of each hit reflected to the attacker.
    Reflect,
    /// Fraction of each hit that is converted to damage over time.
    DeferredDamage,
    /// In seconds.
    Cooldown,
    Radius,
    Projectiles,
    ChainRange,
    /// Extra damage with each jump of a chain.
    JumpDamage,
    /// Chance that a spell is cast twice.
    RepeatChance,
    /// The four attributes apply only from unconditional modifiers: not from a status, or with `skill` or `when` set.
    Strength,
    Dexterity,
    Intelligence,
    Vitality,
    /// Added to the multiplier of a critical hit.
    CritDamage,
    /// Fraction of damage dealt that is recovered as life.
    LifeLeech,
    ManaCost,
    /// Fraction of damage taken that is deducted from mana instead of life.
    ManaGuard,
    /// Increases the drop chance of rare and unique gear.
    ItemRarity,
    ScrapFound,
    /// The distance within which scrap and potions are attracted to the hero.
    PickupRange,
    MinionDamage,
    MinionLife,
}

impl Stat {
    pub const COUNT: usize = Self::MinionLife as usize + 1;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Flag {
    CannotAct,
    CannotMove,
    #[serde(rename = "untouchable")]
    Invulnerable,
    Hexproof,
    /// Immune to knockback and pull.
    #[serde(rename = "steadfast")]
    KnockbackImmune,
    ChainsThroughWalls,
    #[serde(rename = "shots_pierce_minions")]
    ProjectilesPierceMinions,
    /// Any part of a skill's cost that exceeds current mana is paid with life.
    PaysWithLife,
    /// The hero's minions prioritize it as a target.
    #[serde(rename = "draws_minions")]
    TauntsMinions,
    /// Nearby enemies prioritize this party member as a target.
    #[serde(rename = "draws_enemies")]
    TauntsEnemies,
}

#[derive(Clone, Copy, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Condition {
    /// The owner's life fraction is below this value.
    LifeBelow(f32),
    #[serde(rename = "foe_within")]
    EnemyWithin(Tiles),
    ManaBelow(f32),
    Moving(bool),
    /// The hero has enough Footing to resist knockback.
    Planted,
    Channelling,
    /// Each target condition tests the other actor of a trigger, or the receiver of a hit when computing damage and
    /// critical chance.
    TargetHas(Id<Status>),
    TargetLifeBelow(f32),
    TargetLifeAbove(f32),
}

impl Condition {
    pub fn depends_on_target(self) -> bool {
        matches!(self, Self::TargetHas(_) | Self::TargetLifeBelow(_) | Self::TargetLifeAbove(_))
    }
}

#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
pub struct TriggeredEffect {
    pub on: Trigger,
    /// Restricts the trigger to this skill, or to the minions that it summoned.
    pub skill: Option<Id<Skill>>,
    pub when: Option<Condition>,
    #[serde(default = "default_one")]
    pub chance: f32,
    /// Fires on every Nth trigger.
    #[serde(default)]
    pub every: u16,
    #[serde(default)]
    pub cooldown: Ticks,
    /// Multiplies the damage, healing and statuses of its effects.
    #[serde(default = "default_one")]
    pub strength: f32,
    pub effects: Vec<Effect>,
}

impl TriggeredEffect {
    /// Whether it keeps a counter or a cooldown between triggers.
    pub fn is_stateful(&self) -> bool {
        self.every > 1 || self.cooldown > Ticks::ZERO
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Trigger {
    Hit,
    Crit,
    #[serde(rename = "struck")]
    HitTaken,
    Block,
    /// The owner uses a skill directly, not through a triggered effect.
    Use,
    /// Any enemy dies, regardless of the killer. Fires only for the hero.
    #[serde(rename = "foe_death")]
    EnemyDeath,
    /// The status that owns the triggered effect expires.
    Expire,
    /// Four times per second.
    Pulse,
    Kill,
    Death,
    /// A triggered effect that fires on this cancels the hit.
    LethalHit,
    EachSecond,
    Summon,
    MinionHit,
    MinionDeath,
    /// An elite enemy dies, regardless of the killer. Fires only for the hero.
    EliteDeath,
    Drink,
    /// Damage has depleted the hero's energy shield.
    ShieldBroken,
}

/// An effect applied to each target of a skill, or to the other actor of a trigger.
#[derive(Clone, Copy, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Effect {
    Inflict(StatusApplication),
    /// Applies a status to the owner.
    Gain(StatusApplication),
    Knockback(Tiles),
    /// Pulls the target toward the skill's center.
    Pull(Tiles),
    /// Restores this fraction of the target's life.
    Heal(f32),
    /// Restores this fraction of the owner's life.
    Recover(f32),
    RecoverMana(f32),
    /// The owner casts a skill instantly and at no cost, from the target's position.
    Cast(Id<Skill>),
    /// Like `cast`, but from the owner's position and aimed at the target.
    #[serde(rename = "unleash")]
    CastAtTarget(Id<Skill>),
    /// Resets the cooldown of one of the hero's skills.
    #[serde(rename = "refresh")]
    ResetCooldown(Id<Skill>),
    RecoverShield(f32),
    /// Fills this fraction of the hero's Footing meter.
    #[serde(rename = "brace")]
    GainFooting(f32),
    /// Kills a non-boss target whose life fraction is below this value.
    Execute(f32),
    /// Copies the owner's `status` to its nearest allies.
    Spread {
        status: Id<Status>,
        radius: Tiles,
        targets: u8,
    },
    /// Replaces the target with another creature type.
    Transform(Id<CreatureDef>),
    /// Reduces each of the hero's cooldowns by this duration.
    #[serde(rename = "hurry")]
    ReduceCooldowns(Ticks),
    /// Kills the owner.
    #[serde(rename = "perish")]
    KillOwner,
}

impl Effect {
    /// Whether the effect can be applied without a target.
    pub fn targets_owner(self) -> bool {
        !matches!(
            self,
            Effect::Inflict(_)
                | Effect::Knockback(_)
                | Effect::Pull(_)
                | Effect::Heal(_)
                | Effect::Cast(_)
                | Effect::Transform(_)
                | Effect::Execute(_)
        )
    }
}

/// The parameters for applying a status.
#[derive(Clone, Copy, Debug, Deserialize, Serialize, JsonSchema)]
pub struct StatusApplication {
    pub status: Id<Status>,
    pub duration: Ticks,
    /// Multiplies the status's stat modifiers, and is its damage per tick.
    #[serde(default = "default_one")]
    pub strength: f32,
    /// Adds this fraction of the hit's damage to the damage per tick.
    #[serde(default)]
    #[serde(rename = "of_hit")]
    pub hit_damage_fraction: f32,
    #[serde(default = "default_one")]
    pub chance: f32,
}

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Status {
    pub name: String,
    pub icon: Option<ImageId>,
    pub power: Power,
    pub damage: Option<DamageOverTime>,
    /// Reapplying adds a stack, up to this many. If it does not stack, the stronger application is kept.
    pub max_stacks: u8,
    /// Stacks are tracked separately for each source.
    pub by_source: bool,
    /// Hexproof creatures are immune.
    pub hex: bool,
    /// The next use of the first skill casts the second instead, and removes the status.
    pub empowers: Option<[Id<Skill>; 2]>,
    #[serde(rename = "colour")]
    pub color: Rgb,
    #[serde(rename = "look")]
    pub visual: StatusVisual,
    /// Replaces the affected actor's sprite.
    #[serde(rename = "form")]
    pub replacement_sprite: Option<ImageId>,
    /// Drawn around the affected actor.
    #[serde(rename = "worn")]
    pub overlay_sprite: Option<ImageId>,
}

impl Status {
    /// Whether it is crowd control, to which bosses and the hero gain temporary immunity. A status that grants
    /// invulnerability is not.
    pub fn is_crowd_control(&self) -> bool {
        let flags = &self.power.flags;
        flags.iter().any(|flag| matches!(flag, Flag::CannotAct | Flag::CannotMove))
            && !flags.contains(&Flag::Invulnerable)
    }

    /// Scales `strength` by `potency`. Slows are not scaled, because they would immobilize the target.
    pub fn scale_strength(&self, strength: f32, potency: f32) -> f32 {
        let is_slow = self.power.stats.iter().any(|modifier| modifier.stat == Stat::MoveSpeed && modifier.more < 0.0);
        if is_slow { strength } else { strength * potency }
    }
}

#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
pub struct DamageOverTime {
    #[serde(rename = "type")]
    pub kind: DamageType,
    pub interval: Ticks,
    /// Added to the strength after each tick.
    #[serde(default)]
    pub growth: f32,
    /// If set, each tick deals this fraction of maximum life instead of a flat amount.
    #[serde(rename = "of_life")]
    pub max_life_fraction: Option<f32>,
    #[serde(default = "default_one")]
    #[serde(rename = "on_bosses")]
    pub boss_multiplier: f32,
}

/// The visual effect drawn on an actor that has the status.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum StatusVisual {
    #[default]
    Tint,
    Flames,
    Bubbles,
    Drips,
    Ice,
    Stars,
    Web,
    Streaks,
    Ring,
    Shell,
    Stone,
    Airborne,
    Faded,
    Crosshair,
}

/// A modifier that makes an enemy an elite.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct EliteModifier {
    pub name: String,
    /// Shown on the nameplate. The default is the icon of `status`.
    pub icon: Option<ImageId>,
    pub power: Power,
    /// A status that the elite has permanently.
    pub status: Option<Id<Status>>,
    /// Applied only to enemies with a ranged attack.
    pub ranged_only: bool,
    /// Applied only in the Catacombs, at most one per enemy, and displayed before the name.
    pub prefix: bool,
}
