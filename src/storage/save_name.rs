//! What a file in the saves directory is, going by its name.

use super::catacombs;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SaveName {
    pub kind: SlotKind,
    /// `Some` for a copy of an earlier version of the file.
    pub copy: Option<CopyKind>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SlotKind {
    Numbered(u32),
    Auto,
    /// Written after a crash.
    Recovered,
    /// Named by the player, such as `save_before_boss.json`.
    Other,
    /// A suspended run in the Catacombs. Only kept copies are listed.
    Run,
    /// Settings or Catacombs results. Only kept copies are listed.
    NotASave,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CopyKind {
    /// `NAME.bak`: the previous intact version, replaced by the next.
    Backup,
    /// `NAME.kept-N`: kept until the player deletes it.
    Kept,
}

impl SaveName {
    /// `file` is relative to the saves directory. `None` if the save menu does not list it.
    pub fn parse(file: &str) -> Option<Self> {
        let file = file.to_lowercase();
        let (stem, suffix) = file.rsplit_once(".json")?;
        let copy = match suffix {
            "" => None,
            ".bak" => Some(CopyKind::Backup),
            _ => suffix.strip_prefix(".kept-")?.parse::<u32>().ok().map(|_| Some(CopyKind::Kept))?,
        };
        let kind = match (stem.split_once('/'), stem.split_once('_')) {
            (Some((catacombs::DIRECTORY, "suspended")), _) => SlotKind::Run,
            (Some((catacombs::DIRECTORY, "results")), _) => SlotKind::NotASave,
            _ if stem.contains(['/', '\\']) => return None,
            _ if stem == "settings" => SlotKind::NotASave,
            (_, Some(("autosave", _))) => SlotKind::Auto,
            (_, Some(("save", rest))) if rest.starts_with("recovered_") => SlotKind::Recovered,
            (_, Some(("save", rest))) => rest.parse().map_or(SlotKind::Other, SlotKind::Numbered),
            _ => return None,
        };
        let name = Self { kind, copy };
        (name.is_campaign() || copy == Some(CopyKind::Kept)).then_some(name)
    }

    pub fn is_campaign(self) -> bool {
        !matches!(self.kind, SlotKind::Run | SlotKind::NotASave)
    }

    /// Whether the player may save over it.
    pub fn is_writable(self) -> bool {
        self.copy.is_none() && self.kind != SlotKind::Auto
    }
}
