//! Harness that runs the executable in a real window, on an Xvfb server of its own.

use super::{DEFAULT_SIZE, TestClient};
use glam::{IVec2, Vec2, ivec2};
use std::io::{BufRead, BufReader};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::{fs, path::Path, thread, time::Duration};
use tempfile::TempDir;

const FIND_WINDOW: &str = "search --onlyvisible --name ^Tithefall$";

/// Kills the child process on drop, so that it ends even if the test fails.
pub struct ChildGuard(Child);

impl ChildGuard {
    pub fn send_signal(&self, signal: i32) {
        // SAFETY: `kill` accesses no memory. The child has not been waited for, so the id is still its own.
        assert_eq!(unsafe { libc::kill(self.0.id() as i32, signal) }, 0);
    }

    pub fn wait_for_exit(&mut self) -> ExitStatus {
        wait_until("the process exits", || self.0.try_wait().unwrap().is_some());
        self.0.wait().unwrap()
    }
}

impl Drop for ChildGuard {
    fn drop(&mut self) {
        self.0.kill().and_then(|()| self.0.wait()).ok();
    }
}

pub struct XServer {
    pub display: String,
    window_manager: Option<ChildGuard>,
    _server: ChildGuard,
}

impl XServer {
    /// The screen has the size of the game's window, and no window manager.
    pub fn new() -> Self {
        Self::with_size(DEFAULT_SIZE)
    }

    pub fn with_window_manager(screen_size: IVec2) -> Self {
        Self::with_size(screen_size).start_window_manager()
    }

    /// Two 1280x720 monitors side by side. The window manager sees both, but SDL sees one display.
    pub fn with_two_monitors() -> Self {
        let x_server = Self::with_size(ivec2(2560, 720));
        x_server.run_client("xrandr --setmonitor left 1280/340x720/190+0+0 screen").unwrap();
        x_server.run_client("xrandr --setmonitor right 1280/340x720/190+1280+0 none").unwrap();
        x_server.start_window_manager()
    }

    fn with_size(size: IVec2) -> Self {
        let mut command = Command::new("Xvfb");
        command.args(format!("-displayfd 1 -screen 0 {}x{}x24 -nolisten tcp -noreset", size.x, size.y).split(' '));
        let mut server = ChildGuard(command.stdout(Stdio::piped()).spawn().expect("scripts/test installs Xvfb"));
        let mut number = String::new();
        BufReader::new(server.0.stdout.take().unwrap()).read_line(&mut number).unwrap();
        Self { display: format!(":{}", number.trim()), window_manager: None, _server: server }
    }

    fn start_window_manager(mut self) -> Self {
        let mut command = Command::new("openbox");
        // With this `HOME` it reads the system's default configuration.
        command.env_clear().env("DISPLAY", &self.display).env("HOME", env!("CARGO_TARGET_TMPDIR"));
        command.args(["--sm-disable", "--startup", "xprop -root -f IS_READY 8s -set IS_READY true"]);
        command.stdout(Stdio::null()).stderr(Stdio::null());
        self.window_manager = Some(ChildGuard(command.spawn().expect("scripts/test installs openbox")));
        wait_until("the window manager starts", || self.run_client("xprop -root IS_READY").unwrap().contains("true"));
        self
    }

    /// Runs an X client, and returns its output if it succeeds.
    pub fn run_client(&self, command_line: &str) -> Option<String> {
        let (program, arguments) = command_line.split_once(' ').unwrap();
        let output = Command::new(program).env("DISPLAY", &self.display).args(arguments.split(' ')).output();
        let output = output.unwrap_or_else(|error| panic!("scripts/test installs {program}: {error}"));
        if output.status.success() { Some(String::from_utf8(output.stdout).unwrap()) } else { None }
    }

    pub fn run_xdotool(&self, arguments: &str) -> bool {
        self.run_client(&format!("xdotool {arguments}")).is_some()
    }

    /// The screen position and size of the window's client area.
    pub fn get_window_geometry(&self) -> (IVec2, IVec2) {
        let report = self.run_client("xwininfo -name Tithefall").unwrap();
        let [x, y, width, height] = ["Absolute upper-left X:", "Absolute upper-left Y:", "Width:", "Height:"]
            .map(|key| report.lines().find_map(|line| line.trim().strip_prefix(key)?.trim().parse().ok()).unwrap());
        (ivec2(x, y), ivec2(width, height))
    }

    pub fn launch_game(&self, home_directory: &TempDir) -> ChildGuard {
        self.launch_command(build_game_command(home_directory), home_directory)
    }

    pub fn launch_command(&self, mut command: Command, home_directory: &TempDir) -> ChildGuard {
        let process = ChildGuard(command.env("DISPLAY", &self.display).spawn().unwrap());
        wait_until("the window opens", || self.run_xdotool(&format!("{FIND_WINDOW} windowfocus --sync")));
        // SDL drops a click that arrives with the focus event. The first screenshot proves that focus has been
        // processed.
        wait_until("the game handles key input", || {
            self.run_xdotool("key F12") && home_directory.path().join("saves/screenshots").exists()
        });
        process
    }

    /// Clicks where the headless `mirror` client shows `label`, and clicks it in `mirror` too, to keep both on the same
    /// screen.
    pub fn click_label(&self, mirror: &mut TestClient, label: &str) {
        let position = self.get_window_geometry().0 + mirror.find_label(label).as_ivec2();
        assert!(self.run_xdotool(&format!("mousemove {} {} click 1", position.x, position.y)));
        mirror.click_label(label);
    }

    /// Returns the hero's starting position.
    pub fn start_new_game(&self) -> Vec2 {
        let mut mirror = TestClient::new();
        ["New Game", "Hordemonger", "Begin", "Skip"].iter().for_each(|label| self.click_label(&mut mirror, label));
        mirror.get_hero_position()
    }

    /// Returns an x coordinate east of the start that the hero has reached.
    pub fn walk_east_in_new_game(&self, home_directory: &TempDir) -> f32 {
        let goal_x = self.start_new_game().x + 0.5;
        assert!(self.run_xdotool("keydown d"));
        wait_until("the hero walks east", || {
            self.run_xdotool("key F5") && read_saved_position(home_directory, 1).x > goal_x
        });
        assert!(self.run_xdotool("keyup d"));
        goal_x
    }
}

#[track_caller]
pub fn wait_until(description: &str, mut predicate: impl FnMut() -> bool) {
    let is_satisfied = (0..1200).any(|_| {
        thread::sleep(Duration::from_millis(50));
        predicate()
    });
    assert!(is_satisfied, "timed out after 60 s waiting until {description}");
}

pub fn build_game_command(home_directory: &TempDir) -> Command {
    build_command_with_signals(home_directory, "--default-signal")
}

/// `signal_option` is the option of `env` that sets which signals the game starts out ignoring.
pub fn build_command_with_signals(home_directory: &TempDir, signal_option: &str) -> Command {
    let mut command = Command::new("env");
    command.env_clear().current_dir(home_directory.path());
    command.args([signal_option, env!("CARGO_BIN_EXE_tithefall"), "--mute", "--saves", "saves"]);
    command
}

pub fn read_saved_position(home_directory: &TempDir, number: u32) -> Vec2 {
    read_position(&home_directory.path().join(format!("saves/save_{number}.json")))
}

/// Waits for the save at `path`, and returns its hero's position.
pub fn read_position(path: &Path) -> Vec2 {
    // A save number may first be reserved with an empty file.
    let mut bytes = Vec::new();
    wait_until("the game is saved", || {
        bytes = fs::read(path).unwrap_or_default();
        !bytes.is_empty()
    });
    let save: serde_json::Value = serde_json::from_slice(&bytes).unwrap();
    assert_eq!(save["class"], "hordemonger");
    ["x", "y"].map(|axis| save[axis].as_f64().unwrap() as f32).into()
}
