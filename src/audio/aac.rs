//! Decodes AAC, including HE-AAC v1 and v2, in up to 8 channels.

use super::decoder::DecodedPacket;
use super::downmix::{downmix_to_stereo, list_position_gains};
use anyhow::{Result, anyhow};
use symphonia::core::audio::Position;
use syom::{AacError, Channel, DecodeOptions, Decoder, Layout};

pub struct AacDecoder {
    /// The `AudioSpecificConfig`, or `None` if each packet has an ADTS header.
    config: Option<Vec<u8>>,
    decoder: Decoder,
    /// The first packet, if the layout is a program config element. An ADTS stream may have that in no other packet.
    layout_packet: Option<Vec<u8>>,
}

impl AacDecoder {
    pub fn new(config: Option<&[u8]>) -> Result<Self> {
        let config = config.map(substitute_channel_configuration);
        let decoder = create_decoder(config.as_deref()).map_err(|error| match error {
            AacError::Unsupported(_) => anyhow!("its audio is an uncommon variant of AAC, which is not supported"),
            error => anyhow!("its AAC header is damaged ({error})"),
        })?;
        Ok(Self { config, decoder, layout_packet: None })
    }

    /// Returns `None` for a damaged packet.
    pub fn decode_to_stereo(&mut self, packet: &[u8]) -> Option<DecodedPacket> {
        // A `Decoder` rejects every packet after an error, and a change of sample rate or channels is an error.
        self.decode_packet(packet).or_else(|| {
            self.decoder = create_decoder(self.config.as_deref()).ok()?;
            if let Some(layout_packet) = self.layout_packet.take() {
                self.decode_packet(&layout_packet);
            }
            self.decode_packet(packet)
        })
    }

    fn decode_packet(&mut self, packet: &[u8]) -> Option<DecodedPacket> {
        let mut decoded = None;
        let append_frame = |frame: syom::Frame| {
            if frame.meta.layout == Layout::Pce {
                self.layout_packet.get_or_insert_with(|| packet.to_vec());
            }
            let gains = list_position_gains(&list_positions(&Vec::from_iter(frame.meta.labels())));
            if !gains.is_empty() && gains.len() == frame.planar.len() {
                let interleaved =
                    (0..frame.samples).flat_map(|index| frame.planar.iter().map(move |plane| plane[index]));
                let empty_packet = DecodedPacket { frames: Vec::new(), sample_rate: frame.sample_rate };
                decoded
                    .get_or_insert(empty_packet)
                    .frames
                    .extend(downmix_to_stereo(&Vec::from_iter(interleaved), &gains));
            }
            Ok(())
        };
        match self.config {
            Some(_) => self.decoder.decode_au(packet, append_frame).ok()?,
            None => drop(self.decoder.feed(packet, append_frame).ok()?),
        }
        decoded
    }
}

fn create_decoder(config: Option<&[u8]>) -> syom::Result<Decoder> {
    let options = DecodeOptions::unbounded();
    match config {
        Some(config) => Decoder::from_asc(config, options),
        None => Ok(Decoder::new(options)),
    }
}

/// `syom` knows the channel configurations up to 7. This replaces a later one with one that has the same downmix.
fn substitute_channel_configuration(config: &[u8]) -> Vec<u8> {
    let mut config = config.to_vec();
    // The fields have 5, 4 and 4 bits. An escape value in one of the first two would move the third.
    if let Some(bytes) = config.first_chunk_mut()
        && let bits = u16::from_be_bytes(*bytes)
        && let (0..31, 0..15, channel_configuration) = (bits >> 11, (bits >> 7) & 0xf, (bits >> 3) & 0xf)
    {
        let substitute = match channel_configuration {
            // 6.1 is decoded as 5.1 and one unlabeled channel.
            11 => 6,
            // 7.1 with a rear or a top pair.
            12 | 14 => 7,
            other => other,
        };
        *bytes = ((bits & !(0xf << 3)) | (substitute << 3)).to_be_bytes();
    }
    config
}

fn list_positions(mut labels: &[Channel]) -> Vec<Position> {
    let (has_lfe, mut positions) = (labels.contains(&Channel::Lfe), Vec::new());
    while let Some((label, remaining)) = labels.split_first() {
        labels = remaining;
        let position = match label {
            Channel::FrontLeft => Position::FRONT_LEFT,
            Channel::FrontRight => Position::FRONT_RIGHT,
            Channel::FrontCenter => Position::FRONT_CENTER,
            Channel::Lfe => Position::LFE1,
            Channel::BackLeft => Position::REAR_LEFT,
            Channel::BackRight => Position::REAR_RIGHT,
            Channel::SideLeft => Position::SIDE_LEFT,
            Channel::SideRight => Position::SIDE_RIGHT,
            // A second rear pair has no labels.
            Channel::Other if let [Channel::Other, remaining @ ..] = labels => {
                labels = remaining;
                positions.push(Position::REAR_LEFT);
                Position::REAR_RIGHT
            }
            // FFmpeg declares the LFE channel of 5.1 (side), 6.1 and others as a single side channel.
            Channel::Other if !has_lfe && positions.last() == Some(&Position::FRONT_CENTER) => Position::LFE1,
            _ => Position::REAR_CENTER,
        };
        positions.push(position);
    }
    positions
}
