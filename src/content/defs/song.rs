//! Song definitions: looping parts, sections that play them over chords, and a form that orders the sections.

use super::Sound;
use crate::content::Id;
use crate::content::import::ContentSource;
use schemars::JsonSchema;
use serde::Deserialize;
use std::{collections::BTreeMap, ops::RangeInclusive};

pub const BPM_RANGE: RangeInclusive<f32> = 30.0..=300.0;

/// A category of scene with its own playlist.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum MusicCategory {
    Title,
    Town,
    Dungeon,
    Catacombs,
    Boss,
}

impl MusicCategory {
    pub const BY_NAME: [(&str, Self); 5] = [
        ("title", Self::Title),
        ("town", Self::Town),
        ("dungeon", Self::Dungeon),
        ("catacombs", Self::Catacombs),
        ("boss", Self::Boss),
    ];
}

/// A music file supplied by the player. With no `category` it is in every playlist except the boss playlist.
#[derive(Clone, Debug, PartialEq)]
pub struct MusicFile {
    pub source: ContentSource,
    /// Relative to the root of `source`.
    pub path: String,
    pub category: Option<MusicCategory>,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Song {
    #[serde(rename = "occasions")]
    pub categories: Vec<MusicCategory>,
    pub bpm: f32,
    /// The tonic, in semitones above C.
    pub key: u8,
    pub scale: Scale,
    pub volume: f32,
    pub parts: BTreeMap<String, Part>,
    pub sections: BTreeMap<String, Section>,
    /// Space-separated section names, in playback order.
    pub form: String,
}

impl Default for Song {
    fn default() -> Self {
        let (categories, parts, sections, form) = Default::default();
        Self { categories, bpm: 120.0, key: 0, scale: Scale::Minor, volume: 1.0, parts, sections, form }
    }
}

impl Song {
    pub fn played_sections(&self) -> impl Iterator<Item = &Section> {
        self.form.split_whitespace().filter_map(|name| self.sections.get(name))
    }

    /// The duration of a sixteenth note, in seconds.
    pub fn step_seconds(&self) -> f64 {
        15.0 / f64::from(self.bpm.clamp(*BPM_RANGE.start(), *BPM_RANGE.end()))
    }

    pub fn duration_seconds(&self) -> f64 {
        self.played_sections().map(|section| f64::from(section.bars) * 16.0).sum::<f64>() * self.step_seconds()
    }

    /// Returns the validation errors. Each starts with its JSON path.
    pub fn validate(&self) -> Vec<String> {
        let missing = self.form.split_whitespace().filter(|name| !self.sections.contains_key(*name));
        let mut errors: Vec<_> = missing.map(|name| format!("form: there is no section \"{name}\"")).collect();
        for (id, section) in &self.sections {
            let missing = section.parts.split_whitespace().filter(|name| !self.parts.contains_key(*name));
            errors.extend(missing.map(|name| format!("sections.{id}.parts: there is no part \"{name}\"")));
        }
        if !BPM_RANGE.contains(&self.bpm) {
            errors.push(format!("bpm: must be from {} to {}, got {}", BPM_RANGE.start(), BPM_RANGE.end(), self.bpm));
        }
        if self.duration_seconds() == 0.0 {
            errors.push("form: the song has 0 bars, so it is never played".into());
        }
        errors
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Scale {
    Minor,
    Harmonic,
    Dorian,
    Phrygian,
    Major,
}

impl Scale {
    /// Semitones above the tonic, which is `degree` 0.
    pub fn degree_to_semitones(self, degree: i32) -> i32 {
        let steps = match self {
            Self::Minor => [0, 2, 3, 5, 7, 8, 10],
            Self::Harmonic => [0, 2, 3, 5, 7, 8, 11],
            Self::Dorian => [0, 2, 3, 5, 7, 9, 10],
            Self::Phrygian => [0, 1, 3, 5, 7, 8, 10],
            Self::Major => [0, 2, 4, 5, 7, 9, 11],
        };
        degree.div_euclid(7) * 12 + steps[degree.rem_euclid(7) as usize]
    }
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Part {
    pub sound: Option<Id<Sound>>,
    pub notes: Notes,
    /// Sixteenth notes per character of `notes`.
    pub step: u8,
    pub octave: u8,
    #[serde(rename = "follows")]
    pub pitch_reference: PitchReference,
    #[serde(rename = "plays")]
    pub playback: PartPlayback,
    pub gain: f32,
    pub pan: f32,
    /// The fraction of the signal sent to a dotted-eighth delay.
    pub echo: f32,
}

impl Default for Part {
    fn default() -> Self {
        let (sound, notes, pitch_reference, playback) = Default::default();
        Self { sound, notes, step: 1, octave: 4, pitch_reference, playback, gain: 1.0, pan: 0.0, echo: 0.0 }
    }
}

/// The pitch that degree 1 of a part refers to.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum PitchReference {
    #[default]
    Key,
    /// The root of the current bar's chord.
    Root,
    /// Like `root`, with every note wrapped into one octave, so that chords move by small intervals.
    Voicing,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum PartPlayback {
    #[default]
    #[serde(rename = "throughout")]
    Looped,
    /// Plays once, at the start of the section.
    #[serde(rename = "first")]
    AtStart,
    /// Plays once, aligned to the end of the section.
    #[serde(rename = "last")]
    AtEnd,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Section {
    pub bars: u8,
    /// The chord root for each bar.
    pub chords: Notes,
    /// Space-separated part names.
    pub parts: String,
    pub scale: Option<Scale>,
    /// In semitones.
    pub transpose: i8,
    /// Filter cutoff multiplier for pitched parts, at the start and at the end of the section.
    #[serde(rename = "bright")]
    pub brightness: [f32; 2],
}

impl Default for Section {
    fn default() -> Self {
        Self {
            bars: 8,
            chords: Notes::default(),
            parts: String::new(),
            scale: None,
            transpose: 0,
            brightness: [1.0; 2],
        }
    }
}

/// A note sequence, with one character per step. `docs/sound.md` documents the notation.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(try_from = "String")]
#[schemars(with = "String")]
pub struct Notes {
    pub notes: Vec<Note>,
    pub steps: u32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Note {
    pub start: u32,
    pub steps: u32,
    /// Zero-based scale degree. `None` for percussion.
    pub degree: Option<i32>,
    /// In semitones.
    pub bend: i32,
    pub velocity: f32,
}

impl TryFrom<String> for Notes {
    type Error = String;

    fn try_from(notation: String) -> Result<Self, String> {
        const MAX_LENGTH: usize = 4096;
        if notation.len() > MAX_LENGTH {
            return Err(format!("the notation is {} bytes long, above the limit of {}", notation.len(), MAX_LENGTH));
        }
        // `tie_start` is the index of the first note that a dash extends.
        let (mut sequence, mut in_chord, mut tie_start) = (Self::default(), false, 0);
        for (column, character) in (1..).zip(notation.chars()) {
            let make_note = |degree, velocity| Note { start: sequence.steps, steps: 1, degree, bend: 0, velocity };
            let note = match character {
                '1'..='9' => Some(make_note(Some(character as i32 - '1' as i32), 1.0)),
                'x' => Some(make_note(None, 1.0)),
                'o' => Some(make_note(None, 0.45)),
                _ => None,
            };
            let count = sequence.notes.len();
            match (character, note, sequence.notes[tie_start..].last_mut()) {
                (_, Some(note), _) => {
                    tie_start = if in_chord { tie_start } else { count };
                    sequence.notes.push(note);
                    sequence.steps += u32::from(!in_chord);
                }
                (' ' | '|', ..) => {}
                ('[', ..) if !in_chord => (in_chord, tie_start) = (true, count),
                (']', ..) if in_chord => (in_chord, sequence.steps) = (false, sequence.steps + 1),
                ('.', ..) if !in_chord => (tie_start, sequence.steps) = (count, sequence.steps + 1),
                ('-', _, Some(_)) if !in_chord => {
                    sequence.notes[tie_start..].iter_mut().for_each(|note| note.steps += 1);
                    sequence.steps += 1;
                }
                ('\'', _, Some(Note { degree: Some(degree), .. })) => *degree += 7,
                (',', _, Some(Note { degree: Some(degree), .. })) => *degree -= 7,
                ('#', _, Some(note)) => note.bend += 1,
                ('b', _, Some(note)) => note.bend -= 1,
                _ => return Err(format!("letter {column}, \"{character}\", is not valid at that position")),
            }
        }
        if in_chord { Err("a chord in [ ] is not closed".into()) } else { Ok(sequence) }
    }
}

#[cfg(test)]
mod tests {
    use super::Notes;

    #[test]
    fn notation_parses_to_starts_lengths_and_degrees() {
        let sequence = Notes::try_from("1-. [35']- | x7,#".to_owned()).unwrap();
        let actual: Vec<_> =
            sequence.notes.iter().map(|note| (note.start, note.steps, note.degree, note.bend)).collect();
        assert_eq!(
            actual,
            [(0, 2, Some(0), 0), (3, 2, Some(2), 0), (3, 2, Some(11), 0), (5, 1, None, 0), (6, 1, Some(-1), 1)]
        );
        assert_eq!(sequence.steps, 7);
        assert!(
            ["-", "1.-", "[13", "1]", "x'", "z"].iter().all(|invalid| Notes::try_from(invalid.to_string()).is_err())
        );
    }
}
