//! The images that the interface is drawn with. A mod replaces one with a file at the same path.

macro_rules! define_skins {
    ($($(#[$documentation:meta])* $variant:ident = $file:literal,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Skin {
            $($(#[$documentation])* $variant,)*
        }

        impl Skin {
            pub const ALL: &[Self] = &[$(Self::$variant,)*];

            pub fn get_path(self) -> &'static str {
                match self {
                    $(Self::$variant => concat!("graphics/ui/", $file, ".png"),)*
                }
            }
        }
    };
}

define_skins! {
    Brass = "frame_brass",
    Ledger = "frame_ledger",
    StainedGlass = "frame_glass",
    Vat = "frame_vat",
    /// A section of a window, or a part of the HUD.
    Panel = "frame_panel",
    /// A loose sheet.
    Paper = "frame_paper",
    Tooltip = "frame_tooltip",
    Button = "frame_button",
    /// A recess: an icon's slot, or a pressed control.
    Slot = "frame_slot",
    /// A row of a list, or a card.
    Tile = "frame_tile",
    Tab = "frame_tab",
    /// The rim of a gauge. Its center is transparent.
    Bar = "frame_bar",
    Keycap = "frame_keycap",
    /// Brackets around the focused control.
    Focus = "frame_focus",
    /// The plate behind a title.
    Plaque = "frame_plaque",
    /// The action bar.
    Console = "frame_console",
    /// The rim of a map. Its center is transparent.
    Map = "frame_map",
    /// The mount of the life and mana globes.
    Vessel = "vessel",
    VesselLiquid = "vessel_liquid",
    WingLeft = "wing_left",
    WingRight = "wing_right",
}

impl Skin {
    /// Whether it is cut into thirds both ways and repeated to fill a rectangle. The others are scaled.
    pub fn is_nine_slice(self) -> bool {
        self.get_path().starts_with("graphics/ui/frame_")
    }
}
