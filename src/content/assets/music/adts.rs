//! Demuxes ADTS, the container of `.aac` files. Unlike Symphonia's demuxer, it keeps each frame's header, which has the
//! profile, and it reports a change of sample rate or channels between concatenated files.

use symphonia::core::codecs::CodecParameters;
use symphonia::core::codecs::audio::{AudioCodecParameters, well_known::CODEC_ID_AAC};
use symphonia::core::errors::{Error, Result, SeekErrorKind};
use symphonia::core::formats::prelude::*;
use symphonia::core::formats::probe::{ProbeFormatData, ProbeableFormat, Score, Scoreable};
use symphonia::core::formats::well_known::FORMAT_ID_ADTS;
use symphonia::core::io::{MediaSourceStream, ReadBytes, ScopedStream, SeekBuffered};
use symphonia::core::meta::{Metadata, MetadataLog};
// `support_format` expands to paths in `symphonia_core`.
use symphonia::core::{self as symphonia_core, support_format};

const FORMAT_INFO: FormatInfo =
    FormatInfo { format: FORMAT_ID_ADTS, short_name: "aac", long_name: "Audio Data Transport Stream" };
const HEADER_BYTES: usize = 7;
const TRACK_ID: u32 = 0;

struct Header {
    /// The bits of the profile, sample rate and channel configuration.
    format: [u8; 2],
    /// Includes the header.
    frame_bytes: usize,
}

impl Header {
    fn parse(bytes: &[u8]) -> Option<Self> {
        let &[0xff, sync, format_high, format_low, size_middle, size_low, _, ..] = bytes else { return None };
        let frame_bytes = (u32::from_be_bytes([0, format_low & 0x03, size_middle, size_low]) >> 5) as usize;
        (sync & 0xf6 == 0xf0 && frame_bytes > HEADER_BYTES)
            .then_some(Self { format: [format_high & 0xfd, format_low & 0xc0], frame_bytes })
    }
}

/// Returns the next `byte_count` bytes without consuming them, or `None` if the stream ends before that.
fn peek_bytes(stream: &mut (impl ReadBytes + SeekBuffered), byte_count: usize) -> Option<Box<[u8]>> {
    let start = stream.pos();
    let bytes = stream.read_boxed_slice_exact(byte_count);
    stream.seek_buffered(start);
    bytes.ok()
}

/// Returns the header at the position of `stream`, if it has `expected_format` or the next frame has the same format.
/// A sync word alone is not enough: it also occurs in tags and in damaged data.
fn peek_header(stream: &mut (impl ReadBytes + SeekBuffered), expected_format: Option<[u8; 2]>) -> Option<Header> {
    let header = Header::parse(&peek_bytes(stream, HEADER_BYTES)?)?;
    if Some(header.format) == expected_format {
        return Some(header);
    }
    let next_header = Header::parse(&peek_bytes(stream, header.frame_bytes + HEADER_BYTES)?[header.frame_bytes..])?;
    (next_header.format == header.format).then_some(header)
}

/// Each packet is one whole frame. The track has no `extra_data`, and packets have no timestamps.
pub struct AdtsReader<'s> {
    stream: MediaSourceStream<'s>,
    /// The `Header::format` of the last frame.
    format: Option<[u8; 2]>,
    tracks: [Track; 1],
    media_info: MediaInfo,
    metadata: MetadataLog,
}

impl Scoreable for AdtsReader<'_> {
    fn score(mut stream: ScopedStream<&mut MediaSourceStream<'_>>) -> Result<Score> {
        Ok(peek_header(&mut stream, None).map_or(Score::Unsupported, |_| Score::Supported(u8::MAX)))
    }
}

impl ProbeableFormat<'_> for AdtsReader<'_> {
    fn try_probe_new(stream: MediaSourceStream<'_>, _: FormatOptions) -> Result<Box<dyn FormatReader + '_>> {
        let (mut track, mut parameters) = (Track::new(TRACK_ID), AudioCodecParameters::new());
        parameters.for_codec(CODEC_ID_AAC);
        track.with_codec_params(CodecParameters::Audio(parameters));
        let media_info = MediaInfo::from_track(&track);
        Ok(Box::new(AdtsReader { stream, format: None, tracks: [track], media_info, metadata: MetadataLog::default() }))
    }

    fn probe_data() -> &'static [ProbeFormatData] {
        // MPEG-4 and MPEG-2, each with and without a CRC.
        &[support_format!(FORMAT_INFO, &[], &[], &[b"\xff\xf0", b"\xff\xf1", b"\xff\xf8", b"\xff\xf9"])]
    }
}

impl FormatReader for AdtsReader<'_> {
    /// Fails with `UnexpectedEof` at the end of the file, because ADTS has no end marker.
    fn next_packet(&mut self) -> Result<Option<Packet>> {
        let mut expected_format = self.format;
        let header = loop {
            if let Some(header) = peek_header(&mut self.stream, expected_format.take()) {
                break header;
            }
            self.stream.read_byte()?;
        };
        if self.format.replace(header.format).is_some_and(|previous| previous != header.format) {
            return Err(Error::ResetRequired);
        }
        let frame = self.stream.read_boxed_slice_exact(header.frame_bytes)?;
        Ok(Some(Packet::new(TRACK_ID, Timestamp::ZERO, Duration::ZERO, frame)))
    }

    fn seek(&mut self, _: SeekMode, _: SeekTo) -> Result<SeekedTo> {
        Err(Error::SeekError(SeekErrorKind::Unseekable))
    }

    fn format_info(&self) -> &FormatInfo {
        &FORMAT_INFO
    }

    fn media_info(&self) -> &MediaInfo {
        &self.media_info
    }

    fn metadata(&mut self) -> Metadata<'_> {
        self.metadata.metadata()
    }

    fn tracks(&self) -> &[Track] {
        &self.tracks
    }

    fn into_inner<'s>(self: Box<Self>) -> MediaSourceStream<'s>
    where
        Self: 's,
    {
        self.stream
    }
}
