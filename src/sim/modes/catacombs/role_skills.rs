//! The party command and the members' role skills.

use super::party::HERO_MEMBER_INDEX;
use super::{PartyMember, RunEvent, combos, party};
use crate::content::{
    Content, Flag, Id, MAX_CREATURE_SKILLS, PartyAction, PartyRole, Perk, RoleDef, Skill, Ticks, Tiles,
};
use crate::sim::combat::instant_cast;
use crate::sim::spatial::Collider;
use crate::sim::{Action, AiState, CommandError, Event, Faction, PlayerId, World};
use glam::Vec2;

/// How long a command stays pending while an out-of-range member approaches.
const COMMAND_TIMEOUT: Ticks = Ticks::from_millis(1500);
/// A command requires an enemy, or a member to heal, within this distance of the hero.
const COMMAND_RANGE: Tiles = 12.0;

impl PartyMember {
    pub fn is_ready(&self, now: Ticks) -> bool {
        self.downed.is_none() && now >= self.skill_ready_tick
    }

    /// Returns the life restored by a healing role skill, and otherwise the skill's damage effectiveness.
    pub fn get_skill_strength(&self, content: &Content, floor: u32) -> f32 {
        let (role_def, power) = (&content.catacombs.roles[self.role], self.perks.get(Perk::SkillPower));
        if role_def.heals > 0.0 {
            (role_def.heals + power / 2.0)
                * content.catacombs.get_floor_scale(floor).healing
                * (1.0 + self.perks.get(Perk::Healing))
        } else {
            get_skill_effectiveness(content, role_def) + power / 100.0
        }
    }

    pub fn get_skill_cooldown(&self, content: &Content) -> Ticks {
        let skill = &content.skills[content.catacombs.roles[self.role].skill];
        skill.cooldown.mul_f32(1.0 - self.perks.get(Perk::SkillHaste).min(0.9))
    }
}

fn get_skill_effectiveness(content: &Content, role_def: &RoleDef) -> f32 {
    content.skills[role_def.skill].damage.as_ref().map_or(1.0, |damage| damage.effectiveness)
}

/// Queues the command. The skills are cast during the next tick, when the spatial grids are valid.
pub(super) fn queue_party_command(
    world: &mut World,
    content: &Content,
    role_filter: Option<PartyRole>,
    aim: Option<Vec2>,
) -> Result<(), CommandError> {
    let (hero_position, now) = (world.actors[PlayerId::HOST].position, world.now);
    let has_enemy = world
        .iter_enemies()
        .any(|enemy| enemy.position.distance(hero_position) < COMMAND_RANGE && world.is_actor_visible(enemy));
    let has_heal_target =
        find_lowest_life_member(world, hero_position, COMMAND_RANGE).is_some_and(|(_, fraction)| fraction < 1.0);
    let members = &mut world.party.as_mut().ok_or(CommandError::NotAllowed)?.members;
    let is_selected =
        |member: &&mut PartyMember| member.is_ready(now) && role_filter.is_none_or(|role| role == member.role);
    let mut selected: Vec<_> = members.iter_mut().filter(is_selected).collect();
    let error = if selected.is_empty() { CommandError::NotReady } else { CommandError::NoTarget };
    selected.retain(|member| has_enemy || (has_heal_target && content.catacombs.roles[member.role].heals > 0.0));
    let command = Some((aim.filter(|aim| aim.is_finite()), now + COMMAND_TIMEOUT));
    selected.iter_mut().for_each(|member| member.pending_command = command);
    if selected.is_empty() { Err(error) } else { Ok(()) }
}

/// Executes pending commands, and auto-casts a hireling's skill when it has been idle too long or healing is
/// needed.
pub(super) fn update_party(world: &mut World, content: &Content) {
    let (rules, now) = (&content.catacombs, world.now);
    for member_index in 0..world.party.as_ref().map_or(0, |party| party.members.len()) {
        let Some(member) = world.party.as_mut().map(|party| &mut party.members[member_index]) else { return };
        member.pending_command.take_if(|(_, expiry_tick)| now > *expiry_tick);
        let Some(caster) = world.actors.index_of(member.actor_id) else { continue };
        if !member.is_ready(now) {
            continue;
        }
        let actor = &world.actors[caster];
        let is_fighting = actor.target.is_some_and(|enemy| world.actors.find(enemy).is_some());
        member.skill_idle_time = if is_fighting { member.skill_idle_time + Ticks(1) } else { Ticks::ZERO };
        let (command, role_def, is_idle_too_long) =
            (member.pending_command, &rules.roles[member.role], member.skill_idle_time > rules.party.auto_cast_timeout);
        let is_healing_needed = || {
            let heal_target = find_lowest_life_member(world, actor.position, content.skills[role_def.skill].range);
            heal_target.is_some_and(|(_, fraction)| fraction < rules.party.heals_below)
        };
        let should_auto_cast = member_index != HERO_MEMBER_INDEX
            && if role_def.heals > 0.0 { is_healing_needed() } else { is_idle_too_long };
        let can_act = world.actors[PlayerId::HOST].is_alive() && actor.is_alive() && !actor.flags.has(Flag::CannotAct);
        if can_act && (command.is_some() || should_auto_cast) {
            use_role_skill(world, content, member_index, caster, command.and_then(|(aim, _)| aim));
        }
    }
}

/// Returns the actor index and life fraction of the member within `range` whose life fraction is lowest.
fn find_lowest_life_member(world: &World, from: Vec2, range: Tiles) -> Option<(usize, f32)> {
    let members = world.party.iter().flat_map(|party| &party.members);
    let actors =
        members.filter_map(|member| world.actors.index_of(member.actor_id)).map(|index| (index, &world.actors[index]));
    let in_range = actors.filter(|(_, actor)| actor.is_alive() && actor.position.distance(from) <= range);
    in_range.map(|(index, actor)| (index, actor.life / actor.max_life)).min_by(|a, b| a.1.total_cmp(&b.1))
}

fn find_role_skill_target(world: &World, caster: usize, range: Tiles, aim: Option<Vec2>) -> Option<usize> {
    let actor = &world.actors[caster];
    let predicate = |body: &Collider| {
        let enemy = &world.actors[body.actor_index as usize];
        let is_detected = enemy.ai == AiState::Awake || world.is_actor_visible(enemy);
        enemy.is_alive()
            && is_detected
            && actor.range_to(enemy) <= range
            && world.map.has_line_of_sight(actor.position, enemy.position)
    };
    let aim = aim.map_or(actor.position, |aim| actor.position.move_towards(aim, range));
    world.get_grid(Faction::Enemy).find_nearest(aim, range * 2.0, predicate).map(|body| body.actor_index as usize)
}

/// Does nothing if there is no valid target.
fn use_role_skill(world: &mut World, content: &Content, member_index: usize, caster: usize, aim: Option<Vec2>) {
    let (rules, now) = (&content.catacombs, world.now);
    let Some((member, floor)) = world.party.as_ref().map(|party| (&party.members[member_index], party.floor)) else {
        return;
    };
    let (role, strength, cooldown) =
        (member.role, member.get_skill_strength(content, floor), member.get_skill_cooldown(content));
    let role_def = &rules.roles[role];
    let (id, skill, is_heal) = (role_def.skill, &content.skills[role_def.skill], role_def.heals > 0.0);
    let heal_target = || {
        find_lowest_life_member(world, world.actors[caster].position, skill.range).map(|(heal_target, _)| heal_target)
    };
    let Some(target) = (if is_heal { heal_target() } else { find_role_skill_target(world, caster, skill.range, aim) })
    else {
        return;
    };
    let (position, target_id) = (world.actors[target].position, world.actors[target].actor_id);

    if let Some(member) = world.party.as_mut().map(|party| &mut party.members[member_index]) {
        (member.skill_used_tick, member.skill_ready_tick, member.pending_command, member.skill_idle_time) =
            (now, now + cooldown, None, Ticks::ZERO);
    }
    party::emit_run_event(world, RunEvent::SkillUsed(role));
    combos::record_party_action(world, content, member_index, PartyAction::Skill, position);
    if role_def.from_behind && !is_heal {
        teleport_behind(world, caster, target, id);
    }
    let actor = &mut world.actors[caster];
    let (from, action) = (
        actor.position,
        Action {
            skill: id,
            aim: position,
            start_tick: now,
            hit_tick: now,
            end_tick: now + skill.recovery,
            has_hit: true,
        },
    );
    actor.facing = actor.direction_to(position);
    if !actor.is_hero() {
        // Reset the hireling's cooldowns so that its attack follows immediately and one command can complete a
        // combo.
        (actor.action, actor.cooldown_end_ticks) = (Some(action), [now; MAX_CREATURE_SKILLS]);
        actor.target = if is_heal { actor.target } else { Some(target_id) };
    } else if actor.action.is_none() && world.hero_states[PlayerId::HOST].channel.is_none() {
        actor.action = Some(action);
    }
    if is_heal {
        instant_cast::cast_instantly(world, content, caster, id, (position, position), 0.0, 1.0);
        party::heal_member(world, content, target, strength);
    } else {
        let bonus_attack = content.creatures[role_def.hireling].damage * rules.get_floor_scale(floor).attack;
        let multiplier = strength / get_skill_effectiveness(content, role_def).max(0.01);
        instant_cast::cast_instantly(
            world,
            content,
            caster,
            id,
            (from, position),
            if world.actors[caster].is_hero() { bonus_attack } else { 0.0 },
            multiplier,
        );
    }
}

fn teleport_behind(world: &mut World, caster: usize, target: usize, skill: Id<Skill>) {
    let (enemy, actor) = (&world.actors[target], &world.actors[caster]);
    let (from, to) =
        (actor.position, world.map.move_and_slide(enemy.position, enemy.facing * -(enemy.radius + 0.5), actor.radius));
    world.actors[caster].teleport(to);
    world.events.push(Event::Blinked { skill, from, to });
}
