//! Incremental build cache: records each model's output files, to skip unchanged models and remove stale files.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use crate::output::OutputFile;

/// One manifest per model, stored next to the output directory: a line of hashes, then one line per output file.
pub struct Cache {
    pub output_directory: PathBuf,
    manifest_directory: PathBuf,
    store_directory: Option<PathBuf>,
}

impl Cache {
    pub fn open(output_directory: &Path, store_directory: Option<&Path>) -> Result<Cache> {
        fs::create_dir_all(output_directory).with_context(|| format!("creating {}", output_directory.display()))?;
        let output_directory = output_directory.canonicalize()?;
        // Keyed by the output directory's name, because sibling outputs may be at different versions.
        let manifest_directory =
            output_directory.with_file_name("bake-cache").join(output_directory.file_name().unwrap_or_default());
        Ok(Cache { output_directory, manifest_directory, store_directory: store_directory.map(Path::to_owned) })
    }

    /// Calls `bake` and writes its files unless they are up to date. Returns their paths in both cases.
    pub fn bake_if_stale(
        &self,
        id: &str,
        fingerprint: u64,
        bake: impl FnOnce() -> Result<Vec<OutputFile>>,
    ) -> Result<Vec<String>> {
        let manifest_path = self.manifest_directory.join(id);
        let cache_key = format!("{} {fingerprint:016x}", env!("BAKER_CODE_HASH"));
        let manifest = fs::read_to_string(&manifest_path).unwrap_or_default();
        let mut lines = manifest.lines();
        if lines.next() == Some(&cache_key) && lines.clone().all(|path| self.output_directory.join(path).is_file()) {
            return Ok(lines.map(str::to_owned).collect());
        }
        // Invalidate the manifest first, so that an interrupted bake cannot leave it describing overwritten files.
        write_file(&manifest_path, b"")?;
        let mut paths = Vec::new();
        let files = match &self.store_directory {
            Some(store_directory) => {
                crate::shared_cache::get_or_bake(&store_directory.join(id).join(cache_key.replace(' ', "-")), bake)
            }
            None => bake(),
        };
        for (path, bytes) in files? {
            write_file(&self.output_directory.join(&path), &bytes)?;
            paths.push(path);
        }
        write_file(&manifest_path, format!("{cache_key}\n{}", paths.join("\n")).as_bytes())?;
        Ok(paths)
    }

    /// Deletes the files in `directories` (relative to the output directory) that are not in `paths`.
    pub fn remove_stale_files(&self, directories: &[impl AsRef<Path>], paths: Vec<String>) -> Result<()> {
        let mut expected_paths = BTreeSet::new();
        for path in paths {
            ensure!(expected_paths.insert(self.output_directory.join(&path)), "two models are baked to {path}");
        }
        for entry in directories
            .iter()
            .filter_map(|directory| fs::read_dir(self.output_directory.join(directory)).ok())
            .flatten()
        {
            let path = entry?.path();
            if path.is_file() && !expected_paths.contains(&path) {
                fs::remove_file(&path).with_context(|| format!("removing {}", path.display()))?;
            }
        }
        Ok(())
    }
}

fn write_file(path: &Path, bytes: &[u8]) -> Result<()> {
    let result = path.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| fs::write(path, bytes));
    result.with_context(|| format!("writing {}", path.display()))
}
