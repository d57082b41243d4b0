//! Currency and consumable drops, and their pickup by heroes.

use super::World;
use crate::content::{Content, Id, Item, Stat, Ticks, Tiles};
use crate::sim::MAX_PLAYERS;
use crate::sim::{Event, PlayerId};
use arrayvec::ArrayVec;
use glam::Vec2;
use serde::{Deserialize, Serialize};

/// With this many pickups on the ground, currency is credited directly and random potions do not drop.
const MAX_PICKUPS: usize = 300;
const MAGNET_RANGE: Tiles = 4.0;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Loot {
    Paste(u64),
    Scrap(u64),
    Item(Id<Item>),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Pickup {
    pub loot: Loot,
    /// The only player who can collect it. `None` if anyone can.
    pub owner: Option<PlayerId>,
    pub position: Vec2,
    pub previous_position: Vec2,
    pub spawn_tick: Ticks,
    velocity: Vec2,
}

impl Pickup {
    /// The time after dropping before a pickup can be collected.
    pub const PICKUP_DELAY: Ticks = Ticks::from_millis(450);
}

pub(in crate::sim) fn drop_loot(world: &mut World, owner: Option<PlayerId>, loot: Loot, position: Vec2) {
    if world.pickups.len() < MAX_PICKUPS || matches!(loot, Loot::Item(_)) {
        let velocity = world.loot_rng.random_direction() * world.loot_rng.range_f32(0.04, 0.11);
        world.pickups.push(Pickup {
            loot,
            owner,
            position,
            previous_position: position,
            spawn_tick: world.now,
            velocity,
        });
    } else {
        let collector = owner.unwrap_or_else(|| world.actors.find_nearest_player(position));
        world.events.push(Event::PickedUp(collector, loot));
    }
}

/// Drops the rewards for an enemy with this `xp_value`, scaled by `reward_rates`.
pub(in crate::sim) fn drop_rewards(
    world: &mut World,
    content: &Content,
    player_id: PlayerId,
    position: Vec2,
    xp_value: f32,
    is_boss: bool,
) {
    const SCRAP_CHANCE: f32 = 0.25;
    let (pile_count, scrap_chance) = if is_boss { (10, 1.0) } else { (1, SCRAP_CHANCE) };
    let (value_per_pile, trees) = (xp_value / pile_count as f32, &content.rules.trees);
    if is_boss && world.loot_rng.roll_chance(trees.reset_item_drop_chance) {
        drop_loot(world, Some(player_id), Loot::Item(trees.reset_item), position);
    }
    for _ in 0..pile_count {
        let paste = (value_per_pile * world.reward_rates.paste).round() as u64;
        if paste > 0 {
            drop_loot(world, Some(player_id), Loot::Paste(paste), position);
        }
        drop_scrap_and_potion(world, content, player_id, position, value_per_pile, scrap_chance);
    }
}

/// The scrap amount is divided by `chance`, so that its expected value matches `xp_value`.
pub(in crate::sim) fn drop_scrap_and_potion(
    world: &mut World,
    content: &Content,
    player_id: PlayerId,
    position: Vec2,
    xp_value: f32,
    chance: f32,
) {
    let expected_scrap = world
        .compute_stat_total(content, &world.actors[player_id], Stat::ScrapFound, None)
        .apply_to(xp_value * world.reward_rates.scrap);
    let scrap = (expected_scrap / chance * world.loot_rng.range_f32(0.6, 1.4)).round() as u64;
    if world.loot_rng.roll_chance(chance) && scrap > 0 {
        drop_loot(world, Some(player_id), Loot::Scrap(scrap), position);
    }
    let potions = &content.rules.potions;
    let is_needed = needs_life_potion(world, content, player_id);
    let chance = if is_needed { potions.drop_chance_with_none } else { potions.drop_chance };
    if world.loot_rng.roll_chance(chance) && world.pickups.len() < MAX_PICKUPS {
        let potion = if is_needed || world.loot_rng.roll_chance(0.6) { potions.life } else { potions.mana };
        drop_loot(world, Some(player_id), Loot::Item(potion), position);
    }
}

/// Whether the player has no life potion, carried or on the ground, in a mode that guarantees one.
pub(in crate::sim) fn needs_life_potion(world: &World, content: &Content, player_id: PlayerId) -> bool {
    let potion = Loot::Item(content.rules.potions.life);
    !world.hero_states[player_id].has_life_potion
        && world.get_mode_hooks().has_free_recovery()
        && !world
            .pickups
            .iter()
            .any(|pickup| pickup.loot == potion && pickup.owner.is_none_or(|owner| owner == player_id))
}

pub(in crate::sim) fn update_pickups(world: &mut World, content: &Content) {
    let magnet_ranges: ArrayVec<Tiles, MAX_PLAYERS> = (world.actors.heroes().iter())
        .map(|hero| world.compute_stat_total(content, hero, Stat::PickupRange, None).apply_to(MAGNET_RANGE))
        .collect();
    world.pickups.retain_mut(|pickup| {
        let player_id = pickup.owner.unwrap_or_else(|| world.actors.find_nearest_player(pickup.position));
        let (hero_position, is_hero_alive) = (world.actors[player_id].position, world.actors[player_id].is_alive());
        pickup.previous_position = pickup.position;
        let (age, distance) = (world.now - pickup.spawn_tick, pickup.position.distance(hero_position));
        if age < Pickup::PICKUP_DELAY {
            pickup.position = world.map.move_and_slide(pickup.position, pickup.velocity, 0.2);
            pickup.velocity *= 0.92;
        } else if is_hero_alive && distance < 0.5 {
            world.events.push(Event::PickedUp(player_id, pickup.loot));
            return false;
        } else if matches!(pickup.loot, Loot::Paste(_)) {
            pickup.position =
                pickup.position.move_towards(hero_position, (age - Pickup::PICKUP_DELAY).as_seconds() * 0.5);
        } else if distance < magnet_ranges[player_id.index()]
            && world.map.has_direct_path(pickup.position, hero_position)
        {
            pickup.position = pickup.position.move_towards(hero_position, 0.16);
        }
        true
    });
}
