//! Generates inventory contents and ground loot for screenshots.

use super::simulate_seconds;
use crate::content::{Content, Menu, Rarity};
use crate::scenes::SceneStack;
use crate::sim::{Command, GameState, Gear, InventorySlot, ItemGenerator, PlayerId, Rng, RngStream, drop_gear};
use crate::ui::InputEvent;

fn generate_gear(content: &Content, state: &GameState, count: usize) -> Vec<Gear> {
    let mut rng = Rng::new(state.seed.wrapping_add(count as u64), RngStream::Cosmetic);
    let mut generator = ItemGenerator {
        content,
        rng: &mut rng,
        level: state.get_host_hero().level,
        hotbar: &state.players[PlayerId::HOST].hero.hotbar,
        rarity_bonus: 0.0,
    };
    let rarities = [
        Rarity::Rare,
        Rarity::Magic,
        Rarity::Common,
        Rarity::Magic,
        Rarity::Unique,
        Rarity::Magic,
        Rarity::Rare,
        Rarity::Magic,
        Rarity::Common,
    ];
    rarities.into_iter().cycle().take(count).filter_map(|rarity| generator.roll_gear(rarity)).collect()
}

pub fn fill_inventory(content: &Content, state: &mut GameState) {
    for (index, gear) in generate_gear(content, state, 48).into_iter().enumerate() {
        let inventory = &mut state.players[PlayerId::HOST].hero.inventory;
        let preferred_slot = if index < 32 {
            inventory.find_slot_for(content, &gear)
        } else {
            inventory.find_empty_slot(InventorySlot::iter_stash(content))
        };
        inventory.add_gear(content, gear, preferred_slot);
    }
    (state.players[PlayerId::HOST].hero.scrap, state.players[PlayerId::HOST].hero.paste) =
        (420, state.players[PlayerId::HOST].hero.paste.max(12_000));
    state.recompute_player_stats(content, PlayerId::HOST);
}

pub fn drop_loot(app: &mut SceneStack) {
    let state = app.game.session.edit_state();
    for gear in generate_gear(&app.game.content, state, 9) {
        let position = state.world.actors[PlayerId::HOST].position + glam::vec2(-2.5, 2.0);
        drop_gear(&mut state.world, gear, position, Some(PlayerId::HOST));
    }
    simulate_seconds(app, 1.5);
}

/// Walks to the NPC or object that opens `menu`, and interacts with it.
pub fn open_service(app: &mut SceneStack, menu: Menu) {
    const TIMEOUT_SECONDS: u32 = 30;
    if let Some(interactable) = app.game.state().world.find_menu_interactable(&app.game.content, menu) {
        app.game.send_command(Command::Interact(interactable));
    }
    for _ in 0..TIMEOUT_SECONDS {
        if !app.game.state().is_menu_open(PlayerId::HOST, menu) {
            simulate_seconds(app, 1.0);
        }
    }
    // The reroll screen is shown with an item selected, and the stash with a comparison tooltip.
    let keys: &[&str] = match menu {
        Menu::Reroll => &["Return"],
        Menu::Stash => &["Right", "Left"],
        _ => &[],
    };
    for &key in keys {
        [InputEvent::Down(key.into()), InputEvent::Up(key.into())].iter().for_each(|event| app.handle_input(event));
    }
}
