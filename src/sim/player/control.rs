//! Player control: applies one tick of `PlayerInput` to one hero (skill use, cooldowns, regeneration, movement and path
//! following).

use super::footing;
use crate::content::{Content, Delivery, Flag, Id, Skill, Stat, TICKS_PER_SECOND, Ticks};
use crate::sim::combat::{DeferredDamage, TriggerStates, cast, chains, damage, persistent_skills};
use crate::sim::spatial::world_to_tile;
use crate::sim::world::{World, caches};
use crate::sim::{CommandError, Event, HOTBAR_SLOTS, PlayerId, PlayerInput};
use glam::Vec2;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// Runtime state that only a hero has. It persists across levels, so it has its own `clock`.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct HeroState {
    pub mana: f32,
    pub shield: f32,
    pub footing: super::footing::Footing,
    /// The `World::now` tick of the hero's last block.
    pub last_block_tick: Option<Ticks>,
    pub hotbar: [Option<Id<Skill>>; HOTBAR_SLOTS],
    /// The skill being channelled, and the tick of its next hit.
    pub channel: Option<(Id<Skill>, Ticks)>,
    /// The elapsed cast time of the town portal.
    pub town_portal_elapsed: Option<Ticks>,
    pub(in crate::sim) clock: Ticks,
    pub(in crate::sim) last_damage_tick: Ticks,
    pub(in crate::sim) potion_ready_tick: Ticks,
    pub(in crate::sim) deferred_damage: Vec<DeferredDamage>,
    pub(in crate::sim) trigger_states: TriggerStates,
    /// The fraction of the hero's life recently lost to reflected damage.
    pub(in crate::sim) recent_reflected_fraction: f32,
    pub(in crate::sim) has_life_potion: bool,
    /// A bitmask of the hotbar slots held continuously since they last cast a skill.
    used_slot_mask: u8,
    cooldown_end_ticks: BTreeMap<Id<Skill>, Ticks>,
    /// Waypoints in reverse order: the next one is last.
    path: Vec<Vec2>,
    goal: Option<Vec2>,
    pending_interaction: Option<PendingInteraction>,
}

/// The interaction to perform on arrival.
#[derive(Clone, Copy, Serialize, Deserialize)]
enum PendingInteraction {
    Use(usize),
    /// Pick up the ground item with this ID.
    PickUp(u32),
}

impl HeroState {
    pub fn get_remaining_cooldown(&self, skill: Id<Skill>) -> Ticks {
        self.cooldown_end_ticks.get(&skill).map_or(Ticks::ZERO, |&end_tick| end_tick - self.clock)
    }

    pub(in crate::sim) fn reset_cooldown(&mut self, skill: Id<Skill>) {
        self.cooldown_end_ticks.remove(&skill);
    }

    pub fn get_remaining_potion_cooldown(&self) -> Ticks {
        self.potion_ready_tick - self.clock
    }

    /// The end point of the current path.
    pub fn get_path_destination(&self) -> Option<Vec2> {
        self.path.first().copied()
    }

    pub(in crate::sim) fn reduce_cooldowns(&mut self, time: Ticks) {
        self.cooldown_end_ticks.values_mut().for_each(|end_tick| *end_tick = *end_tick - time);
    }

    pub(crate) fn to_idle(&self) -> Self {
        let mut state = Self {
            channel: None,
            town_portal_elapsed: None,
            last_block_tick: None,
            deferred_damage: Vec::new(),
            ..self.clone()
        };
        state.cancel_movement();
        state
    }

    fn cancel_movement(&mut self) {
        self.path.clear();
        (self.goal, self.pending_interaction) = (None, None);
    }
}

impl World {
    /// Whether the hero can pay `cost` in mana. Paying with life must leave at least 1 life.
    pub fn can_pay_mana(&self, player_id: PlayerId, cost: f32) -> bool {
        let hero = &self.actors[player_id];
        cost <= self.hero_states[player_id].mana
            || (hero.flags.has(Flag::PaysWithLife) && cost - self.hero_states[player_id].mana <= hero.life - 1.0)
    }
}

pub(crate) fn apply_player_input(world: &mut World, content: &Content, player_id: PlayerId, input: &PlayerInput) {
    world.hero_states[player_id].clock = world.hero_states[player_id].clock + Ticks(1);
    world.actors[player_id].heading = Vec2::ZERO;
    if !world.actors[player_id].is_alive() {
        return;
    }
    regenerate_resources(world, content, player_id);
    let hero_position = world.actors[player_id].position;
    let clamp_point = |point: Vec2| {
        if point.is_finite() {
            hero_position + (point - hero_position).clamp(Vec2::splat(-2048.0), Vec2::splat(2048.0))
        } else {
            hero_position
        }
    };
    let input = PlayerInput {
        move_direction: input.move_direction.normalize_or_zero(),
        move_target: input.move_target.map(clamp_point),
        aim: clamp_point(input.aim),
        ..*input
    };
    // Runs first, so that a target in range can be used while moving or attacking.
    try_complete_interaction(world, player_id);
    apply_skill_input(world, content, player_id, &input);
    apply_movement_input(world, content, player_id, &input);
    footing::update_footing(world, content, player_id);
    update_town_portal(world, content, player_id);
}

fn regenerate_resources(world: &mut World, content: &Content, player_id: PlayerId) {
    const REGEN_PULSES_PER_SECOND: u32 = 5;
    let (hero, rules) = (&world.actors[player_id], &content.rules.hero);
    let [mana, shield, regen] =
        [Stat::Mana, Stat::Shield, Stat::ManaRegen].map(|stat| world.compute_stat(content, hero, stat));
    if world.hero_states[player_id].channel.is_none() {
        world.hero_states[player_id].mana =
            (world.hero_states[player_id].mana + mana * regen * Ticks::SECONDS_PER_TICK).min(mana);
    }
    if world.hero_states[player_id].clock - world.hero_states[player_id].last_damage_tick >= rules.shield_delay {
        world.hero_states[player_id].shield = (world.hero_states[player_id].shield
            + shield * rules.shield_recharge * Ticks::SECONDS_PER_TICK)
            .min(shield);
        if world.now.0.is_multiple_of(TICKS_PER_SECOND / REGEN_PULSES_PER_SECOND)
            && world.get_mode_hooks().has_free_recovery()
            && !world.is_in_combat(content)
        {
            damage::apply_healing(
                world,
                content,
                player_id.index(),
                world.actors[player_id].max_life * rules.resting_life_regen / REGEN_PULSES_PER_SECOND as f32,
            );
        }
    }
    world.hero_states[player_id].recent_reflected_fraction = (world.hero_states[player_id].recent_reflected_fraction
        - content.rules.combat.max_reflected_fraction * Ticks::SECONDS_PER_TICK)
        .max(0.0);
    // Conditional stats are recomputed five times per second.
    if world.now.0.is_multiple_of(TICKS_PER_SECOND / 5) {
        caches::recompute_actor_stats(world, content, player_id.index());
    }
}

fn apply_skill_input(world: &mut World, content: &Content, player_id: PlayerId, input: &PlayerInput) {
    if world.actors[player_id].flags.has(Flag::CannotAct) {
        world.hero_states[player_id].channel = None;
        return;
    }
    // Blink is the escape skill, so it interrupts any other action.
    if input.blink && try_use_skill(world, content, player_id, content.rules.blink, input.aim) {
        world.hero_states[player_id].cancel_movement();
    }
    let hotbar = world.hero_states[player_id].hotbar;
    world.hero_states[player_id].used_slot_mask &= input.slots;
    let mut held_skills =
        (0..HOTBAR_SLOTS).rev().filter(|slot| input.slots & (1 << slot) != 0).filter_map(|slot| hotbar[slot]);
    if let Some((channelled, _)) = world.hero_states[player_id].channel {
        if held_skills.clone().any(|skill| skill == channelled) {
            return persistent_skills::update_channel(world, content, player_id);
        }
        world.hero_states[player_id].channel = None;
    }
    cast::update_action(world, content, player_id.index());
    if let Some(action) = world.actors[player_id].action.as_mut() {
        action.aim = if action.has_hit { action.aim } else { input.aim };
    } else if held_skills.any(|skill| try_use_skill(world, content, player_id, skill, input.aim)) {
        world.hero_states[player_id].used_slot_mask = input.slots;
        if input.move_target.is_none() {
            world.hero_states[player_id].cancel_movement();
        }
    }
}

/// Pays the cost of skill `id` and starts it. Returns false if it cannot be used.
fn try_use_skill(world: &mut World, content: &Content, player_id: PlayerId, id: Id<Skill>, aim: Vec2) -> bool {
    let (skill, hero_position) = (&content.skills[id], world.actors[player_id].position);
    let cost = world.get_hero_stat_block(player_id).compute_mana_cost(skill);
    if world.hero_states[player_id].get_remaining_cooldown(id) > Ticks::ZERO {
        return false;
    }
    let error = match skill.delivery {
        _ if !world.can_pay_mana(player_id, cost) => Some(CommandError::NoMana),
        Delivery::Chain { .. }
            if chains::find_first_chain_target(world, content, player_id.index(), id, hero_position, aim, &[])
                .is_none() =>
        {
            Some(CommandError::NoTarget)
        }
        Delivery::Sacrifice { minions, .. } if world.iter_minions(player_id, minions).next().is_none() => {
            Some(CommandError::NoTarget)
        }
        _ => None,
    };
    if let Some(error) = error {
        // Do not report `NoTarget` for a key that is still held after the last enemy dies.
        if error != CommandError::NoTarget || world.hero_states[player_id].used_slot_mask == 0 {
            world.events.push(Event::CommandRejected(error));
        }
        return false;
    }
    pay_mana(world, player_id, cost);
    world.hero_states[player_id].town_portal_elapsed = None;
    let end_tick = world.hero_states[player_id].clock + world.get_cooldown(content, player_id.index(), id);
    world.hero_states[player_id].cooldown_end_ticks.insert(id, end_tick);
    if let Delivery::Channel(_) = skill.delivery {
        world.hero_states[player_id].channel = Some((id, world.now));
        persistent_skills::update_channel(world, content, player_id);
    } else {
        let id = apply_empowerment(world, content, player_id, id);
        cast::start_action(world, content, player_id.index(), id, aim);
    }
    true
}

pub(in crate::sim) fn pay_mana(world: &mut World, player_id: PlayerId, cost: f32) {
    world.actors[player_id].life -= (cost - world.hero_states[player_id].mana).max(0.0);
    world.hero_states[player_id].mana = (world.hero_states[player_id].mana - cost).max(0.0);
}

/// If an active status empowers `skill`, consumes it and returns the empowered skill. Otherwise returns `skill`.
fn apply_empowerment(world: &mut World, content: &Content, player_id: PlayerId, skill: Id<Skill>) -> Id<Skill> {
    let statuses = &mut world.actors[player_id].statuses;
    let find_replacement = |(index, active): (usize, &crate::sim::ActiveStatus)| {
        content.statuses[active.status].empowers.filter(|[from, _]| *from == skill).map(|[_, to]| (index, to))
    };
    let Some((index, replacement)) = statuses.iter().enumerate().find_map(find_replacement) else { return skill };
    statuses.remove(index);
    caches::recompute_actor_stats(world, content, player_id.index());
    replacement
}

fn apply_movement_input(world: &mut World, content: &Content, player_id: PlayerId, input: &PlayerInput) {
    if input.move_direction != Vec2::ZERO {
        world.hero_states[player_id].cancel_movement();
    } else if let Some(goal) = input.move_target {
        world.hero_states[player_id].pending_interaction = None;
        set_path_goal(world, player_id, goal);
    } else if let Some(interaction) = world.hero_states[player_id].pending_interaction {
        approach_interaction_target(world, player_id, interaction);
    }
    let mut heading =
        if input.move_direction == Vec2::ZERO { follow_path(world, player_id) } else { input.move_direction };
    let hero = &mut world.actors[player_id];
    match hero.action {
        Some(action) => {
            heading *= content.rules.hero.speed_while_attacking;
            hero.facing = if action.has_hit { hero.facing } else { hero.direction_to(action.aim) };
        }
        None => hero.facing = heading.normalize_or(hero.facing),
    }
    hero.heading = heading;
}

fn try_complete_interaction(world: &mut World, player_id: PlayerId) {
    let event = world.hero_states[player_id].pending_interaction.and_then(|interaction| match interaction {
        PendingInteraction::Use(index) => world.interactables[index]
            .is_in_range(&world.map, world.actors[player_id].position)
            .then_some(Event::ReachedInteractable(player_id, index)),
        PendingInteraction::PickUp(id) => {
            world.can_pick_up(player_id, world.ground.get(id)?).then_some(Event::ReachedGear(player_id, id))
        }
    });
    if let Some(event) = event {
        world.hero_states[player_id].cancel_movement();
        world.events.push(event);
    }
}

fn approach_interaction_target(world: &mut World, player_id: PlayerId, interaction: PendingInteraction) {
    let goal = match interaction {
        PendingInteraction::Use(index) => Some(world.interactables[index].position),
        PendingInteraction::PickUp(id) => world.ground.get(id).map(|item| item.position),
    };
    let Some(goal) = goal else { return world.hero_states[player_id].cancel_movement() };
    set_path_goal(world, player_id, goal);
    if world.hero_states[player_id].path.is_empty() {
        world.hero_states[player_id].pending_interaction = None;
    }
}

fn set_path_goal(world: &mut World, player_id: PlayerId, goal: Vec2) {
    let hero_position = world.actors[player_id].position;
    if world.map.has_direct_path(hero_position, goal) {
        world.hero_states[player_id].path.clear();
        world.hero_states[player_id].path.push(goal);
    } else if world.hero_states[player_id].goal.is_none_or(|old| world_to_tile(old) != world_to_tile(goal))
        || is_off_path(world, player_id)
    {
        world.hero_states[player_id].path = world.map.find_path(hero_position, goal);
    }
    world.hero_states[player_id].goal = Some(goal);
}

fn is_off_path(world: &World, player_id: PlayerId) -> bool {
    world.hero_states[player_id]
        .path
        .last()
        .is_some_and(|&next| !world.map.has_direct_path(world.actors[player_id].position, next))
}

fn follow_path(world: &mut World, player_id: PlayerId) -> Vec2 {
    let (hero_position, speed) = (world.actors[player_id].position, world.actors[player_id].speed.max(1e-3));
    // Knockback can put a corner between the hero and the next waypoint, so recompute the path.
    if let Some(goal) = world.hero_states[player_id].goal
        && is_off_path(world, player_id)
    {
        world.hero_states[player_id].path = world.map.find_path(hero_position, goal);
    }
    while matches!(world.hero_states[player_id].path[..], [.., later, _] if world.map.has_direct_path(hero_position, later))
    {
        world.hero_states[player_id].path.pop();
    }
    let Some(&next) = world.hero_states[player_id].path.last() else { return Vec2::ZERO };
    // A point adjacent to a wall cannot be reached exactly, so it gets a larger tolerance.
    let arrival_tolerance = if world.map.has_clearance(world_to_tile(next)) { 0.05 } else { 0.45 };
    if hero_position.distance(next) < arrival_tolerance {
        world.hero_states[player_id].path.pop();
        return follow_path(world, player_id);
    }
    ((next - hero_position) / speed).clamp_length_max(1.0)
}

pub(in crate::sim) fn queue_interaction(world: &mut World, player_id: PlayerId, index: usize) {
    world.hero_states[player_id].cancel_movement();
    world.hero_states[player_id].pending_interaction = Some(PendingInteraction::Use(index));
}

pub(in crate::sim) fn queue_gear_pickup(world: &mut World, player_id: PlayerId, gear_id: u32) {
    world.hero_states[player_id].cancel_movement();
    world.hero_states[player_id].pending_interaction = Some(PendingInteraction::PickUp(gear_id));
}

pub(in crate::sim) fn begin_town_portal(world: &mut World, player_id: PlayerId) {
    world.hero_states[player_id].cancel_movement();
    world.hero_states[player_id].town_portal_elapsed.get_or_insert(Ticks::ZERO);
}

fn update_town_portal(world: &mut World, content: &Content, player_id: PlayerId) {
    let is_stationary = world.actors[player_id].heading == Vec2::ZERO;
    world.hero_states[player_id].town_portal_elapsed =
        if is_stationary { world.hero_states[player_id].town_portal_elapsed.map(|time| time + Ticks(1)) } else { None };
    if world.hero_states[player_id]
        .town_portal_elapsed
        .take_if(|time| *time >= content.rules.hero.town_portal_time)
        .is_some()
    {
        world.events.push(Event::TownPortalCompleted(player_id));
    }
}
