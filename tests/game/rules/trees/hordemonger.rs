//! Hordemonger skill trees: Human Resources, Networking and Liabilities.

use super::{compare_node, count_hits_at, measure_damage_ratio};
use crate::rules::arena::{Arena, assert_close, assert_within, offset_east};
use crate::support::HOST;
use glam::vec2;
use tithefall::content::Stat;
use tithefall::sim::{CommandError, Event};

#[test]
fn summon_skeleton_gains_10_percent_per_rank() {
    assert_close(measure_damage_ratio("summon_skeleton", 4, "summon_skeleton", |_, _| {}), 1.4);
}

#[test]
fn onboarding_temporarily_increases_new_minion_attack_speed() {
    let (baseline, keen) = compare_node("onboarding", 5, |arena| {
        let dummy = arena.spawn_enemy("dummy", offset_east(3.0));
        arena.try_cast("summon_spiders", offset_east(2.0), 5500);
        // Between indices 6 and 54, each of the twelve spiders attacks four times.
        let bites: Vec<_> =
            arena.get_hit_events(dummy).filter(|(_, hit)| hit.skill.is_some()).map(|(tick, _)| tick).collect();
        arena.wait_millis(3000);
        (arena.has_status(arena.get_minions("summon_spiders")[0].actor_id, "keen"), (bites[54] - bites[6]).as_seconds())
    });
    assert!(!keen.0 && keen.1 < baseline.1 * 0.92, "{baseline:?} {keen:?}");
}

#[test]
fn all_hands_immobilizes_enemies() {
    let (baseline, held) = compare_node("all_hands", 1, |arena| {
        let walker = arena.spawn_enemy("walker", offset_east(7.5));
        arena.try_cast("all_hands", offset_east(7.0), 2500);
        arena.get_position(walker).x
    });
    assert!(baseline < 3.0 && held > 6.8, "{baseline} {held}");
}

#[test]
fn back_channel_summons_ranged_archers() {
    let archers = compare_node("back_channel", 1, |arena| {
        let dummy = arena.spawn_enemy("dummy", offset_east(7.0));
        arena.try_cast("back_channel", offset_east(0.5), 5000);
        let afar = arena
            .get_minions("back_channel")
            .iter()
            .filter(|archer| archer.range_to(arena.get_actor(dummy)) > 4.0)
            .count();
        (afar, arena.count_hits(dummy, "archer_shot") >= 6)
    });
    assert_eq!(archers, ((0, false), (2, true)));
}

#[test]
fn downsize_detonates_three_skeletons_and_costs_nothing_without_any() {
    let spent = compare_node("downsize", 1, |arena| {
        let dummy = arena.spawn_enemy("dummy", offset_east(4.0));
        arena.cast_skill_times(5, "summon_skeleton", offset_east(3.0));
        arena.wait_millis(1500);
        let before = arena.get_minions("summon_skeleton").len();
        arena.try_cast("downsize", offset_east(4.0), 0);
        (before - arena.get_minions("summon_skeleton").len(), arena.count_hits(dummy, "severance_package"))
    });
    assert_eq!(spent, ((0, 0), (3, 3)));
    let mut alone = Arena::new("hordemonger").with_node("downsize", 1);
    alone.cast_skill("downsize", offset_east(4.0));
    assert_eq!(
        (
            alone.state.world.hero_states[HOST].mana,
            alone.count_events(|event| *event == Event::CommandRejected(CommandError::NoTarget))
        ),
        (250.0, 1)
    );
}

#[test]
fn backfill_summons_skeletons_on_kill() {
    let (baseline, filled) = compare_node("backfill", 5, |arena| {
        for _ in 0..20 {
            arena.spawn_one_life_dummy(offset_east(3.0));
            arena.try_cast("grave_bolt", offset_east(3.0), 0);
        }
        arena.get_minions("summon_skeleton").len()
    });
    assert!(baseline == 0 && filled >= 8, "{filled}");
}

#[test]
fn chairman_uses_both_attacks_and_buffs_minions() {
    let meeting = compare_node("chairman", 1, |arena| {
        let dummy = arena.spawn_enemy("dummy", offset_east(6.0));
        arena.try_cast("chairman", offset_east(1.0), 0);
        arena.try_cast("summon_skeleton", offset_east(3.0), 10_000);
        let is_keen = arena.has_status(arena.get_minions("summon_skeleton")[0].actor_id, "keen");
        (arena.count_hits(dummy, "call_to_order") >= 2, arena.count_hits(dummy, "table_motion") >= 3, is_keen)
    });
    assert_eq!(meeting, ((false, false, false), (true, true, true)));
}

#[test]
fn summon_spiders_gains_10_percent_per_rank() {
    assert_close(measure_damage_ratio("summon_spiders", 2, "summon_spiders", |_, _| {}), 1.2);
}

#[test]
fn toxic_culture_increases_minion_damage_against_poisoned() {
    let poison = |arena: &mut Arena, dummy| arena.apply_status(dummy, "poisoned", 1.0, 9000);
    assert_close(measure_damage_ratio("toxic_culture", 5, "summon_skeleton", poison), 1.15);
    assert_close(measure_damage_ratio("toxic_culture", 5, "summon_skeleton", |_, _| {}), 1.0);
}

#[test]
fn safety_net_slows_and_poisons_in_area() {
    let netted = compare_node("safety_net", 1, |arena| {
        let dummy = arena.spawn_enemy("dummy", offset_east(6.0));
        arena.try_cast("safety_net", offset_east(4.0), 4000);
        (arena.has_status(dummy, "slowed"), arena.has_status(dummy, "poisoned"))
    });
    assert_eq!(netted, ((false, false), (true, true)));
}

#[test]
fn captive_audience_makes_spiders_apply_cocooned() {
    let wrapped = compare_node("captive_audience", 5, |arena| {
        let dummy = arena.spawn_enemy("dummy", offset_east(3.0));
        arena.cast_skill("summon_spiders", offset_east(2.0));
        (0..20).any(|_| {
            arena.wait_millis(500);
            arena.has_status(dummy, "cocooned")
        })
    });
    assert_eq!(wrapped, (false, true));
}

#[test]
fn incubator_hatches_two_a_second_which_grow_with_its_rank() {
    let hatched = |points| {
        compare_node("incubator", points, |arena| {
            let dummy = arena.spawn_enemy("dummy", offset_east(5.0));
            arena.try_cast("incubator", offset_east(3.0), 4800);
            (
                arena.get_minions("start_ups").len(),
                arena.get_skill_damage(dummy, "spider_small:melee").first().copied().unwrap_or(0.0),
            )
        })
    };
    let ((baseline, first), (_, fifth)) = (hatched(1), hatched(5));
    assert_eq!((baseline.0, first.0), (0, 10));
    assert_close(fifth.1 / first.1, 1.4);
}

#[test]
fn referral_scheme_summons_spiders_when_poisoned_enemies_die() {
    let (baseline, referred) = compare_node("referral_scheme", 5, |arena| {
        for index in 0..8 {
            let victim = arena.spawn_one_life_dummy(vec2(4.0, index as f32));
            arena.apply_status(victim, "poisoned", 5.0, 3000);
        }
        arena.wait_millis(1500);
        arena.get_minions("referrals").len()
    });
    assert!(baseline == 0 && (8..=16).contains(&referred), "{referred}");
}

#[test]
fn going_viral_chains_beyond_its_radius_and_summons_spiders() {
    let spread = compare_node("going_viral", 1, |arena| {
        let line: Vec<_> = (3..12).map(|step| arena.spawn_one_life_dummy(offset_east(step as f32 * 2.0))).collect();
        arena.try_cast("going_viral", offset_east(1.0), 3000);
        (line.iter().filter(|&&victim| !arena.is_alive(victim)).count(), arena.get_minions("followers").len())
    });
    assert_eq!(spread, ((0, 0), (9, 27)));
}

#[test]
fn garnish_heals_hero_per_enemy_hit() {
    let drained = compare_node("garnish", 1, |arena| {
        arena.lower_hero_life();
        for tiles in [4.0, 6.0, 8.0, 10.0] {
            arena.spawn_enemy("dummy", offset_east(tiles));
        }
        arena.try_cast("garnish", offset_east(4.0), 0);
        arena.count_events(|event| matches!(event, Event::Healed { .. }))
    });
    assert_eq!(drained, (0, 3));
}

#[test]
fn bad_debt_stacks_per_hit_and_scales_with_rank() {
    let owed = |points| {
        compare_node("bad_debt", points, |arena| {
            let dummy = arena.spawn_enemy("dummy", offset_east(3.0));
            arena.cast_skill_times(8, "grave_bolt", offset_east(3.0));
            (
                arena.find_status(dummy, "in_debt").map_or(0, |debt| debt.stacks),
                arena.get_indirect_damage(dummy).pop().unwrap_or(0.0),
            )
        })
    };
    let ((baseline, first), (_, fourth)) = (owed(1), owed(4));
    assert_eq!((baseline.0, first.0), (0, 5));
    assert_close(fourth.1 / first.1, 4.0);
}

#[test]
fn toxic_assets_deal_repeated_area_damage() {
    let [under, away] = count_hits_at("toxic_assets", "toxic_assets", [offset_east(6.0), offset_east(-2.0)], 6000);
    assert!(under >= 8 && away == 0, "{under}");
}

#[test]
fn limited_liability_restores_shield_on_minion_death() {
    let (baseline, limited) = compare_node("limited_liability", 5, |arena| {
        arena.cast_skill("summon_spiders", offset_east(2.0));
        arena.spawn_enemy("executioner", offset_east(3.5));
        let max = arena.get_stat(arena.get_hero_id(), Stat::Shield);
        while arena.get_minions("summon_spiders").len() == 12 {
            arena.state.world.hero_states[HOST].shield = 0.0;
            arena.wait_millis(17);
        }
        (max, arena.state.world.hero_states[HOST].shield / max)
    });
    assert_close(limited.0 / baseline.0, 1.4);
    assert_close(limited.1 - baseline.1, 0.04);
}

#[test]
fn margin_call_hits_every_enemy_and_doubles_against_in_debt() {
    let positions = [offset_east(6.0), offset_east(-6.0), vec2(0.0, 3.0)];
    assert_eq!(count_hits_at("margin_call", "margin_call", positions, 1000).map(|hits| hits > 0), [true; 3]);
    let mut arena = Arena::new("hordemonger").with_node("margin_call", 1);
    let dummy = arena.spawn_enemy("dummy", offset_east(5.0));
    let indebt = |arena: &mut Arena| arena.apply_status(dummy, "in_debt", 1.0, 2000);
    assert_within(arena.measure_tooltip_ratio("margin_call", dummy, indebt), 2.0, 0.1);
}

#[test]
fn piggy_bank_disables_enemies_and_triggers_payout_on_death() {
    let banked = compare_node("piggy_bank", 1, |arena| {
        let (victim, neighbor) =
            (arena.spawn_enemy("dummy", offset_east(5.0)), arena.spawn_enemy("dummy", vec2(5.0, 1.0)));
        arena.try_cast("piggy_bank", offset_east(5.0), 300);
        arena.get_actor_mut(victim).life = 1.0;
        arena.try_cast("grave_bolt", offset_east(5.0), 600);
        (
            arena.has_status(neighbor, "piggy"),
            arena.count_hits(neighbor, "payout") > 0,
            arena.has_status(arena.get_hero_id(), "windfall"),
        )
    });
    assert_eq!(banked, ((false, false, false), (true, true, true)));
}
