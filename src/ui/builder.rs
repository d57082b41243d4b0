//! Immediate-mode UI builder. One layout pass produces both the draw list and the hit-test rectangles, so they always
//! match.

use super::{Align, Color, DrawCommand, Focus, Font, Rect, TextShaper, Tint};
use crate::content::ImageId;
use glam::Vec2;
use std::rc::Rc;

/// The size that the largest screens require, in UI units. At a scale of 1 it exactly fits the window.
pub const REFERENCE_SIZE: Vec2 = Vec2::new(1280.0, 720.0);
/// The size that a screen with an adaptive layout requires, in UI units.
pub const COMPACT_SIZE: Vec2 = Vec2::new(640.0, 480.0);

/// Lower bound on pixels per UI unit, so that small text is legible at any scale setting.
const MIN_PIXELS_PER_UNIT: f32 = 0.8;
/// Added to the character advance when large text is enabled.
const LARGE_TEXT_EXTRA_ADVANCE: f32 = 2.0;

/// The interaction state of one widget.
#[derive(Clone, Copy, Debug, Default)]
pub struct WidgetState {
    pub hovered: bool,
    pub focused: bool,
    pub pressed: bool,
    /// Hovered by the pointer, or focused during keyboard navigation.
    pub highlighted: bool,
}

/// User settings that apply to every screen.
#[derive(Clone, Copy, Debug)]
pub struct Style {
    pub scale: f32,
    pub has_large_text: bool,
    /// Disables glitch effects.
    pub reduce_flashing: bool,
}

pub struct UiBuilder<B> {
    pub style: Style,
    pub shaper: Rc<TextShaper>,
    pub screen: Rect,
    /// The size within `screen` that the layout requires. A smaller layout can be scaled up further.
    pub required_size: Vec2,
    /// The size of one UI unit in pixels.
    pub pixels_per_unit: f32,
    /// Seconds since the screen opened.
    pub age: f32,
    pub commands: Vec<DrawCommand>,
    /// Drawn over `commands`.
    pub tooltip: Vec<DrawCommand>,
    pub widgets: Vec<(B, Rect)>,
    /// Widgets that can take focus and show a tooltip, but cannot be pressed.
    pub disabled: Vec<B>,
    /// Areas that block clicks from reaching the world.
    pub click_blockers: Vec<Rect>,
    pub pointer: Vec2,
    focus: Focus<B>,
    /// Each area of paper and each thing drawn over one, in drawing order, with whether it is paper.
    pub(super) surfaces: Vec<(Rect, bool)>,
}

impl<B> UiBuilder<B> {
    /// Multiplies the opacity of the commands from `first_command` on by `opacity`.
    pub fn fade_commands(&mut self, first_command: usize, opacity: f32) {
        let opacity = opacity.clamp(0.0, 1.0);
        for command in &mut self.commands[first_command..] {
            if let DrawCommand::Opacity(inner_opacity) = command {
                *inner_opacity *= opacity;
            }
        }
        self.commands.insert(first_command, DrawCommand::Opacity(opacity));
        self.commands.push(DrawCommand::Opacity(1.0));
    }
}

impl<B: Copy + PartialEq> UiBuilder<B> {
    /// `window_size` and `pointer` are in pixels. `screen` is at least `required_size` at any `style.scale`.
    pub fn new(
        window_size: Vec2,
        required_size: Vec2,
        pointer: Vec2,
        focus: Focus<B>,
        age: f32,
        style: Style,
        shaper: Rc<TextShaper>,
    ) -> Self {
        // In a small window, an adaptive layout is rearranged instead of scaled down.
        let min_fit_scale = if required_size == COMPACT_SIZE { 1.0 } else { 0.0 };
        let fit_scale = (window_size / REFERENCE_SIZE).min_element().max(min_fit_scale);
        let pixels_per_unit =
            (fit_scale * style.scale).max(MIN_PIXELS_PER_UNIT).min((window_size / required_size).min_element());
        Self {
            style,
            shaper,
            screen: Rect::new(0.0, 0.0, window_size.x / pixels_per_unit, window_size.y / pixels_per_unit),
            required_size: REFERENCE_SIZE,
            pixels_per_unit,
            age,
            commands: Vec::new(),
            tooltip: Vec::new(),
            widgets: Vec::new(),
            disabled: Vec::new(),
            click_blockers: Vec::new(),
            pointer: pointer / pixels_per_unit,
            focus,
            surfaces: Vec::new(),
        }
    }

    pub fn get_focused_widget(&self) -> Option<B> {
        self.focus.current
    }

    pub fn get_hovered_widget(&self) -> Option<B> {
        self.widgets.iter().rev().find(|(_, rect)| rect.contains(self.pointer)).map(|&(button, _)| button)
    }

    /// Returns the hovered widget when the pointer is in use, and otherwise the focused widget.
    pub fn get_active_widget(&self) -> Option<B> {
        if self.focus.is_using_keyboard { self.focus.current } else { self.get_hovered_widget().or(self.focus.current) }
    }

    /// Applies the large text setting to `font`, for text whose box is sized to fit it.
    pub fn enlarge_font(&self, font: Font) -> Font {
        Font { advance: font.advance + LARGE_TEXT_EXTRA_ADVANCE * f32::from(self.style.has_large_text), ..font }
    }

    pub fn captures_pointer(&self) -> bool {
        self.get_hovered_widget().is_some() || self.click_blockers.iter().any(|rect| rect.contains(self.pointer))
    }

    pub fn can_press(&self, button: B) -> bool {
        self.widgets.iter().any(|(known, _)| *known == button) && !self.disabled.contains(&button)
    }

    /// Registers `rect` as a widget for hit testing and focus. The caller draws it.
    pub fn add_widget(&mut self, button: B, rect: Rect, enabled: bool) -> WidgetState {
        self.widgets.push((button, rect));
        if !enabled {
            self.disabled.push(button);
        }
        let hovered = !self.focus.is_using_keyboard && rect.contains(self.pointer);
        let pressed = enabled && hovered && self.focus.pressed == Some(button);
        let focused = self.focus.current == Some(button);
        WidgetState { hovered, focused, pressed, highlighted: hovered || (focused && self.focus.is_using_keyboard) }
    }

    /// Records that text inside `rect` is no longer on paper.
    pub(super) fn cover_paper(&mut self, rect: Rect) {
        if self.surfaces.iter().any(|&(surface, is_paper)| is_paper && surface.overlaps(rect)) {
            self.surfaces.push((rect, false));
        }
    }

    pub fn is_on_paper(&self, point: Vec2) -> bool {
        self.surfaces.iter().rev().find(|(rect, _)| rect.contains(point)).is_some_and(|&(_, is_paper)| is_paper)
    }

    pub fn fill_rect(&mut self, rect: Rect, color: Color) {
        const MIN_COVERING_HEIGHT: f32 = 8.0;
        if color.alpha() > 127 && rect.size().min_element() >= MIN_COVERING_HEIGHT {
            self.cover_paper(rect);
        }
        self.commands.push(DrawCommand::Fill(rect, color));
    }

    pub fn draw_border(&mut self, mut rect: Rect, width: f32, color: Color) {
        for edge in [rect.cut_top(width), rect.cut_bottom(width), rect.cut_left(width), rect.cut_right(width)] {
            self.fill_rect(edge, color);
        }
    }

    pub fn draw_polygon(&mut self, points: impl IntoIterator<Item = Vec2>, color: Color) {
        self.commands.push(DrawCommand::Polygon(points.into_iter().collect(), color));
    }

    pub fn draw_line(&mut self, from: Vec2, to: Vec2, width: f32, color: Color) {
        let normal = (to - from).perp().normalize_or_zero() * (width / 2.0);
        self.draw_polygon([from + normal, to + normal, to - normal, from - normal], color);
    }

    /// Draws an arrowhead with its point at `tip`.
    pub fn draw_arrow(&mut self, tip: Vec2, direction: Vec2, size: f32, color: Color) {
        let (back, side) = (tip - direction * size, direction.perp() * size * 0.55);
        self.draw_polygon([tip, back + side, back + direction * size * 0.25, back - side], color);
    }

    pub fn draw_image(&mut self, id: Option<ImageId>, rect: Rect, tint: Tint) {
        if let Some(id) = id {
            self.commands.push(DrawCommand::Image { id, rect, tint });
        }
    }

    /// Draws one line, vertically centered in `rect`. Text that is too wide shrinks by up to 30%, and is then
    /// truncated.
    pub fn draw_label(&mut self, rect: Rect, text: &str, font: Font) {
        let max_advance = self.enlarge_font(font).advance.min((rect.h / 1.8).floor()).max(font.advance);
        // A `rect` exactly one line high is a row of a list, whose rows must share one font size.
        self.draw_fitted_text(rect, text, font, if rect.h == font.line_height() { font.advance } else { max_advance });
    }

    fn draw_fitted_text(&mut self, rect: Rect, text: &str, mut font: Font, max_advance: f32) {
        let min_advance = (font.advance * 0.7).max(6.0);
        let mut line = self.shaper.shape_line(text, font);
        font.advance = max_advance;
        while line.width * font.advance > rect.w + 0.1 && font.advance - 1.0 >= min_advance {
            font.advance -= 1.0;
        }
        let truncated = self.shaper.truncate_line(text, font, rect.w);
        if let Some(truncated) = &truncated {
            line = self.shaper.shape_line(truncated, font);
        }
        let width = line.width * font.advance;
        let x = rect.x + (rect.w - width) * [0.0, 0.5, 1.0][font.align as usize];
        if !font.outlined && self.is_on_paper(Rect { x, w: width, ..rect }.center()) {
            font.color = font.color.to_ink();
        }
        self.commands.push(DrawCommand::Text {
            rect: Rect { x, w: width, ..rect },
            text: line.text.clone(),
            line,
            font,
            is_truncated: truncated.is_some(),
        });
    }

    /// Like `draw_label`, but text that wraps to two lines in the smallest font is drawn that way instead of truncated.
    pub fn draw_compact_label(&mut self, rect: Rect, text: &str, font: Font) {
        let small = Font { advance: 6.0, ..font };
        let lines = self.shaper.wrap_text(text, small, rect.w);
        let [first, second] = &lines[..] else { return self.draw_label(rect, text, font) };
        let mut rows = rect.centered(rect.w, 24.0);
        self.draw_label(rows.cut_top(12.0), first, small);
        self.draw_label(rows, second, small);
    }

    /// Draws one line centered on `center`.
    pub fn draw_caption(&mut self, center: Vec2, text: &str, font: Font) {
        let large = self.enlarge_font(font);
        let rect =
            Rect::from_center(center, self.shaper.measure_width(text, large).min(self.screen.w), large.line_height());
        self.draw_label(rect, text, Font { align: Align::Center, ..font });
    }

    /// Word-wraps `text` into the top of `area` and removes the used height from `area`.
    pub fn draw_paragraph(&mut self, area: &mut Rect, text: &str, font: Font) {
        let font = self.shaper.align_paragraph(text, font);
        let mut lines = self.shaper.wrap_text(text, font, area.w);
        let max_lines = ((area.h + 0.1) / font.line_height()) as usize;
        if lines.len() > max_lines {
            // The last line receives the remaining text, so that it is shown as truncated.
            let rest = lines.split_off(max_lines.saturating_sub(1)).join(" ");
            if max_lines > 0 {
                lines.push(rest);
            }
        }
        for line in &lines {
            self.draw_fitted_text(area.cut_top(font.line_height()), line, font, font.advance);
        }
    }
}
