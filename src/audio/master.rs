//! Master bus: reverb, a DC-blocking filter, and a limiter with one block of look-ahead.

use super::voice::Bus;
use super::{BLOCK_SIZE, Block, SAMPLE_RATE};
use freeverb::Freeverb;

/// -1 dBFS.
const CEILING: f32 = 0.89;
/// The fraction of the gain reduction that the limiter releases per block.
const LIMITER_RELEASE: f32 = 0.008;
/// High-pass cutoff of about 20 Hz.
const DC_POLE: f32 = 0.997;

pub struct MasterBus {
    reverb: Freeverb<f64>,
    /// Low-pass state of the reverb send. It is subtracted from the send to remove low frequencies.
    send_low_pass: f32,
    /// The previous input and output of the DC filter, per channel.
    dc_state: [(f32, f32); 2],
    delayed_block: Block,
    /// The maximum gain that keeps `delayed_block` under `CEILING`.
    max_gain: f32,
    gain: f32,
}

impl MasterBus {
    pub fn new() -> Self {
        let mut reverb = Freeverb::new(SAMPLE_RATE as usize);
        reverb.set_room_size(0.84);
        reverb.set_dampening(0.6);
        reverb.set_dry(0.0);
        Self {
            reverb,
            send_low_pass: 0.0,
            dc_state: [(0.0, 0.0); 2],
            delayed_block: Bus::SILENT.dry,
            max_gain: 1.0,
            gain: 1.0,
        }
    }

    /// Processes `bus` and returns the previous block.
    pub fn process_block(&mut self, mut bus: Bus) -> Block {
        // The 1e-12 offset avoids slow denormal arithmetic during silence.
        let sanitize = |sample: f32| if sample.abs() < 1e3 { sample + 1e-12 } else { 0.0 };
        let mut peak = CEILING;
        for (frame, send) in bus.dry.iter_mut().zip(bus.reverb_send) {
            self.send_low_pass += (sanitize(send) - self.send_low_pass) * 0.03;
            let send = f64::from(sanitize(send - self.send_low_pass));
            let (left, right) = self.reverb.tick((send, send));
            for ((sample, wet), (previous_input, previous_output)) in
                frame.iter_mut().zip([left, right]).zip(&mut self.dc_state)
            {
                let mixed = sanitize(*sample + wet as f32);
                (*previous_input, *previous_output) =
                    (mixed, sanitize(mixed - *previous_input + DC_POLE * *previous_output));
                *sample = *previous_output;
                peak = peak.max(sample.abs());
            }
        }
        // Both ends of the gain ramp satisfy the delayed block's limit, and its end also satisfies the next block's.
        let target = (self.gain + (1.0 - self.gain) * LIMITER_RELEASE).min(self.max_gain).min(CEILING / peak);
        let (mut output, slope) =
            (std::mem::replace(&mut self.delayed_block, bus.dry), (target - self.gain) / BLOCK_SIZE as f32);
        for (index, frame) in output.iter_mut().enumerate() {
            let gain = self.gain + slope * (index + 1) as f32;
            *frame = [frame[0] * gain, frame[1] * gain];
        }
        (self.gain, self.max_gain) = (target, CEILING / peak);
        output
    }
}
