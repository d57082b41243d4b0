//! Affix tests: each compares a fight with and without the affix. Expected values are for a level 1 hero with a Hex Nut
//! equipped.

use super::{create_arena_with_gear, create_plain_gear};
use crate::rules::arena::{Arena, get_builtin_content, get_skill_id, get_test_content, offset_east};
use crate::support::HOST;
use glam::Vec2;
use tithefall::content::{Rarity, Tiles};
use tithefall::sim::{ActorId, Command, Gear, Hit, Loot, PlayerInput, Potion, RolledAffix};

enum Expectation {
    /// The expected ratio of the measurement to the control's, and the tolerance.
    Ratio(f32, f32),
    Difference(f32, f32),
}
use Expectation::{Difference, Ratio};

const EPSILON: f32 = 0.002;
const STALKER: &str = "stalker";
const CASTER: &str = "technomancer";
const SUMMONER: &str = "hordemonger";

/// Affix id, roll, class, measurement function and expected result.
type TestCase = (&'static str, u16, &'static str, fn(Arena) -> f32, Expectation);

fn measure_first_hit(mut arena: Arena, name: &str, distance: Tiles) -> f32 {
    let dummy = arena.spawn_enemy("dummy", offset_east(distance));
    arena.cast_skill(name, offset_east(distance));
    arena.wait_millis(600);
    arena.get_skill_damage(dummy, name).first().copied().unwrap_or(0.0)
}

fn measure_cleave(arena: Arena) -> f32 {
    measure_first_hit(arena, "cleave", 1.5)
}

fn measure_arc(arena: Arena) -> f32 {
    measure_first_hit(arena, "arc", 6.0)
}

fn measure_low_life_cleave(mut arena: Arena) -> f32 {
    arena.set_life_fraction(0.4);
    measure_cleave(arena)
}

fn measure_skeleton_damage(mut arena: Arena) -> f32 {
    let dummy = arena.spawn_enemy("dummy", offset_east(3.0));
    arena.cast_skill("summon_skeleton", offset_east(2.0));
    arena.wait_millis(3000);
    arena.get_skill_damage(dummy, "skeleton:melee")[0]
}

fn measure_skeleton_life(mut arena: Arena) -> f32 {
    arena.cast_skill("summon_skeleton", offset_east(2.0));
    arena.get_minions("summon_skeleton")[0].life
}

/// Spawns `enemy` and returns every hit on the hero during `millis`.
fn collect_hits_taken(arena: Arena, enemy: &str, millis: u32) -> (Arena, ActorId, Vec<Hit>) {
    let mut arena = arena.with_high_life();
    let enemy = arena.spawn_enemy(enemy, offset_east(1.0));
    arena.wait_millis(millis);
    let hits = arena.get_hit_events(arena.get_hero_id()).map(|(_, hit)| hit).collect();
    (arena, enemy, hits)
}

fn measure_hit_taken(arena: Arena, enemy: &str) -> f32 {
    collect_hits_taken(arena, enemy, 3000).2[0].amount
}

fn measure_dot_taken(mut arena: Arena, status: &str) -> f32 {
    arena.apply_status(arena.get_hero_id(), status, 10.0, 1000);
    arena.wait_millis(1100);
    arena.get_indirect_damage(arena.get_hero_id())[0]
}

fn measure_reflection(arena: Arena) -> f32 {
    let (arena, brute, hits) = collect_hits_taken(arena, "brute", 3000);
    arena.get_indirect_damage(brute).iter().sum::<f32>() / hits.iter().map(|hit| hit.amount).sum::<f32>()
}

fn measure_immediate_damage(arena: Arena) -> f32 {
    let mut arena = arena.with_high_life();
    arena.spawn_enemy("brute", offset_east(1.0));
    loop {
        let before = arena.get_hero_life() + arena.state.world.hero_states[HOST].shield;
        arena.run_tick(PlayerInput::default());
        if arena.get_hit_events(arena.get_hero_id()).next().is_some() {
            return before - arena.get_hero_life() - arena.state.world.hero_states[HOST].shield;
        }
    }
}

fn measure_block_rate(arena: Arena) -> f32 {
    let hits = collect_hits_taken(arena, "brute", 150_000).2;
    hits.iter().filter(|hit| hit.blocked).count() as f32 / hits.len() as f32
}

fn collect_slashes(mut arena: Arena, count: usize) -> Vec<Hit> {
    let dummy = arena.spawn_enemy("dummy", offset_east(1.5));
    arena.cast_skill_times(count, "slash", offset_east(1.5));
    arena.get_hit_events(dummy).map(|(_, hit)| hit).collect()
}

/// The fraction of hits that apply `status`.
fn measure_status_rate(mut arena: Arena, status: &str) -> f32 {
    let dummy = arena.spawn_enemy("dummy", offset_east(1.5));
    let inflicts = |_: &u32| {
        arena.get_actor_mut(dummy).statuses.clear();
        arena.cast_skill("slash", offset_east(1.5));
        arena.find_status(dummy, status).is_some()
    };
    (0..200).filter(inflicts).count() as f32 / 200.0
}

fn measure_leech(mut arena: Arena) -> f32 {
    let dummy = arena.spawn_enemy("dummy", offset_east(1.5));
    arena.set_life_fraction(0.5);
    arena.cast_skill("cleave", offset_east(1.5));
    (arena.get_hero_life() - 300.0) / arena.get_hit_events(dummy).map(|(_, hit)| hit.amount).sum::<f32>()
}

fn measure_walk_distance(mut arena: Arena) -> f32 {
    arena.hold_input(PlayerInput { move_direction: Vec2::X, ..PlayerInput::default() }, 2000);
    arena.get_position(arena.get_hero_id()).x
}

fn measure_scrap_dropped(mut arena: Arena) -> f32 {
    (0..100).for_each(|_| arena.spawn_and_kill("prize", &[]));
    let on_ground =
        arena.state.world.pickups.iter().map(|pickup| if let Loot::Scrap(pile) = pickup.loot { pile } else { 0 });
    (arena.state.players[HOST].hero.scrap + on_ground.sum::<u64>()) as f32
}

fn measure_distant_pickup(mut arena: Arena) -> f32 {
    let prizes: Vec<_> = (0..30).map(|_| arena.spawn_enemy("prize", offset_east(6.0))).collect();
    prizes.iter().for_each(|&prize| arena.apply_status(prize, "ignited", 5.0, 1000));
    arena.wait_millis(4000);
    f32::from(arena.state.players[HOST].hero.scrap > 0)
}

/// The odds that a boss's drop is better than magic rarity, excluding the first drop, which always is.
fn measure_rare_odds(mut arena: Arena) -> f32 {
    let mut counts = [0.0, 0.0];
    for _ in 0..300 {
        arena.spawn_and_kill("idle_boss", &[]);
        let ground_items = arena.state.world.ground.items.drain(..).skip(1);
        ground_items.for_each(|ground_item| counts[usize::from(ground_item.gear.rarity > Rarity::Magic)] += 1.0);
    }
    counts[1] / counts[0]
}

fn measure_arc_jump(mut arena: Arena) -> f32 {
    let far = [7.0, 12.2].map(|distance| arena.spawn_enemy("dummy", offset_east(distance)))[1];
    arena.cast_skill("arc", offset_east(7.0));
    f32::from(!arena.get_skill_damage(far, "arc").is_empty())
}

fn count_hits(mut arena: Arena, name: &str, millis: u32) -> f32 {
    let dummy = arena.spawn_enemy("dummy", offset_east(1.5));
    arena.hold_skill(name, offset_east(1.5), millis);
    arena.get_skill_damage(dummy, name).len() as f32
}

fn measure_recovery(mut arena: Arena, action: fn(&mut Arena)) -> [f32; 2] {
    arena.set_life_fraction(0.1);
    arena.state.world.hero_states[HOST].mana = 0.0;
    let before = arena.get_hero_life();
    action(&mut arena);
    [arena.get_hero_life() - before, arena.state.world.hero_states[HOST].mana]
}

fn measure_combat_regen(mut arena: Arena) -> f32 {
    arena.spawn_enemy("dummy", offset_east(5.0));
    measure_recovery(arena, |arena| arena.wait_millis(5000))[0]
}

fn measure_recovery_on_kill(arena: Arena) -> [f32; 2] {
    measure_recovery(arena, |arena| {
        let frail = arena.spawn_enemy("frail", offset_east(5.0));
        arena.apply_status(frail, "ignited", 5.0, 1000);
        arena.wait_millis(1000);
    })
}

fn drink_life_potion(arena: &mut Arena) {
    arena.state.apply_command(get_test_content(), HOST, &Command::Drink(Potion::Life)).unwrap();
}

fn measure_cooldown(mut arena: Arena, name: &str) -> f32 {
    arena.run_tick(arena.get_skill_input(name, offset_east(3.0)));
    arena.state.world.hero_states[HOST].get_remaining_cooldown(get_skill_id(name)).as_seconds()
}

fn measure_cleave_cost(mut arena: Arena) -> f32 {
    arena.run_tick(arena.get_skill_input("cleave", offset_east(1.0)));
    200.0 - arena.state.world.hero_states[HOST].mana
}

fn measure_haste_on_kill(mut arena: Arena) -> f32 {
    arena.spawn_and_kill("frail", &[]);
    f32::from(arena.find_status(arena.get_hero_id(), "hasted").is_some())
}

fn measure_frenzy_on_hit(arena: Arena) -> f32 {
    let (arena, ..) = collect_hits_taken(arena, "brute", 1500);
    f32::from(arena.find_status(arena.get_hero_id(), "frenzied").is_some())
}

fn compute_hit_fraction(hits: Vec<Hit>, predicate: fn(&Hit) -> bool) -> f32 {
    hits.iter().filter(|hit| predicate(hit)).count() as f32 / hits.len() as f32
}

/// The Stalker has 12 strength and 16 armor. The Technomancer has 15 intelligence.
#[rustfmt::skip]
const TEST_CASES: &[TestCase] = &[
    ("ruthless", 10, STALKER, measure_cleave, Ratio(1.1, EPSILON)),
    ("aggressive", 10, CASTER, measure_arc, Ratio(1.1, EPSILON)),
    ("hands_on", 10, STALKER, measure_cleave, Ratio(1.22 / 1.12, EPSILON)),
    ("hands_on", 10, CASTER, measure_arc, Ratio(1.0, EPSILON)),
    ("visionary", 10, CASTER, measure_arc, Ratio(1.25 / 1.15, EPSILON)),
    ("visionary", 10, STALKER, measure_cleave, Ratio(1.0, EPSILON)),
    ("delegating", 10, SUMMONER, measure_skeleton_damage, Ratio(1.1, EPSILON)),
    ("delegating", 10, SUMMONER, |arena| measure_first_hit(arena, "grave_bolt", 3.0), Ratio(1.0, EPSILON)),
    ("insured", 50, STALKER, |arena| arena.get_hero_life(), Difference(50.0, EPSILON)),
    ("tenured", 10, STALKER, |arena| arena.get_hero_life(), Ratio(1.1, EPSILON)),
    ("firewalled", 50, STALKER, |arena| arena.state.world.hero_states[HOST].shield, Difference(50.0, EPSILON)),
    ("encrypted", 10, STALKER, |arena| arena.state.world.hero_states[HOST].shield, Ratio(1.1, EPSILON)),
    ("liquid", 50, STALKER, |arena| arena.state.world.hero_states[HOST].mana, Difference(50.0, EPSILON)),
    ("laminated", 10, STALKER, |arena| measure_hit_taken(arena, "brute"), Ratio(76.0 / 86.0, EPSILON)),
    ("reinforced", 25, STALKER, |arena| measure_hit_taken(arena, "brute"), Ratio(76.0 / 80.0, EPSILON)),
    ("unionised", 10, SUMMONER, measure_skeleton_life, Ratio(1.25 / 1.15, EPSILON)),
    ("expansive", 10, STALKER, |arena| f32::from(measure_first_hit(arena, "cleave", 3.5) > 0.0), Difference(1.0, 0.0)),
    ("parasitic", 5, STALKER, measure_leech, Difference(0.005, 1e-4)),
    ("litigious", 40, STALKER, measure_reflection, Difference(0.4, EPSILON)),
    ("incendiary", 25, STALKER, |arena| measure_status_rate(arena, "ignited"), Difference(0.25, 0.08)),
    ("toxic", 25, STALKER, |arena| measure_status_rate(arena, "poisoned"), Difference(0.25, 0.08)),
    ("serrated", 25, STALKER, |arena| measure_status_rate(arena, "bleed"), Difference(0.25, 0.08)),
    ("frosty", 25, STALKER, |arena| measure_status_rate(arena, "chilled"), Difference(0.25, 0.08)),
    ("shocking", 25, STALKER, |arena| measure_status_rate(arena, "stunned"), Difference(0.25, 0.08)),
    ("flexible", 10, STALKER, measure_walk_distance, Ratio(1.13 / 1.03, EPSILON)),
    ("lucrative", 30, STALKER, measure_scrap_dropped, Ratio(1.3, 0.02)),
    ("networked", 39, CASTER, measure_arc_jump, Difference(1.0, 0.0)),
    ("duplicating", 50, CASTER, |arena| count_hits(arena, "spark", 90_000), Ratio(1.5, 0.1)),
    ("desperate", 10, STALKER, measure_low_life_cleave, Ratio(1.1, EPSILON)),
    ("desperate", 10, STALKER, measure_cleave, Ratio(1.0, EPSILON)),
    ("confrontational", 10, STALKER, measure_cleave, Ratio(1.1, EPSILON)),
    ("confrontational", 10, CASTER, measure_arc, Ratio(1.0, EPSILON)),
    ("of_strength", 10, STALKER, measure_cleave, Ratio(1.22 / 1.12, EPSILON)),
    ("of_dexterity", 10, STALKER, measure_walk_distance, Ratio(1.05 / 1.03, EPSILON)),
    ("of_intelligence", 10, CASTER, measure_arc, Ratio(1.25 / 1.15, EPSILON)),
    ("of_vitality", 10, STALKER, |arena| arena.get_hero_life(), Difference(100.0, EPSILON)),
    ("of_fire_drills", 20, STALKER, |arena| measure_dot_taken(arena, "ignited"), Ratio(0.8, EPSILON)),
    ("of_cold_calls", 20, STALKER, |arena| measure_hit_taken(arena, "froster"), Ratio(0.8, EPSILON)),
    ("of_grounding", 20, STALKER, |arena| measure_hit_taken(arena, "sparker"), Ratio(0.8, EPSILON)),
    ("of_the_canteen", 20, STALKER, |arena| measure_dot_taken(arena, "poisoned"), Ratio(0.8, EPSILON)),
    ("of_compliance", 10, STALKER, |arena| measure_dot_taken(arena, "ignited"), Ratio(0.9, EPSILON)),
    ("of_compliance", 10, STALKER, |arena| measure_hit_taken(arena, "froster"), Ratio(0.9, EPSILON)),
    ("of_compliance", 10, STALKER, |arena| measure_hit_taken(arena, "sparker"), Ratio(0.9, EPSILON)),
    ("of_compliance", 10, STALKER, |arena| measure_dot_taken(arena, "poisoned"), Ratio(0.9, EPSILON)),
    ("of_urgency", 50, STALKER, |arena| count_hits(arena, "slash", 30_000), Ratio(1.56 / 1.06, 0.06)),
    ("of_scrutiny", 60, STALKER, |arena| compute_hit_fraction(collect_slashes(arena, 200), |hit| hit.critical), Difference(0.3, 0.08)),
    ("of_penalties", 30, STALKER, |arena| collect_slashes(arena, 60).iter().find(|hit| hit.critical).unwrap().amount, Ratio(1.8 / 1.5, EPSILON)),
    ("of_wellness", 8, STALKER, measure_combat_regen, Ratio(2.0, EPSILON)),
    ("of_coffee", 20, STALKER, |arena| measure_recovery(arena, |arena| arena.wait_millis(5000))[1], Ratio(1.2, EPSILON)),
    ("of_deadlines", 10, SUMMONER, |arena| measure_cooldown(arena, "summon_spiders"), Ratio(0.9, EPSILON)),
    ("of_thrift", 10, STALKER, measure_cleave_cost, Ratio(0.9, EPSILON)),
    ("of_perks", 100, STALKER, measure_rare_odds, Ratio(2.0, 0.45)),
    ("of_sick_pay", 20, STALKER, |arena| measure_recovery(arena, drink_life_potion)[0], Ratio(1.2, EPSILON)),
    ("of_inheritance", 100, STALKER, |arena| measure_recovery_on_kill(arena)[0], Difference(12.0, 0.01)),
    ("of_rebates", 100, STALKER, |arena| measure_recovery_on_kill(arena)[1], Difference(10.0, 0.01)),
    ("of_momentum", 100, STALKER, measure_haste_on_kill, Difference(1.0, 0.0)),
    ("of_grievance", 100, STALKER, measure_frenzy_on_hit, Difference(1.0, 0.0)),
    ("of_instalments", 20, STALKER, measure_immediate_damage, Ratio(0.8, 0.01)),
    ("of_indemnity", 5, STALKER, |arena| measure_hit_taken(arena, "brute"), Ratio(0.95, EPSILON)),
    ("of_refusal", 30, STALKER, measure_block_rate, Difference(0.3, 0.09)),
    ("of_absence", 30, STALKER, |arena| measure_cooldown(arena, "blink"), Ratio(0.7, EPSILON)),
    ("of_absence", 30, SUMMONER, |arena| measure_cooldown(arena, "summon_spiders"), Ratio(1.0, EPSILON)),
    ("of_acquisition", 12, STALKER, measure_distant_pickup, Difference(1.0, 0.0)),
];

#[test]
fn every_affix_has_expected_effect_against_control() {
    let mut failures = Vec::new();
    for &(id, roll, class, measure, ref expectation) in TEST_CASES {
        let ring = |affixes| Gear { affixes, ..create_plain_gear(get_test_content(), "hex_nut") };
        let [control, with] = [vec![], vec![RolledAffix { id: id.into(), roll }]]
            .map(|all| measure(create_arena_with_gear(class, ring(all))));
        let (actual, expected, tolerance) = match *expectation {
            Ratio(expected, tolerance) => (with / control, expected, tolerance),
            Difference(expected, tolerance) => (with - control, expected, tolerance),
        };
        let is_within_tolerance = (actual - expected).abs() <= tolerance;
        if !is_within_tolerance {
            failures
                .push(format!("{id}: expected {expected}, got {actual} ({with} with the affix, {control} without)"));
        }
    }
    assert!(failures.is_empty(), "{failures:#?}");
}

#[test]
fn every_affix_has_a_test_case_with_an_effect() {
    let has_effect = |test_case: &&TestCase| !matches!(test_case.4, Ratio(1.0, _));
    for id in get_builtin_content().affixes.names() {
        assert!(TEST_CASES.iter().filter(has_effect).any(|test_case| test_case.0 == id), "{id}");
    }
}
