//! Inventory UI: picking up, equipping and trading gear, by pointer and by keyboard.

use super::{DEFAULT_SIZE, TestClient, layout};
use crate::rules::loot::create_plain_gear;
use crate::support::HOST;
use glam::Vec2;
use tithefall::content::{Menu, Rarity};
use tithefall::scenes::Game;
use tithefall::sim::{Command, Gear, InventorySlot, ItemGenerator, Rng, RngStream, drop_gear};
use tithefall::ui::{DrawCommand, InputEvent, Rect, Tint};

const WEAPON: InventorySlot = InventorySlot::Worn(0);

impl TestClient {
    fn with_bag(items: &[&str]) -> Self {
        let mut client = Self::in_town("Stalker");
        let Game { content, session, .. } = &mut client.app.game;
        let state = session.edit_state();
        items.iter().for_each(|item| {
            _ = state.players[HOST].hero.inventory.add_gear(content, create_plain_gear(content, item), None)
        });
        client
    }

    fn get_item_in(&self, slot: InventorySlot) -> Option<&str> {
        self.app.game.state().players[HOST].hero.inventory.get(slot).map(|gear| gear.item.as_str())
    }

    #[track_caller]
    fn find_item_icon(&self, item: &str) -> Vec2 {
        self.find_image(self.app.game.content.items.get_by_name(item).unwrap().icon)
    }

    fn drag_pointer(&mut self, from: Vec2, to: Vec2) {
        self.move_pointer(from);
        self.app.handle_input(&InputEvent::Down("Mouse1".into()));
        self.move_pointer(to);
        self.app.handle_input(&InputEvent::Up("Mouse1".into()));
    }

    fn press_keys(&mut self, keys: &str) {
        keys.split(' ').for_each(|key| self.press_control(key));
    }

    fn walk_to(&mut self, menu: Menu) {
        let service = self.app.game.state().world.find_menu_interactable(&self.app.game.content, menu).unwrap();
        self.app.game.send_command(Command::Interact(service));
        self.wait_seconds(4.0);
    }

    fn drop_gear(&mut self, gear: Gear, offset: Vec2) {
        let position = self.get_hero_position() + offset;
        drop_gear(&mut self.app.game.session.edit_state().world, gear, position, Some(HOST));
    }
}

#[test]
fn click_equips_item_and_tooltip_compares_with_equipped() {
    let mut client = TestClient::with_bag(&["box_cutter", "executive_blade"]);
    client.press_control("I");
    client.click_at(client.find_item_icon("box_cutter"));
    assert_eq!(client.get_item_in(WEAPON), Some("box_cutter"));
    client.move_pointer(client.find_item_icon("executive_blade"));
    ["Executive Blade", "28% increased damage", "WORN NOW Box Cutter", "% damage a second"]
        .iter()
        .for_each(|phrase| client.assert_text(phrase));
    client.press_control("Mouse1");
    assert_eq!(
        [WEAPON, InventorySlot::Bag(1)].map(|slot| client.get_item_in(slot)),
        [Some("executive_blade"), Some("box_cutter")]
    );
}

#[test]
fn item_can_be_dragged_between_slots_onto_hero_and_to_ground() {
    let mut client = TestClient::with_bag(&["box_cutter", "hard_hat"]);
    client.press_control("I");
    client.drag_pointer(client.find_item_icon("box_cutter"), client.find_item_icon("hard_hat"));
    assert_eq!(
        [0, 1].map(|index| client.get_item_in(InventorySlot::Bag(index))),
        [Some("hard_hat"), Some("box_cutter")]
    );
    client.drag_pointer(client.find_item_icon("box_cutter"), glam::vec2(610.0, 320.0));
    assert_eq!(client.get_item_in(WEAPON), Some("box_cutter"));
    client.drag_pointer(client.find_item_icon("hard_hat"), client.find_item_icon("box_cutter"));
    client.assert_text("It is not worn there");
    client.drag_pointer(client.find_item_icon("hard_hat"), glam::vec2(3.0, 300.0));
    assert_eq!(client.app.game.state().world.ground.items[0].gear.item, "hard_hat");
}

#[test]
fn keyboard_moves_equips_sorts_and_drops_items() {
    let mut client = TestClient::with_bag(&["hard_hat", "box_cutter", "bin_lid"]);
    client.press_keys("I Space Down Space");
    assert_eq!(client.get_item_in(InventorySlot::Bag(8)), Some("hard_hat"));
    client.press_keys("Up Right");
    client.assert_text("Box Cutter");
    client.press_keys("Return R");
    assert_eq!(
        [WEAPON, InventorySlot::Bag(0), InventorySlot::Bag(1)].map(|slot| client.get_item_in(slot).unwrap()),
        ["box_cutter", "bin_lid", "hard_hat"]
    );
    // Escape cancels moving an item before it closes the screen.
    client.press_keys("Space Escape Delete");
    assert_eq!(client.app.game.state().world.ground.items[0].gear.item, "hard_hat");
}

#[test]
fn rebound_controls_replace_default_bindings() {
    let mut client = TestClient::with_bag(&["hard_hat", "box_cutter", "bin_lid"]);
    let bind = |action: &str, control: &str| (action.to_owned(), vec![control.to_owned()]);
    let keys = [bind("lift", "M"), bind("wear", "V"), bind("sort", "O"), bind("drop", "Q")];
    client.app.game.controls.rebind(&keys.into(), &[bind("drop", "Pad R3")].into());
    client.press_keys("I");
    client.assert_text("Drag / M");
    let before = client.app.game.state().state_hash();
    client.press_keys("E R Delete Space Down Space Up");
    client.press_control("Pad RT");
    assert_eq!(client.app.game.state().state_hash(), before);
    client.press_keys("M Down M");
    assert_eq!(client.get_item_in(InventorySlot::Bag(8)), Some("hard_hat"));
    client.press_keys("Up Right V O Q Left");
    client.press_control("Pad R3");
    assert_eq!(client.get_item_in(WEAPON), Some("box_cutter"));
    let dropped = client.app.game.state().world.ground.items.iter().map(|piece| piece.gear.item.as_str());
    assert_eq!(Vec::from_iter(dropped), ["hard_hat", "bin_lid"]);
}

#[test]
fn stat_tooltip_lists_each_source() {
    let mut client = TestClient::with_bag(&["hi_vis_vest"]);
    client.press_keys("I Return");
    client.move_pointer(client.find_label("Armour"));
    client.assert_text("Armour: 22 Stops 27% of a physical hit from an enemy of level 1");
    client.assert_text("+12 Stalker +10 Hi-Vis Vest");
}

#[test]
fn ground_labels_never_overlap_and_click_picks_up_item() {
    let mut client = TestClient::in_town("Stalker");
    let content = crate::rules::arena::get_builtin_content();
    let names = &content
        .items
        .names()
        .iter()
        .filter(|name| content.items.get_by_name(name).unwrap().slot.is_some())
        .take(24)
        .collect::<Vec<_>>();
    names.iter().for_each(|name| client.drop_gear(create_plain_gear(content, name), Vec2::new(1.0, 1.0)));
    client.wait_seconds(1.0);
    let shown = |client: &TestClient| {
        let is_label = |(text, _): &(String, Rect)| {
            names.iter().any(|name| content.items.get_by_name(name).unwrap().name == *text)
        };
        client.get_texts().into_iter().filter(is_label).map(|(_, rect)| rect).collect::<Vec<_>>()
    };
    let labels = shown(&client);
    assert_eq!(labels.len(), 24);
    assert!(labels.iter().all(|label| labels.iter().filter(|other| other.overlaps(*label)).count() == 1));
    client.click_label("Femur Baton");
    client.wait_seconds(1.5);
    assert_eq!(client.get_item_in(WEAPON), Some("femur_baton"));
    client.press_control("F");
    assert_eq!(client.app.game.state().world.ground.items.len(), 22);
}

#[test]
fn loot_filter_hides_low_rarities_persists_and_is_overridden_by_key() {
    let mut client = TestClient::in_town("Stalker");
    let content = crate::rules::arena::get_builtin_content();
    client.drop_gear(create_plain_gear(content, "hard_hat"), Vec2::Y * 2.0);
    client.drop_gear(Gear { rarity: Rarity::Magic, ..create_plain_gear(content, "bin_lid") }, Vec2::Y * 2.0);
    client.wait_seconds(1.0);
    assert!(client.has_text("Hard Hat"));
    client.press_control("I");
    client.click_label("Show: all loot");
    client.press_control("Escape");
    assert!(!client.has_text("Hard Hat") && client.has_text("Bin Lid"));
    client.app.handle_input(&InputEvent::Down("Z".into()));
    assert!(client.has_text("Hard Hat"));
    assert_eq!(client.relaunch().app.game.settings.min_rarity, Rarity::Magic);
}

#[test]
fn double_click_buys_one_item_and_others_keep_their_positions() {
    let items = ["box_cutter", "executive_blade", "hard_hat"];
    let mut client = TestClient::in_town("Stalker");
    let Game { content, session, .. } = &mut client.app.game;
    let state = session.edit_state();
    (state.players[HOST].hero.scrap, state.players[HOST].hero.inventory.shop.buy_back) =
        (9000, items.map(|item| create_plain_gear(content, item)).into());
    client.walk_to(Menu::Vendor);
    client.click_label("Buy back");
    let positions = items.map(|item| client.find_item_icon(item));
    [0, 0, 2, 2].into_iter().for_each(|index| client.click_at(positions[index]));
    assert_eq!(
        [0, 1, 2].map(|slot| client.get_item_in(InventorySlot::Bag(slot))),
        [Some("box_cutter"), Some("hard_hat"), None]
    );
    assert_eq!(client.find_item_icon("executive_blade"), positions[1]);
}

#[test]
fn gear_is_sold_bought_back_and_stashed_in_town() {
    let mut client = TestClient::with_bag(&["executive_blade"]);
    client.walk_to(Menu::Vendor);
    client.click_at(client.find_item_icon("executive_blade"));
    assert_eq!(
        (client.get_item_in(InventorySlot::Bag(0)), client.app.game.state().players[HOST].hero.scrap),
        (None, 32)
    );
    client.click_label("Buy back");
    client.click_at(client.find_item_icon("executive_blade"));
    assert_eq!(
        (client.get_item_in(InventorySlot::Bag(0)), client.app.game.state().players[HOST].hero.scrap),
        (Some("executive_blade"), 0)
    );
    client.press_control("Escape");
    client.walk_to(Menu::Stash);
    client.press_control("Return");
    assert_eq!(client.get_item_in(InventorySlot::Stash(0)), Some("executive_blade"));
    let mut client = client.relaunch();
    client.click_label("Continue");
    assert_eq!(client.get_item_in(InventorySlot::Stash(0)), Some("executive_blade"));
}

#[test]
fn the_reroller_replaces_the_chosen_affix() {
    let mut client = TestClient::on_screen("reroll", DEFAULT_SIZE);
    let affixes = |client: &TestClient| {
        client.app.game.state().players[HOST].hero.inventory.get(InventorySlot::Bag(0)).unwrap().affixes.clone()
    };
    let (before, price) =
        (affixes(&client), client.get_texts().into_iter().find(|(text, _)| text.ends_with(" paste")).unwrap().0);
    client.click_label(&price);
    assert!(affixes(&client)[0] != before[0] && affixes(&client)[1..] == before[1..]);
    client.click_label("Keep the old affix");
    assert_eq!(affixes(&client), before);
}

#[test]
fn longest_tooltips_are_not_truncated() {
    let mut client = TestClient::in_town("Stalker");
    client.press_control("I");
    let (content, mut rng) = (crate::rules::arena::get_builtin_content(), Rng::new(1, RngStream::Loot));
    for (id, _) in content.items.iter().filter(|(_, item)| item.slot.is_some()) {
        let mut generator = ItemGenerator { content, rng: &mut rng, level: 60, hotbar: &[], rarity_bonus: 0.0 };
        let [equipped, held] = [(); 2].map(|()| generator.create_gear(id, Rarity::Rare));
        let gear = &mut client.app.game.session.edit_state().players[HOST].hero.inventory;
        InventorySlot::iter_equipment_for(content, &equipped).for_each(|slot| _ = gear.insert(slot, equipped.clone()));
        _ = gear.insert(InventorySlot::Bag(0), held);
        client.move_pointer(client.find_item_icon(content.items.get_name(id)));
        client.assert_text("WORN NOW");
        layout::assert_legible(&client, content.items.get_name(id));
    }
}

#[test]
fn skill_payable_with_life_is_not_dimmed_on_hotbar() {
    let is_dark_with_no_mana = |item: &str| {
        let mut client = TestClient::in_town("Technomancer");
        let Game { content, session, .. } = &mut client.app.game;
        let state = session.edit_state();
        let (gear, icon) =
            (create_plain_gear(content, item), content.skills[state.players[HOST].hero.hotbar[1].unwrap()].icon);
        let slot = InventorySlot::iter_equipment_for(content, &gear).next();
        state.players[HOST].hero.inventory.add_gear(content, gear, slot);
        state.recompute_player_stats(content, HOST);
        state.world.hero_states[HOST].mana = 0.0;
        let is_dark =
            |item: &DrawCommand| matches!(item, DrawCommand::Image { id, tint: Tint::Dark, .. } if Some(*id) == icon);
        client.app.build_frame().items.iter().any(is_dark)
    };
    assert_eq!(["hard_hat", "engine_heart"].map(is_dark_with_no_mana), [true, false]);
}
