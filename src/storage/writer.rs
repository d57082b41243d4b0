//! Runs file writes in order on a background thread, so that a slow disk never delays a frame.

use anyhow::{Result, anyhow};
use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{Receiver, Sender, channel};

type Job<T> = Box<dyn FnOnce() -> Result<T> + Send>;

struct Channels<T> {
    jobs: Sender<Job<T>>,
    results: Receiver<Result<T>>,
}

/// Each job is submitted with a tag `K`, which is returned with its result.
pub struct BackgroundWriter<K, T> {
    /// The thread starts with the first job.
    channels: Option<Channels<T>>,
    pending: VecDeque<K>,
}

impl<T: Send + 'static> Channels<T> {
    fn spawn_thread() -> Self {
        let ((jobs, job_receiver), (result_sender, results)) = (channel::<Job<T>>(), channel());
        std::thread::spawn(move || {
            for job in job_receiver {
                let result = catch_unwind(AssertUnwindSafe(job)).unwrap_or_else(|_| Err(anyhow!("the write panicked")));
                let _ = result_sender.send(result);
            }
        });
        Self { jobs, results }
    }
}

impl<K, T> Default for BackgroundWriter<K, T> {
    fn default() -> Self {
        Self { channels: None, pending: VecDeque::new() }
    }
}

impl<K, T> BackgroundWriter<K, T> {
    pub fn submit(&mut self, tag: K, job: impl FnOnce() -> Result<T> + Send + 'static)
    where
        T: Send + 'static,
    {
        // The thread runs until `jobs` is dropped, so sending cannot fail.
        let _ = self.channels.get_or_insert_with(Channels::spawn_thread).jobs.send(Box::new(job));
        self.pending.push_back(tag);
    }

    pub fn is_idle(&self) -> bool {
        self.pending.is_empty()
    }

    /// The oldest job's result, if it has finished.
    pub fn poll(&mut self) -> Option<(K, Result<T>)> {
        let result = self.channels.as_ref()?.results.try_recv().ok()?;
        Some((self.pending.pop_front()?, result))
    }

    /// Blocks for the oldest job's result. `None` if no job is pending.
    pub fn wait(&mut self) -> Option<(K, Result<T>)> {
        Some((self.pending.pop_front()?, self.channels.as_ref()?.results.recv().ok()?))
    }
}

impl<K, T> Drop for BackgroundWriter<K, T> {
    fn drop(&mut self) {
        while self.wait().is_some() {}
    }
}
