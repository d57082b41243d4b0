//! Images, fonts, music, and the files that they are read from.

pub(super) mod archive;
pub(super) mod font_face;
pub(super) mod fonts;
pub(super) mod images;
pub(super) mod music;
mod prefetch;
pub(super) mod sheet;
pub(super) mod skin;
pub(super) mod source;
pub(super) mod sprites;
mod system_fonts;

use source::get_extension;
