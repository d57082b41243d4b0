//! Font fallback: selects a face for a piece of text from the built-in fonts, the mods' fonts and the system's.

use super::font_face::{FontFace, Typeface, get_target_weight};
use super::system_fonts::{SystemFace, list_system_faces};
use crate::content::Diagnostics;
use crate::content::import::ContentSource;
use crate::content::localization::language_tags::split_subtags;
use anyhow::{Result, ensure};
use harfrust::Font;
use harfrust::font::Blob;
use std::cmp::Reverse;
use std::sync::{Arc, OnceLock};

pub const FONTS_DIRECTORY: &str = "fonts";
const EXTENSIONS: [&str; 4] = ["ttf", "otf", "ttc", "otc"];
const UNSUPPORTED_EXTENSIONS: [&str; 9] = ["woff", "woff2", "eot", "fon", "fnt", "bdf", "pcf", "pfb", "dfont"];
const MAX_FILE_BYTES: u64 = 64 << 20;
/// For all the fonts of one mod.
const MAX_TOTAL_BYTES: usize = 256 << 20;
const MAX_FACES_PER_FILE: u32 = 64;
/// A Han character has one code point but a different form in each region. For each language subtag, these are parts of
/// the names of the families with its forms, on Linux, Windows and macOS.
const REGIONAL_FAMILIES: [(&str, &[&str]); 4] = [
    ("ja", &[" JP", "Yu Gothic", "Meiryo", "MS Gothic", "Hiragino Kaku"]),
    ("ko", &[" KR", "Malgun", "Apple SD Gothic"]),
    ("hant", &[" TC", "JhengHei"]),
    ("zh", &[" SC", "YaHei"]),
];

/// What faces are ranked by.
pub(super) struct FaceTraits {
    pub family: String,
    pub weight: u16,
    pub is_italic: bool,
}

/// The fonts for one language. Each array holds the regular faces and then the bold, in order of preference.
pub struct Fonts {
    regional_families: &'static [&'static str],
    mod_faces: [Vec<FontFace>; 2],
    system_faces: [OnceLock<Vec<&'static SystemFace>>; 2],
}

impl Fonts {
    /// Reads the fonts of `sources`, of which the last has precedence. An unusable file is a warning.
    pub fn load<'a>(
        sources: impl Iterator<Item = &'a ContentSource>,
        language: &str,
        report: &mut Diagnostics,
    ) -> Self {
        let subtags = split_subtags(language);
        let region = REGIONAL_FAMILIES.iter().find(|(subtag, _)| subtags.iter().any(|other| other == subtag));
        let mut fonts = Self {
            regional_families: region.map_or(&[], |(_, families)| families),
            mod_faces: Default::default(),
            system_faces: Default::default(),
        };
        for source in sources {
            let files = read_mod_fonts(source, report);
            for is_bold in [false, true] {
                let mut faces: Vec<_> = files.iter().filter_map(|font| FontFace::new(font, is_bold)).collect();
                faces.sort_by_cached_key(|face| {
                    let (family, weight, is_italic) = (face.get_family_name(), face.get_weight(), face.is_italic());
                    fonts.rank_face(&FaceTraits { family, weight, is_italic }, is_bold)
                });
                fonts.mod_faces[usize::from(is_bold)].splice(..0, faces);
            }
        }
        fonts
    }

    /// The first face that can draw all of `text`. The system's fonts are scanned only if no other can.
    pub fn find_face(&self, text: &str, is_bold: bool, prefers_mod_font: bool) -> Option<&FontFace> {
        let built_in = [Typeface::Text, Typeface::Terminal].map(|typeface| FontFace::get_built_in(typeface, is_bold));
        if text.is_ascii() {
            return Some(built_in[0]);
        }
        let [first, last] = [!prefers_mod_font, prefers_mod_font]
            .map(|is_included| is_included.then_some(built_in).into_iter().flatten());
        let mut faces = first.chain(&self.mod_faces[usize::from(is_bold)]).chain(last);
        faces.find(|face| face.can_draw(text)).or_else(|| {
            let system_faces = self.system_faces[usize::from(is_bold)].get_or_init(|| {
                let mut faces: Vec<_> = list_system_faces().iter().collect();
                faces.sort_by_cached_key(|face| self.rank_face(&face.traits, is_bold));
                faces
            });
            system_faces.iter().filter_map(|face| face.load(is_bold)).find(|face| face.can_draw(text))
        })
    }

    /// The lowest rank is the closest match for the language and the weight.
    fn rank_face(&self, FaceTraits { family, weight, is_italic }: &FaceTraits, is_bold: bool) -> impl Ord + use<> {
        let is_regional = self.regional_families.iter().any(|part| family.contains(part));
        let is_sans_serif = ["Sans", "Gothic", " UI"].iter().any(|part| family.contains(part));
        let weight_distance = weight.abs_diff(get_target_weight(is_bold));
        // The shortest name is the base family rather than its Condensed or Display variant.
        (*is_italic, Reverse((is_regional, is_sans_serif)), weight_distance, family.len(), family.clone())
    }
}

fn read_mod_fonts(source: &ContentSource, report: &mut Diagnostics) -> Vec<Font> {
    let (mut fonts, mut total_bytes) = (Vec::new(), 0);
    for path in source.list_directory(FONTS_DIRECTORY) {
        let problem = if has_extension(&path, &EXTENSIONS) {
            let result = read_font_file(source, &path, &mut total_bytes).map(|faces| fonts.extend(faces));
            result.err().map(|error| format!("the font is not used: {error:#}"))
        } else if has_extension(&path, &UNSUPPORTED_EXTENSIONS) {
            Some("only TrueType and OpenType fonts are read; use the font's .ttf, .otf or .ttc file".to_owned())
        } else {
            let has_fonts = source.list_directory(&path).iter().any(|inner| has_extension(inner, &EXTENSIONS));
            has_fonts.then(|| format!("a subdirectory is not read; move its fonts to {FONTS_DIRECTORY}/"))
        };
        if let Some(problem) = problem {
            report.warn(format!("{}: {problem}", source.display_path(&path)));
        }
    }
    fonts
}

fn has_extension(path: &str, extensions: &[&str]) -> bool {
    path.rsplit_once('.').is_some_and(|(_, actual)| extensions.iter().any(|known| actual.eq_ignore_ascii_case(known)))
}

/// Returns the usable faces of the file, and adds its size to `total_bytes`.
fn read_font_file(source: &ContentSource, path: &str, total_bytes: &mut usize) -> Result<Vec<Font>> {
    ensure!(source.resolve_path(path).is_some(), "the symbolic link is broken or leads out of the mod");
    let limit_error = format!("the mod's fonts exceed the limit of {} MiB; remove some", MAX_TOTAL_BYTES >> 20);
    ensure!(*total_bytes <= MAX_TOTAL_BYTES, "{limit_error}");
    let bytes = source.read_file(path, MAX_FILE_BYTES)?;
    *total_bytes += bytes.len();
    ensure!(*total_bytes <= MAX_TOTAL_BYTES, "{limit_error}");
    let blob = Blob::Shared(Arc::new(bytes));
    let fonts = (0..MAX_FACES_PER_FILE).map_while(|index| Font::new(blob.clone(), index));
    let fonts: Vec<_> = fonts.filter(|font| FontFace::new(font, false).is_some()).collect();
    ensure!(!fonts.is_empty(), "it is damaged or has no outlines; replace it with an intact TrueType or OpenType font");
    Ok(fonts)
}
