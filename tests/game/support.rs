//! Synchronous shorthands for what the game does through a `Session`.

use anyhow::Result;
use tithefall::autopilot::{AutopilotOutcome, AutopilotRunner};
use tithefall::content::Content;
use tithefall::sim::{Event, GameState, PlayerId, Step};
use tithefall::storage::{Lineage, LoadMode, Playback, SaveCapture, SaveSlot, Storage, Uid};

/// The only player in most tests.
pub const HOST: PlayerId = PlayerId::HOST;

/// Treats every game with one class and seed as one hero.
pub fn create_lineage(content: &Content, state: &GameState) -> Lineage {
    let mut lineage = Lineage::for_new_hero();
    lineage.hero_id = Uid::from_class_and_seed(content.classes.get_name(state.players[HOST].hero.class), state.seed);
    lineage
}

pub trait StorageExt {
    fn save_new(&self, content: &Content, state: &GameState) -> Result<String>;
    fn overwrite_save(&self, content: &Content, state: &GameState, file: &str) -> Result<()>;
    fn load_slot(&self, content: &Content, file: &str) -> Result<GameState>;
    /// Every file that the save menu lists, in its order.
    fn list_slots(&self, content: &Content) -> Vec<SaveSlot>;
}

impl StorageExt for Storage {
    fn save_new(&self, content: &Content, state: &GameState) -> Result<String> {
        self.create_slot(&SaveCapture::new(content, state)?, &create_lineage(content, state))
    }

    fn overwrite_save(&self, content: &Content, state: &GameState, file: &str) -> Result<()> {
        self.overwrite_slot(&SaveCapture::new(content, state)?, &mut create_lineage(content, state), file)
    }

    fn load_slot(&self, content: &Content, file: &str) -> Result<GameState> {
        Ok(self.load_game(content, file, LoadMode::InTown)?.state)
    }

    fn list_slots(&self, content: &Content) -> Vec<SaveSlot> {
        let files = self.list_heroes().into_iter().flat_map(|hero| hero.files);
        files.map(|file| self.inspect_save(content, &file).unwrap()).collect()
    }
}

pub trait RunnerExt {
    /// Applies the autopilot's next step. Returns it with its events.
    fn step(&mut self, content: &Content, state: &mut GameState) -> (Step, Vec<Event>);
    fn run_to_end(&mut self, content: &Content, state: &mut GameState) -> AutopilotOutcome;
}

impl RunnerExt for AutopilotRunner {
    fn step(&mut self, content: &Content, state: &mut GameState) -> (Step, Vec<Event>) {
        let step = self.choose_step(content, state);
        let events = state.apply_step(content, &step).to_vec();
        self.record_step(content, state, &step, &events);
        (step, events)
    }

    fn run_to_end(&mut self, content: &Content, state: &mut GameState) -> AutopilotOutcome {
        loop {
            if let Some(outcome) = self.get_outcome() {
                return outcome;
            }
            self.step(content, state);
        }
    }
}

/// Applies every step of `playback` to `state`. Fails at the first state hash that differs.
pub fn play_back(content: &Content, mut playback: Playback, state: &mut GameState) -> Result<()> {
    while let Some(step) = playback.take_next_step(state) {
        state.apply_step(content, &step);
        playback.verify_step(&step, state);
    }
    playback.ensure_in_sync()
}

/// Encodes an RGBA PNG whose `0xAARRGGBB` pixels come from `get_pixel`.
pub fn encode_image(width: u32, height: u32, get_pixel: impl Fn(u32, u32) -> u32) -> Vec<u8> {
    let (mut bytes, pixels) = (Vec::new(), (0..width * height).map(|index| get_pixel(index % width, index / width)));
    let mut encoder = png::Encoder::new(&mut bytes, width, height);
    encoder.set_color(png::ColorType::Rgba);
    let samples: Vec<u8> = pixels.flat_map(|pixel| pixel.rotate_left(8).to_be_bytes()).collect();
    encoder.write_header().unwrap().write_image_data(&samples).unwrap();
    bytes
}

/// Encodes a zip file of `files`, each a path and its contents.
pub fn encode_zip<T: AsRef<[u8]>>(files: &[(&str, T)]) -> Vec<u8> {
    let mut writer = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    for (path, bytes) in files {
        writer.start_file(*path, zip::write::SimpleFileOptions::default()).unwrap();
        std::io::Write::write_all(&mut writer, bytes.as_ref()).unwrap();
    }
    writer.finish().unwrap().into_inner()
}
