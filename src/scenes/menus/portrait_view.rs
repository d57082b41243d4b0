//! Draws an animated portrait at the world's pixel size.

use crate::content::ImageId;
use crate::render::{PORTRAIT_SIZE, PortraitPose, PortraitRenderer};
use crate::scenes::Game;
use crate::ui::{Rect, UiBuilder};
use glam::Vec2;
use std::{cell::RefCell, rc::Rc};

/// Rounds a scale in window pixels down to a multiple of 0.5, at which pixel art stays regular. It is at least 1.
pub fn floor_pixel_scale(scale: f32) -> f32 {
    ((scale * 2.0 + 0.01).floor() / 2.0).max(1.0)
}

#[derive(Default)]
pub struct PortraitView(RefCell<PortraitRenderer>);

impl PortraitView {
    /// The size of a portrait in UI units: at the world's default scale, or a smaller one if that exceeds `max_size`.
    pub fn measure_size<B: Copy + PartialEq>(ui: &UiBuilder<B>, max_size: Vec2) -> Vec2 {
        let max_scale = (max_size * ui.pixels_per_unit / PORTRAIT_SIZE.as_vec2()).min_element();
        let scale = floor_pixel_scale((ui.get_art_pixel_size() * ui.pixels_per_unit).min(max_scale));
        PORTRAIT_SIZE.as_vec2() * scale / ui.pixels_per_unit
    }

    /// `rect` has a size from `measure_size`.
    pub fn draw<B: Copy + PartialEq>(
        &self,
        game: &Game,
        ui: &mut UiBuilder<B>,
        rect: Rect,
        portrait: Option<ImageId>,
        pose: PortraitPose,
    ) {
        ui.draw_bitmap(&Rc::new(self.0.borrow_mut().render(&game.content, portrait, pose)), rect);
    }
}
