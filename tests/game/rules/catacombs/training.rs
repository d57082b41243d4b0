//! Catacombs progression: training branches, points and boon offers.

use super::{TestRun, get_catacombs_rules};
use crate::rules::arena::{assert_within, get_test_content};
use PartyRole::{Healer, Mage, Rogue, Warrior};
use tithefall::content::{PartyRole, Perk, Stat};
use tithefall::sim::{CommandError, Faction, RunCommand};

/// Returns life, attack, defense, skill power, healing and critical chance, in unscaled units.
fn get_base_stats(test_run: &TestRun, role: PartyRole) -> [f32; 6] {
    let (actor_id, scale) = (test_run.get_member_id(role), get_catacombs_rules().get_floor_scale(1));
    let actor = test_run.state.world.actors.find(actor_id).unwrap();
    [
        test_run.get_stat(actor_id, Stat::Life) / scale.life,
        test_run.get_base_damage(actor_id) / scale.attack,
        test_run.get_stat(actor_id, Stat::Armour) / scale.defence,
        test_run.get_party().get_member(role).unwrap().perks.get(Perk::SkillPower),
        test_run.state.world.compute_stat_total(get_test_content(), actor, Stat::HealingReceived, None).apply_to(100.0),
        test_run.get_stat(actor_id, Stat::CritChance) * 100.0,
    ]
}

#[test]
fn every_training_node_adds_its_stat_to_hireling_or_hero() {
    let [life, attack, defense, power, healing, critical] = [0, 1, 2, 3, 4, 5];
    for (role, branch, nodes) in [
        (Warrior, "tank", [("Iron Skin", defense, 3.0), ("Fortify", life, 20.0), ("Bulwark", defense, 5.0)]),
        (Warrior, "berserker", [("Fury", attack, 4.0), ("Reckless Strike", power, 20.0), ("Bloodlust", attack, 6.0)]),
        (Mage, "elementalist", [("Amplify", power, 15.0), ("Surge", attack, 5.0), ("Overload", power, 25.0)]),
        (Mage, "chronomancer", [("Time Warp", defense, 3.0), ("Haste", attack, 3.0), ("Temporal Shield", life, 15.0)]),
        (Healer, "guardian", [("Blessing", healing, 20.0), ("Aegis", defense, 4.0), ("Divine Grace", healing, 30.0)]),
        (Healer, "priest", [("Smite", attack, 5.0), ("Holy Fire", power, 20.0), ("Exorcism", attack, 7.0)]),
        (Rogue, "assassin", [("Backstab", attack, 5.0), ("Lethality", critical, 15.0), ("Execute", attack, 8.0)]),
        (Rogue, "alchemist", [("Brew", healing, 15.0), ("Toxicology", power, 20.0), ("Elixir", life, 25.0)]),
    ] {
        for class in ["hoplite", "technomancer", "hordemonger", "stalker"] {
            let mut test_run = TestRun::new(class, 1, &[role]);
            test_run.interact_with(test_run.get_run_state().get_stairs_index());
            test_run.state.run.as_mut().unwrap().progress.cleared_floor = 4;
            let train = RunCommand::Train { member: role, branch: branch.into() };
            for (name, stat_index, gain) in nodes {
                let mut expected = get_base_stats(&test_run, role);
                expected[stat_index] += gain;
                test_run.send_run_command(train.clone()).unwrap();
                get_base_stats(&test_run, role)
                    .into_iter()
                    .zip(expected)
                    .for_each(|(actual, expected_value)| assert_within(actual, expected_value, 0.01));
                assert_eq!(
                    test_run
                        .get_run_state()
                        .progress
                        .get_branch(get_test_content(), role)
                        .unwrap()
                        .1
                        .last()
                        .unwrap()
                        .name,
                    name
                );
            }
            assert_eq!(test_run.send_run_command(train), Err(CommandError::MaxRank));
        }
    }
}

#[test]
fn each_floor_grants_a_point_first_point_locks_branch_and_boons_follow() {
    let mut test_run = TestRun::new("stalker", 1, &[Mage]);
    let train = |member, branch: &str| RunCommand::Train { member, branch: branch.into() };
    let offered = |test_run: &TestRun| {
        Vec::from_iter(
            test_run
                .get_run_state()
                .progress
                .get_offered_boons(get_test_content(), 1)
                .iter()
                .map(|boon| boon.id.clone()),
        )
    };
    assert_eq!(test_run.send_run_command(train(Rogue, "assassin")), Err(CommandError::NotAllowed));
    assert_eq!(test_run.send_run_command(RunCommand::Descend), Err(CommandError::NotAllowed));
    for floor in 1..=5 {
        test_run
            .state
            .world
            .actors
            .iter_mut()
            .filter(|actor| actor.faction == Faction::Enemy)
            .for_each(|enemy| enemy.life = 0.0);
        test_run.wait_millis(17);
        // A second interaction with the stairs grants no extra points.
        (0..2).for_each(|_| test_run.interact_with(test_run.get_run_state().get_stairs_index()));
        assert_eq!(test_run.send_run_command(train(Warrior, "tank")), Err(CommandError::NotAllowed));
        if floor <= 3 {
            assert_eq!(
                (
                    test_run.get_run_state().progress.get_total_available_points(get_test_content()),
                    offered(&test_run).len()
                ),
                (2, 0)
            );
            [(Rogue, "assassin"), (Mage, "chronomancer")]
                .into_iter()
                .for_each(|(actor_id, branch)| test_run.send_run_command(train(actor_id, branch)).unwrap());
            assert_eq!(test_run.send_run_command(train(Rogue, "alchemist")), Err(CommandError::Locked));
            assert_eq!(
                test_run.send_run_command(train(Rogue, "assassin")),
                Err(if floor < 3 { CommandError::NoPoints } else { CommandError::MaxRank })
            );
            assert!(offered(&test_run).is_empty());
        } else {
            let boons = offered(&test_run);
            assert!(
                boons.len() == 3 && boons.iter().all(|boon| !test_run.get_run_state().progress.boons.contains(boon))
            );
            test_run.send_run_command(RunCommand::TakeBoon(boons[1].clone())).unwrap();
            assert_eq!(
                test_run.send_run_command(RunCommand::TakeBoon(boons[0].clone())),
                Err(CommandError::NotAllowed)
            );
        }
        test_run.send_run_command(RunCommand::Descend).unwrap();
    }
    assert_eq!((test_run.get_run_state().progress.floor, test_run.get_run_state().progress.boons.len()), (6, 2));
}
