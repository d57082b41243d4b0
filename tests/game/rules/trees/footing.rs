//! The Hoplite's Footing meter, and blocking.

use crate::rules::arena::{Arena, assert_close, get_skill_id, offset_east};
use crate::support::HOST;
use glam::Vec2;
use tithefall::sim::PlayerInput;

fn get_footing(arena: &Arena) -> f32 {
    arena.state.world.hero_states[HOST].footing.fraction
}

fn walk_south(arena: &mut Arena, millis: u32) {
    arena.hold_input(PlayerInput { move_direction: Vec2::Y, ..PlayerInput::default() }, millis);
}

#[test]
fn footing_fills_when_stationary_survives_short_moves_and_drains_when_walking() {
    let mut arena = Arena::new("hoplite");
    arena.hold_skill("strike", offset_east(2.0), 1000);
    assert_close(get_footing(&arena), 0.4);
    arena.wait_millis(2000);
    walk_south(&mut arena, 800);
    arena.cast_skill("blink", offset_east(5.0));
    assert_eq!(get_footing(&arena), 1.0);
    walk_south(&mut arena, 3000);
    assert_eq!(get_footing(&arena), 0.0);
}

#[test]
fn no_other_class_has_footing_or_blocks() {
    let mut arena = Arena::new("stalker").with_high_life();
    arena.spawn_enemy("brute", offset_east(1.0));
    arena.wait_millis(30_000);
    assert_eq!((get_footing(&arena), arena.count_blocks()), (0.0, 0));
}

#[test]
fn block_reduces_damage_by_70_percent() {
    let mut arena = Arena::new("hoplite").with_high_life();
    arena.spawn_enemy("brute", offset_east(1.0));
    arena.wait_millis(30_000);
    let first =
        |blocked| arena.get_hit_events(arena.get_hero_id()).find(|(_, hit)| hit.blocked == blocked).unwrap().1.amount;
    assert_close(first(true) / first(false), 0.3);
}

#[test]
fn telegraphed_attack_is_unblockable_and_footing_prevents_knockback() {
    let bashed = |class| {
        let mut arena = Arena::new(class).with_high_life();
        arena.wait_millis(3000);
        arena.spawn_enemy("clause_warden", offset_east(1.0));
        arena.wait_millis(60_000);
        let bashes: Vec<_> = arena
            .get_hit_events(arena.get_hero_id())
            .filter(|(_, hit)| hit.skill == Some(get_skill_id("warden_bash")))
            .collect();
        assert!(bashes.len() >= 8 && bashes.iter().all(|(_, hit)| !hit.blocked));
        arena.get_position(arena.get_hero_id()).length() > 1.0
    };
    assert_eq!([bashed("stalker"), bashed("hoplite")], [true, false]);
}
