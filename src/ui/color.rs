//! ARGB color type and the UI palette.

use crate::content::Rgb;

/// `0xAARRGGBB`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Color(pub u32);

impl Color {
    pub const BLACK: Self = Self::from_hex(0x070405);
    /// The ground of a recess.
    pub const WELL: Self = Self::from_hex(0x110c0e);
    pub const PANEL: Self = Self::from_hex(0x1d1516);
    pub const RAISED: Self = Self::from_hex(0x2c201e);
    /// The glass of a terminal.
    pub const SCREEN: Self = Self::from_hex(0x08140f);
    pub const BORDER: Self = Self::from_hex(0x6b4c2a);
    /// The default accent of a control.
    pub const BRASS: Self = Self::from_hex(0xc8953c);
    /// Titles and headings.
    pub const GOLD: Self = Self::from_hex(0xf2cf82);
    pub const PAPER: Self = Self::from_hex(0xd8c8a0);
    pub const INK: Self = Self::from_hex(0x2a1a14);
    pub const RED_INK: Self = Self::from_hex(0x8c2420);
    /// The ruled lines of paper.
    pub const RULE: Self = Self::from_hex(0xb09c74);
    /// Marks success and improvement, and is the color of terminal text.
    pub const GREEN: Self = Self::from_hex(0x7fdc8a);
    pub const TEXT: Self = Self::from_hex(0xeadfc8);
    pub const DIM: Self = Self::from_hex(0xab9a82);
    pub const FAINT: Self = Self::from_hex(0x6a5c50);
    pub const WHITE: Self = Self::from_hex(0xffffff);
    /// Marks purchasable items and spendable resources.
    pub const AMBER: Self = Self::from_hex(0xffbe4d);
    pub const ORANGE: Self = Self::from_hex(0xff8a30);
    pub const RED: Self = Self::from_hex(0xff6257);
    pub const YELLOW: Self = Self::from_hex(0xffe55c);
    pub const PURPLE: Self = Self::from_hex(0xc07aff);
    pub const LIFE: Self = Self::from_hex(0xd2303c);
    pub const SHIELD: Self = Self::from_hex(0xc9b6f5);
    pub const MANA: Self = Self::from_hex(0x3b78f0);
    pub const EXPERIENCE: Self = Self::from_hex(0x8fd6ff);
    pub const PASTE: Self = Self::from_hex(0x9be03a);

    pub const fn from_hex(rgb: u32) -> Self {
        Self(0xff00_0000 | rgb)
    }

    pub fn alpha(self) -> u8 {
        (self.0 >> 24) as u8
    }

    pub fn with_opacity(self, opacity: f32) -> Self {
        Self(((f32::from(self.alpha()) * opacity.clamp(0.0, 1.0)) as u32) << 24 | self.0 & 0xff_ffff)
    }

    /// Multiplies the color channels by `factor`.
    pub fn scale_brightness(self, factor: f32) -> Self {
        let [alpha, channels @ ..] = self.0.to_be_bytes();
        let [r, g, b] = channels.map(|channel| (f32::from(channel) * factor).round() as u8);
        Self(u32::from_be_bytes([alpha, r, g, b]))
    }

    /// Converts a text color for a dark ground to one for paper, with the same hue and a similar contrast.
    pub fn to_ink(self) -> Self {
        let [alpha, channels @ ..] = self.0.to_be_bytes().map(f32::from);
        let (min, max) = (channels.into_iter().fold(255.0, f32::min), channels.into_iter().fold(0.0, f32::max));
        let ink = match max - min {
            _ if max < 90.0 => return self,
            ..60.0 => Self::INK.lerp(Self::PAPER, ((230.0 - max) / 260.0).max(0.0)),
            chroma => Self::from(channels.map(|channel| (12.0 + ((channel - min) / chroma).powi(2) * 92.0) as u8)),
        };
        ink.with_opacity(alpha / 255.0)
    }

    pub fn lerp(self, other: Self, fraction: f32) -> Self {
        let (from, to) = (self.0.to_be_bytes().map(f32::from), other.0.to_be_bytes().map(f32::from));
        Self(u32::from_be_bytes(std::array::from_fn(|channel| {
            (from[channel] + (to[channel] - from[channel]) * fraction) as u8
        })))
    }
}

impl From<Rgb> for Color {
    fn from([r, g, b]: Rgb) -> Self {
        Self(u32::from_be_bytes([255, r, g, b]))
    }
}
