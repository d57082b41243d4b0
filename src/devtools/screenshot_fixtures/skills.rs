//! Stages one skill-tree skill being cast on a group of enemies.

use super::simulate_seconds;
use crate::autopilot::staging::level_up_to;
use crate::content::{AiRole, Class, Content, CreatureDef, Delivery, Id, NodeKind, Skill, Ticks};
use crate::scenes::{Game, SceneStack};
use crate::session::Session;
use crate::sim::{Command, GameState, PlayerId, PlayerInput, Step, spawn_enemy};
use glam::{Vec2, vec2};

/// After the level name banner has expired.
const ENEMY_SPAWN_TIME: Ticks = Ticks::from_millis(4000);
const CAST_TIME: Ticks = Ticks::from_millis(4400);
const ENEMY_COUNT: usize = 22;

pub fn list_ultimates(content: &Content) -> impl Iterator<Item = &str> {
    let nodes = content.classes.ids().flat_map(|class| content.get_skill_nodes(class));
    nodes.filter(|node| node.kind == NodeKind::Ultimate && node.skill.is_some()).map(|node| node.id.as_str())
}

/// The class and skill of the active or ultimate node with this `id`.
pub fn find_skill(content: &Content, id: &str) -> Option<(Id<Class>, Id<Skill>)> {
    content
        .classes
        .ids()
        .find_map(|class| Some((class, content.get_skill_nodes(class).find(|node| node.id == id)?.skill?)))
}

/// Spends `points` in the hero's first skill tree, so that its screen shows learned nodes.
pub fn learn_skills(content: &Content, state: &mut GameState, points: usize) {
    let nodes = content.get_skill_trees(state.get_host_hero().class).first().map_or(&[][..], |tree| &tree.nodes);
    let mut remaining = points;
    for node in nodes.iter().cycle().take(nodes.len() * points) {
        remaining -= usize::from(
            remaining > 0 && state.apply_command(content, PlayerId::HOST, &Command::Learn(node.id.clone())).is_ok(),
        );
    }
}

pub fn stage_skill(mut game: Game, id: &str, class: Id<Class>, skill: Id<Skill>) -> SceneStack {
    let content = &game.content;
    let level = content.levels.iter().find_map(|(_, level)| level.boss_room).unwrap_or(content.rules.class_room);
    let mut state = GameState::new(content, class, game.state().seed);
    level_up_to(content, &mut state, content.levels[level].level + 2);
    state.players[PlayerId::HOST].hero.skill_ranks.insert(id.to_owned(), 1);
    state.players[PlayerId::HOST].hero.hotbar[2] = Some(skill);
    // Mark every level as cleared, since a first clear would show a banner in the screenshot.
    state.story.tiers = content.levels.names().iter().map(|name| (name.clone(), 1)).collect();
    state.travel_to(content, level, 1);
    let world = &mut state.world;
    world.actors.iter_mut().skip(1).for_each(|boss| boss.life = 0.0);
    let center = world.map.find_nearest_walkable(world.map.size.as_vec2() / 2.0 - vec2(2.5, 0.0));
    (world.actors[PlayerId::HOST].position, world.actors[PlayerId::HOST].previous_position) = (center, center);
    state.recompute_player_stats(content, PlayerId::HOST);
    let is_basic_melee = |creature: &CreatureDef| {
        creature.role == AiRole::Fighter
            && creature.skills.len() == 1
            && creature.attack_range == 0.0
            && creature.speed > 0.0
    };
    let enemy = content.creatures.iter().find(|(_, creature)| is_basic_melee(creature)).map(|(id, _)| id);
    let capture_time = CAST_TIME + get_peak_delay(&content.skills[skill]);
    game.start_session(Session::new(state));

    let aim = center + vec2(4.0, 0.0);
    let mut app = SceneStack::with_spectator(game, move |_: &Content, state: &GameState| {
        Some(Step::from_input(
            PlayerId::HOST,
            PlayerInput { aim, slots: u8::from(state.world.now == CAST_TIME) << 2, ..PlayerInput::default() },
        ))
    });
    while app.game.state().world.now < ENEMY_SPAWN_TIME {
        app.update(Ticks::SECONDS_PER_TICK);
    }
    if let Some(enemy) = enemy {
        for index in 0..ENEMY_COUNT {
            let position = aim + vec2(2.0, 0.0) + Vec2::from_angle(index as f32 * 2.4) * (index as f32).sqrt();
            spawn_enemy(&mut app.game.session.edit_state().world, &app.game.content, enemy, &[], position);
        }
    }
    while app.game.state().world.now < capture_time {
        simulate_seconds(&mut app, Ticks::SECONDS_PER_TICK);
    }
    app
}

/// The delay from the start of a cast to its visual peak.
fn get_peak_delay(skill: &Skill) -> Ticks {
    let delay = match skill.delivery {
        Delivery::Zone(zone) => zone.delay + zone.stagger.mul_f32(f32::from(zone.extra) * 0.4) + Ticks(9),
        Delivery::Throw(throw) => Ticks::from_seconds((3.5 / throw.speed).min(1.0)),
        Delivery::Leap { time, .. } => time + Ticks(6),
        Delivery::Summon(_) => Ticks(105),
        Delivery::None => Ticks(50),
        Delivery::Nova(_) => Ticks(16),
        _ => Ticks(6),
    };
    (skill.windup + delay).min(Ticks::SECOND.mul_f32(5.0))
}
