//! Elite modifier tests. The control is also an elite, with a modifier that does not affect the measured value.

use super::arena::{Arena, assert_close, assert_each_has_a_test, assert_within, get_builtin_content, offset_east};
use tithefall::content::Tiles;
use tithefall::sim::{ActorId, Event, Faction};

fn run_fight(enemy: &str, modifier: &str, distance: Tiles, millis: u32) -> (Arena, ActorId) {
    let mut arena = Arena::new("stalker").with_high_life();
    let enemy = arena.spawn_elite(enemy, &[modifier], offset_east(distance));
    arena.wait_millis(millis);
    (arena, enemy)
}

/// The result of `measure` with `modifier`, divided by the control's.
fn compute_ratio(modifier: &str, measure: fn(&str) -> f32) -> f32 {
    measure(modifier) / measure("hexproof")
}

fn measure_life(modifier: &str) -> f32 {
    let (arena, dummy) = run_fight("dummy", modifier, 6.0, 0);
    arena.get_actor(dummy).life
}

fn measure_walk_distance(modifier: &str) -> f32 {
    let (arena, walker) = run_fight("walker", modifier, 18.0, 3000);
    18.0 - arena.get_position(walker).x
}

fn measure_hit(modifier: &str) -> f32 {
    let (arena, _) = run_fight("brute", modifier, 1.0, 1000);
    arena.get_skill_damage(arena.get_hero_id(), "brute:melee")[0]
}

fn count_projectiles(modifier: &str) -> f32 {
    run_fight("burst", modifier, 6.0, 0).0.collect_projectiles(59_000).len() as f32
}

#[test]
fn every_modifier_has_a_test() {
    let (modifiers, names) = (&get_builtin_content().modifiers, get_builtin_content().modifiers.names().iter());
    let (prefixes, others): (Vec<_>, Vec<_>) = names.partition(|name| modifiers.get_by_name(name).unwrap().prefix);
    assert_eq!((others.len(), prefixes.len()), (12, 5));
    assert_each_has_a_test(include_str!("modifiers.rs"), others);
    assert_each_has_a_test(include_str!("catacombs/monsters.rs"), prefixes);
}

#[test]
fn double_speed_also_halves_the_cooldown() {
    assert_close(compute_ratio("double_speed", measure_walk_distance), 2.0);
    assert_within(compute_ratio("double_speed", count_projectiles), 2.0, 0.06);
}

#[test]
fn double_health_doubles_life() {
    assert_close(compute_ratio("double_health", measure_life), 2.0);
}

#[test]
fn extra_damage_adds_50_percent() {
    assert_close(compute_ratio("extra_damage", measure_hit), 1.5);
}

#[test]
fn more_projectiles_adds_two_to_a_burst() {
    assert_close(compute_ratio("more_projectiles", count_projectiles), 5.0 / 3.0);
}

#[test]
fn piercing_hits_harder_and_passes_through_minions() {
    assert_close(compute_ratio("piercing", measure_hit), 1.2);
    let intercepted = |modifier| {
        let mut arena = Arena::new("hordemonger");
        arena.cast_skill_times(5, "summon_skeleton", offset_east(2.0));
        arena.spawn_elite("burst", &[modifier], offset_east(6.0));
        let hero = arena.get_hero_id();
        arena.wait_millis(2500);
        arena.count_events(
            |event| matches!(event, Event::Hit(hit) if hit.faction == Faction::Ally && hit.target != hero),
        )
    };
    assert_eq!((intercepted("hexproof"), intercepted("piercing")), (3, 0));
}

#[test]
fn regenerating_has_more_life_and_regenerates() {
    assert_close(compute_ratio("regenerating", measure_life), 1.3);
    let regained = |modifier| {
        let (mut arena, dummy) = run_fight("dummy", modifier, 6.0, 0);
        arena.get_actor_mut(dummy).life = 1.0;
        arena.wait_millis(2000);
        (arena.get_actor(dummy).life - 1.0) / arena.get_actor(dummy).max_life
    };
    assert_close(regained("regenerating"), 0.016);
    assert_eq!(regained("hexproof"), 0.0);
}

#[test]
fn armored_has_more_life() {
    assert_close(compute_ratio("armored", measure_life), 1.6);
}

#[test]
fn hasted_moves_and_fires_faster() {
    assert_close(compute_ratio("hasted", measure_walk_distance), 1.3);
    assert_within(compute_ratio("hasted", count_projectiles), 1.3, 0.06);
}

#[test]
fn frenzied_hits_harder_and_fires_faster() {
    assert_close(compute_ratio("frenzied", measure_hit), 1.25);
    assert_within(compute_ratio("frenzied", count_projectiles), 1.25, 0.06);
}

#[test]
fn corrupted_blood_is_applied_by_each_projectile() {
    let stacks = |modifier| {
        let (arena, _) = run_fight("burst", modifier, 6.0, 2000);
        arena.find_status(arena.get_hero_id(), "corrupted_blood").map(|active| active.stacks)
    };
    assert_eq!((stacks("hexproof"), stacks("corrupted_blood")), (None, Some(3)));
}

#[test]
fn hexproof_resists_spider_statuses() {
    let is_poisoned = |modifier| {
        let mut arena = Arena::new("hordemonger");
        let dummy = arena.spawn_elite("dummy", &[modifier], offset_east(4.0));
        arena.cast_skill("summon_spiders", offset_east(3.0));
        arena.wait_millis(2000);
        assert!(arena.get_hit_events(dummy).count() > 0);
        arena.find_status(dummy, "poisoned").or(arena.find_status(dummy, "slowed")).is_some()
    };
    assert!(is_poisoned("armored") && !is_poisoned("hexproof"));
}

#[test]
fn reflects_damage_damages_the_attacker() {
    let returned = |modifier| {
        let (mut arena, dummy) = run_fight("dummy", modifier, 2.0, 0);
        arena.cast_skill("cleave", offset_east(2.0));
        arena.get_indirect_damage(arena.get_hero_id()).iter().sum::<f32>()
            / arena.get_hit_events(dummy).next().unwrap().1.amount
    };
    assert_close(returned("reflects_damage"), 0.2);
    assert_eq!(returned("hexproof"), 0.0);
}
