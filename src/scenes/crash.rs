//! Panic handler: catches a panic to write a crash log and a recovery save.

use super::SceneStack;
use crate::session::Autosaver;
use crate::storage::SaveCapture;
use anyhow::anyhow;
use std::panic::{self, AssertUnwindSafe};
use std::{backtrace::Backtrace, cell::Cell, env::consts, sync::Once};

thread_local! {
    /// Message and backtrace of the latest panic. Only the panic hook can capture the backtrace.
    static TRACE: Cell<String> = const { Cell::new(String::new()) };
}

/// Calls `run`. If it panics, returns the message to show the player as the error.
pub fn run_with_crash_handler<T>(app: &mut SceneStack, run: impl FnOnce(&mut SceneStack) -> T) -> Result<T, String> {
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let previous_hook = panic::take_hook();
        panic::set_hook(Box::new(move |panic| {
            let _ = TRACE.try_with(|trace| trace.set(format!("{panic}\n\n{}", Backtrace::force_capture())));
            previous_hook(panic);
        }));
    });
    panic::catch_unwind(AssertUnwindSafe(|| run(app))).map_err(|_| write_crash_files(app, &TRACE.take()))
}

fn write_crash_files(SceneStack { game, .. }: &mut SceneStack, trace: &str) -> String {
    game.session.wait_for_writes();
    let (content, state) = (&game.content, game.state());
    let mut lines = vec![game.get_text("crash.sorry").to_owned()];
    if game.session.autosaver().is_some_and(|autosaver| autosaver.get_run_metadata().is_some())
        && game.storage.has_suspended_run()
    {
        lines.push(game.get_text("crash.suspended").to_owned());
    }
    let campaign = game.campaign_session.as_deref().unwrap_or(&game.session);
    if let Some(lineage) = campaign.autosaver().and_then(Autosaver::get_lineage) {
        // The cause of the panic may also make saving panic.
        let save = || game.storage.save_recovery(SaveCapture::new(content, campaign.state())?, &lineage);
        let saved = panic::catch_unwind(AssertUnwindSafe(save));
        lines.push(match saved.unwrap_or_else(|_| Err(anyhow!("saving also panicked"))) {
            Ok(path) => game.format_text("crash.saved", &[("file", &path.display())]),
            Err(error) => game.format_text("crash.not_saved", &[("fault", &format!("{error:#}"))]),
        });
    }
    let level_name = content.levels.names().get(state.world.level_id.index());
    let log = format!(
        "Tithefall {} on {} {}, {}\nseed {}, tick {}, level {level_name:?}\nmods {:?}\n\n{trace}\n",
        env!("CARGO_PKG_VERSION"),
        consts::OS,
        consts::ARCH,
        jiff::Timestamp::now(),
        state.seed,
        state.play_stats.ticks,
        content.load_info.loaded_paths,
    );
    let log: String = log.lines().map(|line| crate::content::import::escape_control_chars(line) + "\n").collect();
    lines.push(match game.storage.save_crash_log(&log) {
        Ok(path) => game.format_text("crash.logged", &[("file", &path.display())]),
        Err(error) => format!("{error:#}"),
    });
    lines.join("\n")
}
