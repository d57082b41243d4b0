//! Enemy AI tests: attack patterns, targeting, elites, roles and boss phases.

use super::arena::{Arena, assert_within, get_builtin_content, get_skill_id, get_test_content, offset_east};
use crate::support::HOST;
use glam::{Vec2, vec2};
use tithefall::content::{TICKS_PER_SECOND, Ticks};
use tithefall::sim::{
    AiState, Event, Hit, PlayerInput, Projectile, Telegraph, fire_projectile_skill, spawn_enemy, worldgen,
};

fn collect_volley(pattern: &str) -> Vec<Projectile> {
    let mut arena = Arena::new("stalker");
    arena.spawn_enemy(pattern, offset_east(6.0));
    arena.collect_projectiles(2500)
}

fn get_telegraphs(arena: &Arena) -> Vec<Telegraph> {
    arena.state.world.iter_telegraphs(get_test_content()).collect()
}

#[test]
fn melee_reaches_1_2_tiles_once_a_second() {
    let get_hit_ticks = |tiles| {
        let mut arena = Arena::new("stalker");
        arena.spawn_enemy("brute", offset_east(tiles));
        arena.wait_millis(4000);
        arena.get_hit_events(arena.get_hero_id()).map(|(tick, _)| tick).collect::<Vec<_>>()
    };
    assert!(get_hit_ticks(1.21).is_empty());
    assert_eq!(get_hit_ticks(1.19).windows(2).map(|pair| pair[1] - pair[0]).collect::<Vec<_>>(), [Ticks::SECOND; 3]);
}

#[test]
fn projectile_patterns_have_expected_counts_intervals_and_angles() {
    for (pattern, count, ticks_apart, degrees_apart) in [
        ("single", 1, 0, 0.0),
        ("spread", 3, 0, 14.9),
        ("burst", 3, 6, 0.0),
        ("circle", 8, 0, 45.0),
        ("spiral", 15, 4, 24.0),
    ] {
        let projectiles = collect_volley(pattern);
        assert_eq!(projectiles.len(), count, "{pattern}");
        assert!(
            projectiles.iter().any(|projectile| projectile.velocity.normalize().distance(Vec2::NEG_X) < 1e-3),
            "{pattern}"
        );
        for pair in projectiles.windows(2) {
            assert_eq!(pair[1].spawn_tick - pair[0].spawn_tick, Ticks(ticks_apart), "{pattern}");
            assert_within(pair[0].velocity.angle_to(pair[1].velocity).to_degrees(), degrees_apart, 0.1);
        }
    }
}

#[test]
fn simultaneous_projectiles_hit_once_and_burst_hits_three_times() {
    for (pattern, hit_count) in [("spread", 1), ("circle", 1), ("burst", 3)] {
        let mut arena = Arena::new("stalker");
        arena.spawn_enemy(pattern, offset_east(0.6));
        arena.wait_millis(2000);
        assert_eq!(arena.get_hit_events(arena.get_hero_id()).count(), hit_count, "{pattern}");
    }
}

#[test]
fn boss_uses_ranged_attack_only_on_distant_hero() {
    for (tiles, fires) in [(2.0, false), (7.0, true)] {
        let mut arena = Arena::new("stalker").with_high_life();
        let bailiff = arena.spawn_enemy("bailiff", offset_east(tiles));
        let mut fired = false;
        for _ in 0..10 * TICKS_PER_SECOND {
            arena.state.world.actors[HOST].position = arena.get_actor(bailiff).position - offset_east(tiles);
            arena.run_tick(PlayerInput::default());
            fired |=
                arena.get_actor(bailiff).action.is_some_and(|action| action.skill == get_skill_id("bailiff_writs"));
        }
        assert_eq!(fired, fires);
    }
}

#[test]
fn enemies_prefer_a_minion_within_five_tiles_to_a_nearer_hero() {
    for (minion_distance, aims_at_minion) in [(5.0, true), (5.6, false)] {
        let mut arena = Arena::new("hordemonger");
        arena.cast_skill("summon_skeleton", offset_east(2.0));
        for skeleton in
            arena.get_minions("summon_skeleton").iter().map(|skeleton| skeleton.actor_id).collect::<Vec<_>>()
        {
            arena.get_actor_mut(skeleton).position = arena.state.world.entrance + vec2(3.0, minion_distance);
            arena.apply_status(skeleton, "frozen", 1.0, 5000);
        }
        arena.spawn_enemy("single", offset_east(3.0));
        assert_eq!(arena.collect_projectiles(1000)[0].velocity.y > 0.01, aims_at_minion);
    }
}

#[test]
fn boss_telegraphed_attacks_target_hero_and_ignore_minions() {
    let mut arena = Arena::new("hordemonger").with_high_life();
    arena.cast_skill_times(15, "summon_skeleton", offset_east(2.0));
    arena.spawn_enemy("bailiff", offset_east(4.0));
    arena.wait_millis(10_000);
    let is_telegraphed = |hit: &Hit| hit.skill.is_some_and(|skill| get_test_content().skills[skill].telegraph);
    let hero = arena.get_hero_id();
    assert!(
        arena.count_events(|event| matches!(event, Event::Hit(hit) if is_telegraphed(hit) && hit.target == hero)) >= 2
    );
    assert_eq!(
        arena.count_events(|event| matches!(event, Event::Hit(hit) if is_telegraphed(hit) && hit.target != hero)),
        0
    );
}

#[test]
fn spawner_maintains_max_spawns_and_they_give_no_rewards() {
    let mut arena = Arena::new("stalker");
    arena.spawn_enemy("nest", offset_east(5.0));
    arena.wait_millis(10_000);
    assert_eq!(arena.state.world.iter_enemies().count(), 4);
    arena.hold_skill("cyclone", offset_east(1.0), 5000);
    assert!(arena.state.play_stats.kills >= 3);
    arena.wait_millis(10_000);
    assert_eq!(arena.state.world.iter_enemies().count(), 4);
    assert_eq!(
        (
            arena.state.players[HOST].hero.experience,
            arena.state.players[HOST].hero.paste,
            arena.state.players[HOST].hero.scrap
        ),
        (0, 0, 0)
    );
}

#[test]
fn an_elite_is_larger_and_gives_double_experience() {
    let fight = |modifiers: &[&str]| {
        let mut arena = Arena::new("stalker");
        let prize = arena.spawn_elite("prize", modifiers, offset_east(2.0));
        let radius = arena.get_actor(prize).radius;
        arena.cast_skill("cleave", offset_east(2.0));
        arena.wait_millis(2000);
        assert!(arena.state.players[HOST].hero.paste > 0, "the hero must collect the dropped paste");
        (radius, arena.state.players[HOST].hero.experience)
    };
    let (baseline, elite) = (fight(&[]), fight(&["armored", "hasted"]));
    assert!(elite.0 > baseline.0);
    assert_eq!((baseline.1, elite.1), (20, 40));
}

#[test]
fn one_spawn_in_ten_has_one_to_three_modifiers() {
    let (content, mut by_count) = (get_builtin_content(), [0.0f32; 4]);
    for seed in 0..20 {
        let world = worldgen::generate_world(content, content.levels.find_id("write_off").unwrap(), 1, seed);
        world.iter_enemies().for_each(|enemy| by_count[world.get_stat_block(enemy).modifiers().len()] += 1.0);
    }
    let spawns: f32 = by_count.iter().sum();
    assert_within(1.0 - by_count[0] / spawns, 0.1, 0.015);
    assert!(by_count.iter().all(|&count| count > spawns * 0.02));
}

#[test]
fn telegraphed_attack_hits_only_inside_its_area() {
    for (enemy, attack, tiles) in [
        ("repo_hound", "hound_charge", 5.0),
        ("assessor", "assessor_beam", 6.0),
        ("paste_bloat", "bloat_burst", 1.4),
        ("clause_warden", "warden_bash", 2.0),
    ] {
        for (walk, hits) in [(Vec2::ZERO, 1), (vec2(-1.0, 1.0), 0)] {
            let mut arena = Arena::new("stalker");
            arena.spawn_enemy(enemy, offset_east(tiles));
            arena.wait_millis(200);
            assert!(
                get_telegraphs(&arena)[0].shape.signed_distance(arena.get_actor(arena.get_hero_id()).position) < 0.0,
                "{enemy}"
            );
            arena.wait_millis(100);
            arena.hold_input(PlayerInput { move_direction: walk, ..PlayerInput::default() }, 1500);
            assert_eq!(arena.get_skill_damage(arena.get_hero_id(), attack).len(), hits, "{enemy}");
        }
    }
}

#[test]
fn a_shield_bearer_blocks_from_the_front_only() {
    for (facing, blocked) in [(Vec2::NEG_X, true), (Vec2::X, false)] {
        let mut arena = Arena::new("stalker");
        let warden = arena.spawn_enemy("clause_warden", offset_east(3.0));
        arena.apply_status(warden, "entangled", 1.0, 5000);
        for _ in 0..15 {
            arena.get_actor_mut(warden).facing = facing;
            arena.run_tick(arena.get_skill_input("cleave", offset_east(3.0)));
        }
        let (_, hit) = arena.get_hit_events(warden).next().unwrap();
        assert_eq!((hit.blocked, hit.amount < arena.get_tooltip_damage("cleave").0), (blocked, blocked));
    }
}

#[test]
fn healer_heals_allies_and_retreats() {
    let mut arena = Arena::new("stalker");
    let (almoner, dummy) =
        (arena.spawn_enemy("almoner", offset_east(2.0)), arena.spawn_enemy("dummy", offset_east(4.0)));
    arena.get_actor_mut(dummy).life = 1.0;
    arena.wait_millis(4000);
    assert!(arena.get_actor(dummy).life > 1000.0 && arena.get_position(almoner).length() > 3.0);
}

#[test]
fn packs_wake_on_line_of_sight_and_ambushers_on_proximity() {
    let mut arena = Arena::in_level("stalker", "walled");
    let positions = [
        (offset_east(-7.0), AiState::Asleep),
        (offset_east(-10.0), AiState::Asleep),
        (offset_east(5.0), AiState::Asleep),
        (vec2(0.0, 5.0), AiState::Hidden),
    ];
    let all = positions.map(|(position, ai)| {
        let enemy = arena.spawn_enemy("dummy", position);
        arena.get_actor_mut(enemy).ai = ai;
        enemy
    });
    arena.wait_millis(500);
    assert_eq!(
        all.map(|enemy| arena.get_actor(enemy).ai),
        [AiState::Awake, AiState::Awake, AiState::Asleep, AiState::Hidden]
    );
    assert!(!arena.state.world.is_actor_visible(arena.get_actor(all[3])));
    arena.hold_input(PlayerInput { move_direction: Vec2::Y, ..PlayerInput::default() }, 700);
    assert_eq!(arena.get_actor(all[3]).ai, AiState::Awake);
}

#[test]
fn every_boss_goes_through_its_phases_and_uses_every_skill() {
    for (id, boss) in get_builtin_content().creatures.iter().filter(|(_, creature)| creature.is_boss()) {
        for (index, phase) in boss.phases.iter().enumerate() {
            let mut arena = Arena::new("stalker").with_high_life();
            let boss_id = arena.spawn_enemy(get_builtin_content().creatures.get_name(id), offset_east(5.0));
            let actor = arena.get_actor_mut(boss_id);
            actor.life = actor.max_life * if index == 0 { 1.0 } else { phase.life_threshold - 0.01 };
            let mut used = Vec::new();
            for second in (0..60 * TICKS_PER_SECOND).map(|tick| tick / TICKS_PER_SECOND) {
                // Alternate the hero between melee range and long range, on the side nearer the map center.
                let (boss, center) = (arena.get_actor(boss_id).position, arena.state.world.entrance);
                let tiles = if second % 20 < 12 { 1.8 } else { 7.0 };
                arena.state.world.actors[HOST].position = boss + (center - boss).normalize_or(Vec2::X) * tiles;
                arena.run_tick(PlayerInput::default());
                used.extend(
                    arena.get_actor(boss_id).action.map(|action| get_test_content().skills.get_name(action.skill)),
                );
            }
            assert_eq!(arena.count_events(|event| matches!(event, Event::PhaseStarted { .. })), index);
            for name in phase.skills.iter().map(|&skill| get_builtin_content().skills.get_name(skill)) {
                assert!(used.contains(&name), "{}: {name} in phase {index}", boss.name);
            }
        }
    }
}

#[test]
fn boss_death_removes_its_novas_and_pending_projectiles() {
    // A spiral fires on every fourth tick.
    for ticks in 1..=4 {
        let mut arena = Arena::new("stalker").with_high_life().with_hero(|hero| hero.enhancements.damage = 10);
        let boss = arena.spawn_enemy("frost_boss", offset_east(3.5));
        while arena.state.world.combat.novas.is_empty() {
            arena.run_tick(PlayerInput::default());
        }
        let (position, index) = (arena.get_actor(boss).position, arena.state.world.actors.index_of(boss).unwrap());
        fire_projectile_skill(
            &mut arena.state.world,
            get_test_content(),
            index,
            get_skill_id("spiral:shot"),
            position,
            offset_east(1.0),
        );
        (0..ticks).for_each(|_| arena.run_tick(PlayerInput::default()));
        arena.get_actor_mut(boss).life = 0.5;
        fire_projectile_skill(
            &mut arena.state.world,
            get_test_content(),
            HOST.index(),
            get_skill_id("single:shot"),
            position,
            offset_east(1.0),
        );
        assert!(!arena.state.world.combat.novas.is_empty() && !arena.state.world.combat.projectiles.is_empty());
        (0..2).for_each(|_| arena.run_tick(PlayerInput::default()));
        let world = &arena.state.world;
        assert!(
            world.actors.find(boss).is_none() && world.combat.novas.is_empty() && world.combat.projectiles.is_empty()
        );
    }
}

#[test]
fn ranged_enemy_also_has_a_melee_attack() {
    let archer = serde_json::json!({"damage": 1, "speed": 0, "attack_range": 400, "attack_cooldown": 5000});
    let content = &super::arena::load_with_mod(&[("enemy_data", serde_json::json!({ "archer": archer }))]);
    let count_melee_hits = |distance| {
        let mut state = tithefall::sim::GameState::new(content, content.classes.find_id("stalker").unwrap(), 1);
        let position = state.world.entrance + offset_east(distance);
        spawn_enemy(&mut state.world, content, content.creatures.find_id("archer").unwrap(), &[], position);
        let is_melee = |skill| content.skills.get_name(skill) == "archer:melee";
        let is_melee_hit = |event: &&Event| matches!(event, Event::Hit(hit) if hit.skill.is_some_and(is_melee));
        (0..270).map(|_| state.tick(content, &[Default::default()]).iter().filter(is_melee_hit).count()).sum::<usize>()
    };
    assert_eq!([count_melee_hits(1.0), count_melee_hits(2.0)], [4, 0]);
}
