//! The replay format: a seed and every player input, for deterministic playback and verification.

use super::{Header, disk, ensure_version};
use crate::content::import::read_limited;
use crate::content::{Class, Content, Id, PartyRole, TICKS_PER_SECOND};
use crate::sim::{GameState, Step};
use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use std::path::Path;

const VERSION: u32 = 2;
const MAX_FILE_BYTES: u64 = 512 << 20;
/// Without this limit, a corrupt repeat count could play for weeks.
const MAX_HOURS: u64 = 48;
const TICKS_PER_CHECK: u64 = TICKS_PER_SECOND as u64;
const GAME_VERSION: &str = env!("CARGO_PKG_VERSION");

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Recording {
    version: u32,
    pub seed: u64,
    pub class: String,
    /// `Some` for a Catacombs run.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub hirelings: Option<Vec<PartyRole>>,
    #[serde(rename = "game")]
    game_version: String,
    content_hash: String,
    /// Hash of the final state. Empty until the recording has been written and read back.
    pub state_hash: String,
    /// The steps, run-length encoded as (repeat count, step).
    pub(super) steps: Vec<(u32, Step)>,
    /// Periodic checkpoints, as (tick, state hash).
    pub(super) checks: Vec<(u64, String)>,
}

impl Recording {
    /// For the game that `GameState::new` creates from the same arguments.
    pub fn new(content: &Content, class: Id<Class>, seed: u64) -> Self {
        let class = content.classes.get_name(class).to_owned();
        let (game_version, content_hash) = (GAME_VERSION.to_owned(), content.hash.clone());
        let (hirelings, state_hash, steps, checks) = Default::default();
        Self { version: VERSION, seed, class, hirelings, game_version, content_hash, state_hash, steps, checks }
    }

    /// For a campaign or a run to which no step has been applied yet.
    pub fn from_new_game(content: &Content, state: &GameState) -> Self {
        let hirelings = state.run.as_ref().map(|run| run.progress.hirelings.clone());
        Self { hirelings, ..Self::new(content, state.get_host_hero().class, state.seed) }
    }

    /// Appends `step`, which has just been applied to `state`, and a checkpoint every `TICKS_PER_CHECK` ticks.
    pub fn record_step(&mut self, step: &Step, state: &GameState) {
        self.push(step);
        let (ticks, last) = (state.play_stats.ticks, self.checks.last().map_or(0, |(tick, _)| *tick));
        if ticks >= last.saturating_add(TICKS_PER_CHECK) {
            self.checks.push((ticks, state.state_hash()));
        }
    }

    pub fn ensure_compatible(&self, content: &Content) -> Result<()> {
        let game_version = &self.game_version;
        ensure!(
            game_version == GAME_VERSION,
            "it was made by version {game_version} of the game, and this is {GAME_VERSION}"
        );
        let current_hash = &content.hash;
        let recorded_hash = &self.content_hash;
        ensure!(
            recorded_hash == current_hash,
            "it was made with other content or mods (hash {recorded_hash}; this game has {current_hash})"
        );
        Ok(())
    }

    pub fn push(&mut self, step: &Step) {
        match self.steps.last_mut() {
            Some((repeat_count, last)) if last == step && *repeat_count < u32::MAX => *repeat_count += 1,
            _ => self.steps.push((1, step.clone())),
        }
    }

    pub fn iter_steps(&self) -> impl Iterator<Item = &Step> {
        self.steps.iter().flat_map(|(repeat_count, step)| std::iter::repeat_n(step, *repeat_count as usize))
    }

    /// The initial state that the steps apply to.
    pub fn create_initial_state(&self, content: &Content) -> Result<GameState> {
        let class = super::save::find_class(content, &self.class)?;
        self.ensure_compatible(content)?;
        Ok(match &self.hirelings {
            Some(hirelings) => GameState::start_run(content, class, self.seed, hirelings),
            None => GameState::new(content, class, self.seed),
        })
    }

    /// `final_state` is the state after the last step.
    pub fn write(&self, path: &Path, final_state: &GameState) -> Result<()> {
        disk::REAL_DISK.write(path, &self.to_json(final_state)?)
    }

    pub(super) fn to_json(&self, final_state: &GameState) -> Result<Vec<u8>> {
        let finished = Self { state_hash: final_state.state_hash(), ..self.clone() };
        Ok(serde_json::to_vec(&finished)?)
    }

    pub fn read(path: &Path) -> Result<Self> {
        read_limited(path, MAX_FILE_BYTES)
            .and_then(|bytes| Self::parse(&bytes))
            .with_context(|| path.display().to_string())
    }

    /// Uses strict `serde_json`: only the game writes recordings, hours of input are too large for the lenient reader,
    /// and floats must round-trip exactly.
    fn parse(bytes: &[u8]) -> Result<Self> {
        const DAMAGED: &str = "it is damaged, or is not a recording";
        let header: Header = serde_json::from_slice(bytes).context(DAMAGED)?;
        let version = header.version.context(DAMAGED)?;
        ensure_version(version, VERSION)?;
        ensure!(version == VERSION, "it was made by an earlier version of the game, whose rules differ");
        let recording: Self = serde_json::from_slice(bytes).context(DAMAGED)?;
        let step_count: u64 = recording.steps.iter().map(|(repeat_count, _)| u64::from(*repeat_count)).sum();
        ensure!(
            step_count <= MAX_HOURS * 3600 * u64::from(TICKS_PER_SECOND),
            "it is longer than the limit of {MAX_HOURS} hours"
        );
        Ok(recording)
    }
}
