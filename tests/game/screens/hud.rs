//! The HUD's overlay map, its fading panels and its labels, and the states of the shared controls.

use super::{DEFAULT_SIZE, TestClient};
use crate::support::HOST;
use glam::{Vec2, vec2};
use std::rc::Rc;
use tithefall::sim::{AiState, Faction};
use tithefall::ui::{Color, DrawCommand, Focus, Font, FrameKind, Rect, Skin, Style, TextShaper, UiBuilder};

/// Each skin of the frame, with its rectangle and its opacity.
fn list_skins(client: &TestClient) -> Vec<(Skin, Rect, f32)> {
    let (mut skins, mut opacity) = (Vec::new(), 1.0);
    for command in client.app.build_frame().items {
        match command {
            DrawCommand::Opacity(value) => opacity = value,
            DrawCommand::Skin { skin, rect, .. } => skins.push((skin, rect, opacity)),
            _ => {}
        }
    }
    skins
}

fn find_skin(client: &TestClient, expected: Skin) -> (Rect, f32) {
    list_skins(client)
        .into_iter()
        .find_map(|(skin, rect, opacity)| (skin == expected).then_some((rect, opacity)))
        .unwrap()
}

/// The alpha of each pixel of the map that covers the whole screen, if there is one.
fn find_overlay_alphas(client: &TestClient) -> Option<Vec<u8>> {
    client.app.build_frame().items.into_iter().find_map(|command| match command {
        DrawCommand::Bitmap { bitmap, rect, .. } if rect.size() == DEFAULT_SIZE.as_vec2() => {
            Some(bitmap.pixels.iter().map(|&pixel| Color(pixel).alpha()).collect())
        }
        _ => None,
    })
}

#[test]
fn overlay_map_is_translucent_names_its_markers_and_lets_play_continue() {
    for control in ["Tab", "Pad Up"] {
        let mut client = TestClient::in_town("Stalker");
        assert!(find_overlay_alphas(&client).is_none() && !client.has_text("Charlie"));
        client.press_control(control);
        client.wait_seconds(0.1);
        let alphas = find_overlay_alphas(&client).unwrap();
        assert!(alphas.iter().any(|&alpha| alpha > 0) && alphas.iter().all(|&alpha| alpha < 255));
        client.assert_text("Charlie");
        let start = client.get_hero_position();
        assert!((client.world_to_screen(start).x - 640.0).abs() < 4.0);
        client.click_at(client.world_to_screen(start + vec2(2.0, 1.0)));
        client.wait_seconds(0.5);
        assert!(client.get_hero_position().distance(start) > 1.0, "a click on the overlay must reach the ground");
        client.press_control(control);
        client.wait_seconds(0.1);
        assert!(find_overlay_alphas(&client).is_none());
    }
    assert!(find_overlay_alphas(&TestClient::on_screen("overlay_map", DEFAULT_SIZE)).is_some());
}

#[test]
fn loot_labels_are_moved_out_from_under_the_hud() {
    let mut client = TestClient::on_screen("loot", DEFAULT_SIZE);
    for skin in [Skin::Console, Skin::Vessel, Skin::Map] {
        let panel = find_skin(&client, skin).0;
        let position = client.app.game.renderer.camera.to_tiles(vec2(panel.center().x, panel.y + 60.0));
        let game = &mut client.app.game;
        let items = &mut game.session.edit_state().world.ground.items;
        items.truncate(1);
        items[0].position = position;
        let name = items[0].gear.get_item(&game.content).unwrap().name.clone();
        let label = client.get_texts().into_iter().find(|(text, _)| *text == name).map(|(_, rect)| rect);
        assert!(label.is_some() || skin == Skin::Map, "{name} has no label above {skin:?}");
        assert!(label.is_none_or(|label| !label.overlaps(panel)), "{name} is under {skin:?}");
    }
}

#[test]
fn minimap_fades_while_an_awake_enemy_is_under_it() {
    let mut client = TestClient::on_screen("overlay_map", DEFAULT_SIZE);
    client.press_control("X");
    client.wait_seconds(0.05);
    let position = client.app.game.renderer.camera.to_tiles(find_skin(&client, Skin::Map).0.center());
    for (ai, is_faded) in [(AiState::Awake, true), (AiState::Asleep, false)] {
        let actors = &mut client.app.game.session.edit_state().world.actors;
        let index = actors.iter().position(|actor| actor.faction == Faction::Enemy).unwrap();
        let enemy = &mut actors[index];
        (enemy.position, enemy.previous_position, enemy.ai) = (position, position, ai);
        client.app.render_world();
        assert_eq!(find_skin(&client, Skin::Map).1 < 0.3, is_faded);
    }
}

#[test]
fn no_panel_or_tooltip_covers_the_hero_in_a_fight() {
    let mut client = TestClient::on_screen("guardian", DEFAULT_SIZE);
    client.app.game.settings.interface_scale = *tithefall::storage::INTERFACE_SCALE_RANGE.end();
    client.app.render_world();
    assert!(client.app.game.state().world.is_in_combat(&client.app.game.content));
    let frame = client.app.build_frame();
    let chest =
        client.world_to_screen(client.app.game.state().world.actors[HOST].position - vec2(0.0, 0.6)) / frame.unit;
    for (control, _) in frame.controls {
        client.move_pointer(control.center() * frame.unit);
        let covering =
            list_skins(&client).into_iter().find(|(_, rect, opacity)| rect.contains(chest) && *opacity > 0.3);
        assert_eq!(covering, None, "pointing at {control:?}");
    }
}

#[test]
fn an_elite_has_a_name_and_an_icon_for_each_modifier() {
    let mut client = TestClient::on_screen("overlay_map", DEFAULT_SIZE);
    let content = &client.app.game.content;
    let icons: Vec<_> = (content.modifiers.iter())
        .map(|(_, modifier)| modifier.icon.or_else(|| content.statuses[modifier.status?].icon))
        .collect();
    assert!(icons.iter().all(Option::is_some));
    let position = client.get_hero_position() + vec2(4.0, 0.0);
    let world = &mut client.app.game.session.edit_state().world;
    let index = world.actors.iter().position(|actor| world.is_elite(actor)).unwrap();
    (world.actors[index].position, world.actors[index].previous_position) = (position, position);
    let modifiers = world.get_stat_block(&world.actors[index]).modifiers().to_vec();
    client.app.render_world();
    let above_elite = client.world_to_screen(position - vec2(0.0, 2.0));
    let is_nameplate =
        |(text, rect): &(String, Rect)| text.contains(" from ") && rect.center().distance(above_elite) < 90.0;
    assert!(client.get_texts().iter().any(is_nameplate));
    for id in modifiers {
        client.find_image(icons[id.index()]);
    }
}

fn create_ui(pointer: Vec2, focus: Focus<()>) -> UiBuilder<()> {
    let style = Style { scale: 1.0, has_large_text: false, reduce_flashing: true };
    let (size, shaper) = (DEFAULT_SIZE.as_vec2(), TextShaper::new(crate::rules::arena::get_builtin_content()));
    UiBuilder::new(size, size, pointer, focus, 0.0, style, Rc::new(shaper))
}

#[test]
fn each_state_of_a_control_is_drawn_differently() {
    let (rect, outside, idle) = (Rect::new(10.0, 10.0, 200.0, 40.0), Vec2::ZERO, Focus::default());
    let states = [
        (outside, idle, true),
        (rect.center(), idle, true),
        (rect.center(), Focus { pressed: Some(()), ..idle }, true),
        (outside, Focus { current: Some(()), ..idle }, true),
        (outside, idle, false),
    ];
    for is_button in [true, false] {
        let draw_lists = states.map(|(pointer, focus, is_enabled)| {
            let mut ui = create_ui(pointer, focus);
            match is_button {
                true => ui.add_accent_button(Color::BRASS, (), rect, "Pay", is_enabled),
                false => ui.add_tile((), rect, Color::BRASS, is_enabled, false),
            };
            ui.commands
        });
        assert!((1..states.len()).all(|index| !draw_lists[..index].contains(&draw_lists[index])));
    }
}

#[test]
fn text_is_dark_on_paper_and_light_on_a_control_over_it() {
    let mut ui = create_ui(Vec2::ZERO, Focus::default());
    let mut area = ui.draw_framed_window(FrameKind::Ledger, "Title", 600.0, 400.0);
    ui.draw_label(area.cut_top(30.0), "On paper", Font::BODY);
    ui.add_button((), area.cut_top(40.0), "On a button");
    let is_light = |command: &DrawCommand| match command {
        DrawCommand::Text { font, .. } => Some(font.color.0.to_be_bytes()[1] > 128),
        _ => None,
    };
    assert_eq!(ui.commands.iter().filter_map(is_light).collect::<Vec<_>>(), [true, false, true]);
}
