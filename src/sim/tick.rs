//! The order in which systems update a `World` in one tick. `GameState::tick` then runs scripts and rewards.

use super::{PlayerInput, World, combat};
use crate::content::{Content, Ticks};
use crate::sim::ai::behavior;
use crate::sim::items::containers;
use crate::sim::player::control;
use crate::sim::world::{caches, interactable, movement, pickup, waves};

pub(super) fn update_world(world: &mut World, content: &Content, inputs: &[PlayerInput]) {
    world.now = world.now + Ticks(1);
    caches::update_spatial_caches(world, content);
    for player_id in world.hero_states.ids() {
        control::apply_player_input(
            world,
            content,
            player_id,
            &inputs.get(player_id.index()).copied().unwrap_or_default(),
        );
    }
    world.get_mode_hooks().before_ai(world, content);
    behavior::update_ai(world, content);
    combat::update_combat(world, content);
    movement::move_actors(world);
    containers::update_breakables(world, content);
    pickup::update_pickups(world, content);
    interactable::update_interactables(world, content);
    world.actors.remove_where(|actor| !actor.is_alive());
    waves::update_waves(world, content);
}
