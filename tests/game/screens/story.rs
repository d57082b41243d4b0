//! Story UI: the opening cutscene, the countdown and the endings.

use super::{DEFAULT_SIZE, TestClient};
use crate::support::HOST;
use glam::Vec2;
use tithefall::scenes::Game;
use tithefall::sim::{Command, StoryState};

impl TestClient {
    /// Starts at the last step of `quest`, next to `object` in its last level, with the object's dialogue open.
    fn at_last_quest_step(quest: &str, object: &str) -> Self {
        let mut client = Self::in_town("Stalker");
        let game = &mut client.app.game;
        let (content, state) = (&game.content, game.session.edit_state());
        let id = content.quests.find_id(quest).unwrap();
        state.story = StoryState::at_step(content, id, content.quests[id].objectives.len() - 1);
        state.travel_to(content, *content.quests[id].levels.last().unwrap(), 1);
        state.world.actors.creatures_mut().iter_mut().for_each(|enemy| enemy.life = 0.0);
        let (interactable, ..) = state
            .world
            .iter_objects()
            .nth(content.levels[state.world.level_id].find_object_index(object).unwrap())
            .unwrap();
        state.world.actors[HOST].position = state.world.interactables[interactable].position + Vec2::Y;
        game.send_command(Command::Interact(interactable));
        client.wait_seconds(0.1);
        client
    }
}

#[test]
fn opening_cutscene_can_be_read_or_skipped() {
    for keys in [&["Escape"][..], &["Return"; 6], &["Space"; 6], &["1"; 6]] {
        let mut client = TestClient::new();
        ["New Game", "Begin"].iter().for_each(|label| client.click_label(label));
        client.wait_seconds(0.5);
        client.assert_text("Dear Occupant,");
        assert_eq!(client.app.game.state().play_stats.ticks, 0);
        keys.iter().for_each(|key| client.press_control(key));
        client.wait_seconds(0.5);
        client.assert_text("Talk to Bob in town");
    }
}

#[test]
fn signal_defense_shows_five_minute_countdown() {
    let mut client = TestClient::at_last_quest_step("quest_009", "transmitter");
    client.click_label("Pim, singing in the bath.");
    client.assert_text("Time Remaining: 05:00");
    client.wait_seconds(2.5);
    client.assert_text("Time Remaining: 04:58");
    assert!(client.get_level_name() == "tower4" && client.app.game.state().story.choices.contains("aired_pim"));
}

#[test]
fn skill_key_just_after_dialogue_opens_selects_no_reply() {
    let mut client = TestClient::at_last_quest_step("quest_009", "transmitter");
    client.press_control("1");
    client.assert_text("Pim, singing in the bath.");
    client.wait_seconds(1.0);
    client.press_control("1");
    assert!(!client.has_text("Pim, singing in the bath."));
}

#[test]
fn ending_shows_unlocked_pages_then_credits_and_game_continues() {
    let mut client = TestClient::at_last_quest_step("quest_010", "console");
    client.app.game.session.edit_state().story.choices.insert("adopted_nine".into());
    ["Crash it, as Bob wants.", "Enough. (Crash.)"].iter().for_each(|label| client.click_label(label));
    let mut shown_text = String::new();
    while client.has_text("Skip") {
        client.wait_seconds(8.0);
        shown_text += &client.get_screen_text();
        client.press_control("Return");
    }
    assert!(
        shown_text.contains("Number Nine sleeps")
            && !shown_text.contains("Tuppence")
            && shown_text.contains("Torch held by Pim")
    );
    let start = client.get_hero_position();
    client.hold_control("D", 0.3);
    assert!(client.get_level_name() == "spawn_town" && client.get_hero_position() != start);
    assert_eq!(client.app.game.renderer.camera.fixed_position, None);
}

#[test]
fn no_cutscene_page_is_truncated() {
    let content = crate::rules::arena::get_builtin_content();
    for (id, cutscene) in content.cutscenes.iter() {
        let mut client = TestClient::on_screen(content.cutscenes.get_name(id), DEFAULT_SIZE);
        for page in cutscene.pages.iter().filter(|page| page.when.is_unconditional() || page.when.not_chose.is_some()) {
            client.wait_seconds(8.0);
            client.assert_text(page.text.lines().last().unwrap());
            client.press_control("Return");
        }
    }
}

#[test]
fn a_boss_is_quoted_only_in_a_phase_that_has_a_line() {
    let mut client = TestClient::in_town("Stalker");
    let boss = client.app.game.content.creatures.find_id("bailiff").unwrap();
    for line in ["Pay up.", ""] {
        let Game { content, session, notifications, .. } = &mut client.app.game;
        let state = session.edit_state();
        notifications.clear_banners();
        content.creatures[boss].phases[1].line = line.into();
        notifications.handle_events(
            content,
            state,
            HOST,
            &[tithefall::sim::Event::PhaseStarted { boss, phase: 1, position: Vec2::ZERO }],
        );
        assert_eq!(client.has_text("Bailiff: “"), !line.is_empty());
    }
}

#[test]
fn teleporter_promises_a_new_map_only_for_generated_levels() {
    let mut client = TestClient::in_town("Stalker");
    let game = &mut client.app.game;
    game.session.edit_state().story.completed.push("quest_005".into());
    let is_teleporter =
        |other: &tithefall::sim::Interactable| other.kind == tithefall::sim::InteractableKind::Teleporter;
    let index = game.state().world.interactables.iter().position(is_teleporter).unwrap();
    game.send_command(tithefall::sim::Command::Interact(index));
    client.wait_seconds(10.0);
    client.click_label("Dungeons");
    let is_promised = ["paste_sumps", "flesh_lab"].map(|level| {
        client.click_label(&client.app.game.content.levels.get_by_name(level).unwrap().name.clone());
        client.has_text("The map is new on every visit")
    });
    assert_eq!(is_promised, [true, false]);
}

#[test]
fn space_and_number_keys_select_an_event_choice_after_a_delay() {
    for key in ["Space", "1", "Keypad 1"] {
        let mut client = TestClient::on_screen("event_fountain", DEFAULT_SIZE);
        let outcome_label = client.app.game.get_text("event.go_on").to_owned();
        client.press_control(key);
        assert!(!client.has_text(&outcome_label), "{key} was not delayed");
        client.wait_seconds(0.7);
        client.press_control(key);
        client.assert_text(&outcome_label);
    }
}
