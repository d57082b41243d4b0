//! Town services: the vendor, the stash and affix rerolls.

use super::{create_plain_gear, fill_bag, open_service, send_inventory_command};
use crate::rules::arena::get_builtin_content;
use crate::support::HOST;
use tithefall::content::{GearSlot, Menu, Rarity};
use tithefall::sim::{CommandError, Currency, GameState, Gear, InventoryCommand, InventorySlot, RolledAffix, ShopTab};

fn create_game_with_scrap(scrap: u64) -> GameState {
    let mut state = GameState::new(get_builtin_content(), get_builtin_content().classes.find_id("stalker").unwrap(), 2);
    (state.players[HOST].hero.scrap, state.players[HOST].hero.level) = (scrap, 10);
    state
}

#[test]
fn service_commands_require_that_service_to_be_open() {
    let (content, mut state) = (get_builtin_content(), create_game_with_scrap(1000));
    let hat = Gear {
        affixes: vec![RolledAffix { id: "insured".into(), roll: 20 }],
        ..create_plain_gear(content, "hard_hat")
    };
    let slot = state.players[HOST].hero.inventory.add_gear(content, hat, None);
    let commands = [
        (Menu::Vendor, InventoryCommand::Sell(slot)),
        (Menu::Stash, InventoryCommand::Move { from: slot, to: InventorySlot::Stash(0) }),
        (Menu::Reroll, InventoryCommand::Reroll { slot, affix_index: 0, currency: Currency::Scrap }),
    ];
    for (open_menu, _) in &commands {
        open_service(content, &mut state, *open_menu);
        for (required_menu, command) in &commands {
            assert_eq!(
                send_inventory_command(content, &mut state.clone(), command.clone()).is_ok(),
                required_menu == open_menu,
                "{command:?} at {open_menu:?}"
            );
        }
        state.tick(content, &[]);
        assert!(commands.iter().all(|(_, command)| send_inventory_command(content, &mut state, command.clone())
            == Err(CommandError::NotAllowed)));
    }
}

#[test]
fn buy_back_costs_the_sale_price() {
    let (content, mut state) = (get_builtin_content(), create_game_with_scrap(0));
    let gear = Gear { level: 10, rarity: Rarity::Rare, ..create_plain_gear(content, "hard_hat") };
    let slot = state.players[HOST].hero.inventory.add_gear(content, gear.clone(), None);
    open_service(content, &mut state, Menu::Vendor);
    assert_eq!(
        send_inventory_command(content, &mut state, InventoryCommand::Buy { tab: ShopTab::Stock, index: 0 }),
        Err(CommandError::NoScrap)
    );
    send_inventory_command(content, &mut state, InventoryCommand::Sell(slot)).unwrap();
    // 15% of (12 + 5 × 10) × 7.
    assert_eq!((state.players[HOST].hero.scrap, state.players[HOST].hero.inventory.get(slot)), (65, None));
    send_inventory_command(content, &mut state, InventoryCommand::Buy { tab: ShopTab::BuyBack, index: 0 }).unwrap();
    assert_eq!((state.players[HOST].hero.scrap, state.players[HOST].hero.inventory.get(slot)), (0, Some(&gear)));
}

#[test]
fn vendor_stocks_every_empty_equipment_slot_and_purchases_auto_equip() {
    let (content, mut state) = (get_builtin_content(), create_game_with_scrap(1_000_000));
    open_service(content, &mut state, Menu::Vendor);
    while !state.players[HOST].hero.inventory.shop.stock.is_empty() {
        send_inventory_command(content, &mut state, InventoryCommand::Buy { tab: ShopTab::Stock, index: 0 }).unwrap();
    }
    assert_eq!(state.players[HOST].hero.inventory.iter_equipped(content).count(), GearSlot::EQUIPMENT_SLOTS.len());
}

#[test]
fn vendor_stock_refreshes_on_kills_not_visits() {
    let (content, mut state) = (get_builtin_content(), create_game_with_scrap(0));
    let [first, same, later] = [0, 39, 1].map(|kills| {
        state.play_stats.kills += kills;
        open_service(content, &mut state, Menu::Vendor);
        state.players[HOST].hero.inventory.shop.stock.clone()
    });
    assert!(first == same && first != later);
    assert!(first.iter().all(|gear| gear.level >= 10) && first.iter().any(|gear| gear.rarity >= Rarity::Rare));
}

#[test]
fn vendor_sells_stackable_items_when_bag_is_full() {
    let (content, mut state) = (get_builtin_content(), create_game_with_scrap(1000));
    fill_bag(content, &mut state);
    open_service(content, &mut state, Menu::Vendor);
    let gear = state.players[HOST].hero.inventory.shop.stock[0].clone();
    InventorySlot::iter_equipment_for(content, &gear)
        .for_each(|slot| drop(state.players[HOST].hero.inventory.insert(slot, gear.clone())));
    assert_eq!(
        send_inventory_command(content, &mut state, InventoryCommand::Buy { tab: ShopTab::Stock, index: 0 }),
        Err(CommandError::BagFull)
    );
    assert_eq!(
        send_inventory_command(content, &mut state, InventoryCommand::BuySupply("hard_hat".into())),
        Err(CommandError::NotAllowed)
    );
    for name in ["life_potion", "lethe_water", "lethe_water"] {
        send_inventory_command(content, &mut state, InventoryCommand::BuySupply(name.into())).unwrap();
    }
    assert_eq!(
        (
            state.players[HOST].hero.item_counts["life_potion"],
            state.players[HOST].hero.item_counts["lethe_water"],
            state.players[HOST].hero.scrap
        ),
        (4, 2, 170)
    );
}

#[test]
fn a_reroll_changes_one_affix_costs_more_each_time_and_can_be_declined() {
    let (content, mut state) = (get_builtin_content(), create_game_with_scrap(200));
    let affixes = ["insured", "of_fire_drills", "liquid"].map(|id| RolledAffix { id: id.into(), roll: 1 }).to_vec();
    let gear = Gear { level: 10, rarity: Rarity::Rare, affixes, ..create_plain_gear(content, "hard_hat") };
    let slot = state.players[HOST].hero.inventory.add_gear(content, gear.clone(), None);
    let affixes = |state: &GameState| state.players[HOST].hero.inventory.get(slot).unwrap().affixes.clone();
    open_service(content, &mut state, Menu::Reroll);

    send_inventory_command(
        content,
        &mut state,
        InventoryCommand::Reroll { slot, affix_index: 1, currency: Currency::Scrap },
    )
    .unwrap();
    let changed: Vec<_> = affixes(&state).iter().zip(&gear.affixes).map(|(new, old)| new != old).collect();
    assert_eq!((changed, state.players[HOST].hero.scrap), (vec![false, true, false], 200 - 130));
    send_inventory_command(content, &mut state, InventoryCommand::UndoReroll).unwrap();
    assert_eq!((affixes(&state), state.players[HOST].hero.scrap), (gear.affixes, 70));
    assert_eq!(
        send_inventory_command(content, &mut state, InventoryCommand::UndoReroll),
        Err(CommandError::NotAllowed)
    );

    assert_eq!(
        send_inventory_command(
            content,
            &mut state,
            InventoryCommand::Reroll { slot, affix_index: 1, currency: Currency::Scrap }
        ),
        Err(CommandError::NoScrap)
    );
    state.players[HOST].hero.paste = 4000;
    send_inventory_command(
        content,
        &mut state,
        InventoryCommand::Reroll { slot, affix_index: 1, currency: Currency::Paste },
    )
    .unwrap();
    assert_eq!((state.players[HOST].hero.paste, state.players[HOST].hero.scrap), (4000 - 3515, 70));
    // After sorting, the slot may hold another item, so the old affix must no longer be restorable.
    send_inventory_command(content, &mut state, InventoryCommand::SortBag).unwrap();
    assert_eq!(
        send_inventory_command(content, &mut state, InventoryCommand::UndoReroll),
        Err(CommandError::NotAllowed)
    );
}
