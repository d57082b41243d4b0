//! Immediate-mode UI toolkit. Screens fill a `UiBuilder` with `DrawCommand`s, so they can be tested without a window.

mod bindings;
mod bitmap;
mod builder;
mod card_layout;
mod color;
mod draw;
mod focus;
mod framebuffer;
mod frames;
pub mod gamepad;
mod glyph_bitmaps;
mod nine_slice;
mod rasterizer;
mod rect;
mod text;
mod tooltip_cards;
mod typography;
mod widgets;

pub use crate::content::{Skin, Typeface};
pub use bindings::{ALT_ENTER, Action, InputEvent, InputMap, LEFT_BUTTON, RIGHT_BUTTON};
pub use bitmap::Bitmap;
pub use builder::{COMPACT_SIZE, REFERENCE_SIZE, Style, UiBuilder, WidgetState};
pub use color::Color;
pub use draw::{Align, DrawCommand, Font, Paint, Tint};
pub use focus::Focus;
pub use framebuffer::Framebuffer;
pub use frames::{FRAME_OUTSET, FrameKind};
pub use rasterizer::{DrawTarget, UiRasterizer};
pub use rect::Rect;
pub use text::{
    Separators, abbreviate, capitalize, format_compact, format_decimal, format_duration, format_grouped, format_percent,
};
pub use tooltip_cards::TooltipCard;
pub use typography::{GlyphSource, ShapedGlyph, ShapedLine, TextShaper};
pub use widgets::{Paginator, Paragraph};
