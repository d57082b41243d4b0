//! Catacombs party: hirelings, role skills and combos.

use super::{TestRun, get_catacombs_rules, set_training};
use crate::rules::arena::{assert_close, assert_within, get_skill_id, get_test_content, offset_east};
use crate::support::HOST;
use PartyRole::{Healer, Mage, Rogue, Warrior};
use glam::Vec2;
use tithefall::content::{PartyRole, Stat, Ticks};
use tithefall::sim::{Action, CommandError, Event, PlayerInput, RunCommand, RunEvent};

fn get_combo_event(id: &str) -> RunEvent {
    RunEvent::Combo(get_catacombs_rules().combos.iter().position(|combo| combo.id == id).unwrap())
}

#[test]
fn each_class_fills_its_role_and_hirelings_have_expected_stats() {
    for (class, role) in [("hoplite", Warrior), ("technomancer", Mage), ("hordemonger", Healer), ("stalker", Rogue)] {
        let test_run = TestRun::new(class, 1, &PartyRole::ALL);
        assert_eq!((test_run.get_party().members[0].role, test_run.get_party().members.len()), (role, 4));
    }
    for (role, [life, attack, defense]) in [
        (Warrior, [120.0, 12.0, 8.0]),
        (Mage, [70.0, 20.0, 3.0]),
        (Healer, [90.0, 8.0, 5.0]),
        (Rogue, [85.0, 15.0, 4.0]),
    ] {
        let test_run = TestRun::new(if role == Rogue { "hoplite" } else { "stalker" }, 1, &[role]);
        let hireling = test_run.get_member_id(role);
        assert_close(test_run.get_stat(hireling, Stat::Life), life * 10.0);
        assert_close(test_run.get_base_damage(hireling), attack * 10.0);
        assert_close(
            test_run.get_stat(hireling, Stat::Armour),
            defense * get_catacombs_rules().get_floor_scale(1).defence,
        );
    }
}

#[test]
fn role_skill_damage_scales_with_attack_and_skill_power() {
    for (role, name, branch, expected) in [
        (Warrior, "role_taunt", "berserker", [120.0 * 0.5, 160.0 * 0.7]),
        (Mage, "role_fireball", "elementalist", [200.0 * 0.8, 250.0 * 0.95]),
        (Rogue, "role_ambush", "alchemist", [150.0 * 1.5, 150.0 * 1.7]),
    ] {
        for (nodes, expected) in [0, 2].into_iter().zip(expected) {
            let mut test_run = TestRun::with_progress("hordemonger", 1, 1, &[role], set_training(role, branch, nodes));
            test_run.spawn_enemy("dummy", &[], offset_east(1.0));
            test_run.use_role_skill(role);
            test_run.wait_millis(600);
            assert_close(test_run.get_skill_hits(name)[0].1.amount, expected);
            assert_eq!(
                test_run.send_run_command(RunCommand::Party { member: Some(role), aim: None }),
                Err(CommandError::NotReady)
            );
        }
    }
}

#[test]
fn heal_targets_lowest_life_and_scales_with_skill_power_and_healing_bonuses() {
    for (branch, nodes, target, expected) in [
        ("priest", 0, Rogue, 300.0),
        ("priest", 2, Rogue, 400.0),
        ("guardian", 1, Rogue, 360.0),
        ("guardian", 1, Healer, 432.0),
    ] {
        let mut test_run = TestRun::with_progress("hordemonger", 1, 1, &[Rogue], set_training(Healer, branch, nodes));
        test_run.get_member_mut(target).life = 50.0;
        test_run.use_role_skill(Healer);
        test_run.wait_millis(17);
        assert_close(test_run.get_heal_amounts(test_run.get_member_id(target))[0], expected);
    }
}

#[test]
fn taunting_redirects_enemy_attacks_for_two_turns() {
    let mut test_run = TestRun::new("technomancer", 1, &[Warrior]);
    let (warrior, hero) = (test_run.get_member_id(Warrior), test_run.state.world.actors[HOST].position);
    test_run.get_member_mut(Warrior).position = hero + offset_east(3.0);
    let brute = test_run.spawn_enemy("brute", &[], offset_east(0.8));
    let mut control = test_run.clone();
    test_run.use_role_skill(Warrior);
    [&mut test_run, &mut control].into_iter().for_each(|test_run| test_run.wait_millis(1500));
    let victims =
        |test_run: &TestRun| Vec::from_iter(test_run.get_skill_hits("brute:melee").iter().map(|(_, hit)| hit.target));
    assert!(victims(&control).contains(&control.get_member_id(Mage)) && test_run.get_actor_mut(brute).is_alive());
    assert!(!victims(&test_run).is_empty() && victims(&test_run).iter().all(|&victim| victim == warrior));
    assert_eq!(
        test_run.find_status(warrior, "taunting").map(|active| active.end_tick - active.start_tick),
        Some(Ticks::from_millis(2000))
    );
}

#[test]
fn ambush_moves_behind_target_and_poisons() {
    let mut test_run = TestRun::new("stalker", 1, &[]);
    let dummy = test_run.spawn_enemy("dummy", &[], offset_east(2.0));
    test_run.get_actor_mut(dummy).facing = Vec2::NEG_X;
    test_run.use_role_skill(Rogue);
    test_run.wait_millis(34);
    assert!(
        test_run.get_member_mut(Rogue).position.x > test_run.get_actor_mut(dummy).position.x
            && test_run.find_status(dummy, "poisoned").is_some()
    );
}

#[test]
fn party_command_without_target_is_rejected() {
    let mut test_run = TestRun::new("stalker", 1, &PartyRole::ALL);
    assert_eq!(test_run.send_run_command(RunCommand::Party { member: None, aim: None }), Err(CommandError::NoTarget));
    test_run.spawn_enemy("dummy", &[], offset_east(2.0));
    test_run.send_run_command(RunCommand::Party { member: None, aim: Some(Vec2::NAN) }).unwrap();
    test_run.wait_millis(1500);
    assert!(PartyRole::ALL.iter().all(|&role| test_run.get_event_ticks(RunEvent::SkillUsed(role)).len() == 1));
}

/// The damage of the skill `name` from 1.3 s to 3 s after combo `id` triggers, when the hero's own hit is more than a
/// turn old.
fn get_damage_during_combo(test_run: &TestRun, id: &str, name: &str) -> Vec<f32> {
    let fired = test_run.get_event_ticks(get_combo_event(id))[0];
    let late = fired + Ticks::from_millis(1300)..fired + Ticks::from_millis(3000);
    test_run
        .get_skill_hits(name)
        .into_iter()
        .filter(|(tick, _)| late.contains(tick))
        .map(|(_, hit)| hit.amount)
        .collect()
}

#[test]
fn a_skill_and_an_attack_within_a_turn_multiply_damage_for_three_seconds() {
    for (id, class, hero_role, hireling, attack, baseline, multiplier) in [
        ("ice_shatter", "technomancer", Mage, Warrior, "hireling_warrior:melee", 120.0, 1.5),
        ("holy_assault", "hordemonger", Healer, Warrior, "hireling_warrior:melee", 120.0, 1.3),
        ("shadow_strike", "stalker", Rogue, Mage, "hireling_bolt", 200.0, 1.4),
    ] {
        let mut test_run = TestRun::new(class, 1, &[hireling]);
        test_run.spawn_enemy("dummy", &[], offset_east(2.0));
        while test_run.get_skill_hits(attack).is_empty() {
            test_run.wait_millis(17);
        }
        test_run.get_member_mut(hero_role).life = 100.0;
        test_run.use_role_skill(hero_role);
        test_run.wait_millis(6000);
        assert_close(get_damage_during_combo(&test_run, id, attack)[0], baseline * multiplier);
        assert_close(test_run.get_skill_hits(attack).last().unwrap().1.amount, baseline);
        assert_eq!(
            test_run.get_heal_amounts(test_run.get_member_id(hero_role)).contains(&100.0),
            id == "holy_assault",
            "{id}"
        );
    }
}

#[test]
fn actions_more_than_a_turn_apart_trigger_no_combo() {
    let mut test_run = TestRun::new("hordemonger", 1, &[Warrior]);
    test_run.get_member_mut(Healer).life = 100.0;
    test_run.use_role_skill(Healer);
    test_run.wait_millis(1050);
    test_run.spawn_enemy("dummy", &[], offset_east(1.0));
    test_run.wait_millis(3000);
    assert!(
        !test_run.get_skill_hits("hireling_warrior:melee").is_empty()
            && test_run.get_event_ticks(get_combo_event("holy_assault")).is_empty()
    );
}

#[test]
fn full_assault_adds_attack_emits_event_before_hit_and_has_ten_second_cooldown() {
    let mut test_run = TestRun::new("hordemonger", 1, &PartyRole::ALL);
    test_run.spawn_enemy("dummy", &[], offset_east(2.0));
    test_run.wait_millis(6500);
    // Includes the 1.1 multiplier for two members attacking one target.
    assert_close(
        get_damage_during_combo(&test_run, "full_assault", "hireling_warrior:melee")[0],
        (120.0 + 50.0) * 1.3 * 1.1,
    );
    assert_close(test_run.get_skill_hits("hireling_warrior:melee").last().unwrap().1.amount, 120.0 * 1.1);
    let combo_index =
        test_run.log.iter().position(|(_, event)| *event == Event::Run(get_combo_event("full_assault"))).unwrap();
    assert!(
        test_run.log[combo_index..]
            .iter()
            .any(|(tick, event)| *tick == test_run.log[combo_index].0 && matches!(event, Event::Hit(_)))
    );
    test_run.wait_millis(13_000);
    let times = test_run.get_event_ticks(get_combo_event("full_assault"));
    assert!((13.0..15.0).contains(&(times[1] - times[0]).as_seconds()), "{times:?}");
    assert_eq!(test_run.get_run_state().progress.combos["full_assault"], 2);
}

#[test]
fn simultaneous_combos_multiply() {
    let mut test_run = TestRun::new("technomancer", 1, &[Warrior, Healer]);
    test_run.spawn_enemy("dummy", &[], offset_east(1.0));
    test_run.wait_millis(1000);
    [Mage, Healer].into_iter().for_each(|role| test_run.use_role_skill(role));
    test_run.wait_millis(3500);
    let hits = get_damage_during_combo(&test_run, "ice_shatter", "hireling_warrior:melee");
    let expected = [1.0, 1.1].map(|together| 120.0 * 1.5 * 1.3 * together);
    assert!(expected.iter().any(|expected| (hits[0] - expected).abs() < 0.1), "{hits:?}");
}

#[test]
fn restoration_heals_the_party_when_the_rogue_drinks_as_the_healer_heals() {
    let mut test_run = TestRun::new("hordemonger", 1, &[Rogue]);
    test_run.state.players[HOST].hero.add_item(get_test_content(), get_test_content().rules.potions.life, 5);
    test_run.spawn_enemy("dummy", &[], offset_east(2.0));
    (test_run.get_member_mut(Healer).life, test_run.get_member_mut(Rogue).life) = (10.0, 500.0);
    test_run.wait_millis(200);
    assert!(test_run.get_event_ticks(RunEvent::PotionUsed(Rogue)).is_empty());
    test_run.use_role_skill(Healer);
    test_run.wait_millis(100);
    assert_eq!(test_run.get_event_ticks(get_combo_event("restoration")).len(), 1);
    assert_eq!(test_run.get_heal_amounts(test_run.get_member_id(Healer)), [300.0, 200.0]);
}

#[test]
fn low_life_hirelings_drink_potions_but_keep_a_reserve() {
    let (mut test_run, potion) = (TestRun::new("stalker", 1, &[Warrior]), get_test_content().rules.potions.life);
    test_run.state.players[HOST].hero.add_item(
        get_test_content(),
        potion,
        get_catacombs_rules().party.reserved_potions + 1,
    );
    test_run.spawn_enemy("dummy", &[], offset_east(2.0));
    for _ in 0..2 {
        test_run.get_member_mut(Warrior).life = 100.0;
        test_run.wait_millis(4500);
    }
    assert_eq!(test_run.get_heal_amounts(test_run.get_member_id(Warrior)), [1200.0 * 0.45]);
    assert_eq!(
        test_run.state.players[HOST].hero.count_item(get_test_content(), potion),
        get_catacombs_rules().party.reserved_potions
    );
}

#[test]
fn hirelings_leave_telegraphed_areas() {
    let mut test_run = TestRun::new("stalker", 1, &PartyRole::ALL);
    test_run.state.players[HOST].hero.enhancements.life = 500;
    test_run.state.recompute_player_stats(get_test_content(), HOST);
    let (crab, now) = (test_run.spawn_enemy("dummy", &[], offset_east(0.0)), test_run.state.world.now);
    test_run.wait_millis(1500);
    let (began, strikes) = (now + Ticks::from_millis(1500), now + Ticks::from_millis(2700));
    let blast = Action {
        skill: get_skill_id("crab_erupt"),
        aim: Vec2::ZERO,
        start_tick: began,
        hit_tick: strikes,
        end_tick: strikes,
        has_hit: false,
    };
    assert!(test_run.get_member_mut(Warrior).position.distance(test_run.get_actor_mut(crab).position) < 2.0);
    test_run.get_actor_mut(crab).action = Some(blast);
    test_run.wait_millis(1500);
    assert_eq!(
        Vec::from_iter(test_run.get_skill_hits("crab_erupt").iter().map(|(_, hit)| hit.target)),
        [test_run.get_member_id(Rogue)]
    );
}

#[test]
fn downed_hireling_revives_near_hero_or_on_next_floor() {
    let mut test_run = TestRun::new("stalker", 1, &[Mage]);
    let position = test_run.state.world.entrance + offset_east(3.0);
    test_run.get_member_mut(Mage).position = position;
    test_run.wait_millis(17);
    test_run.get_member_mut(Mage).life = 0.0;
    test_run.wait_millis(4000);
    assert!(
        test_run.get_party().members[1].downed.is_some()
            && test_run.get_event_ticks(RunEvent::MemberDowned(Mage)).len() == 1
    );

    let mut left_behind = test_run.clone();
    left_behind.interact_with(left_behind.get_run_state().get_stairs_index());
    left_behind.send_run_command(RunCommand::Descend).unwrap();
    assert_eq!(left_behind.get_member_mut(Mage).life, 70.0 * get_catacombs_rules().get_floor_scale(2).life);

    test_run.move_hero(position);
    test_run.wait_millis(1520);
    assert_within(test_run.get_member_mut(Mage).life, 700.0 * 0.4, 10.0);
}

#[test]
fn hirelings_follow_and_never_block_the_hero() {
    let walked = |hirelings: &[PartyRole]| {
        let mut test_run = TestRun::new("stalker", 1, hirelings);
        let ahead = test_run.state.world.entrance + offset_east(0.8);
        hirelings.iter().for_each(|&role| test_run.get_member_mut(role).position = ahead);
        test_run.hold_input(PlayerInput { move_direction: Vec2::X, ..PlayerInput::default() }, 600);
        test_run.get_member_mut(Rogue).position
    };
    assert_eq!(walked(&[Warrior, Mage, Healer]), walked(&[]));
    let mut test_run = TestRun::new("stalker", 1, &[Mage]);
    let stairs = test_run.state.world.interactables[test_run.get_run_state().get_stairs_index()].position;
    test_run.hold_input(PlayerInput { move_target: Some(stairs), ..PlayerInput::default() }, 30_000);
    assert!(
        test_run.get_member_mut(Mage).position.distance(stairs) < 5.0
            && test_run.state.world.entrance.distance(stairs) > 20.0
    );
}
