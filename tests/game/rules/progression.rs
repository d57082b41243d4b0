//! Character progression: classes, levels, Enhancement Points and paste node purchases.

use super::arena::{
    Arena, assert_close, assert_within, get_builtin_content, get_skill_id, get_test_content, offset_east,
};
use crate::support::HOST;
use tithefall::content::{Power, Stat, StatModifier};
use tithefall::sim::{Attributes, Command, CommandError, Enhancement, Hero, Vitals, set_hero_stat_block};

fn get_max_resources(arena: &Arena) -> [f32; 3] {
    [Stat::Life, Stat::Shield, Stat::Mana].map(|stat| arena.get_stat(arena.get_hero_id(), stat))
}

fn send_command(arena: &mut Arena, command: Command) -> Result<(), CommandError> {
    arena.state.apply_command(get_test_content(), HOST, &command).map(drop)
}

#[test]
fn each_class_has_expected_starting_stats_skills_and_free_attack() {
    for (class, attributes, maxima, skills) in [
        ("stalker", [12.0, 15.0, 8.0, 10.0], [600.0, 150.0, 200.0], ["cleave", "cyclone"]),
        ("technomancer", [8.0, 10.0, 15.0, 10.0], [500.0, 300.0, 300.0], ["arc", "ice_nova"]),
        ("hordemonger", [10.0, 8.0, 10.0, 15.0], [750.0, 200.0, 250.0], ["summon_spiders", "summon_skeleton"]),
    ] {
        let mut arena = Arena::new(class);
        let Attributes { strength, dexterity, intelligence, vitality } =
            arena.state.players[HOST].hero.compute_attributes(get_test_content());
        assert_eq!([strength, dexterity, intelligence, vitality], attributes);
        assert_eq!(get_max_resources(&arena), maxima);
        assert_eq!(arena.state.players[HOST].hero.hotbar[1..3], skills.map(|name| Some(get_skill_id(name))));

        let basic = get_test_content().skills.get_name(arena.state.players[HOST].hero.hotbar[0].unwrap());
        let dummy = arena.spawn_enemy("dummy", offset_east(1.5));
        arena.state.world.hero_states[HOST].mana = 0.0;
        arena.hold_skill(basic, offset_east(1.5), 300);
        assert_eq!(arena.get_skill_damage(dummy, basic).len(), 1, "{class}");
    }
}

#[test]
fn primary_attribute_grows_fastest_and_derived_stats_rise_with_level() {
    let (low_level, high_level) = (Arena::new("stalker"), Arena::new("stalker").with_hero(|hero| hero.level = 21));
    let (before, after) = (
        low_level.state.players[HOST].hero.compute_attributes(get_test_content()),
        high_level.state.players[HOST].hero.compute_attributes(get_test_content()),
    );
    assert!(after.dexterity - before.dexterity > after.strength - before.strength && after.strength > before.strength);
    for stat in [
        Stat::MeleeDamage,
        Stat::Armour,
        Stat::AttackSpeed,
        Stat::CritChance,
        Stat::SpellDamage,
        Stat::ManaRegen,
        Stat::Life,
        Stat::MinionLife,
    ] {
        let value = |arena: &Arena| {
            arena.state.world.get_hero_stat_block(HOST).compute_total(get_test_content(), stat, None).apply_to(1.0)
        };
        assert!(value(&high_level) > value(&low_level), "{stat:?}");
    }
}

#[test]
fn a_critical_hit_deals_one_and_a_half_times_the_roll() {
    let fight = |crit_chance| {
        let mut arena = Arena::new("stalker");
        let mut stats = arena.state.world.get_hero_stat_block(HOST).clone();
        let change = StatModifier {
            stat: Stat::CritChance,
            flat: crit_chance,
            increased: 0.0,
            more: 0.0,
            skill: None,
            when: None,
        };
        stats.add_power(&Power { stats: vec![change], ..Power::default() });
        set_hero_stat_block(&mut arena.state.world, get_test_content(), HOST, stats);
        let dummy = arena.spawn_enemy("dummy", offset_east(2.0));
        arena.cast_skill("cleave", offset_east(2.0));
        arena.get_hit_events(dummy).next().unwrap().1
    };
    let (baseline, critical) = (fight(-1.0), fight(1.0));
    assert!(critical.critical && !baseline.critical);
    assert_close(critical.amount, baseline.amount * 1.5);
}

#[test]
fn armor_reduces_physical_damage_by_formula_up_to_75_percent() {
    let hit = |hero_level| {
        let mut arena = Arena::new("stalker").with_hero(|hero| hero.level = hero_level);
        arena.spawn_enemy("brute", offset_east(1.0));
        arena.wait_millis(600);
        arena.get_skill_damage(arena.get_hero_id(), "brute:melee")[0]
    };
    assert_close(hit(1), 100.0 * (1.0 - 12.0 / (12.0 + 50.0 + 10.0)));
    assert_close(hit(2000), 25.0);
}

#[test]
fn resistance_reduces_matching_damage_up_to_75_percent() {
    for (stat, flat, taken) in
        [(Stat::FireResistance, 0.4, 60.0), (Stat::FireResistance, 2.0, 25.0), (Stat::ColdResistance, 0.4, 100.0)]
    {
        let mut arena = Arena::new("stalker");
        let mut stats = arena.state.world.get_hero_stat_block(HOST).clone();
        let change = StatModifier { stat, flat, increased: 0.0, more: 0.0, skill: None, when: None };
        stats.add_power(&Power { stats: vec![change], ..Power::default() });
        set_hero_stat_block(&mut arena.state.world, get_test_content(), HOST, stats);
        arena.apply_status(arena.get_hero_id(), "ignited", 100.0, 500);
        arena.wait_millis(500);
        assert_close(arena.get_indirect_damage(arena.get_hero_id())[0], taken);
    }
}

#[test]
fn shield_absorbs_first_and_recharges_after_three_seconds_without_damage() {
    let mut arena = Arena::new("stalker");
    arena.apply_status(arena.get_hero_id(), "bleed", 200.0, 1000);
    arena.wait_millis(1000);
    assert_eq!(arena.state.world.hero_states[HOST].shield, 0.0);
    assert_within(arena.get_actor(arena.get_hero_id()).life, 550.0, 1.0);
    arena.wait_millis(2950);
    assert_eq!(arena.state.world.hero_states[HOST].shield, 0.0);
    arena.wait_millis(100);
    assert!(arena.state.world.hero_states[HOST].shield > 0.0);
}

#[test]
fn mana_regenerates_five_percent_a_second() {
    let mut arena = Arena::new("technomancer");
    arena.state.world.hero_states[HOST].mana = 0.0;
    arena.wait_millis(2000);
    assert_close(arena.state.world.hero_states[HOST].mana, 30.0);
}

#[test]
fn a_level_costs_its_number_times_100_and_surplus_carries_over() {
    let mut arena = Arena::new("stalker");
    for (award, level, left) in [(99, 1, 99), (1, 2, 0), (200 + 300 + 400 + 7, 5, 7), (u64::MAX, 9999, 0)] {
        arena.state.award_experience(get_test_content(), award);
        assert_eq!(arena.state.players[HOST].hero.level, level);
        assert!(level == 9999 || arena.state.players[HOST].hero.experience == left);
    }
}

#[test]
fn a_level_refills_life_shield_and_mana() {
    let mut arena = Arena::new("stalker");
    let world = &mut arena.state.world;
    (world.actors[HOST].life, world.hero_states[HOST].shield, world.hero_states[HOST].mana) = (1.0, 0.0, 0.0);
    arena.state.award_experience(get_test_content(), 100);
    let Vitals { current_life, current_energy_shield, current_mana } = arena.state.get_vitals(HOST);
    assert_eq!([current_life, current_energy_shield, current_mana], get_max_resources(&arena));
}

#[test]
fn points_are_level_minus_points_spent() {
    let mut arena = Arena::new("stalker").with_hero(|hero| hero.level = 12);
    assert_eq!(arena.state.players[HOST].hero.count_unspent_enhancement_points(), 12);
    assert_eq!(send_command(&mut arena, Command::Enhance { enhancement: Enhancement::All, points: 10 }), Ok(()));
    assert_eq!(
        send_command(&mut arena, Command::Enhance { enhancement: Enhancement::Life, points: 3 }),
        Err(CommandError::NoPoints)
    );
    assert_eq!(arena.state.players[HOST].hero.count_unspent_enhancement_points(), 2);
}

#[test]
fn each_enhancement_adds_expected_stats() {
    for (enhancement, points, gains) in [
        (Enhancement::Life, 1, [200.0, 0.0, 0.0, 0.0]),
        (Enhancement::Shield, 1, [0.0, 150.0, 0.0, 0.0]),
        (Enhancement::Mana, 1, [0.0, 0.0, 200.0, 0.0]),
        (Enhancement::Damage, 1, [0.0, 0.0, 0.0, 10.0]),
        (Enhancement::All, 1, [50.0, 37.5, 50.0, 2.5]),
        (Enhancement::All, 10, [500.0, 375.0, 500.0, 25.0]),
    ] {
        let mut arena = Arena::new("stalker").with_hero(|hero| hero.level = 10);
        let before = get_max_resources(&arena);
        send_command(&mut arena, Command::Enhance { enhancement, points }).unwrap();
        let (after, damage) = (get_max_resources(&arena), arena.state.world.get_hero_stat_block(HOST).base_damage);
        assert_eq!(
            [after[0] - before[0], after[1] - before[1], after[2] - before[2], damage],
            gains,
            "{enhancement:?}"
        );
    }
}

#[test]
fn a_point_of_damage_adds_10_to_a_direct_skill_and_20_to_a_summon_before_effectiveness() {
    for (class, name, step) in [
        ("stalker", "cleave", 10.0),
        ("stalker", "cyclone", 10.0),
        ("technomancer", "arc", 10.0),
        ("technomancer", "ice_nova", 10.0),
        ("hordemonger", "summon_skeleton", 20.0),
        ("hordemonger", "summon_spiders", 20.0),
    ] {
        let lowest =
            |points| Arena::new(class).with_hero(|hero| hero.enhancements.damage = points).get_tooltip_damage(name).0;
        let roll = get_test_content().skills[get_skill_id(name)].damage.as_ref().unwrap().min;
        assert_close(lowest(1) / lowest(0), (roll + step) / roll);
    }
}

#[test]
fn paste_node_costs_50000_and_requires_adjacent_node() {
    let mut arena = Arena::new("stalker").with_hero(|hero| hero.paste = 99_999);
    let mut buy = |id: &str| send_command(&mut arena, Command::BuyPasteNode(id.into()));
    assert_eq!(buy("cyclone_range"), Err(CommandError::Locked));
    assert_eq!(buy("arc_multishot"), Err(CommandError::NotAllowed));
    assert_eq!(buy("cleave_empower"), Ok(()));
    assert_eq!(buy("cleave_empower"), Err(CommandError::NotAllowed));
    assert_eq!(buy("cyclone_range"), Err(CommandError::NoPaste));
    assert_eq!(arena.state.players[HOST].hero.paste, 49_999);
}

#[test]
fn each_class_has_six_connected_nodes() {
    for class in get_builtin_content().classes.ids() {
        let mut hero = Hero { paste: 300_000, ..Hero::new(get_builtin_content(), class) };
        while let Some(node) = hero.find_affordable_paste_node(get_builtin_content()) {
            hero.buy_paste_node(get_builtin_content(), &node.id).unwrap();
        }
        assert_eq!((hero.paste_nodes.len(), get_builtin_content().get_paste_nodes(class).len(), hero.paste), (6, 6, 0));
    }
}
