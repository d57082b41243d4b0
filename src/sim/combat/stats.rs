//! Stat aggregation: sums stat modifiers into a `StatBlock`, which all actors with the same `ArchetypeKey` share.

use super::triggers::TriggerKey;
use crate::content::{
    Channel, Condition, Content, CreatureDef, Delivery, EliteModifier, Flag, Id, Power, Skill, SkillKind, Stat,
    StatModifier, Ticks, Tiles, TriggeredEffect,
};
use crate::sim::{Faction, PlayerId};
use serde::{Deserialize, Serialize};
use std::sync::Arc;

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct StatTotal {
    flat: f32,
    increased: f32,
    more: f32,
}

impl StatTotal {
    pub(crate) const IDENTITY: Self = Self { flat: 0.0, increased: 0.0, more: 1.0 };

    pub fn add(&mut self, change: &StatModifier, multiplier: f32) {
        self.flat += change.flat * multiplier;
        self.increased += change.increased * multiplier;
        self.more *= (1.0 + change.more * multiplier).max(0.0);
    }

    pub fn apply_to(self, base: f32) -> f32 {
        const MAX_VALUE: f32 = 1e15;
        let value = (base + self.flat) * (1.0 + self.increased).max(0.0) * self.more;
        // Values from a mod can multiply to infinity or NaN. Neither may enter the simulation.
        if value > 0.0 { value.min(MAX_VALUE) } else { 0.0 }
    }
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Flags(u16);

impl Flags {
    pub fn has(self, flag: Flag) -> bool {
        self.0 & (1 << flag as u16) != 0
    }

    pub fn add(&mut self, flags: &[Flag]) {
        flags.iter().for_each(|&flag| self.0 |= 1 << flag as u16);
    }
}

/// The properties that determine a creature's `StatBlock` within one level.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct ArchetypeKey {
    pub creature: Id<CreatureDef>,
    pub modifiers: Vec<Id<EliteModifier>>,
    pub phase: u8,
    /// For a minion, the skill that summons it.
    pub minion_of: Option<Id<Skill>>,
    /// For a minion, the player who owns it.
    pub owner: Option<PlayerId>,
    /// Whether it is an ally that the heroes must defend or escort.
    pub is_escorted: bool,
}

impl ArchetypeKey {
    pub fn new(creature: Id<CreatureDef>) -> Self {
        Self { creature, modifiers: Vec::new(), phase: 0, minion_of: None, owner: None, is_escorted: false }
    }

    pub fn get_faction(&self) -> Faction {
        if self.minion_of.is_some() || self.is_escorted { Faction::Ally } else { Faction::Enemy }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct StatBlock {
    /// `None` for a hero.
    pub archetype: Option<ArchetypeKey>,
    /// The player who owns the hero or minion with these stats, and so its damage.
    pub owner: Option<PlayerId>,
    pub level: u32,
    /// Added to the damage roll of every skill.
    pub base_damage: f32,
    /// Added to the damage of every minion.
    pub summon_damage: f32,
    /// The fraction of its base life that every minion gains.
    pub summon_life: f32,
    /// Multiplies the flat damage of the statuses that the actor applies.
    pub status_damage_scale: f32,
    /// The distance from its target at which the actor stops approaching.
    pub engage_range: Tiles,
    pub flags: Flags,
    pub triggered_effects: Vec<(TriggerKey, Arc<TriggeredEffect>)>,
    #[serde(with = "serde_big_array::BigArray")]
    totals: [StatTotal; Stat::COUNT],
    /// Modifiers that are limited to a skill or depend on a condition.
    conditional_modifiers: Vec<StatModifier>,
}

impl StatBlock {
    pub(crate) fn new(level: u32) -> Self {
        Self {
            archetype: None,
            owner: None,
            level,
            base_damage: 0.0,
            summon_damage: 0.0,
            summon_life: 0.0,
            status_damage_scale: 1.0,
            engage_range: 1.0,
            flags: Flags::default(),
            triggered_effects: Vec::new(),
            totals: [StatTotal::IDENTITY; Stat::COUNT],
            conditional_modifiers: Vec::new(),
        }
    }

    pub(crate) fn with_owner(self, owner: Option<PlayerId>) -> Self {
        Self { owner, ..self }
    }

    /// The stats of an enemy or an escorted ally at `level`.
    pub(crate) fn for_creature(content: &Content, archetype: ArchetypeKey, level: u32) -> Self {
        Self::from_archetype(content, archetype, level, None)
    }

    pub(crate) fn for_minion(content: &Content, archetype: ArchetypeKey, hero: &Self) -> Self {
        Self::from_archetype(content, archetype, hero.level, Some(hero))
    }

    fn from_archetype(content: &Content, archetype: ArchetypeKey, level: u32, hero: Option<&Self>) -> Self {
        let (creature, rules) = (&content.creatures[archetype.creature], &content.rules);
        let mut stat_block = Self::new(level).with_owner(archetype.owner);
        let levels_gained = (stat_block.level - 1) as f32;
        let (mut life, mut speed) = (creature.health.max(1.0), creature.tiles_per_second());
        if let Some((skill, hero)) = archetype.minion_of.zip(hero) {
            life = hero
                .compute_total(content, Stat::MinionLife, Some(skill))
                .apply_to(life * (1.0 + rules.minions.life_per_level * levels_gained + hero.summon_life));
            speed *= (1.0 + rules.minions.speed_per_level * levels_gained).min(rules.minions.max_speed);
            stat_block.base_damage =
                hero.compute_damage_range(content, skill).map_or(creature.damage, |(min, max)| (min + max) / 2.0);
        } else {
            life *= 1.0 + rules.enemies.life_per_level * levels_gained;
            life *= if archetype.modifiers.is_empty() { 1.0 } else { rules.enemies.elite_life };
            stat_block.status_damage_scale = 1.0 + rules.enemies.damage_per_level * levels_gained;
            stat_block.base_damage = creature.damage * stat_block.status_damage_scale;
        }
        stat_block.add_flat(Stat::Life, life);
        stat_block.add_flat(Stat::Armour, creature.defence);
        stat_block.add_flat(Stat::MoveSpeed, speed);
        stat_block.add_power(&creature.power);
        archetype.modifiers.iter().for_each(|&modifier| stat_block.add_power(&content.modifiers[modifier].power));
        if let Some(phase) = creature.phases.get(usize::from(archetype.phase)) {
            stat_block.add_power(&phase.power);
        }
        if creature.is_boss() || speed <= 0.0 {
            stat_block.flags.add(&[Flag::KnockbackImmune]);
        }
        stat_block.engage_range =
            creature.skills_for_phase(archetype.phase).last().map_or(1.0, |&skill| content.skills[skill].range * 0.85);
        stat_block.archetype = Some(archetype);
        stat_block
    }

    pub(crate) fn add_flat(&mut self, stat: Stat, amount: f32) {
        self.totals[stat as usize].flat += amount;
    }

    pub(crate) fn add_increased(&mut self, stat: Stat, fraction: f32) {
        self.totals[stat as usize].increased += fraction;
    }

    pub fn add_power(&mut self, power: &Power) {
        for change in &power.stats {
            match (change.skill, change.when) {
                (None, None) => self.totals[change.stat as usize].add(change, 1.0),
                _ => self.conditional_modifiers.push(*change),
            }
        }
        self.flags.add(&power.flags);
        for effect in &power.triggered_effects {
            let key = TriggerKey::for_new_effect(effect, &self.triggered_effects);
            self.triggered_effects.push((key, effect.clone()));
        }
    }

    pub(crate) fn add_skill_potency(&mut self, skill: Id<Skill>, more: f32) {
        if more != 0.0 {
            let (skill, when) = (Some(skill), None);
            self.conditional_modifiers.push(StatModifier {
                stat: Stat::Potency,
                flat: 0.0,
                increased: 0.0,
                more,
                skill,
                when,
            });
        }
    }

    /// The modifiers whose condition depends on the target.
    pub(crate) fn iter_target_modifiers(&self) -> impl Iterator<Item = &StatModifier> {
        self.conditional_modifiers.iter().filter(|change| change.when.is_some_and(Condition::depends_on_target))
    }

    pub fn creature(&self) -> Option<Id<CreatureDef>> {
        self.archetype.as_ref().map(|archetype| archetype.creature)
    }

    pub fn minion_of(&self) -> Option<Id<Skill>> {
        self.archetype.as_ref()?.minion_of
    }

    pub fn modifiers(&self) -> &[Id<EliteModifier>] {
        self.archetype.as_ref().map_or(&[], |archetype| &archetype.modifiers)
    }

    pub fn phase(&self) -> u8 {
        self.archetype.as_ref().map_or(0, |archetype| archetype.phase)
    }

    /// The total of `stat`, excluding conditional modifiers.
    pub fn compute_total(&self, content: &Content, stat: Stat, skill: Option<Id<Skill>>) -> StatTotal {
        self.compute_total_where(stat, |change| change.when.is_none() && applies_to_skill(content, change, skill))
    }

    pub(crate) fn compute_total_where(&self, stat: Stat, predicate: impl Fn(&StatModifier) -> bool) -> StatTotal {
        let mut total = self.totals[stat as usize];
        self.conditional_modifiers
            .iter()
            .filter(|change| change.stat == stat && predicate(change))
            .for_each(|change| total.add(change, 1.0));
        total
    }

    pub fn compute_stat(&self, content: &Content, stat: Stat) -> f32 {
        self.compute_total(content, stat, None).apply_to(0.0)
    }

    /// The minimum and maximum damage of `skill`, excluding conditional modifiers. For a summon skill, that of each
    /// minion.
    pub fn compute_damage_range(&self, content: &Content, skill: Id<Skill>) -> Option<(f32, f32)> {
        self.compute_damage_range_with(&content.skills[skill], |stat| self.compute_total(content, stat, Some(skill)))
    }

    pub(crate) fn compute_damage_range_with(
        &self,
        skill: &Skill,
        get_total: impl Fn(Stat) -> StatTotal,
    ) -> Option<(f32, f32)> {
        let damage = skill.damage.as_ref()?;
        let reached = damage.breakpoints.iter().filter(|(level, _)| self.level >= *level);
        let base = if matches!(skill.delivery, Delivery::Summon(_)) { self.summon_damage } else { self.base_damage };
        let bonus = base + damage.per_level * (self.level - 1) as f32 + reached.map(|(_, more)| more).sum::<f32>();
        let by_kind = match skill.kind {
            SkillKind::Melee => get_total(Stat::MeleeDamage),
            SkillKind::Spell => get_total(Stat::SpellDamage),
            SkillKind::Other => StatTotal::IDENTITY,
        };
        let (by_all, potency) = (get_total(Stat::Damage), get_total(Stat::Potency));
        let by_minions = if matches!(skill.delivery, Delivery::Summon(_)) {
            get_total(Stat::MinionDamage)
        } else {
            StatTotal::IDENTITY
        };
        let scaled = |roll: f32| {
            potency
                .apply_to(by_all.apply_to(by_minions.apply_to(by_kind.apply_to((roll + bonus) * damage.effectiveness))))
        };
        Some((scaled(damage.min), scaled(damage.max.max(damage.min))))
    }

    pub fn compute_mana_cost(&self, skill: &Skill) -> f32 {
        let cost = (skill.mana_cost + skill.mana_cost_per_level * (self.level - 1) as f32)
            // Costs grow with level but mana may not, so growth is capped at a quarter of maximum mana.
            .min(skill.mana_cost.max(self.totals[Stat::Mana as usize].apply_to(0.0) / 4.0));
        self.totals[Stat::ManaCost as usize].apply_to(cost)
    }

    /// The interval between the hits of `channel` at this level.
    pub fn compute_channel_interval(&self, channel: &Channel) -> Ticks {
        let speed_multiplier = (1.0 + channel.spin_per_level * (self.level - 1) as f32).min(2.0);
        channel.interval.mul_f32(speed_multiplier.recip()).max(Ticks(1))
    }

    pub fn compute_cooldown(&self, content: &Content, skill: Id<Skill>) -> Ticks {
        Ticks::from_seconds(
            self.compute_total(content, Stat::Cooldown, Some(skill))
                .apply_to(content.skills[skill].cooldown.as_seconds()),
        )
    }
}

pub(crate) fn applies_to_skill(content: &Content, change: &StatModifier, skill: Option<Id<Skill>>) -> bool {
    change.skill.is_none()
        || change.skill == skill
        || skill.is_some_and(|skill| content.skills[skill].counts_as == change.skill)
}
