//! Synthesizer patches. Sound effects and instruments share one format: a few layered tones.

use crate::content::Rgb;
use schemars::JsonSchema;
use serde::Deserialize;
use std::sync::Arc;

pub const MAX_TONES: usize = 8;

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Sound {
    pub tones: Arc<[Tone]>,
    pub volume: f32,
    /// Maximum random pitch offset per playback, in semitones.
    #[serde(rename = "vary")]
    pub pitch_variation: f32,
    /// Maximum number of simultaneous instances.
    #[serde(rename = "limit")]
    pub max_instances: u8,
    /// Minimum time between two playbacks, in milliseconds.
    #[serde(rename = "gap")]
    pub min_interval: f32,
    /// The fraction of the signal sent to the reverb.
    #[serde(rename = "room")]
    pub reverb_send: f32,
    /// Only on `die.FAMILY` sounds: an enemy uses the family whose `gore` color is closest to its own.
    pub gore: Option<Rgb>,
}

impl Default for Sound {
    fn default() -> Self {
        Self {
            tones: Arc::new([]),
            volume: 1.0,
            pitch_variation: 0.7,
            max_instances: 3,
            min_interval: 50.0,
            reverb_send: 0.15,
            gore: None,
        }
    }
}

/// One oscillator, through a filter and an envelope. Times are in milliseconds.
#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Tone {
    pub wave: Waveform,
    /// Frequency. In a song, 440 is the written note and 220 the octave below it.
    pub hz: f32,
    /// Pitch glide: the target frequency, and the time taken to cover most of the interval.
    pub slide: Option<[f32; 2]>,
    pub gain: f32,
    pub pan: f32,
    pub delay: f32,
    pub attack: f32,
    /// The time to decay to silence, or to `sustain` while a note is held.
    pub decay: f32,
    pub sustain: f32,
    pub release: f32,
    pub filter: Option<Filter>,
    pub cutoff: f32,
    /// Like `slide`, for `cutoff`.
    pub sweep: Option<[f32; 2]>,
    pub q: f32,
    /// Frequency modulation: the ratio and depth of a second oscillator that modulates a sine's phase, for bells and
    /// metal.
    pub fm: Option<[f32; 2]>,
    /// Rate in hertz and depth in semitones.
    pub vibrato: Option<[f32; 2]>,
    /// Rate in hertz and depth from 0 to 1.
    pub tremolo: Option<[f32; 2]>,
    pub drive: f32,
}

impl Default for Tone {
    fn default() -> Self {
        Self {
            wave: Waveform::Sine,
            hz: 440.0,
            slide: None,
            gain: 1.0,
            pan: 0.0,
            delay: 0.0,
            attack: 2.0,
            decay: 200.0,
            sustain: 0.0,
            release: 100.0,
            filter: None,
            cutoff: 1000.0,
            sweep: None,
            q: 0.7,
            fm: None,
            vibrato: None,
            tremolo: None,
            drive: 0.0,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Waveform {
    Sine,
    Triangle,
    Saw,
    Square,
    Noise,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Filter {
    Low,
    High,
    Band,
}
