//! The executable autosaves when the system ends it.

use super::x_server::{XServer, build_command_with_signals, read_position};
use std::fs;
use tempfile::TempDir;
use tithefall::storage::{SaveName, SlotKind};

#[track_caller]
fn assert_autosaved_east_of(home_directory: &TempDir, min_x: f32) {
    let mut entries = fs::read_dir(home_directory.path().join("saves")).unwrap().map(Result::unwrap);
    let autosave = entries.find(|entry| {
        SaveName::parse(entry.file_name().to_str().unwrap()) == Some(SaveName { kind: SlotKind::Auto, copy: None })
    });
    let x = read_position(&autosave.expect("there is no autosave").path()).x;
    assert!(x > min_x, "the autosave has x = {x}, expected more than {min_x}");
}

#[test]
fn each_termination_signal_autosaves_and_exits() {
    for signal in [libc::SIGHUP, libc::SIGINT, libc::SIGTERM] {
        let (x_server, home_directory) = (XServer::new(), tempfile::tempdir().unwrap());
        let mut process = x_server.launch_game(&home_directory);
        let reached_x = x_server.walk_east_in_new_game(&home_directory);
        if signal == libc::SIGTERM {
            // In a menu the main loop waits for events.
            assert!(x_server.run_xdotool("key Escape"));
        }
        process.send_signal(signal);
        assert!(process.wait_for_exit().success(), "signal {signal}");
        assert_autosaved_east_of(&home_directory, reached_x);
    }
}

#[test]
fn losing_the_x_server_autosaves_and_exits() {
    let (x_server, home_directory) = (XServer::new(), tempfile::tempdir().unwrap());
    let mut process = x_server.launch_game(&home_directory);
    let reached_x = x_server.walk_east_in_new_game(&home_directory);
    drop(x_server);
    assert_eq!(process.wait_for_exit().code(), Some(1));
    assert_autosaved_east_of(&home_directory, reached_x);
}

#[test]
fn sighup_stays_ignored_as_under_nohup() {
    let (x_server, home_directory) = (XServer::new(), tempfile::tempdir().unwrap());
    let command = build_command_with_signals(&home_directory, "--ignore-signal=HUP");
    let mut process = x_server.launch_command(command, &home_directory);
    process.send_signal(libc::SIGHUP);
    let reached_x = x_server.walk_east_in_new_game(&home_directory);
    process.send_signal(libc::SIGTERM);
    assert!(process.wait_for_exit().success());
    assert_autosaved_east_of(&home_directory, reached_x);
}
