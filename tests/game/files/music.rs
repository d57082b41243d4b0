//! Songs and music files in a mod.

use super::{TestDirectory, assert_reported, get_fixture_path};
use std::fs;
use tithefall::audio::{Audio, Frame, Mixer, MixerCommand, SAMPLE_RATE, Track};
use tithefall::content::LoadResult;

/// Encodes one second of a 440 Hz sine at half of full scale, the same signal as the fixtures.
fn encode_sine_wav(sample_rate: u32) -> Vec<u8> {
    let (mut bytes, sample_format) = (std::io::Cursor::new(Vec::new()), hound::SampleFormat::Int);
    let spec = hound::WavSpec { channels: 1, sample_rate, bits_per_sample: 16, sample_format };
    let mut writer = hound::WavWriter::new(&mut bytes, spec).unwrap();
    let wave = (0..sample_rate)
        .map(|index| (index as f32 * 440.0 / sample_rate as f32 * std::f32::consts::TAU).sin() * 16384.0);
    wave.for_each(|sample| writer.write_sample(sample as i16).unwrap());
    writer.finalize().unwrap();
    bytes.into_inner()
}

#[test]
fn ogg_mp3_and_wav_play_at_correct_pitch_and_finish() {
    let directory = TestDirectory::with_file("music/Песня.WAV", encode_sine_wav(8000));
    for name in ["tone.ogg", "tone.mp3"] {
        directory.write_file(&format!("music/{name}"), fs::read(get_fixture_path("music").join(name)).unwrap());
    }
    let files = directory.load_valid_mod().music;
    assert_eq!(files.len(), 3);
    for file in files {
        let ((mut mixer, link), mut frames) = (Mixer::new(false), vec![[0.0; 2]; SAMPLE_RATE as usize * 3 / 2]);
        assert!(link.commands.send(MixerCommand::PlayMusic(0, Some(Box::new(Track::from_file(file.clone()))))).is_ok());
        mixer.fill_buffer(&mut frames);
        let half_second = &frames[SAMPLE_RATE as usize / 4..SAMPLE_RATE as usize * 3 / 4];
        let cycle_count =
            half_second.windows(2).filter(|pair: &&[Frame]| pair[0][1] < 0.0 && pair[1][1] >= 0.0).count();
        assert!((219..=221).contains(&cycle_count) && !mixer.is_playing(), "{file:?}: {cycle_count}");
    }
}

#[test]
fn music_file_is_added_to_playlist_and_unreadable_file_is_reported_once() {
    let directory = TestDirectory::with_file(
        "data/songs.json",
        r#"{"all_debts_are_final": {"occasions": []}, "hold_music": {"occasions": []}}"#,
    );
    for (name, bytes) in [
        ("title/good.wav", encode_sine_wav(8000)),
        ("bad.ogg", b"OggS and no more".to_vec()),
        ("boss/own.wav", encode_sine_wav(8000)),
    ] {
        directory.write_file(&format!("music/{name}"), bytes);
    }
    let (content, mut audio) = (directory.load_valid_mod(), Audio::new(1));
    let (mut mixer, mut errors, mut played) = (audio.connect(false), Vec::new(), Vec::new());
    for _ in 0..50 {
        errors.extend(audio.update(&content, None, 0.1));
        played.extend(audio.get_current_track());
        mixer.fill_buffer(&mut [[0.0; 2]; SAMPLE_RATE as usize / 10]);
    }
    assert_reported(&errors, &["bad.ogg", "not an Ogg"]);
    assert_eq!((errors.len(), played.iter().filter(|name| name.ends_with("good.wav")).count()), (1, 49));
}

#[test]
fn invalid_song_warns_and_extreme_values_do_not_clip() {
    let song = r#"{"mine": {"occasions": ["title"], "bpm": 0, "form": "a b", "sections": {"a": {"parts": "p q lost", "bright": [0, 1e12]}},
        "parts": {"p": {"sound": "wild", "notes": "9''''''''1,,,,,,", "step": 0, "echo": 1e9}, "q": {"notes": "1z"}}}}"#;
    let directory = TestDirectory::with_file("data/songs.json", song);
    let tone = r#"{"hz": -5, "gain": 1e12, "q": 1e9, "filter": "band", "cutoff": 1e12, "sweep": [0, 0], "decay": -1, "fm": [1e9, 1e9]}"#;
    directory.write_file(
        "data/sounds.json",
        format!(r#"{{"wild": {{"volume": 1e12, "tones": [{tone}, {{"sustain": 9}}]}}}}"#),
    );
    let LoadResult { content, report } = directory.load_mod();
    for expected in ["no section \"b\"", "no part \"lost\"", "bpm", "parts.q.notes: letter 2"] {
        assert_reported(&report.warnings, &["songs.json", expected]);
    }
    let score = tithefall::audio::Sequencer::new(&content, content.songs.get_by_name("mine").unwrap());
    let ((mut mixer, link), mut frames) = (Mixer::new(false), vec![[0.0; 2]; SAMPLE_RATE as usize * 2]);
    assert!(link.commands.send(MixerCommand::PlayMusic(0, Some(Box::new(Track::Sequenced(score))))).is_ok());
    mixer.fill_buffer(&mut frames);
    assert!(frames.as_flattened().iter().all(|sample| sample.abs() < 0.9));
    assert!(frames.as_flattened().iter().any(|sample| sample.abs() > 0.1));
}
