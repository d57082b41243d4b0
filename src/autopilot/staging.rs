//! Puts a new hero into a level with fitting experience and story progress, for attract mode and screenshots.

use super::Autopilot;
use crate::content::{Content, CreatureDef, Id, LevelDef, LevelKind, Objective};
use crate::sim::{GameState, PlayerId, StoryState, spawn_enemy};
use glam::Vec2;

/// Levels a new hero up for `level_id` and moves them there.
pub fn prepare_hero_for_level(
    content: &Content,
    state: &mut GameState,
    level_id: Id<LevelDef>,
    boss: Option<Id<CreatureDef>>,
) {
    level_up_to(content, state, content.levels[level_id].level + 1);
    enter_level(content, state, level_id, boss);
}

pub fn level_up_to(content: &Content, state: &mut GameState, level: u32) {
    while state.get_host_hero().level < level.min(content.rules.hero.max_level) {
        state.award_experience(content, state.get_host_hero().get_next_level_cost(content));
    }
}

/// Moves the hero to `level_id`, and next to `boss` if given, with the story at the matching objective.
fn enter_level(content: &Content, state: &mut GameState, level_id: Id<LevelDef>, boss: Option<Id<CreatureDef>>) {
    let level_def = &content.levels[level_id];
    spend_points(content, state);
    if let Some((id, quest)) = content.quests.iter().find(|(_, quest)| quest.levels.contains(&level_id)) {
        let is_here = |objective: &Objective| match boss {
            Some(boss) => objective.matches_kill(content, boss),
            None => {
                level_def.creature_types().any(|creature| objective.matches_kill(content, creature))
                    || level_def.objects.iter().any(|object| object.matches_objective(objective))
            }
        };
        let step = quest.objectives.iter().position(is_here).unwrap_or(0);
        state.story = StoryState::at_step(content, id, step);
        // Count the objective's targets that precede `boss` as killed, which opens the gates on the path.
        let spawn = quest.levels.iter().flat_map(|&level_id| &content.levels[level_id].enemies);
        let targets = spawn.filter_map(|spawn| spawn.creature);
        let mut targets = targets.filter(|&id| {
            quest.objectives.get(step).is_some_and(|current_objective| current_objective.matches_kill(content, id))
        });
        let kill_count = targets.position(|id| Some(id) == boss).unwrap_or(0);
        state
            .story
            .active
            .iter_mut()
            .filter_map(|progress| progress.counts.get_mut(step))
            .for_each(|count| *count = kill_count as u32);
    }
    state.travel_to(content, level_id, 1);
    let (Some(boss), world) = (boss, &mut state.world) else { return };
    let boss_position = world.iter_enemies().find(|enemy| enemy.creature == Some(boss)).map(|enemy| enemy.position);
    let Some(boss_position) = boss_position else {
        let replaced_boss = world.find_boss(content).map(|other| (other.actor_id, other.position));
        world
            .actors
            .iter_mut()
            .filter(|actor| replaced_boss.is_some_and(|(other, _)| other == actor.actor_id))
            .for_each(|actor| actor.life = 0.0);
        spawn_enemy(
            world,
            content,
            boss,
            &[],
            replaced_boss.map_or(world.entrance + Vec2::X * 5.0, |(_, position)| position),
        );
        return;
    };
    let start_position =
        world.map.find_path(world.entrance, boss_position).into_iter().find(|step| step.distance(boss_position) > 7.0);
    if let Some(start_position) = start_position
        && level_def.kind != LevelKind::Arena
    {
        (world.actors[PlayerId::HOST].position, world.actors[PlayerId::HOST].previous_position) =
            (start_position, start_position);
    }
}

/// The autopilot spends points over several ticks, so let it finish before it faces a boss.
fn spend_points(content: &Content, state: &mut GameState) {
    const STEPS_PER_LEVEL: u32 = 20;
    let mut autopilot = Autopilot::new();
    for _ in 0..state.get_host_hero().level.min(100) * STEPS_PER_LEVEL {
        let step = autopilot.choose_step(content, state);
        state.apply_step(content, &step);
    }
}
