//! The fonts installed on the system. They are scanned on first use, once per process.

use super::font_face::FontFace;
use super::fonts::FaceTraits;
use harfrust::Font;
use std::sync::{LazyLock, Mutex, OnceLock};

struct SystemFonts {
    database: Mutex<fontdb::Database>,
    faces: Vec<SystemFace>,
}

static SYSTEM_FONTS: LazyLock<SystemFonts> = LazyLock::new(|| {
    let mut database = fontdb::Database::new();
    database.load_system_fonts();
    let faces = database.faces().filter_map(|info| {
        // macOS hides families that start with a period. One of them maps every character to a placeholder.
        let family = info.families.first().map(|(name, _)| name.clone()).filter(|name| !name.starts_with('.'))?;
        let traits = FaceTraits { family, weight: info.weight.0, is_italic: info.style != fontdb::Style::Normal };
        Some(SystemFace { id: info.id, traits, instances: Default::default() })
    });
    SystemFonts { faces: faces.collect(), database: Mutex::new(database) }
});

pub struct SystemFace {
    id: fontdb::ID,
    pub traits: FaceTraits,
    /// Regular and bold.
    instances: [OnceLock<Option<FontFace>>; 2],
}

pub fn list_system_faces() -> &'static [SystemFace] {
    &SYSTEM_FONTS.faces
}

impl SystemFace {
    /// Maps the file into memory on first use. `None` if it is unusable.
    pub fn load(&self, is_bold: bool) -> Option<&FontFace> {
        let load = || {
            // SAFETY: the file must not be modified while it is mapped. Installers replace a font by renaming. Mod
            // fonts, which are edited in place, are read into memory instead.
            let (bytes, index) = unsafe { SYSTEM_FONTS.database.lock().ok()?.make_shared_face_data(self.id) }?;
            FontFace::new(&Font::new(bytes, index)?, is_bold)
        };
        self.instances[usize::from(is_bold)].get_or_init(load).as_ref()
    }
}
