//! Hoplite skill trees: Phalanx, Doru and Andreia.

use super::{compare_node, count_hits_at, measure_damage_ratio};
use crate::rules::arena::{Arena, assert_close, assert_within, get_test_content, offset_east};
use crate::support::HOST;
use glam::{Vec2, vec2};
use tithefall::content::Stat;
use tithefall::sim::{ActorId, Event, PlayerInput};

/// Spawns a brute and lets it attack the hero for `millis`.
fn run_brute_attack(arena: &mut Arena, millis: u32) -> ActorId {
    let brute = arena.spawn_enemy("brute", offset_east(1.0));
    arena.wait_millis(millis);
    brute
}

#[test]
fn close_order_adds_eight_armor_per_rank_and_footing_rate_only_near_enemy() {
    let near = |tiles| {
        compare_node("close_order", 3, |arena| {
            arena.spawn_enemy("dummy", offset_east(tiles));
            arena.wait_millis(1000);
            (arena.get_stat(arena.get_hero_id(), Stat::Armour), arena.state.world.hero_states[HOST].footing.fraction)
        })
    };
    let ((baseline, close), (alone, far)) = (near(3.4), near(4.5));
    assert_close(close.0 - baseline.0, 24.0);
    assert_close(close.1 / baseline.1, 1.45);
    assert_eq!(alone, far);
}

#[test]
fn shield_bash_stuns_knocks_back_and_grants_footing() {
    let (baseline, bashed) = compare_node("shield_bash", 1, |arena| {
        let dummy = arena.spawn_enemy("loose_dummy", offset_east(1.5));
        arena.try_cast("shield_bash", offset_east(1.5), 300);
        (
            arena.has_status(dummy, "stunned"),
            arena.get_position(dummy).x > 2.3,
            arena.state.world.hero_states[HOST].footing.is_planted,
        )
    });
    assert_eq!((baseline, bashed), ((false, false, false), (true, true, true)));
}

#[test]
fn full_coverage_adds_four_percent_block_chance_per_rank() {
    let (baseline, covered) = compare_node("full_coverage", 5, |arena| {
        run_brute_attack(arena, 600_000);
        arena.count_blocks() as f32 / arena.get_hit_events(arena.get_hero_id()).count() as f32
    });
    assert_within(baseline, 0.35, 0.05);
    assert_within(covered, 0.55, 0.05);
}

#[test]
fn rally_increases_damage_near_standard_and_scales_with_rank() {
    let boost = |points, walk| {
        let (baseline, rallied) = compare_node("rally", points, |arena| {
            arena.try_cast("rally", offset_east(1.0), 0);
            arena.hold_input(PlayerInput { move_direction: walk, ..PlayerInput::default() }, 3000);
            arena
                .state
                .world
                .compute_stat_total(get_test_content(), arena.get_actor(arena.get_hero_id()), Stat::Damage, None)
                .apply_to(1.0)
        });
        rallied / baseline - 1.0
    };
    assert_close(boost(1, Vec2::ZERO), 0.15);
    assert_close(boost(5, Vec2::ZERO), 0.15 * 1.4);
    assert_close(boost(1, Vec2::X), 0.0);
}

#[test]
fn ringing_endorsement_deals_damage_on_block_and_scales_with_rank() {
    let tolls = |points| {
        compare_node("ringing_endorsement", points, |arena| {
            let behind = arena.spawn_enemy("dummy", offset_east(-2.5));
            run_brute_attack(arena, 20_000);
            (arena.get_skill_damage(behind, "shield_toll"), arena.count_blocks())
        })
    };
    let ((baseline, (first, blocks)), (_, (third, _))) = (tolls(1), tolls(3));
    assert_eq!((baseline.0.len(), first.len()), (0, blocks));
    assert_close(third[0] / first[0], 3.0);
}

#[test]
fn tenure_adds_damage_only_once_planted() {
    assert_close(measure_damage_ratio("tenure", 4, "strike", |arena, _| arena.wait_millis(2000)), 1.2);
    assert_close(measure_damage_ratio("tenure", 4, "strike", |_, _| {}), 1.0);
}

#[test]
fn circular_memo_hits_everything_on_the_way_out_and_again_on_the_way_back() {
    assert_eq!(
        count_hits_at("circular_memo", "circular_memo", [offset_east(3.0), offset_east(6.0), vec2(3.0, 3.0)], 2000),
        [2, 2, 0]
    );
}

#[test]
fn return_to_sender_counters_blocked_projectile() {
    let (baseline, returned) = compare_node("return_to_sender", 5, |arena| {
        let turret = arena.spawn_enemy("single", offset_east(7.0));
        arena.wait_millis(61_500);
        (arena.count_hits(turret, "returned_blow"), arena.count_blocks())
    });
    assert!(baseline.0 == 0 && returned.0 > 0 && returned.0 == returned.1, "{returned:?}");
}

#[test]
fn spartan_line_pushes_wide_front_then_leaves_minions() {
    let (baseline, charged) = compare_node("spartan_line", 1, |arena| {
        let dummies = [vec2(2.0, 3.5), vec2(2.0, -3.5)].map(|position| arena.spawn_enemy("loose_dummy", position));
        arena.try_cast("spartan_line", offset_east(5.0), 1200);
        let (driven, stayed) =
            (dummies.map(|dummy| arena.get_position(dummy).x > 5.0), arena.get_minions("phalanx_halts").len());
        arena.wait_millis(10_000);
        (driven, stayed, arena.count_hits(dummies[0], "phalangite:melee") > 0, arena.get_minions("phalanx_halts").len())
    });
    assert_eq!((baseline, charged), (([false; 2], 0, false, 0), ([true; 2], 9, true, 0)));
}

#[test]
fn piercing_thrust_hits_in_line_and_applies_bleed() {
    assert_eq!(
        count_hits_at("piercing_thrust", "piercing_thrust", [offset_east(2.0), offset_east(5.0), vec2(2.0, 2.0)], 0),
        [1, 1, 0]
    );
    let bleeds = compare_node("piercing_thrust", 1, |arena| {
        let dummy = arena.spawn_enemy("dummy", offset_east(4.0));
        arena.try_cast("piercing_thrust", offset_east(4.0), 5000);
        arena.get_indirect_damage(dummy).len()
    });
    assert_eq!(bleeds, (0, 4));
}

#[test]
fn whetted_edge_adds_four_percent_a_rank() {
    assert_close(measure_damage_ratio("whetted_edge", 3, "strike", |_, _| {}), 1.12);
}

#[test]
fn barbed_terms_makes_more_hits_bleed_with_each_rank() {
    let bleeding = |points| {
        compare_node("barbed_terms", points, |arena| {
            let bleeds = |_: &u32| {
                let dummy = arena.spawn_enemy("dummy", offset_east(2.0));
                arena.cast_skill("strike", offset_east(2.0));
                let bleeds = arena.has_status(dummy, "bleed");
                arena.get_actor_mut(dummy).life = 0.0;
                bleeds
            };
            (0..300).filter(bleeds).count() as f32 / 300.0
        })
    };
    let ((baseline, first), (_, fifth)) = (bleeding(1), bleeding(5));
    assert_eq!(baseline, 0.0);
    assert_within(first, 0.12, 0.05);
    assert_within(fifth, 0.6, 0.08);
}

#[test]
fn impale_launches_enemies_and_spends_footing_for_double_damage() {
    assert_eq!(
        count_hits_at("impale", "impale", [offset_east(4.0), offset_east(5.5), offset_east(0.8)], 200),
        [1, 1, 0]
    );
    let after = |millis| {
        let mut arena = Arena::new("hoplite").with_node("impale", 1);
        let dummy = arena.spawn_enemy("dummy", offset_east(4.0));
        arena.wait_millis(millis);
        arena.cast_skill("impale", offset_east(4.0));
        assert!(arena.has_status(dummy, "airborne") && arena.state.world.hero_states[HOST].footing.fraction < 0.2);
        arena.get_skill_damage(dummy, "impale")[0]
    };
    // The wind-up alone fills one ninth of the Footing meter.
    assert_within(after(3000) / after(0), 2.0 / 1.11, 0.03);
}

#[test]
fn back_office_knocks_back_in_all_directions() {
    let (baseline, cleared) = compare_node("back_office", 1, |arena| {
        let dummies = [Vec2::X, Vec2::Y, Vec2::NEG_X, Vec2::NEG_Y]
            .map(|direction| arena.spawn_enemy("loose_dummy", direction * 1.5));
        arena.try_cast("back_office", offset_east(2.0), 500);
        dummies.map(|dummy| arena.get_position(dummy).length() > 3.8)
    });
    assert_eq!((baseline, cleared), ([false; 4], [true; 4]));
}

#[test]
fn vertical_integration_leaps_over_one_enemy_onto_another() {
    assert_eq!(
        count_hits_at("vertical_integration", "vertical_integration", [vec2(6.0, 0.0), vec2(2.0, 1.0)], 0),
        [1, 0]
    );
    let mut arena = Arena::in_level("hoplite", "walled").with_node("vertical_integration", 1);
    arena.cast_skill("vertical_integration", offset_east(6.0));
    assert!((2.0..2.5).contains(&arena.get_position(arena.get_hero_id()).x), "the leap must stop at the wall");
}

#[test]
fn trickle_down_adds_damage_against_bleeding_and_spreads_bleed() {
    assert_close(
        measure_damage_ratio("trickle_down", 5, "strike", |arena, dummy| arena.apply_status(dummy, "bleed", 1.0, 900)),
        1.2,
    );
    assert_close(measure_damage_ratio("trickle_down", 5, "strike", |_, _| {}), 1.0);
    let spread = compare_node("trickle_down", 1, |arena| {
        let (victim, neighbor) =
            (arena.spawn_one_life_dummy(offset_east(5.0)), arena.spawn_enemy("dummy", offset_east(6.5)));
        arena.apply_status(victim, "bleed", 5.0, 3000);
        arena.wait_millis(1500);
        arena.has_status(neighbor, "bleed")
    });
    assert_eq!(spread, (false, true));
}

#[test]
fn shade_provision_hits_a_wide_area() {
    let positions = [offset_east(6.0), vec2(6.0, 3.0), vec2(6.0, -3.0), vec2(9.0, 0.0), offset_east(-2.0)];
    let [center, right, left, far, behind] = count_hits_at("shade_provision", "shade_provision", positions, 4000);
    assert!(center >= 6 && right + left >= 8 && far >= 4 && behind == 0, "{center} {right} {left} {far}");
}

#[test]
fn grievance_stacks_with_each_hit_taken() {
    let (baseline, aggrieved) = compare_node("grievance", 5, |arena| {
        run_brute_attack(arena, 15_000);
        arena
            .state
            .world
            .compute_stat_total(get_test_content(), arena.get_actor(arena.get_hero_id()), Stat::Damage, None)
            .apply_to(1.0)
    });
    assert_close(aggrieved - baseline, 0.35);
}

#[test]
fn open_door_pulls_enemies_and_counters_each_hit() {
    let (baseline, open) = compare_node("open_door", 1, |arena| {
        let far = arena.spawn_enemy("loose_dummy", offset_east(-5.0));
        arena.try_cast("open_door", offset_east(1.0), 300);
        let drawn = arena.get_position(far).x > -2.5;
        let brute = run_brute_attack(arena, 4000);
        (drawn, arena.count_hits(brute, "riposte"))
    });
    assert_eq!((baseline, open), ((false, 0), (true, 4)));
}

#[test]
fn formal_complaint_consumes_stacks_for_20_percent_damage_each() {
    let with_stacks = |stacks| {
        let mut arena = Arena::new("hoplite").with_node("formal_complaint", 1);
        let dummy = arena.spawn_enemy("dummy", offset_east(3.0));
        (0..stacks).for_each(|_| arena.apply_status(arena.get_hero_id(), "aggrieved", 1.0, 5000));
        arena.cast_skill("formal_complaint", offset_east(3.0));
        assert!(!arena.has_status(arena.get_hero_id(), "aggrieved"));
        arena.get_skill_damage(dummy, "formal_complaint")[0]
    };
    assert_close(with_stacks(10) / with_stacks(0), 3.0);
}

#[test]
fn scar_tissue_adds_armor_and_regeneration_at_low_life() {
    let (baseline, scarred) = compare_node("scar_tissue", 5, |arena| {
        arena.lower_hero_life();
        run_brute_attack(arena, 1000);
        (arena.get_stat(arena.get_hero_id(), Stat::Armour), arena.get_life_fraction())
    });
    assert_close(scarred.0 / baseline.0, 2.0);
    assert_within(scarred.1 - baseline.1, 0.015, 0.001);
}

#[test]
fn whistleblower_stuns_and_exposes_a_crowd_and_heals_for_each() {
    let (baseline, blown) = compare_node("whistleblower", 1, |arena| {
        arena.lower_hero_life();
        let dummies = [offset_east(4.0), offset_east(-4.0)].map(|position| arena.spawn_enemy("dummy", position));
        arena.try_cast("whistleblower", offset_east(1.0), 0);
        let marked = dummies.map(|dummy| arena.has_status(dummy, "stunned") && arena.has_status(dummy, "exposed"));
        (marked, arena.count_events(|event| matches!(event, Event::Healed { .. })))
    });
    assert_eq!((baseline, blown), (([false; 2], 0), ([true; 2], 2)));
}

#[test]
fn too_big_to_fail_adds_shock_to_each_strike_for_twelve_seconds() {
    let shocks = compare_node("too_big_to_fail", 1, |arena| {
        let dummy = arena.spawn_enemy("dummy", offset_east(5.0));
        arena.try_cast("too_big_to_fail", offset_east(1.0), 0);
        arena.cast_skill_times(3, "strike", offset_east(5.0));
        arena.wait_millis(12_000);
        arena.cast_skill_times(3, "strike", offset_east(5.0));
        arena.count_hits(dummy, "market_shock")
    });
    assert_eq!(shocks, (0, 3));
}
