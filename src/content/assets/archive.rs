//! A mod in a zip file, which is read in place.

use super::source::{ensure_within_limit, fold_case, normalize_relative_path};
use anyhow::{Context, Result, anyhow, ensure};
use std::io::{BufReader, Read};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::{collections::BTreeMap, fmt, fs::File};
use zip::{ZipArchive, result::ZipError};

pub const MAX_FILES: usize = 100_000;
const MAX_UNPACKED_BYTES: u64 = 4 << 30;

struct ArchiveEntry {
    /// With `/` separators, in its original letter case.
    path: String,
    index: usize,
}

pub struct Archive {
    /// Canonical.
    pub path: PathBuf,
    /// Keyed by `fold_case` of the path. Directories are implied by the files in them.
    entries: BTreeMap<String, ArchiveEntry>,
    /// The names of symbolic links, and of files whose paths leave the archive. They are never read.
    pub rejected_names: Vec<String>,
    zip: Mutex<ZipArchive<BufReader<File>>>,
}

impl fmt::Debug for Archive {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.path.fmt(formatter)
    }
}

impl PartialEq for Archive {
    fn eq(&self, other: &Self) -> bool {
        self.path == other.path
    }
}

impl Archive {
    pub fn open(path: &Path) -> Result<Self> {
        let zip = ZipArchive::new(BufReader::new(File::open(path)?))
            .map_err(|error| anyhow!("it is not a readable zip file ({error}); download it again, or unpack it"))?;
        ensure!(zip.len() <= MAX_FILES, "it has more than the limit of {MAX_FILES} files");
        let (mut entries, mut rejected_names, mut unpacked_bytes) = (BTreeMap::new(), Vec::new(), 0u64);
        for index in 0..zip.len() {
            let entry = zip.by_index_data(index)?;
            let name = entry.name()?.replace('\\', "/");
            unpacked_bytes = unpacked_bytes.saturating_add(entry.size());
            match normalize_relative_path(&name) {
                _ if name.ends_with('/') => {}
                Some(path) if !entry.is_symlink() && !path.is_empty() => {
                    entries.insert(fold_case(&path), ArchiveEntry { path, index });
                }
                _ => rejected_names.push(name),
            }
        }
        ensure!(
            unpacked_bytes <= MAX_UNPACKED_BYTES,
            "unpacked, it is larger than the limit of {} GiB",
            MAX_UNPACKED_BYTES >> 30
        );
        Ok(Self { path: path.to_owned(), entries, rejected_names, zip: Mutex::new(zip) })
    }

    /// The files at any depth in `directory`, each split into path components.
    fn iter_files_under(&self, directory: &str) -> impl Iterator<Item = std::str::Split<'_, char>> {
        let prefix = if directory.is_empty() { String::new() } else { fold_case(directory) + "/" };
        let entries = self.entries.range(prefix.clone()..).take_while(move |(key, _)| key.starts_with(&prefix));
        entries.map(|(_, entry)| entry.path.split('/'))
    }

    /// The actual path of the file or directory that `path` names in any letter case.
    pub fn resolve_path(&self, path: &str) -> Option<String> {
        if let Some(entry) = self.entries.get(&fold_case(path)) {
            return Some(entry.path.clone());
        }
        Some(self.iter_files_under(path).next()?.take(count_components(path)).collect::<Vec<_>>().join("/"))
    }

    pub fn list_names(&self, directory: &str) -> Vec<String> {
        let depth = count_components(directory);
        let mut names: Vec<_> = self.iter_files_under(directory).filter_map(|mut path| path.nth(depth)).collect();
        names.dedup_by_key(|name| fold_case(name));
        names.into_iter().map(str::to_owned).collect()
    }

    /// `max_bytes` applies to the unpacked size, whatever size the archive declares.
    pub fn read_file(&self, path: &str, max_bytes: u64) -> Result<Vec<u8>> {
        let entry = self.entries.get(&fold_case(path)).context("it is not a file")?;
        let mut zip = self.zip.lock().unwrap_or_else(PoisonError::into_inner);
        let file = zip.by_index(entry.index).map_err(|error| match error {
            ZipError::Io(_) | ZipError::InvalidArchive(_) => anyhow!("the zip file is damaged ({error})"),
            _ => anyhow!("it cannot be read in place ({error}); unpack the zip file"),
        })?;
        let (declared_size, mut bytes) = (file.size(), Vec::new());
        ensure_within_limit(declared_size, max_bytes)?;
        file.take(declared_size + 1).read_to_end(&mut bytes).context("the zip file is damaged")?;
        ensure!(bytes.len() as u64 == declared_size, "the zip file is damaged: it declares {declared_size} bytes");
        Ok(bytes)
    }
}

fn count_components(path: &str) -> usize {
    path.split_terminator('/').count()
}
