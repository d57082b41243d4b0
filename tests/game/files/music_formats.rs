//! Music files in each container, channel layout and sample rate.

use super::{TestDirectory, assert_error_contains, assert_reported, encode_pixel_png, get_fixture_path};
use crate::fuzzer::for_each_seed;
use hound::SampleFormat;
use std::f64::consts::{FRAC_1_SQRT_2, TAU};
use std::{fs, io::Cursor};
use tithefall::audio::{Frame, Mixer, MixerCommand, MixerEvent, SAMPLE_RATE, Track, verify_music_file};
use tithefall::content::import::ContentSource;
use tithefall::content::{LoadResult, MusicFile};

/// The gain of a music file in the mix.
const GAIN: f64 = 0.3;
/// Half a second of 440 Hz at half of full scale.
const TONE_FIXTURES: [&str; 7] =
    ["tone.flac", "tone.aiff", "tone.opus", "tone_opus.mp4", "tone.webm", "tone_alac.m4a", "tone_with_cover.m4a"];
/// The tone of each channel of 7.1, in WAV order. 5.1 has the first six.
const SURROUND_FREQUENCIES: [f64; 8] = [400.0, 600.0, 1000.0, 80.0, 1400.0, 1800.0, 2200.0, 2600.0];
/// The name and channel count of each file with `SURROUND_FREQUENCIES` at 0.2 of full scale.
const SURROUND_FIXTURES: [(&str, usize); 7] = [
    ("surround_5_1.ogg", 6),
    ("surround_7_1.ogg", 8),
    ("surround_5_1.opus", 6),
    ("surround_7_1.webm", 8),
    ("surround_5_1.m4a", 6),
    // Its layout is a program config element in the first packet.
    ("surround_5_1_side.aac", 6),
    // Channel configuration 12.
    ("surround_7_1.m4a", 8),
];

fn read_fixture(name: &str) -> Vec<u8> {
    fs::read(get_fixture_path("music").join(name)).unwrap()
}

/// Encodes half a second with one sine for each channel.
fn encode_wav(sample_rate: u32, bits_per_sample: u16, format: SampleFormat, tones: &[f64], amplitude: f64) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    let spec = hound::WavSpec { channels: tones.len() as u16, sample_rate, bits_per_sample, sample_format: format };
    let mut writer = hound::WavWriter::new(&mut bytes, spec).unwrap();
    for index in 0..sample_rate / 2 {
        for frequency in tones {
            let sample = amplitude * (TAU * frequency * f64::from(index) / f64::from(sample_rate)).sin();
            match format {
                SampleFormat::Float => writer.write_sample(sample as f32).unwrap(),
                SampleFormat::Int => {
                    writer.write_sample((sample * 2f64.powi(i32::from(bits_per_sample) - 1)) as i32).unwrap()
                }
            }
        }
    }
    writer.finalize().unwrap();
    bytes.into_inner()
}

fn find_bytes(bytes: &[u8], pattern: &[u8]) -> usize {
    bytes.windows(pattern.len()).position(|window| window == pattern).unwrap()
}

/// Overwrites the bytes at `offset` from the start of `marker`.
fn patch_fixture(name: &str, marker: &[u8], offset: usize, replacement: &[u8]) -> Vec<u8> {
    let mut bytes = read_fixture(name);
    let start = find_bytes(&bytes, marker) + offset;
    bytes[start..][..replacement.len()].copy_from_slice(replacement);
    bytes
}

/// Encodes half a second of 440 Hz on the left and 1000 Hz on the right, followed by `trailer`.
fn encode_rf64(signature: &[u8; 4], has_size: bool, trailer: &[u8]) -> Vec<u8> {
    let wav = encode_wav(48_000, 24, SampleFormat::Int, &[440.0, 1000.0], 0.5);
    let (chunks, data_chunk) = wav[12..].split_at(find_bytes(&wav[12..], b"data"));
    let samples = &data_chunk[8..];
    let size = if has_size { samples.len() as u64 } else { 0 };
    let ds64_chunk = [&b"ds64\x1c\0\0\0"[..], &[0; 8], &size.to_le_bytes(), &[0; 12]].concat();
    let odd_chunk = b"JUNK\x01\0\0\0\0\0";
    [signature, &[0xff; 4], &b"WAVE"[..], &ds64_chunk, odd_chunk, chunks, b"data", &[0xff; 4], samples, trailer]
        .concat()
}

fn write_music_file(directory: &TestDirectory, bytes: &[u8]) -> MusicFile {
    directory.write_file("music/track.ogg", bytes);
    let source = ContentSource::from_directory(directory.root()).unwrap();
    MusicFile { source, path: "music/track.ogg".into(), category: None }
}

/// Plays `bytes` through the mixer until the track ends or fails.
fn play_bytes(bytes: &[u8]) -> Result<Vec<Frame>, String> {
    let (directory, (mut mixer, link), mut frames) = (TestDirectory::new(), Mixer::new(false), Vec::new());
    let track = Track::from_file(write_music_file(&directory, bytes));
    assert!(link.commands.send(MixerCommand::PlayMusic(0, Some(Box::new(track)))).is_ok());
    while frames.len() < 3 * SAMPLE_RATE as usize {
        let mut buffer = [[0.0; 2]; 256];
        mixer.fill_buffer(&mut buffer);
        frames.extend(buffer);
        match link.events.try_recv() {
            Ok(MixerEvent::TrackFailed(_, error)) => return Err(error),
            Ok(MixerEvent::TrackEnded(_)) => break,
            Err(_) => {}
        }
    }
    Ok(frames)
}

/// The left and right amplitude of `frequency` in the 0.1 s from `start_seconds`, without `GAIN`.
fn measure_tone(frames: &[Frame], start_seconds: f64, frequency: f64) -> [f64; 2] {
    let (start, length) = ((start_seconds * f64::from(SAMPLE_RATE)) as usize, SAMPLE_RATE as usize / 10);
    [0, 1].map(|channel| {
        let (mut real, mut imaginary) = (0.0, 0.0);
        for (index, frame) in frames[start..start + length].iter().enumerate() {
            let hann_weight = 1.0 - (TAU * index as f64 / length as f64).cos();
            let (sine, cosine) = (TAU * frequency * index as f64 / f64::from(SAMPLE_RATE)).sin_cos();
            real += f64::from(frame[channel]) * hann_weight * cosine;
            imaginary += f64::from(frame[channel]) * hann_weight * sine;
        }
        real.hypot(imaginary) * 2.0 / length as f64 / GAIN
    })
}

#[track_caller]
fn assert_tone(frames: &[Frame], start_seconds: f64, frequency: f64, expected: [f64; 2], label: &str) {
    let actual = measure_tone(frames, start_seconds, frequency);
    let is_close =
        actual.iter().zip(expected).all(|(actual, expected)| (actual - expected).abs() < 0.01 + expected * 0.1);
    assert!(is_close, "{label}: {frequency} Hz is {actual:?}, expected {expected:?}");
}

#[track_caller]
fn assert_duration(frames: &[Frame], expected_seconds: f64, tolerance: f64, label: &str) {
    let seconds = frames.len() as f64 / f64::from(SAMPLE_RATE);
    assert!((seconds - expected_seconds).abs() < tolerance, "{label}: {seconds} s, expected {expected_seconds} s");
}

#[track_caller]
fn assert_downmix(frames: &[Frame], start_seconds: f64, channel_count: usize, label: &str) {
    let (left, right) = ([FRAC_1_SQRT_2, 0.0], [0.0, FRAC_1_SQRT_2]);
    let gains = [[1.0, 0.0], [0.0, 1.0], [FRAC_1_SQRT_2; 2], [0.0; 2], left, right, left, right];
    for (frequency, gain) in SURROUND_FREQUENCIES.into_iter().zip(gains).take(channel_count) {
        assert_tone(frames, start_seconds, frequency, gain.map(|gain| gain * 0.2), label);
    }
}

#[test]
fn each_container_plays_whatever_its_extension() {
    for name in TONE_FIXTURES {
        let frames = play_bytes(&read_fixture(name)).unwrap();
        assert_tone(&frames, 0.3, 440.0, [0.5; 2], name);
        // AAC is padded to whole packets.
        assert_duration(&frames, 0.5, 0.12, name);
    }
}

#[test]
fn wav_plays_in_each_sample_format_and_rate() {
    let (int, float) = (SampleFormat::Int, SampleFormat::Float);
    for (sample_rate, bits, format) in
        [(8000, 8, int), (22_050, 16, int), (44_100, 32, int), (48_000, 32, float), (192_000, 24, int)]
    {
        let frames = play_bytes(&encode_wav(sample_rate, bits, format, &[440.0, 1000.0], 0.5)).unwrap();
        let label = format!("{sample_rate} Hz, {bits} bits");
        assert_tone(&frames, 0.39, 440.0, [0.5, 0.0], &label);
        assert_tone(&frames, 0.39, 1000.0, [0.0, 0.5], &label);
        assert_duration(&frames, 0.51, 0.015, &label);
    }
}

#[test]
fn resampling_keeps_treble_and_adds_no_alias_or_image() {
    for (sample_rate, frequency, artifact) in
        [(96_000, 30_000.0, 14_100.0), (192_000, 25_000.0, 19_100.0), (8000, 3000.0, 5000.0)]
    {
        let frames = play_bytes(&encode_wav(sample_rate, 32, SampleFormat::Float, &[frequency], 0.5)).unwrap();
        let [amplitude, _] = measure_tone(&frames, 0.3, artifact);
        assert!(amplitude < 0.5e-4, "{sample_rate} Hz: the artifact at {artifact} Hz has the amplitude {amplitude}");
    }
    let frames = play_bytes(&encode_wav(48_000, 32, SampleFormat::Float, &[18_000.0], 0.5)).unwrap();
    assert_tone(&frames, 0.3, 18_000.0, [0.5; 2], "treble");
}

#[test]
fn surround_channels_are_downmixed_to_their_sides() {
    let encode = |count: usize, channel_mask: u32| {
        let mut bytes = encode_wav(8000, 16, SampleFormat::Int, &SURROUND_FREQUENCIES[..count], 0.2);
        // `hound` cannot write the mask of a given layout.
        bytes[40..44].copy_from_slice(&channel_mask.to_le_bytes());
        bytes
    };
    let fixtures = SURROUND_FIXTURES.map(|(name, count)| (name, read_fixture(name), count));
    for (label, bytes, count) in
        fixtures.into_iter().chain([("5.1 WAV", encode(6, 0x3f), 6), ("7.1 WAV", encode(8, 0x63f), 8)])
    {
        assert_downmix(&play_bytes(&bytes).unwrap(), 0.1, count, label);
    }
}

#[test]
fn he_aac_plays_with_its_high_band_and_parametric_stereo() {
    // The encoder's input had 13 kHz, which is above the AAC-LC core. `expected` is the amplitude that FFmpeg decodes.
    for (name, expected) in [("he_aac_v1.m4a", 0.099), ("he_aac_v2.aac", 0.076)] {
        let frames = play_bytes(&read_fixture(name)).unwrap();
        assert_tone(&frames, 0.3, 400.0, [0.3, 0.0], name);
        assert_tone(&frames, 0.3, 3000.0, [0.0, 0.3], name);
        let bins = (12_000..14_000).step_by(10).map(|frequency| measure_tone(&frames, 0.3, frequency.into())[0]);
        // The noise bandwidth of a Hann window is 1.5 bins.
        let actual = (bins.map(|amplitude| amplitude * amplitude).sum::<f64>() / 1.5).sqrt();
        assert!((actual - expected).abs() < 0.005, "{name}: the high band is {actual}, expected {expected}");
    }
}

#[test]
fn aac_resumes_with_its_layout_after_damage() {
    let mut bytes = read_fixture("surround_5_1_side.aac");
    bytes[1500..2200].fill(0x55);
    let frames = play_bytes(&bytes).unwrap();
    assert_downmix(&frames, frames.len() as f64 / f64::from(SAMPLE_RATE) - 0.2, 6, "after the damage");
}

#[test]
fn opus_pre_skip_is_discarded() {
    let tone = play_bytes(&encode_wav(48_000, 16, SampleFormat::Int, &[440.0], 0.5)).unwrap();
    let surround = play_bytes(&read_fixture("surround_5_1.ogg")).unwrap();
    // The encoder's delay is 312 frames. 4800 more are 5 packets, and a whole number of periods.
    let long_pre_skip = patch_fixture("tone_opus.mp4", b"dOps", 6, &(312u16 + 4800).to_be_bytes());
    for (label, bytes, expected, expected_seconds) in [
        ("Ogg", read_fixture("surround_5_1.opus"), &surround, 0.25),
        ("MP4", read_fixture("tone_opus.mp4"), &tone, 0.5),
        ("long pre-skip", long_pre_skip, &tone, 0.4),
    ] {
        let frames = play_bytes(&bytes).unwrap();
        assert_duration(&frames, expected_seconds + 0.015, 0.02, label);
        let errors = frames.iter().zip(expected).map(|(actual, expected)| (actual[0] - expected[0]).abs());
        let max_error = errors.skip(4410).take(4410).fold(0.0, f32::max);
        assert!(max_error < 0.03, "{label}: the waveform differs by {max_error}");
    }
}

#[test]
fn opus_output_gain_is_applied() {
    // -6.02 dB, in units of 1/256 dB.
    let gain = -1541i16;
    for (label, bytes, frequency, expected) in [
        ("MP4", patch_fixture("tone_opus.mp4", b"dOps", 12, &gain.to_be_bytes()), 440.0, [0.25; 2]),
        ("WebM", patch_fixture("surround_7_1.webm", b"OpusHead", 16, &gain.to_le_bytes()), 400.0, [0.1, 0.0]),
    ] {
        assert_tone(&play_bytes(&bytes).unwrap(), 0.1, frequency, expected, label);
    }
}

#[test]
fn rf64_plays_to_the_end_of_its_samples() {
    let trailing_chunk = [&b"axml"[..], &60_000u32.to_le_bytes(), &[b'x'; 60_000]].concat();
    for (label, bytes) in [
        ("RF64", encode_rf64(b"RF64", true, &trailing_chunk)),
        ("BW64", encode_rf64(b"BW64", true, &[])),
        ("RF64 of unknown size", encode_rf64(b"RF64", false, &[])),
    ] {
        let frames = play_bytes(&bytes).unwrap();
        assert_tone(&frames, 0.39, 440.0, [0.5, 0.0], label);
        assert_tone(&frames, 0.39, 1000.0, [0.0, 0.5], label);
        assert_duration(&frames, 0.51, 0.015, label);
    }
}

#[test]
fn concatenated_streams_play_in_order_across_changes_of_rate_channels_and_codec() {
    let frames = play_bytes(&["tone.ogg", "right_1000_hz.ogg", "tone.opus"].map(read_fixture).concat()).unwrap();
    assert!(measure_tone(&frames, 0.8, 440.0)[0] > 0.3);
    assert_tone(&frames, 1.2, 1000.0, [0.0, 0.5], "second stream");
    assert_tone(&frames, 1.7, 440.0, [0.5; 2], "third stream");
    assert_duration(&frames, 2.0, 0.05, "chained Ogg");

    let frames = play_bytes(&["right_1000_hz.mp3", "tone.mp3"].map(read_fixture).concat()).unwrap();
    assert_tone(&frames, 0.3, 1000.0, [0.0, 0.5], "first MP3");
    assert_tone(&frames, 1.2, 440.0, [0.5; 2], "second MP3");

    let id3_tag = b"ID3\x04\0\0\0\0\0\x08\0\0\0\0\0\0\0\0".to_vec();
    let [first, second] = ["surround_5_1_side.aac", "he_aac_v2.aac"].map(read_fixture);
    let frames = play_bytes(&[id3_tag.clone(), first, id3_tag, second].concat()).unwrap();
    assert_downmix(&frames, 0.3, 6, "first AAC");
    assert_tone(&frames, 0.9, 3000.0, [0.0, 0.3], "second AAC");
}

#[test]
fn unplayable_file_is_identified_with_a_remedy() {
    let directory = TestDirectory::new();
    for (bytes, cause) in [
        (b"MThd\0\0\0\x06\0\0\0\x01\0\x60".to_vec(), "MIDI"),
        (b"\x30\x26\xb2\x75\x8e\x66\xcf\x11\xa6\xd9\0\xaa\0\x62\xce\x6c".to_vec(), "Windows Media"),
        (encode_pixel_png([0; 3]), "PNG"),
        (Vec::new(), "empty"),
        (read_fixture("tone_ac3.mka"), "Dolby Digital"),
        (patch_fixture("surround_7_1.webm", b"OpusHead", 18, &[2]), "ambisonic"),
        (patch_fixture("surround_7_1.webm", b"OpusHead", 19, &[0]), "Opus header is damaged"),
        (encode_rf64(b"RF64", true, &[])[..30].to_vec(), "RF64 header is damaged"),
        (encode_wav(500, 16, SampleFormat::Int, &[100.0], 0.5), "500 Hz"),
    ] {
        let parts = ["track.ogg", cause, "replace it with"];
        assert_error_contains(verify_music_file(&write_music_file(&directory, &bytes)), &parts);
        assert_reported(&Vec::from_iter(play_bytes(&bytes).err()), &parts);
    }
    let chained = ["tone.opus", "invalid_mapping.opus"].map(read_fixture).concat();
    assert_error_contains(verify_music_file(&write_music_file(&directory, &chained)), &["stops at a chained stream"]);
    assert_duration(&play_bytes(&chained).unwrap(), 0.5, 0.05, "the playable stream");
}

#[test]
fn discovery_skips_cover_art_and_identifies_unknown_extensions_by_content() {
    let directory = TestDirectory::new();
    for name in ["a.FLAC", "town/b.dat", "no_extension", "album/c.flac"] {
        directory.write_file(&format!("music/{name}"), read_fixture("tone.flac"));
    }
    for name in ["cover.jpg", "town/Folder.PNG", "LICENSE", "notes.txt", "module.xm"] {
        directory.write_file(&format!("music/{name}"), "not audio");
    }
    fs::create_dir(directory.join("music/empty")).unwrap();
    let LoadResult { content, report } = directory.load_mod();
    let paths: Vec<_> = content.music.iter().map(|file| &file.path).collect();
    assert_eq!(paths, ["music/town/b.dat", "music/a.FLAC", "music/no_extension"]);
    assert_reported(&report.warnings, &["album", "move its files"]);
    assert_reported(&report.warnings, &["module.xm", "not an Ogg", "replace it with"]);
    assert_eq!(report.warnings.len(), 2, "{report:#?}");
}

#[test]
fn sound_command_renders_a_music_file_and_check_names_a_bad_one() {
    let directory = TestDirectory::with_file("mod/music/tone.opus", read_fixture("tone.opus"));
    directory.write_file("mod/music/bad.mp3", "not audio");
    let (status, json) = directory.run_cli("sound music/tone.opus --mod mod");
    assert!(status == 0 && json["peak_db"].as_f64().unwrap() > -30.0, "{json}");
    directory.assert_cli_fails("sound music/bad.mp3 --mod mod", 1, &["bad.mp3", "not an Ogg"]);
    let warnings: Vec<String> = serde_json::from_value(directory.run_cli("check mod").1["warnings"].take()).unwrap();
    assert!(matches!(&warnings[..], [warning] if warning.contains("bad.mp3")), "{warnings:?}");
}

#[test]
fn corrupted_music_file_is_rejected_or_plays_without_clipping() {
    let names = TONE_FIXTURES.into_iter().chain(["right_1000_hz.mp3", "he_aac_v1.m4a", "he_aac_v2.aac"]);
    let names = names.chain(SURROUND_FIXTURES.map(|(name, _)| name));
    let files: Vec<_> = names
        .map(read_fixture)
        .chain([encode_wav(8000, 32, SampleFormat::Float, &[440.0], 0.5), encode_rf64(b"RF64", true, &[])])
        .collect();
    for_each_seed(76, |fuzzer| {
        let mut bytes = fuzzer.choose(&files).clone();
        // Most of a file is samples, so mutate its header separately.
        let mut body = bytes.split_off(*fuzzer.choose(&[48, 400]));
        let part = if fuzzer.random_index(2) == 0 { &mut bytes } else { &mut body };
        fuzzer.mutate_bytes(part);
        match play_bytes(&[bytes, body].concat()) {
            Ok(frames) => assert!(frames.as_flattened().iter().all(|sample| sample.abs() < 0.9)),
            Err(error) => assert!(error.contains("track.ogg"), "{error}"),
        }
    });
}
