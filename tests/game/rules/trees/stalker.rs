//! Stalker skill trees: Severance, Churn and Offshore.

use super::{compare_node, count_hits_at, measure_damage_ratio};
use crate::rules::arena::{Arena, assert_close, assert_within, get_skill_id, get_test_content, offset_east};
use crate::support::HOST;
use glam::vec2;
use tithefall::content::{DamageType, Stat, Ticks};
use tithefall::sim::{ActorId, PlayerInput};

fn count_critical_hits(arena: &Arena, actor_id: ActorId) -> usize {
    arena.get_hit_events(actor_id).filter(|(_, hit)| hit.critical).count()
}

#[test]
fn cleave_gains_10_percent_per_rank_and_synergy_bonus() {
    assert_close(measure_damage_ratio("cleave", 4, "cleave", |_, _| {}), 1.4);
    let baseline = Arena::new("stalker");
    assert_close(
        baseline.clone().with_node("burn_rate", 5).get_tooltip_damage("cleave").0
            / baseline.get_tooltip_damage("cleave").0,
        1.1,
    );
}

#[test]
fn burn_rate_ignites_enemies() {
    let burns = compare_node("burn_rate", 5, |arena| {
        let dummy = arena.spawn_enemy("dummy", offset_east(2.0));
        arena.cast_skill_times(5, "cleave", offset_east(2.0));
        arena.get_hit_events(dummy).any(|(_, hit)| hit.kind == DamageType::Fire)
    });
    assert_eq!(burns, (false, true));
}

#[test]
fn firing_line_burns_along_its_whole_row_however_near_it_is_aimed() {
    let [near, far, aside] =
        count_hits_at("firing_line", "firing_line", [offset_east(1.4), offset_east(7.0), vec2(4.0, 3.0)], 4000);
    assert!(near >= 6 && far >= 6 && aside == 0, "{near} {far}");
}

#[test]
fn overtime_increases_attack_speed_per_kill() {
    let (baseline, working) = compare_node("overtime", 5, |arena| {
        arena.spawn_one_life_dummy(vec2(2.0, 0.5));
        arena.spawn_one_life_dummy(vec2(2.0, -0.5));
        arena.cast_skill("cleave", offset_east(2.0));
        arena
            .state
            .world
            .compute_stat_total(get_test_content(), arena.get_actor(arena.get_hero_id()), Stat::AttackSpeed, None)
            .apply_to(1.0)
    });
    assert!((0.119..0.241).contains(&(working - baseline)), "{baseline} {working}");
}

#[test]
fn final_notice_adds_damage_against_low_life_and_kill_resets_cooldown() {
    assert_eq!(count_hits_at("final_notice", "final_notice", [offset_east(6.0)], 0), [1]);
    let served = |life: f32| {
        let mut arena = Arena::new("stalker").with_node("final_notice", 1);
        let dummy = arena.spawn_enemy("dummy", offset_east(5.0));
        arena.get_actor_mut(dummy).life = life;
        arena.cast_skill("final_notice", offset_east(5.0));
        (
            arena.get_skill_damage(dummy, "final_notice")[0],
            arena.state.world.hero_states[HOST].get_remaining_cooldown(get_skill_id("final_notice")) == Ticks::ZERO,
        )
    };
    let [whole, wounded, dying] = [1e6, 4e5, 1.0].map(served);
    assert_close(wounded.0 / whole.0, 1.6);
    assert_eq!([whole.1, wounded.1, dying.1], [false, false, true]);
}

#[test]
fn redundancy_executes_low_life_non_bosses() {
    let survives = |enemy, fraction: f32| {
        compare_node("redundancy", 5, |arena| {
            let victim = arena.spawn_enemy(enemy, offset_east(2.0));
            arena.get_actor_mut(victim).life *= fraction;
            arena.try_cast("slash", offset_east(2.0), 500);
            arena.is_alive(victim)
        })
    };
    assert_eq!([survives("dummy", 0.29), survives("dummy", 0.32)], [(true, false), (true, true)]);
    assert_eq!(survives("idle_boss", 0.1), (true, true));
}

#[test]
fn mass_layoff_hits_every_enemy_in_range_including_moving_ones() {
    let positions = [offset_east(7.0), offset_east(-7.0), vec2(0.0, 5.0), offset_east(12.0)];
    assert_eq!(
        count_hits_at("mass_layoff", "mass_layoff", positions, 2500).map(|hits| hits > 0),
        [true, true, true, false]
    );
    let mut arena = Arena::new("stalker").with_node("mass_layoff", 1);
    let hound = arena.spawn_enemy("debt_mite", offset_east(8.0));
    arena.try_cast("mass_layoff", offset_east(1.0), 700);
    assert!(!arena.is_alive(hound));
}

#[test]
fn cyclone_gains_10_percent_per_rank() {
    assert_close(measure_damage_ratio("cyclone", 2, "cyclone", |_, _| {}), 1.2);
}

#[test]
fn rolling_contract_reduces_damage_taken_only_during_cyclone() {
    let taken = |spinning: bool| {
        let (baseline, rolling) = compare_node("rolling_contract", 5, |arena| {
            arena.spawn_enemy("brute", offset_east(1.0));
            arena.hold_input(
                if spinning { arena.get_skill_input("cyclone", offset_east(1.0)) } else { PlayerInput::default() },
                1000,
            );
            arena.get_skill_damage(arena.get_hero_id(), "brute:melee")[0]
        });
        rolling / baseline
    };
    assert_close(taken(true), 0.8);
    assert_close(taken(false), 1.0);
}

#[test]
fn outsource_stops_and_deals_repeated_damage_at_aim_position() {
    let [aimed, passed, beyond] =
        count_hits_at("outsource", "outsource", [offset_east(5.0), offset_east(2.0), offset_east(7.0)], 5000);
    assert!(aimed >= 10 && (2..5).contains(&passed) && beyond == 0, "{aimed} {passed}");
}

#[test]
fn expense_account_restores_mana_on_cyclone_hits() {
    let (baseline, expensed) = compare_node("expense_account", 5, |arena| {
        arena.spawn_enemy("dummy", offset_east(1.5));
        arena.hold_skill("cyclone", offset_east(1.0), 5000);
        arena.state.world.hero_states[HOST].mana
    });
    assert_within(expensed - baseline, 20.0 * 0.0175 * 200.0, 8.0);
}

#[test]
fn shredder_increases_enemy_damage_taken() {
    let taken = compare_node("shredder", 5, |arena| {
        let dummy = arena.spawn_enemy("dummy", offset_east(1.5));
        arena.hold_skill("cyclone", offset_east(1.0), 3000);
        arena
            .state
            .world
            .compute_stat_total(get_test_content(), arena.get_actor(dummy), Stat::DamageTaken, None)
            .apply_to(100.0)
            .round()
    });
    assert_eq!(taken, (100.0, 125.0));
}

#[test]
fn spin_off_sends_three_cyclones_out_in_a_fan() {
    let positions = [offset_east(5.0), vec2(4.5, 2.4), vec2(4.5, -2.4), offset_east(-4.0)];
    assert_eq!(count_hits_at("spin_off", "spin_off", positions, 5000).map(|hits| hits >= 4), [true, true, true, false]);
}

#[test]
fn revolving_door_pulls_damages_then_knocks_back_enemies() {
    let (baseline, revolved) = compare_node("revolving_door", 1, |arena| {
        let dummy = arena.spawn_enemy("loose_dummy", offset_east(6.0));
        arena.try_cast("revolving_door", offset_east(1.0), 5000);
        let drawn = arena.get_position(dummy).length() < 3.0;
        arena.wait_millis(4000);
        (drawn, arena.count_hits(dummy, "door_wing") > 20, arena.count_hits(dummy, "way_out"))
    });
    assert_eq!((baseline, revolved), ((false, false, 0), (true, true, 1)));
}

#[test]
fn fast_track_dashes_through_enemies() {
    let (baseline, dashed) = compare_node("fast_track", 1, |arena| {
        let dummies = [vec2(2.0, 0.8), vec2(4.0, -0.8)].map(|position| arena.spawn_enemy("loose_dummy", position));
        arena.try_cast("fast_track", offset_east(4.0), 0);
        (dummies.map(|dummy| arena.count_hits(dummy, "fast_track")), arena.get_position(arena.get_hero_id()).x > 5.0)
    });
    assert_eq!((baseline, dashed), (([0, 0], false), ([1, 1], true)));
}

#[test]
fn insider_knowledge_adds_most_critical_chance_against_full_life() {
    let fraction = |life: f32| {
        compare_node("insider_knowledge", 5, |arena| {
            let dummy = arena.spawn_enemy("dummy", offset_east(2.0));
            arena.get_actor_mut(dummy).life *= life;
            arena.cast_skill_times(400, "slash", offset_east(2.0));
            count_critical_hits(arena, dummy) as f32 / 400.0
        })
    };
    let ((baseline, unhurt), (_, hurt)) = (fraction(1.0), fraction(0.5));
    assert_within(hurt - baseline, 0.15, 0.06);
    assert_within(unhurt - baseline, 0.75, 0.06);
}

#[test]
fn off_the_books_avoids_hits_then_grants_critical_hits() {
    let (baseline, hidden) = compare_node("off_the_books", 1, |arena| {
        let brute = arena.spawn_enemy("brute", offset_east(1.0));
        arena.try_cast("off_the_books", offset_east(1.0), 1000);
        let hit_count = arena.get_hit_events(arena.get_hero_id()).count();
        arena.cast_skill_times(7, "slash", offset_east(1.0));
        (hit_count, count_critical_hits(arena, brute) >= 3)
    });
    assert_eq!((baseline, hidden), ((1, false), (0, true)));
}

#[test]
fn exit_strategy_leaves_knives_where_a_blink_began() {
    let knifed = compare_node("exit_strategy", 1, |arena| {
        let dummies = [vec2(-2.0, 0.0), offset_east(10.0)].map(|position| arena.spawn_enemy("dummy", position));
        arena.cast_skill("blink", offset_east(6.0));
        arena.wait_millis(600);
        dummies.map(|dummy| arena.count_hits(dummy, "parting_gift") > 0)
    });
    assert_eq!(knifed, ([false, false], [true, false]));
}

#[test]
fn double_entry_repeats_each_critical_hit_once_without_recursion() {
    let entries = compare_node("double_entry", 5, |arena| {
        let dummy = arena.spawn_enemy("dummy", offset_east(2.0));
        arena.apply_status(arena.get_hero_id(), "undeclared", 2.0, 60_000);
        arena.cast_skill_times(6, "slash", offset_east(2.0));
        arena.wait_millis(3000);
        arena.count_hits(dummy, "second_entry")
    });
    assert_eq!(entries, (0, 6));
}

#[test]
fn shell_company_fights_for_the_hero_for_fourteen_seconds() {
    let (baseline, company) = compare_node("shell_company", 1, |arena| {
        let dummy = arena.spawn_enemy("dummy", offset_east(5.0));
        arena.try_cast("shell_company", offset_east(3.0), 13_000);
        let shells = arena.get_minions("shell_company").len();
        arena.wait_millis(2000);
        (shells, arena.count_hits(dummy, "shell_cleave") > 20, arena.get_minions("shell_company").len())
    });
    assert_eq!((baseline, company), ((0, false, 0), (5, true, 0)));
}
