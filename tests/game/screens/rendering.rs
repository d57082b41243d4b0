//! Rendering tests: screenshots of every level, and that rendering does not affect the simulation.

use super::{TestClient, create_game};
use crate::rules::arena::Arena;
use crate::support::HOST;
use glam::{ivec2, vec2};
use tithefall::autopilot::Autopilot;
use tithefall::content;
use tithefall::devtools::screenshot_fixtures;
use tithefall::platform::{self, OffscreenRenderer};
use tithefall::render::{CHEST_OFFSET, TILE_SIZE, WorldRenderer};
use tithefall::scenes::SceneStack;
use tithefall::sim::{Event, Faction, GameState, drop_gear};
use tithefall::ui::DrawCommand;

#[test]
fn every_level_screenshot_has_actors_and_no_missing_images() {
    let mut screen = OffscreenRenderer::new(ivec2(640, 360)).unwrap();
    let content = crate::rules::arena::get_builtin_content();
    for name in
        screenshot_fixtures::list_shot_names(content).into_iter().filter(|name| content.levels.find_id(name).is_some())
    {
        let mut client = TestClient::on_screen(name, ivec2(640, 360));
        let image = screen.capture_frame(&mut client.app).unwrap();
        assert!(client.get_level_name() == name && client.app.game.renderer.get_visible_actors().len() > 1, "{name}");
        assert!(!image.pixels.contains(&0xffff_00ff), "{name} has a missing image");
    }
}

#[test]
fn friendly_effects_do_not_cover_the_hero() {
    let content = crate::rules::arena::get_builtin_content();
    let state = GameState::new(content, content.classes.find_id("hoplite").unwrap(), 3);
    let position = state.world.actors[HOST].position;
    let render_chest = |is_hero_hidden: bool, events: &[Event]| {
        let mut renderer = WorldRenderer::new(ivec2(640, 360), 1.0);
        renderer.camera.fixed_position = is_hero_hidden.then_some(position);
        // Lights still fall on the hero, so exclude those of the effects.
        renderer.reduce_flashing = true;
        renderer.handle_events(content, &state, events);
        renderer.update(content, &state, 0.05);
        assert!(renderer.render(content, &state));
        let chest = (position * TILE_SIZE as f32 + CHEST_OFFSET).as_ivec2();
        renderer.canvas.clip_span(chest.y, chest.x - 2, chest.x + 2).1.to_vec()
    };
    let skill = content.skills.ids().next().unwrap();
    let spans = (-8..=8).map(|x| vec2(x as f32 * 0.1, 0.6));
    let bolts: Vec<_> = spans
        .map(|span| Event::ChainJumped {
            skill,
            from: position - span,
            to: position + span,
            jump: 0,
            faction: Faction::Ally,
        })
        .collect();
    assert_ne!(render_chest(true, &[]), render_chest(true, &bolts));
    assert_eq!(render_chest(false, &[]), render_chest(false, &bolts));
}

#[test]
fn crowd_with_life_bars_does_not_cover_the_hero() {
    let content = crate::rules::arena::get_test_content();
    let render_chest = |crowd_offset: f32, is_hero_hidden: bool| {
        let mut arena = Arena::new("hoplite");
        for index in 0..40 {
            let offset = vec2((index % 5 - 2) as f32 * 0.15 + crowd_offset, (index / 5) as f32 * 0.2 + 0.1);
            let id = arena.spawn_elite("debtor_husk", &["armored"], offset);
            let actor = arena.get_actor_mut(id);
            (actor.life, actor.spawn_tick) = (actor.max_life / 2.0, Default::default());
        }
        let (mut renderer, position) =
            (WorldRenderer::new(ivec2(640, 360), 1.0), arena.state.world.actors[HOST].position);
        renderer.camera.fixed_position = is_hero_hidden.then_some(position);
        assert!(renderer.render(content, &arena.state));
        let chest = (position * TILE_SIZE as f32 + CHEST_OFFSET).as_ivec2();
        let rows = (-6..6).flat_map(|y| renderer.canvas.clip_span(chest.y + y, chest.x - 2, chest.x + 2).1.to_vec());
        rows.flat_map(u32::to_le_bytes).collect::<Vec<_>>()
    };
    let measure_difference = |a: Vec<u8>, b: Vec<u8>| a.iter().zip(&b).map(|(a, b)| a.abs_diff(*b)).max().unwrap();
    // The crowd's glowing parts add a little bloom.
    const MAX_BLOOM: u8 = 24;
    assert!(measure_difference(render_chest(0.0, false), render_chest(4.0, false)) <= MAX_BLOOM);
    assert!(measure_difference(render_chest(0.0, false), render_chest(0.0, true)) > 2 * MAX_BLOOM);
}

#[test]
fn no_label_number_or_panel_covers_the_hero_in_a_fight() {
    for name in ["quest_001_dungeon", "audit", "data_maw", "engine_room", "zone_inferno"] {
        let mut client = TestClient::on_screen(name, ivec2(1280, 720));
        let mut checked_count = 0;
        for _ in 0..40 {
            screenshot_fixtures::simulate_seconds(&mut client.app, 0.1);
            let (content, state) = (&client.app.game.content, client.app.game.state());
            if !state.world.is_in_combat(content) || state.are_all_heroes_dead() {
                break;
            }
            checked_count += 1;
            client.app.render_world();
            let (frame, feet) = (client.app.build_frame(), client.app.game.hero_actor().position);
            let chest = client.app.game.renderer.camera.to_window(feet - vec2(0.0, 0.65)) / frame.unit;
            for item in &frame.items {
                let (DrawCommand::Text { rect, .. }
                | DrawCommand::Fill(rect, _)
                | DrawCommand::Image { rect, .. }
                | DrawCommand::Skin { rect, .. }) = item
                else {
                    continue;
                };
                // The tint of damage and the fades cover the whole screen.
                assert!(!rect.contains(chest) || rect.w * frame.unit >= 1280.0, "{name}: {item:?}");
            }
        }
        assert!(checked_count > 0, "{name}");
    }
}

#[test]
fn each_piece_of_gear_is_rendered_differently_on_the_ground() {
    let content = crate::rules::arena::get_builtin_content();
    let mut initial_state = GameState::new(content, content.classes.find_id("hoplite").unwrap(), 3);
    let position = initial_state.world.actors[HOST].position + vec2(2.0, 0.0);
    let mut renderer = WorldRenderer::new(ivec2(320, 240), 1.0);
    let mut names_by_pixels = std::collections::HashMap::new();
    for (id, _) in content.items.iter().filter(|(_, item)| item.slot.is_some() || item.base.is_some()) {
        let name = content.items.get_name(id);
        initial_state.world.ground.items.clear();
        drop_gear(&mut initial_state.world, crate::rules::loot::create_plain_gear(content, name), position, Some(HOST));
        let dropped = &mut initial_state.world.ground.items[0];
        (dropped.origin, dropped.position) = (position, position);
        renderer.update(content, &initial_state, 0.0);
        assert!(renderer.render(content, &initial_state), "{name}");
        let center = (position * TILE_SIZE as f32).as_ivec2();
        let get_row = |y| renderer.canvas.clip_span(center.y + y, center.x - 16, center.x + 16).1.to_vec();
        let pixels: Vec<_> = (-24..8).map(get_row).collect();
        assert_eq!(names_by_pixels.insert(pixels, name), None, "{name} is rendered like another item");
    }
    assert!(names_by_pixels.len() > 60);
}

#[test]
fn rendering_and_frame_time_do_not_affect_simulation() {
    const TICKS: u64 = 900;
    let start = |content: &content::Content| {
        let mut state = GameState::new(content, content.classes.find_id("hordemonger").unwrap(), 3);
        state.travel_to(content, content.levels.find_id("quest_001_dungeon").unwrap(), 1);
        state.story.start_quest(content, content.quests.find_id("quest_001").unwrap(), &mut Vec::new());
        state
    };
    let content = crate::rules::arena::get_builtin_content();
    let (mut headless, mut autopilot) = (start(content), Autopilot::new());
    while headless.play_stats.ticks < TICKS {
        let step = autopilot.choose_step(content, &headless);
        headless.apply_step(content, &step);
    }
    assert!(headless.play_stats.kills > 0);

    let saves = tempfile::tempdir().unwrap();
    let (mut game, mut autopilot) = (create_game(&saves, ivec2(640, 360)).0, Autopilot::new());
    game.start_session(tithefall::session::Session::new(start(&game.content)));
    let mut app = SceneStack::with_spectator(
        game,
        move |content: &tithefall::content::Content, state: &tithefall::sim::GameState| {
            (state.play_stats.ticks < TICKS).then(|| autopilot.choose_step(content, state))
        },
    );
    let mut screen = OffscreenRenderer::new(ivec2(640, 360)).unwrap();
    for seconds in [1.0 / 144.0, 1.0 / 60.0, 0.25, 0.03].into_iter().cycle() {
        app.update(seconds);
        if !app.is_running() {
            break;
        }
        screen.draw(&mut app).unwrap();
    }
    assert_eq!(app.game.state().state_hash(), headless.state_hash());
}

#[test]
#[cfg(target_os = "linux")]
fn sdl_is_built_with_standard_video_and_audio_drivers() {
    let drivers = [platform::list_video_drivers(), platform::list_audio_drivers()].concat();
    for expected in ["x11", "wayland", "alsa", "pulseaudio"] {
        assert!(drivers.contains(&expected), "{expected} is not in {drivers:?}");
    }
}
