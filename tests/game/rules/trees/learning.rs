//! Skill tree rules: points, tiers, hotbar assignment and resets.

use crate::rules::arena::{Arena, get_builtin_content, get_test_content, load_with_mod, offset_east};
use crate::support::HOST;
use crate::support::{RunnerExt, StorageExt};
use proptest::prelude::*;
use serde_json::json;
use tithefall::autopilot::{AutopilotOutcome, AutopilotRunner, Goal};
use tithefall::content::{Content, LoadOptions, NodeKind, load_content};
use tithefall::sim::{Command, CommandError, Enhancement, GameState, HOTBAR_SLOTS, Hero, Loot, PlayStats, StoryState};
use tithefall::storage::Storage;

fn create_hero(content: &Content, class: &str, level: u32) -> Hero {
    Hero { level, ..Hero::new(content, content.classes.find_id(class).unwrap()) }
}

fn learn_ranks(hero: &mut Hero, ranks: &[(&str, u8)]) {
    for &(node, points) in ranks {
        (0..points).for_each(|_| assert_eq!(hero.learn_skill_node(get_builtin_content(), node), Ok(()), "{node}"));
    }
}

fn get_hotbar_names(hero: &Hero) -> [&str; HOTBAR_SLOTS] {
    hero.hotbar.map(|slot| slot.map_or("", |skill| get_builtin_content().skills.get_name(skill)))
}

#[test]
fn a_level_gives_a_point_up_to_thirty() {
    assert_eq!(
        [1, 12, 30, 500].map(|level| create_hero(get_builtin_content(), "hoplite", level)
            .count_unspent_skill_points(get_builtin_content())),
        [1, 12, 30, 30]
    );
    let mut hero = create_hero(get_builtin_content(), "hoplite", 1);
    learn_ranks(&mut hero, &[("whetted_edge", 1)]);
    assert_eq!(hero.learn_skill_node(get_builtin_content(), "whetted_edge"), Err(CommandError::NoPoints));
    assert_eq!(hero.learn_skill_node(get_builtin_content(), "burn_rate"), Err(CommandError::NotAllowed));
}

#[test]
fn tiers_open_at_five_ten_and_fifteen_points_in_their_own_tree() {
    let mut hero = create_hero(get_builtin_content(), "hoplite", 30);
    learn_ranks(&mut hero, &[("close_order", 5)]);
    for (filler, opened) in
        [("whetted_edge", "back_office"), ("barbed_terms", "trickle_down"), ("piercing_thrust", "shade_provision")]
    {
        learn_ranks(&mut hero, &[(filler, 4)]);
        assert_eq!(hero.learn_skill_node(get_builtin_content(), opened), Err(CommandError::Locked), "{opened}");
        learn_ranks(&mut hero, &[(filler, 1)]);
        assert_eq!(
            (
                hero.clone().learn_skill_node(get_builtin_content(), opened),
                hero.learn_skill_node(get_builtin_content(), filler)
            ),
            (Ok(()), Err(CommandError::MaxRank))
        );
    }
    learn_ranks(&mut hero, &[("shade_provision", 1)]);
    assert_eq!(hero.learn_skill_node(get_builtin_content(), "shade_provision"), Err(CommandError::MaxRank));
}

#[test]
fn node_requires_its_prerequisite() {
    let mut hero = create_hero(get_builtin_content(), "hoplite", 30);
    learn_ranks(&mut hero, &[("whetted_edge", 5)]);
    assert_eq!(hero.learn_skill_node(get_builtin_content(), "impale"), Err(CommandError::Locked));
    learn_ranks(&mut hero, &[("piercing_thrust", 1), ("impale", 1)]);
}

#[test]
fn starting_skill_has_rank_one_and_accepts_four_points() {
    let mut hero = create_hero(get_builtin_content(), "stalker", 10);
    learn_ranks(&mut hero, &[("cleave", 4)]);
    assert_eq!(hero.learn_skill_node(get_builtin_content(), "cleave"), Err(CommandError::MaxRank));
    assert_eq!(
        (hero.count_unspent_skill_points(get_builtin_content()), get_hotbar_names(&hero)),
        (6, ["slash", "cleave", "cyclone", "", "", ""])
    );
}

#[test]
fn new_active_uses_first_free_hotbar_slot_and_reset_removes_it() {
    let (content, mut hero) = (get_builtin_content(), create_hero(get_builtin_content(), "stalker", 9));
    hero.set_hotbar_slot(content, 4, content.skills.find_id("cleave").unwrap()).unwrap();
    learn_ranks(&mut hero, &[("outsource", 2), ("firing_line", 1), ("fast_track", 5), ("off_the_books", 1)]);
    assert_eq!(get_hotbar_names(&hero), ["slash", "outsource", "cyclone", "firing_line", "cleave", "fast_track"]);
    hero.set_hotbar_slot(content, 2, content.skills.find_id("off_the_books").unwrap()).unwrap();
    hero.spend_enhancement_points(Enhancement::Life, 3).unwrap();
    hero.reset_points(content).unwrap();
    assert_eq!(get_hotbar_names(&hero), ["slash", "cyclone", "", "", "cleave", ""]);
    assert_eq!((hero.count_unspent_skill_points(content), hero.count_unspent_enhancement_points()), (9, 9));
    assert_eq!(
        hero.set_hotbar_slot(content, 2, content.skills.find_id("outsource").unwrap()),
        Err(CommandError::NotAllowed)
    );
}

#[test]
fn reset_from_level_ten_consumes_one_lethe_water_only_on_success() {
    let (content, mut hero) = (get_builtin_content(), create_hero(get_builtin_content(), "hoplite", 10));
    let water = content.items.find_id("lethe_water").unwrap();
    learn_ranks(&mut hero, &[("grievance", 2)]);
    assert_eq!(hero.reset_points(content), Err(CommandError::NoResetItem));
    hero.add_item(content, water, 2);
    assert_eq!([hero.reset_points(content), hero.reset_points(content)], [Ok(()), Err(CommandError::NothingToReset)]);
    assert_eq!((hero.count_item(content, water), hero.count_unspent_skill_points(content)), (1, 10));
}

#[test]
fn reset_is_rejected_in_combat_and_removes_learned_effects() {
    let mut arena = Arena::new("hordemonger").with_node("back_channel", 1).with_node("all_hands", 1);
    ["summon_spiders", "back_channel", "all_hands"].iter().for_each(|name| arena.cast_skill(name, offset_east(3.0)));
    arena.apply_status(arena.get_hero_id(), "windfall", 1.0, 60_000);
    let walker = arena.spawn_enemy("walker", offset_east(-8.0));
    assert_eq!(
        arena.state.apply_command(get_test_content(), HOST, &Command::ResetSkills).err(),
        Some(CommandError::InCombat)
    );
    arena.get_actor_mut(walker).life = 0.0;
    arena.wait_millis(100);
    arena.state.apply_command(get_test_content(), HOST, &Command::ResetSkills).unwrap();
    arena.wait_millis(100);
    assert_eq!((arena.get_minions("summon_spiders").len(), arena.get_minions("back_channel").len()), (12, 0));
    assert!(arena.state.world.combat.zones.is_empty() && !arena.has_status(arena.get_hero_id(), "windfall"));
}

#[test]
fn bosses_drop_lethe_water_and_nothing_else_does() {
    let drops = |enemy| {
        let mut arena = Arena::new("hoplite");
        for _ in 0..100 {
            let victim = arena.spawn_enemy(enemy, offset_east(2.0));
            arena.get_actor_mut(victim).life = 1.0;
            arena.cast_skill("strike", offset_east(2.0));
        }
        let water = get_test_content().items.find_id("lethe_water").unwrap();
        let on_ground = arena.state.world.pickups.iter().filter(|pickup| pickup.loot == Loot::Item(water)).count();
        on_ground as u32 + arena.state.players[HOST].hero.count_item(get_test_content(), water)
    };
    assert!((20..50).contains(&drops("idle_boss")) && drops("prize") == 0);
}

#[test]
fn unbuilt_mod_node_rejects_points() {
    let nodes =
        json!([{"id": "soon", "built": false}, {"id": "now", "power": {"stats": [{"stat": "life", "flat": 5}]}}]);
    let content = &load_with_mod(&[("skill_trees", json!({"hoplite": {"trees": [{"id": "drafts", "nodes": nodes}]}}))]);
    let mut hero = create_hero(content, "hoplite", 5);
    assert_eq!(
        [hero.learn_skill_node(content, "soon"), hero.learn_skill_node(content, "now")],
        [Err(CommandError::Locked), Ok(())]
    );
    assert_eq!(hero.count_unspent_skill_points(content), 4);
}

#[test]
fn invalid_mod_tree_is_reported_with_file_and_path() {
    let nodes = json!([{"id": "a", "after": ["b"], "max_rank": 2}, {"id": "a"}, {"id": "c", "kind": "ultimate"}]);
    let directory = tempfile::tempdir().unwrap();
    let file = directory.path().join("skill_trees.json");
    std::fs::write(&file, json!({"hoplite": {"trees": [{"nodes": nodes}]}, "nobody": {}}).to_string()).unwrap();
    let warnings = load_content(&LoadOptions { mods: vec![file], ..LoadOptions::default() }).unwrap().report.warnings;
    for expected in [
        "skill_trees.json: hoplite: trees[0].nodes[0].after: there is no node \"b\"",
        "nodes[0].id: every node of a class needs an id of its own (2 times; also hoplite trees[0].nodes[1].id)",
        "nodes[2].skill: an active or an ultimate needs a skill",
        "tier 4 needs 15 points, but those below hold 7",
        "there is no class \"nobody\"",
    ] {
        assert!(warnings.iter().any(|warning| warning.contains(expected)), "{expected} is not in {warnings:#?}");
    }
}

#[test]
fn save_without_skill_ranks_has_all_points_and_overspent_save_is_rejected() {
    let directory = tempfile::tempdir().unwrap();
    let (storage, file) = (Storage::locate(Some(directory.path())), directory.path().join("save_1.json"));
    let mut save: serde_json::Value = serde_json::from_str(include_str!("../../../fixtures/save_v1.json")).unwrap();
    std::fs::write(&file, save.to_string()).unwrap();
    assert_eq!(
        storage.load_slot(get_builtin_content(), "save_1.json").unwrap().players[HOST]
            .hero
            .count_unspent_skill_points(get_builtin_content()),
        7
    );
    save["skill_ranks"] = json!({"burn_rate": 5, "cleave": 3});
    std::fs::write(&file, save.to_string()).unwrap();
    let error = format!("{:#}", storage.load_slot(get_builtin_content(), "save_1.json").err().unwrap());
    assert!(error.contains("save_1.json") && error.contains("skill_ranks: 8 points are spent"), "{error}");
}

#[test]
fn autopilot_fills_preferred_tree_and_uses_every_learned_skill() {
    let content = get_builtin_content();
    for class in content.classes.ids() {
        for (index, tree) in content.get_skill_trees(class).iter().enumerate() {
            let mut state = GameState::new(content, class, 1);
            // Level 16 for its skill points, with no damage enhancements, so that fights are long enough to use every
            // skill.
            (state.players[HOST].hero.level, state.players[HOST].hero.enhancements.life) = (16, 16);
            state.recompute_player_stats(content, HOST);
            let mut run = AutopilotRunner::new(content, &state, Goal::from_name(content, "quest_001").unwrap())
                .with_preferred_tree(index);
            let mut unused: Vec<_> = tree.nodes.iter().filter_map(|node| node.skill).collect();
            while run.get_outcome().is_none() {
                run.step(content, &mut state);
                let (action, channel) = (state.world.actors[HOST].action, state.world.hero_states[HOST].channel);
                unused.retain(|&id| {
                    action.is_none_or(|action| action.skill != id) && channel.is_none_or(|held| held.0 != id)
                });
            }
            // The autopilot uses `cold_storage` only at low life, which this hero never reaches.
            let unused: Vec<_> =
                unused.iter().map(|&id| content.skills.get_name(id)).filter(|&name| name != "cold_storage").collect();
            assert_eq!((run.get_outcome(), unused), (Some(AutopilotOutcome::Reached), vec![]), "{}", tree.id);
            assert_eq!(state.players[HOST].hero.count_tree_points(tree), state.players[HOST].hero.level, "{}", tree.id);
        }
    }
}

#[derive(Clone, Debug)]
enum TestAction {
    /// Tries to learn a range of consecutive nodes (first index, count), so that high tiers are reached.
    Learn(usize, usize),
    SetSlot(usize, usize),
    Reset,
    SaveAndLoad,
}

fn any_action() -> impl Strategy<Value = TestAction> {
    prop_oneof![
        12 => (0..23usize, 1..9usize).prop_map(|(first, count)| TestAction::Learn(first, count)),
        2 => (0..HOTBAR_SLOTS, 0..12usize).prop_map(|(slot, skill)| TestAction::SetSlot(slot, skill)),
        1 => Just(TestAction::Reset),
        1 => Just(TestAction::SaveAndLoad),
    ]
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 48, failure_persistence: None, rng_seed: proptest::test_runner::RngSeed::Fixed(5), ..ProptestConfig::default() })]

    #[test]
    fn no_sequence_of_learn_reset_save_and_load_changes_total_points_or_stats(
        class in 0..4usize,
        level in 1..45u32,
        actions in proptest::collection::vec(any_action(), 0..40),
    ) {
        let (content, directory) = (get_builtin_content(), tempfile::tempdir().unwrap());
        let (storage, class) = (Storage::locate(Some(directory.path())), content.classes.ids().nth(class).unwrap());
        let mut fresh = Hero { level, ..Hero::new(content, class) };
        fresh.add_item(content, content.rules.trees.reset_item, 2);
        let mut state = GameState::resume(content, 1, fresh.clone(), StoryState::default(), PlayStats::default());
        let nodes: Vec<_> = content.get_skill_nodes(class).collect();
        // The node ids accepted since the last reset.
        let mut learned = Vec::new();
        for action in actions {
            match action {
                TestAction::Learn(first, run) => for node in nodes.iter().cycle().skip(first).take(run) {
                    let before = state.players[HOST].hero.clone();
                    match state.apply_command(content, HOST, &Command::Learn(node.id.clone())) {
                        Ok(_) => learned.push(&node.id),
                        Err(_) => prop_assert_eq!(&state.players[HOST].hero, &before),
                    }
                },
                TestAction::SetSlot(slot, skill) => if let Some(&skill) = state.players[HOST].hero.get_known_skills(content).get(skill) {
                    state.apply_command(content, HOST, &Command::SetSlot { slot, skill: content.skills.get_name(skill).into() }).unwrap();
                },
                TestAction::Reset => if state.apply_command(content, HOST, &Command::ResetSkills).is_ok() {
                    learned.clear();
                },
                TestAction::SaveAndLoad => {
                    let loaded = storage.load_slot(content, &storage.save_new(content, &state).unwrap()).unwrap();
                    prop_assert_eq!(&loaded.players[HOST].hero, &state.players[HOST].hero);
                    state = loaded;
                }
            }
            let (mut expected_hero, hero) = (fresh.clone(), &state.players[HOST].hero);
            learned.iter().for_each(|id| expected_hero.learn_skill_node(content, id).unwrap());
            prop_assert_eq!(hero.count_unspent_skill_points(content) + learned.len() as u32, level.min(30));
            let mut expected_stats = expected_hero.compute_stat_block(content);
            expected_stats.owner = Some(HOST);
            prop_assert_eq!(format!("{:?}", state.world.get_hero_stat_block(HOST)), format!("{expected_stats:?}"));
            prop_assert!(hero.hotbar.iter().flatten().all(|skill| expected_hero.get_known_skills(content).contains(skill)));
            prop_assert!(nodes.iter().filter(|node| node.kind == NodeKind::Ultimate && hero.get_rank(content, node) > 0).count() <= 1);
        }
    }
}
