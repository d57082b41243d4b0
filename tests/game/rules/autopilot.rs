//! The autopilot completes built-in and modded content using only player input.

use super::arena::{Arena, get_builtin_content, get_test_content, load_with_mod, offset_east};
use crate::support::HOST;
use crate::support::RunnerExt;
use serde_json::json;
use tithefall::autopilot::{Autopilot, AutopilotOutcome, AutopilotRunner, Goal, StageStats, StallReason};
use tithefall::content::{Content, TICKS_PER_SECOND};
use tithefall::sim::GameState;

fn create_game(content: &Content, class: &str, seed: u64) -> GameState {
    GameState::new(content, content.classes.find_id(class).unwrap(), seed)
}

fn run_to_goal(content: &Content, state: &mut GameState, goal: &str) -> (AutopilotOutcome, Vec<StageStats>) {
    let mut run = AutopilotRunner::new(content, state, Goal::from_name(content, goal).unwrap());
    (run.run_to_end(content, state), run.stages().to_vec())
}

/// Loads a mod with a new class, level, dialogue and two quests. The level spawns two rats.
fn load_cellar_mod(required_kills: u32, rat_damage: u32) -> Content {
    let rows = ["##############", "#@...#.......#", "#....#...#...#", "#........#...#", "##############"];
    let rats = [7, 11].map(|x| json!({"type": "rat", "x": x, "y": 1}));
    let cook = json!({"name": "Cook", "dialogue_id": "cook", "x": 12, "y": 3});
    let quest = |id, objective: String, unlocked| json!({"id": id, "objectives": [{"description": objective}], "is_unlocked": unlocked, "tilemap_scene_name": "cellar"});
    let free = json!({"text": "Go", "completes_objective": {"type": "save", "target": "cook"}});
    let nodes = json!({"hello": {"options": [{"text": "Bye"}, {"text": "Who?", "next_node": "plea"}]}, "plea": {"options": [free]}});
    load_with_mod(&[
        ("classes", json!({"porter": {"skills": ["ice_nova", "summon_skeleton"]}})),
        (
            "enemy_data",
            json!({"rat": {"health": rat_damage, "damage": rat_damage, "attack_range": 400, "ranged_attack_pattern": "spread"}}),
        ),
        ("dungeons/cellar", json!({"tile_map": rows, "enemies": rats, "npcs": [cook]})),
        ("dialogue", json!({"cook": {"start_node": "hello", "nodes": nodes}})),
        (
            "quests",
            json!([
                quest("rats", format!("Kill {required_kills} rats"), true),
                quest("rescue", "Save the cook".into(), false)
            ]),
        ),
    ])
}

#[test]
fn every_class_finishes_the_first_quest() {
    for class in get_builtin_content().classes.names() {
        let mut state = create_game(get_builtin_content(), class, 1);
        let (outcome, stages) = run_to_goal(get_builtin_content(), &mut state, "quest_001");
        assert_eq!(
            (outcome, &state.story.completed[..]),
            (AutopilotOutcome::Reached, &["quest_001".to_owned()][..]),
            "{class}"
        );
        assert!(
            (4..=6).contains(&state.players[HOST].hero.level)
                && state.players[HOST].hero.enhancements.count_spent_points() >= 4,
            "{class}"
        );
        assert!((45.0..=120.0).contains(&stages[0].boss_seconds.unwrap()), "{class}: {stages:?}");
    }
}

#[test]
fn autopilot_clears_repeatable_dungeons_in_order_and_buys_paste_nodes() {
    let mut state = create_game(get_builtin_content(), "technomancer", 2);
    let (outcome, stages) = run_to_goal(get_builtin_content(), &mut state, "write_off");
    let names: Vec<_> = stages.iter().map(|stage| &stage.name).collect();
    assert_eq!(outcome, AutopilotOutcome::Reached, "{stages:?}");
    assert_eq!(names, ["quest_001", "audit", "foreclosure_works", "paste_sumps", "dead_letter_archive", "write_off"]);
    assert!(!state.players[HOST].hero.paste_nodes.is_empty());
    let opened = state
        .list_destinations(get_builtin_content())
        .iter()
        .filter(|destination| destination.max_unlocked_tier == 2)
        .count();
    assert_eq!(opened, 4);
}

#[test]
fn state_hash_is_deterministic_and_reproduced_by_replaying_steps() {
    let content = get_builtin_content();
    let record = |seed| {
        let mut state = create_game(content, "stalker", seed);
        let mut run = AutopilotRunner::new(content, &state, Goal::from_name(content, "quest_001").unwrap());
        let steps: Vec<_> = (0..3000).map(|_| run.step(content, &mut state).0).collect();
        assert!(state.play_stats.kills > 10);
        (state.state_hash(), steps)
    };
    let (hash, steps) = record(4);
    assert_eq!(record(4).0, hash);
    assert_ne!(record(5).0, hash);
    // Reloaded content has different addresses and a different hash map iteration order.
    let content = &load_with_mod(&[]);
    let mut replay = create_game(content, "stalker", 4);
    for step in &steps {
        replay.apply_step(content, step);
    }
    assert_eq!(replay.state_hash(), hash);
}

#[test]
fn autopilot_without_goal_clears_current_level() {
    let mut arena = Arena::in_level("stalker", "walled");
    arena.spawn_enemy("debtor_husk", offset_east(5.0));
    arena.spawn_enemy("tithing_acolyte", offset_east(-20.0));
    let mut autopilot = Autopilot::new();
    for _ in 0..30 * TICKS_PER_SECOND {
        let step = autopilot.choose_step(get_test_content(), &arena.state);
        arena.state.apply_step(get_test_content(), &step);
    }
    assert_eq!(
        (arena.state.play_stats.kills, get_test_content().levels.get_name(arena.state.world.level_id)),
        (2, "walled")
    );
}

#[test]
fn autopilot_completes_mod_quests_in_order_with_mod_class() {
    // Five kills require three visits to the level.
    let content = &load_cellar_mod(5, 10);
    let mut state = create_game(content, "porter", 1);
    assert_eq!(run_to_goal(content, &mut state, "rescue").0, AutopilotOutcome::Reached);
    assert_eq!(state.story.completed, ["rats", "rescue"]);
}

#[test]
fn autopilot_reports_stuck_on_unwinnable_fight() {
    let content = &load_cellar_mod(1, 1_000_000);
    assert_eq!(
        run_to_goal(content, &mut create_game(content, "stalker", 1), "rats").0,
        AutopilotOutcome::Stalled(StallReason::TooManyDeaths)
    );
}

#[test]
fn autopilot_reports_stuck_on_unreachable_objective() {
    let content =
        &load_with_mod(&[("quests", json!([{"id": "lost", "objectives": [{"description": "Kill the Foreman"}]}]))]);
    assert_eq!(
        run_to_goal(content, &mut create_game(content, "stalker", 1), "lost").0,
        AutopilotOutcome::Stalled(StallReason::Idle)
    );
}
