//! Catacombs run lifecycle: stairs, endings, rewards and autopilot runs.

use super::{TestRun, get_catacombs_rules};
use crate::rules::arena::{get_builtin_content, get_test_content, offset_east};
use crate::support::HOST;
use crate::support::RunnerExt;
use PartyRole::Mage;
use tithefall::autopilot::{AutopilotOutcome, AutopilotRunner, Goal};
use tithefall::content::{Menu, PartyRole};
use tithefall::sim::{
    Command, CommandError, Event, GameState, InventoryCommand, PlayerInput, RunCommand, RunEvent, RunOutcome,
};

fn kill_floor_boss(floor: u32) -> TestRun {
    let mut test_run = TestRun::new("technomancer", floor, &[]);
    let boss = test_run.spawn_enemy(
        get_test_content().creatures.get_name(get_catacombs_rules().get_floor_boss(floor).unwrap().0),
        &[],
        offset_east(3.0),
    );
    test_run.get_actor_mut(boss).life = 1.0;
    let position = test_run.get_actor_mut(boss).position;
    let mut early = test_run.clone();
    early.interact_with(early.get_run_state().get_stairs_index());
    assert!(early.log.iter().any(|(_, event)| *event == Event::CommandRejected(CommandError::StairsSealed)));
    test_run.hold_input(PlayerInput { aim: position, slots: 1, ..PlayerInput::default() }, 1000);
    test_run
}

#[test]
fn boss_locks_stairs_and_final_boss_death_wins_run() {
    let test_run = kill_floor_boss(4);
    assert!(test_run.get_event_ticks(RunEvent::StairsOpened).len() == 1 && test_run.get_run_state().result.is_none());
    let test_run = kill_floor_boss(20);
    assert_eq!(
        (test_run.get_run_state().result.unwrap().outcome, test_run.get_run_state().progress.cleared_floor),
        (RunOutcome::Won, 20)
    );
}

#[test]
fn town_portal_is_rejected_and_death_ends_run() {
    let mut test_run = TestRun::new("stalker", 3, &[]);
    assert_eq!(test_run.send_command(Command::TownPortal), Err(CommandError::NotAllowed));
    test_run.spawn_enemy("executioner", &[], offset_east(1.0));
    test_run.wait_millis(2000);
    let ending = test_run.get_run_state().result.unwrap();
    assert_eq!(
        (ending.outcome, ending.killer),
        (RunOutcome::Died, get_test_content().creatures.find_id("executioner"))
    );
    assert!(
        test_run.send_command(Command::ReturnToTown).is_err() && test_run.send_run_command(RunCommand::GiveUp).is_err()
    );
    assert_eq!(test_run.get_event_ticks(RunEvent::Ended(RunOutcome::Died)).len(), 1);
}

#[test]
fn reward_increases_with_depth_and_fewer_hirelings() {
    let reward = |cleared: u32, hirelings: &[PartyRole]| {
        TestRun::new("stalker", cleared + 1, hirelings).get_run_state().progress.compute_reward(get_test_content())
    };
    assert_eq!(
        [reward(0, &[]), reward(4, &PartyRole::ALL), reward(4, &[Mage])],
        [(0, 0), (250, 15_000), (425, 25_500)]
    );
}

#[test]
fn vendor_limits_life_potions() {
    let vendor = |test_run: &TestRun| test_run.state.world.find_menu_interactable(get_test_content(), Menu::Vendor);
    let mut test_run = (0..)
        .map(|seed| TestRun::with_progress("stalker", seed, 1, &[], |_| {}))
        .find(|each| vendor(each).is_some())
        .unwrap();
    test_run.state.players[HOST].hero.scrap = 10_000;
    test_run.interact_with(vendor(&test_run).unwrap());
    let mut buy = || test_run.send_command(Command::Gear(InventoryCommand::BuySupply("life_potion".into())));
    assert!(
        (0..get_catacombs_rules().party.max_potions).all(|_| buy().is_ok())
            && buy() == Err(CommandError::PotionLimitReached)
    );
    assert!(!test_run.state.players[HOST].hero.inventory.shop.stock.is_empty());
}

#[test]
fn the_autopilot_clears_five_floors_with_every_class_and_fires_every_combo() {
    let (content, mut fired) = (get_builtin_content(), std::collections::BTreeSet::new());
    for class in content.classes.ids() {
        let mut state = GameState::start_run(content, class, 1, &PartyRole::ALL);
        assert_eq!(
            (
                state.players[HOST].hero.level,
                state.players[HOST].hero.scrap,
                state.players[HOST].hero.inventory.iter().count()
            ),
            (1, 0, 0)
        );
        let outcome = AutopilotRunner::new(content, &state, Goal::from_name(content, "floor_5").unwrap())
            .run_to_end(content, &mut state);
        assert_eq!(outcome, AutopilotOutcome::Reached, "{}", content.classes.get_name(class));
        // Restoration requires a damaged Rogue, so one run continues to the harder floors.
        if content.classes.get_name(class) == "technomancer" {
            AutopilotRunner::new(content, &state, Goal::Floor(14)).run_to_end(content, &mut state);
        }
        fired.extend(state.run.unwrap().progress.combos.into_keys());
    }
    assert_eq!(fired.len(), 5, "{fired:?}");
}
