//! Paste node tests: each compares a seeded fight with and without the node.

use super::arena::{
    Arena, assert_close, assert_each_has_a_test, assert_within, get_builtin_content, get_skill_id, get_test_content,
    offset_east,
};
use crate::support::HOST;
use glam::{Vec2, vec2};
use tithefall::content::{Class, Id};
use tithefall::sim::{Event, PlayerInput, spawn_enemy};

/// Returns the result of `fight` as `(without the node, with the node)`.
fn compare_node<T>(node: &str, fight: impl Fn(Arena) -> T) -> (T, T) {
    compare_node_in_level("field", node, fight)
}

fn compare_node_in_level<T>(level_name: &str, node: &str, fight: impl Fn(Arena) -> T) -> (T, T) {
    let owns = |&class: &Id<Class>| get_test_content().get_paste_nodes(class).iter().any(|other| other.id == node);
    let arena = Arena::in_level(
        get_test_content().classes.get_name(get_test_content().classes.ids().find(owns).unwrap()),
        level_name,
    );
    (fight(arena.clone()), fight(arena.with_hero(|hero| hero.paste_nodes.push(node.into()))))
}

/// Casts the skill `name` once. Returns the first hit of `counted_skill` on a dummy at each of `positions`, or 0.
fn measure_first_hits<const N: usize>(
    mut arena: Arena,
    name: &str,
    counted_skill: &str,
    positions: [Vec2; N],
) -> [f32; N] {
    let dummies = positions.map(|position| arena.spawn_enemy("dummy", position));
    arena.cast_skill(name, positions[0]);
    dummies.map(|dummy| arena.get_skill_damage(dummy, counted_skill).first().copied().unwrap_or(0.0))
}

#[test]
fn every_node_has_a_test() {
    let nodes = get_builtin_content().paste_trees.values().flat_map(|tree| &tree.nodes);
    assert_each_has_a_test(include_str!("paste_nodes.rs"), nodes.map(|node| &node.id));
}

#[test]
fn cleave_empower_adds_40_percent() {
    let ([baseline], [empowered]) =
        compare_node("cleave_empower", |arena| measure_first_hits(arena, "cleave", "cleave", [offset_east(2.0)]));
    assert_close(empowered / baseline, 1.4);
}

#[test]
fn cyclone_range_reaches_60_percent_further() {
    let hit = compare_node("cyclone_range", |arena| {
        measure_first_hits(arena, "cyclone", "cyclone", [offset_east(4.3), offset_east(-4.4)]).map(|hit| hit > 0.0)
    });
    assert_eq!(hit, ([false, false], [true, false]));
}

#[test]
fn cleave_reality_follows_five_hits_with_a_triple_wide_slowing_cleave() {
    let (baseline, reality) = compare_node("cleave_reality", |mut arena| {
        let [near, far] = [offset_east(2.0), vec2(3.0, 4.5)].map(|position| arena.spawn_enemy("dummy", position));
        arena.cast_skill_times(5, "cleave", offset_east(2.0));
        assert_eq!(arena.get_hit_events(far).count(), 0);
        arena.cast_skill("cleave", offset_east(2.0));
        let slow = arena
            .find_status(far, "slowed")
            .map(|slow| (slow.strength, (slow.end_tick - slow.start_tick).as_seconds()));
        assert_close(arena.get_tooltip_damage("cleave_reality").0, arena.get_tooltip_damage("cleave").0 * 3.0);
        (
            arena.get_skill_damage(near, "cleave_reality").len(),
            arena.get_skill_damage(far, "cleave_reality").len(),
            slow,
        )
    });
    assert_eq!((baseline, reality), ((0, 0, None), (1, 1, Some((0.7, 3.0)))));
}

#[test]
fn void_embrace_protects_and_heals_low_life_hero_once_in_two_minutes() {
    let (baseline, embraced) = compare_node("void_embrace", |mut arena| {
        arena.spawn_enemy("brute", offset_east(1.0));
        let mut protected_seconds = Vec::new();
        for second in 0..130 {
            let world = &mut arena.state.world;
            (world.actors[HOST].life, world.hero_states[HOST].shield) = (200.0, 0.0);
            arena.wait_millis(1000);
            if arena.get_actor(arena.get_hero_id()).life > 250.0 {
                protected_seconds.push(second);
            }
        }
        protected_seconds
    });
    assert!(baseline.is_empty());
    assert!(matches!(embraced[..], [1, 2, 121 | 122, 122 | 123]), "{embraced:?}");
}

#[test]
fn entropic_decay_stacks_on_enemies_near_the_hero() {
    let stacks = compare_node("entropic_decay", |mut arena| {
        let dummies = [offset_east(3.0), offset_east(7.0)].map(|position| arena.spawn_enemy("dummy", position));
        arena.wait_millis(3000);
        dummies.map(|dummy| arena.find_status(dummy, "entropic_decay").map_or(0, |active| active.stacks))
    });
    assert_eq!(stacks, ([0, 0], [3, 0]));
}

#[test]
fn paradox_armor_spreads_half_of_a_hit_over_ten_seconds() {
    let (baseline, spread) = compare_node("paradox_armor", |mut arena| {
        let brute = arena.spawn_enemy("brute", offset_east(1.0));
        arena.wait_millis(600);
        let at_once = 150.0 - arena.state.world.hero_states[HOST].shield;
        arena.get_actor_mut(brute).life = 0.0;
        arena.wait_millis(12_000);
        (at_once, arena.get_indirect_damage(arena.get_hero_id()))
    });
    assert_close(spread.0, baseline.0 / 2.0);
    assert_eq!((baseline.1.len(), spread.1.len()), (0, 10));
    assert_close(spread.1.iter().sum(), baseline.0 / 2.0);
}

#[test]
fn paradox_armor_prevents_one_lethal_hit_in_five_minutes() {
    let survives_after = |pause| {
        compare_node("paradox_armor", |mut arena| {
            [0, pause].map(|millis| {
                arena.wait_millis(millis);
                let executioner = arena.spawn_enemy("executioner", offset_east(1.0));
                arena.wait_millis(600);
                arena.get_actor_mut(executioner).life = 0.0;
                arena.state.players[HOST].death.is_none()
            })
        })
    };
    assert_eq!(survives_after(298_000), ([false, false], [true, false]));
    assert_eq!(survives_after(300_000).1, [true, true]);
}

#[test]
fn arc_multishot_opens_with_four_bolts() {
    let bolts = compare_node("arc_multishot", |mut arena| {
        for direction in [Vec2::X, Vec2::Y, Vec2::NEG_X, Vec2::NEG_Y] {
            arena.spawn_enemy("dummy", direction * 6.0);
        }
        arena.cast_skill("arc", offset_east(6.0));
        arena.count_events(|event| matches!(event, Event::Hit(_)))
    });
    assert_eq!(bolts, (2, 4));
}

#[test]
fn ghost_arc_passes_through_walls() {
    let hit = compare_node_in_level("walled", "ghost_arc", |arena| {
        measure_first_hits(arena, "arc", "arc", [offset_east(5.0)])[0] > 0.0
    });
    assert_eq!(hit, (false, true));
}

#[test]
fn arc_singularity_jumps_further_and_gains_20_percent_per_jump() {
    let positions = [offset_east(5.0), offset_east(-5.0), offset_east(8.0), offset_east(11.0), offset_east(16.5)];
    let (baseline, singular) =
        compare_node("arc_singularity", |arena| measure_first_hits(arena, "arc", "arc", positions));
    for (dummy, growth) in [(0, 1.0), (2, 1.2), (3, 1.44)] {
        assert_close(singular[dummy] / baseline[dummy], growth);
    }
    assert!(baseline[4] == 0.0 && singular[4] > 0.0);
}

#[test]
fn nova_overload_is_larger_and_stronger() {
    let (baseline, overloaded) = compare_node("nova_overload", |arena| {
        measure_first_hits(arena, "ice_nova", "ice_nova", [offset_east(4.0), offset_east(-6.5)])
    });
    assert_close(overloaded[0] / baseline[0], 1.4);
    assert!(baseline[1] == 0.0 && overloaded[1] > 0.0);
}

#[test]
fn quantum_entanglement_repeats_15_percent_of_spells() {
    let (baseline, entangled) = compare_node("quantum_entanglement", |mut arena| {
        let dummy = arena.spawn_enemy("dummy", offset_east(4.0));
        arena.cast_skill_times(400, "ice_nova", offset_east(4.0));
        arena.get_skill_damage(dummy, "ice_nova").len()
    });
    assert_eq!(baseline, 400);
    assert_within(entangled as f32, 460.0, 20.0);
}

#[test]
fn double_size_barrier_reaches_twice_as_far() {
    let hit = compare_node("double_size_barrier", |arena| {
        measure_first_hits(arena, "ice_nova", "ice_barrier", [offset_east(2.3), offset_east(4.3), offset_east(-4.4)])
            .map(|hit| hit > 0.0)
    });
    assert_eq!(hit, ([true, false, false], [true, true, false]));
}

#[test]
fn skeleton_armor_adds_40_percent_life_and_cuts_spider_cooldown_to_four_seconds() {
    let (baseline, armored) = compare_node("skeleton_armor", |mut arena| {
        arena.cast_skill("summon_skeleton", offset_east(2.0));
        arena.run_tick(arena.get_skill_input("summon_spiders", offset_east(2.0)));
        (
            arena.get_minions("summon_skeleton")[0].life,
            arena.state.world.hero_states[HOST].get_remaining_cooldown(get_skill_id("summon_spiders")),
        )
    });
    assert_close(armored.0 / baseline.0, 1.4);
    assert_eq!((baseline.1.as_seconds(), armored.1.as_seconds()), (10.0, 4.0));
}

#[test]
fn skeleton_overlord_is_every_tenth_with_five_times_the_life_and_twice_the_damage() {
    let (baseline, (ranks, arena, dummy)) = compare_node("skeleton_overlord", |mut arena| {
        while arena.get_minions("summon_skeleton").len() < 20 {
            arena.cast_skill("summon_skeleton", offset_east(2.0));
        }
        let dummy = arena.spawn_enemy("dummy", offset_east(3.0));
        arena.wait_millis(10_000);
        let skeletons = arena.get_minions("summon_skeleton");
        let larger = (1..).zip(&skeletons).filter(|(_, skeleton)| skeleton.radius > skeletons[0].radius);
        (larger.map(|(rank, _)| rank).collect::<Vec<u32>>(), arena, dummy)
    });
    assert_eq!((baseline.0, ranks), (vec![], vec![10, 20]));
    let skeletons = arena.get_minions("summon_skeleton");
    assert_close(skeletons[9].life, skeletons[0].life * 5.0);
    assert_close(
        arena.get_skill_damage(dummy, "skeleton_overlord:melee")[0],
        arena.get_skill_damage(dummy, "skeleton:melee")[0] * 2.0,
    );
}

#[test]
fn necrotic_plague_infects_what_skeletons_hit() {
    let has_indirect_damage = compare_node("necrotic_plague", |mut arena| {
        let dummy = arena.spawn_enemy("dummy", offset_east(3.0));
        arena.cast_skill_times(8, "summon_skeleton", offset_east(2.0));
        !arena.get_indirect_damage(dummy).is_empty()
    });
    assert_eq!(has_indirect_damage, (false, true));
}

#[test]
fn singularity_core_pulls_enemies_together() {
    let (baseline, collapsed) = compare_node("singularity_core", |mut arena| {
        let pair = [vec2(4.0, 1.6), vec2(4.0, -1.6)].map(|position| arena.spawn_enemy("loose_dummy", position));
        arena.cast_skill_times(15, "summon_skeleton", offset_east(2.0));
        arena.get_position(pair[0]).distance(arena.get_position(pair[1]))
    });
    assert!(baseline > 3.0 && collapsed < 1.5, "{baseline} {collapsed}");
}

#[test]
fn webweavers_wrath_leaves_webs_that_entangle() {
    let webbed = compare_node("webweavers_wrath", |mut arena| {
        let dummy = arena.spawn_enemy("dummy", offset_east(3.0));
        arena.cast_skill("summon_spiders", offset_east(2.0));
        (0..60).any(|_| {
            arena.wait_millis(100);
            !arena.state.world.combat.zones.is_empty() && arena.find_status(dummy, "entangled").is_some()
        })
    });
    assert_eq!(webbed, (false, true));
}

#[test]
fn arachnophobia_bursts_a_dying_spider_into_three_that_hatch_none() {
    let (baseline, bursting) = compare_node("arachnophobia", |mut arena| {
        arena.cast_skill("summon_spiders", offset_east(2.0));
        let executioner = arena.spawn_enemy("executioner", offset_east(4.0));
        arena.wait_millis(70_000);
        assert!(arena.get_minions("summon_spiders").is_empty() && arena.get_minions("spider_hatch").is_empty());
        let spawn_count = arena.count_events(|event| matches!(event, Event::Spawned { .. }));
        (spawn_count, arena.get_skill_damage(executioner, "spider_burst").len())
    });
    assert_eq!((baseline, bursting), ((12, 0), (12 + 36, 12)));
}

#[test]
fn forced_march_builds_footing_while_moving() {
    let (baseline, marching) = compare_node("forced_march", |mut arena| {
        arena.hold_input(PlayerInput { move_direction: Vec2::X, ..PlayerInput::default() }, 3000);
        arena.state.world.hero_states[HOST].footing.fraction
    });
    assert_eq!(baseline, 0.0);
    assert_close(marching, 0.6);
}

#[test]
fn remote_work_throws_a_spear_with_each_strike() {
    let hits = compare_node("remote_work", |mut arena| {
        let dummy = arena.spawn_enemy("dummy", offset_east(7.0));
        arena.cast_skill_times(3, "strike", offset_east(7.0));
        arena.wait_millis(500);
        arena.get_skill_damage(dummy, "remote_spear").len()
    });
    assert_eq!(hits, (0, 3));
}

#[test]
fn hostile_entry_deals_damage_and_fills_footing_after_blink() {
    let entry = compare_node("hostile_entry", |mut arena| {
        let dummies = [offset_east(-1.0), offset_east(7.5)].map(|position| arena.spawn_enemy("dummy", position));
        arena.cast_skill("blink", offset_east(6.0));
        (
            dummies.map(|dummy| arena.get_skill_damage(dummy, "forced_entry").len()),
            arena.state.world.hero_states[HOST].footing.is_planted,
        )
    });
    assert_eq!(entry, (([0, 0], false), ([0, 1], true)));
}

#[test]
fn blood_dividend_heals_on_hits_against_bleeding_enemies() {
    let heals = compare_node("blood_dividend", |mut arena| {
        let dummy = arena.spawn_enemy("dummy", offset_east(2.0));
        arena.state.world.actors[HOST].life = 100.0;
        arena.apply_status(dummy, "bleed", 1.0, 9000);
        arena.cast_skill_times(4, "strike", offset_east(2.0));
        arena.count_events(|event| matches!(event, Event::Healed { .. }))
    });
    assert_eq!(heals, (0, 4));
}

#[test]
fn gorgon_clause_petrifies_blocked_attacker() {
    let petrified = compare_node("gorgon_clause", |arena| {
        let mut arena = arena.with_high_life();
        let brute = arena.spawn_enemy("brute", offset_east(1.0));
        (0..20).any(|_| {
            arena.wait_millis(1000);
            arena.find_status(brute, "petrified").is_some()
        })
    });
    assert_eq!(petrified, (false, true));
}

#[test]
fn job_share_summons_two_minions_when_enemy_is_near() {
    let minion_counts = compare_node("job_share", |mut arena| {
        [offset_east(12.0), offset_east(5.0)].map(|position| {
            arena.spawn_enemy("dummy", position);
            arena.wait_millis(2000);
            arena.get_minions("job_sharer").len()
        })
    });
    assert_eq!(minion_counts, ([0, 0], [0, 2]));
}

#[test]
fn trigger_cooldown_survives_a_language_change() {
    let archer = serde_json::json!({"damage": 1e6, "speed": 0, "attack_cooldown": 4000});
    let english = &super::arena::load_with_mod(&[("enemy_data", serde_json::json!({ "killer": archer }))]);
    let mut state = tithefall::sim::GameState::new(english, english.classes.find_id("stalker").unwrap(), 1);
    state.players[HOST].hero.paste_nodes.push("paradox_armor".into());
    state.recompute_player_stats(english, HOST);
    let entrance = state.world.entrance;
    spawn_enemy(&mut state.world, english, english.creatures.find_id("killer").unwrap(), &[], entrance);
    // The mod's directory is gone, so a second load of the same files stands in for `Content::with_language`.
    let reloaded = &super::arena::load_with_mod(&[("enemy_data", serde_json::json!({ "killer": archer }))]);
    let prevented_counts = [english, reloaded].map(|content| {
        state.recompute_player_stats(content, HOST);
        let is_prevented =
            |event: &&tithefall::sim::Event| matches!(event, tithefall::sim::Event::DeathPrevented { .. });
        (0..200).map(|_| state.tick(content, &[Default::default()]).iter().filter(is_prevented).count()).sum::<usize>()
    });
    assert_eq!((prevented_counts, state.players[HOST].death.is_some()), ([1, 0], true));
}
