//! Boon tests: each compares a seeded fight or floor with and without the boon. Expected values are read from the data.

use super::{TestRun, get_catacombs_rules};
use crate::rules::arena::{assert_close, assert_each_has_a_test, assert_within, get_test_content, offset_east};
use crate::support::HOST;
use PartyRole::{Healer, Mage, Rogue, Warrior};
use glam::Vec2;
use tithefall::content::{Menu, PartyRole, Perk, Stat, Ticks};
use tithefall::sim::{
    Actor, ActorId, Command, Event, Hit, InventoryCommand, Loot, PlayerInput, RunCommand, RunEvent, ShopTab,
};

/// The attacker under test: the hero alone, or a hireling while the hero is idle.
#[derive(Clone, Copy, Debug)]
struct Fighter {
    class: &'static str,
    role: PartyRole,
}

const FIGHTERS: [Fighter; 2] = [Fighter { class: "technomancer", role: Mage }, HIRELING];
const HIRELING: Fighter = Fighter { class: "stalker", role: Warrior };

fn get_perk_value(id: &str, perk: Perk) -> f32 {
    let amount = get_catacombs_rules().find_boon(id).unwrap().perks.get(perk);
    assert!(amount > 0.0, "the perk value of boon {id} must be greater than 0, got {amount}");
    amount
}

fn get_stat_bonus(id: &str, stat: Stat) -> f32 {
    let change =
        get_catacombs_rules().find_boon(id).unwrap().power.stats.iter().find(|change| change.stat == stat).unwrap();
    let amount = change.flat + change.increased + change.more;
    assert!(amount > 0.0, "the {stat:?} bonus of boon {id} must be greater than 0, got {amount}");
    amount
}

/// Returns `[without the boon, with the boon]`.
fn create_run_pair(id: &str, class: &str, seed: u64, hirelings: &[PartyRole]) -> [TestRun; 2] {
    [None, Some(id.to_owned())]
        .map(|boon| TestRun::with_progress(class, seed, 1, hirelings, |run| run.boons.extend(boon)))
}

fn compute_ratio([without, with]: [f32; 2]) -> f32 {
    with / without
}

struct Duel {
    test_run: TestRun,
    fighter: ActorId,
    enemy: ActorId,
}

fn create_duel_pair(id: &str, Fighter { class, role }: Fighter, enemy: &str, prefixes: &[&str]) -> [Duel; 2] {
    create_run_pair(id, class, 1, &[role]).map(|mut test_run| {
        let (fighter, hero) = (test_run.get_member_id(role), test_run.state.world.actors[HOST].actor_id);
        let offset = if fighter == hero { 0.0 } else { 2.0 };
        test_run.get_member_mut(role).position = test_run.state.world.entrance + offset_east(offset);
        test_run.state.world.hero_states[HOST].shield = 0.0;
        Duel { enemy: test_run.spawn_enemy(enemy, prefixes, offset_east(offset + 0.9)), fighter, test_run }
    })
}

impl Duel {
    /// Ticks for `millis`. If the fighter is the hero, holds hotbar slot 0 and refills mana on each tick.
    fn run_fight(&mut self, millis: u32) -> &mut Self {
        let is_hero = self.fighter == self.test_run.state.world.actors[HOST].actor_id;
        for _ in 0..Ticks::from_millis(millis).0 {
            let aim = self.test_run.state.world.actors.find(self.enemy).map_or(Vec2::ZERO, |enemy| enemy.position);
            self.test_run.state.world.hero_states[HOST].mana = 50.0;
            self.test_run.hold_input(PlayerInput { slots: is_hero.into(), aim, ..PlayerInput::default() }, 17);
        }
        self
    }

    /// Waits for the enemy's next direct hit and returns its damage.
    fn wait_for_enemy_hit(&mut self) -> f32 {
        let before = self.get_direct_hits(self.fighter).len();
        for _ in 0..600 {
            self.test_run.wait_millis(17);
            if let Some(hit) = self.get_direct_hits(self.fighter).get(before) {
                return hit.amount;
            }
        }
        panic!("the enemy did not hit within 600 ticks");
    }

    fn get_hit_events(&self, actor_id: ActorId) -> impl Iterator<Item = Hit> {
        let hits = self
            .test_run
            .log
            .iter()
            .filter_map(|(_, event)| if let Event::Hit(hit) = event { Some(*hit) } else { None });
        hits.filter(move |hit| hit.target == actor_id)
    }

    fn get_direct_hits(&self, actor_id: ActorId) -> Vec<Hit> {
        self.get_hit_events(actor_id).filter(|hit| hit.skill.is_some()).collect()
    }

    fn measure_first_hit(&mut self) -> f32 {
        self.run_fight(3000);
        self.get_direct_hits(self.enemy)[0].amount
    }

    /// Total status and reflected damage dealt to the enemy.
    fn get_indirect_damage(&self) -> f32 {
        self.get_hit_events(self.enemy).filter(|hit| hit.skill.is_none()).map(|hit| hit.amount).sum()
    }

    fn get_fighter_mut(&mut self) -> &mut Actor {
        self.test_run.get_actor_mut(self.fighter)
    }

    /// Halves the fighter's life and returns the life regained in `millis`.
    fn measure_life_regained(&mut self, millis: u32) -> f32 {
        self.get_fighter_mut().life /= 2.0;
        let before = self.get_fighter_mut().life;
        self.run_fight(millis).get_fighter_mut().life - before
    }
}

#[test]
fn every_boon_has_a_test() {
    assert!(get_catacombs_rules().boons.len() >= 20);
    assert_each_has_a_test(include_str!("boons.rs"), get_catacombs_rules().boons.iter().map(|boon| &boon.id));
}

#[test]
fn hazard_pay_makes_the_same_kills_drop_more_scrap() {
    let scrap = create_duel_pair("hazard_pay", HIRELING, "prize", &[]).map(|mut duel| {
        for _ in 0..40 {
            duel.run_fight(1500);
            duel.enemy = duel.test_run.spawn_enemy("prize", &[], offset_east(2.9));
        }
        let on_ground = duel.test_run.state.world.pickups.iter().map(|pickup| match pickup.loot {
            Loot::Scrap(scrap) => scrap,
            _ => 0,
        });
        (duel.test_run.state.players[HOST].hero.scrap + on_ground.sum::<u64>()) as f32
    });
    assert_within(compute_ratio(scrap), 1.0 + get_stat_bonus("hazard_pay", Stat::ScrapFound), 0.06);
}

#[test]
fn dental_plan_gives_everyone_more_life() {
    for fighter in FIGHTERS {
        let life = create_duel_pair("dental_plan", fighter, "dummy", &[]).map(|mut duel| duel.get_fighter_mut().life);
        assert_within(compute_ratio(life), 1.0 + get_stat_bonus("dental_plan", Stat::Life), 0.01);
    }
}

#[test]
fn whetstone_adds_attack_to_every_hit() {
    for fighter in FIGHTERS {
        let mut duels = create_duel_pair("whetstone", fighter, "dummy", &[]);
        let attack = duels[0].test_run.get_base_damage(duels[0].fighter);
        let hits = duels.each_mut().map(Duel::measure_first_hit);
        assert_close(
            compute_ratio(hits),
            1.0 + get_perk_value("whetstone", Perk::Attack) * get_catacombs_rules().get_floor_scale(1).attack / attack,
        );
    }
}

#[test]
fn hard_hats_add_armor_and_reduce_damage() {
    for fighter in FIGHTERS {
        let mut duels = create_duel_pair("hard_hats", fighter, "brute", &[]);
        let [without, with] = duels.each_ref().map(|duel| duel.test_run.get_stat(duel.fighter, Stat::Armour));
        assert_close(
            with - without,
            get_perk_value("hard_hats", Perk::Defence) * get_catacombs_rules().get_floor_scale(1).defence,
        );
        assert!(compute_ratio(duels.each_mut().map(Duel::wait_for_enemy_hit)) < 0.99, "{fighter:?}");
    }
}

#[test]
fn sensible_shoes_increase_move_speed() {
    for Fighter { class, role } in FIGHTERS {
        let step_lengths = create_run_pair("sensible_shoes", class, 1, &[role]).map(|mut test_run| {
            let stairs = test_run.state.world.interactables[test_run.get_run_state().get_stairs_index()].position;
            let step_length = |_| {
                test_run.hold_input(PlayerInput { move_target: Some(stairs), ..PlayerInput::default() }, 17);
                test_run.get_member_mut(role).position.distance(test_run.get_member_mut(role).previous_position)
            };
            let mut step_lengths: Vec<_> = (0..180).map(step_length).filter(|step_length| *step_length > 0.0).collect();
            step_lengths.sort_by(f32::total_cmp);
            step_lengths[step_lengths.len() / 2]
        });
        assert_within(compute_ratio(step_lengths), 1.0 + get_stat_bonus("sensible_shoes", Stat::MoveSpeed), 0.015);
    }
}

#[test]
fn coffee_break_increases_attack_speed_of_every_class_and_hireling() {
    let heroes = [("hoplite", Warrior), ("technomancer", Mage), ("hordemonger", Healer), ("stalker", Rogue)];
    let hirelings = [("stalker", Warrior), ("stalker", Mage), ("stalker", Healer), ("hoplite", Rogue)];
    for fighter in heroes.into_iter().chain(hirelings).map(|(class, role)| Fighter { class, role }) {
        let attacks = create_duel_pair("coffee_break", fighter, "dummy", &[]).map(|mut duel| {
            let role_skill = get_catacombs_rules().roles[fighter.role].skill;
            let is_attack = |event: &Event| matches!(event, Event::Cast { skill, .. } if *skill != role_skill);
            duel.run_fight(60_000).test_run.log.iter().filter(|(_, event)| is_attack(event)).count() as f32
        });
        // Attack durations are rounded to whole ticks.
        let error = compute_ratio(attacks) - 1.0 - get_stat_bonus("coffee_break", Stat::AttackSpeed);
        assert!(error.abs() < 0.05, "{fighter:?}: {attacks:?}");
    }
}

#[test]
fn overtime_reduces_role_skill_cooldown() {
    for fighter in FIGHTERS {
        let cooldowns = create_duel_pair("overtime", fighter, "dummy", &[]).map(|Duel { mut test_run, .. }| {
            for _ in 0..1200 {
                test_run.send_run_command(RunCommand::Party { member: Some(fighter.role), aim: None }).ok();
                test_run.wait_millis(17);
            }
            let uses = test_run.get_event_ticks(RunEvent::SkillUsed(fighter.role));
            (uses[1] - uses[0]).as_seconds()
        });
        assert_within(compute_ratio(cooldowns), 1.0 - get_perk_value("overtime", Perk::SkillHaste), 0.01);
    }
}

#[test]
fn team_building_increases_damage_only_during_combo() {
    let [without, with] = create_run_pair("team_building", "technomancer", 1, &[Warrior]).map(|mut test_run| {
        test_run.spawn_enemy("dummy", &[], offset_east(1.0));
        test_run.wait_millis(1000);
        test_run.use_role_skill(Mage);
        test_run.wait_millis(2800);
        let in_combo = test_run.get_skill_hits("hireling_warrior:melee").pop().unwrap().1.amount;
        test_run.wait_millis(3000);
        [test_run.get_skill_hits("hireling_warrior:melee").pop().unwrap().1.amount, in_combo]
    });
    assert_close(with[0], without[0]);
    assert_close(with[1] / without[1], 1.0 + get_perk_value("team_building", Perk::ComboDamage));
}

#[test]
fn short_meetings_reduce_combo_cooldown() {
    let combo =
        RunEvent::Combo(get_catacombs_rules().combos.iter().position(|combo| combo.id == "full_assault").unwrap());
    let [without, with] = create_run_pair("short_meetings", "hordemonger", 1, &PartyRole::ALL).map(|mut test_run| {
        test_run.spawn_enemy("dummy", &[], offset_east(2.0));
        test_run.wait_millis(20_000);
        (test_run.get_event_ticks(combo)[1] - test_run.get_event_ticks(combo)[0]).as_seconds()
    });
    // A combo that is off cooldown triggers only on the next hit.
    assert_within(
        without - with,
        get_catacombs_rules().party.combo_cooldown.as_seconds() * get_perk_value("short_meetings", Perk::ComboHaste),
        1.0,
    );
}

#[test]
fn blood_bank_leeches_fraction_of_damage_dealt() {
    for fighter in FIGHTERS {
        let mut duels = create_duel_pair("blood_bank", fighter, "dummy", &[]);
        let [without, with] = duels.each_mut().map(|duel| duel.measure_life_regained(4000));
        let dealt: f32 = duels[1].get_direct_hits(duels[1].enemy).iter().map(|hit| hit.amount).sum();
        assert_within((with - without) / dealt, get_stat_bonus("blood_bank", Stat::LifeLeech), 0.001);
    }
}

#[test]
fn barbed_policy_reflects_fraction_of_damage() {
    for fighter in FIGHTERS {
        let [without, with] = create_duel_pair("barbed_policy", fighter, "brute", &[]).map(|mut duel| {
            let hit = duel.wait_for_enemy_hit();
            duel.get_indirect_damage() / hit
        });
        assert_close(with - without, get_stat_bonus("barbed_policy", Stat::Reflect));
    }
}

#[test]
fn loaded_dice_increase_critical_chance() {
    for fighter in FIGHTERS {
        let [without, with] = create_duel_pair("loaded_dice", fighter, "dummy", &[]).map(|mut duel| {
            duel.run_fight(240_000);
            let hits = duel.get_direct_hits(duel.enemy);
            hits.iter().filter(|hit| hit.critical).count() as f32 / hits.len() as f32
        });
        assert_within((with - without) / get_stat_bonus("loaded_dice", Stat::CritChance), 1.0, 0.6);
    }
}

#[test]
fn severance_increases_damage_only_against_low_life() {
    for fighter in FIGHTERS {
        for (life, gain) in [(0.1, get_stat_bonus("severance", Stat::Damage)), (0.9, 0.0)] {
            let hits = create_duel_pair("severance", fighter, "dummy", &[]).map(|mut duel| {
                duel.test_run.get_actor_mut(duel.enemy).life *= life;
                duel.measure_first_hit()
            });
            assert_close(compute_ratio(hits), 1.0 + gain);
        }
    }
}

#[test]
fn life_insurance_prevents_one_lethal_hit() {
    for fighter in FIGHTERS {
        let hits_taken = create_duel_pair("life_insurance", fighter, "executioner", &[]).map(|mut duel| {
            (1..5).find(|_| {
                duel.wait_for_enemy_hit();
                !duel.test_run.state.world.actors.find(duel.fighter).is_some_and(Actor::is_alive)
            })
        });
        assert_eq!(hits_taken, [Some(1), Some(2)], "{fighter:?}");
    }
}

#[test]
fn free_refills_give_potions_on_each_new_floor() {
    let [without, with] = create_run_pair("free_refills", "stalker", 1, &[]).map(|mut test_run| {
        test_run.interact_with(test_run.get_run_state().get_stairs_index());
        test_run.send_run_command(RunCommand::Descend).unwrap();
        test_run.state.players[HOST].hero.count_item(get_test_content(), get_test_content().rules.potions.life) as f32
    });
    assert_eq!(with - without, get_perk_value("free_refills", Perk::Potions));
}

#[test]
fn staff_discount_reduces_vendor_prices() {
    let vendor = |test_run: &TestRun| test_run.state.world.find_menu_interactable(get_test_content(), Menu::Vendor);
    let mut floors = (0..).map(|seed| create_run_pair("staff_discount", "stalker", seed, &[]));
    let costs = floors.find(|[floor, _]| vendor(floor).is_some()).unwrap().map(|mut test_run| {
        test_run.state.players[HOST].hero.scrap = 100_000;
        test_run.interact_with(vendor(&test_run).unwrap());
        test_run.send_command(Command::Gear(InventoryCommand::Buy { tab: ShopTab::Stock, index: 0 })).unwrap();
        (100_000 - test_run.state.players[HOST].hero.scrap) as f32
    });
    assert_within(costs[0] - costs[1], costs[0] * get_perk_value("staff_discount", Perk::Rebate), 1.0);
    assert!(costs[1] < costs[0]);
}

#[test]
fn antidote_reduces_enemy_status_duration() {
    for fighter in FIGHTERS {
        let durations = create_duel_pair("antidote", fighter, "single", &["venomous"]).map(|mut duel| {
            duel.wait_for_enemy_hit();
            duel.test_run.wait_millis(50);
            duel.test_run
                .find_status(duel.fighter, "poisoned")
                .map(|application| (application.end_tick - application.start_tick).as_seconds())
                .unwrap()
        });
        assert_within(compute_ratio(durations), 1.0 - get_perk_value("antidote", Perk::StatusResistance), 0.01);
    }
}

/// Asserts that hits apply `status` at about the boon's chance, and never without the boon.
#[track_caller]
fn assert_inflicts(id: &str, status: &str, does_damage: bool) {
    for fighter in FIGHTERS {
        let [without, with] = create_duel_pair(id, fighter, "dummy", &[]).map(|mut duel| {
            let mut start_ticks = std::collections::BTreeSet::new();
            for _ in 0..960 {
                let enemy = duel.enemy;
                start_ticks.extend(
                    duel.run_fight(250).test_run.find_status(enemy, status).map(|application| application.start_tick),
                );
            }
            (start_ticks.len() as f32 / duel.get_direct_hits(duel.enemy).len() as f32, duel.get_indirect_damage())
        });
        assert_eq!((without.0, with.1 > without.1), (0.0, does_damage), "{fighter:?}");
        assert_within(
            with.0 / get_catacombs_rules().find_boon(id).unwrap().power.triggered_effects[0].chance,
            1.0,
            0.6,
        );
    }
}

#[test]
fn hot_desk_ignites() {
    assert_inflicts("hot_desk", "ignited", true);
}

#[test]
fn cold_call_freezes() {
    assert_inflicts("cold_call", "frozen", false);
}

#[test]
fn toxic_culture_poisons() {
    assert_inflicts("toxic_culture", "poisoned", true);
}

#[test]
fn paper_cuts_apply_bleed() {
    assert_inflicts("paper_cuts", "bleed", true);
}

#[test]
fn headhunter_increases_damage_only_against_elites_and_bosses() {
    let gain = get_perk_value("headhunter", Perk::EliteDamage);
    let enemies: [(_, &[&str], _); 3] = [("dummy", &["vampiric"], gain), ("idle_boss", &[], gain), ("dummy", &[], 0.0)];
    for fighter in FIGHTERS {
        for (enemy, prefixes, gain) in enemies {
            let hits = create_duel_pair("headhunter", fighter, enemy, prefixes).each_mut().map(Duel::measure_first_hit);
            assert_close(compute_ratio(hits), 1.0 + gain);
        }
    }
}

#[test]
fn packed_lunch_regenerates_life_in_combat() {
    for fighter in FIGHTERS {
        let fractions = create_duel_pair("packed_lunch", fighter, "dummy", &[])
            .map(|mut duel| duel.measure_life_regained(4000) / duel.get_fighter_mut().max_life);
        assert_within((fractions[1] - fractions[0]) / 4.0, get_stat_bonus("packed_lunch", Stat::LifeRegen), 0.0005);
    }
}

#[test]
fn floor_plan_reveals_stairs_and_adds_critical_chance() {
    let test_runs = create_run_pair("floor_plan", "stalker", 1, &[Warrior]);
    let are_stairs_explored = |test_run: &TestRun| {
        test_run
            .state
            .world
            .is_explored(test_run.state.world.interactables[test_run.get_run_state().get_stairs_index()].position)
    };
    assert_eq!(test_runs.each_ref().map(are_stairs_explored), [false, true]);
    for role in [Rogue, Warrior] {
        let [without, with] =
            test_runs.each_ref().map(|test_run| test_run.get_stat(test_run.get_member_id(role), Stat::CritChance));
        assert_close(with - without, get_perk_value("floor_plan", Perk::Critical));
    }
}
