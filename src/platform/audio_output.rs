//! The audio output device. While none is available, the game runs silently and reconnects when one appears.

use crate::audio::{Audio, Mixer, SAMPLE_RATE};
use sdl2::audio::{AudioCallback, AudioDevice, AudioSpecDesired, AudioStatus};
use sdl2::{AudioSubsystem, Sdl, event::Event, event::WindowEvent};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::{Duration, Instant};

/// 12 milliseconds.
const BUFFER_FRAMES: u16 = 512;
/// Interval between reconnection attempts. A restarted sound server sends no event.
const RETRY_INTERVAL: Duration = Duration::from_secs(4);

struct MixerCallback(Option<Mixer>);

impl AudioCallback for MixerCallback {
    type Channel = f32;

    fn callback(&mut self, out: &mut [f32]) {
        // A panic that unwound into SDL would abort the process.
        let mut fill =
            |mixer: &mut Mixer| catch_unwind(AssertUnwindSafe(|| mixer.fill_buffer(out.as_chunks_mut().0))).is_ok();
        if !self.0.as_mut().is_some_and(&mut fill) {
            self.0 = None;
            out.fill(0.0);
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Rescan {
    None,
    /// Rescan the devices of the current audio subsystem.
    Devices,
    /// Reinitialize the audio subsystem, since SDL never reconnects to a sound server.
    Subsystem,
}

pub struct AudioOutput {
    device: Option<AudioDevice<MixerCallback>>,
    system: Option<AudioSubsystem>,
    is_muted: bool,
    rescan: Rescan,
    /// The time of the next reconnection attempt. Set from when a device is lost until one plays again.
    retry_at: Option<Instant>,
    has_logged_error: bool,
}

impl AudioOutput {
    pub fn new(is_muted: bool) -> Self {
        Self {
            device: None,
            system: None,
            is_muted,
            rescan: Rescan::Subsystem,
            retry_at: None,
            has_logged_error: false,
        }
    }

    pub fn handle_event(&mut self, event: &Event) {
        match event {
            // The player may have fixed their audio setup while the window was unfocused.
            Event::Window { win_event: WindowEvent::FocusGained, .. } => self.rescan = Rescan::Subsystem,
            Event::AudioDeviceAdded { .. } | Event::AudioDeviceRemoved { .. } if self.rescan == Rescan::None => {
                self.rescan = Rescan::Devices
            }
            _ => {}
        }
    }

    /// Opens the default device if none is playing and a rescan is due.
    pub fn reconnect_if_needed(&mut self, sdl: &Sdl, audio: &mut Audio) {
        let mut rescan = std::mem::replace(&mut self.rescan, Rescan::None);
        if self.device.take_if(|device| device.status() != AudioStatus::Playing).is_some() {
            (rescan, self.retry_at) = (Rescan::Devices, Some(Instant::now() + RETRY_INTERVAL));
        } else if self.retry_at.is_some_and(|due| Instant::now() >= due) {
            (rescan, self.retry_at) = (Rescan::Subsystem, Some(Instant::now() + RETRY_INTERVAL));
        }
        if self.is_muted || self.device.is_some() || rescan == Rescan::None {
            return;
        }
        if rescan != Rescan::Devices {
            self.system = None;
        }
        let system = self.system.take().map_or_else(|| sdl.audio(), Ok);
        self.system = system.clone().ok();
        let desired_spec =
            AudioSpecDesired { freq: Some(SAMPLE_RATE as i32), channels: Some(2), samples: Some(BUFFER_FRAMES) };
        match system
            .and_then(|system| system.open_playback(None, &desired_spec, |_| MixerCallback(Some(audio.connect(true)))))
        {
            Ok(device) => {
                self.device.insert(device).resume();
                (self.retry_at, self.has_logged_error) = (None, false);
            }
            Err(_) if std::mem::replace(&mut self.has_logged_error, true) => {}
            Err(error) => log::warn!("cannot open an audio device: {error}"),
        }
    }
}
