//! Decodes Opus, as RFC 7845 specifies: with its channel mapping, pre-skip and output gain.

use super::Frame;
use super::decoder::DecodedPacket;
use super::downmix::{downmix_to_stereo, list_channel_gains, list_vorbis_gains};
use anyhow::{Context, Result, bail};
use opus::MSDecoder;
use symphonia::core::audio::Channels;
use symphonia::core::packet::Packet;

/// The rate of every Opus stream, whatever its header gives as the rate of the encoder's input.
const SAMPLE_RATE: u32 = 48_000;
/// 120 ms.
const MAX_PACKET_FRAMES: usize = 5760;
const DAMAGED_HEADER: &str = "its Opus header is damaged";

pub struct OpusDecoder {
    decoder: MSDecoder,
    gains: Vec<Frame>,
    /// The frames of the encoder's delay that are still to be discarded. They can span several packets.
    pre_skip_frames: usize,
    samples: Vec<f32>,
}

impl OpusDecoder {
    /// `header` is the identification header, from its `OpusHead` signature on.
    pub fn new(header: &[u8]) -> Result<Self> {
        let (fields, mapping_table) = header.split_first_chunk::<19>().context(DAMAGED_HEADER)?;
        let [.., version, channel_count, skip_0, skip_1, _, _, _, _, gain_0, gain_1, mapping_family] = *fields;
        // Version 0 is the `dOps` box of MP4, which is big-endian.
        let parse_u16 = if version == 0 { u16::from_be_bytes } else { u16::from_le_bytes };
        let (stream_count, coupled_count, mapping) = match (mapping_family, channel_count, mapping_table) {
            (0, 1, _) => (1, 0, &[0][..]),
            (0, 2, _) => (1, 1, &[0, 1][..]),
            (1 | 255, _, [stream_count, coupled_count, mapping @ ..]) => {
                (*stream_count, *coupled_count, mapping.get(..channel_count.into()).context(DAMAGED_HEADER)?)
            }
            (2 | 3, ..) => bail!("its audio is ambisonic Opus, which is not supported"),
            _ => bail!(DAMAGED_HEADER),
        };
        let mut decoder = MSDecoder::new(SAMPLE_RATE, stream_count, coupled_count, mapping).context(DAMAGED_HEADER)?;
        decoder.set_gain(parse_u16([gain_0, gain_1]).cast_signed().into())?;
        let gains = match mapping_family {
            255 => list_channel_gains(&Channels::Discrete(channel_count.into())),
            _ => list_vorbis_gains(channel_count).context(DAMAGED_HEADER)?,
        };
        let samples = vec![0.0; MAX_PACKET_FRAMES * gains.len()];
        Ok(Self { decoder, gains, pre_skip_frames: parse_u16([skip_0, skip_1]).into(), samples })
    }

    /// Returns `None` for a damaged packet.
    pub fn decode_to_stereo(&mut self, packet: &Packet) -> Option<DecodedPacket> {
        // For an empty packet, libopus would fill all of `samples` with loss concealment.
        if packet.data.is_empty() {
            return None;
        }
        let frame_count = self.decoder.decode_float(&packet.data, &mut self.samples, false).ok()?;
        let start = self.pre_skip_frames.min(frame_count);
        let end = frame_count.saturating_sub(packet.trim_end.get() as usize).max(start);
        self.pre_skip_frames -= start;
        let samples = &self.samples[start * self.gains.len()..end * self.gains.len()];
        Some(DecodedPacket { frames: downmix_to_stereo(samples, &self.gains), sample_rate: SAMPLE_RATE })
    }
}
