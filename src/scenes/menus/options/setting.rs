//! `Setting`: how each option is displayed and adjusted.

use crate::content::Difficulty;
use crate::scenes::Game;
use crate::scenes::tooltips::get_variant_key;
use crate::storage::{DEAD_ZONE_RANGE, INTERFACE_SCALE_RANGE, Settings};
use serde::Serialize;
use std::ops::RangeInclusive;

/// In points.
const WINDOW_SIZES: [[u32; 2]; 8] =
    [[1024, 600], [1280, 720], [1366, 768], [1600, 900], [1920, 1080], [2560, 1080], [2560, 1440], [3840, 2160]];

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Setting {
    Language,
    Difficulty,
    DamageNumbers,
    ToggleChannels,
    Hints,
    Fullscreen,
    WindowSize,
    Vsync,
    InterfaceScale,
    MasterVolume,
    MusicVolume,
    EffectsVolume,
    LargeText,
    ReduceFlashing,
    ScreenShake,
    Gamepad,
    DeadZone,
    AimAssist,
    Rumble,
}

/// The element `delta` positions from `current`, wrapping around. Returns the first if `current` is not in `values`.
fn cycle_value<T: Clone + PartialEq>(values: &[T], current: &T, delta: i32) -> T {
    let index = values.iter().position(|other| other == current);
    values[index.map_or(0, |index| (index as i32 + delta).rem_euclid(values.len() as i32) as usize)].clone()
}

impl Setting {
    fn get_toggle_mut(self, settings: &mut Settings) -> Option<&mut bool> {
        Some(match self {
            Self::DamageNumbers => &mut settings.damage_numbers,
            Self::ToggleChannels => &mut settings.toggle_channels,
            Self::Hints => &mut settings.hints,
            Self::Fullscreen => &mut settings.fullscreen,
            Self::Vsync => &mut settings.vsync,
            Self::LargeText => &mut settings.large_text,
            Self::ReduceFlashing => &mut settings.reduce_flashing,
            Self::ScreenShake => &mut settings.screen_shake,
            Self::Gamepad => &mut settings.gamepad,
            Self::AimAssist => &mut settings.aim_assist,
            Self::Rumble => &mut settings.rumble,
            _ => return None,
        })
    }

    /// The setting's percentage, range and step, if it is a slider.
    fn get_slider_mut(self, settings: &mut Settings) -> Option<(&mut u8, RangeInclusive<u8>, i8)> {
        Some(match self {
            Self::InterfaceScale => (&mut settings.interface_scale, INTERFACE_SCALE_RANGE, 10),
            Self::MasterVolume => (&mut settings.master_volume, 0..=100, 5),
            Self::MusicVolume => (&mut settings.music_volume, 0..=100, 5),
            Self::EffectsVolume => (&mut settings.effects_volume, 0..=100, 5),
            Self::DeadZone => (&mut settings.dead_zone, DEAD_ZONE_RANGE, 5),
            _ => return None,
        })
    }

    /// The value's text, and the fill fraction if the setting is a slider.
    pub fn get_display_value(self, game: &Game) -> (String, Option<f32>) {
        let (content, mut settings) = (&game.content, game.settings.clone());
        if let Some((percent, range, _)) = self.get_slider_mut(&mut settings) {
            return (format!("{percent}%"), Some(f32::from(*percent) / f32::from(*range.end())));
        }
        let text = match (self, self.get_toggle_mut(&mut settings).copied()) {
            (Self::ToggleChannels, Some(is_on)) => {
                game.get_text(if is_on { "options.toggle" } else { "options.hold" }).into()
            }
            (_, Some(is_on)) => game.get_text(if is_on { "options.on" } else { "options.off" }).into(),
            (Self::Difficulty, _) => game.get_text(&get_variant_key("difficulty", settings.difficulty)).into(),
            (Self::WindowSize, _) => {
                let size = game.window_size_in_points.unwrap_or(game.renderer.camera.window_size.as_uvec2());
                format!("{} × {}", size.x, size.y)
            }
            _ => {
                let languages = content.locales.list_languages();
                let language = languages.iter().find(|(code, _)| *code == content.locales.current);
                language.map_or(game.get_text("language.name"), |(_, name)| name).into()
            }
        };
        (text, None)
    }

    pub fn get_help_text(self, game: &Game) -> String {
        let multipliers = game.content.rules.difficulty.get_multipliers(game.settings.difficulty);
        let [taken, dealt] = [multipliers.taken, multipliers.dealt].map(crate::ui::format_percent);
        game.format_text(&get_variant_key("option_about", self), &[("taken", &taken), ("dealt", &dealt)])
    }

    /// Changes the setting by `delta` steps, then applies and saves it.
    pub fn adjust(self, game: &mut Game, delta: i32) {
        let (content, mut settings) = (&game.content, game.settings.clone());
        if let Some(is_on) = self.get_toggle_mut(&mut settings) {
            *is_on ^= true;
        }
        if let Some((percent, range, step)) = self.get_slider_mut(&mut settings) {
            *percent = percent.saturating_add_signed(step * delta as i8).clamp(*range.start(), *range.end());
        }
        match self {
            Self::Language => {
                let codes: Vec<_> = content.locales.list_languages().iter().map(|(code, _)| code.to_string()).collect();
                settings.language = Some(cycle_value(&codes, &content.locales.current, delta));
            }
            Self::Difficulty => settings.difficulty = cycle_value(&Difficulty::ALL, &settings.difficulty, delta),
            Self::Hints if settings.hints => settings.hints_seen.clear(),
            Self::WindowSize => {
                let fits = |size: &[u32; 2]| {
                    game.desktop_size.is_none_or(|desktop_size| size[0] <= desktop_size.x && size[1] <= desktop_size.y)
                };
                let sizes: Vec<_> =
                    WINDOW_SIZES.into_iter().filter(|size| *size == WINDOW_SIZES[0] || fits(size)).collect();
                let current = settings.window_size.unwrap_or(WINDOW_SIZES[1]);
                (settings.window_size, settings.fullscreen) = (Some(cycle_value(&sizes, &current, delta)), false);
            }
            _ => {}
        }
        game.change_settings(|old| *old = settings);
        game.apply_settings();
    }
}
