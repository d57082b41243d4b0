//! Inventory invariants: gear and scrap are never lost or duplicated.

use super::{create_arena_with_gear, create_plain_gear, fill_bag, open_service, send_inventory_command};
use crate::rules::arena::{get_builtin_content, get_test_content, load_with_mod};
use crate::support::HOST;
use crate::support::StorageExt;
use glam::Vec2;
use proptest::prelude::*;
use serde_json::json;
use std::sync::LazyLock;
use tithefall::content::{Content, Menu, Rarity, TICKS_PER_SECOND};
use tithefall::sim::{
    Command, CommandError, Currency, Event, GameState, Gear, Hero, InteractableKind, InventoryCommand, InventorySlot,
    ItemGenerator, Rng, RngStream, RolledAffix, Shop, ShopTab, Vitals, drop_gear,
};
use tithefall::storage::Storage;

/// Content with a small bag and stash, an empty level, and a quest that rewards collecting an item.
fn get_small_bag_content() -> &'static Content {
    static CONTENT: LazyLock<Content> = LazyLock::new(|| {
        let rows = ["............", "............", "......@.....", "............", "............"];
        let quest = json!({"id": "errand", "objectives": [{"description": "Collect a hex nut"}], "rewards": {"item": "core_virus"}});
        load_with_mod(&[
            (
                "loot",
                json!({"bag_size": 4, "stash_size": 3, "trade": {"shelf_size": 20}, "hoards": {"vendor": {"pieces": [4, 4]}}}),
            ),
            ("dungeons/yard", json!({"tile_map": rows})),
            ("dungeons/shed", json!({"tile_map": rows, "items": [{"type": "hex_nut", "x": 6, "y": 2}]})),
            ("quests", json!([quest])),
        ])
    });
    &CONTENT
}

fn create_game(content: &Content) -> GameState {
    GameState::new(content, content.classes.find_id("stalker").unwrap(), 4)
}

fn wait_seconds(content: &Content, state: &mut GameState, seconds: u32) -> Vec<Event> {
    (0..seconds * TICKS_PER_SECOND).flat_map(|_| state.tick(content, &[]).to_vec()).collect()
}

fn travel_to(content: &Content, state: &mut GameState, level_name: &str) {
    state.travel_to(content, content.levels.find_id(level_name).unwrap(), 1);
}

fn use_town_portal(content: &Content, state: &mut GameState) {
    if state.apply_command(content, HOST, &Command::TownPortal).is_ok() {
        wait_seconds(content, state, 2);
    }
}

fn use_return_portal(content: &Content, state: &mut GameState) {
    let portal = state
        .world
        .iter_present_interactables()
        .find(|(_, interactable)| interactable.kind == InteractableKind::ReturnPortal);
    if let Some((index, position)) = portal.map(|(index, interactable)| (index, interactable.position)) {
        state.world.actors[HOST].position = position + Vec2::X;
        state.apply_command(content, HOST, &Command::Interact(index)).unwrap();
        state.tick(content, &[]);
    }
}

#[derive(Clone, Debug)]
enum TestAction {
    /// Visits the service first, if one is given and exists in this level.
    Inventory(Option<Menu>, InventoryCommand),
    /// Picks up the ground item at this index.
    PickUp(usize),
    LeaveTown,
    TownPortal,
    ReturnPortal,
    SaveAndLoad,
}

fn any_action() -> impl Strategy<Value = TestAction> {
    // Each range includes one out-of-bounds index.
    let slot = || prop_oneof![2 => (0..10u16).prop_map(InventorySlot::Worn), 4 => (0..5u16).prop_map(InventorySlot::Bag), 2 => (0..4u16).prop_map(InventorySlot::Stash)];
    let shelf = prop::sample::select(&[ShopTab::Stock, ShopTab::BuyBack, ShopTab::LostProperty][..]);
    let with_menu = |menu| move |command| TestAction::Inventory(menu, command);
    let any_move = move || (slot(), slot()).prop_map(|(from, to)| InventoryCommand::Move { from, to });
    let reroll = (slot(), 0..3usize).prop_map(|(slot, affix)| InventoryCommand::Reroll {
        slot,
        affix_index: affix,
        currency: Currency::Scrap,
    });
    prop_oneof![
        5 => (0..4usize).prop_map(TestAction::PickUp),
        3 => slot().prop_map(InventoryCommand::Drop).prop_map(with_menu(None)),
        4 => prop_oneof![5 => any_move(), 1 => Just(InventoryCommand::SortBag), 1 => Just(InventoryCommand::UndoReroll)].prop_map(with_menu(None)),
        5 => prop_oneof![5 => any_move(), 1 => Just(InventoryCommand::SortStash)].prop_map(with_menu(Some(Menu::Stash))),
        2 => slot().prop_map(InventoryCommand::Sell).prop_map(with_menu(Some(Menu::Vendor))),
        6 => (shelf, 0..3usize).prop_map(|(shelf, index)| InventoryCommand::Buy { tab: shelf, index }).prop_map(with_menu(Some(Menu::Vendor))),
        1 => reroll.prop_map(with_menu(Some(Menu::Reroll))),
        1 => Just(TestAction::LeaveTown),
        2 => Just(TestAction::TownPortal),
        1 => Just(TestAction::ReturnPortal),
        1 => Just(TestAction::SaveAndLoad),
    ]
}

/// A sorted description of every item in any container. Lists the affix count only, because a reroll changes the
/// affixes.
fn list_all_gear(state: &GameState) -> Vec<String> {
    let hero = state.clone_hero_for_save(HOST);
    let Shop { stock, buy_back, lost_property, .. } = &hero.inventory.shop;
    let all = hero.inventory.iter().map(|(_, gear)| gear).chain(stock).chain(buy_back).chain(lost_property);
    let describe =
        |gear: &Gear| format!("{} {} {:?} {:?} {}", gear.item, gear.level, gear.rarity, gear.title, gear.affixes.len());
    let mut all: Vec<_> = all.map(describe).collect();
    all.sort();
    all
}

/// The expected change in the hero's scrap if `command` succeeds.
fn get_expected_scrap_change(content: &Content, hero: &Hero, command: &InventoryCommand) -> Option<i64> {
    Some(match *command {
        InventoryCommand::Sell(slot) => hero.inventory.get(slot)?.get_sell_price(content) as i64,
        InventoryCommand::Buy { tab: shelf, index } => {
            -(shelf.get_price(content, hero.inventory.shop.get_tab_items(shelf).get(index)?) as i64)
        }
        InventoryCommand::Reroll { slot, currency: pay, .. } => {
            -(pay.get_reroll_cost(content, hero.inventory.get(slot)?) as i64)
        }
        _ => 0,
    })
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 64,
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn no_action_sequence_duplicates_or_destroys_gear_or_scrap(
        actions in prop::collection::vec(any_action(), 60..120),
        seed in any::<u64>(),
        scrap in 0..600u64,
    ) {
        let (content, directory) = (get_small_bag_content(), tempfile::tempdir().unwrap());
        let (mut state, storage, mut rng) = (create_game(content), Storage::locate(Some(directory.path())), Rng::new(seed, RngStream::Loot));
        for level in 1..=14 {
            let mut generator = ItemGenerator { content, rng: &mut rng, level, hotbar: &[], rarity_bonus: 0.0 };
            let gear = generator.roll_gear(Rarity::ALL[level as usize % 4]).unwrap();
            match state.players[HOST].hero.inventory.find_slot_for(content, &gear) {
                Some(slot) if level < 10 => _ = state.players[HOST].hero.inventory.add_gear(content, gear, Some(slot)),
                _ => {
                    let entrance = state.world.entrance;
                    drop_gear(&mut state.world, gear, entrance, None);
                }
            }
        }
        state.players[HOST].hero.scrap = scrap;
        open_service(content, &mut state, Menu::Vendor);
        let (initial_gear, mut scrap) = (list_all_gear(&state), scrap as i64);
        prop_assert_eq!(initial_gear.len(), 18);

        for action in actions {
            match action.clone() {
                TestAction::Inventory(menu, command) => {
                    if let Some(menu) = menu {
                        open_service(content, &mut state, menu);
                    }
                    let before = state.players[HOST].hero.clone();
                    match send_inventory_command(content, &mut state, command.clone()) {
                        Ok(()) => scrap += get_expected_scrap_change(content, &before, &command).unwrap(),
                        Err(_) => prop_assert_eq!(&state.players[HOST].hero, &before),
                    }
                }
                TestAction::PickUp(index) => {
                    if let Some(id) = state.world.ground.items.get(index).map(|ground_item| ground_item.id) {
                        _ = send_inventory_command(content, &mut state, InventoryCommand::PickUp(id));
                        wait_seconds(content, &mut state, 2);
                    }
                }
                TestAction::LeaveTown => travel_to(content, &mut state, "yard"),
                TestAction::TownPortal => use_town_portal(content, &mut state),
                TestAction::ReturnPortal => use_return_portal(content, &mut state),
                TestAction::SaveAndLoad => {
                    let saved = state.clone_hero_for_save(HOST);
                    state = storage.load_slot(content, &storage.save_new(content, &state).unwrap()).unwrap();
                    prop_assert_eq!(state.clone_hero_for_save(HOST), saved);
                }
            }
            prop_assert_eq!(&list_all_gear(&state), &initial_gear, "after {:?}", action);
            prop_assert_eq!(state.players[HOST].hero.scrap as i64, scrap, "after {:?}", action);
            prop_assert!(state.players[HOST].hero.inventory.iter().all(|(slot, gear)| slot.can_hold(content, gear)), "after {:?}", action);
        }
    }
}

#[test]
fn full_bag_leaves_gear_on_ground_and_reports_error() {
    let (content, mut state) = (get_small_bag_content(), create_game(get_small_bag_content()));
    travel_to(content, &mut state, "yard");
    let far = state.world.entrance + Vec2::X * 4.5;
    let id = drop_gear(&mut state.world, create_plain_gear(content, "power_tie"), far, Some(HOST));
    send_inventory_command(content, &mut state, InventoryCommand::PickUp(id)).unwrap();
    // The bag fills while the hero walks to the item.
    fill_bag(content, &mut state);
    assert!(wait_seconds(content, &mut state, 2).contains(&Event::CommandRejected(CommandError::BagFull)));
    assert_eq!(send_inventory_command(content, &mut state, InventoryCommand::PickUp(id)), Err(CommandError::BagFull));
    send_inventory_command(content, &mut state, InventoryCommand::Drop(InventorySlot::Bag(2))).unwrap();
    send_inventory_command(content, &mut state, InventoryCommand::PickUp(id)).unwrap();
    assert_eq!(state.players[HOST].hero.inventory.get(InventorySlot::Bag(2)).unwrap().item, "power_tie");
}

#[test]
fn a_full_bag_and_stash_neither_block_a_quest_nor_lose_its_reward() {
    let (content, mut state) = (get_small_bag_content(), create_game(get_small_bag_content()));
    for slot in InventorySlot::iter_bag(content)
        .chain(InventorySlot::iter_stash(content))
        .chain([InventorySlot::Worn(7), InventorySlot::Worn(8)])
    {
        state.players[HOST].hero.inventory.add_gear(content, create_plain_gear(content, "token_ring"), Some(slot));
    }
    state.story.start_quest(content, content.quests.find_id("errand").unwrap(), &mut Vec::new());
    travel_to(content, &mut state, "shed");
    assert!(wait_seconds(content, &mut state, 3).contains(&Event::GearPickedUp(InventorySlot::Stash(4))));
    let beyond =
        [3, 4].map(|index| state.players[HOST].hero.inventory.get(InventorySlot::Stash(index)).unwrap().item.as_str());
    assert_eq!((beyond, &state.story.completed[..]), (["hex_nut", "core_virus"], &["errand".to_owned()][..]));
    use_town_portal(content, &mut state);
    open_service(content, &mut state, Menu::Stash);
    send_inventory_command(
        content,
        &mut state,
        InventoryCommand::Move { from: InventorySlot::Stash(4), to: InventorySlot::Worn(7) },
    )
    .unwrap();
    assert_eq!(state.players[HOST].hero.inventory.get(InventorySlot::Worn(7)).unwrap().item, "core_virus");
}

#[test]
fn return_portal_restores_position_and_ground_items() {
    let (content, mut state) = (get_small_bag_content(), create_game(get_small_bag_content()));
    travel_to(content, &mut state, "yard");
    state.world.actors[HOST].position += Vec2::X * 3.3;
    for item in ["hard_hat", "power_tie", "bin_lid"] {
        let entrance = state.world.entrance;
        drop_gear(&mut state.world, create_plain_gear(content, item), entrance, Some(HOST));
    }
    let snapshot = |state: &GameState| format!("{:?} {:?}", state.world.actors[HOST].position, state.world.ground);
    let before = snapshot(&state);
    use_town_portal(content, &mut state);
    assert!(state.is_in_town(content) && state.players[HOST].hero.inventory.shop.lost_property.is_empty());
    use_return_portal(content, &mut state);
    assert_eq!(snapshot(&state), before);
}

#[test]
fn rares_in_discarded_level_become_lost_property_and_overflow_becomes_scrap() {
    let (content, mut state) = (get_small_bag_content(), create_game(get_small_bag_content()));
    travel_to(content, &mut state, "yard");
    let entrance = state.world.entrance;
    drop_gear(&mut state.world, create_plain_gear(content, "hard_hat"), entrance, Some(HOST));
    for level in 1..=21 {
        let rare = Gear { level, rarity: Rarity::Rare, ..create_plain_gear(content, "hard_hat") };
        let entrance = state.world.entrance;
        drop_gear(&mut state.world, rare, entrance, Some(HOST));
    }
    travel_to(content, &mut state, "spawn_town");
    let events = wait_seconds(content, &mut state, 1);
    assert!(
        events.contains(&Event::GearRecovered(21)) && events.contains(&Event::LostPropertySold { count: 1, scrap: 18 })
    );
    let levels: Vec<_> = state.players[HOST].hero.inventory.shop.lost_property.iter().map(|gear| gear.level).collect();
    // The level 1 rare sells for 15% of 17 × 7.
    assert_eq!((levels, state.players[HOST].hero.scrap), ((2..=21).rev().collect(), 18));
}

#[test]
fn uniques_and_held_gear_are_never_sold_from_lost_property() {
    let (content, mut state) = (get_small_bag_content(), create_game(get_small_bag_content()));
    travel_to(content, &mut state, "yard");
    for level in 1..=60 {
        let (rarity, was_held) = if level % 2 == 0 { (Rarity::Unique, false) } else { (Rarity::Common, true) };
        let entrance = state.world.entrance;
        drop_gear(
            &mut state.world,
            Gear { level, rarity, ..create_plain_gear(content, "hard_hat") },
            entrance,
            (!was_held).then_some(HOST),
        );
    }
    assert_eq!(state.clone_hero_for_save(HOST).inventory.shop.lost_property.len(), 60);
    travel_to(content, &mut state, "spawn_town");
    wait_seconds(content, &mut state, 1);
    assert_eq!((state.players[HOST].hero.inventory.shop.lost_property.len(), state.players[HOST].hero.scrap), (60, 0));
}

#[test]
fn gear_of_removed_mod_is_inert_in_save_and_works_when_mod_returns() {
    let boost = json!({"stats": [{"stat": "life", "flat": 1}]});
    let modded = &load_with_mod(&[
        ("items", json!({"tin_hat": {"slot": "helmet", "power": {"stats": [{"stat": "life", "flat": 400}]}}})),
        ("affixes", json!({"lucky": {"slots": ["ring"], "power": boost, "tiers": [{"level": 1, "roll": [50, 50]}]}})),
        ("loot", json!({"bag_size": 60})),
    ]);
    let (mut state, directory) = (create_game(modded), tempfile::tempdir().unwrap());
    let ring =
        Gear { affixes: vec![RolledAffix { id: "lucky".into(), roll: 50 }], ..create_plain_gear(modded, "hex_nut") };
    for (slot, gear) in [
        (InventorySlot::Worn(2), create_plain_gear(modded, "tin_hat")),
        (InventorySlot::Worn(7), ring),
        (InventorySlot::Bag(59), create_plain_gear(modded, "tin_hat")),
    ] {
        state.players[HOST].hero.inventory.add_gear(modded, gear, Some(slot));
    }
    let storage = Storage::locate(Some(directory.path()));
    let file = storage.save_new(modded, &state).unwrap();
    let life = |state: &GameState| state.world.actors[HOST].max_life;

    let mut without = storage.load_slot(get_builtin_content(), &file).unwrap();
    assert_eq!(
        (life(&without), without.players[HOST].hero.inventory.get(InventorySlot::Bag(0)).unwrap().item.as_str()),
        (600.0, "tin_hat")
    );
    assert_eq!(
        tithefall::storage::list_unresolved_entries(get_builtin_content(), &without),
        ["item \"tin_hat\"", "affix \"lucky\"", "item \"tin_hat\""]
    );
    open_service(get_builtin_content(), &mut without, Menu::Vendor);
    assert_eq!(
        send_inventory_command(get_builtin_content(), &mut without, InventoryCommand::Sell(InventorySlot::Bag(0))),
        Err(CommandError::ModNotLoaded)
    );
    assert!(without.players[HOST].hero.find_junk(get_builtin_content()).is_empty());
    storage.overwrite_save(get_builtin_content(), &without, &file).unwrap();

    let restored = storage.load_slot(modded, &file).unwrap();
    assert_eq!((life(&restored), restored.players[HOST].hero.inventory.iter().count()), (1050.0, 3));
}

#[test]
fn equipping_and_unequipping_preserves_resource_fractions() {
    let affixes = ["insured", "firewalled", "liquid"].map(|id| RolledAffix { id: id.into(), roll: 300 }).to_vec();
    let mut arena =
        create_arena_with_gear("stalker", Gear { affixes, ..create_plain_gear(get_test_content(), "hex_nut") });
    arena.set_life_fraction(0.1);
    (arena.state.world.hero_states[HOST].shield, arena.state.world.hero_states[HOST].mana) = (45.0, 50.0);
    let (equipped, bag) = (InventorySlot::Worn(7), InventorySlot::Bag(0));
    for (from, to, expected) in [(equipped, bag, [60.0, 15.0, 20.0]), (bag, equipped, [90.0, 45.0, 50.0])].repeat(3) {
        send_inventory_command(get_test_content(), &mut arena.state, InventoryCommand::Move { from, to }).unwrap();
        let Vitals { current_life, current_energy_shield, current_mana } = arena.state.get_vitals(HOST);
        assert_eq!([current_life, current_energy_shield, current_mana].map(f32::round), expected);
    }
}
