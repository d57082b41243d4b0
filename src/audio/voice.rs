//! Synthesizer voice: an oscillator, a filter and an ADSR envelope.

use super::{BLOCK_SIZE, Block, SAMPLE_RATE};
use crate::content::{Filter, MAX_TONES, Tone, Waveform};
use biquad::{Biquad, Coefficients, DirectForm2Transposed, Type};
use std::f32::consts::{FRAC_PI_4, TAU};

const BLOCK_MILLIS: f32 = BLOCK_SIZE as f32 * 1000.0 / SAMPLE_RATE as f32;
/// A voice ends when its level falls to -60 dB.
const SILENCE_THRESHOLD: f32 = 1e-3;
const MAX_DURATION_MILLIS: f32 = 20_000.0;

/// Playback parameters for one note or sound effect.
#[derive(Clone, Copy, Debug)]
pub struct VoiceParams {
    /// Multiplies every frequency except the filter cutoff.
    pub pitch: f32,
    pub gain: f32,
    pub pan: f32,
    /// How long the note is held, in milliseconds.
    pub hold_millis: f32,
    /// Multiplies the filter cutoff.
    pub brightness: f32,
    pub reverb_send: f32,
    pub echo_send: f32,
}

impl VoiceParams {
    pub const DEFAULT: Self =
        Self { pitch: 1.0, gain: 1.0, pan: 0.0, hold_millis: 0.0, brightness: 1.0, reverb_send: 0.0, echo_send: 0.0 };
}

/// One block of the dry mix and the effect sends, into which voices accumulate.
#[derive(Clone, Copy)]
pub struct Bus {
    pub dry: Block,
    pub reverb_send: [f32; BLOCK_SIZE],
    pub echo_send: [f32; BLOCK_SIZE],
}

impl Bus {
    pub const SILENT: Self =
        Self { dry: [[0.0; 2]; BLOCK_SIZE], reverb_send: [0.0; BLOCK_SIZE], echo_send: [0.0; BLOCK_SIZE] };
}

pub struct Voice {
    tone: Tone,
    params: VoiceParams,
    pan_gains: [f32; 2],
    /// In milliseconds. Negative during the tone's delay.
    age: f32,
    level: f32,
    /// `level` with tremolo and gain applied, at the end of the previous block.
    amplitude: f32,
    phases: [f32; 2],
    noise: u32,
    filter: Option<DirectForm2Transposed<f32>>,
    is_stolen: bool,
}

/// Returns the gain after `millis` of an exponential decay that reaches -60 dB in `duration` milliseconds.
fn compute_decay(millis: f32, duration: f32) -> f32 {
    (SILENCE_THRESHOLD.ln() * millis / duration.clamp(4.0, MAX_DURATION_MILLIS)).exp()
}

/// Glides in log frequency from `from`. `target` is `[frequency, millis]`, and the glide is 95% complete at `millis`.
fn compute_glide(from: f32, target: Option<[f32; 2]>, age: f32) -> f32 {
    let from = from.max(1.0);
    target.map_or(from, |[to, millis]| from * (to.max(1.0) / from).powf(1.0 - (-3.0 * age / millis.max(1.0)).exp()))
}

/// PolyBLEP correction, which reduces aliasing at a waveform discontinuity.
fn poly_blep(phase: f32, step: f32) -> f32 {
    if phase < step {
        -(1.0 - phase / step).powi(2)
    } else if phase > 1.0 - step {
        (1.0 + (phase - 1.0) / step).powi(2)
    } else {
        0.0
    }
}

impl Voice {
    /// Creates one voice per tone. `seed` decorrelates the noise and phases from those of other notes.
    pub fn from_tones(tones: &[Tone], params: VoiceParams, seed: u32) -> impl Iterator<Item = Self> {
        (1u32..).zip(&tones[..tones.len().min(MAX_TONES)]).map(move |(tone_number, &tone)| {
            let angle = ((params.pan + tone.pan).clamp(-1.0, 1.0) + 1.0) * FRAC_PI_4;
            let gain = (params.gain * tone.gain).clamp(0.0, 4.0);
            let noise = seed.wrapping_mul(31).wrapping_add(tone_number).wrapping_mul(0x9e37_79b9) | 1;
            // Randomize the phase of slow attacks: detuned saws that start in phase give every chord the same
            // transient.
            let phase = if tone.attack > 20.0 { noise as f32 / u32::MAX as f32 * 0.99 } else { 0.0 };
            Self {
                tone,
                params: VoiceParams {
                    gain,
                    reverb_send: params.reverb_send.clamp(0.0, 1.0),
                    echo_send: params.echo_send.clamp(0.0, 1.0),
                    ..params
                },
                pan_gains: [angle.cos(), angle.sin()],
                age: -tone.delay.clamp(0.0, MAX_DURATION_MILLIS),
                level: 0.0,
                amplitude: 0.0,
                phases: [phase, 0.0],
                noise,
                filter: None,
                is_stolen: false,
            }
        })
    }

    /// Fades the voice out within 25 milliseconds, for voice stealing.
    pub fn steal(&mut self) {
        self.is_stolen = true;
    }

    pub fn is_stolen(&self) -> bool {
        self.is_stolen
    }

    fn get_attack_millis(&self) -> f32 {
        self.tone.attack.clamp(BLOCK_MILLIS, MAX_DURATION_MILLIS)
    }

    fn compute_envelope(&self) -> f32 {
        let (tone, sustain) = (&self.tone, self.tone.sustain.clamp(0.0, 1.0));
        if self.is_stolen {
            self.level * compute_decay(BLOCK_MILLIS, 25.0)
        } else if sustain > 0.0 && self.age > self.params.hold_millis.max(BLOCK_MILLIS * 2.0) {
            self.level * compute_decay(BLOCK_MILLIS, tone.release)
        } else if self.age < self.get_attack_millis() {
            self.age / self.get_attack_millis()
        } else {
            sustain + (1.0 - sustain) * compute_decay(self.age - self.get_attack_millis(), tone.decay)
        }
    }

    fn run_oscillator(&mut self, output: &mut [f32; BLOCK_SIZE]) {
        let (tone, age) = (self.tone, self.age);
        let vibrato = tone.vibrato.map_or(0.0, |[hz, depth]| (TAU * hz * age / 1000.0).sin() * depth.clamp(0.0, 48.0));
        let hz = compute_glide(tone.hz, tone.slide, age) * self.params.pitch * (vibrato / 12.0).exp2();
        let step = if hz.is_finite() { (hz / SAMPLE_RATE as f32).clamp(1e-5, 0.45) } else { 0.45 };
        let [ratio, depth] = tone.fm.unwrap_or_default();
        let (modulator_step, depth) =
            ((step * ratio).clamp(0.0, 0.45), depth.clamp(0.0, 50.0) * (0.25 + 0.75 * self.level));
        let [mut phase, mut modulator_phase] = self.phases;
        for sample in output {
            *sample = match tone.wave {
                Waveform::Sine if depth > 0.0 => (TAU * phase + depth * (TAU * modulator_phase).sin()).sin(),
                Waveform::Sine => (TAU * phase).sin(),
                Waveform::Triangle => 4.0 * (phase - 0.5).abs() - 1.0,
                Waveform::Saw => 2.0 * phase - 1.0 - poly_blep(phase, step),
                Waveform::Square if phase < 0.5 => 1.0 + poly_blep(phase, step) - poly_blep(phase + 0.5, step),
                Waveform::Square => -1.0 + poly_blep(phase, step) - poly_blep(phase - 0.5, step),
                Waveform::Noise => {
                    self.noise = self.noise.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
                    self.noise as i32 as f32 / i32::MAX as f32
                }
            };
            phase += if phase + step >= 1.0 { step - 1.0 } else { step };
            modulator_phase +=
                if modulator_phase + modulator_step >= 1.0 { modulator_step - 1.0 } else { modulator_step };
        }
        self.phases = [phase, modulator_phase];
    }

    fn apply_drive_and_filter(&mut self, samples: &mut [f32; BLOCK_SIZE]) {
        let (tone, drive) = (self.tone, self.tone.drive.clamp(0.0, 50.0));
        if drive > 0.0 {
            for sample in samples.iter_mut() {
                *sample = *sample * (1.0 + drive) / (1.0 + drive * sample.abs());
            }
        }
        let (q, cutoff) =
            (tone.q.clamp(0.3, 12.0), compute_glide(tone.cutoff, tone.sweep, self.age) * self.params.brightness);
        // The band-pass filter's peak gain equals `q`, so partly compensate for it.
        let (kind, gain) = match tone.filter {
            None => return,
            Some(Filter::Low) => (Type::LowPass, 1.0),
            Some(Filter::High) => (Type::HighPass, 1.0),
            Some(Filter::Band) => (Type::BandPass, q.sqrt().recip()),
        };
        let normalized_cutoff = cutoff.clamp(40.0, 18_000.0) * 2.0 / SAMPLE_RATE as f32;
        let Ok(coefficients) = Coefficients::from_normalized_params(kind, normalized_cutoff, q) else { return };
        let filter = self.filter.get_or_insert(DirectForm2Transposed::new(coefficients));
        filter.update_coefficients(coefficients);
        for sample in samples {
            *sample = filter.run(*sample) * gain;
        }
    }

    /// Adds one block to `bus`, and returns whether the voice is still active.
    pub fn render_block(&mut self, bus: &mut Bus) -> bool {
        self.age += BLOCK_MILLIS;
        if self.age <= 0.0 {
            return !self.is_stolen;
        }
        self.level = self.compute_envelope();
        let is_rising = self.age < self.get_attack_millis() && !self.is_stolen && self.tone.sustain <= 0.0;
        let is_active = is_rising
            || self.level > SILENCE_THRESHOLD
            || (self.age < self.params.hold_millis.min(self.get_attack_millis()) && !self.is_stolen);
        let tremolo_depth =
            |[hz, depth]: [f32; 2]| depth.clamp(0.0, 1.0) * (0.5 - 0.5 * (TAU * hz * self.age / 1000.0).cos());
        let target = if is_active {
            self.level * (1.0 - self.tone.tremolo.map_or(0.0, tremolo_depth)) * self.params.gain
        } else {
            0.0
        };
        let mut samples = [0.0; BLOCK_SIZE];
        self.run_oscillator(&mut samples);
        self.apply_drive_and_filter(&mut samples);
        let (mut amplitude, slope) = (self.amplitude, (target - self.amplitude) / BLOCK_SIZE as f32);
        for (index, sample) in samples.into_iter().enumerate() {
            amplitude += slope;
            let sample = sample * amplitude;
            bus.dry[index][0] += sample * self.pan_gains[0];
            bus.dry[index][1] += sample * self.pan_gains[1];
            bus.reverb_send[index] += sample * self.params.reverb_send;
            bus.echo_send[index] += sample * self.params.echo_send;
        }
        self.amplitude = target;
        is_active
    }
}
