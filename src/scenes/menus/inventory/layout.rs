//! Arranges the inventory's three panes in a rectangle.

use crate::scenes::menus::adaptive::{ArtRect, ArtScale, WindowLayout};
use crate::ui::Rect;
use glam::{Vec2, vec2};

/// These lengths are in art pixels.
pub const PANE_SIZE: Vec2 = Vec2::new(304.0, 360.0);
const PANE_GAP: f32 = 6.0;
/// The height of the bag when it is below the other panes.
const WIDE_BAG_HEIGHT: f32 = 216.0;

/// One of the two panes that share an area when there is no space for both.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum PaneTab {
    #[default]
    Equipment,
    SidePanel,
}

#[derive(Clone, Copy, PartialEq)]
enum Arrangement {
    /// The side panel, the equipment and the bag, from left to right.
    Row,
    /// The side panel and the equipment, above the bag.
    Stacked,
    /// The side panel or the equipment, beside the bag.
    Tabbed,
}

impl Arrangement {
    fn get_body_size(self, scale: ArtScale) -> Vec2 {
        let two_panes = vec2(2.0 * PANE_SIZE.x + PANE_GAP, PANE_SIZE.y);
        match self {
            Self::Row => two_panes + vec2(scale.select(196.0, 250.0) + PANE_GAP, 0.0),
            Self::Stacked => two_panes + vec2(0.0, WIDE_BAG_HEIGHT + PANE_GAP),
            Self::Tabbed => two_panes,
        }
    }
}

pub struct InventoryLayout {
    pub window: WindowLayout,
    /// `None` if the pane is on the hidden tab.
    pub side_panel: Option<ArtRect>,
    pub equipment: Option<ArtRect>,
    pub bag: ArtRect,
    /// `None` if all three panes are visible.
    pub tabs: Option<Rect>,
    pub title: Rect,
}

impl InventoryLayout {
    /// Selects the first arrangement that fits in `bounds`.
    pub fn new(bounds: Rect, active_tab: PaneTab) -> Self {
        let (arrangement, scale) = [
            (Arrangement::Row, ArtScale::Large),
            (Arrangement::Row, ArtScale::Small),
            (Arrangement::Stacked, ArtScale::Small),
        ]
        .into_iter()
        .find(|&(arrangement, scale)| scale.can_fit(bounds, arrangement.get_body_size(scale)))
        .unwrap_or((Arrangement::Tabbed, ArtScale::Small));
        let size = arrangement.get_body_size(scale);
        let window = WindowLayout::new(bounds, size, scale);
        let (body, second_offset) = (window.body, PANE_SIZE + PANE_GAP);
        let (left, right) = (body.crop(Vec2::ZERO, PANE_SIZE), body.crop(vec2(size.x - PANE_SIZE.x, 0.0), PANE_SIZE));
        let mut title = window.header;
        let (side_panel, equipment, bag) = match (arrangement, active_tab) {
            (Arrangement::Row, _) => {
                let center = body.crop(vec2(second_offset.x, 0.0), vec2(size.x - 2.0 * second_offset.x, size.y));
                (Some(left), Some(center), right)
            }
            (Arrangement::Stacked, _) => {
                (Some(left), Some(right), body.crop(vec2(0.0, second_offset.y), vec2(size.x, WIDE_BAG_HEIGHT)))
            }
            (Arrangement::Tabbed, PaneTab::SidePanel) => (Some(left), None, right),
            (Arrangement::Tabbed, PaneTab::Equipment) => (None, Some(left), right),
        };
        let tabs = (arrangement == Arrangement::Tabbed)
            .then(|| Rect { w: PANE_SIZE.x, ..title.cut_left(second_offset.x) }.translate(0.0, 3.0));
        Self { window, side_panel, equipment, bag, tabs, title }
    }
}
