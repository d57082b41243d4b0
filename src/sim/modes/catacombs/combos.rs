//! Party combos and other party damage bonuses.

use super::party::HERO_MEMBER_INDEX;
use super::{Party, RunEvent, party};
use crate::content::{Combo, ComboRequirement, Content, Delivery, Id, PartyAction, Perk, Skill, Ticks};
use crate::sim::mode_hooks::HitBonus;
use crate::sim::spatial::Shape;
use crate::sim::{ActorId, Event, Faction, World};
use glam::Vec2;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct ComboState {
    /// The effect lasts until `end_tick`. The cooldown then runs until `ready_tick`.
    pub end_tick: Ticks,
    pub ready_tick: Ticks,
}

/// A combo's values after floor scaling and the party's perks.
#[derive(Clone, Copy, Debug)]
pub struct ComboStats {
    /// Multiplies the damage of the party's hits.
    pub damage_multiplier: f32,
    pub bonus_attack: f32,
    pub healing: f32,
    pub cooldown: Ticks,
}

impl Party {
    pub fn compute_combo_stats(&self, content: &Content, combo: &Combo) -> ComboStats {
        let (rules, scale) = (&content.catacombs.party, content.catacombs.get_floor_scale(self.floor));
        let participants = combo.requirements.iter().filter_map(|requirement| self.get_member(requirement.role));
        let healing_multiplier =
            1.0 + participants.map(|participant| participant.perks.get(Perk::Healing)).sum::<f32>();
        ComboStats {
            damage_multiplier: combo.damage
                * if combo.damage > 1.0 { 1.0 + self.get_shared_perk(Perk::ComboDamage) } else { 1.0 },
            bonus_attack: combo.attack * scale.attack,
            healing: combo.heals * scale.healing * healing_multiplier,
            cooldown: rules.combo_cooldown.mul_f32(1.0 - self.get_shared_perk(Perk::ComboHaste).min(0.9)).max(Ticks(1)),
        }
    }

    /// Whether `combo` is off cooldown, requires `performed`, and has had its other requirements met within the combo
    /// window.
    fn completes_combo(&self, content: &Content, combo: usize, performed: ComboRequirement, now: Ticks) -> bool {
        let (rules, requirements) = (&content.catacombs.party, &content.catacombs.combos[combo].requirements);
        let is_met = |requirement: &ComboRequirement| {
            let tick = self
                .get_member(requirement.role)
                .and_then(|member| member.last_action_ticks[requirement.action as usize]);
            *requirement == performed || tick.is_some_and(|tick| now - tick <= rules.combo_window)
        };
        now >= self.combos[combo].ready_tick && requirements.contains(&performed) && requirements.iter().all(is_met)
    }

    pub(super) fn completes_any_combo(&self, content: &Content, performed: ComboRequirement, now: Ticks) -> bool {
        (0..self.combos.len()).any(|combo| self.completes_combo(content, combo, performed, now))
    }

    /// Whether the party has every role that `combo` requires.
    pub fn has_roles_for(&self, combo: &Combo) -> bool {
        combo.requirements.iter().all(|requirement| self.get_member(requirement.role).is_some())
    }
}

/// Records a member's `action`, and fires every combo that it completes.
pub(super) fn record_party_action(
    world: &mut World,
    content: &Content,
    member_index: usize,
    action: PartyAction,
    position: Vec2,
) {
    let Some(member) = world.party.as_mut().and_then(|party| party.members.get_mut(member_index)) else { return };
    member.last_action_ticks[action as usize] = Some(world.now);
    let performed = ComboRequirement { role: member.role, action };
    for combo in 0..content.catacombs.combos.len() {
        if world.party.as_ref().is_some_and(|party| party.completes_combo(content, combo, performed, world.now)) {
            fire_combo(world, content, combo, position);
        }
    }
}

fn fire_combo(world: &mut World, content: &Content, index: usize, position: Vec2) {
    let (rules, Some(party)) = (&content.catacombs, &mut world.party) else { return };
    let (combo, end_tick) = (&rules.combos[index], world.now + rules.party.combo_duration);
    let ComboStats { healing, cooldown, .. } = party.compute_combo_stats(content, combo);
    party.combos[index] = ComboState { end_tick, ready_tick: end_tick + cooldown };

    party::emit_run_event(world, RunEvent::Combo(index));
    let create_vfx_event = |position, radius| Event::AreaHit {
        skill: combo.vfx_skill,
        shape: Shape::Circle { position, radius },
        faction: Faction::Ally,
    };
    if let Delivery::Burst { radius } = content.skills[combo.vfx_skill].delivery {
        world.events.push(create_vfx_event(position, radius));
    }
    if healing > 0.0 {
        for member in party::get_living_members(world) {
            world.events.push(create_vfx_event(world.actors[member].position, 0.8));
            party::heal_member(world, content, member, healing);
        }
    }
}

/// Records a hit on an enemy. Returns the party's bonus for it.
pub(super) fn record_party_hit(
    world: &mut World,
    content: &Content,
    attacker: ActorId,
    skill: Id<Skill>,
    target: usize,
) -> HitBonus {
    let (rules, enemy, now) = (&content.catacombs, &world.actors[target], world.now);
    let Some(party) = world.party.as_ref().filter(|party| enemy.faction == Faction::Enemy && !party.members.is_empty())
    else {
        return HitBonus::NONE;
    };
    // A minion's hit is attributed to the hero.
    let attacker_index = party.members.iter().position(|member| member.actor_id == attacker);
    let (member_index, target_id) = (attacker_index.unwrap_or(HERO_MEMBER_INDEX), enemy.actor_id);
    let is_elite_or_boss = enemy.is_boss(content) || world.is_elite(enemy);
    if skill != rules.roles[party.members[member_index].role].skill {
        record_party_action(world, content, member_index, PartyAction::Attack, enemy.position);
    }

    let Some(party) = &mut world.party else { return HitBonus::NONE };
    party.recent_hits.retain(|&(hit_target, hit_member, tick)| {
        now - tick <= rules.party.combo_window && (hit_target, hit_member) != (target_id, member_index)
    });
    let is_shared_target = party.recent_hits.iter().any(|&(hit_target, ..)| hit_target == target_id);
    party.recent_hits.push((target_id, member_index, now));

    let to_multiplier = |applies: bool, fraction: f32| if applies { 1.0 + fraction } else { 1.0 };
    let mut multiplier = to_multiplier(is_shared_target, rules.party.focus_fire_bonus)
        * to_multiplier(is_elite_or_boss, party.get_shared_perk(Perk::EliteDamage));
    let mut bonus_attack = 0.0;
    for (combo, _) in rules.combos.iter().zip(&party.combos).filter(|(_, state)| now < state.end_tick) {
        let stats = party.compute_combo_stats(content, combo);
        (multiplier, bonus_attack) = (multiplier * stats.damage_multiplier, bonus_attack + stats.bonus_attack);
    }
    HitBonus { added_damage: if attacker_index.is_some() { bonus_attack } else { 0.0 }, multiplier }
}
