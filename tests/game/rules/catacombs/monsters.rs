//! Catacombs enemies: stat scaling, prefixes, bosses and theme status bonuses.

use super::{TestRun, get_catacombs_rules};
use crate::rules::arena::{assert_close, get_builtin_content, get_skill_id, get_test_content, offset_east};
use crate::support::HOST;
use glam::Vec2;
use tithefall::content::PartyRole::{Healer, Mage, Rogue, Warrior};
use tithefall::content::{Effect, Stat, StatusApplication, Ticks};
use tithefall::sim::{Action, ActorId, Event, apply_status_from, worldgen};

#[test]
fn creature_stats_are_base_values_times_floor_scale() {
    let first = get_catacombs_rules().get_floor_scale(1);
    assert_eq!([first.life, first.attack, first.healing], [10.0; 3]);
    for (name, floor, [life, attack, defense]) in [
        ("slime", 1, [20.0, 5.0, 1.0]),
        ("crypt_skeleton", 3, [35.0, 10.0, 4.0]),
        ("orc", 6, [55.0, 14.0, 6.0]),
        ("dark_knight", 12, [80.0, 18.0, 10.0]),
        ("guardians_herald", 4, [90.0, 9.0, 5.0]),
        ("guardian", 5, [150.0, 15.0, 8.0]),
        ("wardens_shadow", 9, [150.0, 13.0, 7.0]),
        ("warden", 10, [250.0, 22.0, 12.0]),
        ("overlords_lieutenant", 14, [240.0, 18.0, 10.0]),
        ("overlord", 15, [400.0, 30.0, 16.0]),
        ("archlichs_harbinger", 19, [360.0, 24.0, 12.0]),
        ("archlich", 20, [600.0, 40.0, 20.0]),
    ] {
        let (mut test_run, scale, id) = (
            TestRun::new("stalker", floor, &[]),
            get_catacombs_rules().get_floor_scale(floor),
            get_test_content().creatures.find_id(name),
        );
        let (enemy, is_boss) =
            (test_run.spawn_enemy(name, &[], offset_east(3.0)), get_test_content().creatures[id.unwrap()].is_boss());
        assert_close(
            test_run.get_stat(enemy, Stat::Life),
            life * scale.life * scale.enemy_life * if is_boss { scale.boss_life } else { 1.0 },
        );
        assert_close(test_run.get_base_damage(enemy), attack * scale.attack * scale.enemy_attack);
        assert_close(test_run.get_stat(enemy, Stat::Armour), defense * scale.defence);
        let monster = get_catacombs_rules().monsters.iter().find(|monster| Some(monster.creature) == id);
        assert_eq!(
            monster.map(|monster| monster.from_floor).or(get_catacombs_rules().find_first_floor(id, None)),
            Some(floor),
            "{name}"
        );
    }
    assert!(
        get_catacombs_rules().floors.is_sorted_by(|a, b| a.life < b.life && a.attack < b.attack)
            && get_catacombs_rules().floor_count() == 20
    );
    assert!(get_catacombs_rules().themes.iter().all(|theme| theme.monsters.len() >= 2));
}

#[test]
fn no_short_cooldown_boss_attack_kills_full_life_mage() {
    let bosses = (1..=get_catacombs_rules().floor_count())
        .filter_map(|floor| Some((floor, get_catacombs_rules().get_floor_boss(floor)?.0)));
    for (floor, id) in bosses {
        let mut test_run = TestRun::new("stalker", floor, &[Mage]);
        let boss = test_run.spawn_enemy(get_test_content().creatures.get_name(id), &[], offset_east(3.0));
        let skills = get_test_content().creatures[id].phases.iter().flat_map(|phase| &phase.skills);
        let quick =
            skills.map(|&skill| &get_test_content().skills[skill]).filter(|skill| skill.cooldown.as_seconds() < 3.0);
        let max_effectiveness =
            quick.filter_map(|skill| Some(skill.damage.as_ref()?.effectiveness)).reduce(f32::max).unwrap();
        assert!(
            max_effectiveness * test_run.get_base_damage(boss)
                < test_run.get_stat(test_run.get_member_id(Mage), Stat::Life),
            "floor {floor}"
        );
    }
}

/// Runs until a brute with `prefix` has hit once, and checks its `life` and `attack` multipliers. The theme of `floor`
/// must not boost the prefix's status.
fn run_until_prefixed_hit(prefix: &str, floor: u32, life: f32, attack: f32) -> (TestRun, ActorId) {
    let run_until_hit = |prefixes: &[&str]| {
        let mut test_run = TestRun::new("hordemonger", floor, &[]);
        test_run.state.players[HOST].hero.enhancements.life = 5000;
        test_run.state.recompute_player_stats(get_test_content(), HOST);
        let brute = test_run.spawn_enemy("brute", prefixes, offset_east(1.0));
        test_run.get_actor_mut(brute).life = 5000.0;
        while test_run.get_skill_hits("brute:melee").is_empty() {
            test_run.wait_millis(17);
        }
        (test_run, brute)
    };
    let ((baseline, control), (elite, brute)) = (run_until_hit(&[]), run_until_hit(&[prefix]));
    assert_close(elite.get_stat(brute, Stat::Life) / baseline.get_stat(control, Stat::Life), life);
    assert_close(
        elite.get_skill_hits("brute:melee")[0].1.amount / baseline.get_skill_hits("brute:melee")[0].1.amount,
        attack,
    );
    (elite, brute)
}

fn assert_inflicts(prefix: &str, floor: u32, life: f32, attack: f32, status: &str) {
    let (mut test_run, _) = run_until_prefixed_hit(prefix, floor, life, attack);
    let active = test_run.find_status(test_run.get_member_id(Healer), status).unwrap();
    assert_eq!((active.end_tick - active.start_tick, active.strength), (Ticks::from_millis(2000), 3.0));
}

#[test]
fn venomous_poisons() {
    assert_inflicts("venomous", 6, 1.3, 1.0, "poisoned");
}

#[test]
fn burning_applies_ignited() {
    assert_inflicts("burning", 1, 1.2, 1.1, "ignited");
}

#[test]
fn freezing_applies_frozen() {
    assert_inflicts("freezing", 1, 1.2, 1.0, "frozen");
}

#[test]
fn bleeding_applies_bleed() {
    assert_inflicts("bleeding", 1, 1.1, 1.2, "bleed");
}

#[test]
fn vampiric_leeches_quarter_of_damage_up_to_max_life() {
    let (mut test_run, brute) = run_until_prefixed_hit("vampiric", 1, 1.4, 1.1);
    let dealt = test_run.get_skill_hits("brute:melee")[0].1.amount;
    assert_close(test_run.get_actor_mut(brute).life, 5000.0 + dealt / 4.0);
    let max = test_run.get_stat(brute, Stat::Life);
    test_run.get_actor_mut(brute).life = max - 2.0;
    test_run.wait_millis(1500);
    assert_eq!(test_run.get_actor_mut(brute).life, max);
}

/// Applies `status` at strength 100 for 2 s. Returns its first tick's damage, or its duration in seconds if it deals
/// none.
fn measure_status(floor: u32, status: &str) -> f32 {
    let mut test_run = TestRun::new("stalker", floor, &[]);
    let (dummy, id) =
        (test_run.spawn_enemy("dummy", &[], offset_east(3.0)), get_test_content().statuses.find_id(status).unwrap());
    let application = StatusApplication {
        status: id,
        duration: Ticks::from_millis(2000),
        strength: 100.0,
        hit_damage_fraction: 0.0,
        chance: 1.0,
    };
    let target = test_run.state.world.actors.index_of(dummy).unwrap();
    apply_status_from(&mut test_run.state.world, get_test_content(), application, HOST.index(), target);
    let active = test_run.find_status(dummy, status).unwrap();
    test_run.wait_millis(1100);
    let tick =
        test_run.log.iter().find_map(|(_, event)| if let Event::Hit(hit) = event { Some(hit.amount) } else { None });
    assert!(
        tick.is_none() || active.end_tick - active.start_tick == application.duration,
        "the theme boosts both the damage and the duration of {status}"
    );
    tick.unwrap_or((active.end_tick - active.start_tick).as_seconds())
}

#[test]
fn each_theme_boosts_its_own_status_and_inferno_boosts_all() {
    for (floors, name, expected) in [
        ([1, 5], "The Swamp", [150.0, 100.0, 2.0, 100.0, 2.0]),
        ([6, 10], "The Volcano", [100.0, 150.0, 2.0, 100.0, 2.0]),
        ([11, 15], "The Glacier", [100.0, 100.0, 3.0, 100.0, 2.0]),
        ([16, 20], "The Inferno", [130.0, 130.0, 2.6, 130.0, 2.6]),
    ] {
        for floor in floors {
            assert_eq!(get_test_content().levels[get_catacombs_rules().get_theme(floor).level_id].name, name);
            let statuses = ["poisoned", "ignited", "frozen", "bleed", "stunned"];
            statuses
                .into_iter()
                .zip(expected)
                .for_each(|(status, expected)| assert_close(measure_status(floor, status), expected));
        }
    }
}

/// The maximum of `measure` over the effects of the boss's first-phase skills.
fn get_max_effect(boss: &str, measure: impl Fn(&Effect) -> Option<f32>) -> f32 {
    let skills = get_test_content().creatures.get_by_name(boss).unwrap().phases[0]
        .skills
        .iter()
        .map(|&id| &get_test_content().skills[id]);
    skills.flat_map(|skill| skill.effects.iter().chain(&skill.on_use)).filter_map(measure).fold(0.0, f32::max)
}

#[test]
fn each_mini_boss_has_weaker_version_of_boss_effect() {
    let status_total = |name: &'static str| {
        move |effect: &Effect| match effect {
            Effect::Inflict(application) if get_test_content().statuses.get_name(application.status) == name => {
                Some(application.strength * application.duration.as_seconds())
            }
            _ => None,
        }
    };
    let healing = |effect: &Effect| if let Effect::Recover(fraction) = effect { Some(*fraction) } else { None };
    for [boss, mini] in [
        ["guardian", "guardians_herald"].map(|name| get_max_effect(name, status_total("poisoned"))),
        ["warden", "wardens_shadow"].map(|name| get_max_effect(name, status_total("ignited"))),
        ["overlord", "overlords_lieutenant"].map(|name| get_max_effect(name, status_total("frozen"))),
        ["archlich", "archlichs_harbinger"].map(|name| get_max_effect(name, healing)),
    ] {
        assert!(boss > mini && mini > 0.0, "{boss} {mini}");
    }
    assert_eq!(get_max_effect("overlord", status_total("frozen")), 1.0);
}

#[test]
fn overlord_freeze_affects_hirelings() {
    let mut test_run = TestRun::new("hoplite", 1, &[Rogue]);
    let (boss, rogue) = (test_run.spawn_enemy("overlord", &[], offset_east(2.0)), test_run.get_member_id(Rogue));
    let (freeze, now) = (get_skill_id("overlord_freeze"), test_run.state.world.now);
    let action = Action {
        skill: freeze,
        aim: Vec2::ZERO,
        start_tick: now,
        hit_tick: now,
        end_tick: now + Ticks(30),
        has_hit: false,
    };
    test_run.get_actor_mut(boss).action = Some(action);
    test_run.wait_millis(17);
    for member in [rogue, test_run.get_member_id(Warrior)] {
        assert_eq!(
            test_run.find_status(member, "frozen").map(|active| active.end_tick - active.start_tick),
            Some(Ticks::SECOND)
        );
    }
}

#[test]
fn campaign_enemies_have_no_prefixes() {
    let content = get_builtin_content();
    let worlds =
        (0..8).map(|seed| worldgen::generate_world(content, content.levels.find_id("paste_sumps").unwrap(), 1, seed));
    let rolled: Vec<_> = worlds
        .flat_map(|world| {
            Vec::from_iter(world.iter_enemies().flat_map(|each| world.get_stat_block(each).modifiers().to_vec()))
        })
        .collect();
    assert!(rolled.len() > 50 && rolled.iter().all(|&id| !content.modifiers[id].prefix));
}
