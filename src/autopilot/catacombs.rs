//! Autopilot behavior in the Catacombs: party orders, events, training branches, boons and floor exploration.

use crate::content::{Content, EventChoice, EventRoom, PartyRole, Tiles};
use crate::sim::{
    Actor, AiState, Command, FloorFeature, GameState, Guidance, PlayerAction, PlayerId, PlayerInput, RunCommand,
    RunProgress, RunPrompt, RunState, World,
};

/// The party order is issued when an enemy is within this distance.
const ORDER_RANGE: Tiles = 5.5;

fn to_command(run_command: RunCommand) -> Command {
    Command::Run(run_command)
}

/// Returns the next step at an event or a landing, where the simulation does not tick, or after the run has ended.
pub fn next_paused_action(content: &Content, state: &GameState, player_id: PlayerId) -> Option<PlayerAction> {
    let run = state.run.as_ref()?;
    if run.result.is_some() {
        return Some(PlayerAction::Tick(PlayerInput::default()));
    }
    let command = match run.prompt? {
        RunPrompt::Event { event, .. } => {
            choose_event_option(content, state, player_id, &content.catacombs.events[event], run.progress.floor)?
        }
        RunPrompt::FloorCleared => choose_landing_command(content, state.seed, &run.progress),
    };
    Some(PlayerAction::Command(to_command(command)))
}

/// Picks the choice with the highest expected value, using the probabilities shown to the player.
fn choose_event_option(
    content: &Content,
    state: &GameState,
    player_id: PlayerId,
    event: &EventRoom,
    floor: u32,
) -> Option<RunCommand> {
    const ITEM_VALUE: f32 = 25.0;
    let hero = &state.world.actors[player_id];
    let life_fraction = hero.life / hero.max_life;
    let score_life =
        |life: f32| life * if life > 0.0 { 3.0 * (1.0 - life_fraction) } else { 2.5 - 1.5 * life_fraction };
    let score = |choice: &EventChoice| {
        let mut score = score_life(-choice.costs.life) - choice.costs.gold / 2.0;
        for (result, chance) in choice.result_probabilities() {
            let extras = f32::from(result.gear || result.item.is_some()) - 2.0 * f32::from(result.curses);
            score += chance
                * (score_life(result.life.value_at_floor(floor))
                    + result.gold.value_at_floor(floor) / 2.0
                    + extras * ITEM_VALUE);
        }
        score
    };
    let available =
        event.choices.iter().enumerate().filter(|(_, choice)| state.find_unmet_cost(content, choice).is_none());
    available.max_by(|a, b| score(a.1).total_cmp(&score(b.1))).map(|(index, _)| RunCommand::Choose(index))
}

/// `seed` selects the training branch, so that a sweep of seeds covers every branch.
fn choose_landing_command(content: &Content, seed: u64, progress: &RunProgress) -> RunCommand {
    let train = |member: PartyRole| {
        let branches = content.catacombs.roles[member].branches.iter();
        let available: Vec<_> =
            branches.filter(|branch| progress.validate_training(content, member, &branch.id).is_ok()).collect();
        let branch = available.get(((seed >> member as u32) % available.len().max(1) as u64) as usize)?;
        Some(RunCommand::Train { member, branch: branch.id.clone() })
    };
    let boon = || progress.get_offered_boons(content, seed).first().map(|boon| RunCommand::TakeBoon(boon.id.clone()));
    progress.iter_members().find_map(train).or_else(boon).unwrap_or(RunCommand::Descend)
}

pub fn choose_party_order(
    content: &Content,
    world: &World,
    player_id: PlayerId,
    enemies: &[&Actor],
) -> Option<Command> {
    let (party, hero) = (world.party.as_ref()?, &world.actors[player_id]);
    let hero_member = party
        .members
        .first()
        .filter(|hero_member| hero_member.is_ready(world.now) && hero_member.pending_command.is_none())?;
    let enemy = enemies
        .iter()
        .min_by(|a, b| hero.range_to(a).total_cmp(&hero.range_to(b)))
        .filter(|enemy| hero.range_to(enemy) < ORDER_RANGE)?;
    // An order that moves the hero behind the enemy could end inside a telegraph.
    let is_unsafe = content.catacombs.roles[hero_member.role].from_behind
        && world.iter_telegraphs(content).any(|telegraph| telegraph.shape.signed_distance(enemy.position) < 1.5);
    (!is_unsafe).then(|| to_command(RunCommand::Party { member: None, aim: Some(enemy.position) }))
}

/// Priority: downed party members, pursuing enemies, discovered features, unexplored rooms, and then the stairs.
pub fn find_target(content: &Content, state: &GameState, run: &RunState) -> Option<Guidance> {
    let world = &state.world;
    let downed = world.party.iter().flat_map(|party| &party.members).find_map(|member| member.downed);
    let is_visitable = |&&(index, feature): &&(usize, FloorFeature)| {
        feature != FloorFeature::Stairs
            && world.interactables[index].is_present
            && world.is_explored(world.interactables[index].position)
    };
    let pursuer = || {
        if world.is_in_combat(content) { world.iter_enemies().find(|enemy| enemy.ai == AiState::Awake) } else { None }
    };
    (downed.map(|downed| Guidance::MoveTo(downed.position)))
        .or_else(|| pursuer().map(|enemy| Guidance::MoveTo(enemy.position)))
        .or_else(|| run.features.iter().find(is_visitable).map(|&(index, _)| Guidance::Use(index)))
        .or_else(|| run.find_unvisited_room(world).map(Guidance::MoveTo))
        .or_else(|| run.get_navigation_target(content, world))
}
