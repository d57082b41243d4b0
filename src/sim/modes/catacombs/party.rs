//! The party's state on one floor, and floor scaling of creature stats.

use super::{ComboState, RunEvent, RunProgress};
use crate::content::{AiRole, Content, CreatureDef, Id, PartyRole, Perk, Perks, Power, Stat, StatusApplication, Ticks};
use crate::sim::combat::damage;
use crate::sim::combat::stats::ArchetypeKey;
use crate::sim::world::{caches, spawn};
use crate::sim::{ActorId, Event, Faction, PlayerId, StatBlock, World};
use glam::Vec2;
use serde::{Deserialize, Serialize};

/// The index of the host's hero in `Party::members`. A run has no other player.
pub(super) const HERO_MEMBER_INDEX: usize = 0;

#[derive(Clone, Serialize, Deserialize)]
pub struct Party {
    pub floor: u32,
    pub members: Vec<PartyMember>,
    /// Parallel to the combos in the content.
    pub combos: Vec<ComboState>,
    pub is_cursed: bool,
    /// The bonuses that boons give to every member.
    boon_powers: Vec<Power>,
    /// `(target, member index, tick)` of each hit within the combo window.
    pub(super) recent_hits: Vec<(ActorId, usize, Ticks)>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct PartyMember {
    pub role: PartyRole,
    pub actor_id: ActorId,
    pub perks: Perks,
    pub downed: Option<DownedState>,
    /// The tick on which the role skill was last used, and the tick on which its cooldown ends.
    pub skill_used_tick: Ticks,
    pub skill_ready_tick: Ticks,
    /// The aim and expiry tick of a pending party command.
    pub pending_command: Option<(Option<Vec2>, Ticks)>,
    /// The last tick on which the member performed each combo action.
    pub(super) last_action_ticks: [Option<Ticks>; 3],
    /// The time spent in combat with the role skill ready.
    pub(super) skill_idle_time: Ticks,
    pub(super) potion_ready_tick: Ticks,
    /// The last known `(position, facing)`.
    pub(super) last_pose: (Vec2, Vec2),
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct DownedState {
    pub position: Vec2,
    pub facing: Vec2,
    pub start_tick: Ticks,
    /// The time that the hero has spent in revive range. It decays out of range.
    pub revive_progress: Ticks,
}

impl Party {
    pub fn new(content: &Content, floor: u32) -> Self {
        let (members, boon_powers, recent_hits) = Default::default();
        let combos = vec![ComboState::default(); content.catacombs.combos.len()];
        Self { floor, members, combos, is_cursed: false, boon_powers, recent_hits }
    }

    pub fn get_member(&self, role: PartyRole) -> Option<&PartyMember> {
        self.members.iter().find(|member| member.role == role)
    }

    /// Returns the value of a `perk` that comes from boons, and so is the same for every member.
    pub fn get_shared_perk(&self, perk: Perk) -> f32 {
        self.members.first().map_or(0.0, |hero| hero.perks.get(perk))
    }

    /// Builds the stats of a monster or hireling: its base values, scaled by floor instead of by level.
    pub(super) fn build_stat_block(&self, content: &Content, archetype: ArchetypeKey) -> StatBlock {
        let (rules, creature) = (&content.catacombs, &content.creatures[archetype.creature]);
        let scale = rules.get_floor_scale(self.floor);
        // A prefix replaces the usual elite life bonus.
        let mut stat_block =
            StatBlock::for_creature(content, ArchetypeKey { modifiers: Vec::new(), ..archetype.clone() }, 1);
        archetype.modifiers.iter().for_each(|&prefix| stat_block.add_power(&content.modifiers[prefix].power));
        let [life, attack] = if creature.is_hostile() { [scale.enemy_life, scale.enemy_attack] } else { [1.0; 2] };
        let life = life * scale.life * if creature.is_boss() { scale.boss_life } else { 1.0 };
        stat_block.add_flat(Stat::Life, creature.health.max(1.0) * (life - 1.0));
        stat_block.add_flat(Stat::Armour, creature.defence * (scale.defence - 1.0));
        (stat_block.level, stat_block.status_damage_scale) = (scale.level.max(1), scale.attack * attack);
        stat_block.base_damage *= stat_block.status_damage_scale;
        if let Some(member) =
            self.members.iter().skip(1).find(|candidate| rules.roles[candidate.role].hireling == archetype.creature)
        {
            self.apply_member_bonuses(content, member, &mut stat_block);
        }
        stat_block.archetype = Some(archetype);
        stat_block
    }

    /// Adds the branch perks of `member` and the party's boons to `stat_block`.
    pub(super) fn apply_member_bonuses(&self, content: &Content, member: &PartyMember, stat_block: &mut StatBlock) {
        let (scale, perks) = (content.catacombs.get_floor_scale(self.floor), &member.perks);
        stat_block.add_flat(Stat::Life, perks.get(Perk::Life) * scale.life);
        stat_block.add_flat(Stat::Armour, perks.get(Perk::Defence) * scale.defence);
        stat_block.add_flat(Stat::CritChance, perks.get(Perk::Critical));
        stat_block.add_increased(Stat::HealingReceived, perks.get(Perk::Healing));
        stat_block.base_damage += perks.get(Perk::Attack) * scale.attack;
        stat_block.summon_damage += perks.get(Perk::Attack) * scale.attack;
        self.boon_powers.iter().for_each(|power| stat_block.add_power(power));
    }
}

pub(super) fn emit_run_event(world: &mut World, event: RunEvent) {
    world.events.push(Event::Run(event));
}

/// Returns the actor indices of the living members.
pub(super) fn get_living_members(world: &World) -> Vec<usize> {
    let members = world.party.iter().flat_map(|party| &party.members);
    let indices = members.filter_map(|member| world.actors.index_of(member.actor_id));
    indices.filter(|&index| world.actors[index].is_alive()).collect()
}

/// Spawns the party on a new floor.
pub(super) fn spawn_party(world: &mut World, content: &Content, progress: &RunProgress) {
    let (actor_id, last_pose) = (world.actors[PlayerId::HOST].actor_id, (world.entrance, Vec2::Y));
    let create_member = |role| {
        let (
            perks,
            downed,
            skill_used_tick,
            skill_ready_tick,
            pending_command,
            last_action_ticks,
            skill_idle_time,
            potion_ready_tick,
        ) = Default::default();
        PartyMember {
            role,
            actor_id,
            perks,
            downed,
            skill_used_tick,
            skill_ready_tick,
            pending_command,
            last_action_ticks,
            skill_idle_time,
            potion_ready_tick,
            last_pose,
        }
    };
    let Some(party) = &mut world.party else { return };
    party.members = progress.iter_members().map(create_member).collect();
    for member_index in 1..party.members.len() {
        let position =
            world.map.move_and_slide(world.entrance, Vec2::from_angle(member_index as f32 * 1.3 + 2.1) * 1.6, 0.35);
        spawn_hireling(world, content, member_index, position, 1.0);
    }
    recompute_party_stats(world, content, progress);
}

/// Spawns or revives a hireling with `life_fraction` of its maximum life.
pub(super) fn spawn_hireling(
    world: &mut World,
    content: &Content,
    member_index: usize,
    position: Vec2,
    life_fraction: f32,
) {
    let Some(role) = world.party.as_ref().map(|party| party.members[member_index].role) else { return };
    let index = spawn::spawn_enemy(world, content, content.catacombs.roles[role].hireling, &[], position);
    let actor = &mut world.actors[index];
    (actor.faction, actor.facing, actor.life) =
        (Faction::Ally, Vec2::Y, (actor.life * life_fraction.min(1.0)).max(1.0));
    if let Some(member) = world.party.as_mut().map(|party| &mut party.members[member_index]) {
        (member.actor_id, member.downed, member.last_pose) = (actor.actor_id, None, (actor.position, actor.facing));
    }
}

/// Recomputes the hirelings' stats. The hero's are updated by the next `recompute_player_stats`.
pub(super) fn recompute_party_stats(world: &mut World, content: &Content, progress: &RunProgress) {
    let Some(party) = &mut world.party else { return };
    party.members.iter_mut().for_each(|member| member.perks = progress.compute_perks(content, member.role));
    party.boon_powers = progress.iter_taken_boons(content).map(|boon| boon.power.clone()).collect();
    for index in 0..world.stat_blocks.len() {
        let is_hireling = |archetype: &ArchetypeKey| content.creatures[archetype.creature].role == AiRole::Hireling;
        if let Some(archetype) = world.stat_blocks[index].archetype.clone().filter(is_hireling) {
            world.stat_blocks[index] = party.build_stat_block(content, archetype);
        }
    }
    get_living_members(world)
        .into_iter()
        .skip(1)
        .for_each(|index| caches::recompute_actor_stats(world, content, index));
}

/// Returns the damage per tick and duration of `application` after the floor theme and boons are applied.
/// `source_creature` is set only if the target is an ally.
pub(super) fn scale_status_for_floor(
    world: &World,
    content: &Content,
    application: StatusApplication,
    damage: f32,
    source_creature: Option<Id<CreatureDef>>,
) -> (f32, Ticks) {
    let Some(party) = &world.party else { return (damage, application.duration) };
    if application.duration == Ticks::MAX {
        return (damage, application.duration);
    }
    let theme = content.catacombs.get_theme(party.floor).status_bonus;
    let multiplier =
        if theme.status.is_none_or(|status| status == application.status) { theme.multiplier } else { 1.0 };
    let is_hostile = source_creature.is_some_and(|source_creature| content.creatures[source_creature].is_hostile());
    let duration_multiplier =
        if is_hostile { 1.0 - party.get_shared_perk(Perk::StatusResistance).min(1.0) } else { 1.0 };
    match content.statuses[application.status].damage.filter(|damage| damage.max_life_fraction.is_none()) {
        Some(_) => (damage * multiplier, application.duration.mul_f32(duration_multiplier)),
        None => (damage, application.duration.mul_f32(multiplier * duration_multiplier)),
    }
}

/// Heals the actor at `index` by `amount` and emits `Event::Healed`.
pub(super) fn heal_member(world: &mut World, content: &Content, index: usize, amount: f32) {
    let amount = damage::apply_healing(world, content, index, amount);
    let (target, position) = (world.actors[index].actor_id, world.actors[index].position);
    if amount > 0.0 {
        world.events.push(Event::Healed { target, position, amount });
    }
}
