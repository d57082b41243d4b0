//! Heuristic scoring of a hero, to compare gear and detect upgrades. Used by tooltips and the autopilot.

use super::generator::is_usable_with_hotbar;
use super::{Gear, InventorySlot};
use crate::content::{Content, Delivery, Id, Power, Rarity, Skill, SkillKind, Stat, StatModifier, TriggeredEffect};
use crate::sim::Hero;

/// The assumed fraction of incoming damage that is physical. The rest is split evenly between the elements.
const PHYSICAL_FRACTION: f32 = 0.7;
/// The assumed fight duration, over which regeneration is counted.
const FIGHT_SECONDS: f32 = 10.0;
/// The estimated score of any triggered effect, and the estimated uptime of any condition.
const TRIGGERED_EFFECT_SCORE: f32 = 0.04;
const CONDITION_UPTIME: f32 = 0.25;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct HeroRating {
    /// Proportional to the damage per second of the hotbar skills. Only ratios are meaningful.
    pub damage: f32,
    /// Effective life: the damage needed to kill the hero in a short fight against enemies of the hero's level.
    pub toughness: f32,
    /// An estimate of all other stats, where 0.01 equals 1% more damage.
    pub utility: f32,
}

impl HeroRating {
    pub fn compute_score(self) -> f32 {
        libm::logf(self.damage.max(1e-3)) + 0.7 * libm::logf(self.toughness.max(1e-3)) + self.utility
    }
}

impl Hero {
    /// The score gain that gear must exceed to count as an upgrade.
    pub const MIN_UPGRADE_GAIN: f32 = 0.002;

    pub fn compute_rating(&self, content: &Content) -> HeroRating {
        let (stat_block, combat) = (self.compute_stat_block(content), &content.rules.combat);
        let get_value = |stat| stat_block.compute_stat(content, stat);
        let get_multiplier = |stat| stat_block.compute_total(content, stat, None).apply_to(1.0);

        let get_log_dps = |id: Id<Skill>| {
            let (skill, (min, max)) = (&content.skills[id], stat_block.compute_damage_range(content, id)?);
            let crit_chance = stat_block.compute_total(content, Stat::CritChance, Some(id)).apply_to(0.0).min(1.0);
            let crit_multiplier = 1.0
                + crit_chance
                    * (stat_block.compute_total(content, Stat::CritDamage, Some(id)).apply_to(combat.crit_multiplier)
                        - 1.0);
            let cast_seconds =
                (skill.windup + skill.recovery).as_seconds().max(0.1) / get_multiplier(Stat::AttackSpeed).max(0.1);
            let hit_rate = match skill.delivery {
                Delivery::Summon(_) => 1.0,
                Delivery::Channel(channel) => crit_multiplier / channel.interval.as_seconds().max(0.05),
                _ => crit_multiplier / cast_seconds.max(stat_block.compute_cooldown(content, id).as_seconds()),
            };
            let repeat_multiplier =
                if skill.kind == SkillKind::Spell { 1.0 + get_value(Stat::RepeatChance).min(1.0) } else { 1.0 };
            Some(libm::logf(((min + max) / 2.0 * hit_rate * repeat_multiplier).max(1e-3)))
        };
        // Geometric mean, so that a relative gain counts the same for a weak skill as for a strong one.
        let log_dps_values: Vec<f32> = self.hotbar.iter().flatten().filter_map(|&id| get_log_dps(id)).collect();
        let damage = libm::expf(log_dps_values.iter().sum::<f32>() / log_dps_values.len().max(1) as f32);

        let get_unmitigated_fraction = |reduction: f32| 1.0 - reduction.min(combat.max_reduction);
        let elements = [Stat::FireResistance, Stat::ColdResistance, Stat::LightningResistance, Stat::PoisonResistance];
        let taken_fraction = PHYSICAL_FRACTION
            * get_unmitigated_fraction(combat.compute_armour_reduction(get_value(Stat::Armour), self.level))
            + (1.0 - PHYSICAL_FRACTION)
                * elements.map(|stat| get_unmitigated_fraction(get_value(stat))).iter().sum::<f32>()
                / 4.0;
        let recovered_fraction = get_value(Stat::LifeRegen) * FIGHT_SECONDS * get_multiplier(Stat::HealingReceived);
        let life_pool = get_value(Stat::Life) * (1.0 + recovered_fraction) + get_value(Stat::Shield);
        let unblocked_fraction =
            1.0 - get_value(Stat::BlockChance).min(combat.max_block_chance) * combat.block_reduction.min(1.0);
        let toughness = life_pool / (taken_fraction * unblocked_fraction * get_multiplier(Stat::DamageTaken)).max(0.01);

        let is_usable = |triggered_effect: &&std::sync::Arc<TriggeredEffect>| {
            is_usable_with_hotbar(
                content,
                &self.hotbar,
                &Power { triggered_effects: vec![(*triggered_effect).clone()], ..Power::default() },
            )
        };
        let score_conditional = |modifier: StatModifier| match (modifier.stat, modifier.when) {
            (Stat::Damage, Some(_)) => CONDITION_UPTIME * (modifier.increased + modifier.more),
            (_, Some(_)) => TRIGGERED_EFFECT_SCORE,
            (_, None) => 0.0,
        };
        let utility = [
            (0.5, get_value(Stat::MoveSpeed) / content.rules.hero.speed.max(0.1)),
            (0.1, (1.0 + get_value(Stat::Mana) * get_value(Stat::ManaRegen)) / get_multiplier(Stat::ManaCost).max(0.1)),
            (0.2, get_multiplier(Stat::Radius)),
            (0.1, get_multiplier(Stat::Projectiles)),
            (0.1, get_multiplier(Stat::MinionLife).powi(self.has_summon_skill(content).into())),
            (0.08, get_multiplier(Stat::ItemRarity) * get_multiplier(Stat::ScrapFound)),
            (3.0, get_multiplier(Stat::LifeLeech)),
        ];
        let utility = utility.iter().map(|(weight, amount)| weight * libm::logf(amount.max(1e-3))).sum::<f32>()
            + TRIGGERED_EFFECT_SCORE
                * stat_block.triggered_effects.iter().map(|(_, effect)| effect).filter(is_usable).count() as f32
            + self
                .inventory
                .iter_equipped(content)
                .flat_map(|(_, gear)| gear.get_power(content).stats)
                .map(score_conditional)
                .sum::<f32>();
        HeroRating { damage, toughness, utility }
    }

    pub fn has_summon_skill(&self, content: &Content) -> bool {
        self.hotbar.iter().flatten().any(|&id| matches!(content.skills[id].delivery, Delivery::Summon(_)))
    }

    /// Returns a copy without the bag, stash and shop, which is cheap to clone.
    pub fn clone_for_comparison(&self) -> Self {
        Self { inventory: self.inventory.clone_equipped(), ..self.clone() }
    }

    /// Returns a comparison copy with `slot` set to `gear`.
    pub fn clone_with_gear(&self, slot: InventorySlot, gear: Option<&Gear>) -> Self {
        let mut hero = self.clone_for_comparison();
        drop(match gear {
            Some(gear) => hero.inventory.insert(slot, gear.clone()),
            None => hero.inventory.remove(slot),
        });
        hero
    }

    /// Returns the best equipment slot for `gear`, and the score gain from equipping it there.
    pub fn find_best_slot(&self, content: &Content, gear: &Gear) -> Option<(InventorySlot, f32)> {
        let current_score = self.compute_rating(content).compute_score();
        let gain = |slot| {
            (slot, self.clone_with_gear(slot, Some(gear)).compute_rating(content).compute_score() - current_score)
        };
        // An empty slot always ranks highest. Ties go to the first slot.
        let rank = |&(slot, gain): &(InventorySlot, f32)| (self.inventory.get(slot).is_none(), gain);
        InventorySlot::iter_equipment_for(content, gear)
            .map(gain)
            .reduce(|best, next| if rank(&next) > rank(&best) { next } else { best })
    }

    /// Whether equipping `gear` would raise the score by more than `MIN_UPGRADE_GAIN`.
    pub fn is_upgrade(&self, content: &Content, gear: &Gear) -> bool {
        self.find_best_slot(content, gear).is_some_and(|(_, gain)| gain > Self::MIN_UPGRADE_GAIN)
    }

    /// Returns the bag slots of common and magic gear that is not an upgrade.
    pub fn find_junk(&self, content: &Content) -> Vec<InventorySlot> {
        let hero = self.clone_for_comparison();
        let is_junk = |gear: &Gear| {
            gear.rarity <= Rarity::Magic && gear.get_item(content).is_some() && !hero.is_upgrade(content, gear)
        };
        self.inventory.iter_bag().filter(|(_, gear)| is_junk(gear)).map(|(slot, _)| slot).collect()
    }
}
