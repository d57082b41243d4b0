//! Save durability: process kills, I/O failures and corruption never lose the last valid save.

use super::{BUILT_IN, TestDirectory, assert_error_contains, get_fixture_path, new_game};
use crate::support::HOST;
use crate::support::StorageExt;
use serde_json::Value;
use std::fs;
use std::path::PathBuf;
use std::{cell::Cell, io};
use tithefall::sim::GameState;
use tithefall::storage::{Storage, WriteStep, is_altered};

const FILE: &str = "save_1.json";
const BACKUP: &str = "save_1.json.bak";

fn new_game_with_scrap(scrap: u64) -> GameState {
    let mut state = new_game(&BUILT_IN, "stalker", 1);
    state.players[HOST].hero.scrap = scrap;
    state
}

/// Creates a save slot with 2 scrap, whose backup has 1.
fn create_save_with_backup() -> TestDirectory {
    let directory = TestDirectory::new();
    [1, 2].into_iter().for_each(|scrap| {
        directory.open_storage().overwrite_save(&BUILT_IN, &new_game_with_scrap(scrap), FILE).unwrap()
    });
    directory
}

fn read_scrap(directory: &TestDirectory, file: &str) -> u64 {
    assert!(!is_altered(&directory.join(file)), "{file}");
    directory.read_json(file)["scrap"].as_u64().unwrap()
}

thread_local! {
    static STEPS_LEFT: Cell<usize> = const { Cell::new(0) };
    static HAS_LINKS: Cell<bool> = const { Cell::new(true) };
    static FAILED_AT: Cell<Option<WriteStep>> = const { Cell::new(None) };
    static DIRECTORY_TO_CORRUPT: Cell<PathBuf> = Cell::default();
}

fn reject_hard_links(step: WriteStep) -> io::Result<()> {
    if step == WriteStep::Link { Err(io::ErrorKind::PermissionDenied.into()) } else { Ok(()) }
}

fn inject_one_failure(step: WriteStep) -> io::Result<()> {
    if step == WriteStep::Link {
        return if HAS_LINKS.get() { Ok(()) } else { reject_hard_links(step) };
    } else if STEPS_LEFT.replace(STEPS_LEFT.get().wrapping_sub(1)) > 0 {
        return Ok(());
    }
    FAILED_AT.set(Some(step));
    Err(io::ErrorKind::StorageFull.into())
}

#[test]
fn failure_at_any_write_step_is_reported_and_leaves_old_save_intact() {
    type SaveAction = fn(&Storage) -> anyhow::Result<()>;
    let overwrite: SaveAction = |storage| storage.overwrite_save(&BUILT_IN, &new_game_with_scrap(3), FILE);
    let add: SaveAction = |storage| storage.save_new(&BUILT_IN, &new_game_with_scrap(3)).map(drop);
    let mut failed_steps = Vec::new();
    for (action, is_corrupted, has_links, step_count) in [
        (overwrite, false, true, 12),
        (overwrite, true, true, 13),
        (overwrite, true, false, 15),
        (add, false, true, 7),
        (add, false, false, 9),
    ] {
        for step in 0..=step_count {
            let directory = create_save_with_backup();
            if is_corrupted {
                directory.write_file(FILE, "{\"level\": 9");
            }
            let before = directory.read_file(FILE);
            STEPS_LEFT.set(step);
            HAS_LINKS.set(has_links);
            let result = action(&directory.open_storage().with_write_hook(inject_one_failure));
            let Some(failed) = FAILED_AT.take() else {
                assert!(result.is_ok() && step == step_count, "there are {step} steps");
                break;
            };
            failed_steps.push(failed);
            assert_error_contains(result, &["cannot write", "save_", "no storage space"]);
            assert!([1, 2].contains(&read_scrap(&directory, BACKUP)));
            let mut names = directory.list_file_names("");
            if step + 1 == step_count {
                // The rename precedes the final sync, so both the new and the old save must be intact.
                let new = names.pop_if(|name| name == "save_2.json").unwrap_or(FILE.into());
                assert_eq!((failed, read_scrap(&directory, &new)), (WriteStep::SyncDirectory, 3));
                assert!(names.iter().any(|name| directory.read_file(name) == before));
            } else {
                assert_eq!(directory.read_file(FILE), before, "{failed:?}");
            }
            assert!(names.iter().all(|name| name.starts_with(FILE)), "{names:?}");
        }
    }
    assert!(
        [
            WriteStep::Create,
            WriteStep::Write,
            WriteStep::Sync,
            WriteStep::ReadBack,
            WriteStep::Rename,
            WriteStep::SyncDirectory,
            WriteStep::Reserve
        ]
        .iter()
        .all(|step| failed_steps.contains(step))
    );
}

#[test]
fn concurrent_saves_use_distinct_slots_without_hard_links() {
    let directory = TestDirectory::new();
    let save = |scrap| {
        directory
            .open_storage()
            .with_write_hook(reject_hard_links)
            .save_new(&BUILT_IN, &new_game_with_scrap(scrap))
            .unwrap()
    };
    std::thread::scope(|scope| (0..8).for_each(|scrap| _ = scope.spawn(move || save(scrap))));
    let mut saved: Vec<_> = directory.list_file_names("").iter().map(|file| read_scrap(&directory, file)).collect();
    saved.sort();
    assert_eq!(saved, [0, 1, 2, 3, 4, 5, 6, 7]);
}

#[test]
fn saving_succeeds_if_directory_sync_is_unsupported() {
    let fail_directory_sync =
        |step| if step == WriteStep::SyncDirectory { Err(io::ErrorKind::InvalidInput.into()) } else { Ok(()) };
    let directory = create_save_with_backup();
    let storage = directory.open_storage().with_write_hook(fail_directory_sync);
    storage.overwrite_save(&BUILT_IN, &new_game_with_scrap(3), FILE).unwrap();
    let added = storage.save_new(&BUILT_IN, &new_game_with_scrap(4)).unwrap();
    assert_eq!([BACKUP, FILE, &added].map(|file| read_scrap(&directory, file)), [2, 3, 4]);
}

#[test]
fn failed_read_back_verification_replaces_no_file() {
    fn corrupt_temp_file(step: WriteStep) -> io::Result<()> {
        if step == WriteStep::ReadBack {
            let files = fs::read_dir(DIRECTORY_TO_CORRUPT.take())?.flatten();
            let mut hidden = files.filter(|file| file.file_name().to_string_lossy().starts_with('.'));
            fs::write(hidden.next().unwrap().path(), [0; 512])?;
        }
        Ok(())
    }
    let directory = create_save_with_backup();
    DIRECTORY_TO_CORRUPT.set(directory.root().to_owned());
    let result = directory.open_storage().with_write_hook(corrupt_temp_file).overwrite_save(
        &BUILT_IN,
        &new_game_with_scrap(3),
        FILE,
    );
    assert_error_contains(result, &[FILE, "read-back verification failed"]);
    assert_eq!([FILE, BACKUP].map(|file| read_scrap(&directory, file)), [2, 1]);
}

#[test]
fn truncated_save_offers_its_backup() {
    let directory = create_save_with_backup();
    let (storage, text) = (directory.open_storage(), directory.read_file(FILE));
    for length in 0..text.trim_end().len() {
        directory.write_file(FILE, &text.as_bytes()[..length]);
        let slot = storage.inspect_save(&BUILT_IN, FILE).unwrap();
        assert!(slot.summary.is_err() && slot.backup.is_some(), "{length}: {slot:?}");
    }
    assert_eq!(storage.load_slot(&BUILT_IN, BACKUP).unwrap().players[HOST].hero.scrap, 1);
}

#[test]
fn corrupted_or_edited_save_never_becomes_the_backup() {
    for corrupt in [|text: String| text[..99].to_owned(), |text: String| text.replace("\"scrap\": 2", "\"scrap\": 7")] {
        let directory = create_save_with_backup();
        let corrupted = corrupt(directory.read_file(FILE));
        directory.write_file(FILE, &corrupted);
        directory.open_storage().overwrite_save(&BUILT_IN, &new_game_with_scrap(3), FILE).unwrap();
        assert_eq!([FILE, BACKUP].map(|file| read_scrap(&directory, file)), [3, 1]);
        assert_eq!(directory.read_file("save_1.json.kept-1"), corrupted);
        directory.open_storage().delete_slot(FILE).unwrap();
        assert_eq!(directory.list_file_names(""), ["save_1.json.kept-1"]);
    }
}

/// Calls `modify` on each leaf of `value`, with its JSON pointer.
fn for_each_leaf(value: &mut Value, path: &str, modify: &mut dyn FnMut(&str, &mut Value)) {
    match value {
        Value::Object(keys) => {
            keys.iter_mut().for_each(|(key, child)| for_each_leaf(child, &format!("{path}/{key}"), modify))
        }
        Value::Array(items) => items
            .iter_mut()
            .zip(0..)
            .for_each(|(child, index)| for_each_leaf(child, &format!("{path}/{index}"), modify)),
        leaf => modify(path, leaf),
    }
}

#[test]
fn checksum_detects_value_changes_and_ignores_formatting() {
    let directory = TestDirectory::with_file(FILE, fs::read(get_fixture_path("save_v1_checksum.json")).unwrap());
    let valid = directory.read_json(FILE);
    assert!(
        valid["checksum"].is_string()
            && !directory.open_storage().list_slots(&BUILT_IN).remove(0).summary.unwrap().is_altered
    );
    assert!(!is_altered(&get_fixture_path("save_v1.json")) && !is_altered(&get_fixture_path("save_classic.json")));

    let mut paths = Vec::new();
    for_each_leaf(&mut valid.clone(), "", &mut |path, _| paths.push(path.to_owned()));
    assert!(paths.len() > 100);
    for path in paths {
        let mut edited = valid.clone();
        let value = edited.pointer_mut(&path).unwrap();
        *value = value.as_f64().map_or_else(|| format!("{value}x").into(), |number| (number + 1.0).into());
        assert!(is_altered(&directory.write_file(FILE, edited.to_string())), "{path}");
    }

    let rewrite_numbers = |convert: fn(&Value) -> Value| {
        let mut save = valid.clone();
        for_each_leaf(&mut save, "", &mut |_, value| {
            *value = if value.is_number() { convert(value) } else { value.take() }
        });
        save.sort_all_objects();
        save.to_string()
    };
    let commented =
        format!("{valid:#}").replacen('{', "{ // mine\n\"_note\": \"before the boss\",", 1).replace('\n', "\r\n");
    let utf16: Vec<u8> = format!("\u{feff}{commented}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let (quoted, floats) =
        (rewrite_numbers(|number| format!(" {number}").into()), rewrite_numbers(|number| number.as_f64().into()));
    let timestamp: jiff::Timestamp = valid["saved_at"].as_str().unwrap().parse().unwrap();
    let local = format!("{:.7}", timestamp.display_with_offset(jiff::tz::offset(-5)));
    let with_local_time = valid.to_string().replace(valid["saved_at"].as_str().unwrap(), &local);
    for bytes in [with_local_time.into_bytes(), quoted.into_bytes(), floats.into_bytes(), utf16] {
        directory.write_file(FILE, bytes);
        assert!(!directory.open_storage().list_slots(&BUILT_IN).remove(0).summary.unwrap().is_altered);
    }
}

#[cfg(unix)]
mod kills {
    use super::{BACKUP, FILE, create_save_with_backup, new_game_with_scrap, read_scrap};
    use crate::files::BUILT_IN;
    use crate::fuzzer::Fuzzer;
    use crate::support::HOST;
    use crate::support::StorageExt;
    use tithefall::sim::GameState;
    use tithefall::storage::Storage;

    use std::io::{PipeWriter, Read, Write};

    use std::{fs, io};
    use std::{process::Command, sync::OnceLock, time::Duration};

    const STEP: u8 = 0;
    const SAVED: u8 = 1;
    static PROGRESS: OnceLock<PipeWriter> = OnceLock::new();

    unsafe extern "C" {
        fn fork() -> i32;
        safe fn kill(pid: i32, signal: i32) -> i32;
        fn waitpid(pid: i32, status: *mut i32, options: i32) -> i32;
        safe fn _exit(status: i32) -> !;
    }

    fn report_progress(message: u8) -> io::Result<()> {
        PROGRESS.get().unwrap().write_all(&[message])
    }

    /// Loops forever: increments scrap, overwrites `FILE`, and then saves to a new slot.
    fn save_in_loop(storage: Storage, state: &mut GameState) -> anyhow::Result<()> {
        let storage = storage.with_write_hook(|_| report_progress(STEP));
        loop {
            state.players[HOST].hero.scrap += 1;
            storage.overwrite_save(&BUILT_IN, state, FILE)?;
            report_progress(SAVED)?;
            storage.save_new(&BUILT_IN, state)?;
        }
    }

    #[test]
    fn sigkill_during_saving_loses_no_data() {
        // Forking avoids loading the content 1000 times, but is safe only in a process that runs no other test.
        if std::env::var_os("KILL_TEST_IS_ALONE").is_none() {
            let mut subprocess = Command::new(std::env::current_exe().unwrap());
            let output = subprocess.arg("sigkill_during_saving").env("KILL_TEST_IS_ALONE", "1").output().unwrap();
            let stdout = String::from_utf8_lossy(&output.stdout);
            return assert!(output.status.success() && stdout.contains("1 passed"), "{stdout}");
        }
        let (directory, mut state, mut fuzzer) = (create_save_with_backup(), new_game_with_scrap(2), Fuzzer::new(1));
        let (mut interrupted, mut added) = (0, 0);
        for _ in 0..1000 {
            let (mut progress, writer) = io::pipe().unwrap();
            // SAFETY: the only other thread is the test runner, which is waiting and holds no lock.
            let child = unsafe { fork() };
            assert!(child >= 0);
            if child == 0 {
                PROGRESS.get_or_init(|| writer);
                _exit(save_in_loop(directory.open_storage(), &mut state).is_err().into());
            }
            drop(writer);
            let mut messages = vec![0; 1 + fuzzer.random_index(21)];
            let read_result = progress.read_exact(&mut messages);
            std::thread::sleep(Duration::from_micros(fuzzer.random_index(200) as u64));
            let mut status = 0;
            // SAFETY: `status` outlives the call.
            assert_eq!((kill(child, 9), unsafe { waitpid(child, &mut status, 0) }, status), (0, child, 9));
            read_result.and_then(|()| progress.read_to_end(&mut messages)).unwrap();

            let finished =
                state.players[HOST].hero.scrap + messages.iter().filter(|&&messages| messages == SAVED).count() as u64;
            state.players[HOST].hero.scrap = read_scrap(&directory, FILE);
            assert!((finished..=finished + 1).contains(&state.players[HOST].hero.scrap));
            assert!(
                (state.players[HOST].hero.scrap - 1..=state.players[HOST].hero.scrap)
                    .contains(&read_scrap(&directory, BACKUP))
            );
            for slot in directory.open_storage().list_slots(&BUILT_IN) {
                assert!(slot.summary.as_ref().is_ok_and(|summary| !summary.is_altered), "{slot:?}");
            }
            for name in directory.list_file_names("").iter().filter(|name| !name.starts_with(FILE)) {
                *if name.starts_with('.') { &mut interrupted } else { &mut added } += 1;
                fs::remove_file(directory.join(name)).unwrap();
            }
        }
        assert!(interrupted > 0 && added > 0, "{interrupted} writes were interrupted, and {added} slots added");
        println!("{interrupted} writes were interrupted, and {added} slots added");
    }
}
