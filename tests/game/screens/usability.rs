//! Usability: input buffering, and HUD elements that must stay visible.

use super::{DEFAULT_SIZE, TestClient};
use crate::support::HOST;
use glam::Vec2;
use tithefall::content::Difficulty;
use tithefall::sim::{Faction, InteractableKind};
use tithefall::ui::InputEvent;

fn send_control_down(client: &mut TestClient, control: &str) {
    client.app.handle_input(&InputEvent::Down(control.into()));
}

#[test]
fn tap_during_held_attack_is_buffered_and_casts_skill() {
    for tenths in 1..=7 {
        let mut client = TestClient::in_town("Hordemonger");
        client.move_pointer(Vec2::new(900.0, 300.0));
        ["Left Shift", "Mouse1"].iter().for_each(|control| send_control_down(&mut client, control));
        client.wait_seconds(tenths as f32 / 10.0);
        client.press_control("1");
        client.wait_seconds(2.0);
        assert!(
            client.app.game.state().world.actors.iter().skip(1).any(|actor| actor.faction == Faction::Ally),
            "{tenths}"
        );
    }
}

#[test]
fn npc_in_range_is_interactable_while_walking() {
    let mut client = TestClient::in_town("Stalker");
    let world = &mut client.app.game.session.edit_state().world;
    let position =
        world.interactables.iter().find(|interactable| interactable.kind == InteractableKind::Npc(0)).unwrap().position
            + Vec2::Y * 0.8;
    (world.actors[HOST].position, world.actors[HOST].previous_position) = (position, position);
    send_control_down(&mut client, "D");
    client.press_control("F");
    client.wait_seconds(0.1);
    assert!(client.app.game.state().dialogue.is_some());
}

#[test]
fn the_difficulty_can_be_chosen_with_the_class() {
    let mut client = TestClient::new();
    ["New Game", "Difficulty: Normal", "Difficulty: Hard", "Begin", "Skip"]
        .iter()
        .for_each(|label| client.click_label(label));
    client.wait_seconds(0.1);
    assert_eq!(client.app.game.state().world.difficulty, Difficulty::Story);
    client.assert_text("1 Enhancement Point [L]");
}

#[test]
fn notifications_are_deferred_during_epilogue() {
    let mut client = TestClient::on_screen("crash", DEFAULT_SIZE);
    client.app.game.notifications.show_toast("Reward: a heart", tithefall::ui::Color::AMBER);
    client.wait_seconds(0.1);
    assert!(!client.has_text("a heart"));
}

#[test]
fn three_reminders_do_not_overlap() {
    let mut client = TestClient::in_town("Stalker");
    client.app.game.session.edit_state().players[HOST].hero.paste = 50_000;
    let find_rect = |phrase| client.get_texts().into_iter().find(|(text, _)| text.contains(phrase)).unwrap().1;
    let [skills, points, paste] = ["skill point", "Enhancement Point", "paste node"].map(find_rect);
    assert!(skills.right() < points.x && points.right() < paste.x);
}

#[test]
fn large_map_labels_distant_npcs() {
    let mut client = TestClient::in_town("Stalker");
    assert!(!client.has_text("Charlie"));
    client.press_control("=");
    client.wait_seconds(0.1);
    client.assert_text("Charlie");
}
