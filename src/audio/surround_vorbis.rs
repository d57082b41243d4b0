//! Decodes Vorbis with more than 2 channels. Symphonia 0.6 decodes it wrongly: it mixes coupled channels, and loses the
//! center channel of 7.1.

use super::Frame;
use super::downmix::{downmix_to_stereo, list_vorbis_gains};
use anyhow::{Context, Result};
use lewton::audio::{PreviousWindowRight, read_audio_packet_generic};
use lewton::header::{IdentHeader, SetupHeader, read_header_ident, read_header_setup};
use lewton::samples::InterleavedSamples;
use symphonia::core::packet::Packet;

const IDENTIFICATION_HEADER_BYTES: usize = 30;

pub struct SurroundVorbisDecoder {
    identification: IdentHeader,
    setup: SetupHeader,
    previous_window: PreviousWindowRight,
    gains: Vec<Frame>,
}

impl SurroundVorbisDecoder {
    /// `headers` is the identification header followed by the setup header.
    pub fn new(headers: &[u8]) -> Result<Self> {
        let (identification, setup) =
            headers.split_at_checked(IDENTIFICATION_HEADER_BYTES).context("its Vorbis header is truncated")?;
        let identification = read_header_ident(identification)?;
        let IdentHeader { audio_channels, blocksize_0, blocksize_1, .. } = identification;
        let setup = read_header_setup(setup, audio_channels, (blocksize_0, blocksize_1))?;
        let gains = list_vorbis_gains(audio_channels).context("its Vorbis channel layout is not supported")?;
        Ok(Self { identification, setup, previous_window: PreviousWindowRight::new(), gains })
    }

    pub fn get_sample_rate(&self) -> u32 {
        self.identification.audio_sample_rate
    }

    /// Returns no frames for a damaged packet.
    pub fn decode_to_stereo(&mut self, packet: &Packet) -> Vec<Frame> {
        let decoded: Result<InterleavedSamples<f32>, _> =
            read_audio_packet_generic(&self.identification, &self.setup, &packet.data, &mut self.previous_window);
        let mut frames = decoded.map(|decoded| downmix_to_stereo(&decoded.samples, &self.gains)).unwrap_or_default();
        frames.truncate(frames.len().saturating_sub(packet.trim_end.get() as usize));
        frames
    }
}
