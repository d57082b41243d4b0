//! Catacombs UI: run setup, HUD, stairs, events, replays and crash recovery.

use super::layout::assert_legible;
use super::{DEFAULT_SIZE, TestClient};
use crate::support::HOST;
use glam::{Vec2, ivec2};
use tithefall::content::{self, PartyRole};
use tithefall::devtools::screenshot_fixtures;
use tithefall::scenes::Game;
use tithefall::sim::{Faction, RunState, spawn_enemy};

fn get_run_state(client: &TestClient) -> &RunState {
    client.app.game.state().run.as_ref().unwrap()
}

fn use_interactable(client: &mut TestClient, interactable: usize) {
    let world = &mut client.app.game.session.edit_state().world;
    world.actors.iter_mut().filter(|actor| actor.faction == Faction::Enemy).for_each(|enemy| enemy.life = 0.0);
    let position = world.interactables[interactable].position + Vec2::Y * 0.9;
    (world.actors[HOST].position, world.actors[HOST].previous_position) = (position, position);
    client.press_control("F");
    client.wait_seconds(0.2);
}

fn use_stairs(client: &mut TestClient) {
    use_interactable(client, get_run_state(client).get_stairs_index());
}

#[test]
fn every_screen_is_legible_and_every_control_is_focusable() {
    let content = crate::rules::arena::get_builtin_content();
    let is_screen = |name: &&str| {
        content.levels.find_id(name).is_none() && (name.starts_with("catacombs") || name.starts_with("event_"))
    };
    let screens: Vec<_> = screenshot_fixtures::list_shot_names(content).into_iter().filter(is_screen).collect();
    assert_eq!(screens.len(), 13);
    for (screen, language) in screens.into_iter().flat_map(|screen| [(screen, "en"), (screen, "es")]) {
        let mut client = TestClient::on_screen_in_language(language, screen, DEFAULT_SIZE);
        for size in [ivec2(1024, 600), ivec2(2560, 1080), ivec2(3840, 2160), DEFAULT_SIZE] {
            client.app.resize(size);
            assert_legible(&client, screen);
        }
        let (count, mut reached) = (client.app.build_frame().controls.len(), std::collections::BTreeSet::new());
        for _ in 0..count {
            client.press_control("Tab");
            reached.extend(client.app.build_frame().controls.iter().position(|(_, has_focus)| *has_focus));
            assert_legible(&client, screen);
        }
        assert_eq!(reached.len(), count, "{screen}");
    }
}

#[test]
fn run_from_title_uses_typed_seed_and_resumes_on_the_same_tick() {
    let mut client = TestClient::new();
    ["The Catacombs", "Hoplite", "Fennick", "4"].iter().for_each(|label| client.click_label(label));
    ["7", "Backspace", "Keypad 2"].iter().for_each(|key| client.press_control(key));
    client.press_control("Return");
    client.wait_seconds(0.5);
    assert_eq!(
        (client.app.game.state().seed, &get_run_state(&client).progress.hirelings[..]),
        (42, &[PartyRole::Mage, PartyRole::Healer][..])
    );
    ["The Swamp", "Poisoned deals ×1.5 here", "Floor 1 of 20", "Osric"]
        .iter()
        .for_each(|text| client.assert_text(text));
    for (control, _) in client.app.build_frame().controls {
        client.move_pointer(control.center() * client.app.build_frame().unit);
        assert_legible(&client, "the HUD");
    }

    use_stairs(&mut client);
    ["]", "]", "[", "Return", "Return"].iter().for_each(|key| client.press_control(key));
    let branches =
        Vec::from_iter(get_run_state(&client).progress.training.values().map(|training| training.branch.as_str()));
    assert_eq!(branches, ["berserker", "elementalist"]);
    client.click_label("Down to Floor 2");
    client.assert_text("Branch points to spend at the stairs: 1");
    client.hold_control("D", 1.0);
    let expected_hash = client.app.game.state().state_hash();

    for labels in [&["Continue"][..], &["The Catacombs", "Resume the Run"]] {
        client = client.relaunch();
        labels.iter().for_each(|label| client.click_label(label));
        assert_eq!(client.app.game.state().state_hash(), expected_hash, "{labels:?}");
    }
}

#[test]
fn hireling_speech_is_deferred_while_menu_is_open() {
    let mut client = TestClient::new();
    ["The Catacombs", "Descend"].iter().for_each(|label| client.click_label(label));
    client.assert_text("Brannock: ");
    client.press_control("N");
    assert!(!client.has_text("Brannock: "));
    client.wait_seconds(10.0);
    client.press_control("N");
    client.assert_text("Brannock: ");
}

#[test]
fn catacombs_vendor_has_its_own_shop_screen() {
    let mut client = TestClient::new();
    client.click_label("The Catacombs");
    ["4", "2", "Return"].iter().for_each(|key| client.press_control(key));
    let game = &client.app.game;
    let shop = game.state().world.find_menu_interactable(&game.content, content::Menu::Vendor).unwrap();
    use_interactable(&mut client, shop);
    ["The Undertaker", "One careful owner", "For sale"].iter().for_each(|text| client.assert_text(text));
    assert!(!client.has_text("Mags"));
}

#[test]
fn run_from_town_rewards_campaign_hero() {
    let mut client = TestClient::in_town("Stalker");
    let game = &client.app.game;
    let (stairs, seed) = (
        game.state().world.find_menu_interactable(&game.content, content::Menu::Catacombs).unwrap(),
        game.state().seed,
    );
    use_interactable(&mut client, stairs);
    client.press_control("Return");
    use_stairs(&mut client);
    client.click_label("Down to Floor 2");
    client.press_control("Escape");
    ["Give Up the Run", "End It"].iter().for_each(|label| client.click_label(label));
    client.assert_text("paid 25 scrap and 1,500 paste");
    client.press_control("Return");
    let state = client.app.game.state();
    assert_eq!(
        (client.get_level_name(), state.seed, state.players[HOST].hero.scrap, state.players[HOST].hero.paste),
        ("spawn_town", seed, 25, 1500)
    );
}

#[test]
fn manually_played_run_replays_to_its_end() {
    let mut client = TestClient::new();
    ["The Catacombs", "Descend"].iter().for_each(|label| client.click_label(label));
    client.move_pointer(Vec2::new(900.0, 200.0));
    ["D", "Mouse2", "S", "Space", "G"].iter().for_each(|control| client.hold_control(control, 0.5));
    client.press_control("Escape");
    ["Give Up the Run", "End It", "Back to the Title", "The Catacombs", "Best Runs", "Watch"]
        .iter()
        .for_each(|label| client.click_label(label));
    client.wait_seconds(1.0);
    client.assert_text("Replay.");
    client.wait_seconds(2.0);
    assert!(client.has_text("New Game") && !client.has_text("not the recorded"), "{}", client.get_screen_text());

    std::fs::write(client.get_save_path("catacombs/replay_1.json"), "{}").unwrap();
    ["The Catacombs", "Best Runs", "Watch"].iter().for_each(|label| client.click_label(label));
    client.assert_text("damaged");
}

#[test]
fn tap_commands_all_members_hold_commands_one_and_combo_is_announced() {
    let ordered = |seconds| {
        let mut client = TestClient::new();
        ["The Catacombs", "Descend"].iter().for_each(|label| client.click_label(label));
        let (content, world) = (&client.app.game.content, &mut client.app.game.session.edit_state().world);
        spawn_enemy(
            world,
            content,
            content.creatures.find_id("guardian").unwrap(),
            &[],
            world.entrance + Vec2::X * 2.0,
        );
        client.hold_control("G", seconds);
        client.wait_seconds(0.9);
        let members = client.app.game.state().world.party.iter().flat_map(|party| &party.members);
        (Vec::from_iter(members.filter(|member| member.skill_ready_tick.0 > 0).map(|member| member.role)), client)
    };
    let (all, client) = ordered(0.0);
    assert_eq!((all.len(), ordered(0.9).0), (4, vec![PartyRole::Warrior]));
    client.assert_text("Shadow Strike: damage ×1.4");
}

#[test]
fn combo_tooltip_includes_party_boons() {
    let get_tooltip_text = |boons: &[&str]| {
        let mut client = TestClient::new();
        ["The Catacombs", "Descend"].iter().for_each(|label| client.click_label(label));
        let Game { content, session, .. } = &mut client.app.game;
        let state = session.edit_state();
        let rules = &content.catacombs;
        let taken = rules.boons.iter().filter(|boon| boons.contains(&boon.id.as_str()));
        taken.for_each(|boon| state.world.party.as_mut().unwrap().members[0].perks.merge(&boon.perks));
        let icon = rules.combos.iter().find(|combo| combo.name == "Shadow Strike").unwrap().icon;
        client.move_pointer(client.find_image(icon));
        client.get_screen_text()
    };
    assert!(get_tooltip_text(&[]).contains("Damage ×1.4 "));
    assert!(get_tooltip_text(&["team_building"]).contains("Damage ×1.51 "));
}

#[test]
fn event_shows_why_choice_is_disabled_and_result_of_chosen_one() {
    let mut client = TestClient::on_screen("event_altar", DEFAULT_SIZE);
    client.app.game.session.edit_state().players[HOST].hero.scrap = 0;
    client.click_label("Make an offering");
    client.assert_text("You need");
    client.click_label("Leave");
    client.assert_text("undecided");
    client.press_control("Return");
    client.assert_text("Floor 8 of 20");
}

#[test]
fn panic_in_run_preserves_run_and_campaign_hero() {
    let mut client = TestClient::in_town("Stalker");
    let game = &mut client.app.game;
    game.session.edit_state().players[HOST].hero.scrap = 4321;
    let stairs = game.state().world.find_menu_interactable(&game.content, content::Menu::Catacombs).unwrap();
    use_interactable(&mut client, stairs);
    client.press_control("Return");
    use_stairs(&mut client);
    client.click_label("Down to Floor 2");
    let start = client.app.game.state().state_hash();
    client.hold_control("D", 0.5);
    let message: String =
        tithefall::scenes::run_with_crash_handler(&mut client.app, |_| panic!("test panic")).err().unwrap();
    assert!(message.contains("Your run is safe") && message.contains("save_recovered_1.json"), "{message}");

    let mut client = TestClient::launch(client.saves);
    ["The Catacombs", "Resume the Run"].iter().for_each(|label| client.click_label(label));
    assert_eq!(client.app.game.state().state_hash(), start);
    let message: String =
        tithefall::scenes::run_with_crash_handler(&mut client.app, |_| panic!("again")).err().unwrap();
    assert!(message.contains("Your run is safe") && !message.contains("saved"), "{message}");

    let mut client = TestClient::launch(client.saves);
    ["Load Game", "Load Game"].iter().for_each(|label| client.click_label(label));
    assert_eq!((client.get_level_name(), client.app.game.state().players[HOST].hero.scrap), ("spawn_town", 4321));
}
