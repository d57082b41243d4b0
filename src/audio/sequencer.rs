//! Music sequencer: expands a song into scheduled notes and synthesizes them in real time, with no stored samples.

use super::voice::{Bus, Voice, VoiceParams};
use super::{BLOCK_SIZE, SAMPLE_RATE};
use crate::content::{Content, Note, Part, PartPlayback, PitchReference, Section, Song, Tone};
use std::sync::Arc;

/// Limits on the memory and CPU time that a mod's song can use.
const MAX_NOTES: usize = 100_000;
const MAX_VOICES: usize = 64;
/// Time after the end of the song for the last notes and their echoes to decay.
const TAIL_SECONDS: u64 = 3;
const ECHO_FEEDBACK: f32 = 0.45;

struct ScheduledNote {
    frame: u64,
    tones: Arc<[Tone]>,
    params: VoiceParams,
}

pub struct Sequencer {
    /// In reverse chronological order, so that the next note is last.
    notes: Vec<ScheduledNote>,
    current_frame: u64,
    end_frame: u64,
    voices: Vec<Voice>,
    delay_line: Vec<[f32; 2]>,
    /// State of the low-pass filter in the echo's feedback path.
    echo_low_pass: f32,
}

/// Iterates over the notes of `part` in `section`, each with its start time in sixteenth notes.
fn iter_part_notes<'a>(part: &'a Part, section: &Section) -> impl Iterator<Item = (u32, &'a Note)> {
    let (step, section_steps) = (u32::from(part.step.max(1)), u32::from(section.bars) * 16);
    let length = (part.notes.steps * step).max(1);
    let (first, repeat_count) = match part.playback {
        PartPlayback::Looped => (0, section_steps.div_ceil(length)),
        PartPlayback::AtStart => (0, 1),
        PartPlayback::AtEnd => (section_steps.saturating_sub(length), 1),
    };
    let repeat =
        move |repeat| part.notes.notes.iter().map(move |note| (first + repeat * length + note.start * step, note));
    (0..repeat_count).flat_map(repeat).filter(move |(start_step, _)| *start_step < section_steps)
}

/// Returns the note's frequency as a multiple of 440 Hz.
fn compute_pitch(song: &Song, section: &Section, part: &Part, bar: u32, degree: i32, accidental: i32) -> f32 {
    let bar = bar % section.chords.steps.max(1);
    let chord = section.chords.notes.iter().rfind(|chord| chord.start <= bar);
    let root =
        if part.pitch_reference == PitchReference::Key { 0 } else { chord.and_then(|chord| chord.degree).unwrap_or(0) };
    let semitones = section.scale.unwrap_or(song.scale).degree_to_semitones(root + degree) + accidental;
    let semitones =
        if part.pitch_reference == PitchReference::Voicing { (semitones + 2).rem_euclid(12) - 2 } else { semitones };
    let tonic = 12 * (i32::from(part.octave) + 1) + i32::from(song.key) + i32::from(section.transpose);
    ((tonic + semitones - 69).clamp(-69, 58) as f32 / 12.0).exp2()
}

impl Sequencer {
    pub fn new(content: &Content, song: &Song) -> Self {
        let step_frames = song.step_seconds() * f64::from(SAMPLE_RATE);
        let (mut notes, mut start) = (Vec::new(), 0u64);
        for section in song.played_sections() {
            let section_steps = u32::from(section.bars) * 16;
            for part in section.parts.split_whitespace().filter_map(|name| song.parts.get(name)) {
                let Some(sound) = part.sound.map(|id| &content.sounds[id]) else { continue };
                for (start_step, note) in iter_part_notes(part, section).take(MAX_NOTES - notes.len()) {
                    let [from, to] = section.brightness.map(|brightness| brightness.clamp(0.05, 20.0));
                    let steps = (note.steps * u32::from(part.step.max(1))).min(section_steps - start_step);
                    // Off-beat notes get a slightly lower velocity.
                    let velocity = if start_step.is_multiple_of(4) { 1.0 } else { 0.86 };
                    let params = VoiceParams {
                        pitch: note.degree.map_or(1.0, |degree| {
                            compute_pitch(song, section, part, start_step / 16, degree, note.bend)
                        }),
                        gain: song.volume * part.gain * sound.volume * note.velocity * velocity,
                        pan: part.pan,
                        hold_millis: (f64::from(steps) - 0.15) as f32 * song.step_seconds() as f32 * 1000.0,
                        brightness: note
                            .degree
                            .map_or(1.0, |_| from * (to / from).powf(start_step as f32 / section_steps as f32)),
                        reverb_send: sound.reverb_send,
                        echo_send: part.echo,
                    };
                    let frame = ((start + u64::from(start_step)) as f64 * step_frames) as u64;
                    notes.push(ScheduledNote { frame, tones: sound.tones.clone(), params });
                }
            }
            start += u64::from(section_steps);
        }
        notes.sort_by_key(|note| std::cmp::Reverse(note.frame));
        let end_frame = (start as f64 * step_frames) as u64 + TAIL_SECONDS * u64::from(SAMPLE_RATE);
        let (voices, delay_line) = (Vec::with_capacity(MAX_VOICES), vec![[0.0; 2]; (step_frames * 3.0) as usize]);
        Self { notes, current_frame: 0, end_frame, voices, delay_line, echo_low_pass: 0.0 }
    }

    /// Seeks to `second`, discarding the earlier notes.
    pub fn with_start_second(mut self, second: u32) -> Self {
        self.current_frame = u64::from(second) * u64::from(SAMPLE_RATE);
        self.notes.retain(|note| note.frame >= self.current_frame);
        self
    }

    /// Renders one block into a silent `bus`, and returns whether more remains.
    pub(super) fn render_block(&mut self, bus: &mut Bus) -> bool {
        while let Some(note) = self.notes.pop_if(|note| note.frame <= self.current_frame) {
            let free_voices = MAX_VOICES - self.voices.len();
            self.voices.extend(Voice::from_tones(&note.tones, note.params, self.notes.len() as u32).take(free_voices));
        }
        self.voices.retain_mut(|voice| voice.render_block(bus));
        let mut index = (self.current_frame % self.delay_line.len() as u64) as usize;
        for (dry, send) in bus.dry.iter_mut().zip(bus.echo_send) {
            // Ping-pong delay: each repeat swaps channels. The 1e-12 offset avoids slow denormal arithmetic during
            // silence.
            let [left, right] = self.delay_line[index];
            self.echo_low_pass += (right + 1e-12 - self.echo_low_pass) * 0.35;
            self.delay_line[index] = [send + self.echo_low_pass * ECHO_FEEDBACK, left * ECHO_FEEDBACK.sqrt()];
            *dry = [dry[0] + left, dry[1] + right];
            index = if index + 1 == self.delay_line.len() { 0 } else { index + 1 };
        }
        self.current_frame += BLOCK_SIZE as u64;
        self.current_frame < self.end_frame
    }
}
