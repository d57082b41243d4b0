//! Decodes a music file to stereo frames.

use super::Frame;
use super::aac::AacDecoder;
use super::downmix::{downmix_to_stereo, list_channel_gains};
use super::opus::OpusDecoder;
use super::surround_vorbis::SurroundVorbisDecoder;
use crate::content::MusicFile;
use anyhow::{Context, Result, anyhow, ensure};
use std::{io::ErrorKind, ops::RangeInclusive};
use symphonia::core::codecs::audio::{AudioCodecParameters, AudioDecoder, AudioDecoderOptions, well_known as codecs};
use symphonia::core::errors::Error;
use symphonia::core::formats::{FormatReader, TrackType};
use symphonia::core::packet::Packet;

const SAMPLE_RATES: RangeInclusive<u32> = 1000..=768_000;

pub struct DecodedPacket {
    pub frames: Vec<Frame>,
    pub sample_rate: u32,
}

enum PacketDecoder {
    Aac(Box<AacDecoder>),
    Opus(OpusDecoder),
    Symphonia(Box<dyn AudioDecoder>),
    SurroundVorbis(Box<SurroundVorbisDecoder>),
}

pub struct MusicDecoder {
    container: Box<dyn FormatReader>,
    track_id: u32,
    decoder: PacketDecoder,
    /// Whether the current stream has produced a frame. A chained Ogg or ADTS file is a sequence of streams.
    has_decoded_stream: bool,
    has_decoded_file: bool,
}

/// Opens `file` and passes its decoder to `read`. An error names the file.
pub fn with_decoder(file: &MusicFile, read: impl FnOnce(&mut MusicDecoder) -> Result<()>) -> Result<()> {
    file.with_container(|container| {
        let (track_id, decoder) = open_track(&*container)?;
        read(&mut MusicDecoder { container, track_id, decoder, has_decoded_stream: false, has_decoded_file: false })
    })
}

/// Demuxes all of `file`, and decodes the first packet of each of its streams.
pub fn verify_music_file(file: &MusicFile) -> Result<()> {
    with_decoder(file, |decoder| {
        while let Some(packet) = decoder.read_packet()? {
            if !decoder.has_decoded_stream {
                decoder.decode_to_stereo(&packet)?;
            }
        }
        Ok(())
    })
}

impl MusicDecoder {
    /// Returns `None` at the end of the file.
    pub fn decode_packet(&mut self) -> Result<Option<DecodedPacket>> {
        while let Some(packet) = self.read_packet()? {
            if let Some(decoded) = self.decode_to_stereo(&packet)? {
                return Ok(Some(decoded));
            }
        }
        Ok(None)
    }

    /// Returns the next packet of the audio track, or `None` at the end of a file that had samples.
    fn read_packet(&mut self) -> Result<Option<Packet>> {
        loop {
            match self.container.next_packet() {
                Ok(Some(packet)) if packet.track_id == self.track_id => return Ok(Some(packet)),
                Ok(Some(_)) => {}
                Ok(None) => break,
                // A recorded stream has no valid length or end marker.
                Err(Error::IoError(error)) if error.kind() == ErrorKind::UnexpectedEof => break,
                Err(Error::ResetRequired) => {
                    (self.track_id, self.decoder) =
                        open_track(&*self.container).context("playback stops at a chained stream")?;
                    self.has_decoded_stream = false;
                }
                Err(error) => return Err(error).context("playback stops where the file is damaged"),
            }
        }
        ensure!(self.has_decoded_file, "it contains no samples that can be decoded");
        Ok(None)
    }

    /// Returns `None` for a packet that is damaged or has no samples.
    fn decode_to_stereo(&mut self, packet: &Packet) -> Result<Option<DecodedPacket>> {
        let decoded = match &mut self.decoder {
            PacketDecoder::Aac(decoder) => decoder.decode_to_stereo(&packet.data),
            PacketDecoder::Opus(decoder) => decoder.decode_to_stereo(packet),
            PacketDecoder::Symphonia(decoder) => decode_with_symphonia(decoder, packet)?,
            PacketDecoder::SurroundVorbis(decoder) => {
                Some(DecodedPacket { frames: decoder.decode_to_stereo(packet), sample_rate: decoder.get_sample_rate() })
            }
        };
        let Some(decoded) = decoded.filter(|decoded| !decoded.frames.is_empty()) else { return Ok(None) };
        let sample_rate = decoded.sample_rate;
        ensure!(
            SAMPLE_RATES.contains(&sample_rate),
            "its sample rate of {sample_rate} Hz is outside the limits of {} to {} Hz",
            SAMPLE_RATES.start(),
            SAMPLE_RATES.end()
        );
        (self.has_decoded_stream, self.has_decoded_file) = (true, true);
        Ok(Some(decoded))
    }
}

/// Returns `None` for a damaged packet.
fn decode_with_symphonia(decoder: &mut Box<dyn AudioDecoder>, packet: &Packet) -> Result<Option<DecodedPacket>> {
    let is_mp3 = decoder.codec_params().codec == codecs::CODEC_ID_MP3;
    let mut result = decoder.decode(packet);
    // Concatenated MP3 files can differ in sample rate or channels, and a decoder accepts only its first.
    if is_mp3 && result.is_err() {
        *decoder = create_symphonia_decoder(decoder.codec_params())?;
        result = decoder.decode(packet);
    }
    let buffer = match result {
        Ok(buffer) => buffer,
        Err(Error::DecodeError(_) | Error::IoError(_)) => return Ok(None),
        Err(error) => return Err(error).context("decoding failed"),
    };
    let (gains, mut samples) = (list_channel_gains(buffer.spec().channels()), Vec::new());
    ensure!(!gains.is_empty(), "it has no channels");
    buffer.copy_to_vec_interleaved(&mut samples);
    Ok(Some(DecodedPacket { frames: downmix_to_stereo(&samples, &gains), sample_rate: buffer.spec().rate() }))
}

/// Returns the ID of the default audio track, and a decoder for it.
fn open_track(container: &dyn FormatReader) -> Result<(u32, PacketDecoder)> {
    let track = container.default_track(TrackType::Audio);
    let (id, parameters) = track
        .and_then(|track| Some((track.id, track.codec_params.as_ref()?.audio()?)))
        .context("it has no audio track in a supported codec")?;
    let header = parameters.extra_data.as_deref();
    let decoder = match parameters.codec {
        codecs::CODEC_ID_AAC => PacketDecoder::Aac(Box::new(AacDecoder::new(header)?)),
        codecs::CODEC_ID_OPUS => PacketDecoder::Opus(OpusDecoder::new(header.unwrap_or_default())?),
        codecs::CODEC_ID_VORBIS if is_surround(parameters) => {
            PacketDecoder::SurroundVorbis(Box::new(SurroundVorbisDecoder::new(header.unwrap_or_default())?))
        }
        _ => PacketDecoder::Symphonia(create_symphonia_decoder(parameters)?),
    };
    Ok((id, decoder))
}

fn create_symphonia_decoder(parameters: &AudioCodecParameters) -> Result<Box<dyn AudioDecoder>> {
    // Gapless trimming would cut an MP3 file at its declared length, which may be an estimate or cover only a part.
    let options = AudioDecoderOptions::default().gapless(parameters.codec != codecs::CODEC_ID_MP3);
    symphonia::default::get_codecs().make_audio_decoder(parameters, &options).map_err(|error| match error {
        Error::Unsupported(_) => anyhow!("its audio is {}, which is not supported", describe_codec(parameters)),
        error => anyhow!("its audio header is damaged ({error})"),
    })
}

fn is_surround(parameters: &AudioCodecParameters) -> bool {
    parameters.channels.as_ref().is_some_and(|channels| channels.count() > 2)
}

/// Names a codec for which there is no decoder.
fn describe_codec(parameters: &AudioCodecParameters) -> &'static str {
    match parameters.codec {
        codecs::CODEC_ID_AC3 | codecs::CODEC_ID_EAC3 | codecs::CODEC_ID_TRUEHD => "Dolby Digital",
        codecs::CODEC_ID_DCA => "DTS",
        codecs::CODEC_ID_MP1 | codecs::CODEC_ID_MP2 => "MPEG Layer I or II",
        _ => "in an uncommon codec",
    }
}
