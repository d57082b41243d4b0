//! Soak test: a long session with rendering enabled, to detect memory growth.

use super::read_memory_mib;
use crate::autopilot::{AutopilotOutcome, AutopilotRunner, Goal};
use crate::cli::{CommandOutput, GlobalOptions, play};
use crate::content::{Content, Ticks};
use crate::platform::OffscreenRenderer;
use crate::scenes::SceneStack;
use crate::session::Session;
use crate::sim::GameState;
use anyhow::{Context, Result, bail};
use serde_json::json;
use std::{cell::RefCell, rc::Rc};

/// A low frame rate, so that an hour of game time takes a few minutes.
const FRAMES_PER_SECOND: u32 = 15;

/// Runs the autopilot through the campaign for `minutes` of game time, restarting with the next class after each
/// ending.
pub fn run(options: &GlobalOptions, minutes: u32) -> Result<CommandOutput> {
    let (content, seed) = (options.load_content_strict()?, options.seed.unwrap_or(1));
    let goal = Goal::Quest(content.quests.ids().last().context("there is no quest to play")?);
    let classes: Vec<_> = content.classes.ids().collect();
    let new_game = move |content: &Content, game_index: usize| {
        let state = GameState::new(content, classes[game_index % classes.len()], seed.wrapping_add(game_index as u64));
        (AutopilotRunner::new(content, &state, goal), state)
    };
    let ((runner, state), mut game_count) = (new_game(&content, 0), 0);
    let runner = Rc::new(RefCell::new(runner));
    let mut app = play::create_spectator(options, content, Session::new(state), runner.clone())?;
    let mut offscreen = OffscreenRenderer::new(play::get_window_size(options))?;
    let (mut lines, mut samples) = (Vec::new(), Vec::new());
    for minute in 1..=minutes {
        for _ in 0..60 * FRAMES_PER_SECOND {
            app.update(Ticks::SECOND.as_seconds() / FRAMES_PER_SECOND as f32);
            if !app.is_running() {
                if let Some(AutopilotOutcome::Stalled(reason)) = runner.borrow().get_outcome() {
                    bail!("the autopilot is stuck in game {game_count}: {reason}");
                }
                game_count += 1;
                let (next_runner, state) = new_game(&app.game.content, game_count);
                runner.replace(next_runner);
                app.game.start_session(Session::new(state));
                app = SceneStack::with_spectator(app.game, runner.clone());
            }
            offscreen.draw(&mut app)?;
        }
        let rss_mib = read_memory_mib("VmRSS:").context("cannot read VmRSS from /proc/self/status")?;
        let level_name = app.game.content.levels.get_name(app.game.state().world.level_id);
        lines.push(format!("Minute {minute}: {rss_mib:.0} MiB, in {level_name}"));
        samples.push(json!({"minute": minute, "rss_mib": rss_mib, "place": level_name}));
    }
    Ok(CommandOutput::new(lines.join("\n"), json!({"minutes": samples, "peak_rss_mib": read_memory_mib("VmHWM:")})))
}
