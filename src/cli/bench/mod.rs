//! The `bench` command: benchmarks the game's update, rendering and HUD in a crowded scene.

mod scene;
mod soak;

use super::{CommandOutput, GlobalOptions, Renderer, play};
use crate::content::{Content, Diagnostics, MAX_ENEMIES, Ticks};
use crate::platform::OffscreenRenderer;
use crate::scenes::SceneStack;
use crate::session::Session;
use crate::sim::{Faction, GameState, PlayerId, PlayerInput, Step};
use crate::storage::SaveCapture;
use anyhow::Result;
use cpu_time::ProcessTime;
use scene::{BenchScene, SceneKind};
use serde_json::json;
use std::{cell::Cell, rc::Rc, time::Duration};

/// Frames excluded from timing, so that sprites are decoded and the fade-in has finished.
const WARM_UP_FRAMES: u32 = 60;

#[derive(clap::Args)]
pub struct Args {
    /// How many enemies to keep alive
    #[arg(long, value_name = "N", default_value_t = 2000, value_parser = clap::value_parser!(u32).range(..=MAX_ENEMIES as i64))]
    enemies: u32,
    /// How many hostile projectiles to keep in flight
    #[arg(long, value_name = "N", default_value_t = 0, value_parser = clap::value_parser!(u32).range(..=20_000))]
    projectiles: u32,
    /// How many frames to time
    #[arg(long, value_name = "N", default_value_t = 600, value_parser = clap::value_parser!(u32).range(1..=1_000_000))]
    frames: u32,
    #[arg(long, value_enum, default_value = "field")]
    scene: SceneKind,
    /// Instead of timing a scene, play the campaign for this many minutes and report memory usage after each
    #[arg(long, value_name = "N", conflicts_with_all = ["enemies", "projectiles", "frames", "scene", "shot"])]
    minutes: Option<u32>,
    /// Write the last frame to a PNG
    #[arg(long, value_name = "FILE")]
    shot: Option<std::path::PathBuf>,
}

/// The CPU times and entity counts of one frame.
struct FrameSample {
    update_time: Duration,
    draw_time: Duration,
    visible_enemy_count: usize,
    minion_count: usize,
    projectile_count: usize,
}

pub fn run(options: &GlobalOptions, args: Args) -> Result<CommandOutput> {
    if options.renderer == Renderer::Gpu {
        log::warn!("bench always times the software renderer, which needs no display");
    }
    if let Some(minutes) = args.minutes {
        return soak::run(options, minutes);
    }
    let mut offscreen = OffscreenRenderer::new(play::get_window_size(options))?;
    let mut title =
        SceneStack::new(play::create_isolated_game(options, options.load_content_strict()?)?, &Diagnostics::default());
    offscreen.draw(&mut title)?;
    let launch_time = ProcessTime::now().as_duration();

    let mut game = title.game;
    let (mut scene, mut state) =
        BenchScene::new(&mut game.content, args.scene, args.enemies, args.projectiles, game.session.state().seed)?;
    let start = ProcessTime::now();
    scene.enter_level(&game.content, &mut state);
    game.start_session(Session::new(state));
    game.renderer.render(&game.content, game.session.state());
    let enter_time = start.elapsed();
    scene.warm_up(&game.content, game.session.edit_state());

    let input = Rc::new(Cell::new(PlayerInput::default()));
    let shared_input = input.clone();
    let mut app = SceneStack::with_spectator(game, move |_: &Content, _: &GameState| {
        Some(Step::from_input(PlayerId::HOST, shared_input.get()))
    });
    let mut samples = Vec::new();
    for _ in 0..WARM_UP_FRAMES + args.frames {
        // The autopilot and the respawns are not timed.
        loop {
            match scene.next_step(&app.game.content, app.game.session.edit_state()) {
                Step::Command(_, command) => _ = app.game.send_command(command),
                Step::Tick(inputs) => break input.set(inputs.first().copied().unwrap_or_default()),
            }
        }
        // Disable hit-stop, which would skip the drawing of some frames.
        app.game.renderer.hit_stop = 0.0;
        let start = ProcessTime::now();
        app.update(Ticks::SECONDS_PER_TICK);
        let update_time = start.elapsed();
        offscreen.draw(&mut app)?;
        let (draw_time, world) = (start.elapsed() - update_time, &app.game.state().world);
        samples.push(FrameSample {
            update_time,
            draw_time,
            visible_enemy_count: app
                .game
                .renderer
                .get_visible_actors()
                .iter()
                .filter(|visible| world.actors[visible.actor_index].faction == Faction::Enemy)
                .count(),
            minion_count: world.actors.creatures().len() - world.iter_enemies().count(),
            projectile_count: world.combat.projectiles.len(),
        });
    }
    let output = build_report(
        &samples[WARM_UP_FRAMES as usize..],
        launch_time,
        enter_time,
        measure_snapshot_time(&app.game.content, app.game.state())?,
        app.game.state().world.iter_enemies().count(),
    );
    if let Some(file) = args.shot {
        super::screenshot::write_png(&mut offscreen, &mut app, &file)?;
    }
    Ok(output)
}

/// The part of an autosave that runs on the frame thread. The slowest of five.
fn measure_snapshot_time(content: &Content, state: &GameState) -> Result<Duration> {
    let mut max_time = Duration::ZERO;
    for _ in 0..5 {
        let start = ProcessTime::now();
        let _capture = std::hint::black_box(SaveCapture::new(content, state)?);
        max_time = max_time.max(start.elapsed());
    }
    Ok(max_time)
}

fn to_millis(time: Duration) -> f64 {
    time.as_secs_f64() * 1000.0
}

fn build_report(
    samples: &[FrameSample],
    launch_time: Duration,
    enter_time: Duration,
    snapshot_time: Duration,
    enemies: usize,
) -> CommandOutput {
    let mean = |get_metric: fn(&FrameSample) -> f64| samples.iter().map(get_metric).sum::<f64>() / samples.len() as f64;
    let (update_time, draw_time) =
        (mean(|sample| to_millis(sample.update_time)), mean(|sample| to_millis(sample.draw_time)));
    let mut frames: Vec<Duration> = samples.iter().map(|sample| sample.update_time + sample.draw_time).collect();
    frames.sort();
    let (frame, p99) = (update_time + draw_time, to_millis(frames[(frames.len() * 99).div_ceil(100) - 1]));
    let (visible_count, memory) = (mean(|sample| sample.visible_enemy_count as f64), read_memory_mib("VmHWM:"));
    let [launch_time, enter_time, snapshot_time] = [launch_time, enter_time, snapshot_time].map(to_millis);
    let text = format!(
        "{enemies} enemies, {visible_count:.0} on screen: {frame:.2} ms of CPU a frame (update {update_time:.2}, draw {draw_time:.2}, \
         99th percentile {p99:.2}).\nLaunch {launch_time:.0} ms, entering the area {enter_time:.0} ms, a snapshot {snapshot_time:.2} ms{}.",
        memory.map_or(String::new(), |mib| format!(", peak memory {mib:.0} MiB"))
    );
    let json = json!({
        "update_ms": update_time,
        "draw_ms": draw_time,
        "frame_ms": frame,
        "frame_p99_ms": p99,
        "peak_rss_mib": memory,
        "drawn": visible_count,
        "enemies": enemies,
        "minions": mean(|sample| sample.minion_count as f64),
        "projectiles": mean(|sample| sample.projectile_count as f64),
        "launch_ms": launch_time,
        "enter_ms": enter_time,
        "snapshot_ms": snapshot_time,
    });
    CommandOutput::new(text, json)
}

/// Reads `field` from `/proc/self/status`, in MiB. Returns `None` on systems other than Linux.
fn read_memory_mib(field: &str) -> Option<f64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let kib = status.lines().find_map(|line| line.strip_prefix(field))?.split_whitespace().next()?;
    Some(kib.parse::<f64>().ok()? / 1024.0)
}
