//! Frames: windows, panels and their ornaments, drawn from `Skin` images at the world's pixel size.

use super::{COMPACT_SIZE, Color, DrawCommand, Font, Paint, REFERENCE_SIZE, Rect, Skin, UiBuilder};
use glam::{Vec2, vec2};

/// The height of the world's view in art pixels, before its scale is rounded.
const REFERENCE_ART_HEIGHT: f32 = 512.0;
/// How far a window's frame extends beyond its rectangle.
pub const FRAME_OUTSET: f32 = 6.0;
const HEADER_HEIGHT: f32 = 54.0;
/// In art pixels.
const WING_SIZE: Vec2 = vec2(64.0, 26.0);

/// The material of a window or a large panel.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum FrameKind {
    Brass,
    /// Paper in a leather binding. Text drawn directly on it is darkened to ink.
    Ledger,
    StainedGlass,
    Vat,
}

impl FrameKind {
    /// The skin, the color of the ground, and the color of the title's plaque.
    fn get_style(self) -> (Skin, Color, Color) {
        match self {
            Self::Brass => (Skin::Brass, Color::PANEL, Color::from_hex(0x42181c)),
            Self::Ledger => (Skin::Ledger, Color::PAPER, Color::from_hex(0x42181c)),
            Self::StainedGlass => (Skin::StainedGlass, Color::from_hex(0x181526), Color::from_hex(0x222450)),
            Self::Vat => (Skin::Vat, Color::from_hex(0x121a14), Color::from_hex(0x1c3618)),
        }
    }
}

impl<B: Copy + PartialEq> UiBuilder<B> {
    /// The size of one pixel of art, in UI units. At the default scale and zoom it is that of the world's pixels.
    pub fn get_art_pixel_size(&self) -> f32 {
        // Half of a window has no space for the frames of a whole one.
        let height = self.screen.h.min(self.screen.w * COMPACT_SIZE.y / COMPACT_SIZE.x).min(REFERENCE_SIZE.y);
        let window_pixels = self.pixels_per_unit * height / REFERENCE_ART_HEIGHT;
        ((window_pixels * 2.0).round() / 2.0).max(1.0) / self.pixels_per_unit
    }

    pub fn draw_skin(&mut self, skin: Skin, rect: Rect, paint: Paint) {
        self.draw_faded_skin(skin, rect, paint, 1.0);
    }

    /// Unlike the alpha of `paint`, a changing `opacity` reuses the cached bitmap.
    pub fn draw_faded_skin(&mut self, skin: Skin, rect: Rect, paint: Paint, opacity: f32) {
        self.push_skin(skin, rect, paint, opacity, 0.0);
    }

    /// Leaves out `hidden_fraction` of the height, at the top.
    pub fn draw_cropped_skin(&mut self, skin: Skin, rect: Rect, paint: Paint, hidden_fraction: f32) {
        self.push_skin(skin, rect, paint, 1.0, hidden_fraction);
    }

    fn push_skin(&mut self, skin: Skin, rect: Rect, paint: Paint, opacity: f32, hidden_fraction: f32) {
        match skin {
            Skin::Ledger | Skin::Paper => self.surfaces.push((rect, true)),
            Skin::Focus | Skin::Bar | Skin::Map => {}
            _ => self.cover_paper(rect),
        }
        let pixel_size = self.get_art_pixel_size();
        self.commands.push(DrawCommand::Skin { skin, rect, pixel_size, paint, opacity, hidden_fraction });
    }

    /// Draws a small dark box with a rim of `accent`, for a message over the world.
    pub fn draw_note(&mut self, rect: Rect, accent: Color, opacity: f32) {
        let paint = Paint { face: Color::WELL.with_opacity(0.88), trim: Color::BORDER.lerp(accent, 0.45) };
        self.draw_faded_skin(Skin::Tile, rect, paint, opacity);
    }

    /// Draws a thin-framed dark box, for the HUD and for sections of a window.
    pub fn draw_box(&mut self, rect: Rect) {
        self.draw_skin(Skin::Panel, rect, Paint { face: Color::WELL.with_opacity(0.9), trim: Color::BORDER });
    }

    /// Draws a screen in a brass bezel, for text in `Font::TERMINAL`.
    pub fn draw_terminal(&mut self, rect: Rect) {
        self.draw_skin(Skin::Console, rect, Paint { face: Color::SCREEN, ..Paint::BRASS });
    }

    /// Draws a loose sheet of paper. Text drawn directly on it is darkened to ink.
    pub fn draw_paper(&mut self, rect: Rect) {
        self.draw_skin(Skin::Paper, rect, Paint::BRASS);
    }

    pub fn draw_panel(&mut self, rect: Rect) {
        self.draw_framed_panel(FrameKind::Brass, rect);
    }

    /// The frame covers up to 14 units inside each edge of `rect`.
    pub fn draw_framed_panel(&mut self, kind: FrameKind, rect: Rect) {
        let (skin, face, _) = kind.get_style();
        self.draw_skin(skin, rect.inset(-FRAME_OUTSET), Paint { face, ..Paint::BRASS });
        self.click_blockers.push(rect);
    }

    pub fn draw_window(&mut self, title: &str, w: f32, h: f32) -> Rect {
        self.draw_framed_window(FrameKind::Brass, title, w, h)
    }

    /// Dims the screen and draws a centered panel with a title. Returns its content area.
    pub fn draw_framed_window(&mut self, kind: FrameKind, title: &str, w: f32, h: f32) -> Rect {
        self.fill_rect(self.screen, Color::BLACK.with_opacity(0.6));
        let rect = self.screen.centered(w, h);
        self.required_size = (rect.size() + 16.0).min(REFERENCE_SIZE);
        self.draw_titled_panel(kind, title, rect)
    }

    /// Draws a panel with a title on its top edge. Returns its content area.
    pub fn draw_titled_panel(&mut self, kind: FrameKind, title: &str, mut rect: Rect) -> Rect {
        self.draw_framed_panel(kind, rect);
        let header = rect.cut_top(HEADER_HEIGHT);
        self.draw_plaque(kind, Rect { y: header.y - FRAME_OUTSET, h: 52.0, ..header }.inset_xy(24.0, 0.0), title);
        rect.inset_xy(22.0, 18.0)
    }

    /// Draws `title` on a plaque in the center of `area`, between wings of stained glass if they fit.
    pub fn draw_plaque(&mut self, kind: FrameKind, area: Rect, title: &str) {
        const PADDING: f32 = 34.0;
        let plaque = area.centered((self.shaper.measure_width(title, Font::TITLE) + 2.0 * PADDING).min(area.w), area.h);
        self.draw_wings(plaque, area.w);
        self.draw_skin(Skin::Plaque, plaque, Paint { face: kind.get_style().2, ..Paint::BRASS });
        self.draw_glitch_label(plaque.inset_xy(PADDING - 16.0, 0.0), title, Font::TITLE.centered());
    }

    /// Draws a wing of stained glass on each side of `rect`, unless the three would be wider than `max_width`.
    pub fn draw_wings(&mut self, rect: Rect, max_width: f32) {
        let wing = WING_SIZE * self.get_art_pixel_size();
        let wing_offset = rect.w / 2.0 + wing.x * 0.4;
        if wing_offset + wing.x / 2.0 <= max_width / 2.0 {
            for (skin, side) in [(Skin::WingLeft, -1.0), (Skin::WingRight, 1.0)] {
                let center = rect.center() + vec2(side * wing_offset, 0.0);
                self.draw_skin(skin, Rect::from_center(center, wing.x, wing.y), Paint::BRASS);
            }
        }
    }

    /// Draws a horizontal rule with a lozenge in its center, through the center of `rect`.
    pub fn draw_divider(&mut self, rect: Rect, color: Color) {
        self.fill_rect(rect.centered(rect.w, 1.0), color);
        let corners = [vec2(-6.0, 0.0), vec2(0.0, -3.5), vec2(6.0, 0.0), vec2(0.0, 3.5)];
        self.draw_polygon(corners.map(|corner| rect.center() + corner), color);
    }

    pub fn draw_corner_brackets(&mut self, rect: Rect, length: f32, color: Color) {
        for (x, y) in [(0.0, 0.0), (1.0, 0.0), (0.0, 1.0), (1.0, 1.0)] {
            for (w, h) in [(length, 2.0), (2.0, length)] {
                self.fill_rect(Rect::new(rect.x + x * (rect.w - w), rect.y + y * (rect.h - h), w, h), color);
            }
        }
    }
}
