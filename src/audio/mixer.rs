//! Mixes sound effects and music. It communicates with the game only through two channels, so neither blocks the other.

use super::master::MasterBus;
use super::streaming::MusicStream;
use super::voice::{Bus, Voice, VoiceParams};
use super::{BLOCK_SIZE, Block, Frame, SAMPLE_RATE, Sequencer};
use crate::content::{Id, MusicFile, Sound, Tone};
use std::sync::Arc;
use std::sync::mpsc::{Receiver, Sender, channel};

const MAX_EFFECTS: usize = 24;
const CROSSFADE_SECONDS: f32 = 2.0;
/// If more tracks than this are fading out, their fades are accelerated.
const MAX_FADING_TRACKS: usize = 2;

/// Each from 0 to 1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Volumes {
    pub music: f32,
    pub effects: f32,
}

pub enum Track {
    Sequenced(Sequencer),
    File(MusicStream),
}

impl Track {
    pub fn from_file(file: MusicFile) -> Self {
        Self::File(MusicStream::open(file))
    }
}

pub enum MixerCommand {
    PlayEffect {
        id: Id<Sound>,
        limit: u8,
        tones: Arc<[Tone]>,
        params: VoiceParams,
    },
    /// Crossfades to a track, or to silence for `None`. The track ID is returned in its `MixerEvent`.
    PlayMusic(u32, Option<Box<Track>>),
    SetVolumes(Volumes),
}

pub enum MixerEvent {
    TrackEnded(u32),
    TrackFailed(u32, String),
}

/// The game thread's ends of the mixer's channels.
pub struct MixerConnection {
    pub commands: Sender<MixerCommand>,
    pub events: Receiver<MixerEvent>,
}

struct ActiveTrack {
    id: u32,
    track: Box<Track>,
    /// Crossfade position, from 0 to 1.
    fade: f32,
    is_fading_out: bool,
}

pub struct Mixer {
    commands: Receiver<MixerCommand>,
    events: Sender<MixerEvent>,
    is_realtime: bool,
    /// Oldest first.
    effects: Vec<(Id<Sound>, Vec<Voice>)>,
    tracks: Vec<ActiveTrack>,
    voice_seed: u32,
    target_volumes: Volumes,
    volumes: Volumes,
    master: MasterBus,
    block: Block,
    /// The number of frames of `block` already output.
    read_position: usize,
}

fn mix_with_gain_ramp(destination: &mut Bus, source: &Bus, start_gain: f32, end_gain: f32) {
    for index in 0..BLOCK_SIZE {
        let gain = start_gain + (end_gain - start_gain) * (index + 1) as f32 / BLOCK_SIZE as f32;
        destination.dry[index][0] += source.dry[index][0] * gain;
        destination.dry[index][1] += source.dry[index][1] * gain;
        destination.reverb_send[index] += source.reverb_send[index] * gain;
    }
}

impl Mixer {
    /// Unless `is_realtime`, the mixer blocks on music decoding, which makes its output deterministic.
    pub fn new(is_realtime: bool) -> (Self, MixerConnection) {
        let ((command_sender, commands), (events, event_receiver)) = (channel(), channel());
        let (target_volumes, master, block) = (Volumes { music: 1.0, effects: 1.0 }, MasterBus::new(), Bus::SILENT.dry);
        let (effects, tracks, voice_seed) = Default::default();
        let mixer = Self {
            commands,
            events,
            is_realtime,
            effects,
            tracks,
            voice_seed,
            target_volumes,
            volumes: target_volumes,
            master,
            block,
            read_position: BLOCK_SIZE,
        };
        (mixer, MixerConnection { commands: command_sender, events: event_receiver })
    }

    pub fn fill_buffer(&mut self, output: &mut [Frame]) {
        while let Ok(command) = self.commands.try_recv() {
            self.apply_command(command);
        }
        for frame in output {
            if self.read_position == BLOCK_SIZE {
                (self.block, self.read_position) = (self.mix_block(), 0);
            }
            *frame = self.block[self.read_position];
            self.read_position += 1;
        }
    }

    /// Whether any effect or track is still playing.
    pub fn is_playing(&self) -> bool {
        !self.effects.is_empty() || !self.tracks.is_empty()
    }

    fn apply_command(&mut self, command: MixerCommand) {
        match command {
            MixerCommand::SetVolumes(volumes) if self.is_playing() => self.target_volumes = volumes,
            MixerCommand::SetVolumes(volumes) => (self.target_volumes, self.volumes) = (volumes, volumes),
            MixerCommand::PlayMusic(track_id, track) => {
                // If no track is playing, start without a fade-in.
                let fade = if self.tracks.is_empty() { 1.0 } else { 0.0 };
                self.tracks.iter_mut().for_each(|active| active.is_fading_out = true);
                self.tracks.extend(track.map(|track| ActiveTrack { id: track_id, track, fade, is_fading_out: false }));
            }
            // Drop the backlog of stale effects that accumulates while the device is stalled.
            MixerCommand::PlayEffect { .. } if self.effects.len() >= MAX_EFFECTS * 2 => {}
            MixerCommand::PlayEffect { id, limit, tones, params } => {
                self.steal_voices(usize::from(limit.max(1)), |other| other == id);
                self.steal_voices(MAX_EFFECTS, |_| true);
                self.voice_seed = self.voice_seed.wrapping_add(1);
                self.effects.push((id, Voice::from_tones(&tones, params, self.voice_seed).collect()));
            }
        }
    }

    /// Voice stealing: fades out the oldest effects matching `predicate`, so that one more stays within `limit`.
    fn steal_voices(&mut self, limit: usize, predicate: impl Fn(Id<Sound>) -> bool) {
        let playing =
            self.effects.iter_mut().filter(|(id, voices)| predicate(*id) && !voices.iter().all(Voice::is_stolen));
        playing.rev().skip(limit - 1).for_each(|(_, voices)| voices.iter_mut().for_each(Voice::steal));
    }

    fn mix_block(&mut self) -> Block {
        let ease = |current: f32, target: f32| current + (target - current).clamp(-0.02, 0.02);
        let (previous, target) = (self.volumes, self.target_volumes);
        self.volumes =
            Volumes { music: ease(previous.music, target.music), effects: ease(previous.effects, target.effects) };
        let (mut total, mut bus) = (Bus::SILENT, Bus::SILENT);
        self.effects.retain_mut(|(_, voices)| {
            voices.retain_mut(|voice| voice.render_block(&mut bus));
            !voices.is_empty()
        });
        mix_with_gain_ramp(&mut total, &bus, previous.effects, self.volumes.effects);

        let fade_speed = if self.tracks.len() > MAX_FADING_TRACKS + 1 { 20.0 } else { 1.0 };
        let step = BLOCK_SIZE as f32 / SAMPLE_RATE as f32 / CROSSFADE_SECONDS;
        self.tracks.retain_mut(|active| {
            let (mut bus, from) = (Bus::SILENT, active.fade);
            let result = match &mut *active.track {
                Track::Sequenced(sequencer) => Ok(sequencer.render_block(&mut bus)),
                Track::File(file) => file.render_block(&mut bus, self.is_realtime),
            };
            active.fade = (from + if active.is_fading_out { -step * fade_speed } else { step }).clamp(0.0, 1.0);
            // Equal-power curve, so that loudness is constant through the crossfade.
            let curve = |fade: f32| (fade * std::f32::consts::FRAC_PI_2).sin();
            mix_with_gain_ramp(&mut total, &bus, curve(from) * previous.music, curve(active.fade) * self.volumes.music);
            let event = match result {
                Ok(true) => return active.fade > 0.0,
                Ok(false) => MixerEvent::TrackEnded(active.id),
                Err(error) => MixerEvent::TrackFailed(active.id, format!("{error:#}")),
            };
            // The receiver may already have been dropped.
            let _ = self.events.send(event);
            false
        });
        self.master.process_block(total)
    }
}
