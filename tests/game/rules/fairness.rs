//! Fairness rules: safeguards against unavoidable deaths and tedious fights.

use super::arena::{
    Arena, assert_close, assert_within, get_builtin_content, get_test_content, load_with_mod, offset_east,
};
use crate::support::HOST;
use glam::Vec2;
use serde_json::{Value, json};
use tithefall::content::{Content, TICKS_PER_SECOND};
use tithefall::sim::{
    AiState, Command, CommandError, Event, GameState, InteractableKind, Loot, PlayerInput, StoryState,
    fire_projectile_skill, spawn_enemy, worldgen,
};

fn create_game_in_level(content: &Content, level_name: &str) -> GameState {
    let mut state = GameState::new(content, content.classes.find_id("stalker").unwrap(), 1);
    state.travel_to(content, content.levels.find_id(level_name).unwrap(), 1);
    state
}

#[test]
fn life_regenerates_faster_out_of_combat() {
    let [resting, fighting] = [30.0, 5.0].map(|enemy_distance| {
        let mut arena = Arena::new("stalker");
        arena.spawn_enemy("dummy", offset_east(enemy_distance));
        arena.wait_millis(4000);
        arena.state.world.actors[HOST].life = 1.0;
        arena.wait_millis(5000);
        arena.state.world.actors[HOST].life / arena.state.world.actors[HOST].max_life
    });
    assert_within(fighting, 0.02, 0.005);
    assert_within(resting, 0.27, 0.015);
}

#[test]
fn life_potion_drop_rate_rises_when_none_are_carried_and_is_capped() {
    let found = |carried: bool| {
        let potion = get_test_content().rules.potions.life;
        let with_a_drop = (0..40).filter(|&seed: &u64| {
            let mut arena = Arena::new("stalker");
            arena.state.seed = seed;
            arena.state.travel_to(get_test_content(), arena.state.world.level_id, 1);
            let mut arena = arena.with_hero(|hero| hero.item_counts.retain(|_, _| carried));
            for _ in 0..12 {
                let frail = arena.spawn_enemy("frail", offset_east(20.0));
                arena.apply_status(frail, "ignited", 5.0, 1000);
            }
            arena.wait_millis(1000);
            let on_ground = arena.state.world.pickups.iter().filter(|pickup| pickup.loot == Loot::Item(potion)).count();
            assert!(on_ground < 4);
            on_ground > 0
        });
        with_a_drop.count()
    };
    assert!(found(true) <= 14 && found(false) >= 22);
}

#[test]
fn the_first_dungeons_elites_have_one_modifier_each() {
    let level_id = get_builtin_content().levels.find_id("quest_001_dungeon").unwrap();
    let max_modifiers = |tier| {
        let world = worldgen::generate_world(get_builtin_content(), level_id, tier, 1);
        world.iter_enemies().map(|enemy| world.get_stat_block(enemy).modifiers().len()).max()
    };
    assert_eq!([max_modifiers(1), max_modifiers(2)], [Some(1), Some(3)]);
}

#[test]
fn boss_attacks_only_after_intro_delay() {
    let mut arena = Arena::in_level("stalker", "bailiff_court").with_high_life();
    let is_attacking = |arena: &Arena| arena.state.world.find_boss(get_test_content()).unwrap().action.is_some();
    let first = (0..600).find(|_| {
        arena.run_tick(PlayerInput::default());
        is_attacking(&arena)
    });
    assert!((120..300).contains(&first.unwrap()), "{first:?}");
}

#[test]
fn minions_do_not_attack_sleeping_boss() {
    let mut arena = Arena::in_level("hordemonger", "reception");
    arena.cast_skill_times(5, "summon_skeleton", Vec2::NEG_Y * 3.0);
    arena.wait_millis(3000);
    assert_eq!(arena.state.world.find_boss(get_test_content()).unwrap().ai, AiState::Asleep);
}

#[test]
fn boss_phase_drops_life_potion_only_when_none_are_carried() {
    let gained = [true, false].map(|carried| {
        let mut arena =
            Arena::in_level("stalker", "bailiff_court").with_hero(|hero| hero.item_counts.retain(|_, _| carried));
        let boss = arena.state.world.find_boss(get_test_content()).unwrap().actor_id;
        arena.get_actor_mut(boss).life *= 0.5;
        arena.wait_millis(2000);
        arena.count_events(|event| matches!(event, Event::PickedUp(_, Loot::Item(_))))
    });
    assert_eq!(gained, [0, 1]);
}

#[test]
fn reflected_damage_is_capped_at_five_percent_of_life_per_second() {
    let mut arena = Arena::new("stalker").with_hero(|hero| hero.enhancements.damage = 500);
    for turn in 0..8 {
        let reflector = arena.spawn_enemy("dummy", Vec2::from_angle(turn as f32) * 1.5);
        arena.apply_status(reflector, "reflects_damage", 1.0, 9000);
    }
    arena.hold_skill("cyclone", offset_east(1.0), 2000);
    let lost = arena.get_indirect_damage(arena.get_hero_id()).iter().sum::<f32>()
        / arena.get_actor(arena.get_hero_id()).max_life;
    assert!((0.1..=0.151).contains(&lost), "{lost}");
}

/// Returns the hits on a stationary hero in 5 s from an enemy whose only skill is `zone`, and the peak number of areas.
fn measure_zone_hits(cooldown: u32, zone: Value) -> (usize, usize) {
    let skill = json!({"range": 9, "cooldown": cooldown, "damage": {"type": "poison", "min": 1, "max": 1}, "delivery": {"zone": zone}});
    let enemy = json!({"health": 100, "damage": 0, "speed": 0, "melee": false, "skills": ["spill"]});
    let content = &load_with_mod(&[("skills", json!({"spill": skill})), ("enemy_data", json!({"spiller": enemy}))]);
    let mut state = create_game_in_level(content, "spawn_town");
    let entrance = state.world.entrance;
    spawn_enemy(
        &mut state.world,
        content,
        content.creatures.find_id("spiller").unwrap(),
        &[],
        entrance + Vec2::Y * 3.0,
    );
    (0..5 * TICKS_PER_SECOND).fold((0, 0), |(hits, circles), _| {
        let more = state.tick(content, &[]).iter().filter(|event| matches!(event, Event::Hit(_))).count();
        (hits + more, state.world.combat.zones.len().max(circles))
    })
}

#[test]
fn overlapping_zones_of_one_skill_do_not_stack() {
    let (hits, pools) = measure_zone_hits(200, json!({"radius": 2, "duration": 60000, "interval": 500}));
    assert!(pools >= 4 && (8..=10).contains(&hits), "{hits}");
}

#[test]
fn zones_of_one_attack_hit_once_and_next_attack_hits_again() {
    let circles = json!({"radius": 2, "delay": 700, "extra": 3, "scatter": 0.5, "stagger": 100});
    assert_eq!(measure_zone_hits(3000, circles), (2, 4));
}

#[test]
fn telegraphed_attack_damage_to_minions_is_capped() {
    let mut arena = Arena::new("hordemonger");
    arena.cast_skill("summon_spiders", offset_east(2.0));
    arena.get_minions("summon_spiders").iter().map(|spider| spider.actor_id).collect::<Vec<_>>().into_iter().for_each(
        |spider| {
            arena.apply_status(spider, "frozen", 1.0, 9000);
        },
    );
    arena.spawn_enemy("assessor", offset_east(6.0));
    arena.wait_millis(3500);
    let spiders = arena.get_minions("summon_spiders");
    assert_eq!(spiders.len(), 12);
    let damage_fractions = spiders
        .iter()
        .flat_map(|spider| arena.get_hit_events(spider.actor_id).map(|(_, hit)| hit.amount / spider.max_life));
    assert_close(damage_fractions.fold(0.0, f32::max), 0.3);
}

#[test]
fn minions_move_ahead_of_walking_hero() {
    let mut arena = Arena::new("hordemonger");
    arena.cast_skill_times(8, "summon_skeleton", offset_east(-2.0));
    arena.hold_input(PlayerInput { move_direction: Vec2::X, ..PlayerInput::default() }, 5000);
    let (hero, skeletons) = (arena.get_actor(arena.get_hero_id()).position, arena.get_minions("summon_skeleton"));
    assert!(skeletons.iter().filter(|skeleton| skeleton.position.x > hero.x).count() * 2 > skeletons.len());
}

#[test]
fn overlord_count_stays_bounded() {
    let mut arena =
        Arena::new("hordemonger").with_hero(|hero| hero.paste_nodes.extend(["skeleton_overlord".to_owned()]));
    arena.cast_skill_times(120, "summon_skeleton", offset_east(2.0));
    let overlord = get_test_content().creatures.find_id("skeleton_overlord");
    let count = arena.get_minions("summon_skeleton").iter().filter(|minion| minion.creature == overlord).count();
    assert!((6..=7).contains(&count), "{count}");
}

#[test]
fn held_skill_key_reports_no_error_when_last_enemy_dies() {
    let mut arena = Arena::new("technomancer");
    let count_errors =
        |arena: &Arena| arena.count_events(|event| matches!(event, Event::CommandRejected(CommandError::NoTarget)));
    arena.spawn_enemy("frail", offset_east(3.0));
    arena.hold_skill("arc", offset_east(3.0), 3000);
    assert_eq!((arena.state.play_stats.kills, count_errors(&arena)), (1, 0));
    arena.wait_millis(100);
    arena.hold_skill("arc", offset_east(3.0), 100);
    assert!(count_errors(&arena) > 0);
}

#[test]
fn return_portal_after_death_leads_near_death_position_out_of_combat() {
    let content = get_builtin_content();
    let run_until = |state: &mut GameState, predicate: &dyn Fn(&GameState) -> bool| {
        assert!((0..1200).any(|_| !state.tick(content, &[]).is_empty() && predicate(state)));
    };
    let use_portal = |state: &mut GameState, is_portal: fn(InteractableKind) -> bool| {
        let (portal, from) =
            (state.world.interactables.iter().position(|each| is_portal(each.kind)).unwrap(), state.world.level_id);
        state.apply_command(content, HOST, &Command::Interact(portal)).unwrap();
        run_until(state, &|state| state.world.level_id != from);
    };
    for meets_the_boss in [false, true] {
        let mut state = create_game_in_level(content, "quest_001_dungeon");
        state.story = StoryState::at_step(content, content.quests.find_id("quest_001").unwrap(), 1);
        let world = &mut state.world;
        let gate =
            world.interactables.iter().find(|each| matches!(each.kind, InteractableKind::BossPortal { .. })).unwrap();
        let end = gate.position + Vec2::Y;
        world.actors.creatures_mut().iter_mut().for_each(|enemy| enemy.life = 0.0);
        spawn_enemy(world, content, content.creatures.find_id("debtor_husk").unwrap(), &[], end + Vec2::X);
        world.actors[HOST].position = end;
        if meets_the_boss {
            use_portal(&mut state, |kind| matches!(kind, InteractableKind::BossPortal { .. }));
        }
        (state.world.actors[HOST].life, state.world.hero_states[HOST].shield) = (1.0, 0.0);
        run_until(&mut state, &|state| state.players[HOST].death.is_some());
        state.apply_command(content, HOST, &Command::ReturnToTown).unwrap();
        use_portal(&mut state, |kind| kind == InteractableKind::ReturnPortal);
        let distance = state.world.actors[HOST].position.distance(end);
        (0..120).for_each(|_| _ = state.tick(content, &[]));
        assert!(
            distance < 14.0 && state.world.entrance.distance(end) > 30.0 && !state.world.is_in_combat(content),
            "{distance}"
        );
    }
}

#[test]
fn low_tiers_unlock_by_hero_level() {
    let open = |level, name| {
        let mut state = create_game_in_level(get_builtin_content(), "spawn_town");
        state.players[HOST].hero.level = level;
        let level_id = get_builtin_content().levels.find_id(name).unwrap();
        state
            .list_destinations(get_builtin_content())
            .into_iter()
            .find(|each| each.level_id == level_id)
            .unwrap()
            .max_unlocked_tier
    };
    // This dungeon's tiers have levels 4, 8, 12 and so on.
    assert_eq!([13, 14, 41].map(|level| open(level, "foreclosure_works")), [1, 2, 8]);
    assert_eq!([12, 41, 400].map(|level| open(level, "audit")), [1, 9, 9]);
}

#[test]
fn interleaved_volleys_each_hit_the_hero_once() {
    let mut arena = Arena::new("stalker").with_high_life();
    let (content, hero) = (get_test_content(), arena.get_hero_id());
    let skill = super::arena::get_skill_id("spread:shot");
    let casters = [offset_east(20.0), offset_east(-20.0)].map(|position| arena.spawn_enemy("spread", position));
    // Each caster's second volley has the same spawn tick as its first, and arrives after the other caster's.
    for (caster, distance) in [(0, 0.5), (1, 1.0), (0, 1.5), (1, 2.0)] {
        let world = &mut arena.state.world;
        let (caster, origin) =
            (world.actors.index_of(casters[caster]).unwrap(), world.entrance + offset_east(distance));
        fire_projectile_skill(world, content, caster, skill, origin, glam::Vec2::NEG_X);
    }
    arena.wait_millis(1000);
    assert_eq!(arena.get_hit_events(hero).count(), 2);
}

#[test]
fn interleaved_zone_casts_each_hit_the_hero_once() {
    let zone = serde_json::json!({"radius": 3, "extra": 3, "scatter": 0.1, "stagger": 300, "delay": 100});
    let skill = serde_json::json!({"cooldown": 60_000, "range": 8, "damage": {}, "delivery": {"zone": zone}});
    let enemy = serde_json::json!({"damage": 1, "speed": 0, "melee": false, "skills": ["rain"]});
    let content = &super::arena::load_with_mod(&[
        ("enemy_skills", serde_json::json!({ "rain": skill })),
        ("enemy_data", serde_json::json!({ "caster": enemy })),
    ]);
    let mut state = tithefall::sim::GameState::new(content, content.classes.find_id("stalker").unwrap(), 1);
    for _ in 0..2 {
        let entrance = state.world.entrance;
        spawn_enemy(&mut state.world, content, content.creatures.find_id("caster").unwrap(), &[], entrance);
    }
    let is_hit = |event: &&tithefall::sim::Event| matches!(event, tithefall::sim::Event::Hit(_));
    let hit_count: usize =
        (0..180).map(|_| state.tick(content, &[Default::default()]).iter().filter(is_hit).count()).sum();
    assert_eq!(hit_count, 2);
}
