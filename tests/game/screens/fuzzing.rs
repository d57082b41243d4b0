//! Fuzz test: random input on every screen.

use crate::fuzzer::for_each_seed;
use glam::ivec2;
use tithefall::content::{self, LoadOptions};
use tithefall::devtools::screenshot_fixtures;
use tithefall::scenes::Game;
use tithefall::storage::Storage;

#[test]
fn random_input_never_panics_and_leaves_a_game_that_can_be_saved() {
    let run_screens = ["catacombs", "catacombs_results", "catacombs_branches", "catacombs_boons", "catacombs_summary"];
    let screens = [&screenshot_fixtures::SCREENS[..], &run_screens, &["event_altar", "zone_swamp", "crash"]].concat();
    let (count, mut screens) = (screens.len(), screens.into_iter().cycle());
    let mut content = None;
    for_each_seed(count as u64, |fuzzer| {
        let home_directory = tempfile::tempdir().unwrap();
        let storage = Storage::locate(Some(&home_directory.path().join("saves"))).without_autosave();
        let loaded = content.take().unwrap_or_else(|| content::load_content(&LoadOptions::default()).unwrap().content);
        let game = Game::new(loaded, storage, ivec2(640, 360), 1, &mut Default::default()).unwrap();
        let (screen, class) =
            (screens.next().unwrap(), *fuzzer.choose(&game.content.classes.ids().collect::<Vec<_>>()));
        println!("{screen}");
        let mut app = screenshot_fixtures::stage_shot(game, screen, class).unwrap();
        fuzzer.send_random_input(&mut app, 250);
        let Game { content: loaded, session, .. } = app.game;
        let state = session.state();
        assert_eq!(tithefall::storage::reload_state(&loaded, state).unwrap().state_hash(), state.state_hash());
        if state.run.is_none() {
            tithefall::storage::migrate_to_content(&loaded, state, &loaded).unwrap();
        }
        content = Some(loaded);
    });
}
