//! Gamepad-only play. Only one test attaches a virtual gamepad, because SDL may be used from only one thread.

use super::{DEFAULT_SIZE, TestClient, layout};
use crate::support::HOST;
use glam::Vec2;
use sdl2::controller::{Axis, Button};
use sdl2::sys;
use tithefall::platform::Gamepads;
use tithefall::sim::{Guidance, InteractableKind, spawn_enemy};
use tithefall::ui::InputEvent;
use tithefall::ui::gamepad::{self, GamepadLayout};

/// USB vendor and product ids.
const XBOX_360_IDS: (u16, u16) = (0x045e, 0x028e);
const DUALSHOCK_4_IDS: (u16, u16) = (0x054c, 0x09cc);

struct GamepadClient {
    client: TestClient,
    pads: Gamepads,
    pump: sdl2::EventPump,
    device: (i32, *mut sys::SDL_Joystick),
}

// SAFETY, for each SDL call: SDL is initialized on this thread, and `device` is an open virtual joystick.
impl GamepadClient {
    fn attach_gamepad(&mut self, (vendor_id, product_id): (u16, u16)) {
        let description = sys::SDL_VirtualJoystickDesc {
            version: sys::SDL_VIRTUAL_JOYSTICK_DESC_VERSION as u16,
            type_: sys::SDL_JoystickType::SDL_JOYSTICK_TYPE_GAMECONTROLLER as u16,
            naxes: 6,
            nbuttons: 15,
            vendor_id,
            product_id,
            ..unsafe { std::mem::zeroed() }
        };
        let index = unsafe { sys::SDL_JoystickAttachVirtualEx(&description) };
        self.device = (index, unsafe { sys::SDL_JoystickOpen(index) });
        assert!(!self.device.1.is_null(), "{}", sdl2::get_error());
        self.wait_seconds(0.1);
    }

    fn detach_gamepad(&mut self) {
        assert_eq!(unsafe { sys::SDL_JoystickDetachVirtual(self.device.0) }, 0);
        self.wait_seconds(0.1);
    }

    fn wait_seconds(&mut self, seconds: f32) {
        for _ in 0..(seconds * 60.0).ceil() as u32 {
            for event in self.pump.poll_iter() {
                self.pads.translate_event(&event).iter().for_each(|event| self.client.app.handle_input(event));
            }
            self.client.app.game.controls.gamepad_layout = self.pads.get_layout();
            self.client.app.update(1.0 / 60.0);
        }
    }

    fn tap_button(&mut self, button: Button) {
        for state in [1, 0] {
            unsafe { sys::SDL_JoystickSetVirtualButton(self.device.1, button as i32, state) };
            self.wait_seconds(0.03);
        }
    }

    fn set_axis(&mut self, axis: Axis, value: f32) {
        unsafe { sys::SDL_JoystickSetVirtualAxis(self.device.1, axis as i32, (value * 32767.0) as i16) };
    }

    fn set_left_stick(&mut self, direction: Vec2) {
        self.set_axis(Axis::LeftX, direction.x);
        self.set_axis(Axis::LeftY, direction.y);
    }

    fn step_towards(&mut self, goal: Vec2) {
        let (map, hero_position) = (&self.client.app.game.state().world.map, self.client.get_hero_position());
        let next = map
            .find_path(hero_position, goal)
            .into_iter()
            .rev()
            .find(|step| step.floor() != hero_position.floor())
            .unwrap_or(goal);
        self.set_left_stick((next - hero_position).normalize_or_zero());
        self.wait_seconds(0.05);
    }

    fn interact_with(&mut self, index: usize) {
        for _ in 0..600 {
            let world = &self.client.app.game.state().world;
            if world.find_interactable_in_range(HOST) == Some(index) {
                break;
            }
            self.step_towards(world.interactables[index].position);
        }
        self.set_left_stick(Vec2::ZERO);
        self.tap_button(Button::A);
        self.wait_seconds(1.0);
    }

    /// Moves the focus to `label` with the D-pad and presses A.
    #[track_caller]
    fn select_label(&mut self, label: &str) {
        for _ in 0..20 {
            let (goal, controls) = (self.client.find_label(label), self.client.app.build_frame().controls);
            let focus = controls.iter().find(|(_, has_focus)| *has_focus).unwrap().0;
            self.tap_button(match goal {
                _ if focus.contains(goal) => return self.tap_button(Button::A),
                _ if goal.y > focus.bottom() => Button::DPadDown,
                _ if goal.y < focus.y => Button::DPadUp,
                _ if goal.x > focus.right() => Button::DPadRight,
                _ => Button::DPadLeft,
            });
        }
        panic!("the D-pad did not reach {label} within 20 presses");
    }
}

#[test]
fn a_virtual_gamepad_goes_from_the_title_through_a_fight_and_the_inventory_to_a_save() {
    let sdl = sdl2::init().unwrap();
    let (pads, pump) = (Gamepads::new(&sdl).unwrap(), sdl.event_pump().unwrap());
    let mut gamepad = GamepadClient { client: TestClient::new(), pads, pump, device: (0, std::ptr::null_mut()) };
    gamepad.attach_gamepad(XBOX_360_IDS);
    assert_eq!(gamepad.pads.get_layout(), GamepadLayout::Xbox);
    ["New Game", "Stalker", "Skip"].iter().for_each(|label| gamepad.select_label(label));
    gamepad.wait_seconds(1.0);
    gamepad.client.assert_text(&format!("Move with {}", gamepad::encode_glyph("Pad LS", GamepadLayout::Xbox).unwrap()));

    gamepad.detach_gamepad();
    gamepad.client.assert_text("Paused");
    gamepad.attach_gamepad(DUALSHOCK_4_IDS);
    gamepad.select_label("Resume");

    let game = &gamepad.client.app.game;
    let guidance =
        game.state().compute_guidance(&game.content, HOST, game.state().story.get_current_quest(&game.content));
    let Some(Guidance::Use(bob)) = guidance else { panic!("{guidance:?}") };
    gamepad.interact_with(bob);
    for _ in 0..20 {
        if gamepad.client.app.game.state().dialogue.is_some() {
            gamepad.tap_button(Button::A);
        }
    }
    let interactables = &gamepad.client.app.game.state().world.interactables;
    gamepad.interact_with(
        interactables.iter().position(|interactable| interactable.kind == InteractableKind::Teleporter).unwrap(),
    );
    gamepad.select_label("Teleport");
    assert_eq!(gamepad.client.get_level_name(), "quest_001_dungeon");

    let mut rumble = 0.0;
    for _ in 0..1500 {
        rumble += gamepad.client.app.game.take_rumble();
        // After three kills, stop attacking until a hit on the hero causes rumble.
        let is_won = gamepad.client.app.game.state().play_stats.kills >= 3;
        gamepad.set_axis(Axis::TriggerRight, if is_won { -1.0 } else { 1.0 });
        let (state, hero_position) = (gamepad.client.app.game.state(), gamepad.client.get_hero_position());
        let nearest = state
            .world
            .iter_enemies()
            .map(|enemy| enemy.position)
            .min_by(|a, b| a.distance(hero_position).total_cmp(&b.distance(hero_position)));
        if is_won && rumble != 0.0 {
            break;
        }
        let Some(position) = nearest else { break };
        gamepad.step_towards(position);
    }
    gamepad.set_axis(Axis::TriggerRight, -1.0);
    gamepad.set_left_stick(Vec2::ZERO);
    let kills = gamepad.client.app.game.state().play_stats.kills;
    assert!(kills >= 3 && rumble > 0.0, "{kills} kills, and a rumble of {rumble}");

    gamepad.tap_button(Button::Back);
    gamepad.client.assert_text(&gamepad::encode_glyph("Pad Y", GamepadLayout::PlayStation).unwrap());
    [Button::B, Button::Start].into_iter().for_each(|button| gamepad.tap_button(button));
    gamepad.select_label("Save and Load");
    gamepad.select_label("Save Game");
    gamepad.client.app.wait_for_writes();
    assert!(gamepad.client.get_save_path("save_1.json").exists());
}

#[test]
fn button_labels_match_the_layout_and_exist_in_the_font() {
    let face = tithefall::content::FontFace::get_built_in(tithefall::ui::Typeface::Terminal, true);
    for (layout, expected) in [
        (GamepadLayout::Xbox, ["A", "B", "X", "Y", "LB", "RT", "□", "▲"]),
        (GamepadLayout::PlayStation, ["✕", "○", "□", "△", "L1", "R2", "SH", "▲"]),
    ] {
        let labels = ["A", "B", "X", "Y", "LB", "RT", "Back", "Up"].map(|button| {
            let glyph = gamepad::encode_glyph(&format!("Pad {button}"), layout).unwrap();
            gamepad::decode_glyph(glyph.chars().next().unwrap()).unwrap().0
        });
        assert_eq!(labels, expected);
        assert!(face.can_draw(&labels.concat()), "{labels:?}");
    }
}

#[test]
fn stick_drift_and_disabled_gamepad_cause_no_movement() {
    let mut client = TestClient::in_town("Stalker");
    let walks = |client: &mut TestClient, deflection: f32| {
        let start = client.get_hero_position();
        client.app.handle_input(&InputEvent::Stick(gamepad::LEFT_STICK, Vec2::X * deflection));
        client.wait_seconds(0.2);
        client.app.handle_input(&InputEvent::Stick(gamepad::LEFT_STICK, Vec2::ZERO));
        client.get_hero_position() != start
    };
    assert!(!walks(&mut client, 0.18) && walks(&mut client, 0.3));
    client.app.handle_input(&InputEvent::Stick(gamepad::LEFT_STICK, Vec2::X));
    client.app.game.settings.gamepad = false;
    assert!(!walks(&mut client, 1.0));
}

#[test]
fn aim_assist_targets_enemy_near_aim_and_not_behind() {
    let mut client = TestClient::in_town("Technomancer");
    let game = &mut client.app.game;
    game.session.edit_state().travel_to(&game.content, game.content.rules.class_room, 1);
    let position = game.state().world.actors[HOST].position + Vec2::X * 3.0;
    spawn_enemy(
        &mut game.session.edit_state().world,
        &game.content,
        game.content.creatures.find_id("guard").unwrap(),
        &[],
        position,
    );
    let locks = |client: &mut TestClient, degrees: f32| {
        client.app.handle_input(&InputEvent::Stick(gamepad::RIGHT_STICK, Vec2::from_angle(degrees.to_radians())));
        client.wait_seconds(0.04);
        client.app.game.renderer.hovered_target.is_some()
    };
    assert!(locks(&mut client, 18.0) && !locks(&mut client, 40.0) && !locks(&mut client, 180.0));
    client.app.game.settings.aim_assist = false;
    assert!(!locks(&mut client, 0.0));
}

#[test]
fn dpad_reaches_every_control_of_every_menu() {
    use tithefall::ui::Focus;
    for screen in layout::get_menu_screens() {
        let controls = TestClient::on_screen(screen, DEFAULT_SIZE).app.build_frame().controls;
        let rects: Vec<_> = controls.iter().map(|(rect, _)| *rect).enumerate().collect();
        let mut reached = Vec::from_iter(controls.iter().position(|(_, has_focus)| *has_focus));
        let mut next = 0;
        while let Some(&from) = reached.get(next) {
            for direction in [Vec2::X, Vec2::Y, Vec2::NEG_X, Vec2::NEG_Y] {
                let mut focus = Focus { current: Some(from), ..Focus::default() };
                focus.move_in_direction(&rects, direction);
                reached.extend(focus.current.filter(|to| !reached.contains(to)));
            }
            next += 1;
        }
        let unreachable: Vec<_> = rects.iter().filter(|(index, _)| !reached.contains(index)).collect();
        assert!(unreachable.is_empty(), "{screen}: {unreachable:?}");
    }
}
