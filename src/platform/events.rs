//! Translates SDL keyboard, mouse and window events into `InputEvent`s.

use crate::storage::Settings;
use crate::ui::{ALT_ENTER, InputEvent, gamepad};
use glam::{Vec2, vec2};
use sdl2::event::{Event, WindowEvent};
use sdl2::keyboard::{Keycode, Mod, Scancode};
use sdl2::mouse::MouseButton;
use std::collections::BTreeMap;

fn get_mouse_button_name(button: MouseButton) -> String {
    let number = match button {
        MouseButton::Left => 1,
        MouseButton::Right => 2,
        MouseButton::Middle => 3,
        MouseButton::X1 => 4,
        MouseButton::X2 => 5,
        MouseButton::Unknown => 0,
    };
    format!("Mouse{number}")
}

/// A warning for each binding to a key or mouse button that does not exist.
pub fn validate_bindings(settings: &Settings) -> Vec<String> {
    let is_mouse = |name: &str| (0..=5).any(|number| name.eq_ignore_ascii_case(&format!("Mouse{number}")));
    let exists = |name: &str| {
        gamepad::is_gamepad_control(name)
            || is_mouse(name)
            || name.eq_ignore_ascii_case(ALT_ENTER)
            || Scancode::from_name(name).is_some()
    };
    let bound = settings.bindings.iter().chain(&settings.pad_bindings);
    let bound = bound.flat_map(|(action, controls)| controls.iter().map(move |control| (action, control)));
    let format_warning = |(action, control): (&String, &String)| {
        format!("bindings.{action}: there is no key {control:?}; keys have names such as \"Left Ctrl\" and \"Mouse4\"")
    };
    bound.filter(|(_, control)| !exists(control)).map(format_warning).collect()
}

/// Labels for the keys that the layout maps to another Latin character, as AZERTY maps "W" to Z. Other keys keep their
/// names: non-Latin keyboards also print the English letters, and every number row prints its digits.
pub fn get_key_labels() -> BTreeMap<String, String> {
    let letters = Scancode::A as i32..=Scancode::Z as i32;
    let label = |key: Scancode| {
        let printed = char::from_u32(Keycode::from_scancode(key)?.into_i32() as u32)?;
        let printed = ('!'..='ſ').contains(&printed).then(|| printed.to_uppercase().to_string())?;
        (printed != key.name()).then(|| (key.name().to_owned(), printed))
    };
    letters
        .chain(Scancode::Minus as i32..=Scancode::Slash as i32)
        .filter_map(Scancode::from_i32)
        .filter_map(label)
        .collect()
}

/// SDL reports the pointer in window points. `density` is pixels per point.
pub fn translate_event(event: &Event, density: Vec2) -> Vec<InputEvent> {
    let pointer = |x: i32, y: i32| InputEvent::Pointer(vec2(x as f32, y as f32) * density);
    match *event {
        Event::Window { win_event: WindowEvent::Close, .. } => vec![InputEvent::Quit],
        // On macOS this is Cmd-Q. Elsewhere it is a lost Wayland display, or Ctrl-C in a Windows console.
        Event::Quit { .. } if cfg!(target_os = "macos") => vec![InputEvent::Quit],
        Event::Quit { .. } => vec![InputEvent::Terminate],
        // A key pressed with Cmd or the Windows key is a system shortcut.
        Event::KeyDown { scancode: Some(key), keymod, .. }
            if keymod.intersects(Mod::LGUIMOD | Mod::RGUIMOD) && !matches!(key, Scancode::LGui | Scancode::RGui) =>
        {
            Vec::new()
        }
        Event::KeyDown { scancode: Some(Scancode::Return | Scancode::KpEnter), keymod, repeat, .. }
            if keymod.intersects(Mod::LALTMOD | Mod::RALTMOD) =>
        {
            if repeat {
                Vec::new()
            } else {
                vec![InputEvent::Down(ALT_ENTER.into()), InputEvent::Up(ALT_ENTER.into())]
            }
        }
        Event::KeyDown { scancode: Some(key), repeat: false, .. } => vec![InputEvent::Down(key.name().to_owned())],
        Event::KeyDown { scancode: Some(key), repeat: true, .. } => vec![InputEvent::Repeat(key.name().to_owned())],
        Event::KeyUp { scancode: Some(key), .. } => vec![InputEvent::Up(key.name().to_owned())],
        Event::MouseMotion { x, y, .. } => vec![pointer(x, y)],
        Event::MouseButtonDown { mouse_btn, x, y, .. } => {
            vec![pointer(x, y), InputEvent::Down(get_mouse_button_name(mouse_btn))]
        }
        Event::MouseButtonUp { mouse_btn, x, y, .. } => {
            vec![pointer(x, y), InputEvent::Up(get_mouse_button_name(mouse_btn))]
        }
        Event::DropFile { ref filename, .. } => vec![InputEvent::FileDropped(filename.into())],
        Event::MouseWheel { y, .. } if y != 0 => vec![InputEvent::Wheel(y.signum())],
        Event::Window { win_event: WindowEvent::FocusLost, .. } => vec![InputEvent::FocusLost],
        _ => Vec::new(),
    }
}
