//! Stress tests: thousands of enemies and minions, and fuzzed player input.

use super::arena::{Arena, get_builtin_content, get_test_content, offset_east};
use crate::support::HOST;
use glam::{Vec2, vec2};
use tithefall::content::TICKS_PER_SECOND;
use tithefall::sim::{
    Command, Enhancement, Event, GameState, PlayerInput, Potion, Rng, RngStream, Step, World, spatial,
};

fn assert_invariants(world: &World) {
    for actor in world.actors.iter() {
        assert!(actor.life.is_finite() && actor.life <= actor.max_life && actor.statuses.len() <= 24);
        assert!(world.map.is_walkable(spatial::world_to_tile(actor.position)), "{} is in a wall", actor.position);
    }
    assert!(
        world.hero_states[HOST].mana.is_finite()
            && world.hero_states[HOST].mana >= 0.0
            && world.hero_states[HOST].shield >= 0.0
    );
}

#[test]
fn level_2000_with_every_node_against_2000_enemies_stays_bounded() {
    let content = get_test_content();
    let kinds =
        ["debtor_husk", "debt_mite", "paste_bloat", "tithing_acolyte", "almoner", "repo_hound", "invoice_press"];
    for class in get_builtin_content().classes.names() {
        let mut arena = Arena::new(class).with_hero(|hero| {
            (hero.level, hero.enhancements.damage, hero.enhancements.all) = (2000, 1000, 1000);
            hero.paste_nodes = content.get_paste_nodes(hero.class).iter().map(|node| node.id.clone()).collect();
            // If the class starts with no skill for the hotbar slots used below, learn tier 1 skills to fill them.
            for node in content.get_skill_nodes(hero.class).filter(|node| node.skill.is_some() && node.tier == 1) {
                if hero.hotbar[2].is_none() {
                    hero.learn_skill_node(content, &node.id).unwrap();
                }
            }
        });
        arena.state.world.level = 2000;
        for index in 0..2000 {
            let position = Vec2::from_angle(index as f32 * 2.4) * (3.0 + (index as f32).sqrt() * 0.45);
            let modifiers = [&["reflects_damage"][..], &["corrupted_blood", "more_projectiles"], &[], &[]][index % 4];
            arena.spawn_elite(kinds[index % if index < 70 { 7 } else { 6 }], modifiers, position);
        }
        arena.apply_status(arena.get_hero_id(), "reflects_damage", 1.0, 60_000);
        let mut rng = Rng::new(1, RngStream::Cosmetic);
        for tick in 0..12 * TICKS_PER_SECOND {
            // Refill life, shield and mana so that triggered effects continue for the whole test.
            let world = &mut arena.state.world;
            (world.actors[HOST].life, world.hero_states[HOST].shield, world.hero_states[HOST].mana) =
                (world.actors[HOST].max_life, 1e9, 1e9);
            let input = PlayerInput {
                aim: world.entrance + rng.point_in_disk(4.0),
                slots: 2 << (tick / 30 % 2),
                ..PlayerInput::default()
            };
            let events = arena.state.tick(content, &[input]);
            assert!(events.len() < 5000);
            assert!(events.iter().all(|event| !matches!(event, Event::Hit(hit) if !hit.amount.is_finite())));
            let (world, combat) = (&arena.state.world, &arena.state.world.combat);
            assert!(world.actors.len() < 2300 && world.pickups.len() < 400);
            assert!(combat.projectiles.len() < 5000 && combat.zones.len() < 50 && combat.novas.len() < 50);
        }
        assert_invariants(&arena.state.world);
        assert!(
            arena.state.players[HOST].death.is_none() && arena.state.play_stats.kills > 20,
            "{class}: {:?}",
            arena.state.play_stats
        );
    }
}

#[test]
fn plague_spreads_through_2000_enemies_and_terminates() {
    let mut arena = Arena::new("hordemonger");
    let position = |index: usize| vec2((index % 50) as f32 - 24.5, (index / 50) as f32 - 19.5) * 0.6;
    let crowd: Vec<_> = (0..2000).map(|index| arena.spawn_enemy("frail", position(index))).collect();
    arena.apply_status(crowd[1025], "necrotic_plague", 5.0, 4000);
    arena.wait_millis(40_000);
    assert!(arena.state.play_stats.kills > 1900);
    assert!(arena.state.world.iter_enemies().all(|enemy| enemy.statuses.is_empty()));
    assert!(crowd.iter().step_by(40).all(|&host| arena.get_indirect_damage(host).iter().all(|&damage| damage == 5.0)));
}

#[test]
fn minions_never_block_the_hero() {
    let walked = |casts| {
        let mut arena = Arena::new("hordemonger");
        arena.cast_skill_times(casts * 4, "summon_skeleton", offset_east(2.0));
        arena.cast_skill_times(casts, "summon_spiders", offset_east(2.0));
        arena.hold_input(PlayerInput { move_direction: Vec2::X, ..PlayerInput::default() }, 2000);
        arena.hold_input(PlayerInput { move_direction: Vec2::NEG_X, ..PlayerInput::default() }, 3000);
        (arena.get_position(arena.get_hero_id()), arena.state.world.actors.len())
    };
    assert_eq!(walked(5), (walked(0).0, 91));
}

#[test]
fn random_input_never_panics_or_moves_an_actor_into_a_wall() {
    let content = get_builtin_content();
    let (classes, level_ids): (Vec<_>, Vec<_>) = (content.classes.ids().collect(), content.levels.ids().collect());
    for (seed, &level_id) in (0..).zip(&level_ids) {
        let mut rng = Rng::new(seed, RngStream::Cosmetic);
        let mut state = GameState::new(content, classes[seed as usize % classes.len()], seed);
        state.players[HOST].hero.paste = 200_000;
        state.award_experience(content, 10_000);
        state.travel_to(content, level_id, 1);
        for _ in 0..400 {
            let step = generate_random_step(&mut rng, &state);
            for _ in 0..rng.range_i32(1, 20) {
                state.apply_step(content, &step);
            }
            assert_invariants(&state.world);
        }
        assert!(state.play_stats.ticks > 500);
    }
}

fn generate_random_step(rng: &mut Rng, state: &GameState) -> Step {
    let content = get_builtin_content();
    let point = |rng: &mut Rng| {
        let extremes = [f32::NAN, f32::INFINITY, f32::MIN, 1e9, 1e-30, 0.0].map(|x| vec2(x, -x));
        let (extreme, is_extreme) = (rng.choose(&extremes).unwrap(), rng.roll_chance(0.1));
        let nearby = state.world.actors[HOST].position + rng.point_in_disk(12.0);
        if is_extreme { extreme } else { nearby }
    };
    let name = |rng: &mut Rng, names: &[String]| {
        names.get(rng.range_i32(0, names.len() as i32) as usize).cloned().unwrap_or_default()
    };
    let nodes: Vec<_> =
        content.get_paste_nodes(state.players[HOST].hero.class).iter().map(|node| node.id.clone()).collect();
    let number = rng.choose(&[0, 1, 1, 2, 3, 9, u32::MAX]).unwrap();
    Step::Command(
        HOST,
        match rng.range_i32(0, 60) {
            0 | 1 => Command::Interact(number as usize),
            2 => Command::Drink(rng.choose(&[Potion::Life, Potion::Mana]).unwrap()),
            3 => Command::TownPortal,
            4 | 5 => Command::Reply(number as usize),
            6 | 7 => Command::EndDialogue,
            8..=10 => Command::Teleport { level_name: name(rng, content.levels.names()), tier: number },
            11 => Command::ReturnToTown,
            12 => Command::Enhance { enhancement: rng.choose(&Enhancement::VALUES).unwrap(), points: number },
            13 => Command::BuyPasteNode(name(rng, &nodes)),
            14 => Command::SetSlot { slot: number as usize, skill: name(rng, content.skills.names()) },
            15 => Command::Track(name(rng, content.quests.names())),
            kind => {
                let walk = if kind % 2 == 0 { point(rng) - state.world.actors[HOST].position } else { Vec2::ZERO };
                let (go_to, aim) = ((kind % 3 == 0).then(|| point(rng)), point(rng));
                return Step::from_input(
                    HOST,
                    PlayerInput {
                        move_direction: walk,
                        move_target: go_to,
                        aim,
                        slots: rng.range_i32(0, 255) as u8,
                        blink: rng.roll_chance(0.2),
                    },
                );
            }
        },
    )
}
