//! Status effect tests: each compares a fight with the status against a control.

use super::arena::{
    Arena, assert_close, assert_each_has_a_test, assert_within, get_builtin_content, get_test_content, offset_east,
};
use crate::support::HOST;
use glam::Vec2;
use tithefall::content::{StatusApplication, Ticks, Tiles};
use tithefall::sim::{ActorId, PlayerInput, apply_healing, apply_status_from, set_hero_stat_block};

/// Runs a fight of `millis` against `enemy`, which has `status`, if any, throughout.
fn run_fight(enemy: &str, distance: Tiles, status: Option<(&str, f32)>, millis: u32) -> (Arena, ActorId) {
    let mut arena = Arena::new("stalker").with_high_life();
    let enemy = arena.spawn_enemy(enemy, offset_east(distance));
    if let Some((name, strength)) = status {
        arena.apply_status(enemy, name, strength, millis);
    }
    arena.wait_millis(millis);
    (arena, enemy)
}

/// The distance that a walker covers with the status `name`, as a fraction of the control's.
fn measure_speed_ratio(name: &str, strength: f32) -> f32 {
    let walked = |status| {
        let (arena, walker) = run_fight("walker", 15.0, status, 3000);
        15.0 - arena.get_position(walker).x
    };
    walked(Some((name, strength))) / walked(None)
}

/// The damage of each hit that a brute deals in 60 s.
fn measure_hits(status: Option<(&str, f32)>) -> Vec<f32> {
    let (arena, _) = run_fight("brute", 1.0, status, 60_000);
    arena.get_skill_damage(arena.get_hero_id(), "brute:melee")
}

fn measure_attack_rate(name: &str, strength: f32) -> f32 {
    measure_hits(Some((name, strength))).len() as f32 / measure_hits(None).len() as f32
}

fn measure_dot_ticks(name: &str, strength: f32, millis: u32) -> Vec<f32> {
    let (control, dummy) = run_fight("dummy", 6.0, None, millis);
    assert!(control.get_indirect_damage(dummy).is_empty());
    let (mut arena, dummy) = run_fight("dummy", 6.0, Some((name, strength)), millis);
    arena.wait_millis(3000);
    assert!(arena.find_status(dummy, name).is_none());
    arena.get_indirect_damage(dummy)
}

#[test]
fn every_status_has_a_test() {
    assert_each_has_a_test(
        concat!(include_str!("statuses.rs"), include_str!("trees/statuses.rs"), include_str!("catacombs/party.rs")),
        get_builtin_content().statuses.names(),
    );
}

#[test]
fn ignited_deals_damage_twice_a_second() {
    assert_eq!(measure_dot_ticks("ignited", 8.0, 2000), [8.0; 4]);
}

#[test]
fn poisoned_deals_damage_each_second() {
    assert_eq!(measure_dot_ticks("poisoned", 8.0, 3000), [8.0; 3]);
}

#[test]
fn bleed_grows_by_one_each_tick() {
    assert_eq!(measure_dot_ticks("bleed", 2.0, 3000), [2.0, 3.0, 4.0]);
}

#[test]
fn slowed_reduces_move_speed_but_not_attack_speed() {
    assert_within(measure_speed_ratio("slowed", 0.7), 0.3, 0.01);
    assert_eq!(measure_attack_rate("slowed", 0.7), 1.0);
}

#[test]
fn chilled_reduces_move_and_attack_speed() {
    assert_within(measure_speed_ratio("chilled", 0.3), 0.7, 0.01);
    assert_within(measure_attack_rate("chilled", 0.3), 0.7, 0.05);
}

#[test]
fn frozen_stops_moving_and_attacking() {
    assert_within(measure_speed_ratio("frozen", 1.0), 0.0, 0.01);
    assert_eq!(measure_attack_rate("frozen", 1.0), 0.0);
}

#[test]
fn stunned_stops_moving_and_attacking() {
    assert_within(measure_speed_ratio("stunned", 1.0), 0.0, 0.01);
    assert_eq!(measure_attack_rate("stunned", 1.0), 0.0);
}

#[test]
fn entangled_stops_moving_and_not_attacking() {
    assert_within(measure_speed_ratio("entangled", 1.0), 0.0, 0.01);
    assert_eq!(measure_attack_rate("entangled", 1.0), 1.0);
}

#[test]
fn hasted_increases_move_and_attack_speed() {
    assert_within(measure_speed_ratio("hasted", 1.0), 1.3, 0.01);
    assert_within(measure_attack_rate("hasted", 1.0), 1.3, 0.08);
}

#[test]
fn frenzied_increases_damage_and_attack_speed() {
    assert_close(measure_hits(Some(("frenzied", 1.0)))[0], measure_hits(None)[0] * 1.25);
    assert_within(measure_attack_rate("frenzied", 1.0), 1.25, 0.08);
}

#[test]
fn corrupted_blood_deals_damage_per_stack_up_to_ten() {
    for (stack_count, damage) in [(1, 3.0), (4, 12.0), (25, 30.0)] {
        let (mut arena, dummy) = run_fight("dummy", 6.0, None, 0);
        (0..stack_count).for_each(|_| arena.apply_status(dummy, "corrupted_blood", 3.0, 1000));
        arena.wait_millis(2000);
        assert_eq!(arena.get_indirect_damage(dummy), [damage]);
    }
}

#[test]
fn entropic_decay_deals_fraction_of_life_less_to_bosses_and_stacks_per_source() {
    assert_eq!(measure_dot_ticks("entropic_decay", 1.0, 2000), [10_000.0; 2]);
    let (arena, boss) = run_fight("idle_boss", 6.0, Some(("entropic_decay", 1.0)), 1000);
    assert!(matches!(arena.get_indirect_damage(boss)[..], [damage] if damage > 0.0 && damage < 2000.0));

    let (mut arena, dummy) = run_fight("dummy", 6.0, None, 0);
    let status = get_test_content().statuses.find_id("entropic_decay").unwrap();
    let application =
        StatusApplication { status, duration: Ticks::SECOND, strength: 1.0, hit_damage_fraction: 0.0, chance: 1.0 };
    [HOST.index(), HOST.index(), 1]
        .into_iter()
        .for_each(|source| apply_status_from(&mut arena.state.world, get_test_content(), application, source, 1));
    assert_eq!(arena.get_actor(dummy).statuses.iter().map(|active| active.stacks).collect::<Vec<_>>(), [2, 1]);
}

#[test]
fn necrotic_plague_spreads_to_neighbors_on_death() {
    for (status, spreads) in [("poisoned", false), ("necrotic_plague", true)] {
        let (mut arena, host) = run_fight("frail", 6.0, None, 0);
        let [near, far] = [8.0, 14.0].map(|tiles| arena.spawn_enemy("dummy", offset_east(tiles)));
        arena.apply_status(host, status, 5.0, 4000);
        arena.wait_millis(2000);
        assert!(arena.state.world.actors.find(host).is_none());
        assert_eq!(arena.get_indirect_damage(near).first(), spreads.then_some(&5.0));
        assert!(arena.get_indirect_damage(far).is_empty());
    }
}

#[test]
fn curse_of_half_turns_a_heal_of_100_into_50() {
    let mut arena = Arena::new("stalker");
    arena.state.world.actors[HOST].life = 1.0;
    assert_eq!(apply_healing(&mut arena.state.world, get_test_content(), HOST.index(), 100.0), 100.0);
    arena.apply_status(arena.get_hero_id(), "curse", 0.5, 1000);
    assert_eq!(apply_healing(&mut arena.state.world, get_test_content(), HOST.index(), 100.0), 50.0);
}

#[test]
fn hexproof_resists_only_ignite_slow_poison_and_decay() {
    let get_resisted = |active_status| {
        let is_resisted = |name: &&String| {
            let (mut arena, dummy) = run_fight("dummy", 6.0, None, 0);
            arena.apply_status(dummy, active_status, 1.0, 1000);
            arena.apply_status(dummy, name, 0.5, 1000);
            arena.find_status(dummy, name).is_none()
        };
        get_test_content().statuses.names().iter().filter(is_resisted).collect::<Vec<_>>()
    };
    assert_eq!(get_resisted("hexproof"), ["ignited", "poisoned", "slowed", "entropic_decay"]);
    assert!(get_resisted("hasted").is_empty());
}

#[test]
fn reflects_damage_returns_20_percent_and_is_never_lethal_or_recursive() {
    let swing = |reflects: bool, life: f32| {
        let mut arena = Arena::new("stalker");
        let dummy = arena.spawn_enemy("dummy", offset_east(2.0));
        if reflects {
            for reflector in [dummy, arena.get_hero_id()] {
                arena.apply_status(reflector, "reflects_damage", 1.0, 5000);
            }
        }
        let world = &mut arena.state.world;
        (world.actors[HOST].life, world.hero_states[HOST].shield) = (life, 0.0);
        arena.cast_skill("cleave", offset_east(2.0));
        assert!(arena.get_indirect_damage(dummy).is_empty() && arena.state.players[HOST].death.is_none());
        (
            arena.get_hit_events(dummy).next().unwrap().1.amount,
            arena.get_indirect_damage(arena.get_hero_id()).iter().sum::<f32>(),
        )
    };
    let (dealt, returned) = swing(true, 600.0);
    assert_close(returned, dealt * 0.2);
    assert_eq!(swing(false, 600.0).1, 0.0);
    assert!(swing(true, 2.0).1 < 2.0);
}

#[test]
fn reality_edge_turns_one_cleave_into_cleave_reality() {
    for charged in [false, true] {
        let (mut arena, dummy) = run_fight("dummy", 2.0, None, 0);
        if charged {
            arena.apply_status(arena.get_hero_id(), "reality_edge", 1.0, 5000);
        }
        arena.cast_skill_times(2, "cleave", offset_east(2.0));
        assert_eq!(arena.get_skill_damage(dummy, "cleave_reality").len(), usize::from(charged));
    }
}

#[test]
fn void_embrace_prevents_all_hits() {
    let (mut arena, _) = run_fight("brute", 1.0, None, 0);
    arena.apply_status(arena.get_hero_id(), "void_embrace", 1.0, 3000);
    arena.wait_millis(2900);
    assert_eq!(arena.get_hit_events(arena.get_hero_id()).count(), 0);
    arena.wait_millis(1200);
    assert_eq!(arena.get_hit_events(arena.get_hero_id()).count(), 1);
}

#[test]
fn only_hero_and_bosses_resist_repeated_stuns() {
    let mut arena = Arena::new("stalker");
    let all = [
        arena.get_hero_id(),
        arena.spawn_enemy("idle_boss", offset_east(6.0)),
        arena.spawn_enemy("dummy", offset_east(-6.0)),
    ];
    let mut stun_all = || {
        all.iter().for_each(|&actor_id| arena.apply_status(actor_id, "stunned", 1.0, 1000));
        let stunned = all.map(|actor_id| arena.find_status(actor_id, "stunned").is_some());
        arena.wait_millis(3000);
        stunned
    };
    assert_eq!([stun_all(), stun_all(), stun_all()], [[true; 3], [false, false, true], [true; 3]]);
}

#[test]
fn frozen_hero_cannot_move_attack_or_blink() {
    let (mut arena, dummy) = run_fight("dummy", 2.0, None, 0);
    arena.apply_status(arena.get_hero_id(), "frozen", 1.0, 1000);
    arena.hold_input(
        PlayerInput { move_direction: Vec2::Y, blink: true, ..arena.get_skill_input("cleave", offset_east(2.0)) },
        900,
    );
    assert_eq!((arena.get_position(arena.get_hero_id()), arena.get_hit_events(dummy).count()), (Vec2::ZERO, 0));
}

/// The damage of a brute's first hit on a hero with the status `name`, as a fraction of the control's.
fn measure_damage_taken_ratio(name: &str) -> f32 {
    let [control, with_status] = [false, true].map(|has_status| {
        let mut arena = Arena::new("stalker").with_high_life();
        arena.spawn_enemy("brute", offset_east(1.0));
        if has_status {
            arena.apply_status(arena.get_hero_id(), name, 1.0, 5000);
        }
        arena.wait_millis(3000);
        arena.get_skill_damage(arena.get_hero_id(), "brute:melee").first().copied().unwrap_or(0.0)
    });
    with_status / control
}

#[test]
fn indebted_raises_the_damage_taken() {
    assert_close(measure_damage_taken_ratio("indebted"), 1.03);
}

#[test]
fn burnt_out_raises_the_damage_taken() {
    assert_close(measure_damage_taken_ratio("burnt_out"), 1.15);
}

#[test]
fn bailed_out_grants_invulnerability_and_speed() {
    assert_eq!(measure_damage_taken_ratio("bailed_out"), 0.0);
    assert_within(measure_speed_ratio("bailed_out", 1.0), 1.4, 0.02);
}

#[test]
fn compromised_deals_damage_each_second() {
    assert_eq!(measure_dot_ticks("compromised", 8.0, 3000), [8.0; 3]);
}

#[test]
fn recommended_increases_melee_damage() {
    assert_close(measure_hits(Some(("recommended", 1.0)))[0] / measure_hits(None)[0], 1.5);
}

#[test]
fn converted_has_no_combat_effect() {
    assert_eq!(measure_hits(Some(("converted", 1.0))), measure_hits(None));
}

#[test]
fn insured_grants_invulnerability() {
    assert_eq!(measure_damage_taken_ratio("insured"), 0.0);
}

#[test]
fn physical_damage_over_time_is_scaled_by_damage_taken() {
    let measure_bleed = |more: f32| {
        let mut arena = Arena::new("stalker").with_high_life();
        let (content, hero) = (super::arena::get_test_content(), arena.get_hero_id());
        let stat = tithefall::content::Stat::DamageTaken;
        let modifier =
            tithefall::content::StatModifier { stat, flat: 0.0, increased: 0.0, more, skill: None, when: None };
        let mut stat_block = arena.state.world.get_hero_stat_block(HOST).clone();
        stat_block.add_power(&tithefall::content::Power { stats: vec![modifier], ..Default::default() });
        set_hero_stat_block(&mut arena.state.world, content, HOST, stat_block);
        arena.apply_status(hero, "bleed", 10.0, 3000);
        arena.wait_millis(1100);
        arena.get_indirect_damage(hero)[0]
    };
    assert_close(measure_bleed(-0.5), measure_bleed(0.0) / 2.0);
}
