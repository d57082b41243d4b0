//! Sound effects and music. `Audio` turns simulation events into commands, which a `Mixer` runs on the audio thread.

mod aac;
mod decoder;
mod downmix;
mod events;
mod master;
mod mixer;
mod opus;
mod playlist;
mod resampler;
mod sequencer;
mod streaming;
mod surround_vorbis;
mod voice;

pub use decoder::verify_music_file;
pub use mixer::{Mixer, MixerCommand, MixerConnection, MixerEvent, Track, Volumes};
pub use sequencer::Sequencer;

use crate::content::{Content, Id, Sound};
use crate::sim::{Rng, RngStream};
use glam::Vec2;
use std::collections::HashMap;
use voice::VoiceParams;

/// Frames per second.
pub const SAMPLE_RATE: u32 = 44_100;
/// The control rate: envelopes, filters and the limiter update once per this many frames.
const BLOCK_SIZE: usize = 64;

/// The left and right samples.
pub type Frame = [f32; 2];
type Block = [Frame; BLOCK_SIZE];

/// The game-side audio engine. It does no work until `connect` is called.
pub struct Audio {
    connection: Option<MixerConnection>,
    rng: Rng,
    /// Seconds elapsed while connected.
    time: f64,
    cooldown_ends: HashMap<Id<Sound>, f64>,
    volumes: Option<Volumes>,
    playlist: playlist::Playlist,
    footsteps: events::FootstepTracker,
}

impl Audio {
    pub fn new(seed: u64) -> Self {
        let (connection, time, cooldown_ends, volumes, playlist, footsteps) = Default::default();
        Self { connection, rng: Rng::new(seed, RngStream::Cosmetic), time, cooldown_ends, volumes, playlist, footsteps }
    }

    /// Creates the mixer that receives all subsequent commands. Dropping the mixer disconnects it.
    pub fn connect(&mut self, is_realtime: bool) -> Mixer {
        let (mixer, connection) = Mixer::new(is_realtime);
        (self.connection, self.volumes) = (Some(connection), None);
        self.playlist.invalidate_selection();
        mixer
    }

    fn send_command(&mut self, command: MixerCommand) {
        self.connection.take_if(|connection| connection.commands.send(command).is_err());
    }

    pub fn set_volumes(&mut self, volumes: Volumes) {
        if self.connection.is_some() && self.volumes.replace(volumes) != Some(volumes) {
            self.send_command(MixerCommand::SetVolumes(volumes));
        }
    }

    /// Plays a non-positional sound, such as a UI sound. An unknown `name` is ignored.
    pub fn play_sound(&mut self, content: &Content, name: &str) {
        self.play_positional(content, content.sounds.find_id(name), Vec2::ZERO, 1.0, 1.0);
    }

    /// Plays a positional sound. `offset` is relative to the hero, in tiles.
    fn play_positional(&mut self, content: &Content, id: Option<Id<Sound>>, offset: Vec2, gain: f32, pitch: f32) {
        if self.connection.is_none() {
            return;
        }
        let Some(id) = id else { return };
        let (sound, cooldown_end) = (&content.sounds[id], self.cooldown_ends.entry(id).or_default());
        let gain = gain / (1.0 + offset.length_squared() / 90.0);
        if self.time < *cooldown_end {
            return;
        }
        // The cooldown scales with `gain`, so that a distant sound does not suppress a nearby one.
        *cooldown_end = self.time + f64::from(sound.min_interval / 1000.0 * gain.min(1.0));
        let pitch = pitch * (self.rng.range_f32(-1.0, 1.0) * sound.pitch_variation / 12.0).exp2();
        let params = VoiceParams {
            pitch,
            gain: gain * sound.volume,
            pan: (offset.x / 11.0).clamp(-0.85, 0.85),
            reverb_send: sound.reverb_send,
            ..VoiceParams::DEFAULT
        };
        self.send_command(MixerCommand::PlayEffect {
            id,
            limit: sound.max_instances,
            tones: sound.tones.clone(),
            params,
        });
    }
}
