//! Technomancer skill trees: Current Account, Frozen Assets and Automation.

use super::{compare_node, compare_node_in_arena, count_hits_at, measure_damage_ratio};
use crate::rules::arena::{Arena, assert_close, assert_within, get_test_content, offset_east};
use crate::support::HOST;
use glam::vec2;
use tithefall::content::Stat;

#[test]
fn arc_gains_10_percent_per_rank() {
    assert_close(measure_damage_ratio("arc", 3, "arc", |_, _| {}), 1.3);
}

#[test]
fn standing_charge_hits_nearby_enemy_each_second() {
    let shocks = compare_node("standing_charge", 1, |arena| {
        let dummies = [offset_east(4.0), offset_east(-8.0)].map(|position| arena.spawn_enemy("dummy", position));
        arena.wait_millis(5000);
        dummies.map(|dummy| arena.count_hits(dummy, "static_bill"))
    });
    assert_eq!(shocks, ([0, 0], [5, 0]));
}

#[test]
fn wire_transfer_dashes_through_enemies_and_stuns_them() {
    let sent = compare_node("wire_transfer", 1, |arena| {
        let dummy = arena.spawn_enemy("loose_dummy", vec2(3.0, 0.6));
        arena.try_cast("wire_transfer", offset_east(3.0), 0);
        (arena.has_status(dummy, "stunned"), arena.get_position(arena.get_hero_id()).x > 6.5)
    });
    assert_eq!(sent, ((false, false), (true, true)));
}

#[test]
fn cashback_returns_mana_and_shield_for_an_arc() {
    let (baseline, repaid) = compare_node("cashback", 5, |arena| {
        arena.spawn_enemy("dummy", offset_east(4.0));
        arena.cast_skill("arc", offset_east(4.0));
        (arena.state.world.hero_states[HOST].mana, arena.state.world.hero_states[HOST].shield)
    });
    assert_close(repaid.0 - baseline.0, 300.0 * 0.02);
    assert_close(repaid.1 - baseline.1, 300.0 * 0.01);
}

#[test]
fn floating_rate_hits_enemies_near_its_path() {
    let [ahead, beside, behind] =
        count_hits_at("floating_rate", "rate_change", [offset_east(8.0), vec2(5.0, 2.5), offset_east(-5.0)], 4500);
    assert!(ahead >= 3 && beside >= 5 && behind == 0, "{ahead} {beside}");
}

#[test]
fn compound_interest_stacks_with_consecutive_arcs() {
    let (baseline, compounded) = compare_node("compound_interest", 5, |arena| {
        let spell = |arena: &Arena| {
            arena
                .state
                .world
                .compute_stat_total(get_test_content(), arena.get_actor(arena.get_hero_id()), Stat::SpellDamage, None)
                .apply_to(1.0)
        };
        arena.spawn_enemy("dummy", offset_east(4.0));
        arena.cast_skill_times(12, "arc", offset_east(4.0));
        let peak = spell(arena);
        arena.wait_millis(3100);
        peak - spell(arena)
    });
    assert_close(baseline, 0.0);
    assert_close(compounded, 0.4);
}

#[test]
fn act_of_god_hits_enemies_in_radius_for_eight_seconds() {
    let [near, far, outside] =
        count_hits_at("act_of_god", "thunderbolt", [offset_east(3.0), offset_east(-7.0), offset_east(13.0)], 12_000);
    assert!((32..42).contains(&near) && (32..42).contains(&far) && outside == 0, "{near} {far}");
}

#[test]
fn ice_nova_gains_10_percent_per_rank_with_unchanged_chill() {
    assert_close(measure_damage_ratio("ice_nova", 4, "ice_nova", |_, _| {}), 1.4);
    let chill = compare_node("ice_nova", 4, |arena| {
        let dummy = arena.spawn_enemy("dummy", offset_east(4.0));
        arena.cast_skill("ice_nova", offset_east(4.0));
        arena.find_status(dummy, "chilled").unwrap().strength
    });
    assert_eq!(chill, (0.3, 0.3));
}

#[test]
fn cold_call_spreads_and_pierces() {
    let positions = [offset_east(6.0), offset_east(7.5), vec2(5.5, 2.4), vec2(0.0, 4.0)];
    assert_eq!(count_hits_at("cold_call", "cold_call", positions, 1000), [1, 1, 1, 0]);
}

#[test]
fn cooling_off_freezes_attackers_and_adds_damage_against_chilled() {
    assert_close(
        measure_damage_ratio("cooling_off", 5, "spark", |arena, dummy| arena.apply_status(dummy, "chilled", 0.3, 3000)),
        1.15,
    );
    let (baseline, cooled) = compare_node("cooling_off", 5, |arena| {
        arena.spawn_enemy("brute", offset_east(1.0));
        arena.wait_millis(60_000);
        arena.count_hits(arena.get_hero_id(), "brute:melee")
    });
    assert!(cooled < baseline - 3, "{baseline} {cooled}");
}

#[test]
fn retaliation_against_dead_attacker_never_targets_hero() {
    let mut arena = Arena::new("technomancer").with_high_life().with_node("cooling_off", 5);
    for _ in 0..20 {
        let turret = arena.spawn_enemy("single", offset_east(7.0));
        while arena.state.world.combat.projectiles.is_empty() {
            arena.wait_millis(17);
        }
        arena.get_actor_mut(turret).life = 0.0;
        arena.wait_millis(1000);
        assert!(!arena.has_status(arena.get_hero_id(), "frozen"));
    }
    assert_eq!(arena.get_hit_events(arena.get_hero_id()).count(), 20);
}

#[test]
fn break_up_value_shatters_only_frozen_or_chilled_enemies() {
    let shattered = |status| {
        compare_node("break_up_value", 1, |arena| {
            let (victim, neighbor) =
                (arena.spawn_one_life_dummy(offset_east(4.0)), arena.spawn_enemy("dummy", vec2(4.0, 1.6)));
            arena.apply_status(victim, status, 0.3, 3000);
            arena.try_cast("spark", offset_east(4.0), 500);
            arena.count_hits(neighbor, "shatter")
        })
    };
    assert_eq!(["frozen", "chilled", "slowed"].map(shattered), [(0, 1), (0, 1), (0, 0)]);
}

#[test]
fn cold_storage_protects_and_heals_then_freezes_nearby_enemies() {
    let (baseline, stored) = compare_node("cold_storage", 1, |arena| {
        arena.lower_hero_life();
        // A recent stun must not make the hero resist `cold_storage`.
        arena.apply_status(arena.get_hero_id(), "stunned", 1.0, 100);
        arena.wait_millis(200);
        let brute = arena.spawn_enemy("brute", offset_east(1.0));
        arena.try_cast("cold_storage", offset_east(1.0), 2200);
        (
            arena.get_hit_events(arena.get_hero_id()).count(),
            arena.get_life_fraction() > 0.55,
            arena.has_status(brute, "frozen"),
        )
    });
    assert_eq!((baseline, stored), ((2, false, false), (0, true, true)));
}

#[test]
fn stress_test_deals_double_damage_to_frozen() {
    assert_eq!(
        count_hits_at("stress_test", "stress_test", [offset_east(6.0), offset_east(7.5), offset_east(2.0)], 300),
        [1, 1, 0]
    );
    let mut arena = Arena::new("technomancer").with_node("stress_test", 1);
    let dummy = arena.spawn_enemy("dummy", offset_east(5.0));
    assert_within(arena.clone().measure_tooltip_ratio("stress_test", dummy, |_| {}), 1.0, 0.05);
    assert_within(
        arena.measure_tooltip_ratio("stress_test", dummy, |arena| arena.apply_status(dummy, "frozen", 1.0, 1000)),
        2.0,
        0.1,
    );
}

#[test]
fn market_crash_freezes_wide_area_after_delay() {
    let crashed = compare_node("market_crash", 1, |arena| {
        let dummies =
            [offset_east(7.0), vec2(7.0, 4.0), offset_east(1.0)].map(|position| arena.spawn_enemy("dummy", position));
        arena.try_cast("market_crash", offset_east(7.0), 300);
        assert_eq!(arena.get_hit_events(dummies[0]).count(), 0);
        arena.wait_millis(600);
        dummies.map(|dummy| arena.has_status(dummy, "frozen"))
    });
    assert_eq!(crashed, ([false; 3], [true, true, false]));
}

#[test]
fn temp_is_stationary_and_fires_until_it_expires() {
    let [hit_count] = count_hits_at("temp", "temp_shot", [offset_east(7.0)], 20_000);
    assert!((15..=21).contains(&hit_count), "{hit_count}");
}

#[test]
fn planned_obsolescence_detonates_machine_on_expiry() {
    let blasts =
        compare_node_in_arena(Arena::new("technomancer").with_node("temp", 1), "planned_obsolescence", 1, |arena| {
            let dummy = arena.spawn_enemy("dummy", offset_east(4.5));
            arena.try_cast("temp", offset_east(3.0), 13_000);
            arena.count_hits(dummy, "end_of_life")
        });
    assert_eq!(blasts, (0, 1));
}

#[test]
fn headhunters_execute_low_life_enemies() {
    let alive = compare_node("headhunters", 1, |arena| {
        let victim = arena.spawn_enemy("dummy", offset_east(7.0));
        arena.get_actor_mut(victim).life *= 0.14;
        arena.try_cast("headhunters", offset_east(2.0), 3000);
        arena.is_alive(victim)
    });
    assert_eq!(alive, (true, false));
}

#[test]
fn passive_income_restores_mana_on_machine_hits() {
    let (baseline, paid) =
        compare_node_in_arena(Arena::new("technomancer").with_node("temp", 1), "passive_income", 5, |arena| {
            let dummy = arena.spawn_enemy("dummy", offset_east(6.0));
            arena.cast_skill("temp", offset_east(3.0));
            arena.state.world.hero_states[HOST].mana = 0.0;
            arena.wait_millis(6000);
            (arena.state.world.hero_states[HOST].mana, arena.count_hits(dummy, "temp_shot") as f32)
        });
    assert!(paid.1 > 5.0);
    assert_within(paid.0 - baseline.0, paid.1 * 3.0, 0.1);
}

#[test]
fn micromanagement_focuses_machines_on_one_enemy() {
    let was_hit =
        compare_node_in_arena(Arena::new("technomancer").with_node("temp", 1), "micromanagement", 1, |arena| {
            let dummies = [offset_east(3.0), offset_east(-5.0)].map(|position| arena.spawn_enemy("dummy", position));
            arena.try_cast("micromanagement", offset_east(-5.0), 0);
            arena.try_cast("temp", offset_east(1.0), 3000);
            dummies.map(|dummy| arena.count_hits(dummy, "temp_shot") > 0)
        });
    assert_eq!(was_hit, ([true, false], [false, true]));
}

#[test]
fn top_down_review_tracks_enemy_outside_aim() {
    let burned = compare_node("top_down_review", 1, |arena| {
        let dummy = arena.spawn_enemy("dummy", vec2(4.0, 6.0));
        arena.try_cast("top_down_review", offset_east(4.0), 9000);
        arena.count_hits(dummy, "top_down_review") > 30
    });
    assert_eq!(burned, (false, true));
}
