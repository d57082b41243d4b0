//! Balance targets: time to kill, for a typical hero whose level matches the dungeon's.

use super::arena::{Arena, get_builtin_content, get_test_content, offset_east};
use crate::support::HOST;
use tithefall::autopilot::Autopilot;
use tithefall::content::{Id, LevelDef};
use tithefall::sim::{GameState, PlayerInput, Step};

/// Enemies with a higher `xp_value` lead a pack and are designed to outlive it.
const MAX_COMMON_XP: f32 = 16.0;

/// One game state per class and per level that `select` picks from a dungeon and its boss room. Enhancement Points are
/// split between damage and life.
fn create_states(select: fn(Id<LevelDef>, Id<LevelDef>) -> Id<LevelDef>) -> impl Iterator<Item = GameState> {
    let content = get_builtin_content();
    let level_ids = content.levels.iter().filter_map(move |(id, level_id)| Some(select(id, level_id.boss_room?)));
    level_ids.flat_map(move |level_id| {
        content.classes.ids().map(move |class| {
            let mut state = GameState::new(content, class, 1);
            let level = content.levels[level_id].level;
            (state.players[HOST].hero.level, state.players[HOST].hero.enhancements.life) = (level, level / 2);
            state.players[HOST].hero.enhancements.damage = level.div_ceil(2);
            state.recompute_player_stats(content, HOST);
            state.travel_to(content, level_id, 1);
            state
        })
    })
}

fn describe_state(state: &GameState) -> String {
    format!(
        "{} in {}",
        get_builtin_content().classes.get_name(state.players[HOST].hero.class),
        get_builtin_content().levels.get_name(state.world.level_id)
    )
}

#[test]
fn common_enemy_dies_in_at_most_three_hits() {
    let content = get_builtin_content();
    for state in create_states(|dungeon, _| dungeon) {
        let hits = state.players[HOST]
            .hero
            .get_known_skills(content)
            .into_iter()
            .filter_map(|id| state.world.get_hero_stat_block(HOST).compute_damage_range(content, id));
        let best = hits.map(|(low, high)| (low + high) / 2.0).fold(0.0, f32::max);
        for enemy in state.world.iter_enemies().filter(|enemy| state.world.get_stat_block(enemy).modifiers().is_empty())
        {
            let creature = &content.creatures[enemy.creature.unwrap()];
            assert!(
                creature.xp_value > MAX_COMMON_XP || enemy.life <= best * 3.0,
                "{}: {}",
                describe_state(&state),
                creature.name
            );
        }
    }
}

#[test]
fn elite_dies_within_six_seconds() {
    for class in get_builtin_content().classes.names() {
        let mut arena = Arena::new(class);
        arena.spawn_elite("debtor_husk", &["armored"], offset_east(3.0));
        let (mut autopilot, start_tick) = (Autopilot::new(), arena.state.world.now);
        while arena.state.play_stats.kills == 0 && autopilot.get_stall_reason().is_none() {
            let step = autopilot.choose_step(get_test_content(), &arena.state);
            arena.state.apply_step(get_test_content(), &step);
        }
        let seconds = (arena.state.world.now - start_tick).as_seconds();
        assert!((1.5..6.0).contains(&seconds), "{class}: {seconds}");
    }
}

#[test]
fn stationary_hero_dies_in_every_boss_fight() {
    let content = get_builtin_content();
    for mut state in create_states(|_, arena| arena) {
        // The autopilot approaches the boss, then attacks and drinks potions as usual, with movement input removed.
        let (mut autopilot, mut engaged) = (Autopilot::new(), false);
        while state.players[HOST].death.is_none()
            && let Some(boss) = state.world.find_boss(content)
        {
            engaged |= boss.last_hit_tick.is_some();
            let step = match autopilot.choose_step(content, &state) {
                Step::Tick(inputs) if engaged && let [PlayerInput { aim, slots, .. }] = inputs[..] => {
                    Step::from_input(HOST, PlayerInput { aim, slots, ..PlayerInput::default() })
                }
                step => step,
            };
            state.apply_step(content, &step);
            assert_eq!(autopilot.get_stall_reason(), None, "{}", describe_state(&state));
        }
        assert!(state.players[HOST].death.is_some(), "{}", describe_state(&state));
    }
}

#[test]
fn idle_new_hero_survives_first_pack_for_five_seconds() {
    let content = get_builtin_content();
    for class in content.classes.names() {
        let mut arena = Arena::new(class);
        for member in &content.levels.get_by_name("quest_001_dungeon").unwrap().packs[0] {
            for index in 0..member.count[1] {
                arena.spawn_enemy(content.creatures.get_name(member.creature), glam::Vec2::from_angle(index.into()));
            }
        }
        arena.wait_millis(5000);
        assert!(arena.state.players[HOST].death.is_none(), "{class}");
        arena.wait_millis(25_000);
        assert!(arena.state.players[HOST].death.is_some(), "{class}");
    }
}
