//! The Catacombs screens.

mod combat_log;
mod descriptions;
pub(super) mod event;
pub mod hud;
pub(super) mod intermission;
pub(crate) mod leaderboard;
pub(super) mod lobby;
mod party_order;
pub(super) mod summary;

pub use combat_log::CombatLog;
pub use party_order::PartyOrderInput;

use super::Game;
use crate::content::Ticks;
use crate::session::Session;
use crate::sim::Event;

/// Delay between the end of a run and its summary screen.
const SUMMARY_DELAY: Ticks = Ticks::from_millis(2200);

/// Switches to a run or a replay. The campaign hero, if there is one, is saved and waits.
fn enter_run(game: &mut Game, session: Session) {
    let result = game.save_and_wait();
    game.report_error(result);
    game.start_session(session);
}

/// Updates the combat log and shows notifications for a run's events.
pub fn handle_events(game: &mut Game, events: &[Event]) {
    if game.state().run.is_some() {
        game.combat_log.record_events(&game.content, game.session.state(), events);
        descriptions::push_notifications(game, events);
    }
}

/// Whether the run ended at least `SUMMARY_DELAY` ago.
pub fn is_summary_due(game: &Game) -> bool {
    let ending = game.state().run.as_ref().and_then(|run| run.result);
    ending.is_some_and(|ending| game.state().world.now - ending.tick >= SUMMARY_DELAY)
}
