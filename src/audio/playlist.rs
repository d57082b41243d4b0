//! Music playlist. Each occasion picks randomly from its own track list, avoiding immediate repeats.

use super::{Audio, MixerCommand, MixerEvent, Sequencer, Track};
use crate::content::{Content, LevelKind, MusicCategory, MusicFile};
use crate::sim::{AiState, GameState};

/// A track that has played this long is replaced when the hero enters another level.
const STALE_SECONDS: f64 = 45.0;
/// Limits how often the track changes when the list contains very short files.
const MIN_TRACK_SECONDS: f64 = 1.0;

#[derive(Clone, Debug, PartialEq)]
enum TrackSource {
    Song(String),
    File(MusicFile),
}

#[derive(Default)]
pub struct Playlist {
    /// The occasion and level seed for which the current track was selected.
    selection_key: Option<(MusicCategory, u64)>,
    /// The most recent track of each occasion. The last entry is the current track.
    history: Vec<(MusicCategory, TrackSource)>,
    unreadable: Vec<TrackSource>,
    track_id: u32,
    start_time: f64,
    has_ended: bool,
}

impl Playlist {
    pub fn invalidate_selection(&mut self) {
        self.selection_key = None;
    }
}

fn iter_tracks(content: &Content, occasion: MusicCategory) -> impl Iterator<Item = TrackSource> {
    let songs = content
        .songs
        .iter()
        .filter(move |(_, song)| song.categories.contains(&occasion) && song.duration_seconds() > 0.0);
    let files = content.music.iter().filter(move |file| {
        file.category.map_or(occasion != MusicCategory::Boss, |file_occasion| file_occasion == occasion)
    });
    songs
        .map(|(id, _)| TrackSource::Song(content.songs.get_name(id).to_owned()))
        .chain(files.map(|file| TrackSource::File(file.clone())))
}

/// Returns the music occasion for the current game state.
fn get_occasion(content: &Content, state: &GameState) -> MusicCategory {
    let is_boss = |creature| content.creatures[creature].is_boss();
    let mut awake = state.world.iter_enemies().filter(|enemy| enemy.ai == AiState::Awake);
    match content.levels[state.world.level_id].kind {
        _ if !state.are_all_heroes_dead() && awake.any(|enemy| enemy.creature.is_some_and(is_boss)) => {
            MusicCategory::Boss
        }
        _ if state.run.is_some() => MusicCategory::Catacombs,
        LevelKind::Town => MusicCategory::Town,
        _ => MusicCategory::Dungeon,
    }
}

impl Audio {
    /// Returns the song ID or file path of the current track.
    pub fn get_current_track(&self) -> Option<String> {
        self.playlist.history.last().map(|(_, source)| match source {
            TrackSource::Song(id) => id.clone(),
            TrackSource::File(file) => file.display_path(),
        })
    }

    /// Selects the title music if `state` is `None`. Returns an error message for each file that was skipped.
    pub fn update(&mut self, content: &Content, state: Option<&GameState>, delta_seconds: f32) -> Vec<String> {
        let (Some(connection), playlist, mut errors) = (&self.connection, &mut self.playlist, Vec::new()) else {
            return Vec::new();
        };
        self.time += f64::from(delta_seconds);
        for event in connection.events.try_iter() {
            match event {
                MixerEvent::TrackEnded(track_id) => playlist.has_ended |= track_id == playlist.track_id,
                MixerEvent::TrackFailed(track_id, error) if track_id == playlist.track_id => {
                    playlist.unreadable.extend(playlist.history.pop().map(|(_, source)| source));
                    playlist.selection_key = None;
                    errors.push(error);
                }
                MixerEvent::TrackFailed(..) => {}
            }
        }
        let (occasion, level_seed) =
            state.map_or((MusicCategory::Title, 0), |state| (get_occasion(content, state), state.world.seed));
        let age = self.time - playlist.start_time;
        let should_switch = match playlist.selection_key.replace((occasion, level_seed)) {
            Some((previous_occasion, _)) if playlist.has_ended && previous_occasion == occasion => {
                age > MIN_TRACK_SECONDS
            }
            Some((previous_occasion, previous_seed)) => {
                previous_occasion != occasion || (previous_seed != level_seed && age > STALE_SECONDS)
            }
            None => true,
        };
        if should_switch {
            self.play_next_track(content, occasion);
        }
        errors
    }

    fn play_next_track(&mut self, content: &Content, occasion: MusicCategory) {
        let playlist = &mut self.playlist;
        let mut candidates: Vec<_> =
            iter_tracks(content, occasion).filter(|source| !playlist.unreadable.contains(source)).collect();
        let last_for_occasion = playlist.history.iter().find(|(other, _)| *other == occasion);
        for (_, recent) in playlist.history.last().into_iter().chain(last_for_occasion) {
            if candidates.len() > 1 {
                candidates.retain(|source| source != recent);
            }
        }
        let source = self.rng.choose(&candidates.iter().collect::<Vec<_>>()).cloned();
        let track = source.as_ref().and_then(|source| match source {
            TrackSource::Song(id) => {
                content.songs.get_by_name(id).map(|song| Track::Sequenced(Sequencer::new(content, song)))
            }
            TrackSource::File(file) => Some(Track::from_file(file.clone())),
        });
        playlist.history.retain(|(other, _)| *other != occasion);
        playlist.history.extend(source.map(|source| (occasion, source)));
        (playlist.track_id, playlist.start_time, playlist.has_ended) =
            (playlist.track_id.wrapping_add(1), self.time, false);
        let track_id = playlist.track_id;
        self.send_command(MixerCommand::PlayMusic(track_id, track.map(Box::new)));
    }
}
