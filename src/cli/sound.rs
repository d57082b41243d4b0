//! The `sound` command: renders a sound effect, song, music file or fight through the mixer, and measures its levels.

use super::target::{TargetArgs, format_name_list};
use super::{CommandOutput, GlobalOptions};
use crate::audio::{Audio, Frame, Mixer, MixerCommand, MixerEvent, SAMPLE_RATE, Sequencer, Track};
use crate::content::import::format_suggestion;
use crate::content::{Content, TICKS_PER_SECOND, Ticks};
use crate::devtools::screenshot_fixtures;
use anyhow::{Context, Result, bail};
use serde_json::json;
use std::path::{Path, PathBuf};

const FRAMES_PER_TICK: usize = (SAMPLE_RATE / TICKS_PER_SECOND) as usize;
const MAX_SECONDS: u32 = 900;
const DEFAULT_FIGHT_SECONDS: u32 = 15;

#[derive(clap::Args)]
#[command(mut_arg("name", |name| name.help("A sound, a song, a mod's music file, or a fight that `shot` knows")))]
pub struct Args {
    #[command(flatten)]
    subject: TargetArgs,
    /// Write it to this WAV file
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Stop after this long
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=i64::from(MAX_SECONDS)))]
    seconds: Option<u32>,
}

pub fn run(options: &GlobalOptions, args: Args) -> Result<CommandOutput> {
    let content = options.load_content_strict()?;
    let music_paths: Vec<_> = content.music.iter().map(|file| file.path.clone()).collect();
    let names = [content.songs.names(), &music_paths, content.sounds.names()].concat();
    let Some(name) = args.subject.name() else { return Ok(format_name_list(&names)) };
    let frames = if names.iter().any(|known| known == name) {
        render_sound(&content, name, args.seconds.unwrap_or(MAX_SECONDS))?
    } else if screenshot_fixtures::list_shot_names(&content).contains(&name) {
        let mut app = args.subject.stage_scene(options, content, name)?;
        let mut mixer = app.game.audio.connect(false);
        let mut frames = vec![[0.0; 2]; (args.seconds.unwrap_or(DEFAULT_FIGHT_SECONDS) * SAMPLE_RATE) as usize];
        for buffer in frames.chunks_mut(FRAMES_PER_TICK) {
            app.update(Ticks::SECONDS_PER_TICK);
            mixer.fill_buffer(buffer);
        }
        frames
    } else {
        let hint = format_suggestion(name, names.iter().map(String::as_str));
        bail!("there is no sound \"{name}\"{hint}; `sound --list` and `shot --list` name them all");
    };
    if let Some(output_path) = &args.out {
        write_wav(&frames, output_path).with_context(|| output_path.display().to_string())?;
    }
    let samples = || frames.as_flattened().iter().map(|&sample| f64::from(sample));
    let (sample_count, to_decibels) =
        (frames.len() as f64 * 2.0, |level: f64| (200.0 * level.max(1e-9).log10()).round() / 10.0);
    let peak = to_decibels(samples().fold(0.0, |peak, sample| sample.abs().max(peak)));
    let rms = to_decibels((samples().map(|sample| sample * sample).sum::<f64>() / sample_count).sqrt());
    let (seconds, dc) = (frames.len() as f64 / f64::from(SAMPLE_RATE), samples().sum::<f64>() / sample_count);
    Ok(CommandOutput::new(
        format!("{name}: {seconds:.1} s, peak {peak} dB, RMS {rms} dB, DC {dc:.6}"),
        json!({ "seconds": seconds, "peak_db": peak, "rms_db": rms, "dc": dc }),
    ))
}

/// Renders the song, music file or sound effect `name` until its reverb has decayed, for at most `max_seconds`.
fn render_sound(content: &Content, name: &str, max_seconds: u32) -> Result<Vec<Frame>> {
    let song = content.songs.get_by_name(name).map(|song| Track::Sequenced(Sequencer::new(content, song)));
    let track = song.or_else(|| content.music.iter().rfind(|file| file.path == name).cloned().map(Track::from_file));
    let (mut mixer, events) = match track {
        Some(track) => {
            let (mixer, link) = Mixer::new(false);
            let _ = link.commands.send(MixerCommand::PlayMusic(0, Some(Box::new(track))));
            (mixer, Some(link.events))
        }
        None => {
            let mut audio = Audio::new(1);
            let mixer = audio.connect(false);
            audio.play_sound(content, name);
            (mixer, None)
        }
    };
    let (mut frames, mut buffer) = (Vec::new(), [[0.0; 2]; FRAMES_PER_TICK]);
    while frames.len() < (max_seconds * SAMPLE_RATE) as usize {
        mixer.fill_buffer(&mut buffer);
        frames.extend(buffer);
        if !mixer.is_playing() && buffer.as_flattened().iter().all(|sample| sample.abs() < 1e-4) {
            break;
        }
    }
    for event in events.iter().flat_map(|events| events.try_iter()) {
        if let MixerEvent::TrackFailed(_, error) = event {
            bail!(error);
        }
    }
    Ok(frames)
}

fn write_wav(frames: &[Frame], file: &Path) -> Result<()> {
    let format = hound::SampleFormat::Int;
    let spec = hound::WavSpec { channels: 2, sample_rate: SAMPLE_RATE, bits_per_sample: 16, sample_format: format };
    let mut writer = hound::WavWriter::create(file, spec)?;
    frames.as_flattened().iter().try_for_each(|sample| writer.write_sample((sample * 32767.0).round() as i16))?;
    Ok(writer.finalize()?)
}
