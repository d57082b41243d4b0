//! Streams music files from mods. A decoder thread buffers ahead, so the audio thread never blocks on disk I/O.

use super::Frame;
use super::decoder::with_decoder;
use super::resampler::StreamResampler;
use super::voice::Bus;
use crate::content::MusicFile;
use crate::content::import::sanitize_message;
use anyhow::Result;
use std::sync::mpsc::{Receiver, TryRecvError, sync_channel};
use std::thread;

/// About one second of audio for most files.
const BUFFERED_PACKETS: usize = 48;

/// Passes the frames of `file`, at the mixer's sample rate, to `consume` until it returns false. Fails only if no frame
/// can be decoded: a file that is damaged further on plays up to the damage.
fn stream_file(file: &MusicFile, mut consume: impl FnMut(Vec<Frame>) -> bool) -> Result<()> {
    let (mut resampler, mut has_started) = (StreamResampler::default(), false);
    let mut emit = |frames: Vec<Frame>| frames.is_empty() || consume(frames);
    let result = with_decoder(file, |decoder| {
        while let Some(packet) = decoder.decode_packet()? {
            has_started = true;
            if !emit(resampler.resample(packet.frames, packet.sample_rate)?) {
                break;
            }
        }
        Ok(())
    });
    emit(resampler.flush()?);
    match result {
        Err(error) if has_started => log::warn!("{}", sanitize_message(&format!("{error:#}"))),
        result => result?,
    }
    Ok(())
}

pub struct MusicStream {
    packets: Receiver<Result<Vec<Frame>>>,
    packet: std::vec::IntoIter<Frame>,
    /// The last output frame. It decays to zero at end of file or on a buffer underrun, to avoid a click.
    last_frame: Frame,
}

impl MusicStream {
    pub fn open(file: MusicFile) -> Self {
        let (sender, packets) = sync_channel(BUFFERED_PACKETS);
        let spawned = thread::Builder::new().name("music".into()).spawn(move || {
            if let Err(error) = stream_file(&file, |frames| sender.send(Ok(frames)).is_ok()) {
                // A send error means that the mixer dropped this stream, so the error is no longer relevant.
                let _ = sender.send(Err(error));
            }
        });
        spawned.map(drop).unwrap_or_else(|error| log::warn!("failed to spawn the music decoder thread: {error}"));
        Self { packets, packet: Vec::new().into_iter(), last_frame: [0.0; 2] }
    }

    /// Renders one block into a silent `bus`, and returns whether more remains. If `is_realtime`, it never blocks.
    pub(super) fn render_block(&mut self, bus: &mut Bus, is_realtime: bool) -> Result<bool> {
        let mut has_more = true;
        for frame in &mut bus.dry {
            if self.packet.len() == 0 {
                match if is_realtime { self.packets.try_recv() } else { self.packets.recv().map_err(Into::into) } {
                    Ok(packet) => self.packet = packet?.into_iter(),
                    Err(error) => has_more = error == TryRecvError::Empty || self.last_frame != [0.0; 2],
                }
            }
            let faded = self.last_frame.map(|sample| if sample.abs() > 1e-4 { sample * 0.99 } else { 0.0 });
            self.last_frame = self.packet.next().unwrap_or(faded);
            *frame = self.last_frame;
        }
        Ok(has_more)
    }
}
