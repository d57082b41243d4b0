//! Golden files: committed replays and the list of public keys. A change of behaviour or of a key shows in their diff.
//! `UPDATE_GOLDEN=1 scripts/test golden` regenerates them.

use crate::rules::arena::get_builtin_content;
use crate::support::HOST;
use crate::support::RunnerExt;
use serde_json::Value;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::{env, fs};
use tithefall::autopilot::{Autopilot, AutopilotRunner, Goal};
use tithefall::content::{PartyRole, TICKS_PER_SECOND, export_content};
use tithefall::sim::{GameState, Step};
use xxhash_rust::xxh3::xxh3_64;

fn get_path(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/golden").join(name)
}

fn is_updating() -> bool {
    env::var_os("UPDATE_GOLDEN").is_some()
}

#[track_caller]
fn assert_matches_golden(name: &str, lines: impl IntoIterator<Item = String>) {
    let actual: String = lines.into_iter().map(|line| line + "\n").collect();
    if is_updating() {
        fs::write(get_path(name), &actual).unwrap();
    }
    let expected = fs::read_to_string(get_path(name)).unwrap();
    let difference = actual.lines().zip(expected.lines()).find(|(actual, expected)| actual != expected);
    assert!(actual == expected, "{name} differs (set UPDATE_GOLDEN=1 if intended): {difference:#?}");
}

/// Observable values only, so that the line does not depend on the layout of the state.
fn format_trace_line(state: &GameState) -> String {
    let (world, hero) = (&state.world, &state.players[HOST].hero);
    let actors = world.actors.iter().flat_map(|actor| [actor.position.x, actor.position.y, actor.life]);
    format!(
        "tick {} {} position {:.2} life {:.1} mana {:.1} level {} experience {} scrap {} kills {} actors {} {:08x}",
        state.play_stats.ticks,
        get_builtin_content().levels.get_name(world.level_id),
        world.actors[HOST].position,
        state.get_vitals(HOST).current_life,
        state.get_vitals(HOST).current_mana,
        hero.level,
        hero.experience,
        hero.scrap,
        state.play_stats.kills,
        world.actors.len(),
        xxh3_64(&actors.flat_map(f32::to_le_bytes).collect::<Vec<_>>()) as u32,
    )
}

/// Replays `NAME.steps.zst` from `state` and compares the result with `NAME.trace`. `play_step` regenerates the steps.
#[track_caller]
fn assert_replay_matches(name: &str, mut state: GameState, mut play_step: impl FnMut(&mut GameState) -> Option<Step>) {
    const TRACE_INTERVAL: usize = 5 * TICKS_PER_SECOND as usize;
    let steps_path = get_path(&format!("{name}.steps.zst"));
    if is_updating() {
        let mut recorded_state = state.clone();
        let steps: Vec<_> = std::iter::from_fn(|| play_step(&mut recorded_state)).collect();
        fs::write(&steps_path, zstd::encode_all(&*postcard::to_vec(&steps).unwrap(), 19).unwrap()).unwrap();
    }
    let steps: Vec<Step> = postcard::from_bytes(&zstd::decode_all(&*fs::read(steps_path).unwrap()).unwrap()).unwrap();
    let trace = steps.chunks(TRACE_INTERVAL).map(|chunk| {
        for step in chunk {
            state.apply_step(get_builtin_content(), step);
        }
        format_trace_line(&state)
    });
    assert_matches_golden(&format!("{name}.trace"), trace);
}

#[track_caller]
fn assert_goal_replay_matches(goal: &str, state: GameState) {
    let mut run =
        AutopilotRunner::new(get_builtin_content(), &state, Goal::from_name(get_builtin_content(), goal).unwrap());
    assert_replay_matches(goal, state, |state| {
        run.get_outcome().is_none().then(|| run.step(get_builtin_content(), state).0)
    });
}

#[test]
fn quest_replay_matches_its_trace() {
    let class = get_builtin_content().classes.find_id("stalker").unwrap();
    assert_goal_replay_matches("quest_001", GameState::new(get_builtin_content(), class, 1));
}

#[test]
fn two_floor_replay_matches_its_trace() {
    let class = get_builtin_content().classes.find_id("technomancer").unwrap();
    assert_goal_replay_matches("floor_2", GameState::start_run(get_builtin_content(), class, 1, &PartyRole::ALL));
}

#[test]
fn boss_replay_matches_its_trace() {
    let content = get_builtin_content();
    let mut state = GameState::new(content, content.classes.find_id("hordemonger").unwrap(), 1);
    state.award_experience(content, 12_000);
    state.travel_to(content, content.levels.find_id("strongroom").unwrap(), 1);
    let mut autopilot = Autopilot::new();
    assert_replay_matches("boss", state, |state| {
        let step = (state.play_stats.ticks < 120 * u64::from(TICKS_PER_SECOND))
            .then(|| autopilot.choose_step(content, state))?;
        state.apply_step(content, &step);
        Some(step)
    });
}

/// Adds every property name and enum value in `schema` to `keys`.
fn collect_schema_keys(schema: &Value, keys: &mut BTreeSet<String>) {
    if let Some(object) = schema.as_object() {
        keys.extend(schema["properties"].as_object().into_iter().flat_map(|properties| properties.keys().cloned()));
        let values = schema["enum"].as_array().into_iter().flatten().chain([&schema["const"]]);
        keys.extend(values.filter_map(Value::as_str).map(str::to_owned));
        object.values().for_each(|child| collect_schema_keys(child, keys));
    }
    schema.as_array().into_iter().flatten().for_each(|child| collect_schema_keys(child, keys));
}

/// The keys of saves, settings and records are held by their fixtures.
#[test]
fn data_file_keys_match_the_list() {
    let mut lines = Vec::new();
    for (path, bytes) in export_content(get_builtin_content()).unwrap() {
        if let Some(name) = path.strip_prefix("schemas/").and_then(|name| name.strip_suffix(".schema.json")) {
            let mut keys = BTreeSet::new();
            collect_schema_keys(&serde_json::from_slice(&bytes).unwrap(), &mut keys);
            lines.extend(keys.iter().map(|key| format!("{name} {key}")));
        }
    }
    assert_matches_golden("data_keys.txt", lines);
}

#[test]
fn translation_keys_match_the_list() {
    let keys: BTreeSet<_> = get_builtin_content().locales.english.iter().map(|(key, _)| key.clone()).collect();
    assert_matches_golden("translation_keys.txt", keys);
}
