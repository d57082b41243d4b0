//! Skill tests: Blink and the six starting skills.

use super::arena::{Arena, assert_close, assert_within, get_skill_id, get_test_content, offset_east};
use crate::support::HOST;
use glam::{Vec2, vec2};
use tithefall::content::{Stat, Ticks, Tiles};
use tithefall::sim::{CommandError, Event, PlayerInput};

fn offset_polar(degrees: f32, tiles: Tiles) -> Vec2 {
    Vec2::from_angle(degrees.to_radians()) * tiles
}

#[test]
fn each_skill_spends_mana_and_starts_cooldown() {
    for (class, name, mana, cooldown) in [
        ("stalker", "blink", 15.0, 1000),
        ("stalker", "cleave", 7.0, 0),
        ("technomancer", "arc", 15.0, 700),
        ("hordemonger", "summon_skeleton", 20.0, 1000),
        ("hordemonger", "summon_spiders", 30.0, 10_000),
    ] {
        let mut arena = Arena::new(class);
        arena.spawn_enemy("dummy", offset_east(2.0));
        let full = arena.state.world.hero_states[HOST].mana;
        arena.run_tick(arena.get_skill_input(name, offset_east(2.0)));
        assert_eq!(full - arena.state.world.hero_states[HOST].mana, mana, "{name}");
        assert_eq!(
            arena.state.world.hero_states[HOST].get_remaining_cooldown(get_skill_id(name)),
            Ticks::from_millis(cooldown),
            "{name}"
        );
    }
}

#[test]
fn cyclone_and_ice_nova_cost_more_and_hit_harder_with_level() {
    for (class, name, cooldown) in [("stalker", "cyclone", 0), ("technomancer", "ice_nova", 500)] {
        let at_level = |level| {
            let mut arena = Arena::new(class).with_hero(|hero| hero.level = level);
            let full = arena.state.world.hero_states[HOST].mana;
            arena.run_tick(arena.get_skill_input(name, offset_east(1.0)));
            assert_eq!(
                arena.state.world.hero_states[HOST].get_remaining_cooldown(get_skill_id(name)),
                Ticks::from_millis(cooldown)
            );
            (full - arena.state.world.hero_states[HOST].mana, arena.get_tooltip_damage(name).0)
        };
        let (low_level, high_level) = (at_level(1), at_level(10));
        assert!(high_level.0 > low_level.0 && high_level.1 > low_level.1 * 1.5, "{name}: {low_level:?} {high_level:?}");
    }
}

#[test]
fn blink_goes_six_tiles_and_never_through_a_wall() {
    let landing = |level_name| {
        let mut arena = Arena::in_level("stalker", level_name);
        arena.cast_skill("blink", offset_east(20.0));
        arena.get_position(arena.get_hero_id()).x
    };
    assert_close(landing("field"), 6.0);
    assert!((1.5..2.5).contains(&landing("walled")));
}

#[test]
fn cleave_hits_everything_in_ninety_degrees_and_three_tiles() {
    let mut arena = Arena::new("stalker");
    let inside = [offset_polar(0.0, 3.3), offset_polar(44.0, 2.5), offset_polar(-44.0, 2.5), offset_east(1.0)]
        .map(|position| arena.spawn_enemy("dummy", position));
    let outside = [offset_east(3.4), offset_polar(55.0, 2.5), offset_polar(-55.0, 2.5), offset_east(-1.0)]
        .map(|position| arena.spawn_enemy("dummy", position));
    arena.cast_skill("cleave", offset_east(3.0));
    let (low, high) = arena.get_tooltip_damage("cleave");
    for dummy in inside {
        assert!(matches!(arena.get_skill_damage(dummy, "cleave")[..], [hit] if (low..=high).contains(&hit)));
    }
    assert!(outside.iter().all(|&dummy| arena.get_skill_damage(dummy, "cleave").is_empty()));
}

#[test]
fn cyclone_hits_in_radius_while_held_and_drains_mana() {
    let mut arena = Arena::new("stalker");
    let [front, back, far] =
        [offset_east(2.8), offset_east(-2.8), vec2(0.0, 2.9)].map(|position| arena.spawn_enemy("dummy", position));
    arena.hold_skill("cyclone", offset_east(1.0), 1000);
    assert_eq!([front, back, far].map(|dummy| arena.get_skill_damage(dummy, "cyclone").len()), [4, 4, 0]);
    assert!(arena.state.world.hero_states[HOST].mana < 180.0);
    arena.wait_millis(1000);
    assert_eq!(arena.get_skill_damage(front, "cyclone").len(), 4);
    arena.hold_skill("cyclone", offset_east(1.0), 10_000);
    assert!(arena.count_events(|event| *event == Event::CommandRejected(CommandError::NoMana)) > 0);
}

#[test]
fn cyclone_leaves_the_hero_at_full_speed_and_spins_faster_with_level() {
    let walk = |slots| {
        let mut arena = Arena::new("stalker");
        arena.hold_input(PlayerInput { move_direction: Vec2::X, slots, ..PlayerInput::default() }, 1000);
        arena.get_position(arena.get_hero_id()).x
    };
    assert_close(walk(0b100), walk(0));
    let mut arena = Arena::new("stalker").with_hero(|hero| hero.level = 60);
    let dummy = arena.spawn_enemy("dummy", offset_east(1.0));
    arena.hold_skill("cyclone", offset_east(1.0), 1000);
    assert!(arena.get_skill_damage(dummy, "cyclone").len() > 5);
}

#[test]
fn cyclone_destroys_enemy_projectiles() {
    let count_hits_taken = |name| {
        let mut arena = Arena::new("stalker");
        arena.spawn_enemy("burst", offset_east(6.0));
        arena.hold_skill(name, offset_east(1.0), 2000);
        arena.get_skill_damage(arena.get_hero_id(), "burst:shot").len()
    };
    assert_eq!((count_hits_taken("cleave"), count_hits_taken("cyclone")), (3, 0));
}

#[test]
fn arc_fires_two_bolts_of_four_jumps_and_hits_each_target_once() {
    let mut arena = Arena::new("technomancer");
    let mut line =
        |sign: f32| [3.0, 6.5, 10.0, 13.5, 17.0].map(|tiles| arena.spawn_enemy("dummy", offset_east(tiles * sign)));
    let lines = [line(1.0), line(-1.0)];
    arena.cast_skill("arc", Vec2::ZERO);
    for line in lines {
        assert_eq!(line.map(|dummy| arena.get_skill_damage(dummy, "arc").len()), [1, 1, 1, 1, 0]);
    }
}

#[test]
fn arc_jumps_four_tiles_and_has_15_percent_stun_chance() {
    let mut arena = Arena::new("technomancer");
    let [first, _, beyond] =
        [offset_east(7.0), offset_east(-7.0), offset_east(11.5)].map(|position| arena.spawn_enemy("dummy", position));
    let mut stuns = 0;
    for _ in 0..400 {
        arena.cast_skill("arc", offset_east(7.0));
        stuns += usize::from(arena.find_status(first, "stunned").is_some());
    }
    assert!(arena.get_skill_damage(beyond, "arc").is_empty());
    assert_within(stuns as f32, 60.0, 20.0);
}

#[test]
fn spare_bolt_hits_first_target_for_reduced_damage() {
    let mut arena = Arena::new("technomancer");
    let dummy = arena.spawn_enemy("dummy", offset_east(5.0));
    arena.cast_skill("arc", offset_east(5.0));
    let ((low, high), fraction) =
        (arena.get_tooltip_damage("arc"), get_test_content().rules.combat.surplus_bolt_multiplier);
    let [first, spare] = arena.get_skill_damage(dummy, "arc")[..] else { panic!("expected exactly 2 hits") };
    assert!((low..=high).contains(&first) && (low * fraction..=high * fraction).contains(&spare) && spare < low);
}

#[test]
fn arc_costs_nothing_with_no_target() {
    let mut arena = Arena::in_level("technomancer", "walled");
    arena.spawn_enemy("dummy", offset_east(5.0));
    arena.run_tick(arena.get_skill_input("arc", offset_east(5.0)));
    assert_eq!(arena.state.world.hero_states[HOST].mana, 300.0);
    assert_eq!(arena.state.world.hero_states[HOST].get_remaining_cooldown(get_skill_id("arc")), Ticks::ZERO);
    assert_eq!(arena.count_events(|event| *event == Event::CommandRejected(CommandError::NoTarget)), 1);
}

#[test]
fn ice_nova_freezes_its_inner_third_and_chills_the_rest_to_five_tiles() {
    let mut arena = Arena::new("technomancer");
    let [core, rim, beyond] =
        [offset_east(1.9), offset_east(-5.3), vec2(0.0, 5.4)].map(|position| arena.spawn_enemy("dummy", position));
    arena.cast_skill("ice_nova", offset_east(1.0));
    let (low, high) = arena.get_tooltip_damage("ice_nova");
    assert!(matches!(arena.get_skill_damage(core, "ice_nova")[..], [hit] if (low * 1.5..=high * 1.5).contains(&hit)));
    assert!(matches!(arena.get_skill_damage(rim, "ice_nova")[..], [hit] if (low * 0.7..=high * 0.7).contains(&hit)));
    assert!(arena.get_skill_damage(beyond, "ice_nova").is_empty());
    let (frozen, chilled) = (arena.find_status(core, "frozen").unwrap(), arena.find_status(rim, "chilled").unwrap());
    assert_eq!((frozen.end_tick - frozen.start_tick).as_seconds(), 1.5);
    assert_eq!(((chilled.end_tick - chilled.start_tick).as_seconds(), chilled.strength), (4.0, 0.3));
    assert!(arena.find_status(rim, "frozen").is_none());
}

#[test]
fn ice_barriers_damage_and_slow_for_ten_seconds_with_max_three() {
    let mut arena = Arena::new("technomancer");
    let dummy = arena.spawn_enemy("dummy", offset_east(1.0));
    arena.cast_skill_times(4, "ice_nova", offset_east(1.0));
    let barriers = &arena.state.world.combat.zones;
    assert_eq!(
        barriers.iter().map(|area| (area.end_tick - area.telegraph_tick).as_seconds()).collect::<Vec<_>>(),
        [10.0; 3]
    );
    assert_eq!(arena.find_status(dummy, "slowed").unwrap().strength, 0.7);
    assert!(!arena.get_skill_damage(dummy, "ice_barrier").is_empty());
    arena.wait_millis(10_000);
    assert!(arena.state.world.combat.zones.is_empty());
}

#[test]
fn ice_barrier_blocks_most_but_not_all_projectiles() {
    let count_hits_taken = |barrier: bool| {
        let mut arena = Arena::new("technomancer").with_high_life();
        if barrier {
            arena.cast_skill("ice_nova", offset_east(1.0));
        }
        for turret in 0..10 {
            arena.spawn_enemy("burst", offset_polar(turret as f32 * 36.0, 6.0));
        }
        arena.wait_millis(8500);
        arena.get_skill_damage(arena.get_hero_id(), "burst:shot").len()
    };
    assert_eq!(count_hits_taken(false), 90);
    assert!((1..35).contains(&count_hits_taken(true)));
}

#[test]
fn skeletons_spawn_one_to_three_per_cast_and_replace_weakest_at_thirty() {
    let mut arena = Arena::new("hordemonger");
    let mut batches = std::collections::BTreeSet::new();
    while arena.get_minions("summon_skeleton").len() < 28 {
        let before = arena.get_minions("summon_skeleton").len();
        arena.cast_skill("summon_skeleton", offset_east(2.0));
        batches.insert(arena.get_minions("summon_skeleton").len() - before);
    }
    assert_eq!(Vec::from_iter(batches), [1, 2, 3]);
    arena.cast_skill_times(3, "summon_skeleton", offset_east(2.0));
    let weakest = arena.get_minions("summon_skeleton")[17].actor_id;
    arena.get_actor_mut(weakest).life = 1.0;
    arena.cast_skill("summon_skeleton", offset_east(2.0));
    assert_eq!(arena.get_minions("summon_skeleton").len(), 30);
    assert!(arena.state.world.actors.find(weakest).is_none());
}

#[test]
fn spiders_spawn_twelve_per_cast_up_to_sixty_and_apply_slow_and_poison() {
    let mut arena = Arena::new("hordemonger");
    let counts = [(); 6].map(|()| {
        arena.cast_skill("summon_spiders", offset_east(2.0));
        arena.get_minions("summon_spiders").len()
    });
    assert_eq!(counts, [12, 24, 36, 48, 60, 60]);
    let dummy = arena.spawn_enemy("dummy", offset_east(4.0));
    arena.wait_millis(2000);
    let slowed = arena.find_status(dummy, "slowed").unwrap();
    assert_eq!((slowed.strength, (slowed.end_tick - slowed.start_tick).as_seconds()), (0.3, 2.0));
    assert!(arena.find_status(dummy, "poisoned").is_some());
}

#[test]
fn minions_scale_with_hero_level_and_match_tooltip_damage() {
    let at_level = |level| {
        let mut arena = Arena::new("hordemonger").with_hero(|hero| hero.level = level);
        let dummy = arena.spawn_enemy("dummy", offset_east(4.0));
        arena.cast_skill("summon_skeleton", offset_east(2.0));
        arena.wait_millis(2000);
        let (skeleton, hit) =
            (arena.get_minions("summon_skeleton")[0], arena.get_skill_damage(dummy, "skeleton:melee")[0]);
        assert_close(hit, arena.get_tooltip_damage("summon_skeleton").0);
        [skeleton.max_life, arena.get_stat(skeleton.actor_id, Stat::MoveSpeed), hit]
    };
    assert!(at_level(10).into_iter().zip(at_level(1)).all(|(high_level, low_level)| high_level > low_level));
}

#[test]
fn minion_life_scales_with_hero_life_points() {
    let life_with = |points| {
        let mut arena = Arena::new("hordemonger").with_hero(|hero| (hero.level, hero.enhancements.life) = (20, points));
        arena.cast_skill("summon_skeleton", offset_east(2.0));
        arena.wait_millis(1000);
        arena.get_minions("summon_skeleton")[0].max_life
    };
    assert!(life_with(8) > life_with(0) * 3.0);
}

#[test]
fn minion_intercepts_projectile_for_half_damage() {
    let mut arena = Arena::new("hordemonger");
    arena.cast_skill("summon_skeleton", offset_east(2.0));
    let skeletons: Vec<_> = arena.get_minions("summon_skeleton").iter().map(|skeleton| skeleton.actor_id).collect();
    arena.spawn_enemy("single", offset_east(6.0));
    arena.wait_millis(1500);
    let hits: Vec<_> = skeletons.iter().flat_map(|&skeleton| arena.get_skill_damage(skeleton, "single:shot")).collect();
    assert_eq!(hits, [5.0]);
}
