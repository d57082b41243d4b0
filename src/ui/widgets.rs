//! Shared widgets: buttons, tabs, pagination, progress bars and tooltips.

use super::{Bitmap, Color, DrawCommand, Font, Paint, Rect, Skin, Tint, Typeface, UiBuilder, WidgetState};
use crate::content::ImageId;
use glam::vec2;
use std::{ops::Range, rc::Rc};
use unicode_segmentation::UnicodeSegmentation;

/// A thinner progress bar has no brass rim.
const MIN_RIMMED_BAR_HEIGHT: f32 = 9.0;

/// The text and font of one paragraph of a tooltip or description.
pub type Paragraph = (String, Font);

/// The current page index of a paginated list.
#[derive(Clone, Copy, Default)]
pub struct Paginator(usize);

impl Paginator {
    /// On the page that has the item at `index`.
    pub fn for_index(index: usize, page_size: usize) -> Self {
        Self(index / page_size)
    }

    pub fn get_visible_range(self, count: usize, page_size: usize) -> Range<usize> {
        let first = self.0.min(count.saturating_sub(1) / page_size) * page_size;
        first..count.min(first + page_size)
    }

    pub fn turn_page(&mut self, delta: i32, count: usize, page_size: usize) {
        self.0 = self.0.saturating_add_signed(delta as isize).min(count.saturating_sub(1) / page_size);
    }
}

/// A gamepad button's glyph is drawn without a keycap.
fn has_keycap(key: &str) -> bool {
    !key.is_empty() && !key.ends_with(super::gamepad::GLYPH_PADDING)
}

impl<B: Copy + PartialEq> UiBuilder<B> {
    /// Returns the animation frame number while the glitch effect is active: 3 of every 43 frames, at 12 per second.
    fn get_glitch_frame(&self) -> Option<usize> {
        let frame = (self.age * 12.0) as usize;
        (frame % 43 >= 40 && !self.style.reduce_flashing).then_some(frame)
    }

    /// Replaces some characters of `text` with noise while the glitch effect is active.
    pub fn apply_glitch(&self, text: &str) -> String {
        const NOISE: [&str; 7] = ["▓", "$", "░", "%", "¤", "▒", "#"];
        let Some(frame) = self.get_glitch_frame() else { return text.to_owned() };
        let graphemes = text.graphemes(true).enumerate().map(|(index, grapheme)| match (index * 7 + frame * 5) % 9 {
            0 if !grapheme.trim().is_empty() => NOISE[(index + frame) % NOISE.len()],
            _ => grapheme,
        });
        graphemes.collect()
    }

    pub fn draw_glitch_label(&mut self, rect: Rect, text: &str, font: Font) {
        let text = self.apply_glitch(text);
        if self.get_glitch_frame().is_some() {
            self.draw_label(rect.translate(-2.0, 0.0), &text, font.with_color(Color::RED.with_opacity(0.6)));
            self.draw_label(rect.translate(2.0, 1.0), &text, font.with_color(Color::MANA.with_opacity(0.6)));
        }
        self.draw_label(rect, &text, font);
    }

    /// Registers a control and draws it in its current state. `skin` and `paint` are for the idle state.
    fn add_control(&mut self, button: B, rect: Rect, skin: Skin, paint: Paint, enabled: bool) -> WidgetState {
        let widget = self.add_widget(button, rect, enabled);
        let (skin, paint) = match widget {
            _ if !enabled => (skin, Paint { face: Color::WELL, trim: Color::FAINT.scale_brightness(0.6) }),
            WidgetState { pressed: true, .. } => {
                (Skin::Slot, Paint { face: paint.face.scale_brightness(0.6), ..paint })
            }
            WidgetState { highlighted: true, .. } => {
                let trim = paint.trim.scale_brightness(1.45);
                (skin, Paint { face: paint.face.lerp(trim, 0.2), trim })
            }
            _ => (skin, paint),
        };
        self.draw_skin(skin, rect, paint);
        if widget.focused {
            self.draw_focus(rect);
        }
        widget
    }

    /// Marks `rect` as the focused control.
    pub fn draw_focus(&mut self, rect: Rect) {
        self.draw_skin(Skin::Focus, rect.inset(-3.0), Paint::BRASS);
    }

    /// Registers a row, a card or, if it is small and square, a slot, and draws it. The caller draws the label.
    pub fn add_tile(&mut self, button: B, rect: Rect, accent: Color, enabled: bool, selected: bool) -> WidgetState {
        const MAX_SLOT_SIZE: f32 = 80.0;
        let is_slot = rect.w <= MAX_SLOT_SIZE && (rect.w - rect.h).abs() < rect.w / 3.0;
        let (skin, face) = if is_slot { (Skin::Slot, Color::WELL) } else { (Skin::Tile, Color::RAISED) };
        let paint = match selected {
            true => Paint { face: face.lerp(accent, 0.15), trim: accent },
            false => Paint { face, trim: Color::PANEL.lerp(accent, 0.55) },
        };
        self.add_control(button, rect, skin, paint, enabled)
    }

    /// Registers a ruled line of a ledger. The caller writes on it.
    pub fn add_ledger_row(&mut self, button: B, rect: Rect, enabled: bool, selected: bool) -> WidgetState {
        let widget = self.add_widget(button, rect, enabled);
        let wash = 0.16 * f32::from(selected)
            + 0.1 * f32::from(enabled && widget.highlighted)
            + 0.15 * f32::from(widget.pressed);
        if wash > 0.0 {
            self.fill_rect(rect, Color::RED_INK.with_opacity(wash));
        }
        self.fill_rect({ rect }.cut_bottom(1.0), Color::RULE);
        if selected {
            self.fill_rect({ rect }.cut_left(4.0), Color::RED_INK);
        }
        if widget.focused {
            self.draw_focus(rect);
        }
        widget
    }

    pub fn add_tab(&mut self, button: B, rect: Rect, label: &str, selected: bool) -> WidgetState {
        let (tab, paint, color) = match selected {
            true => (rect, Paint { face: Color::from_hex(0x5a2024), trim: Color::BRASS }, Color::GOLD),
            false => (
                Rect { y: rect.y + 4.0, h: rect.h - 4.0, ..rect },
                Paint { face: Color::RAISED, trim: Color::BORDER },
                Color::DIM,
            ),
        };
        let widget = self.add_control(button, tab, Skin::Tab, paint, true);
        let color = if widget.highlighted && !selected { Color::TEXT } else { color };
        self.draw_label(tab.inset_xy(7.0, 0.0).translate(0.0, 1.0), label, Font::BUTTON.with_color(color));
        widget
    }

    pub fn add_button(&mut self, button: B, rect: Rect, label: &str) -> WidgetState {
        self.add_accent_button(Color::BRASS, button, rect, label, true)
    }

    /// The enamel of the button takes the hue of `accent`.
    pub fn add_accent_button(
        &mut self,
        accent: Color,
        button: B,
        rect: Rect,
        label: &str,
        enabled: bool,
    ) -> WidgetState {
        let face = if accent == Color::BRASS { Color::from_hex(0x3a2220) } else { Color::WELL.lerp(accent, 0.27) };
        let paint = Paint { face, trim: Color::BRASS.scale_brightness(0.82) };
        let widget = self.add_control(button, rect, Skin::Button, paint, enabled);
        let text_color = match widget.highlighted {
            _ if !enabled => Color::FAINT,
            true => Color::WHITE,
            false => Color::TEXT.lerp(accent, 0.25),
        };
        let area = rect.inset_xy(7.0, 0.0).translate(0.0, f32::from(widget.pressed));
        // Small capitals are wider than lower case, which a long label needs instead.
        let fits = self.shaper.measure_width(label, Font::BUTTON) <= area.w * 1.1;
        let face = if fits { Typeface::Display } else { Typeface::Text };
        self.draw_label(area, label, Font::BUTTON.with_face(face).with_color(text_color));
        widget
    }

    /// Draws page arrows and the page number if `count` exceeds `page_size`. `make_button` maps a page delta of -1 or 1
    /// to its button.
    pub fn add_page_controls(
        &mut self,
        mut rect: Rect,
        paginator: Paginator,
        count: usize,
        page_size: usize,
        make_button: fn(i32) -> B,
    ) {
        if count > page_size {
            let visible = paginator.get_visible_range(count, page_size);
            self.add_accent_button(Color::BRASS, make_button(-1), rect.cut_left(40.0), "<", visible.start > 0);
            self.add_accent_button(Color::BRASS, make_button(1), rect.cut_right(40.0), ">", visible.end < count);
            self.draw_label(
                rect,
                &format!("{} / {}", visible.start / page_size + 1, count.div_ceil(page_size)),
                Font::SMALL.centered(),
            );
        }
    }

    /// Stretches the whole of `bitmap` over `rect`.
    pub fn draw_bitmap(&mut self, bitmap: &Rc<Bitmap>, rect: Rect) {
        let source_rect = Rect::new(0.0, 0.0, bitmap.width as f32, bitmap.height as f32);
        self.commands.push(DrawCommand::Bitmap { bitmap: bitmap.clone(), source_rect, rect });
    }

    /// Draws an image in a dark, bordered slot.
    pub fn draw_icon_slot(&mut self, id: Option<ImageId>, rect: Rect, tint: Tint) {
        self.draw_skin(Skin::Slot, rect, Paint { face: Color::WELL, trim: Color::BORDER });
        self.draw_image(id, rect.inset(3.0), tint);
    }

    pub fn draw_progress_bar(&mut self, rect: Rect, fraction: f32, color: Color) {
        self.fill_rect(rect, Color::BLACK);
        self.fill_rect(rect.inset(1.0), Color::BLACK.lerp(color, 0.16));
        let mut filled = rect.inset(1.0);
        filled.w *= if fraction > 0.0 { fraction.min(1.0) } else { 0.0 };
        self.fill_rect(filled.cut_top((filled.h * 0.2).round().max(1.0)), color.lerp(Color::WHITE, 0.3));
        self.fill_rect(filled.cut_bottom((filled.h * 0.3).round()), color.lerp(Color::BLACK, 0.28));
        self.fill_rect(filled, color);
        if rect.h >= MIN_RIMMED_BAR_HEIGHT {
            let rim = rect.inset(-self.get_art_pixel_size());
            self.draw_skin(Skin::Bar, rim, Paint { trim: Color::BRASS.scale_brightness(0.8), ..Paint::BRASS });
        }
    }

    /// The width of `key` as `draw_keycap` draws it.
    pub fn measure_keycap(&self, key: &str) -> f32 {
        match has_keycap(key) {
            true => (self.shaper.measure_width(key, Font::TINY.bold()) + 9.0).max(18.0),
            false => self.shaper.measure_width(key, Font::BODY),
        }
    }

    /// Draws `key` as a keycap and returns the keycap's width.
    pub fn draw_keycap(&mut self, x: f32, center_y: f32, key: &str) -> f32 {
        let cap = Rect::new(x, center_y - 9.0, self.measure_keycap(key), 18.0);
        if has_keycap(key) {
            self.draw_skin(Skin::Keycap, cap, Paint::BRASS);
            self.draw_label(cap.translate(0.0, -1.0), key, Font::TINY.bold().centered().with_color(Color::INK));
        } else {
            self.draw_label(cap, key, Font::BODY);
        }
        cap.w
    }

    /// The height that `draw_paragraphs` uses in an area of this `width`.
    pub fn measure_paragraphs(&self, lines: &[Paragraph], width: f32) -> f32 {
        lines.iter().map(|(text, font)| self.shaper.measure_height(text, *font, width) + 3.0).sum()
    }

    pub fn draw_paragraphs(&mut self, area: &mut Rect, lines: &[Paragraph]) {
        for (text, font) in lines {
            self.draw_paragraph(area, text, *font);
            area.cut_top(3.0);
        }
    }

    /// Applies the large text setting to `lines`, unless they would then exceed `height`.
    pub(super) fn enlarge_if_fits(&self, lines: &[Paragraph], width: f32, height: f32) -> Vec<Paragraph> {
        let large: Vec<_> = lines.iter().map(|(text, font)| (text.clone(), self.enlarge_font(*font))).collect();
        let paragraph_height = |(text, font): &Paragraph| {
            self.shaper.wrap_text(text, *font, width).len().max(1) as f32 * font.line_height() + 3.0
        };
        if self.style.has_large_text && large.iter().map(paragraph_height).sum::<f32>() > height {
            lines.to_vec()
        } else {
            large
        }
    }

    /// Draws a row of `count` pips from `position`, to show rarity without relying on color.
    pub fn draw_pips(&mut self, position: glam::Vec2, count: usize, color: Color) {
        for pip in (0..count).map(|pip| Rect::new(position.x + pip as f32 * 6.0, position.y, 4.0, 4.0)) {
            self.fill_rect(pip.inset(-1.0), Color::BLACK.with_opacity(f32::from(color.alpha()) / 255.0));
            self.fill_rect(pip, color);
        }
    }

    pub(super) fn draw_tooltip_frame(&mut self, rect: Rect, trim: Color) {
        self.draw_skin(Skin::Tooltip, rect.inset(-3.0), Paint { face: Color::WELL.lerp(trim, 0.06), trim });
    }

    /// Shows `lines` in a tooltip above `anchor`, or beside it if there is no space above.
    pub fn show_tooltip(&mut self, anchor: Rect, lines: &[Paragraph]) {
        const MARGIN: f32 = 12.0;
        let width = if self.style.has_large_text { 470.0 } else { 372.0 };
        let lines = &self.enlarge_if_fits(lines, width, self.screen.h - 8.0 - 2.0 * MARGIN);
        let max_width =
            lines.iter().map(|(text, font)| self.shaper.measure_width(text, *font)).fold(0.0, f32::max).min(width);
        let size =
            (vec2(max_width, self.measure_paragraphs(lines, width)) + 2.0 * MARGIN).min(self.screen.size() - 8.0);
        let mut rect = Rect::from_center(vec2(anchor.center().x, anchor.y - 10.0 - size.y / 2.0), size.x, size.y);
        if rect.y < self.screen.y + 4.0 {
            let fits_right = anchor.right() + size.x + 14.0 < self.screen.right();
            (rect.x, rect.y) = (if fits_right { anchor.right() + 10.0 } else { anchor.x - 10.0 - size.x }, anchor.y);
        }
        let rect = rect.clamp_to(self.screen.inset(4.0));
        let first_command = self.commands.len();
        self.draw_tooltip_frame(rect, Color::BORDER);
        self.draw_paragraphs(&mut rect.inset(MARGIN), lines);
        self.tooltip = self.commands.split_off(first_command);
    }
}
