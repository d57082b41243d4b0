//! Tests of the statuses that skill trees apply, each against a control.

use crate::rules::arena::{Arena, assert_close, get_test_content, offset_east};
use tithefall::content::Stat;

/// The result of a 10 s fight between the hero and a brute, one of which has a status.
struct DuelResult {
    /// The first hit dealt and taken by the hero, as a fraction of the control's.
    dealt: f32,
    taken: f32,
    /// Each side's hit count minus the control's.
    extra_hits_dealt: i32,
    extra_hits_taken: i32,
}

fn run_duel(status: &str, on_hero: bool) -> DuelResult {
    let fight = |status: Option<&str>| {
        let mut arena = Arena::new("stalker").with_high_life();
        let brute = arena.spawn_enemy("brute", offset_east(1.0));
        if let Some(name) = status {
            arena.apply_status(if on_hero { arena.get_hero_id() } else { brute }, name, 1.0, 10_000);
        }
        arena.hold_skill("slash", offset_east(1.0), 9900);
        [arena.get_skill_damage(brute, "slash"), arena.get_skill_damage(arena.get_hero_id(), "brute:melee")]
    };
    let (baseline, changed) = (fight(None), fight(Some(status)));
    let fraction = |index: usize| changed[index].first().map_or(0.0, |hit| hit / baseline[index][0]);
    let extra_hits = |index: usize| changed[index].len() as i32 - baseline[index].len() as i32;
    DuelResult {
        dealt: fraction(0),
        taken: fraction(1),
        extra_hits_dealt: extra_hits(0),
        extra_hits_taken: extra_hits(1),
    }
}

/// The value of `stat`, from a base of 1, after `stack_count` applications of `status`.
fn measure_stacked_stat(status: &str, stack_count: usize, stat: Stat) -> f32 {
    let mut arena = Arena::new("stalker");
    let dummy = arena.spawn_enemy("dummy", offset_east(3.0));
    (0..stack_count).for_each(|_| arena.apply_status(dummy, status, 1.0, 5000));
    arena.state.world.compute_stat_total(get_test_content(), arena.get_actor(dummy), stat, None).apply_to(1.0)
}

/// Gives the hero `status` for 4 s and counts hits of the skill `name` on a dummy over 6 s.
fn count_triggered_hits(status: &str, name: &str) -> usize {
    let mut arena = Arena::new("stalker");
    let dummy = arena.spawn_enemy("dummy", offset_east(1.5));
    arena.wait_millis(1000);
    assert_eq!(arena.count_hits(dummy, name), 0);
    arena.apply_status(arena.get_hero_id(), status, 1.0, 4000);
    arena.wait_millis(6000);
    arena.count_hits(dummy, name)
}

fn measure_dot_ticks(status: &str, stack_count: usize) -> Vec<f32> {
    let mut arena = Arena::new("stalker");
    let dummy = arena.spawn_enemy("dummy", offset_east(3.0));
    (0..stack_count).for_each(|_| arena.apply_status(dummy, status, 4.0, 2000));
    arena.wait_millis(4000);
    arena.get_indirect_damage(dummy)
}

#[test]
fn airborne_enemies_cannot_attack() {
    assert_eq!(run_duel("airborne", false).taken, 0.0);
}

#[test]
fn cocooned_enemies_cannot_attack() {
    assert_eq!(run_duel("cocooned", false).taken, 0.0);
}

#[test]
fn piggy_banks_cannot_attack() {
    assert_eq!(run_duel("piggy", false).taken, 0.0);
}

#[test]
fn petrified_enemies_cannot_attack_and_take_25_percent_more_damage() {
    let DuelResult { dealt, taken, .. } = run_duel("petrified", false);
    assert_close(dealt, 1.25);
    assert_eq!(taken, 0.0);
}

#[test]
fn smash_and_grab_increases_damage_taken() {
    assert_close(run_duel("smash_and_grab", false).dealt, 1.6);
}

#[test]
fn earmarked_enemies_take_more_damage_and_spread_status_on_death() {
    assert_close(run_duel("earmarked", false).dealt, 1.15);
    let mut arena = Arena::new("stalker");
    let (first, next) = (arena.spawn_one_life_dummy(offset_east(1.5)), arena.spawn_enemy("dummy", offset_east(5.0)));
    arena.apply_status(first, "earmarked", 1.0, 5000);
    arena.cast_skill("slash", offset_east(1.5));
    assert!(arena.has_status(next, "earmarked"));
}

#[test]
fn exposed_enemies_take_more_and_deal_less_damage() {
    let DuelResult { dealt, taken, .. } = run_duel("exposed", false);
    assert_close(dealt, 1.15);
    assert_close(taken, 0.85);
}

#[test]
fn keen_creatures_attack_more_often() {
    assert!(run_duel("keen", true).extra_hits_dealt > 0);
}

#[test]
fn rallied_heroes_hit_harder_and_more_often() {
    let DuelResult { dealt, extra_hits_dealt, .. } = run_duel("rallied", true);
    assert!(dealt > 1.1 && extra_hits_dealt >= 2);
}

#[test]
fn receiving_reduces_damage_taken() {
    assert_close(run_duel("receiving", true).taken, 0.85);
}

#[test]
fn colossal_reduces_damage_taken_and_hits_nearby_each_second() {
    assert_eq!(count_triggered_hits("colossal", "footfall"), 3);
    assert_close(run_duel("colossal", true).taken, 0.7);
}

#[test]
fn revolving_hits_four_times_a_second() {
    assert_eq!(count_triggered_hits("revolving", "door_wing"), 15);
}

#[test]
fn uninsurable_heroes_call_down_lightning() {
    assert!((15..20).contains(&count_triggered_hits("uninsurable", "thunderbolt")));
}

#[test]
fn unrecorded_heroes_attack_and_take_no_hits() {
    let DuelResult { dealt, extra_hits_taken, .. } = run_duel("unrecorded", true);
    assert_eq!((dealt, extra_hits_taken), (1.0, -10));
}

#[test]
fn in_storage_the_hero_neither_hits_nor_is_hit_and_bursts_out_once() {
    let DuelResult { dealt, taken, .. } = run_duel("in_storage", true);
    assert_eq!((dealt, taken, count_triggered_hits("in_storage", "withdrawal")), (0.0, 0.0, 1));
}

#[test]
fn undeclared_heroes_hit_harder() {
    assert_close(run_duel("undeclared", true).dealt, 1.1);
}

#[test]
fn aggrieved_stacks_ten_times() {
    assert_close(measure_stacked_stat("aggrieved", 14, Stat::Damage), 1.07);
}

#[test]
fn on_overtime_stacks_five_times() {
    assert_close(measure_stacked_stat("on_overtime", 14, Stat::AttackSpeed), 1.06);
}

#[test]
fn shredded_stacks_ten_times() {
    assert_close(measure_stacked_stat("shredded", 14, Stat::DamageTaken), 1.05);
}

#[test]
fn compounding_stacks_ten_times() {
    assert_close(measure_stacked_stat("compounding", 14, Stat::SpellDamage), 1.08);
}

#[test]
fn windfall_stacks_ten_times() {
    assert_close(measure_stacked_stat("windfall", 14, Stat::Damage), 1.4);
}

#[test]
fn trending_deals_damage_twice_a_second() {
    assert_eq!((measure_dot_ticks("trending", 0), measure_dot_ticks("trending", 1)), (vec![], vec![4.0; 4]));
}

#[test]
fn in_debt_deals_damage_per_stack_up_to_five() {
    assert_eq!((measure_dot_ticks("in_debt", 2), measure_dot_ticks("in_debt", 9)), (vec![8.0; 2], vec![20.0; 2]));
}
