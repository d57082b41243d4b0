//! End-to-end tests of the executable in a real window, on an Xvfb server that each test starts.

use super::x_server::{XServer, build_game_command, read_saved_position, wait_until};
use super::{DEFAULT_SIZE, TestClient, create_game};
use glam::{IVec2, ivec2};
use std::{env, fs, process::Command};
use tithefall::content::Content;
use tithefall::platform::{self, Backend};
use tithefall::scenes::{SceneStack, run_with_crash_handler};
use tithefall::session::InputSource;
use tithefall::sim::{GameState, Step};

/// Keys are named by their keysym in the layout, so this also fails if the layout is not active.
#[test]
fn keys_are_bound_by_scancode_on_french_and_russian_layouts() {
    for (layout, on_a, on_1) in [("fr", "q", "ampersand"), ("ru", "Cyrillic_ef", "1")] {
        let (x_server, home_directory, mut mirror) = (XServer::new(), tempfile::tempdir().unwrap(), TestClient::new());
        assert!(Command::new("setxkbmap").args(["-display", &x_server.display, layout]).status().unwrap().success());
        fs::create_dir(home_directory.path().join("saves")).unwrap();
        fs::write(home_directory.path().join("saves/settings.json"), r#"{"bindings": {"quick_save": ["1"]}}"#).unwrap();
        let _process = x_server.launch_game(&home_directory);
        ["New Game", "Hordemonger", "Begin", "Skip"].iter().for_each(|label| x_server.click_label(&mut mirror, label));
        assert!(x_server.run_xdotool(&format!("keydown {on_a}")));
        wait_until("the hero walks west", || {
            x_server.run_xdotool(&format!("key {on_1}"))
                && read_saved_position(&home_directory, 1).x < mirror.get_hero_position().x - 0.5
        });
    }
}

#[test]
fn mouse_and_keyboard_lead_from_the_title_to_a_saved_game() {
    let (x_server, home_directory, mut mirror) = (XServer::new(), tempfile::tempdir().unwrap(), TestClient::new());
    let mut process = x_server.launch_game(&home_directory);
    ["New Game", "Hordemonger", "Begin", "Skip"].iter().for_each(|label| x_server.click_label(&mut mirror, label));
    let start = mirror.get_hero_position();

    let saved_x = |number| read_saved_position(&home_directory, number).x;
    assert!(x_server.run_xdotool("keydown d"));
    wait_until("the hero walks east", || x_server.run_xdotool("key F5") && saved_x(1) > start.x + 0.5);
    assert!(x_server.run_xdotool("keyup d key Escape"));
    mirror.press_control("Escape");
    ["Save and Load", "Save Game"].iter().for_each(|label| x_server.click_label(&mut mirror, label));
    assert!(saved_x(2) > start.x + 0.5);

    x_server.click_label(&mut mirror, "Back");
    x_server.click_label(&mut mirror, "Quit Game");
    assert!(process.wait_for_exit().success());
}

#[test]
fn missing_display_reports_error_and_exits_with_failure() {
    let output = build_game_command(&tempfile::tempdir().unwrap()).output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert!(String::from_utf8_lossy(&output.stderr).contains("there is no display"), "{output:?}");
}

#[test]
fn window_and_its_title_bar_fit_a_small_screen() {
    let screen_size = ivec2(1024, 600);
    let (x_server, home_directory) = (XServer::with_window_manager(screen_size), tempfile::tempdir().unwrap());
    let _process = x_server.launch_game(&home_directory);
    let (position, size) = x_server.get_window_geometry();
    assert!(position.x >= 0 && position.y >= 16, "no room for the title bar at {position}");
    assert!((position + size).cmple(screen_size).all() && size.cmpgt(ivec2(1000, 550)).all(), "{size} at {position}");
}

#[test]
fn size_option_resizes_and_centers_the_window() {
    let screen_size = ivec2(1600, 900);
    let (x_server, home_directory) = (XServer::with_window_manager(screen_size), tempfile::tempdir().unwrap());
    let (_process, mut mirror) = (x_server.launch_game(&home_directory), TestClient::new());
    ["Options", "Display", "Window size"].iter().for_each(|label| x_server.click_label(&mut mirror, label));
    wait_until("the window is centered at 1366x768", || {
        let (position, size) = x_server.get_window_geometry();
        size == ivec2(1366, 768) && (position + size / 2 - screen_size / 2).abs().max_element() < 16
    });
}

#[test]
fn alt_enter_toggles_fullscreen_and_a_key_with_super_is_ignored() {
    let screen_size = ivec2(1400, 800);
    let (x_server, home_directory) = (XServer::with_window_manager(screen_size), tempfile::tempdir().unwrap());
    let mut process = x_server.launch_game(&home_directory);
    assert!(x_server.run_xdotool("key super+F11 alt+Return"));
    wait_until("the window is fullscreen", || x_server.get_window_geometry() == (IVec2::ZERO, screen_size));
    // The window manager's shortcut for closing a window.
    assert!(x_server.run_xdotool("key alt+F4"));
    assert!(process.wait_for_exit().success());
    let settings = fs::read(home_directory.path().join("saves/settings.json")).unwrap();
    assert_eq!(serde_json::from_slice::<serde_json::Value>(&settings).unwrap()["fullscreen"], true);
}

#[test]
fn fullscreen_confines_the_pointer_to_its_monitor_until_paused() {
    let (x_server, home_directory) = (XServer::with_two_monitors(), tempfile::tempdir().unwrap());
    fs::create_dir(home_directory.path().join("saves")).unwrap();
    fs::write(home_directory.path().join("saves/settings.json"), r#"{"fullscreen": true}"#).unwrap();
    let _process = x_server.launch_game(&home_directory);
    wait_until("the window fills one monitor", || x_server.get_window_geometry().1 == DEFAULT_SIZE);
    x_server.start_new_game();
    let other_monitor_x = (x_server.get_window_geometry().0.x + DEFAULT_SIZE.x + 500) % (2 * DEFAULT_SIZE.x);
    let can_leave_monitor = || {
        let location = x_server.run_client(&format!("xdotool mousemove {other_monitor_x} 100 getmouselocation"));
        location.unwrap().starts_with(&format!("x:{other_monitor_x} "))
    };
    wait_until("the pointer is confined", || !can_leave_monitor());
    assert!(x_server.run_xdotool("key Escape"));
    wait_until("the pointer is released", can_leave_monitor);
}

#[test]
fn screen_saver_starts_in_the_pause_menu() {
    let (x_server, home_directory) = (XServer::new(), tempfile::tempdir().unwrap());
    let _process = x_server.launch_game(&home_directory);
    x_server.walk_east_in_new_game(&home_directory);
    assert!(x_server.run_xdotool("key Escape"));
    x_server.run_client("xset s 1").unwrap();
    wait_until("the screen saver starts", || x_server.run_client("xssstate -s").unwrap().trim() == "on");
}

#[test]
fn panic_hides_the_window_before_the_crash_is_reported() {
    // SDL may be used from only one thread of a process, so the test runs itself in a subprocess.
    if env::var_os("PANIC_TEST_IS_ALONE").is_none() {
        let (x_server, mut subprocess) = (XServer::new(), Command::new(env::current_exe().unwrap()));
        subprocess.arg("panic_hides_the_window").env_clear().env("PATH", env::var_os("PATH").unwrap());
        let output = subprocess.env("PANIC_TEST_IS_ALONE", "1").env("DISPLAY", &x_server.display).output().unwrap();
        let stdout = String::from_utf8_lossy(&output.stdout);
        return assert!(output.status.success() && stdout.contains("1 passed"), "{stdout}");
    }
    fn is_window_visible() -> bool {
        Command::new("xdotool").args(["search", "--onlyvisible", "--name", "^Tithefall$"]).status().unwrap().success()
    }
    struct PanickingInput;
    impl InputSource for PanickingInput {
        fn next_step(&mut self, _: &Content, _: &GameState) -> Option<Step> {
            panic!("is_window_visible: {}", is_window_visible())
        }
    }
    let saves = tempfile::tempdir().unwrap();
    let mut app = SceneStack::with_spectator(create_game(&saves, DEFAULT_SIZE).0, PanickingInput);
    run_with_crash_handler(&mut app, |app| platform::run_main_loop(app, Backend::Software, true)).unwrap_err();
    assert!(fs::read_to_string(saves.path().join("crash_1.log")).unwrap().contains("is_window_visible: true"));
    assert!(!is_window_visible());
}
