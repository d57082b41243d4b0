//! Converts a stream of stereo frames to the mixer's sample rate.

use super::{Frame, SAMPLE_RATE};
use anyhow::Result;
use rubato::audioadapter_buffers::direct::InterleavedSlice;
use rubato::{Async, FixedAsync, Resampler, SincInterpolationParameters, WindowFunction};

const CHUNK_FRAMES: usize = 1024;
/// The filter length in output frames. It keeps the transition band above the audible range.
const FILTER_FRAMES: usize = 128;

/// The input's sample rate may change between calls.
#[derive(Default)]
pub struct StreamResampler {
    /// `None` while the input needs no conversion.
    segment: Option<Segment>,
}

/// The conversion of consecutive frames that have one sample rate.
struct Segment {
    sample_rate: u32,
    resampler: Async<f32>,
    /// Input that does not yet fill a chunk.
    pending: Vec<Frame>,
    input_count: u64,
    /// Includes the frames of the filter's delay, which are discarded.
    output_count: u64,
}

impl StreamResampler {
    /// Returns the output that is complete so far, which may be empty.
    pub fn resample(&mut self, frames: Vec<Frame>, sample_rate: u32) -> Result<Vec<Frame>> {
        let mut output = Vec::new();
        if self.segment.as_ref().map_or(SAMPLE_RATE, |segment| segment.sample_rate) != sample_rate {
            output = self.flush()?;
            self.segment = (sample_rate != SAMPLE_RATE).then(|| Segment::new(sample_rate)).transpose()?;
        }
        match &mut self.segment {
            Some(segment) => {
                segment.input_count += frames.len() as u64;
                segment.pending.extend(frames);
                while segment.pending.len() >= CHUNK_FRAMES {
                    segment.convert_chunk(&mut output)?;
                }
            }
            None => output.extend(frames),
        }
        Ok(output)
    }

    /// Returns the remaining output at the end of the input.
    pub fn flush(&mut self) -> Result<Vec<Frame>> {
        let mut output = Vec::new();
        let Some(mut segment) = self.segment.take() else { return Ok(output) };
        let end = segment.resampler.output_delay() as u64
            + segment.input_count * u64::from(SAMPLE_RATE) / u64::from(segment.sample_rate);
        while segment.output_count < end {
            segment.pending.resize(CHUNK_FRAMES, [0.0; 2]);
            segment.convert_chunk(&mut output)?;
        }
        output.truncate(output.len().saturating_sub((segment.output_count - end) as usize));
        Ok(output)
    }
}

impl Segment {
    fn new(sample_rate: u32) -> Result<Self> {
        let filter_length = FILTER_FRAMES * sample_rate.div_ceil(SAMPLE_RATE) as usize;
        let parameters = SincInterpolationParameters::new(filter_length, WindowFunction::BlackmanHarris2);
        let ratio = f64::from(SAMPLE_RATE) / f64::from(sample_rate);
        let resampler = Async::new_sinc(ratio, 1.0, &parameters, CHUNK_FRAMES, 2, FixedAsync::Input)?;
        Ok(Self { sample_rate, resampler, pending: Vec::new(), input_count: 0, output_count: 0 })
    }

    /// Converts the first `CHUNK_FRAMES` of `pending`, and appends the result to `output`.
    fn convert_chunk(&mut self, output: &mut Vec<Frame>) -> Result<()> {
        let input = InterleavedSlice::new(self.pending.as_flattened(), 2, CHUNK_FRAMES)?;
        let samples = self.resampler.process(&input, None)?.take_data();
        let frames: &[Frame] = samples.as_chunks().0;
        let delay = (self.resampler.output_delay() as u64).saturating_sub(self.output_count);
        output.extend(frames.iter().skip(delay as usize));
        self.output_count += frames.len() as u64;
        self.pending.drain(..CHUNK_FRAMES);
        Ok(())
    }
}
