//! Attract mode (the `showreel` shot): autopilot fights behind an idle title screen, one per class.

use crate::autopilot::{Autopilot, Goal, staging};
use crate::content::{Id, LevelDef, Ticks};
use crate::scenes::Game;
use crate::session::Session;
use crate::sim::{AiState, GameState};
use crate::ui::{Color, Font, Rect, UiBuilder};

const FIGHT_SECONDS: f32 = 24.0;
const FADE_SECONDS: f32 = 0.6;
/// Maximum time simulated before the fight is shown, to skip the walk to the first pack.
const MAX_FAST_FORWARD: Ticks = Ticks::from_millis(20_000);

pub struct AttractMode {
    level_id: Id<LevelDef>,
    autopilot: Autopilot,
    seconds_left: f32,
}

impl AttractMode {
    /// Uses only repeatable dungeons, which contain no story spoilers. `fight_index` selects the dungeon, class and
    /// map.
    pub fn start_fight(game: &mut Game, fight_index: usize) -> Option<Self> {
        let content = &game.content;
        let dungeon = |goal| if let Goal::Dungeon(level_id) = goal { Some(level_id) } else { None };
        let levels: Vec<_> = Goal::iter_all(content).filter_map(dungeon).collect();
        let level_id = levels[fight_index.checked_rem(levels.len())?];
        let class = content.classes.ids().nth(fight_index.checked_rem(content.classes.len())?)?;
        let mut state = GameState::new(content, class, game.state().seed);
        // The level count seeds the map.
        state.play_stats.generated_level_count = fight_index as u32;
        staging::prepare_hero_for_level(content, &mut state, level_id, None);
        let (mut session, mut autopilot) = (Session::new(state), Autopilot::new());
        for _ in 0..MAX_FAST_FORWARD.0 {
            if session.state().world.iter_enemies().any(|enemy| enemy.ai == AiState::Awake) {
                break;
            }
            session.run_next_step(content, &mut autopilot, &mut Vec::new());
        }
        game.show_demo(session);
        Some(Self { level_id, autopilot, seconds_left: FIGHT_SECONDS })
    }

    /// Returns whether the fight continues. `menu_fraction` is the fraction of the window's width that the menu covers,
    /// on the left.
    pub fn update(&mut self, game: &mut Game, seconds: f32, menu_fraction: f32) -> bool {
        game.renderer.camera.occluded_fraction = -menu_fraction;
        game.advance_session(seconds, &mut self.autopilot);
        self.seconds_left -= seconds;
        if game.state().players[game.local_player()].death.is_some() {
            self.seconds_left = self.seconds_left.min(FADE_SECONDS);
        }
        self.seconds_left > 0.0 && game.state().world.level_id == self.level_id
    }

    /// `area` is the part of the screen that the menu does not cover.
    pub fn draw_overlay<B: Copy + PartialEq>(&self, game: &Game, ui: &mut UiBuilder<B>, mut area: Rect) {
        let opacity = self.seconds_left.min(game.renderer.time) / FADE_SECONDS;
        ui.fill_rect(ui.screen, Color::BLACK.with_opacity(1.0 - opacity.clamp(0.0, 1.0)));
        let (class, level_def) = (&game.content.classes[game.hero().class], &game.content.levels[self.level_id]);
        let text = game.format_text("title.showreel", &[("class", &class.name), ("place", &level_def.name)]);
        ui.draw_label(area.cut_bottom(40.0).inset_xy(20.0, 0.0), &text, Font::SMALL.right_aligned().outlined());
    }
}
