//! Catacombs run files: suspended runs, results, pending rewards and replays.

use super::{BUILT_IN, TestDirectory, assert_error_contains, assert_reported, get_fixture_path, new_game};
use crate::support::HOST;
use crate::support::{StorageExt, create_lineage, play_back};
use serde_json::json;
use tithefall::autopilot::Autopilot;
use tithefall::content::PartyRole;
use tithefall::session::Session;
use tithefall::sim::{Command, GameState, RunCommand, RunOutcome, Step};
use tithefall::storage::{
    CampaignHeroId, LoadedRun, Playback, Recording, Restoration, RunCapture, RunLineage, RunMetadata, Storage,
    compute_daily_seed,
};

struct TestRun {
    session: Session,
    metadata: RunMetadata,
    lineage: RunLineage,
}

impl TestRun {
    fn new(class: &str, seed: u64) -> Self {
        let content = &*BUILT_IN;
        let state = GameState::start_run(content, content.classes.find_id(class).unwrap(), seed, &PartyRole::ALL);
        let recording = Some(Recording::from_new_game(content, &state));
        Self {
            session: Session::new(state).with_recording(recording),
            metadata: Default::default(),
            lineage: Default::default(),
        }
    }

    fn play_to_floor(&mut self, floor: u32) {
        let mut autopilot = Autopilot::new();
        while self.session.state().run.as_ref().unwrap().progress.floor < floor {
            assert_eq!(autopilot.get_stall_reason(), None);
            self.session.run_next_step(&BUILT_IN, &mut autopilot, &mut Vec::new());
        }
    }

    fn save(&mut self, storage: &Storage) {
        let capture =
            RunCapture::new(&BUILT_IN, self.session.state(), &self.metadata, self.session.recording()).unwrap();
        storage.save_run(&capture, &mut self.lineage).unwrap();
    }

    /// Returns the run's leaderboard index.
    fn give_up(&mut self, storage: &Storage) -> Option<usize> {
        self.session.apply_step(&BUILT_IN, &Step::Command(HOST, Command::Run(RunCommand::GiveUp)), &mut Vec::new());
        self.save(storage);
        self.lineage.rank.unwrap()
    }
}

#[test]
fn resumed_run_matches_uninterrupted_run_and_replays() {
    let (content, directory) = (&*BUILT_IN, TestDirectory::new());
    let (storage, mut uninterrupted) = (directory.open_storage(), TestRun::new("hordemonger", 2));
    uninterrupted.play_to_floor(3);
    uninterrupted.save(&storage);
    let LoadedRun { state, metadata, lineage, .. } = storage.load_suspended_run(content).unwrap().unwrap();
    let recording = storage.load_suspended_recording(content, &state);
    let mut resumed = TestRun { session: Session::new(state).with_recording(recording), metadata, lineage };
    uninterrupted.play_to_floor(4);
    resumed.play_to_floor(4);
    assert_eq!(resumed.session.state().state_hash(), uninterrupted.session.state().state_hash());

    assert_eq!(resumed.give_up(&storage), Some(0));
    assert!(storage.load_suspended_run(content).unwrap().is_none());
    let (result, state) = (storage.load_run_results().unwrap().best.remove(0), resumed.session.state());
    assert_eq!((result.fate, result.cleared, result.ticks), (RunOutcome::GaveUp, 3, state.play_stats.ticks));
    let recording = Recording::read(&storage.get_replay_path(result.replay.unwrap())).unwrap();
    let mut replay = recording.create_initial_state(content).unwrap();
    play_back(content, Playback::new(recording), &mut replay).unwrap();
    assert_eq!(replay.state_hash(), state.state_hash());
}

#[test]
fn run_suspended_by_another_copy_is_kept_and_listed() {
    let directory = TestDirectory::new();
    let (storage, [mut first, mut second]) =
        (directory.open_storage(), ["stalker", "hoplite"].map(|class| TestRun::new(class, 5)));
    first.save(&storage);
    second.save(&storage);
    first.give_up(&storage);
    assert_eq!(
        storage.load_suspended_run(&BUILT_IN).unwrap().unwrap().state.players[HOST].hero,
        second.session.state().players[HOST].hero
    );
    let kept = storage.list_slots(&BUILT_IN).remove(0);
    assert_eq!(kept.summary.unwrap().class, first.session.state().players[HOST].hero.class);
    assert_eq!(storage.load_kept_run(&BUILT_IN, &kept.file).unwrap().restoration, Restoration::Exact);
}

#[test]
fn run_without_usable_snapshot_restarts_its_floor_with_what_it_earned() {
    let directory = TestDirectory::new();
    let (storage, mut run) = (directory.open_storage(), TestRun::new("stalker", 5));
    let state = run.session.edit_state();
    (state.players[HOST].hero.scrap, state.run.as_mut().unwrap().progress.cleared_floor) = (777, 1);
    run.save(&storage);
    directory.edit_json("catacombs/suspended.json", |file| file["snapshot"]["rules"] = "0.0.1".into());
    let LoadedRun { state, restoration, .. } = storage.load_suspended_run(&BUILT_IN).unwrap().unwrap();
    assert_eq!(
        (restoration, state.players[HOST].hero.scrap, state.run.unwrap().progress.floor),
        (Restoration::OtherRules, 777, 2)
    );
}

#[test]
fn top_runs_and_daily_best_are_retained_with_replays() {
    let directory = TestDirectory::new();
    let storage = directory.open_storage();
    let finish = |seed, cleared, is_daily| {
        let mut run = TestRun::new("stalker", seed);
        (run.session.edit_state().run.as_mut().unwrap().progress.cleared_floor, run.metadata.is_daily) =
            (cleared, is_daily);
        run.give_up(&storage)
    };
    assert_eq!([finish(20_310_704, 0, true), finish(20_310_704, 1, true)], [Some(0); 2]);
    (2..=12).for_each(|cleared| assert_eq!(finish(9, cleared, false), Some(0)));
    assert_eq!(finish(9, 1, false), None);
    let best = storage.load_run_results().unwrap().best;
    assert_eq!(Vec::from_iter(best.iter().map(|result| result.cleared)), [12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 1]);
    assert!(best.iter().all(|result| storage.get_replay_path(result.replay.unwrap()).is_file()));
    assert_eq!(std::fs::read_dir(storage.directory().join("catacombs")).unwrap().count(), best.len() + 1);
}

fn create_storage_with_fixtures() -> (TestDirectory, Storage) {
    let directory = TestDirectory::new();
    let storage = directory.open_storage();
    std::fs::create_dir_all(storage.directory().join("catacombs")).unwrap();
    for name in ["suspended", "results"] {
        let file = storage.directory().join(format!("catacombs/{name}.json"));
        std::fs::copy(get_fixture_path(&format!("catacombs_{name}_v1.json")), file).unwrap();
    }
    (directory, storage)
}

#[test]
fn v1_files_load_and_pending_reward_is_granted_once_to_its_owner() {
    let (content, (_directory, storage)) = (&*BUILT_IN, create_storage_with_fixtures());
    let LoadedRun { state: run, metadata, .. } = storage.load_suspended_run(content).unwrap().unwrap();
    let progress = &run.run.as_ref().unwrap().progress;
    assert_eq!(
        (
            run.seed,
            run.players[HOST].hero.level,
            run.players[HOST].hero.inventory.iter_equipped(content).count(),
            progress.floor
        ),
        (42, 8, 1, 6)
    );
    assert_eq!(
        (progress.iter_taken_boons(content).count(), progress.get_branch(content, PartyRole::Mage).unwrap().1.len()),
        (2, 3)
    );
    assert_eq!(metadata.recipient, Some(CampaignHeroId { class: "stalker".into(), seed: 7, hero_id: None }));
    assert_eq!(storage.load_run_results().unwrap().best[0].fate, RunOutcome::Won);

    let (mut other_hero, mut owner) = (new_game(content, "stalker", 8), new_game(content, "stalker", 7));
    let claim = |state: &mut GameState| {
        storage.claim_pending_rewards(content, state, &mut create_lineage(content, &state.clone())).unwrap()
    };
    assert_eq!(claim(&mut other_hero), None);
    assert_eq!([(); 2].map(|()| claim(&mut owner)), [Some((5250, 315_000)), None]);
    assert_eq!(
        storage.load_slot(content, &storage.list_slots(content)[0].file).unwrap().players[HOST].hero.paste,
        315_000
    );
    assert_error_contains(storage.save_new(content, &run), &["no save slot"]);
}

#[test]
fn corrupted_run_file_reports_cause_and_is_preserved_on_overwrite() {
    let content = &*BUILT_IN;
    for (key, value, cause) in [
        ("/version", json!(3), "newer version"),
        ("/progress/floor", json!(21), "no floor 21"),
        ("/progress/cleared", json!(9), "cannot be cleared"),
        ("/hero/level", json!(0), "no level 0"),
        ("/hero/class", json!("stoker"), "no class"),
        ("/tally", json!([]), "damaged"),
    ] {
        let (_directory, storage) = create_storage_with_fixtures();
        let path = |name: &str| storage.directory().join("catacombs").join(name);
        let mut file: serde_json::Value =
            serde_json::from_slice(&std::fs::read(path("suspended.json")).unwrap()).unwrap();
        *file.pointer_mut(key).unwrap() = value;
        std::fs::write(path("suspended.json"), file.to_string()).unwrap();
        std::fs::write(path("results.json"), "{").unwrap();
        assert_error_contains(storage.load_suspended_run(content), &["suspended.json", cause]);
        assert_error_contains(storage.load_run_results(), &["results.json", "line 1"]);

        let mut run = TestRun::new("stalker", 42);
        run.save(&storage);
        assert_eq!(run.give_up(&storage), Some(0));
        assert_eq!(std::fs::read_to_string(path("suspended.json.kept-1")).unwrap(), file.to_string());
        assert!(path("results.json.kept-1").is_file());
    }
}

#[test]
fn the_daily_seed_is_the_date_in_utc() {
    let seed = |time: &str| compute_daily_seed(time.parse().unwrap());
    assert_eq!([seed("2031-07-04T23:59:59Z"), seed("2031-07-04T20:00:00-05:00")], [20_310_704, 20_310_705]);
}

#[test]
fn mod_that_empties_a_required_list_is_rejected() {
    let directory = TestDirectory::with_file("data/catacombs.json", r#"{"floors": []}"#);
    assert_reported(&directory.load_mod().report.errors, &["catacombs.json", "floors"]);
}

#[test]
fn cli_maps_a_floor_and_records_and_verifies_a_run() {
    let directory = TestDirectory::new();
    let (status, map) = directory.run_cli("map catacombs --seed 42 --floor 5");
    assert_eq!((status, &map["theme"], &map["rooms"][0]["kind"]), (0, &json!("swamp"), &json!("boss")));
    assert_eq!(directory.run_cli("map catacombs --seed 42 --floor 5").1, map);
    directory.assert_cli_fails("map catacombs --floor 21", 1, &["no floor 21"]);
    directory.assert_cli_fails("map spawn_town --floor 2", 1, &["only catacombs"]);

    let (status, run) = directory.run_cli("autoplay --class stalker --until floor_1 --record run.json");
    assert_eq!((status, &run["reached"], &run["stages"][0]["name"]), (0, &json!(true), &json!("floor_1")));
    assert_eq!(directory.run_cli("replay run.json").1["state_hash"], run["state_hash"]);
    for (key, value, cause) in [
        ("/checks/2/1", json!("0"), "differs is at tick 180"),
        ("/content_hash", json!("0"), "other content"),
        ("/game", json!("0.0.1"), "version 0.0.1"),
    ] {
        directory.edit_json("run.json", |file| *file.pointer_mut(key).unwrap() = value);
        directory.assert_cli_fails("replay run.json", 1, &["run.json", cause]);
    }
}
