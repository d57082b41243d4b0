//! Stage definitions: the set, cast and camera move of one page of a cutscene. See `docs/cutscenes.md`.

use super::{Sound, StoryCondition};
use crate::content::{Id, ImageId, Rgb, Table, Ticks};
use schemars::JsonSchema;
use serde::Deserialize;

/// A position or offset in stage pixels. x is right and y is down, from the center of the image.
pub type StagePoint = [f32; 2];
/// A start and an end time, since the page began.
pub type Interval = [Ticks; 2];

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Stage {
    /// Stages whose layers are added, and whose `sky`, `ambient` and `haze` are defaults. It is not recursive.
    pub include: Vec<Id<Stage>>,
    /// A gradient from the top of the image to the bottom.
    pub sky: Option<Vec<Rgb>>,
    /// The light on every surface. White leaves colors unchanged.
    pub ambient: Option<Rgb>,
    /// The color that distant layers fade to.
    pub haze: Option<Rgb>,
    pub camera: CameraMove,
    pub transition: Transition,
    pub layers: Vec<StageLayer>,
    pub sounds: Vec<SoundCue>,
}

impl Stage {
    /// The included stages and then `self`, in ascending priority.
    pub fn iter_with_includes<'a>(&'a self, stages: &'a Table<Self>) -> impl Iterator<Item = &'a Self> {
        self.include.iter().map(|&id| &stages[id]).chain([self])
    }
}

#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
#[serde(default)]
pub struct CameraMove {
    pub from: StagePoint,
    pub to: StagePoint,
    pub during: Interval,
}

impl Default for CameraMove {
    fn default() -> Self {
        Self { from: [0.0; 2], to: [0.0; 2], during: [Ticks::ZERO, Ticks::from_millis(8000)] }
    }
}

/// How a stage replaces the previous image.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Transition {
    #[default]
    Dissolve,
    /// Through black.
    Fade,
    /// From white. It is a `fade` if flashing is reduced.
    Flash,
    Iris,
    Wipe,
    Cut,
}

#[derive(Debug, Deserialize, JsonSchema)]
pub struct SoundCue {
    pub sound: Id<Sound>,
    #[serde(default)]
    pub time: Ticks,
}

/// Draws each of `terrain`, `clouds`, `light`, `sprite`, `particles` and `counter` that it has, in that order.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(default)]
pub struct StageLayer {
    /// The fraction of the camera's move that it scrolls by. Layers are drawn in ascending order of it.
    pub parallax: f32,
    /// The weight of the stage's `haze`, from 0 to 1. The default increases as `parallax` falls below 1.
    pub haze: Option<f32>,
    /// Multiplies its colors.
    pub tint: Option<Rgb>,
    pub when: StoryCondition,
    pub at: StagePoint,
    /// Where it moves to, `during` that interval.
    pub to: Option<StagePoint>,
    pub during: Interval,
    pub motion: Motion,
    pub fade_in: Option<Interval>,
    pub fade_out: Option<Interval>,
    /// The interval in which its glow and light go out and its animation slows to a stop.
    pub power_down: Option<Interval>,
    pub repeat: Repeat,

    pub sprite: Option<ImageId>,
    /// Replaces `sprite` with an image of the hero's class.
    pub hero: Option<HeroImage>,
    /// By default it walks while it moves, and otherwise idles.
    pub animation: Option<String>,
    /// Plays `animation` once from this time, and holds its last frame.
    pub play_at: Option<Ticks>,
    /// The direction that it faces. The default is that of its move, or else the camera.
    pub facing: Option<StagePoint>,
    pub mirror: bool,
    /// The color of a line along the sprite's upper edges, for snow or backlight.
    pub rim: Option<Rgb>,

    pub terrain: Option<Terrain>,
    pub clouds: Option<Clouds>,
    pub light: Option<StageLight>,
    pub particles: Option<Particles>,
    pub counter: Option<Counter>,
}

impl Default for StageLayer {
    fn default() -> Self {
        Self {
            parallax: 1.0,
            haze: None,
            tint: None,
            when: StoryCondition::default(),
            at: [0.0; 2],
            to: None,
            during: CameraMove::default().during,
            motion: Motion::default(),
            fade_in: None,
            fade_out: None,
            power_down: None,
            repeat: Repeat::default(),
            sprite: None,
            hero: None,
            animation: None,
            play_at: None,
            facing: None,
            mirror: false,
            rim: None,
            terrain: None,
            clouds: None,
            light: None,
            particles: None,
            counter: None,
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Motion {
    #[default]
    Linear,
    /// Accelerates and then decelerates.
    Eased,
    /// Linear, and restarts at the end.
    Loop,
}

#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Repeat {
    pub count: u8,
    /// The offset from each copy to the next.
    pub step: StagePoint,
    /// The maximum random offset of a copy.
    pub jitter: StagePoint,
    /// The time by which each copy lags the previous one.
    pub stagger: Ticks,
}

impl Default for Repeat {
    fn default() -> Self {
        Self { count: 1, step: [0.0; 2], jitter: [0.0; 2], stagger: Ticks::ZERO }
    }
}

#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum HeroImage {
    /// The class's `base_sprite`.
    Sprite,
    /// The class's `figure`, or else its `base_sprite`.
    Figure,
}

/// Fills the image from an endless outline at the layer's y down to the bottom.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Terrain {
    pub outline: TerrainOutline,
    /// The width of one feature of the outline, and its maximum height.
    pub size: StagePoint,
    pub surface: TerrainSurface,
    /// A gradient over the first 100 pixels below the top of the outline.
    pub colors: Vec<Rgb>,
    /// The color of the top edge, of `windows` and of glints on `water`.
    pub accent: Option<Rgb>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum TerrainOutline {
    #[default]
    Flat,
    Hills,
    Peaks,
    Forest,
    Skyline,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum TerrainSurface {
    #[default]
    Plain,
    Rough,
    Boards,
    Bricks,
    /// A floor in perspective.
    Tiles,
    Windows,
    /// Reflects the layers behind it.
    Water,
}

/// An endless band of cloud, centered on the layer's y.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Clouds {
    pub height: f32,
    /// From 0 to 1.
    pub cover: f32,
    /// A gradient from the lit edge to the core.
    pub colors: Vec<Rgb>,
    /// In pixels per second.
    pub wind: f32,
}

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct StageLight {
    pub color: Rgb,
    pub radius: f32,
    /// From the layer's position.
    pub offset: StagePoint,
    /// The strength of the visible glow around it, from 0 to 1.
    pub halo: f32,
    /// The radius of a solid sun or moon.
    pub disc: f32,
    /// The number of beams in the halo.
    pub rays: u8,
    /// From 0 to 1. It is ignored if flashing is reduced.
    pub flicker: f32,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Particles {
    pub count: u16,
    /// The size of the rectangle around the layer's position in which they appear.
    pub area: StagePoint,
    /// In pixels per second.
    pub velocity: StagePoint,
    /// The amplitude of their sideways oscillation.
    pub sway: f32,
    pub lifetime: Ticks,
    pub color: Rgb,
    pub size: u8,
    /// The length of a streak behind each.
    pub trail: u8,
    pub glow: bool,
    /// Drawn instead of a square.
    pub sprite: Option<ImageId>,
}

impl Default for Particles {
    fn default() -> Self {
        Self {
            count: 100,
            area: [1100.0, 400.0],
            velocity: [0.0; 2],
            sway: 0.0,
            lifetime: Ticks::from_millis(4000),
            color: [255; 3],
            size: 1,
            trail: 0,
            glow: false,
            sprite: None,
        }
    }
}

/// A seven-segment display of twelve digits, centered on the layer's position.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Counter {
    pub value: u64,
    /// The change per second, from the start of the layer's `during`.
    pub rate: f64,
    pub color: Rgb,
    /// The thickness of a segment. A digit is five times as wide, with its gap.
    pub stroke: u8,
}
