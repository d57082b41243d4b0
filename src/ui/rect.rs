//! Rectangles in UI units, with rect-cut layout operations.

use glam::{Vec2, vec2};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Rect {
    pub x: f32,
    pub y: f32,
    pub w: f32,
    pub h: f32,
}

impl Rect {
    pub const fn new(x: f32, y: f32, w: f32, h: f32) -> Self {
        Self { x, y, w, h }
    }

    pub fn from_center(center: Vec2, w: f32, h: f32) -> Self {
        Self::new(center.x - w / 2.0, center.y - h / 2.0, w, h)
    }

    pub fn top_left(self) -> Vec2 {
        vec2(self.x, self.y)
    }

    pub fn size(self) -> Vec2 {
        vec2(self.w, self.h)
    }

    pub fn center(self) -> Vec2 {
        self.top_left() + self.size() / 2.0
    }

    pub fn right(self) -> f32 {
        self.x + self.w
    }

    pub fn bottom(self) -> f32 {
        self.y + self.h
    }

    pub fn contains(self, point: Vec2) -> bool {
        (self.x..self.right()).contains(&point.x) && (self.y..self.bottom()).contains(&point.y)
    }

    pub fn overlaps(self, other: Self) -> bool {
        self.x < other.right() && other.x < self.right() && self.y < other.bottom() && other.y < self.bottom()
    }

    /// The smallest rectangle that contains both.
    pub fn union(self, other: Self) -> Self {
        let (x, y) = (self.x.min(other.x), self.y.min(other.y));
        Self::new(x, y, self.right().max(other.right()) - x, self.bottom().max(other.bottom()) - y)
    }

    pub fn inset_xy(self, x: f32, y: f32) -> Self {
        Self::new(self.x + x, self.y + y, (self.w - 2.0 * x).max(0.0), (self.h - 2.0 * y).max(0.0))
    }

    pub fn inset(self, margin: f32) -> Self {
        self.inset_xy(margin, margin)
    }

    pub fn translate(self, x: f32, y: f32) -> Self {
        Self { x: self.x + x, y: self.y + y, ..self }
    }

    pub fn centered(self, w: f32, h: f32) -> Self {
        Self::from_center(self.center(), w, h)
    }

    /// Translates the rectangle by the minimum distance that puts it inside `bounds`.
    pub fn clamp_to(self, bounds: Self) -> Self {
        let (x, y) = (self.x.min(bounds.right() - self.w), self.y.min(bounds.bottom() - self.h));
        Self { x: x.max(bounds.x), y: y.max(bounds.y), ..self }
    }

    /// Removes a strip of height `h` from the top and returns it. The other `cut_*` methods do the same on their sides.
    pub fn cut_top(&mut self, h: f32) -> Self {
        let strip = Self { h, ..*self };
        (self.y, self.h) = (self.y + h, self.h - h);
        strip
    }

    pub fn cut_bottom(&mut self, h: f32) -> Self {
        self.h -= h;
        Self { y: self.bottom(), h, ..*self }
    }

    pub fn cut_left(&mut self, w: f32) -> Self {
        let strip = Self { w, ..*self };
        (self.x, self.w) = (self.x + w, self.w - w);
        strip
    }

    pub fn cut_right(&mut self, w: f32) -> Self {
        self.w -= w;
        Self { x: self.right(), w, ..*self }
    }

    pub fn split_columns(self, count: usize, gap: f32) -> impl Iterator<Item = Self> {
        let w = (self.w + gap) / count as f32 - gap;
        (0..count).map(move |column| Self { x: self.x + column as f32 * (w + gap), w, ..self })
    }

    /// Returns an infinite iterator over rows of height `h`, from the top down.
    pub fn iter_rows(self, h: f32, gap: f32) -> impl Iterator<Item = Self> {
        (0..).map(move |row| Self { y: self.y + row as f32 * (h + gap), h, ..self })
    }
}
