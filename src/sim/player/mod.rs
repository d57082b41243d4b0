//! Players: the hero and their progression, and the control of their actor.

pub(super) mod control;
pub(super) mod footing;
pub(super) mod hero;
pub(super) mod id;
pub(super) mod skill_tree;
