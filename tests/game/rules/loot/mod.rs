//! Item tests: affixes, uniques, loot tables, trading and inventory invariants.

mod affixes;
mod drops;
mod inventory;
mod trade;
mod uniques;

use super::arena::{Arena, get_test_content, offset_east};
use crate::support::HOST;
use glam::Vec2;
use tithefall::content::{Content, Menu};
use tithefall::sim::{Command, CommandError, GameState, Gear, InventoryCommand, InventorySlot};

pub fn create_plain_gear(content: &Content, item: &str) -> Gear {
    Gear::from_item(content, content.items.find_id(item).unwrap())
}

/// An arena whose hero has full resources and only `gear` equipped.
fn create_arena_with_gear(class: &str, gear: Gear) -> Arena {
    let slot = InventorySlot::iter_equipment_for(get_test_content(), &gear).next();
    Arena::new(class).with_hero(|hero| _ = hero.inventory.add_gear(get_test_content(), gear, slot))
}

fn send_inventory_command(
    content: &Content,
    state: &mut GameState,
    command: InventoryCommand,
) -> Result<(), CommandError> {
    state.apply_command(content, HOST, &Command::Gear(command)).map(drop)
}

/// Moves the hero to the service for `menu` and interacts with it. Returns false if the level has none.
fn open_service(content: &Content, state: &mut GameState, menu: Menu) -> bool {
    let Some(index) = state.world.find_menu_interactable(content, menu) else { return false };
    state.world.actors[HOST].position = state.world.interactables[index].position + Vec2::Y * 1.2;
    state.apply_command(content, HOST, &Command::Interact(index)).unwrap();
    state.tick(content, &[]);
    assert!(state.is_menu_open(HOST, menu));
    true
}

fn fill_bag(content: &Content, state: &mut GameState) {
    while let Some(slot) = state.players[HOST].hero.inventory.find_empty_slot(InventorySlot::iter_bag(content)) {
        state.players[HOST].hero.inventory.add_gear(content, create_plain_gear(content, "hard_hat"), Some(slot));
    }
}

impl Arena {
    fn get_hero_life(&self) -> f32 {
        self.state.world.actors[HOST].life
    }

    fn set_life_fraction(&mut self, fraction: f32) {
        let hero = &mut self.state.world.actors[HOST];
        hero.life = hero.max_life * fraction;
    }

    /// Spawns an enemy next to the hero and kills it with the basic attack.
    fn spawn_and_kill(&mut self, enemy: &str, modifiers: &[&str]) {
        let victim = self.spawn_elite(enemy, modifiers, offset_east(1.5));
        self.get_actor_mut(victim).life = 0.5;
        let basic =
            get_test_content().skills.get_name(self.state.players[HOST].hero.get_known_skills(get_test_content())[0]);
        while self.state.world.actors.find(victim).is_some() {
            self.cast_skill(basic, offset_east(1.5));
        }
    }
}
