//! Catacombs event rooms: choices, outcome probabilities and curses.

use super::{TestRun, get_catacombs_rules};
use crate::rules::arena::{assert_within, get_test_content, offset_east};
use crate::support::HOST;
use glam::Vec2;
use tithefall::content::PartyRole::{Rogue, Warrior};
use tithefall::sim::{Command, CommandError, Event, FloorFeature, RunCommand, RunPrompt, apply_healing};

const FLOOR: u32 = 7;

/// Life change, gold change, whether an item was given, and whether a curse was applied.
type Effects = (i32, i32, bool, bool);
/// Each possible outcome, with its probability.
type Outcomes<'a> = &'a [(f32, Effects)];

fn open_event(base: &TestRun, id: &str) -> TestRun {
    let mut test_run = base.clone();
    let (event, interactable) = (
        get_catacombs_rules().events.iter().position(|event| event.id == id).unwrap(),
        base.get_run_state().get_stairs_index(),
    );
    test_run.state.run.as_mut().unwrap().prompt = Some(RunPrompt::Event { interactable, event });
    test_run
}

fn create_test_run() -> TestRun {
    let mut test_run = TestRun::new("stalker", FLOOR, &[Warrior]);
    (test_run.state.players[HOST].hero.enhancements.life, test_run.state.players[HOST].hero.scrap) = (50, 5000);
    test_run.state.recompute_player_stats(get_test_content(), HOST);
    test_run.get_member_mut(Rogue).life = 5000.0;
    test_run
}

fn measure_effects(test_run: &mut TestRun) -> Effects {
    let (scale, hero) = (get_catacombs_rules().get_floor_scale(FLOOR), test_run.get_member_id(Rogue));
    let items = test_run.state.world.ground.items.len() + test_run.state.players[HOST].hero.item_counts.len();
    let (life, gold) = (
        (test_run.get_member_mut(Rogue).life - 5000.0) / scale.healing,
        (test_run.state.players[HOST].hero.scrap as f32 - 5000.0) / scale.gold,
    );
    (life.round() as i32, gold.round() as i32, items == 1, test_run.find_status(hero, "curse").is_some())
}

#[test]
fn every_choice_has_expected_outcomes_and_probabilities() {
    const ROLLS: u64 = 300;
    let (base, floor) = (create_test_run(), FLOOR as i32);
    let life_and_gold = |life, gold| (life, gold, false, false);
    let (nothing, item) = (life_and_gold(0, 0), (0, 0, true, false));
    let table: [(&str, usize, Outcomes); 18] = [
        ("altar", 0, &[(1.0, life_and_gold(20 + floor, -50))]),
        ("altar", 1, &[(0.5, life_and_gold(-(10 + floor), 0)), (0.5, (0, 30 + 2 * floor, true, false))]),
        ("altar", 2, &[(1.0, nothing)]),
        ("fountain", 0, &[(0.7, life_and_gold(25 + floor, 0)), (0.3, life_and_gold(-(15 + floor), 0))]),
        ("fountain", 1, &[(1.0, item)]),
        ("merchant", 0, &[(1.0, life_and_gold(-20, 40 + 3 * floor))]),
        ("merchant", 1, &[(1.0, life_and_gold(30 + floor, -30))]),
        ("merchant", 2, &[(1.0, nothing)]),
        ("trap_room", 0, &[(0.6, nothing), (0.4, life_and_gold(-(10 + floor / 2), 0))]),
        ("trap_room", 1, &[(1.0, life_and_gold(-(5 + floor / 3), 10))]),
        ("shrine", 0, &[(1.0, life_and_gold(15 + floor / 2, 0))]),
        ("shrine", 1, &[(0.4, (-(20 + floor), 0, false, true)), (0.6, (0, 50 + 2 * floor, true, false))]),
        ("chest", 0, &[(0.5, life_and_gold(-(8 + floor / 2), 0)), (0.5, (0, 20 + 2 * floor, true, false))]),
        ("chest", 1, &[(1.0, life_and_gold(0, 15 + floor))]),
        ("ghost", 0, &[(0.5, life_and_gold(10, 20)), (0.5, life_and_gold(-(10 + floor / 2), 0))]),
        ("ghost", 1, &[(1.0, nothing)]),
        (
            "mushroom",
            0,
            &[(0.33, life_and_gold(20 + floor, 0)), (0.33, life_and_gold(-(10 + floor / 2), 0)), (0.34, nothing)],
        ),
        ("mushroom", 1, &[(1.0, item)]),
    ];
    assert_eq!(get_catacombs_rules().events.iter().map(|event| event.choices.len()).sum::<usize>(), table.len());
    for (id, choice, results) in table {
        let rolled = |seed| {
            let mut test_run = open_event(&base, id);
            test_run.state.world.seed = seed;
            test_run.send_run_command(RunCommand::Choose(choice)).unwrap();
            assert_eq!(test_run.send_run_command(RunCommand::Choose(choice)), Err(CommandError::NotAllowed));
            measure_effects(&mut test_run)
        };
        let seen: Vec<_> = (0..if results.len() > 1 { ROLLS } else { 3 }).map(rolled).collect();
        assert!(
            seen.iter().all(|seen| results.iter().any(|(_, expected)| expected == seen)),
            "{id} {choice}: {seen:?}"
        );
        let data = &get_catacombs_rules().events.iter().find(|event| event.id == id).unwrap().choices[choice].results;
        for (index, (chance, expected)) in results.iter().enumerate() {
            assert_within(
                seen.iter().filter(|seen| *seen == expected).count() as f32 / seen.len() as f32,
                *chance,
                0.08,
            );
            assert!(index + 1 == results.len() || data[index].chance == *chance, "{id} {choice}");
        }
    }
}

#[test]
fn unaffordable_choice_is_rejected_and_event_damage_is_not_lethal() {
    let mut base = create_test_run();
    (base.state.players[HOST].hero.scrap, base.get_member_mut(Rogue).life, base.get_member_mut(Warrior).life) =
        (0, 5.0, 5.0);
    let mut merchant = open_event(&base, "merchant");
    assert_eq!([0, 1, 9].map(|choice| merchant.send_run_command(RunCommand::Choose(choice)).is_err()), [true; 3]);
    let mut trap = open_event(&base, "trap_room");
    trap.send_run_command(RunCommand::Choose(1)).unwrap();
    assert_eq!([trap.get_member_mut(Rogue).life, trap.get_member_mut(Warrior).life], [1.0; 2]);
}

#[test]
fn curse_halves_healing_until_next_floor() {
    let cursed = |seed| {
        let mut test_run = open_event(&create_test_run(), "shrine");
        test_run.state.world.seed = seed;
        test_run.send_run_command(RunCommand::Choose(1)).unwrap();
        test_run.get_party().is_cursed.then_some(test_run)
    };
    let mut test_run = (0..).find_map(cursed).unwrap();
    test_run.wait_millis(20_000);
    assert_eq!(apply_healing(&mut test_run.state.world, get_test_content(), HOST.index(), 100.0), 50.0);
    test_run.state.run.as_mut().unwrap().prompt = Some(RunPrompt::FloorCleared);
    test_run.send_run_command(RunCommand::Descend).unwrap();
    test_run.get_member_mut(Rogue).life = 1.0;
    assert_eq!(apply_healing(&mut test_run.state.world, get_test_content(), HOST.index(), 100.0), 100.0);
}

#[test]
fn event_is_rejected_in_combat_and_triggers_once() {
    let event = |test_run: &TestRun| {
        test_run
            .get_run_state()
            .features
            .iter()
            .find(|(_, each)| matches!(each, FloorFeature::Event(_)))
            .map(|each| each.0)
    };
    let mut test_run = (0..)
        .map(|seed| TestRun::with_progress("stalker", seed, 1, &[], |_| {}))
        .find(|test_run| event(test_run).is_some())
        .unwrap();
    let interactable = event(&test_run).unwrap();
    test_run.move_hero(test_run.state.world.interactables[interactable].position + Vec2::Y);
    let dummy = test_run.spawn_enemy("dummy", &[], offset_east(3.0));
    test_run.interact_with(interactable);
    assert!(
        test_run.get_run_state().prompt.is_none()
            && test_run.log.iter().any(|(_, event)| *event == Event::CommandRejected(CommandError::InCombat))
    );
    test_run.get_actor_mut(dummy).life = 0.0;
    test_run.wait_millis(17);
    test_run.interact_with(interactable);
    test_run.state.players[HOST].hero.scrap = 1000;
    test_run.send_run_command(RunCommand::Choose(1)).unwrap();
    assert_eq!(test_run.send_command(Command::Interact(interactable)), Err(CommandError::NotAllowed));
}
