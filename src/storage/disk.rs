//! Atomic file writes: a file is either complete and synced, or unchanged.

use anyhow::{Context, Result, bail};
use atomic_write_file::AtomicWriteFile;
use serde::Serialize;
use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

/// Virus scanners and indexers hold a file briefly, which makes a rename fail.
const RENAME_RETRY_DELAYS_MS: [u64; 5] = [10, 30, 80, 200, 400];
const LOCK_POLL_INTERVAL: Duration = Duration::from_millis(10);
const LOCK_TIMEOUT: Duration = Duration::from_secs(5);
const MAX_SYMLINK_DEPTH: usize = 40;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WriteStep {
    Create,
    Write,
    Sync,
    ReadBack,
    Rename,
    /// The file already has its final name at this step.
    SyncDirectory,
    /// Hard-links a complete file to a free number.
    Link,
    /// Reserves a number with an empty file, where hard links are unsupported.
    Reserve,
}

/// Holds a hook that runs before each `WriteStep`. Tests inject I/O errors through it.
#[derive(Clone, Copy, Debug)]
pub struct Disk(pub fn(WriteStep) -> io::Result<()>);

pub const REAL_DISK: Disk = Disk(|_| Ok(()));

pub fn to_pretty_json(value: &impl Serialize) -> Result<Vec<u8>> {
    Ok((serde_json::to_string_pretty(value)? + "\n").into_bytes())
}

impl Disk {
    /// Writes a temporary file, syncs it, reads it back, renames it over `path`, and syncs the directory.
    pub fn write(self, path: &Path, bytes: &[u8]) -> Result<()> {
        self.replace(path, bytes, || Ok(()))
    }

    /// Like `write`. `back_up` runs after the new file is verified and before the old one is replaced.
    pub fn replace(self, path: &Path, bytes: &[u8], back_up: impl FnOnce() -> Result<()>) -> Result<()> {
        let target = resolve_symlinks(path);
        let file = self.prepare(&target, bytes).with_context(|| WriteFailure(path.to_owned()))?;
        back_up()?;
        self.commit_with_retries(file, &target, bytes).with_context(|| WriteFailure(path.to_owned()))
    }

    /// Writes to the first unused of `get_path(1)`, `get_path(2)`, ... The file is complete before it has that name.
    pub fn write_numbered(self, get_path: impl Fn(u32) -> PathBuf, bytes: &[u8]) -> Result<PathBuf> {
        let mut free_paths = (1..u32::MAX).map(get_path).filter(|path| path.symlink_metadata().is_err()).peekable();
        let Some(first_path) = free_paths.peek().cloned() else { bail!("every file number is in use") };
        let temporary_path = first_path.with_file_name(format!(".{}.tmp", super::Uid::generate()));
        let write = || {
            self.commit_with_retries(self.prepare(&temporary_path, bytes)?, &temporary_path, bytes)?;
            for path in free_paths {
                match self.link_exclusive(&temporary_path, &path) {
                    Err(error) if error.kind() == ErrorKind::AlreadyExists => continue,
                    result => return result.map(|()| path),
                }
            }
            Err(io::Error::other("every file number is in use"))
        };
        let result = write();
        // A leftover temporary file is hidden and harmless.
        let _ = fs::remove_file(&temporary_path);
        let synced = result.and_then(|path| self.sync_parent_directory(&path).map(|()| path));
        synced.with_context(|| WriteFailure(first_path))
    }

    /// Copies `path`, if it exists, to `NAME.kept-N` with the lowest free N.
    pub fn keep_copy(self, path: &Path) -> Result<()> {
        if path.is_file() {
            let bytes = fs::read(path).with_context(|| format!("cannot keep a copy of {}", path.display()))?;
            let copy = self.write_numbered(|number| path.with_added_extension(format!("kept-{number}")), &bytes)?;
            log::warn!("the old {} is kept as {}", path.display(), copy.display());
        }
        Ok(())
    }

    fn prepare(self, path: &Path, bytes: &[u8]) -> io::Result<AtomicWriteFile> {
        self.0(WriteStep::Create)?;
        path.parent().map_or(Ok(()), fs::create_dir_all)?;
        // A rename would replace a device, a pipe or a cyclic link instead of writing to it.
        if path.symlink_metadata().is_ok_and(|metadata| !metadata.is_file()) {
            return Err(io::Error::other("it is not a file"));
        }
        let mut file = AtomicWriteFile::options().read(true).open(path)?;
        restrict_permissions(&file);
        self.0(WriteStep::Write)?;
        file.write_all(bytes)?;
        self.0(WriteStep::Sync)?;
        file.sync_all()?;
        self.0(WriteStep::ReadBack)?;
        let mut read_bytes = Vec::new();
        file.rewind()?;
        file.read_to_end(&mut read_bytes)?;
        if read_bytes != bytes {
            let (written, read) = (bytes.len(), read_bytes.len());
            return Err(io::Error::other(format!("read-back verification failed: wrote {written} bytes, read {read}")));
        }
        Ok(file)
    }

    fn commit_with_retries(self, file: AtomicWriteFile, path: &Path, bytes: &[u8]) -> io::Result<()> {
        let mut result = self.commit(file, path, bytes);
        for delay_ms in RENAME_RETRY_DELAYS_MS {
            if !result.as_ref().is_err_and(is_transient) {
                break;
            }
            std::thread::sleep(Duration::from_millis(delay_ms));
            result = self.commit(self.prepare(path, bytes)?, path, bytes);
        }
        result
    }

    fn commit(self, file: AtomicWriteFile, path: &Path, bytes: &[u8]) -> io::Result<()> {
        self.0(WriteStep::Rename)?;
        // The crate renames and syncs the directory in one call, so only the file's content shows which failed.
        match file
            .commit()
            .inspect_err(|_| remove_temporary_files(path))
            .and_then(|()| self.0(WriteStep::SyncDirectory))
        {
            Err(error) if is_unsupported(&error) && fs::read(path).is_ok_and(|actual| actual == bytes) => Ok(()),
            result => result,
        }
    }

    /// Unlike a rename, a hard link fails if another process has just created `path`.
    fn link_exclusive(self, temporary_path: &Path, path: &Path) -> io::Result<()> {
        self.0(WriteStep::Link).and_then(|()| fs::hard_link(temporary_path, path)).or_else(|_| {
            // FAT has no hard links, so an empty file reserves the name until the rename.
            self.0(WriteStep::Reserve)?;
            File::create_new(path)?;
            let result = self.0(WriteStep::Rename).and_then(|()| fs::rename(temporary_path, path));
            result.inspect_err(|_| drop(fs::remove_file(path)))
        })
    }

    fn sync_parent_directory(self, path: &Path) -> io::Result<()> {
        // Windows cannot open a directory as a file, and journals its entries anyway.
        let directory = path.parent().filter(|directory| cfg!(unix) && !directory.as_os_str().is_empty());
        let sync = |()| directory.map_or(Ok(()), |directory| File::open(directory)?.sync_all());
        match self.0(WriteStep::SyncDirectory).and_then(sync) {
            Err(error) if is_unsupported(&error) => Ok(()),
            result => result,
        }
    }
}

/// Excludes other processes from `directory` until the result is dropped. `None` where locks are unsupported.
pub fn lock_directory(directory: &Path) -> Result<Option<File>> {
    let path = directory.join(".lock");
    let open = || File::options().create(true).write(true).truncate(false).open(&path);
    // If the directory is not writable, the write that follows reports it with the save's name.
    let Ok(file) = fs::create_dir_all(directory).and_then(|()| open()) else { return Ok(None) };
    for _ in 0..LOCK_TIMEOUT.as_millis() / LOCK_POLL_INTERVAL.as_millis() {
        match file.try_lock() {
            Ok(()) => return Ok(Some(file)),
            Err(TryLockError::WouldBlock) => std::thread::sleep(LOCK_POLL_INTERVAL),
            Err(TryLockError::Error(_)) => return Ok(None),
        }
    }
    bail!("another copy of the game has held {} for over {} s", path.display(), LOCK_TIMEOUT.as_secs())
}

/// Deletes `path`. A missing file is not an error.
pub fn remove_file(path: &Path) -> Result<()> {
    match fs::remove_file(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
        result => result.with_context(|| format!("cannot delete {}", path.display())),
    }
}

/// Permission bits ignore ownership and read-only mounts, so this creates and discards a file.
pub fn is_writable(directory: &Path) -> bool {
    AtomicWriteFile::open(directory.join("probe")).and_then(AtomicWriteFile::discard).is_ok()
}

/// Unlike `fs::canonicalize`, this also follows a link whose target does not exist yet.
fn resolve_symlinks(path: &Path) -> PathBuf {
    let follow = |path: &PathBuf| Some(path.parent()?.join(fs::read_link(path).ok()?));
    std::iter::successors(Some(path.to_owned()), follow).take(MAX_SYMLINK_DEPTH).last().unwrap_or_default()
}

/// A replacement inherits the old file's mode. Mode 777 is narrowed, where the file system allows it.
fn restrict_permissions(file: &File) {
    #[cfg(unix)]
    if let Ok(metadata) = file.metadata() {
        use std::os::unix::fs::PermissionsExt;
        if metadata.permissions().mode() & 0o777 == 0o777 {
            let _ = file.set_permissions(fs::Permissions::from_mode(0o644));
        }
    }
    #[cfg(not(unix))]
    let _ = file;
}

/// After a failed rename the crate leaves `.NAME.XXXXXX` behind, and does not expose its name.
fn remove_temporary_files(path: &Path) {
    const SUFFIX_LENGTH: usize = 6;
    let prefix = format!(".{}.", path.file_name().unwrap_or_default().display());
    for entry in path.parent().and_then(|directory| fs::read_dir(directory).ok()).into_iter().flatten().flatten() {
        if entry.file_name().to_string_lossy().strip_prefix(&prefix).is_some_and(|rest| rest.len() == SUFFIX_LENGTH) {
            let _ = fs::remove_file(entry.path());
        }
    }
}

fn is_transient(error: &io::Error) -> bool {
    const ERROR_SHARING_VIOLATION: i32 = 32;
    matches!(error.kind(), ErrorKind::PermissionDenied | ErrorKind::ResourceBusy)
        || (cfg!(windows) && error.raw_os_error() == Some(ERROR_SHARING_VIOLATION))
}

/// Some network and FUSE file systems cannot sync a directory.
fn is_unsupported(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::InvalidInput | ErrorKind::Unsupported)
}

/// The context of an I/O error in writing the file at this path.
#[derive(Debug)]
pub struct WriteFailure(pub PathBuf);

impl std::fmt::Display for WriteFailure {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "cannot write {}", self.0.display())
    }
}
