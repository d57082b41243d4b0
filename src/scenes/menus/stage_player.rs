//! Plays the stages of a cutscene: their images, the transitions between them and their sounds.

use super::cutscene::is_condition_met;
use crate::content::{Id, Stage};
use crate::render::{StageRenderer, StageView, apply_transition};
use crate::scenes::Game;
use crate::ui::Bitmap;
use glam::IVec2;
use std::{cell::RefCell, ops::Range, rc::Rc};

/// An image, with the size and the time for which it was rendered.
type CachedImage = ((IVec2, f32), Rc<Bitmap>);

#[derive(Default)]
pub struct StagePlayer {
    renderer: RefCell<StageRenderer>,
    /// The UI is also built for each input event, which must not render again.
    latest_image: RefCell<Option<CachedImage>>,
    previous_page_image: Option<Rc<Bitmap>>,
}

impl StagePlayer {
    pub fn begin_page(&mut self) {
        self.previous_page_image = self.latest_image.take().map(|(_, image)| image);
        self.renderer.get_mut().evict_unused_sprites();
    }

    /// `size` is in stage pixels, and `seconds` is the time since `begin_page`.
    pub fn render(&self, game: &Game, id: Id<Stage>, size: IVec2, seconds: f32) -> Rc<Bitmap> {
        let mut latest = self.latest_image.borrow_mut();
        latest.take_if(|(key, _)| *key != (size, seconds));
        let render_image = || {
            let (content, reduce_flashing) = (&game.content, game.settings.reduce_flashing);
            let (stage, hero_class) = (&content.stages[id], &content.classes[game.hero().class]);
            let is_condition_met = &|condition: &_| is_condition_met(game, condition);
            let view = StageView { content, stage, hero_class, is_condition_met, size, seconds, reduce_flashing };
            let (mut image, previous) = (self.renderer.borrow_mut().render(view), &self.previous_page_image);
            apply_transition(&mut image, previous.as_deref(), stage.transition, seconds, reduce_flashing);
            ((size, seconds), Rc::new(image))
        };
        latest.get_or_insert_with(render_image).1.clone()
    }

    /// Plays the sounds of the stage `id` whose times are in `seconds`.
    pub fn play_sounds(game: &mut Game, id: Id<Stage>, seconds: Range<f32>) {
        let Game { content, audio, .. } = game;
        for cue in content.stages[id].sounds.iter().filter(|cue| seconds.contains(&cue.time.as_seconds())) {
            audio.play_sound(content, content.sounds.get_name(cue.sound));
        }
    }
}
