//! The inventory, the skill trees and the paste tree in a full window, in half of one, and on a handheld.

use super::{DEFAULT_SIZE, TestClient, layout};
use crate::support::HOST;
use glam::{IVec2, Vec2, ivec2};
use std::collections::BTreeSet;
use tithefall::content::Rarity;
use tithefall::scenes::Game;
use tithefall::sim::{InventorySlot, ItemGenerator, Rng, RngStream};
use tithefall::ui::{DrawCommand, Focus, Rect, Skin};

const HANDHELD_SIZE: IVec2 = ivec2(640, 480);
const SIZES: [IVec2; 3] = [DEFAULT_SIZE, ivec2(640, 720), HANDHELD_SIZE];
const LANGUAGES: [&str; 2] = ["en", "es"];
const SCREENS: [&str; 6] = ["inventory", "stash", "vendor", "reroll", "skill_tree", "paste_tree"];
/// In pixels. It corresponds to a font size of 11.6 pixels.
const MIN_ADVANCE: f32 = 7.0;

fn is_inside(rect: Rect, bounds: Rect) -> bool {
    let bounds = bounds.inset(-0.5);
    bounds.contains(rect.top_left()) && bounds.contains(rect.top_left() + rect.size())
}

/// Splits the draw list into the screen and the tooltip above it.
fn split_layers(items: &[DrawCommand]) -> [&[DrawCommand]; 2] {
    let tooltip_start = items.iter().position(|item| matches!(item, DrawCommand::Skin { skin: Skin::Tooltip, .. }));
    items.split_at(tooltip_start.unwrap_or(items.len())).into()
}

#[track_caller]
fn assert_no_overlap(rects: &[(String, Rect)], context: &str) {
    for (index, (name, rect)) in rects.iter().enumerate() {
        let other = rects[..index].iter().find(|(_, other)| other.inset(0.1).overlaps(rect.inset(0.1)));
        assert!(other.is_none(), "{context}: {name} at {rect:?} overlaps {other:?}");
    }
}

/// Asserts that all text is complete, large enough and clear of other text, and that nothing is outside the window.
#[track_caller]
fn assert_readable(client: &TestClient, context: &str) {
    layout::assert_legible(client, context);
    let frame = client.app.build_frame();
    let size = client.app.game.renderer.camera.window_size.as_vec2() / frame.unit;
    for layer in split_layers(&frame.items) {
        let mut texts = Vec::new();
        for item in layer {
            if let DrawCommand::Text { text, rect, font, .. } = item {
                assert!(font.advance * frame.unit >= MIN_ADVANCE, "{context}: \"{text}\" has advance {}", font.advance);
                // The rectangle of a label is as tall as its row, which is taller than its glyphs.
                texts.push((text.clone(), rect.centered(rect.w, font.advance * 1.6)));
            }
            if let DrawCommand::Text { rect, .. } | DrawCommand::Skin { rect, .. } | DrawCommand::Image { rect, .. } =
                item
            {
                assert!(is_inside(*rect, Rect::new(0.0, 0.0, size.x, size.y)), "{context}: {rect:?} is off the screen");
            }
        }
        assert_no_overlap(&texts, context);
    }
}

/// Hovers over each control. Its tooltip must be readable and must not cover it.
#[track_caller]
fn assert_tooltips_readable(client: &mut TestClient, context: &str) {
    let frame = client.app.build_frame();
    for (control, _) in frame.controls {
        client.move_pointer(control.center() * frame.unit);
        assert_readable(client, &format!("{context}, pointing at {control:?}"));
        let items = client.app.build_frame().items;
        let covers_control =
            |item: &DrawCommand| matches!(item, DrawCommand::Skin { rect, .. } if rect.contains(control.center()));
        assert!(!split_layers(&items)[1].iter().any(covers_control), "{context}: a tooltip covers {control:?}");
    }
}

/// Asserts that the controls are disjoint, and that the direction keys lead from the first to each other one.
#[track_caller]
fn assert_controls_reachable(client: &TestClient, context: &str) {
    let widgets: Vec<(usize, Rect)> =
        client.app.build_frame().controls.iter().map(|(rect, _)| *rect).enumerate().collect();
    assert_no_overlap(
        &Vec::from_iter(widgets.iter().map(|(index, rect)| (format!("control {index}"), *rect))),
        context,
    );
    let (mut reached, mut pending) = (BTreeSet::from([0]), vec![0]);
    while let Some(index) = pending.pop() {
        for direction in [Vec2::X, Vec2::Y, Vec2::NEG_X, Vec2::NEG_Y] {
            let mut focus = Focus { current: Some(index), ..Focus::default() };
            focus.move_in_direction(&widgets, direction);
            pending.extend(focus.current.filter(|&next| reached.insert(next)));
        }
    }
    let unreached: Vec<_> = widgets.iter().filter(|(index, _)| !reached.contains(index)).collect();
    assert!(unreached.is_empty(), "{context}: {unreached:?} cannot be reached");
}

/// Calls `check` on each tab of the open screen, at each size.
fn visit_layouts(client: &mut TestClient, context: &str, check: impl Fn(&mut TestClient, &str)) {
    for size in SIZES {
        client.app.resize(size);
        let mut visited_tabs = Vec::new();
        loop {
            client.move_pointer(Vec2::ZERO);
            let texts = client.get_texts();
            if visited_tabs.contains(&texts) {
                break;
            }
            check(client, &format!("{context} at {size}, tab {}", visited_tabs.len()));
            visited_tabs.push(texts);
            client.press_control("PageDown");
        }
    }
}

fn assert_usable(client: &mut TestClient, context: &str) {
    assert_readable(client, context);
    assert_controls_reachable(client, context);
    assert_tooltips_readable(client, context);
}

#[test]
fn each_screen_is_readable_and_navigable_at_each_size() {
    for (screen, language) in SCREENS.into_iter().flat_map(|screen| LANGUAGES.map(|language| (screen, language))) {
        let mut client = TestClient::on_screen_in_language(language, screen, DEFAULT_SIZE);
        visit_layouts(&mut client, &format!("{screen} in {language}"), assert_usable);
    }
}

#[test]
fn the_trees_of_each_class_are_readable_at_each_size() {
    for (language, screen) in LANGUAGES.into_iter().flat_map(|code| [(code, "skill_tree"), (code, "paste_tree")]) {
        for class in crate::rules::arena::get_builtin_content().classes.ids().skip(1) {
            let mut client = TestClient::on_screen_as_class(language, screen, DEFAULT_SIZE, Some(class));
            visit_layouts(&mut client, &format!("{screen} of {class:?} in {language}"), |client, context| {
                assert_usable(client, context);
                if screen == "paste_tree" {
                    // The sidebar describes the focused node.
                    for _ in 0..client.app.build_frame().controls.len() {
                        client.press_control("Tab");
                        assert_readable(client, context);
                    }
                }
            });
        }
    }
}

#[test]
fn the_longest_comparisons_and_affix_lists_are_readable_at_each_size() {
    for language in LANGUAGES {
        let mut client = TestClient::on_screen_in_language(language, "reroll", DEFAULT_SIZE);
        let (content, mut rng) = (crate::rules::arena::get_builtin_content(), Rng::new(1, RngStream::Loot));
        for (id, item) in content.items.iter().filter(|(_, item)| item.slot.is_some() || item.base.is_some()) {
            let mut generator = ItemGenerator { content, rng: &mut rng, level: 60, hotbar: &[], rarity_bonus: 0.0 };
            let rarity = if item.base.is_some() { Rarity::Unique } else { Rarity::Rare };
            let [equipped, held] = [(); 2].map(|()| generator.create_gear(id, rarity));
            let inventory = &mut client.app.game.session.edit_state().players[HOST].hero.inventory;
            InventorySlot::iter_equipment_for(content, &equipped)
                .for_each(|slot| _ = inventory.insert(slot, equipped.clone()));
            _ = inventory.insert(InventorySlot::Bag(0), held);
            for size in SIZES {
                client.app.resize(size);
                client.move_pointer(client.app.build_frame().controls[0].0.center());
                assert_readable(&client, &format!("{} in {language} at {size}", content.items.get_name(id)));
            }
        }
        // The equipped gear gives the character sheet its widest values.
        ["Escape", "I"].into_iter().for_each(|key| client.press_control(key));
        client.assert_text(client.app.game.get_text("inventory_title.sheet"));
        visit_layouts(&mut client, language, |client, context| assert_readable(client, context));
    }
}

#[test]
fn each_shop_tab_is_readable_at_each_size() {
    for language in LANGUAGES {
        let mut client = TestClient::on_screen_in_language(language, "vendor", DEFAULT_SIZE);
        let shop = &mut client.app.game.session.edit_state().players[HOST].hero.inventory.shop;
        // Twice the stock requires a second page.
        let stock = shop.get_tab_items(tithefall::sim::ShopTab::Stock);
        let items = [stock, stock].concat();
        (shop.buy_back, shop.lost_property) = (items.clone(), items);
        for (size, key) in SIZES.into_iter().flat_map(|size| [(size, "shelf.buy_back"), (size, "shelf.lost_property")])
        {
            client.app.resize(size);
            let label = client.app.game.get_text(key).to_owned();
            client.click_label(&label);
            client.assert_text("1 / 2");
            assert_readable(&client, &format!("{key} in {language} at {size}"));
            assert_controls_reachable(&client, key);
        }
    }
}

#[test]
fn a_gamepad_moves_equipped_gear_to_the_stash_across_tabs() {
    let mut client = TestClient::on_screen("stash", HANDHELD_SIZE);
    let get_gear = |game: &Game, slot| game.state().players[HOST].hero.inventory.get(slot).cloned();
    let slots = InventorySlot::iter_equipment;
    let equipped: Vec<_> = slots().map(|slot| get_gear(&client.app.game, slot)).collect();
    for control in ["Pad RB", "Pad Left", "Pad Y", "Pad LB", "Pad Down", "Pad Down", "Pad Left", "Pad Y"] {
        client.press_control(control);
    }
    let game = &client.app.game;
    let removed: Vec<_> = slots().zip(equipped).filter(|(slot, gear)| get_gear(game, *slot) != *gear).collect();
    let [(_, gear)] = &removed[..] else { panic!("expected 1 changed slot, got {}", removed.len()) };
    assert!(gear.is_some() && InventorySlot::iter_stash(&game.content).any(|slot| get_gear(game, slot) == *gear));
}

#[test]
fn the_pointer_reaches_the_character_sheet_and_each_tree_on_a_handheld() {
    let mut client = TestClient::on_screen("inventory", HANDHELD_SIZE);
    assert!(!client.has_text("Resistances"));
    client.click_label("Ledger");
    client.assert_text("Resistances");

    let mut client = TestClient::in_town("Hoplite");
    client.app.resize(HANDHELD_SIZE);
    client.press_control("N");
    assert!(!client.has_text("Piercing Thrust"));
    client.click_label("Doru (0)");
    client.click_at(client.find_node("Piercing Thrust"));
    client.assert_text("Doru (1)");
}

#[test]
fn the_skill_picker_and_the_reset_dialog_keep_their_scale_on_a_handheld() {
    for language in LANGUAGES {
        let mut client = TestClient::on_screen_in_language(language, "skill_tree", HANDHELD_SIZE);
        let hero = &mut client.app.game.session.edit_state().players[HOST].hero;
        hero.level = 2;
        for label in ["4".to_owned(), client.app.game.get_text("trees.reset_free").to_owned()] {
            client.click_label(&label);
            client.assert_text(client.app.game.get_text("button.cancel"));
            assert_eq!(client.app.build_frame().unit, 1.0);
            layout::assert_legible(&client, &label);
            client.press_control("Escape");
        }
    }
}
