//! Property test: no sequence of playing, saving, loading, quitting and killing loses a line of play.

use super::{BUILT_IN, TestDirectory, new_game};
use proptest::prelude::{Just, ProptestConfig, Strategy, any, prop_assert, prop_assert_eq, prop_oneof, proptest};
use proptest::test_runner::RngSeed;
use std::collections::BTreeSet;
use std::time::{Duration, SystemTime};
use tithefall::session::{Autosaver, IdleInput, Session, SlotTarget};
use tithefall::storage::{ContinueTarget, Lineage, LoadMode, Storage, Uid};

#[derive(Clone, Debug)]
enum Action {
    NewGame,
    /// Earns a token that no other action earns, over this many frames.
    Play(u8),
    Idle,
    /// The autosave interval elapses.
    WaitForAutosave,
    SaveToNewSlot,
    QuickSave,
    /// Overwrites or loads the file with this index, modulo the count.
    Overwrite(usize),
    Load(usize),
    Continue,
    Quit,
    Kill,
    /// Redates the file with this index by this many years.
    ChangeClock(usize, i8),
}

fn any_action() -> impl Strategy<Value = Action> {
    prop_oneof![
        1 => Just(Action::NewGame),
        6 => (1..30u8).prop_map(Action::Play),
        1 => Just(Action::Idle),
        2 => Just(Action::WaitForAutosave),
        1 => Just(Action::SaveToNewSlot),
        1 => Just(Action::QuickSave),
        1 => any::<usize>().prop_map(Action::Overwrite),
        3 => any::<usize>().prop_map(Action::Load),
        3 => Just(Action::Continue),
        2 => Just(Action::Quit),
        1 => Just(Action::Kill),
        1 => (any::<usize>(), -20..20i8).prop_map(|(index, years)| Action::ChangeClock(index, years)),
    ]
}

/// A hero, and the tokens that one line of their play has earned.
type Progress = (Uid, BTreeSet<String>);

fn get_progress(session: &Session) -> Progress {
    (session.autosaver().unwrap().get_hero_id().unwrap(), session.state().story.choices.clone())
}

fn load_session(storage: &Storage, file: &str, mode: LoadMode) -> Session {
    let game = storage.load_game(&BUILT_IN, file, mode).unwrap();
    Session::new(game.state).with_autosaver(Autosaver::for_campaign(game.lineage))
}

fn change_clock(directory: &TestDirectory, file: &str, years: i8) {
    let offset = Duration::from_hours(24 * 365 * u64::from(years.unsigned_abs()));
    let time = if years < 0 { SystemTime::now() - offset } else { SystemTime::now() + offset };
    directory.edit_json(file, |save| {
        save["saved_at"] = jiff::Timestamp::try_from(time).unwrap().to_string().into();
        save.as_object_mut().unwrap().remove("checksum");
    });
    std::fs::File::options().write(true).open(directory.join(file)).unwrap().set_modified(time).unwrap();
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 48, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn every_saved_line_of_play_can_be_loaded_from_the_menu(
        actions in proptest::collection::vec((0..2usize, any_action()), 20..50),
    ) {
        let (content, directory) = (&*BUILT_IN, TestDirectory::new());
        let (storage, mut copies, mut saved) = (directory.open_storage(), [None, None], BTreeSet::<Progress>::new());
        let list_files = || storage.list_heroes().into_iter().flat_map(|hero| hero.files).collect::<Vec<_>>();
        let pick_file = |index: usize| {
            let files = list_files();
            index.checked_rem(files.len()).map(|index| files[index].clone())
        };
        // Whether each copy has earned something since it was last saved.
        let mut has_earned = [false; 2];
        for (token, (copy, action)) in actions.into_iter().enumerate() {
            let next_session = match action {
                // Every new hero has the same class and seed.
                Action::NewGame => Some(Session::new(new_game(content, "stalker", 1)).with_autosaver(Autosaver::for_campaign(Lineage::for_new_hero()))),
                Action::Load(index) => pick_file(index).map(|file| load_session(&storage, &file, LoadMode::InTown)),
                Action::Continue => match storage.find_continue_target() {
                    Some(ContinueTarget::Save(file)) => Some(load_session(&storage, &file, LoadMode::Resume)),
                    _ => None,
                },
                Action::ChangeClock(index, years) => {
                    pick_file(index).inspect(|file| change_clock(&directory, file, years));
                    None
                }
                _ => None,
            };
            let is_leaving = next_session.is_some() || matches!(action, Action::Quit);
            let mut is_saved = is_leaving;
            if let Some::<&mut Session>(session) = copies[copy].as_mut() {
                match action {
                    _ if is_leaving => session.save_and_wait(content, &storage).unwrap(),
                    Action::Play(frame_count) => {
                        session.edit_state().story.choices.insert(token.to_string());
                        (0..frame_count).for_each(|_| _ = session.advance(content, 0.1, &mut IdleInput));
                        has_earned[copy] = true;
                    }
                    Action::Idle => _ = session.advance(content, 0.1, &mut IdleInput),
                    Action::WaitForAutosave => is_saved = session.update_saving(content, &storage, 60.0).iter().all(is_success),
                    Action::SaveToNewSlot | Action::QuickSave | Action::Overwrite(_) => {
                        let target = match action {
                            Action::QuickSave => SlotTarget::Quick,
                            Action::Overwrite(index) => SlotTarget::Existing(format!("save_{}.json", index % 3 + 1)),
                            _ => SlotTarget::New,
                        };
                        session.save_to_slot(content, &storage, target);
                        is_saved = true;
                    }
                    _ => {}
                }
                session.wait_for_writes();
                if is_saved && std::mem::take(&mut has_earned[copy]) {
                    saved.insert(get_progress(session));
                    let Some(ContinueTarget::Save(file)) = storage.find_continue_target() else { panic!("there is nothing to continue") };
                    prop_assert_eq!(get_progress(&load_session(&storage, &file, LoadMode::Resume)), get_progress(session));
                }
            }
            if is_leaving || matches!(action, Action::Kill) {
                (copies[copy], has_earned[copy]) = (next_session, false);
                if let Some(session) = &mut copies[copy] {
                    session.activate(content, &storage).unwrap();
                    session.wait_for_writes();
                }
            }
        }
        let loadable: Vec<_> = list_files().iter().map(|file| get_progress(&load_session(&storage, file, LoadMode::InTown))).collect();
        for (hero_id, tokens) in &saved {
            prop_assert!(loadable.iter().any(|(other_id, other)| other_id == hero_id && other.is_superset(tokens)), "lost {tokens:?}");
        }
    }
}

fn is_success(event: &tithefall::session::SaveEvent) -> bool {
    matches!(event, tithefall::session::SaveEvent::SlotSaved(_))
}
