//! Portals, death and quest rewards: which state each preserves and which it resets.

use super::arena::{get_builtin_content, load_with_mod, offset_east};
use crate::support::HOST;
use serde_json::json;
use std::sync::LazyLock;
use tithefall::autopilot::Autopilot;
use tithefall::content::{Id, Quest, QuestState, TICKS_PER_SECOND};
use tithefall::sim::{
    Command, CommandError, Event, Faction, GameState, Hero, InteractableKind, Potion, Rng, RngStream, Step, spawn_enemy,
};

fn get_first_quest_id() -> Id<Quest> {
    get_builtin_content().quests.find_id("quest_001").unwrap()
}

fn get_level_name(state: &GameState) -> &'static str {
    get_builtin_content().levels.get_name(state.world.level_id)
}

/// Runs the autopilot on the first quest until `predicate` holds, and returns the emitted events.
fn run_autopilot_until(state: &mut GameState, predicate: impl Fn(&GameState) -> bool) -> Vec<Event> {
    let (mut autopilot, mut events) = (Autopilot::with_quest(get_first_quest_id()), Vec::new());
    while !predicate(state) {
        assert_eq!(autopilot.get_stall_reason(), None);
        let step = autopilot.choose_step(get_builtin_content(), state);
        events.extend(state.apply_step(get_builtin_content(), &step));
    }
    events
}

/// A game in which a Hordemonger has just entered the boss room.
fn create_game_in_boss_room() -> GameState {
    static STATE: LazyLock<std::sync::Mutex<GameState>> = LazyLock::new(|| {
        let mut state =
            GameState::new(get_builtin_content(), get_builtin_content().classes.find_id("hordemonger").unwrap(), 1);
        run_autopilot_until(&mut state, |state| get_level_name(state) == "bailiff_court");
        state.into()
    });
    STATE.lock().unwrap().clone()
}

fn wait_until(state: &mut GameState, predicate: impl Fn(&GameState) -> bool) {
    let is_satisfied = (0..120 * TICKS_PER_SECOND).any(|_| {
        state.tick(get_builtin_content(), &[]);
        predicate(state)
    });
    assert!(is_satisfied);
}

fn count_minions(state: &GameState) -> usize {
    state.world.actors.iter().filter(|actor| actor.faction == Faction::Ally).count() - 1
}

#[test]
fn minions_follow_through_the_boss_portal_and_the_town_portal() {
    let mut state = create_game_in_boss_room();
    let followers = count_minions(&state);
    assert!(followers > 0);
    state.world.actors.iter_mut().filter(|actor| actor.faction == Faction::Enemy).for_each(|boss| boss.life = 0.0);
    state.apply_command(get_builtin_content(), HOST, &Command::TownPortal).unwrap();
    wait_until(&mut state, |state| state.is_in_town(get_builtin_content()));
    assert_eq!(count_minions(&state), followers);
    assert!(state.world.actors.iter().all(|actor| actor.position.distance(state.world.entrance) < 3.0));
}

#[test]
fn deaths_caused_by_potion_effects_are_counted() {
    let potions = json!({"life_potion": {"on_use": [{"cast": "ice_nova"}]}, "mana_potion": {"on_use": ["perish"]}});
    let content = &load_with_mod(&[("items", potions), ("enemy_data", json!({"gnat": {"health": 1, "xp_value": 5}}))]);
    let mut state = GameState::new(content, content.classes.find_id("technomancer").unwrap(), 1);
    let drink = |state: &mut GameState, potion| {
        (state.world.actors[HOST].life, state.world.hero_states[HOST].mana) = (100.0, 0.0);
        state.apply_command(content, HOST, &Command::Drink(potion)).unwrap();
        (0..content.rules.potions.cooldown.0).for_each(|_| _ = state.tick(content, &[]));
    };
    let entrance = state.world.entrance;
    spawn_enemy(
        &mut state.world,
        content,
        content.creatures.find_id("gnat").unwrap(),
        &[],
        entrance + offset_east(1.0),
    );
    drink(&mut state, Potion::Life);
    assert_eq!(state.play_stats.kills, 1);
    drink(&mut state, Potion::Mana);
    assert!(state.players[HOST].death.is_some() && state.play_stats.deaths == 1);
}

#[test]
fn death_costs_a_tenth_of_scrap_keeps_the_quest_and_resets_the_boss() {
    let (content, mut state) = (get_builtin_content(), create_game_in_boss_room());
    let full = state.world.find_boss(content).unwrap().life;
    run_autopilot_until(&mut state, |state| state.world.find_boss(content).unwrap().life < full * 0.8);
    let story = state.story.clone();
    (state.players[HOST].hero.scrap, state.world.actors[HOST].life, state.world.hero_states[HOST].shield) =
        (1000, 1.0, 0.0);
    wait_until(&mut state, |state| state.players[HOST].death.is_some());
    assert_eq!(state.players[HOST].death.unwrap().killer, content.creatures.find_id("bailiff"));
    assert_eq!(state.apply_command(content, HOST, &Command::Drink(Potion::Life)).err(), Some(CommandError::NotAllowed));

    state.apply_command(content, HOST, &Command::ReturnToTown).unwrap();
    assert_eq!(
        (get_level_name(&state), state.players[HOST].hero.scrap, state.play_stats.deaths, &state.story),
        ("spawn_town", 900, 1, &story)
    );
    assert_eq!(state.get_vitals(HOST).current_life, state.world.actors[HOST].max_life);

    run_autopilot_until(&mut state, |state| get_level_name(state) == "quest_001_dungeon");
    let near = state.world.find_interactable_in_range(HOST).map(|index| state.world.interactables[index].kind);
    assert_eq!(near, Some(InteractableKind::BossPortal { open: true }));
    run_autopilot_until(&mut state, |state| get_level_name(state) == "bailiff_court");
    assert_eq!(state.world.find_boss(content).unwrap().life, full);
    run_autopilot_until(&mut state, |state| {
        state.story.get_quest_state(content, get_first_quest_id()) == QuestState::Done
    });
}

#[test]
fn defeated_boss_does_not_respawn_and_quest_reward_is_granted_once() {
    let (content, mut state) = (get_builtin_content(), create_game_in_boss_room());
    run_autopilot_until(&mut state, |state| state.world.find_boss(content).is_none());
    state.apply_command(content, HOST, &Command::TownPortal).unwrap();
    wait_until(&mut state, |state| state.is_in_town(content));
    run_autopilot_until(&mut state, |state| get_level_name(state) == "bailiff_court");
    assert!(state.world.find_boss(content).is_none());

    run_autopilot_until(&mut state, |state| state.is_in_town(content));
    let (rewards, before) = (&content.quests[get_first_quest_id()].rewards, state.players[HOST].hero.clone());
    let events = run_autopilot_until(&mut state, |state| {
        state.story.get_quest_state(content, get_first_quest_id()) == QuestState::Done
    });
    assert_eq!(events.iter().filter(|event| **event == Event::QuestCompleted(get_first_quest_id())).count(), 1);
    let grafters = |hero: &Hero| hero.inventory.iter().filter(|(_, gear)| gear.item == "arm_grafter").count();
    assert_eq!((grafters(&before), grafters(&state.players[HOST].hero)), (0, 1));
    assert_eq!(state.players[HOST].hero.inventory.iter().count(), before.inventory.iter().count() + 1);
    let mut expected_hero = Hero {
        scrap: before.scrap + u64::from(rewards.scrap),
        inventory: state.players[HOST].hero.inventory.clone(),
        ..before
    };
    expected_hero.gain_experience(content, rewards.exp.into());
    assert_eq!(state.players[HOST].hero, expected_hero);

    // Send random replies, to cover each of Bob's remaining dialogue options several times.
    let bob = state
        .dialogue
        .as_ref()
        .map(|dialogue| dialogue.speaker)
        .or(state.world.find_interactable_in_range(HOST))
        .unwrap();
    let mut rng = Rng::new(1, RngStream::Cosmetic);
    for _ in 0..300 {
        let command = if state.dialogue.is_some() {
            Command::Reply(rng.range_i32(0, 3) as usize)
        } else {
            Command::Interact(bob)
        };
        state.apply_step(content, &Step::Command(HOST, command));
        state.tick(content, &[]);
    }
    assert_eq!(state.players[HOST].hero, expected_hero);
}
