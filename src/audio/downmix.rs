//! Downmixes any channel layout to stereo, with the coefficients of ITU-R BS.775.

use super::Frame;
use std::f32::consts::FRAC_1_SQRT_2;
use symphonia::core::audio::{Channels, Position};

/// Commercial recordings are mastered much louder than the synthesized music. This also leaves the headroom that a
/// downmix needs.
const GAIN: f32 = 0.3;
/// A floating-point sample of a greater magnitude, or NaN, is invalid and is replaced with silence.
const MAX_SAMPLE: f32 = 8.0;

/// Converts interleaved `samples` to stereo frames. `gains` has the left and right gain of each channel.
pub fn downmix_to_stereo(samples: &[f32], gains: &[Frame]) -> Vec<Frame> {
    let mix_frame = |samples: &[f32]| {
        let valid = samples.iter().zip(gains).filter(|(sample, _)| sample.abs() < MAX_SAMPLE);
        valid.fold([0.0; 2], |[left, right], (sample, gain)| {
            [left + sample * gain[0] * GAIN, right + sample * gain[1] * GAIN]
        })
    };
    samples.chunks_exact(gains.len()).map(mix_frame).collect()
}

/// The left and right gain of each channel.
pub fn list_channel_gains(channels: &Channels) -> Vec<Frame> {
    let positions = match channels {
        Channels::Positioned(positions) => Some(*positions),
        _ => Position::from_wave_channel_count(channels.count() as u32),
    };
    match positions {
        Some(positions) => list_position_gains(&Vec::from_iter(positions.iter())),
        None => vec![[(channels.count() as f32).sqrt().recip(); 2]; channels.count()],
    }
}

/// The gains for the channel order of the Vorbis specification, section 4.3.9, which Opus shares.
pub fn list_vorbis_gains(channel_count: u8) -> Option<Vec<Frame>> {
    let (stereo, center) = ([Position::FRONT_LEFT, Position::FRONT_RIGHT], Position::FRONT_CENTER);
    let front = [Position::FRONT_LEFT, center, Position::FRONT_RIGHT];
    let (side, rear) = ([Position::SIDE_LEFT, Position::SIDE_RIGHT], [Position::REAR_LEFT, Position::REAR_RIGHT]);
    Some(list_position_gains(&match channel_count {
        1 => vec![center],
        2 => stereo.to_vec(),
        3 => front.to_vec(),
        4 => [stereo, rear].concat(),
        5 => [&front[..], &rear].concat(),
        6 => [&front[..], &rear, &[Position::LFE1]].concat(),
        7 => [&front[..], &side, &[Position::REAR_CENTER, Position::LFE1]].concat(),
        8 => [&front[..], &side, &rear, &[Position::LFE1]].concat(),
        _ => return None,
    }))
}

/// One channel is mono and two are stereo, whatever their `positions`.
pub fn list_position_gains(positions: &[Position]) -> Vec<Frame> {
    match positions.len() {
        1 => vec![[1.0; 2]],
        2 => vec![[1.0, 0.0], [0.0, 1.0]],
        _ => positions.iter().copied().map(get_position_gain).collect(),
    }
}

fn get_position_gain(position: Position) -> Frame {
    match position {
        Position::FRONT_LEFT | Position::FRONT_LEFT_CENTER | Position::FRONT_LEFT_WIDE => [1.0, 0.0],
        Position::FRONT_RIGHT | Position::FRONT_RIGHT_CENTER | Position::FRONT_RIGHT_WIDE => [0.0, 1.0],
        Position::FRONT_CENTER => [FRAC_1_SQRT_2; 2],
        Position::LFE1 | Position::LFE2 => [0.0; 2],
        Position::REAR_LEFT
        | Position::SIDE_LEFT
        | Position::TOP_FRONT_LEFT
        | Position::TOP_SIDE_LEFT
        | Position::TOP_REAR_LEFT
        | Position::BOTTOM_FRONT_LEFT => [FRAC_1_SQRT_2, 0.0],
        Position::REAR_RIGHT
        | Position::SIDE_RIGHT
        | Position::TOP_FRONT_RIGHT
        | Position::TOP_SIDE_RIGHT
        | Position::TOP_REAR_RIGHT
        | Position::BOTTOM_FRONT_RIGHT => [0.0, FRAC_1_SQRT_2],
        _ => [0.5; 2],
    }
}
