//! Draw list commands and fonts, in UI units.

use super::{Bitmap, Color, Rect, ShapedLine, Skin, Typeface};
use crate::content::ImageId;
use glam::Vec2;
use std::rc::Rc;

#[derive(Clone, Debug, PartialEq)]
pub enum DrawCommand {
    Fill(Rect, Color),
    Polygon(Vec<Vec2>, Color),
    /// One line of text, with its glyphs in `line`. `is_truncated` is set if it was shortened to fit `rect`.
    Text {
        text: String,
        line: Rc<ShapedLine>,
        rect: Rect,
        font: Font,
        is_truncated: bool,
    },
    /// Scaled to fit inside `rect`.
    Image {
        id: ImageId,
        rect: Rect,
        tint: Tint,
    },
    /// One animation frame of a sprite sheet, with its ground anchor at `origin`.
    Sprite {
        id: ImageId,
        animation: &'static str,
        elapsed_ms: u32,
        origin: Vec2,
        height: f32,
        tint: Tint,
    },
    /// A frame or an ornament. `pixel_size` is the size of one pixel of a frame's art. `hidden_fraction` of its
    /// height is cut off at the top.
    Skin {
        skin: Skin,
        rect: Rect,
        pixel_size: f32,
        paint: Paint,
        opacity: f32,
        hidden_fraction: f32,
    },
    /// Sets the opacity of the commands that follow.
    Opacity(f32),
    /// `source_rect` is in the bitmap's pixels.
    Bitmap {
        bitmap: Rc<Bitmap>,
        source_rect: Rect,
        rect: Rect,
    },
}

impl DrawCommand {
    /// The union of the rectangles of `commands`. Polygons and sprites have none.
    pub fn compute_bounds(commands: &[Self]) -> Option<Rect> {
        let rects = commands.iter().filter_map(|command| match command {
            Self::Fill(rect, _)
            | Self::Text { rect, .. }
            | Self::Image { rect, .. }
            | Self::Skin { rect, .. }
            | Self::Bitmap { rect, .. } => Some(*rect),
            _ => None,
        });
        rects.reduce(Rect::union)
    }

    /// Multiplies all coordinates and sizes by `factor`, for a draw list whose unit is `factor` times smaller.
    pub fn scale(&mut self, factor: f32) {
        let scale =
            |rect: &mut Rect| *rect = Rect::new(rect.x * factor, rect.y * factor, rect.w * factor, rect.h * factor);
        match self {
            Self::Fill(rect, _) | Self::Image { rect, .. } | Self::Bitmap { rect, .. } => scale(rect),
            Self::Polygon(points, _) => points.iter_mut().for_each(|point| *point *= factor),
            Self::Text { rect, font, .. } => {
                scale(rect);
                font.advance *= factor;
            }
            Self::Skin { rect, pixel_size, .. } => {
                scale(rect);
                *pixel_size *= factor;
            }
            Self::Opacity(_) => {}
            Self::Sprite { origin, height, .. } => (*origin, *height) = (*origin * factor, *height * factor),
        }
    }
}

/// The colors that replace the two key colors of a `Skin`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Paint {
    pub face: Color,
    pub trim: Color,
}

impl Paint {
    pub const BRASS: Self = Self { face: Color::PANEL, trim: Color::BRASS };
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Tint {
    Normal,
    Dim,
    Gray,
    Dark,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Align {
    Left,
    Center,
    Right,
}

/// Text style. `TextShaper` measures text in it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Font {
    /// The size, given as the width of a monospace digit.
    pub advance: f32,
    pub face: Typeface,
    pub bold: bool,
    /// Adds a dark outline, for text drawn over the world.
    pub outlined: bool,
    pub color: Color,
    pub align: Align,
}

impl Font {
    pub const BODY: Self = Self {
        advance: 9.0,
        face: Typeface::Text,
        bold: false,
        outlined: false,
        color: Color::TEXT,
        align: Align::Left,
    };
    pub const TINY: Self = Self { advance: 7.0, color: Color::DIM, ..Self::BODY };
    pub const SMALL: Self = Self { advance: 8.0, ..Self::BODY };
    pub const HEADING: Self =
        Self { advance: 11.0, face: Typeface::Display, bold: true, color: Color::GOLD, ..Self::BODY };
    pub const TITLE: Self = Self { advance: 16.0, ..Self::HEADING };
    pub const BUTTON: Self = Self { advance: 9.0, color: Color::TEXT, align: Align::Center, ..Self::HEADING };
    pub const TERMINAL: Self = Self { face: Typeface::Terminal, color: Color::GREEN, ..Self::SMALL };

    pub fn with_face(self, face: Typeface) -> Self {
        Self { face, ..self }
    }

    pub fn with_color(self, color: Color) -> Self {
        Self { color, ..self }
    }

    pub fn centered(self) -> Self {
        Self { align: Align::Center, ..self }
    }

    pub fn right_aligned(self) -> Self {
        Self { align: Align::Right, ..self }
    }

    pub fn bold(self) -> Self {
        Self { bold: true, ..self }
    }

    pub fn outlined(self) -> Self {
        Self { outlined: true, ..self }
    }

    pub fn line_height(self) -> f32 {
        (self.advance * 2.25).round()
    }
}
