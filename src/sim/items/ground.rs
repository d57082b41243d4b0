//! Ground loot: dropping gear, picking it up, and recovering it after a hero leaves the level.

use super::{Gear, ItemGenerator};
use crate::content::{Content, CreatureDef, Id, Item, LootTable, Rarity, Stat, Ticks, Tiles};
use crate::sim::player::control;
use crate::sim::world::pickup;
use crate::sim::{CommandError, Event, GameState, Hero, Pickup, PlayerId, World};
use glam::Vec2;
use serde::{Deserialize, Serialize};

/// At this many items in one level, each new drop removes the oldest one that is not worth keeping.
const MAX_GROUND_ITEMS: usize = 150;
/// The minimum distance between dropped items, where space permits.
const MIN_SPACING: Tiles = 0.8;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct GroundItem {
    /// Unique within its level.
    pub id: u32,
    pub gear: Gear,
    /// The only player who can pick it up. `None` if a hero dropped it from the inventory: then anyone can.
    pub owner: Option<PlayerId>,
    pub position: Vec2,
    /// The start of its drop animation.
    pub origin: Vec2,
    pub spawn_tick: Ticks,
}

impl GroundItem {
    pub const PICKUP_RANGE: Tiles = 1.6;

    pub fn is_dropped_by_hero(&self) -> bool {
        self.owner.is_none()
    }

    pub fn is_available_to(&self, player_id: PlayerId) -> bool {
        self.owner.is_none_or(|owner| owner == player_id)
    }

    /// Whether it is exempt from cleanup.
    fn is_worth_keeping(&self) -> bool {
        self.is_dropped_by_hero() || self.gear.rarity >= Rarity::Rare
    }

    pub fn get_landing_tick(&self) -> Ticks {
        self.spawn_tick + Pickup::PICKUP_DELAY
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct GroundItems {
    /// Oldest first.
    pub items: Vec<GroundItem>,
    next_id: u32,
}

impl GroundItems {
    pub fn get(&self, id: u32) -> Option<&GroundItem> {
        self.items.iter().find(|item| item.id == id)
    }
}

impl World {
    pub fn can_pick_up(&self, player_id: PlayerId, item: &GroundItem) -> bool {
        let hero_position = self.actors[player_id].position;
        item.position.distance(hero_position) <= GroundItem::PICKUP_RANGE
            && self.map.has_line_of_sight(hero_position, item.position)
    }
}

/// Drops `gear` at a free position that is walkable from `origin`. Returns its id.
pub fn drop_gear(world: &mut World, gear: Gear, origin: Vec2, owner: Option<PlayerId>) -> u32 {
    const MAX_ATTEMPTS: u32 = 12;
    let origin = world.map.find_nearest_walkable(origin);
    let mut position = origin;
    for attempt in 0..MAX_ATTEMPTS {
        position =
            world.map.move_and_slide(origin, world.loot_rng.random_direction() * (0.8 + attempt as f32 * 0.15), 0.35);
        if world.ground.items.iter().all(|item| item.position.distance(position) >= MIN_SPACING) {
            break;
        }
    }
    let GroundItems { items, next_id } = &mut world.ground;
    if items.len() >= MAX_GROUND_ITEMS
        && let Some(junk_index) = items.iter().position(|item| !item.is_worth_keeping())
    {
        items.remove(junk_index);
    }
    *next_id = next_id.wrapping_add(1);
    world.events.push(Event::GearDropped { rarity: gear.rarity, position });
    items.push(GroundItem { id: *next_id, gear, position, origin, spawn_tick: world.now, owner });
    *next_id
}

/// `chance_multiplier` multiplies the chance that `loot_table` drops gear.
pub(in crate::sim) fn drop_from_loot_table(
    world: &mut World,
    content: &Content,
    player_id: PlayerId,
    loot_table: &LootTable,
    chance_multiplier: f32,
    position: Vec2,
) {
    let rarity_bonus = world.compute_stat(content, &world.actors[player_id], Stat::ItemRarity);
    let mut generator = ItemGenerator {
        content,
        rng: &mut world.loot_rng,
        level: world.level,
        hotbar: &world.hero_states[player_id].hotbar,
        rarity_bonus,
    };
    for gear in generator.roll_loot_table(loot_table, chance_multiplier) {
        drop_gear(world, gear, position, Some(player_id));
    }
    if loot_table.xp_value > 0.0 {
        pickup::drop_scrap_and_potion(world, content, player_id, position, loot_table.xp_value, 1.0);
    }
}

pub(in crate::sim) fn drop_creature_gear(
    world: &mut World,
    content: &Content,
    player_id: PlayerId,
    creature: &CreatureDef,
    is_elite: bool,
    position: Vec2,
) {
    const MAX_CHANCE_MULTIPLIER: f32 = 4.0;
    let loot_tables = &content.loot.loot_tables;
    let chance_multiplier = (creature.xp_value / loot_tables.enemy_xp_value).min(MAX_CHANCE_MULTIPLIER);
    match (creature.is_boss(), is_elite) {
        (true, _) => drop_from_loot_table(world, content, player_id, &loot_tables.boss, 1.0, position),
        (false, true) => drop_from_loot_table(
            world,
            content,
            player_id,
            &loot_tables.elite,
            chance_multiplier.clamp(0.5, 2.0),
            position,
        ),
        (false, false) => {
            drop_from_loot_table(world, content, player_id, &loot_tables.enemy, chance_multiplier, position)
        }
    }
}

impl GameState {
    /// Picks up ground item `id` if it is in range, and otherwise makes the hero walk to it.
    pub(in crate::sim) fn pick_up_gear(
        &mut self,
        content: &Content,
        player_id: PlayerId,
        id: u32,
    ) -> Result<(), CommandError> {
        let index = self
            .world
            .ground
            .items
            .iter()
            .position(|item| item.id == id && item.is_available_to(player_id))
            .ok_or(CommandError::NotAllowed)?;
        let item = &self.world.ground.items[index];
        let slot =
            self.players[player_id].hero.inventory.find_slot_for(content, &item.gear).ok_or(CommandError::BagFull)?;
        if self.world.can_pick_up(player_id, item) {
            let gear = self.world.ground.items.remove(index).gear;
            self.events.push(Event::GearPickedUp(self.players[player_id].hero.inventory.add_gear(
                content,
                gear,
                Some(slot),
            )));
            self.apply_equipment_change(content, player_id);
        } else {
            control::queue_gear_pickup(&mut self.world, player_id, id);
        }
        Ok(())
    }

    /// Gives the hero an `item` that a quest or map specifies. It goes to the stash if the bag is full.
    pub(in crate::sim) fn grant_gear(&mut self, content: &Content, player_id: PlayerId, item: Id<Item>) {
        let mut rng = self.players[player_id].hero.inventory.shop.create_rng(self.seed);
        let level = content.items[item].level.max(self.players[player_id].hero.level);
        let gear = ItemGenerator {
            content,
            rng: &mut rng,
            level,
            hotbar: &self.players[player_id].hero.hotbar,
            rarity_bonus: 0.0,
        }
        .create_gear(item, Rarity::Common);
        let preferred_slot = self.players[player_id].hero.inventory.find_slot_for(content, &gear);
        self.events.push(Event::GearPickedUp(self.players[player_id].hero.inventory.add_gear(
            content,
            gear,
            preferred_slot,
        )));
    }

    /// Takes the items worth keeping out of `previous_world`, and restores those left earlier in the current world.
    /// Worlds are discarded in many places, but every level change calls this function.
    pub(in crate::sim) fn transfer_ground_items(&mut self, previous_world: &mut World) {
        self.abandoned_gear.extend(
            previous_world
                .ground
                .items
                .extract_if(.., |item| item.is_worth_keeping())
                .map(|item| (previous_world.seed, item)),
        );
        let (seed, items) = (self.world.seed, &mut self.world.ground.items);
        items.extend(self.abandoned_gear.extract_if(.., |(world_seed, _)| *world_seed == seed).map(|(_, item)| item));
        items.sort_by_key(|item| item.id);
    }

    /// Moves gear left in discarded levels to the vendor's `lost_property`.
    pub(in crate::sim) fn recover_abandoned_gear(&mut self, content: &Content) {
        let mut abandoned_gear = std::mem::take(&mut self.abandoned_gear);
        let lost: Vec<_> = abandoned_gear.extract_if(.., |(seed, _)| !self.is_level_suspended(*seed)).collect();
        self.abandoned_gear = abandoned_gear;
        if lost.is_empty() {
            return;
        }
        self.events.push(Event::GearRecovered(lost.len() as u32));
        for (_, item) in lost {
            self.players[item.owner.unwrap_or(PlayerId::HOST)].hero.add_lost_property(item);
        }
        self.events
            .extend(self.players.values_mut().filter_map(|player| player.hero.sell_surplus_lost_property(content)));
    }

    /// Returns the hero to be saved. Ground items worth keeping go to `lost_property`, in case the snapshot cannot be used.
    pub fn clone_hero_for_save(&self, player_id: PlayerId) -> Hero {
        let mut hero = self.players[player_id].hero.clone();
        let ground_items = self.abandoned_gear.iter().map(|(_, item)| item).chain(&self.world.ground.items);
        ground_items
            .filter(|item| item.is_worth_keeping() && item.owner.unwrap_or(PlayerId::HOST) == player_id)
            .for_each(|item| hero.add_lost_property(item.clone()));
        hero
    }
}
