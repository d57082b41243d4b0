//! Unique item tests: each compares a fight with the unique and with its base item.

use super::{create_arena_with_gear, create_plain_gear};
use crate::rules::arena::{
    Arena, assert_close, assert_each_has_a_test, assert_within, get_builtin_content, get_skill_id, get_test_content,
    offset_east,
};
use crate::support::HOST;
use glam::Vec2;
use glam::vec2;
use tithefall::content::{Item, StatModifier, Ticks};
use tithefall::sim::{Actor, Command, Event, PlayerInput, Potion};

/// Returns the result of `fight` as `[with the base item, with the unique]`.
fn compare_with_base<T>(class: &str, unique: &str, fight: impl Fn(&mut Arena) -> T) -> [T; 2] {
    let base = get_test_content().items.get_name(get_test_content().items.get_by_name(unique).unwrap().base.unwrap());
    [base, unique].map(|item| fight(&mut create_arena_with_gear(class, create_plain_gear(get_test_content(), item))))
}

/// Counts hits of `skill` on a dummy at `observed` while the hero slashes an adjacent dummy `slashes` times.
fn count_extra_hits(unique: &str, slashes: usize, skill: &str, observed: Vec2) -> [usize; 2] {
    compare_with_base("stalker", unique, |arena| {
        let [_, observed] = [offset_east(1.5), observed].map(|position| arena.spawn_enemy("dummy", position));
        arena.cast_skill_times(slashes, "slash", offset_east(1.5));
        arena.get_skill_damage(observed, skill).len()
    })
}

/// Counts the other enemies that have `status` after the only enemy that was hit dies.
fn count_status_spread(unique: &str, status: &str) -> [usize; 2] {
    compare_with_base("stalker", unique, |arena| {
        let others = [-1.0, -0.5, 0.5, 1.0].map(|y| arena.spawn_enemy("dummy", vec2(4.0, y)));
        arena.spawn_and_kill("dummy", &[]);
        assert!(others.iter().all(|&other| arena.get_skill_damage(other, "slash").is_empty()));
        let victim = arena.spawn_enemy("dummy", offset_east(1.5));
        arena.cast_skill("slash", offset_east(1.5));
        arena.get_actor_mut(victim).life = 0.5;
        others.iter().for_each(|&other| arena.get_actor_mut(other).statuses.clear());
        arena.cast_skill("slash", offset_east(1.5));
        others.iter().filter(|&&other| arena.find_status(other, status).is_some()).count()
    })
}

fn hero_has_status(arena: &Arena, status: &str) -> bool {
    arena.find_status(arena.get_hero_id(), status).is_some()
}

#[test]
fn every_unique_has_a_test_and_changes_a_rule() {
    let content = get_builtin_content();
    let uniques: Vec<_> = content.items.iter().filter(|(_, item)| item.base.is_some()).collect();
    let names: Vec<_> = uniques.iter().map(|&(id, _)| content.items.get_name(id).to_owned()).collect();
    assert_each_has_a_test(include_str!("uniques.rs"), &names);
    for (_, Item { name, power, .. }) in uniques {
        let changes_rule = |change: &StatModifier| change.when.is_some() || change.more <= -1.0;
        assert!(
            !power.triggered_effects.is_empty() || !power.flags.is_empty() || power.stats.iter().any(changes_rule),
            "{name}"
        );
    }
}

#[test]
fn arm_grafter_strikes_again_on_every_fourth_hit() {
    let [control, grafted] = compare_with_base("stalker", "arm_grafter", |arena| {
        let dummy = arena.spawn_enemy("dummy", offset_east(1.5));
        arena.cast_skill_times(4, "slash", offset_east(1.5));
        (arena.get_skill_damage(dummy, "spare_arm").len(), arena.get_tooltip_damage("cleave").0)
    });
    assert_eq!((control.0, grafted.0), (0, 1));
    assert_close(grafted.1 / control.1, 1.08);
}

#[test]
fn teleporter_key_deals_damage_at_blink_destination_and_kill_resets_cooldown() {
    let outcome = compare_with_base("stalker", "teleporter_key", |arena| {
        let [start, end] = [offset_east(-1.0), offset_east(7.0)].map(|position| arena.spawn_enemy("dummy", position));
        arena.spawn_enemy("frail", vec2(6.0, 1.5));
        arena.cast_skill("blink", offset_east(6.0));
        let is_ready = arena.state.world.hero_states[HOST].get_remaining_cooldown(get_skill_id("blink")) == Ticks::ZERO;
        ([start, end].map(|dummy| arena.get_skill_damage(dummy, "handling_fee").len()), is_ready)
    });
    assert_eq!(outcome, [([0, 0], false), ([0, 1], true)]);
}

#[test]
fn cultist_mask_summons_temporary_converts() {
    let outcome = compare_with_base("stalker", "cultist_mask", |arena| {
        (0..25).for_each(|_| arena.spawn_and_kill("frail", &[]));
        let raised = arena.get_minions("conversion").len();
        arena.wait_millis(16_000);
        ((1..=4).contains(&raised), arena.get_minions("conversion").len())
    });
    assert_eq!(outcome, [(false, 0), (true, 0)]);
}

#[test]
fn ledger_of_sins_stacks_a_status_that_spreads_on_death() {
    assert_eq!(count_status_spread("ledger_of_sins", "indebted"), [0, 2]);
    let [control, ledger] = compare_with_base("stalker", "ledger_of_sins", |arena| {
        let dummy = arena.spawn_enemy("dummy", offset_east(1.5));
        arena.cast_skill_times(8, "slash", offset_east(1.5));
        arena.get_skill_damage(dummy, "slash")
    });
    assert_close(ledger[0] / control[0], 1.0);
    assert_close(ledger[7] / control[7], 1.15);
}

#[test]
fn butchers_cleaver_applies_bleed_and_executes_non_bosses() {
    let outcome = compare_with_base("stalker", "butchers_cleaver", |arena| {
        let enemies = [("dummy", 0.14), ("dummy", 0.16), ("idle_boss", 0.01)].map(|(enemy_name, fraction)| {
            let enemy = arena.spawn_enemy(enemy_name, offset_east(1.5));
            arena.get_actor_mut(enemy).life *= fraction;
            enemy
        });
        arena.cast_skill("cleave", offset_east(1.5));
        (
            enemies.map(|enemy| arena.state.world.actors.find(enemy).is_some()),
            arena.find_status(enemies[1], "bleed").is_some(),
        )
    });
    assert_eq!(outcome, [([true; 3], false), ([false, true, true], true)]);
}

#[test]
fn sacred_algorithm_doubles_the_spells_after_every_tenth_skill() {
    let outcome = compare_with_base("technomancer", "sacred_algorithm", |arena| {
        let dummy = arena.spawn_enemy("dummy", offset_east(2.0));
        [10, 2].map(|casts| {
            arena.log.clear();
            arena.cast_skill_times(casts, "spark", offset_east(2.0));
            arena.get_skill_damage(dummy, "spark").len()
        })
    });
    assert_eq!(outcome, [[10, 2], [10, 4]]);
}

#[test]
fn comptroller_key_rewards_the_death_of_an_elite_only() {
    let outcome = compare_with_base("stalker", "comptroller_key", |arena| {
        [&[][..], &["armored"]].map(|modifiers| {
            arena.spawn_and_kill("frail", modifiers);
            hero_has_status(arena, "hasted") && hero_has_status(arena, "frenzied")
        })
    });
    assert_eq!(outcome, [[false, false], [false, true]]);
}

#[test]
fn core_virus_spreads_when_its_host_dies() {
    assert_eq!(count_status_spread("core_virus", "compromised"), [0, 3]);
}

#[test]
fn hymnal_core_stuns_nearby_enemies_every_five_seconds() {
    let outcome = compare_with_base("stalker", "hymnal_core", |arena| {
        let [near, far] = [3.0, 8.0].map(|distance| arena.spawn_enemy("dummy", offset_east(distance)));
        arena.wait_millis(1400);
        let is_stunned = arena.find_status(near, "stunned").is_some();
        arena.wait_millis(8000);
        (is_stunned, [near, far].map(|dummy| arena.get_skill_damage(dummy, "hold_music").len()))
    });
    assert_eq!(outcome, [(false, [0, 0]), (true, [2, 0])]);
}

#[test]
fn engine_heart_spends_life_for_extra_damage_and_is_never_lethal() {
    let [control, heart] = compare_with_base("stalker", "engine_heart", |arena| {
        let dummy = arena.spawn_enemy("dummy", offset_east(1.5));
        arena.state.world.hero_states[HOST].mana = 0.0;
        let before = arena.get_hero_life();
        arena.run_tick(arena.get_skill_input("cleave", offset_east(1.5)));
        let paid = before - arena.get_hero_life();
        arena.hold_input(PlayerInput { slots: 0, ..arena.get_skill_input("cleave", offset_east(1.5)) }, 500);
        let hit = arena.get_skill_damage(dummy, "cleave").first().map(|hit| hit / arena.get_tooltip_damage("cleave").1);
        arena.set_life_fraction(0.03);
        arena.hold_skill("cyclone", offset_east(1.5), 5000);
        assert!(arena.state.players[HOST].death.is_none());
        (paid, hit)
    });
    assert_eq!(control, (0.0, None));
    assert_within(heart.0, 10.5, 0.3);
    assert!((1.3 * 30.0 / 44.0..=1.3).contains(&heart.1.unwrap()));
    let hits = [0.2, 1.0].map(|fraction| {
        let mut arena = create_arena_with_gear("stalker", create_plain_gear(get_test_content(), "engine_heart"));
        let dummy = arena.spawn_enemy("dummy", offset_east(1.5));
        arena.state.world.hero_states[HOST].mana *= fraction;
        arena.hold_skill("slash", offset_east(1.5), 200);
        arena.get_skill_damage(dummy, "slash")[0]
    });
    assert_close(hits[0] / hits[1], 1.3);
}

#[test]
fn letter_opener_makes_each_first_hit_critical() {
    let [control, opener] = compare_with_base("stalker", "letter_opener", |arena| {
        let dummies: Vec<_> = (0..60).map(|_| arena.spawn_enemy("dummy", offset_east(1.5))).collect();
        let mut crits = |life: f32| {
            dummies.iter().for_each(|&dummy| arena.get_actor_mut(dummy).life *= life);
            arena.log.clear();
            arena.cast_skill("cleave", offset_east(1.5));
            arena.count_events(|event| matches!(event, Event::Hit(hit) if hit.critical))
        };
        [crits(1.0), crits(0.9)]
    });
    assert!(control[0] < 20 && opener[0] == 60 && opener[1] < 20, "{control:?} {opener:?}");
}

#[test]
fn dead_mans_shoes_apply_haste_and_summon_a_successor() {
    let outcome = compare_with_base("stalker", "dead_mans_shoes", |arena| {
        (0..40).any(|_| {
            arena.spawn_and_kill("frail", &[]);
            hero_has_status(arena, "hasted") && arena.get_minions("successor").len() == 1
        })
    });
    assert_eq!(outcome, [false, true]);
}

#[test]
fn power_point_chains_to_enemies_out_of_range() {
    let [control, chained] = count_extra_hits("power_point", 40, "next_slide", offset_east(5.0));
    assert!(control == 0 && (4..=14).contains(&chained), "{chained}");
}

#[test]
fn skin_in_the_game_replaces_shield_with_life_leech() {
    let [control, skin] = compare_with_base("stalker", "skin_in_the_game", |arena| {
        let dummy = arena.spawn_enemy("dummy", offset_east(1.5));
        arena.set_life_fraction(0.5);
        let before = arena.get_hero_life();
        arena.cast_skill_times(10, "cleave", offset_east(1.5));
        let regained = arena.get_actor(arena.get_hero_id()).max_life * 0.004 * arena.state.world.now.as_seconds();
        let dealt: f32 = arena.get_hit_events(dummy).map(|(_, hit)| hit.amount).sum();
        (arena.state.world.hero_states[HOST].shield, (arena.get_hero_life() - before - regained) / dealt)
    });
    assert_eq!((control.0, skin.0), (150.0, 0.0));
    assert_within(skin.1 - control.1, 0.03, 0.002);
}

#[test]
fn worlds_best_boss_shares_a_potion_with_the_minions() {
    let outcome = compare_with_base("hordemonger", "worlds_best_boss", |arena| {
        arena.cast_skill("summon_skeleton", offset_east(2.0));
        let skeleton = arena.get_minions("summon_skeleton")[0].actor_id;
        arena.get_actor_mut(skeleton).life *= 0.5;
        arena.state.apply_command(get_test_content(), HOST, &Command::Drink(Potion::Mana)).unwrap();
        arena.wait_millis(100);
        let Actor { life, max_life, .. } = arena.get_actor(skeleton);
        ((life / max_life * 100.0).round(), arena.find_status(skeleton, "frenzied").is_some())
    });
    assert_eq!(outcome, [(50.0, false), (75.0, true)]);
}

#[test]
fn red_stapler_entangles_and_always_crits_entangled_enemies() {
    let [control, stapler] = compare_with_base("stalker", "red_stapler", |arena| {
        let dummy = arena.spawn_enemy("dummy", offset_east(1.5));
        let pins = (0..30).any(|_| {
            arena.cast_skill("slash", offset_east(1.5));
            arena.find_status(dummy, "entangled").is_some()
        });
        arena.apply_status(dummy, "entangled", 1.0, 60_000);
        arena.log.clear();
        arena.cast_skill_times(10, "slash", offset_east(1.5));
        (pins, arena.get_hit_events(dummy).all(|(_, hit)| hit.critical))
    });
    assert_eq!((control, stapler), ((false, false), (true, true)));
}

#[test]
fn power_tie_adds_damage_and_knockback_below_half_life() {
    let [control, tie] = compare_with_base("stalker", "power_tie", |arena| {
        let dummy = arena.spawn_enemy("dummy", offset_east(1.5));
        [1.0, 0.4].map(|life| {
            arena.set_life_fraction(life);
            arena.log.clear();
            arena.cast_skill("slash", offset_east(1.5));
            arena.wait_millis(1000);
            (arena.get_skill_damage(dummy, "slash")[0], arena.get_skill_damage(dummy, "personal_space").len())
        })
    });
    assert_eq!([control, tie].map(|fight| fight.map(|(_, knockbacks)| knockbacks)), [[0, 0], [0, 1]]);
    assert_close(tie[0].0 / control[0].0, 1.0);
    assert_close(tie[1].0 / control[1].0, 1.35);
}

#[test]
fn the_bottom_line_hits_enemies_in_line_behind_target() {
    assert_eq!(count_extra_hits("the_bottom_line", 1, "underline", offset_east(7.0)), [0, 1]);
    assert_eq!(count_extra_hits("the_bottom_line", 1, "underline", vec2(7.0, 2.0)), [0, 0]);
}

#[test]
fn glass_ceiling_freezes_when_the_shield_breaks() {
    let outcome = compare_with_base("stalker", "glass_ceiling", |arena| {
        let brute = arena.spawn_enemy("brute", offset_east(1.0));
        while arena.state.world.hero_states[HOST].shield > 0.0 {
            assert!(arena.find_status(brute, "frozen").is_none());
            arena.run_tick(PlayerInput::default());
        }
        arena.wait_millis(400);
        arena.find_status(brute, "frozen").is_some()
    });
    assert_eq!(outcome, [false, true]);
}

#[test]
fn golden_parachute_prevents_one_death() {
    let outcome = compare_with_base("stalker", "golden_parachute", |arena| {
        arena.apply_status(arena.get_hero_id(), "ignited", 1e6, 10_000);
        [2000, 2000].map(|millis| {
            arena.wait_millis(millis);
            arena.state.players[HOST].death.is_some()
        })
    });
    assert_eq!(outcome, [[true, true], [false, true]]);
}

#[test]
fn wedded_to_the_job_reduces_cooldowns_on_kill_and_stops_regeneration() {
    let [control, wedded] = compare_with_base("hordemonger", "wedded_to_the_job", |arena| {
        arena.cast_skill("summon_spiders", offset_east(-3.0));
        arena.set_life_fraction(0.5);
        for _ in 0..5 {
            let frail = arena.spawn_enemy("frail", offset_east(25.0));
            arena.apply_status(frail, "ignited", 5.0, 1000);
        }
        arena.wait_millis(1000);
        (
            arena.state.world.hero_states[HOST].get_remaining_cooldown(get_skill_id("summon_spiders")).as_seconds(),
            arena.get_hero_life(),
        )
    });
    assert_close(control.0 - wedded.0, 2.0);
    assert!(control.1 > 375.0 && wedded.1 == 375.0);
}

#[test]
fn burnout_boots_leave_damage_trail_and_debuff_when_stationary() {
    let outcome = compare_with_base("stalker", "burnout_boots", |arena| {
        let dummy = arena.spawn_enemy("dummy", vec2(5.0, 0.8));
        arena.hold_input(PlayerInput { move_direction: Vec2::X, ..PlayerInput::default() }, 2500);
        let on_the_move = hero_has_status(arena, "burnt_out");
        arena.wait_millis(1500);
        (!arena.get_skill_damage(dummy, "scorched_earth").is_empty(), on_the_move, hero_has_status(arena, "burnt_out"))
    });
    assert_eq!(outcome, [(false, false, false), (true, false, true)]);
}

#[test]
fn invisible_hand_pulls_enemies_together() {
    let [control, hand] = compare_with_base("stalker", "invisible_hand", |arena| {
        let [_, loose] = [("dummy", 1.5), ("loose_dummy", 4.5)]
            .map(|(enemy, distance)| arena.spawn_enemy(enemy, offset_east(distance)));
        for _ in 0..30 {
            if arena.get_position(loose).x > 4.0 {
                arena.cast_skill("slash", offset_east(1.5));
            }
        }
        arena.get_position(loose).x
    });
    assert!(control > 4.4 && hand < 3.5, "{control} {hand}");
}

#[test]
fn severance_package_makes_killed_enemies_explode() {
    let outcome = compare_with_base("stalker", "severance_package", |arena| {
        [3.2, 4.9].into_iter().for_each(|distance| _ = arena.spawn_enemy("frail", offset_east(distance)));
        let last = arena.spawn_enemy("dummy", offset_east(6.6));
        arena.spawn_and_kill("frail", &[]);
        (arena.state.play_stats.kills, arena.get_skill_damage(last, "final_settlement").len())
    });
    assert_eq!(outcome, [(1, 0), (3, 1)]);
}

#[test]
fn brain_drain_takes_fraction_of_damage_from_mana() {
    let [control, drain] = compare_with_base("stalker", "brain_drain", |arena| {
        arena.apply_status(arena.get_hero_id(), "ignited", 100.0, 500);
        arena.wait_millis(480);
        arena.state.world.hero_states[HOST].shield = 0.0;
        let before = (arena.get_hero_life(), arena.state.world.hero_states[HOST].mana);
        while arena.get_indirect_damage(arena.get_hero_id()).is_empty() {
            arena.run_tick(PlayerInput::default());
        }
        [before.0 - arena.get_hero_life(), before.1 - arena.state.world.hero_states[HOST].mana]
    });
    // The tolerance allows for life and shield regeneration.
    assert_within(control[0], 100.0, 1.5);
    assert_within(drain[0], 70.0, 1.5);
    assert_eq!([control[1], drain[1].round()], [0.0, 30.0]);
}

#[test]
fn human_resources_explodes_dead_minion_and_heals_hero() {
    let outcome = compare_with_base("hordemonger", "human_resources", |arena| {
        let dummy = arena.spawn_enemy("dummy", offset_east(3.0));
        arena.cast_skill("summon_skeleton", offset_east(2.0));
        arena.wait_millis(1500);
        arena.set_life_fraction(0.5);
        arena.apply_status(arena.get_minions("summon_skeleton")[0].actor_id, "ignited", 1e4, 1000);
        arena.wait_millis(600);
        (
            arena.get_skill_damage(dummy, "attrition").len(),
            arena.count_events(|event| matches!(event, Event::Healed { .. })),
        )
    });
    assert_eq!(outcome, [(0, 0), (1, 1)]);
}
