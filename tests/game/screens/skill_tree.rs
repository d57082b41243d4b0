//! The skill tree screen.

use super::{TestClient, layout};
use crate::support::HOST;
use glam::Vec2;
use tithefall::sim::Command;

impl TestClient {
    /// The center, in pixels, of the node above the label `name`.
    pub(super) fn find_node(&self, name: &str) -> Vec2 {
        let texts = self.get_texts();
        let is_wrapped_name = |[(first, _), (second, _)]: &&[(String, _); 2]| format!("{first} {second}") == name;
        let first_line = || texts.array_windows().find(is_wrapped_name).map(|[first, _]| first);
        let label = texts.iter().find(|(text, _)| text == name).or_else(first_line).expect(name).1;
        (label.center() - Vec2::Y * 40.0) * self.app.build_frame().unit
    }

    fn gain_levels(&mut self, levels: u32) {
        let game = &mut self.app.game;
        (0..levels).for_each(|_| {
            let state = game.session.edit_state();
            state.award_experience(&game.content, state.players[HOST].hero.get_next_level_cost(&game.content))
        });
    }

    fn get_hotbar_skill(&self, slot: usize) -> &str {
        self.app.game.state().players[HOST].hero.hotbar[slot]
            .map_or("", |skill| self.app.game.content.skills.get_name(skill))
    }
}

#[test]
fn a_hoplite_learns_a_skill_moves_it_and_resets() {
    let mut client = TestClient::in_town("Hoplite");
    client.assert_text("1 skill point to spend [N]");
    client.press_control("K");
    client.click_at(client.find_node("Impale"));
    client.assert_text("Needs 5 points in Doru. Needs Piercing Thrust.");
    client.click_at(client.find_node("Shield Bash"));
    ["Points left: 0", "1 / 5", "Next rank:"].iter().for_each(|phrase| client.assert_text(phrase));
    assert_eq!(client.get_hotbar_skill(1), "shield_bash");
    client.press_control("3");
    assert_eq!([client.get_hotbar_skill(1), client.get_hotbar_skill(4)], ["", "shield_bash"]);
    ["Reset (free)", "Cancel"].iter().for_each(|label| client.click_label(label));
    assert_eq!(client.get_hotbar_skill(4), "shield_bash");
    ["Reset (free)", "Forget Everything"].iter().for_each(|label| client.click_label(label));
    assert_eq!(client.get_hotbar_skill(4), "");
    client.press_control("N");
    client.assert_text("1 skill point to spend [N]");
}

#[test]
fn next_rank_tooltip_matches_value_after_learning() {
    let mut client = TestClient::in_town("Hoplite");
    client.gain_levels(2);
    client.press_control("N");
    client.click_at(client.find_node("Whetted Edge"));
    client.assert_text("4% increased damage. Next rank: 8% increased damage.");
    client.press_control("Return");
    client.assert_text("8% increased damage. Next rank: 12% increased damage.");
}

#[test]
fn no_node_tooltip_is_truncated_learned_or_unlearned() {
    for class in ["Stalker", "Technomancer", "Hordemonger", "Hoplite"] {
        let mut client = TestClient::in_town(class);
        client.gain_levels(29);
        client.press_control("N");
        let game = &client.app.game;
        let nodes: Vec<_> = game
            .content
            .get_skill_nodes(game.state().players[HOST].hero.class)
            .map(|node| (node.id.clone(), node.name.clone()))
            .collect();
        for (id, name) in nodes {
            client.move_pointer(Vec2::ZERO);
            client.move_pointer(client.find_node(&name));
            client.assert_text("rank");
            layout::assert_legible(&client, &id);
            client.app.game.session.edit_state().players[HOST].hero.skill_ranks = [(id.clone(), 1)].into();
            client.app.game.send_command(Command::EndDialogue);
            layout::assert_legible(&client, &id);
        }
    }
}

#[test]
fn f9_gives_a_level_only_in_a_development_build() {
    let mut client = TestClient::in_town("Stalker");
    client.press_control("F9");
    assert_eq!(client.app.game.state().players[HOST].hero.level, if cfg!(debug_assertions) { 2 } else { 1 });
}

#[test]
fn level_up_screen_fits_all_actives_and_any_can_be_slotted() {
    let mut client = TestClient::in_town("Technomancer");
    client.gain_levels(29);
    let game = &mut client.app.game;
    let actives =
        game.content.get_skill_nodes(game.state().players[HOST].hero.class).filter(|node| node.skill.is_some());
    game.session.edit_state().players[HOST].hero.skill_ranks = actives.map(|node| (node.id.clone(), 1)).collect();
    client.press_control("L");
    let texts = client.get_texts();
    for (text, rect) in texts {
        assert!(rect.h >= 12.0, "the height of {text} must be at least 12");
    }
    ["L", "N"].iter().for_each(|key| client.press_control(key));
    client.click_label("4");
    client.click_label(">");
    client.click_label("Top-Down Review");
    assert_eq!(client.get_hotbar_skill(5), "top_down_review");
}
