//! Hireling AI: targeting, dodging telegraphs, using potions, and being downed and revived.

use super::{DownedState, RunEvent, combos, party};
use crate::content::{ComboRequirement, Content, Flag, PartyAction, Ticks, Tiles};
use crate::sim::ai::behavior;
use crate::sim::combat::effects;
use crate::sim::spatial::{Collider, Shape};
use crate::sim::{AiState, Faction, GameState, PlayerId, World};
use glam::Vec2;

/// Hirelings ignore telegraphs newer than this.
const REACTION_TIME: Ticks = Ticks::from_millis(150);
/// The distance that hirelings keep from the edge of a telegraph.
const DODGE_MARGIN: Tiles = 0.7;
/// A hireling whose attack range exceeds this retreats from targets within half of it.
const RANGED_THRESHOLD: Tiles = 4.5;
/// Enemies within this distance of a taunting member target that member.
const TAUNT_RANGE: Tiles = 7.0;

pub(super) fn update_hireling_ai(world: &mut World, content: &Content, index: usize) {
    let (position, radius) = (world.actors[index].position, world.actors[index].radius);
    let telegraphs =
        world.iter_telegraphs(content).filter(|telegraph| world.now >= telegraph.start_tick + REACTION_TIME);
    let shapes: Vec<Shape> =
        telegraphs.map(|telegraph| telegraph.shape).filter(|shape| shape.signed_distance(position) < 4.0).collect();
    let get_danger = |point: Vec2| {
        shapes.iter().map(|telegraph| (DODGE_MARGIN - telegraph.signed_distance(point)).max(0.0)).sum::<f32>()
    };

    let target = find_hireling_target(world, content, index);
    world.actors[index].target = target.map(|enemy| world.actors[enemy].actor_id);
    let heading = if get_danger(position) > 0.0 {
        let directions = (0..12).map(|step| Vec2::from_angle(step as f32 * std::f32::consts::FRAC_PI_6));
        let get_cost = |direction: &Vec2| {
            [1.2, 3.0]
                .map(|distance| get_danger(world.map.move_and_slide(position, *direction * distance, radius)))
                .iter()
                .sum::<f32>()
        };
        directions.min_by(|a, b| get_cost(a).total_cmp(&get_cost(b))).unwrap_or_default()
    } else {
        let desired_heading = match target {
            Some(enemy) if behavior::try_use_creature_skill(world, content, index, enemy, false) => return,
            Some(enemy) => get_combat_heading(world, index, enemy),
            None => {
                behavior::follow_hero(world, content, index);
                world.actors[index].heading
            }
        };
        if get_danger(position + desired_heading * 0.8) > 0.0 { Vec2::ZERO } else { desired_heading }
    };
    let enemy = target.map(|enemy| world.actors[enemy].position);
    let actor = &mut world.actors[index];
    actor.facing = heading.normalize_or(enemy.map_or(actor.facing, |enemy| actor.direction_to(enemy)));
    actor.heading = heading;
}

/// Only awake enemies are candidates, so hirelings never start a fight.
fn find_hireling_target(world: &World, content: &Content, index: usize) -> Option<usize> {
    let (position, hero_position, rules) =
        (world.actors[index].position, world.actors[PlayerId::HOST].position, &content.rules.minions);
    let predicate = |body: &Collider| {
        let enemy = &world.actors[body.actor_index as usize];
        let is_targetable = enemy.is_alive() && enemy.ai == AiState::Awake && !enemy.flags.has(Flag::Invulnerable);
        is_targetable
            && body.position.distance(hero_position) < rules.leash
            && world.map.has_line_of_sight(position, body.position)
    };
    world
        .get_grid(Faction::Enemy)
        .find_nearest(position, rules.aggro_range, predicate)
        .map(|body| body.actor_index as usize)
}

fn get_combat_heading(world: &World, index: usize, enemy: usize) -> Vec2 {
    let (actor, enemy) = (&world.actors[index], &world.actors[enemy]);
    let (gap, attack_range, direction) =
        (actor.range_to(enemy), world.get_stat_block(actor).engage_range, actor.direction_to(enemy.position));
    if attack_range > RANGED_THRESHOLD && gap < RANGED_THRESHOLD / 2.0 {
        direction * -0.7
    } else if gap <= attack_range {
        Vec2::ZERO
    } else if world.map.has_direct_path(actor.position, enemy.position) {
        direction
    } else {
        let next = world
            .map
            .find_path(actor.position, enemy.position)
            .into_iter()
            .find(|&step| world.map.has_direct_path(actor.position, step));
        next.map_or(direction, |next| actor.direction_to(next))
    }
}

/// Returns the target of `enemy`, given the `default_target` that it would have without a party. Unlike a minion, a
/// hireling has no priority over the hero.
pub(super) fn select_party_target(world: &World, content: &Content, enemy: usize, default_target: usize) -> usize {
    let Some(party) = &world.party else { return default_target };
    let position = world.actors[enemy].position;
    let distance = |index: usize| world.actors[index].position.distance(position);
    let is_taunting = |&index: &usize| {
        let member = &world.actors[index];
        member.flags.has(Flag::TauntsEnemies)
            && distance(index) < TAUNT_RANGE
            && world.map.has_line_of_sight(position, member.position)
    };
    let taunter = party.members.iter().filter_map(|member| world.actors.index_of(member.actor_id)).find(is_taunting);
    taunter.unwrap_or(
        if world.actors[default_target].is_hireling(content)
            && distance(PlayerId::HOST.index()) <= distance(default_target)
        {
            PlayerId::HOST.index()
        } else {
            default_target
        },
    )
}

/// Marks dead hirelings as downed, and revives those that the hero has stayed near for the revive time.
pub(super) fn update_downed_members(world: &mut World, content: &Content) {
    let (rules, hero_position, now) = (&content.catacombs.party, world.actors[PlayerId::HOST].position, world.now);
    for member_index in 1..world.party.as_ref().map_or(0, |party| party.members.len()) {
        let Some(member) = world.party.as_mut().map(|party| &mut party.members[member_index]) else { return };
        let role = member.role;
        match (world.actors.find(member.actor_id), &mut member.downed) {
            (Some(actor), _) => member.last_pose = (actor.position, actor.facing),
            (None, None) => {
                let (position, facing) = member.last_pose;
                (member.downed, member.pending_command) =
                    (Some(DownedState { position, facing, start_tick: now, revive_progress: Ticks::ZERO }), None);
                party::emit_run_event(world, RunEvent::MemberDowned(role));
            }
            (None, Some(downed)) => {
                let is_reviving = downed.position.distance(hero_position) <= rules.revive_range;
                downed.revive_progress =
                    if is_reviving { downed.revive_progress + Ticks(1) } else { downed.revive_progress - Ticks(1) };
                if is_reviving && downed.revive_progress >= rules.revive_time {
                    let position = downed.position;
                    party::spawn_hireling(world, content, member_index, position, rules.revived_life);
                    party::emit_run_event(world, RunEvent::MemberRevived(role));
                }
            }
        }
    }
}

impl GameState {
    /// Makes hirelings with low life use the party's life potions.
    pub(super) fn use_hireling_potions(&mut self, content: &Content) {
        let (rules, potions, now) = (&content.catacombs.party, &content.rules.potions, self.world.now);
        for member_index in 1..self.world.party.as_ref().map_or(0, |party| party.members.len()) {
            let Some(party) = &self.world.party else { return };
            let (member, role) = (&party.members[member_index], party.members[member_index].role);
            let Some(index) = self.world.actors.index_of(member.actor_id) else { continue };
            let completes_combo =
                party.completes_any_combo(content, ComboRequirement { role, action: PartyAction::Item }, now);
            let actor = &self.world.actors[index];
            let is_low_life = actor.life < actor.max_life * rules.drinks_below[usize::from(completes_combo)];
            let can_drink = now >= member.potion_ready_tick && !actor.flags.has(Flag::CannotAct);
            let has_spare =
                || self.players[PlayerId::HOST].hero.count_item(content, potions.life) > rules.reserved_potions;
            if is_low_life && can_drink && has_spare() && self.world.is_in_combat(content) {
                self.players[PlayerId::HOST].hero.consume_item(content, potions.life);
                if let Some(party) = &mut self.world.party {
                    party.members[member_index].potion_ready_tick = now + potions.cooldown;
                }
                party::emit_run_event(&mut self.world, RunEvent::PotionUsed(role));
                effects::apply_item_effects(&mut self.world, content, index, &content.items[potions.life].on_use);
                let position = self.world.actors[index].position;
                combos::record_party_action(&mut self.world, content, member_index, PartyAction::Item, position);
            }
        }
    }
}
