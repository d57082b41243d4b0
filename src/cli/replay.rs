//! The `replay` command: plays a recording back and verifies its final state hash.

use super::progress::show_progress;
use super::{CommandOutput, GlobalOptions, play};
use crate::session::Session;
use crate::storage::{Playback, Recording};
use anyhow::{Context, Result};
use serde_json::json;
use std::path::PathBuf;

/// Updates the progress line a few times per second on a slow machine.
const STEPS_PER_PROGRESS_UPDATE: usize = 5000;

#[derive(clap::Args)]
pub struct Args {
    /// A file written by `autoplay --record`, or the replay of a run in the Catacombs
    file: PathBuf,
    /// Show the game in a window
    #[arg(long)]
    watch: bool,
}

pub fn run(options: &GlobalOptions, args: Args) -> Result<CommandOutput> {
    let content = options.load_content_strict()?;
    let recording = Recording::read(&args.file)?;
    let state = recording.create_initial_state(&content).with_context(|| args.file.display().to_string())?;
    let (expected_hash, mut playback) = (recording.state_hash.clone(), Playback::new(recording));
    if args.watch {
        // Watch a copy, so that the whole recording is verified even if the window is closed early.
        let (content, session) = (options.load_content_strict()?, Session::new(state.clone()));
        play::run_window(options, &mut play::create_spectator(options, content, session, playback.clone())?)?;
    }
    let (mut session, mut events) = (Session::new(state), Vec::new());
    for step_count in 0usize.. {
        if step_count.is_multiple_of(STEPS_PER_PROGRESS_UPDATE) {
            show_progress(&format!("Replaying: {:.0}%", playback.get_progress() * 100.0));
        }
        events.clear();
        if session.run_next_step(&content, &mut playback, &mut events).is_none() {
            break;
        }
    }
    show_progress("");

    let (ticks, hash) = (session.state().play_stats.ticks, session.state().state_hash());
    let json = json!({ "ticks": ticks, "state_hash": hash, "recorded_state_hash": expected_hash });
    Ok(match playback.ensure_in_sync() {
        Ok(()) => CommandOutput::new(format!("Verified: {ticks} ticks end in the recorded state, {hash}."), json),
        Err(error) => CommandOutput::new("", json).with_error(format!("{}: {error:#}", args.file.display())),
    })
}
