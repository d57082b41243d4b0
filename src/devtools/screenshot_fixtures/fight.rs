//! Finds the tick of a fight that makes the best screenshot.

use super::simulate_seconds;
use crate::autopilot::Autopilot;
use crate::content::{Content, Ticks};
use crate::scenes::{Game, SceneStack};
use crate::sim::{Event, Faction, GameState, PlayerId, RunPrompt, Scenery, Step};
use glam::{Vec2, vec2};

/// After the fade-in and the level name banner have ended.
const MIN_CAPTURE_TIME: Ticks = Ticks::from_millis(4000);
const MAX_CAPTURE_TIME: Ticks = Ticks::from_millis(100_000);

/// Runs the autopilot once without rendering to find the highest-scoring tick, then again up to that tick.
pub fn stage_best_tick(game: Game) -> SceneStack {
    let (content, level_seed) = (&game.content, game.state().world.seed);
    let (mut dry_run, mut autopilot, mut best) = (game.state().clone(), Autopilot::new(), (0.0, MIN_CAPTURE_TIME));
    while dry_run.world.now < MAX_CAPTURE_TIME && !is_fight_over(&dry_run, level_seed) {
        let step = choose_step(content, &dry_run, &mut autopilot, level_seed);
        let events = dry_run.apply_step(content, &step).to_vec();
        let score = if dry_run.world.now < MIN_CAPTURE_TIME { 0.0 } else { score_tick(content, &dry_run, &events) };
        if score > best.0 {
            best = (score, dry_run.world.now);
        }
    }
    let mut autopilot = Autopilot::new();
    let mut app = SceneStack::with_spectator(game, move |content: &Content, state: &GameState| {
        Some(choose_step(content, state, &mut autopilot, level_seed))
    });
    while app.game.state().world.now + Ticks::from_millis(1500) < best.1 {
        app.update(Ticks::SECONDS_PER_TICK);
    }
    while app.game.state().world.now < best.1 {
        simulate_seconds(&mut app, Ticks::SECONDS_PER_TICK);
    }
    simulate_seconds(&mut app, 0.085);
    app
}

/// `level_seed` identifies the starting map, since all floors of a theme share one level id.
fn is_fight_over(state: &GameState, level_seed: u64) -> bool {
    let world = &state.world;
    let is_at_landing = state.run.as_ref().is_some_and(|run| run.prompt == Some(RunPrompt::FloorCleared));
    world.seed != level_seed
        || is_at_landing
        || state.players[PlayerId::HOST].death.is_some()
        || (world.wave.is_none() && world.iter_enemies().next().is_none())
}

/// The autopilot's next step, or an idle tick once the fight is over.
fn choose_step(content: &Content, state: &GameState, autopilot: &mut Autopilot, level_seed: u64) -> Step {
    if is_fight_over(state, level_seed) { Step::IDLE } else { autopilot.choose_step(content, state) }
}

/// Scores the visible action and scenery around the hero. 0 unless a skill hit an enemy in this tick.
fn score_tick(content: &Content, state: &GameState, events: &[Event]) -> f32 {
    let (world, hero) = (&state.world, state.world.actors[PlayerId::HOST].position);
    let basic = state.get_host_hero().get_known_skills(content)[0];
    let is_skill = |skill| skill != basic || state.players[PlayerId::HOST].hero.hotbar[1].is_none();
    let is_skill_hit = |event: &Event| matches!(event, Event::Hit(hit) if hit.faction == Faction::Enemy && hit.skill.is_some_and(is_skill));
    if !events.iter().any(is_skill_hit) {
        return 0.0;
    }
    let is_in_view = |position: Vec2| ((position - hero).abs() - vec2(6.0, 4.5)).max_element() < 0.0;
    let enemy_count =
        world.iter_enemies().filter(|enemy| is_in_view(enemy.position) && world.is_actor_visible(enemy)).count() as f32;
    let bolt_length =
        |event: &Event| if let Event::ChainJumped { from, to, .. } = event { from.distance(*to) } else { 0.0 };
    let lightning: f32 = events.iter().map(bolt_length).sum();
    let projectile_count =
        world.combat.projectiles.iter().filter(|projectile| is_in_view(projectile.position)).count() as f32;
    let nearby_tiles = (-6..=6).flat_map(|y| (-8..=8).map(move |x| hero + vec2(x as f32, y as f32)));
    let floor_tile_count = nearby_tiles
        .filter(|&position| world.map.is_walkable(position.floor().as_ivec2()) && world.is_visible(position))
        .count();
    let is_on_screen = |position: Vec2| ((position - hero).abs() - vec2(11.0, 5.5)).max_element() < 0.0;
    let is_upright = |scenery: &&Scenery| scenery.prop.is_some_and(|prop| !content.props[prop].flat);
    let prop_count =
        world.scenery.iter().filter(is_upright).filter(|scenery| is_on_screen(scenery.position)).count() as f32;
    let is_wall = |position: Vec2| world.map.is_wall(position.floor().as_ivec2());
    let has_wall_face = |x: i32| {
        (1..=5).any(|y| is_wall(hero + vec2(x as f32, -y as f32)) && !is_wall(hero + vec2(x as f32, 1.0 - y as f32)))
    };
    let wall_face_count = (-8..=8).filter(|&x| has_wall_face(x)).count() as f32;
    let has_telegraph = world
        .iter_telegraphs(content)
        .any(|telegraph| (0.3..0.7).contains(&world.now.progress_between(telegraph.start_tick, telegraph.hit_tick)));
    let boss_is_near =
        world.find_boss(content).is_some_and(|boss| is_in_view(boss.position) && boss.life > boss.max_life * 0.2);
    let boss_is_off_screen = world.find_active_boss(content).is_some_and(|boss| !is_in_view(boss.position));
    let multiplier = if boss_is_off_screen {
        0.05
    } else if !has_telegraph {
        1.0
    } else if boss_is_near {
        4.0
    } else {
        1.2
    };
    (1.0 + enemy_count + projectile_count.min(6.0) * 0.3).powi(2)
        * (1.0 + lightning.min(12.0) * 0.3)
        * (floor_tile_count as f32).powi(2)
        * (4.0 + prop_count)
        * (2.0 + wall_face_count).powi(2)
        * multiplier
}
