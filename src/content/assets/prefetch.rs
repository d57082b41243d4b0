//! Decodes built-in PNGs on a background thread, so that a creature's first frame does not wait for its sheet.

use super::images::Image;
use super::source::read_built_in;
use std::collections::HashMap;
use std::sync::{Arc, Mutex, OnceLock};

type Job = Arc<OnceLock<Option<Image>>>;

/// The pending and finished jobs, by image path.
#[derive(Default)]
pub struct Prefetcher(Mutex<HashMap<String, Job>>);

impl Prefetcher {
    /// Starts decoding `paths` in order, and cancels every other job.
    pub fn start<'a>(&self, paths: impl Iterator<Item = &'a str>) {
        let Ok(mut jobs) = self.0.lock() else { return };
        let (mut previous_jobs, mut queue) = (std::mem::take(&mut *jobs), Vec::new());
        for path in paths {
            let job = jobs.entry(path.to_owned()).or_insert_with(|| previous_jobs.remove(path).unwrap_or_default());
            queue.push((path.to_owned(), Arc::downgrade(job)));
        }
        if !queue.is_empty() {
            // If the thread cannot be spawned, `take` decodes each image on demand.
            let _ = std::thread::Builder::new().spawn(move || {
                for (path, job) in queue.iter().filter_map(|(path, job)| Some((path, job.upgrade()?))) {
                    job.get_or_init(|| decode_built_in(path));
                }
            });
        }
    }

    /// Finishes the job for `path` and returns its image. Returns `None` if there is no job or it failed.
    pub fn take(&self, path: &str) -> Option<Image> {
        let job = self.0.lock().ok()?.remove(path)?;
        job.get_or_init(|| decode_built_in(path));
        Arc::unwrap_or_clone(job).into_inner()?
    }
}

fn decode_built_in(path: &str) -> Option<Image> {
    Image::decode(read_built_in(path)?).ok()
}
