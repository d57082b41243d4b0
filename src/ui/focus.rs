//! Keyboard and gamepad focus: directional navigation and tab order.

use super::Rect;
use glam::Vec2;

#[derive(Clone, Copy)]
pub struct Focus<B> {
    pub current: Option<B>,
    /// The widget on which a button was pressed and not yet released.
    pub pressed: Option<B>,
    /// The last navigation input came from the keyboard, so the pointer position is ignored.
    pub is_using_keyboard: bool,
}

impl<B> Default for Focus<B> {
    fn default() -> Self {
        Self { current: None, pressed: None, is_using_keyboard: false }
    }
}

impl<B: Copy + PartialEq> Focus<B> {
    fn find_index(&self, widgets: &[(B, Rect)]) -> Option<usize> {
        widgets.iter().position(|(button, _)| Some(*button) == self.current)
    }

    /// Moves focus to the nearest widget in `direction`, preferring aligned widgets.
    pub fn move_in_direction(&mut self, widgets: &[(B, Rect)], direction: Vec2) {
        let Some(from) = self.find_index(widgets).map(|index| widgets[index].1) else {
            return self.cycle(widgets, true);
        };
        let cost = |rect: Rect| {
            let offset = rect.center() - from.center();
            let gap = (offset.abs() - (rect.size() + from.size()) / 2.0).max(Vec2::ZERO);
            let is_ahead = offset.dot(direction) >= (rect.size() + from.size()).dot(direction.abs()) / 2.0 - 1.0;
            is_ahead.then(|| gap.dot(direction.abs()) + gap.dot(direction.perp().abs()) * 3.0 + offset.length() * 0.05)
        };
        let ahead = widgets.iter().filter_map(|&(button, rect)| Some((cost(rect)?, button)));
        // Moving sideways from a list row goes to the buttons below the list, skipping the rows in between.
        let is_below = |rect: &Rect| {
            rect.w < from.w / 3.0 && rect.y > from.y && (rect.center().x - from.center().x) * direction.x > 0.0
        };
        let below = widgets
            .iter()
            .filter(|(_, rect)| is_below(rect))
            .map(|&(button, rect)| (rect.center().distance(from.center()), button));
        let compare_cost = |a: &(f32, B), b: &(f32, B)| a.0.total_cmp(&b.0);
        self.current = ahead
            .min_by(compare_cost)
            .or_else(|| below.min_by(compare_cost))
            .map(|(_, button)| button)
            .or(self.current);
        self.is_using_keyboard = true;
    }

    pub fn cycle(&mut self, widgets: &[(B, Rect)], forwards: bool) {
        let count = widgets.len().max(1);
        let next = self.find_index(widgets).map_or(0, |index| (index + if forwards { 1 } else { count - 1 }) % count);
        self.current = widgets.get(next).map(|&(button, _)| button);
        self.is_using_keyboard = true;
    }
}
