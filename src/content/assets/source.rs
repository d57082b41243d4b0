//! Content sources: files embedded in the executable, or a mod in a directory or a zip file.

use super::archive::{Archive, MAX_FILES};
use anyhow::{Context, Result, ensure};
use include_dir::{Dir, include_dir};
use std::sync::{Arc, LazyLock};
use std::{borrow::Cow, collections::HashMap, fs, io::Cursor, io::Read, io::Seek, path::Path, path::PathBuf};

static DATA: Dir = include_dir!("$CARGO_MANIFEST_DIR/data");
static GRAPHICS: Dir = include_dir!("$EMBEDDED_GRAPHICS");

pub const MANIFEST_FILE: &str = "mod.json";
pub const CONTENT_DIRECTORIES: [&str; 4] = ["data", "graphics", "music", "fonts"];
/// How many directories down a mod's content may be.
const MAX_NESTING: usize = 2;
/// Ends a cycle of symbolic links.
const MAX_DIRECTORY_DEPTH: usize = 12;
/// The largest file in a zip that `open_file` unpacks.
const MAX_BUFFERED_BYTES: u64 = 256 << 20;

/// An open file of a `ContentSource`.
pub trait ReadSeek: Read + Seek + Send + Sync {}

impl<T: Read + Seek + Send + Sync> ReadSeek for T {}

#[derive(Clone, Debug, PartialEq)]
pub enum ContentSource {
    BuiltIn,
    /// A canonical path. Nothing outside it is read.
    Directory(PathBuf),
    /// A zip file, and the directory in it that is the mod's root.
    Archive(Arc<Archive>, String),
}

impl ContentSource {
    pub fn from_directory(path: &Path) -> Result<Self> {
        let root = path.canonicalize().with_context(|| path.display().to_string())?;
        ensure!(root.is_dir(), "{}: a mod must be a directory or a zip file", path.display());
        Ok(Self::Directory(root))
    }

    /// Opens a directory or a zip file, and returns each mod in it: itself, or else those nested up to `MAX_NESTING`
    /// directories down.
    pub fn open_mods(path: &Path) -> Result<Vec<Self>> {
        let outermost = if path.is_file() {
            let archive = Archive::open(&path.canonicalize()?).with_context(|| path.display().to_string())?;
            Self::Archive(Arc::new(archive), String::new())
        } else {
            Self::from_directory(path)?
        };
        let mut candidates = vec![outermost.clone()];
        for _ in 0..=MAX_NESTING {
            let (roots, others): (Vec<_>, Vec<_>) = candidates.into_iter().partition(Self::is_mod_root);
            if !roots.is_empty() {
                return Ok(roots);
            }
            candidates = others.iter().flat_map(Self::list_subdirectories).collect();
        }
        Ok(vec![outermost])
    }

    pub fn is_mod_root(&self) -> bool {
        CONTENT_DIRECTORIES.iter().chain([&MANIFEST_FILE]).any(|name| self.resolve_path(name).is_some())
    }

    fn list_subdirectories(&self) -> Vec<Self> {
        let directories = self.list_directory("").into_iter().filter(|name| !self.list_directory(name).is_empty());
        directories
            .filter_map(|name| match self {
                Self::BuiltIn => None,
                Self::Directory(root) => Self::from_directory(&root.join(name)).ok(),
                Self::Archive(archive, root) => Some(Self::Archive(archive.clone(), join_path(root, &name))),
            })
            .collect()
    }

    /// The path of the mod's root. In a zip file, it continues below the file's own path.
    pub fn get_root_path(&self) -> PathBuf {
        match self {
            Self::BuiltIn => PathBuf::new(),
            Self::Directory(root) => root.clone(),
            Self::Archive(archive, root) => archive.path.join(root),
        }
    }

    /// Formats `path` for messages.
    pub fn display_path(&self, path: &str) -> String {
        self.get_root_path().join(path).display().to_string()
    }

    /// Resolves `raw_path`, with either separator and in any letter case, to the actual relative path.
    pub fn resolve_path(&self, raw_path: &str) -> Option<String> {
        let path = normalize_relative_path(raw_path)?;
        match self {
            Self::BuiltIn => Some(path.to_lowercase()).filter(|path| built_in_index().contains_key(path)),
            Self::Directory(root) => resolve_on_disk(root, &path),
            Self::Archive(archive, root) => {
                let resolved = archive.resolve_path(&join_path(root, &path))?;
                Some(resolved.split('/').skip(root.split_terminator('/').count()).collect::<Vec<_>>().join("/"))
            }
        }
    }

    /// The filesystem path for `raw_path`, whether or not it exists.
    pub fn to_disk_path(&self, raw_path: &str) -> Option<PathBuf> {
        let Self::Directory(root) = self else { return None };
        Some(root.join(normalize_relative_path(raw_path)?))
    }

    /// Whether `raw_path` is absolute or escapes its root through `..`.
    pub fn is_outside_root(raw_path: &str) -> bool {
        normalize_relative_path(raw_path).is_none()
    }

    /// The JSON files directly in `directory`, sorted.
    pub fn list_json_files(&self, directory: &str) -> Vec<String> {
        self.list_directory(directory)
            .iter()
            .filter(|path| is_json(path))
            .filter_map(|path| self.resolve_path(path))
            .collect()
    }

    /// The paths of the non-hidden entries directly in `directory`, sorted. A file has none.
    pub fn list_directory(&self, directory: &str) -> Vec<String> {
        let Some(directory) =
            self.resolve_path(directory).or_else(|| (*self == Self::BuiltIn).then(|| directory.to_owned()))
        else {
            return Vec::new();
        };
        let mut names = match self {
            Self::Directory(root) => list_file_names(&root.join(&directory)),
            Self::Archive(archive, root) => archive.list_names(&join_path(root, &directory)),
            Self::BuiltIn => {
                (directory.strip_prefix("data/").map_or(Some(&DATA), |inner| DATA.get_dir(inner)).into_iter())
                    .flat_map(Dir::entries)
                    .filter_map(|entry| Some(entry.path().file_name()?.to_str()?.to_owned()))
                    .collect()
            }
        };
        names.sort();
        names.iter().filter(|name| !is_hidden(name)).map(|name| join_path(&directory, name)).collect()
    }

    /// The paths of the non-hidden files and empty directories at any depth.
    pub fn list_all_files(&self) -> Result<Vec<String>> {
        let (mut files, mut pending, mut visited_count) = (Vec::new(), self.list_directory(""), 0);
        while let Some(path) = pending.pop() {
            visited_count += 1;
            ensure!(visited_count <= MAX_FILES, "it has more than the limit of {MAX_FILES} files");
            let is_file = self.to_disk_path(&path).is_some_and(|disk_path| disk_path.is_file());
            let children = if is_file { Vec::new() } else { self.list_directory(&path) };
            if children.is_empty() {
                files.push(path);
            } else if path.matches('/').count() < MAX_DIRECTORY_DEPTH {
                pending.extend(children);
            }
        }
        files.sort();
        Ok(files)
    }

    /// Reads a `path` returned by `resolve_path` or `list_json_files`.
    pub fn read_file(&self, path: &str, max_bytes: u64) -> Result<Cow<'static, [u8]>> {
        match self {
            Self::BuiltIn => read_built_in(path).map(Cow::Borrowed).context("there is no such file"),
            Self::Directory(root) => read_limited(&root.join(path), max_bytes).map(Cow::Owned),
            Self::Archive(archive, root) => archive.read_file(&join_path(root, path), max_bytes).map(Cow::Owned),
        }
    }

    /// Opens a `path` returned by `resolve_path`, for streaming.
    pub fn open_file(&self, path: &str) -> Result<Box<dyn ReadSeek>> {
        match self {
            // A compressed file cannot be read from the middle.
            Self::BuiltIn | Self::Archive(..) => Ok(Box::new(Cursor::new(self.read_file(path, MAX_BUFFERED_BYTES)?))),
            Self::Directory(root) => {
                let path = root.join(path);
                // Opening a FIFO would block indefinitely.
                ensure!(fs::metadata(&path)?.is_file(), "it is not a file");
                Ok(Box::new(fs::File::open(path)?))
            }
        }
    }
}

fn resolve_on_disk(root: &Path, path: &str) -> Option<String> {
    let mut resolved = PathBuf::new();
    for component in path.split('/') {
        if root.join(&resolved).join(component).exists() {
            resolved.push(component);
        } else {
            let names = list_file_names(&root.join(&resolved));
            resolved.push(names.into_iter().find(|name| fold_case(name) == fold_case(component))?);
        }
    }
    // Canonicalize first, so that a symbolic link cannot escape the mod directory.
    let canonical = root.join(&resolved).canonicalize().ok()?;
    canonical.starts_with(root).then(|| resolved.to_string_lossy().replace('\\', "/"))
}

/// The form in which file names are compared.
pub fn fold_case(name: &str) -> String {
    crate::content::import::normalize_nfc(name).to_lowercase()
}

/// Joins two relative paths, either of which may be empty.
pub fn join_path(directory: &str, path: &str) -> String {
    if directory.is_empty() || path.is_empty() { format!("{directory}{path}") } else { format!("{directory}/{path}") }
}

pub fn get_parent_directory(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(directory, _)| directory)
}

/// The extension of `path` in lowercase, or an empty string.
pub fn get_extension(path: impl AsRef<Path>) -> String {
    path.as_ref().extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// Whether `name` is hidden, or is metadata that an operating system adds to a directory or a zip file.
pub fn is_hidden(name: &str) -> bool {
    name.starts_with('.') || ["__MACOSX", "Thumbs.db", "desktop.ini"].iter().any(|junk| name.eq_ignore_ascii_case(junk))
}

pub fn is_json(path: &str) -> bool {
    path.to_lowercase().ends_with(".json")
}

pub(super) fn ensure_within_limit(size: u64, max_bytes: u64) -> Result<()> {
    ensure!(size <= max_bytes, "it is larger than the limit of {} MiB", max_bytes >> 20);
    Ok(())
}

pub fn read_limited(path: &Path, max_bytes: u64) -> Result<Vec<u8>> {
    let metadata = fs::metadata(path)?;
    // Opening a FIFO would block indefinitely.
    ensure!(metadata.is_file(), "it is not a file");
    ensure_within_limit(metadata.len(), max_bytes)?;
    let mut bytes = Vec::new();
    fs::File::open(path)?.take(max_bytes).read_to_end(&mut bytes)?;
    Ok(bytes)
}

pub fn built_in_files() -> impl Iterator<Item = (&'static str, &'static [u8])> {
    built_in_index().iter().map(|(path, &bytes)| (path.as_str(), bytes))
}

pub(crate) fn read_built_in(path: &str) -> Option<&'static [u8]> {
    built_in_index().get(path).copied()
}

fn built_in_index() -> &'static HashMap<String, &'static [u8]> {
    // The lookup in `include_dir` is a linear scan, which took most of the startup time.
    static FILES: LazyLock<HashMap<String, &'static [u8]>> = LazyLock::new(|| {
        let (mut files, mut directories) = (HashMap::new(), vec![("data", &DATA), ("graphics", &GRAPHICS)]);
        while let Some((root, directory)) = directories.pop() {
            directories.extend(directory.dirs().map(|inner| (root, inner)));
            for file in directory.files() {
                files.insert(format!("{root}/{}", file.path().display()), file.contents());
            }
        }
        files
    });
    &FILES
}

fn list_file_names(directory: &Path) -> Vec<String> {
    let entries = fs::read_dir(directory).into_iter().flatten().flatten();
    let mut names: Vec<_> = entries.filter_map(|entry| entry.file_name().into_string().ok()).collect();
    names.sort();
    names
}

pub fn normalize_relative_path(raw_path: &str) -> Option<String> {
    // In `tiles\floor.png` with a single backslash, JSON parses `\f` as a form feed where `/f` was intended.
    let replacements = [('\\', "/"), ('\u{8}', "/b"), ('\u{c}', "/f"), ('\n', "/n"), ('\r', "/r"), ('\t', "/t")];
    let path = replacements
        .iter()
        .fold(raw_path.trim().to_owned(), |path, (parsed, intended)| path.replace(*parsed, intended));
    if path.starts_with('/') || path.contains(':') {
        return None;
    }
    let mut components = Vec::new();
    for component in path.split('/') {
        match component {
            "" | "." => {}
            ".." => drop(components.pop()?),
            _ => components.push(component),
        }
    }
    Some(components.join("/"))
}
