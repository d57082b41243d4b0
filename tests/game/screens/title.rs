//! Attract mode: the autopilot demo behind an idle title screen.

use super::TestClient;
use crate::support::HOST;
use glam::Vec2;
use std::collections::BTreeSet;
use tithefall::scenes::FrameRate;
use tithefall::ui::InputEvent;

const CAPTION: &str = "The autopilot plays";

#[test]
fn attract_mode_shows_each_class_saves_nothing_and_stops() {
    let mut client = TestClient::new();
    let (mut fighters, mut seconds) = (BTreeSet::new(), 0);
    while seconds < 20 || client.has_text(CAPTION) {
        let state = client.app.game.state();
        if state.play_stats.kills > 0 {
            fighters.insert(state.players[HOST].hero.class);
        }
        assert_eq!(client.app.get_frame_rate() == FrameRate::Full, client.has_text(CAPTION));
        client.wait_seconds(1.0);
        seconds += 1;
        assert!(seconds < 120, "attract mode did not stop within 120 s");
    }
    assert_eq!(fighters.len(), 4);
    client.wait_seconds(30.0);
    assert_eq!((client.get_level_name(), client.app.get_frame_rate()), ("spawn_town", FrameRate::Reduced));
    assert!(!client.relaunch().has_text("Continue"));
}

#[test]
fn pointer_movement_delays_attract_mode_and_focus_loss_stops_it() {
    let mut client = TestClient::new();
    for step in 1..=3 {
        client.move_pointer(Vec2::splat(step as f32));
        client.wait_seconds(10.0);
    }
    assert!(!client.has_text(CAPTION));
    client.wait_seconds(6.0);
    client.assert_text(CAPTION);
    client.app.handle_input(&InputEvent::FocusLost);
    client.wait_seconds(20.0);
    assert_eq!((client.get_level_name(), client.app.get_frame_rate()), ("spawn_town", FrameRate::Reduced));
}

#[test]
fn game_started_from_attract_mode_equals_any_new_game() {
    let after = |idle: f32| {
        let mut client = TestClient::new();
        client.wait_seconds(idle);
        ["New Game", "Begin", "Skip"].iter().for_each(|label| client.click_label(label));
        (client.app.game.state().state_hash(), client.app.game.renderer.camera.occluded_fraction)
    };
    assert_eq!(after(20.0), after(0.0));
}
