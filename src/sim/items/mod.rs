//! Items: gear, loot generation, inventory, vendors and gear evaluation.
//!
//! A `Gear` is only ever moved, so that no command can duplicate or destroy one.

mod commands;
pub(super) mod containers;
mod evaluation;
mod gear;
mod generator;
pub(super) mod ground;
mod inventory;
mod vendor;

pub use commands::InventoryCommand;
pub use evaluation::HeroRating;
pub use gear::{Gear, RolledAffix};
pub use generator::ItemGenerator;
pub use ground::{GroundItem, GroundItems};
pub use inventory::{Inventory, InventorySlot};
pub use vendor::{Currency, ServiceSession, Shop, ShopTab};
