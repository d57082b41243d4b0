//! Detects changes to the files of mods, for hot reload.

use crate::content::assets::music::MUSIC_EXTENSIONS;
use crate::content::assets::source::{CONTENT_DIRECTORIES, MANIFEST_FILE};
use notify::event::{CreateKind, ModifyKind, RemoveKind};
use notify::{Config, Event, EventKind, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher};
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

/// An editor may save in several steps, so a change is reported after this long without an event.
const DEBOUNCE_SECONDS: f32 = 0.15;
const CONTENT_EXTENSIONS: [&str; 11] =
    ["json", "png", "aseprite", "ase", "tmx", "tsx", "tx", "ttf", "otf", "ttc", "otc"];

/// The absolute paths that loaded content depends on. They need not exist.
#[derive(Clone, Default)]
pub struct WatchedPaths {
    /// Mod directories, zip files and standalone data files.
    pub roots: BTreeSet<PathBuf>,
    /// The images, sheets and Tiled files that the data references.
    pub files: BTreeSet<PathBuf>,
}

impl WatchedPaths {
    pub fn merge_from(&mut self, other: &Self) {
        self.roots.extend(other.roots.iter().cloned());
        self.files.extend(other.files.iter().cloned());
    }

    /// Whether `event` can change the content. An event on an editor's temporary file cannot.
    pub fn is_affected_by(&self, event: &Event) -> bool {
        // A directory's own modification is ignored, because its temporary files cause that too.
        let may_move_directory = match event.kind {
            EventKind::Create(CreateKind::File) | EventKind::Remove(RemoveKind::File) => false,
            EventKind::Create(_) | EventKind::Remove(_) | EventKind::Modify(ModifyKind::Name(_)) => true,
            _ => false,
        };
        let is_relevant = |path: &PathBuf| {
            let is_directory = path.is_dir() || (!path.exists() && path.extension().is_none());
            if is_directory {
                may_move_directory
                    && (self.is_in_content_directory(path) || self.iter().any(|target| target.starts_with(path)))
            } else {
                self.roots.contains(path)
                    || self.files.contains(path)
                    || self.roots.iter().any(|root| root.join(MANIFEST_FILE) == *path)
                    || (has_content_extension(path) && self.is_in_content_directory(path))
            }
        };
        event.need_rescan() || event.paths.iter().any(is_relevant)
    }

    fn iter(&self) -> impl Iterator<Item = &PathBuf> {
        self.roots.iter().chain(&self.files)
    }

    /// Whether `path` is in one of a mod's `CONTENT_DIRECTORIES` and is not hidden.
    fn is_in_content_directory(&self, path: &Path) -> bool {
        self.roots.iter().filter_map(|root| path.strip_prefix(root).ok()).any(|relative| {
            CONTENT_DIRECTORIES
                .iter()
                .any(|name| relative.iter().next().is_some_and(|first| first.eq_ignore_ascii_case(name)))
                && !relative.iter().any(|name| name.as_encoded_bytes().starts_with(b"."))
        })
    }

    /// Each mod directory, and the nearest existing parent of every path outside those. A watch follows an inode, so
    /// only the parent reports that a path was replaced.
    fn list_directories(&self) -> BTreeMap<&Path, RecursiveMode> {
        let mods: Vec<_> = self.roots.iter().map(PathBuf::as_path).filter(|root| root.is_dir()).collect();
        let parents = self.iter().filter_map(|path| path.parent());
        let parents = parents.filter(|parent| !mods.iter().any(|root| parent.starts_with(root)));
        (parents.filter_map(|parent| parent.ancestors().find(|ancestor| ancestor.is_dir())))
            .map(|parent| (parent, RecursiveMode::NonRecursive))
            .chain(mods.iter().map(|&root| (root, RecursiveMode::Recursive)))
            .collect()
    }
}

fn has_content_extension(path: &Path) -> bool {
    let mut extensions = CONTENT_EXTENSIONS.iter().chain(&MUSIC_EXTENSIONS);
    path.extension().is_some_and(|actual| extensions.any(|known| actual.eq_ignore_ascii_case(known)))
}

/// Uses no thread or system resource until it is polled with a path to watch.
#[derive(Default)]
pub struct FileWatcher {
    paths: Arc<WatchedPaths>,
    watcher: Option<RecommendedWatcher>,
    /// Set by the watcher's thread.
    has_event: Arc<AtomicBool>,
    /// `None` if no change is pending.
    seconds_since_event: Option<f32>,
}

impl FileWatcher {
    /// Watches `paths`, and returns true once for each burst of changes. `seconds` is the time since the last call.
    pub fn poll_change(&mut self, paths: &Arc<WatchedPaths>, seconds: f32) -> bool {
        self.seconds_since_event = if self.has_event.swap(false, Ordering::Relaxed) {
            Some(0.0)
        } else {
            self.seconds_since_event.map(|elapsed| elapsed + seconds)
        };
        let has_changed = self.seconds_since_event.take_if(|elapsed| *elapsed >= DEBOUNCE_SECONDS).is_some();
        // A change may have replaced a watched directory. Restarting before the reload catches edits made during it.
        if has_changed || !Arc::ptr_eq(paths, &self.paths) {
            self.paths = paths.clone();
            self.watcher = self.start_watcher();
        }
        has_changed
    }

    fn start_watcher(&self) -> Option<RecommendedWatcher> {
        if self.paths.roots.is_empty() {
            return None;
        }
        let (paths, has_event) = (self.paths.clone(), self.has_event.clone());
        let handle_event = move |event: notify::Result<Event>| match event {
            Ok(event) => _ = has_event.fetch_or(paths.is_affected_by(&event), Ordering::Relaxed),
            Err(error) => log_error(&error),
        };
        let config = Config::default().with_event_kinds(EventKindMask::CORE).with_follow_symlinks(false);
        let mut watcher = RecommendedWatcher::new(handle_event, config).inspect_err(log_error).ok()?;
        for (directory, mode) in self.paths.list_directories() {
            watcher.watch(directory, mode).unwrap_or_else(|error| log_error(&error));
        }
        Some(watcher)
    }
}

fn log_error(error: &notify::Error) {
    log::warn!("cannot watch mod files for changes: {}", crate::content::import::sanitize_message(&error.to_string()));
}
