//! Several players in one game: separate inputs, owners of minions, damage and loot, and shared sight.

use super::arena::{Arena, get_test_content, offset_east};
use crate::support::HOST;
use glam::{Vec2, vec2};
use tithefall::autopilot::Autopilot;
use tithefall::content::{PartyRole, TICKS_PER_SECOND};
use tithefall::sim::{
    Command, CommandError, Event, GameState, Hero, Interactable, InteractableKind, InventoryCommand, MAX_PLAYERS,
    PlayerAction, PlayerId, PlayerInput, Step, drop_gear,
};

fn create_hero(class: &str) -> Hero {
    Hero::new(get_test_content(), get_test_content().classes.find_id(class).unwrap())
}

/// Adds a player whose hero stands at `position`, relative to the entrance.
fn add_guest(arena: &mut Arena, class: &str, position: Vec2) -> PlayerId {
    let guest = arena.state.add_player(get_test_content(), create_hero(class)).unwrap();
    arena.state.world.actors[guest].position = arena.state.world.entrance + position;
    guest
}

#[test]
fn two_heroes_fight_in_one_arena_and_a_snapshot_continues_the_fight() {
    let (content, mut arena) = (get_test_content(), Arena::new("stalker").with_high_life());
    let guest = add_guest(&mut arena, "technomancer", offset_east(16.0));
    arena.state.players[guest].hero.enhancements.life = 500;
    arena.state.recompute_player_stats(content, guest);
    for position in [vec2(-4.0, 0.0), vec2(-4.0, 2.0), vec2(20.0, 0.0), vec2(20.0, 2.0)] {
        arena.spawn_enemy("debtor_husk", position);
    }
    let mut autopilots = [HOST, guest].map(|player_id| (player_id, Autopilot::new().with_player(player_id)));
    let (mut state, mut hit_skills) = (arena.state, Vec::new());
    let mut restored = GameState::from_snapshot(&state.to_snapshot()).unwrap();
    for _ in 0..60 * TICKS_PER_SECOND {
        let mut steps = Vec::new();
        let inputs =
            autopilots.iter_mut().map(|(player_id, autopilot)| match autopilot.choose_action(content, &state) {
                PlayerAction::Tick(input) => input,
                PlayerAction::Command(command) => {
                    steps.push(Step::Command(*player_id, command));
                    PlayerInput::default()
                }
            });
        let tick = Step::Tick(inputs.collect());
        for step in steps.iter().chain([&tick]) {
            restored.apply_step(content, step);
            let events = state.apply_step(content, step).iter();
            hit_skills.extend(events.filter_map(|event| if let Event::Hit(hit) = event { hit.skill } else { None }));
        }
        if state.world.iter_enemies().next().is_none() {
            break;
        }
    }
    assert_eq!((state.play_stats.kills, state.state_hash()), (4, restored.state_hash()));
    let [host_hero, guest_hero] = [HOST, guest].map(|player_id| &state.players[player_id].hero);
    for hero in [host_hero, guest_hero] {
        assert!(hero.hotbar.iter().flatten().any(|skill| hit_skills.contains(skill)), "{:?} hit nothing", hero.class);
    }
    assert!(host_hero.experience > 0 && host_hero.experience == guest_hero.experience);
}

#[test]
fn each_input_moves_only_its_own_hero() {
    let mut arena = Arena::new("stalker");
    let guest = add_guest(&mut arena, "stalker", Vec2::ZERO);
    let inputs = [Vec2::X, Vec2::Y].map(|move_direction| PlayerInput { move_direction, ..PlayerInput::default() });
    (0..30).for_each(|_| _ = arena.state.tick(get_test_content(), &inputs));
    let [host_offset, guest_offset] =
        [HOST, guest].map(|player_id| arena.get_position(arena.state.world.actors[player_id].actor_id));
    assert!(host_offset.x > 1.0 && host_offset.y == 0.0 && guest_offset.y > 1.0 && guest_offset.x == 0.0);
}

#[test]
fn enemies_walk_around_a_wall_to_the_nearest_hero() {
    let mut arena = Arena::in_level("stalker", "walled");
    arena.state.world.actors[HOST].position -= offset_east(28.0);
    add_guest(&mut arena, "stalker", Vec2::ZERO);
    let [near_host, behind_wall] = [-20.0, 6.0].map(|x| arena.spawn_enemy("walker", offset_east(x)));
    arena.wait_millis(10_000);
    assert!(arena.get_position(near_host).distance(offset_east(-28.0)) < 2.0);
    assert!(arena.get_position(behind_wall).length() < 2.0);
}

#[test]
fn minions_belong_to_their_summoner_and_travel_with_them() {
    let (content, mut arena) = (get_test_content(), Arena::new("hordemonger"));
    let guest = add_guest(&mut arena, "hordemonger", offset_east(12.0));
    let hotbar = arena.state.players[guest].hero.hotbar;
    let is_summon = |&slot: &usize| {
        hotbar[slot].is_some_and(|id| matches!(content.skills[id].delivery, tithefall::content::Delivery::Summon(_)))
    };
    let slot = (0..hotbar.len()).find(is_summon).unwrap();
    let input = PlayerInput { slots: 1 << slot, aim: arena.state.world.entrance, ..PlayerInput::default() };
    (0..3 * TICKS_PER_SECOND).for_each(|_| _ = arena.state.apply_step(content, &Step::from_input(guest, input)));
    let count_minions = |state: &GameState| {
        [HOST, guest].map(|player_id| state.world.iter_minions(player_id, hotbar[slot].unwrap()).count())
    };
    let counts = count_minions(&arena.state);
    assert!(counts[0] == 0 && counts[1] > 0, "{counts:?}");
    arena.state.travel_to(content, content.rules.town, 1);
    assert_eq!((count_minions(&arena.state), arena.state.world.actors.heroes().len()), (counts, 2));
}

#[test]
fn loot_drops_for_each_player_and_only_its_owner_takes_it() {
    let (content, mut arena) = (get_test_content(), Arena::new("technomancer"));
    let guest = add_guest(&mut arena, "stalker", offset_east(-3.0));
    arena.spawn_enemy("prize", offset_east(3.0));
    arena.cast_skill(content.skills.get_name(arena.state.players[HOST].hero.hotbar[0].unwrap()), offset_east(3.0));
    arena.wait_millis(5000);
    let paste = [HOST, guest].map(|player_id| arena.state.players[player_id].hero.paste);
    assert!(paste[0] > 0 && paste[0] == paste[1], "{paste:?}");

    let (gear, position) = (super::loot::create_plain_gear(content, "hard_hat"), arena.state.world.entrance);
    let id = drop_gear(&mut arena.state.world, gear, position, Some(guest));
    let command = Command::Gear(InventoryCommand::PickUp(id));
    assert_eq!(arena.state.apply_command(content, HOST, &command).err(), Some(CommandError::NotAllowed));
    arena.state.apply_command(content, guest, &command).unwrap();
    arena.wait_millis(3000);
    assert!(arena.state.players[guest].hero.inventory.iter().any(|(_, gear)| gear.item == "hard_hat"));
}

#[test]
fn the_fight_goes_on_until_every_hero_is_dead() {
    let (content, mut arena) = (get_test_content(), Arena::new("stalker"));
    let guest = add_guest(&mut arena, "stalker", offset_east(20.0));
    arena.spawn_enemy("executioner", offset_east(21.0));
    arena.wait_millis(5000);
    assert!(arena.state.players[guest].death.is_some() && arena.state.players[HOST].death.is_none());
    assert_eq!(arena.state.apply_command(content, guest, &Command::ReturnToTown).err(), Some(CommandError::NotAllowed));
    arena.spawn_enemy("executioner", offset_east(1.0));
    arena.wait_millis(5000);
    arena.state.apply_command(content, guest, &Command::ReturnToTown).unwrap();
    assert_eq!(arena.state.world.actors.iter_living_heroes().count(), 2);
}

#[test]
fn a_hero_who_was_dead_or_absent_is_alive_when_a_frozen_level_resumes() {
    let (content, mut arena) = (get_test_content(), Arena::new("stalker"));
    let guest = add_guest(&mut arena, "stalker", offset_east(20.0));
    arena.spawn_enemy("executioner", offset_east(21.0));
    arena.wait_millis(5000);
    assert!(arena.state.players[guest].death.is_some());
    arena.state.freeze_level_and_go_to_town(content);
    let late_guest = add_guest(&mut arena, "technomancer", Vec2::ZERO);
    let is_return_portal = |interactable: &Interactable| interactable.kind == InteractableKind::ReturnPortal;
    let portal = arena.state.world.interactables.iter().position(is_return_portal).unwrap();
    arena.state.apply_command(content, HOST, &Command::Interact(portal)).unwrap();
    assert!((0..30 * TICKS_PER_SECOND).any(|_| arena.state.tick(content, &[]).contains(&Event::LevelEntered)));
    assert_eq!(arena.state.world.actors.iter_living_heroes().count(), 3);
    assert!(arena.state.get_vitals(late_guest).current_mana > 0.0);
}

#[test]
fn sight_is_shared_in_a_dark_level() {
    let (content, mut arena) = (get_test_content(), Arena::new("stalker"));
    arena.state.travel_to(content, content.levels.find_id("quest_001_dungeon").unwrap(), 1);
    let world = &arena.state.world;
    let hidden_position =
        world.iter_enemies().map(|enemy| enemy.position).find(|&position| !world.is_visible(position)).unwrap();
    let offset = hidden_position - world.entrance;
    add_guest(&mut arena, "stalker", offset);
    arena.run_tick(PlayerInput::default());
    assert!(arena.state.world.is_visible(hidden_position) && arena.state.world.is_visible(arena.state.world.entrance));
}

#[test]
fn a_full_game_or_a_run_refuses_a_player_and_an_unknown_player_has_no_commands() {
    let (content, mut state) = (get_test_content(), Arena::new("stalker").state);
    let mut run = GameState::start_run(content, state.get_host_hero().class, 1, &PartyRole::ALL);
    let guests: Vec<_> = std::iter::from_fn(|| state.add_player(content, create_hero("stalker")).ok()).collect();
    assert_eq!(guests.len() + 1, MAX_PLAYERS);
    assert_eq!(run.add_player(content, create_hero("stalker")), Err(CommandError::NotAllowed));
    assert_eq!(run.apply_command(content, guests[0], &Command::EndDialogue).err(), Some(CommandError::NotAllowed));
}
