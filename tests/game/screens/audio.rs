//! Audio tests that measure the mixer's output: levels, panning, clipping and clicks.

use super::TestClient;
use crate::rules::arena::get_builtin_content;
use crate::support::HOST;
use glam::Vec2;
use std::collections::BTreeSet;
use tithefall::audio::{Audio, Frame, Mixer, MixerCommand, SAMPLE_RATE, Sequencer, Track};
use tithefall::content::{self, LoadOptions, MusicCategory};
use tithefall::scenes::Game;
use tithefall::sim::{AiState, Event, Faction, GameState, spawn_enemy};
use tithefall::ui::InputEvent;

const FRAMES_PER_TICK: usize = SAMPLE_RATE as usize / 60;

fn render_frames(mixer: &mut Mixer, seconds: f32) -> Vec<Frame> {
    let mut frames = vec![[0.0; 2]; (seconds * SAMPLE_RATE as f32) as usize];
    mixer.fill_buffer(&mut frames);
    frames
}

fn compute_peak(frames: &[Frame]) -> f32 {
    assert!(frames.as_flattened().iter().all(|sample| sample.is_finite()));
    frames.as_flattened().iter().fold(0.0, |peak, sample| sample.abs().max(peak))
}

fn compute_rms(frames: &[Frame], channel: usize) -> f32 {
    (frames.iter().map(|frame| frame[channel].powi(2)).sum::<f32>() / frames.len() as f32).sqrt()
}

/// The largest difference between consecutive samples.
fn compute_max_slope(frames: &[Frame]) -> f32 {
    frames.windows(2).map(|pair| (pair[1][0] - pair[0][0]).abs()).fold(0.0, f32::max)
}

impl TestClient {
    fn record_audio(&mut self, mixer: &mut Mixer, seconds: f32) -> Vec<Frame> {
        let mut frames = vec![[0.0; 2]; (seconds * 60.0) as usize * FRAMES_PER_TICK];
        for tick in frames.chunks_mut(FRAMES_PER_TICK) {
            self.app.update(1.0 / 60.0);
            mixer.fill_buffer(tick);
        }
        frames
    }
}

#[test]
fn every_sound_effect_is_audible_fades_in_and_ends() {
    for name in get_builtin_content().sounds.names().iter().filter(|name| !name.starts_with("band.")) {
        let mut audio = Audio::new(1);
        let mut mixer = audio.connect(false);
        audio.play_sound(get_builtin_content(), name);
        let mut frames = render_frames(&mut mixer, 0.1);
        while mixer.is_playing() {
            frames.extend(render_frames(&mut mixer, 0.1));
            assert!(frames.len() < 7 * SAMPLE_RATE as usize, "{name} does not end");
        }
        let first = frames.iter().find(|frame| frame[0].abs() > 1e-6).unwrap();
        assert!(
            (0.01..0.88).contains(&compute_peak(&frames)) && first[0].abs() < 0.02,
            "{name}: {}",
            compute_peak(&frames)
        );
    }
}

#[test]
fn every_sound_name_in_source_is_defined() {
    let prefixes: BTreeSet<_> =
        get_builtin_content().sounds.names().iter().filter_map(|name| Some(name.split_once('.')?.0)).collect();
    let source = std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/src/audio/events.rs")).unwrap();
    let is_name = |text: &&str| {
        text.split_once('.').is_some_and(|(prefix, _)| prefixes.contains(prefix)) && !text.ends_with(['}', '.'])
    };
    let names: Vec<_> = source.split('"').filter(is_name).collect();
    assert!(names.len() > 50);
    names.iter().for_each(|name| assert!(get_builtin_content().sounds.find_id(name).is_some(), "{name}"));
}

#[test]
fn every_music_context_has_two_songs_of_two_minutes_at_equal_loudness() {
    let content = get_builtin_content();
    assert!(content.songs.len() >= 8);
    for (name, occasion) in MusicCategory::BY_NAME {
        assert!(content.songs.values().filter(|song| song.categories.contains(&occasion)).count() >= 2, "{name}");
    }
    for (id, song) in content.songs.iter() {
        let (mut mixer, link) = Mixer::new(false);
        let score = Sequencer::new(content, song).with_start_second(song.duration_seconds() as u32 * 3 / 4);
        assert!(link.commands.send(MixerCommand::PlayMusic(0, Some(Box::new(Track::Sequenced(score))))).is_ok());
        let frames = render_frames(&mut mixer, 4.0);
        let is_in_range = (0.035..0.1).contains(&compute_rms(&frames, 0)) && compute_peak(&frames) < 0.88;
        assert!(
            song.duration_seconds() >= 120.0 && is_in_range,
            "{}: {}",
            content.songs.get_name(id),
            compute_rms(&frames, 0)
        );
    }
}

#[test]
fn music_matches_scene_and_never_repeats_previous_song() {
    let (content, mut audio) = (get_builtin_content(), Audio::new(3));
    let (_mixer, mut played) = (audio.connect(false), Vec::new());
    let mut state = GameState::new(content, content.classes.ids().next().unwrap(), 1);
    let mut draw = |state: Option<&GameState>, occasion| {
        audio.update(content, state, 60.0);
        played.push(audio.get_current_track().unwrap());
        assert!(
            content.songs.get_by_name(played.last().unwrap()).unwrap().categories.contains(&occasion),
            "{played:?} {occasion:?}"
        );
    };
    draw(None, MusicCategory::Title);
    draw(Some(&state), MusicCategory::Town);
    state.travel_to(content, content.levels.find_id("bailiff_court").unwrap(), 1);
    for _ in 0..20 {
        state.world.seed += 1;
        draw(Some(&state), MusicCategory::Dungeon);
    }
    state.world.actors.iter_mut().for_each(|actor| actor.ai = AiState::Awake);
    draw(Some(&state), MusicCategory::Boss);
    assert!(played.windows(2).all(|pair| pair[0] != pair[1]) && BTreeSet::from_iter(&played).len() >= 6, "{played:?}");
}

#[test]
fn every_enemy_and_skill_sound_is_panned_to_its_position() {
    let content = get_builtin_content();
    let state = GameState::new(content, content.classes.ids().next().unwrap(), 1);
    let (position, faction) = (state.world.actors[HOST].position + Vec2::X * 7.0, Faction::Enemy);
    let deaths = content.creatures.iter().filter(|(_, creature)| !creature.is_boss());
    let deaths = deaths.map(|(creature, _)| Event::Died {
        creature,
        position,
        facing: Vec2::Y,
        faction,
        elite: false,
        experience: 0,
    });
    for event in deaths.chain(content.skills.ids().map(|skill| Event::Cast { skill, position, by_hero: false })) {
        let mut audio = Audio::new(1);
        let mut mixer = audio.connect(false);
        audio.handle_events(content, &state, HOST, &[event]);
        let frames = render_frames(&mut mixer, 0.05);
        assert!(compute_rms(&frames, 1) > 1e-4 && compute_rms(&frames, 1) > compute_rms(&frames, 0) * 1.5, "{event:?}");
    }
}

/// Noise would mask a click, so this plays a low sine tone, whose maximum slope is known.
#[test]
fn stealing_voices_limiting_and_crossfading_make_no_click() {
    let directory = tempfile::tempdir().unwrap();
    std::fs::create_dir(directory.path().join("data")).unwrap();
    let song = r#"{"form": "a", "sections": {"a": {"parts": "p"}}, "parts": {"p": {"sound": "hum", "notes": "x", "gain": 0.2}}}"#;
    let sound = r#"{"hum": {"gap": 0, "limit": 4, "room": 0, "tones": [{"hz": 80, "attack": 5, "decay": 2000}]}}"#;
    std::fs::write(directory.path().join("data/sounds.json"), sound).unwrap();
    std::fs::write(directory.path().join("data/songs.json"), format!(r#"{{"hums": {song}}}"#)).unwrap();
    let content = content::load_content(&LoadOptions { mods: vec![directory.path().into()], ..Default::default() })
        .unwrap()
        .content;
    let (mut audio, mut frames) = (Audio::new(1), Vec::new());
    let mut mixer = audio.connect(false);
    for _ in 0..120 {
        (0..3).for_each(|_| audio.play_sound(&content, "hum"));
        frames.extend(render_frames(&mut mixer, 1.0 / 60.0));
    }
    assert!(
        (0.85..0.9).contains(&compute_peak(&frames)) && compute_max_slope(&frames) < 0.04,
        "{} {}",
        compute_peak(&frames),
        compute_max_slope(&frames)
    );

    let ((mut mixer, link), mut frames) = (Mixer::new(false), Vec::new());
    for index in 0..8 {
        let score = Sequencer::new(&content, content.songs.get_by_name("hums").unwrap());
        assert!(link.commands.send(MixerCommand::PlayMusic(index, Some(Box::new(Track::Sequenced(score))))).is_ok());
        frames.extend(render_frames(&mut mixer, 0.31));
    }
    assert!(compute_peak(&frames) > 0.1 && compute_max_slope(&frames) < 0.02, "{}", compute_max_slope(&frames));
}

/// Renders 3 s of a fight with 2000 enemies. A boss spawns after 1 s, so that the music crossfades.
fn render_horde_fight(sounds: Option<content::Content>) -> Vec<Frame> {
    let mut client = TestClient::in_town("Technomancer");
    let game = &mut client.app.game;
    if let Some(content) = sounds {
        game.content = content;
    }
    game.session.edit_state().travel_to(&game.content, game.content.levels.find_id("write_off").unwrap(), 1);
    game.session.edit_state().players[HOST].hero.enhancements.life = 60_000;
    game.session.edit_state().recompute_player_stats(&game.content, HOST);
    let kinds = ["debtor_husk", "tithing_acolyte", "debt_mite", "repo_hound"]
        .map(|name| game.content.creatures.find_id(name).unwrap());
    for index in 0..2000 {
        let position =
            game.state().world.entrance + Vec2::from_angle(index as f32 * 2.4) * (index as f32).sqrt() * 0.35;
        let position = game.state().world.map.find_nearest_walkable(position);
        spawn_enemy(&mut game.session.edit_state().world, &game.content, kinds[index % 4], &[], position);
    }
    let mut mixer = game.audio.connect(false);
    client.move_pointer(Vec2::new(700.0, 360.0));
    ["Mouse2", "1"].iter().for_each(|key| client.app.handle_input(&InputEvent::Down(key.to_string())));
    let (mut frames, mut songs) = (Vec::new(), BTreeSet::new());
    for tick in 0..180 {
        let Game { content, session, audio, .. } = &mut client.app.game;
        let state = session.edit_state();
        state.world.actors[HOST].life = state.world.actors[HOST].max_life;
        if tick == 60 {
            let entrance = state.world.entrance;
            let boss =
                spawn_enemy(&mut state.world, content, content.creatures.find_id("bailiff").unwrap(), &[], entrance);
            state.world.actors[boss].ai = AiState::Awake;
        }
        songs.extend(audio.get_current_track());
        frames.extend(client.record_audio(&mut mixer, 1.0 / 59.0));
    }
    let state = client.app.game.state();
    assert!(state.players[HOST].death.is_none() && state.world.iter_enemies().count() > 1500);
    assert_eq!(songs.len(), 2, "{songs:?}: {}", client.get_screen_text());
    frames
}

#[test]
fn a_fight_with_two_thousand_enemies_is_loud_and_does_not_clip() {
    let frames = render_horde_fight(None);
    let offset = frames.iter().map(|frame| frame[0]).sum::<f32>() / frames.len() as f32;
    assert!(
        compute_peak(&frames) < 0.9 && compute_rms(&frames, 0) > 0.03 && offset.abs() < 0.002,
        "{} {offset}",
        compute_rms(&frames, 0)
    );
}

/// The largest discontinuity: how far one sample-to-sample difference lies outside the range of its two neighbors. It
/// is 0 for a smooth wave, and for the corner where an envelope ramp begins or ends.
fn compute_max_discontinuity(frames: &[Frame]) -> f32 {
    let jump = |window: &[Frame], channel: usize| {
        let [before, step, after] = [0, 1, 2].map(|index| window[index + 1][channel] - window[index][channel]);
        (step - step.clamp(before.min(after), before.max(after))).abs()
    };
    frames.windows(4).map(|window| jump(window, 0).max(jump(window, 1))).fold(0.0, f32::max)
}

/// Noise and sawtooth waves have discontinuities of their own, so every tone becomes a low sine with the same timing,
/// envelope and limits. Any remaining discontinuity comes from a voice starting, being stolen or ending, the limiter or
/// a crossfade.
#[test]
fn a_fight_with_two_thousand_enemies_does_not_click() {
    /// -60 dBFS.
    const CLICK_THRESHOLD: f32 = 0.001;
    let files = content::import::built_in_files().filter(|(path, _)| path.starts_with("data/sounds"));
    let mut recipes = serde_json::Map::new();
    files.for_each(|(_, bytes)| recipes.append(content::import::parse_json(bytes).unwrap().as_object_mut().unwrap()));
    let tones = recipes.values_mut().filter_map(|recipe| recipe.get_mut("tones")?.as_array_mut()).flatten();
    for (tone, index) in tones.zip(0..) {
        let kept = ["gain", "pan", "delay", "attack", "decay", "sustain", "release", "tremolo"];
        tone.as_object_mut().unwrap().retain(|key, _| kept.contains(&key.as_str()));
        tone["hz"] = (70 + index % 50).into();
    }
    let mut frames = render_horde_fight(Some(crate::rules::arena::load_with_mod(&[("sounds", recipes.into())])));
    println!("peak {}, largest jump {}", compute_peak(&frames), compute_max_discontinuity(&frames));
    assert!(
        (0.85..0.9).contains(&compute_peak(&frames)),
        "the peak must be in 0.85..0.9, so that the limiter is active"
    );
    assert!(compute_max_discontinuity(&frames) < CLICK_THRESHOLD);

    // Check the detector: one quiet voice that is cut off at its peak must exceed the threshold.
    let hum = |age: usize| 0.004 * (age as f32 * 0.01).cos();
    frames[..SAMPLE_RATE as usize].iter_mut().rev().enumerate().for_each(|(age, frame)| frame[1] += hum(age));
    assert!(compute_max_discontinuity(&frames) > CLICK_THRESHOLD);
}

#[test]
fn menu_sounds_play_and_each_volume_mutes_its_own_bus() {
    let loudness = |change: fn(&mut tithefall::storage::Settings), key: &str| {
        let mut client = TestClient::new();
        client.app.game.change_settings(change);
        let mut mixer = client.app.game.audio.connect(false);
        client.record_audio(&mut mixer, 0.5);
        client.press_control(key);
        compute_peak(&client.record_audio(&mut mixer, 0.2))
    };
    assert!(loudness(|settings| settings.music_volume = 0, "Down") > 0.01);
    assert!(loudness(|settings| settings.music_volume = 0, "F7") < 0.002);
    assert!(loudness(|settings| settings.effects_volume = 0, "F7") > 0.01);
    assert!(loudness(|settings| settings.master_volume = 0, "Down") < 0.002);
}
