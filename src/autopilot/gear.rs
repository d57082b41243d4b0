//! Autopilot gear management: looting, equipping upgrades, and trading with the vendor.

use super::navigation::NavAction;
use crate::content::{Content, Menu, Rarity, Ticks, Tiles};
use crate::sim::{
    Command, GameState, Gear, GroundItem, Hero, InteractableKind, InventoryCommand, InventorySlot, PlayerId, ShopTab,
    World,
};

/// The maximum distance to gear or a chest that the autopilot detours for.
const LOOT_RANGE: Tiles = 9.0;
/// The maximum ratio of path length to straight-line distance.
const MAX_DETOUR_RATIO: f32 = 2.0;
/// A target that is not reached within this time is abandoned.
const TARGET_TIMEOUT: Ticks = Ticks::from_millis(8000);
/// Life potions are bought up to this count.
const MAX_POTIONS: u32 = 5;
/// The minimum score gain that justifies a purchase.
const MIN_PURCHASE_GAIN: f32 = 0.02;

#[derive(Clone, Copy, PartialEq)]
enum LootTarget {
    GroundItem(u32),
    Interactable(usize),
}

#[derive(Clone, Default)]
pub(super) struct GearManager {
    /// The current target, and the time at which it was chosen.
    current_target: Option<(LootTarget, Ticks)>,
    /// The targets that were handled or rejected in this level.
    visited: Vec<LootTarget>,
    /// The hero level and inventory item count at the last search that found no upgrade.
    no_upgrade_key: Option<(u32, usize)>,
}

fn to_command(inventory_command: InventoryCommand) -> Command {
    Command::Gear(inventory_command)
}

/// Returns the key, equipment slot and score gain of the item in `items` that raises the hero's score most.
fn find_best_upgrade<'a, K>(
    content: &Content,
    hero: &Hero,
    items: impl Iterator<Item = (K, &'a Gear)>,
) -> Option<(K, InventorySlot, f32)> {
    let hero = hero.clone_for_comparison();
    let gains =
        items.filter_map(|(key, gear)| hero.find_best_slot(content, gear).map(|(slot, gain)| (key, slot, gain)));
    gains.max_by(|a, b| a.2.total_cmp(&b.2)).filter(|(.., gain)| *gain > Hero::MIN_UPGRADE_GAIN)
}

impl GearManager {
    /// Returns the next command while the vendor menu is open. The simulation does not tick there.
    pub fn next_trade_command(&mut self, content: &Content, state: &GameState, player_id: PlayerId) -> Option<Command> {
        if !state.is_menu_open(player_id, Menu::Vendor) {
            return None;
        }
        let hero = &state.players[player_id].hero;
        let find_sellable = || hero.inventory.iter_bag().find(|(_, gear)| gear.get_item(content).is_some());
        let has_room = hero.inventory.find_empty_slot(InventorySlot::iter_bag(content)).is_some();
        let find_lost_property =
            || (has_room && !hero.inventory.shop.lost_property.is_empty()).then_some((ShopTab::LostProperty, 0));
        let buy_potion = || {
            let potion = content.rules.potions.life;
            let (_, price) = content.vendor_supplies().find(|&(id, _)| id == potion)?;
            let should_buy = hero.count_item(content, potion) < MAX_POTIONS && price.saturating_mul(4) <= hero.scrap;
            should_buy.then(|| InventoryCommand::BuySupply(content.items.get_name(potion).to_owned()))
        };
        let find_upgrade = || {
            let affordable = hero
                .inventory
                .shop
                .stock
                .iter()
                .enumerate()
                .filter(|(_, gear)| gear.get_buy_price(content) <= hero.scrap);
            let (index, _, gain) = find_best_upgrade(content, hero, affordable)?;
            (has_room && gain > MIN_PURCHASE_GAIN).then_some((ShopTab::Stock, index))
        };
        let buy = |(shelf, index)| InventoryCommand::Buy { tab: shelf, index };
        self.no_upgrade_key = None;
        self.equip_best_upgrade(content, hero).or_else(|| {
            let sale = find_sellable().map(|(inventory_slot, _)| InventoryCommand::Sell(inventory_slot));
            sale.or_else(|| find_lost_property().map(buy))
                .or_else(|| find_upgrade().map(buy))
                .or_else(buy_potion)
                .map(to_command)
        })
    }

    /// Returns a command that equips the best inventory item, if it is an upgrade.
    pub fn equip_best_upgrade(&mut self, content: &Content, hero: &Hero) -> Option<Command> {
        let cache_key = Some((hero.level, hero.inventory.iter_bag().count()));
        if self.no_upgrade_key == cache_key {
            return None;
        }
        let upgrade = find_best_upgrade(content, hero, hero.inventory.iter_bag());
        self.no_upgrade_key = if upgrade.is_none() { cache_key } else { None };
        upgrade.map(|(from, to, _)| to_command(InventoryCommand::Move { from, to }))
    }

    /// Called when combat starts, so that combat time does not count towards `TARGET_TIMEOUT`.
    pub fn clear_target(&mut self) {
        self.current_target = None;
    }

    /// Returns the next action towards gear, a chest or the vendor, if there is a target.
    pub fn next_action(&mut self, content: &Content, state: &GameState, player_id: PlayerId) -> Option<NavAction> {
        let world = &state.world;
        if world.hero_states[player_id].town_portal_elapsed.is_some() {
            return None;
        }
        self.visited.extend(
            self.current_target
                .take_if(|(target, start_time)| world.now > *start_time + get_timeout(state, content, *target))
                .map(|(target, _)| target),
        );
        self.current_target =
            self.current_target.or_else(|| Some((self.choose_target(content, state, player_id)?, world.now)));
        let (target, _) = self.current_target?;
        let command = match target {
            LootTarget::GroundItem(id) => match world.ground.get(id) {
                Some(item) if !world.can_pick_up(player_id, item) => return Some(NavAction::Walk(item.position)),
                Some(item) if state.players[player_id].hero.inventory.find_slot_for(content, &item.gear).is_none() => {
                    // Keep the target, and retry once an inventory slot is free.
                    let cheapest = state.players[player_id]
                        .hero
                        .inventory
                        .iter_bag()
                        .min_by_key(|(_, gear)| gear.get_buy_price(content));
                    if let Some((inventory_slot, _)) = cheapest {
                        self.no_upgrade_key = None;
                        return Some(NavAction::Command(to_command(InventoryCommand::Drop(inventory_slot))));
                    }
                    None
                }
                item => item.map(|_| to_command(InventoryCommand::PickUp(id))),
            },
            LootTarget::Interactable(index) => match &world.interactables[index] {
                interactable if interactable.is_in_range(&world.map, world.actors[player_id].position) => {
                    Some(Command::Interact(index))
                }
                interactable => return Some(NavAction::Walk(interactable.position)),
            },
        };
        (self.current_target, self.no_upgrade_key) = (None, None);
        self.visited.push(target);
        Some(command.map_or(NavAction::Wait, NavAction::Command))
    }

    /// Returns the nearest useful target that has a short enough path.
    fn choose_target(&mut self, content: &Content, state: &GameState, player_id: PlayerId) -> Option<LootTarget> {
        let (world, hero, hero_position) =
            (&state.world, &state.players[player_id].hero, state.world.actors[player_id].position);
        let is_near = |position: glam::Vec2| {
            position.distance(hero_position) < LOOT_RANGE
                && world.is_visible(position)
                && world.map.has_line_of_sight(hero_position, position)
        };
        let items = world.ground.items.iter().filter(|item| item.owner == Some(player_id) && is_near(item.position));
        let vendor =
            if state.play_stats.kills > 0 { world.find_menu_interactable(content, Menu::Vendor) } else { None };
        let interactables =
            world.iter_present_interactables().filter(|&(index, interactable)| match interactable.kind {
                InteractableKind::Prop(prop) if content.props[prop].container.is_some() => {
                    is_near(interactable.position)
                }
                _ if state.run.is_some() => {
                    world.get_npc(content, interactable).is_some() && is_near(interactable.position)
                }
                _ => vendor == Some(index),
            });
        let mut targets: Vec<_> = (items.map(|item| (LootTarget::GroundItem(item.id), item.position)))
            .chain(interactables.map(|(index, interactable)| (LootTarget::Interactable(index), interactable.position)))
            .filter(|(target, _)| !self.visited.contains(target))
            .collect();
        targets.sort_by(|a, b| a.1.distance_squared(hero_position).total_cmp(&b.1.distance_squared(hero_position)));
        for (target, position) in targets {
            let item = if let LootTarget::GroundItem(id) = target { world.ground.get(id) } else { None };
            if item.is_none_or(|item| should_pick_up(content, hero, item))
                && (state.is_in_town(content) || has_short_path(world, player_id, position))
            {
                return Some(target);
            }
            self.visited.push(target);
        }
        None
    }
}

/// The timeout is longer in town, where the vendor may be far away.
fn get_timeout(state: &GameState, content: &Content, target: LootTarget) -> Ticks {
    if state.is_in_town(content) && matches!(target, LootTarget::Interactable(_)) {
        TARGET_TIMEOUT.mul_f32(4.0)
    } else {
        TARGET_TIMEOUT
    }
}

/// True for any upgrade, and for any item above common rarity that fits in the inventory.
fn should_pick_up(content: &Content, hero: &Hero, item: &GroundItem) -> bool {
    let has_room = hero.inventory.find_slot_for(content, &item.gear).is_some();
    (has_room && item.gear.rarity > Rarity::Common) || hero.clone_for_comparison().is_upgrade(content, &item.gear)
}

fn has_short_path(world: &World, player_id: PlayerId, position: glam::Vec2) -> bool {
    let hero_position = world.actors[player_id].position;
    world.map.has_direct_path(hero_position, position)
        || world.map.find_path(hero_position, position).len() as f32
            <= position.distance(hero_position) * MAX_DETOUR_RATIO + 2.0
}
