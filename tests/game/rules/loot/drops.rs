//! Loot tables: what drops, from which sources, and how much it strengthens a hero.

use crate::rules::arena::{Arena, get_builtin_content};
use crate::support::HOST;
use crate::support::RunnerExt;
use glam::Vec2;
use std::collections::BTreeSet;
use tithefall::autopilot::{AutopilotRunner, Goal};
use tithefall::content::{GearSlot, LootTable, Rarity, TICKS_PER_SECOND};
use tithefall::sim::{
    Command, CommandError, Event, GameState, Gear, Hero, Interactable, InteractableKind, Inventory, ItemGenerator,
    PlayerInput, Rng, RngStream,
};

fn roll_drops(hero: &Hero, seed: u64, loot_table: &LootTable, count: usize) -> Vec<Gear> {
    let mut rng = Rng::new(seed, RngStream::Loot);
    let mut generator = ItemGenerator {
        content: get_builtin_content(),
        rng: &mut rng,
        level: hero.level,
        hotbar: &hero.hotbar,
        rarity_bonus: 0.0,
    };
    std::iter::repeat_with(|| generator.roll_loot_table(loot_table, 1.0)).flatten().take(count).collect()
}

fn create_hero(class: &str, level: u32) -> Hero {
    Hero { level, ..Hero::new(get_builtin_content(), get_builtin_content().classes.find_id(class).unwrap()) }
}

#[test]
fn item_and_affix_counts_meet_minimums_and_all_items_have_icons() {
    let content = get_builtin_content();
    let count = |kind| content.count_entries().into_iter().find(|(name, _)| *name == kind).unwrap().1;
    assert!(count("item_bases") >= 40 && count("affixes") >= 40 && count("uniques") >= 24);
    assert!(content.items.values().all(|item| item.icon.is_some()));
    assert!(content.affixes.values().all(|affix| affix.tiers.len() >= 3));
    assert!(GearSlot::EQUIPMENT_SLOTS.iter().all(|slot| content.loot.sprites.contains_key(slot)));
    let rewards = "arm_grafter teleporter_key cultist_mask ledger_of_sins butchers_cleaver sacred_algorithm \
                   comptroller_key core_virus hymnal_core engine_heart";
    assert!(
        rewards
            .split(' ')
            .map(|id| content.items.get_by_name(id).unwrap())
            .all(|item| item.base.is_some() && item.never_drops)
    );
}

#[test]
fn every_droppable_item_drops_with_valid_level_slot_and_rarity() {
    let (content, mut seen) = (get_builtin_content(), BTreeSet::new());
    for (class, level) in ["stalker", "technomancer", "hordemonger"]
        .into_iter()
        .flat_map(|class| [1, 9, 20, 40, 9999].map(|level| (class, level)))
    {
        for gear in roll_drops(&create_hero(class, level), level.into(), &content.loot.loot_tables.boss, 800) {
            let item = gear.get_item(content).unwrap();
            assert!(item.level <= level + 2 && !item.never_drops && gear.level >= level, "{gear:?}");
            assert_eq!(item.base.is_some(), gear.rarity == Rarity::Unique);
            let [min, max] = content.loot.rarities[gear.rarity].affixes.map(usize::from);
            let ids: BTreeSet<_> = gear.affixes.iter().map(|rolled| rolled.id.clone()).collect();
            assert!(ids.len() == gear.affixes.len() && (min..=max).contains(&ids.len()), "{gear:?}");
            for rolled in &gear.affixes {
                let affix = rolled.get_affix(content).unwrap();
                let tier = affix.tiers[affix.find_tier_index(rolled.roll)];
                assert!(affix.slots.contains(&item.slot.unwrap()) && tier.level <= gear.level, "{gear:?}");
                assert!((tier.roll[0]..=tier.roll[1]).contains(&rolled.roll), "{gear:?}");
            }
            seen.extend(ids.into_iter().chain([gear.item]));
        }
    }
    let gear = content.items.iter().filter(|(_, item)| item.slot.is_some() && !item.never_drops);
    let all = gear.map(|(id, _)| content.items.get_name(id)).chain(content.affixes.names().iter().map(String::as_str));
    let missing: Vec<_> = all.filter(|name| !seen.contains(*name)).collect();
    assert!(missing.is_empty(), "{missing:?}");
}

#[test]
fn weapon_drops_are_weighted_by_hero_skills() {
    let pointers = |class| {
        let found = roll_drops(&create_hero(class, 5), 1, &get_builtin_content().loot.loot_tables.enemy, 1500);
        found.iter().filter(|gear| gear.item == "laser_pointer").count()
    };
    assert!(pointers("technomancer") > pointers("stalker") * 4 && pointers("stalker") > 0);
}

/// "Good gear" is the best of 80 items, the number that three or four dungeons drop.
#[test]
fn good_gear_about_doubles_a_heros_damage() {
    let content = get_builtin_content();
    for class in content.classes.names() {
        let gains = [1, 2, 3].map(|seed| {
            let mut hero = create_hero(class, 40);
            let base_damage = hero.compute_rating(content).damage;
            for gear in roll_drops(&hero, seed, &content.loot.loot_tables.elite, 80) {
                if let Some((slot, _)) = hero.find_best_slot(content, &gear).filter(|(_, gain)| *gain > 0.0) {
                    hero = hero.clone_with_gear(slot, Some(&gear));
                }
            }
            hero.compute_rating(content).damage / base_damage
        });
        println!("{class}: {gains:?}");
        assert!((1.7..2.5).contains(&(gains.iter().sum::<f32>() / 3.0)), "{class}: {gains:?}");
    }
}

#[test]
fn a_boss_always_drops_a_rare_and_elites_drop_more_than_the_rest() {
    let mut arena = Arena::new("stalker");
    let mut drop_rarities = |enemy, modifiers: &[&str]| {
        arena.spawn_and_kill(enemy, modifiers);
        arena.state.world.ground.items.drain(..).map(|ground_item| ground_item.gear.rarity).collect::<Vec<_>>()
    };
    for _ in 0..30 {
        let rarities = drop_rarities("idle_boss", &[]);
        assert!(rarities.len() >= 3 && rarities.iter().any(|&rarity| rarity >= Rarity::Rare), "{rarities:?}");
    }
    let [common, elite] =
        [&[][..], &["armored"]].map(|kind| (0..200).map(|_| drop_rarities("prize", kind).len()).sum::<usize>());
    assert!(common > 0 && elite > common * 4, "{common} {elite}");
}

#[test]
fn chest_opens_once_and_urn_breaks_when_hit() {
    let content = get_builtin_content();
    let mut state = GameState::new(content, content.classes.find_id("stalker").unwrap(), 3);
    state.travel_to(content, content.levels.find_id("quest_001_dungeon").unwrap(), 1);
    let is_chest = |interactable: &&Interactable| matches!(interactable.kind, InteractableKind::Prop(_));
    let chests: Vec<_> = state
        .world
        .iter_present_interactables()
        .filter(|(_, interactable)| is_chest(interactable))
        .map(|(index, _)| index)
        .collect();
    assert!((3..=5).contains(&chests.len()));
    for chest in chests {
        let (position, mut visit) = (state.world.interactables[chest].position, state.clone());
        let beside = *state.world.map.find_path(state.world.entrance, position).first().unwrap();
        visit.world.actors[HOST].position = beside;
        visit.apply_command(content, HOST, &Command::Interact(chest)).unwrap();
        visit.tick(content, &[]);
        assert!(!visit.world.ground.items.is_empty(), "the chest at {position} dropped no items");
        assert!(
            visit.world.ground.items.iter().all(|ground_item| state
                .world
                .map
                .find_path(beside, ground_item.position)
                .first()
                == Some(&ground_item.position))
        );
        assert_eq!(visit.apply_command(content, HOST, &Command::Interact(chest)).err(), Some(CommandError::NotAllowed));
    }

    let urn = content.props.find_id("tithe_urn");
    // The hero breaks any container that they touch.
    let is_isolated = |position: Vec2| {
        let containers = state
            .world
            .scenery
            .iter()
            .filter(|other| other.prop.is_some_and(|prop| content.props[prop].container.is_some()));
        containers.filter(|other| other.position.distance(position + Vec2::Y * 1.1) < 1.4).count() == 1
    };
    let (index, position) = state
        .world
        .scenery
        .iter()
        .enumerate()
        .find(|(_, scenery)| scenery.prop == urn && is_isolated(scenery.position))
        .map(|(index, urn)| (index, urn.position))
        .unwrap();
    state.world.actors[HOST].position = position + Vec2::Y * 1.1;
    let after = [0, 1].map(|slots| {
        let mut state = state.clone();
        (0..15)
            .for_each(|_| _ = state.tick(content, &[PlayerInput { aim: position, slots, ..PlayerInput::default() }]));
        (content.props.get_name(state.world.scenery[index].prop.unwrap()), state.world.pickups.is_empty())
    });
    assert_eq!(after, [("tithe_urn", true), ("tithe_urn_broken", false)]);
}

#[test]
fn the_autopilot_finds_an_upgrade_every_few_minutes_and_sells_the_rest() {
    let content = get_builtin_content();
    let mut state = GameState::new(content, content.classes.find_id("stalker").unwrap(), 5);
    let mut run = AutopilotRunner::new(content, &state, Goal::from_name(content, "quest_001").unwrap());
    let (mut upgrades, mut chests, mut equipped) = (vec![0], 0, Inventory::default());
    while run.get_outcome().is_none() {
        let (_, events) = run.step(content, &mut state);
        chests += events.iter().filter(|event| matches!(event, Event::ContainerOpened { broken: false, .. })).count();
        if !state.players[HOST].hero.inventory.iter_equipped(content).eq(equipped.iter()) {
            equipped = state.players[HOST].hero.inventory.clone_equipped();
            upgrades.push(state.play_stats.ticks);
        }
    }
    upgrades.push(state.play_stats.ticks);
    let longest = upgrades.windows(2).map(|pair| pair[1] - pair[0]).max().unwrap() / u64::from(TICKS_PER_SECOND);
    assert!(upgrades.len() >= 8 && longest < 120 && chests > 0, "{upgrades:?}, {chests} chests");
    assert!(
        !state.players[HOST].hero.inventory.shop.buy_back.is_empty()
            && state.players[HOST].hero.inventory.iter_bag().count() <= 1
    );
}
