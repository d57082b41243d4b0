//! Discovers music files in mods, and opens their containers.

mod adts;
mod rf64;

use super::get_extension;
use super::source::{ContentSource, ReadSeek};
use crate::content::{Diagnostics, MusicCategory, MusicFile};
use anyhow::{Context, Result, anyhow, bail, ensure};
use std::io::{self, Read, Seek, SeekFrom};
use std::{panic, sync::LazyLock};
use symphonia::core::formats::{FormatReader, probe::Hint, probe::Probe};
use symphonia::core::io::{MediaSource, MediaSourceStream, ReadOnlySource};

pub const MUSIC_DIRECTORY: &str = "music";
/// The extensions of the supported containers.
pub const MUSIC_EXTENSIONS: [&str; 18] = [
    "aac", "aif", "aifc", "aiff", "flac", "m4a", "m4b", "m4v", "mka", "mkv", "mov", "mp3", "mp4", "oga", "ogg", "opus",
    "wav", "webm",
];
/// Cover art, notes and playlists, which come with an album and are skipped without a warning.
const COMPANION_EXTENSIONS: [&str; 18] = [
    "bmp", "cue", "db", "gif", "html", "ini", "jpeg", "jpg", "log", "lrc", "m3u", "m3u8", "md", "nfo", "pdf", "png",
    "txt", "webp",
];
const COMPANION_NAMES: [&str; 5] = ["copying", "credits", "licence", "license", "readme"];
/// The number of leading bytes that identify a file's type.
const SIGNATURE_BYTES: u64 = 512;

static PROBE: LazyLock<Probe> = LazyLock::new(|| {
    let mut probe = Probe::default();
    symphonia::default::register_enabled_formats(&mut probe);
    probe.register_format::<adts::AdtsReader>();
    probe
});

/// A file with one of `MUSIC_EXTENSIONS` is not opened until it is played, or by the `check` command.
pub fn find_music_files(source: &ContentSource, report: &mut Diagnostics) -> Vec<MusicFile> {
    let playlists =
        MusicCategory::BY_NAME.map(|(name, category)| (format!("{MUSIC_DIRECTORY}/{name}"), Some(category)));
    let mut files = Vec::new();
    for (directory, category) in playlists.iter().cloned().chain([(MUSIC_DIRECTORY.to_owned(), None)]) {
        for path in source.list_directory(&directory).iter().filter_map(|path| source.resolve_path(path)) {
            if is_companion_file(&path) || playlists.iter().any(|(playlist, _)| playlist.eq_ignore_ascii_case(&path)) {
                continue;
            }
            let file = MusicFile { source: source.clone(), path, category };
            let extension = get_extension(&file.path);
            if !source.list_directory(&file.path).is_empty() {
                let names = MusicCategory::BY_NAME.map(|(name, _)| name).join(", ");
                report.warn(format!(
                    "{}: music is read only from the directories {names}; move its files to one of those, or to \
                     {MUSIC_DIRECTORY}/",
                    file.display_path()
                ));
            } else if MUSIC_EXTENSIONS.contains(&extension.as_str()) {
                files.push(file);
            } else if !extension.is_empty() || source.open_file(&file.path).is_ok() {
                // The condition excludes an empty directory.
                match file.with_container(|_| Ok(())) {
                    Ok(()) => files.push(file),
                    Err(error) => report.warn(format!("{error:#}")),
                }
            }
        }
    }
    files
}

fn is_companion_file(path: &str) -> bool {
    let name = path.rsplit('/').next().unwrap_or(path).to_lowercase();
    COMPANION_EXTENSIONS.contains(&get_extension(path).as_str()) || COMPANION_NAMES.contains(&name.as_str())
}

impl MusicFile {
    pub fn display_path(&self) -> String {
        self.source.display_path(&self.path)
    }

    /// Opens the container, identified by content and not by extension, and passes it to `read`. An error gains the
    /// file's path and the remedy. A panic of the demuxer or a decoder is reported as an error.
    pub(crate) fn with_container(&self, read: impl FnOnce(Box<dyn FormatReader>) -> Result<()>) -> Result<()> {
        let result = panic::catch_unwind(panic::AssertUnwindSafe(|| read(self.open_container()?)));
        result.unwrap_or_else(|_| Err(anyhow!("the file is damaged"))).map_err(|error| {
            anyhow!("{}: {error:#}; replace it with an Ogg Vorbis, MP3, FLAC or WAV file", self.display_path())
        })
    }

    fn open_container(&self) -> Result<Box<dyn FormatReader>> {
        let (mut reader, mut signature) = (self.source.open_file(&self.path)?, Vec::new());
        reader.by_ref().take(SIGNATURE_BYTES).read_to_end(&mut signature)?;
        ensure!(!signature.is_empty(), "the file is empty");
        // The probe would find false MP3 frame headers in a file of another type.
        match infer::get(&signature).filter(|kind| !MUSIC_EXTENSIONS.contains(&kind.extension())) {
            Some(kind) if kind.extension() == "wmv" => bail!("it is a Windows Media file, which is not supported"),
            Some(kind) => {
                bail!(
                    "its format is {} ({}), which is not supported",
                    kind.extension().to_uppercase(),
                    kind.mime_type()
                )
            }
            None => {}
        }
        let source: Box<dyn MediaSource> = if rf64::is_rf64(&signature) {
            Box::new(ReadOnlySource::new(rf64::convert_to_wav(reader).context("its RF64 header is damaged")?))
        } else {
            let byte_count = reader.seek(SeekFrom::End(0))?;
            reader.rewind()?;
            Box::new(SeekableSource { reader, byte_count })
        };
        let stream = MediaSourceStream::new(source, Default::default());
        let probed = PROBE.probe(&Hint::new(), stream, Default::default(), Default::default());
        probed.ok().context("it is damaged, or is not an Ogg, MP3, FLAC, WAV, AIFF, M4A or WebM file")
    }
}

struct SeekableSource {
    reader: Box<dyn ReadSeek>,
    byte_count: u64,
}

impl Read for SeekableSource {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.reader.read(buffer)
    }
}

impl Seek for SeekableSource {
    fn seek(&mut self, position: SeekFrom) -> io::Result<u64> {
        self.reader.seek(position)
    }
}

impl MediaSource for SeekableSource {
    fn is_seekable(&self) -> bool {
        true
    }

    fn byte_len(&self) -> Option<u64> {
        Some(self.byte_count)
    }
}
