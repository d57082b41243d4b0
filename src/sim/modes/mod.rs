//! Game modes other than the campaign.

pub(super) mod catacombs;

use super::World;
use super::mode_hooks::ModeHooks;

struct CampaignHooks;

impl ModeHooks for CampaignHooks {}

impl World {
    pub(super) fn get_mode_hooks(&self) -> &'static dyn ModeHooks {
        if self.party.is_some() { &catacombs::CatacombsHooks } else { &CampaignHooks }
    }
}
