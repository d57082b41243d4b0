//! Wave mode (the Audit): wave sizes, rewards and the saved best wave.

use super::arena::{Arena, get_test_content};
use crate::support::HOST;
use crate::support::StorageExt;
use tithefall::content::{Id, LevelDef};
use tithefall::sim::Event;

fn get_audit_id() -> Id<LevelDef> {
    get_test_content().levels.find_id("audit").unwrap()
}

/// Waits until the current wave has fully spawned, and returns the enemy count.
fn wait_for_wave(arena: &mut Arena) -> usize {
    for _ in 0..60 {
        arena.wait_millis(500);
        if arena.state.world.wave.is_some_and(|wave| wave.spawned_count == wave.size) {
            return arena.state.world.iter_enemies().count();
        }
    }
    panic!("the wave did not finish spawning within 30 s: {:?}", arena.state.world.wave);
}

fn kill_all_enemies(arena: &mut Arena) {
    let enemies: Vec<_> = arena.state.world.iter_enemies().map(|enemy| enemy.actor_id).collect();
    enemies.into_iter().for_each(|enemy| arena.apply_status(enemy, "ignited", 1e9, 2000));
    arena.wait_millis(1500);
}

#[test]
fn each_wave_is_50_percent_larger_and_rewards_once() {
    let mut arena = Arena::in_level("stalker", "audit").with_high_life();
    for (wave_number, size) in [(1, 40), (2, 60), (3, 90)] {
        assert_eq!((wait_for_wave(&mut arena), arena.state.world.tier), (size, wave_number));
        assert_eq!(arena.state.get_highest_cleared_tier(get_test_content(), get_audit_id()), wave_number - 1);
        kill_all_enemies(&mut arena);
        assert_eq!(arena.count_events(|event| matches!(event, Event::WaveCleared { .. })), wave_number as usize);
        assert_eq!(arena.state.get_highest_cleared_tier(get_test_content(), get_audit_id()), wave_number);
    }
    assert!(arena.state.players[HOST].hero.level > 1);
}

#[test]
fn late_waves_have_thousands_of_enemies_and_size_is_capped() {
    let waves = get_test_content().levels[get_audit_id()].waves.as_ref().unwrap();
    assert_eq!([15, 500, u32::MAX].map(|wave_number| waves.compute_size(wave_number)), [10_000; 3]);
    let mut arena = Arena::new("stalker").with_hero(|hero| hero.enhancements.life = 1_000_000);
    arena.state.travel_to(get_test_content(), get_audit_id(), 10);
    assert!(wait_for_wave(&mut arena) > 1500);
}

#[test]
fn best_wave_is_saved_and_never_decreases() {
    let mut arena = Arena::new("stalker").with_hero(|hero| hero.level = 500).with_high_life();
    for start in [3, 1] {
        arena.state.travel_to(get_test_content(), get_audit_id(), start);
        wait_for_wave(&mut arena);
        kill_all_enemies(&mut arena);
    }
    let saves = tempfile::tempdir().unwrap();
    let storage = tithefall::storage::Storage::locate(Some(saves.path()));
    let file = storage.save_new(get_test_content(), &arena.state).unwrap();
    assert_eq!(
        storage
            .load_slot(get_test_content(), &file)
            .unwrap()
            .get_highest_cleared_tier(get_test_content(), get_audit_id()),
        3
    );
}
