//! Layout shared by the screens that adapt to their bounds: the window, the art scale and tab keys.

use crate::scenes::Game;
use crate::ui::{Color, FRAME_OUTSET, Font, FrameKind, InputEvent, Paint, Rect, Skin, Tint, UiBuilder};
use glam::{Vec2, vec2};

/// The width and height of an icon, in art pixels.
const ICON_SIZE: f32 = 32.0;
const FOOTER_HEIGHT: f32 = 40.0;

/// The size of an art pixel. The two scales are those of the world in windows 720 and 480 pixels high.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ArtScale {
    Large,
    Small,
}

impl ArtScale {
    /// Converts `length` from art pixels to UI units.
    pub fn apply<T: std::ops::Mul<f32, Output = T>>(self, length: T) -> T {
        length * self.select(1.5, 1.0)
    }

    pub fn select<T>(self, large: T, small: T) -> T {
        match self {
            Self::Large => large,
            Self::Small => small,
        }
    }

    /// The font of text that is placed on art.
    pub fn get_font(self) -> Font {
        Font { advance: self.select(Font::BODY, Font::TINY).advance, ..Font::BODY }
    }

    /// The rectangle of an icon at the center of `rect`.
    pub fn center_icon(self, rect: Rect) -> Rect {
        rect.centered(self.apply(ICON_SIZE), self.apply(ICON_SIZE))
    }

    /// The window's padding, the height of its header, and the gap above and below its body.
    fn get_window_metrics(self) -> (f32, f32, f32) {
        self.select((22.0, 40.0, 8.0), (13.0, 34.0, 5.0))
    }

    /// The size of the largest body that a window in `bounds` can have, in art pixels.
    pub fn get_max_body_size(self, bounds: Rect) -> Vec2 {
        (bounds.size() - self.get_window_margins()) / self.apply(1.0)
    }

    fn get_window_margins(self) -> Vec2 {
        let (padding, header_height, gap) = self.get_window_metrics();
        vec2(0.0, header_height + FOOTER_HEIGHT + 2.0 * gap) + 2.0 * padding
    }

    /// Whether a window whose body is `body_size` art pixels fits in `bounds`.
    pub fn can_fit(self, bounds: Rect, body_size: Vec2) -> bool {
        body_size.cmple(self.get_max_body_size(bounds)).all()
    }
}

/// A rectangle whose contents are positioned in art pixels.
#[derive(Clone, Copy, Debug)]
pub struct ArtRect {
    pub rect: Rect,
    pub scale: ArtScale,
}

impl ArtRect {
    /// The size in art pixels.
    pub fn get_size(self) -> Vec2 {
        self.rect.size() / self.scale.apply(1.0)
    }

    /// The arguments are in art pixels, from the top left corner.
    pub fn get_region(self, x: f32, y: f32, w: f32, h: f32) -> Rect {
        let [x, y, w, h] = [x, y, w, h].map(|length| self.scale.apply(length));
        Rect::new(self.rect.x + x, self.rect.y + y, w, h)
    }

    pub fn crop(self, top_left: Vec2, size: Vec2) -> Self {
        Self { rect: self.get_region(top_left.x, top_left.y, size.x, size.y), ..self }
    }

    /// Draws the image that `rules.json` names `image_name` over the whole rectangle.
    pub fn draw_background<B: Copy + PartialEq>(self, game: &Game, ui: &mut UiBuilder<B>, image_name: &str) {
        ui.draw_image(game.get_image(image_name), self.rect, Tint::Normal);
    }
}

#[derive(Clone, Copy)]
pub struct WindowLayout {
    bounds: Rect,
    pub frame: Rect,
    pub header: Rect,
    pub body: ArtRect,
    pub footer: Rect,
}

impl WindowLayout {
    /// Centers a window in `bounds`. `body_size` is in art pixels.
    pub fn new(bounds: Rect, body_size: Vec2, scale: ArtScale) -> Self {
        let (padding, header_height, gap) = scale.get_window_metrics();
        let size = scale.apply(body_size) + scale.get_window_margins();
        let top_left = (bounds.center() - size / 2.0).floor();
        let frame = Rect::new(top_left.x, top_left.y, size.x, size.y);
        let mut area = frame.inset(padding);
        let (header, footer) = (area.cut_top(header_height), area.cut_bottom(FOOTER_HEIGHT));
        Self { bounds, frame, header, body: ArtRect { rect: area.inset_xy(0.0, gap), scale }, footer }
    }

    /// Dims the bounds, and draws the frame with `title` on its top edge, above the center of `title_area`.
    pub fn draw<B: Copy + PartialEq>(&self, ui: &mut UiBuilder<B>, kind: FrameKind, title_area: Rect, title: &str) {
        ui.fill_rect(self.bounds, Color::BLACK.with_opacity(0.6));
        ui.draw_framed_panel(kind, self.frame.inset(FRAME_OUTSET));
        let plaque_area = Rect { y: self.frame.y, h: self.body.scale.select(54.0, 44.0), ..title_area };
        ui.draw_plaque(kind, plaque_area, title);
    }

    /// Adds the Back button at the right of the footer, and returns the rest of the footer.
    pub fn add_back_button<B: Copy + PartialEq>(&self, game: &Game, ui: &mut UiBuilder<B>, button: B) -> Rect {
        let mut footer = self.footer;
        ui.add_button(
            button,
            footer.cut_right((footer.w * 0.15).clamp(92.0, 130.0).floor()),
            game.get_text("button.back"),
        );
        footer.cut_right(8.0);
        footer
    }
}

/// Returns -1 or 1 if `event` selects the previous or the next tab. A gamepad's shoulder buttons send these keys.
pub fn get_tab_step(event: &InputEvent) -> Option<isize> {
    match event {
        InputEvent::Down(key) if key == "PageUp" => Some(-1),
        InputEvent::Down(key) if key == "PageDown" => Some(1),
        _ => None,
    }
}

/// Adds a row of tabs, each as wide as its label requires, plus an equal share of the remaining width.
pub fn add_tabs<B: Copy + PartialEq>(ui: &mut UiBuilder<B>, mut row: Rect, tabs: &[(B, String)], active_tab: B) {
    const GAP: f32 = 2.0;
    const PADDING: f32 = 16.0;
    let widths: Vec<f32> = tabs.iter().map(|(_, label)| ui.shaper.measure_width(label, Font::BUTTON)).collect();
    let (total_width, count) = (widths.iter().sum::<f32>(), tabs.len() as f32);
    let available_width = (row.w + GAP - (PADDING + GAP) * count).max(0.0);
    let (factor, share) = ((available_width / total_width).min(1.0), (available_width - total_width).max(0.0) / count);
    for ((button, label), width) in tabs.iter().zip(widths) {
        ui.add_tab(*button, row.cut_left((width * factor + share + PADDING).floor()), label, *button == active_tab);
        row.cut_left(GAP);
    }
}

/// Draws `name`, wrapped if necessary, on a plate that fits it at the top of `area`.
pub fn draw_name_plate<B: Copy + PartialEq>(ui: &mut UiBuilder<B>, area: Rect, name: &str, font: Font, skin: Skin) {
    const PADDING: f32 = 6.0;
    let lines = ui.shaper.wrap_text(name, font, area.w - 2.0 * PADDING);
    let text_width = lines.iter().map(|line| ui.shaper.measure_width(line, font)).fold(0.0, f32::max).ceil();
    let height = (lines.len() as f32 * font.line_height() + 3.0).min(area.h);
    let plate = Rect { y: area.y, ..area.centered(text_width + 2.0 * PADDING, height) };
    ui.draw_skin(skin, plate, Paint { face: Color::WELL, trim: Color::BORDER });
    draw_centered_paragraph(ui, plate.inset_xy(PADDING, 0.0).translate(0.0, -1.0), name, font.centered());
}

/// Word-wraps `text`, vertically centered in `rect`.
pub fn draw_centered_paragraph<B: Copy + PartialEq>(ui: &mut UiBuilder<B>, rect: Rect, text: &str, font: Font) {
    let height = ui.shaper.measure_height(text, font, rect.w).min(rect.h);
    ui.draw_paragraph(&mut rect.centered(rect.w, height), text, font);
}
