//! Mouse and keyboard controls, and starting the first quest.

use super::{DEFAULT_SIZE, TestClient};
use crate::support::HOST;
use glam::Vec2;
use glam::vec2;
use tithefall::sim::{InteractableKind, spawn_enemy};
use tithefall::ui::InputEvent;

impl TestClient {
    /// Clicks toward the first interactable that matches `predicate` until `expected_text` is shown.
    fn click_interactable(&mut self, predicate: impl Fn(InteractableKind) -> bool, expected_text: &str) {
        for _ in 0..40 {
            let interactable = self
                .app
                .game
                .state()
                .world
                .interactables
                .iter()
                .find(|interactable| predicate(interactable.kind))
                .unwrap();
            let direction = interactable.position - vec2(0.0, 0.5) - self.get_hero_position();
            self.click_at(self.world_to_screen(self.get_hero_position() + direction.clamp_length_max(4.0)));
            self.wait_seconds(1.5);
            if self.has_text(expected_text) {
                return;
            }
        }
        self.assert_text(expected_text);
    }

    fn enter_first_dungeon(&mut self) {
        let town = &self.app.game.content.levels[self.app.game.state().world.level_id];
        let bob = town.npcs.iter().position(|npc| npc.name == "Bob").unwrap();
        self.click_interactable(|kind| kind == InteractableKind::Npc(bob), "Will you fetch him?");
        self.click_label("Who's Pim?");
        for _ in 0..12 {
            if self.app.game.state().dialogue.is_some() {
                self.press_control("1");
            }
        }
        assert_eq!(self.app.game.state().story.active.len(), 1);
        self.click_interactable(|kind| kind == InteractableKind::Teleporter, "Dungeons");
        self.click_label("Teleport");
        self.wait_seconds(0.5);
        assert_eq!(self.get_level_name(), "quest_001_dungeon");
    }
}

#[test]
fn wasd_moves_hero_on_next_tick_and_click_walks_to_position() {
    let mut client = TestClient::in_town("Stalker");
    let start = client.get_hero_position();
    for (key, direction) in [("D", Vec2::X), ("S", Vec2::Y), ("A", Vec2::NEG_X), ("W", Vec2::NEG_Y)] {
        let before = client.get_hero_position();
        client.hold_control(key, 1.0 / 60.0);
        assert!((client.get_hero_position() - before).normalize().dot(direction) > 0.99, "{key}");
    }
    let goal = start + vec2(-2.0, 1.0);
    client.click_at(client.world_to_screen(goal));
    client.wait_seconds(2.0);
    assert!(client.get_hero_position().distance(goal) < 0.3, "{} is not {goal}", client.get_hero_position());
}

#[test]
fn click_on_menu_or_hud_never_moves_hero() {
    let mut client = TestClient::in_town("Stalker");
    let start = client.get_hero_position();
    client.press_control("Escape");
    client.click_label("Resume");
    client.wait_seconds(1.0);
    for (control, _) in client.app.build_frame().controls {
        client.click_at(control.center());
        let ticks = client.app.game.state().play_stats.ticks;
        client.wait_seconds(0.3);
        if client.app.game.state().play_stats.ticks == ticks {
            client.press_control("Escape");
        }
    }
    assert_eq!(client.get_hero_position(), start);
}

#[test]
fn focus_loss_pauses_and_releases_keys() {
    let mut client = TestClient::in_town("Stalker");
    [InputEvent::Down("D".into()), InputEvent::FocusLost].iter().for_each(|event| client.app.handle_input(event));
    client.click_label("Resume");
    let start = client.get_hero_position();
    client.wait_seconds(0.5);
    assert_eq!(client.get_hero_position(), start);
}

#[test]
fn bob_gives_the_first_quest_and_the_teleporter_leads_to_it() {
    let mut client = TestClient::in_town("Stalker");
    client.enter_first_dungeon();
    client.assert_text("Tithing Acolytes");
}

#[test]
fn death_names_the_killer_and_a_portal_leads_back() {
    let mut client = TestClient::in_town("Technomancer");
    client.enter_first_dungeon();
    let game = &mut client.app.game;
    let (guard, beside) =
        (game.content.creatures.find_id("guard").unwrap(), game.state().world.actors[HOST].position + Vec2::X);
    spawn_enemy(&mut game.session.edit_state().world, &game.content, guard, &[], beside);
    let world = &mut game.session.edit_state().world;
    (world.actors[HOST].life, world.hero_states[HOST].shield) = (1.0, 0.0);
    client.wait_seconds(8.0);
    client.assert_text(&format!("Collected by {}", client.app.game.content.creatures[guard].name));
    client.click_label("Return to Town");
    client.wait_seconds(0.5);
    assert_eq!(client.get_level_name(), "spawn_town");
    client.click_interactable(|kind| kind == InteractableKind::ReturnPortal, "Level 1 ");
    assert_eq!(client.get_level_name(), "quest_001_dungeon");
}

#[test]
fn a_left_click_spends_one_point_the_right_button_keeps_spending_and_undo_refunds() {
    let mut client = TestClient::on_screen("level_up", DEFAULT_SIZE);
    client.click_label("Life");
    client.assert_text("Enhancement Points: 11");
    client.click_label("Undo");
    client.assert_text("Enhancement Points: 12");
    ["1 at a time", "????"].iter().for_each(|label| client.click_label(label));
    client.assert_text("Enhancement Points: 2");
    client.move_pointer(client.find_label("Mana"));
    client.hold_control("Mouse2", 3.0);
    client.click_label("Done");
    let bought = client.app.game.state().players[HOST].hero.enhancements;
    assert_eq!((bought.count_spent_points(), bought.life, bought.mana), (12, 0, 2));
}

#[test]
fn arrows_move_in_the_paste_tree_and_enter_buys() {
    let mut client = TestClient::on_screen("paste_tree", DEFAULT_SIZE);
    let paste = client.app.game.state().players[HOST].hero.paste;
    for key in ["Return", "Right", "Return", "Down", "Return"] {
        if client.app.game.state().players[HOST].hero.paste_nodes.len() == 1 {
            client.press_control(key);
        }
    }
    assert_eq!(
        (
            client.app.game.state().players[HOST].hero.paste_nodes.len(),
            client.app.game.state().players[HOST].hero.paste
        ),
        (2, paste - 50_000)
    );
}

#[test]
fn large_map_centers_hero_in_other_half_of_window() {
    let mut client = TestClient::in_town("Stalker");
    for (key, center) in [("=", 320.0), ("X", 640.0)] {
        client.press_control(key);
        client.wait_seconds(0.1);
        assert!((client.world_to_screen(client.get_hero_position()).x - center).abs() < 4.0, "{key}");
    }
}
