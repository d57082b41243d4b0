//! Keeps the HUD from hiding the fight: a panel fades near the hero or a threat, and labels avoid the panels.

use crate::render::TILE_SIZE;
use crate::scenes::Game;
use crate::sim::{AiState, Faction, Telegraph};
use crate::ui::{DrawCommand, Rect, UiBuilder};
use glam::{Vec2, vec2};

/// The opacity of a panel that is over the hero or a threat.
const FADED_OPACITY: f32 = 0.25;
/// A panel starts to fade at this distance, in UI units.
const FADE_DISTANCE: f32 = 24.0;
/// In world pixels.
const HERO_SIZE: Vec2 = vec2(22.0, 44.0);
const PROJECTILE_SIZE: f32 = 12.0;

/// The hero's screen rectangle, which labels avoid.
pub fn get_hero_rect<B>(game: &Game, ui: &UiBuilder<B>) -> Rect {
    let (hero, camera) = (game.hero_actor(), &game.renderer.camera);
    let size = HERO_SIZE * camera.get_scale() / ui.pixels_per_unit;
    let feet = camera.to_window(hero.previous_position.lerp(hero.position, game.renderer.interpolation));
    Rect::from_center(feet / ui.pixels_per_unit - vec2(0.0, size.y / 2.0), size.x, size.y)
}

/// The default has no threats, and so fades nothing.
#[derive(Default)]
pub struct Occlusion {
    /// The screen rectangles of the hero, the awake enemies and the hostile projectiles.
    protected: Vec<Rect>,
    /// The hostile telegraphs.
    telegraphs: Vec<Telegraph>,
    /// The position in tiles of the screen's top left corner, and the size of a tile in UI units.
    view: (Vec2, f32),
    /// The bounds of each panel drawn so far.
    pub panels: Vec<Rect>,
}

impl Occlusion {
    pub fn new<B>(game: &Game, ui: &UiBuilder<B>) -> Self {
        let (world, camera) = (&game.state().world, &game.renderer.camera);
        let scale = camera.get_scale() / ui.pixels_per_unit;
        let to_screen = |position| camera.to_window(position) / ui.pixels_per_unit;
        let enemies = game.renderer.get_visible_actors().iter().filter_map(|visible| {
            let actor = world.actors.get(visible.actor_index)?;
            let (feet, height) = (to_screen(visible.anchor / TILE_SIZE as f32), visible.height * scale);
            (actor.faction == Faction::Enemy && actor.ai == AiState::Awake && actor.is_alive())
                .then(|| Rect::from_center(feet - vec2(0.0, height / 2.0), height * 0.6, height))
        });
        let projectiles = (world.combat.projectiles.iter())
            .filter(|projectile| projectile.attack.faction == Faction::Enemy)
            .map(|projectile| {
                Rect::from_center(to_screen(projectile.position), 0.0, 0.0).inset(-PROJECTILE_SIZE * scale)
            });
        Self {
            protected: enemies.chain(projectiles).chain([get_hero_rect(game, ui)]).collect(),
            telegraphs: world.iter_telegraphs(&game.content).collect(),
            view: (camera.to_tiles(Vec2::ZERO), TILE_SIZE as f32 * scale),
            panels: Vec::new(),
        }
    }

    /// The distance from `rect` to the hero or the nearest threat, in UI units. It is at most 0 if they overlap.
    fn measure_clearance(&self, rect: Rect) -> f32 {
        let (origin, tile_size) = self.view;
        let gaps = self
            .protected
            .iter()
            .map(|other| ((other.center() - rect.center()).abs() - (other.size() + rect.size()) / 2.0).max_element());
        // A telegraph's shape has only a distance function, so it is sampled about once a tile.
        let step_counts = (rect.size() / tile_size.max(8.0)).ceil().max(Vec2::ONE);
        let is_near = |telegraph: &&Telegraph| {
            let distance = telegraph.shape.signed_distance(origin + rect.center() / tile_size) * tile_size;
            distance < rect.size().length() / 2.0 + FADE_DISTANCE
        };
        let telegraph_gaps = self.telegraphs.iter().filter(is_near).flat_map(|telegraph| {
            let steps = (0..=step_counts.y as u32).flat_map(|y| (0..=step_counts.x as u32).map(move |x| (x, y)));
            steps.map(move |(x, y)| {
                let point = rect.top_left() + rect.size() * vec2(x as f32, y as f32) / step_counts;
                telegraph.shape.signed_distance(origin + point / tile_size) * tile_size
            })
        });
        gaps.chain(telegraph_gaps).fold(f32::MAX, f32::min)
    }

    /// Calls `draw`, and fades what it drew if that is near the hero or a threat. Returns its bounds.
    pub fn draw_fading<B>(&self, ui: &mut UiBuilder<B>, draw: impl FnOnce(&mut UiBuilder<B>)) -> Option<Rect> {
        let first_command = ui.commands.len();
        draw(ui);
        let bounds = DrawCommand::compute_bounds(&ui.commands[first_command..])?;
        let clearance = (self.measure_clearance(bounds) / FADE_DISTANCE).max(0.0);
        if clearance < 1.0 {
            ui.fade_commands(first_command, FADED_OPACITY + (1.0 - FADED_OPACITY) * clearance);
        }
        Some(bounds)
    }

    /// Like `draw_fading`, and labels avoid the result.
    pub fn draw_panel<B>(&mut self, ui: &mut UiBuilder<B>, draw: impl FnOnce(&mut UiBuilder<B>)) {
        let bounds = self.draw_fading(ui, draw);
        self.panels.extend(bounds);
    }

    /// Like `draw_panel`, but it never fades.
    pub fn draw_solid_panel<B>(&mut self, ui: &mut UiBuilder<B>, draw: impl FnOnce(&mut UiBuilder<B>)) {
        let first_command = ui.commands.len();
        draw(ui);
        self.panels.extend(DrawCommand::compute_bounds(&ui.commands[first_command..]));
    }

    pub fn is_under_panel(&self, rect: Rect) -> bool {
        self.panels.iter().any(|panel| panel.overlaps(rect))
    }

    /// Removes the tooltip if it is over the hero or a threat.
    pub fn hide_covering_tooltip<B>(&self, ui: &mut UiBuilder<B>) {
        if DrawCommand::compute_bounds(&ui.tooltip).is_some_and(|bounds| self.measure_clearance(bounds) <= 0.0) {
            ui.tooltip.clear();
        }
    }
}
